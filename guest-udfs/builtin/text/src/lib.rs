//! Fuzzy matching, patterns and JSON.

mod distance;
mod json;
mod normalize;

use regex::Regex;
use sparkwasm::udf;

/// The first match of a regular expression in the line, or NULL if there is none.
///
/// The syntax is that of Rust's regex crate: no look-around or backreferences, and linear time.
#[udf]
fn regex_find<'a>(line: &'a str, #[prepare] pattern: &Regex) -> Option<&'a str> {
    pattern.find(line).map(|found| found.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn returns_the_entire_first_match() {
        let pattern = Regex::new(r"(\d+)ms").unwrap();
        assert_eq!(regex_find("café took 12ms, then 340ms", &pattern), Some("12ms"));
        assert_eq!(regex_find("no timings", &pattern), None);
    }
}
