"""Backward compatibility: every release must run the modules that earlier releases built."""

from pathlib import Path

import pytest

import sparkwasm
from support.queries import evaluate_sql

MODULE = Path(__file__).parent / "released/v0_1.wasm"
SHA256 = "1cdb251511cd72ff44d8d1af22bd315ebcd1897dace4bfaff9bc5d3e6a766ebd"


@pytest.fixture
def options(tmp_path):
    (tmp_path / "after").write_text("»")
    return {"sha256": SHA256, "config": {"before": "«"}, "files": {"after": tmp_path / "after"}}


def test_without_spark(options):
    module = sparkwasm.load(MODULE, **options)
    assert module.split_pair("é=1,x") == {"key": "é", "numbers": [1, None]}
    assert "no equals sign" in module.split_pair_result("é").error
    assert module.element([5, 6], 1) == 6
    assert "out of bounds" in module.element_result([5, 6], 2).error
    assert module.letters("aé") == ["a", "é"]
    assert module.framed("a") == "«a»"
    assert module.sum_of_squares([1, 2, None, 3]) == 14


def test_contract_1_1():
    assert sparkwasm.load(MODULE.with_name("contract_1_1.wasm")).sum_of_squares([1, 2, None, 3]) == 14


def test_in_spark_where_aggregates_are_serialized_and_merged(spark, options):
    sparkwasm.register(spark, MODULE, **options)
    assert evaluate_sql(spark, "framed(string(sum_of_squares(id))) FROM range(0, 4, 1, 2)") == "«14»"
    assert evaluate_sql(spark, "collect_list(col) FROM letters('aé')") == ["a", "é"]
