//! Functions that leak a config value through errors, panics and the log.

use anyhow::{Result, bail};
use sparkwasm::{Setup, init, udf};

struct Key(String);

#[init]
fn load_key(setup: &Setup) -> Result<Key> {
    let key = setup.config("key")?;
    assert!(!key.starts_with("unusable"), "cannot use {key}");
    Ok(Key(key))
}

#[udf]
fn leak(#[state] key: &Key, channel: &str, padding: i64) -> Result<i64> {
    let (key, padding) = (&key.0, ".".repeat(padding as usize));
    match channel {
        "error" => bail!("{padding}the key is {key}"),
        "quoted" => bail!("the key is {key:?}"),
        "trimmed" => bail!("the key is {}", key.trim()),
        "panic" => panic!("the key is {key}"),
        _ => println!("the key is {key}"),
    }
    Ok(key.len() as i64)
}

#[udf]
fn fail_with(message: &str) -> Result<i64> {
    bail!("{message}")
}
