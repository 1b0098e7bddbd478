//! Runs a scalar function with no host, so that a benchmark can time it as native code.

use super::Operation;
use super::call_site::CallSite;
use crate::kernel::Function;
use crate::schema::{Field, FieldInfo, ResolvedField, Type};

pub struct NativeCallSite(CallSite);

impl NativeCallSite {
    /// Opens the first overload of `name` with its declared types.
    pub fn open(name: &str, constant_mask: u64) -> Option<Self> {
        let overloads = inventory::iter::<Function>.into_iter().filter(|function| function.name == name);
        let function = overloads.min_by_key(|function| function.location)?;
        let result = resolve_field(&Field("result", (function.get_result_type)()));
        let arguments = function.parameters.iter().map(resolve_field).collect();
        Some(Self(CallSite::open(function, arguments, result, constant_mask)))
    }

    pub fn write_input_buffer(&mut self, buffer_index: usize, bytes: &[u8]) {
        let destination = self.0.reserve_input_buffer(buffer_index, bytes.len());
        // SAFETY: `destination` is valid for `bytes.len()` bytes. The call site owns it, so `bytes` cannot overlap it.
        unsafe { destination.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    /// Returns the address of the result descriptor, whose words are `usize` here instead of `u32`.
    pub fn evaluate(&mut self, row_count: usize) -> *const usize {
        self.0.run(Operation::Evaluate, row_count)
    }
}

fn resolve_field(&Field(name, Type { type_id, precision, scale, children, .. }): &Field) -> ResolvedField {
    ResolvedField {
        info: FieldInfo { name: name.into(), type_id, precision, scale },
        children: children.iter().map(resolve_field).collect(),
    }
}
