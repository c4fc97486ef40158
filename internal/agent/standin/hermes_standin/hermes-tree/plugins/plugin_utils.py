"""Values that are made once, whichever thread asks first."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class SingletonSlot(Generic[T]):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: list[T] = []

    def get(self, factory: Callable[[], T]) -> T:
        with self._lock:
            self._held = self._held or [factory()]
            return self._held[0]

    def peek(self) -> T | None:
        return next(iter(self._held), None)

    def reset(self) -> None:
        with self._lock:
            self._held = []


def lazy_singleton(factory: Callable[[], T]) -> Callable[[], T]:
    """Decorate a factory so that it runs once; the result's reset() lets it run again."""
    slot: SingletonSlot[T] = SingletonSlot()
    get = functools.wraps(factory)(lambda: slot.get(factory))
    vars(get)["reset"] = slot.reset
    return get
