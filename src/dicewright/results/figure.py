"""Exact, bounded and sampled results read alike, as figures that know which they are."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from dicewright.errors import InexactError
from dicewright.results.asked import Asked
from dicewright.results.distribution import Bounds
from dicewright.results.estimate import Estimate, Interval, share
from dicewright.results.odds import Odds
from dicewright.support.figures import decimal, percent, ratio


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
    """One value of a tally; or with a `sign`, all the values from it one way."""

    value: int
    chance: Figure
    at_least: Figure | None
    sign: str = ""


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


def value_lines(row: Asked, tally: str) -> list[Line]:
    row, lines = _either(row), []
    if isinstance(row, Estimate):
        left = row.samples
        for value, hits in row.counts(tally).items():
            chance, or_more = (_figure(share(number, row.samples)) for number in (hits, left))
            lines.append(Line(value, chance, or_more))
            left -= hits
        return lines
    spread = row.spread(tally)
    if not spread.distribution and spread.tail_from is None and spread.tail_to is None:
        return [Line(value, _figure(bounds), None) for value, bounds in spread.bounds.items()]
    more = row.at_least(tally)
    lines = [Line(v, Figure(chance), Figure(more[v])) for v, chance in spread.distribution.items()]
    if spread.tail_from is not None:
        lines.append(Line(spread.tail_from, Figure(spread.tail), Figure(spread.tail), ">="))
    if spread.tail_to is not None:
        lines.insert(0, Line(spread.tail_to, Figure(spread.tail), None, "<="))
    return lines
