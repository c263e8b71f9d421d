"""Chances by value. Weights stay whole numbers until a chance is looked at."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import gcd, inf
from typing import NamedTuple, TypeVar

from dicewright.exact.bounds.intervals import ValueBounds, ends
from dicewright.exact.dense import ListedWeights
from dicewright.exact.solver import TOLERABLE, is_bounded
from dicewright.exact.weights import Weights, mean_of
from dicewright.results.figure import Figure, Line, Run, lines_of, steps_to_reduce
from dicewright.support.budget import check_in, steps_left
from dicewright.support.figures import percent
from dicewright.support.grid import Grid

Key = TypeVar("Key", int, tuple[int, ...])

LISTED_TO = Fraction(1, 10**6)
_BOUND_PLACES = 10**15
_STEPS_TO_WRITE = 1_500_000


class Chances(Mapping[Key, Fraction]):
    """A read-only mapping from a value, or from several, to its exact chance."""

    def __init__(self, weights: Mapping[Key, int], denominator: int) -> None:
        self.weights: Mapping[Key, int] = weights
        self.denominator = denominator

    def __getitem__(self, key: Key) -> Fraction:
        if self.denominator.bit_length() > 1_000:
            check_in("Reducing fractions")
        return Fraction(self.weights[key], self.denominator)

    def __iter__(self) -> Iterator[Key]:
        return iter(sorted(self.weights))

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        return repr(dict(self))

    def _repr_html_(self) -> str:
        return Grid(["Value", "Chance"], [[str(k), percent(v, 2)] for k, v in self.items()]).html()


class Bounds(NamedTuple):
    """The true figure is between these. They are equal when it is known exactly."""

    at_least: Fraction
    at_most: Fraction


class Spread(NamedTuple):
    """A tally's distribution, as far as it can be given exactly.

    `tail` is the exact chance of all the values not listed: those from `tail_from` up, or up to
    `tail_to`. If it has neither, they have no exact chance, and the likely ones are in `bounds`.
    """

    distribution: Mapping[int, Fraction]
    tail: Fraction
    tail_from: int | None
    mean: Fraction | None
    mean_at_least: Fraction | None
    tail_to: int | None = None
    bounds: Mapping[int, Bounds] = {}


def bounds_of(sure: int, unsure: int, denominator: int) -> Bounds:
    """Inexact ends are rounded outwards, since their hundreds of digits say nothing."""
    if not unsure:
        return Bounds(exact := Fraction(sure, denominator), exact)
    return Bounds(_rounded_down(sure, denominator), -_rounded_down(-sure - unsure, denominator))


def _rounded_down(weight: int, denominator: int) -> Fraction:
    """The long fraction is never made, since reducing it would be most of the work."""
    return Fraction(weight * _BOUND_PLACES // denominator, _BOUND_PLACES)


def by_value(table: Weights) -> Chances[int]:
    if type(rows := table.rows) is ListedWeights:
        return Chances(ListedWeights(rows.table, bare=True), table.denominator)
    return Chances({value: weight for (value,), weight in table.rows.items()}, table.denominator)


def _listed(table: Weights, way: int) -> tuple[dict[int, int], int | None, int]:
    """From one end: the weights that are exact, the value where they stop, and what is left."""
    spans = (value for (value,) in table.rows if isinstance(value, ValueBounds))
    edge = min(value.low if way > 0 else -value.high for value in spans)
    if edge == -inf:
        return {}, None, table.denominator
    known = sorted((v * way, w) for (v,), w in table.rows.items() if not isinstance(v, ValueBounds))
    weights, left = dict[int, int](), table.denominator
    for value, weight in known:
        if value >= edge or left * LISTED_TO.denominator <= table.denominator:
            return weights, min(value, edge) * way, left
        weights[value * way] = weight
        left -= weight
    return weights, edge * way, left


class Listing:
    """Says when explosions have been followed far enough to list a tally."""

    def __init__(self) -> None:
        self._left: Fraction | None = None

    def __call__(self, table: Weights) -> bool:
        left = Fraction(min(_listed(table, way)[2] for way in (1, -1)), table.denominator)
        stuck, self._left = left == self._left, left
        return left <= LISTED_TO or (stuck and is_bounded(table))


def spread_of(table: Weights, mean: Fraction | None) -> Spread:
    """`mean` is that of an endless tally, if it is known."""
    denominator = table.denominator
    if (ended := sum(table.rows.values())) < denominator:
        return _with_some_unended(table, ended)
    if table.whole:
        mean = mean_of(table)
        return Spread(by_value(table), Fraction(), None, mean, mean)
    lows = [(ends(value)[0], weight) for (value,), weight in table.rows.items()]
    least = mean
    if mean is None and all(low > -inf for low, _ in lows):
        least = _rounded_down(sum(low * weight for low, weight in lows), denominator)
    # Explosions that were slow to follow are listed less far, which beats having only bounds.
    most_left = LISTED_TO if is_bounded(table) else TOLERABLE
    for way in (1, -1):
        weights, edge, left = _listed(table, way)
        # A count that was cut short has a larger tail, but nothing known lies within it.
        cut_short = len(weights) == sum(isinstance(v, int) for (v,) in table.rows) > 0
        if (tail := Fraction(left, denominator)) <= most_left or cut_short:
            above, below = (edge, None) if way > 0 else (None, edge)
            return Spread(Chances(weights, denominator), tail, above, mean, least, below)
    runs, unsure = _sure_runs(table)
    bounds = {
        value: bounds_of(weight, unsure, denominator)
        for _, value, weight in runs
        if value is not None and weight * LISTED_TO.denominator >= denominator
    }
    return Spread({}, Fraction(1), None, mean, least, None, bounds)


def to_write_out(spread: Spread, figures_each: int) -> Spread:
    """With a larger tail, if its fractions are too long to write out so many for each value.

    The thousandth try for one chance in 500 has a fraction of over 5,000 digits.
    """
    listed, is_upwards = spread.distribution, spread.tail_to is None
    edge = spread.tail_from if is_upwards else spread.tail_to
    if edge is None or not isinstance(listed, Chances):
        return spread
    if steps_to_reduce(figures_each * len(listed), listed.denominator) <= steps_left():
        return spread
    values = sorted(listed, reverse=not is_upwards)
    steps = min(_STEPS_TO_WRITE, steps_left() / 2) / figures_each
    while values and steps_to_reduce(len(values), listed[values[-1]].denominator) > steps:
        *values, edge = values[: len(values) * 3 // 4 + 1]
    kept = {value: listed.weights[value] for value in reversed(values)}
    dropped = sum(listed.weights.values()) - sum(kept.values())
    tail = spread.tail + Fraction(dropped, listed.denominator)
    common = gcd(listed.denominator // tail.denominator, *kept.values())
    shorter = Chances({v: w // common for v, w in kept.items()}, listed.denominator // common)
    above, below = (edge, None) if is_upwards else (None, edge)
    return spread._replace(distribution=shorter, tail=tail, tail_from=above, tail_to=below)


def _sure_runs(table: Weights) -> tuple[list[Run], int]:
    """The known values in order, then any tail that lies past them all; and the other weight."""
    runs = sorted(Run(v, v, w) for (v,), w in table.rows.items() if not isinstance(v, ValueBounds))
    spans = [(v, w) for (v,), w in table.rows.items() if isinstance(v, ValueBounds)]
    past = [(v.low, w) for v, w in spans if runs and v.low > runs[-1].high]
    if past:
        runs.append(Run(min(past)[0], None, sum(weight for _, weight in past)))
    return runs, sum(table.rows.values()) - sum(run.weight for run in runs)


def _with_some_unended(table: Weights, ended: int) -> Spread:
    """For a procedure that may never end: chances among all its rolls, and no mean."""
    among = spread_of(table._replace(denominator=ended), None) if ended else None
    share = Fraction(ended, table.denominator)
    if among is None:
        return Spread(Chances({}, 1), share, None, None, None)
    if not isinstance(among.distribution, Chances):
        bounds = {v: Bounds(low * share, high * share) for v, (low, high) in among.bounds.items()}
        return Spread({}, share, None, None, None, None, bounds)
    listed, tail = Chances(among.distribution.weights, table.denominator), among.tail * share
    return Spread(listed, tail, among.tail_from, None, None, among.tail_to)


def bounded_lines(table: Weights, bounds: Mapping[int, Bounds], short: bool) -> list[Line]:
    """The likely values of a tally that has no exact list, with bounds on each side's chance.

    A `short` list joins the rare values, where a long one leaves them out.
    """
    runs, unsure = _sure_runs(table)
    lines = lines_of(
        runs,
        lambda weight: Figure(*bounds_of(weight, unsure, table.denominator)),
        short and bool(runs),
    )
    return lines if short else [line for line in lines if line.low in bounds]
