use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeDelta, Utc};

use super::{Argument, Date, Micros, Output, Timestamp, TimestampNtz, Typed};
use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::error::{Error, Result};
use crate::schema::Type;

/// Days from 0001-01-01, which chrono counts as day 1, to 1970-01-01.
const EPOCH_DAY: i32 = 719_163;

/// Converts through the SDK type's count of days or microseconds. Both directions return `None` if it is out of range.
macro_rules! impl_chrono_conversion {
    ($sdk_type:ident: $chrono_type:ty, $from_count:expr, $to_count:expr) => {
        impl Typed for $chrono_type {
            const TYPE: Type = $sdk_type::TYPE;
        }

        impl Argument<'_> for $chrono_type {
            #[inline]
            fn read<const CHECK_TYPE: bool>(column: &Column, row: usize) -> Result<Self> {
                $from_count($sdk_type::read::<CHECK_TYPE>(column, row)?.0).ok_or_else(|| {
                    Error::new(concat!("the value is outside chrono's range; use sparkwasm::", stringify!($sdk_type)))
                })
            }
        }

        impl Output for $chrono_type {
            #[inline]
            fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
                let count = $to_count(self).ok_or_else(|| Error::new("the result is outside Spark's range"))?;
                $sdk_type(count).write(builder)
            }
        }
    };
}

impl_chrono_conversion!(
    Date: NaiveDate,
    |days: i32| NaiveDate::from_num_days_from_ce_opt(days.checked_add(EPOCH_DAY)?),
    |date| chrono::Datelike::num_days_from_ce(date).checked_sub(EPOCH_DAY)
);
impl_chrono_conversion!(
    Timestamp: DateTime<Utc>,
    DateTime::from_timestamp_micros,
    |time: &DateTime<Utc>| Some(time.timestamp_micros())
);
impl_chrono_conversion!(
    TimestampNtz: NaiveDateTime,
    |micros| DateTime::from_timestamp_micros(micros).map(|time| time.naive_utc()),
    |time: &NaiveDateTime| Some(time.and_utc().timestamp_micros())
);
impl_chrono_conversion!(Micros: TimeDelta, |micros| Some(TimeDelta::microseconds(micros)), TimeDelta::num_microseconds);
