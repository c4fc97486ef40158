"""Makes Hermes's modules on demand.

What does not exist is merely not found, and a name that is gone raises
AttributeError. Python itself then raises the ImportError, so its class, text
and attributes are those that a plugin would meet on a real Hermes.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader

TYPE_CHECKING = False  # typing is slow to import
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

# Our implementations, laid out as in Hermes. It is not on the search path.
_TREE = os.path.join(os.path.dirname(__file__), "hermes-tree")


class Finder:
    """Finds the modules that have a line in the table."""

    def __init__(self, table: bytes) -> None:
        self._table = table

    def row(self, module: str) -> list[str] | None:
        """Return the kind, gone names, present names and forwards of a module, if it exists."""
        key = b"\n" + module.encode(errors="replace") + b"\t"
        start = self._table.find(key)
        if start < 0:
            return None
        start += len(key)
        return self._table[start : self._table.index(b"\n", start)].decode().split("\t")

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # A manifest may hold moves within the standard library, which needs no stand-in.
        if fullname.partition(".")[0] in getattr(sys, "stdlib_module_names", ()):
            return None
        row = self.row(fullname)
        if row is None:
            return None
        loader = _Loader(self, fullname, *row)
        spec = ModuleSpec(fullname, loader, origin=loader.path, is_package=row[0] != "module")
        spec.has_location = True
        return spec


class _Loader(SourceFileLoader):
    """Fills one module with our implementation, if there is one, and with placeholders."""

    def __init__(self, finder: Finder, name: str, kind: str, gone: str, present: str, forwards: str) -> None:
        stem = os.path.join(_TREE, *name.split("."))
        super().__init__(name, stem + ".py" if kind == "module" else os.path.join(stem, "__init__.py"))
        self._finder = finder
        self._closed = kind == "closed"
        self._gone = gone.split()
        self._present = present.split()
        self._forwards = {entry.partition(",")[0]: entry for entry in forwards.split()}

    def exec_module(self, module: ModuleType) -> None:
        if os.path.exists(self.path):
            # It runs in a namespace of its own, because it may need a name, such as Any, that is gone for plugins.
            namespace = dict(vars(module))
            exec(self.get_code(self.name) or "", namespace)
            vars(module).update((name, value) for name, value in namespace.items() if name not in self._gone)

        def missing(name: str) -> object:
            entry = self._forwards.get(name) or (self._may_have(name) and self._forwards.get("*"))
            if entry:
                from hermes_standin.layer import serve

                return vars(module).setdefault(name, serve(self.name, name, entry))
            if not self._may_have(name):
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            from hermes_standin.placeholder import make

            return vars(module).setdefault(name, make(f"{self.name}.{name}"))

        vars(module)["__getattr__"] = missing

    def _may_have(self, name: str) -> bool:
        if name.startswith("__") or name in self._gone:
            return False
        if self._finder.row(f"{self.name}.{name}") is not None:
            return False  # "from package import module" imports it once the attribute is found missing
        return not self._closed or name in self._present
