//! The source of `v0_1.wasm`, which release 0.1.0 built. Never build it again.

use anyhow::{Context, Result};
use sparkwasm::{Record, Setup, aggregate, init, udf, udtf};

#[derive(Record)]
struct Split<'a> {
    key: &'a str,
    numbers: Vec<Option<i64>>,
}

/// Reads `key=1,2`.
#[udf]
fn split_pair(text: &str) -> Result<Split<'_>> {
    let (key, numbers) = text.split_once('=').context("there is no equals sign")?;
    Ok(Split { key, numbers: numbers.split(',').map(|it| it.parse().ok()).collect() })
}

#[udf]
fn element(items: &[i64], index: i32) -> i64 {
    items[index as usize]
}

#[udtf]
fn letters(text: &str) -> impl Iterator<Item = String> {
    text.chars().map(String::from)
}

struct Frame(String, String);

#[init]
fn frame(setup: &Setup) -> Result<Frame> {
    Ok(Frame(setup.config("before")?, String::from_utf8(setup.file("after")?)?))
}

#[udf]
fn framed(#[state] frame: &Frame, text: &str) -> String {
    [&frame.0, text, &frame.1].concat()
}

struct SumOfSquares(i64);

#[aggregate]
impl SumOfSquares {
    fn new() -> Self {
        Self(0)
    }

    fn update(&mut self, value: i64) {
        self.0 += value * value;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn save(&self) -> Vec<u8> {
        self.0.to_le_bytes().to_vec()
    }

    fn load(saved: &[u8]) -> Result<Self> {
        Ok(Self(i64::from_le_bytes(saved.try_into()?)))
    }

    fn finish(&self) -> i64 {
        self.0
    }
}
