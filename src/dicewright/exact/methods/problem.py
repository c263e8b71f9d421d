"""What a method is asked, and what it offers."""

from collections.abc import Iterable, Mapping, Sequence
from operator import mul
from typing import Protocol, cast

from dicewright.dice.die import Face
from dicewright.exact.dense import DenseTable
from dicewright.exact.dice import Parts, Sizes, scores
from dicewright.exact.weights import Columns
from dicewright.language.nodes import Node, PairOff, Pattern, Reading, Total, View

Points = Mapping[View | Pattern | PairOff, Mapping[Face, int]]
"""One reading: for a total, each face's score in each of its views; a pattern is its own key."""


class Problem:
    """The joint distribution of some readings, of dice that are all thrown at once."""

    def __init__(
        self,
        readings: Sequence[Reading],
        parts: Parts,
        limits: Sequence[Sizes],
        coming: Iterable[Sizes],
        asked: Sequence[Node] | None,
        ceiling: int | None = None,
    ) -> None:
        self.readings, self.parts = readings, parts
        self.limits = limits
        """The sizes of the parts will never be above all of these."""
        self.coming = coming
        """Sizes that are likely to be asked for. It can be gone through once."""
        self.asked = asked
        """All that will be worked out from the readings, if that is known and may allow a cap."""
        self.ceiling = ceiling
        """If there is one reading, its values from here up need not be told apart."""
        self.points: list[Points] = []
        self.scored: list[View | Pattern | PairOff] = []
        for one in readings:
            points = cast("Points", scores(one, parts)) if isinstance(one, Total) else {one: {}}
            self.points.append(points)
            self.scored += points

    def largest(self, each: Sequence[int]) -> int:
        """The most that a throw comes to, when a die of each part is worth so much."""
        return max([sum(map(mul, sizes, each)) for sizes in self.limits]) if any(each) else 0

    def weight_bits(self) -> int:
        return self.largest([(part.total**16).bit_length() for part in self.parts]) // 16 + 1

    def only_view(self) -> View | Pattern | PairOff | None:
        """The one view that every reading scores, if it scores nothing else."""
        scored = self.scored
        return (
            scored[0]
            if scored and scored.count(scored[0]) == len(scored) and all(self.points)
            else None
        )


class Method(Protocol):
    @property
    def name(self) -> str:
        """As `odds --explain` prints it."""

    def cost(self, sizes: Sizes) -> float:
        """About how many steps `count` would take."""

    def count(self, sizes: Sizes) -> DenseTable | Columns:
        """The weight of each combination of the readings' values, with so many dice a part."""
