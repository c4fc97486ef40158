"""Making the calls of calls.py on what a plugin has registered, in a trial."""

from __future__ import annotations

import copy
import inspect
import os
import re
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from . import adapters, blame, calling, failure, faults, guard, loop, watch, wire
from .blame import placeholders
from .calls import KINDS, Call, IfTaken, Newer
from .registry import Registry

WORKS, BREAKS, NEEDS = "works", "breaks the contract", "needs its service"
FAILS, UNSURE = "fails", "inconclusive"
# How long a call may go on after the guard has stopped it: by then it is only trying again.
PATIENCE = 1.0
# How the guard words an attempt to reach a server or another program.
SERVICES = ("connecting", "listening", "looking up", "sending", "running", "starting")


class Broken(Exception):
    """A result shows that the contract is broken."""


def run(registry: Registry, connection: wire.Connection, point: str, index: int, seconds: float) -> list[Any] | None:
    """Return the outcome of each call on the index-th registration at a point, or None if Hermes makes none."""
    if point not in KINDS:
        return None
    exercise = Exercise(registry.folder, point, seconds)
    target = registry.active(point)[index].value
    if point == "platform":
        target = exercise.build(target)
    elif point in ("memory_provider", "context_engine"):
        script_model(connection)
    if point == "context_engine":
        target = exercise.copy_engine(target)
    if target is not None:
        for call in KINDS[point].calls:
            exercise.make(target, call)
    return exercise.outcomes


def lines_run(*_: object) -> dict[str, list[int]]:
    """Return the watched lines that the load and the calls have run."""
    return watch.current.finish() if watch.current else {}


def script_model(connection: wire.Connection) -> None:
    """Have the host's scripted model answer for Hermes's auxiliary model, as it does for ctx.llm."""

    def call_llm(*_: object, **__: object) -> SimpleNamespace:
        answer = connection.ask("llm.complete", {"messages": []})
        message = SimpleNamespace(role="assistant", content=answer["text"], tool_calls=None)
        choice = SimpleNamespace(message=message, finish_reason="stop")
        return SimpleNamespace(choices=[choice], model=answer["model"], usage=None)

    with suppress(Exception):  # a plugin that needs the module will meet the error itself
        vars(import_module("agent.auxiliary_client"))["call_llm"] = call_llm


def is_newer() -> bool:
    """Report whether the Hermes in use is 0.20 or later."""
    version = re.match(r"0\.(\d+)", str(vars(import_module("hermes_cli")).get("__version__")))
    return not version or int(version[1]) >= 20


def declined(result: Any) -> str:
    """Return the failure that a result reports, or ""."""
    if isinstance(result, list) and result:
        result = result[0]
    success, error = (
        result.get(name) if isinstance(result, Mapping) else getattr(result, name, None)
        for name in ("success", "error")
    )
    if success is False or error and isinstance(error, str):
        return f"it answered: {error or 'no success'}"
    return ""


class Exercise:
    """The calls on one adapter or provider. They share a thread, and a time limit."""

    def __init__(self, folder: str, point: str, seconds: float) -> None:
        self.folder, self.seconds = folder, seconds
        # The gateway builds and drives an adapter on its event loop.
        self.on_loop = point == "platform"
        self.outcomes: list[dict[str, Any]] = []
        self.results: dict[str, Any] = {}
        self.thread = ThreadPoolExecutor(1)
        self.stuck = False
        self.base: Any = None
        module, _, name = KINDS[point].base.rpartition(".")
        with suppress(Exception):  # then the calls are the latest Hermes's
            self.base = getattr(import_module(module), name)
        self.deadline = time.monotonic() + seconds

    def build(self, entry: Any) -> Any:
        """Return a platform's adapter, or None. It is built even if it says that it cannot work here."""
        configured = self.attempt(entry, Call("PlatformConfig"), lambda: adapters.configure(entry, {}), (), {})
        config, why_off = configured or (import_module("gateway.config").PlatformConfig(enabled=True), "")
        if why_off:
            self.outcomes[-1].update(outcome=NEEDS, reason=why_off)
        self.attempt(entry, Call("check_fn", gate=True), entry.check_fn, (), {})
        if entry.validate_config:
            self.attempt(entry, Call("validate_config", gate=True), entry.validate_config, (config,), {})
        return self.attempt(entry, Call("adapter_factory", gate=True), entry.adapter_factory, (config,), {})

    def copy_engine(self, engine: Any) -> Any:
        """Return the copy that Hermes makes for an agent, or else the engine. One inside Hermes is built anew."""
        if not is_newer() or os.path.basename(os.path.dirname(self.folder)) == "context_engine":
            return engine
        copied = self.attempt(engine, Call("deepcopy"), copy.deepcopy, (engine,), {})
        if "TypeError: cannot pickle" in (last := self.outcomes[-1])["reason"] and not self.hindrance():
            last["outcome"] = BREAKS
            last["reason"] += ", so Hermes uses its own compressor instead; give the engine a __deepcopy__"
        return engine if copied is None else copied

    def make(self, target: Any, call: Call) -> None:
        """Make a call of the table, as the Hermes in use would."""
        declared = getattr(self.base, call.method, None)
        if self.base and declared is None:
            return
        try:
            function = getattr(target, call.method, None)
            args = call.args(self.results) if callable(call.args) else copy.deepcopy(call.args)
            if args is None or not call.when(target):
                return
        except Exception as error:
            self.note(call.method, UNSURE, f"the call could not be prepared: {wire.describe(error)}")
            return
        if function is None:
            if (call.needed or getattr(declared, "__isabstractmethod__", False)) and not placeholders():
                reason = f"{type(target).__name__} has no such method"
                self.note(call.method, BREAKS, reason, **blame.place(type(target), self.folder))
            return
        known, taken = declared and calling.keywords(declared), calling.keywords(function)
        kwargs: dict[str, Any] = {}
        for name, value in copy.deepcopy(call.kwargs).items():
            if known is not None and name not in known or isinstance(value, Newer) and not is_newer():
                continue
            if isinstance(value, IfTaken) and taken is not None and name not in taken:
                if blame.refusal(function, args, kwargs) and not blame.refusal(function, (*args, None), kwargs):
                    args = (*args, value.value)  # it takes it under another name
                continue
            kwargs[name] = value.value if isinstance(value, (Newer, IfTaken)) else value
        self.attempt(target, call, function, args, kwargs)

    def attempt(self, target: Any, call: Call, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Call function, note the outcome, and return the result or None."""
        shown = ", ".join(["..."] * len(args) + [f"{name}=..." for name in kwargs])
        where = blame.place(function, self.folder) or blame.place(type(target), self.folder)

        def note(outcome: str, reason: str = "", **more: Any) -> None:
            self.note(call.method, outcome, reason, **{**where, **more}, call=f"{call.method}({shown})")

        if refused := blame.refusal(function, args, kwargs):
            return note(BREAKS, f"it does not take these arguments: {refused}")
        if call.dry or self.stuck:
            return None
        guard.latest.clear()
        # After a failure Hermes would not have got this far, so what comes back proves nothing.
        sound = all(earlier["outcome"] == WORKS for earlier in self.outcomes)
        future = self.thread.submit(self.invoke, call, lambda: function(*args, **kwargs))
        limit = self.deadline
        while not wait([future], 0.05).done:
            if guard.latest:
                limit = min(limit, time.monotonic() + PATIENCE)
            if time.monotonic() > limit:
                self.stuck = True
                return note(self.excuse(), self.hindrance() or f"it timed out after {self.seconds:g}s")
        error = future.exception()
        if isinstance(error, Broken):
            return note(UNSURE, self.hindrance()) if placeholders() else note(BREAKS, str(error))
        if error:
            facts = failure.explain(error, "call", self.folder)
            raised = f"it raised {wire.describe(error)}"
            more = {key: facts[key] for key in ("file", "line", "class", "missing") if key in facts}
            unbound = isinstance(error, TypeError) and blame.NO_BINDING.match(str(error))
            if unbound and blame.refusal(function, args, kwargs, unwrap=True):
                return note(BREAKS, raised)
            if not placeholders() and blame.certain(error, str(facts.get("missing")), self.folder, target):
                return note(BREAKS, raised, **more)
            # A tool's arguments are only guessed from its schema.
            as_in_hermes = sound and not self.hindrance() and call.method != "handle_tool_call"
            if not placeholders() and faults.is_own(error, self.folder, as_in_hermes):
                return note(FAILS, raised, **more)
            outcome = NEEDS if faults.lacks_package(error) and not self.hindrance() else self.excuse()
            return note(outcome, "; ".join(filter(None, (self.hindrance(), raised))), **more)
        result = future.result()
        if call.returns and not call.returns.fits(result):
            wrong = f"it returned {'None' if result is None else 'a ' + type(result).__name__}"
            if sound and not self.hindrance():
                return note(BREAKS, f"{wrong}, and Hermes needs {call.returns.name}")
            return note(self.excuse(), self.hindrance() or wrong)
        self.results[call.method] = result
        reason = self.hindrance() or (f"it returned {result!r:.40}" if call.gate and not result else declined(result))
        note(self.excuse() if self.hindrance() else NEEDS if reason else WORKS, reason)
        return result

    def invoke(self, call: Call, start: Callable[[], Any]) -> Any:
        """Start a call where Hermes does, and await it if Hermes does."""

        async def on_loop() -> Any:
            return start()

        result = loop.wait(on_loop()) if self.on_loop else start()
        if inspect.isawaitable(result) and call.awaited is not False:
            return loop.wait(result)
        if inspect.iscoroutine(result):
            result.close()
            raise Broken("it is async, and Hermes does not await it")
        if call.awaited:
            raise Broken("it is not async, and Hermes awaits it")
        return result

    @staticmethod
    def excuse() -> str:
        """Return the outcome of a call that went wrong for no certain fault of the plugin."""
        return NEEDS if guard.latest and guard.latest[0].startswith(SERVICES) else UNSURE

    @staticmethod
    def hindrance() -> str:
        """Say what the trial has kept from the call, or return ""."""
        if guard.latest:
            return f"the trial blocked {guard.latest[0]}"
        if names := placeholders():
            return f"it used {names[0]}, for which the stand-in has only a placeholder; try it with --host"
        return ""

    def note(self, method: str, outcome: str, reason: str, **more: Any) -> None:
        self.outcomes.append({"call": f"{method}()", "outcome": outcome, "reason": reason, **more})
