"""Finding early which of a question's figures are too big, and going on without some."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from dicewright.errors import DicewrightError, TooBigError
from dicewright.results.asked import Asked
from dicewright.support.budget import begin, budget
from dicewright.support.grid import Grid
from dicewright.support.names import listed

T = TypeVar("T")

_MOST_BEGUN = 6
# A tally that uses up the whole budget in vain still leaves some for the others.
_MOST_CHARGED = 0.85


class Tallies:
    """The tallies to list. If they were not asked for by name, one that is too big is left out."""

    def __init__(self, names: Sequence[str], optional: bool) -> None:
        self.names, self._optional = names, optional
        self.refusals: dict[str, TooBigError] = {}

    def each(self, work: Callable[[str], T], most: int | None = None) -> dict[str, T]:
        found, names = {}, [name for name in self.names if name not in self.refusals][:most]
        for name in names:
            with budget() as own:
                try:
                    found[name] = work(name)
                except TooBigError as error:
                    if not self._optional:
                        raise
                    self.refusals[name] = error
                    own.spent = min(own.spent, own.steps * _MOST_CHARGED)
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
