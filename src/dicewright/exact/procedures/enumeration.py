"""Plain enumeration of a procedure: every sorted throw, followed through all the steps together.

It suits steps that throw a few times, and then loop over what they threw. Throws that come to the
same are not merged as they loop, so its cost can be told from a few of them.
"""

from collections.abc import Callable, Mapping, Sequence, Set
from functools import partial
from math import inf
from operator import not_
from typing import Any

from dicewright.exact.procedures.cases import DOING, Cases, together
from dicewright.exact.procedures.columns import ColumnEvaluator
from dicewright.exact.procedures.decks import deals
from dicewright.exact.procedures.landings import Landings
from dicewright.exact.procedures.rows import Factor, crossed
from dicewright.exact.procedures.sizes import may_be_endless
from dicewright.exact.procedures.unrolling import loops_over_dice
from dicewright.exact.weights import Columns, Weights, collapsed
from dicewright.language.nodes import Node
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.procedures.running import within_limits
from dicewright.support.budget import attempt, reserve, spend, steps_left, too_big

_SAMPLES = 400, 2_500
# The whole may take so much more than a sample suggests.
_MARGIN = 1.1
# Whatever the number of cases, an instruction takes so many steps.
_STEPS_TO_START = 8
# A longer run is one of few cases, which may be stuck. States suit that better.
_MOST_INSTRUCTIONS = 6_000


def can_be_enumerated(procedure: Procedure) -> bool:
    """Whether it has loops that this may suit, only so many throws, and no best play."""
    code, rules = procedure.code, procedure.names.rules
    loops = [code[one.target : at] for at, one in enumerate(code) if isinstance(one, do.Jump)]
    if not (looped := [one for loop in loops for one in loop]) or may_be_endless(procedure):
        return False
    throws_again = any(isinstance(one, do.ByChance) for one in looped)
    if throws_again and (rules.has_open_loop or not loops_over_dice(procedure)):
        return False
    if any(one.rules and one.rules.procedure for one in procedure.names.variables[1:]):
        return False
    return all(one.policy and not one.conditional for one in code if isinstance(one, do.Choose))


class Enumeration:
    name = "every sorted throw, followed through the steps"

    def __init__(self, procedure: Procedure, landings: Landings) -> None:
        self.procedure, self._code, self._landings = procedure, procedure.code, landings
        self._columns = ColumnEvaluator(procedure)
        self._ways: dict[object, dict[do.Values, Mapping[do.Values, int]]] = {}
        self._live: list[set[int]] = []

    def _find_live(self, asked: Sequence[Node]) -> list[set[int]]:
        """For each place, the keys whose values can still matter to what is asked."""
        code = self._code
        live: list[set[int]] = [*(set() for _ in code), self.procedure.names.reads(*asked).keys]
        before = -1
        while before != (before := sum(map(len, live))):
            spend(3 * len(code), "Reading the steps")
            for place, one in reversed(list(enumerate(code))):
                after = set[int]().union(*map(live.__getitem__, do.successors(code, place)))
                reads = self._columns.reads(one) if _matters(one, after) else ()
                live[place] = after.difference(one.writes).union(reads)
        return live

    def cost(self, asked: Sequence[Node]) -> float:
        """The steps that `weights` should take, once this has listed the throws.

        Throws share much of what is read from them, which a small sample does not show. So if it
        seems only a little too big, a larger one is taken.
        """
        cost, left = inf, steps_left()
        for size in _SAMPLES:
            with attempt(left / 4):
                cost = _MARGIN * self._follow(asked, size)[1]
            if not steps_left() < cost < 3 * left:
                break
        return cost

    def weights(self, asked: Sequence[Node]) -> Weights:
        return self._follow(asked, None)[0]

    def _follow(self, asked: Sequence[Node], most: int | None) -> tuple[Weights, float]:
        """With `most`, a throw leaves only so many cases. A weight is how many each stands for."""
        self._live = live = self._find_live(asked)
        waiting, steps = {0: [Cases(dict(self.procedure.start), {}, [1], 1)]}, 0.0
        for _ in range(_MOST_INSTRUCTIONS):
            spend(_STEPS_TO_START, DOING)
            # The earliest place comes first, so that ways which parted meet again.
            before, place = steps_left(), min(waiting)
            cases = together(waiting.pop(place), live[place])
            scale = sum(cases.weights) / len(cases.weights) if most else 1
            if place == len(self._code):
                results = [list(map(int, self._columns.full(one, cases))) for one in asked]
                table = collapsed(results, Columns([], cases.weights, cases.denominator), True)
                return table, steps + (before - steps_left() + len(cases.weights) / 3) * scale
            for to, some in self._carried_out(place, cases):
                if most and isinstance(self._code[place], do.ByChance) and some is not cases:
                    _make_room(size := round(len(some.weights) * scale), some)
                    some, before = _sample(some, most, size), steps_left() + len(cases.weights)
                waiting.setdefault(to, []).append(some)
            steps += (before - steps_left()) * scale + _STEPS_TO_START
        raise too_big("too long, for a loop that goes round so often")

    def _carried_out(self, place: int, cases: Cases) -> list[tuple[int, Cases]]:
        one, live = self._code[place], self._live
        if isinstance(one, do.Jump):
            holds = self._columns.values(one.inputs[0], cases, one) if one.inputs else [False]
            if all(holds) or not any(holds):
                return [(place + 1 if holds[0] else one.target, cases)]
            ways = (place + 1, holds), (one.target, list(map(not_, holds)))
            return [(to, cases.where(some, live[to])) for to, some in ways]
        if not _matters(one, live[place + 1]):
            return [(place + 1, cases)]
        if isinstance(one, do.ByChance):
            return [(place + 1, self._thrown(place, cases.distinct(live[place])))]
        if isinstance(one, do.Assign):
            values = self._columns.values(one.inputs[0], cases, one)
            if type(values[0]) is not tuple:
                within_limits(max(map(abs, values)), one)
            cases.put(one.writes[0], values)
        else:
            rows = self._columns.one_by_one(one, cases, partial(self._results, place))
            for key, column in zip(one.writes, zip(*rows, strict=True), strict=True):
                cases.put(key, column)
        return [(place + 1, cases)]

    def _inputs(self, place: int) -> Callable[[list[Any]], do.Values]:
        return self._columns.evaluator.inputs(self._code[place].inputs, self._code[place].written)

    def _results(self, place: int) -> Callable[[list[Any]], do.Values]:
        one, hands, inputs = self._code[place], self.procedure.hands, self._inputs(place)
        if isinstance(one, do.Take):
            return lambda values: one.taken(hands, *inputs(values))
        if isinstance(one, do.Lift):
            return lambda values: (one.lifted(hands, *inputs(values)),)
        if isinstance(one, do.Choose):
            return lambda values: one.by_policy(hands, inputs(values))
        assert isinstance(one, do.Check)

        def check(values: list[Any]) -> do.Values:
            one.test(*inputs(values))
            return ()

        return check

    def _thrown(self, place: int, cases: Cases) -> Cases:
        one = self._code[place]
        keys = [key for key in one.writes if key in self._live[place + 1] or type(one) is do.Draw]
        given = self._columns.one_by_one(one, cases, partial(self._inputs, place))
        known = self._ways.setdefault((place, *keys), {})
        for inputs in {*given}:
            if inputs not in known:
                known[inputs] = self._ways_of(one, keys, inputs)
        ways = [known[inputs] for inputs in given] * (len(cases.weights) // len(given))
        _make_room(sum(map(len, ways)), cases)
        return cases.thrown(keys, ways)

    def _ways_of(
        self, one: do.Instruction, keys: list[int], inputs: do.Values
    ) -> Mapping[Any, int]:
        if isinstance(one, do.Draw):
            one.check(inputs[0], inputs[1:])
            return deals(self.procedure.hands, inputs[0], inputs[1:], one.weights)
        casts = one.casts(inputs) if isinstance(one, do.Throw) else []
        casts = [cast for key, cast in zip(one.writes, casts, strict=False) if key in keys]
        found = Factor([], {(): 1}, 1)
        for hands in [*map(self._landings.thrown, casts)] or [self._landings.landed(inputs[0])]:
            rows = {(hand,): weight for hand, weight in hands.items()}
            found = crossed(found, Factor([], rows, 1))
        return found.rows


def _matters(one: do.Instruction, live_after: Set[int]) -> bool:
    return isinstance(one, do.Jump | do.Check) or not live_after.isdisjoint(one.writes)


def _make_room(size: int, cases: Cases) -> None:
    reserve(size * (200 + 40 * len(cases.columns)), f"{size:,} throws")


def _sample(cases: Cases, most: int, stand_for: int) -> Cases:
    step = len(cases.weights) // most + 1
    columns = {key: one[::step] for key, one in cases.columns.items()}
    size = len(cases.weights[::step])
    return Cases(cases.same, columns, [round(stand_for / size)] * size, 1)
