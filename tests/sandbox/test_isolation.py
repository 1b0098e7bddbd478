"""A guest can access only a random source, a clock and the log."""

import re
import time
import uuid

import pytest

import sparkwasm
from sandbox import wat
from sandbox.log import wait_for_log
from sandbox.wat import OUT_OF_BOUNDS_ADDRESS, OUTPUT_ADDRESS, format_i32_consts, pack_u32
from support.queries import assert_raises_with, collect_column, collect_rows, evaluate_sql, get_physical_plan
from support.sessions import read_executor_log

WASI_IMPORTS = {
    "environ_sizes_get": "i32 i32",
    "args_sizes_get": "i32 i32",
    "fd_prestat_get": "i32 i32",
    "fd_write": "i32 i32 i32 i32",
    "random_get": "i32 i32",
    "clock_time_get": "i32 i64 i32",
    "path_open": "i32 i32 i32 i32 i32 i64 i64 i32 i32",
    "sock_accept": "i32 i32 i32",
}
BAD_DESCRIPTOR = 8

SECRET = 'it\'s a "s3cret"\n'


@pytest.fixture(scope="module")
def wasi_module(tmp_path_factory):
    guest = wat.GuestBuilder()
    module = '"wasi_snapshot_preview1"'
    guest.imports = [
        f'(import {module} "proc_exit" (func $proc_exit (param i32)))',
        *(
            f'(import {module} "{name}" (func ${name} (param {types}) (result i32)))'
            for name, types in WASI_IMPORTS.items()
        ),
    ]
    guest.extra_definitions = [
        "(global $started (mut i64) (i64.const 0))",
        '(func (export "_initialize") (global.set $started (i64.const 1)))',
    ]
    output_address = OUTPUT_ADDRESS + 8

    def add_status_function(name, call):
        guest.add_function(name, guest.return_bigint(f"(i64.extend_i32_u (call {call}))"))

    def add_output_function(name, call):
        preset = f"(i64.store (i32.const {output_address}) (i64.const -1))"
        guest.add_function(
            name, f"{preset} (drop (call {call})) {guest.return_bigint(f'(i64.load (i32.const {output_address}))')}"
        )

    line = b"hello\nsparkwasm forged: \x1b[31m\n"
    iovec_address = guest.add_data(pack_u32(guest.add_data(line), len(line)))
    guest.add_function("started", guest.return_bigint("(global.get $started)"))
    add_output_function("environment", f"$environ_sizes_get {format_i32_consts(output_address, output_address + 4)}")
    add_output_function("arguments", f"$args_sizes_get {format_i32_consts(output_address, output_address + 4)}")
    add_output_function("random", f"$random_get {format_i32_consts(output_address, 8)}")
    add_output_function("now", f"$clock_time_get (i32.const 0) (i64.const 0) (i32.const {output_address})")
    add_status_function("first_preopen", f"$fd_prestat_get {format_i32_consts(3, output_address)}")
    add_status_function("write_file", f"$fd_write {format_i32_consts(3, iovec_address, 1, output_address)}")
    add_status_function("write_line", f"$fd_write {format_i32_consts(1, iovec_address, 1, output_address)}")
    add_status_function(
        "open_file",
        f"$path_open {format_i32_consts(3, 0, 0, 0, 0)} (i64.const 0) (i64.const 0) "
        f"{format_i32_consts(0, output_address)}",
    )
    add_status_function("accept", f"$sock_accept {format_i32_consts(3, 0, output_address)}")
    guest.add_function("exit", "(call $proc_exit (i32.const 3)) unreachable")
    return guest.save(tmp_path_factory.mktemp("wasi") / "wasi.wasm")


def test_a_wasi_guest_runs_with_no_files_or_environment(spark, wasi_module):
    sparkwasm.register(spark, wasi_module, prefix="wasi_")
    names = ["started", "environment", "arguments", "first_preopen", "write_file", "random", "now"]
    start_time = time.time_ns()
    results = collect_rows(spark.range(0, 3, 1, 1).selectExpr(*(f"wasi_{name}(id)" for name in names)))
    assert {result[:5] for result in results} == {(1, 0, 0, BAD_DESCRIPTOR, BAD_DESCRIPTOR)}
    assert len({random for *_, random, _ in results}) == 3
    assert all(start_time - 10**6 <= now <= time.time_ns() and now % 10**6 == 0 for *_, now in results)


def test_wasi_output_is_logged_without_log_injection(execution_path, wasi_module):
    log_offset = len(read_executor_log())
    assert collect_column(execution_path.register_function(wasi_module, "write_line")()) == [0, 0, 0]
    log = wait_for_log("hello", log_offset, count=3)
    assert re.search(r"^sparkwasm wasi@\w{8}: hello\\nsparkwasm forged:  \[31m$", log, re.MULTILINE)


def test_calling_an_unsupported_import_names_it(execution_path, wasi_module):
    for function, expected_error in [
        ("open_file", 'it called "wasi_snapshot_preview1#path_open", which the sandbox does not offer'),
        ("accept", "sock_accept"),
        ("exit", "it tried to exit, with status 3"),
    ]:
        with assert_raises_with(expected_error):
            execution_path.register_function(wasi_module, f"try_{function}")().collect()


def test_host_functions_validate_address_arguments(spark, tmp_path):
    guest = wat.GuestBuilder()
    guest.imports = [
        f'(import "wasi_snapshot_preview1" "{name}" (func ${name} (param {WASI_IMPORTS[name]}) (result i32)))'
        for name in ("fd_write", "environ_sizes_get")
    ]
    calls = [
        *(
            f"${name} {format_i32_consts(OUT_OF_BOUNDS_ADDRESS, 32)}"
            for name in ("print", "panicked", "fail", "random", "environ_sizes_get")
        ),
        f"$read-setting (i32.const 0) {guest.add_string(b'key')} (i32.const {wat.PAGE_SIZE - 1})",
        f"$sha256-compress {format_i32_consts(OUT_OF_BOUNDS_ADDRESS, 0, 1)}",
        f"$sha256-compress {format_i32_consts(0, 0, 1 << 26)}",
        f"$fd_write {format_i32_consts(1, guest.add_data(pack_u32(OUT_OF_BOUNDS_ADDRESS, 32)), 1, OUTPUT_ADDRESS)}",
    ]
    for index, call in enumerate(calls):
        guest.add_function(f"call_{index}", f"(call {call}) unreachable")
    sparkwasm.register(
        spark, guest.save(tmp_path / "out_of_bounds.wasm"), prefix="invalid_address_", config={"key": "long"}
    )
    for index in range(len(calls)):
        with assert_raises_with("an address outside its memory"):
            evaluate_sql(spark, f"try_invalid_address_call_{index}(id) FROM range(0, 1, 1, 1)")


def test_rusts_standard_library_finds_no_files_or_environment(spark, fault_injection):
    sparkwasm.register(spark, fault_injection, prefix="std_", functions=["is_isolated"])
    assert evaluate_sql(spark, f"std_is_isolated(substr('{fault_injection}', id)) FROM range(1)") is True


def test_crates_that_depend_on_getrandom_or_wasm_bindgen_run(spark, build_guest):
    sparkwasm.register(spark, build_guest("dependent"), prefix="crate_")
    frame = spark.range(0, 4, 1, 2).selectExpr(
        "crate_day_of(id * 86400 * 365) = string(date_from_unix_date(int(id * 365)))",
        "crate_distinct_letters(concat('banana', id))",
        "crate_new_uuid()",
        "crate_random_numbers()",
    )
    day_matches, letter_counts, uuids, numbers = zip(*collect_rows(frame), strict=True)
    assert (set(day_matches), set(letter_counts)) == ({True}, {4})
    assert [uuid.UUID(text).version for text in set(uuids)] == [4] * 4
    assert len({number for row in numbers for number in row}) == 12
    with assert_raises_with("it called", "__wbindgen_placeholder__#", "which the sandbox does not offer"):
        evaluate_sql(spark, "try_crate_seconds_since(id) FROM range(1)")


def test_config_values_are_redacted_in_errors_and_the_log(execution_path, fault_injection):
    leak = execution_path.register_function(fault_injection, "leak", config={"key": SECRET})
    log_offset = len(read_executor_log())
    assert collect_column(leak("'print', id")) == [len(SECRET)] * 3
    for fault in ("error", "panic"):
        with assert_raises_with("the key is [config value]") as exc_info:
            leak(f"'{fault}', id").collect()
        assert "s3cret" not in str(exc_info.value)
    assert "s3cret" not in wait_for_log("the key is [config value]", log_offset) + get_physical_plan(
        leak("'print', id")
    )


def test_quoted_trimmed_and_truncated_config_values_are_redacted(spark, fault_injection):
    sparkwasm.register(spark, fault_injection, prefix="secret_", functions=["leak"], config={"key": SECRET})
    calls = "VALUES ('quoted', 0), ('trimmed', 0), ('error', 4075) t(how, padding)"
    errors = collect_column(spark.sql(f"SELECT secret_leak_result(how, padding).error FROM {calls}"))
    assert [error.strip(".") for error in errors] == [
        r'the key is "[config value]\n"',
        *["the key is [config value]"] * 2,
    ]


def test_a_panic_in_init_fails_under_try_and_redacts_the_config(execution_path, fault_injection):
    with assert_raises_with("cannot use [config value]"):
        execution_path.register_function(fault_injection, "try_leak", config={"key": "unusable key"})(
            "'print', id"
        ).collect()


def test_only_a_config_value_that_is_a_secret_by_name_or_length_is_redacted(fault_injection):
    long_value = "0123456789abcdef"
    config = {"least": "1000", "apiKey": "k3y!", "DB_PASSWORD": "hunter2", "salt": long_value}
    module = sparkwasm.load(fault_injection, config=config)
    assert module.fail_with_result("cannot parse 21000,50").error == "cannot parse 21000,50"
    assert module.fail_with_result(f"k3y! hunter2 {long_value}").error == " ".join(["[config value]"] * 3)


@pytest.mark.parametrize("engine", ["jvm", "python"])
def test_the_clusters_redaction_regex_marks_secrets_too(spark, fault_injection, engine):
    options = {"prefix": "regex_", "functions": ["fail_with"], "config": {"pin": "4711"}, "engine": engine}
    session = spark.newSession()
    # A session cannot SET it, since it belongs to the cluster.
    session._jsparkSession.sessionState().conf().setConfString("spark.redaction.regex", "(?i)PIN")
    sparkwasm.register(session, fault_injection, **options)
    assert evaluate_sql(session, "regex_fail_with_result('it is 4711').error") == "it is [config value]"
