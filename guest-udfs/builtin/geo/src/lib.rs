//! H3 cells and geohashes.

mod grid;

use anyhow::{Context, Result, ensure};
use h3o::{CellIndex, Resolution};
use sparkwasm::{Setup, Text, init, udf};

use grid::Grid;

#[init]
fn build_grid(_: &Setup) -> Grid {
    Grid::new()
}

/// The H3 cell that holds a point in degrees, at a resolution from 0 (coarsest) to 15.
#[udf]
fn h3_cell(#[state] grid: &Grid, lat: f64, lng: f64, resolution: i32) -> Result<i64> {
    validate_coordinates(lat, lng)?;
    let resolution = to_resolution(resolution)?;
    let cell =
        grid.find_cell(lat, lng, resolution).map_or_else(|| grid::compute_cell_with_h3o(lat, lng, resolution), Ok)?;
    Ok(cell.cast_signed())
}

/// The ancestor of an H3 cell at a resolution that is no finer than its own.
#[udf]
fn h3_parent(cell: i64, resolution: i32) -> Result<i64> {
    let cell = to_cell(cell)?;
    let parent = cell.parent(to_resolution(resolution)?);
    parent.map(to_bigint).with_context(|| {
        format!("a cell of resolution {} has no parent at the finer resolution {resolution}", cell.resolution())
    })
}

/// A disk of this radius has 751,501 cells, which fit in the default memory limit with any of h3o's algorithms.
const MAX_GRID_DISTANCE: i32 = 500;

/// The H3 cells at most `k` steps from a cell, itself first. `k` is from 0 to 500.
#[udf]
fn h3_disk(cell: i64, k: i32) -> Result<Vec<i64>> {
    ensure!((0..=MAX_GRID_DISTANCE).contains(&k), "k must be from 0 to {MAX_GRID_DISTANCE}, not {k}");
    let disk: Vec<_> = to_cell(cell)?.grid_disk(k.unsigned_abs());
    Ok(disk.into_iter().map(to_bigint).collect())
}

/// The geohash of a point in degrees, with a length from 1 to 12 characters.
#[udf]
fn geohash(lat: f64, lng: f64, length: i32, out: &mut Text) -> Result<()> {
    validate_coordinates(lat, lng)?;
    ensure!((1..=12).contains(&length), "the length must be from 1 to 12, not {length}");
    // Each bit bisects an interval, alternating between longitude and latitude.
    let (mut current_axis, mut next_axis) = ((lng, 0.0, 180.0), (lat, 0.0, 90.0));
    for _ in 0..length {
        let mut digit = 0;
        for _ in 0..5 {
            let (value, midpoint, half_width) = current_axis;
            let is_upper_half = value >= midpoint;
            digit = digit << 1 | usize::from(is_upper_half);
            (current_axis, next_axis) =
                (next_axis, (value, midpoint + half_width * if is_upper_half { 0.5 } else { -0.5 }, half_width * 0.5));
        }
        out.push(b"0123456789bcdefghjkmnpqrstuvwxyz"[digit].into());
    }
    Ok(())
}

/// H3 would wrap a point that is out of range, which hides swapped arguments.
fn validate_coordinates(lat: f64, lng: f64) -> Result<()> {
    ensure!(lat.abs() <= 90.0, "the latitude must be from -90 to 90, not {lat}");
    ensure!(lng.abs() <= 180.0, "the longitude must be from -180 to 180, not {lng}");
    Ok(())
}

fn to_resolution(number: i32) -> Result<Resolution> {
    let resolution = u8::try_from(number).ok().and_then(|number| number.try_into().ok());
    resolution.with_context(|| format!("the H3 resolution must be from 0 to 15, not {number}"))
}

fn to_cell(number: i64) -> Result<CellIndex> {
    CellIndex::try_from(number.cast_unsigned()).ok().with_context(|| format!("{number} is not an H3 cell"))
}

/// A cell's top bit is always clear, so the number stays positive.
fn to_bigint(cell: CellIndex) -> i64 {
    u64::from(cell).cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAN_FRANCISCO: i64 = 0x89283082803ffff;

    #[test]
    fn cells_match_python_h3() {
        let grid = Grid::new();
        assert_eq!(h3_cell(&grid, 37.7749, -122.4194, 9).unwrap(), SAN_FRANCISCO);
        assert_eq!(h3_cell(&grid, -33.8688, 151.2093, 15).unwrap(), 0x8fbe0e35cbad0a8);
        assert_eq!(h3_cell(&grid, 90.0, 0.0, 0).unwrap(), 0x8001fffffffffff);
        assert_eq!(h3_parent(SAN_FRANCISCO, 5).unwrap(), 0x85283083fffffff);

        let mut disk = h3_disk(SAN_FRANCISCO, 1).unwrap();
        assert_eq!(disk[0], SAN_FRANCISCO);
        disk.sort();
        assert_eq!(disk, [0x03, 0x07, 0x0b, 0x0f, 0x13, 0x17, 0x1b].map(|digits| 0x89283082800ffff | digits << 16));
    }

    #[test]
    fn a_pentagon_has_five_neighbours() {
        let disk = h3_disk(0x830800fffffffff, 1).unwrap();
        assert_eq!((disk[0], disk.len()), (0x830800fffffffff, 6));
    }

    #[test]
    fn geohashes_match_pygeohash() {
        let cases = [(57.64911, 10.40744, "u4pruydqqvj"), (90.0, 180.0, "zzzzzzzzzzzz"), (-1e-20, 0.0, "kpbpb")];
        for (lat, lng, expected) in cases {
            let mut out = Text::default();
            geohash(lat, lng, expected.len() as i32, &mut out).unwrap();
            assert_eq!(out.as_str(), expected);
        }
    }

    #[test]
    fn errors_name_the_invalid_argument() {
        let grid = Grid::new();
        let errors = [
            (h3_cell(&grid, -122.0, 37.0, 9).err(), "latitude"),
            (h3_cell(&grid, 0.0, f64::NAN, 9).err(), "longitude"),
            (h3_cell(&grid, 0.0, 0.0, 256).err(), "resolution"),
            (h3_parent(SAN_FRANCISCO, 10).err(), "finer"),
            (h3_parent(-1, 0).err(), "not an H3 cell"),
            (h3_disk(SAN_FRANCISCO, -1).err(), "k must"),
            (geohash(0.0, 0.0, 13, &mut Text::default()).err(), "length"),
        ];
        for (error, expected_message) in errors {
            assert!(error.is_some_and(|error| error.to_string().contains(expected_message)), "{expected_message}");
        }
    }
}
