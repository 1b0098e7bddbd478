"""Structured Streaming, in the shared session."""

import contextlib
import itertools
import json

import pytest

import sparkwasm
from support.queries import collect_rows

VERSION_1, VERSION_2 = "version #1", "version #2"


class FileStream:
    """A stream of ids, read from JSON files in a directory."""

    def __init__(self, spark, directory):
        self._directory = directory
        self._file_numbers = itertools.count()
        (directory / "input").mkdir()
        self.frame = spark.readStream.schema("id bigint").json(str(directory / "input"))

    @contextlib.contextmanager
    def start_query(self, writer):
        """Starts a query, or restarts it from its checkpoint. Yields a function that processes one micro-batch."""
        query = writer.option("checkpointLocation", str(self._directory / "checkpoint")).start()

        def process_batch(*ids):
            temporary_path = self._directory / "pending.tmp"
            temporary_path.write_text("\n".join(json.dumps({"id": row_id}) for row_id in ids))
            temporary_path.rename(self._directory / "input" / f"{next(self._file_numbers)}.json")
            query.processAllAvailable()

        try:
            yield process_batch
        finally:
            query.stop()


@pytest.fixture
def stream(spark, tmp_path):
    return FileStream(spark, tmp_path)


def test_a_query_keeps_its_version_until_it_is_restarted(spark, stream, versions, tmp_path):
    def create_writer():
        return stream.frame.selectExpr("id", "get_version(id) AS module_version").writeStream.option(
            "path", str(tmp_path / "out")
        )

    sparkwasm.register(spark, versions.write_file(1))
    with stream.start_query(create_writer()) as process_batch:
        process_batch(0)
        sparkwasm.register(spark, versions.write_file(2))
        spark._jvm.System.gc()
        process_batch(1)
    with stream.start_query(create_writer()) as process_batch:
        process_batch(2)
    assert sorted(collect_rows(spark.read.parquet(str(tmp_path / "out")))) == [
        (0, VERSION_1),
        (1, VERSION_1),
        (2, VERSION_2),
    ]


@pytest.mark.every_spark
def test_foreach_batch_can_register_a_new_version(spark, stream, versions, tmp_path):
    module_path = tmp_path / "versioned.wasm"
    sparkwasm.upload(spark, versions.write_file(1), module_path)
    initial_module = sparkwasm.register(spark, module_path)
    results = []

    def handle_batch(batch, _batch_id):
        current_module = sparkwasm.register(batch.sparkSession, module_path)
        results.extend(
            collect_rows(
                batch.select(initial_module.get_version("id"), current_module.get_version("id"), "id").selectExpr(
                    "*", "get_version(id)"
                )
            )
        )

    with stream.start_query(stream.frame.writeStream.foreachBatch(handle_batch)) as process_batch:
        process_batch(0)
        sparkwasm.upload(spark, versions.write_file(2), module_path)
        process_batch(1)
    assert results == [(VERSION_1, VERSION_1, 0, VERSION_1), (VERSION_1, VERSION_2, 1, VERSION_2)]


def test_an_aggregate_keeps_its_state_across_batches_and_a_restart(spark, stream, probe):
    def create_writer():
        totals = stream.frame.selectExpr("id", "id % 2 AS parity").groupBy("parity").agg(probe.total("id"))
        return totals.writeStream.format("memory").queryName("totals").outputMode("complete")

    with stream.start_query(create_writer()) as process_batch:
        process_batch(1, 2, 3)
        process_batch(10, 11)
        assert dict(collect_rows(spark.table("totals"))) == {0: 2 + 10, 1: 1 + 3 + 11}
    with stream.start_query(create_writer()) as process_batch:
        process_batch(100)
        assert dict(collect_rows(spark.table("totals"))) == {0: 2 + 10 + 100, 1: 1 + 3 + 11}
