//! Custom backends for the getrandom crate, from which rand and uuid get their seeds.

// uuid is a dependency only to enable its `rng-getrandom` feature for the user's crates.
use uuid as _;

use super::host;

fn fill_random(destination: *mut u8, size: usize) {
    host::random(destination.expose_provenance() as u32, size as u32);
}

// SAFETY: getrandom 0.3 and 0.4 both declare this symbol with this signature, and neither defines it. In both, `Error`
// wraps one non-zero 32-bit integer, so `Ok(())`, the only value returned, has the same representation.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(destination: *mut u8, size: usize) -> Result<(), getrandom::Error> {
    fill_random(destination, size);
    Ok(())
}

fn fill_slice(destination: &mut [u8]) -> Result<(), getrandom_02::Error> {
    fill_random(destination.as_mut_ptr(), destination.len());
    Ok(())
}

getrandom_02::register_custom_getrandom!(fill_slice);
