"""The registered platforms, for an adapter that looks up its own entry."""

from __future__ import annotations

from hermes_standin import platforms, relied_on
from hermes_standin.placeholder import Placeholder


class PlatformRegistry:
    def __init__(self) -> None:
        self._entries: dict[str, object] = {}  # the runner enters a platform before it builds the adapter

    def get(self, name: str) -> object:
        if name not in self._entries:
            relied_on("gateway.platform_registry.platform_registry.get")
        return self._entries.get(name)

    def is_registered(self, name: str) -> bool:
        return name in platforms or self.get(name) is not None

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return Placeholder(f"gateway.platform_registry.platform_registry.{name}")


platform_registry = PlatformRegistry()
