"""`engine="python"`: scalar functions as Python UDFs, for clusters that allow no jar."""

from collections.abc import Callable, Sequence
from typing import Any

from pyspark.sql import Column, SparkSession

from ..errors import Error
from ..module import Json, Variant
from ..options import Options
from ..references import Reference
from .payload import broadcast_payload, load_payload, read_payload
from .udfs import create_udf, get_unsupported_reason


def register(
    spark: SparkSession, reference: Reference, options: Options
) -> tuple[Json, Callable[[Variant, Sequence[Column]], Column]]:
    """Omits the functions that this engine cannot run, unless `options` selects them by name."""
    payload = read_payload(spark, reference, options)
    module = load_payload(payload)
    builtin_names = {row[0] for row in spark.sql("SHOW SYSTEM FUNCTIONS").collect()}
    unsupported = {
        function.name: f'engine="python" cannot run {function.name}: {reason}'
        for function in module
        if (reason := get_unsupported_reason(function))
    }
    if unsupported and options.functions is not None:
        raise Error(next(iter(unsupported.values())))
    for function in module:
        if (name := options.prefix + function.name).lower() in builtin_names:
            raise Error(f"`{name}` would hide Spark's built-in function of that name; register with a `prefix`")

    load_module = broadcast_payload(spark, payload)
    udfs: dict[str, Any] = {}
    for variant in module._variants:
        if variant.function.name not in unsupported:
            udfs[variant.name] = create_udf(load_module, variant)
            if variant.name.lower() not in builtin_names:
                spark.udf.register(variant.name, udfs[variant.name])

    def create_column(variant: Variant, arguments: Sequence[Column]) -> Column:
        if variant.function.name in unsupported:
            raise Error(unsupported[variant.function.name])
        udf = create_udf(load_module, variant) if variant.function.is_volatile else udfs[variant.name]
        column: Column = udf(*arguments)
        return column

    return module._description, create_column
