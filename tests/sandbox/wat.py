"""Builds guests in the WebAssembly text format, so that they can violate invariants that the SDK upholds."""

import struct
from typing import NamedTuple

from wasmtime import wat2wasm

# The enums of wit/udf.wit.
BOOLEAN, INT64, DECIMAL, STRING, BINARY, LIST, MAP, STRUCT, ANY = 0, 4, 7, 8, 9, 15, 16, 17, 18
SCALAR, AGGREGATE, TABLE = range(3)

PAGE_SIZE = 1 << 16
OUT_OF_BOUNDS_ADDRESS = 0xFFFF_FFF0

#: Each input buffer has a fixed address, and capacity for a few rows.
INPUTS_ADDRESS, INPUT_SIZE = 0x8000, 0x400
FIRST_ARGUMENT_ADDRESS = INPUTS_ADDRESS + 2 * INPUT_SIZE
OUTPUT_ADDRESS = 0xF000

HOST_FUNCTION_ARITIES = {
    "declare-function": 6,
    "declare-field": 7,
    "read-setting": 4,
    "panicked": 2,
    "fail": 2,
    "print": 2,
    "random": 2,
    "sha256-compress": 3,
}


class Field(NamedTuple):
    kind: int
    children: int = 0
    name: bytes = b"value"
    precision: int = 0
    scale: int = 0


class ResultColumn(NamedTuple):
    """One column of a result descriptor. Each field is the buffer's contents (bytes) or its address (int)."""

    values: bytes | int = 0
    offsets: bytes | int = 0
    validity: bytes | int = b""


BIGINT = Field(INT64)


def pack_u32(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def format_i32_consts(*numbers):
    return " ".join(f"(i32.const {number})" for number in numbers)


class GuestBuilder:
    """Builds a module from WAT fragments, which a test can replace through the attributes."""

    def __init__(self):
        self.data = bytearray(8)
        self.imports, self.extra_definitions, self.describe_body, self.function_bodies = [], [], [], []
        self.contract_version = "1.0.0"
        self.memory_limits = "1"
        self.reserve_body = (
            f"(i32.add (i32.const {INPUTS_ADDRESS}) (i32.mul (local.get $buffer) (i32.const {INPUT_SIZE})))"
        )
        self.allocate_body = format_i32_consts(OUTPUT_ADDRESS)
        self.close_body = ""

    def add_data(self, contents):
        """Appends `contents` to the data segment and returns its address. An int is already an address."""
        if isinstance(contents, int):
            return contents
        self.data += contents
        return len(self.data) - len(contents)

    def add_string(self, contents):
        return format_i32_consts(self.add_data(contents), len(contents))

    def declare_function(self, name, *fields, kind=SCALAR, docs=b""):
        self.describe_body.append(
            f"(call $declare-function {self.add_string(name)} {self.add_string(docs)} {format_i32_consts(kind, 0)})"
        )
        self.declare_fields(*fields)

    def declare_fields(self, *fields):
        for field in fields:
            numbers = format_i32_consts(field.kind, 0, field.precision, field.scale, field.children)
            self.describe_body.append(f"(call $declare-field {self.add_string(field.name)} {numbers})")

    def add_function(self, name, body, result=(BIGINT,), kind=SCALAR):
        """Adds a function with one BIGINT parameter. `body` evaluates to the address of a result descriptor."""
        self.declare_function(name.encode(), BIGINT, *result, kind=kind)
        self.function_bodies.append(body)

    def add_result_descriptor(self, *columns, row_count=1, flags=0):
        descriptor = pack_u32(row_count, flags)
        for values, offsets, validity in columns:
            validity_size = 1 if isinstance(validity, int) else len(validity)
            descriptor += pack_u32(
                self.add_data(validity), validity_size, self.add_data(offsets), self.add_data(values)
            )
        return format_i32_consts(self.add_data(descriptor))

    def return_bigint(self, expression):
        """Returns a function body whose result for the first row is the `i64` `expression`."""
        descriptor_address = self.add_result_descriptor(ResultColumn(OUTPUT_ADDRESS))
        return f"(i64.store (i32.const {OUTPUT_ADDRESS}) {expression}) {descriptor_address}"

    def render_core_module(self):
        export = f'(export "sparkwasm:udf/guest@{self.contract_version}#{{}}")'.format
        host_imports = "".join(
            f'(import "sparkwasm:udf/host@{self.contract_version}" "{name}" (func ${name} (param {"i32 " * count})))'
            for name, count in HOST_FUNCTION_ARITIES.items()
        )
        bodies = "".join(
            f"(if (i32.eq (local.get $call_site) (i32.const {index})) (then {body} return))"
            for index, body in enumerate(self.function_bodies)
        )
        data = "".join(f"\\{byte:02x}" for byte in self.data)
        return f"""
            {host_imports} {" ".join(self.imports)}
            (memory (export "memory") {self.memory_limits})
            (data (i32.const 0) "{data}")
            (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) {self.allocate_body})
            (func {export("describe")} {" ".join(self.describe_body)})
            (func {export("bind-field")} (param i32 i32 i32 i32 i32 i32 i32))
            (func {export("open")} (param $function i32) (param i64) (result i32) (local.get $function))
            (func {export("reserve")} (param i32) (param $buffer i32) (param i32) (result i32) {self.reserve_body})
            (func {export("run")} (param $call_site i32) (param $step i32) (param i32) (result i32)
                {bodies} unreachable)
            (func {export("close")} (param i32) {self.close_body})
            {" ".join(self.extra_definitions)}
        """

    def build_component(self):
        return wrap_in_component([self.render_core_module()], f"sparkwasm:udf/guest@{self.contract_version}")

    def save(self, path):
        path.write_bytes(self.build_component())
        return path


def wrap_in_component(core_modules, export):
    modules = "".join(f"(core module {core})" for core in core_modules)
    return bytes(wat2wasm(f'(component {modules} (instance $guest) (export "{export}" (instance $guest)))'))


def create_valid_guest():
    """Returns a valid guest, for a test to corrupt. Its function `seven` returns 7."""
    guest = GuestBuilder()
    guest.add_function("seven", guest.return_bigint("(i64.const 7)"))
    return guest
