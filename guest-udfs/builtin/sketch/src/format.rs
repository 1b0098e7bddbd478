//! The serialization format of a sketch, specified in docs/builtin-modules.md.
//!
//! Users persist these bytes, so a change needs a new version, and old versions must remain readable.

use anyhow::{Context, Result, bail};

use crate::ddsketch::{Bucket, KEY_LIMIT, Sketch};

const VERSION: u8 = 1;

pub fn encode(sketch: &Sketch) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(24 + 3 * sketch.buckets.len());
    bytes.push(VERSION);
    write_varint(&mut bytes, sketch.buckets.len() as u64);
    if !sketch.buckets.is_empty() {
        bytes.extend(sketch.min.to_le_bytes());
        bytes.extend(sketch.max.to_le_bytes());
    }
    let mut previous_key = -KEY_LIMIT;
    for bucket in &sketch.buckets {
        write_varint(&mut bytes, bucket.key.abs_diff(previous_key).into());
        write_varint(&mut bytes, bucket.count.unsigned_abs());
        previous_key = bucket.key;
    }
    bytes
}

pub fn decode(bytes: &[u8]) -> Result<Sketch> {
    match bytes {
        [VERSION, body @ ..] => read_body(body).context("the bytes are not a sketch, or are corrupt"),
        [version, ..] => bail!("the bytes are not a sketch, or are of a version ({version}) that needs a newer module"),
        [] => bail!("an empty binary value is not a sketch"),
    }
}

fn read_body(mut rest: &[u8]) -> Option<Sketch> {
    let mut sketch = Sketch::default();
    // Each bucket takes two bytes or more, so a corrupt length cannot cause a large allocation.
    let bucket_count = usize::try_from(read_varint(&mut rest)?).ok().filter(|&count| count <= rest.len() / 2)?;
    if bucket_count > 0 {
        sketch.min = read_finite(&mut rest)?;
        sketch.max = read_finite(&mut rest).filter(|&max| max >= sketch.min)?;
    }
    sketch.buckets.reserve_exact(bucket_count);
    let mut key = -KEY_LIMIT;
    for _ in 0..bucket_count {
        let key_delta = i32::try_from(read_varint(&mut rest)?).ok().filter(|&key_delta| key_delta > 0)?;
        key = key.checked_add(key_delta).filter(|&key| key < KEY_LIMIT)?;
        let count = read_varint(&mut rest).filter(|&count| count > 0)?;
        sketch.count = sketch.count.checked_add(count)?;
        sketch.buckets.push(Bucket { key, count });
    }
    rest.is_empty().then_some(sketch)
}

fn write_varint(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Reads up to nine bytes, so the result is never negative.
fn read_varint(rest: &mut &[u8]) -> Option<i64> {
    let mut number = 0;
    for byte_index in 0..9 {
        let byte = rest.split_off_first()?;
        number |= i64::from(byte & 0x7f) << (7 * byte_index);
        if byte & 0x80 == 0 {
            return Some(number);
        }
    }
    None
}

fn read_finite(rest: &mut &[u8]) -> Option<f64> {
    let number = f64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?);
    number.is_finite().then_some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Version 1 of a sketch of -2, 0, 100, and 1 two hundred times. Never change these bytes.
    const SERIALIZED_V1: &[u8] = b"\x01\x04\x00\x00\x00\x00\x00\x00\x00\xc0\x00\x00\x00\x00\x00\x00\x59\x40\
        \x9d\xb8\x02\x01\xe3\xb8\x02\x01\xc0\xb8\x02\xc8\x01\xe7\x01\x01";

    #[test]
    fn version_1_format_is_stable() {
        let mut sketch = Sketch::default();
        [-2.0, 0.0, 100.0].into_iter().chain([1.0; 200]).for_each(|value| sketch.add(value).unwrap());
        assert_eq!(decode(SERIALIZED_V1).unwrap(), sketch);
        assert_eq!(encode(&sketch), SERIALIZED_V1);
        assert!((sketch.estimate_quantile(0.5).unwrap() - 0.99).abs() < 1e-12);
    }

    #[test]
    fn invalid_lengths_and_unknown_versions_are_rejected() {
        assert!((0..SERIALIZED_V1.len()).all(|length| decode(&SERIALIZED_V1[..length]).is_err()));
        assert!(decode(&[SERIALIZED_V1, &[0]].concat()).is_err());
        assert!(decode(b"\x01\xff\xff\xff\xff\x07").is_err());
        assert!(decode(b"\x02\x00").unwrap_err().to_string().contains("version (2)"));
    }

    #[test]
    fn corrupt_bytes_decode_to_an_error_or_a_usable_sketch() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..20_000 {
            let mut bytes = SERIALIZED_V1.to_vec();
            (0..rng.u8(1..4)).for_each(|_| bytes[rng.usize(..SERIALIZED_V1.len())] = rng.u8(..));
            if let Ok(sketch) = decode(&bytes) {
                assert!(sketch.estimate_quantile(rng.f64()).is_some_and(f64::is_finite), "{bytes:?}");
            }
        }
    }
}
