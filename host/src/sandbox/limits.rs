//! The limits on what a module may use.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::time::Duration;

use crate::error::{Error, ErrorKind, Result, ensure, format_error};

/// Values as users wrote them, by name.
pub type Settings = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    ModuleSize,
    FilesSize,
    CompileTimeout,
    Memory,
    ExecutorMemory,
    Timeout,
    ResultSize,
    Nesting,
    LogRate,
}

#[derive(Clone, Copy)]
enum Unit {
    Bytes,
    Milliseconds,
    Count,
}

struct Definition {
    name: &'static str,
    unit: Unit,
    default: u64,
    /// The largest value that the host supports.
    maximum: u64,
}

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

impl Limit {
    pub const ALL: [Self; 9] = [
        Self::ModuleSize,
        Self::FilesSize,
        Self::CompileTimeout,
        Self::Memory,
        Self::ExecutorMemory,
        Self::Timeout,
        Self::ResultSize,
        Self::Nesting,
        Self::LogRate,
    ];

    const fn get_definition(self) -> Definition {
        let (name, unit, default, maximum) = match self {
            Self::ModuleSize => ("moduleSize", Unit::Bytes, 64 * MIB, GIB),
            Self::FilesSize => ("filesSize", Unit::Bytes, 256 * MIB, GIB),
            Self::CompileTimeout => ("compileTimeout", Unit::Milliseconds, 120_000, u64::MAX),
            Self::Memory => ("memory", Unit::Bytes, 512 * MIB, 4 * GIB),
            Self::ExecutorMemory => ("executorMemory", Unit::Bytes, 4 * GIB, u64::MAX),
            Self::Timeout => ("timeout", Unit::Milliseconds, 60_000, u64::MAX),
            Self::ResultSize => ("resultSize", Unit::Bytes, 64 * MIB, GIB),
            Self::Nesting => ("nesting", Unit::Count, 32, 50),
            Self::LogRate => ("logRate", Unit::Count, 100, u64::MAX),
        };
        Definition { name, unit, default, maximum }
    }

    /// The option's name. As a Spark setting it follows `spark.sparkwasm.`.
    pub const fn name(self) -> &'static str {
        self.get_definition().name
    }

    pub(crate) fn parse(self, text: &str) -> Result<u64> {
        let Definition { name, unit, maximum, .. } = self.get_definition();
        let normalized = text.trim().to_lowercase();
        let (value, example) = match unit {
            Unit::Bytes => (parse_size::Config::new().with_binary().parse_size(&normalized).ok(), "256m"),
            Unit::Milliseconds => {
                (humantime::parse_duration(&normalized).ok().and_then(|time| time.as_millis().try_into().ok()), "60s")
            }
            Unit::Count => (normalized.parse().ok(), "10"),
        };
        let value = value.ok_or_else(|| {
            format_error!(InvalidArgument, "`{name}` is {text:?}, but takes a value such as \"{example}\"")
        })?;
        ensure!(
            value <= maximum,
            InvalidArgument,
            "`{name}` is {text:?}, but can be at most {}",
            self.format_value(maximum)
        );
        Ok(value)
    }

    fn format_value(self, amount: u64) -> String {
        match self.get_definition().unit {
            Unit::Bytes if amount >= MIB => format!("{} MiB", amount.div_ceil(MIB)),
            Unit::Bytes => format!("{amount} bytes"),
            Unit::Milliseconds => humantime::format_duration(Duration::from_millis(amount)).to_string(),
            Unit::Count => amount.to_string(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits([u64; Limit::ALL.len()]);

impl Default for Limits {
    fn default() -> Self {
        Self(Limit::ALL.map(|limit| limit.get_definition().default))
    }
}

impl Limits {
    /// A ceiling, which an operator sets, replaces the default and cannot be raised by a request.
    pub fn new(requested: &Settings, ceilings: &Settings) -> Result<Self> {
        let mut limits = Self::default();
        for limit in Limit::ALL {
            let parse = |settings: &Settings| settings.get(limit.name()).map(|text| limit.parse(text));
            let (requested_value, ceiling) = (parse(requested).transpose()?, parse(ceilings).transpose()?);
            if let (Some(requested_value), Some(ceiling)) = (requested_value, ceiling) {
                ensure!(
                    requested_value <= ceiling,
                    InvalidArgument,
                    "`{name}` cannot be raised to {}: the cluster was started with spark.sparkwasm.{name} at {}",
                    limit.format_value(requested_value),
                    limit.format_value(ceiling),
                    name = limit.name(),
                );
            }
            limits.0[limit as usize] = requested_value.or(ceiling).unwrap_or(limits.get(limit));
        }
        Ok(limits)
    }

    #[inline]
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    pub fn get_duration(&self, limit: Limit) -> Duration {
        Duration::from_millis(self.get(limit))
    }

    /// Lets a caller reject a module by its size, before reading it.
    pub fn check_size_limits(&self, module_size: u64, files_size: u64) -> Result<()> {
        self.check(Limit::ModuleSize, module_size, "it takes")?;
        self.check(Limit::FilesSize, files_size, "its files take")
    }

    /// `subject` begins the error's sentence, and the amount follows it: "the result takes".
    #[inline]
    pub fn check(&self, limit: Limit, amount: u64, subject: &str) -> Result<()> {
        if amount <= self.get(limit) {
            return Ok(());
        }
        Err(self.create_exceeded_error(limit, format_args!("{subject} {}", limit.format_value(amount))))
    }

    #[cold]
    pub(crate) fn create_exceeded_error(&self, limit: Limit, description: impl Display) -> Error {
        let kind = if limit == Limit::Timeout { ErrorKind::CallTimeout } else { ErrorKind::LimitExceeded };
        let (value, name) = (limit.format_value(self.get(limit)), limit.name());
        kind.with_message(format_args!("{description}, past the limit of {value} (spark.sparkwasm.{name})"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_settings(pairs: &[(&str, &str)]) -> Settings {
        pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect()
    }

    #[test]
    fn sizes_and_durations_are_parsed_in_every_notation() {
        for text in ["256m", "256M", " 256 MB ", "256MiB", "0.25g", "268435456"] {
            let limits = Limits::new(&create_settings(&[("memory", text)]), &create_settings(&[])).unwrap();
            assert_eq!(limits.get(Limit::Memory), 256 << 20, "{text}");
        }
        for text in ["120s", "2min", "2 Minutes", "120000ms"] {
            let limits = Limits::new(&create_settings(&[("timeout", text)]), &create_settings(&[])).unwrap();
            assert_eq!(limits.get_duration(Limit::Timeout), Duration::from_secs(120), "{text}");
        }
    }

    #[test]
    fn a_ceiling_is_the_default_and_can_only_be_lowered() {
        let ceilings = create_settings(&[("memory", "1g")]);
        let get_memory =
            |pairs| Limits::new(&create_settings(pairs), &ceilings).map(|limits| limits.get(Limit::Memory));
        assert_eq!(get_memory(&[]).unwrap(), 1 << 30);
        assert_eq!(get_memory(&[("memory", "1m")]).unwrap(), 1 << 20);
        assert!(
            get_memory(&[("memory", "2g")]).unwrap_err().to_string().contains("spark.sparkwasm.memory at 1024 MiB")
        );
    }
}
