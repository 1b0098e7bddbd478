//! Functions as a user would first write them, without optimisation.

use std::sync::LazyLock;

use regex::Regex;
use sparkwasm::udf;
use unicode_normalization::UnicodeNormalization;

#[udf]
fn initials(name: &str) -> String {
    name.split_whitespace().filter_map(|word| word.chars().next()).collect()
}

#[udf]
fn slug(text: &str) -> String {
    let kept = text.nfd().filter(|&it| it == ' ' || it.is_alphanumeric());
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[udf]
fn mask_digits(line: &str) -> String {
    static DIGITS: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9]+").unwrap());
    DIGITS.replace_all(line, "#").into_owned()
}
