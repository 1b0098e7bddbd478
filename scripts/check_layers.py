"""Fails on a dependency against the direction of the layers, or on a cycle. docs/architecture.md lists the layers.

Usage: check_layers.py [CHECKOUT]
"""

import ast
import graphlib
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

#: A package or module, as the segments of its path.
Name = tuple[str, ...]
Graph = dict[Name, set[Name]]

# From the top down. A name belongs to the layer of its first segment, and "" is the root package.
SCALA_LAYERS = [
    [""],
    ["api"],
    ["plan"],
    ["exec"],
    ["expr"],
    ["runtime"],
    ["vector", "module"],
    ["errors", "jni"],
    ["shims"],
]
HOST_LAYERS = [[""], ["runtime"], ["call"], ["module"], ["sandbox"], ["types"], ["error"]]
PYTHON_LAYERS = [
    ["__main__", "cli"],
    [""],
    ["spark"],
    ["connect", "python_engine"],
    ["session", "spark_errors"],
    ["local"],
    ["assets", "module", "options", "references", "values"],
    ["_native", "errors"],
]


def read_jvm_graph(root: Path) -> Graph:
    """Between packages. Any name that starts with `sparkwasm.` counts, in an import or elsewhere."""
    sources: dict[Name, str] = {}
    for path in [*root.rglob("*.scala"), *root.rglob("*.java")]:
        text = re.sub(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', "", path.read_text(), flags=re.DOTALL)
        text = text.replace("org.apache.spark.sql.sparkwasmshims", "sparkwasm.shims")
        (package,) = re.findall(r"^package (?:sparkwasm\.?)?([\w.]*)", text, re.MULTILINE)
        name = tuple(filter(None, package.split(".")))
        sources[name] = sources.get(name, "") + re.sub(r"^package .*", "", text, flags=re.MULTILINE)
    return {
        name: {
            find_longest_prefix(tuple(path.split(".")), sources)
            for tree in re.findall(r"\bsparkwasm\.([\w.]*(?:\{[^}]*\})?)", text)
            for path in expand_braces(tree)
        }
        for name, text in sources.items()
    }


def read_rust_graph(root: Path) -> Graph:
    """Between files. A `mod.rs` depends on what it re-exports."""
    paths = {to_name(path.relative_to(root), index_files=("mod", "lib")): path for path in root.rglob("*.rs")}
    graph: Graph = {}
    for name, path in paths.items():
        text = re.sub(r"//.*", "", path.read_text().partition("#[cfg(test)]\nmod tests")[0])
        trees = re.findall(r"\buse ([^;]+);", text) + re.findall(r"\b(?:crate|super)(?:::\w+)+(?!\w|::)", text)
        graph[name] = set()
        for tree in trees:
            for imported in expand_braces(tree):
                target = list(name)
                for segment in imported.split("::"):
                    target = [] if segment == "crate" else target[:-1] if segment == "super" else [*target, segment]
                graph[name].add(find_longest_prefix(tuple(target), paths))
    return graph


def read_python_graph(root: Path) -> Graph:
    """Between modules, including the imports in functions and under `TYPE_CHECKING`."""
    files = [*root.rglob("*.py"), *root.rglob("*.pyi")]
    paths = {to_name(path.relative_to(root), index_files=("__init__",)): path for path in files}
    graph: Graph = {}
    for name, path in paths.items():
        graph[name] = set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                level, module = (node.level, node.module) if isinstance(node, ast.ImportFrom) else (0, None)
                package = (root.name, *path.relative_to(root).parts)[:-level] if level else ()
                for alias in node.names:
                    target = (*package, *(module.split(".") if module else ()), *alias.name.split("."))
                    if target[0] == root.name:
                        graph[name].add(find_longest_prefix(target[1:], paths))
    return graph


def to_name(path: Path, index_files: Sequence[str]) -> Name:
    return path.parent.parts if path.stem in index_files else path.with_suffix("").parts


def expand_braces(tree: str) -> Iterator[str]:
    """`a::{b, c}` gives `a::b` and `a::c`, possibly more than once."""
    if innermost := re.search(r"([\w:.]*)\{([^{}]*)\}", tree):
        for item in filter(None, map(str.strip, innermost[2].split(","))):
            yield from expand_braces(tree[: innermost.start()] + innermost[1] + item + tree[innermost.end() :])
    else:
        yield re.split(r"\s", tree.strip())[0]


def find_longest_prefix(path: Name, names: dict[Name, Path] | dict[Name, str]) -> Name:
    return next((path[:length] for length in range(len(path), 0, -1) if path[:length] in names), ())


def find_violations(graph: Graph, layers: list[list[str]]) -> Iterator[str]:
    depths = {member: depth for depth, layer in enumerate(layers) for member in layer}

    def get_depth(name: Name) -> int | None:
        return depths.get(name[0] if name else "")

    def format_name(name: Name) -> str:
        return ".".join(name) or "the root"

    for name, dependencies in sorted(graph.items()):
        if (depth := get_depth(name)) is None:
            yield f"{format_name(name)} is in no layer"
            continue
        for dependency in sorted(dependencies):
            if (dependency_depth := get_depth(dependency)) is not None and dependency_depth < depth:
                yield f"{format_name(name)} imports {format_name(dependency)}, which is in a higher layer"
    try:
        graphlib.TopologicalSorter({name: dependencies - {name} for name, dependencies in graph.items()}).prepare()
    except graphlib.CycleError as error:
        yield f"there is a cycle: {' -> '.join(map(format_name, reversed(error.args[1])))}"


def main() -> None:
    checkout = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    checks = {
        "Scala": (read_jvm_graph(checkout / "jvm-bridge/src/main"), SCALA_LAYERS),
        "Rust": (read_rust_graph(checkout / "host/src"), HOST_LAYERS),
        "Python": (read_python_graph(checkout / "python/sparkwasm"), PYTHON_LAYERS),
    }
    violations = [f"{language}: {it}" for language, check in checks.items() for it in find_violations(*check)]
    sys.exit("\n".join(violations) or None)


if __name__ == "__main__":
    main()
