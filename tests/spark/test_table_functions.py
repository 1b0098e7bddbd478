import pytest

import sparkwasm
from support.queries import assert_raises_with, collect_column, collect_rows, get_metric, get_physical_plan

pytestmark = [pytest.mark.every_spark, pytest.mark.usefixtures("probe", "examples", "lines")]

WORDS = [(1, 0, "é"), (1, 1, "b"), (4, 0, "c")]


@pytest.fixture(scope="module")
def lines(spark):
    frame = spark.createDataFrame([(1, "é  b"), (2, ""), (3, None), (4, "c")], "id int, line string")
    frame.createOrReplaceTempView("lines")
    return frame


def test_a_call_in_the_from_clause(spark, evaluation_mode):
    frame = spark.sql("SELECT * FROM words('a b')")
    assert (frame.columns, collect_rows(frame)) == (["position", "word"], [(0, "a"), (1, "b")])
    assert collect_rows(spark.sql("SELECT col FROM count_to(3)")) == [(0,), (1,), (2,)]


def test_in_a_lateral_join(spark, evaluation_mode):
    assert collect_rows(spark.sql("SELECT id, w.* FROM lines, LATERAL words(line) w")) == WORDS


def test_in_an_outer_lateral_view(spark, evaluation_mode):
    outer = collect_rows(spark.sql("SELECT id, p, w FROM lines LATERAL VIEW OUTER words(line) AS p, w"))
    assert outer == [*WORDS[:2], (2, None, None), (3, None, None), WORDS[2]]


def test_in_select(examples, lines, evaluation_mode):
    assert collect_rows(lines.select("id", examples.words("line"))) == WORDS


def test_nested_calls_of_one_function(spark):
    query = "SELECT count(*), sum(a), sum(b) FROM range(1500, 1502) LATERAL VIEW {} AS a LATERAL VIEW {} AS b"
    wasm_query = query.format("count_to(id)", "count_to(a + 1)")
    assert collect_rows(spark.sql(wasm_query)) == collect_rows(
        spark.sql(query.format("explode(sequence(0, id - 1))", "explode(sequence(0, a))"))
    )


def test_an_error_is_raised_only_when_its_row_is_consumed(spark):
    assert collect_column(spark.sql("SELECT * FROM count_then_fail(3) LIMIT 3")) == [0, 1, 2]
    with assert_raises_with("count_then_fail failed", "counted too far"):
        spark.sql("SELECT * FROM count_then_fail(3) LIMIT 4").collect()


def test_ten_million_rows_from_one_input_use_constant_memory(spark, build_guest):
    sparkwasm.register(spark, build_guest("probe"), prefix="two_mib_", functions=["count_to"], memory="2m")
    frame = spark.sql("SELECT count(*), sum(col) FROM two_mib_count_to(10000000)")
    assert get_metric(spark, "two_mib_count_to peak", frame.collect) <= 2048
    assert collect_rows(frame) == [(10**7, 10**7 * (10**7 - 1) // 2)]


def test_a_generator_uses_whole_stage_codegen_below_an_aggregation(spark):
    frame = spark.sql("SELECT sum(id * col) FROM range(4), LATERAL count_to(id)")
    assert collect_column(frame) == [11]
    assert "*(1) Generate count_to[" in get_physical_plan(frame)


def test_rows_are_generated_lazily(spark, evaluation_mode):
    # An RDD hides the limit from Spark's planner.
    unbounded = spark.sql("SELECT id, col FROM range(5, 6, 1, 1), LATERAL count_to(id * 1000000000000)")
    first_rows = unbounded._jdf.rdd().toJavaRDD().take(3000)
    assert (len(first_rows), first_rows[2999].getLong(0), first_rows[2999].getLong(1)) == (3000, 5, 2999)


@pytest.mark.parametrize("outer", ["", "OUTER"])
def test_after_joins_with_many_matches(spark, evaluation_mode, outer):
    query = f"""
        SELECT /*+ BROADCAST(c) */ * FROM (
            SELECT /*+ BROADCAST(b) */ * FROM (SELECT id AS k, array(string(id)) AS passed FROM range(0, 4, 1, 1))
            JOIN (SELECT id % 3 AS k, id % 4 * 400 AS size FROM range(9)) b USING (k)
        ) LEFT JOIN (SELECT id % 2 AS k, id FROM range(4)) c USING (k) LATERAL VIEW {outer} {{}} AS n"""
    expected = "explode(slice(sequence(0L, size), 1, int(size)))"
    assert collect_rows(spark.sql(query.format("count_to(size)"))) == collect_rows(spark.sql(query.format(expected)))


def test_a_string_that_translate_caches_is_not_overwritten(spark):
    source = "(SELECT char(97 + id) AS letter FROM range(0, 2, 1, 1))"
    query = f"SELECT translate('ab', w, 'X'), count(*) FROM {source} LATERAL VIEW words(letter) AS p, w GROUP BY 1"
    assert sorted(collect_rows(spark.sql(query))) == [("Xb", 1), ("aX", 1)]


def test_nested_columns(spark, evaluation_mode):
    actual = spark.sql("SELECT number, smaller FROM range(0, 3), LATERAL prefixes(id + 1)")
    expected = [(n, list(range(n))) for end in (1, 2, 3) for n in range(end)]
    assert collect_rows(actual) == expected
    assert collect_rows(actual.sortWithinPartitions("smaller").orderBy("number")) == sorted(expected)
