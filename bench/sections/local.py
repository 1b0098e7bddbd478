"""Compares `load` with the same Rust compiled natively, without Spark.

The native time covers only the SDK's loop, on prefilled buffers. The time of `load` also includes copying into and out
of the module, validating its output, and building the result array.
"""

import ctypes
import json
import os
import subprocess
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

import sparkwasm

from .. import ROOT, data, report, timing
from ..workloads import WORKLOADS, Workload

#: Small enough that no batch stops early because of its output size.
BATCH_ROW_COUNT = 4096


def run_section() -> str:
    library, rows = build_native(), []
    for workload in WORKLOADS:
        # Its hashing runs in the host, so there is no wasm code to compare.
        if workload.name != "pseudonym":
            native, arrays, scalar_call = measure_workload(library, workload)
            rows.append([workload.name, native, arrays, report.format_ratio(arrays / native), scalar_call / 1000])
    return report.format_table(
        ["ns a row", "Native", "`load`, arrays", "`load` / native", "One Python value, µs"], rows
    )


def measure_workload(library: ctypes.CDLL, workload: Workload) -> list[float]:
    table = data.generate_table(workload.make_row, workload.row_count, data.InputVariant())
    columns = [table[name].combine_chunks() for name in workload.columns]
    function = sparkwasm.load(f"builtin:{workload.module}")[workload.function]
    first_values = [column.drop_null()[0].as_py() for column in columns]
    batches = [
        NativeBatch(library, workload, [column[start : start + BATCH_ROW_COUNT] for column in columns])
        for start in range(0, workload.row_count, BATCH_ROW_COUNT)
    ]

    wasm_result = function(*columns, *workload.constants)
    if pa.concat_arrays([batch.get_result(wasm_result.type) for batch in batches]) != wasm_result:
        raise AssertionError(f"{workload.name} returns different results natively")

    def create_implementation(action: Callable[[], object], row_count: int) -> timing.Implementation:
        def repeat_action(units: int) -> int:
            for _ in range(units):
                action()
            return units * row_count

        return repeat_action

    implementations = {
        "native": create_implementation(lambda: [batch.evaluate() for batch in batches], workload.row_count),
        "arrays": create_implementation(lambda: function(*columns, *workload.constants), workload.row_count),
        "one": create_implementation(lambda: function(*first_values, *workload.constants), 1),
    }
    return list(timing.measure_nanoseconds_per_row(implementations).values())


class NativeBatch:
    """A native call site with one batch in its input buffers, in the layout of wit/udf.wit."""

    def __init__(self, library: ctypes.CDLL, workload: Workload, columns: list[pa.Array]) -> None:
        self.library, self.row_count = library, len(columns[0])
        constants = [
            pa.array([constant], pa.int32() if isinstance(constant, int) else None) for constant in workload.constants
        ]
        self.call_site = library.open_call_site(workload.function.encode(), (2 ** len(constants) - 1) << len(columns))
        # `take` copies the slice, so that its buffers start at offset 0.
        arrays = [pc.take(column, pa.array(range(self.row_count))) for column in columns] + constants
        for index, buffer in enumerate(buffer for array in arrays for buffer in iterate_buffers(array)):
            if buffer:
                library.write_input_buffer(self.call_site, index, buffer.address, buffer.size)

    def evaluate(self) -> Any:
        return self.library.evaluate_batch(self.call_site, self.row_count)

    def get_result(self, data_type: pa.DataType) -> pa.Array:
        row_count, _, validity, validity_size, offsets, values = self.evaluate()[:6]
        parts = [ctypes.string_at(validity, validity_size).ljust(row_count // 8 + 1, b"\xff")]
        if pa.types.is_string(data_type):
            parts.append(ctypes.string_at(offsets, 4 * (row_count + 1)))
            parts.append(ctypes.string_at(values, int.from_bytes(parts[1][-4:], "little")))
        else:
            parts.append(ctypes.string_at(values, row_count * data_type.byte_width))
        return pa.Array.from_buffers(data_type, row_count, list(map(pa.py_buffer, parts)))


def iterate_buffers(array: pa.Array) -> Iterator[pa.Buffer | None]:
    """Yields the validity, offsets and values buffers of `array`, then those of its items."""
    validity, *rest = array.buffers()
    yield validity if array.null_count else None
    if pa.types.is_list(array.type):
        yield from (rest[0], None, *iterate_buffers(array.values))
    else:
        yield from [None, *rest][-2:]


def build_native() -> ctypes.CDLL:
    # A separate target directory avoids waiting for another build's lock.
    target = os.path.join(os.environ["SPARKWASM_CACHE"], "native")
    command = ["cargo", "build", "--release", "--target-dir", target, "--message-format=json-render-diagnostics"]
    built = subprocess.run(command, cwd=ROOT / "bench/native", check=True, stdout=subprocess.PIPE).stdout
    *_, artifact, _finished = map(json.loads, built.splitlines())
    library = ctypes.CDLL(artifact["filenames"][0])
    pointer, size = ctypes.c_void_p, ctypes.c_size_t
    library.open_call_site.argtypes, library.open_call_site.restype = [ctypes.c_char_p, ctypes.c_uint64], pointer
    library.write_input_buffer.argtypes, library.write_input_buffer.restype = [pointer, size, pointer, size], None
    library.evaluate_batch.argtypes, library.evaluate_batch.restype = [pointer, size], ctypes.POINTER(size)
    return library
