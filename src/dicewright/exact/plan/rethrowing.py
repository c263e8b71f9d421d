"""A re-roll of all the dice. The new throw is independent of the old, so it is other groups.

For 3d6 that are thrown again if under 8, the old dice's total counts where it is 8 or more, and the
new dice's total counts in the other throws.
"""

from collections.abc import Callable, Sequence

from dicewright.exact.dice import Sizes
from dicewright.exact.plan.question import Plan, Planning
from dicewright.exact.weights import Weights, merged, where_first_holds
from dicewright.language.arithmetic import TRUE, apply, substitute
from dicewright.language.binding.program import Reroll
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Dice, Leaf, Node, Reading, is_whole, leaves, sources
from dicewright.language.rewriting import remap_reading

# Each re-roll doubles the plans, so a long run of them is left to enumeration.
_MOST_REROLLS = 4


def is_fresh_throw(kinds: Sequence[Kind], rerolls: Sequence[Reroll], nodes: Sequence[Node]) -> bool:
    """Whether the last re-roll takes every die, and no reading has both old dice and new."""
    last = rerolls[-1]
    adds_dice = any(reroll.keep_old for reroll in rerolls)
    if adds_dice or last.most is not None or not is_whole(last.eligible):
        return False
    read = [leaf for node in nodes for leaf in leaves(node)]
    stages = [{d.stage for d in sources(one)} if isinstance(one, Reading) else None for one in read]
    taken = {dice.group for dice in sources(last.eligible)}
    apart = all(one in ({"first"}, {"final"}) for one in stages)
    return apart and len(rerolls) <= _MOST_REROLLS and all(kind.group in taken for kind in kinds)


class Rethrown:
    name = "a re-roll of all the dice, as an independent throw"

    def __init__(
        self,
        kinds: Sequence[Kind],
        when: Node,
        nodes: Sequence[Node],
        planning: Callable[[Sequence[Kind]], Planning],
    ) -> None:
        """`planning` is given the old kinds and the new, and plans for the earlier re-rolls."""
        plan = planning([*kinds, *(kind._replace(group=_new(kind.group)) for kind in kinds)])
        self._plans: list[Plan] = [plan([when, *(substitute(node, _of_new) for node in nodes)])]
        if when != TRUE:
            self._plans.append(plan([apply("not", when), *nodes]))

    def weights(self, sizes: Sizes) -> Weights:
        return merged([where_first_holds(plan.weights([*sizes, *sizes])) for plan in self._plans])


def _new(group: str) -> str:
    return f"{group} (thrown again)"


def _of_new(leaf: Leaf) -> Node:
    def new(dice: Dice) -> Dice:
        return Dice(_new(dice.group), sides=dice.sides) if dice.stage == "final" else dice

    assert isinstance(leaf, Reading)
    return remap_reading(leaf, new)
