"""An aggregate over no rows returns `finish` of a new state. Spark's `count` provides the expected values."""

import pytest
from pyspark.sql import functions as F

from support.queries import collect_rows

pytestmark = [pytest.mark.every_spark, pytest.mark.usefixtures("probe", "cells")]

QUERIES = {
    "correlated subquery": "SELECT id, (SELECT {}(v) FROM cells WHERE g = id) FROM range(4)",
    "subquery in a filter": "SELECT id FROM range(4) WHERE (SELECT {}(v) FROM cells WHERE g = id) = 0",
    "lateral subquery": "SELECT id, n FROM range(4), LATERAL (SELECT {}(v) AS n FROM cells WHERE g = id)",
    "two DISTINCTs": "SELECT {}(v), count(DISTINCT g), count(DISTINCT name) FROM cells WHERE v < 0",
    "DISTINCT with FILTER": "SELECT {}(v), count(DISTINCT g) FILTER (WHERE v > 1) FROM cells WHERE v < 0",
    "DISTINCT of a constant": "SELECT {}(v), count(DISTINCT 1) FROM cells WHERE v < 0",
    "its own DISTINCT": "SELECT {0}(DISTINCT v), {0}(DISTINCT g), {0}(v) FROM cells WHERE v < 0",
    "PIVOT with a string": "SELECT * FROM cells PIVOT ({}(v) AS n, max(name) AS last FOR g IN (0, 1, 9))",
}


@pytest.fixture(scope="module")
def cells(spark):
    frame = spark.range(0, 6, 1, 2).selectExpr("id % 2 AS g", "nullif(id, 2) AS v", "string(id) AS name")
    frame.createOrReplaceTempView("cells")
    return frame


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_no_rows_count_as_zero(spark, query):
    expected = sorted(collect_rows(spark.sql(query.format("count"))))
    assert any(0 in row for row in expected) or expected == [(2,), (3,)]
    assert sorted(collect_rows(spark.sql(query.format("count_values")))) == expected


@pytest.mark.parametrize("condition", ["g = 0", "g = 1", "g = 9"])
def test_a_null_result_is_distinct_from_an_empty_group(spark, condition):
    query = f"SELECT {{}}, count(DISTINCT v), count(DISTINCT name) FROM cells WHERE {condition}"
    expected = collect_rows(spark.sql(query.format("nullif(count(v), 3)")))
    assert collect_rows(spark.sql(query.format("count_unless_three(v)"))) == expected


def test_a_null_result_is_preserved_in_a_session_without_registrations(spark):
    query = "SELECT count_unless_three(v), count(DISTINCT v), count(DISTINCT name) FROM cells WHERE g = 1"
    spark.sql(query).createOrReplaceGlobalTempView("counted_cells")
    assert collect_rows(spark.newSession().table("global_temp.counted_cells")) == [(None, 3, 3)]


def test_pivot_passes_an_option_parameter_only_the_rows_of_its_cell(probe, cells):
    def build_pivot(count):
        return cells.groupBy().pivot("g", [0, 1, 9]).agg(count.alias("n"), F.max("name").alias("last"))

    assert (
        collect_rows(build_pivot(probe.count_rows("v")))
        == collect_rows(build_pivot(F.count(F.lit(1))))
        == [(3, "4", 3, "5", 0, None)]
    )


def test_a_column_name_contains_only_the_declared_arguments(spark):
    frame = spark.sql("SELECT count_values(v), count_values(DISTINCT g) FROM cells")
    assert frame.columns == ["count_values(v)", "count_values(DISTINCT g)"]
