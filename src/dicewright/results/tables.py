"""Rows of odds as tables to read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from typing import TypeVar

from dicewright.errors import TooBigError
from dicewright.results.asked import THEIRS, Asked, fixed_policies, settings, written
from dicewright.results.figure import PERCENTILES, Figure, Statistics, View, at_values
from dicewright.results.too_big import Tallies, refuse_early
from dicewright.support.budget import budget, check_in, reserve
from dicewright.support.grid import Grid
from dicewright.support.names import listed, option, printable
from dicewright.support.records import record

T = TypeVar("T")

BOUNDED = "* Needs an infinite sum: bounded, not exact. --fractions shows the bounds."
STATISTICS = ["Mean", "Std dev", *("Median" if n == 50 else f"{n}th" for n in PERCENTILES)]
VIEW_WORDS = {"exactly": "each value", "at least": "this or more", "at most": "this or less"}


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
    aim = next(filter(None, (row.best_play for row in rows)), None)
    if aim and not any(aim in note for note in notes):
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
    wanted = Tallies(names, tallies is None)
    with budget():
        refuse_early(rows, where, wanted, outcomes=not is_named)
        if len(rows) == 1:
            row = rows[0]
            chances = {text: row.chance_figure(text) for text in where}
            rest, [found], left_out = _with_outcomes(
                rows, is_named, lambda: wanted.each(lambda name: _tally(row, name, style))
            )
            labelled = {row.label_of(name): one for name, one in found.items()}
            grids = [*_chances("Outcome", labelled, style), *_chances("Condition", chances, style)]
            return [*grids, *rest.values(), *left_out, *wanted.notes(row, bool(grids))]
        grids = _summary(rows, where, wanted, style, is_named)
        has_figures = len(grids[0].head) > len(_keys(rows)[0])
        if tallies or style.view:
            both = wanted.each(lambda n: [_matrix(rows, n, style), _statistics(rows, n, style)])
            grids += chain(*both.values())
        return [*grids, *wanted.notes(rows[0], has_figures)]


def _with_outcomes(
    rows: Sequence[Asked], optional: bool, work: Callable[[], T]
) -> tuple[T, list[dict[str, Figure]], list[Grid]]:
    """The work's result, and each row's outcomes; or none, and a note.

    Whichever may be left out comes last, so as to cost nothing that must be given.
    """
    if not optional:
        outcomes = [row.outcome_figures() for row in rows]
        return work(), outcomes, []
    done = work()
    try:
        return done, [row.outcome_figures() for row in rows], []
    except TooBigError as error:
        return done, [{} for _ in rows], [Grid([], [], "The outcomes are left out", error.message)]


def _chances(head: str, found: Mapping[str, Figure], style: Style) -> list[Grid]:
    cells = [[name, style.chance(figure)] for name, figure in found.items()]
    lengths = [one.value for one in found.values()]
    return [style.grid([head, "Chance"], cells, lengths)] if found else []


def _tally(row: Asked, name: str, style: Style) -> Grid:
    lines = row._lines_to_write(name) if style.fractions else row.value_lines(name, short=True)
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
    rows: Sequence[Asked], where: Sequence[str], tallies: Tallies, style: Style, named: bool
) -> list[Grid]:
    (head, cells), first = _keys(rows), rows[0]
    chances = [[row.chance_figure(text) for text in where] for row in rows]
    means, outcomes, left_out = _with_outcomes(
        rows, named, lambda: tallies.each(lambda name: [row.mean_figure(name) for row in rows])
    )
    head += [*map(first.label_of, outcomes[0]), *where]
    head += [f"Mean {first.label_of(name)}" for name in means]
    for line, own, asked, *mean in zip(cells, outcomes, chances, *means.values(), strict=True):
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
