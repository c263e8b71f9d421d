"""The pairs that some like dice win against others, when both are sorted and paired off.

The faces are taken from the highest down, and at each the other side's dice are placed first, as a
tie is no win. A die of ours then wins if its place in order is one that they have not yet filled.
With 6 6 3 against 6 4, our second 6 is placed when they have one die down, and so wins.
"""

from collections.abc import Sequence
from itertools import count, pairwise, repeat
from math import comb
from operator import add, lshift, mul, rshift

from dicewright.exact.dense import DenseTable
from dicewright.exact.dice import Sizes
from dicewright.exact.methods.polynomials import Packed, byte_size
from dicewright.exact.methods.problem import Problem
from dicewright.language.nodes import Dice, PairOff
from dicewright.support.budget import afford, reserve, spend

_Grid = list[Sequence[int]]


class Pairing:
    name = "both sides' dice placed in order, face by face"

    def __init__(self, problem: Problem, ours: int, theirs: int) -> None:
        self._ours, self._theirs = ours, theirs
        self._sides = one, other = problem.parts[ours], problem.parts[theirs]
        faces = sorted({*one.weights, *other.weights}, reverse=True)
        self._faces = [(one.weights.get(face, 0), other.weights.get(face, 0)) for face in faces]

    @classmethod
    def fitting(cls, problem: Problem) -> "Pairing | None":
        match problem.readings:
            case [PairOff(Dice(part=ours), Dice(part=theirs), ties=False)] if ours != theirs:
                return cls(problem, ours, theirs)
        return None

    def _bytes(self, ours: int, theirs: int) -> float:
        """The size of the table of polynomials."""
        bits = ours * self._sides[0].total.bit_length() + theirs * self._sides[1].total.bit_length()
        return (ours + 1) * (theirs + 1) * (40 + byte_size(min(ours, theirs) + 1, bits))

    def cost(self, sizes: Sizes) -> float:
        ours, theirs = sizes[self._ours], sizes[self._theirs]
        each = (ours + theirs + 6) * (
            0.3 + max(ours, theirs) / 4 + self._bytes(ours, theirs) / 12_000
        )
        return 20 + len(self._faces) * (3 + each)

    def count(self, sizes: Sizes) -> DenseTable:
        ours, theirs, steps = sizes[self._ours], sizes[self._theirs], self.cost(sizes)
        afford(steps, costly := f"pairing {ours:,} dice with {theirs:,}")
        reserve(2 * self._bytes(ours, theirs), costly)
        total = self._sides[0].total ** ours * self._sides[1].total ** theirs
        ring, pairs = Packed(total.bit_length()), min(ours, theirs)
        # We win a pair whenever placing our dice leaves one fewer that neither side has reached.
        unreached = [
            [
                max(0, pairs - max(ours - our, theirs - their)) * ring.width
                for their in range(theirs + 1)
            ]
            for our in range(ours + 1)
        ]
        # By the dice that they have left, and then by ours: a polynomial in the wins.
        ways: _Grid = [[0] * ours + [n] for n in _shown(theirs, self._faces[0][1])]
        for done, ((our, _), (_, their)) in enumerate(pairwise(self._faces), 1):
            spend(steps / len(self._faces), "Pairing the dice off", done / len(self._faces))
            by_ours = map(map, repeat(lshift), zip(*ways, strict=True), unreached)
            placed = _placed(list(map(list, by_ours)), our)
            ways = list(zip(*map(map, repeat(rshift), placed, unreached), strict=True))
            ways = _placed(ways, their, all_shown=done == len(self._faces) - 1)
        # Our dice that are left show the lowest face, which wins nothing.
        wins = sum(map(mul, ways[0], map(pow, repeat(self._faces[-1][0]), count())))
        return DenseTable([range(pairs + 1)], [0], ring.weights(wins, total), total)


def _shown(dice: int, weight: int) -> list[int]:
    """The ways for so many dice to show a face, by how many of them do not."""
    return [comb(dice, left) * weight ** (dice - left) for left in range(dice + 1)]


def _placed(rows: _Grid, weight: int, *, all_shown: bool = False) -> _Grid:
    """Row n has n dice left, and any of them may show this face: y^n becomes (y + weight)^n.

    With `all_shown`, only row 0 is worked out.
    """
    for least in range(1 if all_shown else len(rows) - 1) if weight else ():
        for left in range(len(rows) - 2, least - 1, -1):
            more = rows[left + 1] if weight == 1 else map(mul, rows[left + 1], repeat(weight))
            rows[left] = list(map(add, rows[left], more))
    return rows
