"""Stores a sketch of each day's response times under each user's pseudonym, then merges the days into a month."""

import secrets
import tempfile

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

import sparkwasm


def generate_requests(spark: SparkSession) -> DataFrame:
    return spark.range(30_000).selectExpr(
        "date_add(DATE'2026-06-01', int(id div 1000)) AS day",
        "concat('user', id % 3, '@example.com') AS email",
        "exp(3 + id % 3 + randn(1) / 2) AS milliseconds",
    )


def run_example(spark: SparkSession, key: str, directory: str) -> DataFrame:
    crypto = sparkwasm.register(spark, "builtin:crypto", config={"key": key})
    sketch = sparkwasm.register(spark, "builtin:sketch")

    # The stored data contains neither email addresses nor individual requests.
    days = generate_requests(spark).groupBy("day", crypto.pseudonym("email").alias("user"))
    days.agg(sketch.sketch("milliseconds").alias("times")).write.parquet(f"{directory}/days")

    months = spark.read.parquet(f"{directory}/days").groupBy(F.trunc("day", "month").alias("month"), "user")
    return months.agg(sketch.sketch_merge("times").alias("times")).select(
        "month",
        "user",
        sketch.sketch_count("times").alias("requests"),
        sketch.sketch_quantile("times", 0.5).alias("median"),
        sketch.sketch_quantile("times", 0.99).alias("p99"),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        # A real job reads its key from a secret store, so that pseudonyms stay the same from day to day.
        run_example(
            sparkwasm.configure(SparkSession.builder).getOrCreate(), secrets.token_hex(), temporary_directory
        ).show()
