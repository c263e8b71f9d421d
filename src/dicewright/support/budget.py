"""The work budget: long sums check in here, so that they can be shown, stopped and refused."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic

from dicewright.errors import TooBigError

SECONDS = 9.0
# One table's share of the 1 GB limit: a method holds a few such tables at a time.
TABLE_BYTES = 200_000_000

Watcher = Callable[[str, float | None], None]


@dataclass(frozen=True)
class _Budget:
    seconds: float
    deadline: float
    watcher: Watcher | None


_current: ContextVar[_Budget | None] = ContextVar("budget", default=None)


@contextmanager
def budget(seconds: float | None = None, watcher: Watcher | None = None) -> Iterator[None]:
    """Share one allowance of time over all the work inside.

    With no figure, an allowance that is already running is kept.
    """
    outer = _current.get()
    if outer and seconds is None and watcher is None:
        yield
        return
    allowed = SECONDS if seconds is None else seconds
    token = _current.set(
        _Budget(allowed, monotonic() + allowed, watcher or (outer.watcher if outer else None))
    )
    try:
        yield
    finally:
        _current.reset(token)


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
