"""Compares the wasm aggregate `total` with Spark's `sum`."""

import pytest
from pyspark.sql import Observation
from pyspark.sql import functions as F

import sparkwasm
from support.queries import (
    assert_raises_with,
    collect_column,
    collect_rows,
    evaluate_sql,
    get_physical_plan,
    round_trip_parquet,
)
from support.sessions import override_settings

pytestmark = [pytest.mark.every_spark, pytest.mark.usefixtures("probe", "examples", "facts")]

QUERIES = {
    "whole table": "SELECT f(v), f(id), count(*) FROM facts",
    "few groups": "SELECT id % 7, f(v), f(square(v)) FROM facts GROUP BY 1",
    "many groups": "SELECT id % 1500, f(v), f(id), f(1), max(v) FROM facts GROUP BY 1",
    "only wasm aggregates": """SELECT id % 1500, string(id % 2), v / 0.5D, f(v), f(v), f(id + 1), f(1)
        FROM facts GROUP BY 1, 2, 3""",
    "one distinct": "SELECT id % 3, f(DISTINCT v), f(id) FROM facts GROUP BY 1",
    "only distinct": "SELECT id % 300, f(DISTINCT v % 7) FROM facts GROUP BY 1",
    "distinct": "SELECT id % 3, f(DISTINCT v), f(DISTINCT id % 5), f(v) FROM facts GROUP BY 1",
    "filter": "SELECT id % 3, f(v) FILTER (WHERE id % 3 = 1) FROM facts GROUP BY 1",
    "no rows": "SELECT f(v) FROM facts WHERE id < 0",
    "rollup and having": "SELECT id % 2, id % 3, f(v) FROM facts GROUP BY ROLLUP (id % 2, id % 3) HAVING f(id) > 0",
    "windows": """SELECT id, f(v) OVER (PARTITION BY id % 400), f(v) OVER (PARTITION BY id % 2 ORDER BY id),
        f(id) OVER (PARTITION BY id % 2 ORDER BY id), f(v) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING)
        FROM facts""",
}


@pytest.fixture(scope="module")
def facts(spark):
    spark.range(0, 6000, 1, 3).selectExpr("id", "nullif(id * 7919 % 101, 5) AS v").createOrReplaceTempView("facts")


@pytest.mark.parametrize("use_object_hash", ["true", "false"])
@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_results_match_sum(spark, query, use_object_hash):
    def collect_sorted_rows(function):
        return sorted(collect_rows(spark.sql(query.replace("f(", f"{function}("))), key=repr)

    with override_settings(spark, {"spark.sql.execution.useObjectHashAggregateExec": use_object_hash}):
        assert collect_sorted_rows("total") == collect_sorted_rows("sum")


@pytest.mark.parametrize("use_batches", ["true", "false"])
@pytest.mark.parametrize("group_count", [3, 1000])
def test_state_stays_in_the_guest_while_rows_are_added(spark, group_count, use_batches):
    threshold = {"spark.sql.objectHashAggregate.sortBased.fallbackThreshold": "100000"}
    with override_settings(spark, {**threshold, "spark.sparkwasm.batch": use_batches}):
        counts = collect_column(
            spark.sql(f"SELECT count_loads(string(id)) FROM range(0, 60000, 1, 2) GROUP BY id % {group_count}")
        )
    assert {count for count, _ in counts} == {60000 // group_count}
    assert max(load_count for _, load_count in counts) <= 12


def get_partial_aggregate_metrics(frame):
    """Returns the output row count and fallback task count of WasmPartialAggregate. `frame` must have run."""
    operator = frame._jdf.queryExecution().executedPlan()
    while operator.nodeName() != "WasmPartialAggregate":
        operator = operator.children().head()
    return [operator.metrics().apply(name).value() for name in ("numOutputRows", "numTasksFallBacked")]


def test_small_states_use_hash_aggregation_and_large_states_fall_back_to_sorting(spark, tmp_path):
    # A file scan has one task but no SinglePartition output, so Spark still plans a partial aggregation.
    round_trip_parquet(spark, spark.range(30000), tmp_path).createOrReplaceTempView("ids")
    query = "SELECT {}(id) FROM ids GROUP BY id % 500"
    with override_settings(spark, {"spark.sql.adaptive.enabled": "false"}):
        small, large = spark.sql(query.format("total")), spark.sql(query.format("large_state_count"))
        assert sorted(collect_column(small)) == [sum(range(key, 30000, 500)) for key in range(500)]
        assert collect_column(large) == [60] * 500
    assert get_partial_aggregate_metrics(small) == [128 + 256 + 500, 0]
    assert get_partial_aggregate_metrics(large) == [128 + 500, 1]


def test_states_that_grow_in_guest_memory_fall_back_to_spark(spark, build_guest, tmp_path):
    round_trip_parquet(spark, spark.range(200000), tmp_path).createOrReplaceTempView("ids")
    sparkwasm.register(
        spark, build_guest("probe"), prefix="low_memory_", functions=["growing_state_count"], memory="80m"
    )
    with override_settings(spark, {"spark.sql.adaptive.enabled": "false"}):
        frame = spark.sql("SELECT low_memory_growing_state_count(id) FROM ids GROUP BY id % 8000")
        assert collect_column(frame) == [25] * 8000
    assert get_partial_aggregate_metrics(frame)[1] == 1


def test_mixing_with_builtin_aggregates_uses_sparks_operator(spark):
    frame = spark.sql("SELECT total(v), count(*) FROM facts")
    frame.collect()
    assert "WasmPartialAggregate" not in get_physical_plan(frame)


def test_an_aggregation_buffer_outlives_its_task(spark, probe):
    observation = Observation()
    spark.table("facts").observe(observation, probe.total("v").alias("actual"), F.sum("v").alias("expected")).collect()
    assert observation.get["actual"] == observation.get["expected"]


def test_an_error_fails_the_query(spark):
    with assert_raises_with("geometric_mean failed", "of positive numbers"):
        evaluate_sql(spark, "geometric_mean(id) FROM facts")


def test_a_panic_under_try_does_not_affect_aggregation_buffers(spark):
    actual = evaluate_sql(spark, "total(try_panicking_quotient(id, v)) FROM facts")
    assert actual == evaluate_sql(spark, "sum(if(v = 0, NULL, id div v)) FROM facts")
