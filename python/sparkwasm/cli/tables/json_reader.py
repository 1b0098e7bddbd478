"""Reads JSON Lines in two passes, since the last line may have a field or a type that the others lack.

pyarrow's own reader rounds long numbers, and turns strings that look like dates into timestamps.
"""

import itertools
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...errors import Error
from .column_names import list_column_references
from .formats import Format, create_encoding_error, open_text
from .json_text import JsonNumber, format_text
from .json_types import TypeInference
from .reader import JSON_SOURCE_METADATA, MAX_BATCH_CHARACTERS, MAX_BATCH_ROWS, Batch, Column, TextOptions

#: A line's text and its object.
Row = tuple[str, dict[str, Any]]


class JsonReader:
    def __init__(
        self, paths: Sequence[Path], options: TextOptions, argument_texts: Sequence[str], output_format: Format | None
    ) -> None:
        """`output_format` is None if no column is passed through."""
        self._options = options
        self._output_format = output_format
        self._decoder = json.JSONDecoder(
            parse_int=JsonNumber,
            parse_float=JsonNumber,
            parse_constant=JsonNumber,
            object_pairs_hook=_reject_duplicate_keys if output_format in ("csv", "parquet") else None,
        )
        self._inferences: dict[str, TypeInference] = defaultdict(TypeInference)
        row_count = 0
        for path in paths:
            for _, row in self._read_rows(path):
                row_count += 1
                if output_format == "parquet" or not row.keys() <= self._inferences.keys():
                    for name, value in row.items():
                        self._inferences[name].add_value(value if output_format == "parquet" else None)
        self.row_count: int | None = row_count
        # An input with no rows has no fields to check the arguments against.
        self.column_names = list(self._inferences) if row_count else list_column_references(argument_texts)
        self._types = {name: self._inferences[name].resolve_type() for name in self.column_names}

    def read_part(self, path: Path, argument_indices: Collection[int]) -> Iterator[Batch]:
        rows: list[Row] = []
        character_count = 0
        for row in self._read_rows(path):
            rows.append(row)
            character_count += len(row[0])
            if len(rows) == MAX_BATCH_ROWS or character_count >= MAX_BATCH_CHARACTERS:
                yield self._create_batch(rows, argument_indices)
                rows, character_count = [], 0
        if rows:
            yield self._create_batch(rows, argument_indices)

    def create_empty_batch(self, argument_indices: Collection[int]) -> Batch:
        return self._create_batch([], argument_indices)

    def list_warnings(self) -> list[str]:
        return [
            f"no Parquet type holds every value in the field {name!r}, so the values are written as strings"
            for name, inference in self._inferences.items()
            if inference.has_text_fallback
        ]

    def get_missing_column_hint(self) -> str:
        return ""

    def _read_rows(self, path: Path) -> Iterator[Row]:
        with open_text(path, self._options.encoding) as file:
            for number, line in itertools.islice(enumerate(file, 1), self._options.skipped_line_count, None):
                if not (text := line.strip()):
                    continue
                try:
                    row = self._decoder.decode(text)
                except Error as error:
                    raise Error(f"line {number} of {path} {error}") from None
                except RecursionError:
                    raise Error(f"line {number} of {path} is nested too deeply") from None
                except json.JSONDecodeError as error:
                    if "\0" in text[:2]:
                        cause = f"line {number} has NUL characters"
                        raise create_encoding_error(path, self._options.encoding, cause) from None
                    cause = f"{error.msg} at column {error.colno}"
                    raise Error(f"line {number} of {path} is not JSON Lines, one object a line: {cause}") from None
                if not isinstance(row, dict):
                    raise Error(f"line {number} of {path} is not a JSON object; JSON Lines has one object a line")
                yield text, row

    def _create_batch(self, rows: Sequence[Row], argument_indices: Collection[int]) -> Batch:
        if self._output_format in ("json", None):
            schema = pa.schema([pa.field("", pa.string(), metadata=JSON_SOURCE_METADATA)])
            passthrough = pa.record_batch([pa.array([text for text, _ in rows], pa.string())], schema=schema)
        else:
            passthrough = pa.record_batch({name: self._create_column(rows, name) for name in self.column_names})
        return Batch(passthrough, {it: _create_argument(rows, self.column_names[it]) for it in argument_indices})

    def _create_column(self, rows: Sequence[Row], name: str) -> pa.Array:
        convert_value = self._inferences[name].convert_value
        return _create_array([convert_value(row.get(name)) for _, row in rows], self._types[name], name)


def _create_argument(rows: Sequence[Row], name: str) -> Column:
    values = [row.get(name) for _, row in rows]
    value_types = {type(value) for value in values if value is not None}
    if value_types <= {str}:
        return Column(_create_array(values, pa.string(), name), "json-string")
    array = _create_array(list(map(format_text, values)), pa.string(), name)
    return Column(array, "json-mixed" if str in value_types else "text")


def _create_array(values: Sequence[Any], data_type: pa.DataType, name: str) -> pa.Array:
    try:
        return pa.array(values, data_type)
    except UnicodeError:
        raise Error(f"the field {name!r} has an unpaired surrogate, which UTF-8 cannot encode") from None


def _reject_duplicate_keys(members: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(members)
    if len(result) < len(members):
        names = [name for name, _ in members]
        duplicate = next(name for name in names if names.count(name) > 1)
        raise Error(f"has the key {duplicate!r} more than once, which only JSON Lines output preserves")
    return result
