"""The interface between `Source` and the reader of each format."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

import pyarrow as pa

MAX_BATCH_ROWS = 16384
MAX_BATCH_CHARACTERS = 4 << 20

#: Marks the column that holds each row's source text, when both the input and the output are JSON Lines.
JSON_SOURCE_METADATA = {b"sparkwasm.json_source": b""}


@dataclass(frozen=True)
class TextOptions:
    encoding: str
    #: None if the flag is absent.
    delimiter: str | None
    escape: str | None
    has_header: bool
    skipped_line_count: int
    keeps_empty_rows: bool


class Column(NamedTuple):
    array: pa.Array
    #: "typed" is passed as it is, and the others are parsed as the parameter's type. A parameter of any type takes
    #: "json-string" as strings, and rejects "json-mixed", which has both JSON strings and other values.
    representation: Literal["typed", "text", "json-string", "json-mixed"]


class Batch(NamedTuple):
    #: The columns that are copied to the output.
    passthrough: pa.RecordBatch
    #: The function's input, by index in `column_names`.
    arguments: dict[int, Column]


class Reader(Protocol):
    column_names: list[str]
    #: None if it is unknown before the rows are read.
    row_count: int | None

    def read_part(self, path: Path, argument_indices: Collection[int]) -> Iterator[Batch]: ...

    def create_empty_batch(self, argument_indices: Collection[int]) -> Batch: ...

    def list_warnings(self) -> list[str]:
        """Valid once every part has been read."""

    def get_missing_column_hint(self) -> str: ...
