"""Lists the part files of an input, and the values of its `key=value` partition directories."""

import contextlib
import datetime
import math
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlparse

import pyarrow as pa

from ...errors import Error
from ...references import parse_reference
from .formats import get_file_type

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"

#: Only the log in such a directory says which of the files beside it are current.
TRANSACTION_LOGS = {
    "_delta_log": "a Delta table",
    ".hoodie": "a Hudi table",
    "_spark_metadata": "the output of a streaming query",
}


class Part(NamedTuple):
    path: Path
    partition: dict[str, str | None]


def list_parts(location: str) -> list[Part]:
    """Returns at least one part. All have the same format and partition keys."""
    path = Path(unquote(urlparse(location).path) if location.startswith("file:") else os.path.expanduser(location))
    if not path.is_dir():
        if path.suffix:
            get_file_type(path)
        return [Part(parse_reference(location).resolve_local_file(), {})]
    parts = list(_walk_directory(path, {}))
    if not parts:
        raise Error(f"the directory {path} has no part files")
    first = parts[0]
    for part in parts:
        if get_file_type(part.path).format != get_file_type(first.path).format:
            raise Error(f"{first.path} and {part.path} have different formats")
        if list(part.partition) != list(first.partition):
            raise Error(f"{first.path} and {part.path} have different partition keys")
    return parts


def _walk_directory(directory: Path, partition: dict[str, str | None]) -> Iterator[Part]:
    for path in sorted(directory.iterdir()):
        key, separator, value = path.name.partition("=")
        if path.name in TRANSACTION_LOGS:
            raise Error(
                f"{directory} is {TRANSACTION_LOGS[path.name]}, so it may hold obsolete or uncommitted files; "
                "export it with Spark first"
            )
        # Spark's rule for hidden files, such as _SUCCESS and checksums.
        if key.startswith(".") or (key.startswith("_") and not separator):
            continue
        # Spark skips it too. An empty text file needs no special case.
        if path.suffix.lower() == ".parquet" and path.is_file() and path.stat().st_size == 0:
            continue
        if not path.is_dir():
            yield Part(path, partition)
        elif separator:
            decoded = None if value == NULL_PARTITION else unquote(value)
            yield from _walk_directory(path, partition | {unquote(key): decoded})
        else:
            raise Error(f"the subdirectory {path} is not a key=value partition")


def parse_partition_values(texts: Sequence[str | None]) -> pa.Array:
    """Infers a type as Spark does, but only if every value formats back to its text, so `007` stays a string."""
    parsers: list[tuple[Callable[[str], Any], pa.DataType]] = [
        (int, pa.int32()),
        (int, pa.int64()),
        (_parse_finite_float, pa.float64()),
        (datetime.date.fromisoformat, pa.date32()),
    ]
    for parse, data_type in parsers if any(texts) else []:
        with contextlib.suppress(ValueError, OverflowError):
            parsed = [None if text is None else parse(text) for text in texts]
            if all(text is None or str(value) == text for text, value in zip(texts, parsed, strict=True)):
                return pa.array(parsed, data_type)
    return pa.array(texts, pa.string())


def _parse_finite_float(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value
