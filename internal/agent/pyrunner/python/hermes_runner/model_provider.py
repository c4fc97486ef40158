"""A model provider's profile: what it says of its endpoint, and what it does to a request."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any

from . import wire
from .registry import Registry

EFFORTS = ("minimal", "low", "medium", "high", "xhigh", "max", "ultra")
# OpenAI's newer models have their own words for the limit on a reply, and for the system's role.
COMPLETION_LIMIT = ("gpt-4o", "gpt-4.1", "gpt-5", "o1", "o3", "o4")
DEVELOPER_ROLE = ("gpt-5", "codex")


def describe(registry: Registry, _: wire.Connection, name: str) -> dict[str, Any] | None:
    """Return what the profile of this name or alias says of its endpoint, or None if the plugin has none."""
    profiles = registry.registered("model_provider")
    profile = next((p for p in profiles.values() if name in p.aliases), profiles.get(name))
    if profile is None:
        return None
    if isinstance(profile.env_vars, str):
        raise TypeError(f"env_vars is a string; write ({profile.env_vars!r},)")
    addresses = [variable for variable in profile.env_vars if variable.endswith("_URL")]
    facts = {
        "name": profile.name,
        "api_mode": profile.api_mode,
        "auth_type": profile.auth_type,
        "headers": dict(profile.default_headers or {}),
        "base_url": profile.base_url,
        "url_variable": addresses[0] if addresses else "",
        "key_variables": [variable for variable in profile.env_vars if variable not in addresses],
    }
    if "hermes_standin" not in sys.modules:
        facts.update(_overruled(profile))
    return facts


def _overruled(profile: Any) -> dict[str, Any]:
    """Return the entry of Hermes's own table of providers, which beats a profile of the same name."""
    providers: Any = import_module("providers")
    # Building the table would import every other provider.
    listing, providers.list_providers = getattr(providers, "list_providers", None), list
    try:
        entry = import_module("hermes_cli.auth").PROVIDER_REGISTRY.get(profile.name)
    except Exception as error:
        return {"doubt": f"Hermes's own table of providers could not be read ({wire.describe(error)})"}
    finally:
        providers.list_providers = listing
    if entry is None or entry.auth_type != "api_key":
        return {}
    return {
        "base_url": entry.inference_base_url,
        "url_variable": entry.base_url_env_var,
        "key_variables": list(entry.api_key_env_vars),
    }


def shape(
    registry: Registry,
    _: wire.Connection,
    name: str,
    request: dict[str, Any],
    base_url: str,
    session_id: str | None,
    effort: str,
    max_tokens: int,
) -> dict[str, Any]:
    """Return a request after the profile's hooks, as the keywords that Hermes gives to OpenAI's client."""
    profile, model = registry.registered("model_provider")[name], request["model"]

    def hook(method: str, returns: type | tuple[type, ...], *args: Any, **kwargs: Any) -> Any:
        try:
            result = getattr(profile, method)(*args, **kwargs)
        except Exception as error:
            raise RuntimeError(f"{method} raised {wire.describe(error)}") from error
        if not isinstance(result, returns):
            raise TypeError(f"{method} returned a {type(result).__name__}")
        return result

    messages = request["messages"] = hook("prepare_messages", list, request["messages"])
    if messages and messages[0].get("role") == "system" and any(word in model.lower() for word in DEVELOPER_ROLE):
        messages[0] = {**messages[0], "role": "developer"}
    temperature = profile.fixed_temperature
    if temperature is not None and temperature is not import_module("providers.base").OMIT_TEMPERATURE:
        request["temperature"] = temperature
    # The profiles of older releases have no get_max_tokens.
    most = hook("get_max_tokens", object, model) if hasattr(profile, "get_max_tokens") else profile.default_max_tokens
    if most := max_tokens or most:
        newer = model.lower().rpartition("/")[2].startswith(COMPLETION_LIMIT)
        request["max_completion_tokens" if newer else "max_tokens"] = most

    context = {"model": model, "base_url": base_url, "session_id": session_id, "reasoning_config": _reasoning(effort)}
    more_body, keywords = hook(
        "build_api_kwargs_extras",
        (tuple, list),
        supports_reasoning=False,
        qwen_session_metadata=None,
        ollama_num_ctx=None,
        **context,
    )
    request.update(keywords)
    body = hook(
        "build_extra_body", (dict, type(None)), provider_preferences=None, openrouter_min_coding_score=None, **context
    )
    if body or more_body:
        request["extra_body"] = {**(body or {}), **(more_body or {})}
    return request


def _reasoning(effort: str) -> dict[str, object] | None:
    if effort in ("none", "false", "disabled"):
        return {"enabled": False}
    return {"enabled": True, "effort": effort} if effort in EFFORTS else None
