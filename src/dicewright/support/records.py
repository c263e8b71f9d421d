"""Dataclasses that are cheap to declare.

`dataclass` compiles up to six methods for each class, which for all that a command imports takes
longer than the command. These have it list the fields, and share the methods.
"""

from collections.abc import Callable
from dataclasses import MISSING, Field, FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import Any, NoReturn, TypeVar, cast, dataclass_transform

T = TypeVar("T")

_set = object.__setattr__


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    """As `dataclass(frozen=True)`."""
    frozen = {"__init__": _init, "__setattr__": _refuse, "__delattr__": _refuse}
    return _declare(cls, frozen, init=False)


@dataclass_transform(field_specifiers=(field,))
def mutable_record(cls: type[T]) -> type[T]:
    """As `dataclass`. It has an `__init__` of its own."""
    return _declare(cls, {"__hash__": None})


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def quick_record(cls: type[T]) -> type[T]:
    """For a class with very many instances. It is frozen only for the type checker:
    to freeze it in earnest would treble an instance's cost."""
    return _declare(cls, {}, slots=True)


def _declare(cls: type[T], special: dict[str, Any], **options: bool) -> type[T]:
    cls.__doc__ = cls.__doc__ or cls.__name__  # Or `dataclass` would work out a signature.
    cls = dataclass(eq=False, repr=False, **options)(cls)
    compared = [one for one in fields(cast("Any", cls)) if one.compare]
    key, hashed = _values(compared), _values([one for one in compared if one.hash is not False])
    shared = {
        "__eq__": lambda a, b: key(a) == key(b) if type(a) is type(b) else NotImplemented,
        "__hash__": lambda self: hash(hashed(self)),
        "__repr__": _repr,
    }
    for name, method in (shared | special).items():
        if vars(cls).get(name) is None:
            setattr(cls, name, method)
    return cls


def _init(self: Any, /, *args: object, **named: object) -> None:
    """It never touches `__dict__`, since that would slow every later use of a field."""
    known = self.__dataclass_fields__
    if named or len(args) != len(known):
        args += tuple([_value_of(one, named) for one in [*known.values()][len(args) :]])
        if named or len(args) > len(known):
            raise TypeError(f"{type(self).__name__} takes {', '.join(known)}, each at most once")
    for name, value in zip(known, args):  # noqa: B905 - `strict` is slow
        _set(self, name, value)
    if hasattr(self, "__post_init__"):
        self.__post_init__()


def _value_of(one: Field[Any], named: dict[str, object]) -> object:
    if (value := named.pop(one.name, one.default)) is not MISSING:
        return value
    if one.default_factory is MISSING:
        raise TypeError(f"No value is given for {one.name}")
    return one.default_factory()


def _values(of: list[Field[Any]]) -> Callable[[object], object]:
    return attrgetter(*[one.name for one in of]) if of else lambda _: ()


def _repr(self: Any) -> str:
    shown = (f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _refuse(self: object, name: str, value: object = None) -> NoReturn:
    raise FrozenInstanceError(f"cannot change field {name!r}")
