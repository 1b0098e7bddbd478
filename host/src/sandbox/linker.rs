use semver::Version;
use wasmtime::{Engine, ExternType, InstancePre, Linker, Module};

use super::contract::HOST_INTERFACE;
use super::host_state::HostState;
use super::snapshot_layout::SnapshotLayout;
use super::{imports, wasi};
use crate::error::{ErrorKind, Result, format_error};

/// A compiled core module whose imports are resolved.
pub struct LinkedModule {
    pub contract_version: Version,
    pub(super) instance_pre: InstancePre<HostState>,
    pub(super) snapshot_layout: SnapshotLayout,
}

impl LinkedModule {
    pub fn compile(engine: &Engine, core: &[u8], contract_version: Version) -> Result<Self> {
        let compile = || -> wasmtime::Result<Self> {
            let (core, snapshot_layout) = SnapshotLayout::export_mutable_globals(core)?;
            Ok(Self { contract_version, instance_pre: link_imports(&Module::new(engine, core)?)?, snapshot_layout })
        };
        compile().map_err(|error| ErrorKind::InvalidModule.with_message(error))
    }

    pub fn list_imports(&self) -> Vec<String> {
        self.instance_pre.module().imports().map(|import| format!("{}#{}", import.module(), import.name())).collect()
    }
}

/// An import that the sandbox does not provide fails only if it is called.
fn link_imports(module: &Module) -> wasmtime::Result<InstancePre<HostState>> {
    let mut linker = Linker::new(module.engine());
    linker.allow_shadowing(true);
    for import in module.imports() {
        let name = format!("{}#{}", import.module(), import.name());
        let ExternType::Func(signature) = import.ty() else {
            wasmtime::bail!("it imports {name:?}, which is not a function");
        };
        linker.func_new(import.module(), import.name(), signature, move |_, _, _| {
            Err(format_error!(Trap, "it called {name:?}, which the sandbox does not offer").into())
        })?;
    }
    if let Some(import) = module.imports().find(|import| import.module().starts_with(HOST_INTERFACE)) {
        imports::add_to_linker(&mut linker, import.module())?;
    }
    wasi::add_to_linker(&mut linker)?;
    linker.instantiate_pre(module).map_err(|error| error.context("its imports do not match the contract"))
}
