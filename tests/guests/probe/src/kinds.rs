use anyhow::{Result, ensure};
use sparkwasm::{Record, aggregate, udtf};

struct Total(Option<i64>);

/// As `sum`.
#[aggregate]
impl Total {
    fn new() -> Self {
        Self(None)
    }

    fn update(&mut self, value: i64) {
        self.0 = Some(self.0.unwrap_or(0) + value);
    }

    fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|value| self.update(value));
    }

    fn save(&self) -> Vec<u8> {
        self.0.map(|total| total.to_le_bytes().to_vec()).unwrap_or_default()
    }

    fn load(serialized: &[u8]) -> Self {
        Self(serialized.try_into().ok().map(i64::from_le_bytes))
    }

    fn finish(&self) -> Option<i64> {
        self.0
    }
}

/// Counts rows, and how often the state was deserialized.
struct CountLoads(i64, i64);

#[aggregate]
impl CountLoads {
    fn new() -> Self {
        Self(0, 0)
    }

    fn update(&mut self, _text: Option<&str>) {
        self.0 += 1;
    }

    fn merge(&mut self, other: Self) {
        *self = Self(self.0 + other.0, self.1 + other.1);
    }

    fn save(&self) -> String {
        format!("{} {}", self.0, self.1)
    }

    fn load(serialized: &[u8]) -> Result<Self> {
        let (row_count, load_count) = str::from_utf8(serialized)?.split_once(' ').unwrap_or_default();
        Ok(Self(row_count.parse()?, load_count.parse::<i64>()? + 1))
    }

    fn finish(&self) -> Vec<i64> {
        vec![self.0, self.1]
    }
}

/// Counts rows, in a state of 20 kB.
struct LargeStateCount(i64);

#[aggregate]
impl LargeStateCount {
    fn new() -> Self {
        Self(0)
    }

    fn update(&mut self, _value: i64) {
        self.0 += 1;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn save(&self) -> Vec<u8> {
        self.0.to_le_bytes().repeat(2500)
    }

    fn load(serialized: &[u8]) -> Result<Self> {
        Ok(Self(i64::from_le_bytes(serialized[..8].try_into()?)))
    }

    fn finish(&self) -> i64 {
        self.0
    }
}

/// Counts rows. From the tenth row on, the state holds 20 kB that `save` does not serialize.
struct GrowingStateCount(i64, Vec<u8>);

#[aggregate]
impl GrowingStateCount {
    fn new() -> Self {
        Self(0, Vec::new())
    }

    fn update(&mut self, _value: i64) {
        self.0 += 1;
        self.1.resize(if self.0 < 10 { 0 } else { 20_000 }, 1);
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn save(&self) -> Vec<u8> {
        self.0.to_le_bytes().to_vec()
    }

    fn load(serialized: &[u8]) -> Result<Self> {
        Ok(Self(i64::from_le_bytes(serialized.try_into()?), Vec::new()))
    }

    fn finish(&self) -> i64 {
        self.0
    }
}

/// As `explode(sequence(0, end - 1))`.
#[udtf]
fn count_to(end: i64) -> impl Iterator<Item = i64> {
    0..end
}

#[udtf]
fn count_then_fail(end: i64) -> impl Iterator<Item = Result<i64>> {
    (0..).map(move |next| {
        ensure!(next < end, "counted too far");
        Ok(next)
    })
}

#[derive(Record)]
struct Prefix {
    number: i64,
    smaller: Vec<i64>,
}

#[udtf]
fn prefixes(end: i64) -> impl Iterator<Item = Prefix> {
    (0..end).map(|number| Prefix { number, smaller: (0..number).collect() })
}

struct TotalOfDoubles(f64);

/// The two overloads have states of one size.
#[aggregate(name = "overloaded_total")]
impl TotalOfDoubles {
    fn new() -> Self {
        Self(0.0)
    }

    fn update(&mut self, value: f64) {
        self.0 += value;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn save(&self) -> Vec<u8> {
        self.0.to_le_bytes().to_vec()
    }

    fn load(serialized: &[u8]) -> Result<Self> {
        Ok(Self(f64::from_le_bytes(serialized.try_into()?)))
    }

    fn finish(&self) -> f64 {
        self.0
    }
}

struct TotalOfIntegers(i64);

#[aggregate(name = "overloaded_total")]
impl TotalOfIntegers {
    fn new() -> Self {
        Self(0)
    }

    fn update(&mut self, value: i64) {
        self.0 += value;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn save(&self) -> Vec<u8> {
        self.0.to_le_bytes().to_vec()
    }

    fn load(serialized: &[u8]) -> Result<Self> {
        Ok(Self(i64::from_le_bytes(serialized.try_into()?)))
    }

    fn finish(&self) -> i64 {
        self.0
    }
}
