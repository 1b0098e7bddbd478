"""Wasm calls in MERGE and UPDATE, which Delta Lake plans with its own rules."""

import pyspark
import pytest

from cluster import downloads

pytestmark = pytest.mark.every_spark

#: Each Delta release supports one minor version of Spark.
DELTA_BY_SPARK_VERSION = {"3.5": ("delta-spark_2.12", "3.3.2"), "4.0": ("delta-spark_2.13", "4.0.1")}

UPDATED = {row: f"{row}!" if row // 4 == 1 else str(row) for row in range(12)}


@pytest.fixture(scope="module")
def app_results(request, build_guest, tmp_path_factory):
    spark_version = pyspark.__version__.rpartition(".")[0]
    if spark_version not in DELTA_BY_SPARK_VERSION:
        pytest.skip(f"no Delta Lake release supports Spark {spark_version}; this test runs on older Spark versions")
    directory = downloads.download_jars(
        "delta", dict(zip(("delta.artifact", "delta.version"), DELTA_BY_SPARK_VERSION[spark_version], strict=True))
    )
    settings = {
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.databricks.delta.snapshotPartitions": 1,
    }
    options = ["--jars", ",".join(map(str, directory.glob("delta-*.jar")))]
    cluster = request.getfixturevalue("cluster")
    return cluster.submit(
        "delta_table", tmp_path_factory.mktemp("delta"), {"probe": build_guest("probe")}, options, settings
    )


def test_update(app_results):
    assert dict(app_results["update_table"]) == UPDATED


def test_merge(app_results):
    expected = dict(UPDATED)
    for row in range(12, 30, 2):
        text = "n" * (row % 3)
        if row // 2 not in UPDATED:
            expected[row] = "+" + text
        elif row // 2 >= 10:
            del expected[row // 2]
        else:
            expected[row // 2] += text
    assert app_results["merge_table"] == sorted(map(list, expected.items()))
