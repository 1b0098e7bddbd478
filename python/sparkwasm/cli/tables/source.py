"""Presents a file, or a directory of parts, as one sequence of batches."""

from collections.abc import Collection, Iterator, Sequence

import pyarrow as pa
from tqdm import tqdm

from ...errors import Error
from .column_names import find_column_indices, normalize_name
from .csv_reader import CsvReader
from .formats import Format, get_file_type
from .json_reader import JsonReader
from .parquet_reader import ParquetReader
from .parts import list_parts, parse_partition_values
from .reader import Batch, Column, Reader, TextOptions


class Source:
    def __init__(
        self, location: str, options: TextOptions, argument_texts: Sequence[str], output_format: Format | None
    ) -> None:
        """`output_format` is None if no column is passed through."""
        self._parts = list_parts(location)
        self._is_empty = True
        paths = [part.path for part in self._parts]
        self.format = get_file_type(paths[0]).format
        keys = list(self._parts[0].partition)
        file_arguments = [text for text in argument_texts if not find_column_indices(text, keys)]
        self.reader: Reader
        if self.format == "parquet":
            self.reader = ParquetReader(paths, output_format)
        elif self.format == "csv":
            self.reader = CsvReader(paths, options, file_arguments)
        else:
            self.reader = JsonReader(paths, options, file_arguments, output_format)
        # Polars stores the partition columns in the files too.
        stored_names = set(map(normalize_name, self.reader.column_names))
        self._partition_values = {
            key: parse_partition_values([part.partition[key] for part in self._parts])
            for key in keys
            if normalize_name(key) not in stored_names
        }
        self.column_names = [*self.reader.column_names, *self._partition_values]

    def find_column(self, text: str) -> int | None:
        indices = find_column_indices(text, self.column_names)
        if len(indices) > 1:
            raise Error(f"more than one column is named {text!r}")
        return indices[0] if indices else None

    def list_warnings(self) -> list[str]:
        """Valid once every batch has been read."""
        return ["the input has no rows"] if self._is_empty else self.reader.list_warnings()

    def is_typed(self, column_index: int) -> bool:
        return self.format == "parquet" and column_index < len(self.reader.column_names)

    def read_batches(self, argument_indices: Collection[int]) -> Iterator[Batch]:
        """Yields at least one batch, and shows progress on a terminal after a second."""
        stored_indices = [index for index in argument_indices if index < len(self.reader.column_names)]
        with tqdm(total=self.reader.row_count, unit=" rows", unit_scale=True, delay=1, disable=None) as progress:
            for part_index, part in enumerate(self._parts):
                for batch in self.reader.read_part(part.path, stored_indices):
                    yield self._append_partition_columns(batch, part_index)
                    progress.update(batch.passthrough.num_rows)
                    self._is_empty = False
        if self._is_empty:
            yield self._append_partition_columns(self.reader.create_empty_batch(stored_indices), 0)

    def _append_partition_columns(self, batch: Batch, part_index: int) -> Batch:
        passthrough, arguments = batch
        for index, (key, values) in enumerate(self._partition_values.items(), len(self.reader.column_names)):
            text = pa.scalar(self._parts[part_index].partition[key], pa.string())
            arguments[index] = Column(pa.repeat(text, passthrough.num_rows), "text")
            passthrough = passthrough.append_column(key, pa.repeat(values[part_index], passthrough.num_rows))
        return Batch(passthrough, arguments)
