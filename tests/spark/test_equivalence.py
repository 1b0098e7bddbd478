"""A wasm call does not change a query's outcome. The expected outcome is that of the query with `+ 1` instead."""

import re

import pytest
from pyspark.sql import Observation
from pyspark.sql import functions as F

from support.outcomes import run_query, walk_plan
from support.queries import collect_column, collect_rows, get_physical_plan
from support.sessions import override_settings

pytestmark = [pytest.mark.every_spark, pytest.mark.usefixtures("probe", "examples", "tables", "adaptive")]


@pytest.fixture(params=["true", "false"], ids=["AQE", "no AQE"])
def adaptive(request, spark):
    with override_settings(spark, {"spark.sql.adaptive.enabled": request.param}):
        yield


@pytest.fixture(scope="module")
def tables(spark, tmp_path_factory):
    directory = tmp_path_factory.mktemp("equivalence")
    source = spark.range(0, 1000, 1, 1).selectExpr("id", "id % 4 AS k", "struct(id % 3 AS x, id AS y, 'z' AS z) AS s")
    writers = {
        "first_table": source.write,
        "second_table": source.write,
        "one_bucket_table": source.write.bucketBy(1, "id"),
        "partitioned_table": source.write.partitionBy("k"),
    }
    for name, writer in writers.items():
        writer.mode("overwrite").option("path", str(directory / name)).saveAsTable(name)


def substitute_builtin(sql):
    """Replaces `add_one[x]` by `x + 1`."""
    return re.sub(r"add_one\[(.*?)]", r"(\1 + 1)", sql)


def substitute_wasm_call(sql):
    return re.sub(r"add_one\[(.*?)]", r"add_one(\1)", sql)


#: Each query with its expected row count, or None if it fails.
QUERIES = {
    "HAVING": ("SELECT id, count(*) FROM range(1000) GROUP BY id HAVING add_one[count(*)] > 1", 1000),
    "a union below a broadcast join": (
        """SELECT /*+ BROADCAST(b) */ add_one[a.id]
        FROM (SELECT id FROM first_table UNION ALL SELECT id FROM second_table) a JOIN range(1000) b ON a.id = b.id""",
        2000,
    ),
    "an error above a limit": (
        "SELECT max(1 div (n - 50)) FROM (SELECT add_one[id] n FROM range(0, 5000, 1, 1) LIMIT 50)",
        None,
    ),
    "an error in a group that HAVING drops": (
        "SELECT k, 100 div sum(k) FROM first_table GROUP BY k HAVING add_one[sum(k)] > 1",
        3,
    ),
    "bucketing that does not help": ("SELECT k, sum(add_one[id]) FROM one_bucket_table GROUP BY k", 4),
    "a filter on a call of a partition column": (
        "SELECT id FROM (SELECT id, add_one[k] n FROM partitioned_table) WHERE n % 4 = 0",
        250,
    ),
    "an inferred null check": ("SELECT id FROM first_table WHERE add_one[id] % 2 = 0", 500),
}


@pytest.mark.parametrize(("sql", "row_count"), QUERIES.values(), ids=QUERIES)
def test_rows_errors_exchanges_and_scans(spark, sql, row_count):
    expected = run_query(spark, substitute_builtin(sql))
    assert (expected.rows and expected.rows.total()) == row_count
    assert run_query(spark, substitute_wasm_call(sql)) == expected


def test_dynamic_partition_pruning_by_an_aggregate_of_a_call(spark):
    sql = """SELECT /*+ BROADCAST(b) */ a.id, b.total FROM partitioned_table a
        JOIN (SELECT k, sum(add_one[id]) total FROM first_table WHERE id % 4 = 1 GROUP BY k) b ON a.k = b.k"""
    expected = run_query(spark, substitute_builtin(sql))
    assert [scan[-1] for scan in expected.scans if "partitioned_table" in scan[0]] == ["files: 1"]
    assert run_query(spark, substitute_wasm_call(sql)) == expected


def test_a_requested_partitioning_is_preserved(spark):
    def count_partitions(expression):
        joined = spark.table("first_table").hint("merge").join(spark.table("second_table").select("id"), "id")
        with override_settings(spark, {"spark.sql.shuffle.partitions": "4"}):
            return joined.repartition(4, "id").selectExpr(expression).rdd.getNumPartitions()

    assert count_partitions("add_one(id)") == count_partitions("id + 1") == 4


def test_a_cache_that_is_partitioned_by_a_call_keeps_its_partitioning(spark):
    def count_groups(expression):
        cached = spark.range(100).repartition(4, F.expr(expression)).cache()
        cached.count()
        keys = cached.selectExpr(f"{expression} AS y")
        counts = sorted(collect_rows(keys.union(keys).groupBy("y").count()))
        cached.unpersist()
        return counts

    assert count_groups("add_one(id)") == count_groups("id + 1") == [(y, 2) for y in range(1, 101)]


@pytest.mark.parametrize("source", ["range(0, 1000, 1, 1)", "first_table"])
def test_observed_metrics_under_a_limit(spark, source):
    def count_observed_rows(expression):
        observation = Observation()
        observed = spark.sql(f"SELECT id FROM {source}").observe(observation, F.count("*").alias("rows"))
        observed.selectExpr(expression).limit(10).collect()
        return observation.get["rows"]

    assert count_observed_rows("add_one(id)") == count_observed_rows("id + 1") == 10


def test_a_limit_reads_as_few_input_rows_as_with_a_builtin(spark):
    def count_input_rows(sql):
        frame = spark.sql(sql)
        assert collect_column(frame) == list(range(1, 11))
        (source,) = [node for node, name in walk_plan(frame._jdf.queryExecution().executedPlan()) if name == "Range"]
        return source.metrics().apply("numOutputRows").value()

    sql = "SELECT add_one[id] FROM range(0, 2000000000, 1, 1) WHERE id % 1000000000 < 12 LIMIT 10"
    assert count_input_rows(substitute_wasm_call(sql)) == count_input_rows(substitute_builtin(sql)) < 2000


@pytest.mark.parametrize("columns", ["n", "n, s.y"])
def test_a_table_function_prunes_nested_columns(spark, columns):
    sql = f"SELECT {columns} FROM first_table LATERAL VIEW {{}} AS n"
    expected = run_query(spark, sql.format("explode(slice(array(0L, 1L), 1, int(s.x)))"))
    assert not any("z:" in scan[1] for scan in expected.scans)
    assert run_query(spark, sql.format("count_to(s.x)")) == expected


@pytest.mark.parametrize("columns", ["q, n", "sum(q * n)"])
def test_a_table_function_evaluates_the_columns_that_explode_does(spark, columns):
    sql = f"SELECT {columns} FROM (SELECT 6 div k AS q, k FROM first_table) LATERAL VIEW {{}} AS n"
    expected = run_query(spark, sql.format("explode(slice(array(0L, 1L, 2L), 1, int(k)))"))
    assert run_query(spark, sql.format("count_to(k)")) == expected


def test_an_aggregate_evaluates_no_result_of_a_group_that_having_drops(spark):
    sql = "SELECT k, 1000 div {0}(k) FROM first_table GROUP BY k HAVING {0}(k) > 0"
    assert (
        sorted(collect_rows(spark.sql(sql.format("total")))) == sorted(collect_rows(spark.sql(sql.format("sum")))) != []
    )


def test_equal_aggregations_share_an_exchange(spark):
    sql = "SELECT k, {0}(id) FROM first_table GROUP BY k UNION ALL SELECT k, {0}(id) + 1 FROM first_table GROUP BY k"
    expected = run_query(spark, sql.format("sum"))
    assert "ReusedExchange" in expected.exchanges
    assert run_query(spark, sql.format("total")) == expected


def test_many_batched_calls_keep_a_projection_in_generated_code(spark):
    # Without whole-stage codegen, the projection would divide by zero in rows that the join drops.
    calls = ", ".join(f"quotient(id, {divisor}) AS c{divisor}" for divisor in range(1, 61))
    source = f"SELECT k, 6 div k AS q, {calls} FROM first_table"
    frame = spark.sql(f"SELECT /*+ BROADCAST(b) */ a.* FROM ({source}) a LEFT ANTI JOIN range(1) b ON a.k + 0 = b.id")
    assert {row.q for row in frame.collect()} == {2, 3, 6}
    assert "WasmBatch" in get_physical_plan(frame)
