//! Validates a guest's result descriptor, and every buffer that it refers to, before anything else reads them.

use super::map_keys::has_duplicate_key;
use super::result_column::ResultColumn;
use crate::error::{Result, ensure};
use crate::sandbox::guest_memory::get_bytes;
use crate::sandbox::limits::{Limit, Limits};
use crate::types::field::Field;
use crate::types::type_id::{Layout, TypeId};

const HAS_ERRORS_FLAG: u32 = 1;
const HAS_MORE_FLAG: u32 = 2;

/// Spark may box each element of a list or map, so a few bytes in the guest can take many on the heap.
const ELEMENT_OVERHEAD_BYTES: usize = 16;

/// The outcome of one call, besides its columns.
#[derive(Clone, Copy, Debug, Default)]
pub struct CallResult {
    pub row_count: u32,
    /// Whether some rows are NULL because the function returned `Err` for them.
    pub has_errors: bool,
    /// Whether a table function may have further rows.
    pub has_more: bool,
    /// Whether a scalar function panicked. There are then no rows.
    pub panicked: bool,
}

/// Fills `columns` with one entry for each field of `result_field`, depth first, and then one for the error messages
/// if there are any.
#[inline]
pub fn validate_result(
    memory: &[u8],
    descriptor_address: u32,
    result_field: &Field,
    limits: &Limits,
    columns: &mut [ResultColumn],
) -> Result<CallResult> {
    let [row_count, flags]: [u32; 2] = bytemuck::pod_read_unaligned(get_bytes(memory, descriptor_address, 8)?);
    ensure!(flags & !(HAS_ERRORS_FLAG | HAS_MORE_FLAG) == 0, InvalidModule, "the module's result has unknown flags");
    let next_address = descriptor_address.saturating_add(8);
    let mut validator = Validator { memory, next_address, result_bytes: 0, limits, columns, column_count: 0 };
    validator.validate_column(result_field, row_count as usize)?;
    let has_errors = flags & HAS_ERRORS_FLAG != 0;
    if has_errors {
        validator.validate_error_messages(row_count as usize)?;
    }
    Ok(CallResult { row_count, has_errors, has_more: flags & HAS_MORE_FLAG != 0, panicked: false })
}

struct Validator<'a> {
    memory: &'a [u8],
    /// The address of the descriptor's next entry.
    next_address: u32,
    /// What the caller will copy. Buffers may overlap, so the memory's own size is no bound on it.
    result_bytes: usize,
    limits: &'a Limits,
    columns: &'a mut [ResultColumn],
    column_count: usize,
}

impl<'a> Validator<'a> {
    #[inline(always)]
    fn validate_column(&mut self, field: &Field, row_count: usize) -> Result<()> {
        let [validity_address, validity_size, offsets_address, values_address]: [u32; 4] =
            bytemuck::pod_read_unaligned(get_bytes(self.memory, self.next_address, 16)?);
        self.next_address = self.next_address.saturating_add(16);
        let validity = get_bytes(self.memory, validity_address, row_count.div_ceil(8).min(validity_size as usize))?;
        let (mut offsets, mut values, mut child_row_count) = (&self.memory[..0], &self.memory[..0], row_count);
        match field.type_id.get_layout() {
            Layout::Fixed(width) => {
                values = self.get_buffer(values_address, row_count * width)?;
                if field.type_id == TypeId::Decimal {
                    validate_precision(values, field.precision)?;
                }
            }
            Layout::VariableBinary => {
                let size;
                (offsets, size) = self.validate_offsets(offsets_address, row_count)?;
                values = self.get_buffer(values_address, size)?;
                let is_valid = field.type_id != TypeId::String || is_utf8(offsets, values);
                ensure!(is_valid, InvalidModule, "the module returned a string that is not valid UTF-8");
            }
            Layout::List => {
                (offsets, child_row_count) = self.validate_offsets(offsets_address, row_count)?;
                self.add_result_bytes(child_row_count * ELEMENT_OVERHEAD_BYTES * field.children.len())?;
            }
            // Spark keeps a word for each field, whatever its width.
            Layout::Struct => self.add_result_bytes(row_count * 8 * (field.children.len() + 1))?,
        }
        self.columns[self.column_count] = ResultColumn {
            row_count,
            validity_address: validity.as_ptr().expose_provenance(),
            validity_size: validity.len(),
            offsets_address: offsets.as_ptr().expose_provenance(),
            values_address: values.as_ptr().expose_provenance(),
            values_size: values.len(),
        };
        self.column_count += 1;
        if field.children.is_empty() { Ok(()) } else { self.validate_children(field, child_row_count) }
    }

    fn validate_children(&mut self, field: &Field, row_count: usize) -> Result<()> {
        let first_index = self.column_count;
        field.children.iter().try_for_each(|child| self.validate_column(child, row_count))?;
        if field.type_id == TypeId::Map {
            let keys = self.columns[first_index];
            let has_null_key = (0..row_count.min(8 * keys.validity_size)).any(|row| keys.is_null(self.memory, row));
            ensure!(!has_null_key, InvalidModule, "the module returned a map with a NULL key");
            let has_duplicate = has_duplicate_key(self.memory, field, &self.columns[first_index - 1..]);
            ensure!(
                !has_duplicate,
                InvalidModule,
                "the module returned a map with a duplicate {} key",
                field.children[0]
            );
        }
        Ok(())
    }

    /// A caller may rely on the flag, the messages or the NULLs, so the three must be consistent.
    #[cold]
    fn validate_error_messages(&mut self, row_count: usize) -> Result<()> {
        self.validate_column(&Field::new("", TypeId::String, Vec::new()), row_count)?;
        let (result, messages) = (self.columns[0], self.columns[self.column_count - 1]);
        let mut failed_rows = (0..row_count).filter(|&row| !messages.is_null(self.memory, row)).peekable();
        ensure!(failed_rows.peek().is_some(), InvalidModule, "the module reported a failure, but gave no error");
        let are_null = failed_rows.all(|row| result.is_null(self.memory, row));
        ensure!(are_null, InvalidModule, "the module returned, for one row, both a value and an error");
        Ok(())
    }

    #[inline]
    fn add_result_bytes(&mut self, size: usize) -> Result<()> {
        self.result_bytes += size;
        self.limits.check(Limit::ResultSize, self.result_bytes as u64, "the result takes")
    }

    #[inline]
    fn get_buffer(&mut self, address: u32, size: usize) -> Result<&'a [u8]> {
        let buffer = get_bytes(self.memory, address, size)?;
        self.add_result_bytes(size)?;
        Ok(buffer)
    }

    /// Returns the offsets buffer, and the last offset.
    #[inline]
    fn validate_offsets(&mut self, address: u32, row_count: usize) -> Result<(&'a [u8], usize)> {
        let buffer = self.get_buffer(address, 4 * (row_count + 1))?;
        // No early exit, so that the loop is vectorised.
        let is_sorted =
            decode_offsets(buffer).zip(decode_offsets(&buffer[4..])).fold(true, |all, (a, b)| all & (a <= b));
        let is_valid = is_sorted && decode_offsets(buffer).next() == Some(0);
        ensure!(is_valid, InvalidModule, "the module returned offsets that do not rise from zero");
        Ok((buffer, decode_offsets(buffer).next_back().unwrap_or(0) as usize))
    }
}

#[inline]
fn decode_offsets(bytes: &[u8]) -> impl DoubleEndedIterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))
}

#[inline]
fn is_utf8(offsets: &[u8], values: &[u8]) -> bool {
    values.is_ascii()
        || simdutf8::basic::from_utf8(values)
            .is_ok_and(|text| decode_offsets(offsets).all(|offset| text.is_char_boundary(offset as usize)))
}

fn validate_precision(values: &[u8], precision: u8) -> Result<()> {
    let bound = 10u128.pow(precision.into());
    let fits = values.as_chunks().0.iter().all(|&value| i128::from_le_bytes(value).unsigned_abs() < bound);
    ensure!(fits, InvalidModule, "the module returned a decimal of more than {precision} digits");
    Ok(())
}
