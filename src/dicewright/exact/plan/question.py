"""What the planner is asked, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, repeat
from math import gcd
from typing import NamedTuple, Protocol, TypeVar, cast

from dicewright.exact.dice import Sizes
from dicewright.exact.weights import Weights
from dicewright.language.arithmetic import substitute
from dicewright.language.nodes import (
    Column,
    Dependent,
    Leaf,
    Node,
    Reading,
    Sum,
    Term,
    Total,
    leaves,
)

T = TypeVar("T")

ADDED_DICE = "exploding dice by how many explode, with the rest bounded"


class Depth(NamedTuple):
    """How far explosions are followed."""

    extras: int
    """The dice that they add."""
    level: int
    """The total of a die that adds to itself."""


class Plan(Protocol):
    def weights(self, sizes: Sizes) -> Weights:
        """The joint distribution of the values asked for, with so many dice of each kind."""


Planning = Callable[[Sequence[Node]], Plan]


class Named(NamedTuple):
    """A plan that is listed among the methods only if it is used."""

    plan: Plan
    name: str
    methods: set[str]

    def weights(self, sizes: Sizes) -> Weights:
        table = self.plan.weights(sizes)
        self.methods.add(self.name)
        return table


class Question:
    """Some values, as arithmetic over a column for each different thing that they read.

    `count(6) > 0 and 2 * count(6) < sum` has the leaves `count(6)` and `sum`.
    """

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.leaves: dict[Leaf, int] = {}
        self.arithmetic = list(map(substitute, nodes, repeat(self.column)))

    def column(self, leaf: Leaf) -> Node:
        """Totals that are multiples of each other share one."""
        if isinstance(leaf, Total) and (first := leaf.terms[0].times) != 1:
            times = gcd(*[term.times for term in leaf.terms]) * (1 if first > 0 else -1)
            if times != 1:
                least = Total(tuple([Term(t.times // times, t.of, t.faces) for t in leaf.terms]))
                return Sum(((times, self.column(least)),))
        return Column(self.place(leaf))

    def place(self, leaf: Leaf) -> int:
        return self.leaves.setdefault(leaf, len(self.leaves))

    @property
    def readings(self) -> list[Reading]:
        """The leaves, of a question in which none depends on the dice."""
        return cast("list[Reading]", list(self.leaves))

    def over(self, leaves: Sequence[Node]) -> "Question":
        """The same arithmetic over other leaves, some of which may be the same."""
        other = Question(leaves)
        columns, other.arithmetic = other.arithmetic, self.arithmetic
        if len(other.leaves) < len(leaves):
            moved = dict[Leaf, Node](zip(map(Column, count()), columns, strict=False))
            other.arithmetic = [substitute(node, moved.__getitem__) for node in self.arithmetic]
        return other


def dependencies(nodes: Sequence[Node]) -> Iterator[Node]:
    """The values that readings depend on, but for those that depend on another themselves."""
    for node in nodes:
        for leaf in leaves(node):
            if isinstance(leaf, Dependent):
                yield from list(dependencies([leaf.value])) or [leaf.value]


def components(sets: Iterable[Iterable[T]]) -> list[frozenset[T]]:
    """The sets, with those that overlap joined, in the order first met."""
    found: list[frozenset[T]] = []
    seen: set[T] = set()
    for members in filter(None, map(frozenset, sets)):
        if seen.isdisjoint(members):
            found.append(members)
        else:
            first, *others = met = [other for other in found if other & members]
            whole = members.union(*met)
            found = [whole if one is first else one for one in found if one not in others]
        seen |= members
    return found
