"""Rules that only ask which dice match. Throws that differ only in which face is which are one.

For them 2 2 5 is the same as 6 6 1, so 3d6 has three *patterns* in place of 56 sorted throws: three
alike in 6 ways, a pair in 90, and no match in 120. Each has its largest set on the lowest face.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, repeat

from dicewright.dice.faces import EVERY
from dicewright.exact.batch import Throw
from dicewright.exact.dice import Sizes, landing
from dicewright.exact.methods.enumeration import Enumeration
from dicewright.language.binding.program import Reroll
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import (
    Cancel,
    Commonest,
    Dice,
    Join,
    Leaf,
    Node,
    Pattern,
    Sets,
    Total,
    View,
    leaves,
    sources,
    views_under,
)
from dicewright.language.throwing.throw import picked
from dicewright.support.budget import spend

_BY_MATCHES = (Dice, Join, Sets, Cancel)
# Dice that can fall into more sets than this already have too many patterns to list.
_MOST_SETS = 100


def is_symmetric(kinds: Sequence[Kind], rerolls: Sequence[Reroll], nodes: Sequence[Node]) -> bool:
    if len(kinds) != 1 or len(set(landing(kinds[0]).values())) > 1:
        return False
    read = chain.from_iterable(map(leaves, [*nodes, *(reroll.when for reroll in rerolls)]))
    taken = (picked(reroll, reroll.eligible) for reroll in rerolls)
    return all(map(_reads_a_pattern, read)) and all(map(_treats_faces_alike, taken))


def _reads_a_pattern(leaf: Leaf) -> bool:
    if isinstance(leaf, Total):
        return all(term.faces == EVERY and _treats_faces_alike(term.of) for term in leaf.terms)
    return isinstance(leaf, Pattern) and leaf.kind == "largest_set" and _treats_faces_alike(leaf.of)


def _treats_faces_alike(view: View) -> bool:
    """The most repeated face is the lowest on a tie. That is no matter only if the tied faces
    are alike in all that is remembered, so not among some of the dice, nor beside other throws."""
    return {dice.stage for dice in sources(view)} in ({"first"}, {"final"}) and all(
        isinstance(one.of, Dice) if isinstance(one, Commonest) else isinstance(one, _BY_MATCHES)
        for one in views_under(view)
    )


class Patterns(Enumeration):
    name = "every pattern of matching dice, one by one"

    def first_throws(self, sizes: Sizes) -> int:
        """The partitions of the dice into no more sets than there are faces."""
        (dice,), (faces,) = sizes, self._sides
        ways = [1] + [0] * dice
        for size in range(1, min(dice, faces, _MOST_SETS) + 1):
            for total in range(size, dice + 1):
                ways[total] += ways[total - size]
        return ways[dice]

    def _listed(self, sizes: Sizes) -> tuple[list[Throw], list[int]]:
        """The dice are added one at a time, to the sizes of the sets so far."""
        (dice,), (codes,) = sizes, self._dice
        found: dict[tuple[int, ...], int] = {(): 1}
        for _ in range(dice):
            spend(sum(map(len, found)) + len(found), "Listing the throws")
            before, found = found, Counter()
            for sets, ways in before.items():
                for size in set(sets):
                    at = sets.index(size)
                    found[(*sets[:at], size + 1, *sets[at + 1 :])] += ways * sets.count(size)
                if len(sets) < len(codes):
                    found[(*sets, 1)] += ways * (len(codes) - len(sets))
        return [(tuple(chain(*map(repeat, codes, sets))),) for sets in found], [*found.values()]

    def _merged(self, throws: dict[Throw, int]) -> dict[Throw, int]:
        spend(len(throws) * 10, "Following re-rolls")
        found: dict[Throw, int] = Counter()
        for throw, weight in throws.items():
            found[_renamed(self._dice[0], throw)] += weight
        return found


def _renamed(codes: Iterable[int], throw: Throw) -> Throw:
    """A throw may remember several hands, whose faces are all renamed together."""
    hands = [one for one in throw if isinstance(one, tuple)]
    faces = sorted(set().union(*hands), key=lambda face: [-hand.count(face) for hand in hands])
    name = dict(zip(faces, codes, strict=False)).__getitem__
    return tuple(
        [tuple(sorted(map(name, one))) if isinstance(one, tuple) else one for one in throw]
    )
