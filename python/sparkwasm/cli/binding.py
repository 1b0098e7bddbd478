"""Resolves a command line's arguments to columns and constants, and chooses the overload that accepts them."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import pyarrow as pa

from .. import values
from ..errors import Error
from ..module import Json, Variant
from .parsing import ConversionError, RawArgument, convert_argument, create_constant
from .tables.column_names import parse_constant
from .tables.source import Source

#: The columns to pass through, and the function's arguments for the same rows.
BoundBatch = tuple[pa.RecordBatch, list[values.Argument]]
Result = TypeVar("Result")

_NARROWNESS = {"int8": 3, "int16": 2, "int32": 1, "float32": 1}


def bind_first_overload(variant: Variant, arguments: Sequence[RawArgument]) -> list[values.Argument]:
    overloads = _list_overloads(variant, len(arguments))
    return _try_overloads(variant, overloads, lambda overload: _convert_arguments(arguments, overload))


def bind_batches(variant: Variant, texts: Sequence[str], source: Source) -> Iterator[BoundBatch]:
    """Every batch has the same argument types, so the result does not depend on where batches end."""
    resolved = [_resolve_argument(text, source) for text in texts]
    column_indices = {it for it in resolved if isinstance(it, int)}
    if not column_indices:
        raise Error("with --input, give at least one column as an argument")

    def convert_batches(overload: Json) -> Iterator[BoundBatch]:
        first_row_number = 1
        for batch in source.read_batches(column_indices):
            raw_arguments = [
                RawArgument(f"column {text!r}", batch.arguments[it], False, first_row_number)
                if isinstance(it, int)
                else it
                for text, it in zip(texts, resolved, strict=True)
            ]
            yield batch.passthrough, _convert_arguments(raw_arguments, overload)
            first_row_number += batch.passthrough.num_rows

    def infer_types(overload: Json) -> tuple[Json, pa.Schema]:
        schema = pa.schema([])
        for _, arguments in convert_batches(overload):
            batch_schema = pa.schema((str(index), it.array.type) for index, it in enumerate(arguments))
            try:
                schema = pa.unify_schemas([schema, batch_schema], promote_options="permissive")
            except pa.ArrowException:
                cause = f"rows of both ({_format_types(schema)}) and ({_format_types(batch_schema)})"
                raise ConversionError(cause) from None
        return overload, schema

    overloads = sorted(_list_overloads(variant, len(texts)), key=_get_narrowness)
    schema = None
    if all(map(source.is_typed, column_indices)):
        # Only the constants are converted, so any batch decides.
        overload = _try_overloads(variant, overloads, lambda it: (next(convert_batches(it)), it))[1]
    elif len(overloads) == 1 and all(values.to_arrow_type(it) is not None for it in overloads[0]["parameters"]):
        overload = overloads[0]
    else:
        overload, schema = _try_overloads(variant, overloads, infer_types)
    try:
        for passthrough, arguments in convert_batches(overload):
            if schema is not None:
                arguments = [it._replace(array=it.array.cast(schema[i].type)) for i, it in enumerate(arguments)]
            yield passthrough, arguments
    except ConversionError as error:
        raise _create_signature_error(variant, str(error)) from None


def _resolve_argument(text: str, source: Source) -> int | RawArgument:
    """Returns a column's index, or a constant."""
    if (index := source.find_column(text)) is not None:
        return index
    if (constant := parse_constant(text)) is not None:
        return create_constant(constant)
    raise Error(
        f"there is no column {text!r}, only {source.column_names}; a constant string goes in single quotes"
        + source.reader.get_missing_column_hint()
    )


def _list_overloads(variant: Variant, argument_count: int) -> list[Json]:
    overloads = [it for it in variant.function.overloads if len(it["parameters"]) == argument_count]
    if not overloads:
        raise _create_signature_error(variant, f"{argument_count} argument{'s' * (argument_count != 1)}")
    return overloads


def _try_overloads(variant: Variant, overloads: Sequence[Json], bind: Callable[[Json], Result]) -> Result:
    causes = []
    for overload in overloads:
        try:
            return bind(overload)
        except ConversionError as error:
            causes.append(str(error))
    raise _create_signature_error(variant, causes[-1])


def _convert_arguments(arguments: Sequence[RawArgument], overload: Json) -> list[values.Argument]:
    return list(map(convert_argument, arguments, overload["parameters"]))


def _get_narrowness(overload: Json) -> int:
    """A file's text gets the widest overload, so that a result overflows as late as possible."""
    type_ids = (type_id for parameter in overload["parameters"] for type_id in values.list_type_ids(parameter))
    return sum(_NARROWNESS.get(type_id, 0) for type_id in type_ids)


def _format_types(schema: pa.Schema) -> str:
    return ", ".join(map(str, schema.types))


def _create_signature_error(variant: Variant, cause: str) -> Error:
    signatures = "".join(f"\n  {signature}" for signature in variant.function.signatures)
    return Error(f"{variant.name} cannot take {cause}. Its signatures are:{signatures}")
