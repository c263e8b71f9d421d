"""Dice that a procedure holds from step to step.

A *hand* is a sorted tuple of small numbers, each the code of one die and its face, so that equal
hands are equal tuples and are quick to compare. A hand thrown by a ruleset begins with a negative
code, which says by what rule and parameters it is read.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain, combinations
from threading import Lock
from typing import NamedTuple
from zlib import crc32

from dicewright.dice.die import MAX_SIDES, Die, Face
from dicewright.dice.faces import card_named, cards_meant
from dicewright.dice.pool import by_size
from dicewright.errors import DicewrightError
from dicewright.language.binding.setup import Kind, Setup
from dicewright.language.nodes import Dice, Node, Stage
from dicewright.language.throwing.reading import DiceReader, Lying
from dicewright.support.records import record

Hand = tuple[int, ...]

# Up to here, listing every subset and dropping the repeats is the quicker way.
_FEW = 7


class Piece(NamedTuple):
    """One die. Among equal faces, a rule takes the lowest `order` first.

    With no face it is in the air, and will land at each of its `stages`.
    """

    kind: Kind
    order: int
    face: Face | None
    stages: tuple[Stage, ...] = ("final",)


class Cast:
    """Dice about to be thrown, with every count, size and parameter settled."""

    def __init__(self, setup: Setup, lift: Callable[[], Hand]) -> None:
        self.setup, self._lift = setup, lift

    @cached_property
    def air(self) -> Hand:
        """Their hand before they land. A roll that has steps of its own has none."""
        return self._lift()


class Rule(NamedTuple):
    """How a hand that a ruleset threw is read, and which of its throws it keeps."""

    setup: Setup
    stages: tuple[Stage, ...]
    first_read: tuple[Node, ...] = ()
    """All that is read from the first throw, if nothing reads that together with another."""


@record
class Cards(Die):
    """The faces of a deck. Among numbered cards a 0 is a number, and not a blank."""

    suits: tuple[str, ...] = ()

    __eq__, __hash__ = Die.__eq__, Die.__hash__

    @property
    def label(self) -> str:
        return f"draw from '{self.name}'"

    def face_for(self, typed: object) -> Face:
        """Part of a face will do, such as `bless` or `jack+h`, if no other has it."""
        try:
            return super().face_for(card_named(str(typed), self.suits) or typed)
        except DicewrightError:
            if len(meant := cards_meant(str(typed), self.faces, self.suits)) == 1:
                return meant[0]
            raise

    def _range(self) -> str:
        if not (cards := [face for face in self.faces if {*face.symbols} & {*self.suits}]):
            return super()._range()
        return f"Type a card as {cards[0]} or {cards[-1]}. Its suit can be cut short."

    def shown(self, face: Face) -> int | str:
        return face.json if any(one.value for one in self.faces) else super().shown(face)


@record
class CardsLeft(Cards):
    """A deck, as the die that its next card is. `others` has its cards that are out."""

    others: tuple[Face, ...] = ()

    __eq__, __hash__ = Die.__eq__, Die.__hash__

    @property
    def request(self) -> str:
        return f"Draw from '{self.name}'"

    def face_for(self, typed: object) -> Face:
        every = Cards(self.name, self.faces + self.others, suits=self.suits)
        if (face := every.face_for(typed)) not in self.faces:
            raise DicewrightError(f"There is no '{every.shown(face)}' left in '{self.name}'.")
        return face

    def to_json(self) -> dict[str, object]:
        return super().to_json() | {"drawn": True, "gone": list(map(self.shown, self.others))}


def unsuited(die: Die, face: Face) -> Face:
    """What a card must share with another to match it."""
    if not (isinstance(die, Cards) and die.suits):
        return face
    return Face(face.value, tuple([one for one in face.symbols if one not in die.suits]))


class Hands:
    """The codes of one procedure's dice. `rerolls` says whether any step throws dice again."""

    def __init__(self, rerolls: bool, named: Iterable[str]) -> None:
        """`named` has the file's own dice and decks, in the order in which a tie goes to them."""
        self._rerolls, self._named = rerolls, {name: at for at, name in enumerate(named)}
        self.pieces: list[Piece] = []
        self.lying: list[Lying] = []
        self._codes: dict[Piece, int] = {}
        self._rules: list[Rule] = []
        self._lifted: dict[tuple[int, bool], int] = {}
        self._checksums: dict[Kind, int] = {}
        self._lock = Lock()

    def code(self, piece: Piece) -> int:
        if piece.face is not None and not (self._rerolls or piece.kind.group):
            # What its faces set off no longer matters, so it equals any other die of that face.
            piece = Piece(Kind("", piece.kind.die), *piece[1:]) if any(piece.kind[2:]) else piece
        with self._lock:
            if (code := self._codes.setdefault(piece, len(self.pieces))) == len(self.pieces):
                self.pieces.append(piece)
                face = piece.face or Face(0)
                order = piece.order << 32 | self._last_resort(piece.kind)
                self.lying.append(Lying(unsuited(piece.kind.die, face), face, order, code))
        return code

    def _last_resort(self, kind: Kind) -> int:
        """Settles a tie between dice of equal order. Their codes depend on earlier rolls."""
        if kind not in self._checksums:
            die, triggers = kind.die, map(sorted, kind[2:])
            described = kind.group, die.name, *map(tuple, die.faces), die.weights, *triggers
            self._checksums[kind] = crc32(ascii(described).encode())
        return self._checksums[kind]

    def plain(self, kind: Kind, face: Face | None = None) -> int:
        """A die that belongs to no ruleset. Under whatever name it is thrown, it is the same."""
        kind = Kind("", *kind[1:]) if kind.group else kind
        size, sides, name = by_size(kind.die)
        order = -(size * MAX_SIDES + sides) * (len(self._named) + 1)
        return self.code(Piece(kind, order + self._named.get(name, len(self._named)), face))

    def ruled(self, rule: Rule) -> Hand:
        """Its dice, in the air."""
        air: list[int] = []
        for order, (kind, count) in enumerate(rule.setup.kinds.items()):
            air += [self.code(Piece(kind, order, None, rule.stages))] * count
        with self._lock:
            self._rules.append(rule)
            return (-len(self._rules), *sorted(air))

    def rule_of(self, hand: Hand) -> Rule | None:
        return self._rules[-1 - hand[0]] if hand and hand[0] < 0 else None

    def landed(self, air: int, face: Face) -> Hand:
        kind, order, _, stages = self.pieces[air]
        return tuple(self.code(Piece(kind, order, face, (stage,))) for stage in stages)

    def split(self, hand: Hand) -> tuple[Hand, Hand]:
        """What lies still, and what is in the air."""
        air = tuple([code for code in hand if code >= 0 and self.pieces[code].face is None])
        return tuple([code for code in hand if code not in air]), air

    def lifted(self, hand: Hand, chosen: Hand, keep_old: bool = False) -> Hand | None:
        """The hand with these dice in the air. None if it does not have them all."""
        if (rest := hand if keep_old else without(hand, chosen)) is None:
            return None
        rule = self.rule_of(hand)
        recorded = rule is not None and "thrown" in rule.stages
        for code in chosen:
            if (code, recorded) not in self._lifted:
                stages: tuple[Stage, ...] = ("final", "thrown") if recorded else ("final",)
                air = self.pieces[code]._replace(face=None, stages=stages)
                self._lifted[code, recorded] = self.code(air)
        return tuple(sorted([*rest, *[self._lifted[code, recorded] for code in chosen]]))

    def dice(self, hand: Hand, stage: Stage = "final", group: str | None = None) -> list[Lying]:
        if (rule := self.rule_of(hand)) is None:
            return [self.lying[code] for code in hand]
        if stage not in rule.stages:
            raise DicewrightError(f"The rule does not read '{stage}', so its steps do not keep it.")
        return [
            self.lying[code]
            for code in hand[1:]
            if stage in (piece := self.pieces[code]).stages and group in (None, piece.kind.group)
        ]

    def reader(self, hand: Hand) -> DiceReader:
        """Reads a hand as the ruleset that threw it does."""

        def group(dice: Dice) -> list[Lying]:
            lying = self.dice(hand, dice.stage, dice.group)
            if dice.sides is None:
                return lying
            return [die for die in lying if dice.has(dice.group, self.pieces[die.place].kind.die)]

        return DiceReader(group)

    def in_order(self, hand: Hand) -> list[int]:
        """Lowest face first."""
        if hand and hand[0] >= 0:
            return sorted(hand, key=self.lying.__getitem__)
        return [die.place for die in sorted(self.dice(hand))]

    def faces(self, hand: Hand) -> list[int | str]:
        found = [
            (self.pieces[code].kind.die, self.lying[code].face) for code in self.in_order(hand)
        ]
        return ["-" if die.shown(face) == "-" else face.json for die, face in found]


def hand_of(dice: Iterable[Lying]) -> Hand:
    return tuple(sorted([die.place for die in dice]))


def without(hand: Hand, taken: Iterable[int]) -> Hand | None:
    """None if the hand does not have them all."""
    rest = list(hand)
    try:
        for code in taken:
            rest.remove(code)
    except ValueError:
        return None
    return tuple(rest)


def parts_of(codes: Sequence[int], least: int, most: int) -> list[Hand]:
    """Every different way to take some of these dice: the fewest first, then the earliest."""
    if len(codes) <= _FEW:
        sizes = range(max(least, 0), min(most, len(codes)) + 1)
        parts = dict.fromkeys(chain.from_iterable(combinations(codes, size) for size in sizes))
        return list(parts) if sorted(codes) == codes else [tuple(sorted(one)) for one in parts]
    found: list[Hand] = [()]
    left = len(codes)
    for code, copies in reversed(Counter(codes).items()):
        left -= copies
        found = [
            (code,) * taken + part
            for taken in range(min(copies, most), -1, -1)
            for part in found
            if least - left <= taken + len(part) <= most
        ]
    return [tuple(sorted(part)) for part in sorted(found, key=len) if least <= len(part) <= most]
