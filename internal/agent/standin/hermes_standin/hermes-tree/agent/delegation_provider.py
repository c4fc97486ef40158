"""The base class of delegation backends."""

from __future__ import annotations

from abc import abstractmethod

from hermes_standin.bases import Provider
from hermes_standin.placeholder import members


@members("settings summary route_keys task_parameters description")
class DelegationProvider(Provider):
    @abstractmethod
    def route_task(self, task: object, config: object) -> object: ...

    def is_available(self) -> bool:
        return True
