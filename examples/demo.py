"""Builds a module, compares it with a Scala UDF on matching misspelt names, then swaps it in the live session."""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

import sparkwasm

ROOT = Path(__file__).parent.parent
SYLLABLES = [
    "an", "bel", "car", "da", "el", "fin", "gor", "han", "is", "jo", "ka", "li", "mar", "ne", "ol", "pet", "qui",
    "ros", "son", "ta", "ul", "van", "wil", "yo", "zen", "é",
]  # fmt: skip
TOWN_COUNT = 50

MATCH_QUERY = "SELECT ordered_by, customer FROM candidates WHERE {distance}(ordered_by, customer) <= 2"

SIGNATURE = "fn edit_distance(a: &str, b: &str) -> i32 {\n"
EDIT = "    let (a, b) = (&a.to_lowercase(), &b.to_lowercase());\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=15_000, help="the row count of each table")
    parser.add_argument("--directory", type=Path, help="an empty directory in which to keep the crate and the tables")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        run_demo((options.directory or Path(temporary_directory)).resolve(), options.rows)


def run_demo(directory: Path, row_count: int) -> None:
    crate, module_uri = directory / "names", (directory / "storage/names.wasm").as_uri()
    print_heading("1. Make a crate, and build it as a WebAssembly component")
    create_crate(crate)
    module = run_cli("build", crate)

    print_heading("2. Put it in storage, and register it")
    spark = start_spark(directory)
    sparkwasm.upload(spark, module, module_uri)
    print(sparkwasm.register(spark, module_uri))

    print_heading("3. Match misspelt names: each order against the customers of its town, from a Parquet table")
    write_tables(spark, directory, row_count)
    query = MATCH_QUERY.format(distance="edit_distance")
    print(query)
    spark.sql(query).explain()
    spark.sql(query).where("ordered_by != customer").show(5, truncate=False)
    pair_count = spark.table("candidates").count()
    (wasm_matches, wasm_seconds), (scala_matches, scala_seconds) = measure_functions(
        spark, "edit_distance", "port_edit_distance"
    )
    print(f"{pair_count:,} pairs compared, in the best of three runs after a warm-up")
    print(f"wasm:      {wasm_matches:,} matches in {wasm_seconds:.2f} s")
    print(
        f"Scala UDF: {scala_matches:,} matches in {scala_seconds:.2f} s, "
        f"which is {scala_seconds / wasm_seconds:.1f} times as long"
    )

    print_heading("4. Edit the function to ignore letter case, build it, and swap it in")
    start = time.perf_counter()
    source = crate / "src/lib.rs"
    source.write_text(source.read_text().replace(SIGNATURE, SIGNATURE + EDIT))
    sparkwasm.upload(spark, run_cli("build", crate), module_uri)
    print(sparkwasm.register(spark, module_uri))
    distance = spark.sql("SELECT edit_distance('ADA', 'Ada')").collect()[0][0]
    print(f"edit_distance('ADA', 'Ada') is now {distance}, {time.perf_counter() - start:.1f} s after the edit")
    print(f"wasm:      {spark.sql(query).count():,} matches, in the same session")
    spark.stop()


def create_crate(crate: Path) -> None:
    """Creates a crate from a copy of the built-in text module's distance functions."""
    run_cli("new", crate)
    shutil.copyfile(ROOT / "guest-udfs/builtin/text/src/distance.rs", crate / "src/lib.rs")
    subprocess.run(["cargo", "remove", "--quiet", "anyhow"], cwd=crate, check=True)
    subprocess.run(["cargo", "add", "--quiet", "rapidfuzz@0.5"], cwd=crate, check=True)


def run_cli(name: str, path: Path) -> str:
    print(f"$ sparkwasm {name} {path.name}", flush=True)
    process = subprocess.run(
        [sys.executable, "-m", "sparkwasm", name, path], check=True, stdout=subprocess.PIPE, text=True
    )
    return process.stdout.splitlines()[-1]


def start_spark(directory: Path) -> SparkSession:
    settings: dict[str, Any] = {
        "spark.jars": ",".join(map(str, (ROOT / "bench/baselines/target").glob("*.jar"))),
        "spark.driver.host": "127.0.0.1",
        "spark.log.level": "ERROR",
        "spark.sql.warehouse.dir": str(directory / "warehouse"),
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
    }
    spark = sparkwasm.configure(SparkSession.builder.master("local[1]").config(map=settings)).getOrCreate()
    jvm: Any = spark._jvm
    # The other arguments are for Scala UDFs that only the benchmark calls.
    jvm.baselines.Baselines.register(spark._jsparkSession, "unused", "$.unused", "unused")
    return spark


def write_tables(spark: SparkSession, directory: Path, row_count: int) -> None:
    """Each order has its customer's name with a letter changed, and one in five is in capitals."""
    rng = random.Random(1)

    def generate_word() -> str:
        return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))).title()

    def misspell_name(name: str) -> str:
        index = rng.randrange(1, len(name))
        name = name[:index] + rng.choice(["", "e", "h", "nn"]) + name[index + 1 :]
        return name.upper() if rng.random() < 0.2 else name

    names, towns = (
        [f"{generate_word()} {generate_word()}" for _ in range(row_count)],
        [rng.randrange(TOWN_COUNT) for _ in range(row_count)],
    )
    for table, column in {"customers": names, "orders": [misspell_name(name) for name in names]}.items():
        pq.write_table(pa.table({"name": column, "town": towns}), directory / f"{table}.parquet")
        spark.read.parquet(str(directory / f"{table}.parquet")).createOrReplaceTempView(table)
    pairs = spark.sql("SELECT o.name AS ordered_by, c.name AS customer FROM orders o JOIN customers c USING (town)")
    pairs.write.parquet(str(directory / "candidates"))
    spark.read.parquet(str(directory / "candidates")).createOrReplaceTempView("candidates")


def measure_functions(spark: SparkSession, *functions: str) -> list[tuple[int, float]]:
    """Returns each function's match count and its best time in seconds."""

    def time_query(function: str) -> tuple[int, float]:
        start = time.perf_counter()
        return spark.sql(MATCH_QUERY.format(distance=function)).count(), time.perf_counter() - start

    _warm_up, *rounds = [[time_query(function) for function in functions] for _ in range(4)]
    return [min(samples) for samples in zip(*rounds, strict=True)]


def print_heading(heading: str) -> None:
    print(f"\n== {heading}", flush=True)


if __name__ == "__main__":
    main()
