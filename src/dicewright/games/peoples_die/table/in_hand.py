"""A roll in progress: its dice as they lie, and the choices that they still offer."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

from dicewright.dice.sources import Source
from dicewright.errors import DicewrightError
from dicewright.games.peoples_die.table.state import OpenRoll
from dicewright.language.binding.setup import Setup
from dicewright.language.throwing import throw as throws
from dicewright.language.throwing.thrown import ThrownDie
from dicewright.results.roll import Roll
from dicewright.ruleset import Ruleset
from dicewright.support.records import mutable_record
from dicewright.table.changes import Json
from dicewright.table.records import labelled, roll_record

_SMALL_BENEFITS = ("boon", "position", "flourish")


@lru_cache(maxsize=256)
def setup_for(ruleset: Ruleset, dice: int, *parameters: tuple[str, object]) -> Setup:
    return ruleset.setup(dice, parameters=dict(parameters))


def _could_fall(die: ThrownDie) -> bool:
    as_shown = not (die.kind.compound or die.kind.added_less)
    shown = {*die.faces, *die.later, *[die.face] * as_shown}
    return bool(die.faces) and bool(die.die.endless or shown <= set(die.die.faces))


@mutable_record
class InHand:
    """A roll in progress, with its throw as dice that can be re-rolled."""

    ruleset: Ruleset
    roll: OpenRoll
    setup: Setup
    throw: throws.Throw
    _scored: Roll | None = None

    @staticmethod
    def restored(ruleset: Ruleset, roll: OpenRoll) -> "InHand":
        setup = setup_for(ruleset, roll.pool, *roll.parameters.items())
        throw = throws.restore(setup, roll.throw)
        if not throw.dice or not all(map(_could_fall, throw.dice)):
            raise DicewrightError("The stored roll shows faces that its dice do not have.")
        return InHand(ruleset, roll, setup, throw)

    @property
    def scored(self) -> Roll:
        """The dice as they lie."""
        self._scored = self._scored or Roll.of(self.setup, self.throw)
        return self._scored

    @property
    def offer(self) -> throws.Offer | None:
        return throws.next_offer(self.setup, self.throw)

    @property
    def benefits(self) -> int:
        return self.scored.effects.get("benefits", 0)

    @property
    def big(self) -> bool:
        """Whether the ruleset lets this roll's benefits be traded for one big effect."""
        return bool(self.benefits and self.scored.effects.get("big_effect"))

    @property
    def benefit_choices(self) -> list[list[str]]:
        small = combinations(_SMALL_BENEFITS, max(0, min(self.benefits, len(_SMALL_BENEFITS))))
        return [list(some) for some in small if some] + [["big-effect"]] * self.big

    def lay(self, throw: throws.Throw) -> None:
        if throw is not self.throw:
            self.throw, self.roll.throw, self._scored = throw, throw.to_json(), None

    def take(self, dice: Sequence[int] | None, source: Source) -> None:
        """Make Position's re-roll with these dice, counted from 1; None for the usual pick."""
        offer = self.offer
        if offer is None:
            return
        places = offer.default if dice is None else [number - 1 for number in dice]
        self.lay(throws.take_offer(self.setup, self.throw, places, source))

    def record(self, *, final: bool = False) -> Json:
        roll, scored = self.roll, self.scored
        unaided = roll.parameters | {"position": "controlled"}
        basis = {"pool": scored.pool, "parameters": unaided, "tallies": roll.basis}
        return roll_record(
            self.ruleset,
            scored,
            roll.title,
            roll.items,
            typed=roll.typed,
            basis=basis if final and roll.basis else None,
        ) | {"steps": labelled(roll.steps)}
