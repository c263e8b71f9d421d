"""From a question to a plan: split it into independent dice, and take the cheapest way for each.

Most questions are about one group that is thrown once, so the other plans are imported when needed.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import chain, compress, repeat
from operator import itemgetter
from typing import TYPE_CHECKING

from dicewright.exact.dice import Sizes, has_final
from dicewright.exact.methods.enumeration import Followed
from dicewright.exact.plan.all_but_one import AllButOne
from dicewright.exact.plan.either import Either
from dicewright.exact.plan.linked import LinkedDice, unexploded
from dicewright.exact.plan.one_throw import OneThrow
from dicewright.exact.plan.question import Depth, Named, Plan, Planning, Question
from dicewright.exact.plan.totals import is_one_rank, pairs_joined, ranks_joined, views_added
from dicewright.exact.weights import Weights
from dicewright.language.arithmetic import substitute
from dicewright.language.binding.program import Reroll
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import (
    Column,
    Dependent,
    Dice,
    Leaf,
    Node,
    Op,
    Reading,
    Sum,
    Total,
    View,
    dice_read,
    is_whole,
    leaves,
    sources,
)
from dicewright.language.rewriting import remap_reading

if TYPE_CHECKING:
    from dicewright.exact.plan.independence import Groups, Links
    from dicewright.exact.plan.shared import SharedDice, SharedValue

# So few groups, or values kept from them, can be worked out together.
_NARROW = 2
# Only a question with more readings or groups than this is worth putting another way.
_MANY = 3
_WITHOUT_GROUP = itemgetter(slice(1, None))


class Planner:
    """Plans for one roll, with explosions followed to one depth."""

    def __init__(
        self,
        kinds: Sequence[Kind],
        rerolls: Sequence[Reroll],
        pools: Sequence[Sizes],
        depth: Depth,
        followed: Followed,
    ) -> None:
        """`pools` lists the numbers of dice, kind by kind, that will be asked about."""
        self.kinds, self.rerolls, self.pools, self.depth = kinds, rerolls, pools, depth
        self.followed = followed
        self.methods: set[str] = set()
        """The names of the methods that its plans have used."""
        self._explodes = any(kind.explodes for kind in kinds)
        self._group_of = [kind.group for kind in kinds]
        self._groups = frozenset(self._group_of)
        # Each kind less its group's name, with its size in each pool. Listed when first needed.
        self._sorts: list[tuple[object, ...]] = []
        self._parts: dict[object, list[tuple[list[Node], Plan]]] = {}

    @cached_property
    def links(self) -> "Links":
        from dicewright.exact.plan.independence import Links

        return Links(self._groups, self.rerolls)

    @property
    def _has_plain_numbers(self) -> bool:
        return not (self._explodes or any(kind.die.symbolic for kind in self.kinds))

    def plan(self, nodes: Sequence[Node]) -> Plan:
        if len(nodes) == 1 and (plan := self._for_one_value(nodes[0])):
            return plan
        nodes = list(map(ranks_joined, nodes, repeat(self._fewest)))
        if len(self._groups) == 1 and (question := Question(nodes)).leaves:
            return self._cheapest(nodes, question)
        return self._by_groups(nodes)

    def _for_one_value(self, node: Node) -> Plan | None:
        """The plans that take little to find: `max(a, b)` of independent groups, and `4d6kh3`."""
        if isinstance(node, Total):
            if len(self.kinds) == len(node.terms) == 1 and not (self.rerolls or self._explodes):
                if plan := AllButOne.fitting(node.terms[0], self.kinds[0], self.pools):
                    self.methods.add(plan.name)
                return plan
        elif len(self._groups) > 1 and isinstance(node, (Sum, Op)) and not self.rerolls:
            from dicewright.exact.plan.operands import Operands, operands_apart

            operands = operands_apart(node, self.links)
            # An operand that reads several groups may be cheaper if it is put another way.
            if len(operands) > 1 and max(map(len, operands)) == 1:
                self.methods.add(Operands.name)
                plans = list(map(self._part, operands, zip(operands.values())))
                return Operands(node, plans, [Column(0)])
        return None

    def _by_groups(self, nodes: Sequence[Node]) -> Plan:
        links, read = self.links, [*chain(*map(leaves, nodes))]
        ranks, other = sum(map(is_one_rank, read)), None
        if (widest := max(map(len, map(links.read_by, read)), default=0)) > 1 or self.rerolls:
            from dicewright.exact.plan.splitting import adds_views, groups_apart

            if any(map(adds_views, read)) and (apart := groups_apart(nodes, links)):
                return self.plan(apart)
            many = len(read) > _MANY and len(self._groups) > _NARROW
            # Readings overlap but none takes most of the groups, as in a+b, b+c and c+d.
            is_chain = widest <= (len(self._groups) + 1) // 2
            if self.rerolls or (many and (ranks or is_chain)):
                other = groups_apart(nodes, links, self._fewest)
        if not other and ranks > _MANY and self._has_plain_numbers:
            other = list(map(pairs_joined, nodes, repeat(self._fewest)))
            other = other if len({*chain(*map(leaves, other))}) < len({*read}) - 1 else None
        if other and other != nodes:
            return Either(partial(self._as_written, nodes, read), partial(self.plan, other))
        return self._as_written(nodes, read)

    def _as_written(self, nodes: Sequence[Node], read: Sequence[Leaf]) -> Plan:
        from dicewright.exact.plan.independence import Combination, Independent
        from dicewright.exact.plan.operands import Operands, Outermost

        links = self.links
        if len(linked := links.components(map(links.read_by, read))) < 2:
            if (groups := frozenset().union(*linked)) != links.all:
                return self._part(groups, nodes)
            return self._or_by_shared_dice(self._cheapest(nodes, Question(nodes)), nodes, read)
        self.methods.add(Independent.name)
        outermost = Outermost(nodes, links)
        if len(outermost.values) == 1:
            (operands,) = outermost.operands
            plans = [self._part(own, [one]) for own, one in operands.items()]
            return Operands(outermost.values[0], plans, outermost.arithmetic)
        # A value whose operands nothing else reads is solved as a whole, so they are not crossed.
        wholes = links.components([frozenset().union(*own) for own in outermost.operands])
        linked = wholes if len(wholes) > 1 else linked
        combination = Combination(nodes, linked, links.read_by)
        plan = Independent(combination, list(map(self._part, linked, combination.asked)))
        if combination.width <= _NARROW or self._explodes:
            return plan
        from dicewright.exact.plan.rivals import rivals_joined
        from dicewright.exact.plan.shared import SharedValue

        shared = SharedValue.fitting(nodes, linked, combination.width, links, self.plan)
        written, joined = self._or(plan, shared), list(map(rivals_joined, nodes))
        if joined == list(nodes):
            return written
        return Either(lambda: written, partial(self.plan, joined))

    def _or_by_shared_dice(self, plan: Plan, nodes: Sequence[Node], read: Sequence[Leaf]) -> Plan:
        if len(self._groups) <= _MANY or self.rerolls or self._explodes:
            return plan
        from dicewright.exact.plan.shared import SharedDice

        def planning(kinds: Sequence[Kind], sizes: Sizes) -> Planning:
            return self.for_dice(kinds, (), [sizes]).plan

        return self._or(plan, SharedDice.fitting(self.kinds, nodes, read, self.links, planning))

    def _or(self, plan: Plan, cases: "SharedValue | SharedDice | None") -> Plan:
        return (
            Either(lambda: plan, lambda: Named(cases, cases.name, self.methods)) if cases else plan
        )

    def for_dice(
        self, kinds: Sequence[Kind], rerolls: Sequence[Reroll], pools: Sequence[Sizes]
    ) -> "Planner":
        """A planner for other dice, whose plans are parts of this one's."""
        planner = Planner(kinds, rerolls, pools, self.depth, self.followed)
        planner.methods = self.methods
        return planner

    def _part(self, groups: "Groups", nodes: Sequence[Node]) -> Plan:
        """Groups that have the same dice, and are read in the same way, share one plan."""

        def unnamed(leaf: Leaf) -> Node:
            return remap_reading(leaf, renamed) if isinstance(leaf, Reading) else leaf

        def renamed(dice: Dice) -> Dice:
            """Known by its place in this part, as the parts of a method are."""
            place = names.index(dice.group) if dice.group in groups else None
            return dice if place is None else Dice("", dice.stage, place, dice.sides)

        own = list(map(groups.__contains__, self._group_of))
        names = list(compress(self._group_of, own))
        if rerolls := self.rerolls:
            rerolls = list(compress(rerolls, map(groups.intersection, self.links.by_reroll)))
        asked = list(map(substitute, nodes, repeat(unnamed)))
        if not self._sorts:
            self._sorts += zip(map(_WITHOUT_GROUP, self.kinds), *self.pools, strict=True)
        key = (*compress(self._sorts, own), *map(names.index, names))
        alike = [] if rerolls else self._parts.setdefault(key, [])
        for earlier, found in alike:
            if earlier == asked:
                return found
        kinds = list(compress(self.kinds, own))
        pools = list(map(tuple, map(compress, self.pools, repeat(own))))
        alike.append((asked, found := _Part(self.for_dice(kinds, rerolls, pools).plan(nodes), own)))
        return found

    def _cheapest(self, nodes: Sequence[Node], question: Question) -> Plan:
        kinds = self.kinds
        if not self._explodes and (added := views_added(nodes, question.leaves)) is not nodes:
            nodes, question = added, Question(added)
        if endless := self._explodes:
            read = list(map(dice_read, question.leaves))
            final = [any(one is None or has_final(one, kind) for one in read) for kind in kinds]
            kinds = [k if seen else unexploded(k) for k, seen in zip(kinds, final, strict=True)]
            endless = any(kind.explodes for kind in kinds)
        if self.rerolls and not self._explodes and (plan := self._rethrown(nodes)):
            return plan
        if endless or self.rerolls or Dependent in map(type, question.leaves):
            return LinkedDice(self, kinds, nodes, question)
        throw = OneThrow(kinds, question, self.pools)
        if throw.is_trifling:
            self.methods.add(throw.method.name)
            return throw
        return LinkedDice(self, kinds, nodes, question, throw)

    def _rethrown(self, nodes: Sequence[Node]) -> Plan | None:
        from dicewright.exact.plan.rethrowing import Rethrown, is_fresh_throw

        def planning(kinds: Sequence[Kind]) -> Planning:
            return self.for_dice(
                kinds, self.rerolls[:-1], [[*one, *one] for one in self.pools]
            ).plan

        if not is_fresh_throw(self.kinds, self.rerolls, nodes):
            return None
        self.methods.add(Rethrown.name)
        return Rethrown(self.kinds, self.rerolls[-1].when, nodes, planning)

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
