"""The package's exceptions. There is a subclass for each of the host's error kinds, named after it."""


class Error(Exception):
    """A module could not be built, loaded or called."""


class InvalidArgumentError(Error):
    """An option, or an argument's type or value, is not acceptable."""


class InvalidModuleError(Error):
    """The module cannot be loaded, or it violated the contract."""


class FunctionError(Error):
    """The function, or the module's `#[init]`, returned `Err`."""


class PanicError(Error):
    """The function panicked."""


class TrapError(Error):
    """The guest trapped, or called an import that the sandbox does not provide."""


class CallTimeoutError(Error):
    """One call exceeded the `timeout` limit."""


class LimitExceededError(Error):
    """A limit other than `timeout` was exceeded."""


class CancelledError(Error):
    """The call was cancelled."""


class InternalError(Error):
    """The host failed, or the operating system denied it a resource."""
