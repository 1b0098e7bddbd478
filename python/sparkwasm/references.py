"""The text by which users name a module or a file."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlparse

from . import _native
from .errors import Error

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Reference:
    kind: Literal["Builtin", "BareName", "Uri", "LocalPath"]
    location: str
    module_name: str

    @property
    def has_scheme(self) -> bool:
        return self.kind in ("Builtin", "Uri")

    def to_absolute(self) -> str:
        """The JVM's working directory does not follow Python's, so it gets no relative path."""
        return self.location if self.has_scheme else os.path.join(os.getcwd(), os.path.expanduser(self.location))

    def resolve_local_file(self) -> Path:
        """For a path or a `file:` URI."""
        location = self.location
        if location.startswith("file:"):
            location = unquote(urlparse(location).path)
        elif self.has_scheme:
            raise Error(f"cannot read {location} without Spark; copy it to this machine first")
        path = Path(location).expanduser()
        if not path.is_file():
            raise Error(f"cannot read {location}: {'it is a directory' if path.is_dir() else 'there is no such file'}")
        return path


def parse_reference(location: Location) -> Reference:
    # A file name need not be UTF-8, which the host requires.
    text = os.fspath(location).strip()
    parsed = json.loads(_native.parse_reference(text.encode(errors="replace").decode()))
    return Reference(parsed["kind"], text, parsed["moduleName"])
