"""The base class of loaded and registered modules."""

import functools
import html
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from . import _native
from .errors import Error

ErrorMode = Literal["Fail", "ReturnNull", "ReturnErrorStruct"]
Result = TypeVar("Result")

#: A structure of the host's, from its JSON.
Json = dict[str, Any]


@dataclass(frozen=True)
class Function:
    """A function with all its overloads."""

    name: str
    kind: Literal["scalar", "aggregate", "table"]
    overloads: tuple[Json, ...]

    @property
    def signatures(self) -> list[str]:
        return [self.name + overload["signature"] for overload in self.overloads]

    @property
    def is_volatile(self) -> bool:
        return any(overload["volatile"] for overload in self.overloads)

    @property
    def docs(self) -> str:
        return "\n".join(dict.fromkeys(overload["docs"] for overload in self.overloads if overload["docs"]))


@dataclass(frozen=True)
class Variant:
    """A function as `NAME`, `try_NAME` or `NAME_result`."""

    function: Function
    error_mode: ErrorMode
    #: With the prefix that it was listed with.
    name: str


def list_variants(functions: Sequence[Function], prefix: str) -> list[Variant]:
    by_name = {function.name: function for function in functions}
    aliased = [{"name": it.name, "alias": prefix + it.name, "kind": it.kind} for it in functions]
    variants = json.loads(_native.list_variants(json.dumps(aliased)))
    return [Variant(by_name[it["function"]["name"]], it["errorMode"], it["name"]) for it in variants]


class Module(Generic[Result]):
    """A module's functions are its attributes, and its items: `module.initials`, `module["initials"]`."""

    def __init__(self, description: Json, selected_names: Sequence[str] | None, prefix: str) -> None:
        self._description = description
        self._prefix = prefix
        declared: dict[str, list[Json]] = {}
        for overload in description["functions"]:
            declared.setdefault(overload["name"].lower(), []).append(overload)
        for name in selected_names or ():
            if name.lower() not in declared:
                raise Error(f"module {description['label']} has no function `{name}`, only: {', '.join(declared)}")
        selected = [
            it for name, it in declared.items() if selected_names is None or name in map(str.lower, selected_names)
        ]
        self._functions = [Function(it[0]["name"], it[0]["kind"], tuple(it)) for it in selected]
        self._variants = list_variants(self._functions, prefix)
        # Each variant is also an attribute under its name without the prefix.
        prefixed = {(it.function.name, it.error_mode): it for it in self._variants}
        unprefixed = {
            it.name: prefixed.get((it.function.name, it.error_mode), it) for it in list_variants(self._functions, "")
        }
        self._variants_by_name = {it.name: it for it in self._variants} | unprefixed

    @property
    def sha256(self) -> str:
        return str(self._description["sha256"])

    def _call(self, variant: Variant, arguments: Sequence[object]) -> Result:
        raise NotImplementedError

    def _call_with_arguments(self, variant: Variant, *arguments: object) -> Result:
        return self._call(variant, arguments)

    def __getitem__(self, name: str) -> Callable[..., Result]:
        variant = self._variants_by_name[name]
        # Unlike a closure, this can be pickled if the module can.
        call = functools.partial(self._call_with_arguments, variant)
        docs = "\n".join([*variant.function.signatures, "", variant.function.docs])
        vars(call).update(__name__=name, __qualname__=name, __doc__=docs)
        return call

    def __getattr__(self, name: str) -> Callable[..., Result]:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._variants_by_name:
            names = ", ".join(function.name for function in self)
            raise AttributeError(f"module {self._description['label']} has no function `{name}`, only: {names}")
        return self[name]

    def __iter__(self) -> Iterator[Function]:
        return iter(self._functions)

    def __dir__(self) -> list[str]:
        return [*self._variants_by_name, "sha256"]

    def __repr__(self) -> str:
        return f"<sparkwasm module {self._description['label']}: {', '.join(function.name for function in self)}>"

    def _repr_html_(self) -> str:
        def format_row(tag: str, *cells: str) -> str:
            escaped = (html.escape(cell).replace("\n", "<br>") for cell in cells)
            return "<tr>" + "".join(f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in escaped) + "</tr>"

        rows = [
            format_row("td", "\n".join(self._prefix + signature for signature in it.signatures), it.kind, it.docs)
            for it in self
        ]
        caption = f"<caption>{html.escape(self._description['label'])}</caption>"
        return f"<table>{caption}{format_row('th', 'Function', 'Kind', 'Docs')}{''.join(rows)}</table>"
