"""The wheel, in a new environment outside the checkout."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from support import ROOT
from support.sessions import FAST_START_JVM_OPTIONS, SPARK_HOME

APPLICATION = """
import sys
import sparkwasm
from pyspark.sql import SparkSession

assert sparkwasm.__file__.startswith(sys.prefix)
spark = sparkwasm.configure(SparkSession.builder.master("local[1]").config("spark.ui.enabled", False)).getOrCreate()
sparkwasm.register(spark, "money/money.wasm")
print(spark.sql("SELECT initials(concat('Ada Lovelace ', id)) FROM range(1)").collect()[0][0])
"""


@pytest.fixture(scope="module")
def wheel_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("wheel")


@pytest.fixture(scope="module")
def run_in_venv(wheel_directory):
    """Returns a function that runs a command in the new environment and returns its last stdout line."""
    uv, python = Path(os.environ["SPARKWASM_CACHE"], "tools/bin/uv"), wheel_directory / "env/bin/python"
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | {
        "SPARKWASM_PREBUILT": "1",
        "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}",
        "PYSPARK_PYTHON": str(python),
        "SPARK_HOME": str(SPARK_HOME),
        "SPARK_SUBMIT_OPTS": FAST_START_JVM_OPTIONS,
    }

    def run_command(*command):
        process = subprocess.run(
            command, cwd=wheel_directory, env=environment, check=True, stdout=subprocess.PIPE, text=True
        )
        return process.stdout.rstrip().rpartition("\n")[2]

    run_command(uv, "build", "--quiet", "--wheel", "--python", sys.executable, "--out-dir", wheel_directory, ROOT)
    run_command(uv, "venv", "--quiet", "--python", sys.executable, "env")
    run_command(uv, "pip", "install", "--quiet", "--python", python, *wheel_directory.glob("*.whl"))
    # PySpark is large, so it is symlinked instead of installed.
    packages = next(wheel_directory.glob("env/lib/*/site-packages"))
    for name in ("pyspark", "py4j"):
        (packages / name).symlink_to(Path(sysconfig.get_path("purelib"), name))
    run_command("sparkwasm", "new", "money")
    assert run_command("sparkwasm", "build", "money") == str(wheel_directory / "money/money.wasm")
    return run_command


@pytest.mark.usefixtures("run_in_venv")
def test_the_wheel_is_under_50_mb(wheel_directory):
    assert next(wheel_directory.glob("*.whl")).stat().st_size < 50e6


def test_a_new_crate_runs_and_passes_its_own_test(run_in_venv):
    assert run_in_venv("sparkwasm", "run", "money/money.wasm", "initials", "Ada Lovelace") == "AL"
    assert "ok. 1 passed" in run_in_venv("cargo", "test", "--quiet", "--manifest-path", "money/Cargo.toml")


def test_a_new_crate_builds_with_no_warning(run_in_venv, capfd):
    # Cargo repeats the warnings of a crate that is already built.
    run_in_venv("sparkwasm", "build", "money")
    assert "warning" not in capfd.readouterr().err


def test_a_failure_is_one_line_on_stderr(run_in_venv, capfd):
    with pytest.raises(subprocess.CalledProcessError) as exc_info:
        run_in_venv("sparkwasm", "inspect", "absent.wasm")
    assert (exc_info.value.returncode, exc_info.value.stdout) == (1, "")
    assert capfd.readouterr().err == "sparkwasm: cannot read absent.wasm: there is no such file\n"


@pytest.mark.parametrize("launcher", ["python", SPARK_HOME / "bin/spark-submit"], ids=["python", "spark-submit"])
def test_a_query(run_in_venv, wheel_directory, launcher):
    (wheel_directory / "application.py").write_text(APPLICATION)
    assert run_in_venv(launcher, "application.py") == "AL0"
