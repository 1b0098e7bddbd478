"""Loading the native library on restricted machines, in small JVMs without a SparkContext."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from sparkwasm import _native
from support.sessions import FAST_START_JVM_OPTIONS, SPARK_HOME

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's mounts, limits or glibc")


@pytest.fixture(scope="module")
def class_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("classes")
    subprocess.run(["javac", "-d", directory, Path(__file__).with_name("LoadModule.java")], check=True)
    return directory


@pytest.fixture
def load_module(class_directory, jar, versions, tmp_path):
    """Returns a function that runs LoadModule and returns its output, one line per class loader.

    The JVM's temp, working and home directories are under `tmp_path`.
    """
    for name in ("temp", "work", "home"):
        (tmp_path / name).mkdir()

    def run_jvm(*flags, loader_count=1, wrapper=()):
        memory_flags = [
            "-Xmx64m",
            "-XX:CompressedClassSpaceSize=64m",
            "-XX:ReservedCodeCacheSize=32m",
            "-XX:-UsePerfData",
        ]
        directory_flags = [f"-Djava.io.tmpdir={tmp_path / 'temp'}", f"-Duser.home={tmp_path / 'home'}"]
        java = [
            "java",
            *FAST_START_JVM_OPTIONS.split(),
            *memory_flags,
            *directory_flags,
            *flags,
            "-cp",
            f"{class_directory}:{SPARK_HOME}/jars/*",
        ]
        environment = {"PATH": os.environ["PATH"], "HOME": tmp_path / "home", "TMPDIR": tmp_path / "temp"}
        # Each glibc arena and compiler thread reserves address space, and their number grows with the core count.
        environment |= {"MALLOC_ARENA_MAX": "2", "RAYON_NUM_THREADS": "2"}
        command = [*wrapper, *java, "LoadModule", jar, versions.write_file(1), str(loader_count)]
        process = subprocess.run(command, cwd=tmp_path / "work", env=environment, capture_output=True, text=True)
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout.splitlines()

    return run_jvm


def create_noexec_wrapper(*directories):
    """Returns a command prefix that enters a new mount namespace, in which `directories` are mounted noexec."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    mounts = " && ".join(f"mount -t tmpfs -o noexec tmpfs {directory}" for directory in directories)
    wrapper = [*unshare, "sh", "-c", f'{mounts} && cd "$PWD" && exec "$@"', "sh"]
    process = subprocess.run([*wrapper, "true"], capture_output=True, text=True)
    if process.returncode != 0:
        pytest.skip(f"this machine allows no mount namespace: {process.stderr}")
    return wrapper


def test_closed_class_loaders_leave_no_library_or_compiled_code_on_disk(load_module, versions, tmp_path):
    assert load_module(loader_count=3) == [f"loaded {versions.get_sha256(1)}"] * 3
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["home", "temp", "work"]


@linux_only
def test_the_working_directory_is_the_fallback_for_a_noexec_temp_directory(load_module, versions, tmp_path):
    assert load_module(wrapper=create_noexec_wrapper(tmp_path / "temp")) == [f"loaded {versions.get_sha256(1)}"]
    assert not list((tmp_path / "work").iterdir())


@linux_only
def test_the_error_lists_each_unusable_directory(load_module, tmp_path):
    (message,) = load_module(
        f"-Djava.io.tmpdir={tmp_path / 'absent'}", wrapper=create_noexec_wrapper(tmp_path / "work")
    )
    assert f"java.io.tmpdir ({tmp_path / 'absent'}) cannot be written" in message
    assert f"user.dir ({tmp_path / 'work'}) is mounted noexec" in message


def test_a_missing_platform_is_named_each_time(load_module):
    for message in load_module("-Dos.arch=s390x", loader_count=2):
        assert re.match(r"rejected: this sparkwasm jar has no native library for \w+-s390x", message)


@linux_only
def test_a_low_limit_on_address_space_is_named(load_module):
    (message,) = load_module(wrapper=["sh", "-c", f'ulimit -v {3 << 20} && exec "$@"', "sh"])
    assert "raise `ulimit -v`" in message


@linux_only
def test_the_libraries_need_no_glibc_after_2_17(jar, tmp_path):
    with zipfile.ZipFile(jar) as archive:
        (entry,) = [name for name in archive.namelist() if name.endswith(".so")]
        libraries = [archive.extract(entry, tmp_path), _native.__file__]
    for library in libraries:
        process = subprocess.run(["readelf", "--version-info", library], check=True, capture_output=True, text=True)
        assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", process.stdout)) <= 17
