"""Why a plugin did not load, as the protocol's Failure."""

from __future__ import annotations

import os
import re
import traceback
from types import ModuleType

from . import calling, wire

LONGEST_DETAIL = 32 << 10


def explain(error: BaseException, stage: str, folder: str) -> dict[str, object]:
    """Describe an exception that the plugin in folder raised."""
    failure: dict[str, object] = {"stage": stage, "class": type(error).__name__, "message": wire.text_of(error)}
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SystemExit):
        failure["message"] = f"SystemExit({error.code!r:.200}) raised during import/register()"
    elif isinstance(error, SyntaxError) and isinstance(error.filename, str) and isinstance(error.lineno, int):
        failure["message"] = str(error.msg)
        places.append((error.filename, error.lineno))
    for path, line in places:
        if file := calling.own_file(folder, path):
            failure.update(file=file, line=line)
    if missing := _missing(error):
        failure["missing"] = missing

    # The frames that lead to the plugin are ours, and say nothing about it.
    start = error.__traceback__
    while start and start.tb_frame.f_code.co_filename.startswith((os.path.dirname(__file__), "<frozen importlib")):
        start = start.tb_next
    failure["detail"] = "".join(traceback.format_exception(type(error), error, start))[-LONGEST_DETAIL:]
    return failure


def _missing(error: BaseException | None) -> str | None:
    """Return the dotted path that was not found, also when the plugin has wrapped that error in its own."""
    for _ in range(8):  # causes may form a ring
        if error is None:
            break
        text = wire.text_of(error)
        if isinstance(error, ImportError):
            if match := re.match(r"cannot import name '(\w+)' from (?:partially initialized module )?'([^']+)'", text):
                return f"{match[2]}.{match[1]}"
            if isinstance(error, ModuleNotFoundError) and error.name:
                return str(error.name)
        elif isinstance(error, AttributeError):
            if isinstance(error.obj, ModuleType) and error.name:
                return f"{error.obj.__name__}.{error.name}"
            if match := re.match(r"module '([^']+)' has no attribute '(\w+)'", text):
                return f"{match[1]}.{match[2]}"
        error = error.__cause__
    return None
