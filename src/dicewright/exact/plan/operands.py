"""The sum, the greatest or the least of values that read independent dice.

Their tables need not be crossed. The greater of two d6 is at most 4 in 4 * 4 throws and at most 3
in 3 * 3, so it is exactly 4 in 7. A sum is a product of polynomials.
"""

from collections.abc import Sequence
from itertools import accumulate, repeat
from operator import mul, sub

from dicewright.exact.dense import DenseTable, Tabulation
from dicewright.exact.dice import Sizes
from dicewright.exact.methods.polynomials import Rings
from dicewright.exact.methods.powers import ScoredDie, product
from dicewright.exact.plan.independence import Groups, Independent, Links, combined
from dicewright.exact.plan.question import Plan
from dicewright.exact.plan.stages import as_difference, joined_by, operands_of, way_of
from dicewright.exact.weights import Row, Weights, as_columns, tabulate
from dicewright.language.nodes import Column, Const, Fault, Node, Op, Sum
from dicewright.support.budget import spend

# Tables that cross to so few rows are not worth a polynomial, which could be far longer.
_FEW_ROWS = 200


class Outermost:
    """Some nodes, as arithmetic over a column for each of the outermost values in them.

    Such a value is a leaf, or a sum, `min` or `max` whose operands read independent dice.
    """

    def __init__(self, nodes: Sequence[Node], links: Links) -> None:
        self._links = links
        self.values: list[Node] = []
        self.operands: list[dict[Groups, Node]] = []
        """For each value, what it asks of each independent set of groups."""
        self.arithmetic = list(map(self._cut, nodes))

    def _cut(self, node: Node) -> Node:
        if isinstance(node := as_difference(node), (Const, Fault)):
            return node
        if node not in self.values:
            operands = operands_apart(node, self._links)
            if len(operands) < 2 and isinstance(node, Sum):
                return Sum(tuple([(n, self._cut(term)) for n, term in node.terms]), node.constant)
            if len(operands) < 2 and isinstance(node, Op):
                return Op(node.name, tuple(map(self._cut, node.args)), node.fault, node.cells)
            self.values.append(node)
            self.operands.append(operands)
        return Column(self.values.index(node))


def operands_apart(node: Node, links: Links) -> dict[Groups, Node]:
    """What a sum, `min` or `max` asks of each independent set of groups. Empty for any other."""
    if (way := way_of(node)) not in ("+", "min", "max"):
        return {}
    each = operands_of(node) if isinstance(node, (Sum, Op)) else [node]
    read = list(map(links.read_by, each))
    linked = links.components(read) or [frozenset()]
    if len(linked) == len(each):
        return dict(zip(linked, each, strict=True))
    places = {group: groups for groups in linked for group in groups}
    apart: dict[Groups, list[Node]] = {groups: [] for groups in linked}
    for operand, groups in zip(each, read, strict=True):
        apart[places[min(groups)] if groups else linked[0]].append(operand)
    return {groups: joined_by(way, own) for groups, own in apart.items()}


class Operands:
    """Some arithmetic over a single value, whose operands have these plans."""

    name = Independent.name

    def __init__(self, value: Node, plans: Sequence[Plan], arithmetic: Sequence[Node]) -> None:
        self._way, self._nodes = way_of(value), arithmetic
        self._plans, self._rings = plans, Rings()

    def weights(self, sizes: Sizes) -> Weights:
        alike, rows, whole = [], 1, True
        for plan in dict.fromkeys(self._plans):  # Like groups share a plan.
            alike.append((table := plan.weights(sizes), count := self._plans.count(plan)))
            rows, whole = rows * len(table.rows) ** count, whole and table.whole
        spend(30 * len(self._plans), "Combining independent dice")
        if rows < _FEW_ROWS or not whole:
            table, *others = [table for table, count in alike for _ in range(count)]
            both = joined_by(self._way, [Column(0), Column(1)])
            for other in others:
                table = combined([both], table, other)
            return tabulate(self._nodes, as_columns(table, 1), table.whole)
        if self._way == "+":
            factors = [(ScoredDie(table.rows), count) for table, count in alike]
            (found,) = product(factors, (), 1, None, self._rings).values()
        else:
            found = _extremes(alike, self._way == "max")
        return Tabulation(self._nodes, 1).of(found)


def _extremes(alike: Sequence[tuple[Weights, int]], greatest: bool) -> DenseTable:
    tables, total = [], 1
    every: dict[Row, int] = {}
    for table, count in alike:
        tables.append((weights := dict(table.rows.items()), count))
        every |= weights
        total *= table.denominator**count
    rows = sorted(every, reverse=not greatest)
    each = len(alike) + total.bit_length() ** 2 / 800_000
    spend(len(rows) * each, "Combining independent dice")
    within = [1] * len(rows)
    for weights, count in tables:
        own = accumulate(map(weights.get, rows, repeat(0)))
        within = list(map(mul, within, map(pow, own, repeat(count))))
    values = [value for (value,) in rows]
    return DenseTable([values], [0], list(map(sub, within, [0, *within])), total)
