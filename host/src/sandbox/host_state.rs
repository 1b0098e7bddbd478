use std::sync::Arc;

use wasmtime::Memory;

use super::deadline::{Canceller, Deadline};
use super::declarations::Declarations;
use super::environment::Environment;
use super::guest_memory::get_bytes_mut;
use super::memory_pool::MemoryReservation;
use crate::error::{ErrorKind, Result, format_error};

pub type Caller<'a> = wasmtime::Caller<'a, HostState>;

/// How much guest memory a host function processes between checks of the deadline.
pub const CHUNK_BYTES: usize = 1 << 20;

/// The data of an instance's store: what host functions can reach while the guest runs.
pub struct HostState {
    pub environment: Arc<Environment>,
    /// `None` while the module's start function runs.
    pub memory: Option<Memory>,
    pub reservation: MemoryReservation,
    pub deadline: Deadline,
    pub declarations: Declarations,
}

impl HostState {
    pub fn new(environment: Arc<Environment>, canceller: Canceller) -> Self {
        Self {
            memory: None,
            reservation: environment.create_reservation(),
            deadline: Deadline::new(canceller),
            declarations: Declarations::default(),
            environment,
        }
    }

    pub fn check_deadline(&mut self) -> Result<()> {
        self.deadline.check(&self.environment.options.limits)
    }

    /// For work whose size the guest chooses, since epochs do not interrupt a host function.
    pub fn for_each_chunk<T>(
        &mut self,
        chunks: impl Iterator<Item = T>,
        mut process_chunk: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        for (index, chunk) in chunks.enumerate() {
            if index > 0 {
                self.check_deadline()?;
            }
            process_chunk(chunk)?;
        }
        Ok(())
    }

    pub fn fill_random(&mut self, memory: &mut [u8], address: u32, size: u32) -> Result<()> {
        let chunks = get_bytes_mut(memory, address, size as usize)?.chunks_mut(CHUNK_BYTES);
        self.for_each_chunk(chunks, |chunk| getrandom::fill(chunk).map_err(|it| ErrorKind::Internal.with_message(it)))
    }
}

/// Runs the body of a host function with the caller's memory.
#[inline]
pub fn with_memory<T>(
    caller: &mut Caller,
    body: impl FnOnce(&mut [u8], &mut HostState) -> Result<T>,
) -> wasmtime::Result<T> {
    let memory = caller.data().memory;
    let memory = memory.ok_or_else(|| format_error!(InvalidModule, "it called the host before it had started"))?;
    let (memory, state) = memory.data_and_store_mut(caller);
    Ok(body(memory, state)?)
}
