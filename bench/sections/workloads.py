"""The eight workloads, in three query shapes."""

import math
import os
import platform
import re
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from .. import harness, report
from ..data import InputVariant
from ..report import format_ratio
from ..workloads import WORKLOADS, Workload

IMPLEMENTATIONS_BY_SHAPE = {
    "scan": ["floor", "wasm", "Scala", "Scala port"],
    "join": ["floor", "wasm", "Scala", "Scala port"],
    "repeats": ["floor", "wasm", "Scala"],
}

#: commons-text counts half a transposition where the others round down.
TOLERANCE = {"Scala": 0.01, "built-in": 0.01}

TimingsByShape = dict[str, dict[str, dict[str, float]]]


def get_query_shapes(workload: Workload) -> list[str]:
    return [shape for shape in IMPLEMENTATIONS_BY_SHAPE if shape != "repeats" or len(workload.columns) == 1]


def get_call_expressions(workload: Workload) -> dict[str, str | None]:
    columns = ", ".join(workload.columns)
    return {
        "wasm": f"{workload.function}({workload.arguments})",
        "class name": f"class_{workload.function}({workload.arguments})",
        "Python engine": "int(engine_add_one(x))"
        if workload.function == "add_one"
        else f"engine_{workload.function}({workload.arguments})",
        "Scala": f"scala_{workload.function}({workload.arguments if workload.function == 'h3_cell' else columns})",
        "Scala port": f"port_{workload.function}({columns})" if workload.has_port else None,
        "built-in": workload.builtin,
        "Arrow UDF": f"arrow_{workload.function}({columns})",
        "Python UDF": f"python_{workload.function}({columns})",
    }


def measure_workload(
    workload: Workload, shape: str, names: Iterable[str], input_variant: InputVariant | None = None, seconds: float = 1
) -> dict[str, float]:
    harness.register_workloads()
    input_variant = input_variant or InputVariant(distinct_count=1000 if shape == "repeats" else None)
    row_count = workload.row_count // input_variant.length_factor // (10 if input_variant.extra_column_count else 1)
    dataset = harness.ParquetDataset.from_table(
        harness.get_table(workload.make_row, row_count, input_variant), use_dictionary=shape == "repeats"
    )
    selected_calls = {name: call for name, call in get_call_expressions(workload).items() if call and name in names}
    apply_shape = harness.add_broadcast_join if shape == "join" else lambda query: query

    checksum_queries = {
        name: apply_shape(harness.create_select_query(*harness.get_checksum_aggregates(call, workload.returns)))
        for name, call in selected_calls.items()
    }
    dataset.assert_same_results(checksum_queries, TOLERANCE if workload.name == "name match" else None)

    types = dict(dataset.read(1)[0].dtypes)
    extras = [f"sum(extra{n})" for n in range(input_variant.extra_column_count)]
    aggregates = (
        {"floor": [harness.get_consuming_aggregate(column, types[column]) for column in workload.columns]}
        if "floor" in names
        else {}
    )
    aggregates |= {
        name: [harness.get_consuming_aggregate(call, workload.returns)] for name, call in selected_calls.items()
    }
    timings = dataset.measure_queries(
        {
            name: apply_shape(harness.create_select_query(*expressions, *extras))
            for name, expressions in aggregates.items()
        },
        seconds,
    )
    print(f"{workload.name}, {shape}:", ", ".join(f"{name} {time:.1f}" for name, time in timings.items()), flush=True)
    return timings


def get_speedup(nanoseconds: dict[str, float]) -> float:
    """Returns the speedup of wasm over the faster Scala UDF."""
    return min(nanoseconds["Scala"], nanoseconds.get("Scala port", math.inf)) / nanoseconds["wasm"]


def run_section() -> str:
    timings_by_shape: TimingsByShape = {shape: {} for shape in IMPLEMENTATIONS_BY_SHAPE}
    for workload in WORKLOADS:
        for shape in get_query_shapes(workload):
            timings_by_shape[shape][workload.name] = measure_workload(workload, shape, IMPLEMENTATIONS_BY_SHAPE[shape])
    report.draw_chart(
        {
            shape: {name: get_speedup(timings) for name, timings in timings_by_workload.items()}
            for shape, timings_by_workload in timings_by_shape.items()
        }
    )

    text = f"{describe_machine()}\n\n{format_summary(timings_by_shape)}\n"
    text += "![Speed against the fastest Scala UDF](performance.svg)\n"
    for shape, names in IMPLEMENTATIONS_BY_SHAPE.items():
        rows = [
            [name, *map(timings.get, names), format_ratio(get_speedup(timings))]
            for name, timings in timings_by_shape[shape].items()
        ]
        text += "\n" + report.format_table([f"{shape.capitalize()}, ns a row", *names, "Fastest Scala / wasm"], rows)
    return text


def format_summary(timings_by_shape: TimingsByShape) -> str:
    """The `repeats` shape has no mean, because it measures the dictionary result cache and not the functions."""
    rows = [
        [shape, format_ratio(geometric_mean(map(get_speedup, timings_by_shape[shape].values())))]
        for shape in ("scan", "join")
    ]
    return report.format_table([f"Geometric mean of the {len(WORKLOADS)} workloads", "Fastest Scala / wasm"], rows)


def describe_machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.findall(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else []
    jvm: Any = harness.get_spark()._jvm
    return (
        f"Measured on {os.cpu_count()} cores of {model[0] if model else platform.processor()} ({platform.machine()}), "
        f"with Spark {harness.get_spark().version}, JDK {jvm.System.getProperty('java.specification.version')} "
        f"and Python {platform.python_version()}."
    )
