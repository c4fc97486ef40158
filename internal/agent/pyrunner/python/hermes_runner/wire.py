"""JSON-RPC over the process's original stdin and stdout, one message a line."""

from __future__ import annotations

import itertools
import json
import os
import sys
import threading
from _queue import SimpleQueue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

MAX_MESSAGE = 16 << 20
# Python can encode values that are nested deeper than the host will read.
MAX_DEPTH = 500
CODE_RAISED = 1
CODE_NO_METHOD = -32601
LONGEST_ERROR = 8000


def describe(error: BaseException) -> str:
    """Return "Class: text"."""
    return f"{type(error).__name__}: {text_of(error)}"


def text_of(error: BaseException) -> str:
    """Return an exception's text, of a bounded length, even if its __str__ is broken."""
    try:
        text = str(error)
    except Exception:
        return "(its text cannot be shown)"
    return text if len(text) <= LONGEST_ERROR else text[:LONGEST_ERROR] + "..."


def encode(value: object) -> bytes:
    """Return value as JSON that the host can read, or raise TypeError or ValueError."""
    try:
        text = json.dumps(value, allow_nan=False, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace")
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if len(text) > MAX_MESSAGE:
        raise ValueError(f"it is over {MAX_MESSAGE >> 20} MiB")
    level = [value]
    for _ in range(MAX_DEPTH):
        containers = [item for item in level if isinstance(item, (dict, list, tuple))]
        if not containers:
            return text
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    raise ValueError("it is nested too deeply")


class Connection:
    """The line to the host. Any thread may use it, but no forked child."""

    def __init__(self) -> None:
        """Move the line to descriptors that no child inherits; what is printed from now on goes to stderr."""
        self._in, self._out = os.dup(0), os.dup(1)
        null = os.open(os.devnull, os.O_RDWR)
        os.dup2(null, 0)
        os.close(null)
        os.dup2(2, 1)
        for stream in (sys.stdout, sys.stderr):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)  # type: ignore[union-attr]
        self._writing = threading.Lock()
        self._ids = itertools.count(1)
        self._waiting: dict[object, SimpleQueue[dict[str, Any]]] = {}
        self._forked = False
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._hang_up)

    def _hang_up(self) -> None:
        if not self._forked:
            self._forked = True
            os.close(self._in)
            os.close(self._out)

    def requests(self) -> Iterator[dict[str, Any]]:
        """Yield the host's requests until it closes the line, and hand its answers to the threads that wait."""
        for line in open(self._in, "rb", closefd=False):
            try:
                message = json.loads(line)
            except (ValueError, RecursionError):
                continue  # the host opens each message with an empty line
            if not isinstance(message, dict):
                continue
            if "method" in message:
                yield message
            elif waiter := self._waiting.pop(message.get("id"), None):
                waiter.put(message)

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        """Call the host and wait. Its refusal is a RuntimeError."""
        if self._forked:
            raise RuntimeError("a forked child cannot use ctx to reach the host")
        number = next(self._ids)
        line = encode({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        waiter = self._waiting[number] = SimpleQueue()
        self._send(line)
        answer = waiter.get()
        if error := answer.get("error"):
            raise RuntimeError(error.get("message"))
        return answer.get("result")

    def answer(self, request: dict[str, Any], method: Callable[[Any], object] | None) -> None:
        """Run method on the request's parameters, and send exactly one answer whatever it does."""
        head = {"jsonrpc": "2.0", "id": request.get("id")}

        def failed(message: str, code: int = CODE_RAISED) -> bytes:
            return encode({**head, "error": {"code": code, "message": message}})

        if method is None:
            line = failed(f"this plugin has no method {request['method']!r}", CODE_NO_METHOD)
        else:
            try:
                result = method(request.get("params"))
                try:
                    line = encode({**head, "result": result})
                except (TypeError, ValueError) as error:
                    line = failed(f"{type(error).__name__}: the result cannot be sent as JSON: {text_of(error)}")
            except BaseException as error:
                line = failed(describe(error))
        flush()
        if self._forked:
            os._exit(0)  # the child of a fork has returned from the plugin's code
        if "id" in request:
            self._send(line)

    def _send(self, line: bytes) -> None:
        rest = memoryview(b"\n" + line + b"\n")
        with self._writing:
            while rest:
                rest = rest[os.write(self._out, rest) :]


def flush() -> None:
    """Write out what the plugin has printed."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except Exception:
            pass  # the plugin has closed or replaced it
