//! The contract's `host` interface.

use wasmtime::{Linker, WasmBacktrace};

use super::guest_memory::{get_bytes, write_bytes};
use super::host_state::{CHUNK_BYTES, Caller, HostState, with_memory};
use super::options::Options;
use super::panic::convert_panic;
use crate::error::{ErrorKind, Result, format_error};

pub fn add_to_linker(linker: &mut Linker<HostState>, interface: &str) -> wasmtime::Result<()> {
    linker.func_wrap(
        interface,
        "declare-function",
        |mut caller: Caller, name, name_size, docs, docs_size, kind, volatile: u32| {
            with_memory(&mut caller, |memory, state| {
                let (name, docs) = (get_string(memory, name, name_size)?, get_string(memory, docs, docs_size)?);
                state.declarations.add_function(name, docs, kind, volatile != 0)
            })
        },
    )?;
    linker.func_wrap(
        interface,
        "declare-field",
        |mut caller: Caller, name, size, type_index, nullable, precision, scale, child_count| {
            with_memory(&mut caller, |memory, state| {
                let attributes = [type_index, nullable, precision, scale, child_count];
                state.declarations.add_field(get_string(memory, name, size)?, attributes)
            })
        },
    )?;
    linker.func_wrap(interface, "declare-state-version", |mut caller: Caller, version| {
        with_memory(&mut caller, |_, state| state.declarations.set_state_version(version))
    })?;
    linker.func_wrap(interface, "setting-size", |mut caller: Caller, kind, name, size| {
        with_memory(&mut caller, |memory, state| {
            let resource = find_resource(&state.environment.options, kind, get_string(memory, name, size)?);
            Ok(resource.map_or(-1, |contents| contents.len() as i64))
        })
    })?;
    linker.func_wrap(interface, "read-setting", |mut caller: Caller, kind, name, size, address| {
        with_memory(&mut caller, |memory, state| {
            state.check_deadline()?;
            let contents = find_resource(&state.environment.options, kind, get_string(memory, name, size)?)
                .ok_or_else(|| format_error!(InvalidModule, "it read a setting that does not exist"))?;
            write_bytes(memory, address, contents)
        })
    })?;
    linker.func_wrap(interface, "panicked", |mut caller: Caller, message, size| -> wasmtime::Result<()> {
        let message = read_message(&mut caller, message, size)?;
        let backtrace = WasmBacktrace::force_capture(&caller);
        let symbols: Vec<_> = backtrace.frames().iter().filter_map(|frame| frame.func_name()).collect();
        Err(convert_panic(&message, &symbols).into())
    })?;
    linker.func_wrap(interface, "fail", |mut caller: Caller, message, size| -> wasmtime::Result<()> {
        Err(ErrorKind::Function.with_message(read_message(&mut caller, message, size)?).into())
    })?;
    linker.func_wrap(interface, "print", |mut caller: Caller, line, size| {
        with_memory(&mut caller, |memory, state| get_string(memory, line, size).map(|it| state.environment.print(it)))
    })?;
    linker.func_wrap(interface, "random", |mut caller: Caller, address, size| {
        with_memory(&mut caller, |memory, state| state.fill_random(memory, address, size))
    })?;
    linker.func_wrap(interface, "sha256-compress", |mut caller: Caller, digest, blocks, block_count| {
        with_memory(&mut caller, |memory, state| compress_sha256(memory, state, digest, blocks, block_count))
    })?;
    Ok(())
}

/// A WIT string, which is not yet validated as UTF-8.
fn get_string(memory: &[u8], address: u32, size: u32) -> Result<&[u8]> {
    get_bytes(memory, address, size as usize)
}

fn read_message(caller: &mut Caller, address: u32, size: u32) -> wasmtime::Result<String> {
    with_memory(caller, |memory, state| Ok(state.environment.redact_and_truncate(get_string(memory, address, size)?)))
}

fn find_resource<'a>(options: &'a Options, kind: u32, name: &[u8]) -> Option<&'a [u8]> {
    let name = str::from_utf8(&name[..name.len().min(CHUNK_BYTES)]).ok()?;
    match kind {
        0 => options.config.get(name).map(String::as_bytes),
        _ => options.files.get(name).map(Vec::as_slice),
    }
}

fn compress_sha256(memory: &mut [u8], state: &mut HostState, digest: u32, blocks: u32, block_count: u32) -> Result<()> {
    let mut words: [u32; 8] = bytemuck::pod_read_unaligned(get_bytes(memory, digest, 32)?);
    state.for_each_chunk(get_bytes(memory, blocks, block_count as usize * 64)?.chunks(CHUNK_BYTES), |chunk| {
        sha2::block_api::compress256(&mut words, chunk.as_chunks().0);
        Ok(())
    })?;
    write_bytes(memory, digest, bytemuck::bytes_of(&words))
}
