//! Strings and bytes.

use std::borrow::Cow;

use super::{Argument, Output, Typed};
use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::error::{Error, Result};
use crate::schema::{Type, TypeId};

macro_rules! impl_variable_binary {
    ($type_id:ident: $($rust_type:ty),*) => {$(
        impl Typed for $rust_type {
            const TYPE: Type = Type::leaf(TypeId::$type_id);
        }

        impl Output for $rust_type {
            #[inline]
            fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
                builder.push_bytes(self.as_ref());
                Ok(())
            }
        }
    )*};
}

impl_variable_binary!(String: str, String);
impl_variable_binary!(Binary: [u8], Vec<u8>);

impl<const N: usize> Typed for [u8; N] {
    const TYPE: Type = <[u8]>::TYPE;
}

impl<const N: usize> Output for [u8; N] {
    #[inline]
    fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
        self.as_slice().write(builder)
    }
}

impl<'a: 'b, 'b> Argument<'a> for &'b str {
    #[inline(always)]
    fn read<const CHECK_TYPE: bool>(column: &'a Column, row: usize) -> Result<Self> {
        column.check_type::<CHECK_TYPE>(TypeId::String)?;
        column.get_validated_str(row).map_or_else(|| decode_utf8(column.get_bytes(row)), Ok)
    }
}

#[cold]
fn decode_utf8(bytes: &[u8]) -> Result<&str> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| {
        Error::new("the string is not valid UTF-8; take &[u8] and pass CAST(... AS BINARY) to read its bytes")
    })
}

impl<'a: 'b, 'b> Argument<'a> for &'b [u8] {
    #[inline]
    fn read<const CHECK_TYPE: bool>(column: &'a Column, row: usize) -> Result<Self> {
        column.check_type::<CHECK_TYPE>(TypeId::Binary)?;
        Ok(column.get_bytes(row))
    }
}

impl<'a: 'b, 'b> Argument<'a> for Cow<'b, str> {
    #[inline]
    fn read<const CHECK_TYPE: bool>(column: &'a Column, row: usize) -> Result<Self> {
        <&str>::read::<CHECK_TYPE>(column, row).map(Cow::Borrowed)
    }
}

impl Argument<'_> for String {
    #[inline]
    fn read<const CHECK_TYPE: bool>(column: &Column, row: usize) -> Result<Self> {
        <&str>::read::<CHECK_TYPE>(column, row).map(Self::from)
    }
}

impl Argument<'_> for Vec<u8> {
    #[inline]
    fn read<const CHECK_TYPE: bool>(column: &Column, row: usize) -> Result<Self> {
        <&[u8]>::read::<CHECK_TYPE>(column, row).map(Self::from)
    }
}
