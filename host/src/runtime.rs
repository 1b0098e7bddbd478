use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use wasmtime::Engine;

use crate::call::invoker::Invoker;
use crate::call::pool::InstancePool;
use crate::error::{Result, ensure};
use crate::module::compiler::CompilationCache;
use crate::module::registration::Registration;
use crate::sandbox::engine::{TrapHandling, create_engine};
use crate::sandbox::epoch::EpochTicker;
use crate::sandbox::memory_pool::MemoryPool;
use crate::sandbox::options::Options;

/// Owns the engine, the compiled modules, the idle instances, the memory accounting and the epoch thread.
///
/// Dropping it shuts it down. An [`Invoker`] that outlives it keeps its own instance and the epoch thread, so that its
/// guest can still be interrupted.
pub struct Runtime {
    engine: Engine,
    compilations: CompilationCache,
    instance_pool: Arc<InstancePool>,
    memory_pool: Arc<MemoryPool>,
    ticker: Mutex<Option<Arc<EpochTicker>>>,
    /// A registration lives as long as one of its instances does, whether in use or idle.
    registrations_by_id: Mutex<HashMap<String, Weak<Registration>>>,
}

impl Runtime {
    pub fn new(trap_handling: TrapHandling) -> Result<Self> {
        let instance_pool = Arc::new(InstancePool::default());
        let weak_pool = Arc::downgrade(&instance_pool);
        Ok(Self {
            engine: create_engine(trap_handling)?,
            compilations: CompilationCache::default(),
            instance_pool,
            memory_pool: Arc::new(MemoryPool::new(move || weak_pool.upgrade().is_some_and(|it| it.evict_oldest()))),
            ticker: Mutex::new(None),
            registrations_by_id: Mutex::default(),
        })
    }

    pub fn load(&self, name: &str, component: &[u8], options: Options) -> Result<Arc<Registration>> {
        let compile = || {
            options.limits.check_size_limits(component.len() as u64, options.get_files_size())?;
            let sha256 = hex::encode(Sha256::digest(component));
            if let Some(expected) = &options.sha256 {
                ensure!(
                    *expected == sha256,
                    InvalidModule,
                    "its SHA-256 is {sha256}, but `sha256` asks for {expected}"
                );
            }
            Ok((self.compilations.get_or_compile(&self.engine, &sha256, component, &options.limits)?, sha256))
        };
        let (module, sha256) = compile().map_err(|error| error.with_module_context(name))?;
        Ok(Arc::new(Registration::new(name, sha256, module, options, self.memory_pool.clone())))
    }

    /// Lets later tasks find the registration without the module's bytes. If `id` is in use, returns that registration.
    pub fn add_registration(&self, id: String, registration: Arc<Registration>) -> Arc<Registration> {
        let mut registrations = self.registrations_by_id.lock();
        registrations.retain(|_, other| other.strong_count() > 0);
        let first = registrations.get(&id).and_then(Weak::upgrade).unwrap_or(registration);
        registrations.insert(id, Arc::downgrade(&first));
        first
    }

    pub fn find_registration(&self, id: &str) -> Option<Arc<Registration>> {
        self.registrations_by_id.lock().get(id)?.upgrade()
    }

    pub fn create_invoker(&self, registration: Arc<Registration>) -> Result<Invoker> {
        Ok(Invoker::new(registration, Arc::downgrade(&self.instance_pool), self.get_or_start_ticker()?))
    }

    fn get_or_start_ticker(&self) -> Result<Arc<EpochTicker>> {
        let mut ticker = self.ticker.lock();
        if let Some(running) = ticker.as_ref().filter(|it| it.is_running()) {
            return Ok(running.clone());
        }
        // In a forked child, the parent's instances would repeat the random numbers of every other child.
        self.instance_pool.clear();
        let weak_pool = Arc::downgrade(&self.instance_pool);
        let evict_expired = move || weak_pool.upgrade().iter().for_each(|pool| pool.evict_expired());
        Ok(ticker.insert(Arc::new(EpochTicker::start(self.engine.clone(), evict_expired)?)).clone())
    }
}
