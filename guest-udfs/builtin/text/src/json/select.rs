//! Selects the value at a path while serde_json validates the whole document, in one pass.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::path::Segment;

/// The JSON text at `segments`, or `None` if it is missing or null. A malformed `doc` is an error.
pub fn select_value<'de>(doc: &'de str, segments: &[Segment]) -> serde_json::Result<Option<&'de str>> {
    let mut deserializer = serde_json::Deserializer::from_str(doc);
    // Only `segments` cause recursion: serde_json skips values iteratively.
    deserializer.disable_recursion_limit();
    let value = Selector(segments).deserialize(&mut deserializer)?;
    deserializer.end()?;
    Ok(value)
}

/// The segments that remain to be matched.
struct Selector<'a>(&'a [Segment]);

impl<'de> DeserializeSeed<'de> for Selector<'_> {
    type Value = Option<&'de str>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        if self.0.is_empty() {
            Ok(Option::<&RawValue>::deserialize(deserializer)?.map(RawValue::get))
        } else {
            deserializer.deserialize_any(self)
        }
    }
}

/// A scalar has no children, so no segment matches it.
macro_rules! ignore_scalars {
    ($($method:ident($($scalar:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $scalar)?) -> Result<Self::Value, E> {
            Ok(None)
        }
    )*};
}

impl<'de> Visitor<'de> for Selector<'_> {
    type Value = Option<&'de str>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let [Segment::Field(name), rest @ ..] = self.0 else { return IgnoredAny.visit_map(fields).map(|_| None) };
        let mut value = None;
        while let Some(is_match) = fields.next_key_seed(KeyMatcher(name))? {
            // As in Spark, the first duplicate key that yields a value takes precedence.
            if is_match && value.is_none() {
                value = fields.next_value_seed(Selector(rest))?;
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        Ok(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Self::Value, A::Error> {
        let [Segment::Index(index), rest @ ..] = self.0 else { return IgnoredAny.visit_seq(elements).map(|_| None) };
        for _ in 0..*index {
            if elements.next_element::<IgnoredAny>()?.is_none() {
                return Ok(None);
            }
        }
        let Some(value) = elements.next_element_seed(Selector(rest))? else { return Ok(None) };
        IgnoredAny.visit_seq(elements).map(|_| value)
    }

    ignore_scalars!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));
}

/// Compares a key with a name, without allocating.
struct KeyMatcher<'a>(&'a str);

impl<'de> DeserializeSeed<'de> for KeyMatcher<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        // `deserialize_str` would reject a key with an unpaired surrogate.
        deserializer.deserialize_bytes(self)
    }
}

impl Visitor<'_> for KeyMatcher<'_> {
    type Value = bool;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object key")
    }

    fn visit_bytes<E>(self, key: &[u8]) -> Result<bool, E> {
        Ok(key == self.0.as_bytes())
    }
}
