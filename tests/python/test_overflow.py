"""Integer overflow is an error in all of a user's own code, however the module is built."""

import os
import subprocess
from pathlib import Path

import pytest

import sparkwasm
from sparkwasm import _native, cli
from sparkwasm.cli.build import TARGET, get_toolchain_path

SOURCE = """
#[sparkwasm::udf]
fn multiply_in_crate(value: i64) -> i64 { value * 100 }

#[sparkwasm::udf]
fn multiply_in_dependency(value: i64) -> i64 { common::cents(value) }
"""


@pytest.fixture(scope="module")
def crate(tmp_path_factory):
    """A new crate, with a path dependency outside its workspace."""
    root = tmp_path_factory.mktemp("overflow")
    cli.main(["new", str(root / "prices")])
    (root / "common/src").mkdir(parents=True)
    (root / "common/Cargo.toml").write_text('[package]\nname = "common"\nedition = "2024"\n')
    (root / "common/src/lib.rs").write_text("pub fn cents(value: i64) -> i64 { value * 100 }")
    manifest = root / "prices/Cargo.toml"
    text = manifest.read_text().replace("[dependencies]", '[dependencies]\ncommon.path = "../common"')
    manifest.write_text(f"{text}\n[profile.release.package.common]\nopt-level = 2\n")
    (root / "prices/src/lib.rs").write_text(SOURCE)
    return root / "prices"


def assert_overflow_is_an_error(module_path):
    module = sparkwasm.load(module_path)
    for function in (module.multiply_in_crate, module.multiply_in_dependency):
        assert function(3) == 300
        with pytest.raises(sparkwasm.PanicError, match="overflow"):
            function(2**63 - 1)


def test_sparkwasm_build(crate):
    cli.main(["build", str(crate)])
    assert_overflow_is_an_error(crate / "prices.wasm")


def test_the_manifests_own_profile(crate):
    """`cargo component build` runs this command, and wraps its output as a component."""
    target_directory = Path(os.environ["SPARKWASM_CACHE"], "cargo-plain-build")
    environment = os.environ | {"PATH": get_toolchain_path(), "RUSTFLAGS": "-Clink-arg=--emit-relocs"}
    command = ["cargo", "build", "--quiet", "--release", "--target", TARGET, "--target-dir", target_directory]
    subprocess.run([*command, "--config=profile.release.strip=false"], cwd=crate, env=environment, check=True)
    core = (target_directory / TARGET / "release/prices.wasm").read_bytes()
    (crate / "plain.wasm").write_bytes(_native.componentize(core))
    assert_overflow_is_an_error(crate / "plain.wasm")
