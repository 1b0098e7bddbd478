//! Kernels: the loops that apply a user's function to a batch.

mod aggregate;
mod numeric;
mod scalar;
mod table;

pub use aggregate::{Aggregate, create_aggregate_kernel};
pub use numeric::{create_numeric_kernel, read_number};
pub use scalar::create_scalar_kernel;
pub use table::{RowWriter, create_row_writer, create_table_kernel, get_item_type};

use crate::abi::{FunctionKind, Operation};
use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::convert::Argument;
use crate::error::Result;
use crate::schema::{Field, Type};

/// An exported function, as the macros register it.
pub struct Function {
    pub name: &'static str,
    pub docs: &'static str,
    pub kind: FunctionKind,
    pub volatile: bool,
    /// For an aggregate: the version of the format that `save` writes.
    pub state_version: u32,
    /// File and line, which sort overloads into source order.
    pub location: (&'static str, u32),
    pub parameters: &'static [Field],
    pub get_result_type: fn() -> Type,
    pub create_kernel: fn() -> Box<dyn Kernel>,
}

inventory::collect!(Function);

/// The loop of one call site, and the state that it keeps between batches.
pub trait Kernel {
    /// A returned error fails the query. A row-level error goes into `outputs.errors` instead.
    fn run(&mut self, operation: Operation, inputs: &[Column], row_count: usize, outputs: &mut Outputs) -> Result<()>;

    /// Drops everything that borrows the input buffers, before they are reallocated.
    fn release_inputs(&mut self) {}
}

pub struct Outputs {
    pub(crate) values: ColumnBuilder,
    /// The output of an aggregate's `Operation::Save`.
    pub(crate) serialized_states: ColumnBuilder,
    /// The error message of each failed row. Empty if no row failed.
    pub(crate) errors: ColumnBuilder,
    /// Whether a table function may produce more rows.
    pub(crate) has_more_rows: bool,
}

/// A batch ends early once its output exceeds this size, which bounds memory use for large results.
const MAX_OUTPUT_BYTES: usize = 1 << 20;

/// Whether the argument is NULL although its parameter is not `nullable`, in which case the function is not called.
#[inline]
pub fn is_null_short_circuit(nullable: bool, column: &Column, row: usize) -> bool {
    !nullable && column.is_null(column.get_physical_index(row))
}

#[inline(always)]
pub fn read_argument<'a, T: Argument<'a>>(column: &'a Column, row: usize) -> Result<T> {
    T::read::<false>(column, column.get_physical_index(row))
        .map_err(|error| error.with_context("argument", &column.info.name))
}

#[inline]
fn get_argument_columns<const N: usize>(inputs: &[Column]) -> &[Column; N] {
    inputs.first_chunk().expect("the host binds every parameter")
}
