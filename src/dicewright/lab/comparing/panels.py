"""Charts with their tables, as plain data, for any cases and measures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby
from math import gcd
from typing import Any, NamedTuple, get_args

from dicewright.lab.common.measure import GOOD, Measure
from dicewright.lab.comparing.curves import Case, Curves, Layout, Point, caveat, gap, lay_out
from dicewright.results.conditions import SWEPT
from dicewright.results.figure import Figure, Line, View, at_values
from dicewright.results.tables import STATISTICS, Style
from dicewright.support.charts import Chart, Series
from dicewright.support.grid import Grid
from dicewright.support.names import shorten

MOST_CURVES = 16
_MOST_PICKED = 7
_MOST_PLACES = 800
_MOST_BANDS = 100
_FEW_PLACES = 30
_NEGLIGIBLE = 1e-9
_VIEWS = get_args(View)


class Panel(NamedTuple):
    """A chart, and the tables that hold its figures."""

    title: str
    chart: Chart
    tables: Sequence[Grid]

    def to_json(self) -> dict[str, Any]:
        tables = [table.to_json() for table in self.tables]
        return {"title": self.title, "chart": self.chart.to_json(), "tables": tables}


def layout_of(cases: Sequence[Case], across: str | None) -> Layout:
    return lay_out([Point(case, case.settings) for case in cases], across)


def swept_curves(
    cases: Sequence[Case], measures: Sequence[Measure], across: str | None
) -> Iterator[Curves]:
    """A condition with a range in it is one more setting, which may be the axis."""
    patterns: dict[str, list[Point]] = {}
    for measure in measures:
        if measure.sweep:
            step = {SWEPT: str(measure.sweep.value)}
            points = patterns.setdefault(measure.sweep.pattern, [])
            points += [Point(case, {**case.settings, **step}, measure) for case in cases]
    for pattern, points in patterns.items():
        few = len(cases) <= MOST_CURVES
        layout = lay_out(points, across or (SWEPT if few else None))
        yield layout.curves(Measure("chance", pattern, pattern))


def panels(
    cases: Sequence[Case], measures: Sequence[Measure], across: str | None, view: View | None
) -> list[Panel]:
    """Along an axis, a tally is a curve of its mean, and with a `view` its distributions too."""
    layout = layout_of(cases, across)
    chances = [measure for measure in measures if measure.kind == "chance" and not measure.sweep]
    found = list(map(_curve_panel, swept_curves(cases, measures, across)))
    if layout.axis and len(layout.names) > 1:
        found += [_curve_panel(layout.curves(measure)) for measure in chances]
    else:
        names = [*cases[0].odds.setup.program.outcomes, GOOD]
        outcomes = sorted((m for m in chances if m.expression in names), key=lambda m: m.is_good)
        conditions = [measure for measure in chances if measure not in outcomes]
        for title, group in (("Outcomes", outcomes), ("Conditions", conditions)):
            found += [_together(title, [layout.curves(one) for one in group])] if group else []
    for measure in (measure for measure in measures if measure.kind == "mean"):
        # A tally that the axis leaves alone would only be level lines.
        if layout.axis and not (found and layout.curves(measure).level):
            found.append(_curve_panel(layout.curves(measure)))
        if view or not layout.axis:
            found.append(distribution_panel(cases, measure, view or "exactly"))
    return found


def _curve_panel(curves: Curves) -> Panel:
    return Panel(curves.measure.words, curves.chart(), [curves.table()])


def _together(title: str, chances: Sequence[Curves]) -> Panel:
    """Several chances on one chart: a curve each along an axis, or else a group of bars each."""
    first, labels = chances[0], [one.measure.short for one in chances]
    heading = title + caveat({basis for one in chances for basis in one.bases})
    if first.axis:
        if len(chances) == 1:
            return _curve_panel(first)
        series = [replace(one.chart().series[0], name=one.measure.short) for one in chances]
        table = first.grid([(one.measure.short, one.cells(0)) for one in chances], title)
        return Panel(title, replace(first.chart(), title=heading, series=series), [table])
    names, columns = _by_name(chances)
    chart = Chart("bars", heading, title.removesuffix("s"), labels, _series(names, columns))
    return Panel(title, chart, [chance_table(title, chart.x_label, chances)])


def _by_name(chances: Sequence[Curves]) -> tuple[Sequence[str], list[list[Figure | None]]]:
    names = chances[0].names
    columns = [[one.figures[i][0] for one in chances] for i in range(len(names))]
    return names if names[1:] else ["Chance"], columns


def chance_table(title: str, heading: str, chances: Sequence[Curves]) -> Grid:
    """With no axis, a row for each chance."""
    return _table(title, heading, [one.measure.short for one in chances], *_by_name(chances))


def _series(names: Sequence[str], columns: Sequence[Sequence[Figure | None]]) -> list[Series]:
    heights = ([figure and figure.value for figure in column] for column in columns)
    return [Series(name, values) for name, values in zip(names, heights, strict=True)]


def _table(
    title: str,
    heading: str,
    rows: Sequence[str],
    names: Sequence[str],
    columns: Sequence[Sequence[Figure | None]],
) -> Grid:
    """A column of chances for each name. Two columns are followed by their difference."""
    measure = Measure("chance", "", "")
    cells = [[measure.show_figure(one) if one else "" for one in column] for column in columns]
    head = [heading, *names]
    if len(columns) == 2 and columns[0] != columns[1]:
        gaps = [gap(*pair) for pair in zip(*columns, strict=True)]
        if any(gaps):
            head.append("Difference")
            show = measure.show_gap
            cells.append([show(one.low) if one and one.agrees(show) else "" for one in gaps])
    return Grid(head, list(zip(rows, *cells, strict=True)), title)


def distribution_panel(cases: Sequence[Case], measure: Measure, view: View) -> Panel:
    """A tally's chance at each value, and its statistics. Of very many cases, a few are picked."""
    names, title = list(layout_of(cases, "").names), f"{shorten(measure.label)}: {view}"
    if len(cases) == 1:
        names = [cases[0].odds.pool]
    elif len(cases) > MOST_CURVES:
        picks = [round(i * (len(cases) - 1) / (_MOST_PICKED - 1)) for i in range(_MOST_PICKED)]
        title += f" ({len(picks)} of {len(cases):,} shown)"
        cases, names = [cases[i] for i in picks], [names[i] for i in picks]
    asked = [(case.odds, measure.on(case.tally).expression) for case in cases]
    found = [odds.value_lines(tally) for odds, tally in asked]
    values, width, remark = _places(found)
    whole = width == 1 and len(values) >= max(map(len, found))
    found = [_in_bands(lines, width) for lines in found] if width > 1 else found
    columns = [at_values(lines, values, view) for lines in found]
    x = [str(value + (width - 1) * (view == "at most")) for value in values]
    rows = [f"{value} to {value + width - 1}" for value in values] if width > 1 else x
    bases = {figure.basis for column in columns for figure in column if figure}
    chart = Chart(
        "bars" if len(cases) < (3 if view == "exactly" else 2) else "lines",
        title + caveat(bases),
        measure.label + (f" ({remark})" if remark else ""),
        x,
        _series(names, columns),
    )
    if len(cases) == 1:
        every = [at_values(found[0], values, one) for one in _VIEWS]
        table = _table(measure.label, measure.label, rows, [v.capitalize() for v in _VIEWS], every)
    else:
        table = _table(title, measure.label, rows if view == "exactly" else x, names, columns)
    figures = [
        [name, *Style().statistics(odds.statistics(tally))]
        for name, (odds, tally) in zip(names, asked, strict=True)
    ]
    spread = Grid(["", *STATISTICS], figures, f"{measure.label}: spread and percentiles")
    note = "" if whole else "Not every value is listed; the full CSV has them."
    has_spread = not all(case.odds.never_ends_at_least for case in cases)
    return Panel(measure.label, chart, [*[spread] * has_spread, replace(table, note=note)])


class _Places(NamedTuple):
    """Where each band of `width` values starts, and what the axis must say of them."""

    starts: Sequence[int]
    width: int
    remark: str


def _has_every_value(lines: Sequence[Line]) -> bool:
    """A list of bounded chances leaves out the rarest values, if there are any."""
    is_bounded = bool(lines) and lines[0].chance.basis == "bounds"
    return not is_bounded or sum(line.chance.low for line in lines) > 1 - _NEGLIGIBLE


def _places(found: Sequence[Sequence[Line]]) -> _Places:
    """Long thin ends would be a flat line, so they are left out."""
    single = [[line for line in lines if line.low == line.high] for lines in found]
    values = sorted({line.low or 0 for lines in single for line in lines})
    whole = single == list(map(list, found)) and all(map(_has_every_value, found))
    if len(values) > _FEW_PLACES or not whole:
        seen = [
            line.low or 0
            for lines in single
            for tallest in [max((line.weight for line in lines), default=0)]
            for line in lines
            if line.weight * 1000 >= tallest
        ]
        low, high = min(seen, default=0), max(seen, default=0)
        whole = whole and (low, high) == (values[0], values[-1])
        values = [value for value in values if low <= value <= high]
    left_out = "" if whole else "the rarest values are left out"
    span = values[-1] - values[0] if values else 0
    step = 1 if span < _MOST_PLACES // 2 else gcd(*(value - values[0] for value in values))
    if span < step * _MOST_PLACES:
        return _Places(range(values[0], values[-1] + 1, step) if values else [], 1, left_out)
    if len(values) <= _MOST_BANDS:
        return _Places(values, 1, "; ".join(filter(None, ["not to scale", left_out])))
    widths = (step * each * 10**power for power in count() for each in (2, 5, 10))
    width = next(width for width in widths if span <= width * _MOST_BANDS)
    starts = range(values[0] // width * width, values[-1] + 1, width)
    return _Places(starts, width, f"in bands of {width:,}")


def _in_bands(lines: Sequence[Line], width: int) -> list[Line]:
    """Each band as a line at its lowest value. A band that runs into a tail joins that tail."""

    def band(line: Line) -> int:
        return (line.high or 0 if line.low is None else line.low) // width * width

    found = []
    for start, group in groupby(lines, band):
        first, *_, last = 2 * list(group)
        weight = first.weight + first.above - last.above
        low, high = (None if end is None else start for end in (first.low, last.high))
        found.append(Line(low, high, weight, first.below, last.above, first.figure))
    return found
