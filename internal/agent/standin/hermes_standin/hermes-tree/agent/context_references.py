"""The base class of @prefix: references."""

from __future__ import annotations

from abc import ABC, abstractmethod


class ContextCompletionItem:
    def __init__(self, text: str, display: str = "", meta: str = "") -> None:
        self.text, self.display, self.meta = text, display or text, meta


class ContextReferenceProvider(ABC):
    prefix = ""
    description = ""

    @abstractmethod
    async def autocomplete(self, query: str, *, limit: int = 10) -> list[ContextCompletionItem]: ...

    @abstractmethod
    async def expand(self, target: str) -> str | None: ...
