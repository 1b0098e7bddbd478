"""Splits a CSV file into validated RFC 4180 records. pyarrow accepts an unclosed quote, and has no line numbers."""

import csv
import itertools
import re
from collections.abc import Generator, Iterator
from pathlib import Path

from ...errors import Error
from .formats import open_text
from .reader import TextOptions

#: Bounds the memory that an unclosed quote can consume.
MAX_FIELD_CHARACTERS = 32 << 20

ESCAPE_HINT = r"""if the file escapes a quote as \", as Spark does by default, pass --escape '\'"""

#: The first line's number, the text and the fields.
Record = tuple[int, str, list[str]]


def is_spark_part(path: Path) -> bool:
    return re.match(r"part-\d{5,}-.*c\d{3}\.", path.name) is not None


def read_records(path: Path, delimiter: str, options: TextOptions) -> Generator[Record, None, None]:
    csv.field_size_limit(MAX_FIELD_CHARACTERS)
    quoted_field = re.compile(rf'(?<![^{re.escape(delimiter)}])"(?:[^"\\]+|\\.|"")*"?', re.DOTALL)
    # Both dialects accept "a\\b". A file that is probably Spark's must not be read as RFC 4180 by default.
    needs_explicit_escape = options.escape is None and (is_spark_part(path) or not options.has_header)
    handles_backslashes = options.escape == "\\" or needs_explicit_escape
    line_number = options.skipped_line_count + 1
    record_lines: list[str] = []

    def convert_escapes(line: str) -> str:
        # The `escapechar` of csv and of pyarrow also applies outside quotes, where Spark writes a backslash as it is.
        # Only a quoted field continues a record on another line.
        prefix = '"' if record_lines else ""
        converted = quoted_field.sub(_convert_to_doubled_quotes, prefix + line)[len(prefix) :]
        if needs_explicit_escape and converted != line:
            raise Error(
                f"line {line_number} of {path} has a backslash in a quoted field; {ESCAPE_HINT}, "
                """and if it doubles quotes, pass --escape '"'"""
            )
        return converted

    def collect_lines(lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            record_lines.append(convert_escapes(line) if handles_backslashes and "\\" in line else line)
            yield record_lines[-1]

    with open_text(path, options.encoding) as file:
        lines = collect_lines(itertools.islice(file, options.skipped_line_count, None))
        try:
            for fields in csv.reader(lines, delimiter=delimiter, strict=True):
                yield line_number, "".join(record_lines), fields
                line_number += len(record_lines)
                record_lines.clear()
        except csv.Error as error:
            cause = _describe_syntax_error(str(error), line_number + len(record_lines) - 1)
            hint = get_escape_hint("".join(record_lines), options)
            raise Error(f"line {line_number} of {path} {cause}{hint}") from None


def get_escape_hint(record_text: str, options: TextOptions) -> str:
    return f"; {ESCAPE_HINT}" if '\\"' in record_text and options.escape != "\\" else ""


def _convert_to_doubled_quotes(field: re.Match[str]) -> str:
    return re.sub(r'\\(["\\])', lambda escape: '""' if escape[1] == '"' else "\\", field[0])


def _describe_syntax_error(message: str, last_line_number: int) -> str:
    if "end of data" in message:
        return "has a quote that is never closed"
    if "field limit" in message:
        return f"has a quote that is never closed, or a field of more than {MAX_FIELD_CHARACTERS} characters"
    if "expected after" in message:
        return f"has a quote that is not closed or not escaped: text follows a quote on line {last_line_number}"
    return f"is not valid CSV: {message}"
