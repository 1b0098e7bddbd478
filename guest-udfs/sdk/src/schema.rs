//! Data types: those that a Rust signature declares, and those that the host resolves for a call site.

pub use crate::abi::TypeId;

/// The declared data type of a Rust type. It may contain wildcards, such as `TypeId::Any`.
#[derive(Clone, Copy)]
pub struct Type {
    pub type_id: TypeId,
    pub nullable: bool,
    pub precision: u8,
    pub scale: u8,
    pub children: &'static [Field],
}

pub struct Field(pub &'static str, pub Type);

impl Type {
    pub const fn leaf(type_id: TypeId) -> Self {
        Self::nested(type_id, &[])
    }

    pub const fn nested(type_id: TypeId, children: &'static [Field]) -> Self {
        Self { type_id, nullable: false, precision: 0, scale: 0, children }
    }

    pub const fn is_fixed_width(&self) -> bool {
        use TypeId::*;
        !matches!(self.type_id, String | Binary | List | Map | Struct | Any | AnyStruct)
    }
}

/// The name and resolved type of one column, without its children.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldInfo {
    pub name: String,
    pub type_id: TypeId,
    pub precision: u8,
    pub scale: u8,
}

/// A field whose type the host resolved for a call site, so it has no wildcards.
pub(crate) struct ResolvedField {
    pub info: FieldInfo,
    pub children: Vec<ResolvedField>,
}

impl ResolvedField {
    pub fn leaf(name: &str, type_id: TypeId) -> Self {
        let info = FieldInfo { name: name.into(), type_id, precision: 0, scale: 0 };
        Self { info, children: Vec::new() }
    }
}

/// The Arrow physical layout of a column.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    /// Each row is this many bytes of `values`.
    Fixed(usize),
    /// Each row is the bytes of `values` between two `offsets`.
    VariableBinary,
    /// Each row is the child rows between two `offsets`. Maps use it too.
    List,
    /// Each row is the row at the same index in every child.
    Struct,
}

impl Layout {
    pub fn from_type_id(type_id: TypeId) -> Self {
        match type_id {
            TypeId::Boolean | TypeId::Int8 => Self::Fixed(1),
            TypeId::Int16 => Self::Fixed(2),
            TypeId::Int32 | TypeId::Float32 | TypeId::Date | TypeId::Months => Self::Fixed(4),
            TypeId::Int64 | TypeId::Float64 | TypeId::Timestamp | TypeId::TimestampNtz | TypeId::Micros => {
                Self::Fixed(8)
            }
            TypeId::Decimal => Self::Fixed(16),
            TypeId::String | TypeId::Binary => Self::VariableBinary,
            TypeId::List | TypeId::Map => Self::List,
            TypeId::Struct => Self::Struct,
            TypeId::Any | TypeId::AnyStruct | TypeId::AnyDecimal => unreachable!("the host binds no wildcard"),
        }
    }
}

/// The SQL name of `type_id`, for error messages and `Value::type_name`.
pub(crate) fn get_sql_type_name(type_id: TypeId) -> &'static str {
    match type_id {
        TypeId::Boolean => "BOOLEAN",
        TypeId::Int8 => "TINYINT",
        TypeId::Int16 => "SMALLINT",
        TypeId::Int32 => "INT",
        TypeId::Int64 => "BIGINT",
        TypeId::Float32 => "FLOAT",
        TypeId::Float64 => "DOUBLE",
        TypeId::Decimal | TypeId::AnyDecimal => "DECIMAL",
        TypeId::String => "STRING",
        TypeId::Binary => "BINARY",
        TypeId::Date => "DATE",
        TypeId::Timestamp => "TIMESTAMP",
        TypeId::TimestampNtz => "TIMESTAMP_NTZ",
        TypeId::Months => "INTERVAL YEAR TO MONTH",
        TypeId::Micros => "INTERVAL DAY TO SECOND",
        TypeId::List => "ARRAY",
        TypeId::Map => "MAP",
        TypeId::Struct | TypeId::AnyStruct => "STRUCT",
        TypeId::Any => "ANY",
    }
}
