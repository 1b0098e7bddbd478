"""Check this machine's set-up, and say how to fix what is wrong."""

import argparse
import importlib.metadata
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from .. import assets
from ..errors import Error
from ..local import load
from .build import TARGET, find_rust_tool, has_target

OLDEST_RUST = (1, 96)

#: The oldest and the newest Java on which a Spark release runs, from each release on.
JAVA_RANGES = {(3, 5): (8, 17), (4, 0): (17, 21), (4, 2): (17, 25)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def main(options: argparse.Namespace) -> None:
    checks: dict[str, Callable[[], str]] = {
        "Rust": check_rust,
        "wasm target": check_target,
        "native library": check_library,
        "Spark": check_spark,
        "Java": check_java,
    }
    problem_count = 0
    for subject, check in checks.items():
        try:
            print(f"ok       {subject}: {check()}")
        except (Error, OSError) as error:
            print(f"PROBLEM  {subject}: {error}")
            problem_count += 1
    if problem_count:
        raise Error(f"{problem_count} of {len(checks)} checks found a problem")


def read_version(program: str | None, flag: str) -> tuple[int, ...] | None:
    if program is None:
        return None
    output = subprocess.run([program, flag], capture_output=True, text=True, check=False)
    match = re.search(r'(?:rustc |version ")(\d+(?:\.\d+)*)', output.stdout + output.stderr)
    return tuple(map(int, match[1].split("."))) if match else None


def format_version(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def check_rust() -> str:
    version = read_version(find_rust_tool("rustc"), "--version")
    if version is None or find_rust_tool("cargo") is None:
        raise Error("not found, and `sparkwasm build` needs it; install it from https://rustup.rs")
    if version < OLDEST_RUST:
        raise Error(f"{format_version(version)} is older than {format_version(OLDEST_RUST)}; run `rustup update`")
    return format_version(version)


def check_target() -> str:
    if not has_target(Path()):
        raise Error(f"missing; run `rustup target add {TARGET}`")
    return TARGET


def check_library() -> str:
    if load("builtin:examples").add_one(1) != 2:
        raise Error("it gives wrong results; install sparkwasm again")
    return "runs a module"


def get_spark_version() -> str | None:
    try:
        return importlib.metadata.version("pyspark")
    except importlib.metadata.PackageNotFoundError:
        return None


def check_spark() -> str:
    version = get_spark_version()
    if version is None:
        raise Error("PySpark is not installed, and `register` needs it; run `pip install pyspark`")
    return f"{version}, with {assets.find_jar(version)}"


def check_java() -> str:
    home = os.environ.get("JAVA_HOME")
    version = read_version(shutil.which("java", path=Path(home, "bin") if home else None), "-version")
    oldest, newest = get_java_range(get_spark_version())
    fix = f"install JDK {newest} and point JAVA_HOME at it"
    if version is None:
        raise Error(f"not found in {home or 'the PATH'}; {fix}")
    # Java 8 reports its version as 1.8.
    major = version[1] if version[0] == 1 else version[0]
    if not oldest <= major <= newest:
        spark = f"Spark {get_spark_version() or ''}".strip()
        problem = "too old" if major < oldest else "too new"
        raise Error(
            f"{format_version(version)} is {problem} for {spark}, which runs on Java {oldest} to {newest}; {fix}"
        )
    return format_version(version)


def get_java_range(spark: str | None) -> tuple[int, int]:
    """With no Spark, the range of the newest, which `pip install pyspark` installs."""
    release = tuple(map(int, spark.split(".")[:2])) if spark else max(JAVA_RANGES)
    return JAVA_RANGES[max((first for first in JAVA_RANGES if first <= release), default=min(JAVA_RANGES))]
