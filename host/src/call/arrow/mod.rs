//! Calls on Arrow arrays.

mod accumulator;
mod call;
mod cast;
mod input;
mod output;
mod size;
mod types;

pub use accumulator::Accumulator;
pub use call::{Argument, call_function};
pub use types::to_arrow_type;
