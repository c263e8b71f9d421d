"""Server-sent events. Each stream reads the log on from where it left off, so it misses nothing."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from dicewright.errors import DicewrightError
from dicewright.table import GM, Actor, Campaign
from dicewright.web.access import Visit

Update = dict[str, Any]

HEARTBEAT_SECONDS = 10
_FIRST_ENTRIES = 80
BATCH = 100


async def updates(visit: Visit, since: int | None) -> AsyncIterator[str]:
    """The view and the new log entries after each change, as this viewer may see them."""
    room = visit.room
    shown = None
    with room.watched_by(visit.link), suppress(DicewrightError):
        while not room.closing:
            changed = room.changed
            if visit.revoked:
                yield "event: revoked\ndata: {}\n\n"
                return
            update = _addressed(await room.share(_read_both, since), visit)
            if visit.revoked:
                continue
            since = update["seq"]
            # A secret move changes only the number, and must not show even as a message.
            visible = (update["view"] | {"seq": 0}, update["seats"])
            if update["entries"] or update["reset"] or visible != shown:
                shown = visible
                data = json.dumps(update, separators=(",", ":"))
                yield f"id: {since}\nevent: update\ndata: {data}\n\n"
            while since == update["view"]["seq"] and not await _happens(changed):
                yield ": still here\n\n"


async def _happens(event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(HEARTBEAT_SECONDS):
            await event.wait()
    return event.is_set()


def _read_both(campaign: Campaign, since: int | None) -> tuple[Update, Update]:
    """For the GM, and for everyone else: players have no secrets from each other."""
    return _read(campaign, GM, since), _read(campaign, Actor(), since)


def _addressed(both: tuple[Update, Update], visit: Visit) -> Update:
    actor = visit.actor
    update = both[0] if actor.gm else both[1]
    view = update["view"] | {"viewer": {"gm": actor.gm, "character": actor.character}}
    return update | {"view": view, "seats": visit.seats(view)}


def _read(campaign: Campaign, viewer: Actor, since: int | None) -> Update:
    view = campaign.view(viewer)
    seq = view["seq"]
    # A client that is ahead has seen a file that was since put back from a copy.
    if reset := since is None or since > seq:
        entries = campaign.log(viewer, last=_FIRST_ENTRIES)
    else:
        entries = campaign.log(viewer, since=since, limit=BATCH)
        if len(entries) == BATCH:
            seq = min(seq, entries[-1]["seq"])
    # Another process may have written between the two reads.
    entries = [entry for entry in entries if entry["seq"] <= seq]
    return {"format": 1, "seq": seq, "reset": reset, "entries": entries, "view": view}
