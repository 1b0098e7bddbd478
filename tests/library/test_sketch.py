import math

import numpy as np
import pyarrow as pa
import pytest
from ddsketch import DDSketch

import sparkwasm
from support.queries import collect_rows

RNG = np.random.default_rng(1)
SAMPLES = {
    "one": np.array([3.5]),
    "skewed": RNG.lognormal(0, 3, 20_000),
    "signed": RNG.normal(0, 100, 20_000).round(),
    "extreme": RNG.choice([-1, 1], 2000) * 10 ** RNG.uniform(-300, 300, 2000),
}
QUANTILES = [0.001, 0.1, 0.25, 0.5, 0.9, 0.999]


@pytest.fixture(scope="module")
def sketch():
    return sparkwasm.load("builtin:sketch")


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_quantiles_are_within_one_percent_of_numpy(sketch, sample):
    full_sketch = sketch.sketch(pa.array(sample))
    actual = sketch.sketch_quantile(full_sketch, pa.array(QUANTILES)).to_pylist()
    assert actual == pytest.approx(np.quantile(sample, QUANTILES, method="lower"), rel=0.0100001, abs=0)
    assert [sketch.sketch_quantile(full_sketch, q) for q in (0, 1)] == [sample.min(), sample.max()]
    assert sketch.sketch_count(full_sketch) == len(sample)
    assert sketch.sketch_merge(map(sketch.sketch, np.array_split(sample, 7))) == full_sketch


def test_subnormal_quantiles_are_within_one_percent_before_rounding(sketch):
    # Subnormal numbers are integer multiples of the smallest double, so rounding adds up to half of it.
    multiples = [*range(1, 400), *(3**exponent for exponent in range(6, 33))]
    full_sketch = sketch.sketch([math.ulp(0) * multiple for multiple in multiples])
    quantiles = [min((rank + 0.5) / (len(multiples) - 1), 1.0) for rank in range(len(multiples))]
    estimates = sketch.sketch_quantile(full_sketch, pa.array(quantiles)).to_pylist()
    for estimate, multiple in zip(estimates, multiples, strict=True):
        assert abs(estimate / math.ulp(0) - multiple) <= 0.0100001 * multiple + 0.5


def test_quantiles_match_ddsketch(sketch):
    oracle = DDSketch(relative_accuracy=0.01)
    for value in SAMPLES["skewed"]:
        oracle.add(value)
    actual = sketch.sketch_quantile(sketch.sketch(SAMPLES["skewed"]), pa.array(QUANTILES)).to_pylist()
    assert actual == pytest.approx(list(map(oracle.get_quantile_value, QUANTILES)), rel=1e-9)


def test_counts_can_exceed_32_bits(sketch):
    merged = sketch.sketch([1.0, 1.0, 1.0, 1000.0])
    for _ in range(33):
        merged = sketch.sketch_merge([merged, merged])
    assert sketch.sketch_count(merged) == 4 * 2**33
    assert [sketch.sketch_quantile(merged, q) for q in (0.7499, 0.7501)] == pytest.approx([1, 1000], rel=0.0101)


def test_empty_and_invalid_input(sketch):
    empty = sketch.sketch([None])
    assert (sketch.sketch_count(empty), sketch.sketch_quantile(empty, 0.5)) == (0, None)
    with pytest.raises(sparkwasm.Error, match="NaN"):
        sketch.sketch([1.0, np.nan])
    assert sketch.try_sketch_count(pa.array([b"", b"\x02\0", sketch.sketch([1.0])[:-1]])).null_count == 3


def test_many_groups(spark):
    sparkwasm.register(spark, "builtin:sketch")
    groups = "SELECT id div 2 AS k, sketch(id) AS s FROM range(0, 40000, 1, 2) GROUP BY 1"
    is_correct = "sketch_count(s) = 2 AND sketch_quantile(s, 0) = 2 * k AND sketch_quantile(s, 1) = 2 * k + 1"
    assert collect_rows(spark.sql(f"SELECT count(*), count_if({is_correct}) FROM ({groups})")) == [(20_000, 20_000)]
