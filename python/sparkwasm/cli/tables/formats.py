"""Maps a file name to its format and compression codec, and opens text files."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple, TextIO

import pyarrow as pa

from ...errors import Error

Format = Literal["parquet", "csv", "json"]

FORMATS: dict[str, Format] = {
    ".parquet": "parquet",
    ".csv": "csv",
    ".tsv": "csv",
    ".jsonl": "json",
    ".ndjson": "json",
    ".json": "json",
}
# Arrow's gzip decoder also accepts the zlib header of Hadoop's .deflate.
CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".deflate": "gzip"}


class FileType(NamedTuple):
    format: Format
    codec: str | None
    default_delimiter: str


def get_file_type(path: Path) -> FileType:
    suffix = path.suffix.lower()
    if suffix in (".snappy", ".lz4"):
        raise Error(f"{path}: Hadoop's {suffix[1:]} block format is not supported; use gzip, bzip2 or zstd compression")
    codec = CODECS.get(suffix)
    if codec:
        suffix = Path(path.stem).suffix.lower()
    if suffix not in FORMATS or (codec and FORMATS[suffix] == "parquet"):
        raise Error(
            f"cannot tell the format of {path}; its name must end in {', '.join(FORMATS)}, "
            f"and a text format may be followed by {', '.join(CODECS)}"
        )
    return FileType(FORMATS[suffix], codec, "\t" if suffix == ".tsv" else ",")


@contextlib.contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """Decompresses and decodes `path`. Line terminators are not translated, since CSV fields may contain them."""
    with (
        attribute_errors_to(path),
        path.open("rb") as file,
        pa.input_stream(file, compression=get_file_type(path).codec) as stream,
    ):
        try:
            yield io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding, newline="")
        except UnicodeError as error:
            raise create_encoding_error(path, encoding, str(error)) from None


def create_encoding_error(path: Path, encoding: str, cause: str) -> Error:
    return Error(f"{path} is not {encoding} text ({cause}); pass its --encoding, such as utf-16 or cp1252")


@contextlib.contextmanager
def attribute_errors_to(path: Path) -> Iterator[None]:
    """Arrow's messages omit the path, which identifies the corrupt part of a directory."""
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise Error(f"cannot read {path}: {error}") from None
