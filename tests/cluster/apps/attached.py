"""Started with no jar and no extension."""

import re
import threading
from pathlib import Path

from pyspark.sql import SparkSession
from recording import EXECUTOR_PID, collect_distinct, collect_versions, inputs, record_step

import sparkwasm

spark = SparkSession.builder.getOrCreate()
isolated = spark.newSession()
isolated.conf.set("spark.sql.artifact.isolation.enabled", "true")


@record_step
def has_jar_at_launch():
    # Ensures that the executor starts before the jar is added.
    spark.range(1).collect()
    return spark._jvm.Thread.currentThread().getContextClassLoader().getResource("sparkwasm/Wasm.class") is not None


@record_step
def in_an_isolated_session():
    """Spark 4 gives an isolated session its own class loader on the executor."""
    sparkwasm.register(isolated, inputs.v2_path)
    return collect_versions(isolated)


@record_step
def by_class_name():
    sparkwasm.attach(spark)
    spark.conf.set("spark.sparkwasm.path", str(Path(inputs.v1_path).parent))
    spark.udf.registerJavaFunction("by_class", "wasm.versioned.get_version", "string")
    return collect_versions(spark, "by_class")


@record_step
def register_module():
    module = sparkwasm.register(spark, inputs.v1_path)
    return collect_versions(spark) + collect_distinct(spark.range(2).select(module.get_version("id")))


@record_step
def in_another_thread_and_session():
    versions = []

    def query_new_session():
        session = spark.newSession()
        sparkwasm.register(session, inputs.v2_path)
        versions.extend(collect_versions(session))

    thread = threading.Thread(target=query_new_session)
    thread.start()
    thread.join()
    return versions + collect_versions(spark)


@record_step
def run_stream():
    Path("input").mkdir()
    Path("input/rows.json").write_text('{"id": 1}')
    stream = spark.readStream.schema("id bigint").json("input").selectExpr("get_version(id)")
    stream.writeStream.format("memory").queryName("streamed").trigger(availableNow=True).start().awaitTermination()
    return collect_distinct(spark.table("streamed"))


@record_step
def in_two_class_loaders():
    return collect_versions(isolated) + collect_versions(spark)


@record_step
def native_library_paths():
    (executor,) = collect_distinct(spark.range(1).selectExpr(EXECUTOR_PID))
    return sorted(set(re.findall(r"/\S+/libsparkwasm_jni\.so", Path(f"/proc/{executor}/maps").read_text())))


spark.stop()
