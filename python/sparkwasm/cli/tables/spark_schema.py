"""Spark's schema in a Parquet footer. Only it records intervals, collations and user-defined types."""

import json
from typing import Any

import pyarrow as pa

from ...errors import Error

SCHEMA_KEY = b"org.apache.spark.sql.parquet.row.metadata"

_PRIMITIVE_NAMES = {
    pa.null(): "void",
    pa.bool_(): "boolean",
    pa.int8(): "byte",
    pa.int16(): "short",
    pa.int32(): "integer",
    pa.int64(): "long",
    pa.float32(): "float",
    pa.float64(): "double",
    pa.string(): "string",
    pa.large_string(): "string",
    pa.binary(): "binary",
    pa.large_binary(): "binary",
    pa.date32(): "date",
    pa.duration("us"): "interval day to second",
}


def read_spark_fields(schema: pa.Schema) -> dict[str, Any]:
    """Returns each field's JSON by name, or nothing if Spark did not write the file."""
    try:
        return {field["name"]: field for field in json.loads((schema.metadata or {})[SCHEMA_KEY])["fields"]}
    except (KeyError, TypeError, ValueError):
        # Spark also falls back to the Parquet schema.
        return {}


def attach_spark_fields(schema: pa.Schema, fields: dict[str, Any]) -> pa.Schema:
    """Describes the columns that `fields` lacks too, since Spark reads only those that its schema lists."""
    metadata = {key: value for key, value in (schema.metadata or {}).items() if key != SCHEMA_KEY}
    if fields:
        described = [fields.get(field.name) or _describe_field(field) for field in schema]
        nullable = [field | {"nullable": True} for field in described]
        metadata[SCHEMA_KEY] = json.dumps({"type": "struct", "fields": nullable}).encode()
    return schema.with_metadata(metadata)


def restore_interval_type(array: pa.Array, field: Any) -> pa.Array:
    """Parquet stores an interval as a plain integer, of months or of microseconds."""
    type_name = str(field["type"]) if field else ""
    if field and not isinstance(field["type"], str) and needs_spark_schema(field["type"]):
        raise Error(f"column {field['name']!r} has a nested INTERVAL or VARIANT, which cannot be an argument")
    if type_name.startswith(("interval year", "interval month")):
        months = [None if count is None else (count, 0, 0) for count in array.to_pylist()]
        return pa.array(months, pa.month_day_nano_interval())
    return array.cast(pa.duration("us")) if type_name.startswith("interval ") else array


def needs_spark_schema(spark_type: Any) -> bool:
    """Whether part of the type is an interval or a variant, whose Parquet storage is not its value."""
    if isinstance(spark_type, str):
        return spark_type.startswith("interval ") or spark_type == "variant"
    children = [field["type"] for field in spark_type.get("fields", [])]
    children += [spark_type[key] for key in ("elementType", "keyType", "valueType") if key in spark_type]
    return any(map(needs_spark_schema, children))


def _describe_field(field: pa.Field) -> dict[str, Any]:
    return {"name": field.name, "type": _describe_type(field.type), "nullable": True, "metadata": {}}


def _describe_type(data_type: pa.DataType) -> Any:
    if pa.types.is_struct(data_type):
        return {"type": "struct", "fields": [_describe_field(field) for field in data_type]}
    if pa.types.is_map(data_type):
        key, value = _describe_type(data_type.key_type), _describe_type(data_type.item_type)
        return {"type": "map", "keyType": key, "valueType": value, "valueContainsNull": True}
    if pa.types.is_list(data_type) or pa.types.is_large_list(data_type):
        return {"type": "array", "elementType": _describe_type(data_type.value_type), "containsNull": True}
    if pa.types.is_decimal(data_type):
        return f"decimal({data_type.precision},{data_type.scale})"
    if pa.types.is_timestamp(data_type):
        return "timestamp" if data_type.tz else "timestamp_ntz"
    if data_type not in _PRIMITIVE_NAMES:
        raise Error(f"cannot write a column of type {data_type} to a Parquet file for Spark")
    return _PRIMITIVE_NAMES[data_type]
