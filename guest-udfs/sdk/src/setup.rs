//! State that is built once for each instance.

use std::collections::HashMap;

use crate::abi::{self, ResourceKind};
use crate::error::{Error, Result};

/// The `config` values and `files` that a module was registered with.
///
/// A unit test constructs its own:
///
/// ```
/// let setup = sparkwasm::Setup::new().with_config("key", "secret");
/// assert_eq!(setup.config("key").unwrap(), "secret");
/// assert!(setup.file("words").is_err());
/// ```
#[derive(Default)]
pub struct Setup {
    reads_from_host: bool,
    config: HashMap<String, Vec<u8>>,
    files: HashMap<String, Vec<u8>>,
}

impl Setup {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with_config(mut self, name: &str, value: &str) -> Self {
        self.config.insert(name.into(), value.into());
        self
    }

    pub fn with_file(mut self, name: &str, contents: impl Into<Vec<u8>>) -> Self {
        self.files.insert(name.into(), contents.into());
        self
    }

    /// Returns the config value `name`, or an error that tells the user to set it.
    pub fn config(&self, name: &str) -> Result<String> {
        let create_missing_error = || Error::new(format_args!("the module needs `{name}` in its `config`"));
        let bytes = self.find_resource(ResourceKind::Config, &self.config, name).ok_or_else(create_missing_error)?;
        String::from_utf8(bytes).map_err(Error::new)
    }

    /// Returns the contents of the file `name`, or an error that tells the user to provide it.
    pub fn file(&self, name: &str) -> Result<Vec<u8>> {
        let create_missing_error = || Error::new(format_args!("the module needs `{name}` in its `files`"));
        self.find_resource(ResourceKind::File, &self.files, name).ok_or_else(create_missing_error)
    }

    fn find_resource(
        &self,
        kind: ResourceKind,
        test_resources: &HashMap<String, Vec<u8>>,
        name: &str,
    ) -> Option<Vec<u8>> {
        if self.reads_from_host { abi::read_resource(kind, name) } else { test_resources.get(name).cloned() }
    }
}

#[diagnostic::on_unimplemented(
    message = "no #[init] function builds the state `{Self}`",
    note = "add `#[sparkwasm::init] fn build(setup: &sparkwasm::Setup) -> anyhow::Result<{Self}>`"
)]
pub trait State: 'static {
    /// Returns the instance's state, which is built on first use.
    fn get() -> &'static Self;
}

/// Leaks the state, because it lives as long as the instance.
pub fn build_state<T>(init: impl FnOnce(&Setup) -> Result<T>) -> &'static T {
    match init(&Setup { reads_from_host: true, ..Setup::default() }) {
        Ok(state) => Box::leak(Box::new(state)),
        Err(error) => abi::fail(&error),
    }
}
