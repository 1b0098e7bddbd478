use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::error::Result;
use crate::sandbox::deadline::Canceller;
use crate::sandbox::environment::Environment;
use crate::sandbox::instance::Instance;
use crate::sandbox::limits::Limits;
use crate::sandbox::linker::LinkedModule;
use crate::sandbox::memory_pool::MemoryPool;
use crate::sandbox::options::Options;
use crate::types::function::Function;

/// A compiled module with its options. Instances are reused within a registration, never across.
pub struct Registration {
    name: String,
    sha256: String,
    module: Arc<LinkedModule>,
    pub(crate) environment: Arc<Environment>,
}

#[derive(Serialize)]
pub struct Description {
    pub name: String,
    pub sha256: String,
    /// The name and short hash, as plans, logs and errors show them.
    pub label: String,
    /// Equal for registrations that give the same results: those of one module, config, files and limits.
    pub fingerprint: String,
    pub contract: String,
    pub imports: Vec<String>,
    pub functions: Vec<Function>,
}

impl Registration {
    pub(crate) fn new(
        name: &str,
        sha256: String,
        module: Arc<LinkedModule>,
        options: Options,
        memory_pool: Arc<MemoryPool>,
    ) -> Self {
        let environment = Environment::new(format!("{name}@{}", &sha256[..8]), options, memory_pool);
        Self { name: name.into(), sha256, module, environment: Arc::new(environment) }
    }

    pub fn get_files(&self) -> &BTreeMap<String, Vec<u8>> {
        &self.environment.options.files
    }

    #[inline]
    pub(crate) fn limits(&self) -> &Limits {
        &self.environment.options.limits
    }

    pub(crate) fn instantiate(&self, canceller: Canceller) -> Result<Instance> {
        Instance::new(&self.module, self.environment.clone(), canceller)
    }

    pub(crate) fn describe(&self) -> Result<Description> {
        let functions = self.instantiate(Canceller::default()).and_then(Instance::describe);
        Ok(Description {
            name: self.name.clone(),
            sha256: self.sha256.clone(),
            label: self.environment.label.clone(),
            fingerprint: self.compute_fingerprint(),
            contract: self.module.contract_version.to_string(),
            imports: self.module.list_imports(),
            functions: functions.map_err(|error| error.with_module_context(&self.name))?,
        })
    }

    fn compute_fingerprint(&self) -> String {
        let Options { config, secret_names, files, limits, .. } = &self.environment.options;
        let files: Vec<_> = files.iter().map(|(name, contents)| (name, Sha256::digest(contents))).collect();
        hex::encode(Sha256::digest(format!("{:?}", (&self.sha256, config, secret_names, files, limits))))
    }
}
