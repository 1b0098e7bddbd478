"""An aggregate and a table function, compared with their Scala and Python equivalents."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import functions as F

import sparkwasm

from .. import data, harness, report

#: A grouping key that yields non-contiguous groups of four rows, for any number of files.
FOUR_ROW_GROUP_KEY = "xxhash64(_metadata.file_name, _metadata.row_index div 10000, _metadata.row_index % 2500)"


def geometric_mean(values: pa.Array) -> float:
    return pc.exp(pc.mean(pc.ln(values))).as_py()


class Words:
    def eval(self, text: str | None) -> Iterator[tuple[int, str]]:
        yield from enumerate((text or "").split())


def create_sql_query(text: str) -> harness.Query:
    return lambda frame: harness.get_spark().sql(text, rows=frame)


def create_grouped_query(function: str, key: str) -> harness.Query:
    mean = F.expr(f"{function}(double(x) + 1) AS mean")
    return lambda frame: frame.withColumn("key", F.expr(key)).groupBy("key").agg(mean).selectExpr("sum(mean)")


def run_section() -> str:
    spark = harness.get_spark()
    sparkwasm.register(spark, "builtin:examples")
    python_udf: Any = F.arrow_udf(geometric_mean, "double")
    spark.udf.register("python_geometric_mean", python_udf)
    spark.udtf.register("python_words", F.udtf(Words, returnType="position int, word string", useArrow=True))

    cases: dict[str, tuple[harness.ParquetDataset, dict[str, harness.Query]]] = {}
    for label, row_count, key in [
        ("10 groups", 1_000_000, "k % 10"),
        ("a group for every 4 rows", 10_000, FOUR_ROW_GROUP_KEY),
    ]:
        dataset = harness.ParquetDataset.from_table(
            harness.get_table(data.generate_integer_row, row_count, data.InputVariant())
        )
        names = {"wasm": "geometric_mean", "Scala": "scala_geometric_mean", "Python": "python_geometric_mean"}
        cases[f"`geometric_mean`, {label}"] = (
            dataset,
            {implementation: create_grouped_query(name, key) for implementation, name in names.items()},
        )
    for label, length_factor in [("about 3 rows for each", 1), ("about 200 rows for each", 100)]:
        dataset = harness.ParquetDataset.from_table(
            harness.get_table(
                data.generate_name_row, 100_000 // length_factor, data.InputVariant(length_factor=length_factor)
            )
        )
        query = "SELECT sum(w.position), sum(octet_length(w.word)) FROM {{rows}}, LATERAL {} w"
        sources = {"wasm": "words(a)", "Scala": "inline(scala_words(a))", "Python": "python_words(a)"}
        cases[f"`words`, {label}"] = (
            dataset,
            {implementation: create_sql_query(query.format(source)) for implementation, source in sources.items()},
        )

    rows = []
    for label, (dataset, queries) in cases.items():
        dataset.assert_same_results(queries)
        timings = dataset.measure_queries(queries)
        rows.append(
            [
                label,
                *timings.values(),
                *(
                    report.format_ratio(timings[implementation] / timings["wasm"])
                    for implementation in ("Scala", "Python")
                ),
            ]
        )
        print(*map(report.format_cell, rows[-1]), flush=True)
    return report.format_table(["ns an input row", "wasm", "Scala", "Python", "Scala / wasm", "Python / wasm"], rows)
