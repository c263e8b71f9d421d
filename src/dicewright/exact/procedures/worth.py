"""What each state of a chain is worth, working back from its ends, with the best choices made.

Outside cycles this is backward induction. Within one it is policy iteration, in exact arithmetic:
it starts from choices that lead out, and changes one only for another that is strictly better.
At the end, ties go to the first option, so that the order of the states decides nothing.

Say that a d6 may be thrown once more. Throwing is worth 7/2, so the choice after a 1, 2 or 3 is
worth that, and after a 4, 5 or 6 it is worth the die. The start is worth their mean, 17/4.
"""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from math import gcd
from operator import add, mul

from dicewright.errors import DicewrightError
from dicewright.exact.procedures.chain import (
    FEW_STATES,
    Denominator,
    Equation,
    Row,
    components_within,
    eliminate,
    is_closed,
    only_edge,
)
from dicewright.exact.procedures.cycles import Cycle, Cycles
from dicewright.exact.procedures.graph import Graph
from dicewright.exact.procedures.shortcuts.keeping import Keeping
from dicewright.support.budget import spend

Rewards = Callable[[Row], Iterable[int]]
"""What each edge of a row that has gains is worth in itself."""

_OUTSIDE = -1
_ROUGH_BITS = 200
_DOING = "Working back from the end"


class Worth(Denominator):
    """`picks` has the best edge of each choice. A state that is `stuck` is worth 0.

    A row with a `Keeping` is changed to that of its best play, for which a gain is worth `unit`.
    """

    def __init__(
        self,
        graph: Graph,
        ends: Mapping[int, int],
        rewards: Rewards | None = None,
        unit: int = 0,
        stuck: Container[int] = (),
    ) -> None:
        rows, self._cycles = graph.rows, Cycles(graph.machine, graph.states, graph.order)
        super().__init__([ends.get(state, 0) for state in range(len(rows))])
        self._rows, self._rewards = rows, rewards
        self.picks: dict[int, int] = {}
        work = 0
        for component in graph.order:
            if component[0] in stuck:
                self.picks |= {
                    one: 0 for one in component if rows[one].targets and not rows[one].total
                }
                continue
            if type((row := rows[state := component[0]]).weights) is Keeping:
                gain = unit * self.denominator
                rows[state] = row = row.weights.played(row, self._edges(row), gain)
            if len(component) > FEW_STATES:
                with self._cycles.solving(component):
                    self._solve_apart(component)
            elif len(component) > 1 or state in row.targets:
                if not is_closed(rows, component):
                    self._solve_cycle(component)
            elif row.total:
                total = sum(map(mul, row.weights, self._edges(row)))
                self.amounts[state] = self._divided(total, row.total)
            elif row.targets:
                options = self._edges(row)
                self.amounts[state] = best = max(options)
                self.picks[state] = options.index(best)
            if (work := work + 12 + len(row.targets)) > 50_000:
                spend(work * self.cost(0.1), _DOING)
                work = 0

    def of(self, state: int) -> Fraction:
        return Fraction(self.amounts[state], self.denominator)

    def _edges(self, row: Row) -> list[int]:
        worths = map(self.amounts.__getitem__, row.targets)
        if row.gains and self._rewards:
            return list(map(add, worths, map(self.denominator.__mul__, self._rewards(row))))
        return list(worths)

    def _divided(self, amount: int, total: int) -> int:
        share, rest = divmod(amount, total)
        return amount * self.grow(total // gcd(total, rest)) // total if rest else share

    def _solve_apart(self, members: list[int]) -> None:
        """So that the other states' numbers grow only once, and not with every policy tried."""
        if is_closed(self._rows, members):
            return
        has_choices = not all(self._rows[state].total for state in members)
        if has_choices and (extra := self.denominator.bit_length() - _ROUGH_BITS) > _ROUGH_BITS:
            # Rounded worths soon lead to the best picks, which the exact ones need only prove.
            _Apart(self, members, extra)._solve_cycle(members)
        apart = _Apart(self, members)
        apart._solve_cycle(members)
        worths, denominator = [apart.amounts[one] for one in members], apart.denominator
        spend(len(members) * apart.cost(0.5), _DOING)
        common = gcd(more := denominator // self.denominator, *worths)
        times = self.grow_by(more // common)
        for state, worth in zip(members, worths, strict=True):
            self.amounts[state] = worth // common * times

    def _solve_cycle(self, members: list[int]) -> None:
        rows = self._rows
        choices = [state for state in members if not rows[state].total]
        if choices and choices[0] not in self.picks:
            self._lead_out(members, {state: range(len(rows[state].targets)) for state in choices})
        improved, best = True, dict[int, list[int]]()
        while improved:
            self._evaluate(members)
            spend(3 * len(choices), "Finding the best play")
            improved = False
            for state in choices:
                most = max(options := self._edges(rows[state]))
                best[state] = [edge for edge, worth in enumerate(options) if worth == most]
                if self.picks[state] not in best[state]:
                    self.picks[state], improved = best[state][0], True
        if any(self.picks[state] != edges[0] for state, edges in best.items()):
            self._lead_out(members, best)

    def _lead_out(self, members: list[int], open_: Mapping[int, Sequence[int]]) -> None:
        """Picks each choice's first `open_` edge, or the earliest by which it can then leave."""
        inside, reached = set(members), [_OUTSIDE]
        sources: dict[int, list[tuple[int, int]]] = {}
        for state in members:
            targets = self._rows[state].targets
            for edge in open_.get(state, range(len(targets))):
                way_out = targets[edge] if targets[edge] in inside else _OUTSIDE
                sources.setdefault(way_out, []).append((state, edge))
        later: list[tuple[int, int]] = []
        while reached or later:
            forced = not reached
            for state, edge in [heappop(later)[::-1]] if forced else sources.get(reached.pop(), ()):
                if state in open_ and edge != open_[state][0] and not forced:
                    heappush(later, (edge, state))
                elif state in inside:
                    inside.remove(state)
                    reached.append(state)
                    if state in open_:
                        self.picks[state] = edge

    def _evaluate(self, members: list[int]) -> None:
        """What the states of a cycle are worth with the choices that have been picked."""
        rows = {state: self._as_picked(state) for state in members}
        for state in members:
            self.amounts[state] = 0
        if len(members) <= FEW_STATES or self.picks.keys().isdisjoint(members):
            self._work_out(rows)
            return
        # Without the options that are not picked, it may fall into smaller cycles, or none.
        spend(sum([3 + len(row.targets) for row in rows.values()]) * self.cost(0.2), _DOING)
        for component in components_within(rows):
            self._work_out({state: rows[state] for state in component})

    def _work_out(self, rows: Mapping[int, Row]) -> None:
        amounts, unit = self.amounts, self.denominator
        if len(rows) > FEW_STATES:
            found = self._cycles.eliminated(rows, unit.bit_length(), lambda: self._solved(rows))
        else:
            found = self._solved(rows)
        if isinstance(found, Cycle):
            self._from_heads(found, rows)
            return
        for state in reversed(list(rows)):
            row, total = found[state]
            known = row.pop(_OUTSIDE) * (self.denominator // unit)
            later = sum(weight * amounts[target] for target, weight in row.items())
            amounts[state] = self._divided(known + later, total)

    def _as_picked(self, state: int) -> Row:
        row = self._rows[state]
        return row if row.total else only_edge(row, self.picks[state])

    def _weighted(self, row: Row) -> int:
        """Its worth times its total."""
        return sum(map(mul, row.weights, self._edges(row)))

    def _solved(self, rows: Mapping[int, Row]) -> dict[int, Equation]:
        equations = {}
        for state, row in rows.items():
            found = {_OUTSIDE: self._weighted(row)}
            for target, weight in zip(row.targets, row.weights, strict=True):
                if target in rows:
                    found[target] = found.get(target, 0) + weight
            equations[state] = found, row.total
        if not eliminate(equations):
            raise _endless_gain()
        return equations

    def _from_heads(self, cycle: Cycle, rows: Mapping[int, Row]) -> None:
        """The body is worked out twice: as if the heads were worth nothing, and then in full."""

        def work_back() -> None:
            edges = sum([3 + len(row.targets) for row in rows.values()])
            spend(edges * self.cost(0.15), _DOING)
            for state in cycle.body:
                self.amounts[state] = self._divided(self._weighted(rows[state]), rows[state].total)

        work_back()
        heads = zip(map(rows.__getitem__, cycle.heads), cycle.scales, strict=True)
        given = [self._weighted(row) * (scale // row.total) for row, scale in heads]
        if not (solved := cycle.solve(given, forwards=False)):
            raise _endless_gain()
        worths, denominator = solved
        for state in cycle.body:
            self.amounts[state] = 0
        times = self.grow_by(denominator)
        for head, worth in zip(cycle.heads, worths, strict=True):
            self.amounts[head] = worth * times
        work_back()


class _Apart(Worth):
    """One cycle of a chain, with its own copy of what the states that it leads to are worth.

    It shares the chain's `picks`, so it starts from any that an earlier pass has left there.
    """

    def __init__(self, whole: Worth, members: list[int], bits_dropped: int = 0) -> None:
        vars(self).update(vars(whole))
        near = {target for state in members for target in self._rows[state].targets}
        amounts = {state: whole.amounts[state] >> bits_dropped for state in near}
        self._first = whole.denominator >> bits_dropped, amounts

    def _evaluate(self, members: list[int]) -> None:
        self.denominator, self.amounts, self._times = self._first[0], dict(self._first[1]), {}
        super()._evaluate(members)

    def _scale(self, scale: int) -> None:
        spend(len(self.amounts) * self.cost(0.1, scale), _DOING)
        for state in self.amounts:
            self.amounts[state] *= scale


def _endless_gain() -> DicewrightError:
    return DicewrightError(
        "There is no best play: going round one loop for ever gains without limit."
    )
