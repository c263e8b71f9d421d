"""Plain enumeration: every sorted throw, with its weight, followed through the re-rolls and read.

2d3 has six sorted throws: (1, 1), (2, 2) and (3, 3) weigh 1, and (1, 2), (1, 3) and (2, 3) weigh 2.
It answers any question about dice that do not explode, at a cost known beforehand.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import combinations_with_replacement, product
from math import comb, inf, prod
from typing import get_args

from dicewright.exact.batch import MOST_DICE, Batch, FaceCodes, Throw, reading_steps
from dicewright.exact.dice import Sizes, identical, landing, orderings
from dicewright.exact.weights import Columns, Weights, collapsed
from dicewright.language.binding.program import Reroll
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Node, Stage, Term, Total, dice_read
from dicewright.language.throwing.throw import picked
from dicewright.support.budget import afford, paced, spend

_SETTING_UP = 100
# More would not fit in memory, whatever the budget.
_MOST_THROWS = 1_000_000
# A re-roll costs about as much as reading so many sorted throws, for each that it starts from.
_REROLL = 4


class Enumeration:
    name = "every sorted throw, one by one"

    def __init__(
        self, kinds: Sequence[Kind], rerolls: Sequence[Reroll], nodes: Sequence[Node]
    ) -> None:
        self._kinds, self._rerolls, self._nodes = kinds, rerolls, nodes
        self._sides = [len(landing(kind)) for kind in kinds]

    @cached_property
    def _codes(self) -> FaceCodes:
        return FaceCodes(self._kinds)

    @cached_property
    def _dice(self) -> list[dict[int, int]]:
        weights = (identical(landing(kind)).weights for kind in self._kinds)
        return [{self._codes.code(face): one[face] for face in sorted(one)} for one in weights]

    def first_throws(self, sizes: Sizes) -> int:
        return prod([comb(n + sides - 1, n) for n, sides in zip(sizes, self._sides, strict=True)])

    def least_cost(self, sizes: Sizes) -> float:
        """The steps that it takes, if there are no re-rolls."""
        if (throws := self.first_throws(sizes)) > _MOST_THROWS:
            return inf
        each = _listing_steps(sizes) + reading_steps(self._nodes, sum(sizes))
        return _SETTING_UP + throws * each

    def likely_cost(self, sizes: Sizes) -> float:
        """With re-rolls, the throws that they lead to can only be guessed at."""
        throws, dice = self.first_throws(sizes), sum(sizes)
        cost = self.least_cost(sizes)
        read = [
            dice_read(node) for node in (*self._nodes, *(reroll.when for reroll in self._rerolls))
        ]
        earlier = any(one is None or any(d.stage != "final" for d in one) for one in read)
        for reroll in self._rerolls:
            choice = Total((Term(1, picked(reroll, reroll.eligible), None),))
            cost += throws * _REROLL * (2 + reading_steps([reroll.when, choice], dice))
            again = dice if reroll.most is None else min(dice, reroll.most)
            cost *= 1 + again * max(self._sides, default=0) * (earlier or reroll.keep_old)
        return cost

    def weights(self, sizes: Sizes) -> Weights:
        afford(self.least_cost(sizes), f"{self.first_throws(sizes):,} sorted throws")
        spend(_SETTING_UP + self.first_throws(sizes) * _listing_steps(sizes), "Listing the throws")
        first, weights = self._listed(sizes)
        total, nodes = sum(weights), self._nodes
        batches = _batches(first, sum(sizes), self._first_batch)
        if self._rerolls and any(sizes):
            from dicewright.exact.methods.rerolls import rerolled
            from dicewright.exact.methods.summary import Summary, groups_taken, terms_apart

            nodes = list(map(terms_apart, nodes))
            rerolls = [reroll._replace(when=terms_apart(reroll.when)) for reroll in self._rerolls]
            for done, reroll in enumerate(rerolls, 1):
                after = Summary(
                    self._codes, self._kinds, nodes, rerolls[done:], groups_taken([reroll])
                )
                throws, times = rerolled(batches, weights, reroll, after, self._dice, self._merged)
                weights, total = list(throws.values()), total * times
                batches = _batches(list(throws), sum(sizes), after.batch)
        results: list[list[object]] = [[] for _ in nodes]
        for batch in batches:
            for column, node in zip(results, nodes, strict=True):
                column += batch.values(node)
        return collapsed(results, Columns([], weights, total), False)

    def _listed(self, sizes: Sizes) -> tuple[list[Throw], list[int]]:
        """The first throws, and their weights."""
        hands, weights = [], [1]
        for die, size in zip(self._dice, sizes, strict=True):
            hands.append(list(combinations_with_replacement(die, size)))
            own = orderings(die, hands[-1], size)
            weights = [one * other for one in weights for other in own]
        return list(product(*hands)), weights

    def _merged(self, throws: dict[Throw, int]) -> dict[Throw, int]:
        """With those as one that are alike by symmetry, if the rule has any."""
        return throws

    def _first_batch(self, throws: Sequence[Throw]) -> Batch:
        hands = list(map(list, zip(*throws, strict=True)))
        stages = dict.fromkeys(get_args(Stage), hands)
        return Batch(self._codes, self._kinds, stages, len(throws))


def _batches(
    throws: Sequence[Throw], dice: int, batch: Callable[[Sequence[Throw]], Batch]
) -> Iterator[Batch]:
    most = MOST_DICE // (dice + 1) + 1
    for start in paced(range(0, len(throws), most), f"batches of {most:,} sorted throws"):
        yield batch(throws[start : start + most])


def _listing_steps(sizes: Sizes) -> float:
    return 1.5 + 0.2 * len(sizes) + sum(sizes) / 10
