"""Telling the user of the failures that a memory provider or a context engine keeps to itself."""

from __future__ import annotations

import http.client
import logging
import re
import sys
import threading
from typing import Any
from urllib.parse import urlsplit

from . import calling, wire
from .registry import Registry

MOST_TOLD = 5
LONGEST_TOLD = 500
# One or two refusals are common when a provider asks whether something exists before it creates it.
ENOUGH_REFUSALS = 3


class Watcher:
    """Reads the process's log records, and the status of its answers from urllib, requests and httpx."""

    def __init__(self, folder: str, connection: wire.Connection, kind: str) -> None:
        self.folder, self.connection, self.kind = folder, connection, kind
        self.lock = threading.RLock()
        self.told: set[object] = set()
        # For each server, the statuses of its answers so far, or None once one of them was no error.
        self.refusals: dict[str, list[int] | None] = {}

    def install(self) -> None:
        make_record, get_response = logging.getLogRecordFactory(), http.client.HTTPConnection.getresponse

        def watched_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
            record = make_record(*args, **kwargs)
            try:
                self.read(record)
            except Exception:
                pass  # a record that cannot be formatted, or a forked child: logging must not raise
            return record

        def watched_response(connection: http.client.HTTPConnection) -> http.client.HTTPResponse:
            response = get_response(connection)
            self.count(f"{connection.host}:{connection.port}", response.status)
            return response

        logging.setLogRecordFactory(watched_record)
        http.client.HTTPConnection.getresponse = watched_response  # type: ignore[method-assign,assignment]
        logging.getLogger("httpx").setLevel(logging.INFO)  # it then logs each answer
        for module in list(sys.modules.values()):
            members = getattr(module, "__dict__", {})
            if calling.own_file(self.folder, str(members.get("__file__"))):
                for value in list(members.values()):
                    if type(value) is logging.Logger:
                        value.setLevel(logging.DEBUG)

    def read(self, record: logging.LogRecord) -> None:
        """Tell of a warning in the plugin's own code, and of anything that it logs about an exception."""
        args = record.args if isinstance(record.args, tuple) else ()
        if record.name == "httpx" and str(record.msg).startswith("HTTP Request:"):
            self.count(urlsplit(str(args[1])).netloc.rpartition("@")[2], int(str(args[3])))
            return
        file = calling.own_file(self.folder, record.pathname)
        error = next((arg for arg in args if isinstance(arg, Exception)), sys.exc_info()[1])
        # A quiet remark on an import is about an optional package.
        if not file or record.levelno < logging.WARNING and (error is None or isinstance(error, ImportError)):
            return
        text = record.getMessage()
        if error and wire.text_of(error) not in text:
            text += f" ({wire.describe(error)})"
        # All lines that quote the status of a server that refuses everything are about one fault.
        words = re.findall(r"\w+", text)
        refusing = (s for s, statuses in list(self.refusals.items()) if any(str(n) in words for n in statuses or ()))
        place = file, record.lineno
        self.tell(next(refusing, place), f"logged at {file}:{record.lineno}: {text[:LONGEST_TOLD]}")

    def count(self, server: str, status: int) -> None:
        with self.lock:
            statuses = self.refusals.setdefault(server, [])
            if statuses is None or status < 400:
                self.refusals[server] = None
            elif len(statuses) < ENOUGH_REFUSALS:
                statuses.append(status)
                if len(statuses) == ENOUGH_REFUSALS:
                    self.tell_of(server, statuses)

    def tell_of(self, server: str, statuses: list[int]) -> None:
        codes = " or ".join(map(str, sorted(set(statuses))))
        self.tell(server, f"has got nothing but status {codes} from {server}; check its address and key")

    def tell(self, subject: object, text: str) -> None:
        with self.lock:
            if subject in self.told or isinstance(subject, tuple) and len(self.told) >= MOST_TOLD:
                return
            self.told.add(subject)
        self.connection.ask("user.warn", {"key": f"its {self.kind} {text}"})


_watchers: list[Watcher] = []
_starting = threading.Lock()


def watch(registry: Registry, connection: wire.Connection, kind: str) -> None:
    """Start to watch. Only the first call counts."""
    with _starting:
        if not _watchers:
            _watchers.append(Watcher(registry.folder, connection, kind))
            _watchers[0].install()


def conclude(_: Registry, __: wire.Connection) -> None:
    """At the end of a conversation, name the servers that refused every request, however few those were."""
    for watcher in _watchers:
        for server, statuses in list(watcher.refusals.items()):
            if statuses:
                watcher.tell_of(server, statuses)
