"""Telling a broken contract, which is certain, from a failure that the trial may have caused."""

from __future__ import annotations

import inspect
import os
import re
import sys
import traceback
from collections.abc import Callable
from importlib.util import find_spec
from types import FrameType
from typing import Any

from . import calling

NO_BINDING = re.compile(r"(\w+)[\w.]*\(\) (got an unexpected keyword|got multiple values|missing \d+ required|takes )")


def placeholders() -> list[str]:
    """Return the stand-in's placeholders that the plugin has relied on."""
    return getattr(sys.modules.get("hermes_standin"), "inconclusive", [])


def refusal(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], unwrap: bool = False) -> str:
    """Say why function does not take the arguments, or return "". A decorator may adapt them, so unwrap is unsure."""
    try:
        signature = inspect.signature(function, follow_wrapped=unwrap)
    except (TypeError, ValueError):
        return ""
    try:
        signature.bind(*args, **kwargs)
    except TypeError as error:
        return str(error)
    return ""


def certain(error: BaseException, missing: str, folder: str, target: object) -> bool:
    """Report whether the plugin in folder is at fault, whatever its input. Missing is the name that was not found."""
    text = str(error)
    if isinstance(error, TypeError) and text.startswith("Can't instantiate abstract class"):
        return True
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    last = next(frame for frame in frames[::-1] if not frame.f_code.co_filename.startswith("<frozen importlib"))
    if not calling.own_file(folder, last.f_code.co_filename):
        # The default of a method that Hermes needs.
        return (
            isinstance(error, NotImplementedError) and _called_by_runner(last) and last.f_locals.get("self") is target
        )
    if isinstance(error, TypeError) and (match := NO_BINDING.match(text)):
        bases = {cls.__name__: cls for cls in type(last.f_locals.get("self")).__mro__}
        callee = {**last.f_globals, **bases, **last.f_locals}.get(match[1])
        return _in_checkout(str(getattr(callee, "__module__", "")))
    if not isinstance(error, (ImportError, AttributeError)) or "partially initialized" in text:
        return False
    return _in_checkout(missing) and not _is_module(missing)


def _called_by_runner(frame: FrameType) -> bool:
    return frame.f_back is not None and frame.f_back.f_globals.get("__package__") == __package__


def _is_module(name: str) -> bool:
    """Report whether name could be imported, as a running Hermes may have done."""
    try:
        return find_spec(name) is not None
    except (ImportError, ValueError):
        return False


def _in_checkout(name: str) -> bool:
    """Report whether a dotted name is under a package of a Hermes checkout. The stand-in is no proof."""
    if "hermes_standin" in sys.modules or not (spec := find_spec("hermes_constants")) or not spec.origin:
        return False
    checkout, top = os.path.dirname(spec.origin), name.partition(".")[0]
    file = getattr(sys.modules.get(top), "__file__", None)
    ours = (os.path.join(checkout, top + ".py"), os.path.join(checkout, top, "__init__.py"))
    return file in ours and os.path.basename(checkout) not in ("site-packages", "dist-packages")


def place(subject: Any, folder: str) -> dict[str, Any]:
    """Return the plugin's file and line of a function or class, if it has them."""
    if not isinstance(subject, type):
        return {key: value for key, value in calling.locate(subject, folder).items() if key != "function"}
    try:
        file = calling.own_file(folder, inspect.getfile(subject))
        return {"file": file, "line": inspect.getsourcelines(subject)[1]} if file else {}
    except (OSError, TypeError):
        return {}
