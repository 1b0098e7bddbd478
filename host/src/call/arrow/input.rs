//! Copies Arrow arrays into a call site's buffers.

use std::ops::Range;

use arrow::array::{Array, ArrayData, ArrayRef, AsArray, OffsetSizeTrait};
use arrow::datatypes::DataType;
use arrow::util::bit_util::get_bit;

use super::cast::cast_to_field;
use crate::call::call_site::BUFFERS_PER_COLUMN;
use crate::call::invoker::{CallSiteId, Invoker};
use crate::error::Result;
use crate::types::field::Field;
use crate::types::type_id::{Layout, TypeId};

/// An argument, or a child of one, that has been cast to its field's type. Writing any of its rows allocates nothing.
pub struct InputColumn {
    type_id: TypeId,
    data: ArrayData,
    /// Each has only the rows that this column refers to.
    children: Vec<InputColumn>,
    /// The index of the column's validity buffer, which its offsets and values follow.
    first_buffer_index: usize,
}

impl InputColumn {
    /// `column_index` counts the columns before this one, depth first.
    pub fn new(field: &Field, array: &ArrayRef, column_index: usize) -> Result<Self> {
        let array = cast_to_field(field, array)
            .map_err(|error| error.with_context(format_args!("cannot pass `{}` as {field}", field.name)))?;
        let first_buffer_index = BUFFERS_PER_COLUMN * column_index;
        let mut column =
            Self { type_id: field.type_id, data: array.to_data(), children: Vec::new(), first_buffer_index };
        let mut child_column_index = column_index + 1;
        for (index, child) in field.children.iter().enumerate() {
            let slice_elements = |elements: &ArrayRef| {
                let range = column.get_value_range(0..array.len());
                elements.slice(range.start, range.len())
            };
            let child_array = match array.data_type() {
                DataType::List(_) => slice_elements(array.as_list::<i32>().values()),
                DataType::LargeList(_) => slice_elements(array.as_list::<i64>().values()),
                DataType::Map(..) => slice_elements(array.as_map().entries().column(index)),
                _ => array.as_struct().column(child.source_index).clone(),
            };
            column.children.push(Self::new(child, &child_array, child_column_index)?);
            child_column_index += child.count_columns();
        }
        Ok(column)
    }

    /// The caller has cleared the call site's NULLs.
    pub fn write(&self, invoker: &mut Invoker, id: CallSiteId, rows: Range<usize>) -> Result<()> {
        let [validity_index, offsets_index, values_index] = [0, 1, 2].map(|index| self.first_buffer_index + index);
        if let Some(nulls) = self.data.nulls().filter(|nulls| nulls.null_count() > 0) {
            let words = nulls.buffer().bit_chunks(nulls.offset() + rows.start, rows.len());
            let bitmap = invoker.reserve(id, validity_index, 8 * rows.len().div_ceil(64))?.as_chunks_mut().0;
            bitmap.iter_mut().zip(words.iter_padded()).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
        }
        let layout = self.type_id.get_layout();
        if matches!(layout, Layout::VariableBinary | Layout::List) {
            let buffer = invoker.reserve(id, offsets_index, 4 * (rows.len() + 1))?;
            if self.has_large_offsets() {
                write_offsets(&self.data.buffer::<i64>(0)[rows.start..=rows.end], buffer);
            } else {
                write_offsets(&self.data.buffer::<i32>(0)[rows.start..=rows.end], buffer);
            }
        }
        let first_row = self.data.offset() + rows.start;
        let values = match layout {
            Layout::Fixed(_) if self.type_id == TypeId::Boolean => {
                let bytes = &mut invoker.reserve(id, values_index, rows.len())?[..rows.len()];
                (first_row..).zip(bytes).for_each(|(row, byte)| *byte = get_bit(&self.data.buffers()[0], row).into());
                return Ok(());
            }
            Layout::Fixed(width) => &self.data.buffers()[0][first_row * width..][..rows.len() * width],
            Layout::VariableBinary => &self.data.buffers()[1][self.get_value_range(rows)],
            Layout::List => {
                let (range, first_element) = (self.get_value_range(rows), self.get_value_range(0..0).start);
                let child_rows = range.start - first_element..range.end - first_element;
                return self.children.iter().try_for_each(|child| child.write(invoker, id, child_rows.clone()));
            }
            Layout::Struct => return self.children.iter().try_for_each(|child| child.write(invoker, id, rows.clone())),
        };
        invoker.reserve(id, values_index, values.len())?[..values.len()].copy_from_slice(values);
        Ok(())
    }

    fn has_large_offsets(&self) -> bool {
        matches!(self.data.data_type(), DataType::LargeUtf8 | DataType::LargeBinary | DataType::LargeList(_))
    }

    /// For a column that has offsets.
    fn get_value_range(&self, rows: Range<usize>) -> Range<usize> {
        let get_offset = |row: usize| match self.has_large_offsets() {
            true => self.data.buffer::<i64>(0)[row] as usize,
            false => self.data.buffer::<i32>(0)[row] as usize,
        };
        get_offset(rows.start)..get_offset(rows.end)
    }
}

/// Rebases them to zero. If one needs more than 32 bits, reserving the values exceeds the `memory` limit.
fn write_offsets<O: OffsetSizeTrait>(offsets: &[O], buffer: &mut [u8]) {
    let words = buffer.as_chunks_mut().0.iter_mut();
    words.zip(offsets).for_each(|(word, &offset)| *word = ((offset - offsets[0]).as_usize() as u32).to_le_bytes());
}
