"""`registerJavaFunction`, with the extension and as a plain Java UDF."""

import shutil
from decimal import Decimal

import pytest
from pyspark.errors import IllegalArgumentException

from support.queries import QUERY_ERRORS, collect_column, collect_rows, evaluate_sql, get_physical_plan
from support.sessions import override_settings

pytestmark = pytest.mark.every_spark


@pytest.fixture(scope="module")
def module_directory(build_guest, tmp_path_factory):
    directory = tmp_path_factory.mktemp("storage")
    shutil.copy(build_guest("probe"), directory)
    return str(directory)


@pytest.fixture(params=["spark", "spark_without_extension"])
def session(request, module_directory):
    session = request.getfixturevalue(request.param)
    with override_settings(session, {"spark.sparkwasm.path": f"/nowhere, {module_directory}"}):
        yield session


def call_by_class_name(session, function, arguments, return_type=None):
    """Registers `function` by class name, and returns a DataFrame that calls it for `id` 0 and 1."""
    session.udf.registerJavaFunction("by_class", f"wasm.{function}", return_type)
    return session.range(2).selectExpr(f"by_class({arguments})")


def test_the_extension_plans_a_wasm_expression(spark):
    assert get_physical_plan(call_by_class_name(spark, "builtin.examples.square", "id + 1")).startswith(
        "*(1) Project [by_class[examples@"
    )


def test_without_the_extension_the_call_is_a_java_udf(spark_without_extension):
    frame = call_by_class_name(spark_without_extension, "builtin.examples.square", "id + 2")
    assert (collect_column(frame), "examples@" in get_physical_plan(frame)) == ([4, 9], False)


@pytest.mark.parametrize(
    ("expression", "declared_type"),
    [
        ("id = 0", None),
        ("tinyint(id)", "tinyint"),
        ("float(id) / 3", "double"),
        ("CAST(id / 8 AS DECIMAL(30, 3))", "decimal(30,3)"),
        ("nullif(concat('😀\\u0000', id), '😀\\u00000')", "string"),
        ("binary(string(id))", "binary"),
        ("date_add(DATE'1500-02-28', int(id))", "date"),
        ("TIMESTAMP'1969-12-31 23:59:59.5' + make_dt_interval(int(id))", "timestamp"),
        ("TIMESTAMP_NTZ'2024-03-31 02:30:00' + make_dt_interval(int(id))", "timestamp_ntz"),
        ("make_dt_interval(-int(id), 1, 2, 3.5)", "interval day to second"),
        ("array(array(id, NULL), NULL, array())", "array<array<bigint>>"),
        ("map('k', named_struct('a', id, 'b', string(NULL)))", "map<string, struct<a: bigint, b: string>>"),
    ],
)
def test_values_round_trip(session, expression, declared_type):
    function = "probe.same" if declared_type else "probe.same_boolean"
    assert collect_rows(call_by_class_name(session, function, expression, declared_type)) == collect_rows(
        session.range(2).selectExpr(expression)
    )


def test_0_and_22_arguments(session):
    assert collect_column(call_by_class_name(session, "builtin.examples.hello", "")) == ["Hello from WebAssembly!"] * 2
    arguments = ", ".join(f"int(id) + {n}" for n in range(22))
    assert collect_column(call_by_class_name(session, "probe.join_22", arguments)) == [
        list(range(22)),
        list(range(1, 23)),
    ]


def test_the_declared_type_selects_the_overload(session):
    assert collect_column(call_by_class_name(session, "builtin.examples.add_one", "int(id) + 2147483646", "long")) == [
        2**31 - 1,
        2**31,
    ]
    with pytest.raises(QUERY_ERRORS, match="does not widen to the declared return type, INT"):
        call_by_class_name(session, "builtin.examples.add_one", "id").collect()


def test_a_declared_type_widens_or_is_rejected(session):
    assert collect_column(call_by_class_name(session, "probe.same_int", "int(id)", "double")) == [0.0, 1.0]
    assert collect_column(call_by_class_name(session, "probe.same_int", "int(id)", "decimal(12,2)")) == [
        Decimal(0),
        Decimal(1),
    ]
    for function, declared_type in [
        ("same_bigint", "int"),
        ("same_bigint", "string"),
        ("split_last_digit", "struct<low: long, high: long>"),
    ]:
        with pytest.raises(QUERY_ERRORS, match="does not widen to the declared return type"):
            call_by_class_name(session, f"probe.{function}", "id", declared_type).collect()


def test_try_result_and_errors(session):
    assert collect_column(call_by_class_name(session, "probe.try_panicking_quotient", "6L, id")) == [None, 6]
    results = call_by_class_name(session, "probe.quotient_result", "6L, id", "struct<value: long, error: string>")
    assert collect_rows(results) == [((None, "division by zero"),), ((6, None),)]
    with pytest.raises(QUERY_ERRORS, match=r"failed in module probe@\w+: division by zero"):
        call_by_class_name(session, "probe.quotient", "6L, id").collect()


def test_a_struct_needs_no_declaration_with_the_extension(spark):
    spark.udf.registerJavaFunction("someone", "wasm.builtin.examples.person")
    assert evaluate_sql(spark, "someone('Max').name") == "Max"


def test_a_struct_needs_a_declared_type_without_the_extension(spark_without_extension):
    with pytest.raises(QUERY_ERRORS, match="give registerJavaFunction the return type"):
        call_by_class_name(spark_without_extension, "builtin.examples.person", "string(id)").collect()


def test_options_come_from_settings(session):
    with override_settings(session, {"spark.sparkwasm.module.examples.config.greeting": "Ahoj"}):
        assert collect_column(call_by_class_name(session, "builtin.examples.greet", "string(id)")) == [
            "Ahoj, 0!",
            "Ahoj, 1!",
        ]


def test_an_invalid_class_name_raises_a_specific_error(session):
    for name, expected_error in [
        ("absent.f", "there is no absent.wasm"),
        ("probe.absent", "no function"),
        ("probe.total", "only scalar"),
    ]:
        with pytest.raises(IllegalArgumentException, match=expected_error):
            session.udf.registerJavaFunction("by_class", f"wasm.{name}")
