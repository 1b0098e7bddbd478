//! Input columns. The host writes their buffers before each batch.

use std::cell::Cell;
use std::ops::Range;

use bytemuck::Pod;

use crate::error::{Error, Result};
use crate::schema::{FieldInfo, ResolvedField, TypeId, get_sql_type_name};

/// A byte buffer, aligned for every primitive type that can be borrowed as a slice.
#[derive(Default)]
pub(crate) struct Buffer {
    words: Vec<u64>,
}

impl Buffer {
    pub fn resize(&mut self, size: usize) -> *mut u8 {
        let word_count = size.div_ceil(8);
        self.words.reserve_exact(word_count.saturating_sub(self.words.len()));
        self.words.resize(word_count, 0);
        self.words.as_mut_ptr().cast()
    }

    #[inline]
    fn as_slice<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.words)
    }

    /// Fast path for a batch of one short string: whether `size` is at most 64 and the first `size` bytes are ASCII.
    #[inline(always)]
    fn starts_with_short_ascii(&self, size: usize) -> bool {
        const HIGH_BITS: u64 = u64::from_ne_bytes([0x80; 8]);
        let partial_word = self.words.get(size / 8).map_or(0, |word| word.to_le() & ((1 << (size % 8 * 8)) - 1));
        size <= 64
            && self.words[..size / 8].iter().fold(partial_word, |combined, word| combined | word) & HIGH_BITS == 0
    }
}

#[inline(never)]
fn is_utf8(bytes: &[u8]) -> bool {
    simdutf8::basic::from_utf8(bytes).is_ok()
}

pub struct Column {
    pub(crate) info: FieldInfo,
    /// Zero for a constant, so that every row index maps to its single row.
    row_mask: usize,
    validity: Buffer,
    offsets: Buffer,
    values: Buffer,
    pub(crate) children: Vec<Column>,
    /// Whether this column or a descendant is a string column.
    has_strings: bool,
    /// Set for a constant, which is validated only once.
    is_validated: Cell<bool>,
    /// The size in bytes of the prefix of `values` that is known to be valid UTF-8.
    valid_utf8_size: Cell<usize>,
}

impl Column {
    pub(crate) fn new(field: ResolvedField, is_constant: bool) -> Self {
        let children: Vec<_> = field.children.into_iter().map(|child| Self::new(child, false)).collect();
        Self {
            has_strings: field.info.type_id == TypeId::String || children.iter().any(|child| child.has_strings),
            is_validated: Cell::new(false),
            valid_utf8_size: Cell::new(0),
            info: field.info,
            row_mask: if is_constant { 0 } else { usize::MAX },
            validity: Buffer::default(),
            offsets: Buffer::default(),
            values: Buffer::default(),
            children,
        }
    }

    /// Finds the buffer at `index`, where each column has three, in depth-first order. Decrements `index` by the number
    /// of buffers skipped.
    pub(crate) fn find_buffer<'a>(columns: &'a mut [Self], index: &mut usize) -> Option<&'a mut Buffer> {
        columns.iter_mut().find_map(|column| match *index {
            0 => Some(&mut column.validity),
            1 => Some(&mut column.offsets),
            2 => Some(&mut column.values),
            _ => {
                *index -= 3;
                Self::find_buffer(&mut column.children, index)
            }
        })
    }

    #[inline]
    pub(crate) fn is_constant(&self) -> bool {
        self.row_mask == 0
    }

    /// Maps a row of the batch to its index in this column, which is 0 for a constant.
    #[inline]
    pub(crate) fn get_physical_index(&self, row: usize) -> usize {
        row & self.row_mask
    }

    #[inline]
    pub(crate) fn is_null(&self, row: usize) -> bool {
        self.validity.words.get(row / 64).is_some_and(|word| word >> (row % 64) & 1 == 0)
    }

    /// The validity bits of the eight rows that start at `8 * byte_index`.
    #[inline]
    pub(crate) fn get_validity_byte(&self, byte_index: usize) -> u8 {
        let bits = self.validity.as_slice::<u8>().get(self.get_physical_index(byte_index)).copied().unwrap_or(u8::MAX);
        if self.is_constant() { (bits & 1).wrapping_neg() } else { bits }
    }

    #[inline]
    pub(crate) fn has_null(&self, mut rows: Range<usize>) -> bool {
        let words = self.validity.words.iter().take(rows.end.div_ceil(64)).skip(rows.start / 64);
        words.into_iter().any(|&word| word != u64::MAX) && rows.any(|row| self.is_null(row))
    }

    #[inline]
    pub(crate) fn get_values<T: Pod>(&self) -> &[T] {
        self.values.as_slice()
    }

    #[inline]
    pub(crate) fn get_unscaled_decimal(&self, row: usize) -> i128 {
        bytemuck::pod_read_unaligned(&self.get_values::<u8>()[row * 16..][..16])
    }

    /// The range of bytes, or of child rows, that belongs to `row`.
    #[inline]
    pub(crate) fn get_value_range(&self, row: usize) -> Range<usize> {
        let offsets = self.offsets.as_slice::<u32>();
        offsets[row] as usize..offsets[row + 1] as usize
    }

    #[inline]
    pub(crate) fn get_bytes(&self, row: usize) -> &[u8] {
        &self.get_values()[self.get_value_range(row)]
    }

    /// Validates all strings of a batch in one pass, which is much faster than validating each row.
    #[inline]
    pub(crate) fn validate_utf8(&self, row_count: usize) {
        if self.has_strings && !(self.is_constant() && self.is_validated.replace(true)) {
            self.validate_rows(if self.is_constant() { 1 } else { row_count });
        }
    }

    #[inline(always)]
    fn validate_rows(&self, row_count: usize) {
        let end = self.offsets.as_slice::<u32>().get(row_count).map_or(0, |&end| end as usize);
        if self.info.type_id == TypeId::String {
            let is_valid = self.values.starts_with_short_ascii(end) || is_utf8(&self.get_values()[..end]);
            self.valid_utf8_size.set(if is_valid { end } else { 0 });
        } else {
            self.validate_children(if self.info.type_id == TypeId::Struct { row_count } else { end });
        }
    }

    fn validate_children(&self, row_count: usize) {
        self.children.iter().for_each(|child| child.validate_utf8(row_count));
    }

    /// The string in `row`, or `None` if `validate_utf8` did not prove it valid.
    #[inline(always)]
    pub(crate) fn get_validated_str(&self, row: usize) -> Option<&str> {
        // SAFETY: `validate_utf8` accepted these bytes, and runs again for each batch that the host writes.
        let text = unsafe { str::from_utf8_unchecked(self.get_values().get(..self.valid_utf8_size.get())?) };
        text.get(self.get_value_range(row))
    }

    /// The host has already resolved declared types, so `CHECK_TYPE` is set only for the contents of wildcards.
    #[inline]
    pub fn check_type<const CHECK_TYPE: bool>(&self, type_id: TypeId) -> Result<()> {
        if CHECK_TYPE && self.info.type_id != type_id { Err(self.create_type_mismatch_error(type_id)) } else { Ok(()) }
    }

    #[cold]
    pub(crate) fn create_type_mismatch_error(&self, expected: TypeId) -> Error {
        Error::new(format_args!(
            "cannot read {} as {}",
            get_sql_type_name(self.info.type_id),
            get_sql_type_name(expected)
        ))
    }

    /// Finds the struct field `name`. An exact match takes precedence over a case-insensitive one.
    pub(crate) fn find_field(&self, name: &str) -> Result<&Self> {
        let to_lowercase_string = |text: &'_ str| text.chars().flat_map(char::to_lowercase).collect::<String>();
        let find_unique = |matches: &dyn Fn(&str) -> bool| {
            let mut found = self.children.iter().filter(|child| matches(&child.info.name));
            match (found.next(), found.next()) {
                (_, Some(_)) => Err(Error::new(format_args!("the struct has more than one field `{name}`"))),
                (first, None) => Ok(first),
            }
        };
        if let Some(exact) = find_unique(&|other| other == name)? {
            return Ok(exact);
        }
        let lowercase_name = to_lowercase_string(name);
        find_unique(&|other| to_lowercase_string(other) == lowercase_name)?.ok_or_else(|| {
            let names: Vec<_> = self.children.iter().map(|child| child.info.name.as_str()).collect();
            Error::new(format_args!("the struct has no field `{name}`, only: {}", names.join(", ")))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::convert::Argument;

    #[test]
    fn string_is_rejected_only_if_its_own_bytes_are_invalid() {
        let valid = ["a".repeat(20), "aé€🦀".repeat(7)].concat().into_bytes();
        for corrupt_index in 0..=valid.len() {
            let mut bytes = valid.clone();
            bytes.get_mut(corrupt_index).into_iter().for_each(|byte| *byte = 0xff);
            for split_index in 0..=bytes.len() {
                let mut column = Column::new(ResolvedField::leaf("text", TypeId::String), false);
                column.offsets.resize(16);
                bytemuck::cast_slice_mut(&mut column.offsets.words).copy_from_slice(&[0, split_index as u32, 90, 0]);
                column.values.resize(90);
                bytemuck::cast_slice_mut(&mut column.values.words)[..90].copy_from_slice(&bytes);
                let (first, second) = bytes.split_at(split_index);
                column.validate_utf8(1);
                assert_eq!(<&str>::read::<false>(&column, 0).ok(), str::from_utf8(first).ok());
                column.validate_utf8(2);
                assert_eq!(<&str>::read::<false>(&column, 0).ok(), str::from_utf8(first).ok());
                assert_eq!(<&str>::read::<false>(&column, 1).ok(), str::from_utf8(second).ok());
            }
        }
    }
}
