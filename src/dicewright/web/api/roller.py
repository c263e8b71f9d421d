"""The roller: any ruleset, with no campaign. Each request tells the whole roll so far."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, StrictInt

from dicewright.dice.die import Die, Face
from dicewright.dice.sources import RandomSource, TypedSource, source_for
from dicewright.errors import DicewrightError, InexactError, TooBigError
from dicewright.language.binding.setup import Setup
from dicewright.language.procedures.choices import Choice, NeedPickError, reroll_choice
from dicewright.language.throwing.throw import (
    Offer,
    explode,
    first_throw,
    next_offer,
    take_offer,
    unlike,
)
from dicewright.language.throwing.thrown import Throw
from dicewright.results.roll import Roll
from dicewright.ruleset import Ruleset
from dicewright.ruleset.advice import prospects, reroll_freely
from dicewright.ruleset.picks import places
from dicewright.ruleset.ruleset import dice_to_throw, roll_of
from dicewright.ruleset.successes import success_tally
from dicewright.support.budget import SECONDS, budget
from dicewright.web.explorer_shapes import Line, Variant
from dicewright.web.host import Request
from dicewright.web.routes import Routes
from dicewright.web.shapes import Name

routes = Routes("roller", "/roller")

Places = Annotated[list[Annotated[int, Field(ge=0)]], Field(max_length=1_000)]

# A player is waiting, so odds that take longer than this are left out.
_SECONDS_FOR_ODDS = 1.0


class Dice(Variant):
    pool: Line | None = None
    versus: Line | None = Field(None, description="The opponent's pool, in a contest.")


class RollSoFar(Dice):
    faces: list[StrictInt | Name] = Field([], max_length=10_000, description="All those thrown.")
    real: bool = Field(False, description="Ask for any further face, and throw none.")
    picks: list[Places] = Field(
        [], max_length=200, description="For each choice made, the dice picked, counted from 0."
    )
    decisions: list[Line] = Field(
        [], max_length=2_000, description="In a rule with steps, the `pick` of each option taken."
    )


class AdviceQuestion(RollSoFar):
    considering: Places = Field([], description="Dice to weigh together, besides the usual picks.")


@routes.post("/preview")
async def preview_roll(request: Request, dice: Dice) -> dict[str, Any]:
    """The dice that a roll starts with, and the chance of each outcome."""
    return await request.work("roller", _preview, dice)


@routes.post("/roll")
async def go_on_with_roll(request: Request, so_far: RollSoFar) -> dict[str, Any]:
    """Go on with a roll until it ends, or stops at a `choice` or a `decision`."""
    return await request.work("roller", _roll, so_far)


@routes.post("/advice")
async def advise_roll(request: Request, question: AdviceQuestion) -> dict[str, Any]:
    """For a roll with a `choice`, the chances after each pick."""
    return await request.work("roller", _advice, question)


def _ruleset(dice: Dice) -> Ruleset:
    from dicewright.web.explorer_rules import open_rules  # Only a worker needs the lab.

    ruleset = open_rules(dice).ruleset
    return ruleset.in_play(dice.parameters) if dice.versus is None else ruleset


def _setup(dice: Dice) -> Setup:
    return _ruleset(dice).setup(dice.pool, versus=dice.versus, parameters=dice.parameters)


def _preview(dice: Dice) -> dict[str, Any]:
    from dicewright.results.odds import Odds

    setup = _setup(dice)
    odds, outcomes, notes = Odds.of([setup])[0], [], []
    with suppress(TooBigError, InexactError), budget(_SECONDS_FOR_ODDS):
        if chances := {name: odds.chance(name) for name in setup.program.outcomes}:
            notes = odds._in_brief()
        outcomes = [{"label": odds.label_of(n), "chance": str(one)} for n, one in chances.items()]
    thrown = [kind.die.to_json() | {"group": kind.group} for kind in dice_to_throw(setup)]
    return {"format": 1, "dice": thrown, "outcomes": outcomes, "notes": notes}


@dataclass(frozen=True)
class _Reached:
    """`offer` is a re-roll that waits for the player. Without one, the roll is over."""

    roll: Roll
    offer: Offer | None

    @property
    def eligible(self) -> Sequence[int]:
        if self.offer:
            return self.offer.eligible
        return range(len(self.roll.throw.dice)) if _rerolls_freely(self.roll.setup) else ()


def _rerolls_freely(setup: Setup) -> bool:
    """Games differ over what becomes of the dice that a re-rolled die had added."""
    return setup.pool is not None and not any(k.explodes for k in setup.kinds)


def _replay(so_far: RollSoFar) -> _Reached:
    setup, picks = _setup(so_far), list(so_far.picks)
    if setup.has_steps:
        raise DicewrightError("A rule with steps gives its advice with each decision.")
    source = TypedSource(so_far.faces, None if so_far.real else RandomSource().draw)
    throw = first_throw(setup, source)
    while (offer := next_offer(setup, throw)) and (picks or not offer.optional):
        throw = take_offer(setup, throw, picks.pop(0) if offer.optional else offer.default, source)
    if offer is None:
        throw = explode(setup, throw, source)
    for picked in picks:
        if not _rerolls_freely(setup):
            raise DicewrightError("This roll has no more re-rolls to pick.")
        throw = reroll_freely(throw, picked, source)
    source.finish()
    return _Reached(Roll.of(setup, throw), offer)


def _roll(so_far: RollSoFar) -> dict[str, Any]:
    if _setup(so_far).has_steps:
        return _roll_steps(so_far)
    reached = _replay(so_far)
    offer = reached.offer
    choice = offer and {"why": offer.why, "most": offer.most, "usual": offer.default}
    return _shown(so_far, reached.roll) | {"eligible": list(reached.eligible), "choice": choice}


def _shown(dice: Dice, roll: Roll) -> dict[str, Any]:
    words = {"title": roll.title, "label": roll.label, "summary": roll.summary()}
    more = {"notes": roll.notes, "success_tally": success_tally(_ruleset(dice))}
    return roll.to_json() | words | more | {"eligible": [], "choice": None}


def _roll_steps(so_far: RollSoFar) -> dict[str, Any]:
    setup, faces, decisions = _setup(so_far), list(so_far.faces), list(so_far.decisions)
    source = RandomSource()

    def throw(die: Die, why: str) -> Face:
        faces.append(die.shown(face := source.draw(die, why)))
        return face

    def decide(choice: Choice) -> int:
        if not decisions:
            raise NeedPickError(choice)
        return choice.place_of(decisions.pop(0))

    def choose(thrown: Throw, offer: Offer) -> Sequence[int]:
        if not decisions:
            raise NeedPickError(reroll_choice(thrown, offer))
        return places(decisions.pop(0), thrown, offer)

    try:
        # Working out best play may use up a whole budget, and the roll must still go on.
        with budget(3 * SECONDS):
            ask = None if so_far.real else throw
            roll = roll_of(setup, source_for(so_far.faces, ask=ask), None, choose, decide)
    except NeedPickError as stopped:
        choice = stopped.choice
        return {"format": 1, "faces": faces, "lines": choice.lines, "decision": choice.to_json()}
    if decisions or so_far.picks:
        raise DicewrightError("This roll has no more choices to make.")
    return _shown(so_far, roll) | {"lines": getattr(roll, "lines", [])}


def _advice(question: AdviceQuestion) -> dict[str, Any]:
    reached = _replay(question)
    roll, offer = reached.roll, reached.offer
    if any(place >= len(roll.throw.dice) for place in question.considering):
        raise DicewrightError(f"The throw has only {len(roll.throw.dice)} dice.")
    usual = [(), offer.default if offer else (), tuple(sorted(set(question.considering)))]
    picks = unlike(roll.throw, [*usual, *((place,) for place in reached.eligible)])
    weighed = []
    for pick in sorted(picks, key=lambda pick: (len(pick), pick)):
        with suppress(TooBigError), budget(_SECONDS_FOR_ODDS):
            weighed.append((pick, prospects(roll.setup, roll.throw, pick)))
    worths = {found.worth(roll.setup) for _, found in weighed}
    rows = []
    for pick, found in weighed:
        outcomes = {roll.label_of(name): str(chance) for name, chance in found.outcomes.items()}
        means = {roll.label_of(name): str(mean) for name, mean in found.means.items()}
        figures = (
            {"at_least": outcomes} if found.unsettled else {"outcomes": outcomes, "means": means}
        )
        best = len(worths) > 1 and found.worth(roll.setup) == max(worths)
        rows.append({"pick": list(pick), "best": best, **figures})
    return {"format": 1, "picks": rows, "left_out": len(picks) - len(rows)}
