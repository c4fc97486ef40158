"""Serves the names that have moved, and warns once about each."""

from __future__ import annotations

import importlib
import sys
import warnings
from collections.abc import Callable, Mapping
from typing import Any

REMOVAL = "@REMOVAL@"


class CompatWarning(FutureWarning):
    """An old import path was used."""


_warned: set[str] = set()
_restored: dict[Callable[[], Mapping[str, Any]], Mapping[str, Any]] = {}


def serve(
    module: str,
    name: str,
    table: Mapping[str, tuple[str, str | None] | None],
    restore: Callable[[], Mapping[str, Any]] | None = None,
    moved_to: str | None = None,
) -> Any:
    """Return module.name from its new home, or its restored definition."""
    target = table.get(name, (moved_to or "", name))
    if target is None and restore is not None:
        if restore not in _restored:
            _restored[restore] = restore()
        value = _restored[restore][name]
        advice = "has no replacement"
    elif target is not None:
        value = _fetch(*target)
        advice = "has moved to " + (".".join(filter(None, target)))
    if f"{module}.{name}" not in _warned and name != "__all__":
        _warned.add(f"{module}.{name}")
        message = f"{module}.{name} {advice}; the old path will be removed {REMOVAL}"
        warnings.warn(message, CompatWarning, stacklevel=3)
    return value


def _fetch(module: str, name: str | None) -> Any:
    home = importlib.import_module(module)
    if name is None:
        return home
    if name == "":  # the top package, with this submodule loaded
        return sys.modules[module.partition(".")[0]]
    if name == "__all__" and not hasattr(home, name):
        return [public for public in vars(home) if not public.startswith("_")]
    if not hasattr(home, name) and hasattr(home, "__path__"):
        try:
            return importlib.import_module(f"{module}.{name}")
        except ModuleNotFoundError as error:
            if error.name != f"{module}.{name}":
                raise
    return getattr(home, name)
