"""What a plugin has registered, and the handles by which it takes that back."""

from __future__ import annotations

import itertools
import sys

from . import calling, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Invoke = Callable[[list[Any], dict[str, Any]], object]

MOST_WARNINGS = 100


class Registration:
    """The handle that a register method returns."""

    def __init__(self, kind: str, key: str, release: Callable[[], object] | None = None) -> None:
        self.kind, self.key, self.active = kind, key, True
        self._release = release
        # The provider, engine, handler or platform entry that was registered.
        self.value: Any = None

    def dispose(self) -> None:
        """Undo the registration. Only the first call counts."""
        was_active, self.active = self.active, False
        if was_active and self._release:
            self._release()


class Registry:
    """The registrations of the process's one plugin."""

    def __init__(self, folder: str, api: dict[str, Any]) -> None:
        # The API is what the Hermes in use offers: Go's checkout.API.
        self.folder, self.api = folder, api
        self.doubts: list[str] = []
        self.callbacks: dict[int, Invoke] = {}
        self.warnings: list[str] = []
        self._ids = itertools.count(1)
        self._handles: list[Registration] = []
        # Each with the field of the load's answer that lists it, and its entry there.
        self._listed: list[tuple[Registration, str, dict[str, Any]]] = []
        self._published = False
        # Runs the plugin's registration once more.
        self.register_again: Callable[[], object] = lambda: None

    def warn(self, message: str) -> None:
        """Add to the load's warnings or, after the load, to the plugin's output."""
        if self._published:
            print(message, file=sys.stderr)
        elif message not in self.warnings and len(self.warnings) < MOST_WARNINGS:
            self.warnings.append(message)

    def doubt(self, member: str) -> None:
        """Record that the plugin used a part of ctx that Hermes may have and this host lacks."""
        if member not in self.doubts:
            self.doubts.append(member)
            if self._published:
                self.warn(f"{member} has no effect in this host")

    def expose(self, invoke: Invoke) -> int:
        """Return the ID by which the host can call invoke."""
        number = next(self._ids)
        self.callbacks[number] = invoke
        return number

    def track(self, kind: str, key: str, release: Callable[[], object] | None = None) -> Registration:
        """Return a handle that is disposed of at unload."""
        handle = Registration(kind, key, release)
        self._handles.append(handle)
        return handle

    def add(self, kind: str, field: str, entry: dict[str, Any]) -> Registration:
        """List entry, which has a name, in a field of the load's answer."""
        if self._published:
            self.warn(f"the {kind} {entry['name']!r} is not used: it was registered after register() had returned")
        handle = self.track(kind, entry["name"])
        self._listed.append((handle, field, entry))
        return handle

    def add_callback(
        self, kind: str, field: str, name: str, function: object, invoke: Invoke, **entry: Any
    ) -> Registration:
        """List something that the host calls. Once disposed of, an observer does nothing and the rest raise."""

        def while_active(args: list[Any], kwargs: dict[str, Any]) -> object:
            if handle.active:
                return invoke(args, kwargs)
            if kind in ("tool", "command", "cli_command"):
                raise LookupError(f"the plugin has withdrawn its {kind} {name!r}")
            return None

        entry.update(calling.locate(function, self.folder), id=self.expose(while_active), name=str(name))
        handle = self.add(kind, field, entry)
        return handle

    def add_extension(self, point: str, name: object, value: object = None) -> Registration:
        """List something that has no callbacks, and keep its value for the runner's other modules."""
        handle = self.add(point, "extensions", {"point": point, "name": str(name)})
        handle.value = value
        return handle

    def registered(self, point: str) -> dict[str, Any]:
        """Return what is registered at a point, such as "platform", by name."""
        return {handle.key: handle.value for handle in self.active(point)}

    def active(self, kind: str, key: str | None = None) -> list[Registration]:
        """Return the live handles of a kind: all, or those with a key."""
        return [h for h in self._handles if h.active and h.kind == kind and key in (None, h.key)]

    def withdraw(self, kind: str, key: str | None = None) -> None:
        """Dispose of what a new registration replaces."""
        for handle in self.active(kind, key):
            handle.dispose()

    def publish(self) -> dict[str, Any]:
        """Return the registrations, as fields of the load's answer."""
        self._published = True
        fields: dict[str, Any] = {}
        for handle, field, entry in self._listed:
            if handle.active and field == "memory":
                fields[field] = entry
            elif handle.active:
                fields.setdefault(field, []).append(entry)
        return fields

    def unload(self) -> None:
        """Dispose of everything, last first."""
        for handle in self._handles[::-1]:
            try:
                handle.dispose()
            except BaseException as error:
                self.warn(f"the clean-up {handle.key} failed: {wire.describe(error)}")
