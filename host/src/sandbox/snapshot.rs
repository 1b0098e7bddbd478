//! Rolls an instance back to before a panic, at a fraction of the cost of a new instance.

use wasmtime::Val;

use super::instance::Instance;
use super::memory_pool::MemoryReservation;
use crate::error::{ErrorKind, Result, ensure};

/// An instance's memory and globals, between two calls.
pub struct Snapshot {
    memory_start: usize,
    memory: Vec<u8>,
    globals: Vec<Val>,
    _reservation: MemoryReservation,
}

impl Snapshot {
    /// Fails if the copy would exceed `executorMemory`.
    pub fn capture(instance: &mut Instance) -> Result<Self> {
        let memory_start = instance.mutable_memory_start.min(instance.memory().len());
        let mut reservation = instance.store_with_stack.store.data().environment.create_reservation();
        reservation.try_grow((instance.memory().len() - memory_start) as u64)?;
        Ok(Self {
            memory_start,
            memory: instance.memory()[memory_start..].to_vec(),
            globals: instance.globals.iter().map(|global| global.get(&mut instance.store_with_stack.store)).collect(),
            _reservation: reservation,
        })
    }

    /// Memory cannot shrink, so a snapshot from before it grew cannot be restored.
    #[inline]
    pub fn can_restore(&self, instance: &Instance) -> bool {
        self.memory_start + self.memory.len() == instance.memory().len()
    }

    pub fn restore(&self, instance: &mut Instance) -> Result<()> {
        ensure!(self.can_restore(instance), Internal, "the memory has grown since the snapshot");
        instance.memory_mut()[self.memory_start..].copy_from_slice(&self.memory);
        for (global, value) in instance.globals.iter().zip(&self.globals) {
            global
                .set(&mut instance.store_with_stack.store, *value)
                .map_err(|error| ErrorKind::Internal.with_message(error))?;
        }
        Ok(())
    }
}
