"""Locks that keep two gateways of one home from using the same account."""

from __future__ import annotations

import hashlib
import sqlite3

from hermes_constants import get_hermes_home

# An open transaction is a lock that works on every system and ends with its process.
_held: dict[tuple[str, str], sqlite3.Connection] = {}


def acquire_scoped_lock(scope: str, identity: str, metadata: object = None) -> tuple[bool, dict[str, object] | None]:
    if (scope, identity) in _held:
        return True, None
    folder = get_hermes_home() / "gateway-locks"
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / hashlib.sha256(f"{scope}:{identity}".encode()).hexdigest()[:16]
    lock = sqlite3.connect(file, timeout=0, check_same_thread=False)
    try:
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError:
        lock.close()
        return False, {"scope": scope}
    _held[scope, identity] = lock
    return True, None


def release_scoped_lock(scope: str, identity: str) -> None:
    if lock := _held.pop((scope, identity), None):
        lock.close()
