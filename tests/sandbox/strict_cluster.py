"""Checks the settings that are fixed at cluster start: the maximum of each limit, and the executor's stack size."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from pyspark.errors import AnalysisException, IllegalArgumentException

import sparkwasm
from sandbox.execution_paths import BATCH_PATH, DISPATCHER_PATH, EXECUTOR_PID, ROW_PATH, ExecutionPath
from support import sessions
from support.queries import assert_raises_with, collect_column, evaluate_sql

#: Each limit's maximum, and a value above it. The maximum of `executorMemory` comes from the memory overhead.
LIMIT_MAXIMUMS = {
    "moduleSize": ("8m", "9m"),
    "filesSize": ("1m", "2m"),
    "compileTimeout": ("100s", "101s"),
    "memory": ("16m", "17m"),
    "executorMemory": (None, "201m"),
    "timeout": ("30s", "31s"),
    "resultSize": ("1m", "2m"),
    "nesting": ("4", "5"),
    "logRate": ("10", "11"),
}


def check_limit_maximums(spark, fault_injection):
    for name, (_, excessive_value) in LIMIT_MAXIMUMS.items():
        expected_error = f"`{name}` cannot be raised to .*: the cluster was started with spark.sparkwasm.{name} at"
        with pytest.raises(AnalysisException, match=expected_error):
            sparkwasm.register(spark, fault_injection, **{name: excessive_value})
        with (
            sessions.override_settings(spark, {f"spark.sparkwasm.{name}": excessive_value}),
            pytest.raises(AnalysisException, match=expected_error),
        ):
            sparkwasm.register(spark, fault_injection)
    with pytest.raises(IllegalArgumentException, match=r"cannot be raised to 201 MiB: .* at 200 MiB"):
        ExecutionPath(DISPATCHER_PATH, spark, None).register_function(
            fault_injection, "double_value", executorMemory="201m"
        )


def check_crashes(execution_path, fault_injection):
    # Unsetting a limit in the session must not remove its cluster-wide maximum.
    execution_path.session.conf.unset("spark.sparkwasm.memory")
    execution_path.session.conf.set("spark.sparkwasm.batch", execution_path.name == BATCH_PATH)
    inject_fault = execution_path.register_function(fault_injection, "inject_fault")
    for fault, expected_error in [("recursion", "overflowed its stack"), ("allocation", "past the limit of 16 MiB")]:
        with assert_raises_with(expected_error):
            inject_fault(f"'{fault}', id").collect()
    assert collect_column(inject_fault("'none', id")) == [0, 2, 4]


def main(fault_injection, directory):
    os.environ.pop("SPARK_HOME", None)
    settings = {f"spark.sparkwasm.{name}": maximum for name, (maximum, _) in LIMIT_MAXIMUMS.items() if maximum}
    settings["spark.executor.memoryOverhead"] = "200m"
    settings["spark.executor.extraJavaOptions"] = f"{sessions.FAST_START_JVM_OPTIONS} -Xss256k"
    with sparkwasm.configure(sessions.create_builder(directory).config(map=settings)).getOrCreate() as spark:
        check_limit_maximums(spark, fault_injection)
        pid = evaluate_sql(spark, f"{EXECUTOR_PID} FROM range(1)")
        assert "-Xss256k" in subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", pid], text=True)
        table_directory = str(directory / "ids")
        spark.range(0, 3, 1, 1).write.parquet(table_directory)
        check_crashes(ExecutionPath(ROW_PATH, spark, table_directory), fault_injection)
        check_crashes(ExecutionPath(BATCH_PATH, spark, table_directory), fault_injection)
        with sessions.create_session_without_extension(spark) as session:
            check_crashes(ExecutionPath(DISPATCHER_PATH, session, table_directory), fault_injection)
        assert evaluate_sql(spark, f"{EXECUTOR_PID} FROM range(1)") == pid
    print("all checks passed")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
