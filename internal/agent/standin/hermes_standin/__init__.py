"""Stands in for Hermes when a plugin is loaded without a checkout.

Importing this package and calling install cost next to nothing: modules are
made when a plugin asks for them.
"""

from __future__ import annotations

import sys
from _contextvars import ContextVar

inconclusive: list[str] = []
"""The dotted names of the placeholders that were relied on, each once, in order."""

in_call: ContextVar[list[str]] = ContextVar("in_call")
"""Where the runner sets it, the same for one callback: its thread and its coroutines."""

without_defaults: set[str] = set()
"""The functions that have answered with settings, to which Hermes would have added its defaults."""

platforms: set[str] = set()
"""The names given to ctx.register_platform, which gateway.config.Platform then accepts."""


def install(table_path: str) -> None:
    """Resolve imports of Hermes against the stand-in. The table comes from Go's standin.Table."""
    from hermes_standin.finder import Finder

    with open(table_path, "rb") as table:
        sys.meta_path.insert(0, Finder(table.read()))


def relied_on(name: str) -> None:
    """Record that the plugin got a made-up answer where Hermes's name would have given a real one."""
    for names in (inconclusive, in_call.get([])):
        if name not in names:
            names.append(name)
