"""Rows of odds as tables to read, as CSV and as JSON."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from dicewright.errors import DicewrightError, TooBigError
from dicewright.results.asked import (
    FORMAT,
    THEIRS,
    Asked,
    fixed_policies,
    how_read,
    settings,
    texts,
    written,
)
from dicewright.results.figure import PERCENTILES, Figure, Statistics, View, at_values
from dicewright.support.budget import Allowance, begin, budget, check_in, reserve, steps_left
from dicewright.support.figures import decimal, ratio
from dicewright.support.grid import Grid
from dicewright.support.names import listed, option, printable
from dicewright.support.records import record

BOUNDED = "* Needs an infinite sum: bounded, not exact. --fractions shows the bounds."
STATISTICS = ["Mean", "Std dev", *("Median" if n == 50 else f"{n}th" for n in PERCENTILES)]
FIGURE_COLUMNS = ["figure", "basis", "numerator", "denominator", "low", "high"]
VIEW_WORDS = {"exactly": "each value", "at least": "this or more", "at most": "this or less"}
_MOST_BEGUN = 6


@record
class Style:
    """A bar is `bar` characters long at most, and is drawn with `blocks`, thinnest first."""

    fractions: bool = False
    view: View | None = None
    bar: int = 24
    blocks: str = "▏▎▍▌▋▊▉█"

    def chance(self, figure: Figure | None) -> str:
        return figure.chance_text(self.fractions) if figure else ""

    def mean(self, figure: Figure | None) -> str:
        return figure.number_text(self.fractions) if figure else "not known"

    def statistics(self, found: Statistics) -> list[str]:
        """The cells under `STATISTICS`."""
        deviation = found.standard_deviation
        ranked = (found.percentiles.get(n) for n in PERCENTILES)
        return [
            self.mean(found.mean),
            deviation.number_text() if deviation else "not known",
            *(one.number_text(places=0) if one else "not known" for one in ranked),
        ]

    def grid(
        self, head: list[str], rows: list[list[str]], lengths: Sequence[Fraction], title: str = ""
    ) -> Grid:
        if not self.bar:
            return Grid(head, rows, title)
        bars = []
        for length in lengths:
            whole, part = divmod(round(length * self.bar * len(self.blocks)), len(self.blocks))
            bars.append(self.blocks[-1] * whole + (self.blocks[part - 1] if part else ""))
        return Grid([*head, ""], [[*row, bar] for row, bar in zip(rows, bars, strict=True)], title)


class Tabled(Asked):
    """Odds or their estimate, which print as tables."""

    def __str__(self) -> str:
        head = printable("\n".join([self.title, *self.assumptions()]))
        return "\n\n".join([head, *(grid.text() for grid in odds_grids([self]))])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {printable(self.title)}>"

    def _repr_html_(self) -> str:
        head = Grid([self.title], [[line] for line in self.assumptions()])
        return "".join(grid.html() for grid in (head, *odds_grids([self])))


def varying(rows: Sequence[Asked]) -> list[str]:
    return [n for n in rows[0].parameters if len({row.parameters.get(n) for row in rows}) > 1]


def odds_heading(rows: Sequence[Asked]) -> list[str]:
    """A title, then what was assumed."""
    first = rows[0]
    if len(rows) == 1:
        return [first.title, *first.assumptions()]
    shared = settings(first.setup, frozenset(varying(rows)))
    against = f", against {first.versus}" if first.versus else ""
    title = first.setup.rules.name + against + (f" ({shared})" if shared else "")
    return [title, *shared_assumptions(rows)]


def shared_assumptions(rows: Sequence[Asked]) -> list[str]:
    """What was assumed of all these rows of one ruleset."""
    first, assumed = rows[0], [row.assumptions() for row in rows]
    notes = [note for note in assumed[0] if all(note in other for other in assumed)]
    if first.condition and assumed[0][-1] not in notes:
        notes.append(f"Given {first.condition}.")
    aims = [row.best_play for row in rows]
    if None in aims and (aim := next(filter(None, aims), None)):
        notes.append(f"Where no fixed policy decides, choices are played best, for {aim}.")
    if len({fixed_policies(row.setup).get(THEIRS) for row in rows}) > 1:
        notes.append(f"{THEIRS} follow the same policy as yours.")
    if len({row.never_ends_at_least for row in rows}) > 1:
        notes.append(
            "In some of these it may never end, and then the chances add up to under 100%."
        )
    if derived := [option(name) for name in first.setup.derived if name in varying(rows)]:
        notes.append(f"Not given, so worked out by the rule for each row: {listed(derived)}.")
    return notes


def odds_grids(
    rows: Sequence[Asked],
    where: Sequence[str] = (),
    tallies: Sequence[str] | None = None,
    style: Style | None = None,
) -> list[Grid]:
    """One pool in full; several as a row each, with the tallies that are asked for by name."""
    style = style or Style()
    names = (() if where and len(rows) == 1 else rows[0].tallies) if tallies is None else tallies
    is_named = bool(where or tallies)
    with budget():
        _refuse_early(rows, where, names, outcomes=not is_named)
        if len(rows) == 1:
            row = rows[0]
            chances = {text: row.chance_figure(text) for text in where}
            rest = [*_chances("Condition", chances, style), *(_tally(row, n, style) for n in names)]
            [found], left_out = _outcomes(rows, is_named)
            labelled = {row.label_of(name): one for name, one in found.items()}
            return [*_chances("Outcome", labelled, style), *rest, *left_out]
        in_full = names if tallies or style.view else ()
        details = [grid(rows, name, style) for name in in_full for grid in (_matrix, _statistics)]
        return [*_summary(rows, where, names, style, is_named), *details]


def _outcomes(rows: Sequence[Asked], optional: bool) -> tuple[list[dict[str, Figure]], list[Grid]]:
    """Each row's; or none, and a note. They come last, so as to cost nothing that was asked for."""
    try:
        return [row.outcome_figures() for row in rows], []
    except TooBigError as error:
        if not optional:
            raise
        return [{} for _ in rows], [Grid([], [], "The outcomes are left out", error.message)]


def _refuse_early(
    rows: Sequence[Asked], where: Sequence[str], tallies: Sequence[str], outcomes: bool = True
) -> None:
    """A figure that is far too big is found before the others are worked out in vain."""
    last = rows[-1]
    if hasattr(last, "samples") or last.setup.has_steps:
        return
    of_tally = partial(last.value_lines, short=True) if len(rows) == 1 else last.mean_figure
    figures: list[Callable[[], object]] = (
        [last.outcome_figures] if outcomes and last.setup.program.outcomes else []
    )
    figures += [partial(last.chance_figure, text) for text in where]
    figures += [partial(of_tally, name) for name in tallies]
    for figure in figures[:_MOST_BEGUN] if len(figures) * len(rows) > 1 else ():
        try:
            begin(figure)
        except TooBigError:
            raise
        except DicewrightError:  # It is reported for the first row that has it.
            return


def _chances(head: str, found: Mapping[str, Figure], style: Style) -> list[Grid]:
    cells = [[name, style.chance(figure)] for name, figure in found.items()]
    lengths = [one.value for one in found.values()]
    return [style.grid([head, "Chance"], cells, lengths)] if found else []


def _tally(row: Asked, name: str, style: Style) -> Grid:
    lines = row.value_lines(name, short=not style.fractions)
    drawn = [one.read(style.view or "exactly") or one.chance for one in lines]
    tallest = max((figure.value for figure in drawn), default=1)
    beside: View = "at most" if style.view == "at most" else "at least"
    mean, deviation, *ranked = style.statistics(row.statistics(name))
    percentiles = dict(zip(PERCENTILES, ranked, strict=True))
    median = percentiles.pop(50)
    grid = style.grid(
        ["Value", "Chance", beside.capitalize()],
        [[one.name, style.chance(one.chance), style.chance(one.read(beside))] for one in lines],
        [figure.value / tallest for figure in drawn],
        f"{row.label_of(name)}: mean {mean}, standard deviation {deviation}, median {median}",
    )
    listing = ", ".join(f"{n}th = {value}" for n, value in percentiles.items())
    return replace(grid, note=f"Percentiles: {listing}")


def _keys(rows: Sequence[Asked]) -> tuple[list[str], list[list[str]]]:
    names = varying(rows)
    cells = [[written(row.parameters.get(n, "")) for n in names] for row in rows]
    if names and rows[0].setup.pool is None:
        return list(map(option, names)), cells
    pooled = [[row.pool, *line] for row, line in zip(rows, cells, strict=True)]
    return ["Pool", *map(option, names)], pooled


def _summary(
    rows: Sequence[Asked], where: Sequence[str], tallies: Sequence[str], style: Style, named: bool
) -> list[Grid]:
    (head, cells), first = _keys(rows), rows[0]
    chances = [[row.chance_figure(text) for text in where] for row in rows]
    means = [[row.mean_figure(name) for name in tallies] for row in rows]
    outcomes, left_out = _outcomes(rows, named)
    head += [*map(first.label_of, outcomes[0]), *where]
    head += [f"Mean {first.label_of(name)}" for name in tallies]
    for line, own, asked, mean in zip(cells, outcomes, chances, means, strict=True):
        line += [*map(style.chance, [*own.values(), *asked]), *map(style.mean, mean)]
    return [Grid(head, cells), *left_out]


def _matrix(rows: Sequence[Asked], name: str, style: Style) -> Grid:
    """A line for each value and a column for each pool. What is not known exactly is blank."""
    head, keys = _keys(rows)
    titles = [
        " ".join(v if n == "Pool" else f"{n} {v}" for n, v in zip(head, values, strict=True))
        for values in keys
    ]
    found = [row.value_lines(name) for row in rows]
    values = sorted({one.low for lines in found for one in lines if one.low is not None})
    reserve(len(values) * len(rows) * 500)
    view, columns = style.view or "exactly", [list(map(str, values))]
    for lines in found:
        check_in("Listing the values")
        columns.append(list(map(style.chance, at_values(lines, values, view))))
    title = f"{rows[0].label_of(name)}: {VIEW_WORDS[view]}"
    return Grid(["Value", *titles], list(zip(*columns, strict=True)), title)


def _statistics(rows: Sequence[Asked], name: str, style: Style) -> Grid:
    head, cells = _keys(rows)
    for row, line in zip(rows, cells, strict=True):
        line += style.statistics(row.statistics(name))
    return Grid([*head, *STATISTICS], cells, f"{rows[0].label_of(name)}: spread and percentiles")


def odds_json(
    rows: Sequence[Any], where: Sequence[str] = (), tallies: Sequence[str] | None = None
) -> dict[str, Any]:
    with budget():
        _refuse_early(rows, where, tallies or (), outcomes=False)
        if hasattr(rows[0], "samples"):
            found = [row.to_json(where, tallies) for row in rows]
        else:
            found = exact_json(rows, where, tallies)
    reading = how_read(rows[0].setup)
    return {"format": FORMAT, "ruleset": rows[0].ruleset, **reading, "rows": found}


def exact_json(
    rows: Sequence[Any], where: Iterable[str], tallies: Iterable[str] | None
) -> list[dict[str, Any]]:
    """What is too big is marked, unless it was asked for by name or nothing else can be given."""
    conditions, refusals = texts(where), list[TooBigError]()
    named = [] if tallies is None else texts(tallies)
    found = [row._json(conditions, named, refusals) for row in rows]
    given = any(data["outcomes"] or data["where"] or "bounds" in data for data in found)
    names = list(dict.fromkeys(n for row in rows for n in row.tallies)) if tallies is None else []
    for name in names:
        # Some of the budget is held back, in case this tally would use it all up.
        with Allowance(steps_left() * (1 if name == names[-1] else 0.8)):
            for row, data in zip(rows, found, strict=True):
                try:
                    if name in row.tallies:
                        data["tallies"][name], given = row._tally(name).to_json(), True
                except TooBigError as error:
                    data["tallies"][name] = {"too_big": error.message}
                    refusals.append(error)
    if refusals and not (given or named):
        raise refusals[0]
    return found


def odds_csv(
    rows: Sequence[Asked], where: Sequence[str] = (), tallies: Sequence[str] | None = None
) -> str:
    """One figure a line."""
    names = list(dict.fromkeys(name for row in rows for name in row.parameters))
    given = ["given"] if rows[0].condition else []
    lines = []
    with budget():
        _refuse_early(rows, where, rows[0].tallies if tallies is None else tallies)
        for row in rows:
            key = [row.pool, row.versus or "", *(written(row.parameters.get(n, "")) for n in names)]
            figures = [("outcome", name, "", one) for name, one in row.outcome_figures().items()]
            figures += [("where", text, "", row.chance_figure(text)) for text in where]
            for name in row.tallies if tallies is None else tallies:
                figures += [(kind, name, at, one) for kind, at, one in tally_figures(row, name)]
            after = [row.condition] if row.condition else []
            lines += [[*key, *what, *figure_cells(figure), *after] for *what, figure in figures]
    head = ["pool", "versus", *names, "kind", "name", "value", *FIGURE_COLUMNS, *given]
    return Grid(head, lines).csv()


def figure_cells(figure: Figure) -> list[str]:
    """A fraction is two columns, since a spreadsheet reads 1/3 as a date."""
    shown = [decimal(figure.value, 12), figure.basis]
    if figure.basis == "exact":
        return [*shown, *map(ratio, figure.low.as_integer_ratio()), "", ""]
    return [*shown, "", "", *("" if end is None else decimal(end, 15) for end in figure[:2])]


def tally_figures(row: Asked, tally: str) -> Iterator[tuple[str, str, Figure]]:
    """All that is known of a tally: each figure's kind, and the value that it is for."""
    found, lines = row.statistics(tally), row.value_lines(tally)
    if found.mean:
        yield "mean", "", found.mean
    for line in lines:
        kind = "tail_to" if line.low is None else "tail_from" if line.high is None else "chance"
        yield kind, str(line.high if line.low is None else line.low), line.chance
    yield from (("at_least", str(line.low), line.at_least) for line in lines if line.at_least)
    yield from (("at_most", str(line.high), line.at_most) for line in lines if line.at_most)
    if found.standard_deviation:
        yield "standard_deviation", "", found.standard_deviation
    yield from (("percentile", str(n), figure) for n, figure in found.percentiles.items())
