"""Groups that no reading or re-roll links are independent: solved apart, then combined one by one.

For `max(s0, s1, s2)` over three groups, s0 and s1 are solved apart and their tables crossed. Only
`max(s0, s1)` is kept of that, so the table that meets s2 is no larger than the first.
"""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter

from dicewright.exact.dice import Sizes
from dicewright.exact.plan.question import Plan, components
from dicewright.exact.plan.stages import Stage, stages
from dicewright.exact.weights import Weights, crossed, merged, table_bytes, tabulate
from dicewright.language.arithmetic import operations
from dicewright.language.binding.program import Reroll
from dicewright.language.nodes import Leaf, Node, Total, dice_read, sources
from dicewright.support.budget import TABLE_BYTES, afford, paced, reserve, spend

Groups = frozenset[str]

_GROUP = attrgetter("group")
_SLICE, _MOST_RESULTS = 400_000, 150_000


class Links:
    """Which of a roll's groups a value reads, and which its re-rolls tie together."""

    def __init__(self, groups: Groups, rerolls: Sequence[Reroll]) -> None:
        self.all = groups
        self._read: dict[int, tuple[Node, Groups]] = {}
        self.by_reroll = [
            self.read_by(reroll.when) | groups & {dice.group for dice in sources(reroll.eligible)}
            for reroll in rerolls
        ]

    def read_by(self, node: Node) -> Groups:
        # A node's hash walks its whole tree. The entry keeps the node, so its id stays its own.
        if (found := self._read.get(id(node))) is None:
            dice = sources(node) if isinstance(node, Total) else dice_read(node)
            groups = self.all if dice is None else self.all.intersection(map(_GROUP, dice))
            found = self._read[id(node)] = node, groups
        return found[1]

    def components(self, read: Iterable[Groups]) -> list[Groups]:
        """The groups that these sets link, directly or not, in the order first met."""
        if not self.by_reroll:
            return components(read)
        sets = dict.fromkeys(read)
        wanted = set().union(*sets)
        return [groups for groups in components([*sets, *self.by_reroll]) if groups & wanted]


class Combination:
    """What to ask of each of some independent sets of groups, and how to combine the answers."""

    def __init__(
        self, nodes: Sequence[Node], linked: Sequence[Groups], read_by: Callable[[Leaf], Groups]
    ) -> None:
        places = {group: place for place, groups in enumerate(linked) for group in groups}

        def place_of(leaf: Leaf) -> int:
            return places[min(groups)] if (groups := read_by(leaf)) else 0

        found = stages(nodes, len(linked), place_of)
        # In `if c > m then c else m`, the groups that m reads are met last and needed first.
        self._way, last_place = 1, len(linked) - 1
        if (widest := _widest(found)) > 2:
            backwards = stages(nodes, len(linked), lambda leaf: last_place - place_of(leaf))
            if _widest(backwards) < widest:
                self._way, found = -1, backwards
        self.width = _widest(found)
        """The most values that vary apart in a table on the way."""
        self.asked = [stage.own for stage in found][:: self._way]
        self._joins = [stage.kept for stage in found[1:]]

    def of(self, tables: Iterable[Weights]) -> Weights:
        table, *others = list(tables)[:: self._way]
        for nodes, other in zip(self._joins, others, strict=True):
            spend(30, "Combining independent dice")
            table = combined(nodes, table, other)
        return table


def _widest(found: Sequence[Stage]) -> int:
    return max([stage.width for stage in found[:-1]], default=0)


def combined(nodes: Sequence[Node], left: Weights, right: Weights) -> Weights:
    """Some arithmetic over every pair of rows. Too many for memory go a slice at a time."""
    whole, pairs = left.whole and right.whole, len(left.rows) * len(right.rows)
    width = len(next(iter(left.rows))) + len(next(iter(right.rows)))
    if table_bytes(pairs, width, left.denominator * right.denominator) <= TABLE_BYTES:
        return tabulate(nodes, crossed(left, right), whole)
    costly = f"{pairs:,} combinations of the groups' results"
    afford(pairs * (0.3 + width / 17 + sum(map(operations, nodes)) / 15), costly)
    rows, most = list(left.rows.items()), _SLICE // len(right.rows) + 1
    found = Weights({}, 1)
    for start in paced(range(0, len(rows), most), f"slices of {costly}"):
        some = left._replace(rows=dict(rows[start : start + most]))
        found = merged([found, tabulate(nodes, crossed(some, right), whole)])
        # Results that hardly repeat would fill as large a table as the pairs themselves.
        if len(found.rows) > _MOST_RESULTS:
            reserve(table_bytes(pairs, width, found.denominator), costly)
    return found


class Independent:
    name = "independent dice solved apart"

    def __init__(self, combination: Combination, plans: Sequence[Plan]) -> None:
        self._combination, self._plans = combination, plans

    def weights(self, sizes: Sizes) -> Weights:
        return self._combination.of(plan.weights(sizes) for plan in self._plans)
