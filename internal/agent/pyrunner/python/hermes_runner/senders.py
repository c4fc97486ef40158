"""Who may talk to the agent through an adapter, by Hermes's rules: nobody, unless something allows them."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

GROUPS = ("group", "forum", "channel")


def _names(value: object) -> set[str]:
    items = value if isinstance(value, list) else str(value or "").split(",")
    return {str(item).strip() for item in items} - {""}


def _lists(names: set[str], *candidates: object) -> bool:
    return not names.isdisjoint({"*", *candidates})


def _is_on(variable: str | None) -> bool:
    return os.environ.get(variable or "", "").strip().lower() in ("true", "1", "yes")


def _paired(platform: str, user: str) -> bool:
    """Report whether the owner has approved a user with Hermes's "hermes pairing"."""
    home = Path(os.environ["HERMES_HOME"])
    folder = home / "pairing" if any(home.glob("pairing/*")) else home / "platforms" / "pairing"
    try:
        approved = json.loads((folder / f"{platform}-approved.json").read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(approved, dict) and user in approved


def allowed(entry: Any, adapter: Any, source: Any) -> bool:
    """Report whether a message from source may reach the agent."""
    extra, in_group = adapter.config.extra, source.chat_type in GROUPS
    if getattr(adapter, "authorization_is_upstream", False) is True:
        return True
    if in_group and _lists(_names(extra.get("group_allowed_chats")), str(source.chat_id)):
        return True
    if not source.user_id:
        return False
    user = str(source.user_id)
    if _is_on(entry.allow_all_env) or getattr(source, "role_authorized", False) is True or _paired(entry.name, user):
        return True
    # A list in a variable overrules all that follows, even GATEWAY_ALLOW_ALL_USERS.
    listed = _names(os.environ.get(entry.allowed_users_env or "")) | _names(os.environ.get("GATEWAY_ALLOWED_USERS"))
    if listed:
        return _lists(listed, user, user.partition("@")[0])
    if getattr(adapter, "enforces_own_access_policy", False) is True:
        key = "group_policy" if in_group else "dm_policy"
        if str(getattr(adapter, "_" + key, None) or extra.get(key)).strip().lower() == "allowlist":
            return in_group or not hasattr(adapter, "_is_dm_allowed") or bool(adapter._is_dm_allowed(user))
    in_settings = _names(extra.get("group_allow_from" if in_group else "allow_from"))
    return _lists(in_settings, user) or _is_on("GATEWAY_ALLOW_ALL_USERS")
