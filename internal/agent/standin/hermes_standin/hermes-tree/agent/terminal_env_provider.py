"""The base class of terminal backends."""

from __future__ import annotations

from abc import abstractmethod

from hermes_standin.bases import Provider
from hermes_standin.placeholder import members


@members("check_requirements probe setup_instructions post_setup doctor_checks is_remote is_container")
class TerminalEnvironmentProvider(Provider):
    @abstractmethod
    def is_available(self) -> bool: ...

    @abstractmethod
    def create_environment(
        self,
        *,
        cwd: str,
        timeout: float,
        task_id: str = "default",
        image: str | None = None,
        container_config: object = None,
        **kwargs: object,
    ) -> object: ...
