"""Groups that no reading or re-roll links are independent: solved apart, then combined one by one.

For `max(s0, s1, s2)` over three groups, s0 and s1 are solved apart and their tables crossed. Only
`max(s0, s1)` is kept of that, so the table that meets s2 is no larger than the first.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import attrgetter

from dicewright.exact.dice import Sizes
from dicewright.exact.plan.question import Plan, components
from dicewright.exact.plan.stages import Stage, joined_by, stages
from dicewright.exact.weights import Weights, crossed, merged, table_bytes, tabulate
from dicewright.language.arithmetic import operations, substitute
from dicewright.language.binding.program import Step
from dicewright.language.nodes import (
    NOTHING,
    Dice,
    Join,
    Leaf,
    Node,
    Rank,
    Term,
    Total,
    View,
    dice_read,
    drawn_from,
    inputs,
    is_plain,
    leaves,
    remap,
    sources,
)
from dicewright.support.budget import TABLE_BYTES, afford, paced, reserve, spend

Groups = frozenset[str]

_GROUP = attrgetter("group")
_FEW_READINGS = 3
_SLICE, _MOST_RESULTS = 400_000, 150_000


class Links:
    """Which of a roll's groups a value reads, and which its re-rolls tie together."""

    def __init__(self, groups: Groups, steps: Sequence[Step]) -> None:
        self.all = groups
        self._read: dict[int, tuple[Node, Groups]] = {}
        self.by_step = [
            self.read_by(step.when) | groups & {dice.group for dice in sources(step.eligible)}
            for step in steps
        ]

    def read_by(self, node: Node) -> Groups:
        # A node's hash walks its whole tree. The entry keeps the node, so its id stays its own.
        if (found := self._read.get(id(node))) is None:
            dice = dice_read(node)
            groups = self.all if dice is None else self.all.intersection(map(_GROUP, dice))
            found = self._read[id(node)] = node, groups
        return found[1]

    def components(self, read: Iterable[Groups]) -> list[Groups]:
        """The groups that these sets link, directly or not, in the order first met."""
        sets = dict.fromkeys(read)
        wanted = set().union(*sets)
        return [groups for groups in components([*sets, *self.by_step]) if groups & wanted]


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


def may_split(leaf: Leaf, links: Links, readings: int) -> bool:
    """Whether `groups_apart` could do anything with it, beside so many readings in all."""
    if not isinstance(leaf, Total):
        return False
    if len(leaf.terms) > 1 and len(set(inputs(leaf))) > 1:
        return True
    return _is_costly(leaf, links, readings) and len(links.read_by(leaf)) > 1


def _is_costly(total: Total, links: Links, readings: int) -> bool:
    """Whether a term of it that reads several groups should be split between them."""
    is_of_many = readings > _FEW_READINGS and len(links.all) > 2
    return bool(links.by_step) or (is_of_many and type(total.terms[0].of) is Rank)


def groups_apart(
    nodes: Sequence[Node], links: Links, fewest: Callable[[View], int]
) -> list[Node] | None:
    """The nodes with their totals split by groups, if that leaves the groups independent.

    Beside `highest(a)` and `highest(b)`, `sum(a) + sum(b)` becomes two totals.
    A sum of several groups is one product, so it is split only where they are costly to link, or
    where each group's own sum is read anyway, as in `a + b + c - min(a, b, c)`.
    With re-rolls or many readings, `sum(a + b)` and `highest(a + b)` are split as well.
    """
    found = dict.fromkeys(leaf for node in nodes for leaf in leaves(node))
    plain = not links.by_step and all(isinstance(one, Total) and is_plain(one) for one in found)
    ways, finest = dict[Total, str](), dict[Total, Total]()
    for total in (leaf for leaf in found if isinstance(leaf, Total)):
        ways[total], finest[total] = "+", total
        if _is_costly(total, links, len(found)):
            ways[total] = _way(total, links.all, fewest)
            finest[total] = _by_group(total, links.all, ways[total])
    own = {total: _by_groups(finest[total], links.read_by) for total in ways}
    alone = {_unscaled(total) for total in own}
    totals = [one for one in own if not plain or alone.issuperset(map(_unscaled, own[one]))]
    split: dict[Leaf, Sequence[Leaf]] = {total: own[total] for total in totals}
    read = (part for leaf in found for part in split.get(leaf, [leaf]))
    linked = links.components(map(links.read_by, read))

    def component(term: Node) -> Groups:
        return next((one for one in linked if one & links.read_by(term)), frozenset())

    sums: dict[Leaf, Node] = {}
    for total in totals:
        if len(parts := _by_groups(finest[total], component)) > 1:
            sums[total] = joined_by(ways[total], parts if ways[total] == "+" else own[total])
    return [substitute(node, lambda x: sums.get(x, x)) for node in nodes] if sums else None


def _way(total: Total, groups: Groups, fewest: Callable[[View], int]) -> str:
    """How it comes from each group's own. The highest of no dice is 0, so each must have some."""
    match total.terms:
        case [Term(1, Rank(Join(parts), 0, 1, from_top), None)] if all(
            isinstance(one, Dice) and (one.group not in groups or fewest(one)) for one in parts
        ):
            return "max" if from_top else "min"
    return "+"


def _by_group(total: Total, groups: Groups, way: str) -> Total:
    """With a term for each of these groups, where that way of combining them allows it."""
    terms = []
    for term in total.terms:
        if way != "+" or is_plain(term.of):
            for group in filter(groups.__contains__, dict.fromkeys(drawn_from(term.of))):
                terms.append(term._replace(of=remap(term.of, partial(_if_in, group))))
        else:
            terms.append(term)
    return Total(tuple(terms))


def _if_in(group: str, dice: Dice) -> View:
    return dice if dice.group == group else NOTHING


def _unscaled(total: Total) -> object:
    return total.terms[0][1:] if len(total.terms) == 1 else total


def _by_groups(total: Total, groups_of: Callable[[Node], Groups]) -> list[Total]:
    terms: dict[Groups, list[Term]] = {}
    for term in total.terms:
        terms.setdefault(groups_of(Total((term,))), []).append(term)
    return [Total(tuple(own)) for own in terms.values()]
