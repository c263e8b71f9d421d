"""A question's values, read from each last state and what the counters gained on the way to it."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import chain
from typing import Any, NamedTuple

from dicewright.exact.bounds.intervals import ValueBounds
from dicewright.exact.procedures.chain import NEVER, UNSETTLED
from dicewright.exact.procedures.gains import is_plain, unpacked
from dicewright.exact.procedures.graph import Graph
from dicewright.exact.procedures.tails import bounds_at_end
from dicewright.exact.procedures.uncertain import BoundsEvaluator, UnsettledError
from dicewright.exact.weights import Weights
from dicewright.language.nodes import Column, Const, Node
from dicewright.language.procedures.instructions import Values
from dicewright.support.budget import afford, spend


class Endings(NamedTuple):
    """Weights by the last state, and then by what the counters have gained."""

    weights: Mapping[int, Mapping[int, int]]
    denominator: int

    @property
    def never(self) -> int:
        return sum(self.weights.get(NEVER, {}).values())

    @property
    def unsettled(self) -> Fraction:
        """The chance of the rolls that were not followed to an end."""
        return Fraction(sum(self.weights.get(UNSETTLED, {}).values()), self.denominator)


def table_of(graph: Graph, endings: Endings, nodes: Sequence[Node]) -> Weights:
    """The chance of never ending is in no row."""
    reduction, first, rows = graph.machine.reduction, graph.first_gain, dict[Values, int]()
    counters, read, read_bounds = reduction.counters, graph.machine.evaluator.together(nodes), None
    size = sum(map(len, endings.weights.values()))
    afford(steps := size * max(2, len(counters)), f"{size:,} combinations of totals")
    spend(steps, "Reading the results")
    unsettled: Values = ()
    if graph.is_cut or reduction.corrections.uncertain:
        bounds = zip(nodes, bounds_at_end(reduction.readings, nodes), strict=True)
        unsettled = tuple(
            n.value if type(n) is Const and not graph.is_cut else b for n, b in bounds
        )
    is_the_counter = len(counters) == 1 and list(nodes) == [Column(counters[0])]
    for end, split in endings.weights.items():
        if end == UNSETTLED and split:
            rows[unsettled] = rows.get(unsettled, 0) + sum(split.values())
        if end in (NEVER, UNSETTLED) or not split:
            continue
        last: list[Any] = graph.values_of(end)
        if is_the_counter and not rows and is_plain(max(map(abs, split)) + abs(first)):
            start = last[counters[0]] + first
            rows = {(start + gain,): weight for gain, weight in split.items()}
            continue
        for gain, weight in split.items():
            values = last[:]
            for at, amount in enumerate(unpacked(first + gain, len(counters)) if counters else ()):
                values[counters[at]] += amount
            try:
                if counters and ValueBounds in map(type, values):
                    read_bounds = read_bounds or BoundsEvaluator(reduction.readings).together(nodes)
                    row = read_bounds(values)
                else:
                    row = read(values)
            except UnsettledError:
                row = unsettled
            rows[row] = rows.get(row, 0) + weight
    if sum(rows.values()) + endings.never != endings.denominator:
        raise AssertionError("The chances of a procedure do not add up to 1.")
    if bool in (types := set(map(type, chain.from_iterable(rows)))):
        rows = {tuple([int(v) if type(v) is bool else v for v in r]): rows[r] for r in rows}
    return Weights(rows, endings.denominator, types <= {int, bool})
