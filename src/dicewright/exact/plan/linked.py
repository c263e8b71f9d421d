"""Dice that have to be worked out together: by enumeration or by algebra, as is cheaper.

*Algebra* is any method that counts throws without listing them. Enumeration's cost is known well,
and algebra's only roughly. So where enumeration is well within the budget, algebra is stopped once
it has cost about twice as much, and a small question is never refused.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Protocol

from dicewright.errors import TooBigError
from dicewright.exact.dice import Sizes
from dicewright.exact.methods.enumeration import Enumeration, Followed
from dicewright.exact.plan.either import Either
from dicewright.exact.plan.one_throw import OneThrow
from dicewright.exact.plan.question import Depth, Named, Plan, Question, dependencies
from dicewright.exact.weights import Weights, merged
from dicewright.language.binding.program import Reroll
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Node, is_plain
from dicewright.support.budget import attempt, each_case, refund, spare_attempt, steps_left

if TYPE_CHECKING:
    from dicewright.exact.plan.branch import BranchPlan
    from dicewright.exact.plan.independence import Links

# Enumeration that takes fewer steps than this is over before anything else could be planned.
_PLANNING = 300
_QUICK = 30_000
_FAIR_TRY = 1_000_000
_STEPS_A_VALUE = 150


class Planner(Protocol):
    """What is asked here of `planner.Planner`, which says what each of these is."""

    rerolls: Sequence[Reroll]
    pools: Sequence[Sizes]
    methods: set[str]
    depth: Depth
    followed: Followed

    @property
    def links(self) -> "Links": ...
    def plan(self, nodes: Sequence[Node]) -> Plan: ...
    def for_dice(
        self, kinds: Sequence[Kind], rerolls: Sequence[Reroll], pools: Sequence[Sizes]
    ) -> "Planner": ...


class LinkedDice:
    def __init__(
        self,
        planner: Planner,
        kinds: Sequence[Kind],
        nodes: Sequence[Node],
        question: Question,
        throw: OneThrow | None = None,
    ) -> None:
        self._planner, self._rerolls, self._kinds = planner, planner.rerolls, kinds
        self._nodes, self._question, self._throw = nodes, question, throw
        endless = any(kind.explodes for kind in kinds)
        self._enumeration = None if endless else _enumeration(kinds, planner, nodes)
        self._dependencies = set(dependencies(list(question.leaves)))
        self._all_by_algebra = len(planner.pools) > 1 and not (endless or self._dependencies)

    def weights(self, sizes: Sizes) -> Weights:
        if self._all_by_algebra:
            self._all_by_algebra = False
            with attempt(min(3 * _QUICK, steps_left() / 4)):
                if self._is_quick_for_all:
                    table, self._all_by_algebra = self._by_branches(sizes), True
                    return table
        enumeration = self._enumeration
        if enumeration is None or (least := enumeration.least_cost(sizes)) > steps_left():
            return self._by_algebra(sizes)
        likely = enumeration.likely_cost(sizes) if self._rerolls else least
        # The first throws alone take over half the budget, so with re-rolls it will hardly fit.
        if min(likely, 2 * least) > steps_left() and not enumeration.is_small(sizes):
            return self._by_algebra_first(enumeration, sizes)
        start = steps_left()
        for trying, enumerates in self._tries(least, likely, enumeration.is_shared(sizes)):
            in_vain, found = start - steps_left(), None
            with trying:
                if enumerates:
                    found = self._enumerated(enumeration, sizes)
                elif self._algebra_cost(sizes) < likely:
                    found = self._by_algebra(sizes)
            if found:
                # A costly figure of a small question must leave steps for the other figures.
                if start - steps_left() > 2 * max(least, _QUICK) and enumeration.is_small(sizes):
                    refund(in_vain)
                    enumeration.share(sizes)
                return found
        return self._by_algebra(sizes)

    def _tries(
        self, least: float, likely: float, is_shared: bool
    ) -> Iterator[tuple[AbstractContextManager[object], bool]]:
        """The tries in order, each with whether it enumerates or uses algebra.

        Enumeration takes at `least` so many steps, and `likely` so many. If it `is_shared`, it
        serves the later figures too, and so is allowed nearly all the steps that are left.
        """
        if likely * len(self._planner.pools) > _PLANNING:
            allowed = min(2 * likely + 5 * _PLANNING, (steps_left() - least) / 2)
            # Re-rolls may lead to far fewer throws than is likely, so each first gets a short try.
            short, for_all = max(_QUICK / 3, 2 * least), is_shared and likely < steps_left()
            if for_all or (self._rerolls and short < allowed / 4):
                yield attempt(min(short, allowed)), False
                yield attempt(0.9 * steps_left() if for_all else 4 * short), True
            yield attempt(min(allowed, steps_left())), False
            # Where enumeration needs nearly all the budget, algebra has had too short a try.
            if allowed < (fair := min(2 * likely, _FAIR_TRY)):
                yield spare_attempt(fair), False
        # Its re-rolls may lead to far more throws than was likely.
        yield suppress(TooBigError), True

    def _by_algebra_first(self, enumeration: Enumeration, sizes: Sizes) -> Weights:
        """If both are refused, algebra's refusal says best what is costly."""
        try:
            return self._by_algebra(sizes)
        except TooBigError as error:
            costly = error.message  # The error itself would keep algebra's tables in memory.
        with suppress(TooBigError):
            return self._enumerated(enumeration, sizes)
        raise TooBigError(costly)

    def _enumerated(self, enumeration: Enumeration, sizes: Sizes) -> Weights:
        table = enumeration.weights(sizes)
        self._planner.methods.add(enumeration.name)
        return table

    @cached_property
    def _is_quick_for_all(self) -> bool:
        """Pools share algebra's work, so if it suits the largest, none need be compared."""
        assert self._enumeration
        throws = self._enumeration.first_throws(largest := list(map(max, *self._planner.pools)))
        return throws > _PLANNING and self._algebra_cost(largest) < min(_QUICK, 2 * throws)

    def _algebra_cost(self, sizes: Sizes) -> float:
        if self._dependencies:
            sides = max((kind.die.sides for kind in self._kinds), default=1)
            return float(_STEPS_A_VALUE * sides ** min(4, len(self._dependencies)))
        return sum([branch.cost(sizes) for branch in self._branches])

    def _by_algebra(self, sizes: Sizes) -> Weights:
        if self._dependencies:
            return self._by_dependencies.weights(sizes)
        if self._throw and (cost := self._throw.cost(sizes)) > _QUICK and self._by_faces:
            with spare_attempt(cost):
                return self._by_faces.weights(sizes)
            # Caps can make the other far cheaper than its estimate. If not, it is refused at once.
            if cost > steps_left():
                with suppress(TooBigError):
                    return self._by_branches(sizes)
                return self._by_faces.weights(sizes)
        return self._by_branches(sizes)

    def _by_branches(self, sizes: Sizes) -> Weights:
        branches = self._branches
        cases = "cases of which re-rolls happen, with all the throws of each"
        tables = each_case(lambda one: one.weights(sizes), branches, cases)
        self._planner.methods.update(*[one.methods for one in branches])
        return merged(tables)

    @cached_property
    def _by_faces(self) -> Plan | None:
        """If its tables would have fewer columns than one of all the counts."""
        readings = self._question.readings
        if len(readings) < 3 or not all(map(is_plain, readings)):
            return None
        from dicewright.exact.plan.by_faces import ByFaces

        plan = ByFaces(self._kinds, self._question)
        return Named(plan, plan.name, self._planner.methods) if plan.width < len(readings) else None

    @cached_property
    def _by_dependencies(self) -> Plan:
        from dicewright.exact.plan.comparing import CasesFirst, with_dice_compared
        from dicewright.exact.plan.conditioning import Conditioned

        planner = self._planner
        cases = Conditioned(self._nodes, planner.plan, planner.links, self._kinds)
        named = Named(cases, cases.name, planner.methods)
        if not (nodes := cases.solves_whole_cases and with_dice_compared(self._nodes, self._kinds)):
            return named
        compared = cache(partial(planner.plan, nodes))
        if not any(kind.explodes for kind in self._kinds):
            return Either(compared, lambda: named)
        return CasesFirst(cases.is_settled, named, compared)

    @cached_property
    def _branches(self) -> "Sequence[BranchPlan | OneThrow]":
        if self._throw:
            return [self._throw]
        from dicewright.exact.plan.branch import BranchPlan, alternatives
        from dicewright.exact.plan.unfolding import branches

        pools, depth, rerolls = self._planner.pools, self._planner.depth, self._rerolls
        first = list(map(unexploded, self._kinds))
        each = [
            alternatives(
                reroll.when, self._planner.for_dice(first, rerolls[:done], pools).plan, pools
            )
            for done, reroll in enumerate(rerolls)
        ]
        found = branches(self._kinds, rerolls, each, list(self._question.leaves), depth)
        return [BranchPlan(branch, self._question, pools) for branch in found]


def _enumeration(kinds: Sequence[Kind], planner: Planner, nodes: Sequence[Node]) -> Enumeration:
    if rerolls := planner.rerolls:
        from dicewright.exact.methods.symmetry import Patterns, is_symmetric

        if is_symmetric(kinds, rerolls, nodes):
            return Patterns(kinds, rerolls, nodes)
    return Enumeration(kinds, rerolls, nodes, planner.followed)


def unexploded(kind: Kind) -> Kind:
    """The same dice, for a question that is about them only before they explode."""
    return kind._replace(explode=frozenset(), compound=frozenset())
