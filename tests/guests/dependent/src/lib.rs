//! Uses crates that expect an operating system or a browser.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use sparkwasm::udf;

#[udf]
fn day_of(seconds: i64) -> Option<String> {
    Some(DateTime::from_timestamp(seconds, 0)?.format("%Y-%m-%d").to_string())
}

/// On this target, chrono reads the time through a JavaScript import.
#[udf]
fn seconds_since(seconds: i64) -> i64 {
    Utc::now().timestamp() - seconds
}

#[udf(volatile)]
fn new_uuid() -> String {
    uuid::Uuid::new_v4().to_string()
}

#[udf(volatile)]
fn random_numbers() -> Vec<i64> {
    vec![rand::random(), rand_09::random(), rand_08::random()]
}

#[udf]
fn distinct_letters(text: &str) -> i64 {
    text.chars().collect::<HashSet<_>>().len() as i64
}
