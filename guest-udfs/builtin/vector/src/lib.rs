//! Similarity of embeddings.

use anyhow::{Result, ensure};
use sparkwasm::udf;

/// The sum of the products of the elements of two arrays of the same length, in double precision.
#[udf]
fn dot_product(a: &[f32], b: &[f32]) -> Result<f64> {
    compute_dot_product(a, b)
}

/// The sum of the products of the elements of two arrays of the same length.
#[udf(name = "dot_product")]
fn dot_product_of_doubles(a: &[f64], b: &[f64]) -> Result<f64> {
    compute_dot_product(a, b)
}

/// The cosine of the angle between two arrays of the same length, from -1 to 1. NULL if either is all zeros.
#[udf]
fn cosine_similarity(a: &[f32], b: &[f32]) -> Result<Option<f64>> {
    compute_cosine(a, b)
}

/// The cosine of the angle between two arrays of the same length, from -1 to 1. NULL if either is all zeros.
#[udf(name = "cosine_similarity")]
fn cosine_similarity_of_doubles(a: &[f64], b: &[f64]) -> Result<Option<f64>> {
    compute_cosine(a, b)
}

/// Independent accumulators let the compiler use SIMD, since it may not reorder floating-point additions.
const ACCUMULATOR_COUNT: usize = 16;

fn compute_dot_product<T: Copy + Into<f64>>(a: &[T], b: &[T]) -> Result<f64> {
    ensure!(a.len() == b.len(), "the arrays differ in length: {} and {}", a.len(), b.len());
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<ACCUMULATOR_COUNT>(), b.as_chunks::<ACCUMULATOR_COUNT>());
    let mut sums = [0.0; ACCUMULATOR_COUNT];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..ACCUMULATOR_COUNT {
            sums[lane] += a[lane].into() * b[lane].into();
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| a.into() * b.into());
    Ok(sums.into_iter().chain(rest).sum())
}

fn compute_cosine<T: Copy + Into<f64>>(a: &[T], b: &[T]) -> Result<Option<f64>> {
    let (product, a_squared, b_squared) =
        (compute_dot_product(a, b)?, compute_dot_product(a, a)?, compute_dot_product(b, b)?);
    let cosine = if a_squared.is_normal() && b_squared.is_normal() && (a_squared * b_squared).is_normal() {
        product / (a_squared * b_squared).sqrt()
    } else {
        // The squared norms overflowed or underflowed. Scaling a vector does not change the angle.
        let (Some(a), Some(b)) = (normalize_by_max(a), normalize_by_max(b)) else { return Ok(None) };
        compute_dot_product(&a, &b)? / (compute_dot_product(&a, &a)? * compute_dot_product(&b, &b)?).sqrt()
    };
    // Rounding can exceed [-1, 1], which would make `acos` of the result NaN.
    Ok(Some(cosine.clamp(-1.0, 1.0)))
}

/// The vector divided by its largest magnitude, unless that is zero.
fn normalize_by_max<T: Copy + Into<f64>>(vector: &[T]) -> Option<Vec<f64>> {
    let elements = vector.iter().map(|&element| element.into());
    let largest = elements.clone().map(f64::abs).max_by(f64::total_cmp).filter(|&largest| largest != 0.0)?;
    Some(elements.map(|element| element / largest).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dot_product_matches_integer_arithmetic() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in 0..100 {
            let (a, b): (Vec<_>, Vec<_>) = (0..length).map(|_| (rng.i16(..), rng.i16(..))).unzip();
            let expected: i64 = a.iter().zip(&b).map(|(&a, &b)| i64::from(a) * i64::from(b)).sum();
            let to_floats = |vector: &[i16]| vector.iter().map(|&element| f32::from(element)).collect::<Vec<_>>();
            assert_eq!(dot_product(&to_floats(&a), &to_floats(&b)).unwrap(), expected as f64);
        }
    }

    #[test]
    fn cosine_is_scale_invariant() {
        for scale in [1.0, 1e-200, 1e200] {
            let cosine = cosine_similarity_of_doubles(&[3.0 * scale, 4.0 * scale], &[4.0, 3.0]).unwrap().unwrap();
            assert!((cosine - 24.0 / 25.0).abs() < 1e-15, "{scale}");
        }
        assert_eq!(cosine_similarity(&[0.1, 0.7], &[-0.1, -0.7]).unwrap(), Some(-1.0));
    }

    #[test]
    fn cosine_of_a_zero_vector_is_null() {
        assert_eq!(cosine_similarity(&[0.0, -0.0], &[1.0, 2.0]).unwrap(), None);
        assert_eq!(cosine_similarity(&[], &[]).unwrap(), None);
        assert!(cosine_similarity(&[f32::NAN], &[1.0]).unwrap().unwrap().is_nan());
    }

    #[test]
    fn lengths_must_match() {
        let error = dot_product_of_doubles(&[1.0], &[1.0, 2.0]).unwrap_err();
        assert_eq!(error.to_string(), "the arrays differ in length: 1 and 2");
        assert!(cosine_similarity(&[], &[1.0]).is_err());
    }
}
