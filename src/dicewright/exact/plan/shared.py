"""Many groups that only one thing links are independent once it is known, so each case is solved.

To count the players who tie for the highest roll, suppose that it is 17. Each player then only has
17 or has not, and the throws count in which 17 really is the highest. Likewise, heroes who all add
one wild die to their own are independent for each face of that die.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations_with_replacement, product
from math import comb, prod
from typing import TypeVar

from dicewright.dice.die import Die, Face
from dicewright.exact.dice import Sizes, landing, orderings
from dicewright.exact.plan.independence import Combination, Groups, Links
from dicewright.exact.plan.question import Planning
from dicewright.exact.weights import Row, Weights, merged, where_first_holds
from dicewright.language.arithmetic import apply, operations, substitute
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Const, Dice, Leaf, Node, Op, Reading, Sum, sources
from dicewright.language.rewriting import remap_reading
from dicewright.support.budget import afford, spend, steps_left, too_big

T = TypeVar("T")

_MANY_GROUPS = 3
# Less than it takes to plan and solve any case.
_STEPS_A_CASE = 300


def _each(cases: Sequence[T], solve: Callable[[T], Weights], what: str) -> Weights:
    """The cases cost much the same, so each shows whether the rest can be paid for."""
    tables, start = list[Weights](), steps_left()
    for done, case in enumerate(cases):
        each = (start - steps_left()) / done if done else _STEPS_A_CASE
        afford(each * (len(cases) - done), f"{len(cases):,} {what}")
        spend(_STEPS_A_CASE, "Going through the cases", done / len(cases))
        tables.append(solve(case))
    return merged(tables)


class SharedValue:
    name = "each value that the groups are all compared with, in turn"

    def __init__(self, value: Node, nodes: Sequence[Node], plan: Planning) -> None:
        self._value, self._nodes, self._plan = value, nodes, plan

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

    def weights(self, sizes: Sizes) -> Weights:
        def solve(row: Row) -> Weights:
            plan = self._plan(_supposing(self._value, row[0], self._nodes))
            return where_first_holds(plan.weights(sizes))

        if not (values := self._plan([self._value]).weights(sizes)).whole:
            raise too_big("too long, for many groups that share a value which can fail")
        return _each(list(values.rows), solve, "values that many groups are compared with")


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

    def weights(self, sizes: Sizes) -> Weights:
        dice = [(landing(self._kinds[at]), sizes[at]) for at in self._shared]
        throws = prod([comb(count + len(die) - 1, count) for die, count in dice])
        what, total = "throws of dice that many groups share", 1
        afford(throws * _STEPS_A_CASE, f"{throws:,} {what}")
        each = []
        for die, count in dice:
            hands = list(combinations_with_replacement(die, count))
            each.append(list(zip(hands, orderings(die, hands, count), strict=True)))
            total *= sum(die.values()) ** count

        def solve(throw: Sequence[tuple[tuple[Face, ...], int]]) -> Weights:
            shown = Counter(face for hand, _ in throw for face in hand)
            fixed = [Kind(copy, _fixed(face)) for copy in self._copies for face in shown]
            pool = [*sizes, *list(shown.values()) * len(self._copies)]
            table = self._planning([*self._kinds, *fixed], pool)(self._nodes).weights(pool)
            ways = prod([ways for _, ways in throw])
            rows = {row: weight * ways for row, weight in table.rows.items()}
            return Weights(rows, table.denominator * total, table.whole)

        return _each(list(product(*each)), solve, what)


def _by_size(reading: Reading) -> bool:
    return any(dice.sides for dice in sources(reading))


def _fixed(face: Face) -> Die:
    return Die(str(face), (face,))
