"""The workloads on input variants that the implementation was not tuned for."""

from .. import report
from ..data import InputVariant
from ..workloads import WORKLOAD_BY_NAME
from .workloads import get_speedup, measure_workload

#: Each input variant, with the seconds per sample and the workloads that it affects most.
CASES = {
    "ten times the rows": (InputVariant(), 10, ["name match"]),
    "strings ten times as long": (
        InputVariant(length_factor=10),
        1,
        ["name match", "edit distance", "regex", "JSON field", "pseudonym"],
    ),
    "90% NULL": (InputVariant(null_fraction=0.9), 1, ["add one", "name match", "JSON field"]),
    "90% not ASCII": (InputVariant(non_ascii_fraction=0.9), 1, ["name match", "regex", "JSON field"]),
    "50 more columns, each summed": (InputVariant(extra_column_count=50), 1, ["name match", "regex"]),
}


def run_section() -> str:
    rows = []
    for case, (input_variant, seconds, workloads) in CASES.items():
        for name in workloads:
            timings = measure_workload(
                WORKLOAD_BY_NAME[name], "scan", ["wasm", "Scala", "Scala port"], input_variant, seconds
            )
            rows.append(
                [
                    f"{case}: {name}",
                    timings["wasm"],
                    timings["Scala"],
                    timings.get("Scala port"),
                    report.format_ratio(get_speedup(timings)),
                ]
            )
    return report.format_table(["Scan, ns a row", "wasm", "Scala", "Scala port", "Fastest Scala / wasm"], rows)
