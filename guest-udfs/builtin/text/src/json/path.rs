//! JSON paths in the syntax of Spark's `get_json_object`.

use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};

/// Bounds the recursion of `select_value`. It equals Spark's nesting limit.
const MAX_SEGMENT_COUNT: usize = 1000;

#[derive(Debug)]
pub struct Path(pub Vec<Segment>);

#[derive(Debug)]
pub enum Segment {
    Field(String),
    Index(u64),
}

impl FromStr for Path {
    type Err = Error;

    fn from_str(path: &str) -> Result<Self> {
        parse_segments(path).map(Self).with_context(|| format!("cannot use the JSON path `{path}`"))
    }
}

fn parse_segments(path: &str) -> Result<Vec<Segment>> {
    let mut rest = path.strip_prefix('$').context("it must start with `$`")?;
    let mut segments = Vec::new();
    while !skip_whitespace(rest).is_empty() {
        ensure!(segments.len() < MAX_SEGMENT_COUNT, "it must have at most {MAX_SEGMENT_COUNT} segments");
        let (segment, remainder) = parse_segment(rest)?;
        segments.push(segment);
        rest = remainder;
    }
    Ok(segments)
}

fn parse_segment(path: &str) -> Result<(Segment, &str)> {
    let trimmed = skip_whitespace(path);
    ensure!(
        ![".*", "[*]", "['*']"].iter().any(|wildcard| trimmed.starts_with(wildcard)),
        "wildcards are not supported"
    );
    if let Some(path) = trimmed.strip_prefix("['") {
        let (name, rest) = skip_whitespace(path).split_once("']").context("`['` needs a closing `']`")?;
        ensure!(!name.is_empty() && !name.contains('\''), "a quoted name must not be empty or contain `'`");
        Ok((Segment::Field(name.into()), rest))
    } else if let Some(path) = path.strip_prefix('[') {
        let (digits, rest) = skip_whitespace(path).split_once(']').context("`[` needs a closing `]`")?;
        let index = digits.parse().ok().filter(|_| !digits.starts_with('+'));
        Ok((Segment::Index(index.context("brackets must contain an index from 0, or a 'name'")?), rest))
    } else if let Some(path) = path.strip_prefix('.').map(skip_whitespace) {
        let (name, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        ensure!(!name.is_empty(), "a name must follow each `.`");
        Ok((Segment::Field(name.into()), rest))
    } else {
        bail!("each segment must be `.name`, `['name']` or `[index]`")
    }
}

/// Spark's parser skips Java's `\s` before a name, an index, `['` and the end of the path, and nowhere else.
fn skip_whitespace(text: &str) -> &str {
    text.trim_start_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn error_names_the_path_and_the_reason() {
        let cases = [
            ("a", "start with"),
            ("$.a[*]", "wildcards"),
            ("$..a", "a name must follow"),
            ("$[-1]", "index from 0"),
            ("$[+1]", "index from 0"),
            ("$['a", "closing"),
            ("$[' ']", "must not be empty"),
            ("$a", "each segment"),
        ];
        for (path, reason) in cases {
            let message = format!("{:#}", path.parse::<Path>().unwrap_err());
            assert!(message.contains(path) && message.contains(reason), "{message}");
        }
    }
}
