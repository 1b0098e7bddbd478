//! Writes validated JSON text to the result.

use std::borrow::Cow;
use std::fmt::{self, Write};

use serde::de::{Deserialize, Deserializer as _, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;
use sparkwasm::Text;

/// Writes a string without quotes or escapes, and any other value as compact JSON.
pub fn write_value(value: &str, out: &mut Text) -> Option<()> {
    if value.starts_with('"') {
        out.push_str(&decode_string(value)?);
        return Some(());
    }
    // Tokens are copied, because serializing a parsed value would change the spelling of numbers.
    let mut rest = value;
    loop {
        let (unquoted, remainder) = rest.split_at(rest.find('"').unwrap_or(rest.len()));
        unquoted.split_ascii_whitespace().for_each(|tokens| out.push_str(tokens));
        if remainder.is_empty() {
            return Some(());
        }
        let literal = <&RawValue>::deserialize(&mut Deserializer::from_str(remainder)).ok()?.get();
        match decode_string(literal)? {
            Cow::Borrowed(_) => out.push_str(literal),
            Cow::Owned(contents) => write_quoted(&contents, out)?,
        }
        rest = &remainder[literal.len()..];
    }
}

/// Escapes as Spark does. serde_json would write lower-case hex digits.
fn write_quoted(contents: &str, out: &mut Text) -> Option<()> {
    out.push('"');
    for character in contents.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            ..' ' => write!(out, "\\u{:04X}", u32::from(character)).ok()?,
            _ => out.push(character),
        }
    }
    out.push('"');
    Some(())
}

/// The contents of a string `literal`, borrowed if it has no escapes.
fn decode_string(literal: &str) -> Option<Cow<'_, str>> {
    if literal.contains('\\') {
        Deserializer::from_str(literal).deserialize_bytes(LossyDecoder).ok().map(Cow::Owned)
    } else {
        Some(Cow::Borrowed(&literal[1..literal.len() - 1]))
    }
}

/// Decodes serde_json's WTF-8, with one U+FFFD for each unpaired surrogate.
struct LossyDecoder;

impl Visitor<'_> for LossyDecoder {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        let mut contents = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            contents.push_str(chunk.valid());
            // A surrogate is three invalid chunks, of which only the first is 0xED.
            if chunk.invalid() == [0xed] {
                contents.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(contents)
    }
}
