//! Extracts one value from a JSON document without parsing it into a tree.

mod path;
mod select;
mod write;

use sparkwasm::{Text, udf};

use path::Path;
use select::select_value;

/// The value at a path such as `$.a.b[0]` or `$['a b']` in a JSON document.
///
/// A string comes without quotes or escapes, and any other value as compact JSON. The result is NULL
/// if the value is missing or null, or if the document is malformed.
#[udf]
fn json_get(doc: &str, #[prepare] path: &Path, out: &mut Text) -> Option<()> {
    match select_value(doc, &path.0) {
        Ok(value) => write::write_value(value?, out),
        Err(_) => write::write_value(select_value(&to_standard_json(doc)?, &path.0).ok()??, out),
    }
}

/// Rewrites what Spark accepts and serde_json rejects: single quotes, and control characters in strings.
#[cold]
fn to_standard_json(doc: &str) -> Option<String> {
    let (mut standard, mut characters, mut open_quote) = (String::with_capacity(doc.len()), doc.chars(), None);
    while let Some(character) = characters.next() {
        match (open_quote, character) {
            (None, '"' | '\'') => {
                open_quote = Some(character);
                standard.push('"');
            }
            (Some(quote), _) if character == quote => {
                open_quote = None;
                standard.push('"');
            }
            (Some(_), '\\') => match characters.next()? {
                '\'' => standard.push('\''),
                escaped => standard.extend(['\\', escaped]),
            },
            (Some(_), '"' | ..' ') => standard.push_str(&format!("\\u{:04X}", u32::from(character))),
            _ => standard.push(character),
        }
    }
    Some(standard)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::{Value, json};

    use super::*;

    fn evaluate_json_get(doc: &str, path: &str) -> Option<String> {
        let mut out = Text::default();
        json_get(doc, &path.parse().unwrap(), &mut out).map(|()| out.as_str().to_owned())
    }

    fn generate_value(rng: &mut Rng, depth: u32) -> Value {
        let letters = ['a', 'b', 'c', ' ', '"', '\'', '\\', '\n', '}', 'é', '🦀'];
        match rng.u32(..if depth == 0 { 5 } else { 9 }) {
            0 => Value::Null,
            1 => json!(rng.bool()),
            2 => json!(rng.i32(..)),
            3 => json!(f64::from(rng.i16(..)) / 8.0),
            4 => (0..rng.usize(..40)).map(|_| rng.choice(letters).unwrap()).collect::<String>().into(),
            5 | 6 => (0..rng.usize(..4)).map(|_| generate_value(rng, depth - 1)).collect(),
            _ => ["a", "b", "é\""][..rng.usize(..4)].iter().map(|&key| (key, generate_value(rng, depth - 1))).collect(),
        }
    }

    #[test]
    fn matches_serde_json() {
        let mut rng = Rng::with_seed(3);
        let segments = [(".a", "/a"), ("['b']", "/b"), (".é\"", "/é\""), ("[0]", "/0"), ("[2]", "/2")];
        for _ in 0..10_000 {
            let doc = generate_value(&mut rng, 3);
            let (path, pointer): (String, String) = (0..rng.usize(..3)).map(|_| rng.choice(segments).unwrap()).unzip();
            let found = doc.pointer(&pointer).filter(|value| !value.is_null());
            let expected = found.map(|value| value.as_str().map_or_else(|| value.to_string(), String::from));
            let text = if rng.bool() { format!("{doc}") } else { format!("{doc:#}") };
            assert_eq!(evaluate_json_get(&text, &format!("${path}")), expected, "${path} of {text}");
        }
    }

    #[test]
    fn rejects_the_same_malformed_input_as_serde_json() {
        let mut rng = Rng::with_seed(4);
        for _ in 0..10_000 {
            let mut skipped: Vec<_> = generate_value(&mut rng, 2).to_string().replace('\'', "").chars().collect();
            let index = rng.usize(..skipped.len());
            skipped[index] = rng.choice(b"{[,:\"\\0-. ux").map(|&byte| byte.into()).unwrap();
            let doc = format!(r#"{{"skipped":{},"target":1}}"#, String::from_iter(skipped));
            let expected = serde_json::from_str::<Value>(&doc).ok().map(|_| "1");
            assert_eq!(evaluate_json_get(&doc, "$.target").as_deref(), expected, "{doc}");
        }
    }

    #[test]
    fn handles_edge_cases() {
        let cases = [
            (r#"{"a": 1, "b": oops"#, None),
            (r#"{"a": 1} oops"#, None),
            (r#"{"a": null, "a": 2}"#, Some("2")),
            (r#"{"a": 1e999, "\ud83e": "\udd80"}"#, Some("1e999")),
            (r#"{'a': 'it\'s'}"#, Some("it's")),
            (r#"{"a": 1, "a": 2}"#, Some("1")),
            (r#"{"a": -1.50E+3}"#, Some("-1.50E+3")),
            (r#"{"\u0061": "\ud83e\udd80\ud83e\u0041\/"}"#, Some("🦀\u{fffd}A/")),
            (r#"{'a': ['"', "\u00e9\u001f"]}"#, Some(r#"["\"","é\u001F"]"#)),
            ("{\"a\": \"raw\ttab\"}", Some("raw\ttab")),
            (r#"{"a": 12x}"#, None),
            (r#"{"a": truer}"#, None),
            (r#"{"a": 01}"#, None),
            (r#"{"a": [1,]}"#, None),
            (r#"{"a": "open"#, None),
            ("", None),
        ];
        for (doc, expected) in cases {
            assert_eq!(evaluate_json_get(doc, "$.a").as_deref(), expected, "{doc}");
        }
    }

    #[test]
    fn deep_nesting_does_not_overflow_the_stack() {
        let doc = "[".repeat(100_000) + &"]".repeat(100_000);
        assert_eq!(evaluate_json_get(&doc, "$[0]").as_deref(), Some(&doc[1..doc.len() - 1]));
    }
}
