"""Each mechanism that distributes the jar to the driver and the executors."""

import sys
import zipfile
from pathlib import Path

import pytest

from cluster.standalone import run_python
from support.sessions import FAST_START_JVM_OPTIONS, IS_SPARK_3

VERSION_1, VERSION_2 = "version #1", "version #2"


def write_empty_jar(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("nothing", "")
    return path


@pytest.fixture(scope="module")
def module_paths(versions):
    return {"v1_path": versions.write_file(1), "v2_path": versions.write_file(2)}


@pytest.fixture(scope="module")
def attached_results(cluster, module_paths, tmp_path_factory):
    return cluster.submit("attached", tmp_path_factory.mktemp("attached"), module_paths)


@pytest.fixture(scope="module")
def jars_only_results(cluster, jar, module_paths, tmp_path_factory):
    settings = {"spark.sql.extensions": "sparkwasm.Extensions"}
    return cluster.submit("jars_only", tmp_path_factory.mktemp("jars_only"), module_paths, ["--jars", jar], settings)


@pytest.fixture(scope="module")
def notebook_results(module_paths, tmp_path_factory):
    directory = tmp_path_factory.mktemp("notebook")
    # Spark resolves a package in the local Ivy repository before any remote one.
    package = directory / "ivy/local/example/package/1"
    write_empty_jar(package / "jars/package.jar")
    (package / "ivys").mkdir()
    info = '<info organisation="example" module="package" revision="1"/>'
    (package / "ivys/ivy.xml").write_text(f'<ivy-module version="2.0">{info}</ivy-module>')
    settings = {
        "spark.driver.extraJavaOptions": FAST_START_JVM_OPTIONS,
        "spark.driver.memory": "600m",
        "spark.jars": write_empty_jar(directory / "from_builder.jar"),
        "spark.jars.ivy": directory / "ivy",
        "spark.jars.packages": "example:package:1",
        "spark.ui.enabled": "false",
    }
    arguments = f"--jars {write_empty_jar(directory / 'from_arguments.jar')} pyspark-shell"
    return run_python("notebook", directory, {**module_paths, "settings": settings}, PYSPARK_SUBMIT_ARGS=arguments)


@pytest.mark.every_spark
def test_the_jar_can_be_attached_to_a_running_application(attached_results):
    assert attached_results["has_jar_at_launch"] is False
    assert attached_results["in_an_isolated_session"] == [VERSION_2]
    assert attached_results["by_class_name"] == [VERSION_1]
    assert attached_results["register_module"] == [VERSION_1, VERSION_1]
    assert attached_results["in_another_thread_and_session"] == [VERSION_2, VERSION_1]
    assert attached_results["run_stream"] == [VERSION_1]


@pytest.mark.skipif(IS_SPARK_3 or sys.platform != "linux", reason="needs isolated sessions, and reads /proc")
def test_each_class_loader_loads_its_own_library_and_deletes_the_file(attached_results):
    assert attached_results["in_two_class_loaders"] == [VERSION_2, VERSION_1]
    assert [Path(library_path).parent.exists() for library_path in attached_results["native_library_paths"]] == [
        False,
        False,
    ]


def test_jars_and_the_extension_are_enough(jars_only_results, versions):
    assert jars_only_results["by_statement"] == [VERSION_1]
    assert jars_only_results["by_class_name"] == [VERSION_2]
    assert jars_only_results["by_jvm_api"] == [versions.get_sha256(2), VERSION_2]


def test_configure_keeps_every_other_jar(notebook_results, jar):
    assert notebook_results["jars"] == ["example_package-1.jar", "from_arguments.jar", "from_builder.jar", jar.name]
    assert notebook_results["by_statement"] == [VERSION_1]


def test_settings_after_configure_still_reach_the_jvm(notebook_results):
    assert 500 << 20 < notebook_results["driver_memory"] <= 600 << 20


def test_configure_supports_a_second_context_in_one_jvm(notebook_results):
    assert notebook_results["after_a_restart"] == [VERSION_2]
