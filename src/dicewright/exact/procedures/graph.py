"""Following a procedure through every state that it can reach, to make a graph of them.

An edge is one row of a state's table, followed through the instructions to the next state.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import count, islice
from typing import Any

from dicewright.errors import LimitError
from dicewright.exact.bounds.intervals import is_sure
from dicewright.exact.procedures.chain import END, NEVER, UNSETTLED, Row, components, cycles_among
from dicewright.exact.procedures.landings import Landings
from dicewright.exact.procedures.machine import Decide, Machine
from dicewright.exact.procedures.readings import Readings
from dicewright.exact.procedures.reduction import Corrections, Query, Reduction, ReductionError
from dicewright.exact.procedures.refusals import blaming_the_states, refuse_if_hopeless, too_many
from dicewright.exact.procedures.states import FIELD, BetweenBoundsError, TooWideError
from dicewright.exact.procedures.tails import is_running_away, likely_rows
from dicewright.exact.procedures.throws import SolveInner, Throws
from dicewright.exact.procedures.transitions import NEVER_STATE, UNSETTLED_STATE, Transitions
from dicewright.exact.procedures.uncertain import UnsettledError
from dicewright.language.procedures.evaluation import Memo
from dicewright.language.procedures.procedure import Procedure
from dicewright.support.budget import spare_attempt, spend, steps_left

TOLERANCES = tuple(Fraction(1, 10**digits) for digits in (8, 16, 32, 64))
"""How much of an endless throw's chance is left uncertain, in each try at an answer."""

Start = tuple[int, Sequence[Any], bool]
"""A place, the values there, and whether those include the readings."""

MAX_STATES = 600_000
# The rest of the budget is kept for solving the graph.
_SHARE_OF_BUDGET = 0.7
_STEPS_BEFORE_CUTTING = 250_000
_STEPS_WITH_BOUNDS, _STATES_WITH_BOUNDS = 100_000, 300


@dataclass
class Graph:
    """States are numbered as they are found, after the two that stand for no state."""

    machine: Machine
    numbers: dict[int, int]
    states: list[int]
    rows: list[Row]
    ends: list[int]
    root: int
    first_gain: int
    order: list[list[int]]
    """The components that the root leads to, each after all that it leads to."""
    is_cut: bool = False
    """Whether unlikely states were left unsettled, which may never come to an end."""
    known: dict[object, Any] = field(default_factory=dict)
    """What has been worked out from it, for the next question that has the same graph."""

    def values_of(self, state: int) -> list[Any]:
        return self.machine.states.values_of(self.states[state])

    def place_of(self, state: int) -> int:
        return self.states[state] & FIELD

    @property
    def signature(self) -> object:
        return self.machine.reduction.signature(self.machine.tables.tolerance)

    @property
    def cycles(self) -> list[list[int]]:
        return cycles_among(self.rows, self.order)

    @property
    def may_settle_further(self) -> bool:
        """Whether a smaller tolerance could leave less open."""
        machine = self.machine
        return machine.reduction.corrections.uncertain and not machine.tables.has_unfollowed

    @property
    def is_settled(self) -> bool:
        uncertain = self.machine.reduction.corrections.uncertain
        return not (self.is_cut or (uncertain and [UNSETTLED] in self.order))


class _Search:
    """`numbers` gives each new state the next number, with no call."""

    def __init__(self, machine: Machine) -> None:
        self._machine, self._at_first, self._look_ahead_at = machine, steps_left(), 12_000
        self._work = self._all_work = 0.0
        self._left_open = Fraction()
        known = {NEVER_STATE: NEVER, UNSETTLED_STATE: UNSETTLED}
        self.numbers = defaultdict(count(len(known)).__next__, known)

    def _spend(self, steps: float) -> None:
        self._work += steps
        if (steps := self._work) < 1_000:
            return
        self._work, self._all_work = 0, self._all_work + steps
        is_long = self._all_work > _STEPS_WITH_BOUNDS and len(self.numbers) > _STATES_WITH_BOUNDS
        if self._left_open and is_long:
            corrections = self._machine.reduction.corrections
            raise ReductionError(corrections._replace(bounds="dropped", left_open=self._left_open))
        used = (self._at_first - steps_left() + steps) / (self._at_first * _SHARE_OF_BUDGET or 1)
        if used > 1 or (found := len(self.numbers)) > MAX_STATES:
            raise too_many(self._machine, self.numbers)
        if found > self._look_ahead_at:
            refuse_if_hopeless(self._machine, self.numbers, min(MAX_STATES, found / used))
            self._look_ahead_at *= 2
        spend(steps, "Following the steps")

    def graph_from(self, place: int, values: list[Any]) -> Graph:
        machine, numbers, rows = self._machine, self.numbers, [END, END]
        states = list(numbers)
        try:
            first, first_gain = machine.arrive(place, values)
        except UnsettledError:
            first, first_gain = UNSETTLED_STATE, 0
        root = numbers[first]
        try:
            with blaming_the_states(machine, numbers):
                likely = self._follow(states, rows, root)
        except LimitError:
            if not (likely := self._likely(rows, root)):
                raise
        if likely:
            rows, states = likely, list(islice(numbers, len(likely)))
        ends = [number for number, row in enumerate(rows) if row is END][2:]
        order = components(rows, range(len(rows) - 1, root - 1, -1))
        numbers.default_factory = None
        # Hands that were not followed could be the very ones that keep a loop going for ever.
        rules = machine.reduction.readings.names.rules
        may_go_on = machine.tables.has_unfollowed and rules.has_open_loop
        is_cut = bool(likely) or may_go_on
        return Graph(machine, numbers, states, rows, ends, root, first_gain, order, is_cut)

    def _follow(self, states: list[int], rows: list[Row], root: int) -> list[Row] | None:
        """Lists every state and its row. If they seem endless, it gives the likely rows instead."""
        machine, numbers, end, work = self._machine, self.numbers, self._machine.end, 0
        transitions_at = Memo(lambda at: Transitions(machine, at, self._spend).of)
        follows_bounds, is_in_vain = machine.reduction.corrections.follows_bounds, False
        query = machine.reduction.query
        cut_from: float = _STEPS_BEFORE_CUTTING
        while new := len(numbers) - len(states):
            states += reversed(list(islice(reversed(numbers), new)))
            if (spent := self._at_first - steps_left()) > cut_from:
                cut_from = 3 * spent
                if likely := self._likely(rows[: len(rows) // 2], root):
                    return likely
            for state in states[-new:]:
                if state & FIELD == end:
                    rows.append(END)
                    continue
                if is_in_vain:
                    rows.append(Row([UNSETTLED], [1], 1))
                    continue
                edges, weights, total, gains = transitions_at[state & FIELD](state)
                targets = [numbers[(state & kept) + more] for kept, more, _ in edges]
                if len(targets) == 1 and gains:
                    targets *= len(gains)
                rows.append(Row(targets, weights, total, gains))
                if follows_bounds and UNSETTLED in targets:
                    # An exact mean, and best play, allow nothing to be left open.
                    is_in_vain = query.for_mean or query.for_aim
                    if total and not is_in_vain:
                        self._left_open = max(self._left_open, self._open_share(state, rows[-1]))
                if (work := work + 10 + len(edges)) > 5_000:
                    self._spend(0.3 * work)
                    work = 0
        spend(self._work + 0.3 * work, "Following the steps")
        return None

    def _open_share(self, state: int, row: Row) -> Fraction:
        """What a row leaves unsettled. Only a tail leads to a state that holds bounds."""
        edges, machine = zip(row.targets, row.weights, strict=True), self._machine
        share = Fraction(sum(weight for to, weight in edges if to == UNSETTLED), row.total)
        is_rare = not is_sure(machine.states.values_of(state))
        return share * machine.tables.tolerance if is_rare else share

    def _likely(self, rows: list[Row], root: int) -> list[Row] | None:
        machine, reduction = self._machine, self._machine.reduction
        # Best play is proved, and so needs every state. A search for faults needs no chances.
        query, rules = reduction.query, reduction.readings.names.rules
        may_cut = rules.has_open_loop and not (query.for_aim or query.tried)
        if may_cut and is_running_away(machine, states := list(self.numbers)):
            with spare_attempt(max(_STEPS_BEFORE_CUTTING, (self._at_first - steps_left()) / 2)):
                return likely_rows(machine, rows, states, root)
        return None


class Explorer:
    def __init__(self, procedure: Procedure, solve_inner: SolveInner) -> None:
        self.procedure, self.readings = procedure, Readings(procedure)
        self.landings = Memo(partial(Landings, procedure.hands))
        self._throws = Throws(solve_inner)

    def machine(
        self, reduction: Reduction, tolerance: Fraction, decide: Decide | None = None
    ) -> Machine:
        return Machine(reduction, self.landings, self._throws, tolerance, decide)

    def explore(
        self,
        query: Query,
        corrections: Corrections,
        tolerance: Fraction,
        decide: Decide | None = None,
        start: Start | None = None,
        known: Mapping[object, Graph] | None = None,
    ) -> Graph:
        """Where following the steps shows the reduction to be wrong, it is made again."""
        place, values, has_readings = start or (0, self.procedure.first_values(), False)
        # Another question, or another tolerance, may settle what the last could not.
        if corrections.bounds == "dropped":
            corrections = corrections._replace(bounds="held", left_open=Fraction())
        while True:
            reduction = Reduction(self.readings, query, corrections)
            if known and (graph := known.get(reduction.signature(tolerance))):
                return graph
            machine = self.machine(reduction, tolerance, decide)
            try:
                entered = machine.entered(place, values, has_readings)
                return _Search(machine).graph_from(place, entered)
            except ReductionError as error:
                corrections = error.corrections
            except TooWideError as error:
                if isinstance(error, BetweenBoundsError):
                    corrections = corrections._replace(bounds="held")
                else:
                    corrections = corrections._replace(wide=True)
