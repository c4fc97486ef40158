"""Which lines of some files run during a trial."""

from __future__ import annotations

import ast
import sys
import threading
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

# A line of one function. The same line may also hold a lambda, which has not run just because the line has.
Step = tuple[str, int, int]

current: Watch | None = None


class Watch:
    """Watches files from now on. Create it before the plugin is imported."""

    def __init__(self, files: list[str]) -> None:
        self._ran: dict[str, set[Step]] = {file: set() for file in files}
        self._raised: dict[str, set[int]] = {file: set() for file in files}
        global current
        current = self
        threading.settrace(self._trace)
        sys.settrace(self._trace)

    def _trace(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if code.co_filename not in self._ran:
            return None
        if event == "exception":
            # That is how an await or a loop ends.
            if argument[0] not in (StopIteration, StopAsyncIteration):
                self._raised[code.co_filename].add(frame.f_lineno)
        else:
            self._ran[code.co_filename].add((code.co_qualname, code.co_firstlineno, frame.f_lineno))
        return self._trace

    def finish(self) -> dict[str, list[int]]:
        """Return, for each file, the lines that ran and raised nothing. Other threads stay watched."""
        sys.settrace(None)
        return {file: self._lines(file) for file, ran in self._ran.items() if ran}

    def _lines(self, file: str) -> list[int]:
        try:
            with open(file, "rb") as source:
                tree = ast.parse(source.read())
            steps = set(_steps(compile(tree, file, "exec", dont_inherit=True)))
        except (OSError, SyntaxError, ValueError, RecursionError):
            return []  # the plugin has changed its own file
        missed = {line for _, _, line in steps - self._ran[file]}
        reached = {line for _, _, line in self._ran[file].copy()}
        ran = reached - missed - self._raised[file]
        # A statement may have lines with no code of their own, such as the names of a long import.
        for node in ast.walk(tree):
            if isinstance(node, ast.stmt) and not hasattr(node, "body") and not hasattr(node, "cases"):
                lines = set(range(node.lineno, (node.end_lineno or node.lineno) + 1))
                if lines & self._raised[file]:
                    ran -= lines
                elif lines & reached:
                    ran |= lines - missed
        return sorted(ran)


def _steps(code: CodeType) -> Iterator[Step]:
    for _, _, line in code.co_lines():
        if line:
            yield code.co_qualname, code.co_firstlineno, line
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _steps(inner)
