"""The entry point for a procedure's odds. It answers as the one-throw `Solver` does."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from threading import RLock
from typing import Any, TypeVar

from dicewright.errors import DicewrightError, InexactError, LimitError, TooBigError
from dicewright.exact.bounds.intervals import ANY, ValueBounds
from dicewright.exact.procedures import counting
from dicewright.exact.procedures.around_loops import around_loops, filled
from dicewright.exact.procedures.best_play import BestPlay
from dicewright.exact.procedures.chain import UNSETTLED
from dicewright.exact.procedures.endings import Endings, table_of
from dicewright.exact.procedures.gains import unpacked
from dicewright.exact.procedures.gathering import gathered_at_once
from dicewright.exact.procedures.graph import TOLERANCES, Explorer, Graph
from dicewright.exact.procedures.merging import merged
from dicewright.exact.procedures.moments import Moments, moments_of
from dicewright.exact.procedures.reduction import Corrections, Query, Reduction
from dicewright.exact.procedures.refusals import blaming_the_states
from dicewright.exact.procedures.rerolling import HeldError, with_rerolls_in_throws
from dicewright.exact.procedures.running_totals import with_running_totals
from dicewright.exact.procedures.unrolling import loops_over_dice, unrolled
from dicewright.exact.procedures.uses import UNREAD, Uses
from dicewright.exact.solver import Enough, is_bounded, reach_of, unsettled
from dicewright.exact.weights import Weights
from dicewright.language.arithmetic import TRUE
from dicewright.language.binding.setup import Setup
from dicewright.language.nodes import Node
from dicewright.language.procedures.evaluation import Memo
from dicewright.language.procedures.instructions import Values
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.procedures.setups import procedure_of
from dicewright.support.budget import Allowance, attempt, budget, spare_attempt, steps_left, too_big

T = TypeVar("T")
Rewriting = Callable[[tuple[Node, ...]], "ProcedureSolver | None"]

_MOST_GRAPHS = 3
_STEPS_TO_SETTLE = 300_000
_STEPS_TO_TRY = 30_000
_STEPS_TO_HOLD = 50_000
# Explosions that are left unsettled less than once in so many rolls are rare.
_RARE = 1_000


class ProcedureSolver:
    """The chance of never ending is in no row, so a table's rows may add up to less than 1."""

    def __init__(self, procedure: Procedure, *, as_written: bool = True) -> None:
        """One that has been given running totals is not rewritten again, which would undo them."""
        procedure = merged(procedure)
        self.procedure, self._last_sets = around_loops(procedure) if as_written else (procedure, {})
        self.methods: set[str] = set()
        self._corrections = Corrections()
        self._graphs: dict[object, Graph] = {}
        self._unsettled: list[Query] = []
        self._running: dict[object, tuple[ProcedureSolver, list[Node]] | None] = {}
        self._never: tuple[Fraction, bool] | None = None
        self._is_cut = False
        """Whether endless states have been cut off, here or in a rule that this one rolls by."""
        self._untried = {at for at, one in enumerate(self.procedure.code) if one.may_fail}
        self._lock = RLock()

    @cached_property
    def explorer(self) -> Explorer:
        solvers = Memo(ProcedureSolver)

        def solve_inner(setup: Setup, nodes: Sequence[Node], enough: Enough) -> Weights:
            inner: ProcedureSolver = solvers[procedure_of(setup)]
            table = inner.weights(0, nodes, enough)
            self._is_cut |= inner._is_cut
            if inner._is_cut and not nodes:  # No value could then show what is unsettled.
                raise too_big("endless states, in a rule that this one rolls by")
            return table

        return Explorer(self.procedure, solve_inner)

    @cached_property
    def best_play(self) -> BestPlay:
        return BestPlay(self.explorer)

    def weights(self, place: int, nodes: Sequence[Node], enough: Enough | None = None) -> Weights:
        """With an endless throw or counter, rows may hold bounds. `enough` says when to stop."""
        with budget(), self._lock:
            return self._ask(
                nodes, lambda one, asked: one._weights(asked, enough), lambda table: table.whole
            )

    def _weights(self, nodes: Sequence[Node], enough: Enough | None) -> Weights:
        query = Query(tuple(map(self.explorer.readings.at_end, nodes)))
        graph, table = self._answer(query, TOLERANCES[0], enough)
        for tolerance in TOLERANCES[1:] if graph.may_settle_further else ():
            if table.whole or (enough and enough(_of_those_ended(table))):
                break
            try:
                with Allowance(steps_left() / 3) as work:
                    _, table = self._answer(query, tolerance, enough)
            except TooBigError:
                break
            # One endless total leaves about the tolerance open. Far less is left only where two
            # are open at once, as in a tie, which no depth settles.
            is_tie = unsettled(table) < tolerance * TOLERANCES[1]
            if is_tie and not enough and work.spent > _STEPS_TO_SETTLE:
                break
        return table

    def _try_unread(self, graph: Graph) -> None:
        """Raises the fault of a step that a question has left out, since no roll gets past it."""
        if unread := frozenset(self._untried - graph.machine.reduction.needed.keys()):
            with suppress(LimitError, InexactError), spare_attempt(_STEPS_TO_TRY):
                self.explorer.explore(Query(tried=unread), Corrections(), TOLERANCES[0])
        self._untried.clear()

    @cached_property
    def _rewritings(self) -> list[Rewriting]:
        """Other steps that come to the same, and may hold fewer dice."""
        procedure, found = self.procedure, list[Rewriting]()
        # Given only a short try, a loop with no set end could be cut off too soon.
        if procedure.plays_best or procedure.names.rules.has_open_loop:
            return []
        if in_throws := with_rerolls_in_throws(procedure):
            solver = ProcedureSolver(in_throws, as_written=False)
            found.append(lambda _: solver)
        if loops_over_dice(procedure) or gathered_at_once(procedure, ()):
            found.append(lru_cache(1)(partial(_without_loops, procedure)))
        return found

    def _ask(
        self,
        nodes: Sequence[Node],
        ask: "Callable[[ProcedureSolver, Sequence[Node]], T]",
        is_exact: Callable[[T], bool],
    ) -> T:
        """If the steps as written are slow or inexact, their rewritings are tried."""
        nodes = tuple([filled(node, self._last_sets) for node in nodes])
        if not self._rewritings:
            return self._with_running_totals(nodes, ask, is_exact)

        def rewritten(rewriting: Rewriting) -> T:
            if not (solver := rewriting(nodes)):
                raise HeldError
            answer = solver._with_running_totals(nodes, ask, is_exact)
            self.methods |= solver.methods
            self._learn_from(solver)
            return answer

        with spare_attempt(_STEPS_TO_HOLD):
            if is_exact(answer := self._with_running_totals(nodes, ask, is_exact)):
                return answer
        for rewriting in self._rewritings:
            with suppress(HeldError), spare_attempt(steps_left()):
                return rewritten(rewriting)
        try:
            return self._with_running_totals(nodes, ask, is_exact)
        except TooBigError as error:
            costly = error.message  # The error itself would keep the states in memory.
        # Only a few steps could be spared above, and now all that are left can.
        for rewriting in self._rewritings:
            with suppress(HeldError):
                return rewritten(rewriting)
        raise TooBigError(costly)

    def _learn_from(self, other: "ProcedureSolver") -> None:
        self._is_cut |= other._is_cut
        self._never = other._never if self._never is None else self._never

    def _with_running_totals(
        self,
        nodes: Sequence[Node],
        ask: "Callable[[ProcedureSolver, Sequence[Node]], T]",
        is_exact: Callable[[T], bool],
    ) -> T:
        """Asks a solver that does the nodes' arithmetic as it goes, if that helps; or else this."""
        if (key := tuple(nodes)) not in self._running:
            found = with_running_totals(self.explorer.readings, nodes)
            self._running = {key: found and (ProcedureSolver(found[0], as_written=False), found[1])}
        if not (running := self._running[key]):
            return ask(self, nodes)
        solver, asked = running
        solver.methods = self.methods
        try:
            answer = ask(solver, asked)
        except TooBigError:
            raise
        except DicewrightError:  # Only the steps as written can tell whether this fault counts.
            return ask(self, nodes)
        self._learn_from(solver)
        if not is_exact(answer):  # An endless count may be settled only when it is by itself.
            with attempt(min(_STEPS_TO_SETTLE, steps_left() / 3)):
                if is_exact(as_written := ask(self, nodes)):
                    return as_written
        return answer

    def advice(
        self, place: int, values: list[Any], options: Sequence[Values]
    ) -> tuple[list[Fraction | None], Values]:
        """For a roller at a choice: what each option is worth, and the best of them."""
        with self._lock:
            best = self.best_play.pick(place, values, has_readings=False)
            return self.best_play.worths(place, values, options), best

    def never_ends(self) -> tuple[Fraction, bool]:
        """The chance of that, and whether it is exact. If it is not, the truth may be more."""
        if self._never is None:
            self.weights(0, [TRUE])
        return self._never or (Fraction(), True)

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
                self._try_unread(best.graph)
                return best.as_played
            own = best.graph.machine.reduction
            played = {place: own.face_classes.get(key) for place, key in own.choices().items()}
            query = query._replace(played=played)
        graph = self.explorer.explore(query, corrections, tolerance, decide, None, self._graphs)
        self._try_unread(graph)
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
            return graph, self._table(graph, counting.all_endings(graph), query)
        self.methods.add("an endless count, one round at a time")
        reach, kept_back = reach_of(query.asked), steps_left() / 4
        for tries, endings in enumerate(counting.ever_more_endings(graph)):
            ended = _of_those_ended(table := self._table(graph, endings, query))
            if table.whole or steps_left() < kept_back or (enough and enough(ended)):
                break
            # By then, a comparison with a constant has been settled if it ever can be.
            if not enough and is_bounded(ended) and (tries > 30 or _is_past(graph, endings, reach)):
                break
        return graph, table

    def _table(self, graph: Graph, endings: Endings, query: Query) -> Weights:
        self._is_cut |= graph.is_cut
        if self._never is None or not self._never[1]:
            never, whole = endings.never, endings.denominator
            open_ = sum(endings.weights.get(UNSETTLED, {}).values())
            # Where no endless loop has been found, the rare long explosion is taken to end too.
            is_exact = not open_ or (not never and open_ * _RARE < whole)
            self._never = Fraction(never, whole), is_exact and not self._is_cut
        with blaming_the_states(graph.machine, graph.states):
            return table_of(graph, endings, query.asked)

    def mean(self, node: Node, given: Node | None = None) -> Fraction | None:
        """A mean that needs no distribution. None if this value has none such."""
        with budget(), self._lock:
            aim = self.procedure.aim if self.procedure.plays_best and not given else None
            if aim and node == aim.node and not aim.is_chance:
                self._try_unread(self.best_play.played.graph)
                return self.best_play.value
            found = self._moments(node, given)
            return found.mean if found else None

    def variance(self, node: Node, given: Node | None = None) -> Fraction | None:
        with budget(), self._lock:
            found = self._moments(node, given)
            return found.variance if found else None

    def _moments(self, node: Node, given: Node | None) -> Moments | None:
        found = self._ask([node, given or TRUE], ProcedureSolver._own_moments, bool)
        return None if found and found.may_never_end and not given else found

    def _own_moments(self, nodes: Sequence[Node]) -> Moments | None:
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
            with attempt(min(_STEPS_TO_SETTLE, steps_left() / 3)):
                deeper = (self._explore(query, one, self._corrections) for one in TOLERANCES[1:])
                graph = next((one for one in deeper if one.is_settled), graph)
            self._unsettled += [] if graph.is_settled else [query]
        return graph if graph.is_settled else None


def _without_loops(procedure: Procedure, nodes: Sequence[Node]) -> ProcedureSolver | None:
    gathered = gathered_at_once(procedure, nodes)
    if not (found := unrolled(gathered or procedure, nodes) or gathered):
        return None
    return ProcedureSolver(with_rerolls_in_throws(found) or found, as_written=False)


def _is_past(graph: Graph, endings: Endings, reach: int) -> bool:
    """Whether every count that goes on, and goes only one way, has come so far."""
    counters = len(graph.machine.reduction.counters)
    gains = set[int]().union(*endings.weights.values())
    amounts = (one for gain in gains for one in unpacked(gain + graph.first_gain, counters))
    going = (one for one in amounts if isinstance(one, ValueBounds) and one != ANY)
    return all(max(one.low, -one.high) > reach for one in going)


def _of_those_ended(table: Weights) -> Weights:
    return table._replace(denominator=sum(table.rows.values()))
