"""A memory provider's methods, as callbacks."""

from __future__ import annotations

import threading

from . import calling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .registry import Invoke, Registration, Registry

# Whatever these return is dropped, so it need not be JSON.
SILENT = """initialize on_turn_start sync_turn queue_prefetch on_session_switch on_session_end shutdown on_memory_write
    on_delegation save_config""".split()
ANSWERING = """is_available unavailable_reason get_tool_schemas handle_tool_call system_prompt_block prefetch
    on_pre_compress get_config_schema backup_paths""".split()

_renewing = threading.Lock()


def add_provider(registry: Registry, provider: Any) -> Registration:
    """Make provider the plugin's one memory provider."""
    name, methods = str(provider.name), _methods(registry, provider)
    registry.withdraw("memory_provider")
    handle = registry.add("memory_provider", "memory", {"name": name, "methods": methods})
    handle.value = provider
    return handle


def another(registry: Registry, _: object) -> dict[str, int]:
    """Return the methods of a new provider. As in Hermes, the plugin registers one for each conversation."""
    with _renewing:
        registry.withdraw("memory_provider")
        registry.register_again()
        (provider,) = registry.registered("memory_provider").values()
        return _methods(registry, provider)


def _methods(registry: Registry, provider: Any) -> dict[str, int]:
    return {
        method: registry.expose(_invoker(method, function))
        for method in SILENT + ANSWERING
        if callable(function := getattr(provider, method, None))
    }


def _invoker(method: str, function: Callable[..., Any]) -> Invoke:
    def invoke(args: list[Any], kwargs: dict[str, Any]) -> object:
        result = calling.call_filtered(function, args, kwargs)
        if method == "is_available":
            return bool(result)
        if method == "get_tool_schemas":
            # Some providers wrap a schema as the model receives it.
            return [schema.get("function", schema) for schema in result or ()]
        return None if method in SILENT else result

    return invoke
