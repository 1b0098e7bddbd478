"""Chooses a CSV file's delimiter, and diagnoses a misplaced header, from its first lines."""

import csv
import itertools
from collections.abc import Sequence
from pathlib import Path

from ...errors import Error
from .column_names import find_column_indices, list_column_references
from .formats import create_encoding_error, get_file_type, open_text
from .reader import TextOptions

DELIMITERS = ",;\t|"
SAMPLE_LINE_COUNT = 100


def is_blank(line: str, delimiters: str) -> bool:
    return not line.strip(f"{delimiters} \t\r\n\xa0")


def choose_delimiter(path: Path, options: TextOptions, argument_texts: Sequence[str]) -> str:
    with open_text(path, options.encoding) as file:
        numbered_lines = itertools.islice(enumerate(file, 1), options.skipped_line_count, None)
        non_blank = ((number, line) for number, line in numbered_lines if not is_blank(line, DELIMITERS))
        sample = dict(itertools.islice(non_blank, SAMPLE_LINE_COUNT))
    lines = list(sample.values())
    default = options.delimiter or get_file_type(path).default_delimiter
    # The default is first, so it wins ties.
    candidates = [default] if options.delimiter else list(dict.fromkeys(default + DELIMITERS))
    if lines and "\0" in lines[0] and (options.has_header or lines[0].count("\0") * 3 > len(lines[0])):
        raise create_encoding_error(path, options.encoding, "its first line has NUL characters")
    if not options.has_header:
        _reject_ambiguous_delimiter(path, lines, candidates[1:])
        return default

    def rank_delimiter(delimiter: str) -> tuple[int, int]:
        header = _parse_first_record(lines, delimiter)
        match_count = _count_matches(argument_texts, header)
        # Among equal match counts the default delimiter wins, and otherwise the one with the most columns.
        return match_count, len(header) if delimiter != default or not match_count else 1 << 30

    delimiter = max(candidates, key=rank_delimiter)
    references = list_column_references(argument_texts)
    if references and not _count_matches(references, _parse_first_record(lines, delimiter)):
        for number, line in list(sample.items())[1:]:
            if any(_count_matches(references, _parse_first_record([line], it)) == len(references) for it in candidates):
                raise Error(
                    f"{path}: the column {references[0]!r} is named on line {number}, not on the first line; "
                    f"if a title precedes the header, pass --skip-lines {number - 1}"
                )
    return delimiter


def _reject_ambiguous_delimiter(path: Path, lines: Sequence[str], alternatives: Sequence[str]) -> None:
    """Without column names to match, a character that splits every line evenly may be a delimiter or data."""
    for delimiter in alternatives:
        field_counts = {len(_parse_first_record([line], delimiter, is_strict=True)) for line in lines}
        if len(field_counts) == 1 and min(field_counts) > 1:
            raise Error(f"{path}: {delimiter!r} may be the delimiter, and there is no header; pass --delimiter")


def _parse_first_record(lines: Sequence[str], delimiter: str, is_strict: bool = False) -> list[str]:
    try:
        return next(csv.reader(lines, delimiter=delimiter, strict=is_strict), [])
    except csv.Error:
        # The reader reports the error, with its line number.
        return []


def _count_matches(argument_texts: Sequence[str], header: Sequence[str]) -> int:
    return sum(bool(find_column_indices(text, header)) for text in argument_texts)
