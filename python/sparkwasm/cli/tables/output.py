"""Writes batches as Parquet, CSV or JSON Lines."""

import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from ... import values
from ...errors import Error
from .formats import Format, get_file_type
from .json_text import format_json, format_text
from .reader import JSON_SOURCE_METADATA
from .spark_schema import attach_spark_fields, read_spark_fields


def get_output_format(path: Path | None) -> Format:
    """Also validates `path`, so that a mistake is reported before the input is read."""
    if path is None:
        return "json"
    if path.is_dir():
        raise Error(f"cannot write {path}: it is a directory, and --output names one file")
    if not path.parent.is_dir():
        raise Error(f"cannot write {path}: there is no directory {path.parent}")
    if path.suffix.lower() == ".deflate":
        raise Error(f"cannot write {path}: .deflate is supported only as input; use .gz")
    return get_file_type(path).format


def write_batches(batches: Iterator[pa.RecordBatch], path: Path | None) -> None:
    """The file is replaced atomically, so a failure leaves an earlier one as it was."""
    if path is None:
        _write_json(batches, sys.stdout.buffer)
        return
    file_type = get_file_type(path)
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with temporary_path.open("wb") as file, pa.output_stream(file, compression=file_type.codec) as stream:
            if file_type.format == "json":
                _write_json(batches, stream)
            elif file_type.format == "csv":
                _write_csv(batches, stream, file_type.default_delimiter)
            else:
                _write_parquet(batches, stream)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def _write_parquet(batches: Iterator[pa.RecordBatch], file: IO[bytes]) -> None:
    first = next(batches)
    schema = attach_spark_fields(first.schema, read_spark_fields(first.schema))
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        for batch in itertools.chain([first], batches):
            writer.write_batch(batch)


def _write_csv(batches: Iterable[pa.RecordBatch], file: IO[bytes], delimiter: str) -> None:
    for index, batch in enumerate(batches):
        flattened = pa.RecordBatch.from_arrays(list(map(_flatten_column, batch.columns)), batch.schema.names)
        pyarrow.csv.write_csv(flattened, file, pyarrow.csv.WriteOptions(include_header=index == 0, delimiter=delimiter))


def _flatten_column(column: pa.Array) -> pa.Array:
    """CSV holds nested values as JSON, and bytes in base 64."""
    if not pa.types.is_nested(column.type) and "binary" not in str(column.type):
        return column
    return pa.array(map(format_text, values.to_python(column)), pa.string())


def _write_json(batches: Iterable[pa.RecordBatch], file: IO[bytes]) -> None:
    for batch in batches:
        file.write("".join(f"{line}\n" for line in _format_json_lines(batch)).encode())


def _format_json_lines(batch: pa.RecordBatch) -> Iterator[str]:
    has_source = batch.schema[0].metadata == JSON_SOURCE_METADATA
    names = batch.schema.names[has_source:]
    if duplicates := [name for name in names if names.count(name) > 1]:
        raise Error(f"more than one column is named {duplicates[0]!r}, which JSON cannot hold; write a .csv --output")
    columns = map(_format_members, names, batch.columns[has_source:])
    members = map(", ".join, zip(*columns, strict=True))
    # Appending to the source text preserves its digits, key order and escapes.
    objects = batch[0].to_pylist() if has_source else ["{}"] * batch.num_rows
    for text, appended in zip(objects, members, strict=True):
        prefix = text[:-1].rstrip()
        yield f"{prefix}{'' if prefix == '{' else ', '}{appended}}}"


def _format_members(name: str, column: pa.Array) -> list[str]:
    key = format_json(name)
    try:
        return [f"{key}: {format_json(value)}" for value in values.to_python(column)]
    except Error as error:
        raise Error(f"cannot write the column {name!r} as JSON; write a .parquet --output: {error}") from None
