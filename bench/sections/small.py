"""Small queries, start-up latency, and the overhead of panics and metrics."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame
from tests.support.queries import get_metric

import sparkwasm
from sparkwasm import assets

from .. import data, harness, report, timing


def measure_milliseconds(
    *actions: Callable[[], object], sample_count: int = timing.SAMPLE_COUNT, warm_up_count: int = 1
) -> list[float]:
    """Returns the median time of each action, from interleaved samples."""
    samples: list[list[float]] = [[] for _ in actions]
    for _ in range(warm_up_count + sample_count):
        for timings, action in zip(samples, actions, strict=True):
            start = time.perf_counter()
            action()
            timings.append(1000 * (time.perf_counter() - start))
    return [statistics.median(timings[warm_up_count:]) for timings in samples]


def write_unique_copy(module: bytes) -> Path:
    """Writes `module` with a unique custom section, so that its hash is new and it must be compiled."""
    path = harness.get_temporary_directory() / "unseen.wasm"
    path.write_bytes(module + b"\x00\x0a\x01x" + time.time_ns().to_bytes(8, "little"))
    return path


def format_size(module: bytes) -> str:
    return f"{len(module) / 1e6:.1f} MB"


def get_task_size(call: str) -> int:
    jvm: Any = harness.get_spark()._jvm
    stage = harness.get_spark().range(1).selectExpr(call)._jdf.queryExecution().toRdd()
    serializer = jvm.org.apache.spark.serializer.JavaSerializer(jvm.org.apache.spark.SparkConf()).newInstance()
    return int(serializer.serialize(stage, jvm.scala.reflect.ClassTag.AnyRef()).limit())


def run_section() -> str:
    spark = harness.get_spark()
    harness.register_workloads()
    sparkwasm.register(spark, harness.build_module("tests/guests/probe"))
    sparkwasm.register(spark, "builtin:web")
    web_module = assets.read_builtin("web")
    workload_module = Path(harness.build_module("bench/native")).read_bytes()

    def create_query_action(expression: str, row_count: int = 1000) -> Callable[[], object]:
        return lambda: spark.range(row_count).selectExpr(f"max({expression})").collect()

    def create_first_result_action(
        get_module_path: Callable[[], Path], function: str = "initials"
    ) -> Callable[[], object]:
        return lambda: (
            sparkwasm.register(spark, get_module_path(), prefix="new_"),
            create_query_action(f"new_{function}(concat(id, '.org'))")(),
        )

    cold_ms, large_module_ms, baseline_ms = measure_milliseconds(
        create_first_result_action(lambda: write_unique_copy(workload_module)),
        create_first_result_action(lambda: write_unique_copy(web_module), "registered_domain"),
        create_query_action("concat(id, '.org')"),
    )
    compiled_module = write_unique_copy(workload_module)
    warm_ms, warm_baseline_ms = measure_milliseconds(
        create_first_result_action(lambda: compiled_module),
        create_query_action("concat(id, '.org')"),
        sample_count=15,
        warm_up_count=10,
    )
    wasm_ms, scala_ms = measure_milliseconds(
        create_query_action("add_one(int(id))"),
        create_query_action("scala_add_one(int(id))"),
        sample_count=15,
        warm_up_count=10,
    )

    dataset = harness.ParquetDataset.from_table(
        harness.get_table(data.generate_integer_row, 1_000_000, data.InputVariant())
    )
    rows = dataset.read(1)[0].selectExpr("bigint(x) AS x")
    frames = {}
    for name, divisor in {"no_panics": "x % 100 + 1", "panicking": "x % 100"}.items():
        rows.selectExpr("x", f"{divisor} AS d").write.mode("overwrite").parquet(
            str(harness.get_temporary_directory() / name)
        )
        frames[name] = spark.read.parquet(str(harness.get_temporary_directory() / name))
    no_panic_ms, panic_ms = measure_milliseconds(
        *(
            lambda frame=frame: frame.selectExpr("sum(try_panicking_quotient(x, d))").collect()
            for frame in frames.values()
        ),
        sample_count=15,
        warm_up_count=10,
    )

    def create_metrics_query(setting: str) -> harness.Query:
        def query(frame: DataFrame) -> DataFrame:
            spark.conf.set("spark.sparkwasm.metrics", setting)
            return frame.selectExpr("sum(jaro_winkler(a, b))")

        return query

    name_dataset = harness.ParquetDataset.from_table(
        harness.get_table(data.generate_name_row, 100_000, data.InputVariant())
    )
    metrics = name_dataset.measure_queries({setting: create_metrics_query(setting) for setting in ("false", "true")})
    peak_kib = get_metric(spark, "jaro_winkler peak", create_metrics_query("true")(name_dataset.read(4)[0]).collect)
    return report.format_table(
        ["Small work", "Measured", "Beside"],
        [
            [
                f"`register` to first result, a new {format_size(workload_module)} module",
                f"{cold_ms:.0f} ms",
                f"{baseline_ms:.0f} ms with no module",
            ],
            ["The same, once compiled", f"{warm_ms:.0f} ms", f"{warm_baseline_ms:.0f} ms with no module"],
            [
                f"A new {format_size(web_module)} module",
                f"{large_module_ms:.0f} ms",
                f"{baseline_ms:.0f} ms with no module",
            ],
            ["Name match with metrics, a row", f"{metrics['true']:.0f} ns", f"{metrics['false']:.0f} ns without"],
            ["Its instance's peak memory", f"{peak_kib / 1024:.1f} MiB", ""],
            ["A query over 1,000 rows", f"{wasm_ms:.0f} ms", f"{scala_ms:.0f} ms with a Scala UDF"],
            ["A million rows under `try_`, 1% panicking", f"{panic_ms:.0f} ms", f"{no_panic_ms:.0f} ms with none"],
            [
                f"A task's code, with a {format_size(web_module)} module",
                f"{get_task_size('registered_domain(string(id))'):,} bytes",
                f"{get_task_size('initials(string(id))'):,} with one of {format_size(assets.read_builtin('examples'))}",
            ],
        ],
    )
