"""Where a graph ends, together with what its counters have gained on the way.

A counter that gains inside a cycle has no end. Its chances are then found in *sweeps*: each takes
all the chance across one more edge with a gain. What has not ended yet is known exactly in total,
and is given with bounds on its counters.

To count the throws of a d6 until a 6, the first sweep ends 1/6 with a count of 1, and the second
5/36 with a count of 2. If it stopped there, the other 25/36 would be given as "3 or more".
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise
from math import inf, lcm
from typing import Any

from dicewright.exact.bounds.intervals import ANY, ValueBounds, ends
from dicewright.exact.procedures.chain import (
    END,
    NEVER,
    UNSETTLED,
    Row,
    components,
    is_closed,
    shortened,
    without_cycles,
)
from dicewright.exact.procedures.cycles import Cycles
from dicewright.exact.procedures.endings import Endings
from dicewright.exact.procedures.flows import CountedFlow, Flow, flow_from
from dicewright.exact.procedures.gains import packed, unpacked
from dicewright.exact.procedures.graph import Graph
from dicewright.exact.procedures.totals import totals
from dicewright.support.budget import spend

MAX_SWEEPS = 5_000
# After so many, it is worth making each sweep shorter.
_MANY_SWEEPS = 60
# That is about a hundred sweeps.
_STEPS_AN_EDGE = 15


def endless_counters(graph: Graph) -> set[int]:
    """The keys of those that gain within a cycle that can be left."""
    rows, counters, gained = graph.rows, graph.machine.reduction.counters, set[int]()
    for component in graph.cycles if counters else ():
        if not is_closed(rows, component):
            members = set(component)
            for targets, _, _, gains in (rows[state] for state in component):
                gained.update(g for t, g in zip(targets, gains or (), strict=False) if t in members)
    amounts = (zip(counters, unpacked(gain, len(counters)), strict=True) for gain in gained)
    return {key for some in amounts for key, amount in some if amount}


def absorbed(graph: Graph) -> Flow:
    """The chance of each last state, whatever the counters gain."""
    if "absorbed" not in graph.known:
        cycles = Cycles(graph.machine, graph.states, graph.order)
        graph.known["absorbed"] = flow_from(graph.rows, graph.order, graph.root, cycles)
    found: Flow = graph.known["absorbed"]
    return found


def uncounted_endings(graph: Graph) -> Endings:
    """Where the counters gain nothing, or are not read."""
    mass, last = (flow := absorbed(graph)).amounts, [NEVER, UNSETTLED, *graph.ends]
    return Endings({end: {0: mass[end]} for end in last if mass[end]}, flow.denominator)


def all_endings(graph: Graph) -> Endings:
    """For a graph with no endless counter."""
    if not any(row.gains for row in graph.rows):
        return uncounted_endings(graph)
    if "endings" not in graph.known:
        last = [NEVER, UNSETTLED, *graph.ends]
        rows = without_cycles(graph.rows, graph.order)
        if (found := totals(rows, graph.root, last)) is None:
            counted = CountedFlow([None] * len(graph.rows), rows)
            counted.amounts[graph.root] = {0: 1}
            counted.push(rows)
            found = {end: counted.amounts[end] or {} for end in last}, counted.denominator
        graph.known["endings"] = found
    return Endings(*graph.known["endings"])


def can_be_swept(graph: Graph, steps: float) -> bool:
    """Whether it is one plain count, whose likely values can be afforded if they are not many."""
    gains = {gain for row in graph.rows for gain in row.gains or ()} - {0}
    edges = sum([3 + len(row.targets) for row in graph.rows])
    return len(gains) == 1 and edges * _STEPS_AN_EDGE < steps


def ever_more_endings(graph: Graph) -> Iterator[Endings]:
    """For a counter that is endless or very long: each time, less is left between bounds."""
    sweeps, wanted = _Sweeps(graph), 8
    while sweeps.count < MAX_SWEEPS:
        while sweeps.count < wanted:
            sweeps.sweep()
        yield sweeps.endings()
        wanted = min(MAX_SWEEPS, wanted + max(3, wanted // 8))


class _Sweeps:
    """An edge with a gain leads into a second copy of the states, where the next sweep starts."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._size, self.count = graph, len(graph.rows), 0
        self._counters, self._last = len(graph.machine.reduction.counters), [UNSETTLED, *graph.ends]
        rows = graph.rows[:]
        for component in graph.cycles:
            if is_closed(rows, component):
                for state in component:
                    rows[state] = Row([NEVER], [1], 1)
        gains = {gain for row in rows for gain in row.gains or ()} - {0}
        self._whole_rows = rows
        # When every gain is the same, as for `rounds`, a sweep's number says what has been gained.
        self._tick = gains.pop() if len(gains) == 1 else None
        rows = [self._put_off(row) if row.gains else row for row in rows] + [END] * self._size
        order = components(rows, [state for one in graph.order for state in one])
        self._rows = without_cycles(rows, order)
        self._empty: Any = 0 if self._tick else None
        amounts = [self._empty] * 2 * self._size
        self._flow = Flow(amounts) if self._tick else CountedFlow(amounts, self._rows)
        self._flow.amounts[graph.root] = 1 if self._tick else {0: 1}
        self._ended: list[tuple[int, int, int, int]] = []

    def _put_off(self, row: Row) -> Row:
        edges = zip(row.targets, row.gains or (), strict=True)
        targets = [target + self._size if gain else target for target, gain in edges]
        return Row(targets, row.weights, row.total, None if self._tick else row.gains)

    def _split(self, amount: Any) -> dict[int, int]:
        if not (amount and self._tick):
            return amount or {}
        return {self.count * self._tick: amount}

    def sweep(self) -> None:
        flow, size = self._flow, self._size
        if self._tick and self.count == _MANY_SWEEPS:
            starts = {to - size for _, row in self._rows for to in row.targets if to >= size}
            self._rows = shortened(self._rows, starts)
        flow.push(self._rows)
        spend(len(self._last) / 2, "Counting the rounds")
        for end in self._last:
            for gained, weight in self._split(flow.amounts[end]).items():
                self._ended.append((end, gained, weight, flow.denominator))
        flow.amounts[:] = [*flow.amounts[size:], *[self._empty] * size]
        self.count += 1

    def endings(self) -> Endings:
        whole = absorbed(self._graph)
        denominator = lcm(whole.denominator, self._flow.denominator)
        spend(len(self._ended) * self._flow.cost(2), "Counting the rounds")
        weights: dict[int, dict[int, int]] = {end: Counter() for end in (NEVER, *self._last)}
        # Each denominator divides the next, and a short quotient is far quicker to find.
        scales, earlier = {denominator: 1}, dict.fromkeys([one[3] for one in self._ended])
        for later, then in pairwise([denominator, *reversed(earlier)]):
            scales[then] = scales[later] * (later // then)
        for end, gained, weight, then in self._ended:
            weights[end][gained] += weight * scales[then]
        amounts = [next(filter(None, self._flow.amounts), 0)] if self._tick else self._flow.amounts
        going = {gained for amount in amounts for gained in self._split(amount)}
        so_far = zip(*(unpacked(gained, self._counters) for gained in going), strict=True)
        bounds = enumerate(map(_still_possible, so_far, self._gains_ahead()))
        open_ = sum(packed(amount, counter, self._counters) for counter, amount in bounds)
        for end, split in weights.items():
            in_all = whole.amounts[end] * (denominator // whole.denominator)
            if left := in_all - sum(split.values()):
                split[open_] += left
        return Endings(weights, denominator)

    def _gains_ahead(self) -> Iterator[Sequence[Any]]:
        """For each counter, what it can still gain. A penalty before the loop is behind by now."""
        rows, going = self._whole_rows, list(compress(count(), self._flow.amounts))
        ahead = (rows[state] for component in components(rows, going) for state in component)
        gains = {0}.union(*(row.gains or () for row in ahead))
        return zip(*(unpacked(gain, self._counters) for gain in gains), strict=True)


def _still_possible(so_far: Sequence[Any], gains: Sequence[Any]) -> ValueBounds:
    if all(ends(gain)[0] >= 0 for gain in gains):
        return ValueBounds(min(ends(amount)[0] for amount in so_far), inf)
    if all(ends(gain)[1] <= 0 for gain in gains):
        return ValueBounds(-inf, max(ends(amount)[1] for amount in so_far))
    return ANY
