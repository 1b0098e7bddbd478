"""A random query with calls behaves as the same query with built-ins."""

import pytest

from support.outcomes import run_query
from support.sessions import override_settings

from .dialects import BuiltinDialect, WasmDialect
from .generator import QueryGenerator, choose_settings
from .tables import create_tables

pytestmark = [pytest.mark.every_spark, pytest.mark.usefixtures("probe", "tables")]

#: AQE acts on whichever stage ends first, so Spark's own plan, and whether a failing stage is cancelled, can vary.
MAX_ADAPTIVE_ATTEMPTS = 4


def pytest_generate_tests(metafunc):
    first_seed = metafunc.config.option.first_seed
    metafunc.parametrize("seed", range(first_seed, first_seed + metafunc.config.option.query_count))


@pytest.fixture(scope="module")
def tables(spark, tmp_path_factory):
    cached = create_tables(spark, tmp_path_factory.mktemp("random"))
    yield
    cached.unpersist()


def test_calls_behave_as_builtins(spark, seed):
    options = choose_settings(seed)
    builtin_sql = QueryGenerator(seed, BuiltinDialect()).generate_query()
    wasm_sql = QueryGenerator(seed, WasmDialect(options["spark.sql.ansi.enabled"])).generate_query()
    print(options, builtin_sql, wasm_sql, sep="\n")

    expected, actual = [], []
    with override_settings(spark, options):
        for _ in range(MAX_ADAPTIVE_ATTEMPTS if options["spark.sql.adaptive.enabled"] else 1):
            expected.append(run_query(spark, builtin_sql))
            actual.append(run_query(spark, wasm_sql))
            # Stage timing can change the plan, but never the rows.
            assert (
                len({frozenset(outcome.rows.items()) for outcome in expected + actual if outcome.rows is not None}) <= 1
            )
            if any(outcome in expected for outcome in actual):
                return
    assert actual[0] == expected[0]
