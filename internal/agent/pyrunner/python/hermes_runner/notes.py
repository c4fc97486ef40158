"""What goes wrong in a running adapter, with its line, kept until the host asks."""

from __future__ import annotations

import asyncio
import logging
import sys
import threading
import traceback
from collections import deque
from typing import Any

from . import blame, calling, failure, wire

MOST_KEPT = 20


class Notes(logging.Handler):
    """Collects logged warnings, tasks that fail unnoticed, and the placeholders in use."""

    def __init__(self, folder: str) -> None:
        super().__init__(logging.WARNING)
        self.folder = folder
        self.kept: deque[str] = deque()
        self.placeholders = blame.placeholders()
        self.placeholders_told = len(self.placeholders)
        logging.getLogger().addHandler(self)

    def add(self, text: str) -> None:
        text = text[: wire.LONGEST_ERROR]
        if len(self.kept) < MOST_KEPT and text not in self.kept.copy():
            self.kept.append(text)

    def take(self) -> list[str]:
        for name in self.placeholders[self.placeholders_told :]:
            self.placeholders_told += 1
            self.add(f"it may not work: it uses {name}, which only a real Hermes has; set HERMES_INSTALL_DIR to one")
        return [self.kept.popleft() for _ in range(len(self.kept))]

    def explain(self, error: BaseException, function: object = None) -> str:
        """Describe an exception at the plugin's last line in it, or else at that of the function which was called."""
        place = failure.explain(error, "", self.folder)
        if "file" not in place and function:
            place = calling.locate(function, self.folder)
        return (f"{place['file']}:{place['line']}: " if "file" in place else "") + wire.describe(error)

    def emit(self, record: logging.LogRecord) -> None:
        if len(self.kept) >= MOST_KEPT:
            return
        try:
            text = record.getMessage()
        except Exception:
            text = str(record.msg)  # its arguments do not fit
        if record.exc_info and record.exc_info[1]:
            text = f"{text.removesuffix(': ' + wire.text_of(record.exc_info[1]))}: {self.explain(record.exc_info[1])}"
        elif file := calling.own_file(self.folder, record.pathname):
            text = f"{file}:{record.lineno}: {text}"
        self.add(text)

    def make_task(self, loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> asyncio.Task[Any]:
        """A loop's task factory. asyncio itself is silent about a failed task for as long as the adapter holds it."""

        def tell(task: asyncio.Task[Any]) -> None:
            if task._log_traceback and (error := task.exception()):  # nobody has asked for its result
                self.add(f"one of its tasks has died: {self.explain(error)}")

        def ended(task: asyncio.Task[Any]) -> None:
            if task._log_traceback:
                loop.call_later(0.1, tell, task)

        task = asyncio.Task(coroutine, loop=loop, **options)
        task.add_done_callback(ended)
        return task

    def blocked_at(self, thread: threading.Thread) -> str:
        """Return " at FILE:LINE" for the plugin's line that a thread is in, or ""."""
        frame = sys._current_frames().get(thread.ident or 0)
        return self._first(traceback.walk_stack(frame) if frame else [])

    def waiting_at(self, task: asyncio.Future[Any]) -> str:
        """Return the same for a task."""
        frames = []
        step = task.get_coro() if isinstance(task, asyncio.Task) else None
        while frame := getattr(step, "cr_frame", None):
            frames.append((frame, frame.f_lineno))
            step = getattr(step, "cr_await", None)
        return self._first(frames[::-1])

    def _first(self, frames: Any) -> str:
        for frame, line in frames:
            if file := calling.own_file(self.folder, frame.f_code.co_filename):
                return f" at {file}:{line}"
        return ""
