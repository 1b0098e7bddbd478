//! The contract's `guest` interface, on one instance.

use std::mem;
use std::sync::Arc;

use corosensei::stack::DefaultStack;
use wasmtime::{Global, Memory, Store, Trap, TypedFunc, UpdateDeadline, WasmParams, WasmResults};

use super::contract::GUEST_INTERFACE;
use super::deadline::Canceller;
use super::engine::GUEST_STACK_BYTES;
use super::environment::Environment;
use super::guest_memory::write_bytes;
use super::host_state::HostState;
use super::linker::LinkedModule;
use crate::error::{Error, ErrorKind, Result, format_error};
use crate::types::field::Field;
use crate::types::function::Function;

/// For the host's own frames, above and below a guest's.
const HOST_STACK_BYTES: usize = 512 << 10;

/// The name's address and size, then the rest of the contract's `field`.
type FlatField = (u32, u32, u32, u32, u32, u32, u32);

/// After any error an instance must be dropped, unless a snapshot is restored.
pub struct Instance {
    pub(super) store_with_stack: StoreWithStack,
    pub(super) globals: Vec<Global>,
    pub(super) mutable_memory_start: usize,
    memory: Memory,
    describe: TypedFunc<(), ()>,
    allocate: TypedFunc<(u32, u32, u32, u32), u32>,
    bind_field: TypedFunc<FlatField, ()>,
    open: TypedFunc<(u32, u64), u32>,
    reserve: TypedFunc<(u32, u32, u32), u32>,
    run: TypedFunc<(u32, u32, u32), u32>,
    close: TypedFunc<u32, ()>,
}

/// Runs guest code on a stack of its own. On the caller's, which may be nearly full, a guest's recursion could reach
/// the guard page before wasmtime's limit, and that kills a JVM.
pub(super) struct StoreWithStack {
    pub store: Store<HostState>,
    stack: DefaultStack,
}

impl StoreWithStack {
    #[inline]
    fn enter<T>(&mut self, action: impl Fn(&mut Store<HostState>) -> wasmtime::Result<T>) -> Result<T> {
        self.store.data_mut().deadline.begin_call();
        // Only one pointer crosses: copying freshly written arguments to the other stack stalls the processor.
        let closure = &mut || action(&mut self.store);
        corosensei::on_stack(&mut self.stack, closure).map_err(convert_trap)
    }

    #[inline]
    fn call<P: WasmParams + Copy, R: WasmResults>(&mut self, function: &TypedFunc<P, R>, arguments: P) -> Result<R> {
        self.enter(|store| function.call(store, arguments))
    }

    fn get_export<P: WasmParams, R: WasmResults>(
        &mut self,
        core: wasmtime::Instance,
        name: &str,
    ) -> Result<TypedFunc<P, R>> {
        core.get_typed_func(&mut self.store, name)
            .map_err(|error| format_error!(InvalidModule, "its export `{name}` does not match the contract: {error:#}"))
    }
}

impl Instance {
    pub fn new(module: &LinkedModule, environment: Arc<Environment>, canceller: Canceller) -> Result<Self> {
        environment.reserve_files()?;
        let mut store = Store::new(module.instance_pre.module().engine(), HostState::new(environment, canceller));
        store.limiter(|state| &mut state.reservation);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|mut store| {
            store.data_mut().check_deadline()?;
            Ok(UpdateDeadline::Continue(1))
        });
        let mut store_with_stack =
            StoreWithStack { store, stack: DefaultStack::new(GUEST_STACK_BYTES + HOST_STACK_BYTES)? };
        let core =
            store_with_stack.enter(|store| module.instance_pre.instantiate(store)).map_err(add_address_space_hint)?;

        let memory = core.get_memory(&mut store_with_stack.store, "memory");
        let memory = memory.ok_or_else(|| format_error!(InvalidModule, "it exports no memory"))?;
        store_with_stack.store.data_mut().memory = Some(memory);
        if let Ok(initialize) = store_with_stack.get_export::<(), ()>(core, "_initialize") {
            store_with_stack.call(&initialize, ())?;
        }
        let layout = &module.snapshot_layout;
        let qualify = |name| format!("{GUEST_INTERFACE}{}#{name}", module.contract_version);
        Ok(Self {
            globals: layout
                .global_names
                .iter()
                .filter_map(|name| core.get_global(&mut store_with_stack.store, name))
                .collect(),
            mutable_memory_start: layout.memory_start,
            describe: store_with_stack.get_export(core, &qualify("describe"))?,
            allocate: store_with_stack.get_export(core, "cabi_realloc")?,
            bind_field: store_with_stack.get_export(core, &qualify("bind-field"))?,
            open: store_with_stack.get_export(core, &qualify("open"))?,
            reserve: store_with_stack.get_export(core, &qualify("reserve"))?,
            run: store_with_stack.get_export(core, &qualify("run"))?,
            close: store_with_stack.get_export(core, &qualify("close"))?,
            memory,
            store_with_stack,
        })
    }

    #[inline]
    pub fn memory(&self) -> &[u8] {
        self.memory.data(&self.store_with_stack.store)
    }

    pub fn memory_mut(&mut self) -> &mut [u8] {
        self.memory.data_mut(&mut self.store_with_stack.store)
    }

    pub fn set_canceller(&mut self, canceller: Canceller) {
        self.store_with_stack.store.data_mut().deadline.canceller = canceller;
    }

    pub fn set_speculative(&mut self, is_speculative: bool) {
        self.store_with_stack.store.data_mut().deadline.is_speculative = is_speculative;
    }

    /// Limits all further calls together to two epochs, for when nobody can cancel them any more.
    pub fn set_shutdown_deadline(&mut self) {
        let canceller = Canceller::default();
        canceller.cancel();
        self.set_canceller(canceller);
        self.store_with_stack.store.set_epoch_deadline(2);
    }

    pub fn describe(mut self) -> Result<Vec<Function>> {
        self.store_with_stack.call(&self.describe, ())?;
        let state = self.store_with_stack.store.data_mut();
        mem::take(&mut state.declarations).finish(&state.environment.options.limits)
    }

    /// Opens a call site and returns its handle. `fields` are the arguments, then the result.
    pub fn open<'a>(
        &mut self,
        function_index: u32,
        fields: impl Iterator<Item = &'a Field>,
        constant_mask: u64,
    ) -> Result<u32> {
        for Field { name, type_id, nullable, precision, scale, children, .. } in fields.flat_map(Field::flatten) {
            let size = name.len() as u32;
            let address = self.store_with_stack.call(&self.allocate, (0, 0, 1, size))?;
            write_bytes(self.memory_mut(), address, name.as_bytes())?;
            let [nullable, precision, scale] = [u8::from(*nullable), *precision, *scale].map(u32::from);
            let field = (address, size, *type_id as u32, nullable, precision, scale, children.len() as u32);
            self.store_with_stack.call(&self.bind_field, field)?;
        }
        self.store_with_stack.call(&self.open, (function_index, constant_mask))
    }

    /// Returns the address of the resized input buffer.
    pub fn reserve(&mut self, handle: u32, buffer_index: u32, size: u32) -> Result<u32> {
        self.store_with_stack.call(&self.reserve, (handle, buffer_index, size))
    }

    /// Returns the address of the result descriptor.
    #[inline]
    pub fn run(&mut self, handle: u32, operation: u32, row_count: u32) -> Result<u32> {
        self.store_with_stack.enter(|store| self.run.call(store, (handle, operation, row_count)))
    }

    pub fn close(&mut self, handle: u32) -> Result<()> {
        self.store_with_stack.call(&self.close, handle)
    }
}

#[cold]
fn convert_trap(error: wasmtime::Error) -> Error {
    match error.downcast_ref::<Trap>() {
        Some(Trap::StackOverflow) => format_error!(Trap, "it overflowed its stack; check for unbounded recursion"),
        // Rust keeps locals on a shadow stack, at the start of its memory.
        Some(Trap::MemoryOutOfBounds) => {
            format_error!(Trap, "it made an out-of-bounds memory access, or overflowed its stack")
        }
        Some(trap) => ErrorKind::Trap.with_message(trap),
        None => error.downcast().unwrap_or_else(|other| ErrorKind::Internal.with_message(other)),
    }
}

fn add_address_space_hint(error: Error) -> Error {
    if error.to_string().contains("mmap failed") {
        return error.with_context("an instance reserves 4 GiB of address space (not of memory); raise `ulimit -v`");
    }
    error
}
