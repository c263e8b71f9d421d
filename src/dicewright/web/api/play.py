"""One campaign: its view, commands, odds, log and live stream, as the asker may see them."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse

from dicewright.support.names import choose
from dicewright.web import questions
from dicewright.web.access import AtTable, Key, Visit
from dicewright.web.api.shapes import AnyCommand, Name, Seq, describe, sends
from dicewright.web.problems import Json, RequestError
from dicewright.web.stream import updates
from dicewright.web.workers import Workers

T = TypeVar("T")

router = APIRouter(prefix="/campaigns/{campaign}", tags=["play"])

MOST_STREAMS = 20
Count = Annotated[int | None, Query(ge=1, le=5000)]


@router.get("")
async def read_view(visit: AtTable) -> dict[str, Any]:
    """The table as it stands."""
    view = await visit.room.call(visit.room.campaign.view, visit.actor)
    return view | {"seats": visit.seats(view["characters"])}


@router.get("/commands")
def list_commands(visit: AtTable) -> dict[str, Any]:
    """The commands of this campaign's game: who may give each, and its JSON Schema."""
    return {"format": 1, "commands": describe(visit.room.campaign.game)}


@router.post("/commands")
async def give_command(
    visit: AtTable,
    command: AnyCommand,
    key: Key = None,
    override: Annotated[bool, Query(description="For the GM: go past a refusal.")] = False,
) -> Json:
    """Make a move. The answer holds its log entries."""
    room = visit.room
    result = await room.call(
        room.campaign.execute, command, visit.actor, key=key, override=override
    )
    if not result.repeated:
        room.wake(result.seq)
    return Json(result.to_json())


@router.post("/preview")
async def preview_command(
    request: Request, visit: AtTable, command: AnyCommand, advice: bool = True
) -> dict[str, Any]:
    """A roll's pool, itemised, and its odds. Nothing changes."""
    return await _ask(request, visit, questions.preview, command, advice)


@router.get("/advice")
async def read_advice(request: Request, visit: AtTable, name: Name) -> dict[str, Any]:
    """For a roll in progress, what re-rolling each die would do."""
    return await _ask(request, visit, questions.advice, name)


@router.get("/log")
async def read_log(
    visit: AtTable,
    since: Seq = 0,
    before: Seq | None = None,
    last: Count = None,
    limit: Count = None,
) -> dict[str, Any]:
    """Entries between `since` and `before`: the newest `last`, or the oldest `limit` (1,000)."""
    limit = limit or (None if last else 1000)
    span = {"since": since, "before": before, "last": last, "limit": limit}
    entries = await visit.room.call(visit.room.campaign.log, visit.actor, **span)
    return {"format": 1, "entries": entries}


@router.get("/events", response_class=Response, responses=sends("text/event-stream", "Updates."))
async def stream_events(
    visit: AtTable,
    since: Seq | None = None,
    resume: Annotated[Seq | None, Header(alias="Last-Event-ID")] = None,
) -> Response:
    """Server-sent `update` events, with every log entry after `since`, in order."""
    if visit.room.watchers[visit.link] >= MOST_STREAMS:
        raise RequestError(429, "This link is open in too many places. Close some.")
    return StreamingResponse(
        updates(visit, since if resume is None else resume),
        media_type="text/event-stream",
        headers={"X-Accel-Buffering": "no"},
    )


@router.get("/luck")
async def read_luck(request: Request, visit: AtTable) -> dict[str, Any]:
    """Each player's rolls beside the exact expectation."""
    return await _ask(request, visit, questions.luck)


@router.get("/recap", response_class=Response, responses=sends("text/markdown", "The recap."))
async def read_recap(request: Request, visit: AtTable, public: bool = False) -> Response:
    """The story so far, in Markdown. With `public`, the GM gets it as the players would."""
    text = await _ask(request, visit, questions.recap, public)
    return Response(text, media_type="text/markdown")


@router.get("/export", response_class=Response, responses=sends("application/jsonl", "The export."))
async def export_campaign(request: Request, visit: AtTable) -> Response:
    """JSON Lines: for the GM the whole campaign, and for a player their log."""
    return Response(await _ask(request, visit, questions.export), media_type="application/jsonl")


@router.get(
    "/sheet",
    response_class=Response,
    responses=sends("application/toml text/html application/json", "The sheet."),
)
async def read_sheet(
    request: Request, visit: AtTable, name: Name, form: Literal["toml", "html", "json"] = "toml"
) -> Response:
    """For the GM or its player: a character's file, a page to print, or its XP and prices."""
    room = visit.room
    view = await room.call(room.campaign.view, visit.actor)
    name = choose(name, view["characters"], "character")
    if not visit.actor.gm and visit.actor.character != name:
        raise RequestError(403, "A character's file is for its player and the GM.")
    if form == "json":
        return Json(await _ask(request, visit, questions.priced_sheet, name))
    if form == "html":
        return HTMLResponse(await _ask(request, visit, questions.printable_sheet, name))
    return Response(await room.call(room.campaign.sheet, name), media_type="application/toml")


async def _ask(request: Request, visit: Visit, question: Callable[..., T], *arguments: Any) -> T:
    workers: Workers = request.app.state.table_workers
    return await workers.run(request, question, visit.room.path, visit.actor, *arguments)
