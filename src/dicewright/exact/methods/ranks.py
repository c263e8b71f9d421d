"""The one die at some rank, by the tail of a binomial distribution.

The second highest of 3d6 is under 5 when fewer than two dice show 5 or 6, which is in
4^3 + 3 * 2 * 4^2 = 160 throws. It is under 4 in 108, so it is exactly 4 in 52.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate, compress, repeat
from math import comb, prod
from operator import attrgetter, mul, sub

from dicewright.exact.dice import Sizes, copies, dice_of
from dicewright.exact.methods.problem import Problem
from dicewright.exact.weights import Columns
from dicewright.language.nodes import Rank, View, is_plain, is_whole
from dicewright.support.budget import afford, spend


class SingleRank:
    name = "a binomial tail for the die at one rank"

    def __init__(self, problem: Problem, ranks: Sequence[Rank], dice: View) -> None:
        """`ranks` are taken of the `dice` one after another."""
        self._ranks = ranks
        by_face = [points[ranks[-1]] for points in problem.points]
        faces = sorted(by_face[0], reverse=ranks[0].from_top)
        # The last row is for the throws in which too few dice are in the view.
        self._values = [[*map(scores.__getitem__, faces), 0] for scores in by_face]
        self._parts: list[tuple[int, int, list[int]]] = []
        for index, part in enumerate(problem.parts):
            if copies(dice, dice_of(index)):
                weights = map(part.weights.get, faces, repeat(0))
                self._parts.append((index, part.total, list(accumulate(weights))))

    @classmethod
    def fitting(cls, problem: Problem) -> "SingleRank | None":
        if not (ranks := one_rank(problem.only_view(), problem)):
            return None
        if not is_plain(dice := ranks[0].of):
            return None
        each = [copies(dice, dice_of(index)) for index in range(len(problem.parts))]
        if max(each) > 1 or not (is_whole(dice) or _filters_alike(ranks, dice, problem)):
            return None
        return cls(problem, ranks, dice)

    def cost(self, sizes: Sizes) -> float:
        dice = bits = kinds = 0
        for index, total, _ in self._parts:
            dice, kinds = dice + sizes[index], kinds + (sizes[index] > 0)
            bits += sizes[index] * total.bit_length()
        start = window(self._ranks, dice)[0]
        terms = max(1, min(start + 1, dice - start))
        products = (kinds + (kinds > 1) * (kinds - 1) * terms / 2) * (0.1 + (bits / 1_500) ** 2)
        each = terms * (products if kinds > 1 else 0.06 + bits / 15_000)
        return 20 + len(self._values[0]) * (kinds + (bits / 1_500) ** 2 + each)

    def count(self, sizes: Sizes) -> Columns:
        parts = [
            (sizes[index], total, ahead) for index, total, ahead in self._parts if sizes[index]
        ]
        dice, throws = sum([n for n, _, _ in parts]), prod([total**n for n, total, _ in parts])
        start, stop = window(self._ranks, dice)
        if start >= stop:
            return Columns([[0] for _ in self._values], [1], 1)
        afford(steps := self.cost(sizes), f"rank {start + 1:,} among {dice:,} mixed dice")
        spend(steps, "Finding the die at that rank")
        # For each face: the throws in which at most `start` dice show it or a face ahead of it.
        if start < dice - start:
            behind = _at_most(start, parts)
        else:
            others = [(n, total, [total - weight for weight in ahead]) for n, total, ahead in parts]
            behind = [throws - weight for weight in _at_most(dice - start - 1, others)]
        weights = list(map(sub, [throws, *behind], [*behind, 0]))
        values = [list(compress(one, weights)) for one in self._values]
        return Columns(values, list(filter(None, weights)), throws)


def one_rank(view: object, problem: Problem) -> list[Rank]:
    """The ranks that a view takes one after another, if they leave at most one die. Else none."""
    ranks: list[Rank] = []
    while isinstance(view, Rank):
        ranks, view = [view, *ranks], view.of
    start, stop = window(ranks, max(map(sum, problem.limits)))
    return ranks if stop - start <= 1 or 1 in map(attrgetter("take"), ranks) else []


def _filters_alike(ranks: Sequence[Rank], dice: View, problem: Problem) -> bool:
    """Whether one rank is taken of a choice of faces that is the same for every part."""
    faces = problem.points[0][ranks[-1]]
    return len(ranks) == ranks[0].take == 1 and all(
        copies(dice, dice_of(index), face) == (face in faces)
        for index, part in enumerate(problem.parts)
        if copies(dice, dice_of(index))
        for face in part.weights
    )


def window(ranks: Sequence[Rank], dice: int) -> tuple[int, int]:
    """The places that are left of so many dice, counted from the end that the first rank is."""
    start, stop = 0, dice
    for rank in ranks:
        left = max(0, stop - start - rank.skip)
        taken = left if rank.take is None else min(left, rank.take)
        start += rank.skip if rank.from_top == ranks[0].from_top else left - taken
        stop = start + taken
    return start, stop


def _at_most(most: int, parts: Sequence[tuple[int, int, list[int]]]) -> list[int]:
    """The throws with at most so many hits, for each of some weights of a hit.

    A part is its number of dice, their total weight, and the weights of a hit.
    """
    if len(parts) == 1:
        # The sum of C(n, j) hit^j miss^(n - j) over j <= most equals
        # miss^(n - most) times the sum of C(n - most - 1 + j, j) hit^j total^(most - j),
        # whose coefficients are the same for every face.
        ((dice, total, hits),) = parts
        factors = [comb(dice - most - 1 + j, j) * total ** (most - j) for j in range(most, -1, -1)]
        found = [0] * len(hits)
        for factor in factors:
            found = [so_far * hit + factor for so_far, hit in zip(found, hits, strict=True)]
        return [one * (total - hit) ** (dice - most) for one, hit in zip(found, hits, strict=True)]
    by_hits = [[1] * len(parts[0][2])]
    for dice, total, hits in parts:
        own = [
            [ways * hit**j * (total - hit) ** (dice - j) for hit in hits]
            for j, ways in enumerate(map(comb, repeat(dice), range(min(dice, most) + 1)))
        ]
        by_hits = [
            _added(
                [
                    map(mul, one, own[j - i])
                    for i, one in enumerate(by_hits)
                    if 0 <= j - i < len(own)
                ]
            )
            for j in range(min(most + 1, len(by_hits) + len(own) - 1))
        ]
    return _added(by_hits)


def _added(rows: Sequence[Iterable[int]]) -> list[int]:
    return list(map(sum, zip(*rows, strict=True)))
