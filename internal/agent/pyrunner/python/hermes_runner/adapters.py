"""Configuring and building a platform adapter, by the steps of Hermes's gateway.

An entry is what ctx.register_platform has kept, and settings are the values of config.yaml.
What the plugin raises is not caught here.
"""

from __future__ import annotations

import copy
import dataclasses
import os
import sys
from importlib import import_module
from typing import Any

from . import calling

# The keys of a platform's block that reach the adapter in config.extra.
SHARED_KEYS = """
    allow_admin_from allow_from channel_prompts cron_continuable_surface dm_policy exclusive_bot_mentions
    free_response_channels gateway_restart_notification group_allow_admin_from group_allow_from group_policy
    group_user_allowed_commands mention_patterns notice_delivery reply_in_thread reply_prefix require_mention
    send_read_receipts typing_indicator typing_status_text unauthorized_dm_behavior user_allowed_commands""".split()
TELEGRAM_KEYS = "allowed_chats allowed_topics group_allowed_chats observe_unmentioned_group_messages".split()


class NotReady(Exception):
    """The plugin says that something is missing: a package, a variable or a setting."""


def base_class() -> Any:
    return import_module("gateway.platforms.base").BasePlatformAdapter


def platform_named(name: str) -> Any:
    """Return the member of Hermes's Platform for a registered name, which may be of another process's plugin."""
    cls, name = import_module("gateway.config").Platform, name.strip().lower()
    if name not in cls._value2member_map_:
        member = cls._value2member_map_[name] = object.__new__(cls)
        vars(member).update(_name_=name.upper().replace("-", "_"), _value_=name)
    return cls._value2member_map_[name]


def _announce(entry: Any) -> None:
    """Let the adapter find its own entry in Hermes's registry."""
    module = import_module("gateway.platform_registry")
    if "hermes_standin" in sys.modules:
        module.platform_registry._entries[entry.name] = entry
    elif not module.platform_registry.is_registered(entry.name):
        given = {field.name: getattr(entry, field.name, None) for field in dataclasses.fields(module.PlatformEntry)}
        module.platform_registry.register(module.PlatformEntry(**{k: v for k, v in given.items() if v is not None}))


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def switch(value: object, default: bool) -> bool:
    words = {"true": True, "1": True, "yes": True, "on": True, "false": False, "0": False, "no": False, "off": False}
    return words.get(str(value).strip().lower(), default)


def _block(entry: Any, settings: dict[str, Any]) -> dict[str, Any]:
    """Merge the places in config.yaml that speak of a platform."""
    section = _mapping(settings.get("gateway"))
    nested = [_mapping(place.get("platforms")).get(entry.name) for place in (section, settings)]
    block: dict[str, Any] = {"extra": {}}
    for layer in map(_mapping, [*nested, section.get(entry.name)]):
        block = {**block, **layer, "extra": {**block["extra"], **_mapping(layer.get("extra"))}}
    top = settings.get(entry.name)
    if "enabled" in _mapping(top):
        block["enabled"] = _mapping(top)["enabled"]
    own = next((place for place in (top, *nested) if isinstance(place, dict)), None)
    if own is not None:
        shared = SHARED_KEYS + TELEGRAM_KEYS if entry.name == "telegram" else SHARED_KEYS
        block["extra"].update((key, own[key]) for key in shared if key in own)
        if entry.apply_yaml_config_fn:
            block["extra"].update(_mapping(entry.apply_yaml_config_fn(settings, own)))
    for key, default in (("group_sessions_per_user", True), ("thread_sessions_per_user", False)):
        block["extra"].setdefault(key, switch(settings.get(key, section.get(key)), default))
    return block


def configure(entry: Any, settings: dict[str, Any]) -> tuple[Any, str]:
    """Return the PlatformConfig that the adapter gets, and why Hermes would leave it off, or else ""."""
    platform = platform_named(entry.name)
    _announce(entry)
    for key, value in settings.items():
        if key.isupper() and isinstance(value, (str, int, float)):
            os.environ.setdefault(key, str(value))
    block = _block(entry, copy.deepcopy(settings))
    types = import_module("gateway.config")
    config = types.PlatformConfig.from_dict({**block, "enabled": True})
    wanted = switch(block.get("enabled"), False)
    if "enabled" in block and not wanted:
        return config, "config.yaml does not have enabled: true for it"

    seed = dict(_mapping(entry.env_enablement_fn and entry.env_enablement_fn()))
    home = _mapping(seed.pop("home_channel", None))
    config.extra.update(seed)
    if home.get("chat_id"):
        thread = str(home["thread_id"]) if home.get("thread_id") else None
        config.home_channel = types.HomeChannel(platform, str(home["chat_id"]), str(home.get("name") or "Home"), thread)
    if not wanted and entry.is_connected and not entry.is_connected(config):
        return config, "it is not configured" + _advice(entry, "")
    if not wanted and not entry.ensure_deps_fn and not entry.check_fn():
        return config, "its requirements are not met" + _advice(entry, entry.install_hint)
    return config, ""


def _advice(entry: Any, hint: str) -> str:
    if unset := [str(name) for name in entry.required_env if not os.environ.get(str(name))]:
        return f"; set {', '.join(unset)} in the home's .env"
    return f" ({hint})" if hint else ""


def build(entry: Any, config: Any, **handlers: object) -> Any:
    """Return a new adapter. A handler such as message_handler goes to its set_message_handler, if Hermes has that.

    Unlike Hermes, this never calls ensure_deps_fn, which installs packages.
    """
    if not entry.check_fn():
        raise NotReady("its requirements are not met" + _advice(entry, entry.install_hint))
    if entry.validate_config and not entry.validate_config(config):
        raise NotReady("its validate_config refuses the settings" + _advice(entry, ""))
    adapter = entry.adapter_factory(config)
    if adapter is None:
        raise TypeError("its adapter_factory returned None")
    for name, handler in handlers.items():
        if hasattr(base_class(), "set_" + name):
            getattr(adapter, "set_" + name)(handler)
    return adapter


def connect_keywords(is_reconnect: bool) -> dict[str, bool]:
    """Return what this Hermes passes to connect."""
    declared = calling.keywords(base_class().connect) or ()
    return {"is_reconnect": is_reconnect} if "is_reconnect" in declared else {}
