use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeDelta, Utc};
use sparkwasm::{Date, Decimal, Micros, Months, Record, Row, Timestamp, TimestampNtz, Value, udf};

macro_rules! identities {
    ($($name:ident: $rust:ty;)*) => {$(
        #[udf]
        fn $name(value: $rust) -> $rust {
            value
        }
    )*};
}

identities! {
    same_boolean: bool;
    same_tinyint: i8;
    same_smallint: i16;
    same_int: i32;
    same_bigint: i64;
    same_float: f32;
    same_double: f64;
    same_money: Decimal<10, 2>;
    same_wide: Decimal<38, 10>;
    same_string: &str;
    same_binary: &[u8];
    same_date: Date;
    same_timestamp: Timestamp;
    same_ntz: TimestampNtz;
    same_months: Months;
    same_micros: Micros;
    same_chrono_date: NaiveDate;
    same_chrono_timestamp: DateTime<Utc>;
    same_chrono_ntz: NaiveDateTime;
    same_chrono_delta: TimeDelta;
    same_rust_decimal: rust_decimal::Decimal;
    same_floats: &[f32];
    same_doubles: Vec<Option<f64>>;
    same_strings: Vec<Option<&str>>;
    same_map: BTreeMap<&str, Option<i64>>;
    same_point: Point;
    same_borrowed_point: BorrowedPoint;
    same_shapes: Vec<Option<Shape>>;
    same: Value;
}

#[derive(Record)]
struct Point {
    x: i64,
    label: Option<String>,
}

#[derive(Record)]
struct BorrowedPoint<'a> {
    x: i64,
    label: Option<&'a str>,
}

#[derive(Record)]
struct Shape {
    points: Option<Vec<Option<Point>>>,
    tags: Option<HashMap<String, Option<Vec<Option<i32>>>>>,
}

#[udf]
fn show_date(date: NaiveDate) -> String {
    date.to_string()
}

#[udf]
fn show_timestamp(time: DateTime<Utc>) -> String {
    time.naive_utc().to_string()
}

#[udf]
fn show_ntz(time: NaiveDateTime) -> String {
    time.to_string()
}

#[udf]
fn show_option(text: Option<&str>, number: Option<i64>) -> String {
    format!("{text:?} {number:?}")
}

#[udf]
fn field_names(row: Row<'_>) -> Vec<&str> {
    row.fields().map(|(name, _)| name).collect()
}

#[udf]
fn multiply_money(amount: Decimal<10, 2>, factor: i64) -> Decimal<10, 2> {
    Decimal(amount.0 * i128::from(factor))
}

#[udf]
#[rustfmt::skip]
#[allow(clippy::too_many_arguments)]
fn join_22(
    a: i32, b: i32, c: i32, d: i32, e: i32, f: i32, g: i32, h: i32, i: i32, j: i32, k: i32,
    l: i32, m: i32, n: i32, o: i32, p: i32, q: i32, r: i32, s: i32, t: i32, u: i32, v: i32,
) -> Vec<i32> {
    vec![a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v]
}

/// A map with a key at each of these nanoseconds after 1970.
#[udf]
fn map_instants(nanoseconds: &[i64]) -> BTreeMap<DateTime<Utc>, i64> {
    nanoseconds.iter().map(|&it| (DateTime::from_timestamp_nanos(it), it)).collect()
}

#[udf]
fn parse_rust_decimal(text: &str) -> Option<rust_decimal::Decimal> {
    text.parse().ok()
}
