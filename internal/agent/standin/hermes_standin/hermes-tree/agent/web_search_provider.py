"""The base class of web search providers."""

from __future__ import annotations

from abc import abstractmethod

from hermes_cli.config import get_env_value
from hermes_standin.bases import Provider


def get_provider_env(name: str) -> str:
    return (get_env_value(name) or "").strip()


class WebSearchProvider(Provider):
    @abstractmethod
    def is_available(self) -> bool: ...

    def supports_search(self) -> bool:
        return True

    def supports_extract(self) -> bool:
        return False

    def search(self, query: str, limit: int = 5) -> dict[str, object]:
        raise NotImplementedError(f"{self.name} cannot search")

    def extract(self, urls: list[str], **kwargs: object) -> object:
        raise NotImplementedError(f"{self.name} cannot extract pages")
