use super::{Argument, Output, Typed};
use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::error::{Error, Result};
use crate::schema::{FieldInfo, Type, TypeId};

/// `DECIMAL(PRECISION, SCALE)`, as its unscaled value: `Decimal::<10, 2>(1999)` is 19.99.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal<const PRECISION: u8, const SCALE: u8>(pub i128);

const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

impl<const PRECISION: u8, const SCALE: u8> Typed for Decimal<PRECISION, SCALE> {
    const TYPE: Type = {
        assert!(
            1 <= PRECISION && PRECISION <= 38 && SCALE <= PRECISION,
            "a Decimal's precision is 1 to 38, and its scale is at most its precision"
        );
        Type { precision: PRECISION, scale: SCALE, ..Type::leaf(TypeId::Decimal) }
    };
}

impl<const PRECISION: u8, const SCALE: u8> Argument<'_> for Decimal<PRECISION, SCALE> {
    #[inline]
    fn read<const CHECK_TYPE: bool>(column: &Column, row: usize) -> Result<Self> {
        if !CHECK_TYPE {
            return Ok(Self(column.get_unscaled_decimal(row)));
        }
        column.check_type::<true>(TypeId::Decimal)?;
        let FieldInfo { precision, scale, .. } = column.info;
        if scale > SCALE || precision - scale > PRECISION - SCALE {
            return Err(Error::new(format_args!(
                "cannot read DECIMAL({precision},{scale}) as DECIMAL({PRECISION},{SCALE})"
            )));
        }
        Ok(Self(column.get_unscaled_decimal(row) * POWERS_OF_TEN[usize::from(SCALE - scale)]))
    }
}

impl<const PRECISION: u8, const SCALE: u8> Output for Decimal<PRECISION, SCALE> {
    #[inline]
    fn write(&self, builder: &mut ColumnBuilder) -> Result<()> {
        push_rescaled(builder, self.0, SCALE)
    }
}

/// Appends `unscaled` at the column's scale, which must be at least `scale`.
#[inline]
pub(super) fn push_rescaled(builder: &mut ColumnBuilder, unscaled: i128, scale: u8) -> Result<()> {
    let FieldInfo { precision, scale: target_scale, .. } = builder.info;
    let scale_difference = usize::from(target_scale - scale);
    if unscaled.unsigned_abs() >= POWERS_OF_TEN[usize::from(precision) - scale_difference].unsigned_abs() {
        return Err(Error::new(format_args!("the result does not fit DECIMAL({precision},{target_scale})")));
    }
    builder.push(unscaled * POWERS_OF_TEN[scale_difference]);
    Ok(())
}
