"""The explorer's questions about one ruleset: one pool's odds, a comparison, and its findings."""

from contextlib import suppress
from typing import Any

from dicewright import lab
from dicewright.errors import DicewrightError, TooBigError
from dicewright.lab.common.variant import Variant
from dicewright.lab.comparing.rows import odds_picture, shared_title
from dicewright.lab.reporting.changes import changes
from dicewright.language.rulefile.document import builtin_name
from dicewright.results.exports import odds_csv, odds_json
from dicewright.results.figure import View
from dicewright.results.odds import Odds
from dicewright.results.tables import Style
from dicewright.support.budget import budget
from dicewright.support.charts import draw
from dicewright.web import explorer_shapes
from dicewright.web.explorer_rules import open_rules
from dicewright.web.explorer_shapes import CheckQuestion, CompareQuestion, OddsQuestion, Rules

# A check is many questions, and stops taking up new settings after about a third of this.
SECONDS_TO_CHECK = 30
_VIEWS: tuple[View, View] = ("exactly", "at least")


def _variant(question: explorer_shapes.Variant) -> Variant:
    return open_rules(question).with_settings(question.parameters)


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _odds(question: OddsQuestion) -> Odds:
    variant = _variant(question)
    return variant.ruleset.odds(
        question.pool, versus=question.versus, parameters=variant.parameters
    )


def odds(question: OddsQuestion) -> dict[str, Any]:
    row = _odds(question)
    exactly, _, drawn = odds_picture([row], (), question.where, "exactly")
    at_least = odds_picture([row], drawn, (), "at least").panels if drawn else []
    first_tally = len(exactly) - len(drawn)
    tallies = [
        {
            "label": row.label_of(name),
            "mean": Style().mean(row.mean_figure(name)),
            "exactly": one.chart.to_json(),
            "at_least": other.chart.to_json(),
        }
        for name, one, other in zip(drawn, exactly[first_tally:], at_least, strict=True)
    ]
    charts = {"chances": [one.chart.to_json() for one in exactly[:first_tally]], "tallies": tallies}
    return odds_json([row], question.where) | {"title": shared_title([row]), "charts": charts}


def odds_file(question: OddsQuestion, form: str) -> bytes:
    rows = [_odds(question)]
    if form == "csv":
        return _bytes(odds_csv(rows, question.where))
    picture = odds_picture(rows, (), question.where, _VIEWS[question.at_least])
    return draw([panel.chart for panel in picture.panels], form, picture.title)


def _sides(question: CompareQuestion) -> list[Variant]:
    """The original of an edited file shares its settings. Another game keeps its own."""
    variant = _variant(question)
    if question.against is None:
        return [variant]
    base = open_rules(Rules(ruleset=question.against))
    if question.text is not None and base.source == builtin_name(question.ruleset):
        for name, value in variant.parameters.items():
            with suppress(DicewrightError):  # The edit may have added this setting.
                base = base.with_settings({name: value})
    return [base, variant]


def _comparison(question: CompareQuestion) -> lab.Comparison:
    return lab.compare(*_sides(question), pools=question.pools, measures=question.measures)


def compare(question: CompareQuestion) -> dict[str, Any]:
    result, sides = _comparison(question), _sides(question)
    views = [
        {"chart": result._chart(curves).to_json(), "table": curves.table().to_json()}
        for curves in map(result._by_pool, result._measures)
    ]
    pooled = len(sides) == 2 and not any(side.rules.from_notation for side in sides)
    changed = [change._asdict() for change in changes(sides[1], sides[0])] if pooled else []
    return result.to_json() | {
        "views": views,
        "changes": changed,
        "notes": result._remarks(result._all_curves()),
    }


def compare_file(question: CompareQuestion, form: str) -> bytes:
    result = _comparison(question)
    if form == "csv":
        return _bytes(result.csv())
    return draw([panel.chart for panel in result.panels], form)


def check(question: CheckQuestion) -> dict[str, Any]:
    try:
        with budget(SECONDS_TO_CHECK):
            result = lab.check(_variant(question), pools=question.pools)
    except TooBigError as error:
        error.message += " Give fewer pools, or run dicewright lab check, which allows ten minutes."
        raise
    return result.to_json() | {"summary": result._summary().text}


def report(question: CompareQuestion) -> bytes:
    if question.against is None:
        raise DicewrightError("A report needs a ruleset to compare with. Choose one.")
    base, variant = _sides(question)
    result = lab.report(variant, against=base, pools=question.pools, measures=question.measures)
    return _bytes(result.html())
