"""Parses the text of a command line, CSV or JSON as the type of a parameter."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .. import values
from ..errors import Error
from ..module import Json
from .tables.json_text import JsonNumber
from .tables.reader import Column

_CONVERSION_FAILURES = (Error, pa.ArrowException, ValueError, ArithmeticError)
_JSON_DECODER = json.JSONDecoder(parse_int=JsonNumber, parse_float=JsonNumber, parse_constant=JsonNumber)


class ConversionError(Error):
    """An argument is not a value of its parameter's type. Another overload may accept it."""


@dataclass(frozen=True)
class RawArgument:
    label: str
    column: Column
    is_constant: bool
    #: The 1-based position of the column's first value in the input, if there is an input.
    first_row_number: int | None = None


def create_constant(text: str) -> RawArgument:
    return RawArgument(repr(text), Column(pa.array([text]), "text"), is_constant=True)


def convert_argument(argument: RawArgument, parameter: Json) -> values.Argument:
    try:
        return values.Argument(_convert_column(argument.column, parameter), argument.is_constant)
    except _CONVERSION_FAILURES as error:
        location = ""
        if argument.first_row_number and (index := _find_invalid_row(argument.column, parameter)) is not None:
            location = f" in row {argument.first_row_number + index}"
        raise ConversionError(f"{argument.label} for `{parameter['name']}`{location}: {error}") from None


def _find_invalid_row(column: Column, parameter: Json) -> int | None:
    """Bisects the column, since Arrow's errors have no row index. None if no single row is the cause."""

    def is_valid(start: int, end: int) -> bool:
        try:
            _convert_column(column._replace(array=column.array[start:end]), parameter)
        except _CONVERSION_FAILURES:
            return False
        return True

    if not is_valid(0, 0):
        return None
    start, end = 0, len(column.array)
    while end - start > 1:
        middle = (start + end) // 2
        start, end = (middle, end) if is_valid(start, middle) else (start, middle)
    return None if start == end or is_valid(start, end) else start


def _convert_column(column: Column, parameter: Json) -> pa.Array:
    array, type_id = column.array, parameter["typeId"]
    if column.representation == "typed":
        return array
    if type_id == "any" and column.representation == "json-string":
        return array if array.null_count < len(array) else pa.nulls(len(array))
    if type_id == "any" and column.representation == "json-mixed":
        raise Error("the field has both strings and values of another type")
    target_type = values.to_arrow_type(parameter)
    if type_id not in ("string", "binary"):
        array = pc.utf8_trim_whitespace(array)
        array = pc.if_else(pc.is_in(pc.utf8_lower(array), pa.array(["", "null"])), None, array)
        if type_id.startswith("int") or type_id == "micros":
            array = _parse_integers(array)
        elif target_type is None or pa.types.is_nested(target_type):
            parsed = [text and _parse_value(text, parameter) for text in array.to_pylist()]
            array = values.to_array(parsed, [parameter])
    return array if target_type is None else array.cast(target_type)


def _parse_integers(texts: pa.Array) -> pa.Array:
    try:
        # pandas writes the integers of a column with NULLs as 3.0.
        return pc.replace_substring_regex(texts, r"\.0$", "").cast(pa.int64())
    except pa.ArrowInvalid:
        return pa.array([text and _parse_integer(text) for text in texts.to_pylist()], pa.int64())


def _parse_integer(text: str) -> int:
    """Accepts a sign, a zero fraction and an exponent. `1.000` is rejected, since the point may group thousands."""
    if not re.fullmatch(r"[-+]?\d+(\.\d+)?([eE][-+]?\d{1,2})?", text) or re.fullmatch(r"[-+]?\d{1,3}\.000", text):
        raise Error(f"{text!r} is not an integer without separators")
    number = Decimal(text)
    if number != int(number):
        raise Error(f"{text} would be truncated to an integer")
    if not -(2**63) <= number < 2**63:
        raise Error(f"{text} is out of the range of BIGINT")
    return int(number)


def _parse_value(text: str, parameter: Json) -> Any:
    is_decimal = parameter["typeId"] == "any-decimal"
    try:
        return Decimal(text) if is_decimal else _convert_numbers(_JSON_DECODER.decode(text), parameter)
    except (ValueError, ArithmeticError):
        raise Error(f"{text!r} is not {'a number' if is_decimal else 'JSON'}") from None


def _convert_numbers(value: Any, field: Json | None) -> Any:
    """Converts each number from its text to the type of its field, since a `float` in between would round it."""
    type_id, children = (field["typeId"], field["children"]) if field else ("any", [])
    if isinstance(value, list):
        return [_convert_numbers(element, children[0] if type_id == "list" else None) for element in value]
    if isinstance(value, dict):
        fields = {child["name"].lower(): child for child in children}
        return {
            name: _convert_numbers(item, children[1] if type_id == "map" else fields.get(name.lower()))
            for name, item in value.items()
        }
    if not isinstance(value, JsonNumber):
        return value
    if type_id == "string":
        return str(value)
    if "decimal" in type_id:
        return Decimal(value)
    if type_id.startswith("int"):
        return _parse_integer(value)
    return int(value) if value.lstrip("-").isdigit() and not type_id.startswith("float") else float(value)
