"""Streaming checkpoints of aggregates. Spark 3.5 wrote the frozen ones, after one batch of `sum_of_squares`."""

import shutil
from pathlib import Path

import pytest
from pyspark.errors import StreamingQueryException

import sparkwasm
from support.queries import collect_column

pytestmark = pytest.mark.every_spark

RELEASED = Path(__file__).parent / "released"


def run_one_batch(spark, checkpoint, function_name, argument="value"):
    """The batches have the values 0 to 2, 3 to 5, and so on. Returns the aggregate of all so far."""
    values = spark.readStream.format("rate-micro-batch").option("rowsPerBatch", 3).option("numPartitions", 1).load()
    results = []
    writer = values.selectExpr(f"{function_name}({argument})").writeStream.outputMode("complete")
    writer = writer.foreachBatch(lambda batch, _: results.extend(collect_column(batch)))
    writer.option("checkpointLocation", str(checkpoint)).trigger(once=True).start().awaitTermination()
    return results


@pytest.fixture(scope="module", autouse=True)
def _register_modules(spark, probe):
    for prefix, name in [("v1_", "v0_1.wasm"), ("v2_", "contract_1_1.wasm")]:
        sparkwasm.register(spark, RELEASED / name, prefix=prefix, functions=["sum_of_squares"])


@pytest.mark.parametrize("name", ["checkpoint_without_header", "checkpoint_format_1"])
def test_a_frozen_checkpoint_opens_under_any_prefix(spark, tmp_path, name):
    shutil.copytree(RELEASED / name, tmp_path / name)
    assert run_one_batch(spark, tmp_path / name, "v1_sum_of_squares") == [sum(n * n for n in range(6))]


@pytest.mark.parametrize(
    ("name", "function_name", "expected_error"),
    [
        ("checkpoint_format_1", "total", "`total` cannot read a stored state of version 1 of `sum_of_squares`"),
        ("checkpoint_format_1", "v2_sum_of_squares", "version 2 of .* of version 1 of `sum_of_squares`"),
        ("checkpoint_without_header", "v2_sum_of_squares", "version 2 of .* a stored state of version 1;"),
    ],
)
def test_another_function_or_version_is_rejected_and_the_state_is_kept(
    spark, tmp_path, name, function_name, expected_error
):
    shutil.copytree(RELEASED / name, tmp_path / name)
    with pytest.raises(StreamingQueryException, match=expected_error):
        run_one_batch(spark, tmp_path / name, function_name)
    assert run_one_batch(spark, tmp_path / name, "v1_sum_of_squares") == [55]


def test_another_overload_is_rejected(spark, tmp_path):
    assert run_one_batch(spark, tmp_path, "overloaded_total") == [3]
    with pytest.raises(StreamingQueryException, match=r"a stored state of its overload for \(BIGINT\)"):
        run_one_batch(spark, tmp_path, "overloaded_total", "double(value)")


def test_a_later_version_reads_its_own_checkpoint(spark, tmp_path):
    assert [run_one_batch(spark, tmp_path, "v2_sum_of_squares") for _ in range(2)] == [[5], [55]]
