"""The base class of cloud browsers."""

from __future__ import annotations

from abc import abstractmethod

from hermes_standin.bases import Provider


class BrowserProvider(Provider):
    @abstractmethod
    def is_available(self) -> bool: ...

    @abstractmethod
    def create_session(self, task_id: str) -> dict[str, object]: ...

    @abstractmethod
    def close_session(self, session_id: str) -> bool: ...

    @abstractmethod
    def emergency_cleanup(self, session_id: str) -> None: ...

    def is_configured(self) -> bool:
        return self.is_available()

    def provider_name(self) -> str:
        return self.display_name
