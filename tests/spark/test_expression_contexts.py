"""A wasm call behaves like ANSI `div` in every expression context of a query."""

import re

import pytest
from pyspark.sql import functions as F

import sparkwasm
from support.queries import (
    assert_raises_with,
    collect_column,
    collect_rows,
    evaluate_sql,
    get_metric,
    get_physical_plan,
    round_trip_parquet,
)
from support.sessions import override_settings

pytestmark = [pytest.mark.every_spark, pytest.mark.usefixtures("probe", "examples", "numbers")]


@pytest.fixture(scope="module")
def numbers(spark, tmp_path_factory):
    """`d` is zero in the last row, and NULL in one."""
    frame = spark.range(20).selectExpr("id", "nullif(19 - id, 7) AS d", "id % 3 AS g", "concat('é', id) AS text")
    frame = round_trip_parquet(spark, frame, tmp_path_factory.mktemp("numbers"))
    frame.createOrReplaceTempView("numbers")
    return frame


#: `f(a, b)` is replaced by `quotient(a, b)`, and by `div(a, b)` for the expected result.
QUERIES = {
    "untaken branches": """SELECT CASE WHEN d = 0 THEN -1 ELSE f(id, d) END, if(d <> 0, f(9, d), f(9, 1)),
        coalesce(id, f(1, d)), if(id < 0, f(1, 0), 0), d <> 0 AND f(7, d) > 1, d = 0 OR f(8, d) > 2 FROM numbers""",
    "guarded filter": "SELECT id, f(id, d) FROM numbers WHERE d + 0 <> 0 AND f(id, d) > 0",
    "limit": "SELECT f(id, d) FROM numbers LIMIT 5",
    "group by": "SELECT f(id, 4), count(*), sum(f(id, 2)), first(f(0, d)) FROM numbers GROUP BY f(id, 4)",
    "aggregate filter": "SELECT sum(f(id, d)) FILTER (WHERE d > 0) FROM numbers",
    "joins": """SELECT a.id, b.id, c.id FROM numbers a JOIN numbers b ON f(a.id + b.id, 7) = a.g
        LEFT JOIN numbers c ON a.g = c.g AND f(b.id, c.id + 1) = 3""",
    "full outer join": "SELECT a.id, b.id FROM numbers a FULL JOIN numbers b ON f(a.id, 2) = f(b.id + 30, 4)",
    "lambdas": """SELECT transform(sequence(0, id), x -> f(x, g + 1)), filter(array(d, id), x -> x > 0 AND f(9, x) > 1),
        aggregate(sequence(1, id + 1), 99999L, (a, x) -> f(a, x) + 50) FROM numbers""",
    "windows": "SELECT id, f(sum(f(id, 2)) OVER (PARTITION BY f(id, 6) ORDER BY f(-id, 1)), 2) FROM numbers",
    "subqueries": """SELECT id, f((SELECT max(f(id, 2)) FROM numbers), 2) FROM numbers a
        WHERE f(id, 2) IN (SELECT f(id, 5) FROM numbers)
        AND EXISTS (SELECT 1 FROM numbers b WHERE f(b.id, 3) = a.id)""",
    "nested and twice": "SELECT f(f(id * 99, 2), f(id + 9, 3)) + f(id, 2) - f(id, 3) FROM numbers",
}


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_results_match_div(spark, evaluation_mode, query):
    def collect_sorted_rows(function):
        return sorted(collect_rows(spark.sql(re.sub(r"\bf\(", f"{function}(", query))), key=repr)

    assert collect_sorted_rows("quotient") == collect_sorted_rows("div") != []


def test_an_evaluated_row_with_a_zero_divisor_fails(numbers, evaluation_mode):
    with assert_raises_with("quotient failed", "division by zero"):
        numbers.selectExpr("sum(quotient(id, d))").collect()


def test_500_calls_in_one_projection(numbers, evaluation_mode):
    result = numbers.where("id = 19").selectExpr(*(f"quotient(id * 1000, {n})" for n in range(1, 501)))
    assert collect_rows(result) == [tuple(19000 // n for n in range(1, 501))]


def test_a_call_used_twice_runs_once(spark, numbers, evaluation_mode):
    frame = numbers.selectExpr("split_last_digit(id).high", "split_last_digit(id).low")
    assert get_metric(spark, "split_last_digit rows", frame.collect) == 20


@pytest.mark.parametrize("source", ["numbers", "range(20)"])
def test_a_call_that_is_projected_and_filtered_on_runs_once(spark, source, evaluation_mode):
    frame = spark.sql(f"SELECT square(id) AS y FROM {source}").where("y >= 100")
    assert get_metric(spark, "square rows", frame.collect) == 20
    assert collect_column(frame) == [n * n for n in range(10, 20)]


def test_a_volatile_call_is_not_folded_merged_or_moved(spark, numbers, evaluation_mode):
    counter_rows = collect_rows(
        numbers.selectExpr(
            "increment_counter()", "increment_counter()", "increment_counter_for(g)", "increment_counter_for(g)"
        )
    )
    assert len({counter for row in counter_rows for counter in row}) == 80
    filtered = numbers.selectExpr("increment_counter_for(g) AS t").where("t % 2 = 0")
    assert [counter % 2 for counter in collect_column(filtered)] == [0] * 10
    assert "WasmBatch" not in get_physical_plan(filtered)


def test_two_configs_are_never_equal(spark, numbers):
    def build_greeting_query(greeting):
        module = sparkwasm.register(spark, "builtin:examples", prefix="cached_", config={"greeting": greeting})
        return numbers.where("id = 0").select(module.greet("text"))

    first = build_greeting_query("Salut").cache()
    assert collect_column(first) == ["Salut, é0!"]
    assert collect_column(build_greeting_query("Hallo")) == ["Hallo, é0!"]
    assert "InMemoryTableScan" in get_physical_plan(build_greeting_query("Salut"))
    first.unpersist()


@pytest.mark.parametrize(
    "call", ["concat_strings(text, '!')", "same(array(text))", "same(struct(text))", "same(binary(text))"]
)
def test_results_do_not_alias_a_reused_buffer(numbers, evaluation_mode, call):
    def collect_results(expression):
        frame = numbers.selectExpr("g", f"{expression} AS v")
        grouped = frame.groupBy("g").agg(F.max("v"), F.first("v"), F.sort_array(F.collect_list("v")))
        return (
            collect_rows(grouped.orderBy("g")),
            collect_rows(frame.orderBy("v")),
            collect_rows(frame.orderBy("v").limit(3)),
        )

    assert collect_results(call) == collect_results(call.replace("concat_strings", "concat").replace("same", ""))


def test_a_cache_keeps_each_result(numbers, evaluation_mode):
    cached = numbers.selectExpr("concat_strings(text, '!')", "same(array(text))").cache()
    assert collect_rows(cached) == [(f"é{n}!", [f"é{n}"]) for n in range(20)]
    cached.unpersist()


def test_evaluation_with_no_task(spark, tmp_path, evaluation_mode):
    folded = spark.sql("SELECT concat_strings('a', 'b')")
    assert (collect_column(folded), "probe@" in get_physical_plan(folded)) == (["ab"], False)
    local = spark.sql("SELECT quotient(x, 2) FROM VALUES (4), (6) AS t(x) WHERE square(x) > 20")
    assert (collect_column(local), get_physical_plan(local).startswith("LocalTableScan")) == ([3], True)

    spark.range(4).selectExpr("id", "id AS part").write.partitionBy("part").mode("overwrite").parquet(str(tmp_path))
    for data_file in tmp_path.glob("part=0/*.parquet"):
        data_file.write_text("a scan that does not prune this partition fails")
    pruned = spark.read.schema("id long, part long").parquet(str(tmp_path)).where("square(part) = 9")
    assert collect_rows(pruned) == [(3, 3)]


def test_file_names_and_pushed_filters_are_preserved(numbers, evaluation_mode):
    frame = numbers.where("id > 17 AND square(id) > 0")
    frame = frame.selectExpr("square(id)", "input_file_name()", "concat_strings(_metadata.file_name, '')")
    assert [(square, path.endswith(name)) for square, path, name in collect_rows(frame)] == [(324, True), (361, True)]
    assert "GreaterThan(id,17)" in get_physical_plan(frame)


def test_around_a_python_udf_under_a_limit(spark, examples, evaluation_mode):
    double = F.udf(lambda value: 2 * value, "long")
    frame = spark.range(0, 10**9, 1, 2).select(examples.add_one(double(examples.add_one("id")))).limit(3)
    assert collect_column(frame) == [3, 5, 7]
    assert evaluate_sql(spark, "max(add_one(id)) FROM range(3)") == 3


def test_off_heap_vectors_with_an_early_exit(spark, numbers, evaluation_mode):
    with override_settings(spark, {"spark.sql.columnVector.offheap.enabled": "true"}):
        assert collect_rows(numbers.selectExpr("concat_strings(text, text)", "square(d)").limit(2)) == [
            ("é0é0", 361),
            ("é1é1", 324),
        ]
