//! Checks that bytes are a component of the contract's world, and finds the core module that implements it.

use semver::Version;
use wasmparser::{Parser, Payload, Validator};

use crate::error::{ErrorKind, Result, bail, ensure, format_error};
use crate::sandbox::contract::{CONTRACT_VERSION, GUEST_INTERFACE};

/// Returns the core module, and the version of the contract that it was built for.
pub fn find_core_module(bytes: &[u8]) -> Result<(&[u8], Version)> {
    ensure!(
        !Parser::is_core_wasm(bytes),
        InvalidModule,
        "it is a core WebAssembly module, not a component; build it with `sparkwasm build`"
    );
    ensure!(Parser::is_component(bytes), InvalidModule, "it is not WebAssembly");
    let Component { exports, implementations } =
        Component::parse(bytes).map_err(|error| format_error!(InvalidModule, "it is cut short or damaged: {error}"))?;

    // A file that ends between two sections is well formed, and exports come last.
    ensure!(!exports.is_empty(), InvalidModule, "it exports nothing; it may be cut short");
    let Some(version) = exports.iter().find_map(|name| name.strip_prefix(GUEST_INTERFACE)) else {
        bail!(InvalidModule, "it is a component of another world: it exports {exports:?}, not sparkwasm:udf/guest");
    };
    let version = Version::parse(version).map_err(|error| ErrorKind::InvalidModule.with_message(error))?;
    let host_version = CONTRACT_VERSION;
    ensure!(
        version.major == host_version.major && (..=host_version.minor).contains(&version.minor),
        InvalidModule,
        "it is built for version {version} of the sparkwasm contract, but this host has {host_version}; \
         upgrade sparkwasm, or rebuild the module with this release"
    );
    match implementations[..] {
        [core] => Ok((core, version)),
        _ => {
            bail!(InvalidModule, "its functions must all be in one core module; a composed component cannot be called")
        }
    }
}

#[derive(Default)]
struct Component<'a> {
    exports: Vec<&'a str>,
    /// The outermost core modules that export the guest interface.
    implementations: Vec<&'a [u8]>,
}

impl<'a> Component<'a> {
    fn parse(bytes: &'a [u8]) -> wasmparser::Result<Self> {
        let mut component = Self::default();
        let mut validator = Validator::new();
        let mut depth = 0;
        let mut module = None;
        for payload in Parser::new(0).parse_all(bytes) {
            let payload = payload?;
            // Function bodies are left to the compiler, which validates those that can run.
            validator.payload(&payload)?;
            match payload {
                Payload::Version { .. } => depth += 1,
                Payload::End(_) => (depth, module) = (depth - 1, None),
                Payload::ModuleSection { unchecked_range: range, .. } if depth == 1 => {
                    module = bytes.get(range.start as usize..range.end as usize);
                }
                Payload::ExportSection(exports) => {
                    let mut exports = exports.into_iter().flatten();
                    if exports.any(|export| export.name.starts_with(GUEST_INTERFACE)) {
                        component.implementations.extend(module);
                    }
                }
                Payload::ComponentExportSection(exports) if depth == 1 => {
                    component.exports.extend(exports.into_iter().flatten().map(|export| export.name.name));
                }
                _ => {}
            }
        }
        Ok(component)
    }
}
