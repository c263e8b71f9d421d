"""The work budget: long sums check in here, so that they can be shown, stopped and refused."""

from collections.abc import Callable
from contextvars import ContextVar
from time import monotonic
from typing import NamedTuple

from dicewright.errors import TooBigError

SECONDS = 9.0
# One table's share of the 1 GB limit: a method holds a few such tables at a time.
TABLE_BYTES = 200_000_000

Watcher = Callable[[str, float | None], None]


class _Budget(NamedTuple):
    seconds: float
    deadline: float
    watcher: Watcher | None


_current: ContextVar[_Budget | None] = ContextVar("budget", default=None)


class budget:  # Named as the function that it is used like.
    """Share one allowance of time over all the work inside.

    With no figure, an allowance that is already running is kept.
    """

    def __init__(self, seconds: float | None = None, watcher: Watcher | None = None) -> None:
        self._seconds, self._watcher = seconds, watcher

    def __enter__(self) -> None:
        current = outer = _current.get()
        if not outer or self._seconds is not None or self._watcher:
            allowed = SECONDS if self._seconds is None else self._seconds
            watcher = self._watcher or (outer.watcher if outer else None)
            current = _Budget(allowed, monotonic() + allowed, watcher)
        self._token = _current.set(current)

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)


def check_in(doing: str, done: float | None = None) -> None:
    """Report progress (`done` runs from 0 to 1), and stop if the time is up."""
    if current := _current.get():
        if monotonic() > current.deadline:
            raise too_big(f"over {current.seconds:g} seconds")
        if current.watcher:
            current.watcher(doing, done)


def reserve(size: float) -> None:
    """Refuse, before making it, a table of this many bytes that would not fit."""
    if size > TABLE_BYTES:
        raise too_big("too much memory")


def too_big(cost: str) -> TooBigError:
    return TooBigError(f"This is too big to work out exactly: it would take {cost}.")
