//! DDSketch: counts of values in buckets whose bounds grow by a constant factor.
//!
//! Only non-empty buckets are stored, so a small group takes a few bytes.
//! The constants are part of the stored format.

use anyhow::{Context, Result, ensure};

/// The natural logarithm of DDSketch's gamma, 1.01 / 0.99: the bucket growth factor for a relative error of 1%.
const LN_GAMMA: f64 = 0.020000666706669525;

/// The key of 1.0. It is large enough that the key of every positive double is positive.
const KEY_OF_ONE: i32 = 40_000;

/// The exclusive upper bound of a key's absolute value.
pub const KEY_LIMIT: i32 = 80_000;

#[derive(Debug, PartialEq)]
pub struct Sketch {
    /// Sorted by key, and therefore by value.
    pub buckets: Vec<Bucket>,
    pub count: i64,
    pub min: f64,
    pub max: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bucket {
    pub key: i32,
    pub count: i64,
}

impl Default for Sketch {
    fn default() -> Self {
        Self { buckets: Vec::new(), count: 0, min: f64::INFINITY, max: f64::NEG_INFINITY }
    }
}

impl Sketch {
    pub fn add(&mut self, value: f64) -> Result<()> {
        ensure!(value.is_finite(), "the value must be finite, not {value}");
        // Adding zero turns -0 into 0, so the bytes do not depend on the order of the rows.
        self.update_summary(1, value + 0.0, value + 0.0)?;
        let bucket = Bucket { key: value_to_key(value), count: 1 };
        match self.buckets.binary_search_by_key(&bucket.key, |bucket| bucket.key) {
            Ok(index) => self.buckets[index].count += 1,
            // `insert` would allocate capacity for four buckets.
            Err(_) if self.buckets.is_empty() => self.buckets = vec![bucket],
            Err(index) => self.buckets.insert(index, bucket),
        }
        Ok(())
    }

    pub fn add_sketch(&mut self, other: &Self) -> Result<()> {
        self.update_summary(other.count, other.min, other.max)?;
        let sorted_count = self.buckets.len();
        for &bucket in &other.buckets {
            match self.buckets[..sorted_count].binary_search_by_key(&bucket.key, |bucket| bucket.key) {
                Ok(index) => self.buckets[index].count += bucket.count,
                Err(_) => self.buckets.push(bucket),
            }
        }
        if self.buckets.len() > sorted_count {
            self.buckets.sort_by_key(|bucket| bucket.key);
        }
        Ok(())
    }

    /// No bucket's count exceeds the total, so only the total needs an overflow check.
    fn update_summary(&mut self, count: i64, min: f64, max: f64) -> Result<()> {
        self.count = self.count.checked_add(count).context("the sketch's count overflows BIGINT")?;
        if min < self.min {
            self.min = min;
        }
        if max > self.max {
            self.max = max;
        }
        Ok(())
    }

    /// Estimates the value at position `q * (count - 1)`, rounded down, among the sorted values.
    pub fn estimate_quantile(&self, q: f64) -> Option<f64> {
        let last_rank = (self.count > 0).then(|| self.count - 1)?;
        let rank = (q * last_rank as f64) as i64;
        if rank == 0 {
            return Some(self.min);
        }
        if rank >= last_rank || q == 1.0 {
            return Some(self.max);
        }
        let mut cumulative_count = 0;
        let bucket = self.buckets.iter().find(|bucket| {
            cumulative_count += bucket.count;
            cumulative_count > rank
        })?;
        Some(key_to_value(bucket.key).clamp(self.min, self.max))
    }
}

fn value_to_key(value: f64) -> i32 {
    if value == 0.0 {
        return 0;
    }
    let key = (value.abs().ln() / LN_GAMMA).ceil() as i32 + KEY_OF_ONE;
    if value < 0.0 { -key } else { key }
}

/// The value within 1% of every value in the bucket: 99% of the bound with the larger magnitude.
fn key_to_value(key: i32) -> f64 {
    let magnitude = (f64::from(key.abs() - KEY_OF_ONE) * LN_GAMMA + 0.99f64.ln()).exp();
    if key == 0 { 0.0 } else { magnitude.copysign(key.into()) }
}
