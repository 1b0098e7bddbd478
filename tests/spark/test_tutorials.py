"""The steps of common tutorials on Scala UDFs for PySpark, with a module instead of the jar."""

import numpy as np
import pytest
from pyspark.sql import functions as F
from pyspark.sql.types import IntegerType, LongType

import sparkwasm
from support.queries import collect_column, collect_rows, evaluate_sql, get_physical_plan, round_trip_parquet

pytestmark = [pytest.mark.every_spark, pytest.mark.usefixtures("examples")]

SUMS = [float(np.float32(total)) for total in (11.0, 12.700001, 10.71, 10.75)]


@pytest.fixture(scope="module")
def items(spark, tmp_path_factory):
    data = [
        (1, 1, [1, 2, 3, 4], [0.1, 0.2, 0.3, 0.4]),
        (1, 2, [1, 2, 3, 4], [0.8, 0.9, 0.4, 0.6]),
        (2, 3, [1, 2, 3, 4], [0.1, 0.15, 0.16, 0.3]),
        (3, 4, [1, 2, 3, 4], [0.1, 0.18, 0.17, 0.3]),
    ]
    frame = spark.createDataFrame(data, "user_id int, item_id int, next_item_ids array<int>, scores array<float>")
    frame = round_trip_parquet(spark, frame, tmp_path_factory.mktemp("items"))
    frame.createOrReplaceTempView("items")
    return frame


def test_all_functions_are_registered_at_once(spark, items):
    assert collect_rows(spark.sql("SELECT square(item_id), cube(item_id) FROM items")) == [
        (1, 1),
        (4, 8),
        (9, 27),
        (16, 64),
    ]
    assert collect_column(items.select(F.expr("square(item_id)"))) == [1, 4, 9, 16]
    assert collect_column(items.select(F.expr("cube(item_id)"))) == [1, 8, 27, 64]


@pytest.mark.parametrize("declared_type", [None, "integer", IntegerType()])
def test_register_java_function(spark, items, declared_type):
    spark.udf.registerJavaFunction("next_one", "wasm.builtin.examples.add_one", declared_type)
    result = spark.sql("SELECT next_one(item_id) FROM items")
    assert collect_column(result) == [2, 3, 4, 5]
    assert result.schema[0].dataType == IntegerType()


def test_two_array_columns(items):
    assert collect_column(items.selectExpr("sum_of_arrays(next_item_ids, scores)")) == SUMS


def test_column_names_and_a_whole_row(items):
    assert collect_column(items.selectExpr("sum_in_row('next_item_ids', 'scores', struct(*))")) == SUMS


def test_a_row_of_which_one_field_is_read(items):
    assert collect_column(items.selectExpr("sum_item_ids(struct(*))")) == [10] * 4


def test_bigint_needs_no_cast(spark):
    result = spark.range(1, 4).toDF("value").selectExpr("add_one(value)")
    assert collect_column(result) == [2, 3, 4]
    assert result.schema[0].dataType == LongType()


def test_column_functions(examples, items):
    result = items.select(examples.add_one("item_id"))
    assert collect_column(result) == [2, 3, 4, 5]
    assert result.columns == ["add_one(item_id)"]


def test_a_filter(examples, items):
    assert collect_column(items.where(examples.square("user_id") > 1).select("item_id")) == [3, 4]


def test_registration_from_the_jvm(spark):
    session = spark.newSession()
    session._jvm.sparkwasm.Wasm.register(session._jsparkSession, "builtin:examples")
    assert collect_column(session.sql("SELECT square(id) FROM range(1, 5)")) == [1, 4, 9, 16]


def test_the_call_is_in_one_codegen_stage(spark, examples):
    frame = spark.range(5).select(examples.square("id"))
    assert f"square[examples@{examples.sha256[:8]}](id#" in get_physical_plan(frame)
    assert all("*(1) " in operator for operator in get_physical_plan(frame).splitlines())
    assert "Python" not in get_physical_plan(frame)


def test_a_call_on_the_driver():
    module = sparkwasm.load("builtin:examples")
    assert module.sum_numbers(10, 2) == 12
    assert module.hello() == "Hello from WebAssembly!"


def test_a_struct_result(spark):
    assert evaluate_sql(spark, "person('Max').name") == "Max"
    assert sparkwasm.load("builtin:examples").person("Max").name == "Max"


def test_a_table_function_returns_a_dataframe(spark):
    assert collect_rows(spark.sql("SELECT * FROM people()")) == [("Alice", 10), ("Bob", 15)]


def test_expensive_initialization_is_module_state(spark):
    module = sparkwasm.register(spark, "builtin:examples", prefix="nordic_", config={"greeting": "Hejsan"})
    assert collect_column(spark.range(2).select(module.greet(F.col("id").cast("string")))) == [
        "Hejsan, 0!",
        "Hejsan, 1!",
    ]


def test_a_grouped_aggregate(examples, items):
    assert collect_column(items.agg(examples.geometric_mean("item_id"))) == [pytest.approx(24**0.25)]
