"""Write a new crate, with a function and a test."""

import argparse
import re
import shutil
from pathlib import Path

from .. import assets
from ..errors import Error

TEMPLATE = Path(__file__).parent.parent / "template"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, help="the directory to create; its name is the module's")


def main(options: argparse.Namespace) -> None:
    path: Path = options.path
    name = path.resolve().name
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", name) or name in ("sparkwasm", "anyhow", "std", "core", "test"):
        raise Error(f"a module cannot be named {name!r}: use a name of your own, of ASCII letters, digits, `_` and `-`")
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise Error(f"{path} already exists")
    (path / "src").mkdir(parents=True)
    (path / "Cargo.toml").write_text((TEMPLATE / "Cargo.toml.in").read_text().replace("NAME", name))
    (path / ".gitignore").write_text("/target\n/*.wasm\n")
    shutil.copyfile(TEMPLATE / "lib.rs", path / "src/lib.rs")
    shutil.copytree(assets.SDK, path / "sparkwasm-sdk")
    print(f"Made {path}. Edit src/lib.rs there, then run `cargo test` and `sparkwasm build`.")
