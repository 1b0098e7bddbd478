import numpy as np
import pyarrow as pa
import pytest

import sparkwasm


@pytest.fixture(scope="module")
def vector():
    return sparkwasm.load("builtin:vector")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_products_match_numpy(vector, dtype):
    rng = np.random.default_rng(1)
    a, b = ([rng.normal(size=size).astype(dtype) for size in [*range(1, 70), 768, 100_000]] for _ in range(2))
    double_pairs = [(x.astype(float), y.astype(float)) for x, y in zip(a, b, strict=True)]
    cosines = [x @ y / np.linalg.norm(x) / np.linalg.norm(y) for x, y in double_pairs]
    assert vector.dot_product(pa.array(a), pa.array(b)).to_pylist() == pytest.approx(
        [x @ y for x, y in double_pairs], rel=1e-10
    )
    assert vector.cosine_similarity(pa.array(a), pa.array(b)).to_pylist() == pytest.approx(cosines, rel=1e-10)


def test_empty_and_zero_vectors(vector):
    assert vector.dot_product([], []) == 0
    assert vector.cosine_similarity([], []) is vector.cosine_similarity([0.0], [1.0]) is None


@pytest.mark.parametrize(("other", "expected_error"), [([1.0], "differ in length"), ([1.0, None], "NULL")])
def test_a_length_mismatch_or_null_element_is_an_error(vector, other, expected_error):
    with pytest.raises(sparkwasm.Error, match=expected_error):
        vector.dot_product([1.0, 2.0], other)
