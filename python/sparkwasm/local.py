"""Modules in this process, with no Spark."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from . import _native, assets, values
from .module import Json, Module, Variant
from .options import FileSource, Options, parse_options
from .references import Location, Reference, parse_reference


@dataclass(frozen=True, repr=False)
class LoadRequest:
    """All that a process needs to load a module. Every file is in `options.file_contents`."""

    name: str
    component: bytes
    options: Options
    session: dict[str, str] = field(default_factory=dict)
    ceilings: dict[str, str] = field(default_factory=dict)
    secret_names: list[str] = field(default_factory=list)

    def with_files(self, contents: dict[str, bytes]) -> "LoadRequest":
        return replace(self, options=replace(self.options, file_references={}, file_contents=contents))


class LocalModule(Module[Any]):
    """Its functions take Python values and return one, or take Arrow arrays too and return a `pyarrow.Array`."""

    def __init__(self, request: LoadRequest) -> None:
        options = request.options
        settings = (options.host_options, request.session, request.ceilings)
        self._registration = _native.Registration(
            request.name, request.component, settings, request.secret_names, options.file_contents
        )
        # The host has its own copy of the files.
        self._request = request.with_files({})
        super().__init__(json.loads(self._registration.describe()), options.functions, options.prefix)

    def __reduce__(self) -> tuple[type["LocalModule"], tuple[LoadRequest]]:
        return LocalModule, (self._request.with_files(self._registration.get_files()),)

    def _call(self, variant: Variant, arguments: Sequence[object]) -> Any:
        arrays = self._convert_arguments(variant, arguments)
        result = self._call_arrow(variant, arrays)
        is_single_value = variant.function.kind == "aggregate" or all(it.is_constant for it in arrays)
        return values.to_python(result)[0] if is_single_value else result

    def _convert_arguments(self, variant: Variant, arguments: Sequence[object]) -> list[values.Argument]:
        function = variant.function
        overloads = [it["parameters"] for it in function.overloads if len(it["parameters"]) == len(arguments)]
        return [
            _convert_argument(argument, [parameters[index] for parameters in overloads], function.kind == "aggregate")
            for index, argument in enumerate(arguments)
        ]

    def _call_arrow(self, variant: Variant, arrays: Sequence[values.Argument], literals_are_known: bool = True) -> Any:
        import pyarrow as pa

        return pa.array(
            self._registration.call(variant.function.name, variant.name, variant.error_mode, arrays, literals_are_known)
        )

    def _aggregate_batches(self, variant: Variant, batches: Iterable[Sequence[values.Argument]]) -> Any:
        import pyarrow as pa

        return pa.array(self._registration.aggregate(variant.function.name, variant.name, batches))


def _convert_argument(argument: object, parameters: Sequence[Json], is_aggregated: bool) -> values.Argument:
    if values.is_column(argument):
        return values.Argument(values.to_column(argument), is_constant=False)
    if is_aggregated and isinstance(argument, Iterable) and not isinstance(argument, str | bytes | bytearray | Mapping):
        return values.Argument(values.to_array(list(argument), parameters), is_constant=False)
    return values.Argument(values.to_array([argument], parameters), is_constant=True)


def read_module(reference: Reference, options: Options) -> bytes:
    if reference.kind == "Builtin":
        return assets.read_builtin(reference.module_name)
    path = reference.resolve_local_file()
    _native.check_size_limits(reference.module_name, options.host_options, path.stat().st_size, 0)
    return path.read_bytes()


def load(
    reference: Location,
    *,
    prefix: str = "",
    functions: Iterable[str] | None = None,
    sha256: str | None = None,
    config: Mapping[str, object] | None = None,
    files: Mapping[str, FileSource] | None = None,
    **limits: object,
) -> LocalModule:
    """Loads a module, named by a path or by `builtin:NAME`, in the sandbox that Spark would run it in.

    The options are those of `register`.
    """
    return load_with_options(
        parse_reference(reference), parse_options(prefix, functions, config, files, sha256=sha256, **limits)
    )


def load_with_options(reference: Reference, options: Options) -> LocalModule:
    component = read_module(reference, options)
    paths = {name: file.resolve_local_file() for name, file in options.file_references.items()}
    files_size = sum(path.stat().st_size for path in paths.values()) + sum(map(len, options.file_contents.values()))
    _native.check_size_limits(reference.module_name, options.host_options, 0, files_size)
    contents = {name: path.read_bytes() for name, path in paths.items()}
    return LocalModule(
        LoadRequest(reference.module_name, component, options).with_files(contents | options.file_contents)
    )
