"""The choices that serve a procedure's aim best, and what each option is worth."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, product
from typing import Any, NamedTuple

from dicewright.errors import InexactError, TooBigError
from dicewright.exact.bounds.intervals import is_sure
from dicewright.exact.procedures.chain import Row, components, may_never_end, only_edge
from dicewright.exact.procedures.dead_ends import without_dead_ends, without_risks
from dicewright.exact.procedures.gains import unpacked
from dicewright.exact.procedures.graph import TOLERANCES, Explorer, Graph, Start
from dicewright.exact.procedures.landings import Landings
from dicewright.exact.procedures.machine import Machine
from dicewright.exact.procedures.reduction import Corrections, Query, Reduction
from dicewright.exact.procedures.shortcuts.keeping import Keeping
from dicewright.exact.procedures.states import TooWideError
from dicewright.exact.procedures.worth import Worth
from dicewright.language.nodes import Column, Sum
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.evaluation import Memo
from dicewright.language.procedures.instructions import Values
from dicewright.language.procedures.throwables import placed_at
from dicewright.support.budget import budget, spend

_NO_SAMPLE = " A sample cannot find best play either, so write a fixed policy and sample that."


class Listed(NamedTuple):
    """Best play in the situations that it can come to, but for those with only one option."""

    machine: Machine
    taken: dict[int, dict[Values, Values]]
    """By place, the option that is taken, given the values that the machine holds there."""

    def add(self, place: int, values: Sequence[Any], option: Values) -> None:
        held = tuple([values[key] for key, _ in self.machine.states.held[place]])
        self.taken.setdefault(place, {})[held] = option


@dataclass
class Solved:
    """Best play from one state on. `worth` is that of the aim, or of its negative if it is low."""

    graph: Graph
    worth: Worth
    reward: Memo
    has_every_choice: bool
    stuck: set[int]
    """The states that cannot end; or if the aim is a mean, that are not sure to."""

    def state(self, place: int, values: Sequence[Any], has_readings: bool) -> int | None:
        machine = self.graph.machine
        with suppress(TooWideError):
            state, _ = machine.arrive(place, machine.entered(place, values, has_readings))
            return self.graph.numbers.get(state)
        return None

    def option(self, state: int) -> Values:
        found: Values = self.graph.rows[state].weights[self.worth.picks[state]]
        return found

    @cached_property
    def as_played(self) -> Graph:
        """The graph in which each choice has only its best edge."""
        rows = self.graph.rows[:]
        for state, pick in self.worth.picks.items():
            rows[state] = only_edge(rows[state], pick)
        spend(len(self.worth.picks), "Following the best play")
        return replace(self.graph, rows=rows, order=components(rows, [self.graph.root]), known={})

    def listed(self) -> Listed:
        graph, found = self.graph, Listed(self.graph.machine, {})
        for state in sorted(self.worth.picks.keys() & chain.from_iterable(self.as_played.order)):
            if len(graph.rows[state].targets) > 1:
                found.add(graph.place_of(state), graph.values_of(state), self.option(state))
        return found


def _as_held(machine: Machine, place: int, option: Values) -> Values:
    landings = machine.tables.landings_of(machine.reduction.readings.code[place].writes[0])
    return tuple([landings.as_landed(one) if type(one) is tuple else one for one in option])


@contextmanager
def _not_by_sampling() -> Iterator[None]:
    try:
        yield
    except TooBigError as error:
        if error.can_be_sampled:
            error.message += _NO_SAMPLE
            error.can_be_sampled = False
        raise


class BestPlay:
    def __init__(self, explorer: Explorer) -> None:
        assert explorer.procedure.aim
        self._explorer, self._procedure = explorer, explorer.procedure
        self._aim = explorer.procedure.aim
        self._sign = self._aim.sign
        self._node = node = explorer.readings.at_end(self._aim.node)
        terms = node.terms if isinstance(node, Sum) else ((1, node),)
        self._summed = {term.key: times for times, term in terms if isinstance(term, Column)}
        tested = tuple(term for _, term in terms if not isinstance(term, Column))
        self.query = Query((), tested, frozenset(self._summed), for_aim=True)
        self._solved: list[Solved] = []

    @cached_property
    def played(self) -> Solved:
        """From the start. It may have no state for some of the choices."""
        return self._solve(None, only_as_played=True)

    @cached_property
    def from_start(self) -> Solved:
        return self.played if self.played.has_every_choice else self._solve(None)

    def chosen_by(self, choice: do.Choose) -> Landings | None:
        """If a choice's dice are known only by classes of faces, how they land in those."""
        return self._by_classes.get(choice)

    @cached_property
    def _by_classes(self) -> dict[do.Instruction, Landings]:
        reduction = Reduction(self._explorer.readings, self.query, Corrections())
        classes = {at: reduction.face_classes.get(key) for at, key in reduction.choices().items()}
        landings = self._explorer.landings
        return {self._procedure.code[at]: landings[one] for at, one in classes.items() if one}

    @property
    def value(self) -> Fraction:
        """The aim's mean under best play."""
        graph, worth = self.played.graph, self.played.worth
        return self._sign * Fraction(worth.of(graph.root) + self.played.reward[graph.first_gain])

    def listed(self, taken: Iterable[tuple[int, list[Any], Values]]) -> Listed:
        """Of best play that another method has found: each place, its values and its option."""
        keys = range(len(self._procedure.names.variables))
        # With no search of the states, it is not known that any value stays beyond a limit.
        unlimited = Corrections(frozenset(product(keys, ["low", "high"])))
        reduction = Reduction(self._explorer.readings, self.query, unlimited)
        found = Listed(machine := self._explorer.machine(reduction, TOLERANCES[0]), {})
        for place, values, option in taken:
            spend(10, "Listing the best play")
            if place in reduction.needed:
                found.add(place, machine.entered(place, values), _as_held(machine, place, option))
        return found

    def _solve(self, start: Start | None, only_as_played: bool = False) -> Solved:
        uncertain = start is not None and not is_sure(start[1])
        corrections = Corrections(uncertain=uncertain)
        query = self.query._replace(only_as_played=only_as_played)
        with budget(), _not_by_sampling():
            for tolerance in TOLERANCES:
                graph = self._explorer.explore(query, corrections, tolerance, None, start)
                corrections = graph.machine.reduction.corrections
                if graph.is_settled:
                    break
            rows = graph.rows
            keeping = {state for state, row in enumerate(rows) if type(row.weights) is Keeping}
            endless = may_never_end(rows, graph.order)
            if keeping and (endless or not all(map(keeping.isdisjoint, graph.cycles))):
                return self._solve(start)
            with placed_at(self._aim.rule.value):
                pruned = without_dead_ends if self._aim.is_chance else without_risks
                stuck = pruned(rows, graph.order) if endless else set()
                solved = Solved(graph, *self._evaluate(graph, stuck), not keeping, stuck)
        if not keeping:
            self._solved[:] = [solved, *self._solved[:3]]
        return solved

    def _evaluate(self, graph: Graph, stuck: set[int]) -> tuple[Worth, Memo]:
        machine, counters = graph.machine, graph.machine.reduction.counters
        aim = machine.evaluator.function(self._node, self._aim.rule.value)

        def exactly(value: Any) -> int:
            if not isinstance(value, int):
                raise InexactError(
                    "Best play cannot be proved, since exploding dice leave the aim without end. "
                    'Cap them where they are thrown, as in "min(d6!, 30)".'
                )
            return self._sign * value

        def reward(gain: int) -> int:
            amounts = zip(counters, unpacked(gain, len(counters)), strict=True)
            return exactly(sum(self._summed[key] * amount for key, amount in amounts))

        exactly(0 if graph.is_settled else None)
        ends = {end: exactly(aim(graph.values_of(end))) for end in graph.ends}
        rewards = Memo(reward)

        def gained(row: Row) -> Iterator[int]:
            return map(rewards.__getitem__, row.gains or ())

        if graph.root in stuck and not self._aim.is_chance:
            raise self._aim.rule.value.error("It has no mean, since the steps may never end.")
        return Worth(graph, ends, gained, rewards[1], stuck), rewards

    def _find(self, place: int, values: Sequence[Any], has_readings: bool) -> tuple[Solved, int]:
        for solved in (self.from_start, *self._solved) if has_readings else self._solved:
            if (state := solved.state(place, values, has_readings)) is not None:
                return solved, state
        solved = self._solve((place, values, has_readings))
        return solved, solved.graph.root

    def pick(self, place: int, values: list[Any], has_readings: bool = True) -> Values:
        """The best option at a choice. Where the aim does not care, that is the first."""
        solved, state = self._find(place, values, has_readings)
        choice, machine = self._procedure.code[place], solved.graph.machine
        assert isinstance(choice, do.Choose)
        needed = place in machine.reduction.needed
        landings = machine.tables.landings_of(choice.writes[0])
        if needed and landings.classes is None:
            return solved.option(state)
        inputs = (machine.inputs if has_readings else self._procedure.inputs)[place](values)
        if not needed:
            return choice.options(self._procedure.hands, inputs)[0]
        return landings.real_options(inputs[0], [solved.option(state)])[0]

    def worths(
        self, place: int, values: list[Any], options: Sequence[Values]
    ) -> list[Fraction | None]:
        """For a roller: the aim's mean after each option, with best play from there on.

        An option that may never end has no mean.
        """
        solved, _ = self._find(place, values, False)
        machine, numbers = solved.graph.machine, solved.graph.numbers
        entered, write, found = machine.entered(place, values), machine.writer(place), []
        for option in options:
            held = _as_held(machine, place, option)
            state, gain = machine.arrive(write(own := entered[:], held), own)
            worth = self._sign * (solved.worth.of(number := numbers[state]) + solved.reward[gain])
            found.append(None if number in solved.stuck and not self._aim.is_chance else worth)
        return found
