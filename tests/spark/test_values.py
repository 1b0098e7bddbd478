"""Values of every type round-trip unchanged. Arguments are widened but never narrowed."""

import math
from decimal import Decimal

import pytest
from pyspark.errors import AnalysisException
from pyspark.sql import functions as F

from support.queries import assert_raises_with, collect_column, collect_rows, evaluate_sql, round_trip_parquet
from support.sessions import IS_SPARK_3, override_settings

pytestmark = [pytest.mark.every_spark, pytest.mark.usefixtures("probe", "examples")]

DATES = ["DATE'0001-01-01'", "DATE'1582-10-10'", "DATE'1969-12-31'", "DATE'9999-12-31'"]
TIMESTAMPS = ["'0001-01-02 00:00:00'", "'1500-03-01 12:00:00.000001'", "'2024-03-31 02:30:00'", "'9999-12-30 23:59:59'"]
INTERVALS = ["INTERVAL '-3 04:05:06.000007' DAY TO SECOND", "INTERVAL '100000 00:00:00' DAY TO SECOND"]
SHAPES_TYPE = "array<struct<points: array<struct<x: bigint, label: string>>, tags: map<string, array<int>>>>"

#: For each identity function, the boundary values of its type.
BOUNDARY_VALUES = {
    "boolean": ["true", "false"],
    "tinyint": ["-128Y", "127Y"],
    "smallint": ["-32768S", "32767S"],
    "int": ["-2147483648", "2147483647"],
    "bigint": ["-9223372036854775808L", "9007199254740993L", "9223372036854775807L"],
    "float": ["float('NaN')", "float('inf')", "float('-0.0')", "1.4E-45F"],
    "double": ["double('NaN')", "double('-inf')", "double('-0.0')", "4.9E-324D"],
    "money": ["-99999999.99BD", "0.01BD"],
    "wide": ["-9999999999999999999999999999.9999999999BD", "0.0000000001BD"],
    "string": ["''", "'a\\u0000b'", "'👩‍👩‍👧 José'", "repeat('é', 50000)"],
    "binary": ["X''", "X'00FF80'"],
    "date": DATES,
    "chrono_date": DATES,
    "timestamp": [f"TIMESTAMP{time}" for time in TIMESTAMPS],
    "chrono_timestamp": [f"TIMESTAMP{time}" for time in TIMESTAMPS],
    "ntz": [f"TIMESTAMP_NTZ{time}" for time in TIMESTAMPS],
    "chrono_ntz": [f"TIMESTAMP_NTZ{time}" for time in TIMESTAMPS],
    "months": ["INTERVAL '-1-2' YEAR TO MONTH", "INTERVAL '9999-11' YEAR TO MONTH"],
    "micros": INTERVALS,
    "chrono_delta": INTERVALS,
    "floats": ["array(1.5F, float('NaN'))", "cast(array() AS array<float>)"],
    "doubles": ["array(NULL, 1D, NULL)", "cast(array() AS array<double>)"],
    "strings": ["array('', NULL, 'é')", "array(string(NULL))"],
    "map": ["map('a', 1L, 'b', NULL)", "cast(map() AS map<string, bigint>)"],
    "point": ["named_struct('x', 1L, 'label', string(NULL))", "named_struct('x', 2L, 'label', '')"],
    "shapes": [
        f"from_json('{text}', '{SHAPES_TYPE}')"
        for text in ('[null, {}, {"points": [null, {"x": 1}], "tags": {"a": [1, null]}}]', '[{"tags": {"b": null}}]')
    ],
}


@pytest.fixture(scope="module")
def boundary_table(spark, tmp_path_factory):
    """One column per type, padded with NULLs."""
    columns = [f"get(array({', '.join(values)}), int(id)) AS {name}_value" for name, values in BOUNDARY_VALUES.items()]
    rebase_settings = {f"spark.sql.parquet.{kind}RebaseModeInWrite": "CORRECTED" for kind in ("datetime", "int96")}
    with override_settings(spark, rebase_settings):
        return round_trip_parquet(spark, spark.range(5).selectExpr(*columns), tmp_path_factory.mktemp("edges"))


def test_every_type_round_trips(spark, boundary_table, evaluation_mode):
    def collect_types_and_json(template):
        calls = [template.format(name=name) for name in BOUNDARY_VALUES]
        results = boundary_table.selectExpr(
            *(f"{call} AS {name}" for name, call in zip(BOUNDARY_VALUES, calls, strict=True))
        )
        types = [field.dataType.simpleString() for field in results.schema]
        return types, collect_rows(results.selectExpr("to_json(struct(*))"))

    with override_settings(spark, {"spark.sql.session.timeZone": "America/St_Johns"}):
        expected = collect_types_and_json("{name}_value")
        assert collect_types_and_json("same_{name}({name}_value)") == expected
        assert collect_types_and_json("same({name}_value)") == expected


def test_null_is_none_and_not_a_default(spark, evaluation_mode):
    formatted = spark.range(2).selectExpr("show_option(if(id = 0, NULL, ''), if(id = 0, 0, NULL))")
    assert collect_column(formatted) == ["None Some(0)", 'Some("") None']


def test_a_null_element_in_a_slice_names_the_argument(spark, evaluation_mode):
    with assert_raises_with("argument `floats`", "use Option"):
        spark.range(1).selectExpr("sum_of_arrays(array(1), array(float(id), NULL))").collect()


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("same_bigint(1Y)", 1),
        ("same_double(0.5)", 0.5),
        ("same_float(0.25)", 0.25),
        ("same_double(3)", 3.0),
        ("same_double(1.5F)", 1.5),
        ("same_tinyint(127)", 127),
        ("same_tinyint(-128)", -128),
        ("same_int(5L)", 5),
        ("same_money(7)", Decimal("7.00")),
        ("same_money(1.5)", Decimal("1.50")),
        ("same_rust_decimal(1.25)", Decimal("1.25")),
        ("same_int(NULL)", None),
        ("same_point(NULL)", None),
        ("same_floats(array())", []),
        ("same_floats(array(0.5, 2))", [0.5, 2.0]),
        ("same_doubles(array(NULL))", [None]),
        ("same_map(map())", {}),
        ("same_map(map('a', 1))", {"a": 1}),
        ("same_string(CAST('ab' AS VARCHAR(5)))", "ab"),
        ("sum_numbers(b => 1, a => 2)", 3),
    ],
)
def test_literals_widen(spark, call, expected):
    assert evaluate_sql(spark, call) == expected


def test_columns_widen_at_any_depth(spark, tmp_path, evaluation_mode):
    columns = ["tinyint(id) t", "float(id) f", "array(int(id), NULL) a", "CAST(id AS DECIMAL(5, 1)) d"]
    frame = round_trip_parquet(spark, spark.range(3, 4).selectExpr(*columns), tmp_path)
    widened = frame.selectExpr("same_bigint(t)", "same_double(f)", "same_doubles(a)", "same_wide(d)", "same_money(t)")
    assert collect_rows(widened) == [(3, 3.0, [3.0, None], Decimal(3), Decimal(3))]


@pytest.mark.parametrize("ansi", ["true", "false"])
def test_nothing_narrows_and_strings_are_not_numbers(spark, ansi):
    calls = [
        "same_int(id)",
        "same_tinyint(128)",
        "same_float(double(id))",
        "same_float(int(id))",
        "same_float(16777217)",
        "same_bigint(1.5)",
        "same_bigint('1')",
        "same_string(id)",
        "same_money(1.234)",
        "same_money(id)",
        "same_double(CAST(id AS DECIMAL(38, 0)))",
        "same_floats(array(double(id)))",
        "same_timestamp(current_date())",
        "same_ntz(current_timestamp())",
        "same_int(1, 2)",
    ]
    with override_settings(spark, {"spark.sql.ansi.enabled": ansi}):
        for call in calls:
            with pytest.raises(AnalysisException, match=r"cannot be called with .*\n  same_\w+\(value "):
                spark.range(1).selectExpr(call)


def test_a_mismatch_lists_every_signature(spark):
    with assert_raises_with(
        "add_one cannot be called with (STRING)", "add_one(value INT) -> INT", "add_one(value BIGINT) -> BIGINT"
    ):
        evaluate_sql(spark, "add_one('1')")


def test_a_bigint_is_a_double_only_if_that_is_exact(spark, tmp_path, evaluation_mode):
    frame = round_trip_parquet(spark, spark.range(2**53, 2**53 + 2), tmp_path)
    assert collect_column(frame.where(F.col("id") == 2**53).selectExpr("same_double(id)")) == [2.0**53]
    with assert_raises_with("cannot hold this BIGINT exactly"):
        frame.selectExpr("same_double(id)").collect()


def test_overflow_is_an_error(spark):
    with assert_raises_with("attempt to add with overflow"):
        spark.range(2**63 - 2, 2**63 - 1).selectExpr("add_one(add_one(id))").collect()


def test_a_decimal_that_does_not_fit_is_an_error(spark):
    assert evaluate_sql(spark, "multiply_money(9999999.99, 10)") == Decimal("99999999.90")
    with assert_raises_with("does not fit DECIMAL(10,2)"):
        evaluate_sql(spark, "multiply_money(9999999.99, 11)")


@pytest.mark.parametrize("zone", ["UTC", "Asia/Kathmandu"])
def test_dates_are_independent_of_the_session_time_zone(spark, zone):
    calls = [
        "show_date(date_add(DATE'1500-02-28', int(id)))",
        "show_timestamp(TIMESTAMP'1500-03-01 12:00:00Z' + make_dt_interval(int(id)))",
        "show_ntz(TIMESTAMP_NTZ'2024-03-30 02:30:00' + make_dt_interval(int(id)))",
    ]
    with override_settings(spark, {"spark.sql.session.timeZone": zone}):
        formatted = collect_rows(spark.range(1, 2).selectExpr(*calls))
    assert formatted == [("1500-03-01", "1500-03-02 12:00:00", "2024-03-31 02:30:00")]


def test_struct_fields_bind_by_name(spark, tmp_path, evaluation_mode):
    point = "named_struct('extra', array(id), 'LABEL', 'é', 'X', int(id)) AS point"
    frame = round_trip_parquet(spark, spark.range(7, 8).selectExpr(point), tmp_path)
    assert collect_rows(frame.selectExpr("same_point(point)")) == [((7, "é"),)]


def test_a_missing_or_duplicate_field_is_named(spark):
    with assert_raises_with("the struct has no field `label`"):
        evaluate_sql(spark, "same_point(named_struct('x', 1))")
    with assert_raises_with("more than one field `x`"):
        evaluate_sql(spark, "same_point(named_struct('x', 1, 'X', 2, 'label', ''))")
    with assert_raises_with("the field `x` is STRING, not BIGINT"):
        evaluate_sql(spark, "same_point(named_struct('x', '1', 'label', ''))")
    with override_settings(spark, {"spark.sql.caseSensitive": "true"}):
        assert evaluate_sql(spark, "same_point(named_struct('X', 1, 'x', 2, 'label', '')).x") == 2
        with assert_raises_with("the struct has no field `x`"):
            evaluate_sql(spark, "same_point(named_struct('X', 1, 'label', ''))")


def test_invalid_utf8_never_reaches_rust_as_a_string(spark, tmp_path, evaluation_mode):
    frame = round_trip_parquet(spark, spark.range(1).selectExpr("string(X'61FF') AS text"), tmp_path)
    with assert_raises_with("not valid UTF-8", "take &[u8]"):
        frame.selectExpr("same_string(text)").collect()
    assert collect_column(frame.selectExpr("same_binary(binary(text))")) == [b"a\xff"]


def test_char_and_varchar_columns_are_strings(spark):
    spark.sql("CREATE TABLE padded (c CHAR(3), v VARCHAR(3)) USING parquet")
    spark.sql("INSERT INTO padded VALUES ('a', 'b')")
    assert collect_rows(spark.sql("SELECT concat_strings(c, v) FROM padded")) == [("a  b",)]


@pytest.mark.skipif(IS_SPARK_3, reason="collations and variants came with Spark 4")
def test_types_of_spark_4(spark, evaluation_mode):
    assert collect_column(
        spark.range(1).selectExpr("concat_strings(string(id) COLLATE UTF8_LCASE, 'É' COLLATE UNICODE)")
    ) == ["0É"]
    with assert_raises_with("VARIANT cannot cross", "to_json"):
        evaluate_sql(spark, "same(parse_json('1'))")


@pytest.mark.skipif(IS_SPARK_3, reason="collations came with Spark 4")
@pytest.mark.parametrize("template", ["{}(text)", "{}(array(text))[0]", "{}(struct(text)).text", "{}(map(1, text))[1]"])
def test_a_value_keeps_its_collation(spark, evaluation_mode, template):
    texts = spark.range(3).selectExpr("element_at(array('a', 'A', 'b'), int(id) + 1) COLLATE UTF8_LCASE AS text")
    expected, actual = (texts.selectExpr(f"{template.format(call)} AS result") for call in ("", "same"))
    assert actual.schema[0].dataType == expected.schema[0].dataType
    assert (
        collect_column(actual.selectExpr("result = 'A'"))
        == collect_column(expected.selectExpr("result = 'A'"))
        == [True, True, False]
    )


@pytest.mark.parametrize("interval", ["INTERVAL '3' YEAR", "INTERVAL '90' MINUTE"])
def test_a_value_keeps_its_interval_fields(spark, interval):
    assert evaluate_sql(spark, f"string(same({interval}))") == evaluate_sql(spark, f"string({interval})") == interval


def test_an_unsupported_type_error_suggests_a_cast(spark):
    from pyspark.ml.linalg import Vectors

    with assert_raises_with("vector_to_array"):
        spark.createDataFrame([(Vectors.dense([1.0]),)], ["features"]).selectExpr("same_doubles(features)")
    with assert_raises_with("INTERVAL cannot cross", "CAST(... AS STRING)"):
        evaluate_sql(spark, "same(array(make_interval(1)))")
    assert evaluate_sql(spark, "same_point(named_struct('x', 1, 'label', 'a', 'unused', make_interval(1))).x") == 1


def test_negative_zero_keeps_its_sign(spark, evaluation_mode):
    zeros = collect_rows(
        spark.range(1).selectExpr("same_double(-double(id))", "same_double(-0.0D)", "same_double(0.0D)")
    )
    assert [math.copysign(1, zero) for zero in zeros[0]] == [-1, -1, 1]
    # These two constants have equal hash codes too.
    arrays = collect_rows(
        spark.range(1).selectExpr("same_doubles(array(-0.0D, -0.0D))", "same_doubles(array(0.0D, 0.0D))")
    )
    assert [math.copysign(1, zero) for array in arrays[0] for zero in array] == [-1, -1, 1, 1]


def test_no_arguments_22_arguments_and_no_rows(spark, evaluation_mode):
    arguments = ", ".join(f"int(id) + {n}" for n in range(22))
    frame = spark.range(0, 1, 1, numPartitions=3).selectExpr(
        "hello()", f"join_22({arguments})", "increment_counter() >= 0"
    )
    assert collect_rows(frame) == [("Hello from WebAssembly!", list(range(22)), True)]
    assert collect_rows(spark.range(0).selectExpr("same(id)")) == []


def test_a_row_exposes_its_field_names(spark):
    assert evaluate_sql(spark, "field_names(named_struct('é b', 1, '`', NULL))") == ["é b", "`"]


def test_map_keys_that_become_equal_in_spark_are_an_error(spark, evaluation_mode):
    assert evaluate_sql(spark, "size(map_instants(array(id, 1000))) FROM range(1)") == 2
    with assert_raises_with("map_instants failed", "a map with a duplicate TIMESTAMP key"):
        evaluate_sql(spark, "size(map_instants(array(id, 999))) FROM range(1)")


def test_a_rust_decimal_result_is_rounded_as_a_cast_is(spark):
    for text in ("0.1234567890123456785", "-0.1234567890123456785", "0.1234567890123456784999"):
        assert evaluate_sql(spark, f"parse_rust_decimal('{text}') = CAST('{text}' AS DECIMAL(38, 18))")
