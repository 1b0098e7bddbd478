"""Compares `engine="python"` with the JVM engine."""

from pathlib import Path

import pytest
from pyspark.sql import functions as F

import sparkwasm
from sparkwasm.python_engine.udfs import HAS_ARROW_UDFS
from support.queries import QUERY_ERRORS, collect_column, collect_rows, get_physical_plan

pytestmark = [pytest.mark.every_spark, pytest.mark.usefixtures("probe", "examples")]

COLUMNS = {
    "id": "id",
    "big": "if(id = 1, NULL, 9223372036854775807 - id)",
    "real": "element_at(array(double('NaN'), NULL, -0.0D, 0.0D, 0.1D), int(id % 5) + 1)",
    "text": "if(id = 2, NULL, repeat('é🦀 ', int(id)))",
    "day": "date_add(DATE'1969-12-30', int(id))",
    "time": "timestamp_micros(1793511000000001 + id * 1800000000)",
}

CALLS = [
    "@same_bigint(big)",
    "@same_tinyint(7)",
    "@same_boolean(id > 2)",
    "@same_double(real)",
    "@same_double(if(id % 2 = 0, 0.0D, -0.0D))",
    "@same_double(0.5)",
    "@same_float(float(real))",
    "@same_floats(array(0.1, 0.25))",
    "@same_money(cast(id / 4 AS DECIMAL(10, 2)))",
    "@same_rust_decimal(cast(id / 8 AS DECIMAL(6, 3)))",
    "@same_string(text)",
    "@same_string(NULL)",
    "@same_binary(binary(text))",
    "@same_date(day)",
    "@same_micros(make_dt_interval(int(id), 0, 0, 0.000001))",
    "@same_doubles(array(real, NULL))",
    "@same_map(map('a', big))",
    "@same_point(if(id = 3, NULL, struct(text AS label, id AS x)))",
    "@same_shapes(array(struct(array(struct(id AS x, text AS label)) AS points, map('t', array(int(id))) AS tags)))",
    "@show_option(text, big)",
    "try_@quotient(10, id)",
    "try_@panicking_quotient(10, id)",
    "@quotient_result(10, id)",
    "bigint(@add_one(int(id)))",
    "@hello()",
    "@person(text)",
]

CALLS_THAT_NEED_ARROW = [
    "@same_timestamp(time)",
    "@same_ntz(cast(time AS TIMESTAMP_NTZ))",
    "@field_names(struct(id, text))",
]


@pytest.fixture(scope="module")
def python_module(spark, build_guest):
    sparkwasm.register(
        spark, "builtin:examples", prefix="py_", functions=["add_one", "hello", "person"], engine="python"
    )
    return sparkwasm.register(spark, build_guest("probe"), prefix="py_", engine="python")


def test_results_match_the_jvm_engine(spark, python_module):
    frame = spark.range(0, 7, 1, 1).selectExpr(*(f"{sql} AS {name}" for name, sql in COLUMNS.items()))
    calls = CALLS + CALLS_THAT_NEED_ARROW * HAS_ARROW_UDFS
    actual, expected = (
        frame.selectExpr(*(f"{call.replace('@', prefix)} AS c{index}" for index, call in enumerate(calls)))
        for prefix in ("py_", "")
    )
    assert "EvalPython" in get_physical_plan(actual)

    def collect_types_and_values(result):
        data_types = [data_type for _, data_type in result.dtypes]
        return dict(
            zip(calls, zip(data_types, map(repr, zip(*collect_rows(result), strict=True)), strict=True), strict=True)
        )

    assert collect_types_and_values(actual) == collect_types_and_values(expected)


def test_a_volatile_function_is_called_for_each_row(spark, python_module):
    counters = collect_column(spark.range(0, 5, 1, 1).select(python_module.increment_counter_for(1)))
    assert len(set(counters)) == 5


def test_a_failure_names_its_cause(spark, python_module):
    with pytest.raises(QUERY_ERRORS, match=r"py_quotient failed.*division by zero"):
        spark.range(0, 2, 1, 1).select(python_module.quotient(1, "id")).collect()


def test_config_reaches_the_workers_and_no_plan(spark_without_extension):
    options = {"functions": ["greet"], "config": {"greeting": "Hej-hej"}, "engine": "python"}
    frame = spark_without_extension.range(0, 1, 1, 1).select(
        sparkwasm.register(spark_without_extension, "builtin:examples", **options).greet(F.lit("Ada"))
    )
    assert collect_column(frame) == ["Hej-hej, Ada!"]
    assert "Hej" not in get_physical_plan(frame)


def test_a_module_is_found_by_name_under_the_sessions_limits(spark, build_guest):
    session = spark.newSession()
    session.conf.set("spark.sparkwasm.path", f"/absent, {Path(build_guest('probe')).parent.as_uri()}")
    session.conf.set("spark.sparkwasm.resultSize", "1m")
    sparkwasm.register(session, "probe", functions=["repeat_string"], engine="python")
    with pytest.raises(QUERY_ERRORS, match="resultSize"):
        session.sql("SELECT try_repeat_string('x', 2000000)").collect()


@pytest.mark.parametrize(("name", "expected_error"), [("total", "not a scalar"), ("same", "depends on its arguments")])
def test_an_unsupported_function_is_rejected(spark, build_guest, python_module, name, expected_error):
    with pytest.raises(sparkwasm.Error, match=expected_error):
        python_module[name]("id")
    with pytest.raises(sparkwasm.Error, match=expected_error):
        sparkwasm.register(spark, build_guest("probe"), prefix="py_", functions=[name], engine="python")


def test_a_name_conflict_is_rejected(spark, build_guest):
    with pytest.raises(sparkwasm.Error, match="prefix"):
        sparkwasm.register(spark, build_guest("clash"), engine="python")


@pytest.mark.parametrize("modulus", [1, 3], ids=["one value throughout", "several values"])
def test_argument_types_do_not_depend_on_the_rows(spark, python_module, modulus):
    frame = spark.range(0, 6, 1, 1).selectExpr(
        f"id % {modulus} AS n", f"CAST(id % {modulus} / 2 AS DECIMAL(3, 1)) AS d"
    )
    expected = [(row % modulus, row % modulus / 2) for row in range(6)]
    assert collect_rows(frame.selectExpr("py_same_tinyint(n)", "py_same_double(d)")) == expected
    for call in ("py_same_tinyint(n + 128)", "py_same_float(n + 16777217)"):
        with pytest.raises(QUERY_ERRORS, match="cannot pass"):
            frame.selectExpr(call).collect()


def test_the_workers_share_the_executors_memory_overhead(spark, build_guest):
    """The executor has 384 MiB of overhead, and at least two slots."""
    module = sparkwasm.register(spark, build_guest("fault_injection"), functions=["allocate"], engine="python")
    with pytest.raises(QUERY_ERRORS, match=r"spark\.sparkwasm\.executorMemory"):
        spark.range(200, 201, 1, 1).select(module.allocate("id")).collect()


@pytest.mark.parametrize("engine", ["jvm", "python"])
def test_a_file_may_be_bytes(spark, build_guest, engine):
    options = {"config": {"key": "\1"}, "files": {"table": b"\0\xff"}, "functions": ["checksum"], "engine": engine}
    module = sparkwasm.register(spark, build_guest("versioned"), prefix=f"{engine}_bytes_", **options)
    assert collect_column(spark.range(0, 1, 1, 1).select(module.checksum("id"))) == [256]
