"""Reads one Parquet file, with the meaning that Spark gives its dates and timestamps."""

import datetime
import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...errors import Error
from .arrow_types import iterate_leaf_arrays, map_leaf_types, reinterpret_batch
from .formats import attribute_errors_to
from .reader import MAX_BATCH_ROWS

VERSION_KEY = b"org.apache.spark.version"
LEGACY_DATETIME_KEY = b"org.apache.spark.legacyDateTime"
LEGACY_INT96_KEY = b"org.apache.spark.legacyINT96"

# From these values on, Spark's legacy calendar agrees with the proleptic Gregorian one in every time zone.
MIN_LEGACY_DATE = datetime.date(1582, 10, 15)
MIN_LEGACY_TIMESTAMP = datetime.datetime(1900, 1, 1, tzinfo=datetime.timezone.utc)

READ_BUFFER_BYTES = 1 << 20


class ParquetPart:
    def __init__(self, path: Path) -> None:
        self._path = path
        # In nanoseconds, pyarrow's default for INT96, a value outside the years 1677 to 2262 overflows silently.
        self._int96_unit = "us"
        with attribute_errors_to(path), self._open_file("us") as file:
            self.row_count: int = file.metadata.num_rows
            self._int96_flags = [column.physical_type == "INT96" for column in file.schema]
            metadata = file.schema_arrow.metadata or {}
            version = tuple(map(int, re.findall(rb"\d+", metadata.get(VERSION_KEY, b""))))
            if any(self._int96_flags) and not version and self._has_int96_nanoseconds():
                self._int96_unit = "ns"
            self._has_legacy_datetime = LEGACY_DATETIME_KEY in metadata or () < version < (3, 0)
            self._has_legacy_int96 = LEGACY_INT96_KEY in metadata or () < version < (3, 1)
            flags = iter(self._int96_flags)
            # INT96 has no time zone annotation, and Spark reads it as an instant.
            instant = pa.timestamp(self._int96_unit, "UTC")
            fields = [map_leaf_types(it, lambda leaf: instant if next(flags) else leaf) for it in file.schema_arrow]
        # These keys would make Spark rebase the function's results, which are already proleptic Gregorian.
        obsolete_keys = {LEGACY_DATETIME_KEY, LEGACY_INT96_KEY, VERSION_KEY if version < (3, 1) else None}
        self.schema = pa.schema(fields, {key: value for key, value in metadata.items() if key not in obsolete_keys})

    def read_batches(self) -> Iterator[pa.RecordBatch]:
        with attribute_errors_to(self._path):
            for batch in self._read_raw_batches(self._int96_unit):
                if any(self._int96_flags):
                    batch = reinterpret_batch(batch, self.schema)
                if self._has_legacy_datetime or self._has_legacy_int96:
                    self._reject_legacy_values(batch)
                yield batch

    def _open_file(self, int96_unit: str) -> pq.ParquetFile:
        return pq.ParquetFile(
            self._path, coerce_int96_timestamp_unit=int96_unit, pre_buffer=False, buffer_size=READ_BUFFER_BYTES
        )

    def _read_raw_batches(self, int96_unit: str) -> Iterator[pa.RecordBatch]:
        with self._open_file(int96_unit) as file:
            # One reader for all row groups would retain memory in proportion to their number.
            for row_group in range(file.num_row_groups):
                yield from file.iter_batches(MAX_BATCH_ROWS, row_groups=[row_group], use_threads=False)

    def _iterate_leaves(self, batch: pa.RecordBatch) -> Iterator[tuple[str, pa.Array, bool]]:
        """Yields the top-level column's name, the leaf array and whether it is INT96."""
        flags = iter(self._int96_flags)
        for name, column in zip(batch.schema.names, batch.columns, strict=True):
            for leaf in iterate_leaf_arrays(column):
                yield name, leaf, next(flags)

    def _has_int96_nanoseconds(self) -> bool:
        """Spark writes whole microseconds, but Hive and Impala need not."""

        def read_int96_arrays(unit: str) -> Iterator[pa.Array]:
            for batch in self._read_raw_batches(unit):
                yield from (leaf.cast(pa.int64()) for _, leaf, is_int96 in self._iterate_leaves(batch) if is_int96)

        has_nanoseconds = overflows = False
        for micros, nanos in zip(read_int96_arrays("us"), read_int96_arrays("ns"), strict=True):
            # The product wraps around as `nanos` does.
            has_nanoseconds |= bool(pc.any(pc.not_equal(pc.multiply(micros, 1000), nanos)).as_py())
            overflows |= bool(pc.any(pc.greater(pc.abs(micros), 2**63 // 1000)).as_py())
        if has_nanoseconds and overflows:
            raise Error(
                f"{self._path} has INT96 timestamps with nanoseconds and others outside the years 1677 to 2262, "
                "and no 64-bit timestamp type holds both"
            )
        return has_nanoseconds

    def _reject_legacy_values(self, batch: pa.RecordBatch) -> None:
        for name, leaf, is_int96 in self._iterate_leaves(batch):
            is_instant = pa.types.is_timestamp(leaf.type) and leaf.type.tz
            is_legacy = self._has_legacy_int96 if is_int96 else self._has_legacy_datetime
            if is_legacy and (is_instant or pa.types.is_date(leaf.type)):
                minimum = MIN_LEGACY_TIMESTAMP if is_instant else MIN_LEGACY_DATE
                if pc.any(pc.less(leaf, pa.scalar(minimum, leaf.type))).as_py():
                    raise Error(
                        f"the column {name!r} of {self._path} has a value before {minimum:%Y-%m-%d} in Spark's legacy "
                        "calendar; rewrite the file with spark.sql.parquet.datetimeRebaseModeInWrite and "
                        "spark.sql.parquet.int96RebaseModeInWrite set to CORRECTED"
                    )
