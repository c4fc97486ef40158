"""What `plugins validate` asks of a trial."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .registry import Registry


def trusted_platforms(registry: Registry, connection: object) -> list[str]:
    """Return the platforms whose messages skip the list of allowed users."""
    return [name for name, entry in registry.registered("platform").items() if getattr(entry, "trusted_inbound", False)]


def scan(registry: Registry, connection: object, folder: str) -> dict[str, object]:
    """Run the checkout's security scan. The text that it matched stays here, as it may be a secret."""
    result = import_module("tools.plugin_guard").scan_plugin(Path(folder))
    findings = [
        {"file": f.file, "line": f.line, "severity": f.severity, "description": f.description} for f in result.findings
    ]
    return {"verdict": result.verdict, "findings": findings}
