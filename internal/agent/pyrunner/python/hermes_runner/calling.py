"""Calling a plugin's functions: what they accept, where they are, and awaiting them."""

from __future__ import annotations

import os
from types import FunctionType, MethodType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

CO_VARKEYWORDS = 0x08


def keywords(function: Callable[..., Any]) -> frozenset[str] | None:
    """Return the keywords that function declares, or None if it takes any or its signature cannot be read."""
    plain = function.__func__ if isinstance(function, MethodType) else function
    # The common case does without inspect. Attributes such as __wrapped__ can change a signature.
    if isinstance(plain, FunctionType) and not vars(plain):
        code = plain.__code__
        if code.co_flags & CO_VARKEYWORDS:
            return None
        first = max(code.co_posonlyargcount, int(plain is not function and code.co_argcount > 0))
        return frozenset(code.co_varnames[first : code.co_argcount + code.co_kwonlyargcount])

    import inspect

    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    if any(p.kind is p.VAR_KEYWORD for p in parameters):
        return None
    return frozenset(p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))


def settle(result: Any) -> Any:
    """Return result, awaited if it is awaitable."""
    if not hasattr(type(result), "__await__"):
        return result
    from . import loop

    return loop.wait(result)


def call_filtered(function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
    """Call function with only the keywords that it accepts."""
    accepted = keywords(function)
    if accepted is not None:
        kwargs = {name: value for name, value in kwargs.items() if name in accepted}
    return settle(function(*args, **kwargs))


def own_file(folder: str, file: str) -> str | None:
    """Return file relative to the plugin's folder, or None if it is not the plugin's own code."""
    prefix = os.path.join(folder, "")
    if not folder or not file.startswith(prefix):
        return None
    parts = file[len(prefix) :].split(os.sep)
    return None if "site-packages" in parts else "/".join(parts)


def locate(function: Any, folder: str) -> dict[str, Any]:
    """Return the name of function and, if it is in the plugin's folder, its file and line."""
    for _ in range(16):  # through decorators and partials, which may form a ring
        function = getattr(function, "__wrapped__", None) or getattr(function, "func", None) or function
    place: dict[str, Any] = {"function": str(getattr(function, "__qualname__", type(function).__qualname__))}
    if not hasattr(function, "__code__") and callable(function):
        function = type(function).__call__
    code = getattr(function, "__code__", None)
    if code and (file := own_file(folder, code.co_filename)):
        place.update(file=file, line=code.co_firstlineno)
    return place
