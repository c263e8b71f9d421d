"""The entry point for a procedure's odds. It answers as the one-throw `Solver` does.

Most are worked out by their states. Where those are slow, it tries steps that come to the same but
hold fewer dice, and then plain enumeration.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from operator import is_
from threading import RLock
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from dicewright.errors import DicewrightError, TooBigError
from dicewright.exact.procedures.around_loops import around_loops, filled
from dicewright.exact.procedures.best_play import BestPlay, Listed
from dicewright.exact.procedures.by_states import STEPS_TO_SETTLE, ByStates
from dicewright.exact.procedures.early_tests import with_early_tests
from dicewright.exact.procedures.enumeration import Advice, AtChoice, Enumeration, can_be_enumerated
from dicewright.exact.procedures.gathering import gathered_at_once
from dicewright.exact.procedures.known_values import ManyRowsError
from dicewright.exact.procedures.merging import merged
from dicewright.exact.procedures.moments import Moments
from dicewright.exact.procedures.rerolling import HeldError, with_rerolls_in_throws
from dicewright.exact.procedures.running_totals import with_running_totals
from dicewright.exact.procedures.unrolling import loops_over_dice, unrolled
from dicewright.exact.solver import Enough
from dicewright.exact.weights import Weights
from dicewright.language.arithmetic import TRUE
from dicewright.language.nodes import Node
from dicewright.language.procedures.evaluation import Memo
from dicewright.language.procedures.instructions import Values
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.procedures.setups import procedure_of
from dicewright.support.budget import attempt, budget, refund, spare_attempt, steps_left

T = TypeVar("T")
Nodes = tuple[Node, ...]

# The states are given so many steps before their rewritings, and before enumeration is weighed.
_STEPS_TO_HOLD, _STEPS_TO_LOOP, _MOST_STEPS_TO_LOOP = 50_000, 400_000, 2_000_000
# A sample usually makes enumeration seem at least so many times as costly as it is.
_OVERESTIMATE = 1.15


class _Question(NamedTuple, Generic[T]):
    nodes: Nodes
    of_states: Callable[[ByStates, Sequence[Node]], T]
    of_throws: Callable[[Enumeration, Sequence[Node]], T]
    is_exact: Callable[[T], bool]
    cost: Callable[[Enumeration, Sequence[Node]], float] = Enumeration.cost


def _is_whole(table: Weights) -> bool:
    return table.whole


class ProcedureSolver:
    """The chance of never ending is in no row, so a table's rows may add up to less than 1."""

    def __init__(self, procedure: Procedure) -> None:
        procedure, self._last_sets = around_loops(merged(procedure))
        self.procedure = with_early_tests(procedure)
        self.methods: set[str] = set()
        self.is_cut = False
        """Whether endless states have been cut off, here or in a rule that this one rolls by."""
        self._inner = Memo(ProcedureSolver)
        self.states = self._by_states(self.procedure)
        self._running: dict[tuple[ByStates, Nodes], tuple[ByStates, list[Node]] | None] = {}
        self._with_fewer_rows = WeakKeyDictionary[ByStates, ByStates]()
        self._enumerations: dict[object, Enumeration | None] = {}
        self._longest = 0.0
        """The most steps that the states have taken over an answer. The next may well be alike."""
        self._never: tuple[Fraction, bool] | None = None
        self._lock = RLock()

    def _by_states(self, procedure: Procedure) -> ByStates:
        inner = self._inner
        return ByStates(procedure, lambda setup: inner[procedure_of(setup)], self.methods)

    @property
    def best_play(self) -> BestPlay:
        return self.states.best_play

    def weights(self, place: int, nodes: Sequence[Node], enough: Enough | None = None) -> Weights:
        """With an endless throw or counter, rows may hold bounds. `enough` says when to stop."""
        of_states = partial(ByStates.weights, enough=enough)
        with budget(), self._lock:
            asked = self._filled(nodes)
            return self._ask(_Question(asked, of_states, self._enumerated, _is_whole))

    def mean(self, node: Node, given: Node | None = None) -> Fraction | None:
        """A mean that needs no distribution. None if this value has none such."""
        with budget(), self._lock:
            aim = self.procedure.aim if self.procedure.plays_best and not given else None
            if aim and node == aim.node and not aim.is_chance:
                return self._ask(_Question((node,), ByStates.aim, lambda *_: None, lambda _: True))
            found = self._moments(node, given)
            return found.mean if found else None

    def variance(self, node: Node, given: Node | None = None) -> Fraction | None:
        with budget(), self._lock:
            found = self._moments(node, given)
            return found.variance if found else None

    def _moments(self, node: Node, given: Node | None) -> Moments | None:
        nodes = self._filled([node, given or TRUE])
        found = self._ask(_Question(nodes, ByStates.moments, lambda *_: None, bool))
        return None if found and found.may_never_end and not given else found

    def advice(self, place: int, values: list[Any], options: Sequence[Values]) -> Advice:
        """For a roller at a choice: what each option is worth, and the best of them."""

        def of_states(states: ByStates, _: Sequence[Node]) -> Advice:
            best = states.best_play.pick(place, values, has_readings=False)
            return states.best_play.worths(place, values, options), best

        assert self.procedure.aim
        at = AtChoice(place, values, options)
        question = _Question(
            (self.procedure.aim.node,),
            of_states,
            lambda enumeration, _: enumeration.advice(at),
            bool,
            lambda enumeration, _: enumeration.cost_of_advice(at),
        )
        with self._lock:
            return self._ask(question)

    def policy(self) -> Listed:
        def of_states(states: ByStates, _: Sequence[Node]) -> Callable[[], Listed]:
            return states.best_play.from_start.listed

        def of_throws(enumeration: Enumeration, aim: Sequence[Node]) -> Callable[[], Listed]:
            enumeration.weights(aim)
            return partial(self.best_play.listed, enumeration.choices_met())

        assert self.procedure.aim
        with budget(), self._lock:
            # The listing comes afterwards, as it is no part of what a method is thought to cost.
            return self._ask(_Question((self.procedure.aim.node,), of_states, of_throws, bool))()

    def never_ends(self) -> tuple[Fraction, bool]:
        """The chance of that, and whether it is exact. If it is not, the truth may be more."""
        if self._never is None:
            self.weights(0, [TRUE])
        return self._never or (Fraction(), True)

    def _filled(self, nodes: Sequence[Node]) -> Nodes:
        return tuple([filled(node, self._last_sets) for node in nodes])

    @cached_property
    def _rewritings(self) -> list[Callable[[Nodes], ByStates | None]]:
        """Other steps that come to the same, and may hold fewer dice."""
        procedure, found = self.procedure, list[Callable[[Nodes], ByStates | None]]()
        # Given only a short try, a loop with no set end could be cut off too soon.
        if procedure.plays_best or procedure.names.rules.has_open_loop:
            return []
        if in_throws := with_rerolls_in_throws(procedure):
            states = self._by_states(merged(in_throws))
            found.append(lambda _: states)
        if loops_over_dice(procedure) or self._gathers:
            found.append(lru_cache(1)(self._without_loops))
        return found

    def _without_loops(self, nodes: Nodes) -> ByStates | None:
        gathered = gathered_at_once(self.procedure, nodes)
        if not (found := unrolled(gathered or self.procedure, nodes) or gathered):
            return None
        return self._by_states(merged(with_rerolls_in_throws(found) or found))

    def _ask(self, question: _Question[T]) -> T:
        """If the steps as written are slow or inexact, their rewritings are tried."""
        if not self._rewritings:
            return self._as_written(question)
        with spare_attempt(_STEPS_TO_HOLD):
            if question.is_exact(answer := self._with_running_totals(self.states, question)):
                return answer
        for rewriting in self._rewritings:
            with suppress(HeldError), spare_attempt(steps_left()):
                if states := rewriting(question.nodes):
                    return self._with_running_totals(states, question)
        try:
            return self._as_written(question)
        except TooBigError as error:
            costly = error.message  # The error itself would keep the states in memory.
        # Only a few steps could be spared above, and now all that are left can.
        for rewriting in self._rewritings:
            with suppress(HeldError):
                if states := rewriting(question.nodes):
                    return self._with_running_totals(states, question)
        raise TooBigError(costly)

    def _as_written(self, question: _Question[T]) -> T:
        """What the states will cost is not known, so they get a part of what enumeration would."""
        if enumeration := self._enumeration(question.nodes):
            is_slow = enumeration.name in self.methods
            first = _STEPS_TO_HOLD if is_slow else max(_STEPS_TO_LOOP, 3 * self._longest)
            if found := self._uncut(question, first):
                return found[0]
            left, cost = steps_left(), question.cost(enumeration, question.nodes)
            refund(left - steps_left())
            if cost < _OVERESTIMATE * steps_left():
                again = 0 if is_slow else min(cost / 3, _MOST_STEPS_TO_LOOP)
                if again > max(first, _STEPS_TO_LOOP) and (found := self._uncut(question, again)):
                    return found[0]
                with attempt(min(2 * cost + _STEPS_TO_LOOP, steps_left())):
                    answer = question.of_throws(enumeration, question.nodes)
                    self.methods.add(enumeration.name)
                    return answer
        return self._with_running_totals(self.states, question)

    def _enumeration(self, nodes: Nodes) -> Enumeration | None:
        """What one question has listed and read serves the next that has the same steps."""
        own, aim = self.procedure, self.procedure.aim
        read = (*nodes, aim.node) if aim else nodes
        procedure = (gathered_at_once(own, read) if self._gathers else None) or own
        # A question may also ask something new of a roll within it.
        key = tuple(own.names.asks), *map(is_, procedure.code, own.code)
        if key not in self._enumerations:
            self._enumerations[key] = self._enumeration_of(procedure)
        return self._enumerations[key]

    @cached_property
    def _gathers(self) -> bool:
        return gathered_at_once(self.procedure, ()) is not None

    def _enumeration_of(self, procedure: Procedure) -> Enumeration | None:
        if not can_be_enumerated(procedure):
            return None
        ways, program = self.states.ways(procedure), procedure.own_dice().setup.program
        usual = self._filled([*program.tallies.values(), program.outcome])
        return Enumeration(procedure, ways, usual if procedure is self.procedure else ())

    def _enumerated(self, enumeration: Enumeration, nodes: Sequence[Node]) -> Weights:
        table = enumeration.weights(nodes)
        self.states.try_unread(enumeration.places_read(nodes))
        self._never = Fraction(), True
        return table

    def _uncut(self, question: _Question[T], steps: float) -> list[T]:
        """The answer, if it is soon had. In few steps, a long loop can pass for an endless one."""
        before, left = (self.is_cut, self._never), steps_left()
        with attempt(min(steps, left)):
            answer = self._with_running_totals(self.states, question)
            if self.is_cut == before[0] and (answer is None or question.is_exact(answer)):
                return [answer]
            self.states, self._running = self._by_states(self.procedure), {}
        self.is_cut, self._never = before
        refund(left - steps_left())
        return []

    def _with_running_totals(self, states: ByStates, question: _Question[T]) -> T:
        """Asks of steps that do the nodes' arithmetic as they go, if that helps."""
        nodes = question.nodes
        if (states, nodes) not in self._running:
            found = with_running_totals(states.explorer.readings, nodes)
            self._running = {key: one for key, one in self._running.items() if key[1] == nodes}
            self._running[states, nodes] = found and (self._by_states(merged(found[0])), found[1])
        if not (running := self._running[states, nodes]):
            return self._answer(question, states, nodes)
        try:
            answer = self._answer(question, *running)
        except TooBigError:
            raise
        except DicewrightError:  # Only the steps as written can tell whether this fault counts.
            return self._answer(question, states, nodes)
        if not question.is_exact(answer):  # An endless count may be settled only when by itself.
            with attempt(min(STEPS_TO_SETTLE, steps_left() / 3)):
                if question.is_exact(as_written := self._answer(question, states, nodes)):
                    return as_written
        return answer

    def _answer(self, question: _Question[T], written: ByStates, nodes: Sequence[Node]) -> T:
        """Once a table has proved long, steps that have shorter ones stand for those `written`."""
        left, states = steps_left(), self._with_fewer_rows.get(written, written)
        try:
            answer = question.of_states(states, nodes)
        except ManyRowsError as error:
            self._with_fewer_rows[written] = self._by_states(error.procedure)
            return self._answer(question, written, nodes)
        except TooBigError:
            self._with_fewer_rows.pop(written, None)
            raise
        self._longest = max(self._longest, left - steps_left())
        self.is_cut |= states.is_cut
        if not (self._never and self._never[1]):
            self._never = states.never or self._never
        return answer
