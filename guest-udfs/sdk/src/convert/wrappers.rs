//! Wrapper types, which have the Spark type of their contents.

use std::borrow::Cow;
use std::fmt::Display;

use super::{Argument, Output, Typed};
use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::error::{Error, Result};
use crate::schema::Type;

impl<T: Typed> Typed for Option<T> {
    const TYPE: Type = Type { nullable: true, ..T::TYPE };
}

impl<'a, T: Argument<'a>> Argument<'a> for Option<T> {
    #[inline]
    fn read<const CHECK_TYPE: bool>(column: &'a Column, row: usize) -> Result<Self> {
        if column.is_null(row) { Ok(None) } else { T::read::<CHECK_TYPE>(column, row).map(Some) }
    }

    #[inline]
    fn read_nullable<const CHECK_TYPE: bool>(column: &'a Column, row: usize) -> Result<Self> {
        Self::read::<CHECK_TYPE>(column, row)
    }
}

impl<T: Output> Output for Option<T> {
    #[inline]
    fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
        match self {
            Some(value) => value.write(builder)?,
            None => builder.push_null(),
        }
        Ok(())
    }
}

impl<T: Typed, E> Typed for Result<T, E> {
    const TYPE: Type = T::TYPE;
}

impl<T: Output, E: Display> Output for Result<T, E> {
    #[inline]
    fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
        self.as_ref().map_err(Error::new)?.write(builder)
    }
}

macro_rules! impl_pointer {
    ($pointer:ty $(where T: $bound:ident)?) => {
        #[diagnostic::do_not_recommend]
        impl<T: Typed $(+ $bound)? + ?Sized> Typed for $pointer {
            const TYPE: Type = T::TYPE;
        }

        #[diagnostic::do_not_recommend]
        impl<T: Output $(+ $bound)? + ?Sized> Output for $pointer {
            #[inline]
            fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
                T::write(self, builder)
            }
        }
    };
}

impl_pointer!(&T);
impl_pointer!(Box<T>);
impl_pointer!(Cow<'_, T> where T: ToOwned);
