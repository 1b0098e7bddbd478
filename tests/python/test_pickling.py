"""A loaded module is pickled for other processes, with its options."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import pyarrow as pa

import sparkwasm
from support.queries import collect_column


def test_a_pickle_holds_the_module_and_its_files(build_guest, tmp_path):
    (tmp_path / "table").write_bytes(b"\2")
    module = sparkwasm.load(
        build_guest("versioned"), prefix="p_", config={"key": "\1"}, files={"table": tmp_path / "table"}
    )
    pickled = pickle.dumps(module)
    (tmp_path / "table").unlink()
    assert pickle.loads(pickled).p_checksum(10) == 13


def test_a_file_may_be_bytes(build_guest):
    for contents in (b"\2", bytearray(b"\2"), memoryview(b"\2")):
        assert (
            sparkwasm.load(build_guest("versioned"), config={"key": "\1"}, files={"table": contents}).checksum(0) == 3
        )


def test_a_function_is_pickled_for_a_spawned_process(local_examples):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(local_examples.greet, ["Ada"])) == ["Hej, Ada!"]


def test_a_module_is_pickled_for_map_in_arrow(spark, local_examples):
    def square_batches(batches):
        for batch in batches:
            yield pa.record_batch([local_examples.square(batch["id"])], ["id"])

    assert collect_column(spark.range(0, 4, 1, 1).mapInArrow(square_batches, "id long")) == [0, 1, 4, 9]
