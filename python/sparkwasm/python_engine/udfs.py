"""Creates a Python UDF for a scalar function."""

import functools
import json
import secrets
from collections.abc import Callable
from typing import Any

import pyarrow as pa
from pyspark.sql import Row
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type

from .. import _native, values
from ..local import LocalModule
from ..module import Function, Variant

#: From PySpark 4.1. The pandas UDFs of earlier ones alter values, so there a function is called a row at a time.
HAS_ARROW_UDFS = hasattr(F, "arrow_udf")

#: A Python value does not tell which of Spark's types it had.
_ARROW_ONLY_TYPES = {"any", "any-struct", "timestamp", "timestamp-ntz"}


def get_unsupported_reason(function: Function) -> str | None:
    """Why no Python UDF can implement the function."""
    parameter_types = {
        type_id
        for it in function.overloads
        for parameter in it["parameters"]
        for type_id in values.list_type_ids(parameter)
    }
    result_types = {type_id for it in function.overloads for type_id in values.list_type_ids(it["result"])}
    if function.kind != "scalar":
        return "it is not a scalar function"
    if "months" in parameter_types | result_types:
        return "Python UDFs have no year-month intervals"
    if _find_result_type(function) is None:
        return "its result's type depends on its arguments"
    if parameter_types & _ARROW_ONLY_TYPES and not HAS_ARROW_UDFS:
        return "timestamps and arguments of any type need PySpark 4.1 or later"
    return None


def create_udf(load_module: Callable[[], LocalModule], variant: Variant) -> Any:
    overloads = variant.function.overloads
    is_volatile = variant.function.is_volatile
    return_type = _find_result_type(variant.function)
    if variant.error_mode == "ReturnErrorStruct":
        return_type = pa.struct([("value", return_type), ("error", pa.string())])

    def call_on_arrays(*columns: pa.Array) -> pa.Array:
        row_count, module = len(columns[0]), load_module()
        arguments = [_to_argument(column) for column in columns]
        call = functools.partial(module._call_arrow, variant, arguments, literals_are_known=False)
        if not all(it.is_constant for it in arguments):
            result = call()
        elif is_volatile:
            result = pa.concat_arrays([call() for _ in range(row_count)])
        else:
            result = call().take(pa.repeat(0, row_count))
        return result.cast(return_type)

    def call_on_row(*arguments: object) -> Any:
        module = load_module()
        arrays = module._convert_arguments(variant, [_replace_rows(it) for it in arguments])
        result = module._call_arrow(variant, arrays, literals_are_known=False)
        return values.to_python(result.cast(return_type))[0]

    call_on_arrays.__name__ = call_on_row.__name__ = variant.name
    if is_volatile:
        # Spark compares UDFs by their pickles, and would reuse the exchange of an equal one.
        vars(call_on_arrays)["call_id"] = vars(call_on_row)["call_id"] = secrets.token_hex()
    spark_type = from_arrow_type(return_type, prefer_timestamp_ntz=True)
    # An Arrow UDF with no arguments cannot know how many rows to give.
    if HAS_ARROW_UDFS and all(overload["parameters"] for overload in overloads):
        udf: Any = F.arrow_udf(call_on_arrays, spark_type)  # type: ignore[attr-defined]
    else:
        udf = F.udf(call_on_row, spark_type, useArrow=False)
    return udf.asNondeterministic() if is_volatile else udf


def _to_argument(column: pa.Array) -> values.Argument:
    """Spark passes a literal as a column. One that has one value throughout is written, and prepared, only once."""
    # 0.0 equals -0.0, and a DOUBLE that is a constant may be rounded to a FLOAT.
    if len(column) > 0 and not _has_floats(column.type) and column[1:].equals(column[:-1]):
        return values.Argument(column[:1], is_constant=True)
    return values.Argument(column, is_constant=False)


def _has_floats(data_type: pa.DataType) -> bool:
    return pa.types.is_floating(data_type) or any(
        _has_floats(data_type.field(index).type) for index in range(data_type.num_fields)
    )


def _replace_rows(value: Any) -> Any:
    """pyarrow would convert a Row to a list."""
    if isinstance(value, Row | dict):
        return {key: _replace_rows(item) for key, item in (value.asDict() if isinstance(value, Row) else value).items()}
    return [_replace_rows(item) for item in value] if isinstance(value, list) else value


def _find_result_type(function: Function) -> "pa.DataType | None":
    """A Python UDF has one return type, so it is the result to which those of all the overloads widen."""
    field = json.loads(_native.find_common_result_type(json.dumps(function.overloads)))
    return field and values.to_arrow_type(field)
