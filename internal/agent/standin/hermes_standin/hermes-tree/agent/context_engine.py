"""The base class of context engines."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod


class ContextEngine(ABC):
    last_prompt_tokens = 0
    last_completion_tokens = 0
    last_total_tokens = 0
    compression_count = 0
    context_length = 0
    threshold_tokens = 0
    threshold_percent = 0.75
    protect_first_n = 3
    protect_last_n = 6
    emit_automatic_compaction_status = True

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def update_from_response(self, usage: dict[str, object]) -> None: ...

    @abstractmethod
    def should_compress(self, prompt_tokens: int | None = None) -> bool: ...

    @abstractmethod
    def compress(
        self,
        messages: list[object],
        current_tokens: int | None = None,
        focus_topic: str | None = None,
        force: bool = False,
        memory_context: str = "",
    ) -> list[object]: ...

    def should_compress_info(self, prompt_tokens: int | None = None) -> tuple[bool, str | None]:
        return self.should_compress(prompt_tokens), None

    def should_compress_preflight(self, messages: list[object]) -> bool:
        return False

    def should_defer_preflight_to_real_usage(self, rough_tokens: int) -> bool:
        return False

    def has_content_to_compress(self, messages: list[object]) -> bool:
        return True

    def prune_tool_results_only(
        self, messages: list[object], current_tokens: int | None = None
    ) -> tuple[list[object], int]:
        return messages, 0

    def select_context(
        self,
        request_messages: list[object],
        *,
        conversation_messages: list[object] | None = None,
        incoming_message: object = None,
        budget_tokens: int = 0,
    ) -> list[object] | None:
        return None

    def on_turn_complete(self, messages: list[object], usage: object = None, **kwargs: object) -> None:
        return None

    def on_session_start(self, session_id: str, **kwargs: object) -> None:
        return None

    def on_session_end(self, session_id: str, messages: list[object]) -> None:
        return None

    def on_session_reset(self) -> None:
        self.last_prompt_tokens = self.last_completion_tokens = self.last_total_tokens = self.compression_count = 0

    def get_tool_schemas(self) -> list[dict[str, object]]:
        return []

    def handle_tool_call(self, name: str, args: dict[str, object], **kwargs: object) -> str:
        return json.dumps({"error": f"the context engine has no tool {name}"})

    def get_status(self) -> dict[str, object]:
        used = max(self.last_prompt_tokens, 0)
        return dict(
            last_prompt_tokens=used,
            usage_percent=min(100 * used / self.context_length, 100) if self.context_length else 0,
            context_length=self.context_length,
            threshold_tokens=self.threshold_tokens,
            compression_count=self.compression_count,
        )

    def update_model(
        self,
        model: str,
        context_length: int,
        base_url: str = "",
        api_key: str = "",
        provider: str = "",
        api_mode: str = "",
    ) -> None:
        self.context_length, self.threshold_tokens = context_length, int(self.threshold_percent * context_length)

    def get_automatic_compaction_status_message(
        self, *, phase: str, default_message: str, **context: object
    ) -> str | None:
        return default_message if self.emit_automatic_compaction_status else None
