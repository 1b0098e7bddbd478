//! Calls of a module's functions, on one thread.

#[cfg(feature = "arrow")]
pub mod arrow;
pub mod batch_sizer;
pub mod call_site;
pub mod invoker;
mod map_keys;
pub mod pool;
pub mod result_column;
pub mod validation;
