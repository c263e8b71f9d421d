"""Exact, bounded and sampled results read alike, as figures that know which they are."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate, count, groupby
from typing import Any, Literal, NamedTuple

from dicewright.errors import InexactError
from dicewright.results.asked import Asked
from dicewright.results.distribution import Bounds, Chances
from dicewright.results.estimate import Estimate, Interval, share
from dicewright.results.odds import Odds
from dicewright.support.budget import check_in
from dicewright.support.figures import decimal, percent, ratio

_LONG, _LONGEST = 50, 120
_RARE = 10_000  # Values at one end are joined when together they are under one in so many.


class Figure(NamedTuple):
    value: Fraction
    basis: Literal["exact", "bounds", "at least", "sampled"] = "exact"
    low: Fraction | None = None
    high: Fraction | None = None

    def text(self, *, chance: bool = True, fractions: bool = False) -> str:
        def show(value: Any) -> str:
            return percent(value) if chance else decimal(value)

        if self.basis == "exact":
            return ratio(self.value) if fractions else show(self.value)
        if self.basis == "at least":
            return f"at least {decimal(Fraction(int(self.value * 100 // 1), 100))}"
        if self.basis == "sampled":
            return f"{show(self.value)} ({show(self.low)} to {show(self.high)})"
        if fractions:
            return f"{decimal(self.low or 0, 15)} to {decimal(self.high or 0, 15)}"
        same = show(self.low) == show(self.high)
        return f"{show(self.low)}*" if same else f"{show(self.low)} to {show(self.high)}*"


class Line(NamedTuple):
    """The values from `low` to `high`. An end that is None is open."""

    low: int | None
    high: int | None
    chance: Figure
    at_least: Figure | None

    @property
    def name(self) -> str:
        if self.low is None or self.high is None:
            return f"{self.high} or less" if self.low is None else f"{self.low} or more"
        return str(self.low) if self.low == self.high else f"{self.low} to {self.high}"


_Run = tuple[int | None, int | None, int]


def _figure(found: Bounds | Interval) -> Figure:
    if isinstance(found, Interval):
        return Figure(
            Fraction(found.estimate), "sampled", Fraction(found.low), Fraction(found.high)
        )
    return Figure(found[0]) if found[0] == found[1] else Figure(found[0], "bounds", *found)


def _either(row: Asked) -> Odds | Estimate:
    assert isinstance(row, Odds | Estimate)
    return row


def outcome_figures(row: Asked) -> dict[str, Figure]:
    row = _either(row)
    found: Mapping[str, Any] = row.outcome_bounds if isinstance(row, Odds) else row.outcomes
    return {name: _figure(one) for name, one in found.items()}


def condition_figure(row: Asked, condition: str) -> Figure:
    row = _either(row)
    return _figure(row.bounds(condition) if isinstance(row, Odds) else row.chance(condition))


def mean_figure(row: Asked, tally: str) -> Figure | None:
    row = _either(row)
    if isinstance(row, Estimate):
        return _figure(row.mean(tally))
    try:
        return Figure(row.mean(tally))
    except InexactError:
        least = row.spread(tally).mean_at_least
        return None if least is None else Figure(least, "at least", least)


def value_lines(row: Asked, tally: str, *, short: bool = False) -> list[Line]:
    """A line a value. A `short` list joins the rare ends, and then neighbours if it must."""
    row = _either(row)
    runs: list[_Run]
    if isinstance(row, Estimate):
        total, runs = row.samples, [(v, v, hits) for v, hits in row.counts(tally).items()]
    else:
        spread = row.spread(tally)
        if not isinstance(listed := spread.distribution, Chances):
            likely = (
                pair for pair in spread.bounds.items() if not short or pair[1][0] * _RARE >= 1
            )
            return [Line(value, value, _figure(bounds), None) for value, bounds in likely]
        total, runs = listed.denominator, [(v, v, listed.weights[v]) for v in listed]
        if spread.tail:
            place = len(runs) if spread.tail_to is None else 0
            runs.insert(place, (spread.tail_from, spread.tail_to, int(spread.tail * total)))

    def figure(weight: int) -> Figure:
        check_in("Listing the values")
        sampled = isinstance(row, Estimate)
        return _figure(share(weight, total)) if sampled else Figure(Fraction(weight, total))

    lines, left = [], total
    for low, high, weight in _shortened(runs, total) if short else runs:
        lines.append(Line(low, high, figure(weight), None if low is None else figure(left)))
        left -= weight
    return lines


def _shortened(runs: list[_Run], total: int) -> list[_Run]:
    if len(runs) <= _LONG and None not in (runs[0][0], runs[-1][1]):
        return runs
    start, end = (
        sum(1 for so_far in accumulate(run[2] for run in side) if so_far * _RARE < total)
        for side in (runs, runs[::-1])
    )
    start, end = (number if number > 1 else 0 for number in (start, end))
    middle, bands = runs[start : len(runs) - end], list[_Run]()
    values = [low for low, high, _ in middle if low is not None and low == high]
    steps = (step * 10**power for power in count() for step in (1, 2, 5))
    step = (
        1
        if len(middle) <= _LONGEST
        else next(s for s in steps if s * _LONG > values[-1] - values[0])
    )
    for _, band in groupby(middle, lambda run: run[0] == run[1] and ((run[0] or 0) // step,)):
        lows, highs, weights = zip(*band, strict=True)
        bands.append((lows[0], highs[-1], sum(weights)))
    if start:
        bands.insert(0, (None, runs[start - 1][1], sum(run[2] for run in runs[:start])))
    if end:
        bands.append((runs[-end][0], None, sum(run[2] for run in runs[-end:])))
    return bands
