"""Show a module's functions, SHA-256 and imports."""

import argparse
import json
import textwrap

from ..local import load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("module", help="a path, or builtin:NAME")
    parser.add_argument("--json", action="store_true", help="print JSON")


def main(options: argparse.Namespace) -> None:
    module = load(options.module)
    properties = {key: module._description[key] for key in ("name", "sha256", "contract", "imports")}
    if options.json:
        functions = [
            {key: overload[key] for key in ("name", "kind", "signature", "volatile", "docs")}
            for function in module
            for overload in function.overloads
        ]
        print(json.dumps({**properties, "functions": functions}, indent=2, ensure_ascii=False))
        return
    print(f"{properties['name']}\nSHA-256: {properties['sha256']}\nContract: {properties['contract']}")
    for function in module:
        print()
        for signature, overload in zip(function.signatures, function.overloads, strict=True):
            notes = [function.kind] * (function.kind != "scalar") + ["volatile"] * overload["volatile"]
            print(signature + "".join(f" [{note}]" for note in notes))
        if function.docs:
            print(textwrap.indent(function.docs, "    "))
    print("\nImports:", *(ascii(name)[1:-1] for name in properties["imports"]), sep="\n    ")
