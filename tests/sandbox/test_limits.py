"""Each limit is enforced, names its setting in the error, and allows usage up to its value."""

import re
import subprocess
import sys
import time
import uuid

import pytest

import sparkwasm
from sandbox import wat
from sandbox.log import wait_for_log
from sandbox.wat import Field, ResultColumn, pack_u32
from support import ROOT
from support.queries import assert_raises_with, collect_column, evaluate_sql
from support.sessions import override_settings, read_executor_log


@pytest.fixture
def module_path(tmp_path):
    return tmp_path / "resource_heavy.wasm"


def test_module_size(spark, assert_rejected, module_path):
    size = wat.create_valid_guest().save(module_path).stat().st_size
    assert_rejected(
        module_path, f"it takes {size} bytes, past the limit of {size - 1} bytes", "moduleSize", moduleSize=size - 1
    )
    assert sparkwasm.register(spark, module_path, prefix="heavy_", moduleSize=size).sha256


def test_a_huge_module_or_file_is_rejected_without_being_read(assert_rejected, module_path, tmp_path):
    huge_path = tmp_path / "huge.wasm"
    with huge_path.open("wb") as sparse_file:
        sparse_file.truncate(8 << 30)
    assert_rejected(huge_path, "it takes 8192 MiB, past the limit of 64 MiB (spark.sparkwasm.moduleSize)")
    expected_error = "its files take 8192 MiB, past the limit of 256 MiB (spark.sparkwasm.filesSize)"
    assert_rejected(wat.create_valid_guest().save(module_path), expected_error, files={"data": huge_path})


def test_compile_timeout(assert_rejected, module_path):
    guest = wat.create_valid_guest()
    guest.extra_definitions = [
        f"(func (result i32) (loop (br_if 0 (i32.load (i32.const 0)))) (i32.const {n}))" for n in range(2000)
    ]
    assert_rejected(
        guest.save(module_path), "past the limit of 1ms (spark.sparkwasm.compileTimeout)", compileTimeout="1ms"
    )


def test_memory(execution_path, fault_injection):
    allocate = execution_path.register_function(fault_injection, "try_allocate", memory="16m")
    assert collect_column(allocate()) == [0, 1, 2]
    with assert_raises_with("past the limit of 3 MiB (spark.sparkwasm.memory)") as exc_info:
        execution_path.register_function(fault_injection, "try_allocate", memory="3m")().collect()
    assert re.search(r"it needs memory of [45] MiB", str(exc_info.value))


def test_initial_memory_counts_against_the_limit(assert_rejected, module_path):
    guest = wat.create_valid_guest()
    guest.memory_limits = "65536"
    assert_rejected(
        guest.save(module_path), "it needs memory of 4096 MiB, past the limit of 512 MiB (spark.sparkwasm.memory)"
    )


def test_tables_count_as_memory(execution_path, module_path):
    guest = wat.GuestBuilder()
    guest.extra_definitions = ["(table 0 funcref)"]
    guest.add_function("grow", "(loop (drop (table.grow (ref.null func) (i32.const 10000))) (br 0)) unreachable")
    with assert_raises_with("past the limit of 1 MiB (spark.sparkwasm.memory)"):
        execution_path.register_function(guest.save(module_path), "grow", memory="1m")().collect()


def test_an_argument_that_cannot_fit(spark, fault_injection):
    sparkwasm.register(spark, fault_injection, prefix="small_", functions=["slice"], memory="2m")
    with assert_raises_with("an argument takes", "past the limit of 2 MiB (spark.sparkwasm.memory)"):
        evaluate_sql(spark, "small_slice(repeat(string(id), 3000000), 0, 1) FROM range(1)")


def create_growing_guest(page_count):
    guest = wat.GuestBuilder()
    guest.add_function("grow", guest.return_bigint(f"(i64.extend_i32_s (memory.grow (i32.const {page_count})))"))
    return guest


def test_executor_memory_defaults_to_the_memory_overhead(execution_path, module_path):
    """Spark gives an executor of 1 GiB an overhead of 384 MiB."""
    expected_error = (
        r"the modules of this process need 4\d\d MiB, past the limit of 384 MiB \(spark.sparkwasm.executorMemory\)"
    )
    with assert_raises_with() as exc_info:
        execution_path.register_function(create_growing_guest(400 * 16).save(module_path), "try_grow")().collect()
    assert re.search(expected_error, str(exc_info.value))


def test_idle_instances_are_evicted_under_memory_pressure(spark, module_path):
    create_growing_guest(250 * 16).save(module_path)
    for _ in range(3):
        module = sparkwasm.register(spark, module_path, prefix="heavy_")
        assert collect_column(spark.range(0, 1, 1, 1).select(module.grow("id"))) == [1]


def test_files_count_against_the_executor(assert_rejected, module_path, tmp_path):
    (tmp_path / "data").write_bytes(bytes(3 << 20))
    assert_rejected(
        wat.create_valid_guest().save(module_path),
        "spark.sparkwasm.executorMemory",
        files={"a": tmp_path / "data"},
        executorMemory="2m",
    )


def test_result_size(execution_path, fault_injection):
    """A string's size is its bytes plus two offsets. The limit applies to one row, not to a batch's total."""
    assert collect_column(
        execution_path.register_function(fault_injection, "text_of_size", "string", resultSize=10)()
    ) == ["", "x", "xx"]
    with assert_raises_with("the result takes 10 bytes, past the limit of 9 bytes (spark.sparkwasm.resultSize)"):
        execution_path.register_function(fault_injection, "try_text_of_size", "string", resultSize=9)().collect()


def test_a_small_result_that_would_fill_the_heap(execution_path, module_path):
    guest = wat.GuestBuilder()
    guest.memory_limits = "1000"
    descriptor = guest.add_result_descriptor(
        ResultColumn(offsets=pack_u32(0, 15_000_000)), ResultColumn(0, wat.PAGE_SIZE)
    )
    guest.add_function("empty_strings", descriptor, [Field(wat.LIST, 1), Field(wat.STRING)])
    with assert_raises_with("past the limit of 64 MiB (spark.sparkwasm.resultSize)"):
        execution_path.register_function(guest.save(module_path), "empty_strings", "array<string>")().collect()


def test_nesting_of_an_argument(spark, module_path):
    guest = wat.GuestBuilder()
    guest.declare_function(b"anything", Field(wat.ANY), wat.BIGINT)
    guest.function_bodies.append(guest.return_bigint("(i64.const 7)"))
    sparkwasm.register(spark, guest.save(module_path), prefix="shallow_", nesting=2)
    assert evaluate_sql(spark, "shallow_anything(array(array(id))) FROM range(1)") == 7
    with assert_raises_with("a type nests to a depth of 3, past the limit of 2 (spark.sparkwasm.nesting)"):
        evaluate_sql(spark, "shallow_anything(array(array(array(id)))) FROM range(1)")


@pytest.fixture(scope="module")
def large_id_table(spark, write_parquet):
    return write_parquet(spark.range(20_000, 20_001, 1, 1))


def test_log_rate(execution_path, fault_injection, large_id_table):
    marker = uuid.uuid4().hex
    build_query = execution_path.register_function(fault_injection, "print_lines", logRate=5)
    log_offset, start_time = len(read_executor_log()), time.monotonic()
    frame = build_query(f"'{marker}', id", large_id_table)
    assert collect_column(frame) == [20_000]
    seconds = int(time.monotonic() - start_time) + 1
    log = wait_for_log("past the limit of 5 (spark.sparkwasm.logRate)", log_offset)
    assert 5 <= log.count(marker) <= 5 * seconds
    assert re.search(rf"^sparkwasm fault_injection@\w{{8}}: {marker} 0$", log, re.MULTILINE)


def test_a_session_sets_limits_and_an_option_overrides_them(spark, assert_rejected, module_path):
    wat.create_valid_guest().save(module_path)
    with override_settings(spark, {"spark.sparkwasm.memory": "1k"}):
        assert_rejected(module_path, "past the limit of 1024 bytes (spark.sparkwasm.memory)")
        assert sparkwasm.register(spark, module_path, prefix="heavy_", memory="1m").sha256


def test_a_limit_cannot_exceed_the_host_maximum(assert_rejected, module_path):
    assert_rejected(wat.create_valid_guest().save(module_path), "can be at most 4096 MiB", memory="5g")


def test_a_cluster_with_limit_maximums_and_small_stacks(fault_injection, tmp_path):
    command = [sys.executable, "-m", "sandbox.strict_cluster", fault_injection, tmp_path]
    process = subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True, check=False)
    assert process.stdout.splitlines()[-1:] == ["all checks passed"], process.stderr[-4000:]
