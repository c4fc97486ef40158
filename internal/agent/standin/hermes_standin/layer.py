"""Serves the old names of a manifest whose compatibility layer still exists."""

from __future__ import annotations

import warnings
from importlib import import_module

from hermes_standin.placeholder import make


class HermesPluginCompatWarning(FutureWarning):
    """An old import path was used."""


def serve(module: str, name: str, entry: str) -> object:
    """Warn, and return what a forward of the table leads to. The caller keeps it, so a name warns once."""
    key, new_module, new_name, submodule, date = entry.split(",")
    if key == "*":
        new_name = name
    if submodule:
        import_module(submodule)
    if not new_module:
        value, fate = make(f"{module}.{name}"), "has no replacement"
    elif new_name:
        value = getattr(__import__(new_module, fromlist=[new_name]), new_name)
        fate = f"moved to {new_module}.{new_name}"
    else:
        value, fate = import_module(new_module), f"moved to {new_module}"
    message = f"hermes plugin compat: {module}.{name} {fate}; its removal date is {date}"
    warnings.warn(message, HermesPluginCompatWarning, stacklevel=3)
    return value
