"""Spark functions in Rust, sandboxed as WebAssembly. PySpark is imported only by the functions that need it."""

from .errors import (
    CallTimeoutError,
    CancelledError,
    Error,
    FunctionError,
    InternalError,
    InvalidArgumentError,
    InvalidModuleError,
    LimitExceededError,
    PanicError,
    TrapError,
)
from .local import LocalModule, load
from .module import Function, Module
from .session import attach, configure
from .spark import SparkModule, functions, register, upload
from .values import Record

__version__ = "0.1.0"

__all__ = [
    "CallTimeoutError",
    "CancelledError",
    "Error",
    "Function",
    "FunctionError",
    "InternalError",
    "InvalidArgumentError",
    "InvalidModuleError",
    "LimitExceededError",
    "LocalModule",
    "Module",
    "PanicError",
    "Record",
    "SparkModule",
    "TrapError",
    "attach",
    "configure",
    "functions",
    "load",
    "register",
    "upload",
]
