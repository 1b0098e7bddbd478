//! The last step of `sparkwasm build`. Executors do not need it, so it is not part of the host.

pub mod componentize;
mod hasher_keys;
