import contextlib
import os
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

SPARK_HOME = Path(pyspark.__file__).parent
IS_SPARK_3 = pyspark.__version__.startswith("3.")
IS_NEWEST_SPARK = not pyspark.__version__.startswith(("3.", "4.0."))

#: Tests run many short queries, which do not amortise the cost of the C2 compiler.
FAST_START_JVM_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

#: Assertions check the bounds of each raw memory access.
BOUNDS_CHECK_OPTION = "-ea:sparkwasm..."


def create_builder(directory):
    """Configures a loopback cluster of one executor process with two cores. See `read_executor_log` for its log."""
    # The executor launcher needs these subdirectories, and writes its work directory under SPARK_HOME.
    spark_home = directory / "home"
    spark_home.mkdir()
    for subdirectory in ("bin", "jars", "python"):
        (spark_home / subdirectory).symlink_to(SPARK_HOME / subdirectory)
    (spark_home / "RELEASE").touch()
    os.environ.update(SPARK_HOME=str(spark_home), SPARK_SCALA_VERSION="2.12" if IS_SPARK_3 else "2.13")
    jvm_options = f"{FAST_START_JVM_OPTIONS} {BOUNDS_CHECK_OPTION}"
    settings = {
        "spark.driver.memory": "2g",
        "spark.driver.extraJavaOptions": jvm_options,
        "spark.executor.memory": "1g",
        "spark.executor.extraJavaOptions": f"{jvm_options} -Duser.timezone=Pacific/Chatham",
        "spark.log.level": "OFF",
        "spark.memory.offHeap.enabled": "true",
        "spark.memory.offHeap.size": "256m",
        "spark.sql.ansi.enabled": "true",
        "spark.sql.codegen.fallback": "false",
        "spark.sql.columnVector.offheap.enabled": "false",
        "spark.sql.maxMetadataStringLength": "1000",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(directory / "warehouse"),
        "spark.task.maxFailures": "1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    return SparkSession.builder.master("local-cluster[1,2,1024]").config(map=settings)


def read_executor_log():
    return "".join(log.read_text() for log in Path(os.environ["SPARK_HOME"]).glob("work/*/*/stderr"))


@contextlib.contextmanager
def create_session_without_extension(spark):
    context = spark.sparkContext
    conf = context._jsc.sc().conf()
    extensions = conf.get("spark.sql.extensions")
    conf.remove("spark.sql.extensions")
    try:
        package = spark._jvm.org.apache.spark.sql
        jvm_session = (package if IS_SPARK_3 else package.classic).SparkSession(context._jsc.sc())
    finally:
        conf.set("spark.sql.extensions", extensions)
    try:
        # A class name is resolved with the active session's settings.
        package.SparkSession.setActiveSession(jvm_session)
        yield SparkSession(context, jvm_session)
    finally:
        package.SparkSession.setActiveSession(spark._jsparkSession)


@contextlib.contextmanager
def override_settings(spark, values):
    previous_values = {key: spark.conf.get(key, None) for key in values}
    for key, value in values.items():
        spark.conf.set(key, value)
    try:
        yield
    finally:
        for key, value in previous_values.items():
            spark.conf.unset(key) if value is None else spark.conf.set(key, value)
