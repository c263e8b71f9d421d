"""The dice at two ranks among like dice, such as the highest and the lowest, by a trinomial sum.

Of 3d6, 4^3 throws have every die from 2 to 5. Take away the 3^3 with no 2 and the 3^3 with no 5,
and put back the 2^3 with neither: in 18 throws the lowest is 2 and the highest is 5. Other ranks
differ only in that a few dice may lie outside those faces.
"""

from collections.abc import Sequence
from itertools import accumulate, compress, repeat
from math import comb
from operator import add, sub

from dicewright.exact.dice import Sizes, dice_of
from dicewright.exact.methods.problem import Problem
from dicewright.exact.methods.ranks import one_rank, window
from dicewright.exact.weights import Columns, reserve_rows
from dicewright.language.nodes import Rank
from dicewright.support.budget import afford, spend

_Scores = list[list[int]]
"""For each reading, what each face adds to it."""


class TwoRanks:
    name = "a trinomial sum for the dice at two ranks"

    def __init__(self, problem: Problem, ranks: Sequence[Sequence[Rank]]) -> None:
        """Each of the two `ranks` is as `one_rank` gives it."""
        (die,), self._ranks = problem.parts, ranks
        faces = sorted(die.weights)
        self._up_to = list(accumulate(map(die.weights.__getitem__, faces), initial=0))
        self._scores = [
            [list(map(points.get(own[-1], {}).get, faces, repeat(0))) for points in problem.points]
            for own in ranks
        ]

    @classmethod
    def fitting(cls, problem: Problem) -> "TwoRanks | None":
        ranks = [one_rank(view, problem) for view in dict.fromkeys(problem.scored)]
        alike = len(problem.parts) == 1 and all(own and own[0].of == dice_of(0) for own in ranks)
        return cls(problem, ranks) if alike and len(ranks) == 2 else None

    def _places(self, dice: int) -> list[tuple[int, _Scores]]:
        """Each rank's place from the lowest, in order. Too few dice may leave a rank empty."""
        found = []
        for ranks, scores in zip(self._ranks, self._scores, strict=True):
            start, stop = window(ranks, dice)
            if start < stop:
                found.append((dice - stop if ranks[0].from_top else start, scores))
        if len(found) == 1:
            found.append((found[0][0], [[0] * len(one) for one in found[0][1]]))
        return sorted(found)

    def cost(self, sizes: Sizes) -> float:
        (dice,), faces = sizes, len(self._up_to)
        if not (places := self._places(dice)):
            return 10
        (below, _), (place, _) = places
        bits = dice * self._up_to[-1].bit_length()
        each = (below + 2) * (0.08 + bits / 12_000) + (bits / 1_000) ** 2
        return 20 + faces * (dice - place) * (below + 3 + faces / 2 * each) + faces**2 / 8

    def count(self, sizes: Sizes) -> Columns:
        (dice,), faces = sizes, len(self._up_to) - 1
        if not (places := self._places(dice)):
            return Columns([[0] for _ in self._scores[0]], [1], 1)
        (below, lower), (place, higher) = places
        afford(steps := self.cost(sizes), f"two ranks among {dice:,} dice")
        found = Columns([[] for _ in lower], [], self._up_to[-1] ** dice)
        reserve_rows(faces**2 // 2, len(lower), found.denominator)
        last = self._within(0, dice, below, dice - 1 - place)
        for face in range(faces):
            spend(steps / faces, "Finding the dice at those ranks", face / faces)
            throws = self._within(face + 1, dice, below, dice - 1 - place)
            # The lower die shows this face, and the higher one at most each face from this up.
            at_most, last = list(map(sub, last[1:], throws)), throws
            weights = list(map(sub, at_most, [0, *at_most]))
            found.weights.extend(filter(None, weights))
            for column, own, other in zip(found.values, lower, higher, strict=True):
                column += compress(map(add, other[face:], repeat(own[face])), weights)
        return found

    def _within(self, start: int, dice: int, below: int, above: int) -> list[int]:
        """For each run of faces from `start`: the throws with at most so many dice on each side."""
        low, total = self._up_to[start], self._up_to[-1]
        runs = [weight - low for weight in self._up_to[start:]]
        found = [0] * len(runs)
        for high in range(above + 1):
            rest, sums = dice - high, [comb(dice, high)] * len(runs)
            for count in range(1, below + 1):
                ways = comb(dice, high) * comb(rest, count) * low**count
                sums = [so_far * run + ways for so_far, run in zip(sums, runs, strict=True)]
            found = [
                so_far + ways * run ** (rest - below) * (total - low - run) ** high
                for so_far, ways, run in zip(found, sums, runs, strict=True)
            ]
        return found
