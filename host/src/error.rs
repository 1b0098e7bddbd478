//! The host's errors. The JNI and Python bindings map each [`ErrorKind`] to an exception class.

use std::fmt::{self, Display};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// An option, or an argument's type or value, is not acceptable.
    InvalidArgument,
    /// The module cannot be loaded, or it violated the contract.
    InvalidModule,
    /// The function, or the module's `#[init]`, returned `Err`.
    Function,
    /// The function panicked.
    Panic,
    /// The guest trapped, or called an import that the sandbox does not provide.
    Trap,
    /// One call exceeded the `timeout` limit.
    CallTimeout,
    /// Any other limit was exceeded.
    LimitExceeded,
    Cancelled,
    /// The host failed, or the operating system denied it a resource.
    Internal,
}

impl ErrorKind {
    pub const ALL: [Self; 9] = [
        Self::InvalidArgument,
        Self::InvalidModule,
        Self::Function,
        Self::Panic,
        Self::Trap,
        Self::CallTimeout,
        Self::LimitExceeded,
        Self::Cancelled,
        Self::Internal,
    ];

    #[cold]
    pub fn with_message(self, message: impl Display) -> Error {
        Error(Box::new((self, format!("{message:#}"))))
    }
}

/// A kind, and a message that is written for users. It is boxed so that a `Result` fits in registers.
#[derive(Clone, Debug)]
pub struct Error(Box<(ErrorKind, String)>);

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// Prefixes the message and keeps the kind.
    pub fn with_context(self, context: impl Display) -> Self {
        self.kind().with_message(format_args!("{context}: {self}"))
    }

    pub fn with_module_context(self, module_name: &str) -> Self {
        self.with_context(format_args!("cannot load module {module_name}"))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        ErrorKind::Internal.with_message(error)
    }
}

#[cfg(feature = "arrow")]
impl From<arrow::error::ArrowError> for Error {
    fn from(error: arrow::error::ArrowError) -> Self {
        ErrorKind::InvalidArgument.with_message(error)
    }
}

/// `format_error!(Kind, "format", ...)`
macro_rules! format_error {
    ($kind:ident, $($message:tt)+) => {
        $crate::error::ErrorKind::$kind.with_message(format_args!($($message)+))
    };
}

/// `bail!(Kind, "format", ...)`
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error::format_error!($($error)+))
    };
}

/// `ensure!(condition, Kind, "format", ...)`
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            $crate::error::bail!($($error)+)
        }
    };
}

pub(crate) use {bail, ensure, format_error};
