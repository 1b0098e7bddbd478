"""The observable outcome of a query: its rows or error, and the exchanges and scans of its executed plan."""

import re
from collections import Counter
from dataclasses import dataclass, field

from .queries import QUERY_ERRORS


@dataclass(frozen=True)
class Outcome:
    error: str | None = None
    exchanges: Counter | None = None
    scans: Counter | None = None
    rows: Counter | None = field(default=None, repr=False)


def run_query(spark, sql):
    frame = spark.sql(sql)
    try:
        rows = Counter(map(tuple, frame.collect()))
    except QUERY_ERRORS as error:
        # Both `div` and the wasm functions raise this message. Any other error fails the test.
        if "by zero" not in str(error):
            raise
        return Outcome(error="division by zero")
    operators = list(walk_plan(frame._jdf.queryExecution().executedPlan()))
    exchanges = Counter(describe_exchange(operator, name) for operator, name in operators if "Exchange" in name)
    scans = Counter(describe_scan(operator) for operator, name in operators if name.startswith("Scan parquet"))
    return Outcome(None, exchanges, scans, rows)


def walk_plan(operator):
    """Yields each executed operator and its name, including those in AQE query stages and subqueries."""
    name = operator.nodeName()
    yield operator, name
    if name == "AdaptiveSparkPlan":
        yield from walk_plan(operator.executedPlan())
    elif name.endswith("QueryStage"):
        yield from walk_plan(operator.plan())
    for children in (operator.children(), operator.subqueries()):
        for index in range(children.size()):
            yield from walk_plan(children.apply(index))


def describe_exchange(operator, name):
    if name != "Exchange":
        return name
    partitioning = operator.outputPartitioning()
    return f"{partitioning.getClass().getSimpleName()}({partitioning.numPartitions()})"


def describe_scan(operator):
    filters = re.sub(r"#\d+", "", operator.metadata().apply("PushedFilters"))
    return (
        operator.nodeName(),
        operator.requiredSchema().simpleString(),
        frozenset(re.findall(r"\w+\([^()]*\)", filters)),
        f"bucketed: {operator.bucketedScan()}",
        f"files: {operator.metrics().apply('numFiles').value()}",
    )
