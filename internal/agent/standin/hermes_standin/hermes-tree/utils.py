"""Switches in settings and in the environment."""

from __future__ import annotations

import os

TRUTHY_STRINGS = frozenset({"1", "on", "true", "yes"})


def is_truthy_value(value: object, default: bool = False) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in TRUTHY_STRINGS
    return default if value is None else bool(value)


def env_var_enabled(name: str, default: str = "") -> bool:
    return is_truthy_value(os.environ.get(name, default))
