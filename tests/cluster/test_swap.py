"""Hot-swapping a module by registering it again, in the shared session."""

import os
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import sparkwasm
from cluster.versions import pad_module
from support.queries import assert_raises_with, collect_column, collect_rows
from support.sessions import override_settings

VERSION_1, VERSION_2 = "version #1", "version #2"


def collect_versions(session, call="get_version(id)"):
    return collect_column(session.range(1).selectExpr(call))


@pytest.fixture
def deploy_version(spark, versions, tmp_path):
    """Returns a function that overwrites one file with a version of the module and registers it."""

    def overwrite_and_register(version, **options):
        return sparkwasm.register(spark, shutil.copy(versions.write_file(version), tmp_path), **options)

    return overwrite_and_register


@pytest.mark.every_spark
def test_swap_and_roll_back(spark, deploy_version, versions):
    deploy_version(2)  # Replaces any `only_in_v2` that another test registered.
    for version in (1, 2, 1):
        assert deploy_version(version).sha256 == versions.get_sha256(version)
        assert collect_versions(spark, "get_version(id) || try_get_version(id)") == [f"version #{version}" * 2]
        assert collect_column(spark.sql("SELECT * FROM generate_version(0)")) == [f"version #{version}"]
        assert collect_versions(spark, f"only_in_v{version}(id)") == [0]
        for removed_name in (f"only_in_v{3 - version}", f"try_only_in_v{3 - version}"):
            assert not spark.catalog.functionExists(removed_name)


@pytest.mark.every_spark
def test_a_statement_has_one_version_while_another_thread_registers(spark, versions):
    paths, is_done = [versions.write_file(1), versions.write_file(2)], threading.Event()
    calls = ", ".join(["get_version(id)", "try_get_version(id)"] * 200)
    statement = f"SELECT {calls} FROM range(1), LATERAL generate_version(id)"

    def register_alternately():
        while not is_done.is_set():
            paths.reverse()
            sparkwasm.register(spark, paths[0], functions=["get_version", "generate_version"])

    def get_versions():
        analysed = spark.sql(statement)._jdf.queryExecution().analyzed().toString()
        return set(re.findall(r"versioned@(\w+)", analysed))

    for path in paths:
        sparkwasm.register(spark, path)
    with override_settings(spark, {"spark.sql.debug.maxToStringFields": "1000"}), ThreadPoolExecutor(1) as pool:
        registration = pool.submit(register_alternately)
        try:
            hash_sets = [get_versions() for _ in range(10)]
        finally:
            is_done.set()
        registration.result()
    assert [len(hashes) for hashes in hash_sets] == [1] * 10


def test_frames_and_columns_keep_their_version(spark, deploy_version, tmp_path):
    old_column = deploy_version(1).get_version("id")
    old_frame = spark.range(1).selectExpr("id", "get_version(id)")
    new_module = deploy_version(2)
    (tmp_path / "versioned.wasm").unlink()
    spark._jvm.System.gc()
    assert collect_rows(old_frame.select("*", old_column, new_module.get_version("id"))) == [
        (0, VERSION_1, VERSION_1, VERSION_2)
    ]


def test_a_cached_frame_is_not_reused_for_a_new_version(spark, deploy_version):
    deploy_version(1)
    cached = spark.range(1).selectExpr("get_version(id)").cache()
    try:
        assert collect_column(cached) == [VERSION_1]
        deploy_version(2)
        assert collect_versions(spark) == [VERSION_2]
    finally:
        cached.unpersist()


@pytest.mark.every_spark
def test_a_sql_view_resolves_the_current_version(spark, deploy_version):
    deploy_version(1)
    spark.sql("CREATE OR REPLACE TEMPORARY VIEW current_version_view AS SELECT get_version(id) FROM range(1)")
    deploy_version(2)
    assert collect_column(spark.table("current_version_view")) == [VERSION_2]


def test_a_column_of_a_current_function_stays_valid_after_many_other_swaps(spark, deploy_version, versions):
    # No Python object references the module, as with a Connect client.
    current = deploy_version(1).get_version("id")
    other = versions.write_file(2)
    for _ in range(40):
        sparkwasm.register(spark, other, prefix="other_", functions=["get_version"])
    spark._jvm.System.gc()
    assert collect_column(spark.range(1).select(current)) == [VERSION_1]


def test_a_sha256_mismatch_is_rejected_and_keeps_the_old_version(spark, deploy_version, versions):
    deploy_version(1, sha256=versions.get_sha256(1).upper())
    with assert_raises_with(f"its SHA-256 is {versions.get_sha256(2)}", versions.get_sha256(1)):
        deploy_version(2, sha256=versions.get_sha256(1))
    assert collect_versions(spark) == [VERSION_1]


@pytest.mark.every_spark
def test_two_sessions_use_different_versions_under_one_name(spark, deploy_version, versions):
    other = spark.newSession()
    deploy_version(1)
    assert not other.catalog.functionExists("get_version")
    sparkwasm.register(other, versions.write_file(2))
    assert collect_versions(other) + collect_versions(spark) + collect_versions(other) == [
        VERSION_2,
        VERSION_1,
        VERSION_2,
    ]


def test_a_task_does_not_grow_with_the_module(spark, versions, tmp_path):
    def get_task_size(contents):
        Path(tmp_path, "versioned.wasm").write_bytes(contents)
        sparkwasm.register(spark, tmp_path / "versioned.wasm")
        frame = spark.range(1).selectExpr("get_version(id)")
        assert collect_column(frame) == [VERSION_1]
        # A stage's tasks are its RDD, serialized.
        serialized = spark._jvm.java.io.ByteArrayOutputStream()
        stream = spark._jvm.java.io.ObjectOutputStream(serialized)
        stream.writeObject(frame._jdf.queryExecution().toRdd())
        stream.close()
        return serialized.size()

    small, large = get_task_size(versions.get_bytes(1)), get_task_size(pad_module(versions.get_bytes(1)))
    assert abs(large - small) < 100
    assert small < os.path.getsize(versions.write_file(1)) / 2
