//! Values whose type the caller chooses.

use super::{Argument, Output, Typed, read_field};
use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::error::Result;
use crate::schema::{Type, TypeId, get_sql_type_name};

/// A value of any type. In a result it has the type of the first `Value` among the parameters.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    column: &'a Column,
    row: usize,
}

impl<'a> Value<'a> {
    /// Reads the value as a `T`. Numbers widen; another type is an error.
    pub fn get<T: Argument<'a>>(&self) -> Result<T> {
        T::read::<true>(self.column, self.row)
    }

    /// The outermost SQL type, such as `BIGINT` or `ARRAY`.
    pub fn type_name(&self) -> &'static str {
        get_sql_type_name(self.column.info.type_id)
    }
}

impl Typed for Value<'_> {
    const TYPE: Type = Type::leaf(TypeId::Any);
}

impl<'a: 'b, 'b> Argument<'a> for Value<'b> {
    fn read<const CHECK_TYPE: bool>(column: &'a Column, row: usize) -> Result<Self> {
        Ok(Self { column, row })
    }
}

impl Output for Value<'_> {
    fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
        builder.copy_rows(self.column, self.row..self.row + 1)
    }
}

/// A struct of any schema, such as `struct(*)`.
#[derive(Clone, Copy)]
pub struct Row<'a>(Value<'a>);

impl<'a> Row<'a> {
    /// Reads the field `name` as a `T`. An exact match takes precedence over a case-insensitive one. Numbers widen;
    /// another type is an error, as is a NULL unless `T` is an `Option`.
    pub fn get<T: Argument<'a>>(&self, name: &str) -> Result<T> {
        read_field::<T, true>(self.0.column, self.0.row, 0, name)
    }

    /// Each field's name, and its value unless that is NULL.
    pub fn fields(&self) -> impl Iterator<Item = (&'a str, Option<Value<'a>>)> + use<'a> {
        let Value { column, row } = self.0;
        let fields = column.children.iter();
        fields.map(move |column| (column.info.name.as_str(), (!column.is_null(row)).then_some(Value { column, row })))
    }
}

impl Typed for Row<'_> {
    const TYPE: Type = Type::leaf(TypeId::AnyStruct);
}

impl<'a: 'b, 'b> Argument<'a> for Row<'b> {
    fn read<const CHECK_TYPE: bool>(column: &'a Column, row: usize) -> Result<Self> {
        column.check_type::<CHECK_TYPE>(TypeId::Struct)?;
        Ok(Self(Value { column, row }))
    }
}

impl Output for Row<'_> {
    fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
        self.0.write(builder)
    }
}
