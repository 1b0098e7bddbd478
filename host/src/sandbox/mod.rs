//! A running module, and everything that isolates it from the process.

pub mod contract;
pub mod deadline;
pub mod declarations;
pub mod engine;
pub mod environment;
pub mod epoch;
pub mod guest_memory;
mod host_state;
mod imports;
pub mod instance;
pub mod limits;
pub mod linker;
mod log;
pub mod memory_pool;
pub mod options;
mod panic;
mod redaction;
pub mod snapshot;
mod snapshot_layout;
mod wasi;
