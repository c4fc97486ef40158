"""Running a plugin's CLI command."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import IO, Any

from . import calling, wire

# Per stream. Both fit in a message even if every byte needs an escape.
LONGEST_OUTPUT = 1 << 20

# The descriptors belong to the process, so commands take turns.
_capturing = threading.Lock()


def run(
    name: str, description: str, setup: Callable[..., Any], handler: Callable[..., Any] | None, words: list[str]
) -> dict[str, object]:
    """Return the command's exit code and what it, and any child process, printed."""
    with _capturing, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        wire.flush()
        saved = os.dup(2)
        os.dup2(out.fileno(), 1)
        os.dup2(err.fileno(), 2)
        try:
            code = _exit_code(name, description, setup, handler, words)
        finally:
            wire.flush()
            os.dup2(saved, 1)
            os.dup2(saved, 2)
            os.close(saved)
        return {"stdout": _read(out), "stderr": _read(err), "code": code}


def _exit_code(
    name: str, description: str, setup: Callable[..., Any], handler: Callable[..., Any] | None, words: list[str]
) -> int:
    try:
        parser = argparse.ArgumentParser(
            prog=f"hermes {name}", description=description, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        setup(parser)
        if handler is not None:
            parser.set_defaults(func=handler)
        arguments = parser.parse_args(words)
        if not hasattr(arguments, "func"):
            parser.print_help()
            return 0
        result = calling.settle(arguments.func(arguments))
        return result & 0xFF if type(result) is int else 0
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return (stop.code or 0) & 0xFF
        print(stop.code, file=sys.stderr)
        return 1
    except Exception as error:
        print(wire.describe(error), file=sys.stderr)
        return 1


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    text = file.read(LONGEST_OUTPUT).decode("utf-8", "replace").replace(os.linesep, "\n")
    return text + f"\n(cut off after {LONGEST_OUTPUT >> 20} MiB)\n" if file.read(1) else text
