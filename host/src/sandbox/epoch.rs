//! The thread that advances wasmtime's epoch, at which running guests check their deadlines.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{mem, process};

use wasmtime::Engine;

use crate::error::Result;

const EPOCH_INTERVAL: Duration = Duration::from_millis(50);

/// Whoever can run a guest holds one. Dropping it stops the thread.
pub struct EpochTicker {
    process_id: u32,
    is_stopped: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl EpochTicker {
    pub fn start(engine: Engine, on_tick: impl Fn() + Send + 'static) -> Result<Self> {
        let is_stopped = Arc::new(AtomicBool::new(false));
        let stop_flag = is_stopped.clone();
        let thread = thread::Builder::new().name("sparkwasm-epoch".into()).spawn(move || {
            while !stop_flag.load(Ordering::Acquire) {
                engine.increment_epoch();
                on_tick();
                thread::park_timeout(EPOCH_INTERVAL);
            }
        })?;
        Ok(Self { process_id: process::id(), is_stopped, thread: Some(thread) })
    }

    /// False in a forked child, which does not inherit the thread.
    pub fn is_running(&self) -> bool {
        self.process_id == process::id()
    }
}

impl Drop for EpochTicker {
    fn drop(&mut self) {
        match self.thread.take() {
            Some(thread) if self.is_running() => {
                self.is_stopped.store(true, Ordering::Release);
                thread.thread().unpark();
                // The panic hook has already reported a panic of the thread.
                let _ = thread.join();
            }
            inherited_handle => mem::forget(inherited_handle),
        }
    }
}
