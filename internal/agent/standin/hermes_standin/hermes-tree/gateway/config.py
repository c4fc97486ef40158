"""Messaging platforms and their settings."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from hermes_standin import platforms
from hermes_standin.placeholder import members
from utils import is_truthy_value


class Platform(Enum):
    """Hermes's own platforms. Platform(name) also accepts the name of a registered one."""

    API_SERVER = "api_server"
    BLUEBUBBLES = "bluebubbles"
    DINGTALK = "dingtalk"
    DISCORD = "discord"
    EMAIL = "email"
    FEISHU = "feishu"
    HOMEASSISTANT = "homeassistant"
    LOCAL = "local"
    MATRIX = "matrix"
    MATTERMOST = "mattermost"
    MSGRAPH_WEBHOOK = "msgraph_webhook"
    QQBOT = "qqbot"
    RELAY = "relay"
    SIGNAL = "signal"
    SLACK = "slack"
    SMS = "sms"
    TELEGRAM = "telegram"
    WEBHOOK = "webhook"
    WECOM = "wecom"
    WECOM_CALLBACK = "wecom_callback"
    WEIXIN = "weixin"
    WHATSAPP = "whatsapp"
    WHATSAPP_CLOUD = "whatsapp_cloud"
    YUANBAO = "yuanbao"

    @classmethod
    def _missing_(cls, value: object) -> Enum | None:
        name = str(value).strip().lower()
        if name not in cls._value2member_map_ and name in platforms:
            member = cls._value2member_map_[name] = object.__new__(cls)
            vars(member).update(_name_=name.upper().replace("-", "_"), _value_=name)
        return cls._value2member_map_.get(name)


@dataclass
class HomeChannel:
    platform: Platform
    chat_id: str
    name: str
    thread_id: str | None = None
    user_id: str | None = None
    scope_id: str | None = None


@members("to_dict")
@dataclass
class PlatformConfig:
    enabled: bool = False
    token: str | None = None
    api_key: str | None = None
    home_channel: HomeChannel | None = None
    reply_to_mode: str = "first"
    gateway_restart_notification: bool = True
    typing_indicator: bool = True
    typing_status_text: str | None = None
    channel_overrides: dict[str, object] = field(default_factory=dict)
    extra: dict[str, object] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> PlatformConfig:
        extra = data["extra"] if isinstance(data.get("extra"), dict) else {}
        config = cls(enabled=is_truthy_value(data.get("enabled")), extra=extra)
        for name in ("token", "api_key", "reply_to_mode"):
            setattr(config, name, data.get(name, getattr(config, name)))
        for name in ("gateway_restart_notification", "typing_indicator"):
            setattr(config, name, is_truthy_value(data.get(name, extra.get(name)), default=True))
        config.typing_status_text = data.get("typing_status_text", extra.get("typing_status_text"))
        if isinstance(home := data.get("home_channel"), dict):
            config.home_channel = HomeChannel(
                Platform(home["platform"]), str(home["chat_id"]), home.get("name", "Home"), home.get("thread_id")
            )
        return config
