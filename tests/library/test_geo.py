import h3.api.basic_int as h3
import numpy as np
import pyarrow as pa
import pygeohash
import pytest

import sparkwasm

RNG = np.random.default_rng(1)
BOUNDARY_POINTS = [(0.0, 0.0), (90.0, 0.0), (-90.0, 10.0), (12.0, 180.0), (12.0, -180.0), (45.0, 90.0)]
PENTAGONS = [h3.cell_to_latlng(cell) for cell in h3.get_pentagons(0)]
POINTS = [*BOUNDARY_POINTS, *PENTAGONS, *RNG.uniform((-90, -180), (90, 180), (3000, 2)).tolist()]
LATS, LNGS = map(pa.array, zip(*POINTS, strict=True))


@pytest.fixture(scope="module")
def geo():
    return sparkwasm.load("builtin:geo")


@pytest.mark.parametrize("resolution", range(16))
def test_cells_and_parents_match_h3(geo, resolution):
    cells = [h3.latlng_to_cell(*point, resolution) for point in POINTS]
    assert geo.h3_cell(LATS, LNGS, resolution).to_pylist() == cells
    parents = [h3.cell_to_parent(cell, resolution // 2) for cell in cells]
    assert geo.h3_parent(pa.array(cells), resolution // 2).to_pylist() == parents


@pytest.mark.parametrize("k", [0, 1, 5])
def test_disks_match_h3(geo, k):
    cells = [h3.latlng_to_cell(*point, 3) for point in POINTS[:100]]
    disks = geo.h3_disk(pa.array(cells), k).to_pylist()
    assert [disk[0] for disk in disks] == cells
    assert list(map(sorted, disks)) == [sorted(h3.grid_disk(cell, k)) for cell in cells]


@pytest.mark.parametrize("length", [1, 5, 12])
def test_geohashes_match_pygeohash(geo, length):
    assert geo.geohash(LATS, LNGS, length).to_pylist() == [pygeohash.encode(*point, length) for point in POINTS]


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [((91.0, 0.0, 5), "latitude"), ((0.0, np.nan, 5), "longitude"), ((0.0, 0.0, 16), "resolution")],
)
def test_an_invalid_point_is_an_error(geo, arguments, expected_error):
    with pytest.raises(sparkwasm.Error, match=expected_error):
        geo.h3_cell(*arguments)
