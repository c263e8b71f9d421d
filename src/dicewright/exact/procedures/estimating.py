"""What plain enumeration will cost, told by following only some of its cases."""

from collections.abc import Callable, Collection, Sequence
from itertools import count
from math import ceil, exp, gcd, log
from typing import Any

from dicewright.exact.procedures.cases import Cases
from dicewright.exact.procedures.columns import ColumnEvaluator
from dicewright.exact.procedures.following import MOST_CASES, STEPS_TO_START, Following, Onward
from dicewright.exact.procedures.induction import Induction, Policy
from dicewright.exact.procedures.ways import Ways
from dicewright.language.procedures import instructions as do
from dicewright.support.budget import steps_left, too_big

FEW = 400
# A situation's options share much of their work, so a sample has room for all of them.
_OPTIONS = 25
# So many cases could not be followed, even if most came to the same.
_HOPELESS = 50_000_000


class Sample(Following):
    """A throw leaves about `size` cases, and a case's weight is how many it stands for.

    Unless it is to cost `every_option`, a choice leaves one for each situation.
    """

    def __init__(
        self,
        columns: ColumnEvaluator,
        ways: Ways,
        live: list[set[int]],
        best: Policy | Induction,
        size: int,
        every_option: bool = False,
    ) -> None:
        super().__init__(columns, ways, live, best)
        self._size, self._every_option = size, every_option
        self.steps = 0.0
        """What all the cases would take, as far as these have been followed."""
        self.thinning = 1.0
        """How many cases one stood for, when some were first left out."""
        self._scale, self._before = 1.0, 0.0

    def _step(self, place: int, arrived: list[Cases], end: Callable[[Cases], object]) -> Onward:
        weights = [one.weights for one in arrived]
        self._scale = sum(map(sum, weights)) / sum(map(len, weights))
        self.thinning = self._scale if self.thinning == 1 else self.thinning
        self._before = steps_left() - STEPS_TO_START
        onward = super()._step(place, arrived, end)
        self.steps += (self._before - steps_left()) * self._scale + STEPS_TO_START
        return onward

    def _thrown(self, place: int, cases: Cases) -> Cases:
        """What has been listed is kept, and so is not counted."""
        found = super()._thrown(place, cases)
        self._before = steps_left() + len(cases.weights)
        return found

    def _for_each(self, one: do.Instruction, cases: Cases, of: Callable[[Any], Any]) -> list[Any]:
        """Where each case has a deck of its own, listing even a sample's draws takes long."""
        listed = tried = 0

        def unless_hopeless(inputs: Any) -> Any:
            nonlocal listed, tried
            listed, tried = listed + len(found := of(inputs)), tried + 1
            if listed / max(tried, 10) * len(cases.weights) * self._scale > _HOPELESS:
                raise too_big("too long, for so many throws")
            return found

        return super()._for_each(one, cases, unless_hopeless)

    def _in_parts(
        self, place: int, ways: Sequence[Collection[Any]], make: Callable[[slice], Cases]
    ) -> Cases:
        is_choice, made = isinstance(self._code[place], do.Choose), sum(map(len, ways))
        room, before = self._size * _OPTIONS if is_choice else MOST_CASES, steps_left()
        found = make(slice(None, None, ceil(made / room)))
        self._before -= (spent := before - steps_left())
        self.steps += spent * made * self._scale / len(found.weights)
        if is_choice and self._every_option:
            return _thinned(found, room, made * self._scale)
        return _thinned(found, self._size, (len(ways) if is_choice else made) * self._scale)


def extrapolated(sample_of: Callable[[int], Sample], allowed: float) -> float:
    """The steps of all the cases, from a sample. A larger one is taken if they may not be allowed.

    Cases share readings and situations, and the more so the more there are. So the cost of each is
    taken to fall on as it did between the two samples, though only so far.
    """
    if not allowed / 2 < (few := sample_of(FEW)).steps < 10 * allowed:
        return few.steps
    more = sample_of(4 * FEW)
    if more.steps >= few.steps or more.thinning >= few.thinning:
        return more.steps
    times = log(more.thinning) / log(few.thinning / more.thinning)
    return more.steps * max(1 / 3, exp(times * log(more.steps / few.steps)))


def _thinned(cases: Cases, most: int, stand_for: float) -> Cases:
    whole = len(cases.weights)
    # With a step that shared a factor, some die would always show the same few faces.
    step = next(n for n in count(ceil(whole / min(most, stand_for))) if gcd(n, whole) == 1)
    some = cases.part(slice(None, None, step))
    size = len(some.weights)
    return some._replace(weights=[max(1, round(stand_for / size))] * size, denominator=1)
