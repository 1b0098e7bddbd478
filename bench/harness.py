"""A Spark session with every implementation registered, and queries over Parquet files."""

import atexit
import functools
import math
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

import sparkwasm

from . import ROOT, data, timing
from .workloads import KEY, PATH, PATTERN, WORKLOADS, Workload

#: The large file contains this many copies of the small file's rows.
LARGE_FILE_COPIES = 16

#: Builds a single-row query over a table. Every implementation's query must return the same result.
Query = Callable[[DataFrame], DataFrame]


@functools.cache
def get_temporary_directory() -> Path:
    directory = tempfile.mkdtemp(prefix="sparkwasm-bench")
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return Path(directory)


@functools.cache
def get_spark() -> SparkSession:
    os.environ.update(PYSPARK_PYTHON=sys.executable, PYTHONPATH=f"{ROOT}{os.pathsep}{ROOT / 'python'}")
    settings: dict[str, Any] = {
        "spark.jars": ",".join(str(jar) for jar in (ROOT / "bench/baselines/target").glob("*.jar")),
        "spark.driver.memory": "4g",
        "spark.driver.host": "127.0.0.1",
        "spark.log.level": "ERROR",
        "spark.sql.shuffle.partitions": 1,
        "spark.sql.sources.parallelPartitionDiscovery.threshold": 10**6,
        "spark.sql.warehouse.dir": str(get_temporary_directory() / "warehouse"),
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
    }
    session = sparkwasm.configure(SparkSession.builder.master("local[1]").config(map=settings)).getOrCreate()
    jvm: Any = session._jvm
    jvm.baselines.Baselines.register(session._jsparkSession, PATTERN, PATH, KEY)
    session.conf.set("spark.sparkwasm.module.crypto.config.key", KEY)
    return session


@functools.cache
def register_workloads() -> None:
    """Registers each function `f` as `f`, `class_f`, `engine_f`, `arrow_f` and `python_f`."""
    for module in {workload.module for workload in WORKLOADS}:
        sparkwasm.register(get_spark(), f"builtin:{module}", config={"key": KEY})
    for workload in WORKLOADS:
        reference, name = f"builtin:{workload.module}", workload.function
        get_spark().udf.registerJavaFunction(f"class_{name}", f"wasm.builtin.{workload.module}.{name}")
        sparkwasm.register(
            get_spark(), reference, prefix="engine_", functions=[name], config={"key": KEY}, engine="python"
        )
        get_spark().udf.register(f"python_{name}", F.udf(_propagate_nulls(workload.per_row), workload.returns))
        get_spark().udf.register(f"arrow_{name}", _create_arrow_udf(workload))


def build_module(crate: str) -> str:
    command = [
        sys.executable,
        "-m",
        "sparkwasm",
        "build",
        str(ROOT / crate),
        "--output",
        str(get_temporary_directory()),
    ]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1]


@functools.cache
def get_table(make_row: data.MakeRow, row_count: int, input_variant: data.InputVariant) -> pa.Table:
    return data.generate_table(make_row, row_count, input_variant)


class ParquetDataset:
    """One table as Parquet files, repeated as often as an implementation needs to fill a sample."""

    def __init__(self, row_count: int, write: Callable[[int, Path], object]) -> None:
        """`write(copies, path)` writes that many copies of the rows to one file."""
        self.row_count = row_count
        self.directory = Path(tempfile.mkdtemp(dir=get_temporary_directory()))
        self.frames: dict[tuple[int, int], DataFrame] = {}
        for copies in (1, LARGE_FILE_COPIES):
            write(copies, self.directory / f"{copies}.parquet")

    @classmethod
    def from_table(cls, table: pa.Table, use_dictionary: bool = False) -> "ParquetDataset":
        def write(copies: int, path: Path) -> None:
            row_group_size = min(len(table) * copies, len(table) * (128 << 20) // table.nbytes)
            # Spark's writer falls back to plain encoding when a dictionary saves no space, as for these columns.
            dictionary_columns = True if use_dictionary else ["k"]
            pq.write_table(
                pa.concat_tables([table] * copies),
                path,
                row_group_size=row_group_size,
                use_dictionary=dictionary_columns,
            )

        return cls(len(table), write)

    @classmethod
    def from_frame(cls, frame: DataFrame, row_count: int) -> "ParquetDataset":
        def write(copies: int, path: Path) -> None:
            source = frame if copies == 1 else get_spark().read.parquet(str(path.with_stem("1")))
            repeated = functools.reduce(lambda a, b: a.union(b), [source] * copies).coalesce(1)
            repeated.write.option("parquet.enable.dictionary", False).parquet(f"{path}.parts")
            next(Path(f"{path}.parts").glob("*.parquet")).rename(path)

        return cls(row_count, write)

    def read(self, units: int) -> tuple[DataFrame, int]:
        copies, file_count = (
            (LARGE_FILE_COPIES, math.ceil(units / LARGE_FILE_COPIES)) if units >= 2 * LARGE_FILE_COPIES else (1, units)
        )
        if (copies, file_count) not in self.frames:
            link_directory = self.directory / f"{copies}x{file_count}"
            link_directory.mkdir()
            for index in range(file_count):
                (link_directory / f"{index}.parquet").hardlink_to(self.directory / f"{copies}.parquet")
            self.frames[copies, file_count] = get_spark().read.parquet(str(link_directory))
        return self.frames[copies, file_count], self.row_count * copies * file_count

    def measure_queries(self, queries: Mapping[str, Query], seconds: float = timing.SAMPLE_SECONDS) -> dict[str, float]:
        def create_implementation(query: Query) -> timing.Implementation:
            def run_query(units: int) -> int:
                frame, row_count = self.read(units)
                query(frame).collect()
                return row_count

            return run_query

        return timing.measure_nanoseconds_per_row(
            {name: create_implementation(query) for name, query in queries.items()}, seconds
        )

    def assert_same_results(self, queries: Mapping[str, Query], tolerance: Mapping[str, float] | None = None) -> None:
        results = {name: query(self.read(1)[0]).collect()[0] for name, query in queries.items()}
        expected = next(iter(results.values()))
        for name, result in results.items():
            relative_tolerance = (tolerance or {}).get(name, 1e-6)
            for expected_value, actual_value in zip(expected, result, strict=True):
                if not (
                    math.isclose(expected_value, actual_value, rel_tol=relative_tolerance)
                    if isinstance(expected_value, float)
                    else expected_value == actual_value
                ):
                    raise AssertionError(f"{name} returned {result}, not {expected}")


def create_select_query(*expressions: str) -> Query:
    return lambda frame: frame.selectExpr(*expressions)


def add_broadcast_join(query: Query) -> Query:
    keys = F.broadcast(get_spark().range(1000).selectExpr("int(id) AS k"))
    return lambda frame: query(frame.join(keys, "k"))


def get_consuming_aggregate(expression: str, return_type: str) -> str:
    """Returns the cheapest aggregate that forces evaluation of `expression` for each row."""
    if return_type in ("string", "binary"):
        return f"sum(octet_length({expression}))"
    if return_type.startswith(("array", "map")):
        return f"sum(size({expression}))"
    return f"bit_xor({expression})" if return_type == "bigint" else f"sum({expression})"


def get_checksum_aggregates(expression: str, return_type: str) -> tuple[str, str]:
    """Returns aggregates whose results differ if the values of `expression` differ."""
    return f"count({expression})", f"sum({expression})" if return_type == "double" else f"sum(hash({expression}))"


def _propagate_nulls(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda first, *rest: None if first is None else function(first, *rest)


def _create_arrow_udf(workload: Workload) -> Any:
    per_row, vectorised = workload.per_row, workload.vectorised
    returns = {"string": pa.string(), "bigint": pa.int64()}.get(workload.returns)

    def call(*columns: pa.Array) -> pa.Array:
        if vectorised:
            return vectorised(*columns)
        rows = zip(*(column.to_pylist() for column in columns), strict=True)
        return pa.array([None if row[0] is None else per_row(*row) for row in rows], returns)

    return F.arrow_udf(call, workload.returns)
