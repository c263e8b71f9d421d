"""From a question to a plan: split it into independent dice, and take the cheapest way for each.

Most questions are about one group that is thrown once, so the other plans are imported when needed.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, compress, repeat
from operator import itemgetter
from typing import TYPE_CHECKING

from dicewright.errors import TooBigError
from dicewright.exact.dice import Sizes, has_final
from dicewright.exact.methods.enumeration import Enumeration
from dicewright.exact.plan.one_throw import OneThrow
from dicewright.exact.plan.question import Depth, Plan, Planning, Question, dependencies
from dicewright.exact.plan.totals import is_one_rank, pairs_joined, ranks_joined
from dicewright.exact.weights import Weights, merged
from dicewright.language.arithmetic import substitute
from dicewright.language.binding.program import Step
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import (
    Dependent,
    Dice,
    Leaf,
    Node,
    Reading,
    View,
    dice_read,
    is_plain,
    is_whole,
    leaves,
    remap_reading,
    sources,
)
from dicewright.support.budget import attempt, spare_attempt, steps_left

if TYPE_CHECKING:
    from dicewright.exact.plan.branch import BranchPlan
    from dicewright.exact.plan.by_faces import ByFaces
    from dicewright.exact.plan.conditioning import Conditioned
    from dicewright.exact.plan.independence import Groups, Links

_REROLLS = "re-rolls as further dice, case by case"

# Enumeration that takes fewer steps than this is over before anything else could be planned.
_PLANNING = 300
_QUICK = 30_000
_STEPS_A_VALUE = 150
# So few groups, or values kept from them, can be worked out together.
_NARROW = 2
_WITHOUT_GROUP = itemgetter(slice(1, None))


class Planner:
    """Plans for one roll, with explosions followed to one depth."""

    def __init__(
        self, kinds: Sequence[Kind], steps: Sequence[Step], pools: Sequence[Sizes], depth: Depth
    ) -> None:
        """`pools` lists the numbers of dice, kind by kind, that will be asked about."""
        self.kinds, self.steps, self.pools, self.depth = kinds, steps, pools, depth
        self.methods: set[str] = set()
        """The names of the methods that its plans have used."""
        self._group_of = [kind.group for kind in kinds]
        self._groups = frozenset(self._group_of)
        self._parts: dict[object, list[tuple[list[Node], Plan]]] = {}

    @cached_property
    def links(self) -> "Links":
        from dicewright.exact.plan.independence import Links

        return Links(self._groups, self.steps)

    def plan(self, nodes: Sequence[Node]) -> Plan:
        nodes = list(map(ranks_joined, nodes, repeat(self._fewest)))
        if len(self._groups) == 1 and (question := Question(nodes)).leaves:
            return self._cheapest(nodes, question)
        return self._by_groups(nodes)

    def _by_groups(self, nodes: Sequence[Node]) -> Plan:
        from dicewright.exact.plan.independence import (
            Combination,
            Independent,
            groups_apart,
            may_split,
        )
        from dicewright.exact.plan.operands import Operands, Outermost

        links, read = self.links, [*chain(*map(leaves, nodes))]
        if sum(map(is_one_rank, read)) >= 4 and all(map(_is_numbered, self.kinds)):
            nodes = list(map(pairs_joined, nodes, repeat(self._fewest)))
            read = [*chain(*map(leaves, nodes))]
        splits = any(map(may_split, read, repeat(links), repeat(len(read))))
        if splits and (apart := groups_apart(nodes, links, self._fewest)):
            return self.plan(apart)
        if len(linked := links.components(map(links.read_by, read))) < 2:
            if (groups := frozenset().union(*linked)) != links.all:
                return self._part(groups, nodes)
            return self._or_by_shared_dice(self._cheapest(nodes, Question(nodes)), nodes, read)
        self.methods.add(Independent.name)
        outermost = Outermost(nodes, links)
        if len(outermost.values) == 1:
            (operands,) = outermost.operands
            return Operands(outermost, [self._part(own, [one]) for own, one in operands.items()])
        # A value whose operands nothing else reads is solved as a whole, so they are not crossed.
        wholes = links.components([frozenset().union(*own) for own in outermost.operands])
        linked = wholes if len(wholes) > 1 else linked
        combination = Combination(nodes, linked, links.read_by)
        plan = Independent(combination, list(map(self._part, linked, combination.asked)))
        if combination.width > _NARROW and not any(map(_explodes, self.kinds)):
            from dicewright.exact.plan.shared import ByCases, SharedValue

            if cases := SharedValue.fitting(nodes, linked, combination.width, links, self.plan):
                return ByCases(plan, cases, self.methods)
        return plan

    def _or_by_shared_dice(self, plan: Plan, nodes: Sequence[Node], read: Sequence[Leaf]) -> Plan:
        if len(self._groups) <= _NARROW + 1 or self.steps or any(map(_explodes, self.kinds)):
            return plan
        from dicewright.exact.plan.shared import ByCases, SharedDice

        def planning(kinds: Sequence[Kind], sizes: Sizes) -> Planning:
            return self._for(kinds, (), [sizes]).plan

        cases = SharedDice.fitting(self.kinds, nodes, read, self.links, planning)
        return ByCases(plan, cases, self.methods) if cases else plan

    def _for(
        self, kinds: Sequence[Kind], steps: Sequence[Step], pools: Sequence[Sizes]
    ) -> "Planner":
        """A planner for other dice, whose plans are parts of this one's."""
        planner = Planner(kinds, steps, pools, self.depth)
        planner.methods = self.methods
        return planner

    def _part(self, groups: "Groups", nodes: Sequence[Node]) -> Plan:
        """Groups that have the same dice, and are read in the same way, share one plan."""

        def unnamed(leaf: Leaf) -> Node:
            return remap_reading(leaf, renamed) if isinstance(leaf, Reading) else leaf

        def renamed(dice: Dice) -> Dice:
            place = names.index(dice.group) if dice.group in groups else None
            return dice if place is None else Dice("", dice.stage, place, dice.sides)

        own = list(map(groups.__contains__, self._group_of))
        kinds, names = list(compress(self.kinds, own)), list(compress(self._group_of, own))
        pools = list(map(tuple, map(compress, self.pools, repeat(own))))
        steps = list(compress(self.steps, map(groups.intersection, self.links.by_step)))
        asked = list(map(substitute, nodes, repeat(unnamed)))
        key = (*map(_WITHOUT_GROUP, kinds), *map(names.index, names), *pools)
        alike = [] if steps else self._parts.setdefault(key, [])
        for earlier, found in alike:
            if earlier == asked:
                return found
        alike.append((asked, found := _Part(self._for(kinds, steps, pools).plan(nodes), own)))
        return found

    def _cheapest(self, nodes: Sequence[Node], question: Question) -> Plan:
        kinds = self.kinds
        if endless := any(map(_explodes, kinds)):
            read = list(map(dice_read, question.leaves))
            final = [any(one is None or has_final(one, kind) for one in read) for kind in kinds]
            kinds = [k if seen else _unexploded(k) for k, seen in zip(kinds, final, strict=True)]
            endless = any(map(_explodes, kinds))
        if self.steps and not any(map(_explodes, self.kinds)) and (plan := self._rethrown(nodes)):
            return plan
        if endless or self.steps or Dependent in map(type, question.leaves):
            return _Choice(self, kinds, nodes, question)
        throw = OneThrow(kinds, question, self.pools)
        if throw.is_trifling:
            self.methods.add(throw.method.name)
            return throw
        return _Choice(self, kinds, nodes, question, throw)

    def _rethrown(self, nodes: Sequence[Node]) -> Plan | None:
        from dicewright.exact.plan.rethrowing import Rethrown, is_fresh_throw

        def planning(kinds: Sequence[Kind]) -> Planning:
            return self._for(kinds, self.steps[:-1], [[*one, *one] for one in self.pools]).plan

        if not is_fresh_throw(self.kinds, self.steps, nodes):
            return None
        self.methods.add(Rethrown.name)
        return Rethrown(self.kinds, self.steps[-1].when, nodes, planning)

    def _fewest(self, view: View) -> int:
        read = sources(view) if is_whole(view) else ()
        own = [any(dice.has(kind.group, kind.die) for dice in read) for kind in self.kinds]
        return min(sum(compress(sizes, own)) for sizes in self.pools)


class _Part:
    """A plan for some of the kinds of dice. Several may share it, so its last table is kept."""

    def __init__(self, plan: Plan, own: Sequence[bool]) -> None:
        self._plan, self._own = plan, own
        self._last: tuple[Sizes, Weights] | None = None

    def weights(self, sizes: Sizes) -> Weights:
        sizes = list(compress(sizes, self._own))
        if not self._last or self._last[0] != sizes:
            self._last = sizes, self._plan.weights(sizes)
        return self._last[1]


class _Choice:
    """Dice that have to be worked out together: by enumeration or by algebra, as is cheaper.

    Enumeration's cost is known well, and algebra's only roughly. So where enumeration is within the
    budget, algebra is stopped once it has cost as much, and a small question is never refused.
    """

    def __init__(
        self,
        planner: Planner,
        kinds: Sequence[Kind],
        nodes: Sequence[Node],
        question: Question,
        throw: OneThrow | None = None,
    ) -> None:
        self._planner, self._steps, self._kinds = planner, planner.steps, kinds
        self._nodes, self._question, self._throw = nodes, question, throw
        endless = any(map(_explodes, kinds))
        self._enumeration = None if endless else _enumeration(kinds, self._steps, nodes)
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
        likely = enumeration.likely_cost(sizes) if self._steps else least
        if likely * len(self._planner.pools) > _PLANNING:
            allowed = min(2 * likely + 5 * _PLANNING, (steps_left() - least) / 2)
            short = max(_QUICK / 3, 2 * least)
            # Re-rolls may lead to far fewer throws than is likely, so each first gets a short try.
            for steps in [short, allowed] if self._steps and short < allowed / 4 else [allowed]:
                with attempt(steps):
                    if self._algebra_cost(sizes) < likely:
                        return self._by_algebra(sizes)
                if steps < allowed:
                    with attempt(4 * short):
                        return self._enumerated(enumeration, sizes)
        with suppress(TooBigError):  # Its re-rolls may lead to far more throws than was likely.
            return self._enumerated(enumeration, sizes)
        return self._by_algebra(sizes)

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
            table = self._conditioned.weights(sizes)
            self._planner.methods.add(self._conditioned.name)
            return table
        if self._throw and (cost := self._throw.cost(sizes)) > _QUICK and self._by_faces:
            with spare_attempt(cost):
                table = self._by_faces.weights(sizes)
                self._planner.methods.add(self._by_faces.name)
                return table
        return self._by_branches(sizes)

    def _by_branches(self, sizes: Sizes) -> Weights:
        tables, methods = [], [_REROLLS] if self._steps else []
        for branch in self._branches:
            tables.append(branch.weights(sizes))
            methods += branch.methods
        self._planner.methods.update(methods)
        return merged(tables)

    @cached_property
    def _by_faces(self) -> "ByFaces | None":
        """If its tables would have fewer columns than one of all the counts."""
        readings = self._question.readings
        if len(readings) < 3 or not all(map(is_plain, readings)):
            return None
        from dicewright.exact.plan.by_faces import ByFaces

        plan = ByFaces(self._kinds, self._question)
        return plan if plan.width < len(readings) else None

    @cached_property
    def _conditioned(self) -> "Conditioned":
        from dicewright.exact.plan.conditioning import Conditioned

        return Conditioned(self._nodes, self._planner.plan, self._planner.links, self._kinds)

    @cached_property
    def _branches(self) -> "Sequence[BranchPlan | OneThrow]":
        if self._throw:
            return [self._throw]
        from dicewright.exact.plan.branch import BranchPlan, alternatives
        from dicewright.exact.plan.unfolding import branches

        pools, depth, steps = self._planner.pools, self._planner.depth, self._steps
        first = list(map(_unexploded, self._kinds))
        each = [
            alternatives(step.when, Planner(first, steps[:done], pools, depth).plan, pools)
            for done, step in enumerate(steps)
        ]
        found = branches(self._kinds, steps, each, list(self._question.leaves), depth)
        return [BranchPlan(branch, self._question, pools) for branch in found]


def _enumeration(
    kinds: Sequence[Kind], steps: Sequence[Step], nodes: Sequence[Node]
) -> Enumeration:
    if steps:
        from dicewright.exact.methods.symmetry import Patterns, is_symmetric

        if is_symmetric(kinds, steps, nodes):
            return Patterns(kinds, steps, nodes)
    return Enumeration(kinds, steps, nodes)


def _explodes(kind: Kind) -> bool:
    return bool(kind.explode or kind.compound)


def _is_numbered(kind: Kind) -> bool:
    return not (kind.die.symbolic or _explodes(kind))


def _unexploded(kind: Kind) -> Kind:
    """The same dice, for a question that is about them only before they explode."""
    return kind._replace(explode=frozenset(), compound=frozenset())
