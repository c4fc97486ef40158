"""The context engines of the open conversations."""

from __future__ import annotations

import contextvars
import copy
import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from . import calling, wire
from .registry import Registry

# Whatever these return is dropped, so it need not be JSON.
SILENT = "update_model on_session_start on_session_end on_session_reset on_turn_complete update_from_response".split()

_numbers = itertools.count(1)
# Each engine has one thread, as a database connection that it opens may serve no other.
_open: dict[int, tuple[Any, ThreadPoolExecutor]] = {}


def take(registry: Registry, _: wire.Connection, name: str, alone: bool) -> dict[str, object]:
    """Copy the engine for a conversation, as Hermes does. If that fails, a lone conversation gets the original."""
    engine, thread, uncopied = registry.registered("context_engine")[name], ThreadPoolExecutor(1), ""
    try:
        engine = thread.submit(copy.deepcopy, engine).result()
    except Exception as error:
        if not alone:
            raise
        uncopied = wire.describe(error)
    number = next(_numbers)
    _open[number] = engine, thread
    return {"number": number, "uncopied": uncopied}


def release(_: Registry, __: wire.Connection, number: int) -> None:
    _open.pop(number)[1].shutdown(wait=False)


def call(_: Registry, __: wire.Connection, number: int, method: str, /, *args: Any, **kwargs: Any) -> object:
    """Call a method of a conversation's engine. One that an older Hermes does not define returns None."""
    engine, thread = _open[number]
    if not hasattr(engine, method):
        return None
    if method == "compress":  # the only method whose keywords Hermes fits to the engine
        result = thread.submit(contextvars.copy_context().run, calling.call_filtered, engine.compress, [*args], kwargs)
    else:
        result = thread.submit(contextvars.copy_context().run, lambda: getattr(engine, method)(*args, **kwargs))
    value = result.result()
    if method.startswith("should_"):
        return bool(value)
    if method == "get_tool_schemas":
        return [schema.get("function", schema) for schema in value or ()]
    return None if method in SILENT else value
