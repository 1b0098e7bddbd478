use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::limits::{Limit, Limits};
use crate::error::{Result, bail, ensure};

/// A speculative call may take the `timeout` divided by this.
const SPECULATIVE_TIMEOUT_DIVISOR: u32 = 16;

/// Stops an invoker's guest from another thread.
#[derive(Clone, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Times a call from the first epoch tick within it, so that short calls never read the clock.
pub struct Deadline {
    pub canceller: Canceller,
    pub is_speculative: bool,
    first_tick: Option<Instant>,
}

impl Deadline {
    pub fn new(canceller: Canceller) -> Self {
        Self { canceller, is_speculative: false, first_tick: None }
    }

    #[inline]
    pub fn begin_call(&mut self) {
        self.first_tick = None;
    }

    pub fn check(&mut self, limits: &Limits) -> Result<()> {
        ensure!(!self.canceller.0.load(Ordering::Relaxed), Cancelled, "it was cancelled");
        let elapsed = self.first_tick.get_or_insert_with(Instant::now).elapsed();
        let timeout = limits.get_duration(Limit::Timeout);
        if self.is_speculative && elapsed > timeout / SPECULATIVE_TIMEOUT_DIVISOR {
            bail!(CallTimeout, "a batch took more than 1/{SPECULATIVE_TIMEOUT_DIVISOR} of spark.sparkwasm.timeout");
        }
        if elapsed > timeout {
            return Err(limits.create_exceeded_error(Limit::Timeout, "one call is still running"));
        }
        Ok(())
    }
}
