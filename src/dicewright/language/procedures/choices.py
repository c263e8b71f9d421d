"""A choice as it is put to a player: plain data, for a terminal, a page or a chat."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from dicewright.dice.faces import card_named
from dicewright.dice.sources import split_faces
from dicewright.errors import DicewrightError
from dicewright.language.binding.setup import Kind
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.hands import Hand, Hands
from dicewright.language.procedures.instructions import Values
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.throwing.throw import Offer, unlike
from dicewright.language.throwing.thrown import Throw, ThrownDie
from dicewright.support.figures import decimal, percent, ratio
from dicewright.support.names import fold, gist, listed, shorten

Shown = int | bool | str | list[int | str]
"""A number, a flag, a word, or the faces of some dice."""

LIST_PILES = "?"
"""What to type at a choice, to see what is left of each deck."""

_LONGEST_VALUE = 300
_LONGEST_PILE = 2_000


class Option(NamedTuple):
    """`pick` is what to type for it. `worth` is the aim's mean after it, if that is known."""

    pick: str
    label: str
    worth: Fraction | None = None
    dice: tuple[tuple[str, ...], ...] = ()
    """Each die that it takes: its face, any group that it is in, and its size."""


@dataclass(frozen=True)
class Choice:
    """`faces` and `lines` are the roll so far: every face as it was thrown, and each step in words.

    `best` is the place of the best option. It is None when that is too big to work out.
    """

    question: str
    options: tuple[Option, ...]
    best: int | None
    aim: str
    worth_is_chance: bool
    situation: Mapping[str, Shown]
    faces: tuple[int | str, ...]
    lines: tuple[str, ...]
    dice: tuple[ThrownDie, ...] = ()
    """Each name's latest throw or draw as it now lies, and those just before it in a loop."""
    suits: tuple[str, ...] = ()
    heaps: tuple[str, ...] = ()
    """The names in the situation, such as a deck's, whose cards are counted and not listed."""
    latest: tuple[str, ...] = ()
    """The last of the `lines`: what has happened since the choice before."""
    usual: str | None = None
    """For a rule's own re-roll, which has no best option, the pick that the odds assume."""

    def standing(self, *, beside_dice: bool = False) -> list[str]:
        """The situation in brief. Beside its `dice`, it leaves out what they already show."""
        found = []
        for name, value in self.situation.items():
            text = value.replace("_", " ") if isinstance(value, str) else shown_text(value)
            if isinstance(value, list) and name in self.heaps:
                text = f"({len(value):,} left)"
            elif isinstance(value, list) and beside_dice:
                lying = [str(die.face) for die in self.dice if die.group == name]
                if not value or sorted(lying) == sorted(map(str, value)):
                    continue
            found.append(f"{name.replace('_', ' ')} {shorten(text, _LONGEST_VALUE)}")
        return found

    def piles(self) -> dict[str, str]:
        """What each of the `heaps` holds, as in "1+white x4, 3+white"."""
        return {
            name: shorten(
                ", ".join(_so_many(*one) for one in Counter(cards).items()), _LONGEST_PILE
            )
            for name, cards in self.situation.items()
            if name in self.heaps and isinstance(cards, list) and cards
        }

    def best_first(self) -> list[Option]:
        if self.best is None:
            return list(self.options)
        best = self.options[self.best]
        return sorted(
            self.options, key=lambda one: (one != best, abs((one.worth or 0) - (best.worth or 0)))
        )

    def worth_text(self, option: Option) -> str:
        if option.worth is None:
            return ""
        return percent(option.worth) if self.worth_is_chance else decimal(option.worth)

    def place_of(self, typed: str) -> int:
        """The option meant by its pick, in any order and case, or by its first letters."""
        cards = (str(card_named(word, self.suits) or word) for word in split_faces(typed))
        words = _words(" ".join(cards) if self.suits else typed)
        if "-" in (faces := {die[0] for one in self.options for die in one.dice}):
            blanks = {"0", "blank"} - faces
            words = [gist("-") if word in blanks else word for word in words]
        for place, option in enumerate(self.options):
            if words in (_words(option.pick), _words(option.label)):
                return place
        names = {fold(name) for one in self.options for die in one.dice for name in die[1:]}
        fitting = [n for n, one in enumerate(self.options) if _fits(words, names, one)]
        if len(fitting) == 1:
            return fitting[0]
        begun = [n for n, one in enumerate(self.options) if fold(one.pick).startswith(fold(typed))]
        if typed.strip().isalpha() and len(begun) == 1:
            return begun[0]
        advice = "Name dice by their faces here. " * typed.strip().startswith("#")
        raise DicewrightError(
            f"{self.question} '{shorten(typed)}' is no option. {advice}Pick {_picks(self)}."
        )

    def to_json(self) -> dict[str, Any]:
        options = [
            {"pick": one.pick, "label": one.label, "worth_text": self.worth_text(one)}
            | {"worth": None if one.worth is None else ratio(one.worth)}
            for one in self.options
        ]
        about = {"question": self.question, "aim": self.aim, "situation": dict(self.situation)}
        about |= {"piles": self.piles(), "latest": list(self.latest)}
        return about | {"options": options, "best": self.best}


Decide = Callable[[Choice], int]
"""Gives the place of the option that the player takes."""


class NeedPickError(DicewrightError):
    """A roll has stopped at a choice. It goes on when given the same faces, and the pick."""

    def __init__(self, choice: Choice, why: str = "") -> None:
        super().__init__(f"{choice.question} {why}Give a pick: {_picks(choice)}.")
        self.choice = choice


def reroll_choice(throw: Throw, offer: Offer) -> Choice:
    """A rule's own optional re-roll: none, its usual pick, or any one die."""

    def pick_of(places: Sequence[int]) -> str:
        return " ".join(f"#{place + 1}" for place in places) or "none"

    def option(places: tuple[int, ...]) -> Option:
        pick, label, dice = pick_of(places), faces[places], [throw.dice[at] for at in places]
        # Faces will not do if other dice show them too, or if a modifier has been added.
        if alike[label] > 1 or any(die.die.bonus for die in dice):
            named = (" ".join([str(die.face), "on", *_names(die.kind)]) for die in dice)
            label = f"{pick} ({', '.join(named)})"
        return Option(pick, label)

    lying: list[int | str] = [
        "-" if die.die.shown(die.face) == "-" else str(die.face) for die in throw.dice
    ]
    picks = unlike(throw, [(), offer.default, *((place,) for place in offer.eligible)])
    faces = {places: faces_text([lying[place] for place in places]) for places in picks}
    alike = Counter(faces.values())
    question, usual = f"{offer.why}: which dice to re-roll?", pick_of(offer.default)
    options = tuple(map(option, picks))
    return Choice(
        question, options, None, "", False, {"dice": lying}, (), (), throw.dice, usual=usual
    )


def stop_to_ask(choice: Choice) -> int:
    raise NeedPickError(choice)


def _so_many(card: int | str, copies: int) -> str:
    return f"{card} x{copies}" if copies > 1 else str(card)


def pile_lines(piles: Mapping[str, str]) -> list[str]:
    return [f"In {name.replace('_', ' ')}: {cards}" for name, cards in piles.items()]


def _picks(choice: Choice) -> str:
    return shorten(listed((option.pick for option in choice.options), "or"), 300)


def _words(text: str) -> list[str]:
    words = [word if word.lstrip("#-").isdigit() else gist(word) for word in split_faces(text)]
    return words or ["none"]


def _fits(words: Sequence[str], names: set[str], option: Option) -> bool:
    """Whether these are its dice, in any order. Any of the `names` may follow a face."""
    if sorted(words) == sorted(_words(" ".join(die[0] for die in option.dice) or option.pick)):
        return True
    typed: list[list[str]] = []
    for word in words:
        if typed and word in names:
            typed[-1].append(word)
        else:
            typed.append([word])
    left = [(_words(face), set(map(fold, own))) for face, *own in option.dice]
    for face, *said in sorted(typed, key=len, reverse=True):
        if not (die := next((d for d in left if d[0] == [face] and d[1].issuperset(said)), None)):
            return False
        left.remove(die)
    return not left


def aim_in_words(procedure: Procedure) -> str:
    assert procedure.aim
    return procedure.aim.rule.in_words("chance of" if procedure.aim.is_chance else "mean")


def question_at(procedure: Procedure, place: int) -> str:
    choice = procedure.code[place]
    assert isinstance(choice, do.Choose)
    names = [name.replace("_", " ") for name in choice.names]
    if choice.kind == "named":
        return f"{listed(names, 'or').capitalize()}?"
    if choice.kind == "number":
        return f"What number for '{names[0]}'?"
    if _is_rerolled(procedure, place):
        return "Which dice to re-roll?"
    is_drawn = any(isinstance(one, do.Draw) for one in procedure.code)
    return f"Which {'ones' if is_drawn else 'dice'} for '{names[0]}'?"


def _is_rerolled(procedure: Procedure, place: int) -> bool:
    [key] = procedure.code[place].writes
    lifts = (one for one in procedure.code[place : place + 3] if isinstance(one, do.Lift))
    return any(one.written.text.strip() == procedure.names.variables[key].name for one in lifts)


def described(choice: do.Choose, hands: Hands, options: Sequence[Values]) -> list[Option]:
    if choice.kind == "named":
        names = [choice.names[option.index(True)] for option in options]
        return [Option(name.replace("_", "-"), name.replace("_", " ")) for name in names]
    if choice.kind == "number":
        return [Option(str(number), str(number)) for (number,) in options]
    taken = [_dice_in(hands, hand) for (hand,) in options]
    plain = [faces_text([face for face, *_ in dice]) for dice in taken]
    alike, met, found = Counter(plain), Counter[str](), []
    for text, dice in zip(plain, taken, strict=True):
        if alike[text] > 1:
            text = " ".join(f"{face} ({' '.join(names)})" for face, *names in dice)
        met[text] += 1
        # Dice that look alike can still differ, as in what they first showed.
        text += f" (option {met[text]})" * (met[text] > 1)
        found.append(Option(text, text, dice=dice))
    return found


def _dice_in(hands: Hands, hand: Hand) -> tuple[tuple[str, ...], ...]:
    kinds = [hands.pieces[code].kind for code in hands.in_order(hand)]
    return tuple(
        (str(face), *_names(kind)) for face, kind in zip(hands.faces(hand), kinds, strict=True)
    )


def _names(kind: Kind) -> list[str]:
    return [*[kind.group] * (kind.group not in ("", "pool", kind.die.name)), kind.die.name]


def faces_text(faces: Sequence[int | str]) -> str:
    return " ".join(map(str, faces)) or "none"


def shown_text(value: Shown) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return faces_text(value) if isinstance(value, list) else str(value)
