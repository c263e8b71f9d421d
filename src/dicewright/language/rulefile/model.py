"""What a rule file says, checked for shape but with its parameters still open."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import field
from functools import cached_property
from typing import Any, Literal, TypeVar

from dicewright.dice.die import Die, Face
from dicewright.dice.pool import MAX_DICE, Pool
from dicewright.errors import DicewrightError
from dicewright.language.parsing.syntax import Formula
from dicewright.support.names import choose, fold, gist, option, plain, shorten
from dicewright.support.records import record

T = TypeVar("T")
Value = int | bool | str
Better = Literal["higher", "lower"]

MAX_PARAMETER = 1_000_000_000
MAX_CELLS = 50_000
_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


@record
class Parameter:
    name: str
    kind: Literal["number", "flag", "choice"]
    default: Value | None
    min: int | None = None
    max: int | None = None
    choices: tuple[str, ...] = ()
    help: str = ""
    better: Better | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    derive: Formula | None = None
    excludes: tuple[str, ...] = ()

    @property
    def option(self) -> str:
        return option(self.name)

    def accept(self, value: object) -> Value:
        """A value as a person or a program gave it, in its one proper form."""
        if isinstance(value, int) and abs(value) > MAX_PARAMETER:
            raise DicewrightError(f"{self.option} is over the limit of {MAX_PARAMETER:,}.")
        text = plain(str(value)).strip()
        if self.kind == "choice":
            if text in self.choices and not self.aliases:
                return text
            other = {fold(alias): choice for alias, choice in self.aliases.items()}
            alike = [choice for choice in self.choices if gist(choice) == gist(text)]
            return other.get(fold(text)) or choose(text, alike or self.choices, self.option)
        if self.kind == "flag":
            if text.lower() not in _TRUTH:
                raise DicewrightError(f"{self.option} is true or false, not '{shorten(text)}'.")
            return _TRUTH[text.lower()]
        if type(value) is not int and not re.fullmatch(r"[-+]?[0-9]{1,100}", text):
            raise DicewrightError(f"{self.option} must be a whole number, not '{shorten(text)}'.")
        number = int(text)
        least = -MAX_PARAMETER if self.min is None else self.min
        most = MAX_PARAMETER if self.max is None else self.max
        if not least <= number <= most:
            bound = f"at least {least:,}" if number < least else f"at most {most:,}"
            raise DicewrightError(f"{self.option} must be {bound}, not {shorten(text)}.")
        return number


@record
class Tally:
    name: str
    value: Formula
    label: str
    better: Better | None = None


@record
class Outcome:
    name: str
    when: Formula
    label: str
    good: bool | None = None


@record
class Effect:
    """What follows from a roll. Its text is shown whenever its value is not 0."""

    name: str
    value: Formula
    text: str


@record
class GroupRule:
    """`count` times these dice, or times one die of `sides`; and what their faces set off."""

    name: str
    dice: Pool | None = None
    sides: Formula | None = None
    count: Formula | None = None
    triggers: Mapping[str, Formula] = field(default_factory=dict)
    label: str = ""
    sort: Literal["lowest", "highest"] | None = None
    """Which of its dice a roll shows first."""
    modifier: Formula | None = None
    """Added to each die, as in d6+2."""
    counts: tuple[Formula, ...] = ()
    """In a step's throw, how many there are of each of the `dice`, if that is worked out."""


@record
class PoolRule:
    min: int = 1
    max: int = MAX_DICE
    usual: tuple[str, ...] = ()
    optional: bool = False
    """Whether it may be left out, as the file brings dice of its own and never speaks of it."""


@record
class RerollRule:
    name: str
    why: str
    when: Formula | None
    dice: Formula | None
    faces: Formula | None
    count: Formula | None
    pick: str
    optional: bool
    keep_old: bool
    states_pick: bool = False


class NoEntryError(DicewrightError):
    """A table has no cell for a key, and its file foresaw that."""


@record
class Table:
    """Cells by one key or two. `missing` is the advice for a key with no cell."""

    cells: Mapping[tuple[Any, ...], int | str]
    missing: str = ""


@record
class Swap:
    when: Formula
    dice: Mapping[Die, Die]


@record
class Example:
    """A question that shows what the rule is about. The explorer opens on it."""

    pool: str | None = None
    versus: str | None = None
    where: str | None = None
    parameters: Mapping[str, Value] = field(default_factory=dict)


@record
class Template:
    """Dice with expressions in them, as in `(hits)d6 + bonus`. `written` is the whole text."""

    written: Formula
    parts: tuple[str | Formula, ...]

    @property
    def formulas(self) -> list[Formula]:
        return [part for part in self.parts if isinstance(part, Formula)]


@record
class RollRule:
    """A whole roll: by another ruleset, or with none, the notation in `dice`.

    For a ruleset, `dice` is the pool. With a `tally`, the roll stands for that one number.
    """

    written: Formula
    dice: Template | None
    tally: str | None = None
    ruleset: str = ""
    rules: "RuleFile | None" = None
    parameters: Mapping[str, Formula | Value] = field(default_factory=dict)


@record
class Deck:
    """`copies` and `weights` have an entry for each face, or one for all.

    Faces that depend on a parameter, as in `1..ranks`, are in `span` instead. A deck can stand for
    a die that is thrown again whenever it repeats a face: then `thrown` has that die.
    Each plain number comes once in each of the `suits`.
    """

    written: Formula
    faces: tuple[Face, ...]
    span: Formula | None
    copies: tuple[Formula, ...]
    weights: tuple[int, ...]
    thrown: GroupRule | None = None
    suits: tuple[str, ...] = ()


@record
class Selection:
    """Some of the dice in `source`. In a choice, `source` may be a range or a condition instead."""

    source: Formula
    count: Formula | None = None
    when: Formula | None = None


@record
class Throws:
    written: Formula
    dice: Mapping[str, GroupRule | RollRule]
    texts: Mapping[str, Formula]
    """As they are written, for those that are not tables."""


@record
class Draws:
    hands: Mapping[str, Selection]


@record
class Chooses:
    written: Formula
    options: Mapping[str, Selection]


@record
class Rerolls:
    dice: Formula


@record
class Sets:
    values: Mapping[str, Formula]


@record
class StepRule:
    """Its actions happen in order, when and as often as its other keys say."""

    name: str
    actions: tuple["Action", ...]
    when: Formula | None = None
    times: Formula | None = None
    while_: Formula | None = None
    until: Formula | None = None
    each: Mapping[str, Formula] = field(default_factory=dict)
    lowest_first: bool = False


Action = Throws | Draws | Chooses | Rerolls | Sets | StepRule


def actions_in(step: StepRule) -> Iterator[Action]:
    """The step itself and all that it does, however deep."""
    yield step
    for action in step.actions:
        yield from actions_in(action) if isinstance(action, StepRule) else [action]


@record
class Aim:
    value: Formula
    better: Better

    def in_words(self, kind: str) -> str:
        """Such as "the highest mean bank", where `kind` is `mean`."""
        end, text = "highest" if self.better == "higher" else "lowest", self.value.text.strip()
        words = text.replace("_", " ") if text.isidentifier() else text
        return " ".join(f"the {end} {kind} {words}".split())


@record
class Procedure:
    """`steps` holds the file's steps, and repeats as its [repeat] says."""

    state: Mapping[str, Formula]
    decks: Mapping[str, Deck]
    steps: StepRule
    aim: Aim | None
    policies: Mapping[str, Mapping[str, Formula]]
    names: Mapping[str, Formula]
    """Every name that holds a value, with where it is first given one."""


@record
class RuleFile:
    name: str
    description: str
    die: Die | None
    pool: PoolRule | None
    dice: Mapping[str, Die]
    parameters: Mapping[str, Parameter]
    groups: Mapping[str, GroupRule]
    swaps: tuple[Swap, ...]
    tables: Mapping[str, Table]
    scores: Mapping[str, tuple[tuple[Formula, int], ...]]
    rerolls: Mapping[str, RerollRule]
    terms: Mapping[str, Formula]
    tallies: Mapping[str, Tally]
    outcomes: Mapping[str, Outcome]
    effects: Mapping[str, Effect]
    contest: str | None
    opponent: Mapping[str, Value]
    reasons: Mapping[str, str]
    claims: tuple[Mapping[str, Any], ...]
    example: Example
    rolled: Mapping[Die, RollRule]
    """The dice that are whole rolls. Each stands in for the die that its parameters settle."""
    procedure: Procedure | None
    from_notation: bool
    warnings: tuple[str, ...]
    guessed_edition: Formula | None
    """Its `extends`, if that was taken to mean a game's first edition."""
    is_quiet: bool
    """Whether its writer has asked that only `rules check` give warnings."""
    formulas: tuple[Formula, ...] = field(repr=False)

    def rolls(self) -> Iterator["RollRule"]:
        """Its dice that are whole rolls, and then those that its steps throw."""
        yield from self.rolled.values()
        for action in actions_in(self.procedure.steps) if self.procedure else ():
            if isinstance(action, Throws):
                yield from (one for one in action.dice.values() if isinstance(one, RollRule))

    def over(self, usual: Mapping[str, T], given: Mapping[str, T]) -> dict[str, T]:
        """The parameters that are given, and the usual ones that those do not rule out."""
        return {n: value for n, value in usual.items() if self.can_set(n, given)} | dict(given)

    def can_set(self, name: str, beside: Mapping[str, object]) -> bool:
        """Whether a parameter neither excludes any of these, nor is excluded by them."""
        known = self.parameters
        on = self._switched_on(beside)
        return not any(name in known[one].excludes or one in known[name].excludes for one in on)

    def excluded_by(self, given: Mapping[str, object]) -> dict[str, str]:
        """The parameters that these exclude, each with the one that does."""
        return {
            name: by for by in self._switched_on(given) for name in self.parameters[by].excludes
        }

    def check_together(self, given: Mapping[str, object]) -> None:
        known, excluded = self.parameters, self.excluded_by(given)
        for name in filter(excluded.__contains__, self._switched_on(given)):
            both = f"{known[excluded[name]].option} or {known[name].option}"
            clash = {f"parameters.{name}": f"This cannot be set along with {excluded[name]}."}
            raise DicewrightError(f"Give either {both}, not both.", fields=clash)

    def _switched_on(self, given: Mapping[str, object]) -> list[str]:
        """A flag that is off excludes nothing. Its value may be as it was typed."""
        return [
            name
            for name, value in given.items()
            if self.parameters[name].kind != "flag" or _TRUTH.get(str(value).lower(), True)
        ]

    @property
    def hides_dice(self) -> bool:
        """Whether it is notation whose groups are not just the dice that a player would throw."""
        return self.from_notation and bool(
            self.procedure or self.rolled or any(one.modifier for one in self.groups.values())
        )

    @property
    def how_read(self) -> dict[str, Any]:
        """What JSON says of notation: how it was read, and any doubts about that."""
        found = {"reading": self.description, "warnings": list(self.warnings)}
        return found if self.from_notation else {}

    @cached_property
    def has_open_loop(self) -> bool:
        """Whether it, or a rule that it rolls by, repeats with no set number of times."""
        actions = list(actions_in(self.procedure.steps)) if self.procedure else []
        steps = (one for one in actions if isinstance(one, StepRule))
        thrown = (dice for one in actions if isinstance(one, Throws) for dice in one.dice.values())
        inner = (one.rules for one in thrown if isinstance(one, RollRule) and one.rules)
        own = any((one.until or one.while_) and not (one.times or one.each) for one in steps)
        return own or any(rules.has_open_loop for rules in inner)

    @property
    def every_group(self) -> dict[str, GroupRule]:
        """The groups of the first throw, and those that the steps throw."""
        found, decks = dict(self.groups), self.procedure.decks if self.procedure else {}
        for step in actions_in(self.procedure.steps) if self.procedure else ():
            if isinstance(step, Throws):
                found |= {
                    name: one for name, one in step.dice.items() if isinstance(one, GroupRule)
                }
            for name, hand in step.hands.items() if isinstance(step, Draws) else ():
                if (deck := decks.get(hand.source.text)) and deck.thrown:
                    found[name] = deck.thrown
        return found
