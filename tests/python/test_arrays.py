"""Calls with Arrow arrays, in every layout that pyarrow, pandas and Polars produce."""

from datetime import datetime, timezone

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sparkwasm
from support.texts import generate_texts

TEXTS = [None if index % 7 == 3 else text for index, text in enumerate(generate_texts(300))]
LISTS = [None if index % 5 == 1 else TEXTS[index : index + index % 4] for index in range(300)]

STRING_LAYOUTS = {
    "plain": pa.array,
    "sliced": lambda values: pa.array(["x", None, "yz", *values, "w"])[3:-1],
    "chunked": lambda values: pa.chunked_array([values[:10], [], values[10:]], pa.string()),
    "dictionary": lambda values: pa.array(values).dictionary_encode(),
    "chunked dictionaries": lambda values: pa.chunked_array(
        pa.array(part).dictionary_encode() for part in (values[:9], values[9:])
    ),
    "large": lambda values: pa.array(["x", *values], pa.large_string())[1:],
    "view": lambda values: pa.array(["x", *values], pa.string_view())[1:],
    "pandas": pd.Series,
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas categories": lambda values: pd.Series(values, dtype="category"),
    "Polars": pl.Series,
    "Polars categories": lambda values: pl.Series(values, dtype=pl.Categorical),
}

LEAF_STRATEGIES = {
    pa.bool_(): st.booleans(),
    pa.int8(): st.integers(-128, 127),
    pa.int64(): st.integers(-(2**63), 2**63 - 1),
    pa.float32(): st.floats(width=32, allow_nan=False),
    pa.decimal128(38, 4): st.decimals(-(10**20), 10**20, places=4),
    pa.string(): st.text(),
    pa.binary(): st.binary(),
    pa.date32(): st.dates(),
    pa.timestamp("us", "UTC"): st.datetimes(timezones=st.just(timezone.utc)),
}


def create_nested_types(types):
    structs = st.lists(types, min_size=1, max_size=3).map(lambda inner: pa.struct(zip("abc", inner, strict=False)))
    return types.map(pa.list_) | types.map(lambda inner: pa.map_(pa.string(), inner)) | structs


def create_value_strategy(data_type):
    if pa.types.is_map(data_type):
        non_null = st.dictionaries(st.text(max_size=2), create_value_strategy(data_type.item_type), max_size=3)
    elif pa.types.is_list(data_type):
        non_null = st.lists(create_value_strategy(data_type.value_type), max_size=3)
    elif pa.types.is_struct(data_type):
        non_null = st.fixed_dictionaries({field.name: create_value_strategy(field.type) for field in data_type})
    else:
        non_null = LEAF_STRATEGIES[data_type]
    return non_null | st.none()


@settings(max_examples=150)
@given(
    data_type=st.recursive(st.sampled_from(list(LEAF_STRATEGIES)), create_nested_types, max_leaves=5), data=st.data()
)
def test_any_nested_array_round_trips(local_probe, data_type, data):
    array = pa.array(data.draw(st.lists(create_value_strategy(data_type), min_size=3, max_size=12)), data_type)[
        data.draw(st.integers(0, 3)) :
    ]
    result = local_probe.same(array)
    result.validate(full=True)
    assert (result.type, result.to_pylist()) == (data_type, array.to_pylist())


@pytest.mark.parametrize("layout", STRING_LAYOUTS.values(), ids=STRING_LAYOUTS)
def test_layouts_of_strings(local_probe, layout):
    assert local_probe.concat_strings(layout(TEXTS), "!").to_pylist() == [
        None if text is None else text + "!" for text in TEXTS
    ]


@pytest.mark.parametrize("item_type", [pa.string(), pa.string_view(), pa.dictionary(pa.int16(), pa.string())], ids=str)
@pytest.mark.parametrize("layout", [pa.list_, pa.large_list, pa.list_view, pa.large_list_view])
def test_layouts_of_lists(local_probe, layout, item_type):
    assert local_probe.same_strings(pa.array(LISTS, layout(item_type))[3:]).to_pylist() == LISTS[3:]


def test_lists_of_a_fixed_size(local_probe):
    lists = [[0.0, 1.0], None, [2.0, 3.0], [4.0, 5.0]]
    assert local_probe.same_floats(pa.array(lists, pa.list_(pa.float32(), 2))[1:]).to_pylist() == lists[1:]
    assert local_probe.same_floats(pl.Series(lists, dtype=pl.Array(pl.Float32, 2))).to_pylist() == lists


@pytest.mark.parametrize("create_table", [pa.table, pa.record_batch, pd.DataFrame, pl.DataFrame])
def test_a_table_is_a_column_of_structs(local_probe, create_table):
    points = local_probe.same_point(create_table({"label": ["a", None], "other": [0.5, 1.5], "X": [1, 2]}))
    assert points.to_pylist() == [{"x": 1, "label": "a"}, {"x": 2, "label": None}]


def test_the_array_type_selects_the_overload(local_examples):
    for argument_type, result_type in [
        ("uint8", "int32"),
        ("int32", "int32"),
        ("uint32", "int64"),
        ("uint64", "int64"),
    ]:
        assert local_examples.add_one(pa.array([1, None], argument_type)) == pa.array([2, None], result_type)
    assert local_examples.add_one(pa.chunked_array([], pa.int64())) == pa.array([], pa.int64())


def test_timestamps_in_other_units_and_zones(local_probe):
    instant = datetime(2026, 1, 2, 3, 4, 5, tzinfo=timezone.utc)
    for unit in ("s", "ms", "ns"):
        assert local_probe.same_timestamp(pa.array([instant], pa.timestamp(unit, "Asia/Tokyo"))).to_pylist() == [
            instant
        ]


@pytest.mark.parametrize(
    ("name", "arguments", "expected_error"),
    [
        ("concat_strings", [pa.array(["a"]), pa.array(["a", "b"])], "differ in length"),
        ("same_int", [pa.array([1])], r"cannot be called with \(BIGINT\)"),
        ("same_bigint", [pa.array([2**63], pa.uint64())], "cannot pass `value`"),
        ("same_ntz", [pa.array([1], pa.timestamp("ns"))], "rounded"),
        ("same", [pa.array([1], pa.time32("s"))], "cannot cross"),
    ],
)
def test_incompatible_arrays_are_rejected(local_probe, name, arguments, expected_error):
    with pytest.raises(sparkwasm.Error, match=expected_error):
        local_probe[name](*arguments)


@pytest.mark.parametrize("data_type", [pa.binary(), pa.binary_view(), pa.dictionary(pa.int8(), pa.binary())], ids=str)
def test_large_rows_after_small_ones_fit_in_memory(build_guest, data_type):
    rows = [b""] * 200_000 + [b"x" * 200_000] * 100
    counts = sparkwasm.load(build_guest("probe"), memory="8m").byte_count(pa.array(rows, data_type))
    assert counts.to_pylist() == list(map(len, rows))


@pytest.mark.parametrize("data_type", [pa.large_string(), pa.large_binary(), pa.large_list(pa.int8())], ids=str)
def test_a_large_layout_may_have_offsets_past_2_gib(local_probe, data_type):
    # Pages that are never written take no memory.
    values, start = np.zeros(2**31 + 8, np.int8), 2**31
    values[start : start + 3] = list(b"abc")
    offsets = pa.array([start, start + 1, start + 3], pa.int64())
    if pa.types.is_large_list(data_type):
        array, expected = pa.LargeListArray.from_arrays(offsets, pa.array(values)), [[97], [98, 99]]
    else:
        array = pa.Array.from_buffers(data_type, 2, [None, offsets.buffers()[1], pa.py_buffer(values)])
        expected = ["a", "bc"] if data_type == pa.large_string() else [b"a", b"bc"]
    assert local_probe.same(array).to_pylist() == expected
