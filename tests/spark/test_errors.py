"""Each error message names its cause, and the session stays usable."""

import re

import pytest
from pyspark.errors import AnalysisException
from pyspark.sql.functions import lit

import sparkwasm
from support.queries import (
    assert_raises_with,
    collect_column,
    collect_rows,
    evaluate_sql,
    get_metric,
    round_trip_parquet,
)
from support.sessions import override_settings

pytestmark = [pytest.mark.every_spark, pytest.mark.usefixtures("probe")]


@pytest.fixture(autouse=True)
def _assert_session_is_usable(spark):
    yield
    assert evaluate_sql(spark, "sum(quotient(id, 1)) FROM range(4)") == 6


@pytest.fixture(scope="module")
def divisors(spark, tmp_path_factory):
    frame = spark.createDataFrame([(2,), (0,), (None,), (3,)], "d long")
    return round_trip_parquet(spark, frame, tmp_path_factory.mktemp("divisors"))


def test_a_module_that_cannot_be_loaded(spark, tmp_path):
    (tmp_path / "notes.wasm").write_text("not a module")
    for reference, options, expected_error in [
        (tmp_path / "absent.wasm", {}, "absent.wasm: there is no such file"),
        (tmp_path, {}, "it is a directory"),
        (tmp_path / "notes.wasm", {}, "cannot load module notes: it is not WebAssembly"),
        ("absent", {}, "set spark.sparkwasm.path"),
        ("builtin:absent", {}, "there is no built-in module absent"),
        ("builtin:examples", {"functions": ["absent"]}, "has no function `absent`, only: add_one, square"),
        ("builtin:examples", {"memory": "lots"}, '`memory` is "lots", but takes a value such as "256m"'),
        ("builtin:examples", {"memroy": "1g"}, 'there is no option "memroy"'),
        ("builtin:examples", {"prefix": "my module."}, "use letters, digits and `_`"),
    ]:
        with pytest.raises(AnalysisException, match=re.escape(expected_error)):
            sparkwasm.register(spark, reference, **options)


def test_an_unknown_function(spark, probe):
    with pytest.raises(AttributeError, match="has no function `quotent`, only: quotient"):
        probe.quotent("id")
    with assert_raises_with("UNRESOLVED_ROUTINE", "quotent"):
        evaluate_sql(spark, "quotent(1, 2)")


def test_a_function_cannot_shadow_a_builtin(spark, build_guest):
    with assert_raises_with("`to_timestamp` would hide", "`prefix`"):
        spark.sql(
            f"CREATE OR REPLACE TEMPORARY FUNCTION to_timestamp AS 'wasm:concat_strings' "
            f"USING FILE '{build_guest('probe')}'"
        )
    with assert_raises_with("`length` would hide", "`prefix`"):
        sparkwasm.register(spark, build_guest("clash"))
    assert evaluate_sql(spark, "length('ab')") == 2
    assert collect_column(
        spark.range(1).select(sparkwasm.register(spark, build_guest("clash"), prefix="my_").length(lit("é")))
    ) == [2]


def test_an_err_names_the_function_and_module(probe, divisors, evaluation_mode):
    with assert_raises_with(f"quotient failed in module probe@{probe.sha256[:8]}: division by zero"):
        divisors.selectExpr("quotient(6, d)").collect()


def test_a_panic_names_its_file_and_line(divisors, evaluation_mode):
    with assert_raises_with("panicking_quotient failed", "panicked: attempt to divide by zero") as exc_info:
        divisors.selectExpr("panicking_quotient(6, d)").collect()
    assert re.search(r"\(at probe/src/calls\.rs:\d+:\d+\)", str(exc_info.value))


@pytest.mark.parametrize("function", ["quotient", "panicking_quotient"])
def test_try_returns_null_and_result_returns_the_error(divisors, evaluation_mode, function):
    assert collect_column(divisors.selectExpr(f"try_{function}(6, d)")) == [3, None, None, 2]
    results = collect_column(divisors.selectExpr(f"{function}_result(6, d)"))
    assert [result.value for result in results] == [3, None, None, 2]
    assert [result.error and "by zero" in result.error for result in results] == [None, True, None, None]


def test_other_calls_are_correct_despite_many_panics(spark, tmp_path, evaluation_mode):
    frame = spark.range(3000).selectExpr("id", "nullif(id % 7, 3) AS d", "nullif(string(id), '5') AS text")
    frame = round_trip_parquet(spark, frame, tmp_path)
    actual = frame.selectExpr(
        "try_panicking_quotient(id, d)", "concat_strings(text, 'é')", "show_option(NULL, d) = 'None None'"
    )
    assert collect_rows(actual) == collect_rows(
        frame.selectExpr("if(d = 0, NULL, id div d)", "concat(text, 'é')", "d IS NULL")
    )


def test_failures_are_counted(spark, divisors, evaluation_mode):
    for metric_name, function, expected in [
        ("errors", "quotient", 1),
        ("panics", "quotient", 0),
        ("panics", "panicking_quotient", 1),
    ]:
        frame = divisors.selectExpr(f"try_{function}(6, d)")
        assert get_metric(spark, f"try_{function} {metric_name}", frame.collect) == expected


def test_an_init_error_fails_even_under_try(spark):
    module = sparkwasm.register(spark, "builtin:examples", prefix="unset_")
    with assert_raises_with("the module needs `greeting` in its `config`"):
        spark.range(1).selectExpr("string(id) AS name").select(module.try_greet("name")).collect()


def test_metrics_can_be_disabled(spark, divisors):
    with override_settings(spark, {"spark.sparkwasm.metrics": "false"}):
        assert get_metric(spark, "try_quotient rows", divisors.selectExpr("try_quotient(6, d)").collect) == 0
