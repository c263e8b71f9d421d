"""Plain enumeration of a procedure: every sorted throw, followed through all the steps together.

It suits steps that throw a few times, and then loop over what they threw or choose by it. Throws
that come to the same are not merged as they loop, so its cost can be told from a few of them.
"""

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from math import inf
from typing import Any, NamedTuple

from dicewright.errors import DicewrightError, TooBigError
from dicewright.exact.procedures.cases import DOING, Cases
from dicewright.exact.procedures.columns import ColumnEvaluator
from dicewright.exact.procedures.estimating import FEW, Sample, extrapolated
from dicewright.exact.procedures.following import MOST_CASES, Following
from dicewright.exact.procedures.induction import Induction, Policy
from dicewright.exact.procedures.liveness import live_keys, matters
from dicewright.exact.procedures.sizes import may_be_endless
from dicewright.exact.procedures.unrolling import loops_over_dice
from dicewright.exact.procedures.ways import Ways
from dicewright.exact.weights import Columns, Weights, collapsed, merged
from dicewright.language.nodes import Node
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.procedure import Procedure
from dicewright.support.budget import attempt, spend, steps_left

# The usual values are worked out along with those asked, if that takes under so many times as long.
_LITTLE_MORE = 1.4
_STEPS_TO_COMPARE = 200_000


class AtChoice(NamedTuple):
    """Where a roller is, with the options that are open."""

    place: int
    values: list[Any]
    options: Sequence[do.Values]


Advice = tuple[list[Fraction | None], do.Values]
"""The aim's mean after each option, and the best of them."""


def can_be_enumerated(procedure: Procedure) -> bool:
    """Whether it has loops or best play that this may suit, and only so many throws and choices."""
    code, rules = procedure.code, procedure.names.rules
    loops = [code[one.target : at] for at, one in enumerate(code) if isinstance(one, do.Jump)]
    looped = [one for loop in loops for one in loop]
    if not (looped or procedure.plays_best) or may_be_endless(procedure):
        return False
    if any(isinstance(one, do.ByChance) for one in looped):
        return not rules.has_open_loop and bool(loops_over_dice(procedure))
    return not (rules.has_open_loop and any(map(do.is_played_best, looped)))


class Enumeration:
    name = "every sorted throw, followed through the steps"

    def __init__(self, procedure: Procedure, ways: Ways, usual: Sequence[Node] = ()) -> None:
        """`usual` is what later questions are likely to ask."""
        self.procedure, self._ways, self._code = procedure, ways, procedure.code
        self._columns = ColumnEvaluator(procedure)
        self._usual = procedure.names.reads(*usual).keys
        self._ended: tuple[set[int], list[Cases]] | None = None
        """The cases at the end of the last question, and the keys that they have values for."""
        self._policy: Policy | None = None if procedure.plays_best else {}

    def cost(self, asked: Sequence[Node]) -> float:
        """The steps that `weights` should take, once this has listed the throws."""
        if ended := self._ended_for(asked):
            return sum(self._cost_to_read(asked, cases) for cases in ended)
        with attempt((left := steps_left()) / 4):
            steps = extrapolated(self._sample_of_policy, left) if self._policy is None else 0
            if steps < 2 * left:
                steps += extrapolated(partial(self._sample, self._keys(asked), asked), left)
            return steps
        return inf

    def _sample_of_policy(self, size: int, at: AtChoice | None = None) -> Sample:
        columns, best = ColumnEvaluator(self.procedure), self._induction(at)
        sample = Sample(columns, self._ways, self._for_aim, best, size, every_option=True)
        self._find_worths(sample, best, at)
        return sample

    def _sample(self, keys: Set[int], asked: Sequence[Node], size: int) -> Sample:
        """What only an earlier sample had read would seem to cost nothing, so that is not kept."""
        columns = self._columns if self._ended else ColumnEvaluator(self.procedure)
        best = self._induction() if self._policy is None else self._policy
        sample = Sample(columns, self._ways, self._live(keys), best, size)
        try:
            sample.follow(partial(_table, columns, asked))
        except TooBigError:
            raise
        except DicewrightError:
            pass  # It may come of an option that is never taken. If not, `weights` reports it.
        return sample

    def _cost_to_read(self, asked: Sequence[Node], cases: Cases) -> float:
        before, step = steps_left(), len(cases.weights) // FEW + 1
        _table(self._columns, asked, cases.part(slice(None, None, step)))
        return (before - steps_left()) * step

    def weights(self, asked: Sequence[Node]) -> Weights:
        if ended := self._ended_for(asked):
            return merged([_table(self._columns, asked, cases) for cases in ended])
        self._best()
        keys = self._keys(asked)
        # A fault in what is not asked must not stop this question.
        with suppress(DicewrightError):
            if not self._usual <= keys and self._is_little_more(keys | self._usual, keys):
                return self._followed(asked, keys | self._usual)
        return self._followed(asked, keys)

    def places_read(self, asked: Sequence[Node]) -> list[int]:
        """Those of the instructions that this question, or best play, has carried out."""
        lives = [one for one in (self._live(self._keys(asked)), self._for_aim) if one]
        return [
            at for at, one in enumerate(self._code) if any(matters(one, v[at + 1]) for v in lives)
        ]

    def choices_met(self) -> Iterator[tuple[int, list[Any], do.Values]]:
        """Once the aim has been asked: each place with a choice to make, its values and option."""
        for choice, (keys, taken, indifferent, met) in self._best().items():
            place, every = self._code.index(choice), range(len(self.procedure.names.variables))
            for situation in (one for one in taken if one in met and one not in indifferent):
                values = dict(zip(keys, situation, strict=True))
                yield place, list(map(values.get, every)), taken[situation]

    def cost_of_advice(self, at: AtChoice) -> float:
        with attempt((left := steps_left()) / 4):
            return extrapolated(partial(self._sample_of_policy, at=at), left)
        return inf

    def advice(self, at: AtChoice) -> Advice:
        choice, aim, best = self._code[at.place], self.procedure.aim, self._induction(at)
        assert aim
        assert do.is_played_best(choice)
        self._find_worths(Following(self._columns, self._ways, self._for_aim, best), best, at)
        best.policy()
        worths = dict(zip(at.options, best.amounts, strict=False))
        in_order = self._ways.options(choice, self.procedure.inputs[at.place](at.values))
        pick = max(filter(worths.__contains__, in_order), key=worths.__getitem__)
        return [Fraction(aim.sign * worths[one], best.denominator) for one in at.options], pick

    def _best(self) -> Policy:
        if self._policy is None:
            best = self._induction()
            self._find_worths(Following(self._columns, self._ways, self._for_aim, best), best, None)
            self._policy = best.policy()
        return self._policy

    def _is_little_more(self, more: Set[int], keys: Set[int]) -> bool:
        with attempt(_STEPS_TO_COMPARE):
            with_more, alone = (self._sample(one, (), FEW).steps for one in (more, keys))
            return with_more < _LITTLE_MORE * alone
        return False

    def _followed(self, asked: Sequence[Node], keys: set[int]) -> Weights:
        tables, ended, room = list[Weights](), list[Cases](), MOST_CASES

        def end(cases: Cases) -> None:
            nonlocal room
            tables.append(_table(self._columns, asked, cases))
            if (room := room - len(cases.weights)) >= 0:
                ended.append(cases)

        Following(self._columns, self._ways, self._live(keys), self._best()).follow(end)
        self._ended = (keys, ended) if room >= 0 else None
        return merged(tables)

    def _ended_for(self, asked: Sequence[Node]) -> list[Cases] | None:
        return self._ended[1] if self._ended and self._keys(asked) <= self._ended[0] else None

    def _keys(self, nodes: Sequence[Node]) -> set[int]:
        return self.procedure.names.reads(*nodes).keys

    def _induction(self, at: AtChoice | None = None) -> Induction:
        return Induction(len(self.procedure.names.variables), len(at.options) if at else 1)

    def _find_worths(self, following: Following, best: Induction, at: AtChoice | None) -> None:
        """From the start, or from each option of a choice."""
        aim, place, cases = self.procedure.aim, 0, None
        assert aim
        if at:
            place, writes = at.place + 1, self._code[at.place].writes
            cases = Cases(dict(enumerate(at.values)), {}, [1], 1).chosen(writes, [at.options])
            cases.put(best.key, list(range(len(at.options))))
        read = partial(following.columns.full, aim.node)
        following.follow(lambda ended: best.end(ended, read(ended), aim.sign), place, cases)

    @cached_property
    def _for_aim(self) -> list[set[int]]:
        aim = self.procedure.aim if self.procedure.plays_best else None
        return live_keys(self.procedure, self._keys([aim.node])) if aim else []

    def _live(self, at_end: Set[int]) -> list[set[int]]:
        return live_keys(self.procedure, at_end, self._for_aim)


def _table(columns: ColumnEvaluator, asked: Sequence[Node], cases: Cases) -> Weights:
    spend(len(cases.weights) / 3, DOING)
    results = [list(map(int, columns.full(one, cases))) for one in asked]
    return collapsed(results, Columns([], cases.weights, cases.denominator), True)
