//! Output columns. Their buffers are reused between batches.

use std::ops::Range;

use bytemuck::Pod;

use crate::column::Column;
use crate::error::{Error, Result};
use crate::schema::{FieldInfo, Layout, ResolvedField, get_sql_type_name};

pub struct ColumnBuilder {
    pub(crate) info: FieldInfo,
    layout: Layout,
    row_count: usize,
    /// May end after the last NULL, so that appending a non-null row does not write to it.
    validity: Vec<u8>,
    offsets: Vec<u32>,
    pub(crate) values: Vec<u8>,
    pub(crate) children: Vec<ColumnBuilder>,
}

impl ColumnBuilder {
    pub(crate) fn new(field: ResolvedField) -> Self {
        Self {
            layout: Layout::from_type_id(field.info.type_id),
            info: field.info,
            row_count: 0,
            validity: Vec::new(),
            offsets: vec![0],
            values: Vec::new(),
            children: field.children.into_iter().map(Self::new).collect(),
        }
    }

    #[inline]
    pub(crate) fn get_row_count(&self) -> usize {
        self.row_count
    }

    #[inline(always)]
    pub(crate) fn get_byte_size(&self) -> usize {
        let mut byte_size = 0;
        self.visit_nodes(&mut |node| byte_size += node.values.len() + 4 * node.offsets.len());
        byte_size
    }

    /// Visits in depth-first order. Recursive calls cannot be inlined, so the first two levels are unrolled.
    #[inline(always)]
    fn visit_nodes(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        for child in &self.children {
            visit(child);
            if !child.children.is_empty() {
                child.visit_descendants(visit);
            }
        }
    }

    #[inline(never)]
    fn visit_descendants(&self, visit: &mut impl FnMut(&Self)) {
        self.children.iter().for_each(|child| child.visit_nodes(visit));
    }

    #[inline]
    pub(crate) fn push<T: Pod>(&mut self, value: T) {
        self.push_values(&[value]);
    }

    #[inline]
    pub(crate) fn push_values<T: Pod>(&mut self, values: &[T]) {
        self.values.extend_from_slice(bytemuck::cast_slice(values));
        self.row_count += values.len();
    }

    /// Appends eight rows and their validity byte. All earlier rows must have been appended by this method.
    #[inline(always)]
    pub(crate) fn push_eight_values<T: Pod>(&mut self, values: [T; 8], validity: u8) {
        self.validity.push(validity);
        self.push_values(&values);
    }

    #[inline]
    pub(crate) fn push_bytes(&mut self, bytes: &[u8]) {
        self.values.extend_from_slice(bytes);
        self.finish_binary_row();
    }

    /// Finishes a row whose bytes have been appended to `values`.
    #[inline]
    pub(crate) fn finish_binary_row(&mut self) {
        self.offsets.push(self.values.len() as u32);
        self.row_count += 1;
    }

    /// Finishes a row whose elements have been appended to the children.
    #[inline]
    pub(crate) fn finish_list_row(&mut self) {
        self.offsets.push(self.children[0].row_count as u32);
        self.row_count += 1;
    }

    #[inline]
    pub fn get_child_mut(&mut self, index: usize) -> &mut Self {
        &mut self.children[index]
    }

    /// Finishes a row after one value has been appended to each child.
    #[inline]
    pub fn finish_struct_row(&mut self) {
        self.row_count += 1;
    }

    pub fn push_null(&mut self) {
        let (byte_index, bit_index) = (self.row_count / 8, self.row_count % 8);
        while self.validity.len() <= byte_index {
            self.validity.push(u8::MAX);
        }
        self.validity[byte_index] &= !(1 << bit_index);
        match self.layout {
            Layout::Fixed(width) => {
                self.values.resize(self.values.len() + width, 0);
                self.row_count += 1;
            }
            Layout::VariableBinary => self.finish_binary_row(),
            Layout::List => self.finish_list_row(),
            Layout::Struct => {
                self.children.iter_mut().for_each(Self::push_null);
                self.finish_struct_row();
            }
        }
    }

    /// Copies rows of an input column of the same type.
    pub(crate) fn copy_rows(&mut self, column: &Column, rows: Range<usize>) -> Result<()> {
        let (target, source) = (&self.info, &column.info);
        if (target.type_id, target.precision, target.scale, self.children.len())
            != (source.type_id, source.precision, source.scale, column.children.len())
        {
            return Err(Error::new(format_args!(
                "a value of another type ({}) cannot be returned as this {}",
                get_sql_type_name(source.type_id),
                get_sql_type_name(target.type_id)
            )));
        }
        if let Layout::Fixed(width) = self.layout
            && !column.has_null(rows.clone())
        {
            self.values.extend_from_slice(&column.get_values()[rows.start * width..rows.end * width]);
            self.row_count += rows.len();
            return Ok(());
        }
        for row in rows {
            match self.layout {
                _ if column.is_null(row) => self.push_null(),
                Layout::Fixed(_) => self.copy_rows(column, row..row + 1)?,
                Layout::VariableBinary => self.push_bytes(column.get_bytes(row)),
                Layout::List => {
                    self.copy_children(column, column.get_value_range(row))?;
                    self.finish_list_row();
                }
                Layout::Struct => {
                    self.copy_children(column, row..row + 1)?;
                    self.finish_struct_row();
                }
            }
        }
        Ok(())
    }

    fn copy_children(&mut self, column: &Column, rows: Range<usize>) -> Result<()> {
        let mut pairs = self.children.iter_mut().zip(&column.children);
        pairs.try_for_each(|(target, source)| target.copy_rows(source, rows.clone()))
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.row_count = 0;
        self.validity.clear();
        self.offsets.truncate(1);
        self.values.clear();
        if !self.children.is_empty() {
            self.clear_children();
        }
    }

    fn clear_children(&mut self) {
        self.children.iter_mut().for_each(Self::clear);
    }

    /// Keeps the first `row_count` rows, and discards any partial output of a failed row.
    pub(crate) fn truncate(&mut self, row_count: usize) {
        self.row_count = row_count;
        self.validity.truncate(row_count.div_ceil(8));
        if let Some(last) = self.validity.get_mut(row_count / 8) {
            *last |= u8::MAX << (row_count % 8);
        }
        self.offsets.truncate(row_count + 1);
        let (byte_count, child_row_count) = match self.layout {
            Layout::Fixed(width) => (row_count * width, 0),
            Layout::VariableBinary => (self.offsets[row_count] as usize, 0),
            Layout::List => (0, self.offsets[row_count] as usize),
            Layout::Struct => (0, row_count),
        };
        self.values.truncate(byte_count);
        self.children.iter_mut().for_each(|child| child.truncate(child_row_count));
    }

    /// Appends four words for this column and for each descendant.
    #[inline]
    pub(crate) fn append_to_descriptor(&self, result_descriptor: &mut Vec<usize>) {
        self.visit_nodes(&mut |node| {
            result_descriptor.extend_from_slice(&[
                node.validity.as_ptr().expose_provenance(),
                node.validity.len(),
                node.offsets.as_ptr().expose_provenance(),
                node.values.as_ptr().expose_provenance(),
            ]);
        });
    }
}
