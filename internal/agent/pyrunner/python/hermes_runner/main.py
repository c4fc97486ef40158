"""The process: its threads, its three methods and its end."""

from __future__ import annotations

import gc
import json
import os
import sys
import threading
from _queue import SimpleQueue
from importlib import import_module

from . import loader, wire
from .registry import Registry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from .registry import Invoke

PROTOCOL = 1
SIGKILL = 9
# The variable that all descendants inherit, read before a plugin can change it.
MARK = os.environ.get("HERMES_PLUGIN_HOST_MARK")


class Server:
    """Serves one plugin. Hermes is the folder of a checkout, or the stand-in's table."""

    def __init__(self, against: str, hermes: str, api: dict[str, Any]) -> None:
        self.against, self.hermes, self.api = against, hermes, api
        self.connection = wire.Connection()
        self.registry: Registry | None = None
        self.loads: SimpleQueue[dict[str, Any]] = SimpleQueue()
        self.warned_of: set[str] = set()

    def run(self) -> NoReturn:
        """Keep the main thread for a load that Hermes runs there: on no other can a plugin set signal handlers."""
        threading.Thread(target=self.read, name="hermes-reader", daemon=True).start()
        while True:
            self.serve(self.loads.get())

    def read(self) -> None:
        try:
            for request in self.connection.requests():
                if request["method"] == "load" and not self.loads_on_worker(request.get("params") or {}):
                    self.loads.put(request)
                else:
                    threading.Thread(target=self.serve, args=(request,), name="hermes-call", daemon=True).start()
        finally:
            try:
                kill_detached()
            finally:
                leave()

    def loads_on_worker(self, load: dict[str, Any]) -> bool:
        """Later versions of Hermes run their general loader on a thread that they can give up on."""
        general = not load.get("memory") and load.get("kind") not in ("exclusive", "model-provider")
        return bool(self.api["loads_on_worker"]) and general and not load.get("untimed")

    def serve(self, request: dict[str, Any]) -> None:
        methods = {"load": self.load, "call": self.call, "shutdown": self.shutdown}
        self.connection.answer(request, methods.get(request["method"]))
        if request["method"] == "shutdown":
            leave()

    def load(self, request: dict[str, Any]) -> dict[str, Any]:
        if self.registry is not None:
            raise RuntimeError("a process loads one plugin, once")
        self.registry = registry = Registry(request["dir"], self.api)
        blocked: list[str] = []
        if request.get("trial"):
            from .guard import Guard

            blocked = Guard(request["trial"]).install()
        watch = None
        if request.get("watch"):
            from .watch import Watch

            watch = Watch(request["watch"])
        inconclusive = self.provide_hermes()
        failure = loader.load(request, registry, self.connection)
        if self.against != "stand-in" and not request.get("entry_point"):
            loader.warn_of_shadows(registry, self.hermes)
        return {
            **({"failure": failure} if failure else registry.publish()),
            "protocol": PROTOCOL,
            "against": self.against,
            "inconclusive": inconclusive + registry.doubts,
            "blocked": list(blocked),
            "warnings": list(registry.warnings),
            "ran": watch.finish() if watch else {},
        }

    def provide_hermes(self) -> list[str]:
        """Make Hermes importable in place of the runner. Return the list that collects the placeholders in use."""
        if self.against == "stand-in":
            standin = __import__("hermes_standin")
            del sys.path[0]
            standin.install(self.hermes)
            used: list[str] = standin.inconclusive
            return used
        del sys.path[0]
        if self.hermes not in sys.path:  # as it is in site-packages, behind the standard library
            sys.path.insert(0, self.hermes)
        if os.path.isfile(os.path.join(self.hermes, "hermes_agent", "compat", "__init__.py")):
            import_module("hermes_agent.compat").install()  # it serves the old module paths
        # Hermes has always imported these by now, so a plugin's files of the same names never win.
        for name in ("tools", "utils"):
            try:
                __import__(name)
            except Exception:
                pass  # a plugin that needs it will meet the error itself
        return []

    def call(self, request: dict[str, Any]) -> object:
        callback = self.registry and self.registry.callbacks.get(request["id"])
        if self.registry and request.get("function"):
            callback = self.own_function(request["function"])
        if not callback:
            raise LookupError(f"there is no callback {request['id']}")
        args, kwargs = request.get("args") or [], request.get("kwargs") or {}
        if self.against != "stand-in":
            return callback(args, kwargs)
        used: list[str] = []
        sys.modules["hermes_standin"].in_call.set(used)  # each call has a thread of its own
        try:
            result = callback(args, kwargs)
            if used:
                wire.encode(result)  # it may hold a placeholder
        except Exception as error:
            if not used:
                raise
            raise RuntimeError(f"{made_up(used)} ({wire.describe(error)})") from error
        if new := [name for name in used if name not in self.warned_of]:
            self.warned_of.update(new)
            self.connection.ask("user.warn", {"key": f"its result may be wrong: {made_up(new)}"})
        return result

    def own_function(self, name: str) -> Invoke:
        """Return "module.function" of the runner, which takes the registry and the connection first."""
        module, _, attribute = name.partition(".")
        function = getattr(import_module(f"{__package__}.{module}"), attribute)
        return lambda args, kwargs: function(self.registry, self.connection, *args, **kwargs)

    def shutdown(self, _: object) -> None:
        import atexit

        if self.registry:
            self.registry.unload()
        atexit._run_exitfuncs()  # leave() skips them


def made_up(names: list[str]) -> str:
    """Say that a callback relied on placeholders, and what to do."""
    return (
        f"it used {', '.join(names)}, for which the stand-in has only a placeholder; "
        "set HERMES_INSTALL_DIR to a Hermes checkout to run the real code"
    )


def kill_detached() -> None:
    """Kill the descendants that /proc shows, even outside our group. The host would, but it may have been killed."""
    if not MARK or sys.platform != "linux":
        return
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/environ", "rb") as file:
                if int(pid) != os.getpid() and f"HERMES_PLUGIN_HOST_MARK={MARK}\0".encode() in file.read():
                    os.kill(int(pid), SIGKILL)
        except OSError:
            pass  # it has ended, or is another user's


def leave() -> NoReturn:
    """End at once, whatever threads remain, and take the plugin's children along."""
    # Without a group of our own, the group is that of whoever started us.
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(os.getpid(), SIGKILL)
    os._exit(0)


def main(against: str, hermes: str, api: str) -> NoReturn:
    gc.freeze()  # what is here by now stays, so no collection need look at it
    gc.enable()
    sys.argv[:] = ["hermes"]
    Server(against, hermes, json.loads(api)).run()
