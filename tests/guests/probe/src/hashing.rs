//! Functions whose results show the iteration order of the standard hash collections.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use sparkwasm::udf;

#[udf]
fn word_counts(text: &str) -> HashMap<String, i64> {
    let mut counts = HashMap::new();
    for word in text.split_whitespace() {
        *counts.entry(word.to_owned()).or_default() += 1;
    }
    counts
}

#[udf]
fn join_distinct_words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace().collect::<HashSet<_>>()).join(" ")
}

/// Creates a static set, on the first call only, between two local sets.
#[udf]
fn join_around_static(text: &str) -> String {
    static LETTERS: LazyLock<HashSet<char>> = LazyLock::new(|| ('a'..='z').collect());
    let mut before = HashSet::new();
    let letters: String = LETTERS.iter().collect();
    let mut after = HashSet::new();
    before.extend(text.split_whitespace());
    after.extend(text.split_whitespace());
    format!("{before:?} {letters} {after:?}")
}

/// Creates hashers in quick succession, so that LLVM can keep the keys in registers.
#[udf]
fn hash_with_new_keys(value: i64) -> Vec<i64> {
    thread_local!(static FIRST_VALUE: OnceCell<String> = const { OnceCell::new() });
    let first = RandomState::new();
    FIRST_VALUE.with(|cell| cell.get_or_init(|| value.to_string()).len());
    let hashers = [first, RandomState::new(), RandomState::new()];
    hashers.iter().map(|hasher| hasher.hash_one(value).cast_signed()).collect()
}
