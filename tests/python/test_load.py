"""Calls with Python values, and the metadata of a loaded module."""

import hashlib
import statistics
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pytest

import sparkwasm

VALUES = {
    "boolean": True,
    "tinyint": -128,
    "int": 2**31 - 1,
    "bigint": -(2**63),
    "float": 0.5,
    "double": float("inf"),
    "money": Decimal("-12345678.90"),
    "string": "é\0🦀",
    "binary": b"\xff\0",
    "date": date(1, 1, 1),
    "timestamp": datetime(2026, 3, 29, 2, 30, 0, 1, timezone(timedelta(hours=5, minutes=45))),
    "ntz": datetime(9999, 12, 31, 23, 59, 59, 999999),
    "months": pa.MonthDayNano([-14, 0, 0]),
    "micros": timedelta(days=-1, microseconds=1),
    "floats": [1, 0.25],
    "doubles": [],
    "strings": [None, ""],
    "map": {"a": None, "b": 2},
    "point": {"x": 1, "label": None},
    "shapes": [
        None,
        {"points": [{"x": 1, "label": "a"}], "tags": {"t": [1, None], "u": None}},
        {"points": None, "tags": {}},
    ],
}


@pytest.mark.parametrize(("type_name", "value"), VALUES.items(), ids=VALUES)
def test_values_round_trip(local_probe, type_name, value):
    assert local_probe[f"same_{type_name}"](value) == value
    assert local_probe[f"same_{type_name}"](None) is None


@pytest.mark.parametrize(
    ("type_name", "value", "expected_error"),
    [
        ("int", 2**31, r"cannot be called with \(BIGINT\)"),
        ("bigint", 1.5, r"cannot be called with \(DOUBLE\)"),
        ("bigint", "1", r"cannot be called with \(STRING\)"),
        ("bigint", 2**64, "no Arrow type"),
        ("double", 2**53 + 1, "rounded"),
        ("money", Decimal("0.001"), "cannot be called with"),
        ("map", {"a": 1.5}, "cannot be called with"),
        ("map", {None: 1}, "no Arrow type"),
        ("months", pa.MonthDayNano([1, 1, 0]), "whole months"),
        ("ntz", VALUES["timestamp"], "cannot be called with"),
        ("point", {"label": "a"}, "no field `x`"),
        ("string", "\ud800", "surrogate"),
        ("string", object(), "no Arrow type"),
    ],
)
def test_a_lossy_conversion_is_rejected(local_probe, type_name, value, expected_error):
    with pytest.raises(sparkwasm.Error, match=expected_error):
        local_probe[f"same_{type_name}"](value)


def test_calls_on_the_driver(local_examples):
    assert local_examples.sum_numbers(10, 2) == 12
    assert local_examples.hello() == "Hello from WebAssembly!"
    assert local_examples.person("Max").name == "Max"
    assert local_examples.greet("Ada") == "Hej, Ada!"
    assert local_examples.add_one(2**31 - 1) == 2**31


@pytest.mark.parametrize("container", [list, iter, np.array, pa.array])
def test_an_aggregate_accepts_any_iterable(local_examples, container):
    numbers = range(1, 50_000)
    assert local_examples.geometric_mean(container(numbers)) == pytest.approx(statistics.geometric_mean(numbers))
    assert local_examples.geometric_mean(container([])) is None


def test_a_table_function_returns_a_list_for_each_row(local_examples, local_probe):
    assert local_examples.people() == [{"name": "Alice", "age": 10}, {"name": "Bob", "age": 15}]
    assert local_probe.count_to(pa.array([2, None, 0, 100_000])).to_pylist() == [[0, 1], [], [], list(range(100_000))]
    with pytest.raises(sparkwasm.Error, match="counted too far"):
        local_probe.count_then_fail(5000)


@pytest.mark.parametrize(
    ("name", "expected_error"), [("quotient", "division by zero"), ("panicking_quotient", "divide by zero")]
)
def test_failures(local_probe, name, expected_error):
    divisors = [None if n % 11 == 0 else n % 37 for n in range(500)]
    expected = [1000 // item if item else None for item in divisors]
    with pytest.raises(sparkwasm.Error, match=f"{name}.*{expected_error}"):
        local_probe[name](1000, pa.array(divisors))
    assert local_probe[f"try_{name}"](1000, pa.array(divisors)).to_pylist() == expected
    results = local_probe[f"{name}_result"](1000, pa.array(divisors)).to_pylist()
    assert [item["value"] for item in results] == expected
    assert [expected_error in (item["error"] or "") for item in results] == [item == 0 for item in divisors]


@pytest.mark.parametrize(
    ("limit", "name", "arguments"),
    [
        ({"memory": "8m"}, "try_repeat_string", ("x", 20_000_000)),
        ({"resultSize": "1m"}, "try_repeat_string", ("x", 2_000_000)),
        ({"resultSize": "1m"}, "count_to", (2**62,)),
    ],
)
def test_an_exceeded_limit_fails_and_the_module_stays_usable(build_guest, limit, name, arguments):
    module = sparkwasm.load(build_guest("probe"), **limit)
    with pytest.raises(sparkwasm.Error, match=next(iter(limit))):
        module[name](*arguments)
    assert module.repeat_string("ab", 2) == "abab"


def test_the_time_limit():
    with pytest.raises(sparkwasm.Error, match="timeout"):
        sparkwasm.load("builtin:text", timeout="100ms").try_damerau_distance("ab" * 10**5, "cd" * 10**5)


@pytest.mark.parametrize(
    ("reference", "options", "expected_error"),
    [
        ("absent.wasm", {}, "no such file"),
        (__file__, {}, "not WebAssembly"),
        ("s3a://bucket/a.wasm", {}, "without Spark"),
        ("builtin:absent", {}, "only: crypto"),
        ("builtin:examples", {"sha256": "0" * 64}, "0" * 64),
        ("builtin:examples", {"functions": ["absent"]}, "no function `absent`"),
        ("builtin:examples", {"files": {"a": "absent.txt"}}, "absent.txt"),
        ("builtin:examples", {"memroy": "1g"}, "no option"),
        ("builtin:examples", {"module_size": "1k"}, "moduleSize"),
    ],
)
def test_an_invalid_reference_or_option_is_rejected(reference, options, expected_error):
    with pytest.raises(sparkwasm.Error, match=expected_error):
        sparkwasm.load(reference, **options)


def test_options(build_guest):
    path = Path(build_guest("probe"))
    sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    module = sparkwasm.load(path.as_uri(), sha256=sha256, prefix="my_", functions=["concat_strings"])
    assert (module.sha256, module.concat_strings("a", "b"), module.try_my_concat_strings("c", "d")) == (
        sha256,
        "ab",
        "cd",
    )
    with pytest.raises(AttributeError, match="no function `repeat_string`, only: concat_strings"):
        module.repeat_string("a", 1)


def test_repr_html_is_a_table_of_functions(local_examples):
    table = ElementTree.fromstring(local_examples._repr_html_().replace("<br>", "\n"))
    cells = [[cell.text for cell in row] for row in table.iter("tr")]
    assert cells[0] == ["Function", "Kind", "Docs"]
    assert [row[0].split("(")[0] for row in cells[1:]] == [function.name for function in local_examples]
    assert any("STRUCT<" in row[0] and row[1:] == ["table", "A table of two people."] for row in cells)
    assert "The first letter of each word." in local_examples.initials.__doc__
