"""Exact chances of a hit and of a Clean Success when a single die can be re-rolled.

Throws are read by the ruleset, so the advice follows any house rule whose dice do not explode.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from dicewright.errors import InexactError
from dicewright.language.binding.setup import Setup
from dicewright.language.throwing.throw import next_offer
from dicewright.language.throwing.thrown import Throw
from dicewright.ruleset import Ruleset
from dicewright.ruleset.advice import prospects

# After the throw and Position's re-roll, the player may re-roll any one die.
_SPEND_A_BOON = {"choose": {"boon_die": {"from": "all", "count": "0..1"}}, "reroll": "boon_die"}


class Chances(NamedTuple):
    hit: Fraction
    clean: Fraction


def keeping_a_boon(ruleset: Ruleset, pool: int, parameters: Mapping[str, object]) -> Chances:
    """Before the throw: the usual pick for Position, then the best re-roll for each goal."""
    _require_finite(ruleset.setup(pool, parameters=parameters))

    def played_for(goal: str) -> Fraction:
        procedure = ruleset.with_changes({"steps": [_SPEND_A_BOON], "aim": {"highest": goal}})
        return procedure.odds(pool, parameters=parameters).chance(goal)

    hit = " or ".join(name for name, outcome in ruleset.outcomes.items() if outcome.good)
    return Chances(played_for(hit), played_for("clean"))


def rerolling(setup: Setup, throw: Throw, places: Sequence[int]) -> Chances:
    """With these dice re-rolled: by Position if that is due, and otherwise by a Boon."""
    _require_finite(setup)
    after = prospects(setup, throw, places)
    return Chances(after.worth(setup)[0], after.outcomes["clean"])


def as_they_lie(setup: Setup, throw: Throw) -> Chances:
    """With the dice left as they lie, declining any re-roll that is on offer."""
    if offer := next_offer(setup, throw):
        throw = replace(throw, step=offer.step + 1)
    later = next_offer(setup, throw)
    return rerolling(setup, throw, later.default if later else ())


def _require_finite(setup: Setup) -> None:
    if any(kind.explodes for kind in setup.kinds):
        raise InexactError("Re-rolls have no exact advice when dice explode.")
