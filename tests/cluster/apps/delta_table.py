"""Changes a Delta table with wasm functions in every clause."""

from pathlib import Path

from pyspark.sql import SparkSession
from recording import inputs, record_step

import sparkwasm

spark = sparkwasm.configure(SparkSession.builder).getOrCreate()
sparkwasm.register(spark, inputs.probe)
table = f"delta.`{Path('table').absolute()}`"
spark.sql(f"CREATE TABLE {table} USING delta AS SELECT id, string(id) AS text FROM range(0, 12, 1, 2)")


def collect_table():
    return sorted(spark.table(table).collect())


@record_step
def update_table():
    spark.sql(f"UPDATE {table} SET text = concat_strings(text, '!') WHERE quotient(id, 4) = 1")
    return collect_table()


@record_step
def merge_table():
    spark.sql(f"""
        MERGE INTO {table} AS old
        USING (SELECT id, repeat_string('n', int(id % 3)) AS text FROM range(12, 30, 2)) AS new
        ON old.id = quotient(new.id, 2)
        WHEN MATCHED AND split_last_digit(old.id).high = 1 THEN DELETE
        WHEN MATCHED THEN UPDATE SET text = concat_strings(old.text, new.text)
        WHEN NOT MATCHED THEN INSERT (id, text) VALUES (new.id, concat_strings('+', new.text))""")
    return collect_table()


spark.stop()
