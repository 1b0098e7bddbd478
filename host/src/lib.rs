//! Loads, validates, limits and calls sparkwasm modules.
//!
//! A [`Runtime`] loads a module with its options as a [`Registration`], which describes its [`Function`]s.
//! [`resolve`] chooses among those for the types of a call, and an [`Invoker`] runs the resulting [`Binding`]s on one
//! thread, through raw buffers or on Arrow arrays.

#![forbid(unsafe_code)]

mod call;
mod error;
mod module;
mod runtime;
mod sandbox;
mod types;

#[cfg(feature = "arrow")]
pub use call::arrow;
pub use call::batch_sizer::{MAX_BATCH_ROWS, TARGET_BATCH_BYTES};
pub use call::call_site::{Operation, Statistics};
pub use call::invoker::{CallSiteId, Invoker};
pub use call::result_column::ResultColumn;
pub use call::validation::{CallResult, validate_result};
pub use error::{Error, ErrorKind, Result};
pub use module::executor_memory::{ExecutorProcess, get_memory_allowance};
pub use module::reference::{Reference, ReferenceKind};
pub use module::registration::{Description, Registration};
pub use runtime::Runtime;
pub use sandbox::contract::{GUEST_INTERFACE, HOST_INTERFACE};
pub use sandbox::deadline::Canceller;
pub use sandbox::declarations::Declarations;
pub use sandbox::engine::TrapHandling;
pub use sandbox::limits::{Limit, Limits, Settings};
pub use sandbox::options::Options;
pub use types::argument_type::{ArgumentType, Literal};
pub use types::field::{Conversion, Field};
pub use types::function::{Function, FunctionKind};
pub use types::resolve::{Binding, ResolveRequest, StateOwner, find_common_result_type, resolve};
pub use types::type_id::{Layout, TypeId};
pub use types::variant::{AliasedFunction, ErrorMode, Variant, list_variants};
