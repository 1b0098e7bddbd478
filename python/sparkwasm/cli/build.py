"""Build a crate as a module, and print the module's path."""

import argparse
import json
import os
import shutil
import subprocess
from pathlib import Path

from .. import _native
from ..errors import Error
from ..local import load
from ..module import Json

TARGET = "wasm32-unknown-unknown"

#: Names a directory with the `cargo` and `rustc` for modules, where those on the PATH lack the target.
TOOLCHAIN_VARIABLE = "SPARKWASM_RUST_BIN"

RUST_FLAGS = [
    "-Ctarget-feature=+simd128",
    '--cfg=getrandom_backend="custom"',
    # `componentize` finds the standard hasher's keys by their relocations.
    "-Clink-arg=--emit-relocs",
]

#: The source of every package from crates.io, whichever mirror serves it.
CRATES_IO = "registry+https://github.com/rust-lang/crates.io-index"

PROFILE = {
    "lto": "true",
    "codegen-units": "1",
    "panic": '"abort"',
    # The names that are left tell the host which data is constant.
    "strip": '"debuginfo"',
    # Integer overflow is an error, as in ANSI SQL. `list_own_packages` extends it to dependencies.
    "overflow-checks": "true",
    'package."*".overflow-checks': "false",
    "package.sparkwasm.overflow-checks": "false",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, nargs="?", default=Path(), help="the crate or workspace (default: here)")
    parser.add_argument("-o", "--output", type=Path, metavar="DIRECTORY", help="where to write (default: the crate)")
    parser.add_argument("-F", "--features", help="the crate's features to turn on")


def main(options: argparse.Namespace) -> None:
    if not options.path.is_dir():
        raise Error(f"there is no directory {options.path}")
    require_toolchain(options.path)
    for core, crate_directory in compile_crates(options.path, options.features):
        output_directory = options.output or crate_directory
        output_directory.mkdir(parents=True, exist_ok=True)
        # A session that reads the module meanwhile sees the old one or the new one.
        temporary_path = output_directory / f".{os.getpid()}" / core.name
        temporary_path.parent.mkdir(exist_ok=True)
        try:
            temporary_path.write_bytes(_native.componentize(core.read_bytes()))
            load(temporary_path, moduleSize="1g", nesting=50)
            print(temporary_path.replace(output_directory / core.name).resolve())
        finally:
            shutil.rmtree(temporary_path.parent)


def get_toolchain_path() -> str:
    """The PATH on which the Rust tools for modules are found."""
    return os.pathsep.join(filter(None, map(os.environ.get, (TOOLCHAIN_VARIABLE, "PATH"))))


def find_rust_tool(name: str) -> str | None:
    return shutil.which(name, path=get_toolchain_path())


def has_target(crate_directory: Path) -> bool:
    if (rustc := find_rust_tool("rustc")) is None:
        return False
    command = [rustc, "--print", "target-libdir", "--target", TARGET]
    process = subprocess.run(command, cwd=crate_directory, capture_output=True, text=True, check=False)
    return process.returncode == 0 and Path(process.stdout.strip()).is_dir()


def require_toolchain(crate_directory: Path) -> None:
    if find_rust_tool("cargo") is None:
        raise Error("cargo is not on the PATH; install Rust from https://rustup.rs")
    if not has_target(crate_directory) and shutil.which("rustup"):
        subprocess.run(["rustup", "target", "add", TARGET], cwd=crate_directory, check=False)
    if not has_target(crate_directory):
        raise Error(f"Rust lacks the {TARGET} target; add it with rustup, or install conda-forge's rust-std-{TARGET}")


def list_own_packages(metadata: Json) -> list[str]:
    """Cargo's specs of the dependencies by path, git or a private registry, other than the SDK."""
    names = [package["name"] for package in metadata["packages"]]
    return [
        # Only the name merges with a manifest's own override. A second spec for one package is an error.
        package["name"] if names.count(package["name"]) == 1 else package["id"]
        for package in metadata["packages"]
        if package["source"] != CRATES_IO
        and package["id"] not in metadata["workspace_members"]
        and package["name"] not in ("sparkwasm", "sparkwasm-macros")
    ]


def compile_crates(crate_directory: Path, features: str | None) -> list[tuple[Path, Path]]:
    """Returns each core module that cargo linked, with its crate's directory."""
    cargo_home = os.environ.get("CARGO_HOME", Path.home() / ".cargo")
    flags = [*RUST_FLAGS, f"--remap-path-prefix={cargo_home}=cargo"]
    settings = [f"profile.release.{key}={value}" for key, value in PROFILE.items()]
    # Cargo would let the variable replace our flags, rather than add to them.
    environment = {**os.environ, "PATH": get_toolchain_path()}
    flags += environment.pop("RUSTFLAGS", "").split()
    settings.append(f"target.{TARGET}.rustflags={json.dumps(flags, ensure_ascii=False)}")

    def run_cargo(arguments: list[str]) -> list[Json]:
        command = ["cargo", *arguments, *([f"--features={features}"] if features else [])]
        cargo = subprocess.run(command, cwd=crate_directory, env=environment, stdout=subprocess.PIPE, check=False)
        if cargo.returncode != 0:
            raise Error("cargo could not build the crate")
        return [json.loads(line) for line in cargo.stdout.splitlines()]

    (metadata,) = run_cargo(["metadata", "--format-version=1", f"--filter-platform={TARGET}"])
    for spec in list_own_packages(metadata):
        settings.append(f"profile.release.package.{json.dumps(spec, ensure_ascii=False)}.overflow-checks=true")
    command = ["build", "--release", "--target", TARGET, "--message-format=json-render-diagnostics"]
    messages = run_cargo([*command, *(f"--config={setting}" for setting in settings)])
    cores = [
        (Path(file), Path(message["manifest_path"]).parent)
        for message in messages
        if message["reason"] == "compiler-artifact" and message["package_id"].startswith("path+")
        for file in message["filenames"]
        if file.endswith(".wasm") and "cdylib" in message["target"]["kind"]
    ]
    if not cores:
        raise Error('the crate builds no module; add `crate-type = ["cdylib"]` under [lib] in Cargo.toml')
    return sorted(cores)
