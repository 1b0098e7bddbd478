//! Write Spark functions in plain Rust.
//!
//! ```
//! use sparkwasm::udf;
//!
//! /// The first letter of each word.
//! #[udf]
//! fn initials(name: &str) -> String {
//!     name.split_whitespace().filter_map(|word| word.chars().next()).collect()
//! }
//!
//! assert_eq!(initials("Ada Lovelace"), "AL");
//! ```
//!
//! [`macro@udf`] makes a scalar function, [`macro@udtf`] a table function and
//! [`macro@aggregate`] an aggregate. [`macro@init`] builds state for any of them.

mod abi;
mod builder;
mod column;
mod convert;
mod error;
mod kernel;
mod prepare;
mod schema;
mod setup;
#[cfg(feature = "sha256")]
mod sha256;
mod writers;

pub use convert::{Argument, Date, Decimal, Micros, Months, Output, Row, Timestamp, TimestampNtz, Value};
pub use error::Error;
pub use prepare::Prepare;
pub use setup::Setup;
#[cfg(feature = "sha256")]
pub use sha256::Sha256;
pub use sparkwasm_macros::{Record, aggregate, init, udf, udtf};
pub use writers::{Blob, Text};

/// Prints a line to the executor's log.
///
/// The standard macros discard their output on `wasm32-unknown-unknown`. In the body of an exported function,
/// `println!` and `eprintln!` resolve to this macro; other code must import it.
#[macro_export]
macro_rules! println {
    () => { $crate::__private::print("") };
    ($($format:tt)+) => { $crate::__private::print(&::std::format!($($format)+)) };
}

/// Items that macro-generated code uses. They may change in any release.
#[doc(hidden)]
pub mod __private {
    #[cfg(not(target_family = "wasm"))]
    pub use crate::abi::native::NativeCallSite;
    pub use crate::abi::{FunctionKind, print};
    pub use crate::builder::ColumnBuilder;
    pub use crate::column::Column;
    pub use crate::convert::{Typed, read_field};
    pub use crate::kernel::*;
    pub use crate::prepare::{PreparedCache, get_prepared, get_source_type};
    pub use crate::schema::{Field, Type, TypeId};
    pub use crate::setup::{State, build_state};
    pub use crate::writers::{WriterResult, write_with};
    pub use inventory::submit;
}
