use wasmtime::{Config, Engine, WasmFeatures};

use crate::error::{Result, format_error};

/// How much native stack a guest may use.
pub const GUEST_STACK_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TrapHandling {
    /// Guard pages and a signal handler. Any handler that is installed later must chain to it, as the JVM requires too.
    Signals,
    /// Checks in the compiled code, for a process whose handlers may be replaced, as Python's `faulthandler` does.
    ExplicitChecks,
}

pub fn create_engine(trap_handling: TrapHandling) -> Result<Engine> {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .max_wasm_stack(GUEST_STACK_BYTES)
        // Callers keep addresses between calls.
        .memory_may_move(false)
        // Relaxed SIMD gives different results on different processors. Rust emits neither of the others.
        .wasm_features(WasmFeatures::RELAXED_SIMD | WasmFeatures::MULTI_MEMORY | WasmFeatures::MEMORY64, false)
        // No error shows a backtrace, and a panic's needs only the names of functions.
        .generate_address_map(false)
        .wasm_backtrace_max_frames(None)
        .native_unwind_info(false)
        // The JVM handles signals, and Mach ports would intercept them.
        .macos_use_mach_ports(false);
    if trap_handling == TrapHandling::ExplicitChecks {
        config.signals_based_traps(false);
    }
    Engine::new(&config).map_err(|error| format_error!(Internal, "cannot start wasmtime: {error:#}"))
}
