"""Plain enumeration: every sorted throw, with its weight, followed through the re-rolls and read.

2d3 has six sorted throws: (1, 1), (2, 2) and (3, 3) weigh 1, and (1, 2), (1, 3) and (2, 3) weigh 2.
It answers any question about dice that do not explode, at a cost known beforehand.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import combinations_with_replacement, product
from math import comb, inf, prod
from typing import NamedTuple, get_args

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
# With up to so many sorted throws a question is small, and enumeration's steps are kept for it.
_SMALL = 50_000
_MOST_KEPT = 4


class _Throws(NamedTuple):
    throws: list[Throw]
    weights: list[int]
    total: int
    batch: Callable[[Sequence[Throw]], Batch]

    def batches(self, dice: int) -> Iterator[Batch]:
        most = MOST_DICE // (dice + 1) + 1
        for start in paced(range(0, len(self.throws), most), f"batches of {most:,} sorted throws"):
            yield self.batch(self.throws[start : start + most])


Followed = dict[object, _Throws | None]
"""Throws after their re-rolls, for a question's figures to share. None until one needs them.

A figure by itself remembers of each throw only what it reads, which is quicker.
"""


class Enumeration:
    name = "every sorted throw, one by one"

    def __init__(
        self,
        kinds: Sequence[Kind],
        rerolls: Sequence[Reroll],
        nodes: Sequence[Node],
        followed: Followed | None = None,
    ) -> None:
        self._followed = {} if followed is None else followed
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
        if self._followed.get(self._key(sizes)):
            return cost
        earlier = _reads_earlier([*self._nodes, *(reroll.when for reroll in self._rerolls)])
        for reroll in self._rerolls:
            choice = Total((Term(1, picked(reroll, reroll.eligible), None),))
            cost += throws * _REROLL * (2 + reading_steps([reroll.when, choice], dice))
            again = dice if reroll.most is None else min(dice, reroll.most)
            cost *= 1 + again * max(self._sides, default=0) * (earlier or reroll.keep_old)
        return cost

    def is_small(self, sizes: Sizes) -> bool:
        return self.first_throws(sizes) <= _SMALL

    def share(self, sizes: Sizes) -> None:
        """Follow these re-rolls once for all later figures. Only the last few pools are kept."""
        if key := self._key(sizes):
            self._followed.setdefault(key, None)
            if len(self._followed) > _MOST_KEPT:
                del self._followed[next(iter(self._followed))]

    def is_shared(self, sizes: Sizes) -> bool:
        return self._key(sizes) in self._followed

    def _key(self, sizes: Sizes) -> object:
        """None if the throws are too many to keep, or would not serve this figure."""
        is_kept = self._can_share and self.is_small(sizes)
        return (*self._kinds, *self._rerolls, *sizes) if is_kept else None

    @cached_property
    def _can_share(self) -> bool:
        grows = any(reroll.keep_old for reroll in self._rerolls)
        return bool(self._rerolls) and not (grows or _reads_earlier(self._nodes))

    def weights(self, sizes: Sizes) -> Weights:
        key, followed, nodes = self._key(sizes), self._followed, self._nodes
        if key in followed:
            throws = followed[key] = followed[key] or self._thrown(sizes, None)
        else:
            if self._rerolls:
                from dicewright.exact.methods.summary import terms_apart

                nodes = list(map(terms_apart, nodes))
            throws = self._thrown(sizes, nodes)
        results: list[list[object]] = [[] for _ in nodes]
        for batch in throws.batches(sum(sizes)):
            for column, node in zip(results, nodes, strict=True):
                column += batch.values(node)
        return collapsed(results, Columns([], throws.weights, throws.total), False)

    def _thrown(self, sizes: Sizes, nodes: Sequence[Node] | None) -> _Throws:
        """After the re-rolls, with all that these nodes read; or with None, with all their dice."""
        afford(self.least_cost(sizes), f"{self.first_throws(sizes):,} sorted throws")
        spend(_SETTING_UP + self.first_throws(sizes) * _listing_steps(sizes), "Listing the throws")
        first, weights = self._listed(sizes)
        throws = _Throws(first, weights, sum(weights), self._first_batch)
        if self._rerolls and any(sizes):
            from dicewright.exact.methods.rerolls import rerolled
            from dicewright.exact.methods.summary import Summary, groups_taken, terms_apart

            rerolls = [reroll._replace(when=terms_apart(reroll.when)) for reroll in self._rerolls]
            for done, reroll in enumerate(rerolls, 1):
                after = Summary(
                    self._codes, self._kinds, nodes, rerolls[done:], groups_taken([reroll])
                )
                found, times = rerolled(
                    throws.batches(sum(sizes)),
                    throws.weights,
                    reroll,
                    after,
                    self._dice,
                    self._merged,
                )
                throws = _Throws([*found], [*found.values()], throws.total * times, after.batch)
        return throws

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


def _reads_earlier(nodes: Sequence[Node]) -> bool:
    """Whether they may read dice as they lay before a re-roll."""
    read = map(dice_read, nodes)
    return any(one is None or any(dice.stage != "final" for dice in one) for one in read)


def _listing_steps(sizes: Sizes) -> float:
    return 1.5 + 0.2 * len(sizes) + sum(sizes) / 10
