"""Running the process's one platform adapter for the host's gateway.

The host asks for messages and the adapter never pushes one, so a flood stays in this process, where it is cut off.
"""

from __future__ import annotations

import asyncio
import contextvars
import copy
import os
import threading
from collections import deque
from collections.abc import Coroutine
from concurrent import futures
from contextlib import suppress
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from . import adapters, events, loop, senders, wire
from .notes import Notes
from .registry import Registry

MOST_WAITING = 256
# No one conversation can take more of those places, nor can all unknown senders together.
FAIR_SHARE = 64
MOST_IN_A_POLL = 8
LONGEST_TEXT = 100_000
LONGEST_KEY = 1000
POLL_SECONDS = 0.5
BUILD_SECONDS = 3
# Sending a long reply in parts may take this many times as long as connecting.
SEND_FACTOR = 4

Outcome = dict[str, Any]


def _failed(problem: str, retry: bool = True) -> Outcome:
    return {"problem": problem, "retry": retry}


def _fatal(adapter: Any) -> Outcome:
    if not getattr(adapter, "has_fatal_error", False):
        return {}
    text = f"{adapter.fatal_error_message} ({adapter.fatal_error_code})"
    return _failed(text[: wire.LONGEST_ERROR], bool(adapter.fatal_error_retryable))


class Link:
    """A platform, with one adapter after another. It has an event loop of its own, so that it can block no hook."""

    def __init__(self, entry: Any, config: Any, folder: str, patience: float) -> None:
        self.entry, self.config, self.patience = entry, config, patience
        self.notes = Notes(folder)
        self.adapter: Any = None
        self.lost: Outcome = {}
        self.connected, self.news = asyncio.Event(), asyncio.Event()
        # By conversation: the messages that wait, of which the first is being answered.
        self.queues: dict[str, deque[Any]] = {}
        self.waiting = 0
        # What the host has not fetched yet, and the answers that it owes, by id and with their conversation.
        self.inbox: deque[dict[str, Any]] = deque()
        self.owed: dict[str, tuple[str, asyncio.Future[str | None]]] = {}
        self.tasks: set[asyncio.Task[Any]] = set()

        self.loop = asyncio.new_event_loop()
        self.loop.set_task_factory(self.notes.make_task)
        self.thread = threading.Thread(target=loop.spin, args=(self.loop,), name="hermes-adapter", daemon=True)
        self.thread.start()
        # Hermes's handle_message keeps all that it is given, so our queues stand in front of it.
        base = adapters.base_class()
        self.handle_message = base.handle_message

        async def handle_message(_: object, event: Any) -> None:
            await asyncio.sleep(0 if self.admit(event) else 0.01)

        base.handle_message = handle_message

    def run(self, coroutine: Coroutine[Any, Any, Outcome], seconds: float = 0) -> Outcome:
        """From another thread, run a step that takes at most so many seconds, unless the loop is blocked."""
        # The adapter's tasks outlive this call, and must not inherit its context.
        future = contextvars.Context().run(asyncio.run_coroutine_threadsafe, coroutine, self.loop)
        if futures.wait([future], max(seconds + 2 * POLL_SECONDS, self.patience)).done:
            outcome = future.result()
        else:
            problem = f"it is blocking its event loop{self.notes.blocked_at(self.thread)}"
            outcome = {**_failed(problem), "stuck": True}
        return {**outcome, "notes": self.notes.take()}

    def spawn(self, coroutine: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = self.loop.create_task(coroutine)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    async def attempt(self, seconds: float, method: str, **kwargs: Any) -> tuple[object, str]:
        """Call a method of the adapter. Return its result and "", or None and what went wrong."""
        adapter = self.adapter

        async def call() -> tuple[object, str]:
            try:
                return await getattr(adapter, method)(**kwargs), ""
            except BaseException as error:
                return None, f"{method}() failed: {self.notes.explain(error, getattr(adapter, method, None))}"

        task: asyncio.Task[tuple[object, str]] = self.spawn(call())
        await asyncio.wait([task], timeout=seconds)
        if task.done():
            return task.result()
        task.cancel()
        return None, f"{method}() timed out after {seconds:g}s{self.notes.waiting_at(task)}"

    async def connect(self, is_reconnect: bool, seconds: float) -> Outcome:
        self.lost = {}
        try:
            self.adapter = adapters.build(
                self.entry,
                self.config,
                message_handler=self.ask,
                fatal_error_handler=self.on_fatal_error,
                authorization_check=self.check_sender,
                platform_event_handler=self.on_platform_event,
            )
        except adapters.NotReady as error:
            return _failed(str(error), retry=False)
        except BaseException as error:
            return _failed(f"it cannot be built: {self.notes.explain(error, self.entry.adapter_factory)}", retry=False)
        result, problem = await self.attempt(seconds, "connect", **adapters.connect_keywords(is_reconnect))
        if problem:
            return _failed(problem)
        if not result:
            return _fatal(self.adapter) or _failed(f"connect() returned {result!r}")
        self.connected.set()
        return {}

    async def disconnect(self, seconds: float) -> Outcome:
        self.connected.clear()
        if self.adapter is not None:
            for method in ("cancel_background_tasks", "disconnect"):
                if problem := (await self.attempt(seconds, method))[1]:
                    self.notes.add(problem)
        self.adapter = None
        return {}

    async def on_fatal_error(self, adapter: Any) -> None:
        if adapter is self.adapter:
            self.lost = _fatal(adapter) or _failed("it reported a fatal error, and not which")
            self.news.set()

    def allows(self, source: Any) -> bool:
        return self.adapter is not None and senders.allowed(self.entry, self.adapter, source)

    def check_sender(self, user_id: str, chat_type: str | None = None, chat_id: str | None = None) -> bool:
        return self.allows(SimpleNamespace(user_id=user_id, chat_type=chat_type or "group", chat_id=chat_id or ""))

    async def on_platform_event(self, event: dict[str, Any], source: Any) -> None:
        if self.allows(source) and len(self.inbox) < FAIR_SHARE and len(wire.encode(event)) <= LONGEST_TEXT:
            self.inbox.append({"platform_event": event})
            self.news.set()

    def key(self, event: Any) -> str:
        options = {name: self.config.extra[name] for name in ("group_sessions_per_user", "thread_sessions_per_user")}
        return str(import_module("gateway.session").build_session_key(event.source, **options))

    def admit(self, event: Any) -> bool:
        """Queue a message, unless too many wait."""
        key = self.key(event)
        queue = self.queues.get(key, deque())
        room = MOST_WAITING if self.allows(event.source) else FAIR_SHARE
        if self.waiting >= room or len(queue) >= FAIR_SHARE or len(key) > LONGEST_KEY:
            why = "their ids are too long" if len(key) > LONGEST_KEY else "they come faster than they are answered"
            self.notes.add(f"messages are being dropped: {why}")
            return False
        queue.append(self.shortened(event))
        self.waiting += 1
        if key not in self.queues:
            self.queues[key] = queue
            self.spawn(self.work(key, queue))
        return True

    def shortened(self, event: Any) -> Any:
        event = copy.copy(event)
        event.text = str(event.text or "")
        if len(event.text) > LONGEST_TEXT:
            self.notes.add(f"a message was cut to its first {LONGEST_TEXT:,} characters")
            event.text, event.raw_message = event.text[:LONGEST_TEXT], None  # the raw one holds the text too
        return event

    async def work(self, key: str, queue: deque[Any]) -> None:
        """Give a conversation's messages to Hermes's handle_message, each once the one before is answered."""
        while queue:
            await self.connected.wait()
            try:
                adapter = self.adapter
                before = set(adapter._background_tasks)
                await self.handle_message(adapter, queue[0])
                await self.see_through(key, set(adapter._background_tasks) - before)
            except Exception as error:
                self.notes.add(f"a message was lost: {self.notes.explain(error)}")
            queue.popleft()
            self.waiting -= 1
        del self.queues[key]

    async def see_through(self, key: str, tasks: set[asyncio.Task[Any]]) -> None:
        """Wait for the tasks that answer a message, and cancel them if the adapter takes too long over its part."""
        left = limit = SEND_FACTOR * self.patience
        while tasks and left > 0:
            _, tasks = await asyncio.wait(tasks, timeout=POLL_SECONDS)
            if all(key != other for other, _ in self.owed.values()):
                left -= POLL_SECONDS
        for task in tasks:
            self.notes.add(f"a reply was given up: sending it took over {limit:g}s{self.notes.waiting_at(task)}")
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=self.patience)

    async def ask(self, event: Any) -> str | None:
        """The adapter's message handler: return the host's reply."""
        if len(self.owed) + len(self.inbox) >= 2 * MOST_WAITING:  # an adapter may call its handler directly
            self.notes.add("messages are being dropped: they come faster than they are answered")
            return None
        event, ticket, source = self.shortened(event), os.urandom(8).hex(), event.source
        key, internal = self.key(event)[:LONGEST_KEY], bool(event.internal)
        # The adapter may forbid a text, such as a forwarded one, to be a command.
        quoted = event.text.lstrip().startswith("/") and not getattr(event, "allow_gateway_control", True)
        self.inbox.append(
            {
                "id": ticket,
                "conversation": key,
                "chat": str(source.chat_id)[:LONGEST_KEY],
                "thread": str(source.thread_id or "")[:LONGEST_KEY],
                "sender": str(source.user_id or "")[:LONGEST_KEY],
                "internal": internal,
                "allowed": internal or self.allows(source),
                "text": "> " + event.text if quoted else event.text,
                "attachments": [str(url)[:LONGEST_KEY] for url in (event.media_urls or [])[:FAIR_SHARE]],
                "event": events.as_json(event),
            }
        )
        self.owed[ticket] = key, self.loop.create_future()
        self.news.set()
        try:
            return await self.owed[ticket][1]
        finally:
            del self.owed[ticket]

    async def poll(self) -> Outcome:
        if not self.inbox and not self.lost:
            self.news.clear()
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self.news.wait(), POLL_SECONDS)
        return {**self.lost, "messages": [self.inbox.popleft() for _ in range(min(len(self.inbox), MOST_IN_A_POLL))]}

    async def reply(self, ticket: str, chat: str, thread: str, text: str) -> Outcome:
        if ticket in self.owed and not self.owed[ticket][1].done():
            self.owed[ticket][1].set_result(text or None)
        elif text:
            self.spawn(self.send_late(chat, thread, text))
        return {}

    async def send_late(self, chat: str, thread: str, text: str) -> None:
        """Send the reply to a message that an earlier adapter took."""
        await self.connected.wait()
        where = {"chat_id": chat, "metadata": {"thread_id": thread} if thread else None}
        if problem := (await self.attempt(SEND_FACTOR * self.patience, "_send_with_retry", content=text, **where))[1]:
            self.notes.add(problem)


_links: list[Link] = []


# What the host calls.


def inspect(registry: Registry, _: wire.Connection, name: str, settings: dict[str, Any]) -> Outcome:
    """Say why a platform is off, if it is, and which variable lists its users."""
    entry = registry.registered("platform")[name]
    try:
        _config, off = adapters.configure(entry, settings)
    except BaseException as error:
        return _failed(f"it cannot be configured: {Notes(registry.folder).explain(error)}", retry=False)
    return {"off": off, "users_variable": entry.allowed_users_env or "GATEWAY_ALLOWED_USERS"}


def connect(
    registry: Registry,
    _: wire.Connection,
    name: str,
    settings: dict[str, Any],
    is_reconnect: bool,
    seconds: float,
    patience: float,
) -> Outcome:
    if not _links:
        entry = registry.registered("platform")[name]
        _links.append(Link(entry, adapters.configure(entry, settings)[0], registry.folder, patience))
    return _links[0].run(_links[0].connect(is_reconnect, seconds), seconds + BUILD_SECONDS)


def poll(_: Registry, __: wire.Connection) -> Outcome:
    return _links[0].run(_links[0].poll(), POLL_SECONDS)


def reply(_: Registry, __: wire.Connection, ticket: str, chat: str, thread: str, text: str) -> Outcome:
    return _links[0].run(_links[0].reply(ticket, chat, thread, text))


def disconnect(_: Registry, __: wire.Connection, seconds: float) -> Outcome:
    return _links[0].run(_links[0].disconnect(seconds), 2 * seconds) if _links else {}


def dispatch_arguments(payload: dict[str, Any]) -> dict[str, Any]:
    """Return the keywords of pre_gateway_dispatch with objects in place of JSON, as Hermes passes them."""
    if not isinstance(payload.get("event"), dict) or "platform" not in payload:
        return payload
    rest = dict(payload)
    event = events.from_json(rest.pop("event"), rest.pop("platform"))
    allowed = rest.pop("authorized")
    gateway = SimpleNamespace(
        adapters={link.adapter.platform: link.adapter for link in _links if link.adapter},
        _is_user_authorized=lambda source: allowed and source == event.source,
    )
    return {**rest, "event": event, "gateway": gateway, "session_store": None}
