"""Rows of odds as tables to read, as CSV and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from dicewright.results.asked import FORMAT, Asked, settings, written
from dicewright.results.figure import (
    Figure,
    condition_figure,
    mean_figure,
    outcome_figures,
    value_lines,
)
from dicewright.support.budget import budget, check_in, reserve
from dicewright.support.figures import decimal, ratio
from dicewright.support.grid import Grid
from dicewright.support.names import listed, option

BOUNDED = "* Needs an infinite sum: bounded, not exact. --fractions shows the bounds."


@dataclass(frozen=True)
class Style:
    """A bar is `bar` characters long at most, and is drawn with `blocks`, thinnest first."""

    fractions: bool = False
    at_least: bool = False
    bar: int = 24
    blocks: str = "▏▎▍▌▋▊▉█"

    def chance(self, figure: Figure | None) -> str:
        return figure.text(fractions=self.fractions) if figure else ""

    def mean(self, figure: Figure | None) -> str:
        return figure.text(chance=False, fractions=self.fractions) if figure else "not known"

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


def varying(rows: Sequence[Asked]) -> list[str]:
    return [n for n in rows[0].parameters if len({row.parameters.get(n) for row in rows}) > 1]


def odds_heading(rows: Sequence[Asked]) -> list[str]:
    """A title, then what was assumed."""
    first = rows[0]
    if len(rows) == 1:
        return [first.title, *first.assumptions()]
    shared = settings(first.setup, frozenset(varying(rows)))
    against = f", against {first.versus}" if first.versus else ""
    notes = [note for note in first.assumptions() if all(note in r.assumptions() for r in rows)]
    if derived := [option(name) for name in first.setup.derived if name in varying(rows)]:
        notes.append(f"Not given, so worked out by the rule for each row: {listed(derived)}.")
    return [first.setup.rules.name + against + (f" ({shared})" if shared else ""), *notes]


def odds_grids(
    rows: Sequence[Asked],
    where: Sequence[str] = (),
    tallies: Sequence[str] | None = None,
    style: Style | None = None,
) -> list[Grid]:
    """One pool in full; several as a row each, with the tallies that are asked for by name."""
    style = style or Style()
    with budget():
        if len(rows) == 1:
            names = (() if where else rows[0].tallies) if tallies is None else tallies
            return [*_chances(rows[0], where, style), *(_tally(rows[0], n, style) for n in names)]
        names = rows[0].tallies if tallies is None else tallies
        matrices = names if tallies or style.at_least else ()
        return [_summary(rows, where, names, style), *(_matrix(rows, n, style) for n in matrices)]


def _chances(row: Asked, where: Sequence[str], style: Style) -> Iterator[Grid]:
    outcomes = {row.label_of(name): one for name, one in outcome_figures(row).items()}
    conditions = {text: condition_figure(row, text) for text in where}
    for head, found in (("Outcome", outcomes), ("Condition", conditions)):
        if found:
            cells = [[name, style.chance(figure)] for name, figure in found.items()]
            yield style.grid([head, "Chance"], cells, [one.value for one in found.values()])


def _tally(row: Asked, name: str, style: Style) -> Grid:
    lines = value_lines(row, name, short=not style.fractions)
    drawn = [(one.at_least if style.at_least else None) or one.chance for one in lines]
    tallest = max((figure.value for figure in drawn), default=1)
    return style.grid(
        ["Value", "Chance", "At least"],
        [[one.name, style.chance(one.chance), style.chance(one.at_least)] for one in lines],
        [figure.value / tallest for figure in drawn],
        f"{row.label_of(name)}: mean {style.mean(mean_figure(row, name))}",
    )


def _keys(rows: Sequence[Asked]) -> tuple[list[str], list[list[str]]]:
    names = varying(rows)
    cells = [[row.pool, *(written(row.parameters.get(n, "")) for n in names)] for row in rows]
    return ["Pool", *map(option, names)], cells


def _summary(
    rows: Sequence[Asked], where: Sequence[str], tallies: Sequence[str], style: Style
) -> Grid:
    (head, cells), first = _keys(rows), rows[0]
    head += [*map(first.label_of, first.setup.program.outcomes), *where]
    head += [f"Mean {first.label_of(name)}" for name in tallies]
    for row, line in zip(rows, cells, strict=True):
        chances = [*outcome_figures(row).values(), *(condition_figure(row, c) for c in where)]
        line += [*map(style.chance, chances), *(style.mean(mean_figure(row, n)) for n in tallies)]
    return Grid(head, cells)


def _matrix(rows: Sequence[Asked], name: str, style: Style) -> Grid:
    """A line for each value and a column for each pool. What is not known exactly is blank."""
    head, keys = _keys(rows)
    titles = [
        " ".join([pool, *(f"{n} {v}" for n, v in zip(head[1:], values, strict=True))])
        for pool, *values in keys
    ]
    found = [[one for one in value_lines(row, name) if one.low is not None] for row in rows]
    values = sorted({one.low or 0 for lines in found for one in lines})
    reserve(len(values) * len(rows) * 500)
    cells = {value: [str(value)] for value in values}
    for lines in found:
        check_in("Listing the values")
        waiting = lines[::-1]
        whole = sum(one.chance.value for one in lines if one.high is not None) == 1
        for value, line in cells.items():
            while waiting and (waiting[-1].low or 0) < value:
                waiting.pop()
            here = waiting[-1] if waiting else None
            if here and (style.at_least or here.high == value):
                line.append(style.chance(here.at_least if style.at_least else here.chance))
            else:
                line.append(style.chance(Figure(Fraction())) if whole else "")
    what = "this or more" if style.at_least else "each value"
    return Grid(["Value", *titles], list(cells.values()), f"{rows[0].label_of(name)}: {what}")


def odds_json(
    rows: Sequence[Any], where: Sequence[str] = (), tallies: Sequence[str] | None = None
) -> dict[str, Any]:
    with budget():
        found = [row.to_json(where, tallies) for row in rows]
    reading = {"reading": rows[0].setup.rules.description} if rows[0].setup.pool is None else {}
    return {"format": FORMAT, "ruleset": rows[0].ruleset, **reading, "rows": found}


def odds_csv(
    rows: Sequence[Asked], where: Sequence[str] = (), tallies: Sequence[str] | None = None
) -> str:
    """One figure a line. A fraction is two columns, since a spreadsheet reads 1/3 as a date."""
    names = list(dict.fromkeys(name for row in rows for name in row.parameters))
    head = ["pool", "versus", *names, "kind", "name", "value", "figure", "basis"]
    lines = []
    with budget():
        for row in rows:
            key = [row.pool, row.versus or "", *(written(row.parameters.get(n, "")) for n in names)]
            for *what, figure in _figures(row, where, row.tallies if tallies is None else tallies):
                top, bottom = figure.value.as_integer_ratio()
                exact = [ratio(top), ratio(bottom)] if figure.basis == "exact" else ["", ""]
                ends = ["" if end is None else decimal(end, 15) for end in figure[2:]]
                lines.append([*key, *what, decimal(figure.value, 12), figure.basis, *exact, *ends])
    return Grid([*head, "numerator", "denominator", "low", "high"], lines).csv()


def _figures(
    row: Asked, where: Sequence[str], tallies: Sequence[str]
) -> Iterator[tuple[str, str, str, Figure]]:
    for name, figure in outcome_figures(row).items():
        yield "outcome", name, "", figure
    for text in where:
        yield "where", text, "", condition_figure(row, text)
    for name in tallies:
        if mean := mean_figure(row, name):
            yield "mean", name, "", mean
        lines = value_lines(row, name)
        for line in lines:
            kind = "tail_to" if line.low is None else "tail_from" if line.high is None else "chance"
            yield kind, name, str(line.high if line.low is None else line.low), line.chance
        for line in lines:
            if line.at_least:
                yield "at_least", name, str(line.low), line.at_least
