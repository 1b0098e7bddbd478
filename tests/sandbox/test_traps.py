"""A guest that traps or loops forever fails only its own query."""

import hashlib
import re
import time
from pathlib import Path

import pytest

import sparkwasm
from sandbox.cancellation import cancel_while_running
from support import ROOT
from support.queries import assert_raises_with, collect_column, collect_rows, evaluate_sql

ERROR_BY_FAULT = {
    "abort": "unreachable",
    "wild read": "out-of-bounds memory access",
    "recursion": "overflowed its stack",
    "recursion with locals": "overflowed its stack",
    "allocation": "past the limit of 16 MiB (spark.sparkwasm.memory)",
    "fallible allocation": "past the limit of 16 MiB (spark.sparkwasm.memory)",
    "huge vector": "spark.sparkwasm.memory",
    "huge map": "spark.sparkwasm.memory",
}


@pytest.fixture(scope="module")
def two_file_table(spark, write_parquet):
    return write_parquet(spark.range(0, 2, 1, 2))


@pytest.fixture(scope="module")
def limited_module(spark, fault_injection):
    return sparkwasm.register(spark, fault_injection, prefix="limited_", memory="16m")


def test_a_crash_fails_even_under_try_and_its_instance_is_not_reused(execution_path, fault_injection):
    inject_fault = execution_path.register_function(fault_injection, "try_inject_fault", memory="16m")
    fault_free_query = inject_fault("'none', id")
    for fault, expected_error in ERROR_BY_FAULT.items():
        with assert_raises_with("inject_fault failed in module fault_injection@", expected_error):
            inject_fault(f"'{fault}', id").collect()
        assert collect_column(fault_free_query) == [0, 2, 4], fault


@pytest.mark.every_spark
def test_a_panic_message_has_its_location_and_no_row_data(execution_path, fault_injection):
    inject_fault = execution_path.register_function(fault_injection, "inject_fault")
    source = (ROOT / "tests/guests/fault_injection/src/lib.rs").read_text()
    line_number = source[: source.index('panic!("on purpose")')].count("\n") + 1
    short_hash = hashlib.sha256(Path(fault_injection).read_bytes()).hexdigest()[:8]
    location = f"fault_injection/src/lib.rs:{line_number}"
    message = f"inject_fault failed in module fault_injection@{short_hash}: panicked: on purpose (at {location}:"
    # Spark 3.5 shows a Java UDF's error only as a cause, below its own.
    with assert_raises_with() as exc_info:
        inject_fault("'panic', id").collect()
    assert re.search(re.escape(message) + r"\d+\)( SQLSTATE: \w+)?$", str(exc_info.value), re.MULTILINE)
    assert collect_column(inject_fault("'none', id")) == [0, 2, 4]


def test_standard_library_panics_contain_no_row_data(spark, limited_module):
    ranges = "VALUES (0, 3), (3, 5), (0, 99), (99, 99), (2, 1) t(a, b)"
    errors = collect_column(spark.sql(f"SELECT limited_slice_result('Zoë Private', a, b).error FROM {ranges}"))
    assert len(errors) == 5
    for error in errors:
        assert re.fullmatch(r"panicked: [a-z\d <>=()]+ \(at fault_injection/src/lib\.rs:\d+:\d+\)", error)


def test_a_panic_under_try_does_not_affect_later_rows(spark, limited_module):
    frame = spark.range(0, 50, 1, 1).selectExpr("try_limited_inject_fault(if(id % 3 = 0, 'panic', ''), id)")
    assert collect_column(frame) == [None if number % 3 == 0 else 2 * number for number in range(50)]


@pytest.mark.parametrize("function", ["limited_inject_fault_in_rows", "limited_inject_fault_in_groups"])
def test_traps_in_table_functions_and_aggregates_are_contained(spark, limited_module, function):
    for fault, expected_error in [("panic", "panicked: on purpose"), ("recursion", "overflowed its stack")]:
        with assert_raises_with(expected_error):
            evaluate_sql(spark, f"{function}(if(id < 3, '{fault}', '')) FROM range(0, 3, 1, 1)")
    assert sum(collect_column(spark.range(0, 3, 1, 1).selectExpr(f"{function}(string(id))"))) == (
        18 if "rows" in function else 6
    )


def test_a_crash_on_the_driver(spark, limited_module):
    with assert_raises_with("overflowed its stack"):
        evaluate_sql(spark, "limited_inject_fault('recursion', 1)")
    assert evaluate_sql(spark, "limited_inject_fault('none', 1)") == 2


def test_an_infinite_loop_times_out(execution_path, fault_injection):
    inject_fault = execution_path.register_function(fault_injection, "try_inject_fault", timeout="300ms")
    with assert_raises_with("one call is still running, past the limit of 300ms (spark.sparkwasm.timeout)"):
        inject_fault("'loop', id").collect()


def assert_stops_within_a_second(spark, build_frame):
    """The guests occupy both cores, so `next_job` ends only after one has stopped. Retries allow for CPU load."""
    next_job = spark.range(0, 2, 1, 2)
    delays = []
    while len(delays) < 5 and min(delays, default=1) >= 1:
        cancellation_time = cancel_while_running(build_frame(), task_count=2)
        assert collect_column(next_job) == [0, 1]
        delays.append(time.monotonic() - cancellation_time)
    assert min(delays) < 1


@pytest.mark.every_spark
def test_cancelling_stops_a_loop(spark, execution_path, fault_injection, two_file_table):
    inject_fault = execution_path.register_function(fault_injection, "try_inject_fault")
    assert_stops_within_a_second(spark, lambda: inject_fault("'logged loop', id", two_file_table))


def test_cancelling_stops_an_infinite_table_function(spark, limited_module):
    query = "SELECT max(row) FROM range(0, 2, 1, 2) LATERAL VIEW limited_infinite_rows(id) AS row"
    assert_stops_within_a_second(spark, lambda: spark.sql(query))


def test_jvm_signal_handlers_work_on_a_thread_that_has_trapped(spark, limited_module):
    """The JVM uses SIGSEGV for null checks and stack overflows, and wasmtime's handler receives it first."""
    frame = spark.range(0, 20, 1, 1).selectExpr(
        "try_limited_inject_fault('panic', id)",
        "try_reflect('java.util.regex.Pattern', 'quote', if(id < 0, '', NULL))",
        "try_reflect('java.util.regex.Pattern', 'matches', '(a|b)*', repeat('ab', 100000))",
        "try_reflect('java.util.regex.Pattern', 'matches', '(a|b)*', 'ab')",
        "if(id = 0, reflect('java.lang.System', 'gc'), NULL) IS NULL",
        "limited_double_value(id)",
    )
    with assert_raises_with("out-of-bounds"):
        spark.range(0, 2, 1, 2).selectExpr("limited_inject_fault('wild read', id)").collect()
    assert collect_rows(frame) == [(None, None, None, "true", number > 0, 2 * number) for number in range(20)]
