//! From a module reference and a component's bytes to a registration.

pub mod compiler;
mod component;
pub mod executor_memory;
pub mod reference;
pub mod registration;
