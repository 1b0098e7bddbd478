"""Started with --jars and the extension. It does not import the Python package."""

from pathlib import Path

from pyspark.sql import SparkSession
from recording import collect_versions, inputs, record_step

spark = SparkSession.builder.getOrCreate()


@record_step
def by_statement():
    spark.sql(f"CREATE TEMPORARY FUNCTION get_version AS 'wasm:get_version' USING FILE '{inputs.v1_path}'")
    return collect_versions(spark)


@record_step
def by_class_name():
    spark.conf.set("spark.sparkwasm.path", str(Path(inputs.v2_path).parent))
    spark.udf.registerJavaFunction("by_class", "wasm.versioned.get_version")
    return collect_versions(spark, "by_class")


@record_step
def by_jvm_api():
    module = spark._jvm.sparkwasm.Wasm.register(spark._jsparkSession, inputs.v2_path)
    return [module.sha256(), *collect_versions(spark)]


spark.stop()
