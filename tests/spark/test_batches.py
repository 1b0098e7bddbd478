"""Which plans use the batch path, and that it does not change results."""

import pytest
from pyspark.sql.functions import broadcast, lit

import sparkwasm
from sandbox.log import wait_for_log
from support.outcomes import walk_plan
from support.queries import (
    assert_raises_with,
    collect_column,
    collect_rows,
    get_metric,
    get_physical_plan,
    round_trip_parquet,
)
from support.sessions import override_settings, read_executor_log

pytestmark = [pytest.mark.every_spark, pytest.mark.usefixtures("probe", "examples")]

ROW_COUNT = 20_000


@pytest.fixture(scope="module")
def table(spark):
    columns = [
        "id",
        "nullif(id % 50, 7) AS few",
        "nullif(concat('é', id), 'é9') AS text",
        "nullif(string(id % 300), '3') AS tag",
    ]
    return spark.range(0, ROW_COUNT, 1, 1).selectExpr(*columns)


@pytest.fixture(scope="module")
def parquet_table(spark, table, tmp_path_factory):
    return round_trip_parquet(spark, table, tmp_path_factory.mktemp("batches"))


def is_batched(frame):
    return "WasmBatch" in get_physical_plan(frame)


@pytest.mark.parametrize("source", ["parquet", "orc", "parquet, version 2"])
def test_scans_are_batched_with_the_same_results(spark, table, tmp_path, source):
    file_format = source.split(",")[0]
    table.write.format(file_format).mode("overwrite").save(str(tmp_path))
    with override_settings(spark, {"spark.sql.sources.useV1SourceList": ""} if "2" in source else {}):
        frame = spark.read.format(file_format).load(str(tmp_path))
        actual = frame.where("square(few) <> 4").selectExpr("square(few)", "id")
        assert is_batched(actual)
        assert collect_rows(actual) == collect_rows(table.where("few * few <> 4").selectExpr("few * few", "id"))
        actual = frame.selectExpr(
            "concat_strings(text, tag)", "concat_strings(tag, '!')", "split_last_digit(few)", "same_double(id)"
        )
        expected = ["concat(text, tag)", "concat(tag, '!')", "nvl2(few, (few div 10, few % 10), NULL)", "double(id)"]
        assert is_batched(actual)
        assert collect_rows(actual) == collect_rows(table.selectExpr(*expected))


def test_a_cached_table_is_batched(table):
    cached = table.select("id").cache()
    frame = cached.selectExpr("sum(add_one(id))")
    assert collect_column(frame) == [ROW_COUNT * (ROW_COUNT + 1) // 2]
    assert is_batched(frame)
    cached.unpersist()


def test_only_always_evaluated_calls_are_batched(spark, parquet_table):
    assert is_batched(parquet_table.selectExpr("sum(square(id))"))
    assert is_batched(parquet_table.selectExpr("id + square(id)"))
    assert not is_batched(parquet_table.selectExpr("if(id > 5, square(id), 0)"))
    assert not is_batched(parquet_table.where("id % 100 = 0").selectExpr("square(id)"))
    assert not is_batched(parquet_table.selectExpr("first(square(id))"))
    assert not is_batched(parquet_table.repartition(2).selectExpr("square(id)"))
    with override_settings(spark, {"spark.sparkwasm.batch": "false"}):
        assert not is_batched(parquet_table.selectExpr("square(id)"))


def test_a_dictionary_value_is_computed_once(spark, parquet_table):
    assert (
        get_metric(spark, "concat_strings rows", parquet_table.selectExpr("max(concat_strings(tag, '!'))").collect)
        == 300
    )


def test_a_dictionary_value_that_no_row_uses_is_not_computed(spark, parquet_table):
    assert collect_column(parquet_table.selectExpr("quotient(90, few)").where("id = 45")) == [2]
    assert (
        get_metric(spark, "concat_strings rows", parquet_table.selectExpr("concat_strings(tag, '!')").limit(1).collect)
        < 300
    )


def test_few_results_are_computed_for_rows_that_a_join_drops(spark, parquet_table):
    join_keys = broadcast(spark.range(0, ROW_COUNT, 100))
    frame = parquet_table.selectExpr("id", "square(id) AS square").join(join_keys, "id").selectExpr("sum(square)")
    assert is_batched(frame)
    assert get_metric(spark, "square rows", frame.collect) < 2 * ROW_COUNT // 100
    assert collect_column(frame) == [sum(n * n for n in range(0, ROW_COUNT, 100))]


def test_a_failed_batch_is_replayed_row_by_row(spark, tmp_path):
    frame = round_trip_parquet(spark, spark.range(9000).selectExpr("5000 - id AS d"), tmp_path)
    for function in ("quotient", "panicking_quotient"):
        calls = frame.selectExpr(f"{function}(5000, d)")
        assert is_batched(calls)
        assert collect_column(calls.limit(5000)) == [5000 // d for d in range(5000, 0, -1)]
        with assert_raises_with("by zero"):
            calls.limit(5001).collect()


def count_batched_rows(frame):
    """Runs `frame`, and returns the counts of rows evaluated in batches and evaluated row by row."""
    frame.collect()
    (operator,) = [node for node, name in walk_plan(frame._jdf.queryExecution().executedPlan()) if name == "WasmBatch"]
    return [operator.metrics().apply(name).value() for name in ("numBatchedRows", "numFallbackRows")]


def test_a_metric_counts_the_batched_rows(parquet_table):
    assert count_batched_rows(parquet_table.selectExpr("sum(square(id))")) == [ROW_COUNT, 0]


def test_a_fallback_to_rows_is_counted_and_logged_once(spark, tmp_path):
    spark.range(0, ROW_COUNT, 1, 4).selectExpr("id % 1000 AS id").write.mode("overwrite").parquet(str(tmp_path))
    frame = spark.read.parquet(str(tmp_path))
    log_offset = len(read_executor_log())
    spark.sparkContext.setLogLevel("WARN")
    try:
        # Row by row, the NULL operand short-circuits the zero divisors. A batch evaluates them and fails.
        batched_count, fallback_count = count_batched_rows(frame.selectExpr("sum(nullif(id, 0) + quotient(1000, id))"))
        log = wait_for_log("falls back to one call for each row", log_offset)
    finally:
        spark.sparkContext.setLogLevel("OFF")
    assert (batched_count + fallback_count, fallback_count > ROW_COUNT / 2) == (ROW_COUNT, True)
    (line,) = [line for line in log.splitlines() if "falls back" in line]
    assert "quotient[probe@" in line
    assert "division by zero" in line


def test_a_running_session_without_the_extension_is_batched(spark_without_extension, build_guest, parquet_table):
    sparkwasm.register(spark_without_extension, build_guest("probe"))
    frame = spark_without_extension.read.parquet(*parquet_table.inputFiles()).selectExpr("sum(quotient(id, 1))")
    assert is_batched(frame)
    assert count_batched_rows(frame) == [ROW_COUNT, 0]


def test_large_values_are_batched_within_the_memory_limit(spark, build_guest, tmp_path):
    module = sparkwasm.register(spark, build_guest("probe"), prefix="low_memory_", memory="16m")
    frame = spark.range(0, 60, 1, 1).selectExpr(
        "int(id) + 300000 AS size", "binary(repeat(string(id + 10), 500000)) AS bytes"
    )
    frame = round_trip_parquet(spark, frame, tmp_path)
    totals = frame.selectExpr("sum(low_memory_byte_count(bytes))", "sum(length(low_memory_repeat_string('abc', size)))")
    assert collect_rows(totals) == [(60_000_000, 3 * sum(range(300_000, 300_060)))]
    lengths = frame.select(module.repeat_string(lit("abc"), "size").substr(1, 1), module.byte_count("bytes"))
    assert is_batched(lengths)
    assert get_metric(spark, "low_memory_byte_count peak", lengths.collect) < 12_000


def test_a_column_missing_from_a_file_is_null(spark, tmp_path):
    round_trip_parquet(spark, spark.range(100), tmp_path)
    frame = spark.read.schema("id long, number long, text string, floats array<float>").parquet(str(tmp_path))
    assert set(collect_rows(frame.selectExpr("square(number)", "concat_strings(text, '')", "same_floats(floats)"))) == {
        (None,) * 3
    }
