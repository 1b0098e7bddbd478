use std::sync::Arc;

use parking_lot::Mutex;

use super::log::GuestLog;
use super::memory_pool::{MemoryPool, MemoryReservation};
use super::options::Options;
use super::redaction::Redactor;
use crate::error::Result;

/// What all the instances of one registration share.
pub struct Environment {
    /// The module's name and short hash, as plans, logs and errors show them.
    pub label: String,
    pub options: Options,
    redactor: Redactor,
    log: GuestLog,
    memory_pool: Arc<MemoryPool>,
    /// Made with the first instance, since threads that load a registration at once keep only one of their copies.
    files_reservation: Mutex<Option<MemoryReservation>>,
}

impl Environment {
    pub fn new(label: String, options: Options, memory_pool: Arc<MemoryPool>) -> Self {
        let redactor = Redactor::new(&options);
        Self { label, options, redactor, log: GuestLog::default(), memory_pool, files_reservation: Mutex::new(None) }
    }

    pub fn redact_and_truncate(&self, text: &[u8]) -> String {
        self.redactor.redact_and_truncate(text)
    }

    pub(super) fn print(&self, text: &[u8]) {
        self.log.write_line(&self.label, &self.options.limits, || self.redact_and_truncate(text));
    }

    pub(super) fn create_reservation(&self) -> MemoryReservation {
        MemoryReservation::new(self.memory_pool.clone(), self.options.limits.clone())
    }

    /// Counts the files against `executorMemory`, since even an idle instance keeps them in memory.
    pub(super) fn reserve_files(&self) -> Result<()> {
        let mut files_reservation = self.files_reservation.lock();
        if files_reservation.is_none() && !self.options.files.is_empty() {
            let mut reservation = self.create_reservation();
            reservation.try_grow_in_pool(self.options.get_files_size())?;
            *files_reservation = Some(reservation);
        }
        Ok(())
    }
}
