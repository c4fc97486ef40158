"""The base class of cron schedulers."""

from __future__ import annotations

from abc import ABC, abstractmethod

from hermes_standin.placeholder import members


@members("fire_due claim_fire fire_claimed recover_interrupted supports_force_fire")
class CronScheduler(ABC):
    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def start(
        self, stop_event: object, *, adapters: object = None, loop: object = None, interval: int = 60
    ) -> None: ...

    def is_available(self) -> bool:
        return True

    def stop(self) -> None:
        return None

    def on_jobs_changed(self) -> None:
        return None

    def register_job(self, job: object) -> None:
        return None

    def reconcile(self) -> None:
        return None
