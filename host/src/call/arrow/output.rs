//! Accumulates validated results as one Arrow array.

use arrow::array::{ArrayData, BooleanBufferBuilder, NullBufferBuilder};
use arrow::buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow::datatypes::{DataType, IntervalMonthDayNano, ToByteSlice};

use super::types::to_arrow_type;
use crate::call::result_column::ResultColumn;
use crate::error::{Result, format_error};
use crate::types::field::Field;
use crate::types::type_id::{Layout, TypeId};

/// Its buffers are `Vec`s, which the allocator can grow in place. Arrow's own have an alignment that forces a copy.
pub struct OutputBuilder {
    type_id: TypeId,
    data_type: DataType,
    nulls: NullBufferBuilder,
    offsets: Vec<i32>,
    values: Vec<u8>,
    booleans: BooleanBufferBuilder,
    children: Vec<OutputBuilder>,
}

impl OutputBuilder {
    pub fn new(field: &Field) -> Self {
        Self {
            type_id: field.type_id,
            data_type: to_arrow_type(field),
            nulls: NullBufferBuilder::new(0),
            offsets: vec![0],
            values: Vec::new(),
            booleans: BooleanBufferBuilder::new(0),
            children: field.children.iter().map(Self::new).collect(),
        }
    }

    pub fn get_row_count(&self) -> usize {
        self.nulls.len()
    }

    /// In bytes, with one for each row so that rows of no width count too.
    pub fn get_size(&self) -> usize {
        let children_size: usize = self.children.iter().map(Self::get_size).sum();
        self.get_row_count() + 4 * self.offsets.len() + self.values.len() + children_size
    }

    /// Takes this field's columns from the front of `columns`.
    pub fn append(&mut self, memory: &[u8], columns: &mut &[ResultColumn]) -> Result<()> {
        let column = columns.split_off_first().expect("a result has a column for each field");
        let covered_count = column.row_count.min(8 * column.validity_size);
        if covered_count > 0 {
            let bits = BooleanBuffer::new(Buffer::from(column.get_validity(memory)), 0, covered_count);
            self.nulls.append_buffer(&NullBuffer::new(bits));
        }
        self.nulls.append_n_non_nulls(column.row_count - covered_count);

        if matches!(self.type_id.get_layout(), Layout::VariableBinary | Layout::List) {
            let base = self.get_end_offset();
            // Validation has checked that the offsets are non-decreasing, and `resultSize` keeps them below 2^30.
            let offsets = column.get_offsets(memory).as_chunks().0.iter().map(|&word| i32::from_le_bytes(word));
            if offsets.clone().next_back().is_some_and(|end| base.checked_add(end).is_none()) {
                return Err(format_error!(LimitExceeded, "the results overflow one array; pass fewer rows"));
            }
            self.offsets.extend(offsets.skip(1).map(|offset| base + offset));
        }
        self.append_values(column.get_values(memory));
        self.children.iter_mut().try_for_each(|child| child.append(memory, columns))
    }

    pub fn append_null(&mut self) {
        self.nulls.append_null();
        match self.type_id.get_layout() {
            Layout::Fixed(width) => self.append_values(&[0; 16][..width]),
            Layout::VariableBinary | Layout::List => self.offsets.push(self.get_end_offset()),
            Layout::Struct => self.children.iter_mut().for_each(Self::append_null),
        }
    }

    pub fn finish(mut self) -> Result<ArrayData> {
        let row_count = self.get_row_count();
        let buffers = match self.type_id.get_layout() {
            Layout::Fixed(_) if self.type_id == TypeId::Boolean => vec![self.booleans.finish().into_inner()],
            Layout::Fixed(_) => vec![Buffer::from_vec(self.values)],
            Layout::VariableBinary => vec![Buffer::from_vec(self.offsets), Buffer::from_vec(self.values)],
            Layout::List => vec![Buffer::from_vec(self.offsets)],
            Layout::Struct => Vec::new(),
        };
        let mut children = self.children.into_iter().map(Self::finish).collect::<Result<Vec<_>>>()?;
        if let DataType::Map(entries, _) = &self.data_type {
            let builder = ArrayData::builder(entries.data_type().clone()).len(children[0].len());
            children = vec![builder.child_data(children).build()?];
        }
        let builder = ArrayData::builder(self.data_type).len(row_count).nulls(self.nulls.finish());
        Ok(builder.buffers(buffers).child_data(children).align_buffers(true).build()?)
    }

    fn get_end_offset(&self) -> i32 {
        self.offsets[self.offsets.len() - 1]
    }

    fn append_values(&mut self, values: &[u8]) {
        match self.type_id {
            TypeId::Boolean => values.iter().for_each(|&byte| self.booleans.append(byte != 0)),
            TypeId::Months => {
                for &months in values.as_chunks().0 {
                    self.values.extend(IntervalMonthDayNano::new(i32::from_le_bytes(months), 0, 0).to_byte_slice());
                }
            }
            _ => self.values.extend_from_slice(values),
        }
    }
}
