//! The source of `contract_1_1.wasm`, the sample of contract 1.1. Never build it again.

use anyhow::Result;
use sparkwasm::aggregate;

struct SumOfSquares(i64);

/// Unlike that of `v0_1.wasm`, its state is big-endian.
#[aggregate(version = 2)]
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
        self.0.to_be_bytes().to_vec()
    }

    fn load(serialized: &[u8]) -> Result<Self> {
        Ok(Self(i64::from_be_bytes(serialized.try_into()?)))
    }

    fn finish(&self) -> i64 {
        self.0
    }
}
