//! The guest side of the ABI in `wit/udf.wit`.

mod call_site;
#[cfg_attr(not(target_family = "wasm"), allow(dead_code))]
mod exports;
#[cfg(not(target_family = "wasm"))]
pub mod native;
#[cfg(getrandom_backend = "custom")]
mod random;

#[allow(clippy::undocumented_unsafe_blocks)]
mod bindings {
    wit_bindgen::generate!({ path: "wit", world: "module" });
}

use bindings::sparkwasm::udf::host;
pub use bindings::sparkwasm::udf::types::{FunctionKind, Kind as TypeId, Setting as ResourceKind, Step as Operation};

use crate::error::Error;

pub fn print(line: &str) {
    if cfg!(target_family = "wasm") { host::print(line) } else { std::println!("{line}") }
}

pub(crate) fn fail(error: &Error) -> ! {
    host::fail(error.as_str());
    unreachable!("the host does not return from `fail`")
}

pub(crate) fn read_resource(kind: ResourceKind, name: &str) -> Option<Vec<u8>> {
    let size = usize::try_from(host::setting_size(kind, name)).ok()?;
    let mut contents = vec![0; size];
    host::read_setting(kind, name, contents.as_mut_ptr().expose_provenance() as u32);
    Some(contents)
}

#[cfg(all(feature = "sha256", target_family = "wasm"))]
#[inline]
pub(crate) fn compress256(state: &mut [u32; 8], blocks: &[[u8; 64]]) {
    let (state_address, blocks_address) = (state.as_mut_ptr().expose_provenance(), blocks.as_ptr().expose_provenance());
    host::sha256_compress(state_address as u32, blocks_address as u32, blocks.len() as u32);
}
