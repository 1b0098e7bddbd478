//! Converts between Arrow's types and the contract's.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Float64Type, IntervalUnit, TimeUnit};

use crate::error::Result;
use crate::types::argument_type::{ArgumentType, Literal};
use crate::types::field::Field;
use crate::types::type_id::TypeId;

/// The Arrow type of a field that has no wildcards.
pub fn to_arrow_type(field: &Field) -> DataType {
    to_arrow_type_with(field, to_arrow_type)
}

/// The field's outermost Arrow type, with `get_child_type` giving the types of its children.
pub fn to_arrow_type_with(field: &Field, get_child_type: fn(&Field) -> DataType) -> DataType {
    let convert_child =
        |it: &Field, nullable| Arc::new(arrow::datatypes::Field::new(&it.name, get_child_type(it), nullable));
    match field.type_id {
        TypeId::Boolean => DataType::Boolean,
        TypeId::Int8 => DataType::Int8,
        TypeId::Int16 => DataType::Int16,
        TypeId::Int32 => DataType::Int32,
        TypeId::Int64 => DataType::Int64,
        TypeId::Float32 => DataType::Float32,
        TypeId::Float64 => DataType::Float64,
        TypeId::Decimal => DataType::Decimal128(field.precision, field.scale.cast_signed()),
        TypeId::String => DataType::Utf8,
        TypeId::Binary => DataType::Binary,
        TypeId::Date => DataType::Date32,
        TypeId::Timestamp => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
        TypeId::TimestampNtz => DataType::Timestamp(TimeUnit::Microsecond, None),
        // The only interval that pyarrow has arrays of.
        TypeId::Months => DataType::Interval(IntervalUnit::MonthDayNano),
        TypeId::Micros => DataType::Duration(TimeUnit::Microsecond),
        TypeId::List => DataType::List(convert_child(&field.children[0], true)),
        TypeId::Map => {
            let entry = DataType::Struct(
                [convert_child(&field.children[0], false), convert_child(&field.children[1], true)].into(),
            );
            DataType::Map(Arc::new(arrow::datatypes::Field::new("entries", entry, false)), false)
        }
        TypeId::Struct => DataType::Struct(field.children.iter().map(|it| convert_child(it, true)).collect()),
        TypeId::Any | TypeId::AnyStruct | TypeId::AnyDecimal => unreachable!("a bound type has no wildcard"),
    }
}

/// Which of an argument's numbers may be narrowed, as those of a SQL literal may.
#[derive(Clone, Copy, PartialEq)]
pub enum Literals {
    None,
    /// The argument is a constant, and narrows if its values fit.
    ByValue,
    /// Integers and decimals narrow whatever their values, each of which is then checked as it is converted.
    ByType {
        is_constant: bool,
    },
}

pub fn to_argument_type(name: &str, array: &dyn Array, literals: Literals) -> Result<ArgumentType> {
    use DataType as T;
    let mut argument = ArgumentType { name: name.into(), ..ArgumentType::default() };
    let mut children: Vec<(&str, ArrayRef)> = Vec::new();
    argument.type_id = Some(match array.data_type() {
        T::Null => return Ok(argument),
        T::Dictionary(..) => return to_argument_type(name, array.as_any_dictionary().values(), literals),
        T::Boolean => TypeId::Boolean,
        T::Int8 => TypeId::Int8,
        T::Int16 | T::UInt8 => TypeId::Int16,
        T::Int32 | T::UInt16 => TypeId::Int32,
        T::Int64 | T::UInt32 | T::UInt64 => TypeId::Int64,
        T::Float16 | T::Float32 => TypeId::Float32,
        T::Float64 => TypeId::Float64,
        &(T::Decimal32(precision, scale) | T::Decimal64(precision, scale) | T::Decimal128(precision, scale))
            if (0..=precision.cast_signed()).contains(&scale) =>
        {
            (argument.precision, argument.scale) = (precision, scale.cast_unsigned());
            TypeId::Decimal
        }
        T::Utf8 | T::LargeUtf8 | T::Utf8View => TypeId::String,
        T::Binary | T::LargeBinary | T::BinaryView | T::FixedSizeBinary(_) => TypeId::Binary,
        T::Date32 | T::Date64 => TypeId::Date,
        T::Timestamp(_, Some(_)) => TypeId::Timestamp,
        T::Timestamp(_, None) => TypeId::TimestampNtz,
        T::Interval(IntervalUnit::YearMonth | IntervalUnit::MonthDayNano) => TypeId::Months,
        T::Duration(_) => TypeId::Micros,
        T::List(_) | T::LargeList(_) | T::FixedSizeList(..) | T::ListView(_) | T::LargeListView(_) => {
            children.push(("element", arrow::array::make_array(array.to_data().child_data()[0].clone())));
            TypeId::List
        }
        T::Map(..) => {
            children.extend([("key", array.as_map().keys().clone()), ("value", array.as_map().values().clone())]);
            TypeId::Map
        }
        T::Struct(fields) => {
            children.extend(fields.iter().map(|it| it.name().as_str()).zip(array.as_struct().columns().to_vec()));
            TypeId::Struct
        }
        other => {
            argument.unsupported_type = Some((other.to_string(), "cast it to a string or a number".into()));
            return Ok(argument);
        }
    });
    argument.children =
        children.iter().map(|(name, it)| to_argument_type(name, it, literals)).collect::<Result<_>>()?;
    let data_type = array.data_type();
    argument.literal = match literals {
        Literals::ByType { .. } if data_type.is_numeric() && !data_type.is_floating() => Some(Literal::new([], false)),
        Literals::ByValue | Literals::ByType { is_constant: true } if data_type.is_numeric() => {
            let numbers = cast(array, &T::Float64)?;
            // Python has no narrower float type, so `0.1` may be rounded to a FLOAT, as it is in SQL.
            Some(Literal::new(numbers.as_primitive::<Float64Type>().iter().flatten(), *data_type == T::Float64))
        }
        _ => None,
    };
    Ok(argument)
}
