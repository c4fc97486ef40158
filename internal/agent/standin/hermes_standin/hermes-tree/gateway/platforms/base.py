"""The base class of messaging adapters."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

from hermes_standin.placeholder import members

from gateway.config import Platform, PlatformConfig
from gateway.platforms.event import MessageEvent as MessageEvent
from gateway.platforms.event import MessageType as MessageType
from gateway.platforms.event import ProcessingOutcome as ProcessingOutcome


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
    _acquire_platform_lock _apply_topic_recovery _bounded_history_media_paths_for_session
    _can_merge_text_debounce_events _cleanup_finished_session_task _discard_text_debounce
    _dispatch_active_session_command _drain_pending_after_session_command _ea_escape _final_delivery_adapter
    _flush_text_debounce _flush_text_debounce_now _format_choice_page _format_exec_approval
    _get_ephemeral_system_ttl_default _get_human_delay _heal_stale_session_lock _history_media_paths_for_session
    _is_animation_url _is_queue_text_debounce_candidate _is_retryable_error _is_sender_authorized _is_timeout_error
    _keep_typing _mark_streaming_tts_completed_turn _mask_json_string_media _mask_protected_spans _merge_caption
    _notify_fatal_error _notify_media_delivery_failure _process_message_background _queue_text_debounce
    _release_platform_lock _release_session_guard _run_processing_hook _schedule_ephemeral_delete _send_with_retry
    _session_task_is_stale _set_fatal_error _should_auto_tts_for_chat _start_session_processing _stop_typing_refresh
    _stop_typing_with_metadata _streaming_tts_turn_completed _streaming_tts_turn_key _text_debounce_delay
    _text_debounce_store _truncate_preview _unwrap_ephemeral _write_runtime_status_safe abort_streaming_tts
    authorization_is_upstream begin_streaming_tts build_source cancel_background_tasks cancel_session_processing
    create_handoff_thread enforces_own_access_policy extract_images extract_local_files extract_media fatal_error_code
    fatal_error_message fatal_error_retryable filter_local_delivery_paths filter_media_delivery_paths
    finish_streaming_tts format_tool_event format_tool_preview get_pending_message handle_message has_fatal_error
    has_pending_interrupt interrupt_session_activity max_message_length_for_chat message_len_fn
    message_len_fn_for_chat on_processing_complete on_processing_start pause_typing_for_chat play_tts
    pop_post_delivery_callback prefers_fresh_final_streaming prepare_tts_text register_post_delivery_callback
    render_message_event resume_typing_for_chat send_animation send_clarify send_document send_draft send_image_file
    send_multiple_images send_private_notice send_slash_confirm send_video send_voice set_authorization_check
    set_busy_session_handler set_fatal_error_handler set_platform_event_handler set_reaction_handler set_session_store
    set_status_text set_topic_recovery_fn streaming_overflow_limit strip_media_directives_for_display
    supports_draft_streaming supports_streaming_tts toolsets_for_source truncate_message validate_media_delivery_path
    write_streaming_tts
""")
class BasePlatformAdapter(ABC):
    """What an adapter needs in order to be built. The members that need a gateway are placeholders."""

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
        self._message_handler: object = None
        self._background_tasks: set[object] = set()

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
        self._running = True

    def _mark_disconnected(self) -> None:
        self._running = False

    def set_message_handler(self, handler: object) -> None:
        self._message_handler = handler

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
