"""The exact mean and variance of a value that is a sum of counters, even endless ones.

Each gain is a reward on its edge. With `h(t)` the chance that state t ends in a way that counts,
and `m(t)` the mean from t on, an edge that gains r adds `r h(t)` to the mean, and
`r r h(t) + 2 r m(t)` to the mean square.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from math import lcm
from operator import mul
from typing import Any

from dicewright.exact.bounds.intervals import ValueBounds, is_sure
from dicewright.exact.procedures.chain import Row, may_never_end
from dicewright.exact.procedures.gains import unpacked
from dicewright.exact.procedures.graph import Graph
from dicewright.exact.procedures.uncertain import Expected
from dicewright.exact.procedures.worth import Worth
from dicewright.language.nodes import Column, Node, Sum
from dicewright.support.budget import spend


class Moments:
    """`ends` has the value in each last state that counts, and `rewards` what each gain adds."""

    def __init__(self, graph: Graph, ends: Mapping[int, Any], rewards: Mapping[Any, Any]) -> None:
        self._graph, self._root = graph, graph.root
        given = [*ends.values(), *rewards.values()]
        self._unit = unit = lcm(*(one.denominator for one in given))
        self._ends = {end: int(value * unit) for end, value in ends.items()}
        self._rewards = {gain: int(reward * unit) for gain, reward in rewards.items()}
        self._counts = Worth(graph, dict.fromkeys(ends, 1))
        self.chance = self._counts.of(self._root)
        self.may_never_end = may_never_end(graph.rows, graph.order)
        self._scale, self._h = self._counts.denominator, self._counts.amounts
        if self.chance == 1:  # Then it is 1 in every state, and small numbers are quicker.
            self._scale, self._h = 1, [1] * len(graph.rows)

    @cached_property
    def _first(self) -> Worth:
        def rewards(row: Row) -> list[int]:
            edges = zip(row.targets, row.gains or (), strict=True)
            return [self._rewards[gain] * self._h[target] for target, gain in edges]

        ends = {end: value * self._scale for end, value in self._ends.items()}
        return Worth(self._graph, ends, rewards)

    @property
    def _mean_from_root(self) -> Fraction:
        return self._first.of(self._root) / self._scale / self.chance

    @property
    def mean(self) -> Fraction:
        return (self._mean_from_root + self._rewards[self._graph.first_gain]) / self._unit

    @cached_property
    def variance(self) -> Fraction | None:
        """None if some endless throw is known only by its mean."""
        if self._graph.machine.tables.has_given_means:
            return None
        m, more = self._first.amounts, self._first.denominator

        def rewards(row: Row) -> list[int]:
            edges = zip(row.targets, map(self._rewards.__getitem__, row.gains or ()), strict=True)
            return [r * (r * self._h[target] * more + 2 * m[target]) for target, r in edges]

        ends = {end: value * value * self._scale * more for end, value in self._ends.items()}
        second = Worth(self._graph, ends, rewards).of(self._root)
        return second / (self._scale * more) / self.chance - self._mean_from_root**2


def moments_of(graph: Graph, node: Node, condition: Node) -> Moments | None:
    """None unless the value is some counters, each times a constant, plus what needs no counter."""
    machine, counters = graph.machine, graph.machine.reduction.counters
    times = dict.fromkeys(counters, 0)
    for factor, term in node.terms if isinstance(node, Sum) else [(1, node)]:
        if isinstance(term, Column) and term.key in times:
            times[term.key] = factor
        elif not machine.reduction.readings.names.reads(term).numbers.isdisjoint(counters):
            return None
    holds, value = (machine.evaluator.function(one, None) for one in (condition, node))
    spend(5 * len(graph.ends), "Reading the results")
    ends = {}
    for end in graph.ends:
        values = graph.values_of(end)
        if isinstance(counts := holds(values), ValueBounds):
            return None
        if counts:
            ends[end] = found.mean if isinstance(found := value(values), Expected) else found
    gains = {0, graph.first_gain, *(gain for row in graph.rows for gain in row.gains or ())}
    amounts = {gain: unpacked(gain, len(counters)) for gain in gains}
    known = [*ends.values(), *(amount for some in amounts.values() for amount in some)]
    if not ends or not is_sure(known):
        return None
    rewards = {gain: sum(map(mul, some, times.values())) for gain, some in amounts.items()}
    found = Moments(graph, ends, rewards)
    return found if found.chance else None
