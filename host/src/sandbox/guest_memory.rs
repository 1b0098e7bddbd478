//! Bounds-checked access to the addresses that a guest supplies.

use crate::error::{Error, Result, format_error};

#[inline]
pub fn get_bytes(memory: &[u8], address: u32, size: usize) -> Result<&[u8]> {
    memory.get(address as usize..).and_then(|rest| rest.get(..size)).ok_or_else(create_out_of_bounds_error)
}

#[inline]
pub fn get_bytes_mut(memory: &mut [u8], address: u32, size: usize) -> Result<&mut [u8]> {
    memory.get_mut(address as usize..).and_then(|rest| rest.get_mut(..size)).ok_or_else(create_out_of_bounds_error)
}

pub fn write_bytes(memory: &mut [u8], address: u32, bytes: &[u8]) -> Result<()> {
    get_bytes_mut(memory, address, bytes.len()).map(|destination| destination.copy_from_slice(bytes))
}

#[cold]
fn create_out_of_bounds_error() -> Error {
    format_error!(InvalidModule, "the module returned an address outside its memory")
}
