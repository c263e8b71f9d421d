"""The answer to `/odds`: tables narrow enough for a phone, and one chart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from dicewright.bot.cards import one_message, preview_lines
from dicewright.bot.replies import Reply, fitted
from dicewright.bot.rulesets import Subject
from dicewright.bot.text import bold, escape, grid_text, small
from dicewright.errors import DicewrightError, TooBigError
from dicewright.lab.comparing.rows import odds_picture
from dicewright.results.asked import Asked
from dicewright.results.conditions import swept_conditions
from dicewright.results.estimate import Estimate
from dicewright.results.odds import Odds
from dicewright.results.tables import BOUNDED, Style, odds_grids, odds_heading
from dicewright.ruleset.ruleset import fresh_seed
from dicewright.support.charts import Chart, Series, draw
from dicewright.table.changes import Json

_STYLE = Style(bar=0)


@dataclass(frozen=True)
class OddsOptions:
    versus: str | None
    where: str | None
    tally: str | None
    given: str | None
    sample: int | None


def odds_reply(subject: Subject, question: OddsOptions, charted: bool) -> Reply:
    try:
        return _reply(subject, question, charted)
    except TooBigError as error:
        if error.can_be_sampled and not question.sample:
            error.message += " Add sample:100000 for an estimate."
        raise


def preview_reply(preview: Json, charted: bool) -> Reply:
    """A character's roll, with the odds that its table gives."""
    title, rows = f"{bold(preview['name'])} {escape(preview['title'])}", preview["odds"]
    text = one_message([title, *preview_lines(preview, in_full=True)], "left out.")
    if not (charted and rows):
        return Reply(text)
    chances = Series("Chance", [Fraction(row["chance"]) for row in rows])
    chart = Chart("bars", "Outcomes", "", [row["label"] for row in rows], [chances])
    return Reply(text, {"odds.png": draw([chart], "png", f"{preview['name']} {preview['title']}")})


def _rows(subject: Subject, question: OddsOptions) -> Sequence[Asked]:
    setups = subject.ruleset.setups(subject.pool, question.versus, subject.parameters)
    rows: Sequence[Asked]
    if question.sample is None:
        rows = Odds.of(setups)
    else:
        rows = [Estimate(setup, question.sample, fresh_seed()) for setup in setups]
    return [row.given(question.given) for row in rows] if question.given else rows


def _reply(subject: Subject, question: OddsOptions, charted: bool) -> Reply:
    rows = _rows(subject, question)
    first, asked = rows[0], [question.where] if question.where else []
    where = [step for text in asked for step in swept_conditions(text)]
    named = [question.tally] if question.tally else []
    # The outcomes answer most questions; a rule with none is told by its first tally.
    told = named or first.setup.program.outcomes or where
    tallies = named if told else first.tallies[:1]
    grids = odds_grids(rows, where, tallies if told or len(rows) == 1 else None, _STYLE)
    title, *notes = odds_heading(rows)
    notes += subject.ruleset.rules.warnings
    if any(cell.endswith("%*") for grid in grids for row in grid.rows for cell in row):
        notes.append(BOUNDED.partition(" --")[0])
    if not charted:
        notes.append("For a chart, give the bot the Attach Files permission here.")
    parts = [bold(title), *(small(escape(note)) for note in notes)]
    parts += [part for grid in grids for part in grid_text(grid)]
    reply = fitted(parts, "odds.txt", lambda: "\n\n".join([title, *(one.text() for one in grids)]))
    if not charted:
        return replace(reply, files={})
    try:
        panels, title, _ = odds_picture(rows, tallies, asked)
        chart = draw([panels[0].chart], "png", title)
    except DicewrightError as error:
        return replace(reply, text=f"{reply.text}\n{small(escape(f'No chart. {error.message}'))}")
    return replace(reply, files={"odds.png": chart, **reply.files})
