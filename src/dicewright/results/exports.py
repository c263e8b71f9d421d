"""Odds as JSON and as CSV."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from dicewright.errors import TooBigError
from dicewright.results.asked import FORMAT, Asked, how_read, texts, written
from dicewright.results.figure import Figure
from dicewright.results.too_big import Shares, Tallies, refuse_early
from dicewright.support.budget import budget
from dicewright.support.figures import decimal, ratio
from dicewright.support.grid import Grid

FIGURE_COLUMNS = ["figure", "basis", "numerator", "denominator", "low", "high"]


def odds_json(
    rows: Sequence[Any], where: Sequence[str] = (), tallies: Sequence[str] | None = None
) -> dict[str, Any]:
    with budget():
        refuse_early(rows, where, Tallies(tallies or (), False), outcomes=False)
        if hasattr(rows[0], "samples"):
            found = [row.to_json(where, tallies) for row in rows]
        else:
            found = exact_json(rows, where, tallies)
    reading = how_read(
        rows[0].setup, [*where, *(tallies or ()), *filter(None, [rows[0].condition])]
    )
    return {"format": FORMAT, "ruleset": rows[0].ruleset, **reading, "rows": found}


def exact_json(
    rows: Sequence[Any], where: Iterable[str], tallies: Iterable[str] | None
) -> list[dict[str, Any]]:
    """What is too big is marked, unless it was asked for by name or nothing else can be given."""
    conditions, named = texts(where), [] if tallies is None else texts(tallies)
    # What was asked for by name comes first, so that nothing which may be left out can cost it.
    chances = [{text: row.bounds(text) for text in conditions} for row in rows]
    listed = [{name: row._tally(name).to_json() for name in named} for row in rows]
    shares = Shares()
    outcomes = shares.for_rows(attrgetter("outcome_bounds"), rows)
    refusals = [one for one in outcomes if isinstance(one, TooBigError)]
    for error in refusals:
        if not error.can_be_sampled:  # It is best play, which every figure needs.
            raise error
    others = [name for row in rows for name in row.tallies] if tallies is None else []
    for name in dict.fromkeys(others):
        for own, one in zip(listed, shares.for_rows(partial(_tally, name), rows), strict=True):
            if isinstance(one, TooBigError):
                own[name] = {"too_big": one.message}
                refusals.append(one)
            elif one:
                own[name] = one
    found = [row._json(*own) for row, *own in zip(rows, outcomes, listed, chances, strict=True)]
    if refusals and not (named or any(map(_has_figures, found))):
        raise refusals[0]
    return [data | row._unending_json() for row, data in zip(rows, found, strict=True)]


def _tally(name: str, row: Any) -> dict[str, Any] | None:
    return row._tally(name).to_json() if name in row.tallies else None


def _has_figures(data: dict[str, Any]) -> bool:
    has_tally = any("too_big" not in tally for tally in data["tallies"].values())
    return bool(has_tally or data["outcomes"] or data["where"] or "bounds" in data)


def odds_csv(
    rows: Sequence[Asked], where: Sequence[str] = (), tallies: Sequence[str] | None = None
) -> str:
    """One figure a line."""
    names = list(dict.fromkeys(name for row in rows for name in row.parameters))
    given = ["given"] if rows[0].condition else []
    lines = []
    with budget():
        wanted = Tallies(rows[0].tallies if tallies is None else tallies, tallies is None)
        refuse_early(rows, where, wanted)
        chances = [
            [("outcome", name, "", one) for name, one in row.outcome_figures().items()]
            + [("where", text, "", row.chance_figure(text)) for text in where]
            for row in rows
        ]
        found = wanted.each(lambda name: [list(tally_figures(row, name)) for row in rows])
        too_big = wanted.left_out(any(chances))
        for place, (row, figures) in enumerate(zip(rows, chances, strict=True)):
            key = [row.pool, row.versus or "", *(written(row.parameters.get(n, "")) for n in names)]
            for name, own in found.items():
                figures += [(kind, name, at, one) for kind, at, one in own[place]]
            after = [row.condition] if row.condition else []
            lines += [[*key, *what, *figure_cells(figure), *after] for *what, figure in figures]
            lines += [[*key, *too_big_cells(name), *after] for name in too_big]
    head = ["pool", "versus", *names, "kind", "name", "value", *FIGURE_COLUMNS, *given]
    return Grid(head, lines).csv()


def too_big_cells(tally: str) -> list[str]:
    """A line's kind and name, with no value and no figure."""
    return ["too_big", tally, "", *[""] * len(FIGURE_COLUMNS)]


def figure_cells(figure: Figure) -> list[str]:
    """A fraction is two columns, since a spreadsheet reads 1/3 as a date."""
    shown = [decimal(figure.value, 12), figure.basis]
    if figure.basis == "exact":
        return [*shown, *map(ratio, figure.low.as_integer_ratio()), "", ""]
    return [*shown, "", "", *("" if end is None else decimal(end, 15) for end in figure[:2])]


def tally_figures(row: Asked, tally: str) -> Iterator[tuple[str, str, Figure]]:
    """All that is known of a tally: each figure's kind, and the value that it is for."""
    found, lines = row.statistics(tally), row._lines_to_write(tally)
    if found.mean:
        yield "mean", "", found.mean
    for line in lines:
        kind = "tail_to" if line.low is None else "tail_from" if line.high is None else "chance"
        yield kind, str(line.high if line.low is None else line.low), line.chance
    yield from (("at_least", str(line.low), one) for line in lines if (one := line.at_least))
    yield from (("at_most", str(line.high), one) for line in lines if (one := line.at_most))
    if found.standard_deviation:
        yield "standard_deviation", "", found.standard_deviation
    yield from (("percentile", str(n), figure) for n, figure in found.percentiles.items())
