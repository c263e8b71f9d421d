"""Where each row of a state's table leads, worked out once for all the states that go the same way.

In Risk, 20 armies against 17 lose and win just as 9 against 12 do. So a *transition* is kept as
what it adds to the state, under only the values that decide it. A number that is far from its
limits does not decide it, and nor does a value that is just carried along.
"""

from collections.abc import Callable, Iterable
from itertools import compress
from math import inf
from typing import Any, NamedTuple, cast

from dicewright.errors import TooBigError
from dicewright.exact.bounds.intervals import ValueBounds
from dicewright.exact.procedures.explosions import UNFOLLOWED
from dicewright.exact.procedures.known_values import ManyRowsError, with_known_values
from dicewright.exact.procedures.machine import GAIN, Machine
from dicewright.exact.procedures.rows import Table
from dicewright.exact.procedures.shortcuts.common import ShortCut, only_counted
from dicewright.exact.procedures.shortcuts.hits import by_hits
from dicewright.exact.procedures.shortcuts.keeping import by_scores
from dicewright.exact.procedures.shortcuts.thinning import thinned
from dicewright.exact.procedures.states import BetweenBoundsError, Field
from dicewright.exact.procedures.uncertain import UnsettledError
from dicewright.exact.procedures.uses import UNREAD, WHOLE, Uses
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.instructions import Values
from dicewright.support.budget import SHORT_TRY, paced, steps_left

Edge = tuple[int, int, int]
"""The bits of the state that are kept, what is added to those, and what the counters gain."""

NEVER_STATE, UNSETTLED_STATE = -1, -2
_NEVER, _UNSETTLED, _NOT_ALLOWED = (0, NEVER_STATE, 0), (0, UNSETTLED_STATE, 0), (0, -3, 0)

_MOST_KEPT = 300_000
_MANY_ROWS = 10_000
# Once so many rows of long tables have been followed, it is worth starting again with shorter ones.
_LONG_TABLE, _ROWS_BEFORE_REWRITING = 100, 10_000
# A table is quick to make if it takes no more than these.
_STEPS_A_TABLE, _STEPS_A_ROW = 500, 5
# With larger steps, a long run of them could overflow a field unseen.
_LONGEST_STEP = 2**15


class Transition(NamedTuple):
    """Where only the gains differ, one edge stands for all."""

    edges: list[Edge]
    weights: Any
    total: int
    gains: list[int] | None


class _Cases:
    """States of one place are one *case* if the steps that follow cannot tell them apart.

    A number counts as the same beyond its limits, once the longest step that it has been seen to
    take could not bring it back to them.
    """

    def __init__(self, held: list[tuple[int, Field]], uses: Uses, added: set[int]) -> None:
        self._deciding = sum([field.mask for key, field in held if key in uses])
        self._numbers = [
            (key, field, limits)
            for key, field in held
            if field.is_number and (limits := uses.get(key, WHOLE)) != WHOLE and limits.period == 1
        ]
        self.steps = {key: 0 for key, _, _ in self._numbers if key in added}
        self.allow_for_steps()

    def allow_for_steps(self) -> None:
        self._windows: list[tuple[int, int, int]] = []
        for key, field, limits in self._numbers:
            low, high = (-inf, -inf) if limits == UNREAD else limits[:2]
            if (step := self.steps.get(key, 0)) < _LONGEST_STEP:
                ends = field.nearest(low - step), field.nearest(high + step)
                self._windows.append((field.mask, *ends))

    def of(self, state: int) -> int:
        case = state & self._deciding
        for mask, low, high in self._windows:
            if (bits := state & mask) > high:
                case -= bits - high
            elif bits < low:
                case += low - bits
        return case


class Transitions:
    """Those from one place, by case. Cases that differ only in their tables share their edges."""

    def __init__(self, machine: Machine, place: int, spend: Callable[[float], None]) -> None:
        self._machine, self._spend, reduction = machine, spend, machine.reduction
        self._instruction, self._pause = reduction.readings.code[place], machine.pauses.get(place)
        last, self._table_of, more = (
            thinned(machine, place)
            or by_hits(machine, place)
            or by_scores(machine, place)
            or ShortCut(place, machine.table_finder(place))
        )
        self._first = place if self._pause else machine.next[last + 1]
        self._written = [] if self._pause else machine.tables.written(last)
        self._gain = only_counted(machine, last, self._written)
        uses, added = machine.uses_from(self._first, bool(self._pause))
        for key in self._written:
            uses.pop(key, None)
        held = machine.states.held[place]
        self._after_table = sum([field.mask for key, field in held if key in uses])
        self._kept = ~sum([field.mask for key, field in held if key in self._written])
        uses.widen(reduction.uses_at(place))
        uses.widen(more)
        self._cases = _Cases(held, uses, added)
        self._transitions: dict[int, Transition] = {}
        self._edges: dict[int, dict[Values, Edge]] = {}
        self._size, self._has_stepped_further = 0, False
        self._place, self._long_rows_left = place, _ROWS_BEFORE_REWRITING

    def of(self, state: int) -> Transition:
        if transition := self._transitions.get(case := self._cases.of(state)):
            return transition
        start = self._machine.states.values_of(state)
        try:
            table = self._table(start)
        except UnsettledError:
            return Transition([_UNSETTLED], [1], 1, None)
        self._size += 5 + len(table.rows)
        if self._size > _MOST_KEPT:
            self._size, self._transitions, self._edges = 0, {}, {}
        before = len(known := self._edges.pop(case & self._after_table, {}))
        rows: Iterable[Values] = [(0,)] if self._gain else table.rows
        if len(table.rows) > _MANY_ROWS and not self._gain:
            rows = paced(table.rows, "ways that one throw can go")
        edges = [known.get(row) or self._edge(state, start, row, known) for row in rows]
        cost = 5 if self._machine.reduction.corrections.follows_bounds else 3
        self._spend(6 + len(table.rows) / 3 + cost * (len(known) - before))
        if self._has_stepped_further:
            self._cases.allow_for_steps()
            case, self._has_stepped_further = self._cases.of(state), False
        self._edges[case & self._after_table] = known
        transition = self._transitions[case] = self._transition(table, edges)
        return transition

    def _table(self, values: list[Any]) -> Table:
        """Shorter tables are made once for each known value, so they must be quick to make."""
        if self._long_rows_left <= 0 or self._gain:
            return self._table_of(values)
        left = steps_left()
        try:
            table = self._table_of(values)
        except TooBigError:
            if left > SHORT_TRY:
                self._ask_for_fewer_rows()
            raise
        if (size := len(table.rows)) >= _LONG_TABLE:
            is_quick = left - steps_left() < _STEPS_A_TABLE + _STEPS_A_ROW * size
            self._long_rows_left = self._long_rows_left - size if is_quick else 0
            if is_quick and self._long_rows_left <= 0:
                self._ask_for_fewer_rows()
        return table

    def _ask_for_fewer_rows(self) -> None:
        reduction, place = self._machine.reduction, self._place
        if not reduction.query.tried and (
            found := with_known_values(reduction.readings, place, reduction.live[place + 1])
        ):
            raise ManyRowsError(found)

    def _transition(self, table: Table, edges: list[Edge]) -> Transition:
        rows, weights, total = table
        if self._gain:
            [(kept, more, gain)] = edges
            gains = [gain + self._gain * score for (score,) in rows]
            if not total or total == sum(weights):
                return Transition(edges, weights, total, gains)
            edges = [(kept, more, gain) for gain in gains]
        if total and ((lost := total - sum(weights)) or len(set(edges)) < len(edges)):
            merged = {_NEVER: lost} if lost else {}
            for edge, weight in zip(edges, weights, strict=True):
                merged[edge] = merged.get(edge, 0) + weight
            edges, weights = list(merged), list(merged.values())
        elif not total and _NOT_ALLOWED in edges:
            allowed = [edge is not _NOT_ALLOWED for edge in edges]
            edges, weights = [*compress(edges, allowed)], [*compress(weights, allowed)]
            if not edges:
                raise cast(do.Choose, self._instruction).no_options()
        gains = [gain for _, _, gain in edges] if self._machine.reduction.counters else []
        return Transition(edges, weights, total, gains if any(gains) else None)

    def _edge(self, state: int, start: list[Any], row: Values, known: dict[Values, Edge]) -> Edge:
        if row is UNFOLLOWED:
            return _UNSETTLED
        values, steps, states = start[:], self._machine.steps, self._machine.states
        for key, value in zip(self._written, row):  # noqa: B905 - `strict` is slow
            values[key] = value
        try:
            at = self._pause(values) if self._pause else self._first
            while step := steps[at]:
                at = step(values)
        except UnsettledError:
            edge = _UNSETTLED
        except do.NotAllowedError:
            edge = _NOT_ALLOWED
        else:
            kept = states.masks[at] & self._kept
            edge = kept, self._machine.packed(at, values) - (state & kept), values[GAIN]
        for key, longest in self._cases.steps.items():
            if isinstance(values[key], ValueBounds):
                raise BetweenBoundsError
            if (taken := abs(values[key] - start[key])) > longest:
                self._cases.steps[key], self._has_stepped_further = taken, True
        known[row] = edge
        return edge
