from collections.abc import Sequence
from typing import Literal

class Error(Exception): ...

class Array:
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...

class Registration:
    def __init__(
        self,
        name: str,
        component: bytes,
        options: dict[str, str],
        session: dict[str, str],
        ceilings: dict[str, str],
        files: dict[str, bytes],
    ) -> None: ...
    def describe(self) -> str: ...
    def call(
        self,
        function: str,
        alias: str,
        on_failure: Literal["raise", "null", "report"],
        arguments: Sequence[tuple[object, bool]],
    ) -> Array: ...

def admit(options: dict[str, str], module_size: int, files_size: int) -> None: ...
def componentize(core: bytes) -> bytes: ...
def empty_array(field: str) -> Array: ...
def resolve(overloads: str, request: str) -> str: ...
