"""The base class of secret sources."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from hermes_standin import relied_on

SECRET_SOURCE_API_VERSION = 1
DEFAULT_FETCH_TIMEOUT_SECONDS = 120.0
DEFAULT_CLI_TIMEOUT_SECONDS = 30.0


class ErrorKind(str, Enum):
    NOT_CONFIGURED = "not_configured"
    BINARY_MISSING = "binary_missing"
    AUTH_FAILED = "auth_failed"
    AUTH_EXPIRED = "auth_expired"
    REF_INVALID = "ref_invalid"
    NETWORK = "network"
    EMPTY_VALUE = "empty_value"
    TIMEOUT = "timeout"
    INTERNAL = "internal"


@dataclass
class FetchResult:
    secrets: dict[str, str] = field(default_factory=dict)
    applied: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    error_kind: ErrorKind | None = None
    binary_path: Path | None = None

    @property
    def ok(self) -> bool:
        return self.error is None


def _setting(cfg: object, key: str) -> object:
    return cfg.get(key) if isinstance(cfg, dict) else None


class SecretSource(ABC):
    api_version = SECRET_SOURCE_API_VERSION
    name = ""
    label = ""
    shape = "mapped"
    scheme: str | None = None

    @abstractmethod
    def fetch(self, cfg: object, home_path: Path) -> FetchResult: ...

    def is_enabled(self, cfg: object) -> bool:
        return bool(_setting(cfg, "enabled"))

    def override_existing(self, cfg: object) -> bool:
        return bool(_setting(cfg, "override_existing"))

    def protected_env_vars(self, cfg: object) -> frozenset[str]:
        return frozenset()

    def fetch_timeout_seconds(self, cfg: object) -> float:
        try:
            return max(float(str(_setting(cfg, "timeout_seconds"))), 0) or DEFAULT_FETCH_TIMEOUT_SECONDS
        except ValueError:
            return DEFAULT_FETCH_TIMEOUT_SECONDS

    def config_schema(self) -> dict[str, object]:
        return {}

    def remediation(self, kind: ErrorKind | None, cfg: object) -> str:
        """Give no advice; Hermes's names commands that this host lacks."""
        relied_on("agent.secret_sources.base.SecretSource.remediation")
        return ""
