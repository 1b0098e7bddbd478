"""Tells the command line's column references from its constants."""

import re
import unicodedata
from collections.abc import Sequence


def normalize_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def find_column_indices(text: str, names: Sequence[str]) -> list[int]:
    """An exact match takes precedence over one that ignores case and surrounding whitespace."""
    exact = [index for index, name in enumerate(names) if name == text]
    return exact or [index for index, name in enumerate(names) if normalize_name(name) == normalize_name(text)]


def parse_constant(text: str) -> str | None:
    """Returns None unless `text` is a single-quoted string, a number, a boolean or JSON."""
    if quoted := re.fullmatch(r"'(.*)'", text, re.DOTALL):
        return quoted[1]
    is_literal = re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?|true|false|[\[{].*", text, re.DOTALL | re.IGNORECASE)
    return text if is_literal else None


def list_column_references(argument_texts: Sequence[str]) -> list[str]:
    return [text for text in dict.fromkeys(argument_texts) if parse_constant(text) is None]
