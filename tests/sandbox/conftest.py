import pytest
from pyspark.errors import AnalysisException, IllegalArgumentException

import sparkwasm
from sandbox.execution_paths import BATCH_PATH, DISPATCHER_PATH, EXECUTION_PATHS, EXECUTOR_PID, ROW_PATH, ExecutionPath
from support.queries import collect_rows, evaluate_sql
from support.sessions import override_settings


@pytest.fixture(scope="session")
def fault_injection(build_guest):
    return build_guest("fault_injection")


@pytest.fixture(scope="session")
def _is_executor_healthy(spark, fault_injection):
    sparkwasm.register(spark, fault_injection, prefix="healthy_", functions=["double_value"])
    pid = evaluate_sql(spark, f"{EXECUTOR_PID} FROM range(1)")
    frame = spark.range(0, 3, 1, 1).selectExpr("healthy_double_value(id)", EXECUTOR_PID)
    return lambda: collect_rows(frame) == [(0, pid), (2, pid), (4, pid)]


@pytest.fixture(autouse=True)
def _assert_executor_survives(_is_executor_healthy):
    yield
    assert _is_executor_healthy()


@pytest.fixture(scope="session")
def write_parquet(tmp_path_factory):
    """Returns a function that writes a DataFrame, one Parquet file per partition, and returns the directory."""

    def write_frame(frame):
        directory = str(tmp_path_factory.mktemp("ids"))
        frame.write.mode("overwrite").parquet(directory)
        return directory

    return write_frame


@pytest.fixture(scope="session")
def three_row_table(spark, write_parquet):
    return write_parquet(spark.range(0, 3, 1, 1))


@pytest.fixture(params=EXECUTION_PATHS)
def execution_path(request, three_row_table):
    session = request.getfixturevalue("spark_without_extension" if request.param == DISPATCHER_PATH else "spark")
    with override_settings(session, {"spark.sparkwasm.batch": str(request.param == BATCH_PATH).lower()}):
        yield ExecutionPath(request.param, session, three_row_table)


@pytest.fixture
def assert_rejected(spark, three_row_table):
    """Returns a function that asserts that the driver rejects a module, in `register` and by class name."""

    def assert_module_rejected(module, *substrings, **options):
        for name, error_type in [(ROW_PATH, AnalysisException), (DISPATCHER_PATH, IllegalArgumentException)]:
            with pytest.raises(error_type) as exc_info:
                ExecutionPath(name, spark, three_row_table).register_function(module, "seven", **options)
            for substring in (f"cannot load module {module.stem}", *substrings):
                assert substring in str(exc_info.value)

    return assert_module_rejected
