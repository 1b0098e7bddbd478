"""Formats values as JSON."""

import base64
import datetime
import json
import math
from decimal import Decimal
from typing import Any


class JsonNumber(str):
    """A number's source text, which `float` would round."""

    __slots__ = ()


def _convert_scalar(value: Any) -> Any:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return format(value, "f")
    # JSON has no such numbers. Spark writes them as strings too.
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


def format_json(value: Any) -> str:
    if isinstance(value, str):
        return str(value) if isinstance(value, JsonNumber) else _encode(value)
    if type(value) is int:
        # The encoder's setup costs more than the formatting.
        return str(value)
    if isinstance(value, dict):
        members = (f"{_encode(str(_convert_scalar(key)))}: {format_json(item)}" for key, item in value.items())
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(format_json, value)) + "]"
    return _encode(_convert_scalar(value))


def format_text(value: Any) -> str | None:
    """A string is returned unquoted, bytes in base 64, and any other value as JSON."""
    value = _convert_scalar(value)
    return value if value is None or isinstance(value, str) else format_json(value)
