"""The work budget. Work is counted and never timed, so a busy machine refuses nothing more.

A *step* is about a microsecond of an ordinary computer: a few lines of Python on small numbers.
Long loops `spend` their steps as they go. Work whose size is known beforehand asks whether it can
`afford` it, so that a refusal comes at once.

    with budget():
        afford(len(states) * 5, f"{len(states):,} states")
        for done, state in enumerate(states):
            spend(5, "Following the duel", done / len(states))

A budget's watcher hears of all progress, and stops the work by raising any exception.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from typing import TypeVar

from dicewright.errors import TooBigError

SECONDS = 9.0
STEPS_A_SECOND = 1_000_000
# One table's share of the 1 GB limit: a method holds a few such tables at a time.
TABLE_BYTES = 200_000_000
# Work that has fewer steps may be only a first try, and a later one could succeed as it is.
SHORT_TRY = 2_000_000

# The pace of some cases is judged by so many, once they have taken so many steps in all.
_PACE, _WARMED_UP = 3, 60_000
# A pace is steady, and so is trusted further, if those differ by less than this factor.
_STEADY = 1.2
# Very many cases are judged in so many batches.
_BATCHES = 200
# Cases may be ahead of their even shares by so many cases, and can always take so many steps.
_AHEAD, _FAIR_START = 2, 1_200_000
# Work that is far too big is nearly always found to be so within so many steps.
_START = 150_000
_TOO_LONG = "too long"

T = TypeVar("T")
U = TypeVar("U")
Watcher = Callable[[str, float | None], None]


class Allowance:
    """So many steps, for all the work inside a `with`. They count against any outer one too."""

    outer: "Allowance | None" = None

    def __init__(self, steps: float, watcher: Watcher | None = None) -> None:
        self.steps, self.spent, self.watcher = steps, 0.0, watcher
        self.spare, self.to_refund = 100_000 + steps / 10, steps / 2

    def __enter__(self) -> "Allowance":
        self.outer = outer = _current.get()
        self.watcher = self.watcher or (outer.watcher if outer else None)
        self._token = _current.set(self)
        return self

    def __exit__(self, *_: object) -> bool | None:
        _current.reset(self._token)
        if self.outer:
            # The work that went over the allowance was refused, and so not done.
            self.outer.spent += min(self.spent, max(0, self.steps))
        return None


_current: ContextVar[Allowance | None] = ContextVar("budget", default=None)


def budget(seconds: float | None = None, watcher: Watcher | None = None) -> Allowance:
    """Allow so many seconds' worth of steps. With no figure, share a budget that is running."""
    if seconds is None and watcher is None:
        return Allowance(steps_left())
    return Allowance((SECONDS if seconds is None else seconds) * STEPS_A_SECOND, watcher)


class _Attempt(Allowance):
    def __exit__(self, *raised: object) -> bool | None:
        super().__exit__()
        return isinstance(raised[1], TooBigError)


def attempt(steps: float) -> _Attempt:
    """Work that is given up, and is no error, if it proves too big for so many steps."""
    return _Attempt(steps)


@contextmanager
def spare_attempt(steps: float) -> Iterator[None]:
    """An attempt that is not charged if it fails, so that it never costs an answer.

    The outermost budget has some steps to spare for all such failures together.
    """
    *_, whole = Allowance(steps_left()), *_allowances()
    with Allowance(min(steps, steps_left(), whole.spare)) as trial:
        try:
            yield
        except TooBigError:
            whole.spare, trial.spent = whole.spare - min(trial.spent, trial.steps), 0


def refund(steps: float) -> None:
    """Gives back steps that went on choosing a method, so that they do not cost an answer.

    No allowance has more than half of itself given back in all.
    """
    if allowances := list(_allowances()):
        back = max(0, min(steps, *[one.to_refund for one in allowances]))
        allowances[0].spent -= back
        for one in allowances:
            one.to_refund -= back


def _allowances() -> Iterator[Allowance]:
    """Those that are running, from the innermost."""
    allowance = _current.get()
    while allowance:
        yield allowance
        allowance = allowance.outer


class _StoppedError(Exception):
    pass


def begin(work: Callable[[], object]) -> None:
    """Do only the start of some work, so that if it is refused at once, that is known now.

    It sees the whole budget, and so is refused only if it would be in earnest. If it has not
    finished, it is not charged, since it must be started again.
    """
    outer = _current.get()

    def watch(doing: str, done: float | None) -> None:
        spent, inner = 0.0, _current.get()
        while inner and inner is not outer:
            spent, inner = spent + inner.spent, inner.outer
        if spent > _START:
            raise _StoppedError
        if outer and outer.watcher:
            outer.watcher(doing, done)

    with Allowance(steps_left(), watch) as start:
        try:
            work()
        except _StoppedError:
            start.spent = 0


def steps_left() -> float:
    current = _current.get()
    return current.steps - current.spent if current else SECONDS * STEPS_A_SECOND


def spend(steps: float, doing: str, done: float | None = None) -> None:
    """Count some work and report progress (`done` runs from 0 to 1). Past the budget, refuse."""
    if current := _current.get():
        current.spent += steps
        if current.spent > current.steps:
            raise too_big(f"{_TOO_LONG} ({doing[:1].lower()}{doing[1:]})")
        if current.watcher:
            current.watcher(doing, done)


def check_in(doing: str, done: float | None = None) -> None:
    """Report progress between pieces of work that count their own steps."""
    spend(10, doing, done)


def afford(steps: float, costly: str) -> None:
    """Refuse, before starting it, work that the budget cannot pay for. Nothing is spent."""
    if steps > steps_left():
        raise too_big(f"{_TOO_LONG}, for {costly}")


def paced(cases: Sequence[T], what: str) -> Iterator[T]:
    """The cases in turn. Refuses once the last few show that the rest cannot be paid for."""
    if len(cases) <= _PACE:
        yield from cases
        return
    costs: list[float] = []
    start, batch = steps_left(), 1 + len(cases) // _BATCHES
    for done in range(0, len(cases), batch):
        if len(costs) >= _PACE and start - steps_left() > _WARMED_UP:
            least, most = min(costs[-_PACE:]), max(costs[-_PACE:])
            pace = least * (0.9 if most < _STEADY * least else 0.5)
            afford(pace * (len(cases) - done) / batch, f"{len(cases):,} {what}")
        check_in("Going through the cases", done / len(cases))
        before = steps_left()
        yield from cases[done : done + batch]
        costs.append(before - steps_left())


def each_case(work: Callable[[T], U], cases: Sequence[T], what: str) -> list[U]:
    """Some work for each of cases that share none, and whose cost may rise or fall along the list.

    They are taken from all along it, so that the first few are a fair sample. Each has an even
    share of the budget, and together they may run only a little ahead of that.
    """
    if len(cases) <= _PACE:
        return list(map(work, cases))
    found: dict[int, U] = {}
    start, least, costly = steps_left(), inf, f"{len(cases):,} {what}"
    for done, at in enumerate(_middles(len(cases))):
        if done >= _PACE and start - steps_left() > _WARMED_UP:
            afford(least * (len(cases) - done), costly)
        check_in("Going through the cases", done / len(cases))
        before = steps_left()
        share = max(_FAIR_START, start * (done + 1 + _AHEAD) / len(cases)) - (start - before)
        try:
            with Allowance(min(share, before)):
                found[at] = work(cases[at])
        except TooBigError as error:
            if share < before and is_too_long(error):
                raise too_big(f"{_TOO_LONG}, for {costly}") from None
            raise
        least = min(least, before - steps_left())
    return [found[at] for at in range(len(cases))]


def _middles(size: int) -> Iterator[int]:
    """The middle place, then the middles of each half, and so on.

    The ends come late: the dearest case is usually there, and may use what the others have left.
    """
    spans = [range(size)]
    for span in spans:
        if span:
            yield span[middle := len(span) // 2]
            spans += span[:middle], span[middle + 1 :]


def reserve(size: float, costly: str = "") -> None:
    """Refuse, before making it, a table of this many bytes that would not fit."""
    if size > TABLE_BYTES:
        raise too_big(f"too much memory, for {costly}" if costly else "too much memory")


def is_too_long(error: TooBigError) -> bool:
    """Whether it is steps that were lacking, and not memory or anything else."""
    return _TOO_LONG in error.message


def names_no_cause(error: TooBigError) -> bool:
    """Whether the steps just ran out, so that it says only what was being done."""
    return f"{_TOO_LONG} (" in error.message


def too_big(cost: str) -> TooBigError:
    return TooBigError(f"This is too big to work out exactly: it would take {cost}.")
