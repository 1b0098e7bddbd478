"""Equal arguments produce equal results, and volatile functions neither lose nor duplicate rows."""

import os
from pathlib import Path

import pytest
from pyspark import TaskContext
from pyspark.sql import functions as F

import sparkwasm
from support.queries import QUERY_ERRORS, collect_column, collect_rows, get_physical_plan, round_trip_parquet
from support.sessions import override_settings

pytestmark = [pytest.mark.every_spark, pytest.mark.usefixtures("probe")]

TEXT = "the quick brown fox jumps over the lazy dog and runs far away"
HASHING_CALLS = [
    "to_json(word_counts(text))",
    "join_distinct_words(text)",
    "join_around_static(text)",
    "hash_with_new_keys(length(text))",
]


@pytest.fixture(scope="module")
def texts(spark, tmp_path_factory):
    """1,000 equal strings. Dictionary encoding is off, so each row is a separate call."""
    with override_settings(spark, {"parquet.enable.dictionary": "false"}):
        return round_trip_parquet(
            spark, spark.range(1000).select("id", F.lit(TEXT).alias("text")), tmp_path_factory.mktemp("texts")
        )


@pytest.mark.parametrize("call", HASHING_CALLS)
def test_hash_collections_iterate_in_one_order(spark, texts, call):
    batch_frame, row_frame = texts.selectExpr(call), texts.repartition(4).selectExpr(call)
    driver_frame = spark.sql(f"SELECT {call.replace('text', repr(TEXT))}")
    assert (
        len({str(result) for frame in (batch_frame, row_frame, driver_frame) for result in collect_column(frame)}) == 1
    )


def test_a_self_join_on_a_string_from_a_set(texts):
    keyed = texts.selectExpr("id", "join_distinct_words(text) AS words")
    assert keyed.join(keyed.repartition(3), ["id", "words"]).count() == 1000


def test_a_new_instance_has_the_same_order(spark, build_guest):
    module = sparkwasm.load(build_guest("probe"))
    assert module.hash_with_new_keys(7) == module.hash_with_new_keys(7)
    assert [module.join_around_static(TEXT)] == collect_column(spark.sql(f"SELECT join_around_static('{TEXT}')"))


@pytest.mark.parametrize("adaptive", ["true", "false"])
@pytest.mark.parametrize(
    "query",
    [
        "(SELECT {0} t FROM range(10) DISTRIBUTE BY t) UNION ALL (SELECT {0} t FROM range(10) DISTRIBUTE BY t)",
        "SELECT explode(array((SELECT {0} FROM range(1)), (SELECT {0} FROM range(1))))",
        """SELECT /*+ BROADCAST(a, b) */ explode(array(a.t, b.t)) FROM range(5)
            JOIN (SELECT id, {0} t FROM range(5)) a USING (id) JOIN (SELECT id, {0} t FROM range(5)) b USING (id)""",
    ],
    ids=["shuffle", "subquery", "broadcast"],
)
def test_equal_subtrees_with_volatile_calls_are_not_merged(spark, query, adaptive):
    with override_settings(spark, {"spark.sql.adaptive.enabled": adaptive}):
        actual, expected = (collect_column(spark.sql(query.format(call))) for call in ("random_bigint()", "rand()"))
    assert len(set(actual)) == len(set(expected)) == len(expected)


def test_a_cte_with_a_volatile_call_is_evaluated_once(spark):
    query = "WITH c AS (SELECT {} t FROM range(10)) SELECT count(*) FROM c a JOIN c b USING (t)"
    assert (
        collect_column(spark.sql(query.format("random_bigint()")))
        == collect_column(spark.sql(query.format("rand()")))
        == [10]
    )


@pytest.mark.parametrize("engine", ["jvm", "python"])
def test_two_volatile_columns_are_not_merged(spark, build_guest, engine):
    module = sparkwasm.register(
        spark, build_guest("probe"), prefix=f"{engine}_", functions=["random_bigint"], engine=engine
    )
    first, second = (spark.range(10).select(module.random_bigint().alias("t")).repartition("t") for _ in range(2))
    assert len(set(collect_column(first.union(second)))) == 20


def test_a_volatile_column_hits_the_cache_after_reanalysis(spark, probe):
    call = probe.random_bigint()
    cached = spark.range(10).select(call).cache()
    assert collect_rows(spark.range(10).select(call)) == collect_rows(cached)
    assert "InMemoryTableScan" not in get_physical_plan(spark.range(10).select(probe.random_bigint()))
    cached.unpersist()


def read_while_losing_shuffle_files(frame, marker):
    """Deletes the executor's shuffle files once, after some tasks have read them and before the others do."""

    @F.udf("long")
    def delete_once(value):
        if TaskContext.get().partitionId() == 3 and not marker.exists():
            directories = map(Path, os.environ["SPARK_LOCAL_DIRS"].split(","))
            paths = [path for directory in directories for path in directory.glob("*/shuffle_*")]
            marker.write_text(str(len(paths)))
            for path in paths:
                path.unlink(missing_ok=True)
        return value

    return frame.select(delete_once.asNondeterministic()("id").alias("id"), "key")


@pytest.mark.parametrize("has_later_shuffle", [False, True])
def test_a_retried_stage_returns_correct_rows_or_fails(spark, tmp_path, has_later_shuffle):
    def collect_with_retry(key, marker):
        shuffled = spark.range(0, 1000, 1, 2).selectExpr("id", f"{key} AS key").repartition(8, "key")
        frame = read_while_losing_shuffle_files(shuffled, marker)
        return collect_rows(frame.repartition(2, "id") if has_later_shuffle else frame)

    expected = collect_with_retry("rand()", tmp_path / "rand")
    assert sorted(id for id, _ in expected) == list(range(1000))
    try:
        actual = collect_with_retry("random_bigint()", tmp_path / "random_bigint")
    except QUERY_ERRORS as error:
        # Spark cannot roll back a stage whose results it has already returned.
        if has_later_shuffle or "indeterminate" not in str(error):
            raise
    else:
        assert sorted(id for id, _ in actual) == list(range(1000))
        assert len({key for _, key in actual}) == 1000
    assert int((tmp_path / "random_bigint").read_text()) > 0
