"""What a roller needs from the exact engine: advice on choices, and whole rolls as dice."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from math import gcd
from random import Random
from typing import TYPE_CHECKING, Any

from dicewright.dice.die import MAX_FACE, MAX_SIDES, Die, Face, Rolled
from dicewright.dice.sources import NeedFaceError, Source, TypedSource
from dicewright.errors import DicewrightError, InexactError, LimitError, TooBigError
from dicewright.language.arithmetic import apply
from dicewright.language.binding.setup import Kind, Setup
from dicewright.language.nodes import Const
from dicewright.language.procedures.choices import (
    Choice,
    Decide,
    NeedPickError,
    reroll_choice,
    shown_text,
)
from dicewright.language.procedures.hands import Cast, Hand
from dicewright.language.procedures.instructions import Values
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.procedures.record import Record
from dicewright.language.procedures.roller import Roller
from dicewright.language.procedures.setups import procedure_of
from dicewright.language.throwing.reading import Reader
from dicewright.language.throwing.throw import Offer, Throw, play
from dicewright.results.steps import ProcedureRoll
from dicewright.ruleset.picks import Choose, places
from dicewright.support.budget import SECONDS, budget

if TYPE_CHECKING:
    from dicewright.exact.procedures.solver import ProcedureSolver
    from dicewright.results.given import Solves

# Once best play has proved too big, each later choice of that roll gets only a short try.
_SECONDS_TO_RETRY = 0.5
_MOST_TOLD = 24


def roll_steps(
    setup: Setup, source: Source, decide: Decide | None = None, choose: Choose | None = None
) -> ProcedureRoll:
    """`decide` makes the player's choices. Without it they are played best."""
    return ProcedureRoll.rolled(setup, Record(source, _Adviser(), decide, choose))


def roll_on(
    setup: Setup, source: Source, picks: Sequence[str], *, asks_rerolls: bool = True
) -> ProcedureRoll:
    """A roll in which these picks have been made. At any further choice, `NeedPickError`.

    Unless it `asks_rerolls`, a rule's own optional re-roll is no choice, and takes its usual dice.
    """
    waiting = list(picks)

    def decide(choice: Choice) -> int:
        if not waiting:
            raise NeedPickError(choice)
        return choice.place_of(waiting.pop(0))

    def choose(throw: Throw, offer: Offer) -> Sequence[int]:
        if not waiting:
            so_far = reroll_choice(throw, offer)
            raise NeedPickError(replace(so_far, faces=tuple(record.drawn), lines=record.lines()))
        return places(waiting.pop(0), throw, offer)

    record = Record(source, _Adviser(), decide, choose if asks_rerolls else None, picks=waiting)
    return ProcedureRoll.rolled(setup, record)


def first_dice(setup: Setup) -> list[Kind]:
    """The dice that a roll starts with. None at all if it starts with a card or a choice."""
    try:
        _UntilFirstThrow(setup, Record(TypedSource(()), _Adviser())).run()
    except _FirstThrowError as found:
        return found.dice
    except NeedFaceError:
        pass
    return []


@dataclass
class _FirstThrowError(Exception):
    dice: list[Kind]


class _UntilFirstThrow(Roller):
    def throw(self, key: int, cast: Cast) -> Hand | Callable[[str], int]:
        if dice := first_dice(cast.setup) if cast.setup.has_steps else cast.setup.dice:
            raise _FirstThrowError(dice)
        if cast.setup.has_steps:
            raise _FirstThrowError([])
        return super().throw(key, cast)

    def choose(self, place: int, values: list[Any], inputs: Values) -> Values:
        raise _FirstThrowError([])


@lru_cache(maxsize=2)
def _solver(procedure: Procedure) -> "ProcedureSolver":
    """Kept, so that best play is not worked out again for the next choice, or the next roll.

    A later roll may so have advice that was too costly for the first. No figure differs.
    """
    from dicewright.exact.procedures.solver import ProcedureSolver

    return ProcedureSolver(procedure)


@dataclass
class _Adviser:
    seconds: float = SECONDS

    def __call__(
        self, setup: Setup, place: int, values: list[Any], options: Sequence[Values]
    ) -> tuple[list[Fraction | None], Values] | None:
        with suppress(TooBigError, InexactError), budget(self.seconds):
            return _solver(procedure_of(setup)).advice(place, values, options)
        self.seconds = _SECONDS_TO_RETRY
        return None


@dataclass
class _DieRecord(Record):
    """A die that has steps. Nobody is asked its choices, so each face that it needs tells them."""

    name: str = ""
    place: str = ""
    last: str = ""
    """The story of the die before it."""

    def reason(self, why: str) -> str:
        begun = [] if self.drawn else [self.last.removesuffix("."), f"a new {self.name} begins"]
        so_far = self.so_far()
        news = "; ".join(filter(None, [*begun, so_far and f"so far {so_far}"]))
        return f"{self.place}, {super().reason(why)}" + f" ({news})" * bool(news)

    def so_far(self) -> str:
        """Such as "7, chose on, 5, chose leave"."""
        told = [
            str(event) if event.action == "choose" else shown_text(event.value)
            for step in self.steps[-_MOST_TOLD:]
            for event in step.events
            if event.action not in ("set", "take")
        ]
        cut = told[_MOST_TOLD:] or self.steps[_MOST_TOLD:]
        return ", ".join(["..."] * bool(cut) + told[-_MOST_TOLD:])

    def story(self, face: Face) -> str:
        if all(event.action != "choose" for step in self.steps for event in step.events):
            return ""
        return f"{self.name.capitalize()} ended on {face}: {self.so_far()}."


@dataclass(eq=False)
class _EndlessRoll:
    """The faces of a die whose roll explodes, or loops with no greatest number of rounds."""

    name: str
    setup: Setup
    tally: str
    solver: "Solves"
    _levels: dict[int, Mapping[Face, int]] = field(default_factory=dict)

    def up_to(self, level: int) -> Mapping[Face, int]:
        if level not in self._levels:
            capped = apply("min", self.setup.expression(self.tally), Const(level))
            table = self.solver.weights(0, [capped])
            if not table.whole or sum(table.rows.values()) < table.denominator:
                raise TooBigError(
                    f"This is too big to work out exactly: the die '{self.name}' has no lowest "
                    "face, or the chance of a face needs an infinite sum."
                )
            self._levels[level] = {Face(value): w for (value,), w in sorted(table.rows.items())}
        return self._levels[level]

    def mean(self) -> Fraction | None:
        from dicewright.results.odds import Odds

        with suppress(InexactError):
            return Odds.of([self.setup])[0].mean(self.tally)
        return None

    def sample(self, throws: int, seed: int) -> list[Face]:
        from dicewright.results.estimate import Estimate

        random = Random(seed)
        counts = Estimate(self.setup, throws, random.getrandbits(64)).counts(self.tally)
        faces = [Face(value) for value, times in counts.items() for _ in range(times)]
        random.shuffle(faces)
        return faces


def die_of(name: str, setup: Setup, tally: str) -> Die:
    """A die whose face is one tally of a whole roll."""
    from dicewright.results.odds import solver_for

    node, solver = setup.expression(tally), solver_for([setup])
    table = solver.weights(0, [node])
    if sum(table.rows.values()) < table.denominator:
        raise DicewrightError("This roll may never end, so it cannot be a die.")

    def roll(source: Source, why: str, last: str) -> Rolled:
        spoken = name.replace("_", " ")
        if not setup.has_steps:
            record = Record(source, _Adviser(), purpose=f"{why}, {spoken}")
            return Rolled(Face(Reader(setup, play(setup, record)).value(node)), record.drawn)
        played = _DieRecord(source, _Adviser(), name=spoken, place=why, last=last)
        face = Face(Roller(setup, played).results()(tally))
        return Rolled(face, played.drawn, played.story(face))

    if not table.whole:
        return Die(name, (Face(1),), roll=roll, endless=_EndlessRoll(name, setup, tally, solver))
    values = sorted(value for (value,) in table.rows)
    if len(values) > MAX_SIDES or max(-values[0], values[-1]) > MAX_FACE:
        raise LimitError(f"A die has at most {MAX_SIDES:,} faces, none of them over {MAX_FACE:,}.")
    common = gcd(*table.rows.values())
    weights = tuple(table.rows[value,] // common for value in values)
    return Die(name, tuple(map(Face, values)), weights=weights, roll=roll)
