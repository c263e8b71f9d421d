"""What an update holds: the view and the new log entries, written once for all who see the same."""

import zlib
from typing import NamedTuple

from dicewright.support.encoding import encode, members
from dicewright.table import Actor, Campaign
from dicewright.table.view import Shown

BATCH = 100
_FIRST_ENTRIES = 80


class Place(NamedTuple):
    """Who reads, and how far they have got. Another `epoch` means that the file was replaced.

    Players have no secrets from each other, so it does not say which of them it is.
    """

    gm: bool
    gapless: bool
    since: int | None
    epoch: str | None


class SharedUpdate(NamedTuple):
    """`reached` is where the next one starts."""

    reached: Place
    reset: bool
    entries: str
    view: Shown
    digest: int

    def seated(self, seats: str) -> "Update":
        tag = f"{zlib.crc32(seats.encode(), self.digest):08x}"
        place = {"seq": self.reached.since, "epoch": self.reached.epoch, "tag": tag}
        head = members({"format": 1, **place, "reset": self.reset})
        return Update(self, tag, f'{{{head},"seats":{seats},"entries":{self.entries},"view":')


class Update(NamedTuple):
    """A shared update, with who is in each seat."""

    shared: SharedUpdate
    tag: str
    # Its JSON, up to the view.
    head: str

    def is_news(self, tag: str | None) -> bool:
        """A secret move may change only the number, and must not show even as a message."""
        return self.shared.reset or self.shared.entries != "[]" or self.tag != tag

    def json(self, viewer: Actor) -> str:
        return self.shared.view.json(viewer, self.head, "}")

    def event(self, viewer: Actor) -> str:
        start = f"id: {self.shared.reached.since}\nevent: update\ndata: {self.head}"
        return self.shared.view.json(viewer, start, "}\n\n")


def read_on(campaign: Campaign, place: Place, opening: str) -> SharedUpdate:
    """`opening` tells this opening of the file from the last."""
    viewer = Actor(gm=place.gm, gapless=place.gapless)
    with campaign.snapshot():
        epoch, view = f"{opening}-{campaign.replacements}", campaign._shown(viewer)
        # A client that is ahead has seen a file that was since put back from a copy.
        if place.since is None or place.since > view.seq or place.epoch not in (None, epoch):
            reset, entries = True, campaign.log(viewer, last=_FIRST_ENTRIES)
        else:
            reset, entries = False, campaign.log(viewer, since=place.since, limit=BATCH)
    since = entries[-1]["seq"] if len(entries) == BATCH else view.seq
    reached = Place(place.gm, place.gapless, since, epoch)
    return SharedUpdate(reached, reset, encode(entries), view, zlib.crc32(view.table.encode()))
