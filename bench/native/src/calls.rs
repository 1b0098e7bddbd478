//! A C interface, for `bench/sections/local.py`.

use std::ffi::{CStr, c_char};
use std::slice;

use sparkwasm::__private::NativeCallSite;

/// # Safety
/// `name` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn open_call_site(name: *const c_char, constants: u64) -> Box<NativeCallSite> {
    // SAFETY: the caller promises it.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    Box::new(NativeCallSite::open(&name, constants).expect("a module has this function"))
}

/// # Safety
/// `bytes` points to `size` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn write_input_buffer(
    call_site: &mut NativeCallSite,
    buffer_index: usize,
    bytes: *const u8,
    size: usize,
) {
    // SAFETY: the caller promises it.
    call_site.write_input_buffer(buffer_index, unsafe { slice::from_raw_parts(bytes, size) });
}

#[unsafe(no_mangle)]
extern "C" fn evaluate_batch(call_site: &mut NativeCallSite, row_count: usize) -> *const usize {
    call_site.evaluate(row_count)
}
