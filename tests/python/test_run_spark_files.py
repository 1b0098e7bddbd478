"""Spark writes the input of `sparkwasm run`, and reads back the columns that it passes through."""

import itertools
import json
import re

import pytest

from sparkwasm import cli

ATOMIC_COLUMNS = {
    "text": "'to be'",
    "empty": "''",
    "flag": "true",
    "tiny": "-128Y",
    "small": "32767S",
    "big": "9223372036854775807L",
    "single": "0.1F",
    "precise": "0.30000000000000004D",
    "infinite": "double('-inf')",
    "money": "1.50BD",
    "long_decimal": "12345678901234567890.123456789012345678BD",
    "bytes": "x'00ff22'",
    "first_date": "date'0001-01-01'",
    "julian_gap_date": "date'1582-10-10'",
    "last_date": "date'9999-12-31'",
    "first_instant": "timestamp'0001-01-02 00:00:00Z'",
    "last_instant": "timestamp'9999-12-31 00:00:00.999999Z'",
    "first_ntz": "timestamp_ntz'1500-02-03 04:05:06.000007'",
    "last_ntz": "timestamp_ntz'9999-12-31 23:59:59.999999'",
    "months": "interval '-1-2' year to month",
    "micros": "interval '1 02:03:04.000005' day to second",
    "hours": "interval '5' hour",
}
NESTED_COLUMNS = {
    "instants": "array(last_instant, null)",
    "no_elements": "array_remove(array(1), 1)",
    "entries": "map(1, named_struct('instant', last_instant, 'ntz', last_ntz, 'months', months, 'empty', ''))",
    "record": "named_struct('instant', timestamp'1000-01-01', 'decimals', array(array(long_decimal)))",
    "document": """parse_json('{"a": [1, "x"], "b": 1.10}')""",
    "collated": "'a' collate utf8_lcase",
}


def create_rows(spark, columns):
    """A row of values, and a row in which everything but `id` is NULL."""
    values = spark.sql("SELECT " + ", ".join(f"{value} AS {name}" for name, value in columns.items()))
    return (
        spark.range(0, 2, 1, 1).crossJoin(values).selectExpr("id", *(f"if(id = 0, {it}, null) {it}" for it in columns))
    )


def run_examples(*arguments):
    cli.main(["run", "builtin:examples", *map(str, arguments)])


def collect_as_text(frame):
    """Spark formats the values, since Python has no type for some. An array tells NULL from the text 'null'."""
    columns = [f"array(cast(`{name}` AS string))" for name in frame.columns]
    return sorted(map(repr, map(tuple, frame.selectExpr(*columns).collect())))


def assert_same_rows(actual, expected):
    assert [(it.name, it.dataType) for it in actual.schema] == [(it.name, it.dataType) for it in expected.schema]
    assert collect_as_text(actual) == collect_as_text(expected)


@pytest.fixture(scope="module")
def parquet_input(spark, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("parquet") / "in")
    create_rows(spark, ATOMIC_COLUMNS | NESTED_COLUMNS).write.parquet(path)
    return path


@pytest.mark.parametrize(
    ("function", "result_expression"),
    [
        ("shout", "if(id = 0, 'TO BE!', null)"),
        ("words", "explode(if(id = 0, array((0 AS position, 'to' AS word), (1 AS position, 'be' AS word)), null))"),
    ],
    ids=["scalar", "table"],
)
def test_parquet_columns_pass_through(spark, tmp_path, parquet_input, function, result_expression):
    run_examples(function, "text", "-i", parquet_input, "-o", tmp_path / "out.parquet")
    actual = spark.read.parquet(str(tmp_path / "out.parquet"))
    expected = spark.read.parquet(parquet_input).selectExpr("*", f"{result_expression} AS {function}")
    assert actual.dtypes == expected.dtypes
    assert collect_as_text(actual) == collect_as_text(expected)


def test_parquet_values_are_printed_as_they_are(capfd, parquet_input):
    run_examples("shout", "text", "-i", parquet_input)
    output, warnings = capfd.readouterr()
    assert re.findall(r"column '(\w+)'", warnings) == ["months", "micros", "hours", "entries", "document"]
    row = json.loads(output.splitlines()[0])
    assert (row["last_instant"], row["first_ntz"], row["julian_gap_date"], row["long_decimal"]) == (
        "9999-12-31T00:00:00.999999+00:00",
        "1500-02-03T04:05:06.000007",
        "1582-10-10",
        "12345678901234567890.123456789012345678",
    )


@pytest.mark.parametrize("column", ["months", "micros", "entries"])
def test_a_parquet_interval_is_not_an_integer_argument(parquet_input, column):
    with pytest.raises(SystemExit, match="INTERVAL"):
        run_examples("add_one", column, "-i", parquet_input)


def test_json_columns_pass_through(spark, tmp_path):
    rows = create_rows(spark, ATOMIC_COLUMNS | NESTED_COLUMNS)
    input_path, output_path = str(tmp_path / "in"), str(tmp_path / "out.json")
    rows.write.json(input_path, compression="gzip")
    run_examples("shout", "text", "-i", input_path, "-o", output_path)
    # Spark's JSON reader accepts only string keys.
    schema = rows.schema.toDDL().replace("MAP<INT", "MAP<STRING")
    for reader in (spark.read.schema(schema).option("mode", "FAILFAST"), spark.read):
        assert_same_rows(reader.json(output_path).drop("shout"), reader.json(input_path))


def test_csv_columns_pass_through(spark, tmp_path):
    rows = create_rows(spark, ATOMIC_COLUMNS)
    input_path, output_path = str(tmp_path / "in"), str(tmp_path / "out.csv")
    rows.write.csv(input_path, compression="bzip2")
    run_examples("shout", "_c1", "-i", input_path, "--no-header", "-o", output_path)
    schema = rows.schema.toDDL()
    actual = spark.read.csv(output_path, f"{schema}, shout STRING", header=True, escape='"', mode="FAILFAST")
    assert_same_rows(actual.drop("shout"), spark.read.csv(input_path, schema, mode="FAILFAST"))


def test_csv_escapes_and_null_rows_are_read_as_spark_wrote_them(spark, tmp_path):
    texts = [None, *("".join(it) for length in range(5) for it in itertools.product('a"\\,\n', repeat=length))]
    literals = ", ".join("null" if text is None else f"string(x'{text.encode().hex()}')" for text in texts)
    rows = spark.sql(f"SELECT explode(array({literals})) AS a").selectExpr("a", "a AS b")
    rows.write.csv(str(tmp_path / "in"), ignoreLeadingWhiteSpace=False, ignoreTrailingWhiteSpace=False)
    arguments = ["shout", "_c0", "-i", tmp_path / "in", "--no-header", "-o", tmp_path / "out.csv"]
    with pytest.raises(SystemExit, match="--escape"):
        run_examples(*arguments)
    run_examples(*arguments, "--escape", "\\")
    # With Spark's default `nullValue`, a quoted empty string is NULL too.
    options = {"header": True, "escape": '"', "multiLine": True, "nullValue": "unused"}
    actual = spark.read.csv(str(tmp_path / "out.csv"), **options).collect()
    assert [(row._c0, row._c1) for row in actual] == [(text, text) for text in texts]


def test_partition_columns_have_the_types_that_spark_infers(spark, tmp_path):
    columns = {"text": "'a'", "year": "2026", "day": "date'2026-01-02'", "ratio": "0.5D", "label": "'a/b c%=:+'"}
    input_path, output_path = str(tmp_path / "in"), str(tmp_path / "out.parquet")
    create_rows(spark, columns).write.parquet(input_path, partitionBy=["year", "day", "ratio", "label"])
    run_examples("shout", "text", "-i", input_path, "-o", output_path)
    assert_same_rows(spark.read.parquet(output_path).drop("shout"), spark.read.parquet(input_path))


def test_the_legacy_calendar_is_rejected_only_where_it_differs(spark, tmp_path):
    session = spark.newSession()
    for setting in ("datetimeRebaseModeInWrite", "int96RebaseModeInWrite"):
        session.conf.set(f"spark.sql.parquet.{setting}", "LEGACY")
    values = {"date": "date'1500-01-01'", "instant": "array(timestamp'1800-01-01')", "modern": "timestamp'9999-12-31'"}
    output_path = str(tmp_path / "out.parquet")
    for name, value in values.items():
        session.sql(f"SELECT 'a' AS text, {value} AS {name}").write.parquet(str(tmp_path / name))
    for name in ("date", "instant"):
        with pytest.raises(SystemExit, match=f"the column '{name}' .* legacy calendar"):
            run_examples("shout", "text", "-i", tmp_path / name, "-o", output_path)
    run_examples("shout", "text", "-i", tmp_path / "modern", "-o", output_path)
    assert_same_rows(spark.read.parquet(output_path).drop("shout"), spark.read.parquet(str(tmp_path / "modern")))
