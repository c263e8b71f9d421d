"""Finding early which of a question's figures are too big, and going on without some."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from dicewright.errors import DicewrightError, TooBigError
from dicewright.results.asked import Asked
from dicewright.support.budget import begin, budget, steps_left
from dicewright.support.grid import Grid
from dicewright.support.names import listed

T = TypeVar("T")
U = TypeVar("U")

_MOST_BEGUN = 6
# The part of the budget that a figure leaves for later figures, and a row for later rows.
_FOR_FIGURES, _FOR_ROWS = 0.15, 0.02
_LITTLE_LEFT = " Other figures had already used most of the limit."


class Shares:
    """Figures that share a budget. One that uses it all up still leaves some for those after it.

    The second to do so leaves half as much, and the third a third, so that the whole stays short.
    """

    def __init__(self, kept: float = _FOR_FIGURES) -> None:
        self._at_first, self._kept, self._overruns = steps_left(), kept, 0

    @contextmanager
    def one(self) -> Iterator[None]:
        with budget() as own:
            try:
                yield
            except TooBigError as error:
                if own.steps < self._at_first / 2:
                    error.message = error.message.removesuffix(_LITTLE_LEFT) + _LITTLE_LEFT
                raise
            finally:
                kept = self._at_first * self._kept / (self._overruns + 1)
                if own.spent > (most := max(0, own.steps - kept)):
                    own.spent, self._overruns = most, self._overruns + 1

    def for_rows(self, work: Callable[[U], T], rows: Iterable[U]) -> list[T | TooBigError]:
        """One figure of several rows, for only some of which it may be too big."""
        found: list[T | TooBigError] = []
        with self.one():
            own = Shares(_FOR_ROWS)
            for row in rows:
                try:
                    with own.one():
                        found.append(work(row))
                except TooBigError as error:
                    # Its traceback would keep the refused work in memory.
                    found.append(error.with_traceback(None))
        return found


class Tallies:
    """The tallies to list. If they were not asked for by name, one that is too big is left out."""

    def __init__(self, names: Sequence[str], optional: bool) -> None:
        self.names, self._optional = names, optional
        self.refusals: dict[str, TooBigError] = {}
        self._shares = Shares()

    def each(self, work: Callable[[str], T], most: int | None = None) -> dict[str, T]:
        found, names = {}, [name for name in self.names if name not in self.refusals][:most]
        for name in names:
            try:
                with self._shares.one():
                    found[name] = work(name)
            except TooBigError as error:
                if not self._optional:
                    raise
                self.refusals[name] = error
        return found

    def left_out(self, anything_else: bool) -> dict[str, TooBigError]:
        """It is a refusal after all, if there would be nothing to show."""
        if self.refusals and not anything_else and len(self.refusals) == len(self.names):
            raise self.refusals[self.names[0]]
        return self.refusals

    def notes(self, row: Asked, anything_else: bool) -> list[Grid]:
        if not (refusals := self.left_out(anything_else)):
            return []
        title = f"Left out: {listed(map(row.label_of, refusals))}"
        return [Grid([], [], title, next(iter(refusals.values())).message)]


def refuse_early(
    rows: Sequence[Asked], where: Sequence[str], tallies: Tallies, outcomes: bool = True
) -> None:
    """A figure that is far too big is found before the others are worked out in vain."""
    last = rows[-1]
    if hasattr(last, "samples") or last.setup.has_steps:
        return
    of_tally = partial(last.value_lines, short=True) if len(rows) == 1 else last.mean_figure
    figures: list[Callable[[], object]] = (
        [last.outcome_figures] if outcomes and last.setup.program.outcomes else []
    )
    figures += [partial(last.chance_figure, text) for text in where]
    if (len(figures) + len(tallies.names)) * len(rows) > 1:
        try:
            for figure in figures[:_MOST_BEGUN]:
                begin(figure)
            most = max(0, _MOST_BEGUN - len(figures))
            tallies.each(lambda name: begin(partial(of_tally, name)), most)
        except TooBigError:
            raise
        except DicewrightError:  # It is reported for the first row that has it.
            return
