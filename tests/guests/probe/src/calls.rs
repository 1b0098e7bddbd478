use std::sync::atomic::{AtomicI64, Ordering};

use anyhow::{Context, Result};
use sparkwasm::{Record, udf};

/// As `a div b`.
#[udf]
fn quotient(a: i64, b: i64) -> Result<i64> {
    a.checked_div(b).context("division by zero")
}

/// As `a div b`, but panics instead of returning an error.
#[udf]
fn panicking_quotient(a: i64, b: i64) -> i64 {
    a / b
}

/// As `concat(a, b)`.
#[udf]
fn concat_strings(a: &str, b: &str) -> String {
    [a, b].concat()
}

/// As `repeat(text, count)`.
#[udf]
fn repeat_string(text: &str, count: i32) -> String {
    text.repeat(count.max(0) as usize)
}

#[udf]
fn byte_count(bytes: &[u8]) -> i64 {
    bytes.len() as i64
}

#[derive(Record)]
struct DigitSplit {
    high: i64,
    low: i64,
}

#[udf]
fn split_last_digit(value: i64) -> DigitSplit {
    DigitSplit { high: value / 10, low: value % 10 }
}

/// Returns a number that is unique within this instance.
#[udf(volatile)]
fn increment_counter() -> i64 {
    static NEXT: AtomicI64 = AtomicI64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

#[udf(volatile)]
fn increment_counter_for(_value: i64) -> i64 {
    increment_counter()
}

/// As `uuid()`, in 64 bits.
#[udf(volatile)]
fn random_bigint() -> Result<i64> {
    Ok(getrandom::u64().map_err(anyhow::Error::msg)?.cast_signed())
}
