"""Serves the names that have moved, and warns once about each."""

from __future__ import annotations

import contextlib
import importlib
import sys
import types
import warnings
from collections.abc import Callable, Mapping
from typing import Any

REMOVAL = "@REMOVAL@"


class CompatWarning(FutureWarning):
    """An old import path was used."""


# Threads agree through dict.setdefault, which is atomic. A lock that is held
# while a module is imported could deadlock with Python's own import lock.
_warned: dict[str, object] = {}
_restored: dict[object, Mapping[str, Callable[[], Any]]] = {}


def serve(
    module: str,
    name: str,
    table: Mapping[str, tuple[str, str | None] | None],
    restore: Callable[[], Mapping[str, Callable[[], Any]]] | None = None,
    moved_to: str | None = None,
) -> Any:
    """Return module.name from its new home, or its restored definition."""
    target = table.get(name, (moved_to or "", name))
    if target is None and restore is not None:
        value = _revive(restore, name)
        advice = "has no replacement"
    elif target is not None:
        value = _fetch(*target)
        advice = "has moved to " + (".".join(filter(None, target)))
    old, first = f"{module}.{name}", object()
    if name != "__all__" and _warned.setdefault(old, first) is first:
        level = 2
        while _function_at(level) == "__getattr__":
            level += 1
        message = f"{old} {advice}; the old path will be removed {REMOVAL}"
        warnings.warn(message, CompatWarning, stacklevel=level)
    return value


def _function_at(level: int) -> str:
    try:
        return sys._getframe(level).f_code.co_name
    except ValueError:
        return ""


def _revive(restore: Callable[[], Mapping[str, Callable[[], Any]]], name: str) -> Any:
    if restore not in _restored:
        getters = restore()
        for getter in getters.values():
            _rename(getter, f"{restore.__name__}.<locals>.")
        _restored.setdefault(restore, getters)
    try:
        return _restored[restore][name]()
    except NameError:  # it was defined under a condition that does not hold
        message = f"module {restore.__module__!r} has no attribute {name!r}"
        raise AttributeError(message) from None


def _rename(value: Any, prefix: str) -> None:
    """Give definitions their old qualified names, which pickle and repr use."""
    parts: list[Any] = []
    if isinstance(value, (staticmethod, classmethod)):
        parts = [value.__func__]
    elif isinstance(value, property):
        parts = [value.fget, value.fset, value.fdel]
    elif callable(value) and str(getattr(value, "__qualname__", "")).startswith(prefix):
        value.__qualname__ = value.__qualname__[len(prefix) :]
        parts = list(getattr(value, "__dict__", {}).values())
        if isinstance(value, types.FunctionType):
            for cell in value.__closure__ or ():
                with contextlib.suppress(ValueError):  # not assigned yet
                    parts.append(cell.cell_contents)
    for part in parts:
        _rename(part, prefix)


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
