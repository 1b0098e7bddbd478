//! The JVM's one runtime. It starts on first use, and again after a shutdown.

use std::sync::{Arc, Mutex, PoisonError};

use sparkwasm_host::{Result, Runtime, TrapHandling};

static RUNTIME: Mutex<Option<Arc<Runtime>>> = Mutex::new(None);

pub fn get_or_start() -> Result<Arc<Runtime>> {
    let mut current = RUNTIME.lock().unwrap_or_else(PoisonError::into_inner);
    match &*current {
        Some(runtime) => Ok(runtime.clone()),
        None => Ok(current.insert(Arc::new(Runtime::new(TrapHandling::Signals)?)).clone()),
    }
}

pub fn shutdown() {
    let runtime = RUNTIME.lock().unwrap_or_else(PoisonError::into_inner).take();
    drop(runtime);
}
