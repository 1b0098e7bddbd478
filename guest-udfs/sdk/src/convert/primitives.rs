//! Fixed-width values.

use std::ops::Range;

use super::{Argument, Output, Typed, create_null_error, read_each};
use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::error::Result;
use crate::schema::{Type, TypeId};

macro_rules! impl_number {
    ($rust_type:ty: $type_id:ident $(, or $narrow:ty: $narrow_type_id:ident)*) => {
        impl Typed for $rust_type {
            const TYPE: Type = Type::leaf(TypeId::$type_id);
        }

        impl Argument<'_> for $rust_type {
            #[inline]
            fn read<const CHECK_TYPE: bool>(column: &Column, row: usize) -> Result<Self> {
                $(if CHECK_TYPE && column.info.type_id == TypeId::$narrow_type_id {
                    return Ok(column.get_values::<$narrow>()[row].into());
                })*
                column.check_type::<CHECK_TYPE>(TypeId::$type_id)?;
                Ok(column.get_values()[row])
            }

            #[inline]
            fn read_all<const CHECK_TYPE: bool>(column: &Column, rows: Range<usize>) -> Result<Vec<Self>> {
                if CHECK_TYPE {
                    return read_each::<Self, CHECK_TYPE>(column, rows);
                }
                borrow_non_null_values(column, rows).map(<[Self]>::to_vec)
            }
        }

        impl<'a: 'b, 'b> Argument<'a> for &'b [$rust_type] {
            #[inline]
            fn read<const CHECK_TYPE: bool>(column: &'a Column, row: usize) -> Result<Self> {
                column.check_type::<CHECK_TYPE>(TypeId::List)?;
                column.children[0].check_type::<CHECK_TYPE>(TypeId::$type_id)?;
                borrow_non_null_values(&column.children[0], column.get_value_range(row))
            }
        }

        impl Output for $rust_type {
            #[inline]
            fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
                builder.push(*self);
                Ok(())
            }

            #[inline]
            fn write_all(items: &[Self], builder: &mut ColumnBuilder) -> Result<()> {
                builder.push_values(items);
                Ok(())
            }
        }
    };
}

impl_number!(i8: Int8);
impl_number!(i16: Int16, or i8: Int8);
impl_number!(i32: Int32, or i16: Int16, or i8: Int8);
impl_number!(i64: Int64, or i32: Int32, or i16: Int16, or i8: Int8);
impl_number!(f32: Float32, or i16: Int16, or i8: Int8);
impl_number!(f64: Float64, or f32: Float32, or i32: Int32, or i16: Int16, or i8: Int8);

#[inline]
fn borrow_non_null_values<T: bytemuck::Pod>(column: &Column, rows: Range<usize>) -> Result<&[T]> {
    if column.has_null(rows.clone()) { Err(create_null_error()) } else { Ok(&column.get_values()[rows]) }
}

impl Typed for bool {
    const TYPE: Type = Type::leaf(TypeId::Boolean);
}

impl Argument<'_> for bool {
    #[inline]
    fn read<const CHECK_TYPE: bool>(column: &Column, row: usize) -> Result<Self> {
        column.check_type::<CHECK_TYPE>(TypeId::Boolean)?;
        Ok(column.get_values::<u8>()[row] != 0)
    }
}

impl Output for bool {
    #[inline]
    fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
        builder.push(u8::from(*self));
        Ok(())
    }
}

macro_rules! define_temporal_types {
    ($($(#[$docs:meta])* $name:ident($count:ty);)*) => {$(
        $(#[$docs])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub $count);

        impl Typed for $name {
            const TYPE: Type = Type::leaf(TypeId::$name);
        }

        impl Argument<'_> for $name {
            #[inline]
            fn read<const CHECK_TYPE: bool>(column: &Column, row: usize) -> Result<Self> {
                column.check_type::<CHECK_TYPE>(TypeId::$name)?;
                Ok(Self(column.get_values()[row]))
            }
        }

        impl Output for $name {
            #[inline]
            fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
                self.0.write(builder)
            }
        }
    )*};
}

define_temporal_types! {
    /// `DATE`: days since 1970-01-01, in the proleptic Gregorian calendar.
    Date(i32);
    /// `TIMESTAMP`: microseconds since 1970-01-01T00:00Z.
    Timestamp(i64);
    /// `TIMESTAMP_NTZ`: microseconds since 1970-01-01T00:00 in local time, with no time zone.
    TimestampNtz(i64);
    /// `INTERVAL YEAR TO MONTH`, in months.
    Months(i32);
    /// `INTERVAL DAY TO SECOND`, in microseconds.
    Micros(i64);
}
