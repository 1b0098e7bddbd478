//! The part of WASI preview 1 that Rust's standard library needs to run with no files, network or environment.

use std::time::SystemTime;

use wasmtime::Linker;

use super::guest_memory::{get_bytes, write_bytes};
use super::host_state::{Caller, HostState, with_memory};
use crate::error::{Result, format_error};

const MODULE: &str = "wasi_snapshot_preview1";
const ERRNO_SUCCESS: u32 = 0;
const ERRNO_BADF: u32 = 8;

pub fn add_to_linker(linker: &mut Linker<HostState>) -> wasmtime::Result<()> {
    for (get_sizes, get_contents) in [("environ_sizes_get", "environ_get"), ("args_sizes_get", "args_get")] {
        linker.func_wrap(MODULE, get_sizes, |mut caller: Caller, count, size| {
            with_memory(&mut caller, |memory, _| {
                write_output(memory, count, &[0; 4]).and(write_output(memory, size, &[0; 4]))
            })
        })?;
        linker.func_wrap(MODULE, get_contents, |_: u32, _: u32| ERRNO_SUCCESS)?;
    }
    // With no preopened directory, the standard library itself rejects every path.
    linker.func_wrap(MODULE, "fd_prestat_get", |_: u32, _: u32| ERRNO_BADF)?;
    linker.func_wrap(MODULE, "sched_yield", || ERRNO_SUCCESS)?;
    linker.func_wrap(
        MODULE,
        "fd_write",
        |mut caller: Caller, descriptor: u32, iovecs, iovec_count, written_size| {
            with_memory(&mut caller, |memory, state| {
                if !matches!(descriptor, 1 | 2) {
                    return Ok(ERRNO_BADF);
                }
                let line = read_iovecs(memory, iovecs, iovec_count)?;
                state.environment.print(&line);
                write_output(memory, written_size, &(line.len() as u32).to_le_bytes())
            })
        },
    )?;
    linker.func_wrap(MODULE, "random_get", |mut caller: Caller, address, size| {
        with_memory(&mut caller, |memory, state| state.fill_random(memory, address, size).map(|()| ERRNO_SUCCESS))
    })?;
    linker.func_wrap(MODULE, "clock_time_get", |mut caller: Caller, _clock: u32, _precision: u64, time| {
        // Whole milliseconds are too coarse for a cache timing attack.
        let milliseconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        with_memory(&mut caller, |memory, _| write_output(memory, time, &(milliseconds * 1_000_000).to_le_bytes()))
    })?;
    linker.func_wrap(MODULE, "proc_exit", |status: u32| -> wasmtime::Result<()> {
        Err(format_error!(Trap, "it tried to exit, with status {status}").into())
    })?;
    Ok(())
}

fn write_output(memory: &mut [u8], address: u32, bytes: &[u8]) -> Result<u32> {
    write_bytes(memory, address, bytes).map(|()| ERRNO_SUCCESS)
}

/// Reads a bounded prefix. After a partial write, the guest calls again for the rest.
fn read_iovecs(memory: &[u8], address: u32, iovec_count: u32) -> Result<Vec<u8>> {
    const MAX_IOVECS: u32 = 16;
    const MAX_BYTES: u32 = 1 << 16;
    let mut bytes = Vec::new();
    for iovec in get_bytes(memory, address, iovec_count.min(MAX_IOVECS) as usize * 8)?.as_chunks::<8>().0 {
        let [start, size]: [u32; 2] = bytemuck::pod_read_unaligned(iovec);
        bytes.extend_from_slice(get_bytes(memory, start, size.min(MAX_BYTES - bytes.len() as u32) as usize)?);
    }
    Ok(bytes)
}
