"""Reads Parquet parts as one table, whose columns are the union of theirs."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...errors import Error
from .formats import Format
from .parquet_part import ParquetPart
from .reader import Batch, Column
from .spark_schema import attach_spark_fields, needs_spark_schema, read_spark_fields, restore_interval_type


class ParquetReader:
    def __init__(self, paths: Sequence[Path], output_format: Format | None) -> None:
        self._output_format = output_format
        self._parts = {path: ParquetPart(path) for path in paths}
        self._spark_fields: dict[str, Any] = {}
        schema = self._parts[paths[0]].schema
        for path, part in self._parts.items():
            schema = _merge_schemas(schema, part.schema, path)
            for name, field in read_spark_fields(part.schema).items():
                known_type = self._spark_fields.setdefault(name, field)["type"]
                # Arrow has compared the nested types, whose JSON may differ in nullability.
                if isinstance(known_type, str) and known_type != field["type"]:
                    raise Error(f"the column {name!r} is {field['type']} in {path}, but {known_type} in another part")
        self._schema = attach_spark_fields(schema, self._spark_fields)
        self.column_names: list[str] = schema.names
        self.row_count: int | None = sum(part.row_count for part in self._parts.values())

    def read_part(self, path: Path, argument_indices: Collection[int]) -> Iterator[Batch]:
        for batch in self._parts[path].read_batches():
            arrays = batch.columns
            if batch.schema != self._schema:
                by_name = dict(zip(batch.schema.names, arrays, strict=True))
                arrays = [by_name.get(it.name, pa.nulls(batch.num_rows, it.type)) for it in self._schema]
            yield self._create_batch(arrays, argument_indices)

    def create_empty_batch(self, argument_indices: Collection[int]) -> Batch:
        return self._create_batch([pa.nulls(0, field.type) for field in self._schema], argument_indices)

    def list_warnings(self) -> list[str]:
        return [
            f"the intervals or variants in the column {name!r} are written as Parquet stores them, as counts of months "
            "or microseconds and as encoded structs; a .parquet --output keeps their types"
            for name, field in self._spark_fields.items()
            if self._output_format in ("csv", "json") and needs_spark_schema(field["type"])
        ]

    def get_missing_column_hint(self) -> str:
        return ""

    def _create_batch(self, arrays: Sequence[pa.Array], argument_indices: Collection[int]) -> Batch:
        batch = pa.RecordBatch.from_arrays(arrays, schema=self._schema)
        arguments = {
            index: Column(
                restore_interval_type(batch[index], self._spark_fields.get(self.column_names[index])), "typed"
            )
            for index in argument_indices
        }
        return Batch(batch, arguments)


def _merge_schemas(merged: pa.Schema, schema: pa.Schema, path: Path) -> pa.Schema:
    if schema == merged:
        return merged
    try:
        unified = pa.unify_schemas([merged, schema])
    except pa.ArrowException as error:
        raise Error(f"the schema of {path} conflicts with that of an earlier part: {error}") from None
    # A part that lacks a column contributes NULLs.
    return pa.schema([field.with_nullable(True) for field in unified], unified.metadata)
