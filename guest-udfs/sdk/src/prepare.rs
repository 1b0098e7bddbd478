//! Arguments that are expensive to construct, such as a compiled pattern.

use std::collections::VecDeque;
use std::fmt::Display;
use std::str::FromStr;

use crate::column::Column;
use crate::convert::{Argument, Typed};
use crate::error::{Error, Result};
use crate::kernel::read_argument;
use crate::schema::{Type, TypeId};

/// A value that a `#[prepare]` parameter builds from its argument: once, if that is a constant.
///
/// Every [`FromStr`] type is prepared from a string. Implement this for another source.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be prepared from an argument",
    note = "implement FromStr for it, or sparkwasm::Prepare if the argument is not a string"
)]
pub trait Prepare: Sized {
    type Source<'a>: Argument<'a>;
    type Error: Display;

    fn prepare(source: Self::Source<'_>) -> Result<Self, Self::Error>;
}

#[diagnostic::do_not_recommend]
impl<T: FromStr<Err: Display>> Prepare for T {
    type Source<'a> = &'a str;
    type Error = T::Err;

    fn prepare(source: &str) -> Result<Self, T::Err> {
        source.parse()
    }
}

/// Enough for a column with a few distinct patterns, while bounding the memory that large ones retain.
const CACHE_CAPACITY: usize = 32;

/// The recently prepared values of one parameter of one call site, keyed by the argument's bytes.
pub struct PreparedCache<T>(VecDeque<(Option<Vec<u8>>, Result<T>)>);

impl<T> Default for PreparedCache<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

// These two are free functions, because only a bound on one makes rustc print `Prepare`'s diagnostic.
pub const fn get_source_type<T: Prepare>() -> Type {
    T::Source::TYPE
}

#[inline]
pub fn get_prepared<'a, T: Prepare>(cache: &'a mut PreparedCache<T>, column: &Column, row: usize) -> Result<&'a T> {
    let index = if column.is_constant() && !cache.0.is_empty() { 0 } else { cache.find_or_prepare(column, row) };
    cache.0[index].1.as_ref().map_err(Error::clone)
}

impl<T: Prepare> PreparedCache<T> {
    fn find_or_prepare(&mut self, column: &Column, row: usize) -> usize {
        let physical_index = column.get_physical_index(row);
        let is_cacheable =
            matches!(column.info.type_id, TypeId::String | TypeId::Binary) && !column.is_null(physical_index);
        let key = is_cacheable.then(|| column.get_bytes(physical_index));
        if let Some(index) = self.0.iter().position(|(cached_key, _)| is_cacheable && cached_key.as_deref() == key) {
            return index;
        }
        let value = read_argument::<T::Source<'_>>(column, row).and_then(|source| {
            T::prepare(source).map_err(|error| Error::new(error).with_context("argument", &column.info.name))
        });
        self.0.truncate(if is_cacheable { CACHE_CAPACITY - 1 } else { 0 });
        self.0.push_front((key.map(<[u8]>::to_vec), value));
        0
    }
}
