"""A player's choice of dice to re-roll: faces (`2`), places (`#3`), or `none`."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from dicewright.dice.sources import split_faces
from dicewright.errors import DicewrightError
from dicewright.language.binding.setup import Setup
from dicewright.language.throwing.throw import Offer, Throw
from dicewright.support.names import listed, plain, shorten

if TYPE_CHECKING:
    from dicewright.language.procedures.choices import Decide

Pick = str | int | Iterable[int | str]
Choose = Callable[[Throw, Offer], Sequence[int]]


def places(pick: Pick, throw: Throw, offer: Offer) -> list[int]:
    words = [str(pick)] if isinstance(pick, int) else split_faces(pick)
    if _declines(words):
        return []
    chosen = [int(word[1:]) - 1 for word in words if re.fullmatch(r"#[0-9]{1,9}", word)]
    for word in words:
        if not re.fullmatch(r"#[0-9]{1,9}", word):
            free = (place for place in offer.eligible if place not in chosen)
            chosen.append(next((p for p in free if _shows(throw, p, word)), -1))
        if not set(chosen) <= set(offer.eligible):
            dice = (f"#{place + 1} (a {throw.dice[place].face})" for place in offer.eligible[:20])
            choices = listed([*dice, "none"], "or")
            raise DicewrightError(f"{offer.why} cannot re-roll '{shorten(word)}'. Pick {choices}.")
    return chosen


def _declines(words: Sequence[str]) -> bool:
    return [word.lower() for word in words] in ([], ["none"], ["no"])


def _shows(throw: Throw, place: int, word: str) -> bool:
    die, text = throw.dice[place], plain(word).strip()
    return text == str(die.face) if die.die.endless else die.die.face_named(text) == die.face


class Picks:
    """Choices given beforehand: one for each re-roll that is the player's, split by `/`."""

    def __init__(self, pick: Pick, setup: Setup) -> None:
        if not (setup.has_steps or any(reroll.optional for reroll in setup.rerolls)):
            raise DicewrightError("This roll has no re-roll that is the player's to pick.")
        self._what = "choice" if setup.has_steps else "re-roll"
        words = [str(pick)] if isinstance(pick, int | str) else split_faces(pick)
        self._waiting = " ".join(words).split("/")

    def __call__(self, throw: Throw, offer: Offer) -> Sequence[int]:
        return places(self._waiting.pop(0), throw, offer) if self._waiting else offer.default

    def deciding(self, otherwise: "Decide") -> "Decide":
        """For a procedure's choices. When the picks run out, `otherwise` decides."""
        return lambda choice: (
            choice.place_of(self._waiting.pop(0)) if self._waiting else otherwise(choice)
        )

    def finish(self) -> None:
        for pick in self._waiting:
            if not _declines(split_faces(pick)):
                raise DicewrightError(f"No {self._what} was due for the pick '{shorten(pick)}'.")
