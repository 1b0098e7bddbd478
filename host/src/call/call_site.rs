//! One use of a function, with its buffers in the guest.

use std::time::Instant;

use serde::Serialize;

use super::batch_sizer::BatchSizer;
use super::result_column::ResultColumn;
use super::validation::{CallResult, validate_result};
use crate::error::{Result, ensure, format_error};
use crate::sandbox::guest_memory::get_bytes_mut;
use crate::sandbox::instance::Instance;
use crate::sandbox::limits::{Limit, Limits};
use crate::types::field::Field;
use crate::types::function::FunctionKind;
use crate::types::resolve::Binding;
use crate::types::type_id::TypeId;

/// The contract's `step`, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Evaluate,
    Update,
    Merge,
    Serialize,
    Finish,
    Generate,
    GenerateNext,
}

impl Operation {
    pub const ALL: [Self; 7] =
        [Self::Evaluate, Self::Update, Self::Merge, Self::Serialize, Self::Finish, Self::Generate, Self::GenerateNext];
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Statistics {
    pub row_count: u64,
    /// An estimate, since calls on a few rows are sampled.
    pub nanoseconds: u64,
    pub error_count: u64,
    pub panic_count: u64,
    pub peak_memory_bytes: u64,
}

/// Reading the clock costs as much as a cheap call. A prime interval does not alias with periodic data.
const TIMING_SAMPLE_INTERVAL: u32 = 61;
const MAX_SAMPLED_ROWS: u32 = 16;

/// Validity, offsets and values.
pub(super) const BUFFERS_PER_COLUMN: usize = 3;

#[derive(Clone, Copy, Default)]
struct InputBuffer {
    address: u32,
    size: usize,
}

pub(super) struct CallSite {
    pub binding: Binding,
    constant_mask: u64,
    serialized_state_field: Field,
    /// The guest's handle, once the call site is open in the current instance.
    handle: Option<u32>,
    buffers: Vec<InputBuffer>,
    pub columns: Box<[ResultColumn]>,
    pub last_result: CallResult,
    pub statistics: Statistics,
    pub batch_sizer: BatchSizer,
    call_count: u64,
    untimed_call_count: u32,
}

impl CallSite {
    pub fn new(binding: Binding, constant_mask: u64, limits: &Limits) -> Result<Self> {
        let depth = binding.arguments.iter().chain([&binding.result]).map(Field::get_depth).max().unwrap_or(0);
        limits.check(Limit::Nesting, depth, "a type nests to a depth of")?;
        // An aggregate also has a column of group indices and one of serialized states.
        let extra_column_count = if binding.kind == FunctionKind::Aggregate { 2 } else { 0 };
        let input_column_count = binding.arguments.iter().flat_map(Field::flatten).count() + extra_column_count;
        Ok(Self {
            constant_mask,
            serialized_state_field: Field::new("state", TypeId::Binary, Vec::new()),
            handle: None,
            buffers: vec![InputBuffer::default(); BUFFERS_PER_COLUMN * input_column_count],
            columns: vec![ResultColumn::default(); binding.result.count_columns() + 1].into(),
            last_result: CallResult::default(),
            statistics: Statistics::default(),
            batch_sizer: BatchSizer::default(),
            call_count: 0,
            untimed_call_count: 0,
            binding,
        })
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        self.handle.is_some()
    }

    /// Whether the guest has had a call in which to prepare its constants.
    #[inline]
    pub fn has_been_called(&self) -> bool {
        self.call_count > 0
    }

    #[inline]
    pub fn open(&mut self, instance: &mut Instance) -> Result<u32> {
        if let Some(handle) = self.handle {
            return Ok(handle);
        }
        let Binding { function_index, arguments, result, .. } = &self.binding;
        Ok(*self.handle.insert(instance.open(*function_index, arguments.iter().chain([result]), self.constant_mask)?))
    }

    pub fn close(&mut self, instance: &mut Instance) -> Result<()> {
        self.handle.take().map_or(Ok(()), |handle| instance.close(handle))
    }

    /// Clears the state that belonged to a discarded instance.
    pub fn detach(&mut self) {
        (self.handle, self.call_count, self.last_result) = (None, 0, CallResult::default());
        self.batch_sizer = BatchSizer::default();
        self.buffers.fill(InputBuffer::default());
    }

    pub fn has_capacity(&self, buffer_index: usize, size: usize) -> bool {
        self.is_open() && self.buffers.get(buffer_index).is_some_and(|buffer| buffer.size >= size.max(1))
    }

    /// New bits of a validity bitmap are set, which means not NULL.
    pub fn grow_buffer(&mut self, instance: &mut Instance, index: usize, size: usize, limits: &Limits) -> Result<()> {
        let handle = self.open(instance)?;
        let buffer =
            self.buffers.get_mut(index).ok_or_else(|| format_error!(Internal, "there is no buffer {index}"))?;
        let size = size.max(1).next_multiple_of(8);
        limits.check(Limit::Memory, size as u64, "an argument takes")?;
        let guest_size = size.try_into().map_err(|_| format_error!(LimitExceeded, "an argument takes 4 GiB"))?;
        let address = instance.reserve(handle, index as u32, guest_size)?;
        let bytes = get_bytes_mut(instance.memory_mut(), address, size)?;
        if index.is_multiple_of(BUFFERS_PER_COLUMN) {
            bytes[buffer.size..].fill(u8::MAX);
        }
        *buffer = InputBuffer { address, size };
        Ok(())
    }

    pub fn get_buffer<'a>(&self, instance: &'a mut Instance, index: usize) -> Result<&'a mut [u8]> {
        get_bytes_mut(instance.memory_mut(), self.buffers[index].address, self.buffers[index].size)
    }

    /// Marks every input row as not NULL.
    pub fn clear_nulls(&self, instance: &mut Instance) -> Result<()> {
        (0..self.buffers.len())
            .step_by(BUFFERS_PER_COLUMN)
            .try_for_each(|index| self.get_buffer(instance, index).map(|bitmap| bitmap.fill(u8::MAX)))
    }

    #[inline]
    pub fn call(
        &mut self,
        instance: &mut Instance,
        operation: Operation,
        row_count: u32,
        limits: &Limits,
    ) -> Result<CallResult> {
        let handle = self.open(instance)?;
        let sample_weight = self.take_sample_weight(row_count);
        let start = (sample_weight > 0).then(Instant::now);
        let descriptor_address = instance.run(handle, operation as u32, row_count)?;
        let memory = instance.memory();
        if let Some(start) = start {
            self.statistics.nanoseconds += start.elapsed().as_nanos() as u64 * u64::from(sample_weight);
        }

        let field = if operation == Operation::Serialize { &self.serialized_state_field } else { &self.binding.result };
        let result = validate_result(memory, descriptor_address, field, limits, &mut self.columns)?;
        let is_row_count_valid = match operation {
            Operation::Evaluate => result.row_count <= row_count && (result.row_count > 0 || row_count == 0),
            Operation::Update | Operation::Merge => result.row_count == 0,
            Operation::Serialize | Operation::Finish => result.row_count == row_count,
            Operation::Generate => true,
            // Each call is short, so no timeout would stop a table function that returns empty batches forever.
            Operation::GenerateNext => result.row_count > 0 || !result.has_more,
        };
        ensure!(is_row_count_valid, InvalidModule, "the module returned {} rows for {row_count}", result.row_count);
        if result.has_errors {
            ensure!(operation == Operation::Evaluate, InvalidModule, "the module's result has unknown flags");
            self.count_errors(memory);
        }

        self.call_count += 1;
        self.last_result = result;
        self.statistics.peak_memory_bytes = self.statistics.peak_memory_bytes.max(memory.len() as u64);
        self.statistics.row_count += u64::from(match operation {
            Operation::Evaluate => result.row_count,
            Operation::Update | Operation::Generate => row_count,
            _ => 0,
        });
        Ok(result)
    }

    #[cold]
    fn count_errors(&mut self, memory: &[u8]) {
        let messages = self.columns[self.columns.len() - 1];
        let failed_rows = (0..messages.row_count).filter(|&row_index| !messages.is_null(memory, row_index));
        self.statistics.error_count += failed_rows.count() as u64;
    }

    /// How many calls this one's duration represents, or 0 if it is not timed. The first calls may prepare constants,
    /// so each represents only itself.
    #[inline]
    fn take_sample_weight(&mut self, row_count: u32) -> u32 {
        if row_count > MAX_SAMPLED_ROWS || self.call_count < u64::from(TIMING_SAMPLE_INTERVAL) {
            return 1;
        }
        self.untimed_call_count += 1;
        if self.untimed_call_count < TIMING_SAMPLE_INTERVAL { 0 } else { std::mem::take(&mut self.untimed_call_count) }
    }
}
