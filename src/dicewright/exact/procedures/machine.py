"""Carrying out a procedure's instructions on just the values that one question needs.

It stops at each place where dice are thrown or a choice is made. A state is such a place, with the
values that are live there. It also *pauses* at a few others, where it helps to have a state.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any

from dicewright.exact.bounds.intervals import ANY, ValueBounds, ends, is_sure
from dicewright.exact.procedures.faces import FaceClasses
from dicewright.exact.procedures.gains import packed
from dicewright.exact.procedures.in_order import Unthrown
from dicewright.exact.procedures.landings import Landings
from dicewright.exact.procedures.matching import Renaming, alike_faces
from dicewright.exact.procedures.reduction import Reduction, ReductionError
from dicewright.exact.procedures.rows import Table
from dicewright.exact.procedures.states import States
from dicewright.exact.procedures.tables import Tables
from dicewright.exact.procedures.throws import Throws
from dicewright.exact.procedures.uncertain import BoundsEvaluator, StateEvaluator, UnsettledError
from dicewright.exact.procedures.uses import WHOLE, Limits, Uses
from dicewright.language.arithmetic import MAX_NUMBER
from dicewright.language.nodes import Sum
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.evaluation import Memo, getter
from dicewright.language.procedures.instructions import Values
from dicewright.language.procedures.running import within_limits

GAIN = -1
"""The place, among the values, of what the counters have gained since the last state."""

Step = Callable[[list[Any]], int]
"""Carries out an instruction that leaves nothing to chance, and gives the next place."""
Decide = Callable[[int, list[Any]], Values]
"""The option that is taken at a place, given the values there."""


class Machine:
    """With no `decide`, each choice of best play is a state, with an edge for every option."""

    def __init__(
        self,
        reduction: Reduction,
        landings: Mapping[FaceClasses | None, Landings],
        throws: Throws,
        tolerance: Fraction,
        decide: Decide | None,
    ) -> None:
        self.reduction, self._decide, self._readings = reduction, decide, reduction.readings
        self._procedure = procedure = reduction.readings.procedure
        self._code, self.end = procedure.code, len(procedure.code)
        # A table may be made from values between bounds, even if no state is to hold them.
        evaluator = BoundsEvaluator if reduction.corrections.uncertain else StateEvaluator
        self.evaluator = for_tables = evaluator(reduction.readings)
        if reduction.corrections.bounds == "dropped":
            self.evaluator = StateEvaluator(reduction.readings)
        self.tables = Tables(reduction, for_tables, landings, throws, tolerance)
        self.inputs = Memo(self._inputs)
        self._stops = {self.end, *filter(self._is_stop, reduction.needed)}
        self.next = [self.end] * (self.end + 1)
        """For each place, the first from there on that is needed."""
        for place in reversed(range(self.end)):
            to, *other = self._readings.following[place]
            always_jumps = type(self._code[place]) is do.Jump and not other
            passed = always_jumps or place not in reduction.needed
            self.next[place] = self.next[to] if passed and to > place else place
        self.steps: list[Step | None] = [None] * (self.end + 1)
        self.pauses: dict[int, Step] = {}
        pauses = self._find_pauses()
        for place in reduction.needed.keys() - self._stops:
            (self.pauses if place in pauses else self.steps)[place] = self._step(place)
        self.states = self._states(self._stops | pauses)
        self._renamings = list(self._find_renamings())
        self.packed = self._packed_renamed if self._renamings else self.states.packed

    def _is_stop(self, place: int) -> bool:
        if isinstance(one := self._code[place], do.Choose):
            return not (one.policy or self._decide)
        return isinstance(one, (do.Throw, do.Land, do.Draw, do.Take))

    def _states(self, places: set[int]) -> States:
        reduction, start = self.reduction, self._procedure.start
        others: list[Any] = [*[None] * self._readings.size, 0]
        constants = list(filter(reduction.is_constant, reduction.limits))
        for key in constants:
            others[key] = start[key]
        numbers = {key for key in start if type(start[key]) is int}
        variables = self._procedure.names.variables
        numbers |= {one.key for one in variables if one.hidden and one.kind == "number"}
        keys = {place: reduction.live[place].difference(constants) for place in places}
        fits = not (reduction.corrections.bounds == "held" or reduction.corrections.wide)
        return States(keys, numbers if fits else (), others)

    def _find_renamings(self) -> Iterator[Renaming]:
        kinds = self.reduction.corrections.kinds
        for one in self.reduction.matching:
            landings = self.tables.landings_of(min(one.keys))
            if alike := alike_faces(one, self._readings, landings, kinds):
                yield Renaming(one.keys, self._procedure.hands, alike)

    def _packed_renamed(self, place: int, values: list[Any]) -> int:
        for renaming in self._renamings:
            if keys := [key for key, _ in self.states.held[place] if key in renaming.keys]:
                renaming.rename(keys, values)
        return self.states.packed(place, values)

    def _find_pauses(self) -> set[int]:
        """Where a loop can go round with no throw, so that a circle is seen. And where many ways
        meet: once the last hand is let go, and before two names are compared with each other."""
        reduction, following, pauses = self.reduction, self._readings.following, set[int]()
        hands = {one.key for one in self._procedure.names.variables if one.holds_dice}
        for place in reduction.needed.keys() - self._stops:
            if not hands.isdisjoint(reduction.live[place]):
                after = map(self.next.__getitem__, following[place])
                pauses.update(to for to in after if hands.isdisjoint(reduction.live[to]))
            if not isinstance(jump := self._code[place], do.Jump):
                continue
            uses, reached = self._readings.uses[place], {jump.target}
            for at in range(jump.target, place):
                if at in reached and (at not in self._stops or isinstance(self._code[at], do.Land)):
                    reached.update(following[at])
            whole = [key for key in uses if uses[key] == WHOLE and key in self._procedure.start]
            if place in reached or len(whole) > 1:
                pauses.add(place)
        return pauses - self._stops

    def uses_from(self, first: int, paused: bool) -> tuple[Uses, set[int]]:
        """What decides the way from here to the next state, and the keys that are only added to."""
        reduction, uses, added = self.reduction, Uses(), set[int]()
        uses.update((key, WHOLE) for one in self._renamings for key in one.keys)
        places = [first] if paused or self.steps[first] else []
        for place in places:
            one, change = self._code[place], self._readings.changes.get(place)
            uses.widen(reduction.uses_at(place))
            if change and not change[1] and (key := one.writes[0]) not in added:
                added.add(key)
                low, high, period = reduction.limits.get(key, WHOLE)
                for edge in {low, high - 1} - {-inf, inf}:
                    uses.widen({key: Limits(edge, edge + 1, period)})
            else:
                decided = reduction.live[place] if do.is_played_best(one) else ()
                uses.update(dict.fromkeys((*one.writes, *reduction.needed[place], *decided), WHOLE))
            for to in map(self.next.__getitem__, self._readings.following[place]):
                # Where no dice are lifted, a `Lift` also does the work of the `Land` after it.
                if to not in places and (self.steps[to] or isinstance(one, do.Lift)):
                    places.append(to)
        return uses, added

    def _inputs(self, place: int) -> Callable[[list[Any]], Values]:
        return self.evaluator.inputs(self._readings.inputs[place], self._code[place].written)

    def _step(self, place: int) -> Step:
        one, after, hands = self._code[place], self.next[place + 1], self._procedure.hands
        if isinstance(one, do.Assign):
            return self._assign(place, one)
        if isinstance(one, do.Jump):
            target = self.next[one.target]
            if not one.inputs:
                return lambda _: target
            [condition] = self._readings.inputs[place]
            holds = self.evaluator.certain(self.evaluator.function(condition, one.written))
            return lambda values: after if holds(values) else target
        inputs = self.inputs[place]
        if isinstance(one, do.Check):
            test = one.test
            return lambda values: test(*inputs(values)) or after
        if isinstance(one, do.Lift):
            lifted, [key] = Memo(lambda given: one.lifted(hands, *given)), one.writes
            as_they_lie = self.writer(place + 1)

            def lift(values: list[Any]) -> int:
                if not (given := inputs(values))[1]:
                    return as_they_lie(values, given[:1])
                values[key] = lifted[given]
                return after

            return lift
        assert isinstance(one, do.Choose)
        write, decide = self.writer(place), self._decide
        if decide and not one.policy:
            return lambda values: write(values, decide(place, values))
        by_policy = Memo(lambda given: one.by_policy(hands, given))
        return lambda values: write(values, by_policy[inputs(values)])

    def writer(self, place: int) -> Callable[[list[Any], Values], int]:
        """Writes an instruction's results and their readings, and gives the next place."""
        writes, after = self._code[place].writes, self.next[place + 1]
        by_key, needed = self._readings.by_key, self.reduction.needed.get(place, ())
        readings = [(key, self.evaluator.function(by_key[key].node, None)) for key in needed]

        def write(values: list[Any], results: Values) -> int:
            for key, result in zip(writes, results):  # noqa: B905 - `strict` is slow
                values[key] = result
            for key, read in readings:
                values[key] = read(values)
            return after

        return write

    def _assign(self, place: int, assign: do.Assign) -> Step:
        [key], [node], after = assign.writes, self._readings.inputs[place], self.next[place + 1]
        if key in self.reduction.limits:
            return self._assign_within_limits(place, assign)
        value = self.evaluator.function(node, assign.written)
        if key in self.tables.unthrown.by_queue:
            value = partial(_unless_unthrown, self.tables.unthrown.by_queue[key][0], value)
        if place not in self._readings.changes:
            write = self.writer(place)
            return lambda values: write(values, (within_limits(value(values), assign),))
        may_grow = not self.reduction.corrections.follows_bounds and isinstance(node, Sum)

        def set_number(values: list[Any]) -> int:
            values[key] = number = value(values)
            if may_grow and abs(number) > MAX_NUMBER:
                within_limits(number, assign)
            return after

        return set_number

    def _assign_within_limits(self, place: int, assign: do.Assign) -> Step:
        [key], [node], after = assign.writes, self._readings.inputs[place], self.next[place + 1]
        (low, high, _), counters = self.reduction.limits[key], self.reduction.counters
        corrections, is_constant = self.reduction.corrections, self.reduction.is_constant(key)
        if is_constant and key not in counters:
            return lambda _: after
        change, anew = self._readings.changes[place]
        gain = self.evaluator.function(change, assign.written)
        uncertain = corrections.follows_bounds
        if is_constant:
            counter = counters.index(key), len(counters)
            unit = packed(1, *counter)

            def count(values: list[Any]) -> int:
                values[GAIN] += packed(gain(values), *counter) if uncertain else gain(values) * unit
                return after

            return count
        value = self.evaluator.function(node, assign.written) if anew else None

        def keep_within(values: list[Any]) -> int:
            old, amount = values[key], gain(values)
            if amount and low < high:
                least, most = ends(old) if uncertain else (old, old)
                if (least >= high and ends(amount)[0] < 0) or (most <= low and ends(amount)[1] > 0):
                    # How far beyond its limit it had gone does matter, then.
                    back = corrections.comes_back | {(key, "high" if least >= high else "low")}
                    raise ReductionError(corrections._replace(comes_back=back))
            values[key] = new = value(values) if value else old + amount
            if uncertain or not low <= new <= high:
                self._bring_within(key, values)
            return after

        return keep_within

    def _bring_within(self, key: int, values: list[Any]) -> None:
        (low, high, period), value = self.reduction.limits[key], values[key]
        (least, most), counters = ends(value), self.reduction.counters
        if least >= high or low == high:
            values[key] = high if period == 1 else high + (least - high) % period
        elif most <= low:
            values[key] = low if period == 1 else low - (low - most) % period
        else:
            return
        if period > 1 and least != most:  # Its remainder is not known, but may never be read.
            if key in counters:
                raise UnsettledError
            beyond = ValueBounds(high, inf) if least >= high else ValueBounds(-inf, low)
            values[key] = ANY if low == high else beyond
        if key in counters:
            values[GAIN] += packed(value + -values[key], counters.index(key), len(counters))

    def table_finder(self, place: int) -> Callable[[list[Any]], Table]:
        if place in self.pauses:
            return lambda _: Table([()], [1], 1)
        by_key, inputs = self._readings.by_key, self.inputs[place]
        keys = sorted({key for one in self.reduction.needed[place] for key in by_key[one].given})
        numbers = getter(keys)
        tables = Memo(
            lambda given: Memo(self.tables.maker(place, dict(zip(keys, given, strict=True))))
        )

        def table(values: list[Any]) -> Table:
            if keys and not is_sure(numbers(values)):
                raise UnsettledError
            found: Table = tables[numbers(values)][inputs(values)]
            return found

        return table

    def entered(self, place: int, values: Sequence[Any], has_readings: bool = False) -> list[Any]:
        """A roller's values, or another machine's, as this one holds them at this place."""
        size, live = self._readings.size, self.reduction.live[place]
        held: list[Any] = [*values[:size], *[None] * (size - len(values)), 0]
        for key in live if not has_readings else ():
            reading = self._readings.by_key.get(key)
            if reading and all(held[one] is not None for one in reading.hands | reading.given):
                held[key] = self._procedure.evaluator.cached(reading.node)(held)
        for key in live:
            if key in self.reduction.limits:
                self._bring_within(key, held)
            elif type(held[key]) is tuple:
                held[key] = self.tables.landings_of(key).as_landed(held[key])
        return held

    def arrive(self, place: int, values: list[Any]) -> tuple[int, int]:
        """Goes on to the next state, and gives it with what the counters have gained."""
        place = self.next[place]
        while step := self.steps[place]:
            place = step(values)
        return self.packed(place, values), values[GAIN]


def _unless_unthrown(key: int, dice: Callable[[list[Any]], Any], values: list[Any]) -> Any:
    """Dice that will be thrown only as they are reached cannot be read yet."""
    return values[key] if type(values[key]) is Unthrown else dice(values)
