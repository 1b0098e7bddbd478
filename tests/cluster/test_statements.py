"""Wasm functions in plain SQL, in the shared session."""

import pytest

import sparkwasm
from support.queries import assert_raises_with, collect_column, collect_rows


@pytest.fixture
def create_function(spark, versions):
    def run_statement(target="get_version", version=1, statement_prefix="CREATE OR REPLACE TEMPORARY"):
        return spark.sql(
            f"{statement_prefix} FUNCTION sql_function AS 'wasm:{target}' USING FILE '{versions.write_file(version)}'"
        )

    yield run_statement
    spark.sql("DROP TEMPORARY FUNCTION IF EXISTS sql_function")


def call_function(spark):
    return collect_column(spark.sql("SELECT sql_function(id) FROM range(1)"))[0]


def list_function_names(spark):
    return sorted(
        name.split(".")[-1] for name in collect_column(spark.sql("SHOW USER FUNCTIONS LIKE '*sql_function*'"))
    )


@pytest.mark.every_spark
def test_create_replace_and_drop(spark, create_function):
    create_function(statement_prefix="CREATE TEMPORARY")
    assert (call_function(spark), list_function_names(spark)) == (
        "version #1",
        ["sql_function", "sql_function_result", "try_sql_function"],
    )
    with assert_raises_with("already exists", "CREATE OR REPLACE"):
        create_function(version=2, statement_prefix="CREATE TEMPORARY")
    create_function(version=2)
    assert call_function(spark) == "version #2"
    spark.sql("DROP TEMPORARY FUNCTION SQL_FUNCTION")
    assert list_function_names(spark) == []


@pytest.mark.every_spark
def test_a_table_function_replaces_a_scalar_one_and_is_dropped(spark, create_function):
    create_function()
    create_function("generate_version")
    assert (collect_column(spark.sql("SELECT * FROM sql_function(0)")), list_function_names(spark)) == (
        ["version #1"],
        ["sql_function"],
    )
    spark.sql("DROP TEMPORARY FUNCTION sql_function")
    with assert_raises_with("sql_function"):
        spark.sql("SELECT * FROM sql_function(0)")


@pytest.mark.every_spark
def test_describe_shows_signature_docs_source_and_hash(spark, create_function, versions):
    create_function()
    for statement in ("DESCRIBE FUNCTION sql_function", "DESCRIBE FUNCTION EXTENDED sql_function"):
        text = "\n".join(collect_column(spark.sql(statement)))
        for substring in (
            "sql_function(_row BIGINT) -> STRING",
            "The version of the module",
            versions.write_file(1),
            versions.get_sha256(1),
        ):
            assert substring in text


def test_functions_lists_what_is_registered(spark, create_function, versions):
    create_function(version=2)
    functions = sparkwasm.functions(spark).where("name LIKE '%sql_function%'")
    signatures = ["sql_function(_row BIGINT) -> STRING"]
    assert collect_rows(functions) == [
        ("sql_function", "scalar", signatures, "versioned", f"file:{versions.write_file(2)}", versions.get_sha256(2))
    ]


def test_options(spark, create_function, versions, secrets):
    create_function(
        f"checksum?config.key=a+b%26c%25=&files.table={secrets.path}&memory=32m&sha256={versions.get_sha256(1)}"
    )
    assert call_function(spark) == sum(f"a+b&c%={secrets.table}".encode())


def test_explain_creates_nothing(spark, create_function):
    create_function(statement_prefix="EXPLAIN CREATE TEMPORARY").collect()
    assert list_function_names(spark) == []


@pytest.mark.parametrize(
    ("target", "substring"),
    [
        ("absent", "has no function `absent`, only:"),
        ("get_version?sha256=" + "0" * 64, "its SHA-256 is"),
        ("get_version?memory=64k", "spark.sparkwasm.memory"),
        ("get_version?colour=red", 'there is no option "colour"'),
        ("get_version?memory", "write a wasm function's options as"),
        ("get_version?config.key=100%", "write % as %25"),
        ("get_version?prefix=x", "takes no `prefix`"),
    ],
)
def test_an_invalid_target_is_rejected_and_replaces_nothing(spark, create_function, target, substring):
    create_function(version=2)
    with assert_raises_with(substring):
        create_function(target)
    assert call_function(spark) == "version #2"


@pytest.mark.every_spark
@pytest.mark.parametrize(
    ("statement", "substring"),
    [
        ("CREATE FUNCTION f AS 'wasm:square' USING FILE 'builtin:examples'", "write CREATE TEMPORARY FUNCTION"),
        ("CREATE TEMPORARY FUNCTION f AS 'wasm:square'", "add USING FILE"),
        ("CREATE TEMPORARY FUNCTION f AS 'wasm:square' USING JAR 'examples.wasm'", "add USING FILE"),
        ("CREATE OR REPLACE TEMPORARY FUNCTION abs AS 'wasm:square' USING FILE 'builtin:examples'", "would hide"),
    ],
)
def test_an_invalid_statement_is_rejected(spark, statement, substring):
    with assert_raises_with(substring):
        spark.sql(statement)
