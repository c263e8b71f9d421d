"""The depths to which a question's explosions are followed, each about twice the last.

Five exploding d6 are followed for 3 added dice, then 7, then 15. A pool of 330 nearly always adds
far more, so if the first depth was slow and settled little, the next is 132.
"""

from collections.abc import Sequence

from dicewright.exact.dice import Sizes, landing
from dicewright.exact.plan.question import Depth
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Node, Rank, Reading, leaves, views_under

_MOST_GROWTH = 3


class Depths:
    def __init__(
        self, kinds: Sequence[Kind], sizes: Sizes, nodes: Sequence[Node], reach: int
    ) -> None:
        """`reach` is how high a reading must go to leave the question's constants behind."""
        self._kinds, self._sizes, self._nodes = kinds, sizes, nodes
        top = max(max(die.top.value, die.top.value - die.bonus) for _, die, *_ in kinds)
        # A modifier counts once, so it is no part of what doubles.
        self._modifier = modifier = max([0, *(kind.die.bonus for kind in kinds if kind.compound)])
        level = max(top + 1, min(reach + 1, 10 * (top - modifier) + modifier))
        self.current = self._doubled = Depth(3, level)
        self._costs: list[float] = []
        self._may_skip = True

    def least_steps(self) -> float:
        """A low guess at the current depth's steps, from how those of the last two grew."""
        if len(costs := self._costs) < 2:
            return sum(costs)
        return costs[-1] * min(max(1, costs[-1] / (2 * costs[-2] + 1)), _MOST_GROWTH)

    def deepen(self, spent: float, *, is_far_off: bool) -> None:
        """After a depth that took so many steps, and perhaps left most throws unsettled."""
        extras, level = self.current
        self._costs.append(spent)
        self.current = self._doubled = Depth(2 * extras + 1, 2 * level - self._modifier)
        if is_far_off and self._may_skip and extras + 1 >= _deepest_rank(self._nodes):
            likely = map(_likely_extras, self._kinds, self._sizes)
            self.current = self.current._replace(extras=max(self.current.extras, *likely))

    def go_back(self) -> bool:
        """To the first depth that was skipped, which may yet settle the question. False if none."""
        has_skipped = self.current != self._doubled
        self.current, self._may_skip = self._doubled, False
        return has_skipped


def _likely_extras(kind: Kind, dice: int) -> int:
    """Twice as many as their explosions add on average."""
    if not kind.explode:
        return 0
    weights = landing(kind)
    again = sum(weights.get(face, 0) for face in kind.explode)
    return 2 * dice * again // (sum(weights.values()) - again)


def _deepest_rank(nodes: Sequence[Node]) -> int:
    """So many added dice fill every rank from the top, as ten do `best(10)`, in any pool."""
    readings = (leaf for node in nodes for leaf in leaves(node) if isinstance(leaf, Reading))
    ranks = [view for one in readings for view in views_under(one) if isinstance(view, Rank)]
    return max([rank.skip + (rank.take or 0) for rank in ranks if rank.from_top], default=0)
