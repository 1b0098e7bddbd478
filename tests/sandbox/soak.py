"""Runs 10,000 tasks on 8 threads over 1,000 module swaps, with traps and cancellations, and checks for leaks.

It reads /proc, so it needs Linux. JAVA_HOME selects the JDK.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

import sparkwasm
from sandbox import wat
from sandbox.cancellation import LOOP_MARKER, cancel_while_running
from support import sessions
from support.queries import assert_raises_with, collect_column, evaluate_sql

SWAP_COUNT, TASK_COUNT, THREAD_COUNT = 1000, 10_000, 8

#: Planning dominates the run time, so this many modules are swapped between two queries.
MODULES_PER_ROUND = 10

# Measured in swaps.
TRAP_INTERVAL, CANCEL_INTERVAL, SAMPLE_INTERVAL = 10, 50, 100

#: After this many swaps, the host's caches and the JVM's thread pools are full.
WARM_UP_SWAP_COUNT = 300

#: The expected error of each function that traps.
TRAPS = {
    "panics": "panicked: on purpose",
    "reads_out_of_bounds": "out-of-bounds",
    "recurses": "overflowed its stack",
    "exhausts_memory": "spark.sparkwasm.memory",
}

LOG4J_CONFIG = """
rootLogger.level = off
rootLogger.appenderRef.none.ref = none
appender.none.type = Null
appender.none.name = none
"""


class ResourceUsage(NamedTuple):
    mebibytes: int
    threads: int
    mappings: int
    descriptors: int

    @classmethod
    def read_for_process(cls, pid):
        process = Path(f"/proc/{pid}")
        status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
        mappings = (process / "maps").read_text().count("\n")
        resident = int(status["VmRSS"].split()[0]) >> 10
        return cls(resident, int(status["Threads"]), mappings, len(os.listdir(process / "fd")))


#: Allows for the JVM's own variation. Leaking an instance or a thread in one swap of ten would exceed it.
TOLERANCE = ResourceUsage(mebibytes=48, threads=16, mappings=128, descriptors=16)


def create_guest_version(version):
    """Returns a guest unique to `version`. Each instance writes 256 KiB, so that a leak shows in the RSS."""
    guest = wat.GuestBuilder()
    guest.memory_limits = "5"
    guest.extra_definitions = [
        f"(func $touch (memory.fill {wat.format_i32_consts(wat.PAGE_SIZE, 1, 4 * wat.PAGE_SIZE)})) (start $touch)",
        "(func $recurse (call $recurse))",
    ]
    argument = f"(i64.load (i32.const {wat.FIRST_ARGUMENT_ADDRESS}))"
    guest.add_function("shifted", guest.return_bigint(f"(i64.add {argument} (i64.const {version}))"))
    for name, body in {
        "panics": f"(call $panicked {guest.add_string(b'on purpose')})",
        "reads_out_of_bounds": f"(drop (i32.load (i32.const {wat.OUT_OF_BOUNDS_ADDRESS})))",
        "recurses": "(call $recurse)",
        "exhausts_memory": "(drop (memory.grow (i32.const 60000)))",
        "loops": f"(call $print {guest.add_string(LOOP_MARKER.encode())}) (loop (br 0))",
    }.items():
        guest.add_function(name, f"{body} unreachable")
    return guest


def start_spark(directory):
    # A pre-touched heap of fixed size keeps heap growth out of the RSS.
    options = f"{sessions.FAST_START_JVM_OPTIONS} -XX:+AlwaysPreTouch -Xms1g"
    settings = {
        "spark.driver.memory": "1g",
        "spark.driver.extraJavaOptions": options,
        "spark.executor.extraJavaOptions": options,
        "spark.sql.ui.retainedExecutions": "10",
    }
    builder = sessions.create_builder(directory).master(f"local-cluster[1,{THREAD_COUNT},1024]").config(map=settings)
    (directory / "home/conf").mkdir()
    (directory / "home/conf/log4j2.properties").write_text(LOG4J_CONFIG)
    return sparkwasm.configure(builder).getOrCreate()


def get_executor_pid(spark):
    return int(evaluate_sql(spark, "reflect('java.lang.ProcessHandle', 'current') FROM range(1)"))


def run_round(spark, path, versions):
    """Registers each of `versions`, then runs their share of the tasks."""

    def build_query(calls, task_count):
        return spark.sql(f"SELECT {calls} FROM range(0, {task_count}, 1, {task_count})")

    for slot, version in enumerate(versions):
        sparkwasm.register(spark, create_guest_version(version).save(path), prefix=f"m{slot}_")
        if version % TRAP_INTERVAL == 0:
            function = list(TRAPS)[version // TRAP_INTERVAL % len(TRAPS)]
            with assert_raises_with(TRAPS[function]):
                build_query(f"m{slot}_{function}(id)", THREAD_COUNT).collect()
        if version % CANCEL_INTERVAL == 0:
            cancel_while_running(build_query(f"m{slot}_loops(id)", THREAD_COUNT), THREAD_COUNT)

    task_count = TASK_COUNT * MODULES_PER_ROUND // SWAP_COUNT
    branches = " ".join(f"WHEN {slot} THEN m{slot}_shifted(id)" for slot in range(MODULES_PER_ROUND))
    calls = f"coalesce(if(id % 7 = 0, try_m0_panics(id), NULL), CASE id % {MODULES_PER_ROUND} {branches} END)"
    expected = [row + versions[row % MODULES_PER_ROUND] for row in range(task_count)]
    assert collect_column(build_query(calls, task_count)) == expected, f"wrong results after swap {versions[-1]}"


def compute_growth(samples):
    """Compares the peaks of the two halves of `samples`, because Spark's idle thread count fluctuates."""
    half = len(samples) // 2
    return ResourceUsage(*(max(series[half:]) - max(series[:half]) for series in zip(*samples, strict=True)))


def main():
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    with tempfile.TemporaryDirectory() as directory, start_spark(Path(directory)) as spark:
        print(f"Spark {spark.version}, JDK {spark._jvm.System.getProperty('java.version')}")
        pids = {"driver": spark.sparkContext._gateway.proc.pid, "executor": get_executor_pid(spark)}
        samples = {role: [] for role in pids}
        for swap_count in range(MODULES_PER_ROUND, SWAP_COUNT + 1, MODULES_PER_ROUND):
            run_round(spark, Path(directory) / "soak.wasm", range(swap_count - MODULES_PER_ROUND + 1, swap_count + 1))
            if swap_count % SAMPLE_INTERVAL == 0:
                for role, pid in pids.items():
                    usage = ResourceUsage.read_for_process(pid)
                    print(f"{swap_count:5} swaps {role:>8}: {usage}", flush=True)
                    if swap_count >= WARM_UP_SWAP_COUNT:
                        samples[role].append(usage)
        assert get_executor_pid(spark) == pids["executor"], "the executor was replaced"

    for role in pids:
        growth = compute_growth(samples[role])
        print(f"growth of the {role}: {growth}")
        assert all(amount <= tolerance for amount, tolerance in zip(growth, TOLERANCE, strict=True)), (
            f"more than {TOLERANCE}"
        )
    print("no resource leak")


if __name__ == "__main__":
    main()
