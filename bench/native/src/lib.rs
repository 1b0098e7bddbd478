//! The workloads in one crate: as native code to compare with, and as a module of about 2 MB.

#[path = "../../../guest-udfs/builtin/examples/src/lib.rs"]
mod examples;
#[path = "../../../guest-udfs/builtin/geo/src/lib.rs"]
mod geo;
#[path = "../../../guest-udfs/builtin/text/src/lib.rs"]
mod text;
#[path = "../../../guest-udfs/builtin/vector/src/lib.rs"]
mod vector;

#[cfg(not(target_family = "wasm"))]
mod calls;
