"""Where a message comes from, and which conversation it belongs to."""

from __future__ import annotations

from dataclasses import dataclass

from hermes_standin.placeholder import members

from gateway.config import Platform


@members("description from_dict to_dict")
@dataclass
class SessionSource:
    platform: Platform
    chat_id: str
    chat_name: str | None = None
    chat_type: str = "dm"
    user_id: str | None = None
    user_name: str | None = None
    thread_id: str | None = None
    chat_topic: str | None = None
    user_id_alt: str | None = None
    chat_id_alt: str | None = None
    is_bot: bool = False
    scope_id: str | None = None
    guild_id: str | None = None
    parent_chat_id: str | None = None
    message_id: str | None = None
    role_authorized: bool = False
    profile: str | None = None
    profile_route_rejected: bool = False
    auto_thread_created: bool = False
    auto_thread_initial_name: str | None = None
    prospective_thread_id: str | None = None
    delivered_via_upstream_relay: bool = False

    def __post_init__(self) -> None:
        self.scope_id = self.guild_id = self.guild_id if self.scope_id is None else self.scope_id


def build_session_key(
    source: SessionSource,
    group_sessions_per_user: bool = True,
    thread_sessions_per_user: bool = False,
    profile: str | None = None,
) -> str:
    """Name a conversation: a direct chat, a thread, or one member's part of a group."""
    sender = source.user_id_alt or source.user_id
    if source.chat_type == "dm":
        place = ["dm", source.chat_id or sender, source.thread_id]
    else:
        thread = source.thread_id or source.prospective_thread_id
        kind = "thread" if thread and not source.thread_id else source.chat_type
        apart = group_sessions_per_user and (thread_sessions_per_user or not thread)
        place = [kind, source.chat_id, thread, sender if apart else None]
    agent = "main" if profile in (None, "", "default") else profile
    return ":".join(str(part) for part in ("agent", agent, source.platform.value, *place) if part)
