"""Python values and Arrow arrays, to and from the host. pyarrow is slow to import, so that is deferred."""

import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from .errors import Error
from .module import Json

if TYPE_CHECKING:
    import pyarrow as pa


class Record(dict[str, Any]):
    """A struct. Its fields are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class Argument(NamedTuple):
    array: "pa.Array"
    #: Whether `array` has one row, which applies to every row of the call.
    is_constant: bool


def list_type_ids(field: Json) -> Iterator[str]:
    yield field["typeId"]
    for child in field["children"]:
        yield from list_type_ids(child)


def to_arrow_type(field: Json) -> "pa.DataType | None":
    """The type of a declared field, unless the caller chooses part of it."""
    import pyarrow as pa

    if any(type_id.startswith("any") for type_id in list_type_ids(field)):
        return None
    return pa.array(_native.create_empty_array(json.dumps(field))).type


def is_column(value: object) -> bool:
    return hasattr(value, "__arrow_c_array__") or hasattr(value, "__arrow_c_stream__")


def to_column(value: object) -> "pa.Array":
    import pyarrow as pa

    if hasattr(value, "__arrow_c_array__"):
        return pa.array(value)
    chunked = value if isinstance(value, pa.ChunkedArray) else pa.chunked_array(value)
    if chunked.num_chunks == 1:
        return chunked.chunk(0)
    return (chunked.cast(_to_large_type(chunked.type)) if chunked.nbytes >= 1 << 31 else chunked).combine_chunks()


def _to_large_type(data_type: "pa.DataType") -> "pa.DataType":
    """With 64-bit offsets, which one array of more than 2 GiB needs."""
    import pyarrow as pa

    if pa.types.is_list(data_type) or pa.types.is_large_list(data_type):
        return pa.large_list(_to_large_type(data_type.value_type))
    if pa.types.is_struct(data_type):
        return pa.struct([field.with_type(_to_large_type(field.type)) for field in data_type])
    return {pa.string(): pa.large_string(), pa.binary(): pa.large_binary()}.get(data_type, data_type)


def to_array(values: Sequence[object], parameters: Sequence[Json]) -> "pa.Array":
    """Infers a type for the values. Only the `parameters` that they may be for can tell a map from a struct."""
    import pyarrow as pa

    are_maps = parameters and all("map" in list_type_ids(parameter) for parameter in parameters)
    try:
        return _build_array_with_maps(values, parameters[0]) if are_maps else pa.array(values)
    except (pa.ArrowException, OverflowError, TypeError, ValueError) as error:
        raise Error(f"the values have no Arrow type: {error}") from None


def _build_array_with_maps(values: Sequence[Any], field: Json) -> "pa.Array":
    """Builds the levels above each map. With the whole type, pyarrow would truncate 1.5 to an integer."""
    import pyarrow as pa

    non_null = [value for value in values if value is not None]
    container = list | tuple if field["typeId"] == "list" else Mapping
    if "map" not in list_type_ids(field) or not non_null or not all(isinstance(value, container) for value in non_null):
        return pa.array(values)
    nulls = pa.array([value is None for value in values])
    children = field["children"]
    if field["typeId"] == "struct":
        declared = {child["name"].lower(): child for child in children}
        names = [name for name in dict.fromkeys(itertools.chain(*non_null)) if str(name).lower() in declared]
        columns = [
            _build_array_with_maps([(it or {}).get(name) for it in values], declared[name.lower()]) for name in names
        ]
        return pa.StructArray.from_arrays(columns, names, mask=nulls) if names else pa.array(values)
    offsets = pa.array(itertools.accumulate((len(value or ()) for value in values), initial=0), pa.int32())
    elements = [item for value in non_null for item in value]
    if field["typeId"] == "list":
        return pa.ListArray.from_arrays(offsets, _build_array_with_maps(elements, children[0]), mask=nulls)
    keys = (
        _build_array_with_maps(elements, children[0])
        if elements
        else pa.array([], to_arrow_type(children[0]) or pa.string())
    )
    items = _build_array_with_maps([item for value in non_null for item in value.values()], children[1])
    return pa.MapArray.from_arrays(offsets, keys, items, mask=nulls)


def to_python(array: "pa.Array") -> list[Any]:
    import pyarrow as pa

    def convert(value: Any, data_type: pa.DataType) -> Any:
        if value is None or not pa.types.is_nested(data_type):
            return value
        if pa.types.is_map(data_type):
            return {convert(key, data_type.key_type): convert(item, data_type.item_type) for key, item in value}
        if pa.types.is_struct(data_type):
            return Record((field.name, convert(value[field.name], field.type)) for field in data_type)
        return [convert(item, data_type.value_type) for item in value]

    try:
        return [convert(value, array.type) for value in array.to_pylist()]
    except (OverflowError, TypeError, ValueError) as error:
        raise Error(f"Python cannot hold a value of type {array.type}: {error}") from None
