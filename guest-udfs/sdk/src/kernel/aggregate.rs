use super::{Kernel, Outputs, get_argument_columns};
use crate::abi::Operation;
use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::error::{Error, Result};

/// The methods of an `#[aggregate]` impl except `update`, with their errors converted to `Error`.
pub trait Aggregate: Sized + 'static {
    fn new() -> Result<Self>;
    fn merge(&mut self, other: Self) -> Result<()>;
    fn save(&mut self) -> Result<Vec<u8>>;
    fn load(serialized: &[u8]) -> Result<Self>;
    fn finish(&mut self, builder: &mut ColumnBuilder) -> Result<()>;
}

pub fn create_aggregate_kernel<A: Aggregate, const N: usize>(
    update: impl FnMut(&mut A, &[Column; N], usize) -> Result<()> + 'static,
) -> Box<dyn Kernel> {
    Box::new(AggregateKernel::<A, _, N> { states: Vec::new(), update })
}

struct AggregateKernel<A, F, const N: usize> {
    /// Indexed by group. The host reuses the indices of serialized groups, so they stay small.
    states: Vec<Option<A>>,
    update: F,
}

impl<A: Aggregate, F, const N: usize> Kernel for AggregateKernel<A, F, N>
where
    F: FnMut(&mut A, &[Column; N], usize) -> Result<()>,
{
    fn run(&mut self, operation: Operation, inputs: &[Column], row_count: usize, outputs: &mut Outputs) -> Result<()> {
        let (group_indices, serialized) = (&inputs[N].get_values::<u32>()[..row_count], &inputs[N + 1]);
        if operation == Operation::Update {
            let arguments = get_argument_columns(inputs);
            for (row, &group_index) in group_indices.iter().enumerate() {
                (self.update)(get_or_create_state(get_state_slot(&mut self.states, group_index))?, arguments, row)?;
            }
            return Ok(());
        }
        for (row, &group_index) in group_indices.iter().enumerate() {
            let state = get_state_slot(&mut self.states, group_index);
            match operation {
                Operation::Merge => {
                    let other = A::load(serialized.get_bytes(row))?;
                    match state {
                        Some(state) => state.merge(other)?,
                        None => *state = Some(other),
                    }
                }
                Operation::Save => {
                    outputs.serialized_states.push_bytes(&get_or_create_state(state)?.save()?);
                    *state = None;
                }
                Operation::Finish => get_or_create_state(state)?.finish(&mut outputs.values)?,
                _ => return Err(Error::new("the operation is not valid for an aggregate")),
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn get_state_slot<A>(states: &mut Vec<Option<A>>, group_index: u32) -> &mut Option<A> {
    if states.len() <= group_index as usize {
        states.resize_with(group_index as usize + 1, || None);
    }
    &mut states[group_index as usize]
}

#[inline(always)]
fn get_or_create_state<A: Aggregate>(state: &mut Option<A>) -> Result<&mut A> {
    Ok(match state {
        Some(state) => state,
        None => state.insert(A::new()?),
    })
}
