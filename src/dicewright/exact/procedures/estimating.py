"""What plain enumeration will cost, told by following only some of its cases."""

from collections.abc import Callable, Collection, Sequence
from itertools import count
from math import ceil, gcd
from typing import Any

from dicewright.exact.procedures.cases import Cases
from dicewright.exact.procedures.following import MOST_CASES, STEPS_TO_START, Following, Onward
from dicewright.language.procedures import instructions as do
from dicewright.support.budget import steps_left

# A situation's options share much of their work, so a sample has room for all of them.
_OPTIONS = 25


class Estimate(Following):
    """A case's weight is how many cases it stands for."""

    def cost(self, end: Callable[[Cases], Any], size: int, every_option: bool) -> float:
        """Of all the cases, with every option or one at each choice. A throw leaves `size` here."""
        self._size, self._every_option, self._steps = size, every_option, 0.0
        self.follow(end)
        return self._steps

    def _step(self, place: int, arrived: list[Cases], end: Callable[[Cases], None]) -> Onward:
        weights = [one.weights for one in arrived]
        self._scale = sum(map(sum, weights)) / sum(map(len, weights))
        self._before = steps_left() - STEPS_TO_START
        onward = super()._step(place, arrived, end)
        self._steps += (self._before - steps_left()) * self._scale + STEPS_TO_START
        return onward

    def _thrown(self, place: int, cases: Cases) -> Cases:
        """What has been listed is kept, and so is not counted."""
        found = super()._thrown(place, cases)
        self._before = steps_left() + len(cases.weights)
        return found

    def _in_parts(
        self, place: int, ways: Sequence[Collection[Any]], make: Callable[[slice], Cases]
    ) -> Cases:
        is_choice, made = isinstance(self._code[place], do.Choose), sum(map(len, ways))
        room, before = self._size * _OPTIONS if is_choice else MOST_CASES, steps_left()
        found = make(slice(None, None, ceil(made / room)))
        self._before -= (spent := before - steps_left())
        self._steps += spent * made * self._scale / len(found.weights)
        if is_choice and self._every_option:
            return _sample(found, room, made * self._scale)
        return _sample(found, self._size, (len(ways) if is_choice else made) * self._scale)


def _sample(cases: Cases, most: int, stand_for: float) -> Cases:
    whole = len(cases.weights)
    # With a step that shared a factor, some die would always show the same few faces.
    step = next(n for n in count(ceil(whole / min(most, stand_for))) if gcd(n, whole) == 1)
    some = cases.part(slice(None, None, step))
    size = len(some.weights)
    return some._replace(weights=[max(1, round(stand_for / size))] * size, denominator=1)
