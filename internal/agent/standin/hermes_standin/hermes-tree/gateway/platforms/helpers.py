"""Small aids for adapters."""

from __future__ import annotations

import time


class MessageDeduplicator:
    """Remembers the ids of recent messages."""

    def __init__(self, max_size: int = 2000, ttl_seconds: float = 300) -> None:
        self._seen: dict[str, float] = {}
        self._max_size, self._ttl = max_size, ttl_seconds

    def contains(self, msg_id: str) -> bool:
        return msg_id in self._seen and time.time() - self._seen[msg_id] < self._ttl

    def is_duplicate(self, msg_id: str) -> bool:
        if not msg_id or self.contains(msg_id):
            return bool(msg_id)
        self.discard(msg_id)
        self._seen[msg_id] = time.time()
        if len(self._seen) > self._max_size:
            del self._seen[next(iter(self._seen))]
        return False

    def discard(self, msg_id: str) -> None:
        self._seen.pop(msg_id, None)

    def clear(self) -> None:
        self._seen.clear()
