"""A run of rolls, written as a procedure for each question. It knows a roll only by its chances."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from math import lcm
from typing import Any, NamedTuple

from dicewright.errors import TooBigError
from dicewright.language.rulefile.document import from_data
from dicewright.results.odds import Odds
from dicewright.ruleset import Ruleset
from dicewright.support.budget import too_big

Step = dict[str, Any]

MOST_ADDED = 100
"""By one roll, to any count."""
_BASE = MOST_ADDED + 1


class Result(NamedTuple):
    """What one roll adds to each count."""

    gain: int
    income: int = 0
    progress: int = 0
    danger: int = 0


class Race(NamedTuple):
    """Which timer fills first."""

    progress: Fraction
    danger: Fraction
    together: Fraction
    neither: Fraction


@dataclass(frozen=True)
class Chain:
    """The party rolls in turn. After a roll the GM spends; then what is over the cap is lost."""

    turns: Sequence[Mapping[Result, Fraction]]
    cap: int | None
    spend: Fraction
    start: int = 0

    def odds(
        self,
        fields: Sequence[str],
        counts: Step,
        until: str,
        *,
        at_once: bool = False,
        then: Sequence[Step] = (),
    ) -> Odds:
        """Rolls `until` a condition holds, which it may do `at_once`, and `then` takes some steps.

        A roll gives these `fields` of its Result, and a `coin` that is tossed with it. With the
        field `gain` there is a `bank`, and the roll says what it `spent`, how far `short` that
        fell, and what went `over` the cap. Then the `counts` are set. Each starts at 0.
        """
        turns = [marginal(turn, lambda result: _face(result, fields)) for turn in self.turns]
        changes = {field: f"result / {_BASE**at} % {_BASE}" for at, field in enumerate(fields)}
        changes |= (self._settling() if "gain" in fields else {}) | counts
        going_on = f"not ({until})"
        rolls = [
            ({"when": going_on} if place else {}) | self.roll(place, changes)
            for place in range(len(turns))
        ]
        repeat: Step = {"while": going_on} if at_once else {"until": until}
        data = {
            "pool": False,
            "dice": {f"party_{place}": _die(turn) for place, turn in enumerate(turns)},
            "state": dict.fromkeys(("owed", "rolls", "turn", *counts), 0) | {"bank": self.start},
            "steps": [repeat | {"steps": rolls}, *then],
            "tallies": {"rolls": "rolls"},
        }
        return Ruleset(from_data(data, "scene")).odds(None)

    def roll(self, place: int, changes: Step) -> Step:
        """One player's roll, which makes these changes. `turn` then says whose is next."""
        turn = {"rolls": "rolls + 1", "turn": str((place + 1) % len(self.turns))}
        return {"throw": {"result": f"party_{place}", "coin": "d2"}, "set": turn | changes}

    def _settling(self) -> Step:
        top, bottom = self.spend.as_integer_ratio()
        # With min(bank, ...), the solver can see that all large banks go the same way.
        due, at_hand = f"(owed + {top}) / {bottom}", f"min(bank, {top}) + gain"
        over = "0" if self.cap is None else f"max(0, bank + gain - spent - {self.cap})"
        owed, bank = f"(owed + {top}) % {bottom}", "bank + gain - spent - over"
        spending = {"spent": f"min({due}, {at_hand})", "short": f"{due} - spent"}
        return spending | {"over": over, "owed": owed, "bank": bank}


def _face(result: Result, fields: Sequence[str]) -> int:
    """Each field is one digit of it."""
    return sum(getattr(result, field) * _BASE**at for at, field in enumerate(fields))


def _die(turn: Mapping[int, Fraction]) -> Step:
    """Each face is weighted by its chance."""
    scale = lcm(*(chance.denominator for chance in turn.values()))
    return {"faces": list(turn), "weights": [int(chance * scale) for chance in turn.values()]}


def marginal(chances: Mapping[Any, Fraction], part: Callable[[Any], Any]) -> dict[Any, Fraction]:
    merged: dict[Any, Fraction] = defaultdict(Fraction)
    for state, chance in chances.items():
        merged[part(state)] += chance
    return dict(sorted(merged.items()))


def mean(chances: Mapping[int, Fraction]) -> Fraction:
    return sum((value * chance for value, chance in chances.items()), Fraction())


def _needed(chain: Chain, rolls: int) -> int:
    """With no cap, once the rolls have `covered` this much, the bank can never run short."""
    return int(chain.spend * rolls) - chain.start


_COVERING = {"covered": "covered + gain + short"}


def last_bank(chain: Chain, rolls: int) -> dict[int, Fraction]:
    if chain.cap is not None:
        return dict(chain.odds(["gain"], {}, f"rolls == {rolls}").distribution("bank"))
    # What is gained after that is `saved`, and a mere count makes no new states.
    needed = _needed(chain, rolls)
    saving = [
        {"when": f"rolls < {rolls} and turn == {place}"}
        | chain.roll(place, {"saved": "saved + result"})
        for place in range(len(chain.turns))
    ]
    rest: list[Step] = [
        {"set": {"saved": f"saved + max(covered, {needed}) - ({needed})"}},
        {"while": f"rolls < {rolls}", "steps": saving},
    ]
    counts = _COVERING | {"saved": "saved"}
    odds = chain.odds(["gain"], counts, f"covered >= {needed}", at_once=True, then=rest)
    return dict(odds.distribution("saved"))


def mean_banks(chain: Chain, rolls: int) -> list[Fraction]:
    """After each roll. A coin says whether to stop there, so one answer holds every length."""
    counts = _COVERING | {"slip": "if coin == 1 then short - over else 0"}
    settled = f"covered >= {_needed(chain, rolls)}" if chain.cap is None else "false"
    odds = chain.odds(["gain"], counts, f"coin == 1 or rolls == {rolls} or {settled}")
    gains = [mean(marginal(turn, lambda result: result.gain)) for turn in chain.turns]
    changes = [gains[roll % len(gains)] for roll in range(rolls)]
    for (length, amount), chance in odds.joint("rolls", "slip").items():
        changes[length - 1] += amount * chance * 2**length
    totals = enumerate(accumulate(changes), 1)
    return [chain.start + total - int(chain.spend * length) for length, total in totals]


def losses(chain: Chain, rolls: int) -> dict[int, Fraction]:
    if chain.cap is None:
        return {0: Fraction(1)}
    odds = chain.odds(["gain"], {"lost": "lost + over"}, f"rolls == {rolls}")
    return dict(odds.distribution("lost"))


def incomes(chain: Chain, rolls: int) -> dict[int, Fraction]:
    odds = chain.odds(["income"], {"earned": "earned + income"}, f"rolls == {rolls}")
    return dict(odds.distribution("earned"))


def _filling(chain: Chain, given_up: str) -> Odds:
    return chain.odds(["gain"], {}, f"bank >= {chain.cap} or {given_up}", at_once=True)


def full_by(chain: Chain, rolls: int) -> list[Fraction]:
    """For each roll, the chance that the bank has stood at its cap by then."""
    waits = _filling(chain, f"rolls > {rolls}").distribution("rolls")
    return list(accumulate(waits.get(roll, Fraction()) for roll in range(rolls + 1)))[1:]


def rolls_until_full(chain: Chain) -> Fraction | None:
    """The mean wait, however long the scene runs. None if the bank may never fill."""
    odds = _filling(chain, "false")
    try:
        return None if odds.never_ends_at_least else odds.mean("rolls")
    except TooBigError:
        period = lcm(len(chain.turns), chain.spend.denominator)
        raise too_big(
            f"up to {period * ((chain.cap or 0) + 1):,} states (the bank's sizes, times {period} "
            "rolls for turns and spending to come round)"
        ) from None


def race(chain: Chain, rolls: int | None, sizes: tuple[int, int], by_spending: bool) -> Race:
    """Within so many rolls, or with None, played out. Danger may tick for each point spent."""
    if by_spending:
        # No more than the danger timer's size is ever spent, so a fuller bank plays the same.
        cap = sizes[1] if chain.cap is None else min(chain.cap, sizes[1])
        chain = replace(chain, cap=cap, start=min(chain.start, cap))
    fields = ["progress", "gain" if by_spending else "danger"]
    ticks = {"done": "done + progress", "risk": f"risk + {'spent' if by_spending else 'danger'}"}
    full = f"done >= {sizes[0]}", f"risk >= {sizes[1]}"
    out_of_time = "false" if rolls is None else f"rolls == {rolls}"
    odds = chain.odds(fields, ticks, " or ".join([*full, out_of_time]))
    ends = [f"{full[0]} and not {full[1]}", f"{full[1]} and not {full[0]}", " and ".join(full)]
    first, second, together = map(odds.chance, ends)
    return Race(first, second, together, 1 - first - second - together)
