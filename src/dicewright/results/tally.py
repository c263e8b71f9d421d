"""The exact figures of one tally: its distribution, mean, spread and percentiles.

An endless tally, such as an exploding total, is listed only so far. A figure that needs the rest
is then given between bounds, or refused with an `InexactError`.
"""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate
from math import log10
from typing import Any, Protocol

from dicewright.errors import InexactError, TooBigError
from dicewright.exact.bounds.excess import Excess
from dicewright.exact.solver import is_bounded
from dicewright.exact.weights import Weights
from dicewright.language.nodes import Node
from dicewright.results.asked import share_of
from dicewright.results.distribution import (
    Bounds,
    Chances,
    Listing,
    Spread,
    bounded_lines,
    by_value,
    spread_of,
    to_write_out,
)
from dicewright.results.figure import (
    PERCENTILES,
    Figure,
    Line,
    Run,
    Statistics,
    lines_of,
    steps_to_reduce,
)
from dicewright.results.given import Enough
from dicewright.results.moments import (
    deviation_between,
    mean_between,
    percentiles_between,
    root_between,
    variance_of,
)
from dicewright.support.budget import Allowance, afford, attempt, budget, reserve, spend, steps_left
from dicewright.support.figures import decimal, ratio
from dicewright.support.names import shorten
from dicewright.support.records import mutable_record

_SECONDS_TO_NARROW = 0.5
_SHARE_FOR_MEAN = _SHARE_FOR_LINES = 0.9


class Throws(Protocol):
    """What a tally asks of the throws that count."""

    @property
    def never_ends_at_least(self) -> Fraction: ...
    def _weights(self, *nodes: Node, enough: Enough | None = None) -> Weights: ...
    def _exact_mean(self, node: Node, solve_parts: bool) -> Fraction | None: ...
    def _exact_variance(self, node: Node) -> Fraction | None: ...
    def _excess(self, node: Node) -> Excess: ...


@mutable_record
class Known:
    """What has been worked out about a tally so far."""

    table: Weights | None = None
    spread: Spread | None = None
    statistics: Statistics | None = None


@mutable_record
class Tally:
    """`name` is the tally, or any expression, as it was asked for."""

    _throws: Throws
    name: str
    _node: Node
    _known: Known

    @property
    def _table(self) -> Weights:
        """Explosions are followed far enough to list the values."""
        if self._known.table is None:
            self._known.table = self._throws._weights(self._node, enough=Listing())
        return self._known.table

    @property
    def is_listed(self) -> bool:
        return self._known.table is not None

    @property
    def spread(self) -> Spread:
        if self._known.spread is None:
            with budget():
                mean = None
                if not self._table.whole:
                    # Without it there are still the chances, and a bound on the mean.
                    with attempt(steps_left() * _SHARE_FOR_MEAN):
                        mean = self._throws._exact_mean(self._node, True)
                self._known.spread = spread_of(self._table, mean)
        return self._known.spread

    def distribution(self) -> Mapping[int, Fraction]:
        if not self._table.whole:
            raise endless(self.name)
        return by_value(self._table)

    def _chances(self) -> Chances[int]:
        if not isinstance(listed := self.spread.distribution, Chances):
            raise endless(self.name)
        return listed

    def at_most(self) -> Mapping[int, Fraction]:
        self._chances()
        pairs = ((line.high, line.at_most) for line in self.lines())
        return {value: figure.low for value, figure in pairs if value is not None and figure}

    def at_least(self) -> Mapping[int, Fraction]:
        spread, listed = self.spread, self._chances()
        weights = dict(sorted(listed.weights.items(), reverse=True))
        above = int(spread.tail * listed.denominator) if spread.tail_from is not None else 0
        totals = accumulate(weights.values(), initial=above)
        found = zip([spread.tail_from, *weights], totals, strict=True)
        return Chances({v: total for v, total in found if v is not None}, listed.denominator)

    def lines(self, *, short: bool = False) -> list[Line]:
        return self._lines(self.spread, short)

    def lines_to_write(self) -> list[Line]:
        """Each is written with its own chance, and those of at least and at most its value."""
        spread = self.spread
        with Allowance(steps_left() * _SHARE_FOR_LINES):
            return self._lines(to_write_out(spread, 3), False)

    def _lines(self, spread: Spread, short: bool) -> list[Line]:
        if not isinstance(listed := spread.distribution, Chances):
            return bounded_lines(self._table, spread.bounds, short)
        total = listed.denominator
        runs = [Run(value, value, weight) for value, weight in sorted(listed.weights.items())]
        if spread.tail:
            tail = Run(spread.tail_from, spread.tail_to, int(spread.tail * total))
            runs.insert(len(runs) if spread.tail_to is None else 0, tail)
        return lines_of(runs, lambda w: Figure.of(Fraction(w, total)), short and bool(runs))

    def _must_end(self) -> None:
        if self._throws.never_ends_at_least:
            raise InexactError(
                f"'{shorten(self.name)}' has no value when the steps never end, so it has no mean "
                "or spread. given('true') counts only the rolls that end."
            )

    def mean(self) -> Fraction:
        if (mean := self.spread.mean) is None:
            self._must_end()
            advice = "spread(...).mean_at_least is a bound."
            raise InexactError(
                f"The mean of '{shorten(self.name)}' needs an infinite sum, so it is not known "
                f"exactly. {'Sample it.' if self.spread.mean_at_least is None else advice}"
            )
        return mean

    def bounded_mean(self) -> Figure | None:
        if self._throws.never_ends_at_least:
            return None
        mean = mean_between(self._table, self._throws._excess(self._node))
        return self.statistics.mean if _is_blurred(mean) else mean

    def _known_variance(self) -> Fraction | None:
        whole = self._table.whole
        return variance_of(self._table) if whole else self._throws._exact_variance(self._node)

    def variance(self) -> Fraction:
        self._must_end()
        if (found := self._known_variance()) is None:
            raise endless(self.name)
        return found

    def percentile(self, percent: int | float | Fraction) -> int:
        self._must_end()
        [found] = percentiles_between(self._table, [share_of(percent)])
        if found is None or found.exact is None:
            raise InexactError(f"'{shorten(self.name)}' is endless, and is not listed that far.")
        return int(found.exact)

    @property
    def statistics(self) -> Statistics:
        if self._known.statistics is None:
            self._known.statistics = self._narrowed()
        return self._known.statistics

    def _narrowed(self) -> Statistics:
        found = self._statistics(self._table)
        if _is_blurred(found.mean) or _is_blurred(found.standard_deviation):
            # Narrower bounds print as one number, but are not worth a refusal.
            with suppress(TooBigError), budget(_SECONDS_TO_NARROW):
                return self._statistics(self._throws._weights(self._node, enough=is_bounded))
        return found

    def _statistics(self, table: Weights) -> Statistics:
        if self._throws.never_ends_at_least:
            return Statistics(None, None, {})
        exact, excess = self.spread.mean, self._throws._excess(self._node)
        mean = mean_between(table, excess) if exact is None else Figure.of(exact)
        found = percentiles_between(table, map(share_of, PERCENTILES))
        percentiles = {n: one for n, one in zip(PERCENTILES, found, strict=True) if one}
        if not table.whole and (variance := self._known_variance()) is not None:
            return Statistics(mean, root_between(variance, variance), percentiles)
        return Statistics(mean, deviation_between(table, mean, excess), percentiles)

    def to_json(self) -> dict[str, Any]:
        data = _spread_json(to_write_out(self.spread, 1))
        mean, deviation, percentiles = self._statistics(self._table)
        if mean and mean.basis == "bounds":
            data = {"mean_at_least": ratio(mean.low), "mean_at_most": ratio(mean.high or 0)} | data
        if deviation and (variance := self._known_variance()) is not None:
            data["variance"] = ratio(variance)
            data["standard_deviation"] = float(deviation.low)
        exact = {n: int(one.low) for n, one in percentiles.items() if one.basis == "exact"}
        data |= {"median": exact[50]} if 50 in exact else {}
        return data | {"percentiles": {str(n): value for n, value in exact.items()}}


def _is_blurred(figure: Figure | None) -> bool:
    """Whether it has two bounds, which would not print as one number."""
    return figure is not None and figure.basis == "bounds" and not figure.agrees(decimal)


def endless(tally: str) -> InexactError:
    return InexactError(
        f"'{shorten(tally)}' has no finite, exact distribution, because it needs an infinite sum. "
        "Use spread(...) for a list with its tail or its bounds, or cap what is endless, as in "
        "min(total, 50)."
    )


def bounds_json(found: Mapping[Any, Bounds]) -> dict[str, dict[str, str]]:
    return {
        str(name): {"at_least": ratio(low), "at_most": ratio(high)}
        for name, (low, high) in found.items()
    }


def _spread_json(spread: Spread) -> dict[str, Any]:
    data: dict[str, Any] = {}
    if spread.mean is not None:
        data["mean"] = ratio(spread.mean)
    elif spread.mean_at_least is not None:
        data["mean_at_least"] = ratio(spread.mean_at_least)
    if isinstance(listed := spread.distribution, Chances):
        bits, costly = listed.denominator.bit_length(), f"{len(listed):,} very long fractions"
        reserve(len(listed) * bits * 2 * log10(2), costly)
        afford(steps := steps_to_reduce(len(listed), listed.denominator), costly)
        spend(steps, "Reducing fractions")
    data["distribution"] = {str(v): ratio(chance) for v, chance in spread.distribution.items()}
    if spread.tail:
        data["tail"] = ratio(spread.tail)
        edges = {"tail_from": spread.tail_from, "tail_to": spread.tail_to}
        data |= {key: edge for key, edge in edges.items() if edge is not None}
    if spread.bounds:
        data["bounds"] = bounds_json(spread.bounds)
    return data
