"""Placeholders for the names that Hermes may have and the stand-in does not implement.

Importing one, reading its attributes, patching it or naming it in an annotation
proves nothing and harms nothing. Whatever needs the real thing's behaviour or
value is recorded, and gets an answer that lets the load go on.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterator
from typing import TypeVar

from hermes_standin import relied_on

_Class = TypeVar("_Class", bound=type)


def make(name: str) -> object:
    """Return the placeholder for a dotted name."""
    module, _, last = name.rpartition(".")
    if last[:1].isupper() and last.endswith(("Error", "Exception")):
        # An except clause accepts nothing but a real exception class.
        return type(last, (Exception,), {"__module__": module, "__init_subclass__": lambda **_: relied_on(name)})
    return Placeholder(name)


def members(names: str) -> Callable[[_Class], _Class]:
    """Decorate a class with a placeholder for each member that Hermes's class has and ours lacks."""

    def decorate(cls: _Class) -> _Class:
        for name in names.split():
            setattr(cls, name, Placeholder(f"{cls.__module__}.{cls.__name__}.{name}"))
        return cls

    return decorate


def _answers(answer: Callable[[Placeholder], object]) -> Callable[..., object]:
    def method(self: Placeholder, /, *args: object, **kwargs: object) -> object:
        relied_on(self._standin_name)
        return answer(self)

    return method


class Placeholder:
    """Takes the place of a function, class or value."""

    def __init__(self, name: str, *, result: bool = False) -> None:
        self._standin_name = name
        # What is done with a call's result is put down to the call.
        self._standin_result = result
        self.__module__, _, self.__name__ = name.rpartition(".")
        self.__qualname__ = self.__name__

    def __repr__(self) -> str:
        return f"<placeholder for {self._standin_name}>"

    def __getattr__(self, name: str) -> object:
        if name.startswith(("__", "_standin_")):
            raise AttributeError(name)
        child = self._derived() if self._standin_result else Placeholder(f"{self._standin_name}.{name}")
        return vars(self).setdefault(name, child)

    def _derived(self) -> Placeholder:
        return Placeholder(self._standin_name, result=True)

    def __or__(self, other: object) -> Placeholder:
        return self._derived()  # as in the annotation "Name | None"

    __ror__ = __or__

    def __mro_entries__(self, bases: tuple[object, ...]) -> tuple[type]:
        relied_on(self._standin_name)
        members = {
            "__module__": self.__module__,
            "__init__": lambda *args, **kwargs: None,
            "__init_subclass__": lambda *args, **kwargs: None,
            "__getattr__": lambda _, name: getattr(self._derived(), name),
        }
        return (type(self.__name__, (), members),)

    def __iter__(self) -> Iterator[object]:
        relied_on(self._standin_name)
        return iter(())

    def __await__(self) -> Generator[object, None, Placeholder]:
        yield from self
        return self._derived()

    __call__ = __getitem__ = __enter__ = _answers(_derived)
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _answers(_derived)
    __setitem__ = __delitem__ = __exit__ = _answers(lambda _: None)
    __contains__ = __instancecheck__ = __subclasscheck__ = _answers(lambda _: False)
    __lt__ = __le__ = __gt__ = __ge__ = _answers(lambda _: False)
    # There is no __index__, or open() would take a placeholder for a file descriptor.
    __len__ = __int__ = _answers(lambda _: 0)
    __float__ = _answers(lambda _: 0.0)
    # Nothing can be made at this path, so a plugin leaves no stray files.
    __fspath__ = _answers(lambda self: os.path.join(os.devnull, self._standin_name))

    def __str__(self) -> str:
        return str(self.__fspath__())  # the text may well become a path

    def __eq__(self, other: object) -> bool:
        if isinstance(other, (str, int, float, tuple)):
            relied_on(self._standin_name)
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __bool__(self) -> bool:
        return True  # "if name:" asks whether the import worked
