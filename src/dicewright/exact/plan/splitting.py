"""A total over several groups, split between them so that it no longer links them.

`sum(a + b)` is `sum(a) + sum(b)`, and `highest(a + b)` is `max(highest(a), highest(b))`.
"""

from collections.abc import Callable, Sequence
from functools import partial

from dicewright.exact.plan.independence import Groups, Links
from dicewright.exact.plan.stages import joined_by
from dicewright.language.arithmetic import substitute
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
    drawn_from,
    inputs,
    is_plain,
    leaves,
)
from dicewright.language.rewriting import remap


def adds_views(leaf: Leaf) -> bool:
    return isinstance(leaf, Total) and len(leaf.terms) > 1 and len(set(inputs(leaf))) > 1


def groups_apart(
    nodes: Sequence[Node], links: Links, fewest: Callable[[View], int] | None = None
) -> list[Node] | None:
    """The nodes with their totals split by groups, if that leaves the groups independent.

    Beside `highest(a)` and `highest(b)`, `sum(a) + sum(b)` becomes two totals.
    A sum of several groups is one product, so it is split only where they are costly to link, or
    where each group's own sum is read anyway, as in `a + b + c - min(a, b, c)`.
    Given the `fewest` dice in a view, it splits all that it can, even within a term.
    """
    found = dict.fromkeys(leaf for node in nodes for leaf in leaves(node))
    plain = not fewest and all(isinstance(one, Total) and is_plain(one) for one in found)
    ways, finest = dict[Total, str](), dict[Total, Total]()
    for total in (leaf for leaf in found if isinstance(leaf, Total)):
        ways[total], finest[total] = "+", total
        if fewest:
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
