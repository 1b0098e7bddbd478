//! Applies the conversion that an argument's binding calls for.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, make_array, new_null_array};
use arrow::compute::{CastOptions, cast, cast_with_options};
use arrow::datatypes::{DataType, Int32Type, IntervalMonthDayNanoType, IntervalUnit, TimeUnit};

use super::types::{to_arrow_type, to_arrow_type_with};
use crate::error::{Result, ensure};
use crate::types::field::{Conversion, Field};
use crate::types::type_id::TypeId;

/// Casts the array to the field's type or, if that is nested, to its outermost layout.
pub fn cast_to_field(field: &Field, array: &ArrayRef) -> Result<ArrayRef> {
    let cast_exactly = |array: &dyn Array, to: &DataType| {
        cast_with_options(array, to, &CastOptions { safe: false, ..CastOptions::default() })
    };
    let target_type = match array.data_type() {
        DataType::Null | DataType::Interval(IntervalUnit::YearMonth) if field.type_id == TypeId::Months => {
            DataType::Interval(IntervalUnit::YearMonth)
        }
        // The children are cast separately, so they stay untyped.
        DataType::Null => return Ok(new_null_array(&to_arrow_type_with(field, |_| DataType::Null), array.len())),
        DataType::Interval(IntervalUnit::MonthDayNano) => {
            let months = array.as_primitive::<IntervalMonthDayNanoType>().try_unary::<_, Int32Type, _>(|it| {
                ensure!(it.days == 0 && it.nanoseconds == 0, InvalidArgument, "an interval is not of whole months");
                Ok(it.months)
            });
            return Ok(Arc::new(months?));
        }
        DataType::Dictionary(_, values) => return cast_to_field(field, &cast(array, values)?),
        DataType::Timestamp(unit, Some(_)) => {
            // The zone only says how to show an instant, and a cast would look it up.
            let zoneless = array.to_data().into_builder().data_type(DataType::Timestamp(*unit, None)).build()?;
            return cast_to_field(&Field::new("", TypeId::TimestampNtz, Vec::new()), &make_array(zoneless));
        }
        // Arrow's cast from a large layout keeps the offsets of a slice, which may not fit in 32 bits.
        DataType::Map(..)
        | DataType::Struct(_)
        | DataType::LargeList(_)
        | DataType::LargeUtf8
        | DataType::LargeBinary => return Ok(array.clone()),
        DataType::List(element)
        | DataType::FixedSizeList(element, _)
        | DataType::ListView(element)
        | DataType::LargeListView(element) => DataType::List(element.clone()),
        _ => to_arrow_type(field),
    };
    let converted = cast_exactly(array, &target_type)?;
    let must_round_trip = match array.data_type() {
        DataType::Timestamp(unit, _) | DataType::Duration(unit) => *unit == TimeUnit::Nanosecond,
        _ => field.conversion == Conversion::Checked,
    };
    ensure!(
        !must_round_trip || cast_exactly(&converted, array.data_type())?.as_ref() == array.as_ref(),
        InvalidArgument,
        "a value would be rounded"
    );
    Ok(converted)
}
