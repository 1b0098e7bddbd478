//! Splits arrays into batches, calls a function on each, and accumulates the results.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, ListArray, OffsetBufferBuilder, StringBuilder, StructArray, make_array};
use arrow::datatypes::Field as ArrowField;

use super::input::InputColumn;
use super::output::OutputBuilder;
use super::size::estimate_size;
use super::types::{Literals, to_argument_type};
use crate::call::batch_sizer::{MAX_BATCH_ROWS, TARGET_BATCH_BYTES};
use crate::call::call_site::{BUFFERS_PER_COLUMN, Operation};
use crate::call::invoker::{CallSiteId, Invoker};
use crate::call::validation::CallResult;
use crate::error::{ErrorKind, Result, ensure};
use crate::sandbox::limits::Limit;
use crate::types::function::{Function, FunctionKind};
use crate::types::resolve::{Binding, ResolveRequest, resolve};
use crate::types::variant::ErrorMode;

pub struct Argument {
    pub values: ArrayRef,
    /// Whether `values` has one row, which applies to every row of the call.
    pub is_constant: bool,
}

/// A scalar function returns a value for each input row, an aggregate one value, and a table function a list for each
/// input row.
///
/// If `literals_are_known`, each constant is a literal. Otherwise any argument may be one, as in a Python UDF, and the
/// overload is chosen by the types alone.
pub fn call_function(
    invoker: &mut Invoker,
    overloads: &[Function],
    name: &str,
    arguments: &[Argument],
    error_mode: ErrorMode,
    literals_are_known: bool,
) -> Result<ArrayRef> {
    let (binding, row_count) = bind_arguments(overloads, name, arguments, literals_are_known)?;
    let id = invoker.add_call_site(binding.clone(), get_constant_mask(arguments))?;
    let mut call = ArrowCall::new(invoker, id, binding, arguments, row_count);
    match call.binding.kind {
        FunctionKind::Scalar => call.evaluate(error_mode),
        FunctionKind::Aggregate => call.update_aggregate().and_then(|()| call.finish_aggregate()),
        FunctionKind::Table => call.generate(),
    }
}

/// Returns the binding, and the number of rows.
pub(super) fn bind_arguments(
    overloads: &[Function],
    name: &str,
    arguments: &[Argument],
    literals_are_known: bool,
) -> Result<(Binding, usize)> {
    let mut lengths = arguments.iter().filter(|it| !it.is_constant).map(|it| it.values.len());
    let row_count = lengths.next().unwrap_or(1);
    ensure!(lengths.all(|length| length == row_count), InvalidArgument, "the arrays passed to {name} differ in length");

    let bind = |get_literals: fn(bool) -> Literals| {
        let types = arguments.iter().map(|it| to_argument_type("", it.values.as_ref(), get_literals(it.is_constant)));
        let arguments = types.collect::<Result<_>>()?;
        resolve(overloads, &ResolveRequest { name: name.into(), arguments, ..ResolveRequest::default() })
    };
    let binding = if literals_are_known {
        bind(|is_constant| if is_constant { Literals::ByValue } else { Literals::None })?
    } else {
        bind(|_| Literals::None).or_else(|_| bind(|is_constant| Literals::ByType { is_constant }))?
    };
    let fits_mask = arguments.iter().skip(64).all(|it| !it.is_constant) || row_count == 1;
    ensure!(fits_mask, InvalidArgument, "{name} has too many constant arguments");
    Ok((binding, row_count))
}

pub(super) fn get_constant_mask(arguments: &[Argument]) -> u64 {
    (0..u64::BITS).zip(arguments).map(|(bit, it)| u64::from(it.is_constant) << bit).sum()
}

pub(super) struct ArrowCall<'a> {
    invoker: &'a mut Invoker,
    id: CallSiteId,
    binding: Binding,
    arguments: &'a [Argument],
    row_count: usize,
    output: OutputBuilder,
}

impl<'a> ArrowCall<'a> {
    pub fn new(
        invoker: &'a mut Invoker,
        id: CallSiteId,
        binding: Binding,
        arguments: &'a [Argument],
        row_count: usize,
    ) -> Self {
        Self { output: OutputBuilder::new(&binding.result), invoker, id, binding, arguments, row_count }
    }

    fn evaluate(mut self, error_mode: ErrorMode) -> Result<ArrayRef> {
        let mut messages = StringBuilder::new();
        let mut start = 0;
        while start < self.row_count {
            let batch_size = self.write_next_batch(start)?;
            let result = self.invoker.call_batch(self.id, Operation::Evaluate, batch_size, false)?;
            if result.panicked && batch_size > 1 {
                // The batch's row limit is now halved.
                continue;
            }
            self.collect_result(result)?;
            if result.panicked {
                self.output.append_null();
            }
            let result_row_count = if result.panicked { 1 } else { result.row_count as usize };
            let mut errors = (0..result_row_count).map(|row_index| self.invoker.get_row_error(self.id, row_index));
            match error_mode {
                ErrorMode::Fail if result.panicked || result.has_errors => {
                    let error = errors.find_map(|error| error).expect("validation has found a failed row");
                    return Err(self.invoker.wrap_error(self.id, error));
                }
                ErrorMode::ReturnErrorStruct => messages.extend(errors.map(|error| error.map(|it| it.to_string()))),
                _ => {}
            }
            start += result_row_count;
        }
        let values = make_array(self.output.finish()?);
        if error_mode != ErrorMode::ReturnErrorStruct {
            return Ok(values);
        }
        let fields = [("value", values), ("error", Arc::new(messages.finish()))]
            .map(|(name, array)| (Arc::new(ArrowField::new(name, array.data_type().clone(), true)), array));
        Ok(Arc::new(StructArray::from(fields.to_vec())))
    }

    pub fn update_aggregate(&mut self) -> Result<()> {
        // The column of group indices follows the arguments. Every row belongs to group 0.
        let column_count = self.binding.arguments.iter().map(|it| it.count_columns()).sum::<usize>();
        let size = 4 * self.row_count.clamp(1, MAX_BATCH_ROWS as usize);
        self.invoker.reserve(self.id, BUFFERS_PER_COLUMN * column_count + 2, size)?.fill(0);
        let mut start = 0;
        while start < self.row_count {
            let batch_size = self.write_next_batch(start)?;
            self.invoker.call_batch(self.id, Operation::Update, batch_size, false)?;
            start += batch_size as usize;
        }
        Ok(())
    }

    /// Must follow an update of the call site, which writes the group's index.
    pub fn finish_aggregate(mut self) -> Result<ArrayRef> {
        self.call_and_collect(Operation::Finish)?;
        Ok(make_array(self.output.finish()?))
    }

    fn generate(mut self) -> Result<ArrayRef> {
        let mut offsets = OffsetBufferBuilder::new(self.row_count);
        let mut start = 0;
        while start < self.row_count {
            let (batch_size, columns) = self.cast_next_batch(start, MAX_BATCH_ROWS)?;
            for row_index in 0..batch_size {
                self.write_rows(&columns, row_index..row_index + 1)?;
                offsets.push_length(self.generate_rows()?);
            }
            start += batch_size;
        }
        let values = make_array(self.output.finish()?);
        let element = ArrowField::new_list_field(values.data_type().clone(), true);
        let offsets = offsets.try_finish().map_err(|error| ErrorKind::LimitExceeded.with_message(error))?;
        Ok(Arc::new(ListArray::try_new(element.into(), offsets, values, None)?))
    }

    /// Returns the number of rows for one input. Spark streams them, but here they are one result, under `resultSize`.
    fn generate_rows(&mut self) -> Result<usize> {
        let (initial_row_count, initial_size) = (self.output.get_row_count(), self.output.get_size());
        let mut result = self.call_and_collect(Operation::Generate)?;
        while result.has_more {
            let (limits, size) = (self.invoker.registration.limits(), self.output.get_size() - initial_size);
            limits
                .check(Limit::ResultSize, size as u64, "the rows of one call need")
                .map_err(|error| self.invoker.wrap_error(self.id, error))?;
            result = self.call_and_collect(Operation::GenerateNext)?;
        }
        Ok(self.output.get_row_count() - initial_row_count)
    }

    /// Returns the number of rows written.
    fn write_next_batch(&mut self, start: usize) -> Result<u32> {
        let (batch_size, columns) = self.cast_next_batch(start, self.invoker.get_batch_row_limit(self.id))?;
        self.write_rows(&columns, 0..batch_size).map(|()| batch_size as u32)
    }

    /// Returns the number of rows, and a column for each argument.
    fn cast_next_batch(&self, start: usize, row_limit: u32) -> Result<(usize, Vec<InputColumn>)> {
        let mut batch_size = (row_limit as usize).min(self.row_count - start);
        while batch_size > 1 {
            let columns = self.arguments.iter().filter(|it| !it.is_constant);
            let size: usize = columns.map(|it| estimate_size(&it.values.slice(start, batch_size))).sum();
            if size <= 2 * TARGET_BATCH_BYTES {
                break;
            }
            batch_size = (batch_size * TARGET_BATCH_BYTES / size).max(1);
        }
        let (mut columns, mut column_index) = (Vec::new(), 0);
        for (field, Argument { values, is_constant }) in self.binding.arguments.iter().zip(self.arguments) {
            let array = if *is_constant { values.clone() } else { values.slice(start, batch_size) };
            let column = InputColumn::new(field, &array, column_index);
            columns.push(column.map_err(|error| self.invoker.wrap_error(self.id, error))?);
            column_index += field.count_columns();
        }
        Ok((batch_size, columns))
    }

    fn write_rows(&mut self, columns: &[InputColumn], rows: Range<usize>) -> Result<()> {
        self.invoker.clear_nulls(self.id)?;
        for (column, argument) in columns.iter().zip(self.arguments) {
            column.write(self.invoker, self.id, if argument.is_constant { 0..1 } else { rows.clone() })?;
        }
        Ok(())
    }

    fn call_and_collect(&mut self, operation: Operation) -> Result<CallResult> {
        let result = self.invoker.call(self.id, operation, 1)?;
        self.collect_result(result).map(|()| result)
    }

    fn collect_result(&mut self, result: CallResult) -> Result<()> {
        if result.row_count > 0 {
            let appended = self.output.append(self.invoker.memory(), &mut self.invoker.get_result_columns(self.id));
            appended.map_err(|error| self.invoker.wrap_error(self.id, error))?;
        }
        Ok(())
    }
}
