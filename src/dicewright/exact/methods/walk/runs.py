"""A layer whose transitions are too many to write out, as runs of choices that do the same.

In `cancel(a, b)`, when five dice of b show a face, it is all one whether 0, 1 ... or 5 of a do.
Those six choices are a *run*. They lead to neighbouring states, so their sum is the difference of
two running sums, and the same running sums serve every run that leads there.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate, repeat
from operator import add, mul
from typing import NamedTuple

from dicewright.exact.methods.walk.layers import Choices, Exits, Layer

# A shorter run is no quicker than its choices one by one.
_LONG = 5
# Looking up a line takes about as long as following so many transitions.
_LOOKING_UP = 8


class _Line(NamedTuple):
    """The exits from one memory, when every counter has chosen but the inner one.

    Each begins with the inner counter's dice that show, and ends with its effect's number.
    """

    singles: list[tuple[int, int, int]]
    runs: list[tuple[int, int, int, int]]
    """The least and the most dice, and what would be added to the dice left if none showed."""


class Runs:
    """The transitions from some states. One counter is the *inner* one, along which runs lie."""

    def __init__(
        self, layer: Layer, dice_mask: int, counter: int, choices: Callable[[int], Choices]
    ) -> None:
        """`counter` is the mask of the lowest counter, and `choices` takes the dice left."""
        free = [shift for shift, _, forced in layer.counters if not forced]
        self._inner = counter << free[-1] if free else 0
        self._one = self._inner & -self._inner or 1
        self._outer = layer.showing - self._inner
        self._dice_mask, self._choices = dice_mask, choices
        self._lines: dict[int, _Line] = {}

    def in_order(self, states: Iterable[int]) -> list[int]:
        """Those that share running sums come together."""
        return sorted(states, key=self._inner.__and__)

    def wanted(self, states: Sequence[int]) -> dict[int, range]:
        """By a memory's number plus an outer choice, the inner choices that go with it."""
        alike, found = self._outer | ~self._dice_mask, dict[int, range]()
        most = {state & alike: state & self._inner for state in self.in_order(states)}
        for state in sorted(most, key=most.__getitem__):
            keys = map(add, self._choices(state & self._outer), repeat(state & ~self._dice_mask))
            found |= dict.fromkeys(keys, range(0, most[state] + 1, self._one))
        return found

    def add_line(self, key: int, inner: range, exits: Exits) -> None:
        shown, spans = key & self._dice_mask, list[list[int]]()
        latest: dict[tuple[int, int], list[int]] = {}
        for dice in inner:
            for by, effect in exits[shown + dice]:
                span = latest.get((by + dice, effect))
                if span and span[1] == dice - inner.step:
                    span[1] = dice
                else:
                    spans.append(span := [dice, dice, by + dice, effect])
                    latest[by + dice, effect] = span
        line = self._lines[key] = _Line([], [])
        for least, most, by, effect in spans:
            if len(each := range(least, most + 1, inner.step)) >= _LONG:
                line.runs.append((least, most, by, effect))
            else:
                line.singles.extend([(dice, by - dice, effect) for dice in each])
        line.singles.sort()

    def ways(self, state: int) -> list[int]:
        return list(self._choices(state & self._inner).values())

    def reached(self, states: Iterable[int]) -> tuple[set[int], int]:
        """The states that these lead to, and the work of finding them, counted in transitions."""
        found, one, work = set[int](), self._one, 0
        for state in states:
            left, dice = state & self._dice_mask, state & self._inner
            for shown in self._choices(state & self._outer):
                singles, runs = self._lines[state - left + shown]
                possible = singles[: bisect_left(singles, (dice + 1,))]
                found.update([left + by for _, by, _ in possible])
                work += _LOOKING_UP + len(possible) + (dice // one + 1) * bool(runs)
                for least, most, by, _ in runs:
                    found.update(range(left + by - min(most, dice), left + by - least + 1, one))
        return found, work

    def sums(
        self, states: Iterable[int], later: Mapping[int, int], shifts: Sequence[int]
    ) -> tuple[list[int], int]:
        """For each state the sum over its transitions, and how many products that took."""
        polys, one, products = [], self._one, 0
        running: dict[int, list[int]] = {}
        for state in states:
            left, dice, total = state & self._dice_mask, state & self._inner, 0
            ways = self._choices(dice)
            for shown, times in self._choices(state & self._outer).items():
                part, (singles, runs) = 0, self._lines[state - left + shown]
                for n, by, effect in singles:
                    if n > dice:
                        break
                    part += later[left + by] * ways[n] << shifts[effect]
                    products += 1
                for least, most, by, effect in runs:
                    if least > dice:
                        break
                    if (sums := running.get(first := left + by)) is None:
                        # A state that was never reached lies in no run, so 0 can stand for it.
                        ahead = map(later.get, range(first, first - dice - 1, -one), repeat(0))
                        sums = running[first] = [0, *accumulate(map(mul, ahead, ways.values()))]
                        products += len(ways)
                    part += sums[min(most, dice) // one + 1] - sums[least // one] << shifts[effect]
                total += part * times
                products += 2 + len(runs)
            polys.append(total)
        return polys, products
