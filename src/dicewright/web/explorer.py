"""The odds explorer's API. It needs no link, and reads no file that a request names."""

from importlib import import_module
from typing import Any, Literal

from dicewright.web.explorer_shapes import (
    CheckQuestion,
    CompareQuestion,
    OddsQuestion,
    RollsQuestion,
    RulesQuestion,
)
from dicewright.web.host import Queue, Request
from dicewright.web.replies import Reply
from dicewright.web.routes import Routes

_TYPES = {"png": "image/png", "svg": "image/svg+xml", "csv": "text/csv", "html": "text/html"}

routes = Routes("explorer", "/explorer")


def _answer(job: str, *arguments: Any) -> Any:
    """Runs in a worker, so the server itself never loads the lab."""
    module, _, name = job.partition(".")
    return getattr(import_module(f"dicewright.web.explorer_{module}"), name)(*arguments)


async def _ask(
    request: Request, job: str, *arguments: Any, queue: Queue = "explorer"
) -> dict[str, Any]:
    answer: dict[str, Any] = await request.work(queue, _answer, job, *arguments)
    return answer


async def _file(request: Request, form: str, job: str, *arguments: Any) -> Reply:
    content = await request.work("explorer", _answer, job, *arguments)
    # A report holds users' text, so it is saved and never shown as one of the server's own pages.
    headers = (
        {"Content-Disposition": 'attachment; filename="report.html"'} if form == "html" else {}
    )
    return Reply(content, media_type=_TYPES[form], headers=headers)


# These two work out no odds, and the roller cannot start without them.
@routes.get("/rulesets", summary="List the built-in rulesets and the examples")
async def rulesets(request: Request) -> dict[str, Any]:
    return await _ask(request, "rules.rulesets", queue="roller")


@routes.post("/rules", summary="Read a ruleset: its text, pools and parameters")
async def rules(request: Request, question: RulesQuestion) -> dict[str, Any]:
    return await _ask(request, "rules.rules", question, queue="roller")


@routes.post("/ask", summary="Any rolls side by side, as charts and tables")
async def ask(request: Request, question: RollsQuestion) -> dict[str, Any]:
    return await _ask(request, "asking.ask", question)


@routes.post("/odds", summary="The exact odds of one pool, with charts")
async def odds(request: Request, question: OddsQuestion) -> dict[str, Any]:
    return await _ask(request, "answers.odds", question)


@routes.post("/compare", summary="Curves across pools, alone or beside another ruleset")
async def compare(request: Request, question: CompareQuestion) -> dict[str, Any]:
    return await _ask(request, "answers.compare", question)


@routes.post("/check", summary="The lab's findings")
async def check(request: Request, question: CheckQuestion) -> dict[str, Any]:
    return await _ask(request, "answers.check", question)


Form = Literal["csv", "png", "svg"]
_FILE = ("text/csv image/png image/svg+xml", "A CSV table, or a picture of the charts.")


@routes.post("/ask.{form}", sends=(f"{_FILE[0]} text/html", "A table, a picture or the report."))
async def download(
    request: Request, form: Literal["csv", "png", "svg", "html"], question: RollsQuestion
) -> Reply:
    return await _file(request, form, "asking.ask_file", question, form)


@routes.post("/odds.{form}", sends=_FILE)
async def download_odds(request: Request, form: Form, question: OddsQuestion) -> Reply:
    return await _file(request, form, "answers.odds_file", question, form)


@routes.post("/compare.{form}", sends=_FILE)
async def download_curves(request: Request, form: Form, question: CompareQuestion) -> Reply:
    return await _file(request, form, "answers.compare_file", question, form)


@routes.post("/report.html", sends=("text/html", "The report."))
async def download_report(request: Request, question: CompareQuestion) -> Reply:
    return await _file(request, "html", "answers.report", question)
