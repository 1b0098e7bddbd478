"""The options of `register` and `load`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .references import Location, Reference, parse_reference

#: A file's location, or its contents.
FileSource = Location | bytes | bytearray | memoryview


@dataclass(frozen=True, repr=False)
class Options:
    prefix: str
    functions: list[str] | None
    file_references: dict[str, Reference]
    file_contents: dict[str, bytes]
    #: `sha256`, `config.NAME` and limits, which the host parses.
    host_options: dict[str, str]


def parse_options(
    prefix: str = "",
    functions: Iterable[str] | None = None,
    config: Mapping[str, object] | None = None,
    files: Mapping[str, FileSource] | None = None,
    /,
    **host_option_values: object,
) -> Options:
    host_options = {name: str(value) for name, value in host_option_values.items() if value is not None}
    for name, value in (config or {}).items():
        # An unset environment variable must not become the key "None".
        if not isinstance(value, str | int | float):
            raise TypeError(f"the config value {name!r} must be a string or a number, not {type(value).__name__}")
        host_options[f"config.{name}"] = str(value).lower() if isinstance(value, bool) else str(value)
    names = functions.split(",") if isinstance(functions, str) else functions
    return Options(
        prefix.strip(),
        None if names is None else [name.strip() for name in names if name.strip()],
        {name: parse_reference(it) for name, it in (files or {}).items() if isinstance(it, str | os.PathLike)},
        {name: _to_bytes(name, it) for name, it in (files or {}).items() if not isinstance(it, str | os.PathLike)},
        host_options,
    )


def _to_bytes(name: str, contents: object) -> bytes:
    if not isinstance(contents, bytes | bytearray | memoryview):
        raise TypeError(f"the file {name!r} must be a location or bytes, not {type(contents).__name__}")
    return bytes(contents)


def to_jvm_options(options: Options) -> dict[str, str]:
    functions = {} if options.functions is None else {"functions": ",".join(options.functions)}
    files = {f"files.{name}": file.to_absolute() for name, file in options.file_references.items()}
    return {"prefix": options.prefix, **functions, **files, **options.host_options}
