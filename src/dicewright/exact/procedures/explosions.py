"""The hands that exploding dice can make, for a procedure that must hold the dice themselves.

A d2 that explodes on 2 makes the hand 1 half the time, 1 2 a quarter of the time, and so on without
end. Hands are listed by how many explosions they took, until little chance is left to the rest.
"""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import count
from math import lcm

from dicewright.dice.die import Face
from dicewright.exact.dice import landing
from dicewright.language.binding.setup import Kind
from dicewright.language.procedures.hands import Hand
from dicewright.support.budget import afford, spend

UNFOLLOWED: Hand = (-sys.maxsize,)
"""It stands for all the hands that took more explosions than were followed."""

# The chance that may be left unfollowed: little, or once there are many hands, rather more.
_LITTLE, _TOLERABLE, _MANY = Fraction(1, 10**9), Fraction(1, 10**5), 500


class _Chains:
    """What one die can leave lying, by the explosions on the way. Each throw has `sides` ways."""

    def __init__(self, kind: Kind, sides: int, lying: Callable[[Face], Hand]) -> None:
        weights = landing(kind)
        scale = sides // sum(weights.values())
        self._kind, self._lying = kind, lying
        self._weights = {face: weight * scale for face, weight in weights.items()}
        # By the dice that lie so far, and what is added to the one in the air.
        self._going = Counter[tuple[Hand, int]]({((), 0): 1})
        self.by_explosions: list[Counter[Hand]] = []

    def follow_one_more(self) -> None:
        kind, ended, going = self._kind, Counter[Hand](), Counter[tuple[Hand, int]]()
        spend(5 * len(self._going) * len(self._weights), "Following explosions")
        for (hand, carried), ways in self._going.items():
            for face, weight in self._weights.items():
                if face in kind.compound:
                    going[hand, carried + face.value - kind.deduction] += ways * weight
                    continue
                after = tuple(sorted(hand + self._lying(Face(face.value + carried, face.symbols))))
                if face in kind.explode:
                    going[after, -kind.added_less] += ways * weight
                else:
                    ended[after] += ways * weight
        self._going = going
        self.by_explosions.append(ended)


def exploded(dice: Sequence[tuple[Kind, Callable[[Face], Hand], int]]) -> dict[Hand, int]:
    """The weight of each hand. A kind of die comes with how its faces lie, and its number."""
    sides = lcm(*[sum(landing(kind).values()) for kind, _, _ in dice])
    chains = [(_Chains(kind, sides, lying), number) for kind, lying, number in dice]
    each = [one for one, number in chains for _ in range(number)]
    # For the first so many dice, the hands that took each number of explosions in all.
    so_far: list[list[Counter[Hand]]] = [[] for _ in range(len(each) + 1)]
    found, total = Counter[Hand](), sides ** (len(each) - 1)
    for explosions in count():
        so_far[0].append(Counter({(): 1} if not explosions else {}))
        for one, _ in chains:
            one.follow_one_more()
        for at, one in enumerate(each):
            so_far[at + 1].append(_together(so_far[at], one.by_explosions[::-1], at + explosions))
        found, total = Counter({hand: w * sides for hand, w in found.items()}), total * sides
        found.update(so_far[-1][-1])
        left = total - found.total()
        if Fraction(left, total) <= (_TOLERABLE if len(found) > _MANY else _LITTLE):
            break
    return dict(found) | ({UNFOLLOWED: left} if left else {})


def _together(
    ours: Sequence[Counter[Hand]], theirs: Sequence[Counter[Hand]], size: int
) -> Counter[Hand]:
    """Each hand of one side joined with each of the other, list by list. They hold about `size`."""
    pairs = list(zip(ours, theirs, strict=True))
    steps = sum([1 + len(one) * len(other) for one, other in pairs]) * (1 + size / 15)
    afford(10 * steps, "the ways that exploding dice can fall, which are kept from step to step")
    spend(steps, "Following explosions")
    found = Counter[Hand]()
    for one, other in pairs:
        for hand, ways in one.items():
            for more, weight in other.items():
                found[tuple(sorted(hand + more))] += ways * weight
    return found
