//! Quantile sketches: build them, store them, merge them later, and query them.

mod ddsketch;
mod format;

use anyhow::{Result, ensure};
use sparkwasm::{aggregate, udf};

use ddsketch::Sketch;

/// A sketch of finite numbers, from which `sketch_quantile` estimates any quantile to within 1%.
/// It can be stored, and merged with others by `sketch_merge`.
#[aggregate]
impl Sketch {
    fn new() -> Self {
        Self::default()
    }

    fn update(&mut self, value: f64) -> Result<()> {
        self.add(value)
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        self.add_sketch(&other)
    }

    fn save(&self) -> Vec<u8> {
        format::encode(self)
    }

    fn load(serialized: &[u8]) -> Result<Self> {
        format::decode(serialized)
    }

    fn finish(&self) -> Vec<u8> {
        self.save()
    }
}

struct SketchMerge(Sketch);

/// One sketch of all the values in the input sketches. Merging loses no accuracy.
#[aggregate]
impl SketchMerge {
    fn new() -> Self {
        Self(Sketch::new())
    }

    fn update(&mut self, sketch: &[u8]) -> Result<()> {
        self.merge(Self::load(sketch)?)
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        self.0.merge(other.0)
    }

    fn save(&self) -> Vec<u8> {
        self.0.save()
    }

    fn load(serialized: &[u8]) -> Result<Self> {
        Sketch::load(serialized).map(Self)
    }

    fn finish(&self) -> Vec<u8> {
        self.save()
    }
}

/// The quantile `q` of a sketch's values, to within 1% of its size: 0.5 gives the median, while 0
/// and 1 give the exact minimum and maximum. NULL for a sketch of no values.
#[udf]
fn sketch_quantile(sketch: &[u8], q: f64) -> Result<Option<f64>> {
    ensure!((0.0..=1.0).contains(&q), "q must be from 0 to 1, not {q}");
    Ok(Sketch::load(sketch)?.estimate_quantile(q))
}

/// The exact number of values in a sketch.
#[udf]
fn sketch_count(sketch: &[u8]) -> Result<i64> {
    Ok(Sketch::load(sketch)?.count)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn build_sketch(values: &[f64]) -> Vec<u8> {
        let mut sketch = Sketch::new();
        values.iter().for_each(|&value| sketch.update(value).unwrap());
        sketch.finish()
    }

    fn merge_sketches(sketches: &[&[u8]]) -> Result<Vec<u8>> {
        let mut merged = SketchMerge::new();
        sketches.iter().try_for_each(|sketch| merged.update(sketch))?;
        Ok(merged.finish())
    }

    fn generate_values(rng: &mut Rng) -> Vec<f64> {
        let generate_value = |rng: &mut Rng| match rng.u8(..4) {
            0 => rng.choice([0.0, -0.0, 1.0, f64::MAX, f64::MIN, f64::MIN_POSITIVE]).unwrap(),
            1 => (rng.f64() - 0.5) * 10f64.powi(rng.i32(-280..300)),
            _ => rng.f64() * 100.0,
        };
        (0..rng.usize(1..300)).map(|_| generate_value(rng)).collect()
    }

    #[test]
    fn quantiles_are_within_one_percent_of_the_sorted_values() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..200 {
            let mut values = generate_values(&mut rng);
            let sketch = build_sketch(&values);
            values.sort_by(f64::total_cmp);
            for (q, tolerance) in [(0.0, 0.0), (1.0, 0.0), (0.5, 0.010001), (rng.f64(), 0.010001)] {
                let expected = values[(q * (values.len() - 1) as f64) as usize];
                let estimate = sketch_quantile(&sketch, q).unwrap().unwrap();
                assert!((estimate - expected).abs() <= tolerance * expected.abs(), "{q}: {estimate} for {expected}");
            }
        }
    }

    #[test]
    fn merging_equals_sketching_everything() {
        let mut rng = Rng::with_seed(2);
        for _ in 0..200 {
            let values = generate_values(&mut rng);
            let (a, b) = values.split_at(rng.usize(..=values.len()));
            assert_eq!(merge_sketches(&[&build_sketch(b), &build_sketch(a)]).unwrap(), build_sketch(&values));
        }
    }

    #[test]
    fn counts_are_exact_up_to_the_largest_bigint() {
        let mut doubled = build_sketch(&[1.0, 50.0, 900.0]);
        for doublings in 1..=61 {
            doubled = merge_sketches(&[&doubled, &doubled]).unwrap();
            assert_eq!(sketch_count(&doubled).unwrap(), 3 << doublings);
            assert!((sketch_quantile(&doubled, 0.5).unwrap().unwrap() - 50.0).abs() <= 0.5);
        }
        assert!(merge_sketches(&[&doubled, &doubled]).is_err());
    }

    #[test]
    fn handles_empty_sketches_and_invalid_arguments() {
        assert_eq!(sketch_count(&build_sketch(&[])).unwrap(), 0);
        assert_eq!(sketch_quantile(&build_sketch(&[]), 0.5).unwrap(), None);
        assert!(sketch_quantile(&build_sketch(&[1.0]), 50.0).is_err());
        assert!(Sketch::new().update(f64::NAN).is_err());
        assert!(Sketch::new().update(f64::INFINITY).is_err());
    }
}
