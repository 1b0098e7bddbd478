"""Calls a function on the text of a command line, or on the rows of a file."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from .. import values
from ..local import LocalModule
from ..module import Variant
from . import binding, parsing
from .parsing import RawArgument
from .tables.arrow_types import map_leaf_types
from .tables.column_names import normalize_name
from .tables.json_text import format_json
from .tables.reader import Column
from .tables.source import Source


def call_once(module: LocalModule, variant: Variant, texts: Sequence[str]) -> None:
    """Prints a string result as it is, and any other as JSON. An aggregate takes each argument as a row."""
    function = variant.function
    if function.kind == "aggregate" and len(function.overloads[0]["parameters"]) == 1:
        raw_arguments = [RawArgument("the values", Column(pa.array(texts, pa.string()), "text"), is_constant=False)]
    else:
        raw_arguments = [parsing.create_constant(text) for text in texts]
    result = module._call_arrow(variant, binding.bind_first_overload(variant, raw_arguments))
    for value in values.to_python(result.flatten() if function.kind == "table" else result):
        print(value if isinstance(value, str) else format_json(value))


def call_on_source(
    module: LocalModule, variant: Variant, texts: Sequence[str], source: Source
) -> Iterator[pa.RecordBatch]:
    """An aggregate gives one row. Other results are added to the file's columns, as by SELECT or a lateral join."""
    calls = binding.bind_batches(variant, texts, source)
    if variant.function.kind == "aggregate":
        yield pa.record_batch({variant.name: module._aggregate_batches(variant, (arguments for _, arguments in calls))})
        return
    result_name = variant.name
    # Spark's column names are case-insensitive.
    while normalize_name(result_name) in map(normalize_name, source.column_names):
        result_name += "_"
    for batch, arguments in calls:
        result = module._call_arrow(variant, arguments)
        if variant.function.kind == "table":
            batch, result = _repeat_rows(batch, pc.list_parent_indices(result)), result.flatten()
        yield batch.append_column(result_name, result)


def _repeat_rows(batch: pa.RecordBatch, row_indices: pa.Array) -> pa.RecordBatch:
    # pyarrow cannot take rows from the views that Polars writes.
    replacements = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}
    fields = [map_leaf_types(field, lambda leaf: replacements.get(str(leaf), leaf)) for field in batch.schema]
    columns = [column.cast(field.type).take(row_indices) for column, field in zip(batch.columns, fields, strict=True)]
    return pa.RecordBatch.from_arrays(columns, schema=pa.schema(fields, batch.schema.metadata))
