"""Reading config.yaml and .env. Hermes's default settings are not merged in."""

from __future__ import annotations

import importlib
import os
import re
from pathlib import Path

from hermes_constants import get_config_path, get_env_path
from hermes_constants import get_hermes_home as get_hermes_home
from hermes_standin import relied_on, without_defaults


def load_config() -> dict[str, object]:
    """Return the settings, with ${NAME} expanded and the administrator's laid over them."""
    without_defaults.add("hermes_cli.config.load_config")
    managed = Path(os.environ.get("HERMES_MANAGED_DIR", "").strip() or "/etc/hermes", "config.yaml")
    return {key: _expanded(value) for key, value in _merged(read_raw_config(), _read(managed)).items()}


def read_raw_config() -> dict[str, object]:
    return _read(get_config_path())


def _merged(under: dict[str, object], over: dict[str, object]) -> dict[str, object]:
    merged = dict(under)
    for key, value in over.items():
        if isinstance(old := under.get(key), dict) and isinstance(value, dict):
            merged[key] = _merged(old, value)
        elif value is not None or not isinstance(old, dict):
            merged[key] = value
    return merged


def _expanded(value: object) -> object:
    if isinstance(value, dict):
        return {key: _expanded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_expanded(item) for item in value]
    if isinstance(value, str):
        return re.sub(r"\$\{\s*(?:env:)?([^}]+)\}", lambda found: os.environ.get(found[1].strip(), found[0]), value)
    return value


def _read(file: Path) -> dict[str, object]:
    """As in Hermes, a file that cannot be read gives no settings."""
    try:
        text = file.read_bytes()
    except OSError:
        return {}
    try:
        yaml = importlib.import_module("yaml")
    except ImportError:
        relied_on("hermes_cli.config.load_config")
        return {}
    try:
        config = yaml.safe_load(text)
    except yaml.YAMLError:
        return {}
    return config if isinstance(config, dict) else {}


load_config_readonly = load_config


def cfg_get(cfg: object, *keys: str, default: object = None) -> object:
    """Follow keys through nested settings."""
    if not isinstance(cfg, dict):
        return default
    if not keys:
        return cfg
    return cfg.get(keys[0], default) if len(keys) == 1 else cfg_get(cfg.get(keys[0]), *keys[1:], default=default)


def load_env() -> dict[str, str]:
    """Return the variables of the home's .env."""
    try:
        lines = get_env_path().read_text("utf-8-sig", "replace").splitlines()
    except OSError:
        return {}
    variables = {}
    for line in lines:
        left, equals, value = (part.strip() for part in line.partition("="))
        if equals and left and not left.startswith("#"):
            quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
            variables[left.split()[-1]] = value[1:-1] if quoted else value  # after any "export"
    return variables


def get_env_value(key: str) -> str | None:
    return os.environ[key] if key in os.environ else load_env().get(key)
