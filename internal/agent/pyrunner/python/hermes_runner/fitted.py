"""Our ctx, fitted to the members and signatures of a checkout's own."""

from __future__ import annotations

import sys

from . import calling, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterable
    from typing import Any

    from .registry import Registry


def fit(own: object, request: dict[str, Any], registry: Registry) -> object:
    """Return the ctx that the checkout would give the plugin, with own doing the work. If that is not known, own."""
    api = registry.api
    if api["context"] is None or request["kind"] == "exclusive" and not request["memory"]:
        return own
    general = _context(own, api["context"], registry)
    if not request["memory"]:
        return general
    if api["memory_context"] is None:
        return own
    return _context(own, api["memory_context"], registry, general if api["memory_forwards"] else None)


def _context(own: object, members: dict[str, str], registry: Registry, behind: object = None) -> object:
    """Return a ctx with just the public members, which map to a method's signature or "".

    Any other register_* method goes to the ctx behind it, if there is one.
    """

    def forward(name: str, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return getattr(behind, name)(*args, **kwargs)
        except Exception as error:
            registry.warn(f"its call of ctx.{name} failed, which Hermes ignores: {wire.describe(error)}")
            return None

    class PluginContext:
        def __getattr__(self, name: str) -> Any:
            if behind and name not in members and name.startswith("register_"):
                return lambda *args, **kwargs: forward(name, *args, **kwargs)
            if name not in members or name.startswith("_"):
                raise AttributeError(f"'PluginContext' object has no attribute {name!r}", name=name, obj=self)
            member = getattr(own, name) if hasattr(own, name) else Unknown(f"ctx.{name}", registry)
            if members[name] and callable(member):
                member = _method(name, members[name], member, registry)
            return vars(self).setdefault(name, member)

        def __dir__(self) -> list[str]:
            return [name for name in members if not name.startswith("_")]

    return PluginContext()


def _method(name: str, signature: str, own: Any, registry: Registry) -> Callable[..., Any]:
    """Return own as a function of that signature. Python itself then refuses what the checkout's method would."""
    declared = eval(f"lambda {signature.removeprefix('async ')[1:-1]}: None", {})  # only names and plain literals
    declared.__name__, declared.__qualname__ = name, f"PluginContext.{name}"

    def method(*args: Any, **kwargs: Any) -> Any:
        declared(*args, **kwargs)
        if isinstance(own, Unknown):
            return own()
        code = own.__code__
        room = code.co_argcount - 1
        if len(args) > room:
            kwargs.update(zip(declared.__code__.co_varnames[room:], args[room:], strict=False))
        if (known := calling.keywords(own)) is not None:
            for keyword in sorted(kwargs.keys() - known):
                registry.doubt(f"ctx.{name}({keyword}=...)")
                del kwargs[keyword]
        return own(*args[:room], **kwargs)

    method.__name__ = name
    vars(method)["__wrapped__"] = declared  # for inspect.signature
    return method


class Unknown:
    """A member that the checkout has and this host lacks. Any use of it puts the result in doubt."""

    def __init__(self, name: str, registry: Registry) -> None:
        self._name, self._registry = name, registry

    def __call__(self, *args: object, **kwargs: object) -> Unknown:
        self._registry.doubt(self._name)
        return self

    def __getattr__(self, name: str) -> Unknown:
        if name.startswith("_"):
            raise AttributeError(name)
        return self()

    def __iter__(self) -> Generator[None, None, Unknown]:
        yield from ()
        return self()

    __await__ = __iter__
    __getitem__ = __call__


def excuse(error: BaseException, ctx: object, registry: Registry) -> bool:
    """Note and report whether a failure is only that this host lacks a member, keyword or setting of Hermes."""
    if isinstance(error, KeyError) and wire.text_of(error).islower():  # a variable's name is in capitals
        readers = sorted(getattr(sys.modules.get("hermes_standin"), "without_defaults", ()))
        for reader in readers:
            registry.doubt(reader)
        return bool(readers)
    members, lacked = registry.api["context"], ""
    if isinstance(error, AttributeError) and error.obj is ctx and ctx is not None:
        name = str(error.name)
        if members is None and not _is_slip(name, dir(ctx)) or name in (members or ()) and name.startswith("_"):
            lacked = name
    elif isinstance(error, TypeError) and members is None:
        function, found, rest = wire.text_of(error).partition("() got an unexpected keyword argument '")
        (cls, _, name), keyword = function.partition("."), rest.partition("'")[0]
        if found and any(base.__name__ == cls and name in vars(base) for base in type(ctx).__mro__):
            lacked = "" if _is_slip(keyword, calling.keywords(getattr(ctx, name)) or ()) else f"{name}({keyword}=...)"
    if lacked:
        registry.doubt(f"ctx.{lacked}")
    return bool(lacked)


def _is_slip(name: str, known: Iterable[str]) -> bool:
    """Report whether name is a known, public one with a letter added, dropped or moved."""
    from difflib import ndiff

    return not name.startswith("_") and any(
        sum(step[0] in "+-" for step in ndiff(name, other)) <= (2 if sorted(name) == sorted(other) else 1)
        for other in known
    )
