"""Telling an exception that is plainly a bug of the plugin from one that its circumstances may have caused."""

from __future__ import annotations

import ast
import re
import sys
import traceback
from functools import cache
from pathlib import Path

from . import calling
from .blame import NO_BINDING

# Python's words for an operation on the wrong type of value.
WRONG_TYPE = re.compile(
    "unsupported operand|can only concatenate|is not (callable|subscriptable|iterable)|has no len|indices must be"
    "|not supported between|used in 'await'|can't be awaited"
)
# The types of what stands in for a missing key, setting or package, or for a model's answer.
SUBSTITUTE = re.compile(r"NoneType|SimpleNamespace|'(Any|object)'")
# Attributes that a running Hermes gives an adapter or engine, and the stand-in or the trial does not.
FROM_HERMES = re.compile(
    r"_(\w+_EMOJI|EA_|auto_tts|busy_|platform_lock|post_delivery|session_|status_|text_debounce|topic_recovery|voice_"
    r"|on_voice|runtime_status|streaming_tts|detached_fatal|expected_cancelled|\w+_threshold_percent)|gateway_runner"
)


def lacks_package(error: BaseException) -> bool:
    """Report whether a top-level module was not found, also if the plugin has wrapped that error in its own."""
    return any(isinstance(e, ModuleNotFoundError) and "." not in (e.name or ".") for e in (error, error.__cause__))


def is_own(error: BaseException, folder: str, as_in_hermes: bool) -> bool:
    """Report whether error is a bug of the plugin in folder. As_in_hermes says that all went well up to the call."""
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    if not calling.own_file(folder, frame.f_code.co_filename):
        return False
    if isinstance(error, NameError):
        # An import that failed, or a branch that was not taken, may have left it unset.
        return bool(error.name) and not {error.name, "*", "globals()", "exec()"} & _set_in(frame.f_code.co_filename)
    if isinstance(error, AttributeError):
        return error.name is not None and _lacks_for_good(error.obj, error.name, folder)
    if not as_in_hermes or not isinstance(error, TypeError) or SUBSTITUTE.search(text := str(error)):
        return False
    if unbound := NO_BINDING.match(text):
        # Another package's function may be of another version in Hermes's environment.
        return f"def {unbound[1]}" in _set_in_plugin(folder)
    return bool(WRONG_TYPE.search(text))


def _lacks_for_good(subject: object, attribute: str, folder: str) -> bool:
    """Report whether subject is of a class of the plugin, and nothing would give it the attribute in Hermes either."""
    cls = subject if isinstance(subject, type) else type(subject)
    files = [getattr(sys.modules.get(base.__module__), "__file__", None) or "" for base in cls.__mro__]
    if not calling.own_file(folder, files[0]) or FROM_HERMES.match(attribute):
        return False
    if hasattr(cls, "__getattr__") or "setattr()" in _set_in(files[0]):
        return False
    names = _set_in_plugin(folder).union(*(_set_in(file) for file in files if file.endswith(".py")))
    return names.isdisjoint({f".{attribute}", f"'{attribute}'", f"stub {cls.__name__}"})


@cache
def _set_in_plugin(folder: str) -> frozenset[str]:
    files = {getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())}
    return frozenset().union(*(_set_in(f) for f in files if isinstance(f, str) and calling.own_file(folder, f)))


@cache
def _set_in(file: str) -> frozenset[str]:
    """Return what a file may bind: "name", ".attribute", "'text'", "def name", "stub Class" and each "function()"."""
    try:
        tree = ast.parse(Path(file).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return frozenset("*")
    names: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            names |= {node.name, f"def {node.name}"}
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            names.add(f".{node.attr}")
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):  # as for setattr
            names.add(f"'{node.value}'")
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            names.add(f"{node.func.id}()")
        elif isinstance(node, ast.ExceptHandler):
            names |= {f"stub {stub.name}" for stub in node.body if isinstance(stub, ast.ClassDef)}
    return frozenset(names)
