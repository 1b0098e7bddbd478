"""Runs benchmark sections and publishes their results, or times one workload and only prints the result."""

import argparse
import importlib

from . import report
from .sections import workloads
from .workloads import WORKLOAD_BY_NAME

SECTIONS = ["workloads", "alternatives", "inputs", "plain", "types", "kinds", "small", "local"]

parser = argparse.ArgumentParser("bench", description=__doc__)
parser.add_argument(
    "only", nargs="*", help=f"any of: {', '.join([*SECTIONS, *(name.replace(' ', '-') for name in WORKLOAD_BY_NAME)])}"
)
for name in parser.parse_args().only or SECTIONS:
    if name in SECTIONS:
        text = importlib.import_module(f".sections.{name}", __package__).run_section()
        print(text, flush=True)
        report.publish_section(name, text)
    elif workload := WORKLOAD_BY_NAME.get(name.replace("-", " ")):
        for shape in workloads.get_query_shapes(workload):
            workloads.measure_workload(workload, shape, ["floor", "wasm", "Scala"])
    else:
        parser.error(f"there is no section or workload {name}")
