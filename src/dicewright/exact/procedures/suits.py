"""Suits that a deal treats alike, so that it need not remember which of them is which.

For a flush, three hearts and a club are as good as three spades and a diamond. So each suit's
values are kept in sorted order, and shared out among the suits again at the end.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, permutations
from math import factorial
from typing import Any, NamedTuple

from dicewright.dice.die import Face
from dicewright.language.nodes import Node, Only, Reading, is_plain
from dicewright.language.rewriting import with_choices

# With more, sharing the values out again would cost more than the sorting saves.
_MOST_SUITS = 6
_ANY_SUIT = ""


class AlikeSuits(NamedTuple):
    """The places of the readings that read no suit, and of each suit's, in the same order."""

    common: list[int]
    by_suit: list[list[int]]

    @property
    def order(self) -> list[int]:
        return [*self.common, *chain.from_iterable(self.by_suit)]


def alike_suits(
    hands: Iterable[Sequence[Face]], suits: Sequence[str], floors: Mapping[Node, Any]
) -> AlikeSuits | None:
    """None unless swapping two suits changes no hand, nor the deck, nor the set of readings."""
    if not 1 < len(suits) <= _MOST_SUITS or not all(_is_even(hand, suits) for hand in hands):
        return None
    common: list[int] = []
    places: dict[str, dict[object, int]] = {suit: {} for suit in suits}
    for place, (reading, floor) in enumerate(floors.items()):
        assert isinstance(reading, Reading)
        named, shape = _of_any_suit(reading, suits)
        if len(named) > 1:
            return None
        if named:
            places[named.pop()][shape, floor] = place
        else:
            common.append(place)
    shapes = places[suits[0]].keys()
    if not shapes or any(own.keys() != shapes for own in places.values()):
        return None
    return AlikeSuits(common, [[own[shape] for shape in shapes] for own in places.values()])


def _is_even(hand: Sequence[Face], suits: Sequence[str]) -> bool:
    first, *others = (
        Counter(face.value for face in hand if face.symbols == (suit,)) for suit in suits
    )
    simple = all(len(face.symbols) < 2 for face in hand)
    return simple and others.count(first) == len(others)


def _of_any_suit(reading: Reading, suits: Sequence[str]) -> tuple[set[str], Reading]:
    """The suits that a reading can tell from the others, and the reading with those left blank."""
    named = set[str]()

    def blank(choice: Only) -> Only:
        faces, cards = choice.faces, choice.of
        own = {*faces.symbols, *(one for face in faces.exactly for one in face.symbols)} & {*suits}
        # `best`, `unique` and the like choose among cards of one number by the order of the suits.
        named.update(suits if own and (faces.exactly or not is_plain(cards)) else own)
        symbols = (_ANY_SUIT if symbol in suits else symbol for symbol in faces.symbols)
        return Only(cards, faces._replace(symbols=tuple(symbols)), choice.keep)

    return named, with_choices(reading, blank)


def sorted_by_suit(common: int, each: int, state: tuple[Any, ...]) -> tuple[Any, ...]:
    """After so many `common` values, the state has `each` for every suit."""
    return sum(sorted(_suits_in(state[common:], each)), state[:common])


def shared_out(
    rows: Mapping[tuple[int, ...], int], suits: AlikeSuits
) -> dict[tuple[int, ...], int]:
    """From rows in the suits' `order`, those in the readings' own, for every order of the suits."""
    common, each, order = len(suits.common), len(suits.by_suit[0]), suits.order
    columns, found = list(map(order.index, range(len(order)))), Counter[tuple[int, ...]]()
    for row, weight in rows.items():
        orders = set(permutations(_suits_in(row[common:], each)))
        for one in orders:
            values = sum(one, row[:common])
            share = weight * factorial(len(suits.by_suit)) // len(orders)
            found[tuple(map(values.__getitem__, columns))] += share
    return found


def _suits_in(values: tuple[Any, ...], each: int) -> Iterator[tuple[Any, ...]]:
    return zip(*[iter(values)] * each, strict=True)
