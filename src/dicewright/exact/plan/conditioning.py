"""Readings whose faces or ranks depend on the dice: solved for each value that they depend on.

`count(foe, > highest(pool))` is `count(foe, > 4)` in the throws where the highest is 4. So the foe
is solved for each such number, and the pool just once. Each of the foe's tables is then combined
with the pool's rows that have that highest. The cases exclude each other, so they add up.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any, NamedTuple

from dicewright.exact.bounds.intervals import ANY, ValueBounds, ends
from dicewright.exact.dice import Sizes
from dicewright.exact.plan.independence import Combination, Groups, Links
from dicewright.exact.plan.question import Plan, Planning, dependencies
from dicewright.exact.weights import NEGLIGIBLE, Row, Weights, merged
from dicewright.language.arithmetic import substitute
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import (
    Column,
    Dependent,
    Fault,
    Leaf,
    Node,
    Only,
    dice_read,
    leaves,
    sources,
)
from dicewright.language.rewriting import with_choices
from dicewright.support.budget import each_case, paced, spend

# A value above every face, and one that no table has as a key.
_FAR = 999_999_937
_STEPS_A_PLAN = 200
_VALUES = "values that a choice of faces or a rank depends on"


def where(node: Node, known: Mapping[Node, int | Fault]) -> Node:
    """The node, in the throws that have these values."""

    def bound(leaf: Leaf) -> Node:
        if not isinstance(leaf, Dependent):
            return leaf
        if (value := known.get(leaf.value)) is None:
            return replace(leaf, value=substitute(leaf.value, bound))
        return value if isinstance(value, Fault) else leaf.then(value)

    return substitute(node, bound)


def resolutions(
    node: Node, plan: Planning, sizes: Sizes, known: tuple[tuple[Node, Any], ...] = ()
) -> Iterator[tuple[tuple[tuple[Node, Any], ...], Node]]:
    """Each way to fix all the values that a node depends on, with the node as it then is."""
    if (value := next(dependencies([node]), None)) is None:
        yield known, node
        return
    rows = plan([value, *[one for one, _ in known]]).weights(sizes).rows
    cases = [case for case, *others in rows if others == [held for _, held in known]]
    for case in paced(cases, _VALUES):
        spend(_STEPS_A_PLAN, "Going through the cases")
        yield from resolutions(where(node, {value: case}), plan, sizes, (*known, (value, case)))


class _Side(NamedTuple):
    """Groups that are linked even when the values are known. A value is named by its place."""

    asked: Sequence[Node]
    takes: list[int]
    """The values that its readings depend on."""
    gives: list[int]
    """The values that its dice decide."""
    plans: dict[Row, Plan]


class Conditioned:
    name = "each value that the reading depends on, in turn"

    def __init__(
        self, nodes: Sequence[Node], plan: Planning, links: Links, kinds: Sequence[Kind]
    ) -> None:
        self._nodes, self._plan, self._kinds = nodes, plan, kinds
        self._values = values = list(dict.fromkeys(dependencies(nodes)))
        self._cases = plan(values)
        self._last: tuple[Sizes, dict[Row, int], list[float]] | None = None

        def read_by(leaf: Leaf) -> Groups:
            fixed = isinstance(leaf, Dependent) and leaf.value in values and leaf.example
            return links.read_by(fixed or leaf)

        deciding = list(map(links.read_by, values))
        read = [read_by(leaf) for node in nodes for leaf in leaves(node)]
        linked = links.components([*read, *deciding]) or [frozenset()]
        self._combination = Combination(nodes, linked, read_by)
        self._sides = [
            _Side(
                asked,
                sorted(set(map(values.index, dependencies(asked)))),
                [at for at, own in enumerate(deciding) if own <= groups],
                {},
            )
            for groups, asked in zip(linked, self._combination.asked, strict=True)
        ]

    @property
    def solves_whole_cases(self) -> bool:
        """Whether a value is decided by the very dice that are then solved for each case of it."""
        return any(set(side.takes) & set(side.gives) for side in self._sides)

    def is_settled(self, sizes: Sizes) -> bool:
        """Whether all but a negligible share of throws have a known case, despite explosions."""
        cases, _ = self._listed(sizes)
        unknown = sum(weight for case, weight in cases.items() if None in case)
        return unknown <= NEGLIGIBLE * sum(cases.values())

    def _listed(self, sizes: Sizes) -> tuple[dict[Row, int], list[float]]:
        """The cases with their weights, and each value's edge."""
        if self._last and self._last[0] == sizes:
            return self._last[1:]
        rows = self._cases.weights(sizes).rows
        edges = list(map(self._edge, self._values, zip(*rows, strict=True)))
        cases: dict[Row, int] = defaultdict(int)
        for row, weight in rows.items():
            cases[tuple(map(_case, row, edges))] += weight
        self._last = sizes, cases, edges
        return cases, edges

    def weights(self, sizes: Sizes) -> Weights:
        cases, edges = self._listed(sizes)
        settled = [case for case in cases if None not in case]
        solved: list[dict[Row, dict[Row, Weights]]] = []
        for side in self._sides:
            taken = list(dict.fromkeys([_at(side.takes, case) for case in settled]))
            each = each_case(partial(self._solved, side, sizes, edges), taken, _VALUES)
            solved.append(dict(zip(taken, each, strict=True)))
        found = [Weights({}, 1)]
        for case in paced(settled, _VALUES):
            tables = [
                own[_at(side.takes, case)].get(_at(side.gives, case))
                for side, own in zip(self._sides, solved, strict=True)
            ]
            if all(tables):
                found.append(self._combination.of(filter(None, tables)))
        known = merged(found)
        unknown = known.denominator - sum(known.rows.values())
        if unknown <= 0 or not any(kind.explodes for kind in self._kinds):
            return known
        # In these throws an explosion leaves the value unsettled, so they could give anything.
        return merged(
            [known, Weights({(ANY,) * len(self._nodes): unknown}, known.denominator, False)]
        )

    def _solved(
        self, side: _Side, sizes: Sizes, edges: Sequence[float], taken: Row
    ) -> dict[Row, Weights]:
        """A side's table for the values that it takes, split by those that it gives."""
        if taken not in side.plans:
            spend(_STEPS_A_PLAN, "Going through the cases")
            known = {self._values[at]: value for at, value in zip(side.takes, taken, strict=True)}
            given = [self._values[at] for at in side.gives]
            side.plans[taken] = self._plan([*given, *[where(node, known) for node in side.asked]])
        rows, denominator, whole = side.plans[taken].weights(sizes)
        spend(len(rows), "Going through the cases")
        own_edges, width = [edges[at] for at in side.gives], len(side.gives)
        split: dict[Row, dict[Row, int]] = defaultdict(lambda: defaultdict(int))
        for row, weight in rows.items():
            split[tuple(map(_case, row, own_edges))][row[width:]] += weight
        return {case: Weights(dict(own), denominator, whole) for case, own in split.items()}

    def _edge(self, node: Node, values: Sequence[Any]) -> float:
        """The value from which up all are one case, if explosions leave only those unsettled."""
        lows = [one.low for one in values if isinstance(one, ValueBounds) and one.low > -inf]
        return min(lows) if lows and self._is_settled_from(min(lows), node) else inf

    def _is_settled_from(self, low: int, node: Node) -> bool:
        """Whether every value from `low` up gives the same readings, being above all the faces.

        A face or a rank moves one way with the value, so it is enough that both ends agree.
        """
        if None in map(dice_read, self._nodes):  # The value may choose among whole rules.
            return False
        near, far = (
            [self._clipped(where(one, {node: v})) for one in self._nodes] for v in (low, _FAR)
        )
        return near == far

    def _clipped(self, node: Node) -> Node:
        """With no choice of faces reaching above the faces that the dice have."""

        def leaf(item: Leaf) -> Node:
            if isinstance(item, Dependent):
                return replace(item, value=self._clipped(item.value))
            return item if isinstance(item, Column) else with_choices(item, self._within)

        return substitute(node, leaf)

    def _within(self, choice: Only) -> Only:
        faces, groups = choice.faces, {one.group for one in sources(choice)}
        kinds = [kind for kind in self._kinds if kind.group in groups]
        top = max(
            (inf if k.compound or k.die.endless else k.die.top.value for k in kinds), default=-inf
        )
        spans = tuple((low, min(high, top)) for low, high in faces.spans if low <= top)
        return replace(choice, faces=faces._replace(spans=spans))


def _at(places: Sequence[int], case: Row) -> Row:
    return tuple([case[at] for at in places])


def _case(value: Any, edge: float) -> Any:
    """The case that a value belongs to, or None if that is not settled."""
    if ends(value)[0] >= edge:
        return edge
    return None if isinstance(value, ValueBounds) else value
