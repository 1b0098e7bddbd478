"""Seeded random values and queries, compared with Spark's built-ins."""

import datetime
import random
import re
from decimal import Decimal

import pytest
from pyspark.sql import types as T

from support.queries import EVALUATION_MODES, QUERY_ERRORS, collect_rows, round_trip_parquet
from support.sessions import IS_NEWEST_SPARK, override_settings

pytestmark = [pytest.mark.every_spark, pytest.mark.usefixtures("probe")]

LEAF_GENERATORS = {
    T.BooleanType(): lambda rng: rng.random() < 0.5,
    T.ByteType(): lambda rng: rng.randrange(-128, 128),
    T.ShortType(): lambda rng: rng.randrange(-(2**15), 2**15),
    T.IntegerType(): lambda rng: rng.randrange(-(2**31), 2**31),
    T.LongType(): lambda rng: rng.randrange(-(2**63), 2**63),
    T.FloatType(): lambda rng: rng.choice([rng.gauss(0, 1e6), float("inf")]),
    T.DoubleType(): lambda rng: rng.choice([rng.gauss(0, 1e-6), float("nan")]),
    T.DecimalType(9, 2): lambda rng: Decimal(rng.randrange(-(10**9) + 1, 10**9)).scaleb(-2),
    T.DecimalType(38, 0): lambda rng: Decimal(rng.randrange(-(10**38) + 1, 10**38)),
    T.StringType(): lambda rng: "".join(rng.choices("aZ é\0€😀", k=rng.choice([0, 3, 70]))),
    T.BinaryType(): lambda rng: rng.randbytes(rng.randrange(9)),
    T.DateType(): lambda rng: datetime.date.fromordinal(rng.randrange(700_000, 800_000)),
    T.TimestampType(): lambda rng: datetime.datetime.fromtimestamp(rng.randrange(2**31) + 0.25),
    T.TimestampNTZType(): lambda rng: datetime.datetime.fromtimestamp(rng.randrange(2**31)),
    T.DayTimeIntervalType(): lambda rng: datetime.timedelta(microseconds=rng.randrange(-(10**15), 10**15)),
}


def generate_type(rng, depth):
    match rng.randrange(4) if depth else None:
        case 0:
            return T.ArrayType(generate_type(rng, depth - 1))
        case 1:
            return T.MapType(rng.choice([T.StringType(), T.LongType()]), generate_type(rng, depth - 1))
        case 2:
            return T.StructType(
                [T.StructField(f"f{n}", generate_type(rng, depth - 1)) for n in range(rng.randint(1, 3))]
            )
    return rng.choice(list(LEAF_GENERATORS))


def generate_value(rng, data_type, null_fraction):
    if rng.random() < null_fraction:
        return None
    count = rng.choice([0, 1, 2, 9])
    match data_type:
        case T.ArrayType():
            count = rng.choice([count, 70]) if data_type.elementType in list(LEAF_GENERATORS) else count
            return [generate_value(rng, data_type.elementType, null_fraction) for _ in range(count)]
        case T.MapType():
            return {
                generate_value(rng, data_type.keyType, 0): generate_value(rng, data_type.valueType, null_fraction)
                for _ in range(count)
            }
        case T.StructType():
            return tuple(generate_value(rng, field.dataType, null_fraction) for field in data_type)
    return LEAF_GENERATORS[data_type](rng)


#: Each reader has a different memory layout for nested columns.
SOURCES = {0: ("parquet", "true"), 1: ("parquet", "false"), 2: ("orc", "false")}


@pytest.mark.parametrize("seed", SOURCES if IS_NEWEST_SPARK else [1])
def test_nested_values_round_trip(spark, tmp_path, seed):
    rng = random.Random(seed)
    schema = T.StructType([T.StructField(f"c{n}", generate_type(rng, 4)) for n in range(14)])
    data = [tuple(generate_value(rng, field.dataType, rng.choice([0, 0.3])) for field in schema) for _ in range(200)]
    file_format, use_dictionary = SOURCES[seed]
    writer = spark.createDataFrame(data, schema).coalesce(1).write.option("parquet.enable.dictionary", use_dictionary)
    writer.save(str(tmp_path), file_format, "overwrite")
    frame = spark.read.load(str(tmp_path), file_format)
    expected = repr(collect_rows(frame))
    for mode_settings in EVALUATION_MODES.values():
        with override_settings(spark, mode_settings):
            result = frame.selectExpr(*(f"same({name}) AS {name}" for name in frame.columns))
            assert result.schema == schema
            assert repr(collect_rows(result)) == expected


def generate_expression(rng, names, depth):
    """`f` is a placeholder for the function under test."""

    def generate_child():
        return generate_expression(rng, names, depth - 1)

    def generate_leaf():
        return rng.choice([*names, *names, f"{rng.randrange(4)}L"])

    if depth == 0:
        return rng.choice([generate_leaf(), f"f({generate_leaf()}, {rng.choice(names)} + {rng.choice([0, 9, 9, 9])})"])
    name = rng.choice(names)

    def generate_lambda_body():
        return generate_expression(rng, [name, f"x{depth}"], 0)

    return rng.choice(
        [
            lambda: (
                f"CASE WHEN {name} = 0 THEN {generate_leaf()} "
                f"ELSE f({generate_leaf()}, {name}) + {generate_child()} END"
            ),
            lambda: f"if({name} <> 0 AND f(7, {name}) > 2, {generate_child()}, {generate_child()})",
            lambda: f"if({name} = 0 OR f(7, {name}) > 2, {generate_child()}, NULL)",
            lambda: f"coalesce({generate_child()}, {generate_child()})",
            lambda: f"f({generate_child()}, 2)",
            lambda: f"({generate_child()} - {generate_child()})",
            lambda: f"array_max(transform(array({generate_leaf()}, 1), x{depth} -> {generate_lambda_body()}))",
        ]
    )()


def generate_query(rng):
    def generate_operand(*names, depth=2):
        return generate_expression(rng, list(names), depth)

    return rng.choice(
        [
            lambda: f"SELECT {generate_operand('a', 'b', depth=3)}, {generate_operand('a', 'b')} FROM sample",
            lambda: f"SELECT {generate_operand('a', 'b')} FROM sample WHERE {generate_operand('a', 'b')} > 0",
            lambda: (
                f"SELECT {generate_operand('a', depth=1)}, sum({generate_operand('a', 'b')}), "
                "min(f(a, 3)) FROM sample GROUP BY 1"
            ),
            lambda: (
                f"SELECT s.id, t.id FROM sample s LEFT JOIN sample t "
                f"ON s.b = t.b AND {generate_operand('s.a', 't.a')} > 1"
            ),
            lambda: (
                f"SELECT id, sum({generate_operand('a', 'b')}) "
                f"OVER (PARTITION BY {generate_operand('b', depth=1)} ORDER BY id) FROM sample"
            ),
            lambda: f"SELECT id FROM sample WHERE a IN (SELECT {generate_operand('a', 'b')} FROM sample)",
            lambda: f"SELECT y FROM (SELECT {generate_operand('a', 'b')} AS y FROM sample) WHERE y < 2",
        ]
    )()


@pytest.mark.parametrize("seed", range(40 if IS_NEWEST_SPARK else 12))
def test_random_queries_match_div(spark, sample, seed):
    def get_outcome(function):
        try:
            return sorted(collect_rows(spark.sql(re.sub(r"\bf\(", f"{function}(", query))), key=repr)
        except QUERY_ERRORS as error:
            if "by zero" not in str(error):
                raise
            return "division by zero"

    query = generate_query(random.Random(seed))
    with override_settings(spark, list(EVALUATION_MODES.values())[seed % len(EVALUATION_MODES)]):
        assert get_outcome("quotient") == get_outcome("div"), query


@pytest.fixture(scope="module")
def sample(spark, tmp_path_factory):
    rng = random.Random(0)
    data = [(n, rng.choice([None, *range(-4, 9)]), rng.choice([None, 0, 1, 2])) for n in range(60)]
    frame = spark.createDataFrame(data, "id long, a long, b long")
    round_trip_parquet(spark, frame, tmp_path_factory.mktemp("sample")).createOrReplaceTempView("sample")
