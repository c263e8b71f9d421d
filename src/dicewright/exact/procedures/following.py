"""Following many cases through a procedure's instructions together, from the start to the end."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import compress
from operator import not_
from typing import Any

from dicewright.exact.procedures.cases import DOING, Cases, together
from dicewright.exact.procedures.columns import ColumnEvaluator
from dicewright.exact.procedures.induction import Induction, Policy
from dicewright.exact.procedures.liveness import matters
from dicewright.exact.procedures.ways import Ways
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.running import within_limits
from dicewright.support.budget import spend, too_big

# Whatever the number of cases, an instruction takes so many steps.
STEPS_TO_START = 8
# A longer run is one of few cases, which may be stuck. States suit that better.
_MOST_INSTRUCTIONS = 6_000
# Where a throw or a choice would make more cases than this, they are followed in parts.
MOST_CASES = 200_000

Onward = list[tuple[int, Cases]]
"""Cases, each lot with the place that it goes to."""


class Following:
    """`live` has, for each place, the keys whose values can still matter.

    A choice of best play takes the option that `best` has for it. If that is an `Induction`,
    it takes every option.
    """

    def __init__(
        self, columns: ColumnEvaluator, ways: Ways, live: list[set[int]], best: Policy | Induction
    ) -> None:
        self.columns, self._ways, self._best = columns, ways, best
        self._procedure, self._code = columns.procedure, columns.procedure.code
        self._start, self._live = Cases(dict(self._procedure.start), {}, [1], 1), live
        if isinstance(best, Induction):
            self._start.put(best.key, [0])
            self._live = [one | {best.key} for one in live]
        self._later: list[tuple[int, Callable[[], Cases]]] = []

    def follow(
        self, end: Callable[[Cases], object], place: int = 0, cases: Cases | None = None
    ) -> None:
        """Gives `end` the cases that come to the end, in one lot or several."""
        self._later.append((place, lambda: cases or self._start))
        while self._later:
            place, make = self._later.pop()
            waiting, left = {place: [make()]}, _MOST_INSTRUCTIONS
            while waiting:
                if (left := left - 1) < 0:
                    raise too_big("too long, for a loop that goes round so often")
                # The earliest place comes first, so that ways which parted meet again.
                place = min(waiting)
                for to, some in self._step(place, waiting.pop(place), end):
                    waiting.setdefault(to, []).append(some)

    def _step(self, place: int, arrived: list[Cases], end: Callable[[Cases], object]) -> Onward:
        spend(STEPS_TO_START, DOING)
        cases, live = together(arrived, self._live[place]), self._live
        if place == len(self._code):
            end(cases)
            return []
        if isinstance(one := self._code[place], do.Jump):
            holds = self.columns.values(one.inputs[0], cases, one) if one.inputs else [False]
            if all(holds) or not any(holds):
                return [(place + 1 if holds[0] else one.target, cases)]
            ways = (place + 1, holds), (one.target, list(map(not_, holds)))
            return [(to, cases.where(some, live[to])) for to, some in ways]
        if not matters(one, live[place + 1]):
            return [(place + 1, cases)]
        if isinstance(one, do.ByChance):
            return [(place + 1, self._thrown(place, cases.distinct(live[place])))]
        if isinstance(best := self._best, Induction):
            if do.is_played_best(one):
                return [(place + 1, self._with_every_option(place, one, cases, best))]
            if do.is_played_best(last := self._code[place - 1]) and last.conditional:
                return self._allowed(place, cases, best)
        self._write(place, cases)
        return [(place + 1, cases)]

    def _write(self, place: int, cases: Cases) -> None:
        if isinstance(one := self._code[place], do.Assign):
            values = self.columns.values(one.inputs[0], cases, one)
            if type(values[0]) is not tuple:
                within_limits(max(map(abs, values)), one)
            cases.put(one.writes[0], values)
            return
        if isinstance(self._best, dict) and (decisions := self._best.get(one)):
            decisions.met.update(situations := list(cases.rows(decisions.keys)))
            rows = list(map(decisions.taken.__getitem__, situations))
        elif do.is_played_best(one):  # It makes no difference to the aim.
            rows = self._for_each(one, cases, lambda inputs: self._ways.options(one, inputs)[0])
        else:
            rows = self.columns.one_by_one(one, cases, partial(self._results, one))
        cases.put_rows(one.writes, rows)

    def _inputs(self, one: do.Instruction) -> Callable[[list[Any]], do.Values]:
        return self.columns.evaluator.inputs(one.inputs, one.written)

    def _results(self, one: do.Instruction) -> Callable[[list[Any]], do.Values]:
        hands, inputs = self._procedure.hands, self._inputs(one)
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

    def _for_each(self, one: do.Instruction, cases: Cases, of: Callable[[Any], Any]) -> list[Any]:
        """For each case, something that depends only on an instruction's inputs."""
        given = self.columns.one_by_one(one, cases, partial(self._inputs, one))
        found = {inputs: of(inputs) for inputs in dict.fromkeys(given)}
        return list(map(found.__getitem__, given)) * (len(cases.weights) // len(given))

    def _thrown(self, place: int, cases: Cases) -> Cases:
        one = self._code[place]
        keys = tuple([k for k in one.writes if k in self._live[place + 1] or type(one) is do.Draw])
        ways = self._for_each(one, cases, partial(self._ways.of, one, keys))
        return self._in_parts(place, ways, lambda part: cases.part(part).thrown(keys, ways[part]))

    def _with_every_option(
        self, place: int, choice: do.Choose, cases: Cases, induction: Induction
    ) -> Cases:
        keys = sorted(self._live[place] - {induction.key})
        rows, met = cases.numbered(keys)
        situations = Cases.of(keys, rows)
        options = self._for_each(choice, situations, partial(self._ways.options, choice))
        firsts = induction.arrive(choice, cases, met, keys, rows, options)

        def chosen(part: slice) -> Cases:
            found = situations.part(part).chosen(choice.writes, options[part])
            start = firsts[part][0]
            found.put(induction.key, list(range(start, start + len(found.weights))))
            return found

        return self._in_parts(place, options, chosen)

    def _allowed(self, place: int, cases: Cases, induction: Induction) -> Onward:
        """Leaves the options for which a choice's own condition holds."""
        holds = self.columns.full((check := self._code[place]).inputs[0], cases, check)
        induction.bar(compress(cases.column(induction.key), map(not_, holds)))
        return [(place + 1, cases.where(holds, self._live[place + 1]))] if any(holds) else []

    def _in_parts(
        self, place: int, ways: Sequence[Collection[Any]], make: Callable[[slice], Cases]
    ) -> Cases:
        """`make` gives what some of the cases become. All but the first part wait their turn."""
        step = max(1, len(ways) * MOST_CASES // sum(map(len, ways)))
        parts = [slice(start, start + step) for start in range(0, len(ways), step)]
        self._later += [(place + 1, partial(make, part)) for part in parts[1:]]
        return make(parts[0])
