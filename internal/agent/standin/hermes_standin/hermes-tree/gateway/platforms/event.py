"""Incoming messages."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from typing import Any


class MessageType(Enum):
    AUDIO = "audio"
    COMMAND = "command"
    DOCUMENT = "document"
    LOCATION = "location"
    PHOTO = "photo"
    STICKER = "sticker"
    TEXT = "text"
    VIDEO = "video"
    VOICE = "voice"


class ProcessingOutcome(Enum):
    CANCELLED = "cancelled"
    FAILURE = "failure"
    SUCCESS = "success"


@dataclass
class MessageEvent:
    text: str
    message_type: MessageType = MessageType.TEXT
    user_id: str | None = None
    user_name: str | None = None
    source: Any = None
    raw_message: object = None
    message_id: str | None = None
    platform_update_id: int | None = None
    media_urls: list[str] = field(default_factory=list)
    media_types: list[str] = field(default_factory=list)
    reply_to_message_id: str | None = None
    reply_to_text: str | None = None
    reply_to_author_id: str | None = None
    reply_to_author_name: str | None = None
    reply_to_is_own_message: bool = False
    prompt_response: dict[str, object] | None = None
    auto_skill: str | list[str] | None = None
    channel_prompt: str | None = None
    channel_context: str | None = None
    internal: bool = False
    metadata: dict[str, object] = field(default_factory=dict)
    timestamp: datetime = field(default_factory=datetime.now)
    allow_gateway_control: bool = True

    def is_command(self) -> bool:
        return self.allow_gateway_control and str(self.text).lstrip()[:1] == "/"

    def get_command(self) -> str | None:
        """Return "new" for "/New@bot now". A path is no command."""
        if not self.is_command():
            return None
        name = self.text.split()[0][1:].partition("@")[0].lower()
        return None if "/" in name else name

    def get_command_args(self) -> str:
        if not self.is_command():
            return self.text
        args = "".join(self.text.split(maxsplit=1)[1:])
        # Phones turn typed hyphens into dashes.
        return args.replace("\u2014\u2014", "--").replace("\u2014", "--").replace("\u2013", "-")
