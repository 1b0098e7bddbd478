//! Packs a call's result into a Java `long`: the row count in the low half, then flags, then the batch row limit.

use sparkwasm_host::CallResult;

pub const HAS_ERRORS_BIT: u32 = 32;
pub const PANICKED_BIT: u32 = 33;
pub const HAS_MORE_BIT: u32 = 34;
pub const BATCH_ROW_LIMIT_SHIFT: u32 = 40;

#[inline]
pub fn pack_result(result: CallResult, batch_row_limit: u32) -> i64 {
    i64::from(result.row_count)
        | i64::from(result.has_errors) << HAS_ERRORS_BIT
        | i64::from(result.panicked) << PANICKED_BIT
        | i64::from(result.has_more) << HAS_MORE_BIT
        | i64::from(batch_row_limit) << BATCH_ROW_LIMIT_SHIFT
}
