"""Many groups that only one thing links are independent once it is known, so each case is solved.

To count the players who tie for the highest roll, suppose that it is 17. Each player then only has
17 or has not, and the throws count in which 17 really is the highest. Likewise, heroes who all add
one wild die to their own are independent for each face of that die.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations_with_replacement, product
from math import comb, prod
from typing import Protocol

from dicewright.dice.die import Die, Face
from dicewright.exact.dice import Sizes, landing, orderings
from dicewright.exact.plan.independence import Combination, Groups, Links
from dicewright.exact.plan.question import Plan, Planning
from dicewright.exact.weights import Weights, merged, where_first_holds
from dicewright.language.arithmetic import apply, operations, substitute
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import (
    Const,
    Dice,
    Leaf,
    Node,
    Op,
    Reading,
    Sum,
    remap_reading,
    sources,
)
from dicewright.support.budget import attempt, paced, spend, steps_left

# About what it takes to plan and solve a small case.
_STEPS_A_CASE = 1_000
_MANY_GROUPS = 3


class Cases(Plan, Protocol):
    name: str

    def count(self, sizes: Sizes) -> float:
        """How many cases there are. It is infinite if they cannot be listed."""


class ByCases:
    """The plain plan is given as long as the cases would take, and is also the last resort."""

    def __init__(self, plain: Plan, cases: Cases, methods: set[str]) -> None:
        self._plain, self._cases, self._methods = plain, cases, methods

    def weights(self, sizes: Sizes) -> Weights:
        with attempt(steps_left() / 2):
            if (steps := self._cases.count(sizes) * _STEPS_A_CASE) < steps_left() / 2:
                with attempt(steps / 2):
                    return self._plain.weights(sizes)
                table = self._cases.weights(sizes)
                self._methods.add(self._cases.name)
                return table
        return self._plain.weights(sizes)


class SharedValue:
    name = "each value that the groups are all compared with, in turn"

    def __init__(self, value: Node, nodes: Sequence[Node], plan: Planning) -> None:
        self._value, self._nodes, self._plan = value, nodes, plan
        self._values = plan([value])

    @classmethod
    def fitting(
        cls,
        nodes: Sequence[Node],
        linked: Sequence[Groups],
        width: int,
        links: Links,
        plan: Planning,
    ) -> "SharedValue | None":
        """If, with the most repeated value known, combining keeps under `width` columns."""
        parts = [part for node in nodes for part in _parts(node)]
        spend(sum(map(operations, parts)), "Reading the rule")
        repeated = {part: times for part, times in Counter(parts).items() if times > 1}
        wide = [part for part in repeated if len(links.read_by(part)) >= _MANY_GROUPS]
        value = max(wide, key=lambda part: (repeated[part], operations(part)), default=None)
        if value and Combination(_supposing(value, 0, nodes), linked, links.read_by).width < width:
            return cls(value, nodes, plan)
        return None

    def count(self, sizes: Sizes) -> float:
        table = self._values.weights(sizes)
        return len(table.rows) if table.whole else float("inf")

    def weights(self, sizes: Sizes) -> Weights:
        values = paced(list(self._values.weights(sizes).rows), "values that many groups share")
        plans = (self._plan(_supposing(self._value, value, self._nodes)) for (value,) in values)
        return merged([where_first_holds(plan.weights(sizes)) for plan in plans])


def _parts(node: Node) -> Iterator[Node]:
    if isinstance(node, Sum | Op):
        yield node
        for part in node.args if isinstance(node, Op) else [term for _, term in node.terms]:
            yield from _parts(part)


def _supposing(value: Node, number: int, nodes: Sequence[Node]) -> list[Node]:
    """Whether the value is that number, and then the nodes as they are if so."""

    def known(node: Node) -> Node:
        if node == value:
            return Const(number)
        if isinstance(node, Sum):
            return Sum(tuple([(n, known(term)) for n, term in node.terms]), node.constant)
        if isinstance(node, Op):
            return Op(node.name, tuple(map(known, node.args)), node.fault, node.cells)
        return node

    def each(sign: str, operands: Sequence[Node]) -> list[Node]:
        return [apply(sign, operand, Const(number)) for operand in operands]

    (holds,) = each("==", [value])
    if isinstance(value, Op) and value.name in ("min", "max"):
        # So each group gives two yes-or-no answers, and not its whole number.
        within = each("<=" if value.name == "max" else ">=", value.args)
        holds = apply("and", *within, apply("or", *each("==", value.args)))
    return [holds, *map(known, nodes)]


class SharedDice:
    name = "each throw of the dice that the groups share, in turn"

    def __init__(
        self,
        group: str,
        kinds: Sequence[Kind],
        nodes: Sequence[Node],
        copy_for: dict[Leaf, str],
        planning: Callable[[Sequence[Kind], Sizes], Planning],
    ) -> None:
        """Each independent set of groups reads its own copy of the `group`, with fixed faces."""

        def own(leaf: Leaf) -> Node:
            assert isinstance(leaf, Reading)
            return remap_reading(leaf, lambda d: Dice(copy_for[leaf]) if d.group == group else d)

        self._kinds, self._planning = kinds, planning
        self._shared = [at for at, kind in enumerate(kinds) if kind.group == group]
        self._copies = list(dict.fromkeys(copy_for.values()))
        self._nodes = [substitute(node, own) for node in nodes]

    @classmethod
    def fitting(
        cls,
        kinds: Sequence[Kind],
        nodes: Sequence[Node],
        read: Sequence[Leaf],
        links: Links,
        planning: Callable[[Sequence[Kind], Sizes], Planning],
    ) -> "SharedDice | None":
        """If the others fall apart without the group that is most often read."""
        if not all(isinstance(one, Reading) and not _by_size(one) for one in read):
            return None
        [(group, _)] = Counter(g for leaf in read for g in sorted(links.read_by(leaf))).most_common(
            1
        )
        others = {leaf: links.read_by(leaf) - {group} for leaf in read}
        if len(linked := links.components(others.values())) < _MANY_GROUPS:
            return None
        beside = {
            leaf: next((one for one in linked if one & own), {""}) for leaf, own in others.items()
        }
        copy_for = {leaf: f"{group} (beside {min(groups)})" for leaf, groups in beside.items()}
        return cls(group, kinds, nodes, copy_for, planning)

    def count(self, sizes: Sizes) -> float:
        dice = [(sizes[at], len(landing(self._kinds[at]))) for at in self._shared]
        return prod([comb(count + faces - 1, count) for count, faces in dice])

    def weights(self, sizes: Sizes) -> Weights:
        each = []
        for at in self._shared:
            die = landing(self._kinds[at])
            hands = list(combinations_with_replacement(die, sizes[at]))
            each.append(list(zip(hands, orderings(die, hands, sizes[at]), strict=True)))
        total, tables = prod([sum(ways for _, ways in hands) for hands in each]), []
        for throw in paced(list(product(*each)), "throws of the dice that many groups share"):
            shown = Counter(face for hand, _ in throw for face in hand)
            fixed = [Kind(copy, _fixed(face)) for copy in self._copies for face in shown]
            pool = [*sizes, *list(shown.values()) * len(self._copies)]
            table = self._planning([*self._kinds, *fixed], pool)(self._nodes).weights(pool)
            ways = prod([ways for _, ways in throw])
            rows = {row: weight * ways for row, weight in table.rows.items()}
            tables.append(Weights(rows, table.denominator * total, table.whole))
        return merged(tables)


def _by_size(reading: Reading) -> bool:
    return any(dice.sides for dice in sources(reading))


def _fixed(face: Face) -> Die:
    return Die(str(face), (face,))
