"""The base class of messaging adapters."""

from __future__ import annotations

import asyncio
import inspect
import logging
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from hermes_standin.placeholder import members

from gateway.config import Platform, PlatformConfig
from gateway.platforms.event import MessageEvent as MessageEvent
from gateway.platforms.event import MessageType as MessageType
from gateway.platforms.event import ProcessingOutcome as ProcessingOutcome
from gateway.session import SessionSource as SessionSource
from gateway.session import build_session_key as build_session_key

logger = logging.getLogger(__name__)

_PASSING_ERRORS = (
    "broken pipe,connecterror,connectionerror,connectionrefused,connectionreset,connecttimeout,eoferror,network,"
    "remotedisconnected"
).split(",")


@dataclass
class SendResult:
    success: bool
    message_id: str | None = None
    error: str | None = None
    raw_response: object = None
    retryable: bool = False
    retry_after: float | None = None
    continuation_message_ids: tuple[str, ...] = ()
    error_kind: str | None = None


@members("""
    _apply_topic_recovery _bounded_history_media_paths_for_session _can_merge_text_debounce_events
    _cleanup_finished_session_task _discard_text_debounce _dispatch_active_session_command
    _drain_pending_after_session_command _ea_escape _final_delivery_adapter _flush_text_debounce
    _flush_text_debounce_now _format_choice_page _format_exec_approval _get_ephemeral_system_ttl_default
    _get_human_delay _heal_stale_session_lock _history_media_paths_for_session _is_animation_url
    _is_queue_text_debounce_candidate _is_retryable_error _is_timeout_error _mark_streaming_tts_completed_turn
    _mask_json_string_media _mask_protected_spans _merge_caption _notify_media_delivery_failure _queue_text_debounce
    _release_session_guard _schedule_ephemeral_delete _session_task_is_stale _should_auto_tts_for_chat
    _stop_typing_refresh _stop_typing_with_metadata _streaming_tts_turn_completed _streaming_tts_turn_key
    _text_debounce_delay _text_debounce_store _truncate_preview _unwrap_ephemeral _write_runtime_status_safe
    abort_streaming_tts begin_streaming_tts cancel_session_processing create_handoff_thread extract_images
    extract_local_files extract_media filter_local_delivery_paths filter_media_delivery_paths finish_streaming_tts
    format_tool_event format_tool_preview get_pending_message has_pending_interrupt interrupt_session_activity
    max_message_length_for_chat message_len_fn message_len_fn_for_chat pause_typing_for_chat play_tts
    pop_post_delivery_callback prefers_fresh_final_streaming prepare_tts_text register_post_delivery_callback
    render_message_event resume_typing_for_chat send_animation send_clarify send_document send_draft send_image_file
    send_multiple_images send_private_notice send_slash_confirm send_video send_voice set_busy_session_handler
    set_reaction_handler set_session_store set_status_text set_topic_recovery_fn streaming_overflow_limit
    strip_media_directives_for_display supports_draft_streaming supports_streaming_tts toolsets_for_source
    validate_media_delivery_path write_streaming_tts
""")
class BasePlatformAdapter(ABC):
    """What an adapter needs to connect, take messages and send text. The other members are placeholders."""

    REQUIRES_EDIT_FINALIZE = False
    gateway_runner = None
    interactive_resume = True
    splits_long_messages = False
    supports_async_delivery = True
    supports_code_blocks = False
    supports_inchannel_continuable = False
    supports_status_text = False
    typed_command_prefix = "/"

    def __init__(self, config: PlatformConfig, platform: Platform) -> None:
        self.config = config
        self.platform = platform
        self._running = False
        self._message_handler: Callable[[MessageEvent], Awaitable[str | None]] | None = None
        self._fatal_error_handler: Callable[[BasePlatformAdapter], object] | None = None
        self._authorization_check: Callable[[str, str | None, str | None], bool] | None = None
        self._platform_event_handler: object = None
        self._reaction_handler: object = None
        self._fatal_error_code: str | None = None
        self._fatal_error_message: str | None = None
        self._fatal_error_retryable = True
        self._platform_lock: tuple[str, str] | None = None
        self._background_tasks: set[asyncio.Task[None]] = set()
        self._active_sessions: dict[str, asyncio.Event] = {}
        self._pending_messages: dict[str, MessageEvent] = {}
        self._typing_paused: set[str] = set()

    @abstractmethod
    async def connect(self, *, is_reconnect: bool = False) -> bool: ...

    @abstractmethod
    async def disconnect(self) -> None: ...

    @abstractmethod
    async def send(
        self, chat_id: str, content: str, reply_to: str | None = None, metadata: object = None
    ) -> SendResult: ...

    @abstractmethod
    async def get_chat_info(self, chat_id: str) -> dict[str, object]: ...

    @property
    def name(self) -> str:
        return str(self.platform.value).title()

    @property
    def is_connected(self) -> bool:
        return self._running

    def _mark_connected(self) -> None:
        self._running = self._fatal_error_retryable = True
        self._fatal_error_code = self._fatal_error_message = None

    def _mark_disconnected(self) -> None:
        self._running = False

    @property
    def has_fatal_error(self) -> bool:
        return self._fatal_error_message is not None

    @property
    def fatal_error_code(self) -> str | None:
        return self._fatal_error_code

    @property
    def fatal_error_message(self) -> str | None:
        return self._fatal_error_message

    @property
    def fatal_error_retryable(self) -> bool:
        return self._fatal_error_retryable

    def _set_fatal_error(self, code: str, message: str, *, retryable: bool) -> None:
        self._running = False
        self._fatal_error_code, self._fatal_error_message, self._fatal_error_retryable = code, message, retryable

    async def _notify_fatal_error(self) -> None:
        if self._fatal_error_handler and inspect.isawaitable(result := self._fatal_error_handler(self)):
            await asyncio.shield(result)

    def _acquire_platform_lock(self, scope: str, identity: str, resource_desc: str) -> bool:
        from gateway.status import acquire_scoped_lock

        self._platform_lock = scope, identity
        acquired, _ = acquire_scoped_lock(scope, identity)
        if not acquired:
            self._set_fatal_error(f"{scope}_lock", f"another gateway is using {resource_desc}", retryable=True)
        return acquired

    def _release_platform_lock(self) -> None:
        from gateway.status import release_scoped_lock

        if self._platform_lock:
            release_scoped_lock(*self._platform_lock)

    def set_message_handler(self, handler: Callable[[MessageEvent], Awaitable[str | None]]) -> None:
        self._message_handler = handler

    def set_fatal_error_handler(self, handler: Callable[[BasePlatformAdapter], object]) -> None:
        self._fatal_error_handler = handler

    def set_platform_event_handler(self, handler: object) -> None:
        self._platform_event_handler = handler

    def set_authorization_check(self, callback: Callable[[str, str | None, str | None], bool] | None) -> None:
        self._authorization_check = callback

    @property
    def enforces_own_access_policy(self) -> bool:
        return False

    @property
    def authorization_is_upstream(self) -> bool:
        return False

    def _is_sender_authorized(
        self, user_id: str | None, chat_type: str | None = None, chat_id: str | None = None
    ) -> bool | None:
        if not user_id or not self._authorization_check:
            return None
        return self._authorization_check(user_id, chat_type, chat_id)

    def build_source(
        self,
        chat_id: str,
        chat_name: str | None = None,
        chat_type: str = "dm",
        user_id: str | None = None,
        user_name: str | None = None,
        thread_id: str | None = None,
        chat_topic: str | None = None,
        user_id_alt: str | None = None,
        chat_id_alt: str | None = None,
        is_bot: bool = False,
        scope_id: str | None = None,
        guild_id: str | None = None,
        parent_chat_id: str | None = None,
        message_id: str | None = None,
        role_authorized: bool = False,
        auto_thread_created: bool = False,
        auto_thread_initial_name: str | None = None,
    ) -> SessionSource:
        fields: dict[str, Any] = dict(locals(), chat_id=str(chat_id), chat_topic=(chat_topic or "").strip() or None)
        del fields["self"]
        for name in ("user_id", "thread_id", "scope_id", "guild_id", "parent_chat_id", "message_id"):
            fields[name] = str(fields[name]) if fields[name] else None
        return SessionSource(self.platform, **fields)

    async def handle_message(self, event: MessageEvent) -> None:
        """Answer in the background. What arrives meanwhile for the same conversation becomes one further message."""
        if not self._message_handler:
            return
        key = build_session_key(
            event.source,
            bool(self.config.extra.get("group_sessions_per_user", True)),
            bool(self.config.extra.get("thread_sessions_per_user", False)),
        )
        if key not in self._active_sessions:
            self._start_session_processing(event, key)
        elif (waiting := self._pending_messages.setdefault(key, event)) is not event:
            waiting.text = "\n".join(filter(None, (waiting.text, event.text)))
            waiting.media_urls += event.media_urls
            waiting.media_types += event.media_types

    def _start_session_processing(self, event: MessageEvent, key: str) -> None:
        self._active_sessions[key] = asyncio.Event()
        task = asyncio.create_task(self._process_message_background(event, key))
        self._background_tasks.add(task)
        task.add_done_callback(self._background_tasks.discard)

    async def _process_message_background(self, event: MessageEvent, session_key: str) -> None:
        chat, outcome = event.source.chat_id, ProcessingOutcome.CANCELLED
        thread = {} if event.source.thread_id is None else {"thread_id": event.source.thread_id}
        typing = None
        try:
            if self.config.typing_indicator:
                typing = asyncio.create_task(self._keep_typing(chat, metadata=thread or None))
            await self._run_processing_hook("on_processing_start", event)
            reply = await self._message_handler(event) if self._message_handler else None
            outcome = ProcessingOutcome.SUCCESS
            if reply:
                metadata = {**thread, "notify": True}
                sent = await self._send_with_retry(
                    chat_id=chat, content=reply.strip(), reply_to=event.message_id, metadata=metadata
                )
                outcome = outcome if sent.success else ProcessingOutcome.FAILURE
        except Exception:
            outcome = ProcessingOutcome.FAILURE
            logger.exception("a message could not be answered")
        finally:
            if typing:
                typing.cancel()
            self._active_sessions.pop(session_key, None)
            if waiting := self._pending_messages.pop(session_key, None):
                self._start_session_processing(waiting, session_key)
            await self._run_processing_hook("on_processing_complete", event, outcome)

    async def _keep_typing(
        self, chat_id: str, interval: float = 2.0, metadata: object = None, stop_event: asyncio.Event | None = None
    ) -> None:
        try:
            while not (stop_event and stop_event.is_set()):
                if chat_id not in self._typing_paused:
                    with suppress(Exception):
                        await self.send_typing(chat_id, metadata=metadata)
                await asyncio.sleep(interval)
        finally:
            with suppress(Exception):
                await self.stop_typing(chat_id)

    async def _run_processing_hook(self, hook_name: str, *args: object) -> None:
        try:
            await getattr(self, hook_name)(*args)
        except Exception:
            logger.exception("%s failed", hook_name)

    async def on_processing_start(self, event: MessageEvent) -> None:
        return None

    async def on_processing_complete(self, event: MessageEvent, outcome: ProcessingOutcome) -> None:
        return None

    async def _send_with_retry(
        self,
        chat_id: str,
        content: str,
        reply_to: str | None = None,
        metadata: object = None,
        max_retries: int = 2,
        base_delay: float = 2.0,
    ) -> SendResult:
        """Try again after a fault of the network, and with a shorter text after a refusal. A timeout is final."""
        for attempt in range(max_retries + 1):
            result = await self.send(chat_id=chat_id, content=content, reply_to=reply_to, metadata=metadata)
            if result.success:
                return result
            logger.warning("send failed: %s", result.error)
            error = (result.error or "").lower()
            if not result.retryable and not any(word in error for word in _PASSING_ERRORS):
                if any(word in error for word in ("timed out", "readtimeout", "writetimeout")):
                    return result
                return await self.send(chat_id=chat_id, content=content[:3500], reply_to=reply_to, metadata=metadata)
            if attempt < max_retries:
                await asyncio.sleep(base_delay * 2**attempt if result.retry_after is None else result.retry_after)
        return result

    async def cancel_background_tasks(self) -> None:
        self._pending_messages.clear()
        tasks = list(self._background_tasks)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._active_sessions.clear()

    @staticmethod
    def truncate_message(content: str, max_length: int = 4096, len_fn: Callable[[str], int] | None = None) -> list[str]:
        """Split a text into numbered parts, at line ends or spaces. A block of code is closed and opened again."""
        size = len_fn or len
        if size(content) <= max_length:
            return [content]
        parts, fence = [], ""
        while content:
            room = end = max(max_length - len(fence) - len("\n``` (99/99)"), 1)
            while end > 1 and size(content[:end]) > room:
                end -= max((size(content[:end]) - room) // 4, 1)
            if end < len(content):
                gaps = (content.rfind("\n", end // 2, end), content.rfind(" ", 0, end), end)
                end = next(gap for gap in gaps if gap > 0)
            part, content, fence = fence + content[:end], content[end:].lstrip(), ""
            for line in part.split("\n"):
                if line.strip().startswith("```"):
                    fence = "" if fence else line.split()[0] + "\n"
            parts.append(part + "\n```" if fence else part)
        return [f"{part} ({number}/{len(parts)})" for number, part in enumerate(parts, 1)]

    def format_message(self, content: str) -> str:
        return content

    async def send_typing(self, chat_id: str, metadata: object = None) -> None:
        return None

    async def stop_typing(self, chat_id: str) -> None:
        return None

    async def send_image(
        self,
        chat_id: str,
        image_url: str,
        caption: str | None = None,
        reply_to: str | None = None,
        metadata: object = None,
    ) -> SendResult:
        """Send the address as text."""
        return await self.send(chat_id, "\n".join(filter(None, (caption, image_url))), reply_to, metadata)

    async def edit_message(self, chat_id: str, message_id: str, content: str, *, finalize: bool = False) -> SendResult:
        return SendResult(False, error="Not supported")

    async def delete_message(self, chat_id: str, message_id: str) -> bool:
        return False
