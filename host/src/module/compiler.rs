//! Compiles each component once, however many threads ask for it.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use wasmtime::Engine;

use super::component::find_core_module;
use crate::error::{ErrorKind, Result, format_error};
use crate::sandbox::limits::{Limit, Limits};
use crate::sandbox::linker::LinkedModule;

/// Enough for every module that a cluster uses at once, and a bound on what swaps leave in memory.
const MAX_CACHED_MODULES: usize = 32;

#[derive(Default)]
pub struct CompilationCache {
    /// By SHA-256, the most recently used first.
    entries: Mutex<VecDeque<(String, Arc<Compilation>)>>,
}

impl CompilationCache {
    pub fn get_or_compile(
        &self,
        engine: &Engine,
        sha256: &str,
        component: &[u8],
        limits: &Limits,
    ) -> Result<Arc<LinkedModule>> {
        let compilation = {
            let mut entries = self.entries.lock();
            let cached = entries.iter().position(|(hash, _)| hash == sha256).and_then(|index| entries.remove(index));
            let compilation = match cached {
                Some((_, compilation)) => compilation,
                None => Compilation::start(engine.clone(), component.to_vec())?,
            };
            entries.truncate(MAX_CACHED_MODULES - 1);
            entries.push_front((sha256.into(), compilation.clone()));
            compilation
        };
        let Some(result) = compilation.wait(limits) else {
            return Err(limits.create_exceeded_error(Limit::CompileTimeout, "it is still being compiled"));
        };
        // A failure may be transient, as a lack of memory is.
        result.inspect_err(|_| self.entries.lock().retain(|(_, other)| !Arc::ptr_eq(other, &compilation)))
    }
}

#[derive(Default)]
struct Compilation {
    result: Mutex<Option<Result<Arc<LinkedModule>>>>,
    finished: Condvar,
}

impl Compilation {
    /// Each compilation has its own threads: the caller can stop waiting for them, their stacks are large enough, and
    /// no idle one remains to be lost in a fork.
    fn start(engine: Engine, component: Vec<u8>) -> Result<Arc<Self>> {
        let compilation = Arc::new(Self::default());
        let shared = compilation.clone();
        let threads = rayon::ThreadPoolBuilder::new().thread_name(|_| "sparkwasm-compile".into()).stack_size(8 << 20);
        threads.build().map_err(|error| ErrorKind::Internal.with_message(error))?.spawn(move || {
            let compile = || {
                let (core, contract_version) = find_core_module(&component)?;
                LinkedModule::compile(&engine, core, contract_version).map(Arc::new)
            };
            let result = panic::catch_unwind(AssertUnwindSafe(compile));
            *shared.result.lock() =
                Some(result.unwrap_or_else(|_| Err(format_error!(Internal, "the compiler panicked"))));
            shared.finished.notify_all();
        });
        Ok(compilation)
    }

    /// `None` after `compileTimeout`.
    fn wait(&self, limits: &Limits) -> Option<Result<Arc<LinkedModule>>> {
        let mut result = self.result.lock();
        self.finished.wait_while_for(&mut result, |it| it.is_none(), limits.get_duration(Limit::CompileTimeout));
        result.clone()
    }
}
