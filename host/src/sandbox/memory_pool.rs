//! Accounts for the memory of each instance, and of all the instances of a runtime.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use wasmtime::ResourceLimiter;

use super::limits::{Limit, Limits};
use crate::error::{Result, format_error};

/// A large Rust module has a few thousand.
const MAX_TABLE_ELEMENTS: usize = 1 << 20;

pub struct MemoryPool {
    reserved_bytes: AtomicU64,
    /// Frees some memory, and returns false if there was none to free.
    reclaim: Box<dyn Fn() -> bool + Send + Sync>,
}

impl MemoryPool {
    pub fn new(reclaim: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { reserved_bytes: AtomicU64::new(0), reclaim: Box::new(reclaim) }
    }
}

/// A share of the pool, which is released on drop.
pub struct MemoryReservation {
    pool: Arc<MemoryPool>,
    limits: Limits,
    reserved_bytes: u64,
}

impl MemoryReservation {
    pub fn new(pool: Arc<MemoryPool>, limits: Limits) -> Self {
        Self { pool, limits, reserved_bytes: 0 }
    }

    pub fn try_grow(&mut self, additional: u64) -> Result<()> {
        self.limits.check(Limit::Memory, self.reserved_bytes.saturating_add(additional), "it needs memory of")?;
        self.try_grow_in_pool(additional)
    }

    /// Applies `executorMemory` only.
    pub fn try_grow_in_pool(&mut self, additional: u64) -> Result<()> {
        let add = |total| Some(total + additional).filter(|&sum| sum <= self.limits.get(Limit::ExecutorMemory));
        while let Err(total) = self.pool.reserved_bytes.try_update(Ordering::Relaxed, Ordering::Relaxed, add) {
            if !(self.pool.reclaim)() {
                self.limits.check(Limit::ExecutorMemory, total + additional, "the modules of this process need")?;
            }
        }
        self.reserved_bytes += additional;
        Ok(())
    }
}

impl Drop for MemoryReservation {
    fn drop(&mut self) {
        self.pool.reserved_bytes.fetch_sub(self.reserved_bytes, Ordering::Relaxed);
    }
}

/// Exceeding a limit traps. If `memory.grow` merely failed, the guest could return an error that `try_` catches.
impl ResourceLimiter for MemoryReservation {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.try_grow((desired - current) as u64)?;
        Ok(true)
    }

    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(format_error!(LimitExceeded, "its memory cannot grow: {error:#}").into())
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        if desired > MAX_TABLE_ELEMENTS {
            Err(format_error!(LimitExceeded, "it needs a table of more than {MAX_TABLE_ELEMENTS} elements"))?;
        }
        self.memory_growing(current * size_of::<usize>(), desired * size_of::<usize>(), None)
    }
}
