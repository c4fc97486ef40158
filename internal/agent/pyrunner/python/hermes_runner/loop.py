"""The one event loop on which a plugin's coroutines run. It starts on first use."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

_starting = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None
# Set while a coroutine holds the loop up, waiting for a tool that may itself be a coroutine of this plugin.
_held = threading.Event()


def _background() -> asyncio.AbstractEventLoop:
    global _loop
    with _starting:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=spin, args=(_loop,), name="hermes-loop", daemon=True).start()
        return _loop


def spin(loop: asyncio.AbstractEventLoop) -> None:
    """Run a loop on this thread for good."""
    asyncio.set_event_loop(loop)
    while True:
        try:
            loop.run_forever()
        except (SystemExit, KeyboardInterrupt):
            pass  # it is the outcome of the one task that raised it


def _running() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def wait(awaitable: Awaitable[Any]) -> Any:
    """Block until awaitable is done, and return its result."""

    async def run() -> Any:
        return await awaitable

    if _running():  # a coroutine is disposing of an async clean-up
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, run()).result()
    if _held.is_set():
        return asyncio.run(run())
    return asyncio.run_coroutine_threadsafe(run(), _background()).result()


def holding(blocking: Callable[[], Any]) -> Any:
    """Run blocking. If that holds the loop up, coroutines that arrive meanwhile get a loop of their own."""
    if _loop is None or _running() is not _loop:
        return blocking()
    _held.set()
    try:
        return blocking()
    finally:
        _held.clear()


def spawn(coroutine: Coroutine[Any, Any, Any], name: str) -> asyncio.Task[Any]:
    """Start a task on the caller's loop, or else on the background one."""
    if loop := _running():
        return loop.create_task(coroutine, name=name)

    async def start() -> asyncio.Task[Any]:
        return asyncio.create_task(coroutine, name=name)

    return asyncio.run_coroutine_threadsafe(start(), _background()).result()


def cancel(task: asyncio.Task[Any]) -> None:
    """Cancel a task from any thread and, from outside a loop, give it a moment to clean up."""
    loop = task.get_loop()
    if task.done() or loop.is_closed():
        return
    ended = threading.Event()
    loop.call_soon_threadsafe(task.add_done_callback, lambda _: ended.set())
    loop.call_soon_threadsafe(task.cancel)
    if _running() is None:
        ended.wait(0.5)
