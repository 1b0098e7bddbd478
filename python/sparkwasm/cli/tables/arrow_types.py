"""Traverses the leaves of nested Arrow types, in the order of a Parquet file's columns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pyarrow as pa


def map_leaf_types(field: pa.Field, convert: Callable[[pa.DataType], pa.DataType]) -> pa.Field:
    data_type = field.type
    if isinstance(data_type, pa.BaseExtensionType):
        storage = map_leaf_types(field.with_type(data_type.storage_type), convert)
        return field if storage.type == data_type.storage_type else storage
    if pa.types.is_struct(data_type):
        converted = pa.struct([map_leaf_types(child, convert) for child in data_type])
    elif pa.types.is_map(data_type):
        key, item = (map_leaf_types(child, convert) for child in (data_type.key_field, data_type.item_field))
        converted = pa.map_(key, item, data_type.keys_sorted)
    elif pa.types.is_nested(data_type):
        element = map_leaf_types(data_type.value_field, convert)
        if element == data_type.value_field:
            return field
        is_large = pa.types.is_large_list(data_type)
        converted = pa.large_list(element) if is_large else pa.list_(element, getattr(data_type, "list_size", -1))
    else:
        converted = convert(data_type)
    return field.with_type(converted)


def iterate_leaf_arrays(array: pa.Array) -> Iterator[pa.Array]:
    if isinstance(array, pa.ExtensionArray):
        children = [array.storage]
    elif pa.types.is_struct(array.type):
        children = array.flatten()
    elif pa.types.is_nested(array.type):
        children = [array.values]
    else:
        yield array
        return
    for child in children:
        yield from iterate_leaf_arrays(child)


@dataclass(frozen=True)
class _ReinterpretedBatch:
    batch: pa.RecordBatch
    schema: pa.Schema

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.schema.__arrow_c_schema__(), self.batch.__arrow_c_array__()[1]


def reinterpret_batch(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """`schema` must have the same memory layout. `cast` and `view` reject a required field below a NULL struct."""
    return pa.record_batch(_ReinterpretedBatch(batch, schema))
