"""Who is asking. A link says so; what they may then do and see is for the table to judge."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from dicewright.table import GM, Actor
from dicewright.web.links import Link, Links
from dicewright.web.problems import RequestError
from dicewright.web.rooms import Room, Rooms

_BEARER = HTTPBearer(auto_error=False, description="The part of a link after its #.")

Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=100,
        description="Any unique text. A retry with the same key is answered, not done again.",
    ),
]


async def _links(request: Request) -> Links:
    links: Links = request.app.state.links
    return links


async def _rooms(request: Request) -> Rooms:
    rooms: Rooms = request.app.state.rooms
    return rooms


TheLinks = Annotated[Links, Depends(_links)]
TheRooms = Annotated[Rooms, Depends(_rooms)]


_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]


async def _link(request: Request, bearer: _Bearer) -> Link:
    if bearer and (link := (await _links(request)).find(bearer.credentials)):
        return link
    raise RequestError(401, "This link is not valid, or was revoked. Ask the GM for a new one.")


AnyLink = Annotated[Link, Depends(_link)]


async def gm_only(link: AnyLink) -> None:
    if link.role != "gm":
        raise RequestError(403, "Only the GM may do this.")


GM_ONLY = [Depends(gm_only)]


@dataclass(frozen=True)
class Visit:
    """A link's holder at one campaign."""

    room: Room
    link: Link
    links: Links

    @property
    def actor(self) -> Actor:
        return GM if self.link.role == "gm" else Actor(self.link.character or None)

    @property
    def revoked(self) -> bool:
        return self.links.find(self.link.token) is None

    def seats(self, names: Iterable[str]) -> dict[str, str]:
        """For each character: `free`, or whether their player is `here` or `away`."""
        taken = {
            link.character: "here" if link in self.room.watchers else "away"
            for link in self.links.held("player", self.room.id)
        }
        return {name: taken.get(name, "free") for name in names}


async def _visit(request: Request, campaign: str, bearer: _Bearer) -> Visit:
    link = await _link(request, bearer)
    # Before the look-up, so that the answer does not tell which campaigns there are.
    if link.role != "gm" and link.campaign != campaign:
        raise RequestError(403, "This link is for another campaign.")
    return Visit(await (await _rooms(request)).get(campaign), link, await _links(request))


AtTable = Annotated[Visit, Depends(_visit)]
