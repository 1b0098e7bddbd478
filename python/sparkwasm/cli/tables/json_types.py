"""Infers an Arrow type that holds every value of a JSON field exactly."""

from decimal import Decimal, InvalidOperation
from typing import Any

import pyarrow as pa

from .json_text import JsonNumber, format_text

MAX_DECIMAL_PRECISION = 38
#: An object with more distinct keys is a map, whose struct type would grow with the input.
MAX_STRUCT_FIELDS = 1000


class TypeInference:
    """Call `add_value` for every value, then `resolve_type`, then `convert_value`."""

    def __init__(self) -> None:
        self._python_types: set[type] = set()
        self._children: dict[str, TypeInference] = {}
        self._fits_int64 = self._fits_double = True
        self._integer_digits = self._scale = 0
        self._is_string = False
        #: Whether no type fits some of the values, which are then stored as JSON text.
        self.has_text_fallback = False

    def add_value(self, value: Any) -> None:
        if value is None:
            return
        self._python_types.add(type(value))
        if isinstance(value, JsonNumber):
            self._add_number(value)
        elif isinstance(value, list):
            for element in value:
                self._add_child_value("", element)
        elif isinstance(value, dict) and len(self._children) <= MAX_STRUCT_FIELDS:
            for name, item in value.items():
                self._add_child_value(name, item)

    def resolve_type(self) -> pa.DataType:
        data_type = self._find_exact_type()
        self.has_text_fallback = data_type is None or any(it.has_text_fallback for it in self._children.values())
        self._is_string = data_type is None or pa.types.is_string(data_type)
        return pa.string() if self._is_string else data_type

    def convert_value(self, value: Any) -> Any:
        if value is None or self._is_string:
            return format_text(value)
        if isinstance(value, list):
            return [self._children[""].convert_value(element) for element in value]
        if isinstance(value, dict):
            return {name: self._children[name].convert_value(item) for name, item in value.items()}
        if isinstance(value, JsonNumber):
            return int(value) if self._fits_int64 else float(value) if self._fits_double else Decimal(value)
        return value

    def _add_child_value(self, name: str, value: Any) -> None:
        if name not in self._children:
            self._children[name] = TypeInference()
        self._children[name].add_value(value)

    def _add_number(self, text: str) -> None:
        try:
            number = Decimal(text)
        except InvalidOperation:
            # The exponent exceeds even Decimal's range.
            number, self._fits_double = Decimal("Infinity"), False
        if not number.is_finite():
            self._fits_int64, self._scale = False, MAX_DECIMAL_PRECISION + 1
            return
        is_integer = text.lstrip("-").isdigit()
        self._fits_int64 &= is_integer and -(2**63) <= number < 2**63
        self._integer_digits = max(self._integer_digits, number.adjusted() + 1)
        if is_integer:
            self._fits_double &= -(2**53) <= number <= 2**53
        else:
            self._scale = max(self._scale, -int(number.as_tuple().exponent))
            self._fits_double = self._fits_double and Decimal(repr(float(text))) == number

    def _find_exact_type(self) -> "pa.DataType | None":
        # Spark infers a string for a field that is always null.
        if self._python_types <= {str}:
            return pa.string()
        if self._python_types == {bool}:
            return pa.bool_()
        if self._python_types == {list}:
            return pa.list_(self._children.setdefault("", TypeInference()).resolve_type())
        # Parquet has no struct without fields.
        if self._python_types == {dict} and 0 < len(self._children) <= MAX_STRUCT_FIELDS:
            return pa.struct({name: child.resolve_type() for name, child in self._children.items()})
        if self._python_types == {JsonNumber}:
            if self._fits_int64 or self._fits_double:
                return pa.int64() if self._fits_int64 else pa.float64()
            if (precision := self._integer_digits + self._scale) <= MAX_DECIMAL_PRECISION:
                return pa.decimal128(precision, self._scale)
        return None
