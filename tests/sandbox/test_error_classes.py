"""Each kind of failure has its own exception class, in Spark and in `load`."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from pyspark.errors import AnalysisException

import sparkwasm
from support import ROOT
from support.queries import QUERY_ERRORS, collect_column, get_physical_plan

ERROR_CLASSES = {
    "panic": sparkwasm.PanicError,
    "abort": sparkwasm.TrapError,
    "loop": sparkwasm.CallTimeoutError,
    "allocation": sparkwasm.LimitExceededError,
    "huge vector": sparkwasm.LimitExceededError,
    "huge map": sparkwasm.LimitExceededError,
}
LIMITS = {"memory": "16m", "timeout": "500ms"}


@pytest.mark.every_spark
def test_a_failed_query_raises_the_class_of_its_kind_and_pysparks_own(execution_path, fault_injection):
    inject_fault = execution_path.register_function(fault_injection, "inject_fault", **LIMITS)
    for fault in ("panic", "abort", "loop", "huge vector"):
        with pytest.raises(ERROR_CLASSES[fault], match="failed in module fault_injection@") as caught:
            inject_fault(f"'{fault}', id").collect()
        assert isinstance(caught.value, QUERY_ERRORS)


def test_load_raises_the_class_of_each_kind(fault_injection, tmp_path):
    module = sparkwasm.load(fault_injection, **LIMITS)
    (tmp_path / "text.wasm").write_text("not a module")
    for error_class, action in [
        *((it, lambda fault=fault: module.inject_fault(fault, 1)) for fault, it in ERROR_CLASSES.items()),
        (sparkwasm.FunctionError, lambda: module.leak("error", 0)),
        (sparkwasm.InvalidArgumentError, lambda: module.double_value("text")),
        (sparkwasm.InvalidArgumentError, lambda: sparkwasm.load(fault_injection, memory="much")),
        (sparkwasm.InvalidModuleError, lambda: sparkwasm.load(tmp_path / "text.wasm")),
    ]:
        with pytest.raises(error_class):
            action()


@pytest.mark.every_spark
def test_endless_loops_in_five_calls_use_one_whole_timeout(spark, fault_injection, three_row_table):
    sparkwasm.register(spark, fault_injection, prefix="looping_", functions=["inject_fault"], timeout="4s")
    faults = ["loop", *(f"{' ' * count}loop" for count in range(1, 5))]
    frame = spark.read.parquet(three_row_table).selectExpr(*(f"looping_inject_fault('{it}', id)" for it in faults))
    assert get_physical_plan(frame).partition("WasmBatch")[2].count("looping_inject_fault[") >= 5
    start = time.monotonic()
    with pytest.raises(sparkwasm.CallTimeoutError, match="past the limit of 4s"):
        frame.collect()
    assert 4 <= time.monotonic() - start < 8


def test_a_loop_in_a_row_past_the_limit_is_no_error(spark, fault_injection, write_parquet):
    sparkwasm.register(spark, fault_injection, prefix="looping_", functions=["inject_fault"], timeout="2s")
    table = write_parquet(spark.range(0, 100, 1, 1).selectExpr("id", "if(id < 20, 'none', 'loop') AS fault"))
    frame = spark.read.parquet(table).selectExpr("looping_inject_fault(fault, id)")
    assert "WasmBatch" in get_physical_plan(frame)
    assert collect_column(frame.limit(20)) == list(range(0, 40, 2))


def test_a_dictionary_has_right_results_after_a_batch_has_timed_out(spark, fault_injection, write_parquet):
    sparkwasm.register(spark, fault_injection, prefix="slow_", functions=["spin_if_negative"], timeout="4s")
    # The one slow value is in the first batch and in the last, with new values between them.
    table = write_parquet(spark.range(0, 9000, 1, 1).selectExpr("if(id IN (9, 8999), -1, id div 100) AS value"))
    frame = spark.read.parquet(table).selectExpr("slow_spin_if_negative(value)")
    assert collect_column(frame) == [-1 if row in (9, 8999) else row // 100 for row in range(9000)]


@pytest.mark.every_spark
def test_a_column_of_another_session_fails_with_the_name_of_its_function(spark, examples):
    with pytest.raises(AnalysisException, match="this session does not have the version of `try_square`"):
        spark.newSession().range(1).select(examples.try_square("id"))


@pytest.fixture(scope="module")
def oldest_rust_module(tmp_path_factory):
    """The crate `fault_injection`, from the oldest Rust that the SDK supports."""
    cache, output_directory = Path(os.environ["SPARKWASM_CACHE"]), tmp_path_factory.mktemp("oldest_rust")
    toolchain = subprocess.run([ROOT / "scripts/install-oldest-rust"], check=True, stdout=subprocess.PIPE, text=True)
    variables = {"SPARKWASM_RUST_BIN": toolchain.stdout.strip(), "CARGO_TARGET_DIR": cache / "cargo-oldest-rust"}
    command = [
        sys.executable,
        "-m",
        "sparkwasm",
        "build",
        ROOT / "tests/guests/fault_injection",
        "-o",
        output_directory,
    ]
    subprocess.run(command, check=True, env=os.environ | variables)
    return output_directory / "fault_injection.wasm"


@pytest.mark.parametrize("fixture_name", ["fault_injection", "oldest_rust_module"])
def test_panics_of_each_rust_release_hold_no_row_and_exceeded_limits_are_not_caught(request, fixture_name):
    module = sparkwasm.load(request.getfixturevalue(fixture_name))
    for start, end in [(0, 3), (3, 5), (0, 99), (99, 99), (2, 1)]:
        message, _, location = module.slice_result("Zoë Private", start, end).error.partition(" (at ")
        assert message == "panicked: a byte index of a string is out of bounds or is not a char boundary"
        assert location.startswith("fault_injection/src/lib.rs:")
    for fault in ("huge vector", "huge map"):
        with pytest.raises(sparkwasm.LimitExceededError):
            module.try_inject_fault(fault, 1)
