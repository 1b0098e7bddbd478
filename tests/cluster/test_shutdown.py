"""A stopped context leaves nothing of sparkwasm's in its JVM."""

import json
import os
import subprocess
import sys

import pytest

from support.sessions import FAST_START_JVM_OPTIONS, SPARK_HOME

pytestmark = [pytest.mark.every_spark, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

APPLICATION = """
import json, sys, threading, time
from contextlib import suppress
from pathlib import Path
import sparkwasm
from pyspark.sql import SparkSession

def start_session():
    return SparkSession.builder.master("local[2]").config("spark.ui.enabled", False).getOrCreate()

def measure_process():
    names = []
    for path in process.glob("task/*/comm"):
        with suppress(OSError):
            names.append(path.read_text().strip())
    ranges = (line.split()[0].split("-") for line in (process / "maps").read_text().splitlines())
    # Each linear memory reserves 4 GiB of address space, and nothing else in this JVM is as large.
    memory_count = sum(int(end, 16) - int(start, 16) > 3 << 30 for start, end in ranges)
    return sorted(name for name in names if name.startswith("sparkwasm")), memory_count

def run_until_cancelled(frame):
    with suppress(Exception):
        frame.collect()

spark, report = start_session(), {}
process = Path("/proc", str(spark._jvm.java.lang.ProcessHandle.current().pid()))
module = sparkwasm.register(spark, sys.argv[1], functions="double_value, inject_fault")
spark.range(2).select(module.double_value("id")).collect()
looping = spark.range(0, 1, 1, 1).selectExpr("inject_fault('loop', id)")
threading.Thread(target=run_until_cancelled, args=[looping], daemon=True).start()
while not spark.sparkContext.statusTracker().getActiveStageIds():
    time.sleep(0.05)
time.sleep(0.5)
spark.sql("SELECT double_value(1)").collect()
report["running"] = measure_process()
spark.stop()
report["stopped"] = measure_process()

spark = start_session()
try:
    spark.range(1).select(module.double_value("id"))
except Exception as error:
    report["stale_column"] = str(error)
module = sparkwasm.register(spark, sys.argv[1], functions="double_value, inject_fault")
report["new_context"] = spark.range(21, 22).select(module.double_value("id")).first()[0]
spark.stop()
report["stopped_again"] = measure_process()
print(json.dumps(report))
"""


def test_stopping_a_context_frees_threads_and_guest_memory_and_a_new_context_works(build_guest, tmp_path):
    environment = os.environ | {"SPARK_HOME": str(SPARK_HOME), "SPARK_SUBMIT_OPTS": FAST_START_JVM_OPTIONS}
    command = [sys.executable, "-c", APPLICATION, build_guest("fault_injection")]
    process = subprocess.run(command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE, timeout=300)
    report = json.loads(process.stdout.splitlines()[-1])
    thread_names, memory_count = report["running"]
    assert {"sparkwasm-epoch", "sparkwasm-watch"} <= set(thread_names)
    assert memory_count >= 2
    assert report["stopped"] == report["stopped_again"] == [[], 0]
    assert "does not have the version of `double_value`" in report["stale_column"]
    assert report["new_context"] == 42
