"""The driver rejects files that are not modules, and modules with an invalid description."""

from pathlib import Path

import pytest
from wasmtime import wat2wasm

from sandbox import wat
from sandbox.wat import BIGINT, OUT_OF_BOUNDS_ADDRESS, Field, format_i32_consts

GUEST_INTERFACE = "sparkwasm:udf/guest@1.0.0"


def build_with_overrides(**attributes):
    guest = wat.create_valid_guest()
    vars(guest).update(attributes)
    return guest.build_component()


def build_with_replacement(old, new):
    core = wat.create_valid_guest().render_core_module()
    assert old in core
    return wat.wrap_in_component([core.replace(old, new)], GUEST_INTERFACE)


INVALID_FILES = {
    "empty": (b"", "it is not WebAssembly"),
    "text": (b"fn main() {}", "it is not WebAssembly"),
    "truncated": (build_with_overrides()[:300], "it is cut short or damaged"),
    "truncated between sections": (build_with_overrides()[:8], "it may be cut short"),
    "core module": (
        wat2wasm(f"(module {wat.create_valid_guest().render_core_module()})"),
        "a core WebAssembly module, not a component",
    ),
    "another world": (
        wat.wrap_in_component([""], "wasi:cli/run@0.2.0"),
        'another world: it exports ["wasi:cli/run@0.2.0"]',
    ),
    "newer minor version": (build_with_overrides(contract_version="1.2.0"), "version 1.2.0 of the sparkwasm contract"),
    "newer major version": (build_with_overrides(contract_version="2.0.0"), "version 2.0.0 of the sparkwasm contract"),
    "composed": (
        wat.wrap_in_component([wat.create_valid_guest().render_core_module()] * 2, GUEST_INTERFACE),
        "must all be in one core module",
    ),
    "invalid code": (build_with_overrides(close_body="i32.add"), "type mismatch"),
    "no memory": (build_with_replacement('(export "memory")', ""), "it exports no memory"),
    "wrong export": (build_with_replacement('#close") (param i32)', '#close")'), "#close` does not match the contract"),
    "wrong import": (build_with_replacement("$fail (param i32 ", "$fail (param "), "imports do not match the contract"),
    "imported table": (
        build_with_overrides(imports=['(import "env" "t" (table 1 funcref))']),
        '"env#t", which is not a function',
    ),
    "two memories": (build_with_overrides(extra_definitions=["(memory 1)"]), "multiple memories"),
    "shared memory": (build_with_overrides(memory_limits="1 1 shared"), "threads"),
    "huge table": (
        build_with_overrides(extra_definitions=["(table 2000000 funcref)"]),
        "a table of more than 1048576 elements",
    ),
    "trap at start": (build_with_overrides(extra_definitions=["(func $go unreachable) (start $go)"]), "unreachable"),
    "recursion at start": (
        build_with_overrides(extra_definitions=["(func $go (call $go)) (start $go)"]),
        "overflowed its stack",
    ),
    "host call at start": (
        build_with_overrides(extra_definitions=[f"(func $go (call $print {format_i32_consts(0, 1)})) (start $go)"]),
        "it called the host before it had started",
    ),
}

#: The arguments of `GuestBuilder.declare_function`, and the expected error.
INVALID_DECLARATIONS = {
    "no SQL name": ([b"drop table", BIGINT], "which is no SQL name"),
    "long name": ([b"n" * 256, BIGINT], "a name of more than 255 bytes"),
    "name of invalid UTF-8": ([b"\xff", BIGINT], "not valid UTF-8"),
    "control character": ([b"f", Field(wat.INT64, name=b"a\nb")], r'the name "a\nb"'),
    "name in two cases": ([b"SEVEN", BIGINT], "which SQL cannot tell apart"),
    "no result": ([b"f"], "there is no result"),
    "unknown type": ([b"f", Field(21)], "an unknown type"),
    "wide decimal": ([b"f", Field(wat.DECIMAL, precision=39)], "DECIMAL(39,0)"),
    "scale past precision": ([b"f", Field(wat.DECIMAL, precision=2, scale=3)], "DECIMAL(2,3)"),
    "map with one child": ([b"f", Field(wat.MAP, 1), BIGINT], "a Map with 1 children"),
    "missing fields": ([b"f", Field(wat.STRUCT, 0xFFFF_FFFF), BIGINT], "a type is cut short"),
    "duplicate fields": ([b"f", Field(wat.STRUCT, 2), BIGINT, BIGINT], "a struct has two fields `value`"),
    "result of no type": ([b"f", BIGINT, Field(wat.ANY)], "no parameter gives that its type"),
    "deep type": ([b"f", *[Field(wat.LIST, 1)] * 33, BIGINT], "33, past the limit of 32 (spark.sparkwasm.nesting)"),
}

#: Bodies of the `describe` export, and the expected error.
INVALID_DESCRIBE_BODIES = {
    "name outside": (
        f"(call $declare-function {format_i32_consts(OUT_OF_BOUNDS_ADDRESS, 99, 0, 0, 0, 0)})",
        "outside its memory",
    ),
    "docs outside": (f"(call $declare-function {format_i32_consts(0, 0, 1, 0xFFFF_FFFF, 0, 0)})", "outside its memory"),
    "type first": (f"(call $declare-field {format_i32_consts(0, 0, 0, 0, 0, 0, 0)})", "a type before any function"),
    "panic": (f"(call $panicked {format_i32_consts(0, 0)})", "panicked"),
}


@pytest.fixture
def module_path(tmp_path):
    return tmp_path / "invalid.wasm"


def test_a_file_that_is_not_a_module_is_rejected(assert_rejected, module_path):
    for contents, expected_error in INVALID_FILES.values():
        module_path.write_bytes(contents)
        assert_rejected(module_path, expected_error)


def test_a_truncated_module_is_rejected(assert_rejected, module_path, fault_injection):
    contents = Path(fault_injection).read_bytes()
    module_path.write_bytes(contents[: len(contents) // 2])
    assert_rejected(module_path, "cut short")


def test_an_invalid_declaration_is_rejected(assert_rejected, module_path):
    for arguments, expected_error in INVALID_DECLARATIONS.values():
        guest = wat.create_valid_guest()
        guest.declare_function(*arguments)
        assert_rejected(guest.save(module_path), expected_error)


def test_an_invalid_function_kind_is_rejected(assert_rejected, module_path):
    for kind, expected_error in [(3, "an unknown kind of function"), (wat.TABLE, "not all of one kind")]:
        guest = wat.create_valid_guest()
        guest.declare_function(b"seven", BIGINT, kind=kind)
        assert_rejected(guest.save(module_path), expected_error)


def test_a_failing_describe_export_is_rejected(assert_rejected, module_path):
    for body, expected_error in INVALID_DESCRIBE_BODIES.values():
        module_path.write_bytes(build_with_overrides(describe_body=[body]))
        assert_rejected(module_path, expected_error)


def test_an_unbounded_description_is_rejected(assert_rejected, module_path):
    guest = wat.create_valid_guest()
    guest.describe_body = ["(loop", *guest.describe_body, "(br 0))"]
    assert_rejected(guest.save(module_path), "its description is larger than 4 MiB")


@pytest.mark.parametrize(
    "overrides", [{"describe_body": ["(loop (br 0))"]}, {"extra_definitions": ["(func $f (loop (br 0))) (start $f)"]}]
)
def test_an_infinite_loop_during_loading_times_out(assert_rejected, module_path, overrides):
    module_path.write_bytes(build_with_overrides(**overrides))
    assert_rejected(module_path, "spark.sparkwasm.timeout", timeout="50ms")
