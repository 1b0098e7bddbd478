use std::collections::BTreeMap;

use super::limits::{Limit, Limits, Settings};
use crate::error::{Result, bail, ensure};

/// What a module is loaded with.
#[derive(Clone, Default)]
pub struct Options {
    /// The hash that the module must have, in lower case.
    pub sha256: Option<String>,
    pub config: BTreeMap<String, String>,
    /// Names in `config` that the caller knows to be secrets, besides those that look like one.
    pub secret_names: Vec<String>,
    pub files: BTreeMap<String, Vec<u8>>,
    pub limits: Limits,
}

impl Options {
    /// Parses `sha256`, `config.NAME` and the limits. The caller adds the files, since only it can fetch them.
    ///
    /// Limits that are not `requested` come from the `session`'s settings, and none may exceed the `ceilings`.
    pub fn parse(requested: &Settings, session: &Settings, ceilings: &Settings) -> Result<Self> {
        let mut options = Self::default();
        let mut limits = session.clone();
        let limit_names = Limit::ALL.map(Limit::name);
        for (key, value) in requested {
            if let Some(name) = key.strip_prefix("config.") {
                options.config.insert(name.into(), value.clone());
            } else if key.eq_ignore_ascii_case("sha256") {
                let hash = value.trim().to_lowercase();
                let is_valid = hash.len() == 64 && hex::decode(&hash).is_ok();
                ensure!(is_valid, InvalidArgument, "`sha256` takes 64 hexadecimal digits");
                options.sha256 = Some(hash);
            } else if let Some(&name) = limit_names.iter().find(|it| it.eq_ignore_ascii_case(&key.replace('_', ""))) {
                limits.insert(name.into(), value.clone());
            } else {
                let names = format!("prefix, functions, sha256, config, files, {}", limit_names.join(", "));
                bail!(InvalidArgument, "there is no option {key:?}, only {names}");
            }
        }
        options.limits = Limits::new(&limits, ceilings)?;
        Ok(options)
    }

    pub(crate) fn get_files_size(&self) -> u64 {
        self.files.values().map(|file| file.len() as u64).sum()
    }
}
