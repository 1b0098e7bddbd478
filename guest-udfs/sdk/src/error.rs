use std::fmt::{self, Display};

/// An error from reading or writing a value, or from a missing config value or file.
#[derive(Clone, Debug, PartialEq, Eq)]
// Boxed so that `Result<(), Error>`, which every row returns, fits in a register.
pub struct Error(Box<Message>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Message(String);

impl Error {
    /// Stores the message of `cause`, formatted with `{:#}` so that `anyhow` includes its context.
    #[cold]
    pub fn new(cause: impl Display) -> Self {
        Self(Box::new(Message(format!("{cause:#}"))))
    }

    #[cold]
    pub(crate) fn with_context(self, label: &str, name: &str) -> Self {
        Self::new(format_args!("{label} `{name}`: {self}"))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0.0
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl std::error::Error for Error {}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;
