"""Faults that show as a pool grows: outcomes that vanish, and tallies that run away or stall."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from dicewright.dice.pool import Pool
from dicewright.lab.checking.findings import Kind, Severity, Sighting, on, some
from dicewright.lab.checking.survey import Point, Setting, Survey
from dicewright.language.rulefile.model import Outcome, Tally
from dicewright.support.figures import decimal, percent

Curve = Sequence[tuple[Pool, Fraction]]

# A tally outgrows the pool when its mean for each die has risen by half.
_OUTGROWN = Fraction(3, 2)
# It has stalled when a die adds no more than a twentieth of the most that one ever added.
_STALLED = Fraction(1, 20)
_ENDS: dict[Kind, int] = {"impossible": 0, "certain": 1}


def extremes(survey: Survey) -> Iterator[Sighting]:
    for setting in survey.settings:
        points = survey.points(setting)
        for name, outcome in survey.rules.outcomes.items():
            for kind, end in _ENDS.items():
                if {point.outcomes[name] for point in points.values()} == {end}:
                    yield from _everywhere(survey, setting, outcome, kind)
                    continue
                for ladder in survey.ladders:
                    climb = survey.points(setting, ladder).items()
                    curve = [(pool, point.outcomes[name]) for pool, point in climb]
                    yield from _becomes(setting, outcome, kind, curve)


def _becomes(setting: Setting, outcome: Outcome, kind: Kind, curve: Curve) -> Iterator[Sighting]:
    """A pool that is merely too small for an outcome is no fault."""
    end = _ENDS[kind]
    begun = next((i for i, (_, chance) in enumerate(curve) if chance != end), len(curve))
    hits = [i for i in range(begun, len(curve)) if curve[i][1] == end]
    if not hits:
        return
    pools = [curve[i][0] for i in hits]
    lasting = hits == list(range(hits[0], len(curve)))
    where = f"from {pools[0]} on" if lasting and pools[1:] else f"on {some(pools)}"
    furthest = max(curve[: hits[0]], key=lambda place: abs(place[1] - end))
    before = dict([furthest, curve[hits[0] - 1]])
    figures = " and ".join(f"{percent(chance)} on {pool}" for pool, chance in before.items())
    message = f"{outcome.label} is {kind} {where}. Before that it is {figures}."
    severity: Severity = "notable" if setting else "serious"
    yield Sighting(
        kind, outcome.name, "pool", setting, pools, message, severity, abs(furthest[1] - end)
    )


def _everywhere(
    survey: Survey, setting: Setting, outcome: Outcome, kind: Kind
) -> Iterator[Sighting]:
    points, usual = survey.points(setting), survey.points(())
    pools = list(points)
    message = f"{outcome.label} is {kind}{on(pools, 'every pool tried')}."

    def escapes(other: Setting) -> dict[Pool, Point]:
        found = survey.points(other).items()
        return {pool: one for pool, one in found if one.outcomes[outcome.name] != _ENDS[kind]}

    if setting:
        # Where one outcome is certain, it goes without saying that the others are impossible.
        implied = kind == "impossible" and all(
            1 in one.outcomes.values() for one in points.values()
        )
        if not implied and escapes(()).keys() & pools:
            severity: Severity = "notable" if outcome.good and kind == "impossible" else "minor"
            yield Sighting(kind, outcome.name, "setting", setting, pools, message, severity)
    # An outcome may only be waiting for a group of dice that is empty by default.
    elif not any(
        pool in usual and len(point.odds.setup.dice) > len(usual[pool].odds.setup.dice)
        for other in survey.settings
        for pool, point in escapes(other).items()
    ):
        # Or it may belong to an optional rule, as a critical hit does to an attack.
        flags = (one for one in survey.settings if len(one) == 1 and one[0][1] is True)
        severity = "minor" if any(map(escapes, flags)) else "serious"
        yield Sighting(kind, outcome.name, "pool", (), pools, message, severity, Fraction(1))


def growth(survey: Survey) -> Iterator[Sighting]:
    for setting in survey.settings:
        for ladder in survey.ladders:
            climb = survey.points(setting, ladder).items() if ladder.by == "count" else ()
            for name, tally in survey.rules.tallies.items():
                if climb and all(name in point.means for _, point in climb):
                    curve = [(pool, point.means[name]) for pool, point in climb if len(pool)]
                    yield from _outgrows(setting, tally, curve)
                    yield from _stalls(setting, tally, curve)


def _outgrows(setting: Setting, tally: Tally, curve: Curve) -> Iterator[Sighting]:
    if setting and tally.better == "higher":
        return  # Any threshold or opposing die does this to a gain, and it harms nobody.
    if len(set(_gains(curve))) == 1:
        return  # Every die adds the same: the line is straight, wherever it starts.
    curve = [(pool, mean) for pool, mean in curve if mean > 0]
    rates = [mean / len(pool) for pool, mean in curve]
    if len(rates) < 3 or rates[-1] < rates[0] * _OUTGROWN:
        return
    rising = [curve[i][0] for i in range(1, len(rates)) if rates[i] > rates[i - 1]]
    if rising[-1] != curve[-1][0] and 4 * len(rising) < 3 * len(rates[1:]):
        return
    (small, least), (large, most) = curve[0], curve[-1]
    message = (
        f"The mean of {tally.label} grows faster than the pool: from {_small(least)} on {small} to "
        f"{decimal(most)} on {large}. That is {_times(most / least)} times as much from "
        f"{_times(Fraction(len(large), len(small)))} times the dice."
    )
    harmless = setting or tally.better == "higher"
    severity: Severity = "minor" if harmless else "serious" if most >= 1 else "notable"
    yield Sighting("outgrows", tally.name, "pool", setting, rising, message, severity, most)


def _small(mean: Fraction) -> str:
    return decimal(mean, next((n for n in range(2, 9) if mean * 10**n >= 5), 9))


def _times(factor: Fraction) -> str:
    return decimal(factor, 1 if factor < 10 else 0).removesuffix(".0")


def _gains(curve: Curve) -> list[Fraction]:
    """What each further die adds."""
    return [(b - a) / (len(large) - len(small)) for (small, a), (large, b) in pairwise(curve)]


def _stalls(setting: Setting, tally: Tally, curve: Curve) -> Iterator[Sighting]:
    gains = _gains(curve)
    if not gains or max(gains) <= 0:
        return
    last = max(i for i, gain in enumerate(gains) if abs(gain) > max(gains) * _STALLED)
    if len(gains) - last < 3 or gains[last] < 0:
        return
    (pool, mean), (largest, final) = curve[last + 1], curve[-1]
    flat = not any(gains[last + 1 :])
    message = (
        f"The mean of {tally.label} stops growing at {pool}: it stays {decimal(mean)} up to "
        f"{largest}."
        if flat
        else f"The mean of {tally.label} all but stops growing at {pool}: it is {decimal(mean)} "
        f"there and {decimal(final)} on {largest}."
    )
    pools = [pool for pool, _ in curve[last + 1 :]]
    severity: Severity = "notable" if flat and not setting and tally.better != "lower" else "minor"
    yield Sighting("plateau", tally.name, "pool", setting, pools, message, severity)


def errors(survey: Survey) -> Iterator[Sighting]:
    """Settings that the file allows, under which some throw cannot be read."""
    for setting in survey.settings:
        if pools := [pool for pool in survey.pools if (setting, pool) in survey.broken]:
            error = survey.broken[setting, pools[0]]
            line = f" at line {error.line}" if error.line else ""
            reason = error.message.partition("\n")[0]
            message = f"The rules fail{on(pools)}{line}. {reason}"
            yield Sighting("error", setting[0][0], error.line, setting, pools, message, "serious")


def endless_loops(survey: Survey) -> Iterator[Sighting]:
    for setting in survey.settings:
        points = survey.points(setting).items()
        if stuck := {
            pool: one.odds.never_ends_at_least
            for pool, one in points
            if one.odds.never_ends_at_least
        }:
            worst = max(stuck.values())
            chance = f"{'up to ' * (len(stuck) > 1)}{percent(worst)}"
            message = f"The steps may never end{on(list(stuck))}. The chance of that is {chance}."
            yield Sighting(
                "error", "repeat", "loop", setting, list(stuck), message, "serious", worst
            )
