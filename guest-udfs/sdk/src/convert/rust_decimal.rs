use rust_decimal::{Decimal, RoundingStrategy};

use super::{Argument, Output, Typed, decimal};
use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::error::{Error, Result};
use crate::schema::{Type, TypeId};

impl Typed for Decimal {
    const TYPE: Type = Type::leaf(TypeId::AnyDecimal);
}

impl Argument<'_> for Decimal {
    fn read<const CHECK_TYPE: bool>(column: &Column, row: usize) -> Result<Self> {
        column.check_type::<CHECK_TYPE>(TypeId::Decimal)?;
        let (mut unscaled, mut scale) = (column.get_unscaled_decimal(row), u32::from(column.info.scale));
        loop {
            match Self::try_from_i128_with_scale(unscaled, scale) {
                Ok(value) => return Ok(value),
                // A large scale adds trailing zeros, which can be removed without changing the value.
                Err(_) if scale > 0 && unscaled % 10 == 0 => (unscaled, scale) = (unscaled / 10, scale - 1),
                Err(_) => {
                    return Err(Error::new(
                        "the value has more than the 28 digits of rust_decimal; use sparkwasm::Decimal<P, S>",
                    ));
                }
            }
        }
    }
}

impl Output for Decimal {
    /// Rounds half away from zero, like Spark's `HALF_UP`.
    fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
        let rounded = self.round_dp_with_strategy(builder.info.scale.into(), RoundingStrategy::MidpointAwayFromZero);
        decimal::push_rescaled(builder, rounded.mantissa(), rounded.scale() as u8)
    }
}
