"""The base class of dashboard sign-in."""

from __future__ import annotations

from abc import ABC, abstractmethod


class DashboardAuthProvider(ABC):
    name = ""
    display_name = ""
    supports_session = True
    supports_password = False
    supports_token = False

    @abstractmethod
    def start_login(self, *, redirect_uri: str) -> object: ...

    @abstractmethod
    def complete_login(self, *, code: str, state: str, code_verifier: str, redirect_uri: str) -> object: ...

    @abstractmethod
    def verify_session(self, *, access_token: str) -> object: ...

    @abstractmethod
    def refresh_session(self, *, refresh_token: str) -> object: ...

    @abstractmethod
    def revoke_session(self, *, refresh_token: str) -> None: ...

    def complete_password_login(self, *, username: str, password: str) -> object:
        raise NotImplementedError(f"{self.name} takes no passwords")

    def verify_token(self, *, token: str) -> object:
        raise NotImplementedError(f"{self.name} takes no tokens")
