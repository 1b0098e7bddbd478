"""Times several implementations with interleaved samples."""

import math
import os
import statistics
import time
from collections.abc import Callable, Mapping

#: Performs at least this many units of work, and returns the number of rows processed.
Implementation = Callable[[int], int]

SAMPLE_COUNT = int(os.environ.get("RUNS", 5))
SAMPLE_SECONDS = 1.0


def measure_nanoseconds_per_row(
    implementations: Mapping[str, Implementation], seconds: float = SAMPLE_SECONDS
) -> dict[str, float]:
    """Returns the median of interleaved samples. Each implementation's input is sized to take `seconds`."""
    units = {name: _warm_up(implementation, seconds) for name, implementation in implementations.items()}
    samples: dict[str, list[float]] = {name: [] for name in implementations}
    while any(len(timings) < SAMPLE_COUNT for timings in samples.values()):
        for name, implementation in implementations.items():
            if len(samples[name]) < SAMPLE_COUNT:
                elapsed, row_count = _time_once(implementation, units[name])
                if elapsed >= seconds:
                    samples[name].append(elapsed * 1e9 / row_count)
                else:
                    units[name] = math.ceil(units[name] * 1.15 * seconds / elapsed)
    return {name: statistics.median(timings) for name, timings in samples.items()}


def _warm_up(implementation: Implementation, seconds: float) -> int:
    units = 1
    while (elapsed := _time_once(implementation, units)[0]) < seconds or (units == 1 and elapsed < 2 * seconds):
        units = math.ceil(units * min(12, max(1.1, 1.2 * seconds / elapsed)))
    return max(1, math.ceil(units * min(1, 1.15 * seconds / elapsed)))


def _time_once(implementation: Implementation, units: int) -> tuple[float, int]:
    start = time.perf_counter()
    row_count = implementation(units)
    return time.perf_counter() - start, row_count
