"""Advice in words and figures: what a Boon is worth, and which die to re-roll."""

from collections.abc import Mapping
from functools import lru_cache
from math import comb, prod
from typing import Any

from dicewright.errors import InexactError, TooBigError
from dicewright.games.contract.pool import good_chance
from dicewright.games.peoples_die.advice import Chances, as_they_lie, keeping_a_boon, rerolling
from dicewright.language.binding.setup import Setup
from dicewright.language.throwing.throw import Offer, Throw, next_offer
from dicewright.ruleset import Ruleset
from dicewright.support.budget import budget, spend
from dicewright.support.figures import percent, ratio
from dicewright.support.names import listed
from dicewright.table.changes import Json

# Advice is wanted in the middle of a game; past this, the table is better off without it.
_SECONDS = 6.0
# More different throws than this would not be done in time, so they are not begun.
_MOST_THROWS = 7_000
_USES = {
    "none": "Without a Boon",
    "position": "A Boon on Position",
    "assist": "An ally's Boon on an Assist",
    "reroll": "A Boon kept for a re-roll",
}
_GOALS = {"hit": "a hit", "clean": "a Clean Success"}
Hand = tuple[int, Mapping[str, Any]]


def _figures(chances: Chances) -> Json:
    return {"hit": ratio(chances.hit), "clean": ratio(chances.clean)}


def boon_advice(ruleset: Ruleset, hands: Mapping[str, Hand]) -> list[Json]:
    """`hands` holds the pool and parameters with no Boon, and with each use that is open."""
    worth: dict[str, Chances] = {}
    try:
        for use, (pool, parameters) in hands.items():
            odds = ruleset.odds(pool, parameters=parameters)
            worth[use] = Chances(good_chance(odds), odds.chance("clean"))
    except InexactError:
        return []
    kept = _with_boon_kept(ruleset, *hands["none"])
    worth |= {"reroll": kept} if kept else {}
    # At equal chances of a hit, a Boon is best unspent, and next best kept until it is needed.
    ranks = {
        use: (one.hit, use == "none", use == "reroll", one.clean) for use, one in worth.items()
    }
    best = max(ranks, key=ranks.__getitem__) if kept else None
    lines = [
        {"use": use, **_figures(chances), "text": _line(use, chances), "best": use == best}
        for use, chances in worth.items()
    ]
    if not kept:
        text = f"{_USES['reroll']}: this cannot be worked out exactly in good time."
        lines.append({"use": "reroll", "hit": None, "clean": None, "text": text, "best": False})
    return lines


def _line(use: str, chances: Chances) -> str:
    join = "or" if use == "reroll" else "and"
    return f"{_USES[use]}: {percent(chances.hit)} to hit, {join} {percent(chances.clean)} Clean."


def _with_boon_kept(ruleset: Ruleset, pool: int, parameters: Mapping[str, Any]) -> Chances | None:
    kinds = ruleset.setup(pool, parameters=parameters).kinds.items()
    if prod(comb(count + kind.die.sides - 1, count) for kind, count in kinds) > _MOST_THROWS:
        return None
    try:
        return _worked_out(ruleset, pool, frozenset(parameters.items()))
    except (InexactError, TooBigError):
        return None


@lru_cache(maxsize=512)
def _worked_out(ruleset: Ruleset, pool: int, parameters: frozenset[tuple[str, Any]]) -> Chances:
    """Cached, since the same few pools come up all evening."""
    with budget(_SECONDS):
        return keeping_a_boon(ruleset, pool, dict(parameters))


def reroll_advice(name: str, setup: Setup, throw: Throw) -> Json:
    offer = next_offer(setup, throw)
    with budget():
        now = as_they_lie(setup, throw)
        options = {
            places: rerolling(setup, throw, places) for places in _picks(setup, throw, offer)
        }
    may_keep = offer is None or offer.optional
    best: dict[str, int | None] = {}
    text = []
    for goal, words in _GOALS.items():
        chance = {places: getattr(chances, goal) for places, chances in options.items()}
        # Among dice that serve one goal equally, the best are those that serve the other.
        places = max(options, key=lambda one: (chance[one], sum(options[one])))
        kept = getattr(now, goal) if may_keep else 0
        if chance[places] <= kept:
            best[goal] = None
            verdict = "you have it; keep the dice" if kept else "no re-roll helps"
        else:
            best[goal] = places[0] + 1
            dice = listed(f"die {place + 1} (the {throw.dice[place].face})" for place in places)
            verdict = f"re-roll {dice}: {percent(chance[places])}"
        text.append(f"For {words}, {verdict}.")
    alone = ((places[0], chances) for places, chances in options.items() if len(places) == 1)
    return {
        "format": 1,
        "name": name,
        "stage": "position" if offer else "boon",
        "now": _figures(now),
        "dice": [
            {"die": place + 1, "face": throw.dice[place].face.json, **_figures(chances)}
            for place, chances in alone
        ],
        "best": best,
        "text": text,
    }


def _picks(setup: Setup, throw: Throw, offer: Offer | None) -> list[tuple[int, ...]]:
    """Each die by itself; and where several can go, each different handful."""
    if offer and offer.most > 1 and setup.rerolls[offer.step].is_fixed:
        return [offer.default]
    places, most = (offer.eligible, offer.most) if offer else (range(len(throw.dice)), 1)
    alike: dict[object, list[int]] = {}
    for place in places:
        alike.setdefault((throw.dice[place].kind, throw.dice[place].face), []).append(place)
    handfuls: list[tuple[int, ...]] = [()]
    for own in alike.values():
        handfuls = [
            (*some, *own[:count])
            for some in handfuls
            for count in range(min(len(own), most - len(some)) + 1)
        ]
        spend(len(handfuls), "Weighing a re-roll")
    several = sorted((tuple(sorted(some)) for some in handfuls if some[1:]), key=len)
    least = most if offer and not offer.optional else 1
    return [some for some in (*((place,) for place in places), *several) if len(some) >= least]
