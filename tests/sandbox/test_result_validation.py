"""The host validates every guest result before the JVM reads it."""

import pytest

import sparkwasm
from sandbox import wat
from sandbox.wat import BIGINT, OUT_OF_BOUNDS_ADDRESS, PAGE_SIZE, Field, ResultColumn, format_i32_consts, pack_u32
from support.queries import assert_raises_with, collect_column

RESULT_FIELDS = {
    "bigint": [BIGINT],
    "string": [Field(wat.STRING)],
    "decimal(3,0)": [Field(wat.DECIMAL, precision=3)],
    "array<bigint>": [Field(wat.LIST, 1), BIGINT],
    "array<string>": [Field(wat.LIST, 1), Field(wat.STRING)],
    "array<struct<>>": [Field(wat.LIST, 1), Field(wat.STRUCT)],
    "map<bigint,bigint>": [Field(wat.MAP, 2), BIGINT, BIGINT],
    "struct<value:bigint>": [Field(wat.STRUCT, 1), BIGINT],
}

SEVEN_COLUMN = ResultColumn(pack_u32(7, 0))
NULL_COLUMN = ResultColumn(validity=b"\0")
ERROR_COLUMN = ResultColumn(b"no", pack_u32(0, 2))
ADDRESS_ERROR = "an address outside its memory"
OFFSETS_ERROR = "offsets that do not rise from zero"
UTF8_ERROR = "a string that is not valid UTF-8"

#: For each function: its return type, its result descriptor's columns and header, and the expected error.
INVALID_RESULTS = {
    "values_outside": ("bigint", [ResultColumn(OUT_OF_BOUNDS_ADDRESS)], {}, ADDRESS_ERROR),
    "values_over_the_end": ("bigint", [ResultColumn(PAGE_SIZE - 7)], {}, ADDRESS_ERROR),
    "validity_outside": ("bigint", [SEVEN_COLUMN._replace(validity=PAGE_SIZE)], {}, ADDRESS_ERROR),
    "offsets_outside": ("string", [ResultColumn(b"", PAGE_SIZE - 7)], {}, ADDRESS_ERROR),
    "length_that_wraps": ("string", [ResultColumn(b"a", pack_u32(0, 0xFFFF_FFFF))], {}, ADDRESS_ERROR),
    "field_outside": ("struct<value:bigint>", [ResultColumn(), ResultColumn(OUT_OF_BOUNDS_ADDRESS)], {}, ADDRESS_ERROR),
    "too_many_items": ("array<bigint>", [ResultColumn(offsets=pack_u32(0, 10_000)), SEVEN_COLUMN], {}, ADDRESS_ERROR),
    "items_of_no_size": (
        "array<struct<>>",
        [ResultColumn(offsets=pack_u32(0, 1 << 31)), ResultColumn()],
        {},
        "sparkwasm.resultSize",
    ),
    "offsets_from_one": ("string", [ResultColumn(b"ab", pack_u32(1, 2))], {}, OFFSETS_ERROR),
    "decreasing_offsets": (
        "array<string>",
        [ResultColumn(offsets=pack_u32(0, 2)), ResultColumn(b"ab", pack_u32(0, 2, 1))],
        {},
        OFFSETS_ERROR,
    ),
    "invalid_utf8": ("string", [ResultColumn(b"\xff", pack_u32(0, 1))], {}, UTF8_ERROR),
    "split_character": (
        "array<string>",
        [ResultColumn(offsets=pack_u32(0, 2)), ResultColumn("é".encode(), pack_u32(0, 1, 2))],
        {},
        UTF8_ERROR,
    ),
    "wide_decimal": ("decimal(3,0)", [ResultColumn(pack_u32(1000, 0, 0, 0))], {}, "a decimal of more than 3 digits"),
    "null_key": (
        "map<bigint,bigint>",
        [ResultColumn(offsets=pack_u32(0, 1)), NULL_COLUMN, SEVEN_COLUMN],
        {},
        "NULL key",
    ),
    "no_rows": ("bigint", [SEVEN_COLUMN], {"row_count": 0}, "returned 0 rows for 1"),
    "too_many_rows": ("bigint", [SEVEN_COLUMN], {"row_count": 4}, "returned 4 rows for 1"),
    "unknown_flags": ("bigint", [SEVEN_COLUMN], {"flags": 4}, "unknown flags"),
    "error_outside": (
        "bigint",
        [NULL_COLUMN, ResultColumn(OUT_OF_BOUNDS_ADDRESS, pack_u32(0, 99))],
        {"flags": 1},
        ADDRESS_ERROR,
    ),
    "no_error": (
        "bigint",
        [SEVEN_COLUMN, ERROR_COLUMN._replace(validity=b"\0")],
        {"flags": 1},
        "a failure, but gave no error",
    ),
    "value_and_error": ("bigint", [SEVEN_COLUMN, ERROR_COLUMN], {"flags": 1}, "both a value and an error"),
}

#: Result descriptors at the boundary of what is valid.
BOUNDARY_RESULTS = {
    "last_bytes": ("bigint", [ResultColumn(PAGE_SIZE - 8)], 0),
    "widest_decimal": ("decimal(3,0)", [ResultColumn((-999).to_bytes(16, "little", signed=True))], -999),
    "short_validity": (
        "array<bigint>",
        [ResultColumn(offsets=pack_u32(0, 9)), ResultColumn(PAGE_SIZE - 72, validity=b"\0")],
        [None] * 8 + [0],
    ),
}


@pytest.fixture(scope="module")
def malformed_module(tmp_path_factory):
    guest = wat.GuestBuilder()
    for name, (return_type, columns, header, _) in INVALID_RESULTS.items():
        guest.add_function(name, guest.add_result_descriptor(*columns, **header), RESULT_FIELDS[return_type])
    for name, (return_type, columns, _) in BOUNDARY_RESULTS.items():
        guest.add_function(name, guest.add_result_descriptor(*columns), RESULT_FIELDS[return_type])
    guest.add_function("descriptor_outside", format_i32_consts(PAGE_SIZE - 12))
    return guest.save(tmp_path_factory.mktemp("malformed") / "malformed.wasm")


def test_an_invalid_result_fails_even_under_try(execution_path, malformed_module):
    for name, (return_type, _, _, expected_error) in {
        **INVALID_RESULTS,
        "descriptor_outside": ("bigint", [], {}, ADDRESS_ERROR),
    }.items():
        with assert_raises_with(f"{name} failed in module malformed@", expected_error):
            execution_path.register_function(malformed_module, f"try_{name}", return_type)().collect()


def test_a_boundary_result_is_read_correctly(execution_path, malformed_module):
    for name, (return_type, _, expected) in BOUNDARY_RESULTS.items():
        assert collect_column(execution_path.register_function(malformed_module, name, return_type)()) == [expected] * 3


@pytest.mark.parametrize("attribute", ["reserve_body", "allocate_body"])
def test_an_input_buffer_must_be_inside_guest_memory(execution_path, tmp_path, attribute):
    guest = wat.create_valid_guest()
    setattr(guest, attribute, format_i32_consts(PAGE_SIZE - 4))
    with assert_raises_with(ADDRESS_ERROR):
        execution_path.register_function(guest.save(tmp_path / "out_of_bounds.wasm"), "seven")().collect()


def test_row_counts_of_aggregates_and_table_functions_are_validated(spark, tmp_path):
    guest = wat.GuestBuilder()
    guest.add_function("extra_row", guest.add_result_descriptor(SEVEN_COLUMN), kind=wat.AGGREGATE)
    guest.add_function(
        "no_row", guest.add_result_descriptor(ResultColumn(offsets=pack_u32(0)), row_count=0), kind=wat.AGGREGATE
    )
    guest.add_function("no_progress", guest.add_result_descriptor(SEVEN_COLUMN, row_count=0, flags=2), kind=wat.TABLE)
    guest.add_function("failing", guest.add_result_descriptor(NULL_COLUMN, ERROR_COLUMN, flags=1), kind=wat.TABLE)
    sparkwasm.register(spark, guest.save(tmp_path / "wrong_row_count.wasm"), prefix="invalid_")
    expected_errors = {
        "extra_row": "returned 1 rows",
        "no_row": "returned 0 rows",
        "no_progress": "returned 0 rows",
        "failing": "flags",
    }
    for name, expected_error in expected_errors.items():
        with assert_raises_with(f"{name} failed", expected_error):
            spark.range(0, 1, 1, 1).selectExpr(f"invalid_{name}(id)").collect()
