"""A Spark Connect client. The server has another working directory, so it cannot read the client's relative paths."""

import shutil
from pathlib import Path
from unittest import mock

from pyspark.sql import SparkSession
from recording import collect_distinct, collect_versions, fetch_rest_api, get_error_message, inputs, record_step

import sparkwasm

spark = sparkwasm.configure(SparkSession.builder.remote(inputs.remote)).getOrCreate()
shutil.copy(inputs.v1_path, "client_module.wasm")
shutil.copy(inputs.table, "table.txt")
rows = spark.range(0, 4, 1, 2)


@record_step
def initial_function_list():
    return sparkwasm.functions(spark).collect()


@record_step
def from_the_clients_disk():
    module = sparkwasm.register(spark, "client_module.wasm")
    return [module.sha256, *collect_versions(spark), *collect_distinct(rows.select(module.get_version("id")))]


@record_step
def from_storage():
    uploaded_sha256 = sparkwasm.upload(spark, inputs.v2_path, inputs.storage_uri)
    return [uploaded_sha256, sparkwasm.register(spark, inputs.storage_uri).sha256, *collect_versions(spark)]


@record_step
def function_entry():
    return sparkwasm.functions(spark).where("name = 'get_version'").collect()[0].asDict()


@record_step
def swap_module():
    column = sparkwasm.register(spark, "client_module.wasm").get_version("id")
    sparkwasm.register(spark, inputs.storage_uri)
    return collect_distinct(rows.select(column)) + collect_versions(spark)


@record_step
def in_two_sessions():
    other_session = SparkSession.builder.remote(inputs.remote).create()
    sparkwasm.register(other_session, "client_module.wasm")
    return collect_versions(other_session) + collect_versions(spark)


@record_step
def all_function_kinds():
    module = sparkwasm.register(spark, "builtin:examples")
    mean = spark.range(2, 9, 6).select(module.geometric_mean("id"))
    words = spark.sql("SELECT word FROM words('b a')")
    return [
        *collect_distinct(mean),
        *collect_distinct(words),
        *collect_distinct(spark.range(1).select(module.sum_numbers("id", 7))),
    ]


@record_step
def by_statement_and_class_name():
    spark.sql(f"CREATE TEMPORARY FUNCTION sql_function AS 'wasm:get_version' USING FILE '{inputs.storage_uri}'")
    spark.conf.set("spark.sparkwasm.path", inputs.storage_uri.rpartition("/")[0])
    spark.udf.registerJavaFunction("by_class", "wasm.versioned.get_version", "string")
    return collect_versions(spark, "sql_function") + collect_versions(spark, "by_class")


@record_step
def with_secrets():
    results = []
    # Spark Connect transfers large local data as a cached artifact, not inside the plan.
    Path("large.txt").write_bytes(Path("table.txt").read_bytes() + bytes(3 << 20))
    for table in ("table.txt", "large.txt", Path(inputs.table).as_uri(), Path("table.txt").read_bytes()):
        module = sparkwasm.register(spark, "client_module.wasm", config={"key": inputs.key}, files={"table": table})
        results += collect_distinct(spark.range(1).select(module.checksum("id")))
    return {"results": results, "errors": get_error_message(spark.range(1).select(module.leak_key("id")).collect)}


@record_step
def rejections():
    return {
        "hash": get_error_message(
            lambda: sparkwasm.register(spark, "client_module.wasm", sha256="0" * 64, config={"key": inputs.key})
        ),
        "plain destination": get_error_message(lambda: sparkwasm.upload(spark, "client_module.wasm", "server.wasm")),
        "attach": get_error_message(lambda: sparkwasm.attach(spark)),
    }


@record_step
def protocol_mismatches():
    def list_functions(version):
        with mock.patch("sparkwasm.connect.PROTOCOL_VERSION", version):
            return get_error_message(lambda: sparkwasm.functions(spark))

    # The server leaves a statement that it cannot parse to Spark, as one with no protocol versions does with any.
    return [list_functions(2), list_functions("unknown")]


@record_step
def error_classes():
    module = sparkwasm.register(spark, "builtin:examples")
    try:
        spark.range(2**40, 2**40 + 1).select(module.square("id")).collect()
    except sparkwasm.PanicError as error:
        return [it.__name__ for it in type(error).__mro__]


@record_step
def column_in_another_session():
    column = sparkwasm.register(spark, "builtin:examples").square("id")
    return get_error_message(SparkSession.builder.remote(inputs.remote).create().range(1).select(column).collect)


@record_step
def remaining_views():
    return [table.name for table in spark.catalog.listTables()]


@record_step
def rest_api_responses():
    return fetch_rest_api(inputs.ui)
