"""One branch of a question whose dice are re-rolled or explode, solved case by case.

If 2d6 re-roll their 1s, the new dice are a second part, of 0, 1 or 2 dice. The case of one new die
counts the throws of three dice, and keeps those whose first two have exactly one 1.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import chain, repeat
from math import lcm
from operator import eq
from typing import TYPE_CHECKING, cast

from dicewright.exact.bounds.intervals import SETTLED, Directions
from dicewright.exact.bounds.widening import MoreDice, Widening
from dicewright.exact.dense import DenseTable, columns_of
from dicewright.exact.dice import Sizes
from dicewright.exact.methods.cheapest import cheapest_formula, cheapest_method
from dicewright.exact.methods.powers import Powers, ScoredDie, Series
from dicewright.exact.methods.problem import Problem
from dicewright.exact.plan.conditioning import resolutions
from dicewright.exact.plan.mixture import STEPS_A_CASE, Case, Chance, extra_dice
from dicewright.exact.plan.one_throw import PLANNING, has_operation, largest
from dicewright.exact.plan.question import ADDED_DICE, Planning, Question
from dicewright.exact.plan.unfolding import Alternative, Branch
from dicewright.exact.weights import (
    Columns,
    Weights,
    as_columns,
    kept,
    merged,
    stacked,
    tabulate,
    where_first_holds,
)
from dicewright.language.arithmetic import TRUE, apply, substitute
from dicewright.language.nodes import Column, Const, Fault, Node
from dicewright.support.budget import paced, spend, too_big

if TYPE_CHECKING:
    from dicewright.exact.methods.walk.fold import Walk

_OVERFLOW = "a die that adds to itself, followed to a level and bounded past it"
_MOST_TABLES = 200


def alternatives(when: Node, before: Planning, pools: Sequence[Sizes]) -> list[Alternative]:
    """Whether a re-roll happens or not, for each value that its condition's readings depend on.

    `before` plans questions about the dice as they lie when it is due.
    """
    if when == TRUE:
        return [Alternative(None, True)]
    cases = dict(case for sizes in pools for case in resolutions(when, before, sizes))
    found = []
    for known, condition in cases.items():
        if any(isinstance(value, Fault) for _, value in known):
            raise too_big("a re-roll whose choice of faces can be a division by zero")
        held = [apply("==", node, Const(value)) for node, value in known]
        found.append(Alternative(apply("and", *held, condition), True))
        found.append(Alternative(apply("and", *held, apply("not", condition)), False))
    return found


class BranchPlan:
    def __init__(self, branch: Branch, question: Question, pools: Sequence[Sizes]) -> None:
        """The branch has the question's readings. `pools` are the sizes that will be asked for."""
        spend(2 * PLANNING, "Reading the rule")
        self._mixture = mixture = branch.mixture
        question = question.over(branch.nodes)
        holds = [apply("and", *branch.conditions)] if branch.conditions else []
        self._filtered = bool(holds)
        self._nodes = [*(substitute(node, question.column) for node in holds), *question.arithmetic]
        self._guesses = [(one.part, question.place(one.reading)) for one in mixture.guesses]
        readings, parts = question.readings, mixture.parts
        self.methods = [_OVERFLOW] * any(part.overflow for part in parts)
        self.methods += [ADDED_DICE] * bool(mixture.explosions)
        self._widening = widening = Widening(readings, parts) if self.methods else None
        self._directions = {
            part: MoreDice(parts, part, mixture.extras + 1).directions(readings)
            for explosion in mixture.explosions
            for part, _ in explosion.exploded
        }
        readings += [overflow.dice for overflow in widening.overflows] if widening else []
        compares = not widening and any(map(has_operation, self._nodes))
        asked = [*self._nodes, *(Column(at) for _, at in self._guesses)] if compares else None
        ceiling = widening.ceilings.get(0) if widening and len(readings) == 1 else None
        coming = chain.from_iterable(map(mixture.few_cases, pools))
        problem = Problem(
            readings, parts, list(map(mixture.limits, largest(pools))), coming, asked, ceiling
        )
        self.method = cheapest_method(problem, formula := cheapest_formula(problem))
        self._walk = None if self.method is formula else cast("Walk", self.method)
        self.methods += [*branch.methods, self.method.name]
        # Powers can take a die's histories, and its explosions, as one polynomial.
        apart = any(len(explosion.exploded) > 1 for explosion in mixture.explosions)
        self._powers = self.method if isinstance(self.method, Powers) and not apart else None

    def cost(self, sizes: Sizes) -> float:
        mixture, once = self._mixture, self.method.cost(self._mixture.limits(sizes))
        cases = min(
            mixture.most_guessed(sizes) if self._powers else mixture.most_cases(sizes), 10**12
        )
        # The cases of a walk share their states.
        return cases * STEPS_A_CASE + once * (1 if self._walk else cases)

    def weights(self, sizes: Sizes) -> Weights:
        tables, widening = [], self._widening
        for directions, table in self._by_directions(sizes).items():
            widened = widening and (directions or widening.overflows or widening.ceilings)
            if widening and widened:
                table = table._replace(values=widening.apply(table.values, directions))
            tables.append(tabulate(self._nodes, table, not widened))
        return where_first_holds(merged(tables)) if self._filtered else merged(tables)

    def _by_directions(self, sizes: Sizes) -> dict[Directions, Columns]:
        """All the cases, by the directions in which further explosions could move the readings."""
        few = self._mixture.few_cases(sizes) if self._guesses else None
        if few and self._walk and (together := self._walk.count_guessed(few, *self._guesses[0])):
            return {SETTLED: columns_of(together)}
        found: dict[Directions, list[tuple[Chance, Columns]]] = {}
        cases = self._mixture.guessed(sizes) if self._powers else self._mixture.cases(sizes)
        if self._walk:
            self._walk.expect([case.sizes for case in cases])
        for case in paced(cases, "cases of how many dice are re-rolled or explode"):
            if self._powers:
                counted = self._at_once(self._powers, sizes, case)
            else:
                unsettled = SETTLED.union(*map(self._directions.__getitem__, case.unfinished))
                counted = {unsettled: self.method.count(case.sizes)}
            for directions, whole in counted.items():
                table = columns_of(whole)
                spend(STEPS_A_CASE / 2 + len(table.weights) / 5, "Going through the cases")
                for part, place in self._guesses:
                    table = kept(
                        table, list(map(eq, table.values[place], repeat(case.sizes[part])))
                    )
                tables = found.setdefault(directions, [])
                tables.append((case.chance, table))
                if len(tables) > _MOST_TABLES:
                    columns = [Column(place) for place in range(len(table.values))]
                    tables[:] = [(1, as_columns(tabulate(columns, stacked(tables)), len(columns)))]
        return {directions: stacked(tables) for directions, tables in found.items()}

    def _at_once(
        self, powers: Powers, sizes: Sizes, guessed: Case
    ) -> dict[Directions, DenseTable | Columns]:
        """Every case that has these guesses, as one product."""
        mixture, dice = self._mixture, powers.dice
        factors = [pair for pair in zip(dice, guessed.sizes, strict=True) if pair[1]]
        ends, series = list(guessed.sizes), []
        for size, histories in zip(sizes, mixture.histories, strict=True):
            if size and len(histories) == len(histories[0].parts) == 1:
                factors.append((dice[histories[0].parts[0]], size))
                ends[histories[0].parts[0]] = size
            elif size:
                each = [(w, reduce(ScoredDie.plus, [dice[p] for p in own])) for w, own in histories]
                factors.append((ScoredDie.mixed(each), size))
        for explosion in mixture.explosions:
            ((part, _),) = explosion.exploded
            if ends[explosion.ends] and self._directions[part]:
                chances = extra_dice(explosion, ends[explosion.ends], mixture.extras).values()
                total = lcm(*(chance.denominator for chance in chances))
                weights = [chance.numerator * (total // chance.denominator) for chance in chances]
                series.append(Series(dice[part], weights, self._directions[part]))
        return powers.product(factors, series)
