"""Unoptimised functions, as a user would first write them."""

import sparkwasm

from .. import data, harness, report

FUNCTIONS = {
    "initials": (data.generate_name_row, "a"),
    "slug": (data.generate_name_row, "a"),
    "mask_digits": (data.generate_log_row, "line"),
}


def run_section() -> str:
    sparkwasm.register(harness.get_spark(), harness.build_module("bench/plain"), prefix="plain_")
    rows = []
    for name, (make_row, column) in FUNCTIONS.items():
        dataset = harness.ParquetDataset.from_table(
            harness.get_table(make_row, 100_000 if column == "a" else 50_000, data.InputVariant())
        )
        calls = {"wasm": f"plain_{name}({column})", "Scala": f"scala_{name}({column})"}
        dataset.assert_same_results(
            {
                implementation: harness.create_select_query(*harness.get_checksum_aggregates(call, "string"))
                for implementation, call in calls.items()
            }
        )
        timings = dataset.measure_queries(
            {
                implementation: harness.create_select_query(harness.get_consuming_aggregate(call, "string"))
                for implementation, call in calls.items()
            }
        )
        rows.append(
            [f"`{name}`", timings["wasm"], timings["Scala"], report.format_ratio(timings["Scala"] / timings["wasm"])]
        )
    return report.format_table(["Scan, ns a row", "wasm", "Scala", "Scala / wasm"], rows)
