"""`scripts/check_layers.py`, on copies of the source with one import added."""

import shutil
import subprocess
import sys

import pytest

from support import ROOT

SCALA = "jvm-bridge/src/main/scala/sparkwasm"

VIOLATIONS = [
    (f"{SCALA}/expr/WasmCall.scala", "import sparkwasm.exec.{WasmBatchExec, X}", "Scala: expr imports exec"),
    (f"{SCALA}/api/Registrations.scala", "val x = sparkwasm.Wasm", "Scala: api imports the root"),
    (f"{SCALA}/api/Registrations.scala", "import sparkwasm.api.connect._", "Scala: there is a cycle: api"),
    ("host/src/types/field.rs", "use crate::{sandbox::limits::{Limit}};", "Rust: types.field imports sandbox.limits"),
    (
        "host/src/sandbox/engine.rs",
        "fn f() { crate::runtime::Runtime::new(); }",
        "Rust: sandbox.engine imports runtime",
    ),
    ("host/src/sandbox/wasi.rs", "use super::linker::LinkedModule;", "Rust: there is a cycle: sandbox."),
    ("python/sparkwasm/python_engine/udfs.py", "from ..spark import X", "Python: python_engine.udfs imports spark"),
    ("python/sparkwasm/local.py", "import sparkwasm.session", "Python: local imports session"),
    ("python/sparkwasm/module.py", "from . import values", "Python: there is a cycle: "),
]


@pytest.mark.parametrize(("path", "line", "expected_message"), VIOLATIONS)
def test_a_violation_fails_the_check(tmp_path, path, line, expected_message):
    for directory in ("jvm-bridge/src/main", "host/src", "python/sparkwasm"):
        shutil.copytree(ROOT / directory, tmp_path / directory, ignore=shutil.ignore_patterns("_assets", "*.so"))
    (tmp_path / path).write_text(f"{(tmp_path / path).read_text()}\n{line}\n")
    process = subprocess.run(
        [sys.executable, ROOT / "scripts/check_layers.py", tmp_path], capture_output=True, text=True
    )
    assert (process.returncode, expected_message in process.stderr) == (1, True), process.stderr


def test_the_executors_library_has_no_build_tools_and_no_arrow():
    command = ["cargo", "tree", "--locked", "--package=sparkwasm-jni", "--edges=normal", "--prefix=none"]
    packages = set(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.split())
    assert "wasmtime" in packages
    assert not packages & {"arrow", "wit-component"}
