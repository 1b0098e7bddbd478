"""The inputs of the random queries. Each has a key `k`, a value `v` and a text `t`, all with NULLs."""

#: More than one of Spark's columnar batches, which have 4,096 rows.
ROW_COUNT = 5000
PARTITION_COUNT = 4

#: `k` is unique. `v` is a permutation of the row numbers, so a divisor `v - N` is zero in one row at most.
COLUMNS = [
    "nullif(id, 13) AS k",
    f"if(id % 41 = 5, NULL, id * 7 % {ROW_COUNT}) AS v",
    "nullif(concat('é', id % 30), 'é4') AS t",
]


def create_tables(spark, directory):
    source = spark.range(0, ROW_COUNT, 1, 1).selectExpr(*COLUMNS)

    def write_table(name, writer):
        writer.mode("overwrite").option("path", str(directory / name)).saveAsTable(name)

    write_table("random_flat", source.write)
    write_table("random_empty", source.where("k < 0").write)
    write_table("random_nested", source.selectExpr("k", "struct(v, t, k AS unread) AS s").write)
    write_table("random_bucketed", source.write.bucketBy(2, "k").sortBy("k"))
    write_table("random_partitioned", source.selectExpr("*", f"k % {PARTITION_COUNT} AS p").write.partitionBy("p"))
    # A cached table is columnar only if all its columns are numbers.
    cached = source.select("k", "v").cache()
    cached.createOrReplaceTempView("random_cached")
    cached.count()
    return cached
