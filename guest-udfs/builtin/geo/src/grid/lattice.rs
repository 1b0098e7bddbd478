//! Converts a point on an icosahedron face to the H3 digits of its hexagon.
//!
//! Hexagons have coordinates (i, j) on axes 120 degrees apart, with the origin at the centre of the face. Each
//! resolution has seven times as many as the previous one, and is rotated in alternating directions. A digit identifies
//! one of a parent's seven children: 0 for the centre, and otherwise one bit for each of the axes i (4), j (2) and k
//! (1) along which the child is offset.

use std::num::Wrapping;

/// A 5 x 5 block of resolution 0 hexagons covers a face, and each has eight possible first digits.
pub const REGIONS_PER_FACE: usize = 5 * 5 * 8;

/// The minimum distance from an edge, in hexagon widths. Rounding errors are far smaller.
const EDGE_MARGIN: f64 = 1e-3;

/// The lowest bit of each of 15 digits.
const DIGIT_LOW_BITS: u64 = 0o111_111_111_111_111;

/// Coordinates stay below 2^25, so overflow checks would only cost time.
type Coordinate = Wrapping<i32>;

pub struct LatticeAddress {
    pub resolution: u8,
    /// The index of the resolution 1 ancestor within the face.
    pub region: usize,
    /// In the bit positions of an H3 index, but relative to the face's axes.
    pub digits: u64,
}

impl LatticeAddress {
    /// Takes barycentric weights. Returns `None` near an edge, and at resolution 0, which has no region.
    #[inline(always)]
    pub fn new([a, b, c]: [f64; 3], resolution: u8) -> Option<Self> {
        const POWERS_OF_SEVEN: [f64; 8] = [1.0, 7.0, 49.0, 343.0, 2401.0, 16807.0, 117_649.0, 823_543.0];
        let is_odd = resolution % 2 == 1;
        // At resolution 0, the face's corners are two steps along each axis.
        let scale = 2.0 * POWERS_OF_SEVEN[usize::from(resolution / 2)] / (a + b + c);
        let (i, j) = ((a - c) * scale, (b - c) * scale);
        let mut hexagon =
            if is_odd { find_nearest_hexagon(2.0 * i + j, 3.0 * j - i)? } else { find_nearest_hexagon(i, j)? };

        let mut digits = 0;
        let mut push_digit = |(parent, digit): (_, u64)| {
            digits = digits >> 3 | digit << 42;
            parent
        };
        if is_odd {
            hexagon = push_digit(get_odd_resolution_parent(hexagon));
        }
        for _ in 0..resolution / 2 {
            hexagon = push_digit(get_even_resolution_parent(hexagon));
            hexagon = push_digit(get_odd_resolution_parent(hexagon));
        }
        let base_index = usize::try_from((hexagon.0.0 + 2) * 5 + hexagon.1.0 + 2).ok()?;
        (resolution > 0).then_some(Self { resolution, region: base_index * 8 + (digits >> 42) as usize, digits })
    }
}

/// Three families of parallel lines divide the plane into triangles, six per hexagon.
#[inline(always)]
fn find_nearest_hexagon(i: f64, j: f64) -> Option<(Coordinate, Coordinate)> {
    let get_strip_index = |offset: f64| {
        let line = offset.floor();
        ((offset - line - 0.5).abs() < 0.5 - EDGE_MARGIN).then_some(Wrapping(line as i32))
    };
    let (a, b, c) = (get_strip_index(2.0 * i - j)?, get_strip_index(2.0 * j - i)?, get_strip_index(i + j)?);
    Some((floor_div_rem::<3>(a + c + Wrapping(2)).0, floor_div_rem::<3>(b + c + Wrapping(2)).0))
}

#[inline(always)]
fn get_odd_resolution_parent((i, j): (Coordinate, Coordinate)) -> ((Coordinate, Coordinate), u64) {
    let (parent_i, _) = floor_div_rem::<7>(i + i + i - j + Wrapping(3));
    let (parent_j, remainder) = floor_div_rem::<7>(i + j + j + Wrapping(3));
    ((parent_i, parent_j), [1, 5, 3, 0, 4, 2, 6, 0][remainder % 8])
}

#[inline(always)]
fn get_even_resolution_parent((i, j): (Coordinate, Coordinate)) -> ((Coordinate, Coordinate), u64) {
    let (parent_i, remainder) = floor_div_rem::<7>(i + i + j + Wrapping(3));
    let (parent_j, _) = floor_div_rem::<7>(j + j + j - i + Wrapping(3));
    ((parent_i, parent_j), [1, 3, 5, 0, 2, 4, 6, 0][remainder % 8])
}

/// Returns the floored quotient and the remainder. The bias makes `dividend` positive, so that one multiplication
/// replaces the division.
#[inline(always)]
fn floor_div_rem<const DIVISOR: i32>(dividend: Coordinate) -> (Coordinate, usize) {
    const BIAS: Coordinate = Wrapping(1 << 25);
    let biased = (dividend + BIAS * Wrapping(DIVISOR)).0 as u32;
    let quotient = Wrapping(((u64::from(biased) * (1u64 << 32).div_ceil(DIVISOR as u64)) >> 32) as i32) - BIAS;
    (quotient, (dividend - quotient * Wrapping(DIVISOR)).0 as usize)
}

/// A rotation by a multiple of 60 degrees: zero to two turns of 120 degrees, and optionally one of 180.
#[derive(Clone, Copy)]
pub struct Rotation {
    third_turns: u8,
    has_half_turn: bool,
}

impl Rotation {
    pub fn iter_all() -> impl Iterator<Item = Self> {
        (0..6).map(|sixth_turns| Self { third_turns: sixth_turns % 3, has_half_turn: sixth_turns % 2 == 1 })
    }

    /// Rotates all digits at once. 120 degrees rotates a digit's bits, and 180 degrees inverts them unless it is 0.
    #[inline(always)]
    pub fn apply(self, digits: u64) -> u64 {
        let wrap_mask = DIGIT_LOW_BITS.wrapping_mul((1 << self.third_turns) - 1);
        let rotated = (digits << self.third_turns & (DIGIT_LOW_BITS * 7) & !wrap_mask)
            | (digits >> (3 - self.third_turns) & wrap_mask);
        let nonzero_digits = (digits | digits >> 1 | digits >> 2) & DIGIT_LOW_BITS;
        rotated ^ nonzero_digits.wrapping_mul(7 * u64::from(self.has_half_turn))
    }
}
