"""Started with no jar, which `configure` adds. Only the driver has the S3 connector and its keys."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from recording import (
    EXECUTOR_PID,
    collect_distinct,
    collect_versions,
    fetch_rest_api,
    get_error_message,
    inputs,
    record_step,
)

import sparkwasm

spark = sparkwasm.configure(SparkSession.builder).getOrCreate()
for key, value in inputs.s3_settings.items():
    spark._jsc.hadoopConfiguration().set(key, value)


def list_file_names(directory):
    path = spark._jvm.org.apache.hadoop.fs.Path(directory)
    return [
        status.getPath().getName() for status in path.getFileSystem(spark._jsc.hadoopConfiguration()).listStatus(path)
    ]


def upload_twice(directory):
    """Returns each version's uploaded hash, registered hash and result, and the directory's file names."""
    versions = []
    for local_path in (inputs.v1_path, inputs.v2_path):
        uploaded_sha256 = sparkwasm.upload(spark, local_path, f"{directory}/")
        versions.append(
            [uploaded_sha256, sparkwasm.register(spark, f"{directory}/versioned.wasm").sha256, *collect_versions(spark)]
        )
    return {"versions": versions, "names": list_file_names(directory)}


@record_step
def by_statement_from_s3():
    spark.sql(f"CREATE TEMPORARY FUNCTION copied AS 'wasm:get_version' USING FILE '{inputs.s3}/copied/versioned.wasm'")
    return collect_versions(spark, "copied")


@record_step
def by_class_name_from_s3():
    spark.conf.set("spark.sparkwasm.path", f"{inputs.hdfs}/empty,{inputs.s3}/copied")
    spark.udf.registerJavaFunction("by_class", "wasm.versioned.get_version", "string")
    return collect_versions(spark, "by_class")


@record_step
def executor_reading_s3():
    return get_error_message(spark.read.format("binaryFile").load(f"{inputs.s3}/copied/versioned.wasm").collect)


@record_step
def uploads_to_s3():
    return upload_twice(f"{inputs.s3}/uploads")


@record_step
def uploads_to_hdfs():
    return upload_twice(f"{inputs.hdfs}/uploads")


@record_step
def missing_modules():
    return [
        get_error_message(lambda base_uri=base_uri: sparkwasm.register(spark, f"{base_uri}/absent.wasm"))
        for base_uri in (inputs.s3, inputs.hdfs)
    ]


@record_step
def with_secrets():
    module = sparkwasm.register(
        spark, inputs.v1_path, config={"key": inputs.key}, files={"table": f"{inputs.s3}/table.txt"}
    )
    frame = spark.range(0, 4, 1, 2).select(module.checksum("id"))
    query = frame._jdf.queryExecution()
    return {
        "results": collect_distinct(frame),
        "plans": query.toString() + query.executedPlan().toJSON() + query.analyzed().toJSON(),
        "errors": get_error_message(spark.range(1).select(module.leak_key("id")).collect),
        "descriptions": str(spark.sql("DESCRIBE FUNCTION EXTENDED checksum").collect()),
        "settings": str(spark.sparkContext.getConf().getAll()) + str(spark.sql("SET").collect()),
    }


@record_step
def non_null_counts():
    sparkwasm.register(spark, inputs.probe)
    aggregates = ["count(try_quotient(1, id % 10))", "count(try_panicking_quotient(1, id % 100))"]
    return spark.range(0, 1000, 1, 2).selectExpr(*aggregates).collect()[0]


@record_step
def executors_killed_mid_job():
    location = f"{inputs.s3}/overwritten/versioned.wasm"
    sparkwasm.upload(spark, inputs.v1_path, location)
    module = sparkwasm.register(spark, location)
    barrier_directory = Path("barrier").absolute()
    barrier_directory.mkdir()

    @F.udf("bigint")
    def wait_at_barrier(row, executor):
        """Returns immediately for rows 0 and 1, and blocks the other tasks until the file `open` exists."""
        while row >= 2 and not (barrier_directory / "open").exists():
            (barrier_directory / str(executor)).touch()
            time.sleep(0.05)
        return row

    rows = spark.range(0, 6, 1, 6).select("id", F.expr(EXECUTOR_PID).alias("executor"))
    frame = rows.select("id", "executor", module.get_version(wait_at_barrier("id", "executor")))
    with ThreadPoolExecutor() as pool:
        job = pool.submit(frame.collect)
        try:
            while (
                len(killed_pids := [int(pid_file.name) for pid_file in barrier_directory.iterdir()]) < 2
                and not job.done()
            ):
                time.sleep(0.05)
            sparkwasm.upload(spark, inputs.v2_path, location)
            sparkwasm.register(spark, location)
            for pid in killed_pids:
                os.kill(pid, signal.SIGKILL)
        finally:
            (barrier_directory / "open").touch()
        return {"rows": job.result(), "killed_pids": killed_pids, "later_versions": collect_versions(spark)}


@record_step
def rest_api_responses():
    spark._jsc.sc().listenerBus().waitUntilEmpty(600_000)
    return fetch_rest_api(spark.sparkContext.uiWebUrl)


spark.stop()
