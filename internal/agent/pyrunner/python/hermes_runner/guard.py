"""What keeps a trial load from harming the user by accident. It is no sandbox: native code passes it by."""

from __future__ import annotations

import errno
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

MOST_REPORTED = 50
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
HARMLESS_FILES = (os.devnull, "/dev/stdout", "/dev/stderr")

# The first thing that was blocked since this was last cleared.
latest: list[str] = []

# Audit events that are always blocked: what each is, and which of its arguments says more.
FORBIDDEN = {
    "socket.getaddrinfo": ("looking up", 0),
    "socket.gethostbyname": ("looking up", 0),
    "socket.gethostbyaddr": ("looking up", 0),
    "socket.getnameinfo": ("looking up", 0),
    "subprocess.Popen": ("running", 0),
    "os.exec": ("running", 0),
    "os.posix_spawn": ("running", 0),
    "os.spawn": ("running", 1),
    "os.startfile": ("running", 0),
    "_winapi.CreateProcess": ("running", 0),
    "winreg.CreateKey": ("changing the registry key", 1),
    "winreg.DeleteKey": ("changing the registry key", 1),
    "winreg.DeleteValue": ("changing the registry value", 1),
    "winreg.SetValue": ("changing the registry value", 1),
}

# Audit events that change files. For each file: the places of its path and dir_fd among the
# arguments, and whether a link at the end of the path is followed.
CHANGES: dict[str, tuple[str, list[tuple[int, int | None, bool]]]] = {
    "os.remove": ("deleting", [(0, 1, False)]),
    "os.rmdir": ("deleting", [(0, 1, False)]),
    "os.rename": ("renaming", [(0, 2, False), (1, 3, False)]),
    "os.link": ("linking", [(0, 2, True), (1, 3, False)]),
    "os.symlink": ("creating", [(1, 2, False)]),
    "os.truncate": ("writing", [(0, None, True)]),
    "os.chmod": ("changing", [(0, 2, True)]),
    "os.chown": ("changing", [(0, 3, True)]),
    "os.utime": ("changing", [(0, 3, True)]),
    "os.chflags": ("changing", [(0, None, True)]),
    "os.setxattr": ("changing", [(0, None, True)]),
    "os.removexattr": ("changing", [(0, None, True)]),
    "_winapi.CopyFile2": ("writing", [(1, None, True)]),
}


class Guard:
    """Blocks network use, child processes and changes outside one folder, with a PermissionError."""

    def __init__(self, folder: str) -> None:
        self._inside = os.path.normcase(os.path.join(os.path.realpath(folder), ""))
        self._blocked: list[str] = []
        self._sockets_wrapped = False
        self._checks: dict[str, Callable[..., None]] = {
            "open": self._open,
            "os.mkdir": self._mkdir,
            "sqlite3.connect": self._database,
            "socket.__new__": self._wrap_sockets,
            "socket.connect": self._connect,
            "socket.sendto": self._connect,
            "socket.sendmsg": self._connect,
            "socket.bind": self._bind,
            "os.system": lambda *_: self._block("running a shell command"),
            "os.fork": self._fork,
            "os.forkpty": self._fork,
            "os.kill": self._signal,
            "os.killpg": self._signal,
        }

    def install(self) -> list[str]:
        """Guard the process for the rest of its life. Return the list that collects what was blocked."""
        sys.addaudithook(self._audit)
        # These raise no event, or one that leaves out dir_fd.
        self._wrap(os, "open", self._os_open)
        for name in ("mkfifo", "mknod"):
            self._wrap(os, name, lambda path, *_, dir_fd=None, **__: self._change("creating", path, dir_fd, False))
        if sys.platform != "win32":
            self._wrap(__import__("_posixsubprocess"), "fork_exec", self._fork)
        return self._blocked

    @staticmethod
    def _wrap(owner: object, name: str, check: Callable[..., None]) -> None:
        original = getattr(owner, name, None)
        if original is None:
            return

        def checked(*args: Any, **kwargs: Any) -> Any:
            check(*args, **kwargs)
            return original(*args, **kwargs)

        setattr(owner, name, checked)
        if original in os.supports_dir_fd:
            os.supports_dir_fd.add(checked)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in self._checks:
            self._checks[event](*args)
        elif event in FORBIDDEN:
            action, subject = FORBIDDEN[event]
            self._block(f"{action} {_show(args[subject])}")
        elif event in CHANGES:
            action, files = CHANGES[event]
            for path, dir_fd, follow in files:
                self._change(action, args[path], None if dir_fd is None else args[dir_fd], follow)

    def _block(self, what: str) -> NoReturn:
        what = what[:300]
        if not latest:
            latest.append(what)
        if what not in self._blocked and len(self._blocked) < MOST_REPORTED:
            self._blocked.append(what)
        raise PermissionError(errno.EACCES, f"a trial load blocks {what}")

    def _change(self, action: str, path: Any, dir_fd: int | None = None, follow: bool = True) -> None:
        target = _resolve(path, dir_fd, follow)
        if not os.path.normcase(os.path.join(target, "")).startswith(self._inside):
            self._block(f"{action} {target}")

    def _open(self, path: Any, mode: object, flags: int, dir_fd: int | None = None) -> None:
        # A descriptor was checked when it was opened.
        if flags & WRITING and not isinstance(path, int) and os.fsdecode(path) not in HARMLESS_FILES:
            self._change("writing", path, dir_fd)

    def _os_open(self, path: Any, flags: int, mode: int = 0, *, dir_fd: int | None = None) -> None:
        if dir_fd is not None:
            self._open(path, mode, flags, dir_fd)

    def _mkdir(self, path: Any, mode: int, dir_fd: int | None) -> None:
        # Making sure of a folder that exists changes nothing.
        if not os.path.lexists(_resolve(path, dir_fd, False)):
            self._change("creating", path, dir_fd, False)

    def _database(self, database: Any) -> None:
        """SQLite opens its files in native code, and even a reader may create a journal."""
        path = os.fsdecode(database)
        if path.startswith("file:"):
            from urllib.parse import unquote, urlsplit

            uri = urlsplit(path)
            if "mode=memory" in uri.query.split("&"):
                return
            path = unquote(uri.path)
            if sys.platform == "win32" and path[2:3] == ":":
                path = path[1:]
        if path not in ("", ":memory:"):
            self._change("opening the database", path)

    def _wrap_sockets(self, *_: object) -> None:
        """Check addresses earlier than their events, which come after a name in them has been looked up."""
        if self._sockets_wrapped or "socket" not in sys.modules:
            return
        self._sockets_wrapped = True
        cls = sys.modules["socket"].socket
        self._wrap(cls, "bind", self._bind)
        for name in ("connect", "connect_ex", "sendto"):
            self._wrap(cls, name, lambda sock, *args: self._connect(sock, args[-1]))
        self._wrap(cls, "sendmsg", lambda sock, *args: self._connect(sock, args[3] if len(args) > 3 else None))

    def _connect(self, sock: object, address: Any) -> None:
        if address is not None and not _in_socketpair():
            self._block(f"connecting to {_show(address)}")

    def _bind(self, sock: object, address: Any) -> None:
        # That is how urllib3, when imported, tests for IPv6.
        if not (isinstance(address, tuple) and address[:2] in (("::1", 0), ("127.0.0.1", 0))):
            self._block(f"listening on {_show(address)}")

    def _fork(self, *_: object) -> None:
        self._block("starting a child process")

    def _signal(self, pid: int, number: int) -> None:
        # Signal 0 only asks whether the process exists, except on Windows.
        if pid != os.getpid() and (number != 0 or sys.platform == "win32"):
            self._block(f"signalling the process {pid}")


def _in_socketpair() -> bool:
    """Report whether the caller is socket.socketpair, which asyncio needs and Windows builds on a connection."""
    frame: Any = sys._getframe()
    while frame and frame.f_globals is globals():
        frame = frame.f_back
    return bool(frame and frame.f_globals.get("__name__") == "socket" and frame.f_code.co_name.endswith("socketpair"))


def _show(subject: object) -> str:
    if isinstance(subject, tuple):
        return ":".join(map(_show, subject[:2]))
    return os.fsdecode(subject) if isinstance(subject, (bytes, os.PathLike)) else str(subject)


def _resolve(path: Any, dir_fd: int | None, follow: bool) -> str:
    """Return the file that an operation reaches, with no link in its path."""
    if isinstance(path, int):
        return _descriptor_path(path)
    name = os.fsdecode(path)
    if dir_fd is not None and dir_fd >= 0:
        name = os.path.join(_descriptor_path(dir_fd), name)
    folder, last = os.path.split(name)
    if follow or last in ("", ".", ".."):
        return os.path.realpath(name)
    return os.path.join(os.path.realpath(folder), last)


def _descriptor_path(descriptor: int) -> str:
    """Return what a descriptor has open. Where the system does not say, that is a path outside any trial."""
    if sys.platform == "darwin":
        import fcntl

        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return os.path.realpath(f"/proc/self/fd/{descriptor}")
