"""Odds from the graph of a procedure's states, with its steps taken just as they are given."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Protocol

from dicewright.errors import InexactError, LimitError, TooBigError
from dicewright.exact.bounds.intervals import ANY, ValueBounds
from dicewright.exact.procedures import counting
from dicewright.exact.procedures.best_play import BestPlay
from dicewright.exact.procedures.endings import Endings, table_of
from dicewright.exact.procedures.gains import unpacked
from dicewright.exact.procedures.graph import TOLERANCES, Explorer, Graph
from dicewright.exact.procedures.moments import Moments, moments_of
from dicewright.exact.procedures.reduction import Corrections, Query, Reduction
from dicewright.exact.procedures.refusals import blaming_the_states
from dicewright.exact.procedures.uses import UNREAD, Uses
from dicewright.exact.procedures.ways import Ways
from dicewright.exact.solver import Enough, is_bounded, reach_of, unsettled
from dicewright.exact.weights import Weights
from dicewright.language.binding.setup import Setup
from dicewright.language.nodes import Node
from dicewright.language.procedures.procedure import Procedure
from dicewright.support.budget import (
    SHORT_TRY,
    Allowance,
    attempt,
    refund,
    spare_attempt,
    steps_left,
    too_big,
)

_MOST_GRAPHS = 3
STEPS_TO_SETTLE = 300_000
_STEPS_TO_TRY = 30_000
# Explosions that are left unsettled less than once in so many rolls are rare.
_RARE = 1_000
_LITTLE = Fraction(1, 100)


class Inner(Protocol):
    """The solver of a roll that is a procedure of its own."""

    is_cut: bool

    def weights(self, place: int, nodes: Sequence[Node], enough: Enough) -> Weights: ...


class ByStates:
    def __init__(
        self, procedure: Procedure, solver_for: Callable[[Setup], Inner], methods: set[str]
    ) -> None:
        """It adds the names of the methods that it uses to `methods`."""
        self.procedure, self._solver_for, self.methods = procedure, solver_for, methods
        self._corrections = Corrections()
        self._graphs: dict[object, Graph] = {}
        self._unsettled: list[Query] = []
        self.never: tuple[Fraction, bool] | None = None
        """The chance of never ending, and whether that is exact, once a table has shown it."""
        self.is_cut = False
        """Whether endless states have been cut off, here or in a rule that this one rolls by."""
        self._untried = {at for at, one in enumerate(procedure.code) if one.may_fail}

    @cached_property
    def explorer(self) -> Explorer:
        return Explorer(self.procedure, self._solve_inner)

    def _solve_inner(self, setup: Setup, nodes: Sequence[Node], enough: Enough) -> Weights:
        table = (inner := self._solver_for(setup)).weights(0, nodes, enough)
        self.is_cut |= inner.is_cut
        if inner.is_cut and not nodes:  # No value could then show what is unsettled.
            raise too_big("endless states, in a rule that this one rolls by")
        return table

    @cached_property
    def best_play(self) -> BestPlay:
        return BestPlay(self.explorer)

    def ways(self, procedure: Procedure) -> Ways:
        """For plain enumeration of these steps, or of others that make the same choices."""
        landings = self.explorer.landings[None]
        return Ways(
            procedure, landings, self._solve_inner, lambda one: self.best_play.chosen_by(one)
        )

    def aim(self, _: Sequence[Node]) -> Fraction | None:
        """Its mean under best play."""
        self.try_unread(self.best_play.played.graph.machine.reduction.needed)
        return self.best_play.value

    def weights(self, nodes: Sequence[Node], enough: Enough | None) -> Weights:
        query = Query(tuple(map(self.explorer.readings.at_end, nodes)))
        graph, table = self._answer(query, TOLERANCES[0], enough)
        for tolerance in TOLERANCES[1:] if graph.may_settle_further else ():
            if table.whole or (enough and enough(_of_those_ended(table))):
                break
            try:
                with Allowance(steps_left() / 3) as work:
                    graph, deeper = self._answer(query, tolerance, enough)
            except TooBigError:
                break
            # With its longer numbers, an endless count may have been followed less far.
            if (left_open := unsettled(deeper)) > unsettled(table):
                break
            table = deeper
            # One endless total leaves about the tolerance open. Far less is left only where two
            # are open at once, as in a tie, which no depth settles.
            if before_dropping := graph.machine.reduction.corrections.left_open:
                left_open = min(left_open, before_dropping)
            is_tie = left_open < tolerance * TOLERANCES[1]
            if is_tie and not enough and work.spent > STEPS_TO_SETTLE:
                break
        return table

    def try_unread(self, read: Iterable[int]) -> None:
        """Raises the fault of a step that a question has left out, since no roll gets past it."""
        if unread := frozenset(self._untried.difference(read)):
            with suppress(LimitError, InexactError), spare_attempt(_STEPS_TO_TRY):
                self.explorer.explore(Query(tried=unread), Corrections(), TOLERANCES[0])
        self._untried.clear()

    def _explore(self, query: Query, tolerance: Fraction, corrections: Corrections) -> Graph:
        self.methods.add("a chain of states, taken in order")
        decide = None
        if self.procedure.plays_best:
            self.methods.add("best play, by backward induction and policy iteration")
            best, aim, decide = self.best_play.played, self.best_play.query, self.best_play.pick
            learnt = best.graph.machine.reduction.corrections
            query = query._replace(tested=query.tested + aim.tested, summed=aim.summed)
            corrections = corrections._replace(
                comes_back=corrections.comes_back | learnt.comes_back,
                uncertain=corrections.uncertain or learnt.uncertain,
            )
            tolerance = min(tolerance, best.graph.machine.tables.tolerance)
            # Best play's own graph will do, if this question needs nothing more.
            reduction = Reduction(self.explorer.readings, query._replace(for_aim=True), corrections)
            if reduction.signature(tolerance) == best.graph.signature:
                self.try_unread(best.graph.machine.reduction.needed)
                return best.as_played
            own = best.graph.machine.reduction
            played = {place: own.face_classes.get(key) for place, key in own.choices().items()}
            query = query._replace(played=played)
        graph = self.explorer.explore(query, corrections, tolerance, decide, None, self._graphs)
        self.try_unread(graph.machine.reduction.needed)
        self._graphs[graph.signature] = graph
        if len(self._graphs) > _MOST_GRAPHS:
            del self._graphs[next(iter(self._graphs))]
        self._corrections = graph.machine.reduction.corrections._replace(not_counters=frozenset())
        return graph

    def _holding(self, query: Query, tolerance: Fraction, keys: set[int]) -> Graph:
        corrections = self._corrections._replace(not_counters=frozenset(keys))
        return self._explore(query, tolerance, corrections)

    def _answer(
        self, query: Query, tolerance: Fraction, enough: Enough | None
    ) -> tuple[Graph, Weights]:
        graph = self._explore(query, tolerance, self._corrections)
        counters, endless = {*graph.machine.reduction.counters}, counting.endless_counters(graph)
        asked = Uses()
        asked.note(query.asked if counters else (), self.procedure.names)
        # What is held in the state stays exact in the throws that are cut short. That can be done
        # for a counter that has an end, and for one that is only compared with constants.
        compared = {key for key in endless if asked.get(key, UNREAD).is_finite}
        if endless and counters & asked.keys() and len(counters) > 1:
            try:
                with Allowance(steps_left() / 3):
                    graph = self._holding(query, tolerance, counters - endless | compared)
            except TooBigError:
                graph = self._holding(query, tolerance, counters - endless)
            endless = counting.endless_counters(graph)
        if not graph.ends or asked.keys().isdisjoint(graph.machine.reduction.counters):
            return graph, self._table(graph, counting.uncounted_endings(graph), query)
        if not endless:
            left = steps_left()
            try:
                return graph, self._table(graph, counting.all_endings(graph), query)
            except TooBigError:
                if left < SHORT_TRY or not counting.can_be_swept(graph, left):
                    raise
                refund(left - steps_left())
        self.methods.add(f"{'an endless' if endless else 'a long'} count, one round at a time")
        reach, kept_back = reach_of(query.asked), steps_left() / 4
        for tries, endings in enumerate(counting.ever_more_endings(graph)):
            ended = _of_those_ended(table := self._table(graph, endings, query))
            if table.whole or steps_left() < kept_back or (enough and enough(ended)):
                break
            # Further rounds would add little to what the explosions leave open.
            if unsettled(table) <= endings.unsettled * (1 + _LITTLE):
                break
            # By then, a comparison with a constant has been settled if it ever can be.
            if not enough and is_bounded(ended) and (tries > 30 or _is_past(graph, endings, reach)):
                break
        return graph, table

    def _table(self, graph: Graph, endings: Endings, query: Query) -> Weights:
        self.is_cut |= graph.is_cut
        if self.never is None or not self.never[1]:
            never, open_ = Fraction(endings.never, endings.denominator), endings.unsettled
            # Where no endless loop has been found, the rare long explosion is taken to end too.
            is_exact = not open_ or (not never and open_ * _RARE < 1)
            self.never = never, is_exact and not self.is_cut
        with blaming_the_states(graph.machine, graph.states):
            return table_of(graph, endings, query.asked)

    def moments(self, nodes: Sequence[Node]) -> Moments | None:
        """Those of the first node, given the second."""
        value, condition = map(self.explorer.readings.at_end, nodes)
        query = Query((value,), (condition,), for_mean=True)
        reduction = Reduction(self.explorer.readings, query, self._corrections)
        if not (reduction.corrections.uncertain or reduction.counters):
            return None
        if (graph := self._settled(query)) is None:
            return None
        if (value, condition) not in graph.known:
            graph.known[value, condition] = moments_of(graph, value, condition)
        found: Moments | None = graph.known[value, condition]
        return found

    def _settled(self, query: Query) -> Graph | None:
        """A graph in which no explosion leaves the next step unknown, if one is soon found."""
        graph = self._explore(query, TOLERANCES[0], self._corrections)
        may_settle = graph.may_settle_further and not (graph.is_settled or graph.is_cut)
        if may_settle and query not in self._unsettled:
            with attempt(min(STEPS_TO_SETTLE, steps_left() / 3)):
                deeper = (self._explore(query, one, self._corrections) for one in TOLERANCES[1:])
                graph = next((one for one in deeper if one.is_settled), graph)
            self._unsettled += [] if graph.is_settled else [query]
        return graph if graph.is_settled else None


def _is_past(graph: Graph, endings: Endings, reach: int) -> bool:
    """Whether every count that goes on, and goes only one way, has come so far."""
    counters = len(graph.machine.reduction.counters)
    gains = set[int]().union(*endings.weights.values())
    amounts = (one for gain in gains for one in unpacked(gain + graph.first_gain, counters))
    going = (one for one in amounts if isinstance(one, ValueBounds) and one != ANY)
    return all(max(one.low, -one.high) > reach for one in going)


def _of_those_ended(table: Weights) -> Weights:
    return table._replace(denominator=sum(table.rows.values()))
