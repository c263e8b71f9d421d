"""Exact, bounded and sampled results read alike, as figures that know which they are."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, count, groupby
from typing import Literal, NamedTuple

from dicewright.support.budget import spend
from dicewright.support.figures import decimal, percent, ratio

PERCENTILES = (5, 25, 50, 75, 95)
_LONG, _LONGEST = 50, 120
_RARE = 10_000  # Values at one end are joined when together they are under one in so many.


class Figure(NamedTuple):
    """The truth is from `low` to `high`, which are equal when it is known exactly.

    The mean of an endless tally may have no `high`. With an `estimate`, the figure comes from a
    sample, and the two ends are its 95% interval.
    """

    low: Fraction
    high: Fraction | None
    estimate: Fraction | None = None

    @staticmethod
    def of(value: Fraction | int) -> "Figure":
        return Figure(Fraction(value), Fraction(value))

    @property
    def basis(self) -> Literal["exact", "bounds", "at least", "sampled"]:
        if self.estimate is not None:
            return "sampled"
        return "at least" if self.high is None else "exact" if self.low == self.high else "bounds"

    @property
    def exact(self) -> Fraction | None:
        return self.low if self.basis == "exact" else None

    @property
    def value(self) -> Fraction:
        """The one number to draw."""
        return self.low if self.estimate is None else self.estimate

    def agrees(self, show: Callable[[Fraction], str]) -> bool:
        """Whether the truth is sure to print as `show` prints either end."""
        return self.basis in ("exact", "bounds") and show(self.low) == show(self.high or Fraction())

    def chance_text(self, fractions: bool = False) -> str:
        if fractions:
            return self._in_full()
        if self.basis != "bounds":
            return self._text(percent)
        # Between ">99.9%" and "100.0%" is just ">99.9%", and likewise at the other end.
        low, high = percent(self.low), percent(self.high or Fraction())
        return (low if low[0] == ">" else high if high[0] == "<" else self._text(percent)) + "*"

    def number_text(self, fractions: bool = False, places: int = 2) -> str:
        if self.high is None:
            scale = 10**places  # Rounded down, so that it stays true.
            return f"at least {decimal(Fraction(self.low * scale // 1, scale), places)}"
        return self._in_full() if fractions else self._text(lambda end: decimal(end, places))

    def _in_full(self) -> str:
        return ratio(self.low) if self.basis == "exact" else self._text(lambda x: decimal(x, 15))

    def _text(self, show: Callable[[Fraction], str]) -> str:
        if self.agrees(show):
            return show(self.low)
        ends = f"{show(self.low)} to {show(self.high or Fraction())}"
        return ends if self.estimate is None else f"{show(self.estimate)} ({ends})"


class Statistics(NamedTuple):
    """None, or a missing percentile, is a figure that is not known even within bounds."""

    mean: Figure | None
    standard_deviation: Figure | None
    percentiles: Mapping[int, Figure]


class Line(NamedTuple):
    """The values from `low` to `high`. An end that is None is open.

    Its chances stay weights until they are read, since reducing a long fraction is slow.
    """

    low: int | None
    high: int | None
    weight: int
    below: int
    above: int
    figure: Callable[[int], Figure]

    @property
    def chance(self) -> Figure:
        return self.figure(self.weight)

    @property
    def at_least(self) -> Figure | None:
        return None if self.low is None else self.figure(self.weight + self.above)

    @property
    def at_most(self) -> Figure | None:
        return None if self.high is None else self.figure(self.weight + self.below)

    @property
    def name(self) -> str:
        if self.low is None or self.high is None:
            return f"{self.high} or less" if self.low is None else f"{self.low} or more"
        return str(self.low) if self.low == self.high else f"{self.low} to {self.high}"

    def read(self, view: "View") -> Figure | None:
        if view == "exactly":
            return self.chance
        return self.at_least if view == "at least" else self.at_most


View = Literal["exactly", "at least", "at most"]


class Run(NamedTuple):
    """The weight of the values from `low` to `high`."""

    low: int | None
    high: int | None
    weight: int


def steps_to_reduce(fractions: int, denominator: int) -> float:
    return fractions * (2 + (denominator.bit_length() / 700) ** 2)


def lines_of(runs: Sequence[Run], figure: Callable[[int], Figure], short: bool) -> list[Line]:
    """A `short` list joins the rare ends, and then neighbours if it must."""
    total = sum(run.weight for run in runs)
    cost = 8 + steps_to_reduce(1, total)

    def counted(weight: int) -> Figure:
        spend(cost, "Listing the values")
        return figure(weight)

    lines, below = [], 0
    for low, high, weight in _shortened(runs, total) if short else runs:
        lines.append(Line(low, high, weight, below, total - below - weight, counted))
        below += weight
    return lines


def _shortened(runs: Sequence[Run], total: int) -> Sequence[Run]:
    if len(runs) <= _LONG and None not in (runs[0].low, runs[-1].high):
        return runs
    start, end = (
        sum(1 for so_far in accumulate(run.weight for run in side) if so_far * _RARE < total)
        for side in (runs, runs[::-1])
    )
    start, end = (number if number > 1 else 0 for number in (start, end))
    middle, bands = runs[start : len(runs) - end], list[Run]()
    values = [low for low, high, _ in middle if low is not None and low == high]
    steps = (step * 10**power for power in count() for step in (1, 2, 5))
    step = (
        1
        if len(middle) <= _LONGEST
        else next(s for s in steps if s * _LONG > values[-1] - values[0])
    )
    for _, band in groupby(middle, lambda run: run.low == run.high and ((run.low or 0) // step,)):
        lows, highs, weights = zip(*band, strict=True)
        bands.append(Run(lows[0], highs[-1], sum(weights)))
    if start:
        bands.insert(0, Run(None, runs[start - 1].high, sum(run.weight for run in runs[:start])))
    if end:
        bands.append(Run(runs[-end].low, None, sum(run.weight for run in runs[-end:])))
    return bands


def at_values(lines: Sequence[Line], values: Sequence[int], view: View) -> list[Figure | None]:
    """The chance at each of some rising values, listed or not. None where it is not known."""
    if not lines or lines[0].chance.basis == "bounds":  # Then only the likely values are listed.
        known = {line.low: line for line in lines}
        return [known[value].read(view) if value in known else None for value in values]
    found, place = list[Figure | None](), 0
    for value in values:
        while place < len(lines) - 1 and (top := lines[place].high) is not None and top < value:
            place += 1
        line = lines[place]
        if line.low is not None and value < line.low:
            line = Line(value, value, 0, line.below, line.weight + line.above, line.figure)
        elif line.high is not None and value > line.high:
            line = Line(value, value, 0, line.below + line.weight, 0, line.figure)
        from_here, up_to_here = line.low == value, line.high == value
        sides = {"exactly": from_here and up_to_here, "at least": from_here, "at most": up_to_here}
        found.append(line.read(view) if sides[view] else None)
    return found
