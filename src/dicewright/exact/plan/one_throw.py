"""A question about dice that are thrown once: its readings go straight to the cheapest method."""

from collections.abc import Sequence
from itertools import repeat

from dicewright.exact.dense import Tabulation
from dicewright.exact.dice import Sizes, dice_of, identical, landing
from dicewright.exact.methods.cheapest import cheapest_formula, cheapest_method
from dicewright.exact.methods.problem import Method, Problem
from dicewright.exact.plan.question import Question
from dicewright.exact.weights import Weights
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Dice, Node, Op, Sum, View, joined
from dicewright.language.rewriting import remap_reading
from dicewright.support.budget import spend

PLANNING = 100
# A formula that takes fewer steps than this is used without looking for anything quicker.
_TRIFLING = 2_000


def has_operation(node: Node) -> bool:
    if isinstance(node, Sum):
        return any(has_operation(term) for _, term in node.terms)
    return isinstance(node, Op)


def largest(pools: Sequence[Sizes]) -> Sequence[Sizes]:
    """Pools that between them are as large as any. In a range, that is the last."""
    return pools[-1:] if list(map(max, pools[0], *pools)) == list(pools[-1]) else pools


class OneThrow:
    """Dice that lie as they fall, so that each kind is a part and there is only one case."""

    def __init__(self, kinds: Sequence[Kind], question: Question, pools: Sequence[Sizes]) -> None:
        spend(PLANNING, "Reading the rule")

        def as_parts(dice: Dice) -> View:
            return joined(*[dice_of(at) for at, k in enumerate(kinds) if dice.has(k.group, k.die)])

        question = question.over(list(map(remap_reading, question.readings, repeat(as_parts))))
        nodes, parts = question.arithmetic, list(map(identical, map(landing, kinds)))
        asked = nodes if any(map(has_operation, nodes)) else None
        self._problem = Problem(question.readings, parts, largest(pools), iter(pools), asked)
        self._tabulation = Tabulation(nodes, len(question.leaves))
        self._formula = formula = cheapest_formula(self._problem)
        most = list(map(max, *pools, repeat(0)))
        self.is_trifling = formula is not None and formula.cost(most) < _TRIFLING
        self._method = formula if self.is_trifling else None

    @property
    def method(self) -> Method:
        """A walk is planned only when it is needed, as enumeration may be over sooner."""
        self._method = self._method or cheapest_method(self._problem, self._formula)
        return self._method

    @property
    def methods(self) -> list[str]:
        return [self.method.name]

    def cost(self, sizes: Sizes) -> float:
        return self.method.cost(sizes)

    def weights(self, sizes: Sizes) -> Weights:
        return self._tabulation.of(self.method.count(sizes))
