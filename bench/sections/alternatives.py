"""The eight workloads on a scan, compared with the other UDF mechanisms."""

from statistics import geometric_mean

from .. import report
from ..workloads import WORKLOADS
from .workloads import describe_machine, measure_workload

IMPLEMENTATIONS = ["wasm", "class name", "built-in", "Arrow UDF", "Python UDF", "Python engine"]

#: Each ratio's numerator and denominator.
RATIOS = {
    "Speed against the Arrow UDF": ("Arrow UDF", "wasm"),
    'Speed of `engine="python"` against the Arrow UDF': ("Arrow UDF", "Python engine"),
    "Time by class name, over time by `register`": ("class name", "wasm"),
}


def run_section() -> str:
    timings_by_workload = {workload.name: measure_workload(workload, "scan", IMPLEMENTATIONS) for workload in WORKLOADS}
    means = [
        [
            label,
            report.format_ratio(
                geometric_mean(timings[numerator] / timings[denominator] for timings in timings_by_workload.values())
            ),
        ]
        for label, (numerator, denominator) in RATIOS.items()
    ]
    rows = [[name, *map(timings.get, IMPLEMENTATIONS)] for name, timings in timings_by_workload.items()]
    summary = report.format_table([f"Geometric mean of the {len(timings_by_workload)} workloads", "Measured"], means)
    return f"{describe_machine()}\n\n{summary}\n{report.format_table(['Scan, ns a row', *IMPLEMENTATIONS], rows)}"
