//! Projects a point on the sphere onto a face of H3's icosahedron.

use std::array;

use h3o::{LatLng, Resolution};

pub const FACE_COUNT: usize = 20;

/// The side length of the tiles in the `likely_face` lookup table.
const TILE_DEGREES: f64 = 5.0;

type Vector = [f64; 3];

pub struct Icosahedron {
    faces: Vec<Face>,
    /// The face at each tile's centre, indexed by latitude from -90, then by longitude from -180.
    likely_face: [[u8; 73]; 37],
}

struct Face {
    /// Anticlockwise, seen from outside.
    vertices: [Vector; 3],
    /// Each is perpendicular to the edge opposite one vertex, and points inwards.
    normals: [Vector; 3],
}

impl Icosahedron {
    pub fn new() -> Self {
        // H3 has a pentagon at each vertex.
        let centres = Resolution::Zero.pentagons().map(LatLng::from);
        let vertices: Vec<_> = centres.map(|centre| to_vector(centre.lat(), centre.lng())).collect();
        let mut faces = Vec::new();
        for (index, &a) in vertices.iter().enumerate() {
            let later_neighbours = || vertices[index + 1..].iter().copied().filter(|&other| dot(a, other) > 0.0);
            for (b, c) in later_neighbours().flat_map(|b| later_neighbours().map(move |c| (b, c))) {
                if dot(b, c) > 0.0 && dot(a, cross(b, c)) > 0.1 {
                    faces.push(Face { vertices: [a, b, c], normals: [cross(b, c), cross(c, a), cross(a, b)] });
                }
            }
        }
        let find_tile_face = |row: usize, column: usize| {
            let centre =
                to_vector((row as f64 + 0.5) * TILE_DEGREES - 90.0, (column as f64 + 0.5) * TILE_DEGREES - 180.0);
            find_face(&faces, centre).map_or(0, |(face, _)| face as u8)
        };
        let likely_face = array::from_fn(|row| array::from_fn(|column| find_tile_face(row, column)));
        Self { faces, likely_face }
    }

    /// Returns the index of the face that contains a point, and the point's unnormalized barycentric weights.
    #[inline]
    pub fn project(&self, lat: f64, lng: f64) -> Option<(usize, [f64; 3])> {
        let row = self.likely_face.get(((lat + 90.0) * TILE_DEGREES.recip()) as usize)?;
        let face_index = usize::from(*row.get(((lng + 180.0) * TILE_DEGREES.recip()) as usize)?);
        let point = to_vector(lat, lng);
        self.faces[face_index]
            .compute_weights(point)
            .map(|weights| (face_index, weights))
            .or_else(|| find_face(&self.faces, point))
    }

    /// The inverse of `project`.
    pub fn unproject(&self, face: usize, weights: [f64; 3]) -> Option<LatLng> {
        let [x, y, z] = array::from_fn(|axis| dot(self.faces[face].vertices.map(|vertex| vertex[axis]), weights));
        LatLng::from_radians(z.atan2(x.hypot(y)), y.atan2(x)).ok()
    }
}

impl Face {
    #[inline(always)]
    fn compute_weights(&self, point: Vector) -> Option<[f64; 3]> {
        let [a, b, c] = [dot(self.normals[0], point), dot(self.normals[1], point), dot(self.normals[2], point)];
        ((a >= 0.0) & (b >= 0.0) & (c >= 0.0)).then_some([a, b, c])
    }
}

#[inline(never)]
fn find_face(faces: &[Face], point: Vector) -> Option<(usize, [f64; 3])> {
    faces.iter().enumerate().find_map(|(index, face)| Some((index, face.compute_weights(point)?)))
}

#[inline(always)]
fn to_vector(lat: f64, lng: f64) -> Vector {
    let ((sin_lat, cos_lat), (sin_lng, cos_lng)) = (sin_cos(lat), sin_cos(lng));
    [cos_lat * cos_lng, cos_lat * sin_lng, sin_lat]
}

/// A branch-free `sin_cos` for angles up to about 180 degrees: Taylor series for a quarter of the angle, then the
/// double-angle formulas twice.
#[inline(always)]
fn sin_cos(degrees: f64) -> (f64, f64) {
    let x = degrees * 0.25f64.to_radians();
    let (mut sin, mut cos) = (1.0, 1.0);
    for term in (1..8u8).rev() {
        let power = f64::from(2 * term);
        sin = 1.0 - sin * (x * x * (power * (power + 1.0)).recip());
        cos = 1.0 - cos * (x * x * (power * (power - 1.0)).recip());
    }
    let double_angle = |(sin, cos): (f64, f64)| (2.0 * sin * cos, cos * cos - sin * sin);
    double_angle(double_angle((sin * x, cos)))
}

#[inline(always)]
fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
