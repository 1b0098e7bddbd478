//! Wraps the core module that cargo links as a component.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use sparkwasm_host::{GUEST_INTERFACE, HOST_INTERFACE};
use wasm_encoder::{CodeSection, ExportKind, ExportSection, FunctionSection, TypeSection};
use wasmparser::types::EntityType;
use wasmparser::{FuncType, Validator};
use wit_component::ComponentEncoder;

use super::hasher_keys::make_hasher_keys_constant;

/// Imports from outside the contract, such as wasm-bindgen's, are implemented as traps.
pub fn componentize(core: &[u8]) -> Result<Vec<u8>> {
    let types = Validator::new().validate_all(core)?;
    let types = types.as_ref();
    ensure!(
        types.core_exports().into_iter().flatten().any(|(name, _)| name.starts_with(GUEST_INTERFACE)),
        "the crate exports no sparkwasm function; mark one with #[sparkwasm::udf]"
    );
    let mut unknown_imports = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (module, name, import) in types.core_imports().into_iter().flatten() {
        if let EntityType::Func(id) = import
            && !module.starts_with(HOST_INTERFACE)
        {
            unknown_imports.entry(module).or_default().insert(name, types[id].unwrap_func());
        }
    }
    let mut encoder = ComponentEncoder::default();
    encoder.validate(true).module(&make_hasher_keys_constant(core)?)?;
    for (module, functions) in unknown_imports {
        encoder.adapter(module, &create_trap_adapter(&functions)?)?;
    }
    encoder.encode()
}

fn create_trap_adapter(functions: &BTreeMap<&str, &FuncType>) -> Result<Vec<u8>> {
    let (mut types, mut declarations) = (TypeSection::new(), FunctionSection::new());
    let (mut exports, mut code) = (ExportSection::new(), CodeSection::new());
    for (index, (name, &signature)) in (0..).zip(functions) {
        types.ty().func_type(&signature.clone().try_into()?);
        declarations.function(index);
        exports.export(name, ExportKind::Func, index);
        let mut body = wasm_encoder::Function::new([]);
        body.instructions().unreachable().end();
        code.function(&body);
    }
    let mut module = wasm_encoder::Module::new();
    module.section(&types).section(&declarations).section(&exports).section(&code);
    Ok(module.finish())
}
