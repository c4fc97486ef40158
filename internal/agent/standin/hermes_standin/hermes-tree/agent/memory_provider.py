"""The base class of memory providers."""

from __future__ import annotations

import contextvars
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

INDICATOR_GLYPH = "\N{BRAIN}"


@dataclass(frozen=True)
class RecallStatus:
    provider_label: str
    count: int
    glyph: str = INDICATOR_GLYPH


def spawn_context_thread(
    target: Callable[..., object],
    *,
    name: str,
    daemon: bool = True,
    args: Iterable[object] = (),
    kwargs: Mapping[str, object] | None = None,
) -> threading.Thread:
    """Return a thread, not yet started, that sees the caller's context variables."""
    run = contextvars.copy_context().run
    return threading.Thread(target=run, name=name, daemon=daemon, args=(target, *args), kwargs=kwargs)


class MemoryProvider(ABC):
    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def is_available(self) -> bool: ...

    @abstractmethod
    def initialize(self, session_id: str, **kwargs: object) -> None: ...

    @abstractmethod
    def get_tool_schemas(self) -> list[dict[str, object]]: ...

    def handle_tool_call(self, tool_name: str, args: dict[str, object], **kwargs: object) -> str:
        raise NotImplementedError(f"the memory provider {self.name} has no handler for {tool_name}")

    def system_prompt_block(self) -> str:
        return ""

    def unavailable_reason(self) -> str:
        return ""

    def on_turn_start(self, turn_number: int, message: str, **kwargs: object) -> None:
        return None

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        return ""

    def recall_status(self) -> RecallStatus | None:
        return None

    def sync_turn(
        self, user_content: str, assistant_content: str, *, session_id: str = "", messages: object = None
    ) -> None:
        return None

    def queue_prefetch(self, query: str, *, session_id: str = "") -> None:
        return None

    def on_session_switch(
        self,
        new_session_id: str,
        *,
        parent_session_id: str = "",
        reset: bool = False,
        rewound: bool = False,
        **kwargs: object,
    ) -> None:
        return None

    def on_session_end(self, messages: list[object]) -> None:
        return None

    def shutdown(self) -> None:
        return None

    def on_pre_compress(self, messages: list[object]) -> str:
        return ""

    def on_memory_write(self, action: str, target: str, content: str, metadata: object = None) -> None:
        return None

    def on_delegation(self, task: str, result: str, *, child_session_id: str = "", **kwargs: object) -> None:
        return None

    def get_config_schema(self) -> list[dict[str, object]]:
        return []

    def save_config(self, values: dict[str, object], hermes_home: str) -> None:
        return None

    def backup_paths(self) -> list[str]:
        return []
