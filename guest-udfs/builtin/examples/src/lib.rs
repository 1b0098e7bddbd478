//! One small function of each kind, to try and to copy.

use anyhow::{Result, ensure};
use sparkwasm::{Record, Row, Setup, Text, aggregate, init, udf, udtf};

/// The next integer.
#[udf]
fn add_one(value: i32) -> i32 {
    value + 1
}

/// The next integer.
#[udf(name = "add_one")]
fn add_one_to_bigint(value: i64) -> i64 {
    value + 1
}

/// The value times itself.
#[udf]
fn square(value: i64) -> i64 {
    value * value
}

/// The value to the third power.
#[udf]
fn cube(value: i64) -> i64 {
    value * value * value
}

/// The sum of two integers.
#[udf]
fn sum_numbers(a: i64, b: i64) -> i64 {
    a + b
}

/// A greeting.
#[udf]
fn hello() -> &'static str {
    "Hello from WebAssembly!"
}

/// The first letter of each word.
#[udf]
fn initials(name: &str) -> String {
    name.split_whitespace().filter_map(|word| word.chars().next()).collect()
}

/// The text in capitals, with an exclamation mark.
#[udf]
fn shout(text: &str, out: &mut Text) {
    out.extend(text.chars().flat_map(char::to_uppercase));
    out.push('!');
}

/// The sum of the elements of both arrays.
#[udf]
fn sum_of_arrays(ints: &[i32], floats: &[f32]) -> f32 {
    ints.iter().sum::<i32>() as f32 + floats.iter().sum::<f32>()
}

/// The sum of the elements of two arrays in a row, selected by their column names.
#[udf]
fn sum_in_row(ints: &str, floats: &str, row: Row) -> Result<f32> {
    Ok(sum_of_arrays(row.get(ints)?, row.get(floats)?))
}

/// The sum of the row's `next_item_ids`.
#[udf]
fn sum_item_ids(row: Row) -> Result<i32> {
    Ok(row.get::<&[i32]>("next_item_ids")?.iter().sum())
}

#[derive(Record)]
struct Person<'a> {
    name: &'a str,
    age: Option<i32>,
}

/// A person of unknown age.
#[udf]
fn person(name: &str) -> Person<'_> {
    Person { name, age: None }
}

/// A table of two people.
#[udtf]
fn people() -> impl Iterator<Item = Person<'static>> {
    [("Alice", 10), ("Bob", 15)].into_iter().map(|(name, age)| Person { name, age: Some(age) })
}

#[derive(Record)]
struct Word<'a> {
    position: i32,
    word: &'a str,
}

/// One row for each word of the text.
#[udtf]
fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    (0..).zip(text.split_whitespace()).map(|(position, word)| Word { position, word })
}

struct Greeting(String);

#[init]
fn load_greeting(setup: &Setup) -> Result<Greeting> {
    Ok(Greeting(setup.config("greeting")?))
}

/// Greets a name with the `greeting` from the module's config.
#[udf]
fn greet(#[state] greeting: &Greeting, name: &str) -> String {
    format!("{}, {name}!", greeting.0)
}

#[derive(Default)]
struct GeometricMean {
    sum_of_logarithms: f64,
    count: u64,
}

/// The geometric mean of positive numbers.
#[aggregate]
impl GeometricMean {
    fn new() -> Self {
        Self::default()
    }

    fn update(&mut self, value: f64) -> Result<()> {
        ensure!(value > 0.0, "a geometric mean needs an input of positive numbers");
        self.merge(Self { sum_of_logarithms: value.ln(), count: 1 });
        Ok(())
    }

    fn merge(&mut self, other: Self) {
        self.sum_of_logarithms += other.sum_of_logarithms;
        self.count += other.count;
    }

    fn save(&self) -> Vec<u8> {
        [self.sum_of_logarithms.to_le_bytes(), self.count.to_le_bytes()].concat()
    }

    fn load(serialized: &[u8]) -> Result<Self> {
        let ([sum, count], []) = serialized.as_chunks() else {
            anyhow::bail!("not the serialized state of a geometric mean")
        };
        Ok(Self { sum_of_logarithms: f64::from_le_bytes(*sum), count: u64::from_le_bytes(*count) })
    }

    fn finish(&self) -> Option<f64> {
        (self.count > 0).then(|| (self.sum_of_logarithms / self.count as f64).exp())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn udf_is_callable_as_a_rust_function() {
        let mut out = Text::default();
        shout("straße", &mut out);
        assert_eq!(out.as_str(), "STRASSE!");
    }

    #[test]
    fn state_is_built_from_a_setup() {
        let state = load_greeting(&Setup::new().with_config("greeting", "Hej")).unwrap();
        assert_eq!(greet(&state, "Ada"), "Hej, Ada!");
    }
}
