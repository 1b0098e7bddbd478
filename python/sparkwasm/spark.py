"""Modules in a Spark session."""

import json
import secrets
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import connect
from .errors import Error
from .module import Json, Module, Variant
from .options import FileSource, Options, parse_options, to_jvm_options
from .references import Location, Reference, parse_reference
from .session import attach, is_remote

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame, SparkSession

#: Creates the Column for a call, from the Columns of its arguments.
ColumnFactory = Callable[[Variant, Sequence["Column"]], "Column"]


class SparkModule(Module["Column"]):
    """Its functions take and return Columns. A string names a column; any other value is a literal."""

    def __init__(self, description: Json, options: Options, create_column: ColumnFactory) -> None:
        super().__init__(description, options.functions, options.prefix)
        self._create_column = create_column

    def _call(self, variant: Variant, arguments: Sequence[object]) -> "Column":
        from pyspark.sql import functions as F

        return self._create_column(variant, [F.col(it) if isinstance(it, str) else _to_literal(it) for it in arguments])


def register(
    spark: "SparkSession",
    reference: Location,
    *,
    prefix: str = "",
    functions: Iterable[str] | None = None,
    sha256: str | None = None,
    config: Mapping[str, object] | None = None,
    files: Mapping[str, FileSource] | None = None,
    engine: Literal["jvm", "python"] = "jvm",
    **limits: object,
) -> SparkModule:
    """Makes a module's functions available in SQL, and returns them as Column functions.

    Registering again swaps the functions. A DataFrame that is already built keeps its version.

    Args:
        reference: a URI that Spark can read, a local path, a name under `spark.sparkwasm.path`, or `builtin:NAME`.
        prefix: goes before each function's name in SQL.
        functions: the functions to register, if not all.
        sha256: rejects a module with another hash.
        config: values for the module's `#[init]`. They appear in no plan, and secrets in no log or error.
        files: files for the module's `#[init]`, by name: each a location, or bytes.
        engine: "python" runs scalar functions in Spark's Python workers, for clusters that allow no jar.
        limits: `memory="256m"`, `timeout="60s"` and the other limits of the sandbox.
    """
    parsed_reference = _parse_module_reference(reference)
    options = parse_options(prefix, functions, config, files, sha256=sha256, **limits)
    if engine == "python":
        from . import python_engine

        description, create_column = python_engine.register(spark, parsed_reference, options)
        return SparkModule(description, options, create_column)
    if engine != "jvm":
        raise ValueError(f'the engine is "jvm" or "python", not {engine!r}')

    if is_remote(spark):
        jvm_module, reply = None, json.loads(connect.register(spark, parsed_reference, options))
    else:
        jvm_module = _register_in_jvm(spark, parsed_reference, options)
        reply = json.loads(jvm_module.toJson())
    registered = {(it["function"]["name"], it["errorMode"]) for it in reply["variants"]}

    # While Python refers to the JVM's object, the session keeps this version for Columns.
    def create_jvm_column(variant: Variant, arguments: Sequence["Column"], _retained: object = jvm_module) -> "Column":
        from pyspark.sql import functions as F

        if (variant.function.name, variant.error_mode) not in registered:
            raise Error(f"`{variant.name}` is the name of another function; register with a `prefix`")
        call_id = secrets.randbits(63) if variant.function.is_volatile else 0
        return F.call_function("sparkwasm_call", *map(F.lit, (reply["id"], variant.name, call_id)), *arguments)

    return SparkModule(reply["description"], options, create_jvm_column)


def upload(spark: "SparkSession", local: Location, uri: Location) -> str:
    """Validates a module and writes it to storage, where no reader ever sees part of it. Returns its SHA-256."""
    reference, destination = _parse_module_reference(local), parse_reference(uri)
    if is_remote(spark):
        return connect.upload(spark, reference, destination)
    return str(_get_jvm_api(spark).upload(spark._jsparkSession, reference.location, destination.to_absolute()))


def functions(spark: "SparkSession") -> "DataFrame":
    """The wasm functions that the session's JVM has: name, kind, signatures, module, source and sha256."""
    reply = connect.list_functions(spark) if is_remote(spark) else _get_jvm_api(spark).functions(spark._jsparkSession)
    schema = "name string, kind string, signatures array<string>, module string, source string, sha256 string"
    return spark.createDataFrame(json.loads(reply), schema)


def _parse_module_reference(location: Location) -> Reference:
    reference = parse_reference(location)
    return parse_reference(reference.to_absolute()) if reference.kind == "LocalPath" else reference


def _register_in_jvm(spark: "SparkSession", reference: Reference, options: Options) -> Any:
    jvm_options = to_jvm_options(options)
    # py4j would send bytes as one line of base64, which takes several times their size on the driver's heap.
    with tempfile.TemporaryDirectory(prefix="sparkwasm") as directory:
        for index, (name, contents) in enumerate(options.file_contents.items()):
            path = Path(directory, str(index))
            path.write_bytes(contents)
            jvm_options[f"files.{name}"] = str(path)
        return _get_jvm_api(spark).register(spark._jsparkSession, reference.location, jvm_options)


def _get_jvm_api(spark: "SparkSession") -> Any:
    attach(spark)
    jvm: Any = spark._jvm
    return jvm.sparkwasm.Wasm


def _to_literal(value: object) -> "Column":
    from pyspark.sql import functions as F

    if isinstance(value, Mapping):
        return F.create_map(*(_to_literal(part) for entry in value.items() for part in entry))
    if isinstance(value, list | tuple):
        return F.array(*map(_to_literal, value))
    return F.lit(value)
