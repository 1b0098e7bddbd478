"""Reads CSV. Every column is text, so that `007` stays as it is."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from ...errors import Error
from .column_names import list_column_references
from .csv_dialect import choose_delimiter, is_blank
from .csv_records import get_escape_hint, is_spark_part, read_records
from .reader import MAX_BATCH_CHARACTERS, MAX_BATCH_ROWS, Batch, Column, TextOptions


class CsvReader:
    def __init__(self, paths: Sequence[Path], options: TextOptions, argument_texts: Sequence[str]) -> None:
        self.row_count: int | None = None
        self._options = options
        self._empty_row_counts: dict[Path, int] = {}
        self._delimiter = ","
        # An input with no records has no columns to check the arguments against.
        self.column_names = list_column_references(argument_texts)
        for self._first_path in paths:
            self._delimiter = choose_delimiter(self._first_path, options, argument_texts)
            if fields := self._read_first_record(self._first_path):
                self.column_names = fields if options.has_header else [f"_c{index}" for index in range(len(fields))]
                break

    def read_part(self, path: Path, argument_indices: Collection[int]) -> Iterator[Batch]:
        texts: list[str] = []
        character_count = 0
        for text in self._read_data_records(path):
            texts.append(text)
            character_count += len(text)
            if len(texts) == MAX_BATCH_ROWS or character_count >= MAX_BATCH_CHARACTERS:
                yield self._parse_batch(texts, argument_indices)
                texts, character_count = [], 0
        if texts:
            yield self._parse_batch(texts, argument_indices)

    def create_empty_batch(self, argument_indices: Collection[int]) -> Batch:
        return self._create_batch([pa.array([], pa.string())] * len(self.column_names), argument_indices)

    def list_warnings(self) -> list[str]:
        warnings = [
            f"{path}: skipped {count} empty row{'s' * (count != 1)}; --keep-empty-rows keeps them"
            for path, count in self._empty_row_counts.items()
            if count
        ]
        if self.column_names[1:] and all(name.startswith(" ") for name in self.column_names[1:]):
            warnings.append(f"{self._first_path}: a space follows each delimiter, and is read as part of the value")
        return warnings

    def get_missing_column_hint(self) -> str:
        if not self._options.has_header:
            return "; with --no-header the columns are numbered"
        hint = "; if the file has no header, as Spark writes by default, pass --no-header and use _c0, _c1 and so on"
        return hint + ("; for another separator pass --delimiter" if len(self.column_names) == 1 else "")

    def _keeps_empty_rows(self, path: Path) -> bool:
        # Spark writes a row of NULLs as bare separators.
        return self._options.keeps_empty_rows or is_spark_part(path)

    def _read_first_record(self, path: Path) -> list[str]:
        accepts_separators = self._keeps_empty_rows(path) and not self._options.has_header
        with contextlib.closing(read_records(path, self._delimiter, self._options)) as records:
            for _, text, fields in records:
                if not is_blank(text, self._delimiter) or (accepts_separators and len(fields) > 1):
                    return fields
        return []

    def _read_data_records(self, path: Path) -> Iterator[str]:
        delimiter, column_count = self._delimiter, len(self.column_names)
        expects_header, keeps_empty_rows = self._options.has_header, self._keeps_empty_rows(path)
        self._empty_row_counts[path] = 0
        for line_number, text, fields in read_records(path, delimiter, self._options):
            has_all_fields = (len(fields) or 1) == column_count
            if is_blank(text, delimiter) and (expects_header or not (has_all_fields and keeps_empty_rows)):
                self._empty_row_counts[path] += has_all_fields and not expects_header
            elif expects_header:
                if fields != self.column_names:
                    raise Error(
                        f"the header of {path}, {fields}, differs from that of {self._first_path}, "
                        f"{self.column_names}; if the parts have no header, pass --no-header"
                    )
                expects_header = False
            elif has_all_fields:
                yield text
            else:
                hint = get_escape_hint(text, self._options) or (
                    f"; quote fields that contain the delimiter {delimiter!r}, or pass --skip-lines if there is a title"
                )
                raise Error(
                    f"line {line_number} of {path} has {len(fields)} field{'s' * (len(fields) != 1)}, "
                    f"but the first record has {column_count}{hint}"
                )

    def _parse_batch(self, texts: Sequence[str], argument_indices: Collection[int]) -> Batch:
        """Before Python 3.13, the csv module cannot tell an empty field from a quoted one, so pyarrow parses these."""
        names = [f"_{index}" for index in range(len(self.column_names))]
        # The leading line keeps pyarrow from taking a value's U+FEFF for a byte order mark.
        data = "".join(["\n", *texts]).encode()
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=1, block_size=len(data) + 1, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=self._delimiter, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
        return self._create_batch([column.combine_chunks() for column in table.columns], argument_indices)

    def _create_batch(self, arrays: Sequence[pa.Array], argument_indices: Collection[int]) -> Batch:
        arguments = {index: Column(arrays[index], "text") for index in argument_indices}
        return Batch(pa.RecordBatch.from_arrays(arrays, self.column_names), arguments)
