"""Dealing from a deck: every way that the hands can fall.

Two cards from 1 1 2 are 1 1 in one way and 1 2 in two, and each leaves the other card in the deck.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import comb, lcm, prod
from typing import Any

from dicewright.dice.die import Face
from dicewright.language.procedures.hands import Hand, Hands, parts_of, without
from dicewright.support.budget import afford, spend
from dicewright.support.names import counted

Deal = tuple[Hand, ...]
"""What is left of the deck, and then each hand."""


def deals(
    hands: Hands, deck: Hand, counts: Sequence[int], weights: Mapping[Face, int]
) -> dict[Deal, int]:
    found: dict[Deal, Any] = {(deck,): 1}
    for count in counts:
        before, found = found, {}
        ways = _different_hands(deck, count) * len(before)
        afford(ways * (10 + count), f"{ways:,} different hands of {counted(count, 'card')}")
        for (left, *dealt), weight in before.items():
            drawn = _weighted(hands, left, count, weights) if weights else _even(left, count)
            for hand, share in drawn:
                found[without(left, hand) or (), *dealt, hand] = weight * share
    scale = lcm(*(weight.denominator for weight in found.values()))
    return {deal: int(weight * scale) for deal, weight in found.items()}


def _different_hands(deck: Hand, count: int) -> int:
    ways = [1] + [0] * count
    for copies in Counter(deck).values():
        ways = [sum(ways[max(0, size - copies) : size + 1]) for size in range(count + 1)]
    return ways[count]


def _even(deck: Hand, count: int) -> Iterator[tuple[Hand, int]]:
    copies = Counter(deck)
    for hand in parts_of(deck, count, count):
        spend(6 + count + len(deck) / 20, "Dealing the cards")
        yield hand, prod(comb(copies[code], hand.count(code)) for code in set(hand))


def _weighted(
    hands: Hands, deck: Hand, count: int, weights: Mapping[Face, int]
) -> Iterator[tuple[Hand, Fraction]]:
    """One card at a time, each as likely as its weight among those that are left."""
    chances: Mapping[Hand, Fraction] = {(): Fraction(1)}
    for _ in range(count):
        after: dict[Hand, Fraction] = {}
        for hand, chance in chances.items():
            left = Counter(deck) - Counter(hand)
            shares = {code: n * weights.get(hands.lying[code].face, 1) for code, n in left.items()}
            spend(10 * len(shares), "Dealing the cards")
            whole = sum(shares.values())
            for code, share in shares.items():
                more = tuple(sorted((*hand, code)))
                after[more] = after.get(more, 0) + chance * Fraction(share, whole)
        chances = after
    yield from chances.items()
