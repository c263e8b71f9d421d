"""The engine's entry point: the joint distribution of any values, for each of some pools."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from threading import RLock
from typing import assert_never

from dicewright.errors import TooBigError
from dicewright.exact.bounds.intervals import is_sure
from dicewright.exact.depths import Depths
from dicewright.exact.methods.enumeration import Followed
from dicewright.exact.plan.planner import Planner
from dicewright.exact.plan.question import ADDED_DICE, Depth, Plan
from dicewright.exact.weights import NEGLIGIBLE, Weights, check_total
from dicewright.language.binding.program import Reroll
from dicewright.language.binding.setup import Kind, Setup, in_order
from dicewright.language.nodes import (
    Column,
    Const,
    Dependent,
    Fault,
    Node,
    Op,
    PairOff,
    Pattern,
    Reading,
    Sum,
    Total,
    drawn_from,
    leaves,
)
from dicewright.support.budget import Allowance, afford, budget, steps_left

Enough = Callable[[Weights], bool]

# Each depth takes many times the last. Once so little is unsettled, bounds beat a long wait.
TOLERABLE, _SLOW_STEPS, _MOST_STEPS_TO_NARROW = Fraction(1, 10**4), 750_000, 4_000_000
_NO_DEPTH = Depth(0, 0)
_FARTHEST = 5_000
_MOST_PLANS = 32


class Solver:
    """The setups share a program. What is worked out for one pool is kept for the next."""

    def __init__(self, setups: Sequence[Setup]) -> None:
        # Equal kinds are nearly always one object, and an id is far quicker to hash.
        each = {id(kind): kind for setup in setups for kind, _ in setup.runs}
        self._kinds = kinds = in_order(each.values(), program := setups[0].program)
        self._rerolls = program.rerolls and _possible(program.rerolls, kinds)
        self._endless = False
        places = {}
        for place, kind in enumerate(kinds):
            places[id(kind)] = place
            self._endless |= kind.explodes
        self._pools: list[list[int]] = []
        for setup in setups:
            self._pools.append(sizes := [0] * len(kinds))
            for kind, count in setup.runs:
                sizes[places[id(kind)] if id(kind) in places else kinds.index(kind)] += count
        self._plans: dict[object, tuple[Sequence[Node], Planner, Plan, set[int]]] = {}
        self._followed: Followed = {}
        self._lock = RLock()
        self.methods: set[str] = set()

    def weights(self, pool: int, nodes: Sequence[Node], enough: Enough | None = None) -> Weights:
        """With explosions, rows may hold bounds. `enough` says when they are narrow enough."""
        with budget(), self._lock:
            if not self._endless:
                return self._at_depth(pool, nodes, _NO_DEPTH)[0]
            reach, tolerable = min(reach_of(nodes), _FARTHEST), None
            depths = Depths(self._kinds, self._pools[pool], nodes, reach)
            while True:
                allowed = (
                    min(steps_left() / 2, _MOST_STEPS_TO_NARROW) if tolerable else steps_left()
                )
                try:
                    with Allowance(allowed) as work:
                        afford(depths.least_steps(), "following the explosions far enough")
                        table, adds_dice = self._at_depth(pool, nodes, depth := depths.current)
                except TooBigError:
                    if tolerable:
                        return tolerable
                    if depths.go_back():
                        continue
                    raise
                # By this depth, a comparison with a constant would have been settled.
                deep = (min(depth) if adds_dice else depth.level) >= reach
                if table.whole or (enough(table) if enough else deep and is_bounded(table)):
                    return table
                is_slow, open_ = work.spent > _SLOW_STEPS, unsettled(table)
                tolerable = table if open_ <= TOLERABLE else None
                # Once the bounds are close, a further depth can only be for an exact list.
                if tolerable and is_slow and not (enough and is_bounded(table)):
                    return table
                depths.deepen(work.spent, is_far_off=adds_dice and is_slow and 2 * open_ > 1)

    def _at_depth(self, pool: int, nodes: Sequence[Node], depth: Depth) -> tuple[Weights, bool]:
        """The table, and whether explosions were followed by the dice that they add."""
        # A node's hash walks its whole tree. The entry keeps the nodes, so their ids stay theirs.
        key = (depth, *map(id, nodes))
        if (known := self._plans.get(key)) is None:
            if len(self._plans) >= _MOST_PLANS:
                del self._plans[next(iter(self._plans))]
            planner = Planner(self._kinds, self._rerolls, self._pools, depth, self._followed)
            known = self._plans[key] = nodes, planner, planner.plan(nodes), set()
        _, planner, plan, served = known
        # A plan's working can be large, and is of no more use once every pool has been asked.
        if len(served) + (pool not in served) == len(self._pools):
            del self._plans[key]
        table = _checked(plan.weights(self._pools[pool]))
        served.add(pool)
        self.methods |= planner.methods
        return table, ADDED_DICE in planner.methods


def _possible(rerolls: Sequence[Reroll], kinds: Sequence[Kind]) -> list[Reroll]:
    """A re-roll of a group that has no dice would only link the groups that its condition reads."""
    groups = {kind.group for kind in kinds}
    return [one for one in rerolls if not groups.isdisjoint(drawn_from(one.eligible))]


def _checked(table: Weights) -> Weights:
    """All the probability is accounted for. A fault in any throw is the question's fault."""
    check_total(table)
    if table.whole:
        return table
    odd = [value for row in table.rows for value in row if not isinstance(value, int)]
    for value in odd:
        if isinstance(value, Fault):
            raise value.error()
    return table._replace(whole=not odd)


def unsettled(table: Weights) -> Fraction:
    """The chance of the throws whose values are known only within bounds."""
    weights = (w for row, w in table.rows.items() if not is_sure(row))
    return Fraction(sum(weights), table.denominator)


def is_bounded(table: Weights) -> bool:
    return unsettled(table) <= NEGLIGIBLE


def reach_of(nodes: Sequence[Node]) -> int:
    """Roughly how high a reading must go before the question's constants are left behind."""
    from dicewright.exact.bounds.widening import highest_named

    def reach(node: Node) -> int:
        match node:
            case Const():
                return abs(node.value)
            case Sum():
                return abs(node.constant) + max(reach(term) for _, term in node.terms)
            case Op():
                return (max if node.name in ("and", "or", "first") else sum)(map(reach, node.args))
            case Dependent():
                return reach(node.value)
            case Total() | Pattern() | PairOff() | Fault() | Column():
                return 0
            case _:
                assert_never(node)

    named = (highest_named(leaf) for n in nodes for leaf in leaves(n) if isinstance(leaf, Reading))
    return max([0, *map(reach, nodes), *named])
