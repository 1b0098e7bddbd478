//! Conversions between Rust types and columns.

#[cfg(feature = "chrono")]
mod chrono;
mod collections;
mod decimal;
mod dynamic;
mod primitives;
#[cfg(feature = "rust_decimal")]
mod rust_decimal;
mod text;
mod wrappers;

pub use decimal::Decimal;
pub use dynamic::{Row, Value};
pub use primitives::{Date, Micros, Months, Timestamp, TimestampNtz};

use std::ops::Range;

use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::error::{Error, Result};
use crate::schema::Type;

#[diagnostic::on_unimplemented(
    message = "Spark has no type for `{Self}`",
    label = "not a Spark type",
    note = "use bool, i8, i16, i32, i64, f32, f64, &str, String, &[u8], or an Option, Vec or HashMap of those",
    note = "Spark's integers are signed: write i64 for u32, u64 or usize",
    note = "for a struct of your own, add #[derive(sparkwasm::Record)]",
    note = "chrono's and rust_decimal's types need the sparkwasm feature of that name"
)]
pub trait Typed {
    const TYPE: Type;
}

/// A type that a function can take.
#[diagnostic::on_unimplemented(
    message = "a function cannot take `{Self}` from Spark",
    label = "not a parameter type",
    note = "take bool, i8, i16, i32, i64, f32, f64, &str, &[u8], &[f32], Row, or an Option, Vec or HashMap",
    note = "take a #[derive(sparkwasm::Record)] struct by value; mark a reference to anything else #[state] or #[prepare]"
)]
pub trait Argument<'a>: Typed + Sized {
    /// Reads a non-null row. With `CHECK_TYPE`, `column` may have any type, and a mismatch is an error.
    #[doc(hidden)]
    fn read<const CHECK_TYPE: bool>(column: &'a Column, row: usize) -> Result<Self>;

    #[doc(hidden)]
    #[inline]
    fn read_nullable<const CHECK_TYPE: bool>(column: &'a Column, row: usize) -> Result<Self> {
        if column.is_null(row) { Err(create_null_error()) } else { Self::read::<CHECK_TYPE>(column, row) }
    }

    #[doc(hidden)]
    #[inline]
    fn read_all<const CHECK_TYPE: bool>(column: &'a Column, rows: Range<usize>) -> Result<Vec<Self>> {
        read_each::<Self, CHECK_TYPE>(column, rows)
    }
}

/// A type that a function can return.
#[diagnostic::on_unimplemented(
    message = "a function cannot return `{Self}` to Spark",
    label = "not a result type",
    note = "return bool, i8, i16, i32, i64, f32, f64, String, Vec<u8>, a #[derive(sparkwasm::Record)] struct, or an Option, Result, Vec or HashMap"
)]
pub trait Output: Typed {
    #[doc(hidden)]
    fn write(&self, builder: &mut ColumnBuilder) -> Result<()>;

    #[doc(hidden)]
    #[inline]
    fn write_all(items: &[Self], builder: &mut ColumnBuilder) -> Result<()>
    where
        Self: Sized,
    {
        items.iter().try_for_each(|item| item.write(builder))
    }
}

#[inline]
fn read_each<'a, T: Argument<'a>, const CHECK_TYPE: bool>(column: &'a Column, rows: Range<usize>) -> Result<Vec<T>> {
    let mut items = Vec::with_capacity(rows.len());
    for row in rows {
        items.push(T::read_nullable::<CHECK_TYPE>(column, row)?);
    }
    Ok(items)
}

#[cold]
fn create_null_error() -> Error {
    Error::new("found a NULL, but the Rust type is not nullable; use Option, as in Vec<Option<f32>>")
}

/// Reads one struct field: by `index` if the host resolved the declared field order, or by `name` with `CHECK_TYPE`.
#[inline]
pub fn read_field<'a, T: Argument<'a>, const CHECK_TYPE: bool>(
    record: &'a Column,
    row: usize,
    index: usize,
    name: &str,
) -> Result<T> {
    let field = if CHECK_TYPE { record.find_field(name)? } else { &record.children[index] };
    T::read_nullable::<CHECK_TYPE>(field, row).map_err(|error| error.with_context("field", name))
}
