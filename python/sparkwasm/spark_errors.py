"""Makes the exception that PySpark raises for a failed call an instance of sparkwasm's class for it too."""

import functools
from typing import Any

from . import _native, errors

_CLASSES_BY_JVM_NAME: dict[str, type] = {
    f"sparkwasm.errors.Wasm{kind}Exception": getattr(errors, f"{kind}Error") for kind in _native.list_error_kinds()
}

#: A chain of causes may be cyclic.
_MAX_CAUSE_DEPTH = 8


@functools.cache
def install_for_classic() -> None:
    """PySpark has no registry of exception classes, but it looks its converter up for each error."""
    from py4j.protocol import Py4JJavaError
    from pyspark.errors.exceptions import captured

    convert_with_pyspark = captured.convert_exception

    def convert_exception(java_exception: Any) -> Any:
        converted: Any = convert_with_pyspark(java_exception)
        if (error_class := _find_error_class(java_exception)) is not None:
            # PySpark discards an `UnknownException` and raises py4j's error, as for every failed job on Spark 3.5.
            if isinstance(converted, captured.UnknownException):
                converted = Py4JJavaError("A Spark job failed.\n", java_exception)
            converted.__class__ = _combine_classes(converted.__class__, error_class)
        return converted

    captured.convert_exception = convert_exception  # type: ignore[assignment]


@functools.cache
def install_for_connect() -> None:
    from pyspark.errors.exceptions import connect

    # PySpark 3.5 has no such mapping.
    mapping: dict[str, type] = getattr(connect, "EXCEPTION_CLASS_MAPPING", {})
    for name, error_class in _CLASSES_BY_JVM_NAME.items():
        mapping[name] = _combine_classes(connect.SparkRuntimeException, error_class)


def _find_error_class(java_exception: Any) -> type | None:
    for _ in range(_MAX_CAUSE_DEPTH):
        if java_exception is None:
            break
        if error_class := _CLASSES_BY_JVM_NAME.get(java_exception.getClass().getName()):
            return error_class
        java_exception = java_exception.getCause()
    return None


@functools.cache
def _combine_classes(pyspark_class: type, error_class: type) -> type:
    return type(error_class.__name__, (pyspark_class, error_class), {"__module__": "sparkwasm"})
