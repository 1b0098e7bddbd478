use super::{Kernel, MAX_OUTPUT_BYTES, Outputs, get_argument_columns};
use crate::abi::Operation;
use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::error::{Error, Result};

/// `evaluate` appends one row's result to the builder. `FIXED_WIDTH` results skip the output size check.
pub fn create_scalar_kernel<const N: usize, const FIXED_WIDTH: bool>(
    evaluate: impl FnMut(&[Column; N], usize, &mut ColumnBuilder) -> Result<()> + 'static,
) -> Box<dyn Kernel> {
    Box::new(ScalarKernel::<_, N, FIXED_WIDTH>(evaluate))
}

struct ScalarKernel<F, const N: usize, const FIXED_WIDTH: bool>(F);

impl<F, const N: usize, const FIXED_WIDTH: bool> Kernel for ScalarKernel<F, N, FIXED_WIDTH>
where
    F: FnMut(&[Column; N], usize, &mut ColumnBuilder) -> Result<()>,
{
    fn run(&mut self, _: Operation, inputs: &[Column], row_count: usize, outputs: &mut Outputs) -> Result<()> {
        let arguments = get_argument_columns(inputs);
        for row in 0..row_count {
            if let Err(error) = self.0(arguments, row, &mut outputs.values) {
                record_row_error(outputs, row, &error);
                if outputs.errors.get_byte_size() > MAX_OUTPUT_BYTES {
                    break;
                }
            }
            if !FIXED_WIDTH && outputs.values.get_byte_size() > MAX_OUTPUT_BYTES {
                break;
            }
        }
        if outputs.errors.get_row_count() > 0 {
            pad_with_nulls(&mut outputs.errors, outputs.values.get_row_count());
        }
        Ok(())
    }
}

#[cold]
fn record_row_error(outputs: &mut Outputs, row: usize, error: &Error) {
    outputs.values.truncate(row);
    outputs.values.push_null();
    pad_with_nulls(&mut outputs.errors, row);
    outputs.errors.push_bytes(error.as_str().as_bytes());
}

fn pad_with_nulls(errors: &mut ColumnBuilder, row_count: usize) {
    (errors.get_row_count()..row_count).for_each(|_| errors.push_null());
}
