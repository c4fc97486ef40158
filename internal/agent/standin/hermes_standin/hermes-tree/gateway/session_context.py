"""Facts about the calling session. Without a gateway they are the environment's."""

from __future__ import annotations

import os


def get_session_env(name: str, default: str = "") -> str:
    return os.environ.get(name, default)
