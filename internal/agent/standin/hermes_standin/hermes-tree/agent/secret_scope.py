"""Secrets. A plugin's process serves one profile, so they are its environment."""

from __future__ import annotations

import os


def get_secret(name: str, default: str | None = None) -> str | None:
    return os.environ.get(name, default)
