"""Faces that a rule only ever matches with each other, so that it is no matter which is which.

Throwing a d20 until a face repeats, to have seen 3, 8 and 17 is as good as to have seen 1, 2 and 3.
So each state's faces are *renamed*, in all its hands together, and a million states become twenty.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from dicewright.dice.die import Face
from dicewright.dice.faces import Faces
from dicewright.exact.dice import landing
from dicewright.exact.procedures.faces import LinkedHands, faces_chosen
from dicewright.exact.procedures.landings import Landings
from dicewright.exact.procedures.readings import Readings
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import (
    Cancel,
    Dice,
    Join,
    Only,
    PairOff,
    Pattern,
    Reading,
    Sets,
    Total,
    View,
    views_under,
)
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.evaluation import Memo
from dicewright.language.procedures.hands import Hand, Hands, unsuited
from dicewright.language.procedures.names import OWN
from dicewright.support.budget import spend

# Renaming fewer faces than this saves less than it costs.
_FEWEST = 3
# Enough to count the copies of one die in a hand.
_BITS = 32


class Matching(NamedTuple):
    """Hands whose faces are only matched, but for what these choices and weights tell apart."""

    keys: frozenset[int]
    chosen: frozenset[Faces]
    weights: frozenset[frozenset[tuple[Face, int]]]


def matching(readings: Readings, hands: LinkedHands) -> Matching | None:
    """Under best play there is none, as a player is told which dice to take by their faces."""
    procedure, names = readings.procedure, readings.names
    own = procedure.own.setup.rerolls if procedure.own and OWN in hands.keys else ()
    ruled = any(names.variables[key].rules for key in hands.keys - {OWN})
    if own or ruled or procedure.plays_best or hands.is_gone_through:
        return None
    chosen = set[Faces]()
    for part in hands.parts(names, *(one.node for one in hands.early)):
        if not (isinstance(part, View | Reading) and _only_matches(part)):
            return None
        chosen.update(faces_chosen(part))
    weights = (one.weights.items() for one in hands.writers if isinstance(one, do.Draw))
    return Matching(hands.keys, frozenset(chosen), frozenset(map(frozenset, weights)))


def _only_matches(item: View | Reading) -> bool:
    """Whether it reads no number or rank, so that only its choices of faces tell them apart."""
    if isinstance(item, Total) and any(term.faces is None for term in item.terms):
        return False
    if isinstance(item, PairOff) or (isinstance(item, Pattern) and item.kind != "largest_set"):
        return False
    return all(isinstance(one, Dice | Join | Only | Sets | Cancel) for one in views_under(item))


def alike_faces(
    found: Matching, readings: Readings, landings: Landings, kinds: Collection[Kind]
) -> list[list[Face]]:
    """The sets of faces that can take each other's places, when these kinds of dice are thrown."""
    if any(kind.explodes for kind in kinds):
        return []
    hands, start = readings.procedure.hands, readings.procedure.start
    weights: list[Mapping[Face, int]] = [*map(dict, found.weights), *map(landing, kinds)]
    cards = {code for key in found.keys for code in landings.as_landed(start.get(key) or ())}
    faces = {(hands.pieces[code].kind.die, hands.lying[code].face) for code in cards}
    faces |= {(kind.die, face) for kind in kinds for face in landing(kind)}
    # Cards that match without being the same, as those of two suits do, must stay as they are.
    every, numbers = sorted({face for _, face in faces}), {unsuited(*one) for one in faces}
    if not len(every) == len(numbers) == len({(unsuited(*one), one[1]) for one in faces}):
        return []
    alike = defaultdict[object, list[Face]](list)
    for face in every:
        looks = *[one.times(face) for one in found.chosen], *[one.get(face) for one in weights]
        alike[looks].append(face)
    return [some for some in alike.values() if len(some) >= _FEWEST]


class Renaming:
    """Of faces that are alike, the one that the hands have most of becomes the first, and so on."""

    def __init__(self, keys: frozenset[int], hands: Hands, alike: Sequence[Sequence[Face]]) -> None:
        self.keys, self._hands = keys, hands
        self._faces = [face for some in alike for face in some]
        self._places = {face: place for place, face in enumerate(self._faces)}
        self._sets = [range(at := self._places[some[0]], at + len(some)) for some in alike]
        self._blanks: dict[object, int] = {}
        self._parts, self._codes = Memo(self._parts_of), Memo(self._code_of)

    def _parts_of(self, code: int) -> tuple[int, int] | None:
        """The place of a die's face, and a number for all else that is known of the die."""
        piece = self._hands.pieces[code] if code >= 0 else None
        if piece is None or piece.face not in self._places:
            return None
        blank = self._blanks.setdefault(piece._replace(face=None), len(self._blanks))
        return self._places[piece.face], blank

    def _code_of(self, change: tuple[int, int]) -> int:
        code, place = change
        return self._hands.code(self._hands.pieces[code]._replace(face=self._faces[place]))

    def rename(self, keys: Sequence[int], values: list[Any]) -> None:
        parts, held, work = self._parts, [0] * len(self._faces), len(self._faces)
        for at, key in enumerate(keys):
            for code in values[key] or ():
                if part := parts[code]:
                    held[part[0]] += 1 << _BITS * (part[1] * len(keys) + at)
            work += len(values[key] or ())
        spend(5 + work / 3, "Following the steps")
        moves = {
            old: new
            for places in self._sets
            for old, new in zip(sorted(places, key=held.__getitem__)[::-1], places, strict=True)
        }
        for key in keys:
            if values[key]:
                values[key] = self._renamed(values[key], moves)

    def _renamed(self, hand: Hand, moves: Mapping[int, int]) -> Hand:
        parts, codes = self._parts, self._codes
        return tuple(sorted([codes[c, moves[p[0]]] if (p := parts[c]) else c for c in hand]))
