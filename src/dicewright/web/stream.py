"""Updates: the view and the new log entries, as a stream of server-sent events or one at a time.

Each reads the log on from where its client has got to, so it misses nothing.
"""

from collections.abc import AsyncGenerator
from contextlib import suppress
from time import monotonic
from typing import Any

from dicewright.errors import DicewrightError
from dicewright.support.encoding import decode, encode
from dicewright.table import Actor
from dicewright.web.access import Visit
from dicewright.web.updates import Place, Update

HEARTBEAT_SECONDS = 3


async def next_update(
    visit: Visit, viewer: Actor, since: int | None, epoch: str | None, tag: str | None = None
) -> dict[str, Any] | None:
    """None if there is no entry after `since`, and the view is still the one with this `tag`."""
    update = await _update(visit, Place(viewer.gm, viewer.gapless, since, epoch))
    return decode(update.json(viewer)) if update.is_news(tag) else None


async def updates(
    visit: Visit, viewer: Actor, since: int | None, epoch: str | None
) -> AsyncGenerator[str, None]:
    room, place = visit.room, Place(viewer.gm, viewer.gapless, since, epoch)
    # Moves that this viewer is not told of do not put the next heartbeat off.
    tag, due = None, 0.0
    with room.watched_by(visit.link), suppress(DicewrightError):
        while not room.closing:
            changes = room.changes
            update = room.updates.get(place) or await _update(visit, place)
            if visit.revoked:
                yield "event: revoked\ndata: {}\n\n"
                return
            place, newest = update.shared.reached, update.shared.view.seq
            if update.is_news(tag):
                tag, due = update.tag, monotonic() + HEARTBEAT_SECONDS
                yield update.event(viewer)
            while place.since == newest and room.changes == changes:
                if not await room.next_change(due):
                    due = monotonic() + HEARTBEAT_SECONDS
                    yield ": still here\n\n"


async def _update(visit: Visit, place: Place) -> Update:
    if place not in (shared := visit.room.updates):
        found = await visit.room.read(place)
        seats, names = visit.room.seats, found.view.names
        if names not in seats:
            seats[names] = encode(visit.seats(names))
        shared[place] = found.seated(seats[names])
    return shared[place]
