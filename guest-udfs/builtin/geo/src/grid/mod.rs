//! A fast path from a point to its H3 cell. A whole query on a Parquet scan is 4.5 times as fast as with h3o alone.
//!
//! H3 projects the sphere onto an icosahedron and tiles each face with hexagons. The projection is a few dot products,
//! and the cell's digits are integer arithmetic. The base cell and rotation of each region of a face are inferred from
//! h3o's result for a sample point. h3o is also the fallback for points so near an edge that rounding could change the
//! cell.

mod lattice;
mod sphere;

use h3o::{CellIndex, LatLng, Resolution};

use lattice::{LatticeAddress, REGIONS_PER_FACE, Rotation};
use sphere::Icosahedron;

pub struct Grid {
    icosahedron: Icosahedron,
    /// Indexed by face, then by `LatticeAddress::region`.
    regions: Vec<[Option<Region>; REGIONS_PER_FACE]>,
}

/// What the cells under one hexagon of resolution 1 have in common.
#[derive(Clone, Copy)]
struct Region {
    base_cell: u8,
    rotation: Rotation,
}

/// Enough to sample every region of a face, except very thin ones.
const SAMPLES_PER_EDGE: u8 = 24;

impl Grid {
    pub fn new() -> Self {
        let icosahedron = Icosahedron::new();
        let mut regions = vec![[None; REGIONS_PER_FACE]; sphere::FACE_COUNT];
        for (face, regions) in regions.iter_mut().enumerate() {
            for weights in generate_sample_weights() {
                let Some(address) = LatticeAddress::new(weights, Resolution::Five.into()) else { continue };
                if let Some(region @ None) = regions.get_mut(address.region) {
                    let sample_cell = icosahedron.unproject(face, weights).map(|point| point.to_cell(Resolution::Five));
                    *region = sample_cell.and_then(|cell| Region::infer_from_sample(&address, cell));
                }
            }
        }
        Self { icosahedron, regions }
    }

    /// The index of the cell at a point in degrees, or `None` if the caller must fall back to h3o.
    #[inline]
    pub fn find_cell(&self, lat: f64, lng: f64, resolution: Resolution) -> Option<u64> {
        let (face, weights) = self.icosahedron.project(lat, lng)?;
        let address = LatticeAddress::new(weights, resolution.into())?;
        Some(self.regions[face].get(address.region)?.as_ref()?.build_cell_index(&address))
    }
}

impl Region {
    fn infer_from_sample(address: &LatticeAddress, cell: CellIndex) -> Option<Self> {
        let base_cell = cell.base_cell();
        // At the centre of a pentagon, the rotation also depends on later digits.
        if base_cell.is_pentagon() && cell.parent(Resolution::One)?.is_pentagon() {
            return None;
        }
        let candidates = Rotation::iter_all().map(|rotation| Self { base_cell: base_cell.into(), rotation });
        let mut matching = candidates.filter(|region| region.build_cell_index(address) == u64::from(cell));
        matching.next().filter(|_| matching.next().is_none())
    }

    /// H3's layout: mode 1, the resolution, the base cell, then 15 digits with 7 for those not in use.
    fn build_cell_index(&self, address: &LatticeAddress) -> u64 {
        let unused_digits = (1 << (45 - 3 * address.resolution)) - 1;
        let header = 1 << 59 | u64::from(address.resolution) << 52 | u64::from(self.base_cell) << 45;
        header | self.rotation.apply(address.digits) | unused_digits
    }
}

/// Evenly spaced points inside a face. The irregular offsets keep them off the edges of hexagons.
fn generate_sample_weights() -> impl Iterator<Item = [f64; 3]> {
    let sample_count = SAMPLES_PER_EDGE;
    (0..sample_count).flat_map(move |a| {
        (0..sample_count - a)
            .map(move |b| [f64::from(a) + 0.31, f64::from(b) + 0.37, f64::from(sample_count - a - b) - 0.68])
    })
}

/// The fallback for points that `Grid::find_cell` does not resolve.
#[cold]
pub fn compute_cell_with_h3o(lat: f64, lng: f64, resolution: Resolution) -> anyhow::Result<u64> {
    Ok(LatLng::new(lat, lng)?.to_cell(resolution).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fast_path_covers_most_points_and_matches_h3o() {
        let (grid, mut rng, mut fast_path_count) = (Grid::new(), fastrand::Rng::with_seed(1), 0);
        for _ in 0..100_000 {
            let (lat, lng) = (rng.f64() * 180.0 - 90.0, rng.f64() * 360.0 - 180.0);
            let resolution = rng.u8(1..16).try_into().unwrap();
            if let Some(cell) = grid.find_cell(lat, lng, resolution) {
                assert_eq!(cell, compute_cell_with_h3o(lat, lng, resolution).unwrap(), "{lat} {lng} {resolution}");
                fast_path_count += 1;
            }
        }
        assert!(fast_path_count > 95_000, "{fast_path_count}");
    }

    #[test]
    fn matches_h3o_at_centres_and_vertices_of_coarse_cells() {
        let grid = Grid::new();
        for coarse in CellIndex::base_cells().flat_map(|cell| cell.children(Resolution::One)) {
            for point in coarse.boundary().iter().chain([&coarse.into()]) {
                for resolution in Resolution::range(Resolution::Zero, Resolution::Fifteen) {
                    let expected = compute_cell_with_h3o(point.lat(), point.lng(), resolution).unwrap();
                    let actual = grid.find_cell(point.lat(), point.lng(), resolution);
                    assert!(actual.is_none_or(|actual| actual == expected), "{point} {resolution}");
                }
            }
        }
    }
}
