use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// The contract's `kind`, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TypeId {
    Boolean,
    Int8,
    Int16,
    Int32,
    Int64,
    Float32,
    Float64,
    Decimal,
    String,
    Binary,
    Date,
    Timestamp,
    TimestampNtz,
    Months,
    Micros,
    List,
    Map,
    Struct,
    Any,
    AnyStruct,
    AnyDecimal,
}

/// The Arrow physical layout of a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// A values buffer, with this many bytes for each row.
    Fixed(usize),
    /// Offsets into a values buffer.
    VariableBinary,
    /// Offsets into the child columns.
    List,
    /// The same row of each child column.
    Struct,
}

impl TypeId {
    #[rustfmt::skip]
    pub const ALL: [Self; 21] = {
        use TypeId::*;
        [
            Boolean, Int8, Int16, Int32, Int64, Float32, Float64, Decimal, String, Binary, Date, Timestamp,
            TimestampNtz, Months, Micros, List, Map, Struct, Any, AnyStruct, AnyDecimal,
        ]
    };

    #[inline]
    pub fn get_layout(self) -> Layout {
        match self {
            Self::Boolean | Self::Int8 => Layout::Fixed(1),
            Self::Int16 => Layout::Fixed(2),
            Self::Int32 | Self::Float32 | Self::Date | Self::Months => Layout::Fixed(4),
            Self::Int64 | Self::Float64 | Self::Timestamp | Self::TimestampNtz | Self::Micros => Layout::Fixed(8),
            Self::Decimal | Self::AnyDecimal => Layout::Fixed(16),
            Self::String | Self::Binary => Layout::VariableBinary,
            Self::List | Self::Map => Layout::List,
            Self::Struct | Self::Any | Self::AnyStruct => Layout::Struct,
        }
    }

    fn get_sql_name(self) -> &'static str {
        match self {
            Self::Boolean => "BOOLEAN",
            Self::Int8 => "TINYINT",
            Self::Int16 => "SMALLINT",
            Self::Int32 => "INT",
            Self::Int64 => "BIGINT",
            Self::Float32 => "FLOAT",
            Self::Float64 => "DOUBLE",
            Self::Decimal | Self::AnyDecimal => "DECIMAL",
            Self::String => "STRING",
            Self::Binary => "BINARY",
            Self::Date => "DATE",
            Self::Timestamp => "TIMESTAMP",
            Self::TimestampNtz => "TIMESTAMP_NTZ",
            Self::Months => "INTERVAL YEAR TO MONTH",
            Self::Micros => "INTERVAL DAY TO SECOND",
            Self::List => "ARRAY",
            Self::Map => "MAP",
            Self::Struct | Self::AnyStruct => "STRUCT",
            Self::Any => "ANY",
        }
    }

    /// Writes the type in SQL syntax.
    pub(super) fn write_sql<'a, T: Display + 'a>(
        self,
        f: &mut fmt::Formatter<'_>,
        (precision, scale): (u8, u8),
        children: impl Iterator<Item = (&'a str, &'a T)>,
    ) -> fmt::Result {
        f.write_str(self.get_sql_name())?;
        let children: Vec<_> = match self {
            Self::Decimal => return write!(f, "({precision},{scale})"),
            Self::Struct => children.map(|(name, child)| format!("{name}: {child}")).collect(),
            Self::List | Self::Map => children.map(|(_, child)| child.to_string()).collect(),
            _ => return Ok(()),
        };
        write!(f, "<{}>", children.join(", "))
    }
}
