//! A faster kernel for functions of primitive numbers only, where loop overhead dominates.

use std::array;

use bytemuck::Pod;

use super::{Kernel, Outputs, get_argument_columns};
use crate::abi::Operation;
use crate::column::Column;
use crate::error::Result;

pub fn create_numeric_kernel<const N: usize, T: Pod>(
    evaluate: impl Fn(&[Column; N], usize) -> T + 'static,
) -> Box<dyn Kernel> {
    Box::new(NumericKernel::<_, N>(evaluate))
}

#[inline(always)]
pub fn read_number<T: Pod>(column: &Column, row: usize) -> T {
    column.get_values()[column.get_physical_index(row)]
}

struct NumericKernel<F, const N: usize>(F);

impl<T: Pod, F: Fn(&[Column; N], usize) -> T, const N: usize> Kernel for NumericKernel<F, N> {
    fn run(&mut self, _: Operation, inputs: &[Column], row_count: usize, outputs: &mut Outputs) -> Result<()> {
        let (columns, results) = (get_argument_columns::<N>(inputs), &mut outputs.values);
        let get_validity =
            |byte_index| columns.iter().fold(u8::MAX, |bits, column| bits & column.get_validity_byte(byte_index));
        for byte_index in 0..row_count / 8 {
            let validity = get_validity(byte_index);
            let evaluate =
                |lane| if validity >> lane & 1 == 1 { self.0(columns, 8 * byte_index + lane) } else { T::zeroed() };
            results.push_eight_values(array::from_fn(evaluate), validity);
        }
        for row in row_count / 8 * 8..row_count {
            if get_validity(row / 8) >> (row % 8) & 1 == 1 {
                results.push(self.0(columns, row))
            } else {
                results.push_null()
            }
        }
        Ok(())
    }
}
