"""The rule file that a notation is becoming, and what there is to say about the notation."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dicewright.dice.die import Die
from dicewright.errors import DicewrightError
from dicewright.language.notation.dialects import Dialect, Trait
from dicewright.language.notation.dice import Thrown
from dicewright.language.notation.numbers import Whole
from dicewright.language.notation.values import Values
from dicewright.language.rulefile.document import FORMAT
from dicewright.support.toml import caret

TESTS = {
    "<": "less than {}",
    "<=": "{} or less",
    "==": "{}",
    "!=": "anything but {}",
    ">=": "{} or more",
    ">": "more than {}",
}


class DieKind(NamedTuple):
    """`keys` name it in a group. `die` is None if other dice decide its faces."""

    keys: dict[str, str]
    die: Die | None
    shows: Values
    words: str


class Draft:
    def __init__(self, text: str, dialect: Dialect) -> None:
        self.text, self.dialect = text, dialect
        self.warnings: list[str] = []
        self.thrown: list[dict[str, Any]] = []
        """Every group of dice so far, whether it is thrown first or in a later step."""
        self._sections: dict[str, dict[str, Any]] = {}
        self._steps: list[dict[str, Any]] = []

    def data(self, total: Whole) -> dict[str, Any]:
        steps = {"steps": self._steps} if self._steps else {}
        tallies = {"total": {"value": total.text, "better": "higher"}}
        return {"format": FORMAT, **self._sections, **steps, "tallies": tallies}

    def add(self, section: str, name: str, entry: object) -> str:
        """Put an entry in a section, and give the name that it got there."""
        entries = self._sections.setdefault(section, {})
        if entries.get(name, entry) != entry:
            name += f"_{len(entries) + 1}"
        entries[name] = entry
        return name

    def throw(
        self,
        kind: DieKind,
        count: Whole,
        triggers: Mapping[str, str] | None = None,
        *,
        later: bool = False,
    ) -> Thrown:
        """Dice that depend on other dice, or are to come `later`, get a step of their own."""
        name = f"dice_{len(self.thrown) + 1}"
        group = {**kind.keys, "count": count.text if count.value is None else count.value}
        group |= triggers or {}
        self.thrown.append(group)
        later = later or count.value is None or "sides" in group
        if later:
            self._steps.append({"throw": {name: group}})
        else:
            self.add("groups", name, group)
        return Thrown(name, kind.shows, int(max(0, count.low)), count.high, later)

    def set(self, name: str, value: str) -> None:
        self._steps.append({"set": {name: value}})

    def deal_instead(self, dice: Thrown) -> None:
        """Make the last group a draw from a deck of its die's faces, so that none comes twice."""
        group = self._sections["groups"].pop(dice.text)
        deck = self.add("decks", f"faces_of_{dice.text}", group)
        self._steps.append({"draw": {dice.text: {"from": deck, "count": group.pop("count")}}})
        dice.later = True

    def error(self, message: str, at: int) -> DicewrightError:
        return DicewrightError(message + caret(self.text, at))

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def respelt(self, start: int, end: int, text: str) -> str:
        return self.text[:start] + text + self.text[end:]

    def sign(self, written: str, at: int) -> str:
        """A comparison as the rule language writes it."""
        if written in ("<", ">") and self.dialect.has(Trait.INCLUSIVE):
            return written + "="
        if written in ("<", ">") and not self.dialect.chosen:
            self.warn(
                f"'{written}' leaves out the number itself, though Roll20 includes it. "
                f"To include it, write {self.respelt(at, at + 1, written + '=')}"
            )
        return {"": "==", "=": "==", "<>": "!="}.get(written, written)
