//! Results that are written in place, with no allocation.

use std::fmt::{self, Display};
use std::{io, mem};

use crate::builder::ColumnBuilder;
use crate::convert::Typed;
use crate::error::{Error, Result};
use crate::schema::{Type, TypeId};

/// A binary result under construction. Take `out: &mut Blob` as a function's last parameter.
#[derive(Debug, Default)]
pub struct Blob {
    /// The results of earlier rows come before `start`.
    bytes: Vec<u8>,
    start: usize,
}

impl Blob {
    #[inline]
    pub fn push(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    #[inline]
    pub fn extend_from_slice(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[self.start..]
    }
}

impl io::Write for Blob {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A string result under construction. Take `out: &mut Text` as a function's last parameter.
#[derive(Debug, Default)]
pub struct Text(Blob);

impl Text {
    #[inline]
    pub fn push(&mut self, character: char) {
        match u8::try_from(character) {
            Ok(byte) if byte.is_ascii() => self.0.push(byte),
            _ => self.push_str(character.encode_utf8(&mut [0; 4])),
        }
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        // SAFETY: only complete UTF-8 sequences have been appended since `start`.
        unsafe { str::from_utf8_unchecked(self.0.as_bytes()) }
    }
}

impl fmt::Write for Text {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}

impl Extend<char> for Text {
    #[inline]
    fn extend<I: IntoIterator<Item = char>>(&mut self, characters: I) {
        characters.into_iter().for_each(|character| self.push(character));
    }
}

#[diagnostic::on_unimplemented(
    message = "a function cannot take `&mut {Self}`",
    note = "write `&mut sparkwasm::Text` for a string result, or `&mut sparkwasm::Blob` for bytes"
)]
pub trait Writer: Typed + Default {
    fn as_blob_mut(&mut self) -> &mut Blob;
}

impl Typed for Blob {
    const TYPE: Type = Type::leaf(TypeId::Binary);
}

impl Writer for Blob {
    #[inline]
    fn as_blob_mut(&mut self) -> &mut Blob {
        self
    }
}

impl Typed for Text {
    const TYPE: Type = Type::leaf(TypeId::String);
}

impl Writer for Text {
    #[inline]
    fn as_blob_mut(&mut self) -> &mut Blob {
        &mut self.0
    }
}

#[diagnostic::on_unimplemented(
    message = "a function that writes its result cannot also return `{Self}`",
    note = "return nothing, Option<()> to allow NULL, or a Result of either"
)]
pub trait WriterResult {
    /// Returns `false` if the row is NULL, which discards the bytes written for it.
    fn is_non_null(&self) -> Result<bool>;
}

impl WriterResult for () {
    #[inline]
    fn is_non_null(&self) -> Result<bool> {
        Ok(true)
    }
}

impl WriterResult for Option<()> {
    #[inline]
    fn is_non_null(&self) -> Result<bool> {
        Ok(self.is_some())
    }
}

impl<T: WriterResult, E: Display> WriterResult for Result<T, E> {
    #[inline]
    fn is_non_null(&self) -> Result<bool> {
        self.as_ref().map_err(Error::new)?.is_non_null()
    }
}

/// Moves the output column's buffer into a writer while `function` writes one row.
#[inline]
pub fn write_with<W: Writer, R: WriterResult>(
    builder: &mut ColumnBuilder,
    function: impl FnOnce(&mut W) -> R,
) -> Result<()> {
    let start = builder.values.len();
    let mut writer = W::default();
    *writer.as_blob_mut() = Blob { bytes: mem::take(&mut builder.values), start };
    let result = function(&mut writer);
    let written = mem::take(writer.as_blob_mut());
    assert!(written.start == start, "the output was replaced instead of written to");
    builder.values = written.bytes;
    if result.is_non_null()? {
        builder.finish_binary_row();
    } else {
        builder.values.truncate(start);
        builder.push_null();
    }
    Ok(())
}
