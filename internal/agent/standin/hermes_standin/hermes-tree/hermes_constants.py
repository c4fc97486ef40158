"""Where the Hermes home is."""

from __future__ import annotations

import os
from contextvars import ContextVar, Token
from pathlib import Path

_override: ContextVar[str | None] = ContextVar("hermes_home", default=None)


def set_hermes_home_override(path: str | Path | None) -> Token[str | None]:
    """Use another home in the current context, until the token is reset."""
    return _override.set(None if path is None else str(path))


def reset_hermes_home_override(token: Token[str | None]) -> None:
    _override.reset(token)


def get_hermes_home_override() -> str | None:
    return _override.get() or None


def get_hermes_home() -> Path:
    return Path(_override.get() or os.environ.get("HERMES_HOME", "").strip() or Path.home() / ".hermes")


def get_default_hermes_root() -> Path:
    """Return the home that holds the profiles."""
    home = Path(os.environ.get("HERMES_HOME", "").strip() or Path.home() / ".hermes")
    return home.parent.parent if home.parent.name == "profiles" else home


def display_hermes_home() -> str:
    home = get_hermes_home()
    try:
        return f"~/{home.relative_to(Path.home())}"
    except ValueError:
        return str(home)


def get_config_path() -> Path:
    return get_hermes_home() / "config.yaml"


def get_env_path() -> Path:
    return get_hermes_home() / ".env"


def get_skills_dir() -> Path:
    return get_hermes_home() / "skills"
