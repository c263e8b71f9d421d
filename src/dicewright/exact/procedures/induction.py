"""Best play by backward induction, over the cases that plain enumeration follows.

Every option in every situation has a number, which its cases carry until their next choice or the
end. Its worth is the mean of what they come to there.
"""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, compress, pairwise
from math import gcd
from operator import mul
from typing import NamedTuple

from dicewright.exact.procedures.cases import Cases
from dicewright.exact.procedures.chain import Denominator
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.instructions import Values
from dicewright.support.budget import reserve, spend

_DOING = "Finding the best play"


class Decisions(NamedTuple):
    """Best play at one choice. A situation is a row of the values that have these `keys`."""

    keys: list[int]
    taken: dict[Values, Values]
    indifferent: set[Values]
    """The situations in which every option is as good."""
    met: set[Values]
    """Those that best play has been followed to."""


Policy = dict[do.Instruction, Decisions]


class _Weighed(NamedTuple):
    """For each of some cases, the option that it came by and its weight."""

    options: Sequence[int]
    weights: list[int]
    denominator: int


class _Arrival(NamedTuple):
    """Cases that came to a choice together. Their options are numbered from `first`."""

    choice: do.Choose
    keys: list[int]
    situations: list[Values]
    options: Sequence[Sequence[Values]]
    first: int
    cases: _Weighed
    met: Sequence[int]
    """For each case, which of the situations it is in."""


class Induction(Denominator):
    """`amounts` are the options' worths. Cases carry an option's number under this `key`."""

    def __init__(self, key: int, starts: int = 1) -> None:
        """The first numbers are for the cases that it `starts` from."""
        super().__init__([0] * starts)
        self.key = key
        self._arrivals: list[_Arrival] = []
        self._barred = bytearray(starts)

    def arrive(
        self,
        choice: do.Choose,
        cases: Cases,
        met: list[int],
        keys: list[int],
        situations: list[Values],
        options: Sequence[Sequence[Values]],
    ) -> list[int]:
        """Gives the number of each situation's first option. Its others follow in order."""
        first, size = len(self.amounts), sum(map(len, options))
        reserve((first + size) * 50, f"{first + size:,} options")
        # There may be millions, and an array takes a fifth of the room of a list.
        came = _Weighed(array("i", cases.column(self.key)), cases.weights, cases.denominator)
        arrival = _Arrival(choice, keys, situations, options, first, came, array("i", met))
        self._arrivals.append(arrival)
        self.amounts += [0] * size
        self._barred += bytes(size)
        return list(accumulate(map(len, options[:-1]), initial=first))

    def bar(self, options: Iterable[int]) -> None:
        for option in options:
            self._barred[option] = True

    def end(self, cases: Cases, aims: Sequence[int], sign: int) -> None:
        came = _Weighed(cases.column(self.key), cases.weights, cases.denominator)
        self._add(came, aims, sign * self.denominator)

    def _add(self, cases: _Weighed, worths: Sequence[int], scale: int) -> None:
        """Times `scale`, the worths are over the shared denominator."""
        common = gcd(cases.denominator, scale * gcd(*worths))
        if common < cases.denominator:
            scale *= self.grow(cases.denominator // common)
        spend(len(worths) * self.cost(0.2), _DOING)
        shared = gcd(scale, cases.denominator)
        if (divisor := cases.denominator // shared) > 1:
            worths = [worth // divisor for worth in worths]
        amounts, scale = self.amounts, scale // shared
        shares = map(mul, cases.weights, worths)
        for option, share in zip(cases.options, shares, strict=True):
            amounts[option] += share * scale

    def policy(self) -> Policy:
        """Once all cases have ended. Of options that are equally good, the first is taken."""
        found: Policy = {}
        for choice, keys, situations, options, first, cases, met in reversed(self._arrivals):
            ends = list(accumulate(map(len, options), initial=0))
            spend(len(situations) + ends[-1] / 8, _DOING)
            own = slice(first, first + ends[-1])
            lowest = min(self.amounts[own]) - 1
            pairs = zip(self.amounts[own], barred := self._barred[own], strict=True)
            worths = [lowest if is_barred else worth for worth, is_barred in pairs]
            best = [max(worths[start:end]) for start, end in pairwise(ends)]
            if lowest in best:
                raise choice.no_options()
            taken = (
                some[worths.index(most, start) - start]
                for some, most, start in zip(options, best, ends, strict=False)
            )
            decisions = found.setdefault(choice, Decisions(keys, {}, set(), set()))
            decisions.taken.update(zip(situations, taken, strict=True))
            are_tied = (
                worths[start:end].count(most) == barred.count(0, start, end)
                for most, (start, end) in zip(best, pairwise(ends), strict=True)
            )
            decisions.indifferent.update(compress(situations, are_tied))
            self._add(cases, list(map(best.__getitem__, met)), 1)
        return found
