//! The cluster tests derive other versions of this module by patching its strings.

use std::hint::black_box;

use anyhow::{Result, bail};
use sparkwasm::{Setup, init, udf, udtf};

/// The version of the module that evaluated the row.
#[udf]
fn get_version(_row: i64) -> &'static str {
    // The string must stay contiguous in the data segment, so that it can be patched.
    black_box("version #1")
}

/// Generates one row that contains the version.
#[udtf]
fn generate_version(row: i64) -> impl Iterator<Item = &'static str> {
    [get_version(row)].into_iter()
}

/// Only the first version has a function of this name.
#[udf]
fn only_in_v1(row: i64) -> i64 {
    row
}

struct Secrets {
    key: String,
    table: Vec<u8>,
}

#[init]
fn load_secrets(setup: &Setup) -> Result<Secrets> {
    Ok(Secrets { key: setup.config("key")?, table: setup.file("table")? })
}

/// Returns `row` plus the sum of the bytes of `key` and `table`.
#[udf]
fn checksum(#[state] secrets: &Secrets, row: i64) -> i64 {
    secrets.key.bytes().chain(secrets.table.iter().copied()).map(i64::from).sum::<i64>() + row
}

/// Fails with an error that contains the config value `key`.
#[udf]
fn leak_key(#[state] secrets: &Secrets, _row: i64) -> Result<i64> {
    bail!("the key {} was rejected", secrets.key)
}
