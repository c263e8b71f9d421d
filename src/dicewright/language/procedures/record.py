"""What one roll of a procedure has thrown and done, step by step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from dicewright.dice.die import Die, Face
from dicewright.dice.sources import Source
from dicewright.errors import LimitError
from dicewright.language.binding.setup import Setup
from dicewright.language.procedures import choices
from dicewright.language.procedures.choices import Choice, Decide, NeedPickError, Shown
from dicewright.language.procedures.instructions import Values
from dicewright.language.throwing.throw import MAX_DRAWS, Offer
from dicewright.language.throwing.thrown import Throw, ThrownDie

Advise = Callable[
    [Setup, int, list[Any], Sequence[Values]], tuple[list[Fraction | None], Values] | None
]
"""At a place, with these values: each option's worth, and the best. None if that is too big."""

MOST_LINES = 200


class Event(NamedTuple):
    action: Literal["throw", "draw", "take", "choose", "reroll", "set"]
    name: str
    value: Shown
    choice: Choice | None = None
    forced: bool = False
    """Whether it was the only option, and so needs no pick."""

    def __str__(self) -> str:
        value = choices.shown_text(self.value)
        if self.action == "choose":
            verb = "had to take" if self.forced else "chose"
            return f"{verb} {value}" + (f" for {self.name}" if self.name else "")
        name = self.name.replace("_", " ")
        return {"set": f"{name} = {value}", "reroll": f"{name} is now {value}"}.get(
            self.action, f"{name}: {value}"
        )


class StepTaken(NamedTuple):
    name: str
    events: list[Event]

    def __str__(self) -> str:
        return f"{self.name}: " * bool(self.name) + "; ".join(map(str, self.events))


@dataclass
class Record:
    """What one roll has thrown and done. It is also the source of its faces, so as to note them."""

    source: Source
    advise: Advise
    decide: Decide | None = None
    choose: Callable[[Throw, Offer], Sequence[int]] | None = None
    """For a re-roll that a one-throw rule leaves to the player."""
    drawn: list[int | str] = field(default_factory=list)
    dice: list[ThrownDie] = field(default_factory=list)
    steps: list[StepTaken] = field(default_factory=lambda: [StepTaken("", [])])
    purpose: str = ""
    stories: list[str] = field(default_factory=list)
    picks: Sequence[str] = ()
    """Those that the player has already made, and that so need no advice."""

    def reason(self, why: str) -> str:
        return f"{self.purpose}, {why}" if self.purpose else why

    def draw(self, die: Die, why: str) -> Face:
        if len(self.drawn) >= MAX_DRAWS:
            message = f"This roll was stopped at the limit of {MAX_DRAWS:,} faces thrown."
            raise LimitError(f"{message} It may never end.")
        face = self.source.draw(die, self.reason(why))
        self.drawn.append(die.shown(face))
        return face

    def finish(self) -> None:
        self.source.finish()

    def unasked(self) -> "Record":
        """The same record, for an opponent. The player decides only what best play cannot."""
        ask = self.decide or best_of
        return replace(
            self,
            decide=lambda one: ask(one) if one.best is None else one.best,
            choose=None,
            picks=(),
        )

    def lines(self) -> tuple[str, ...]:
        return tuple(str(step) for step in self.steps[-MOST_LINES:] if step.events)

    def note(self, event: Event) -> None:
        self.steps[-1].events.append(event)


def best_of(choice: Choice) -> int:
    if choice.best is None:
        raise NeedPickError(choice, "The best option is too big to work out. ")
    return choice.best
