"""One command being judged: a private copy of the state, and the events that it yields."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from dicewright.dice.sources import Source, source_for
from dicewright.errors import DicewrightError, LimitError
from dicewright.ruleset import Ruleset
from dicewright.support.names import choose, fold, printable
from dicewright.table.changes import Json, applied, diff
from dicewright.table.command import Actor, Command, RefusedError
from dicewright.table.state import State

StateT = TypeVar("StateT", bound=State)
Handlers = dict[type[Command], Callable[[Any, Any], None]]
Items = list[tuple[str, str]]

MOST_OF_A_KIND = 200


@dataclass(eq=False, repr=False)
class Proposal(Exception):
    """Ends a preview at the point where the dice would be thrown."""

    name: str
    title: str
    pool: str | None
    parameters: Mapping[str, Any]
    items: Items = field(default_factory=list)
    versus: str | None = None
    steps: Items = field(default_factory=list)
    effect: str | None = None
    notes: list[str] = field(default_factory=list)
    # The steps and the effect as sentences, for where there is no page to lay them out.
    summary: list[str] = field(default_factory=list)
    # Figures that need the game's own sums; worked out only when they are asked for.
    figures: Callable[[bool], Json] | None = None


class Play(Generic[StateT]):
    def __init__(
        self,
        state: StateT,
        stored: Json,
        ruleset: Ruleset,
        actor: Actor,
        *,
        override: bool = False,
        previewing: bool = False,
        seed: int | None = None,
    ) -> None:
        self.state = state
        self.ruleset = ruleset
        self.actor = actor
        self.previewing = previewing
        self.secret = False
        self.refusals: list[RefusedError] = []
        self.events: list[Json] = []
        self.told = stored
        self._seated = stored.get("characters", {})
        self._override = override
        self._seed = seed
        self._random: Source | None = None

    def tell(
        self,
        kind: str,
        text: str,
        name: str | None = None,
        *,
        secret: bool = False,
        roll: Json | None = None,
    ) -> None:
        """Record an event, with every change made to the state since the last one."""
        event = {"kind": kind, "name": name, "text": text, "secret": secret or self.secret}
        self.events.append({**event, "roll": roll, "changes": self._changes()})

    def _changes(self) -> list[Json]:
        changes = diff(self.told, self.state)
        self.told = applied(self.told, changes)
        return changes

    def require(self, holds: object, rule: str, reason: str) -> None:
        """Refuse the command unless the rule holds, or the GM overrides it."""
        if not holds:
            self.refuse(RefusedError(rule, reason))

    def refuse(self, refusal: RefusedError) -> None:
        if not (self._override or self.previewing):
            raise refusal
        self.refusals.append(refusal)

    def trial(self) -> "Play[StateT]":
        """A preview that starts from a copy of the state as it now is."""
        stored = self.state.model_dump(mode="json")
        state = self.state.model_validate(stored)
        return Play(state, stored, self.ruleset, self.actor, previewing=True)

    def close(self) -> list[Json]:
        self.events[-1]["changes"] += self._changes()
        secret = any(event["secret"] for event in self.events)
        for refusal in dict.fromkeys(map(str, self.refusals)):
            self.tell("override", f"The GM overrides: {refusal}", secret=secret)
        return self.events

    def to_check(self) -> Json:
        """The state as told, to be validated. A character who was left alone keeps their record."""
        characters = {
            name: self.state.characters[name] if told is self._seated.get(name) else told
            for name, told in self.told["characters"].items()
        }
        return self.told | {"characters": characters}

    def dice(self, faces: str | None) -> Source:
        """Real dice if their faces are given; otherwise the command's one generator."""
        if faces is not None:
            return source_for(faces)
        self._random = self._random or source_for(seed=self._seed)
        return self._random

    def character(self, name: str) -> str:
        return choose(name, self.state.characters, "character")

    def foe(self, name: str) -> str:
        return choose(name, self.state.foes, "foe")

    def combatant(self, name: str) -> str:
        return choose(name, [*self.state.characters, *self.state.foes], "character or foe")

    def other_than(self, name: str, typed: str) -> str:
        if (other := self.combatant(typed)) == name:
            raise DicewrightError(f"Name someone other than {name}.")
        return other

    def timer(self, name: str) -> str:
        """A player cannot learn of a hidden timer by naming it."""
        timers = self.state.timers
        return choose(name, [t for t in timers if self.actor.gm or not timers[t].hidden], "timer")

    def new_combatant(self, name: str) -> str:
        if fold(name) in ("table", "gm"):
            raise DicewrightError(f"The name '{name}' is reserved. Choose another.")
        return new_name(name, [*self.state.characters, *self.state.foes])


AnyPlay = Play[Any]


def new_name(name: str, taken: Collection[str]) -> str:
    """A name that no other could be mistaken for."""
    name = " ".join(printable(name).split())
    if not fold(name) or len(name) > 100:
        raise DicewrightError("A name needs a letter or a digit, and at most 100 characters.")
    if fold(name) in map(fold, taken):
        raise DicewrightError(f"The name '{name}' is taken at this table. Choose another.")
    if len(taken) >= MOST_OF_A_KIND:
        raise LimitError(f"A table holds at most {MOST_OF_A_KIND} of these. Remove one first.")
    return name


def aside(note: str) -> str:
    return f" ({note})" if note else ""
