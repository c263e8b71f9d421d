"""Figures laid out along an axis, with a curve for each combination of the other settings.

Two pools and `dv=1..6` make twelve cases. Along dv they are two curves of six places; along the
pool, six curves of two.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, pairwise
from typing import NamedTuple

from dicewright.errors import InexactError
from dicewright.lab.common.measure import Measure
from dicewright.results.asked import Asked
from dicewright.results.figure import Figure
from dicewright.support.charts import Chart, Series
from dicewright.support.grid import Grid
from dicewright.support.names import counted, option

POOL = "pool"
MOST_PAIRED = 3


@dataclass(frozen=True)
class Case:
    """One set of odds. Those that one range or list made have the same `source`."""

    source: int
    ruleset: str
    settings: Mapping[str, str]
    """The pool, and whatever else was set, as text."""
    odds: Asked
    tally: str | None = None
    """What the word `result` stands for in a measure."""
    _figures: dict[Measure, Figure | None] = field(default_factory=dict)

    def figure(self, measure: Measure) -> Figure | None:
        if measure not in self._figures:
            try:
                self._figures[measure] = measure.on(self.tally).read(self.odds)
            except InexactError:
                self._figures[measure] = None
        return self._figures[measure]


class Point(NamedTuple):
    """A case, or one step of a condition swept over it, with the settings that place it."""

    case: Case
    settings: Mapping[str, str]
    measure: Measure | None = None


@dataclass(frozen=True)
class Crossing:
    """`leader` is behind `other` on the pool `after`, and ahead of it on `pool`."""

    measure: str
    leader: str
    other: str
    after: str
    pool: str
    message: str


@dataclass(frozen=True)
class Layout:
    """`points` has a row for each name, and a point for each place. With no axis, one place."""

    axis: str
    places: Sequence[str]
    names: Sequence[str]
    points: Sequence[Sequence[Point | None]]

    def curves(self, measure: Measure) -> "Curves":
        figures = [[p and p.case.figure(p.measure or measure) for p in row] for row in self.points]
        return Curves(measure, self.axis, self.places, self.names, figures)


def swept(points: Sequence[Point]) -> dict[str, list[str]]:
    """Each setting that takes several values within one source, with all those values."""
    values: dict[tuple[int, str], dict[str, None]] = {}
    for case, settings, _ in points:
        for name, value in settings.items():
            values.setdefault((case.source, name), {})[value] = None
    found: dict[str, dict[str, None]] = {}
    for (_, name), own in values.items():
        if len(own) > 1:
            found.setdefault(name, {}).update(own)
    return {name: sorted(v, key=int) if _numbers(list(v)) else list(v) for name, v in found.items()}


def _numbers(values: Sequence[str]) -> bool:
    return all(value.removeprefix("-").isdecimal() for value in values)


def lay_out(points: Sequence[Point], across: str | None = None) -> Layout:
    """Unless `across` names a swept setting, the axis is the longest sweep that has an order."""
    sweeps = swept(points)
    ordered = [name for name, values in sweeps.items() if name == POOL or _numbers(values)]
    longest = max(ordered, key=lambda name: (len(sweeps[name]), name == POOL), default="")
    axis = longest if across is None else across if across in sweeps else ""
    places = sweeps.get(axis, [""])
    rows: dict[object, dict[str | None, Point]] = {}
    for point in points:
        others = tuple(pair for pair in point.settings.items() if pair[0] != axis)
        rows.setdefault((point.case.source, others), {})[point.settings.get(axis)] = point
    firsts, grid = [], list[list[Point | None]]()
    for row in rows.values():
        first = next(iter(row.values()))
        if len(row) == 1:  # What is not swept along the axis is a level line.
            grid.append([first] * len(places))
        else:
            grid.append([row.get(place) for place in places])
            first = first._replace(settings={n: v for n, v in first.settings.items() if n != axis})
        firsts.append(first)
    return Layout(axis, places, _names(firsts), grid)


def _names(points: Sequence[Point]) -> list[str]:
    """Only what tells the curves apart."""

    def differing(point: Point) -> Iterator[str]:
        for name, value in point.settings.items():
            if any(other.settings.get(name) != value for other in points):
                yield point.case.odds.pool if name == POOL else f"{option(name)}={value}"

    details = [", ".join(differing(point)) for point in points]
    if all(details) and len({point.case.ruleset for point in points}) == 1:
        return numbered(details)
    pairs = zip(points, details, strict=True)
    return numbered([" ".join(filter(None, (p.case.ruleset, detail))) for p, detail in pairs])


def numbered(names: Sequence[str]) -> list[str]:
    return [
        f"{name} ({names[:i].count(name) + 1})" if names.count(name) > 1 else name
        for i, name in enumerate(names)
    ]


@dataclass(frozen=True)
class Curves:
    """One measure, by name and place. A figure is None where it is not known."""

    measure: Measure
    axis: str
    places: Sequence[str]
    names: Sequence[str]
    figures: Sequence[Sequence[Figure | None]]

    @property
    def heading(self) -> str:
        return "Pool" if self.axis == POOL else option(self.axis)

    @property
    def bases(self) -> set[str]:
        return {figure.basis for curve in self.figures for figure in curve if figure}

    @property
    def alike(self) -> bool:
        """Whether there are several curves, all known, and no difference between them."""
        first, *others = self.figures
        return bool(others) and None not in first and all(curve == first for curve in others)

    @property
    def level(self) -> bool:
        return all(len(set(curve)) == 1 for curve in self.figures)

    @property
    def zero(self) -> bool:
        return all(figure == Figure.of(0) for curve in self.figures for figure in curve)

    def chart(self) -> Chart:
        title = self.measure.words + caveat(self.bases)
        mean = self.measure.words if self.measure.kind == "mean" else ""
        heights = [[figure and figure.value for figure in curve] for curve in self.figures]
        if len(self.places) == 1:
            series = [Series(title, [curve[0] for curve in heights])]
            return Chart("bars", title, "Variant", self.names, series, mean)
        series = [Series(name, curve) for name, curve in zip(self.names, heights, strict=True)]
        counts = _numbers(self.places)
        label = "Dice in the pool" if self.axis == POOL and counts else self.heading
        ordered = counts or self.axis == POOL
        return Chart("lines" if ordered else "bars", title, label, self.places, series, mean)

    def cells(self, index: int) -> list[str]:
        return [self.measure.show_figure(one) if one else "" for one in self.figures[index]]

    def gaps(self, index: int, base: int = 0) -> list[Figure | None]:
        return list(map(gap, self.figures[base], self.figures[index]))

    def differences(self, index: int) -> list[str]:
        """From the first curve. There are none if all would be blank or 0."""
        show = self.measure.show_gap
        cells = [show(one.low) if one and one.agrees(show) else "" for one in self.gaps(index)]
        return cells if set(cells) - {"", "0"} else []

    def table(self) -> Grid:
        columns = []
        for index, name in enumerate(self.names):
            cells = self.cells(index)
            if len(self.names) > 2 and (gaps := self.differences(index)):
                widest = max(map(len, gaps)) + 2
                marks = (f"({one})".rjust(widest, "\u00a0") if one else "" for one in gaps)
                cells = [f"{cell} {mark}" for cell, mark in zip(cells, marks, strict=True)]
            columns.append((name, cells))
        if len(self.names) == 2 and (gaps := self.differences(1)):
            columns.append(("Difference", gaps))
        return self.grid(columns, self.measure.words)

    def grid(self, columns: Sequence[tuple[str, Sequence[str]]], title: str = "") -> Grid:
        """Columns of figures, led by the places."""
        if any(self.places):
            columns = [(self.heading, self.places), *columns]
        head, cells = zip(*columns, strict=True)
        return Grid(list(head), list(zip(*cells, strict=True)), title)

    def crossings(self) -> Iterator[Crossing]:
        """Of many curves, only those with the first."""
        for one, other in combinations(range(len(self.names)), 2):
            if one == 0 or len(self.names) <= MOST_PAIRED:
                yield from self._crossings(one, other)

    def _crossings(self, one: int, other: int) -> Iterator[Crossing]:
        signs = [
            (at, found.low > 0)
            for at, found in enumerate(self.gaps(other, one))
            if found and found.high is not None and found.low * found.high > 0
        ]
        for (before, was), (at, now) in pairwise(signs):
            if was == now:
                continue
            pair = (other, one) if now else (one, other)
            then, there = (self._figures_at(i, pair) for i in (before, at))
            leader, second = (self.names[n] for n in pair)
            message = f"{leader} is below {second} at {then} and above it at {there}."
            places = self.places[before], self.places[at]
            yield Crossing(self.measure.name, leader, second, *places, message)

    def _figures_at(self, index: int, pair: Sequence[int]) -> str:
        values = [figure.low for n in pair if (figure := self.figures[n][index])]
        return f"{self._place(index)} ({' against '.join(self.measure.show_apart(*values))})"

    def _place(self, index: int) -> str:
        place = self.places[index]
        if self.axis != POOL:
            return f"{self.heading} {place}"
        return counted(int(place), "die", "dice") if place.isdecimal() else place


def gap(base: Figure | None, other: Figure | None) -> Figure | None:
    """The second less the first, if both are exact or bounded."""
    if not (base and other) or base.high is None or other.high is None:
        return None
    if "sampled" in (base.basis, other.basis):
        return None
    return Figure(other.low - base.high, other.high - base.low)


def caveat(bases: Collection[str]) -> str:
    """What a chart's title must add, since a picture has no room for intervals."""
    return " (estimated)" if "sampled" in bases else " (lower bound)" * ("at least" in bases)


def changes_alike(one: Curves, other: Curves) -> bool:
    """Whether one chance gains just what the other does, or loses just that, at every place."""
    if {one.measure.kind, other.measure.kind} != {"chance"}:
        return False
    ours, theirs = ([gap and gap.exact for gap in each.gaps(1)] for each in (one, other))
    return any(ours) and None not in ours and theirs in (ours, [-(gap or 0) for gap in ours])


def mirrors(one: Curves, other: Curves) -> bool:
    """Whether one chart says all that the other does: the same shape, or the same upside down."""
    pairs = [
        (a and a.exact, b and b.exact)
        for ours, theirs in zip(one.figures, other.figures, strict=True)
        for a, b in zip(ours, theirs, strict=True)
    ]
    known = [(a, b) for a, b in pairs if a is not None and b is not None]
    if len(known) < len(pairs):
        return False
    gaps, sums = {a - b for a, b in known}, {a + b for a, b in known}
    if "chance" in (one.measure.kind, other.measure.kind):
        return gaps == {0} or sums == {Fraction(1)}
    return gaps == {0} or (len(known) > 2 and 1 in (len(gaps), len(sums)))
