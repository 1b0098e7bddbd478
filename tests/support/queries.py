import contextlib

import pytest
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

from .sessions import IS_NEWEST_SPARK

#: Spark's expression evaluation modes, with and without adaptive execution and the batch path.
EVALUATION_MODES = {
    "generated": {"spark.sql.codegen.factoryMode": "CODEGEN_ONLY"},
    "generated, by rows": {
        "spark.sql.codegen.factoryMode": "CODEGEN_ONLY",
        "spark.sparkwasm.batch": "false",
        "spark.sql.adaptive.enabled": "false",
    },
    "no whole stage": {"spark.sql.codegen.wholeStage": "false", "spark.sql.adaptive.enabled": "false"},
    "interpreted": {
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        "spark.sparkwasm.batch": "false",
    },
}

if not IS_NEWEST_SPARK:
    del EVALUATION_MODES["generated, by rows"], EVALUATION_MODES["no whole stage"]

#: On Spark 3.5 a failed job raises Py4JJavaError, for built-in functions too.
QUERY_ERRORS = (PySparkException, Py4JJavaError)


def collect_rows(frame):
    return [tuple(row) for row in frame.collect()]


def collect_column(frame):
    return [row[0] for row in frame.collect()]


def evaluate_sql(spark, expression):
    return spark.sql(f"SELECT {expression}").collect()[0][0]


def get_physical_plan(frame):
    return frame._jdf.queryExecution().executedPlan().toString()


def round_trip_parquet(spark, frame, directory):
    """Writes `frame` to Parquet and reads it back, so that calls run on the executor and are not constant-folded."""
    frame.coalesce(1).write.mode("overwrite").parquet(str(directory))
    return spark.read.parquet(str(directory))


@contextlib.contextmanager
def assert_raises_with(*substrings):
    """Asserts that the block raises a query error whose first six lines contain each of `substrings`."""
    with pytest.raises(QUERY_ERRORS) as exc_info:
        yield exc_info
    message_head = "\n".join(str(exc_info.value).splitlines()[:6])
    for substring in substrings:
        assert substring in message_head


def get_metric(spark, name, action):
    """Sums the accumulator `name`, such as `square rows`, over the stages that `action` runs."""
    function_name, metric_name = name.split(" ", 1)
    context = spark.sparkContext._jsc.sc()

    def list_stages():
        context.listenerBus().waitUntilEmpty()
        no_quantiles = spark.sparkContext._gateway.new_array(spark._jvm.double, 0)
        return context.statusStore().stageList(None, False, False, no_quantiles, None)

    stages = list_stages()
    last_stage_id = stages.head().stageId() if stages.nonEmpty() else -1
    action()
    totals = {}
    stages = list_stages().iterator()
    while stages.hasNext() and (stage := stages.next()).stageId() > last_stage_id:
        updates = stage.accumulatorUpdates().iterator()
        while updates.hasNext():
            update = updates.next()
            if update.name().startswith(f"{function_name} [") and metric_name in update.name().split("] ")[1]:
                totals.setdefault(update.id(), int(update.value()))
    return sum(totals.values())
