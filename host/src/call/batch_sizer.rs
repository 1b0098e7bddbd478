//! Decides how many rows a caller passes in one call.

use std::time::Duration;

pub const MAX_BATCH_ROWS: u32 = 16384;

/// Callers end a batch at about this size, at which it stays in the processor's cache.
pub const TARGET_BATCH_BYTES: usize = 128 << 10;

/// The `timeout` applies to one call, so slow rows go in short batches.
const TARGET_BATCH_DURATION: Duration = Duration::from_millis(10);

pub struct BatchSizer {
    /// The most rows for the next batch.
    pub row_limit: u32,
}

impl Default for BatchSizer {
    fn default() -> Self {
        Self { row_limit: 1 }
    }
}

impl BatchSizer {
    /// `processed_count` is 0 after a panic, and less than `row_count` if the guest stopped because of large results.
    pub fn record_batch(&mut self, row_count: u32, processed_count: u32, elapsed: Duration) {
        let row_limit = match processed_count {
            // Bisection finds the row that panics.
            0 => row_count / 2,
            _ if elapsed >= TARGET_BATCH_DURATION => processed_count / 2,
            _ if processed_count < row_count => 2 * processed_count,
            // The batch may have been short only because the input ended.
            _ => self.row_limit.max(2 * processed_count),
        };
        self.row_limit = row_limit.clamp(1, MAX_BATCH_ROWS);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get_next_limit(row_count: u32, processed_count: u32, milliseconds: u64) -> u32 {
        let mut sizer = BatchSizer { row_limit: 100 };
        sizer.record_batch(row_count, processed_count, Duration::from_millis(milliseconds));
        sizer.row_limit
    }

    #[test]
    fn the_limit_follows_the_last_batch() {
        assert_eq!(get_next_limit(100, 100, 1), 200, "fast");
        assert_eq!(get_next_limit(100, 100, 50), 50, "slow");
        assert_eq!(get_next_limit(3, 3, 1), 100, "the end of the input");
        assert_eq!(get_next_limit(100, 4, 1), 8, "large results");
        assert_eq!(get_next_limit(100, 0, 1), 50, "a panic");
        assert_eq!((get_next_limit(1, 1, 50), get_next_limit(MAX_BATCH_ROWS, MAX_BATCH_ROWS, 1)), (1, MAX_BATCH_ROWS));
    }
}
