"""Nearly all tests share one Spark session, whose executor runs in a separate process."""

import functools
import os
import subprocess
import sys

import hypothesis
import pytest

import sparkwasm
from support import ROOT, sessions

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
hypothesis.settings.load_profile("seeded")

os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")


def pytest_addoption(parser):
    parser.addoption("--master", help="a Spark master URL to use instead of the default local-cluster")
    parser.addoption("--query-count", type=int, default=30, help="the number of random queries in tests/differential")
    parser.addoption("--first-seed", type=int, default=0, help="the seed of the first random query")


@pytest.fixture(scope="session")
def build_guest():
    """Returns a function that builds the named crate of tests/guests and returns the module's path."""

    @functools.cache
    def build_crate(name):
        command = [
            sys.executable,
            "-m",
            "sparkwasm",
            "build",
            ROOT / "tests/guests" / name,
            "-o",
            ROOT / "build/guests",
        ]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1]

    return build_crate


@pytest.fixture(scope="session")
def spark(tmp_path_factory, pytestconfig):
    builder = sessions.create_builder(tmp_path_factory.mktemp("spark"))
    if master := pytestconfig.option.master:
        builder = builder.master(master)
    session = sparkwasm.configure(builder).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def spark_without_extension(spark):
    """A session without the extension, on the same executor. `registerJavaFunction` stays a Java UDF in it."""
    with sessions.create_session_without_extension(spark) as session:
        yield session


@pytest.fixture(scope="session")
def examples(spark):
    return sparkwasm.register(spark, "builtin:examples")


@pytest.fixture(scope="session")
def probe(spark, build_guest):
    return sparkwasm.register(spark, build_guest("probe"))
