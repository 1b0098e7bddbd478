use std::mem;

use super::{Kernel, MAX_OUTPUT_BYTES, Outputs, get_argument_columns};
use crate::abi::Operation;
use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::convert::{Output, Typed};
use crate::error::{Error, Result};
use crate::schema::Type;

/// Small enough that a LIMIT discards few rows, and large enough to amortize the call from the host.
const MAX_BATCH_ROWS: usize = 1024;

/// Appends the next batch of rows to the builder, and returns whether there may be more.
pub type RowWriter<'a> = Box<dyn FnMut(&mut ColumnBuilder) -> Result<bool> + 'a>;

#[diagnostic::on_unimplemented(
    message = "a table function cannot return `{Self}`",
    note = "return `impl Iterator<Item = T>` or `Vec<T>`, where T is a #[derive(sparkwasm::Record)] struct or another result type",
    note = "for one value, use #[udf]"
)]
pub trait IntoRowWriter<'a> {
    const ITEM_TYPE: Type;

    fn into_row_writer(self) -> RowWriter<'a>;
}

#[diagnostic::do_not_recommend]
impl<'a, I: IntoIterator<Item: Output, IntoIter: 'a>> IntoRowWriter<'a> for I {
    const ITEM_TYPE: Type = I::Item::TYPE;

    fn into_row_writer(self) -> RowWriter<'a> {
        write_in_batches(self.into_iter())
    }
}

pub fn create_row_writer<'a>(items: impl IntoRowWriter<'a>) -> RowWriter<'a> {
    items.into_row_writer()
}

fn write_in_batches<'a>(mut items: impl Iterator<Item: Output> + 'a) -> RowWriter<'a> {
    // The rows before a failed one are returned first, since they may satisfy a LIMIT.
    let mut deferred_error: Option<Error> = None;
    Box::new(move |builder| {
        if let Some(error) = deferred_error.take() {
            return Err(error);
        }
        for row in 0..MAX_BATCH_ROWS {
            let Some(item) = items.next() else { return Ok(false) };
            if let Err(error) = item.write(builder) {
                builder.truncate(row);
                deferred_error = Some(error);
            }
            if deferred_error.is_some() || builder.get_byte_size() > MAX_OUTPUT_BYTES {
                return Ok(true);
            }
        }
        Ok(true)
    })
}

/// Infers the item type of an `impl Iterator`, without calling the function that returns it.
pub fn get_item_type<'a, I: IntoRowWriter<'a>>(_: impl FnOnce() -> Result<I>) -> Type {
    I::ITEM_TYPE
}

/// `context` holds the prepared arguments. The generated rows may borrow both it and the input columns.
pub fn create_table_kernel<C: 'static, const N: usize>(
    context: C,
    generate: impl for<'a> Fn(&'a mut C, &'a [Column; N]) -> Result<Option<RowWriter<'a>>> + 'static,
) -> Box<dyn Kernel> {
    Box::new(TableKernel::<C, _, N> { row_writer: None, context, generate })
}

struct TableKernel<C, F, const N: usize> {
    /// Borrows `context` and the inputs, so it is dropped before either.
    row_writer: Option<RowWriter<'static>>,
    context: C,
    generate: F,
}

impl<C, F, const N: usize> Kernel for TableKernel<C, F, N>
where
    F: for<'a> Fn(&'a mut C, &'a [Column; N]) -> Result<Option<RowWriter<'a>>>,
{
    fn run(&mut self, operation: Operation, inputs: &[Column], _: usize, outputs: &mut Outputs) -> Result<()> {
        if operation == Operation::Expand {
            self.row_writer = None;
            let row_writer = (self.generate)(&mut self.context, get_argument_columns(inputs))?;
            // SAFETY: the kernel is boxed and the inputs are on the heap, so neither moves. `row_writer` is dropped
            // before `context` is used again (above), before an input buffer is resized (`release_inputs`) and before
            // the call site's other fields. The host overwrites the arguments only after its last `Operation::Resume`
            // for them.
            self.row_writer =
                unsafe { mem::transmute::<Option<RowWriter<'_>>, Option<RowWriter<'static>>>(row_writer) };
        }
        outputs.has_more_rows = match &mut self.row_writer {
            Some(write_batch) => write_batch(&mut outputs.values)?,
            None => false,
        };
        if !outputs.has_more_rows {
            self.row_writer = None;
        }
        Ok(())
    }

    fn release_inputs(&mut self) {
        self.row_writer = None;
    }
}
