//! Arrays and maps.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use super::{Argument, Output, Typed};
use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::error::Result;
use crate::schema::{Field, Type, TypeId};

impl<T: Typed> Typed for [T] {
    const TYPE: Type = Type::nested(TypeId::List, &[Field("element", T::TYPE)]);
}

impl<T: Output> Output for [T] {
    #[inline]
    fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
        T::write_all(self, builder.get_child_mut(0))?;
        builder.finish_list_row();
        Ok(())
    }
}

impl<T: Typed> Typed for Vec<T> {
    const TYPE: Type = <[T]>::TYPE;
}

impl<'a, T: Argument<'a>> Argument<'a> for Vec<T> {
    #[inline]
    fn read<const CHECK_TYPE: bool>(column: &'a Column, row: usize) -> Result<Self> {
        column.check_type::<CHECK_TYPE>(TypeId::List)?;
        T::read_all::<CHECK_TYPE>(&column.children[0], column.get_value_range(row))
    }
}

impl<T: Output> Output for Vec<T> {
    #[inline]
    fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
        self.as_slice().write(builder)
    }
}

macro_rules! impl_map {
    ($map:ident<K: $key_bound:path $(| $extra_bound:path)?, V $(, $hasher:ident)?>) => {
        impl<K: Typed, V: Typed $(, $hasher)?> Typed for $map<K, V $(, $hasher)?> {
            const TYPE: Type = Type::nested(TypeId::Map, &[Field("key", K::TYPE), Field("value", V::TYPE)]);
        }

        impl<'a, K, V $(, $hasher: BuildHasher + Default)?> Argument<'a> for $map<K, V $(, $hasher)?>
        where
            K: Argument<'a> + $key_bound $(+ $extra_bound)?,
            V: Argument<'a>,
        {
            fn read<const CHECK_TYPE: bool>(column: &'a Column, row: usize) -> Result<Self> {
                column.check_type::<CHECK_TYPE>(TypeId::Map)?;
                let (keys, values) = (&column.children[0], &column.children[1]);
                let read_entry = |index| {
                    Ok((K::read_nullable::<CHECK_TYPE>(keys, index)?, V::read_nullable::<CHECK_TYPE>(values, index)?))
                };
                column.get_value_range(row).map(read_entry).collect()
            }
        }

        impl<K: Output, V: Output $(, $hasher)?> Output for $map<K, V $(, $hasher)?> {
            fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
                for (key, value) in self {
                    key.write(builder.get_child_mut(0))?;
                    value.write(builder.get_child_mut(1))?;
                }
                builder.finish_list_row();
                Ok(())
            }
        }
    };
}

impl_map!(HashMap<K: Eq | Hash, V, S>);
impl_map!(BTreeMap<K: Ord, V>);
