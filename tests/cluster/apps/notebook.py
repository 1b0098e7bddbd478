"""Started by `python`, with other jars from every source that Spark's launcher supports."""

from pathlib import Path

from pyspark.sql import SparkSession
from recording import collect_versions, inputs, record_step

import sparkwasm

builder = sparkwasm.configure(SparkSession.builder).master("local[1]")
spark = builder.config(map=inputs.settings).getOrCreate()


@record_step
def jars():
    return sorted(Path(jar).name for jar in spark._jsc.sc().listJars().mkString(",").split(","))


@record_step
def driver_memory():
    return spark._jvm.Runtime.getRuntime().maxMemory()


@record_step
def by_statement():
    spark.sql(f"CREATE TEMPORARY FUNCTION get_version AS 'wasm:get_version' USING FILE '{inputs.v1_path}'")
    return collect_versions(spark)


@record_step
def after_a_restart():
    spark.stop()
    restarted = sparkwasm.configure(SparkSession.builder).getOrCreate()
    restarted.sql(f"CREATE TEMPORARY FUNCTION get_version AS 'wasm:get_version' USING FILE '{inputs.v2_path}'")
    try:
        return collect_versions(restarted)
    finally:
        restarted.stop()
