"""Simulates a Spark build with a different private API, by shadowing one of its classes."""

import os
import subprocess
import sys

import pyspark
import pytest

from support.sessions import FAST_START_JVM_OPTIONS, SPARK_HOME

pytestmark = pytest.mark.every_spark

CHANGED_CLASS = "package org.apache.spark.sql.execution.aggregate; public class ObjectAggregationIterator {}"

APPLICATION = """
import sys
import sparkwasm
from pyspark.sql import SparkSession

builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False)
spark = sparkwasm.configure(builder.config("spark.driver.extraClassPath", sys.argv[1])).getOrCreate()
try:
    sparkwasm.register(spark, "builtin:examples")
except Exception as error:
    print(error)
spark.udf.registerJavaFunction("next_one", "wasm.builtin.examples.add_one", "long")
print("by class name:", spark.sql("SELECT next_one(id) FROM range(41, 42)").collect()[0][0])
"""


def test_a_missing_private_api_error_lists_the_alternatives(tmp_path):
    (tmp_path / "ObjectAggregationIterator.java").write_text(CHANGED_CLASS)
    subprocess.run(
        ["javac", "--release", "17", "-d", "classes", "ObjectAggregationIterator.java"], cwd=tmp_path, check=True
    )
    environment = os.environ | {"SPARK_HOME": str(SPARK_HOME), "SPARK_SUBMIT_OPTS": FAST_START_JVM_OPTIONS}
    command = [sys.executable, "-c", APPLICATION, tmp_path / "classes"]
    output = subprocess.run(
        command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    substrings = [
        f"Spark {pyspark.__version__}",
        "ObjectAggregationIterator.<init>",
        "registerJavaFunction",
        'engine="python"',
    ]
    assert [substring for substring in [*substrings, "by class name: 42"] if substring not in output] == []
