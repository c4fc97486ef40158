"""A MessageEvent as JSON, and back again for the hooks of other plugins."""

from __future__ import annotations

import dataclasses
from datetime import datetime
from enum import Enum
from importlib import import_module
from typing import Any

from . import adapters, wire

LONGEST_FIELD = 32 << 10


def _plain(value: Any) -> object:
    """Return a field's value as JSON, or None if it is too large or is an object of the platform's own library."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, datetime):
        return value.isoformat()
    try:
        return value if len(wire.encode(value)) <= LONGEST_FIELD else None
    except (TypeError, ValueError):
        return None


def _fields(record: Any) -> dict[str, object]:
    return {field.name: _plain(getattr(record, field.name)) for field in dataclasses.fields(record)}


def as_json(event: Any) -> dict[str, object]:
    return {**_fields(event), "text": event.text, "source": _fields(event.source)}


def _make(cls: Any, fields: dict[str, Any]) -> Any:
    known = {field.name for field in dataclasses.fields(cls) if field.init}
    return cls(**{name: value for name, value in fields.items() if name in known and value is not None})


def from_json(fields: dict[str, Any], platform: str) -> Any:
    base = import_module("gateway.platforms.base")
    source = {**fields["source"], "platform": adapters.platform_named(platform)}
    source["chat_id"] = source["chat_id"] or ""
    kinds = {kind.value: kind for kind in base.MessageType}
    event = _make(base.MessageEvent, {**fields, "timestamp": None, "message_type": kinds.get(fields["message_type"])})
    event.source = _make(import_module("gateway.session").SessionSource, source)
    try:
        event.timestamp = datetime.fromisoformat(fields["timestamp"])
    except (TypeError, ValueError):
        pass  # the adapter gave none, or a number
    return event
