"""The folder of campaigns, each open at most once, and the news that one has changed."""

import asyncio
import os
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, Protocol, TypeVar

from dicewright.errors import DicewrightError, StorageError
from dicewright.table import Actor, Campaign, Result
from dicewright.table.folder import campaigns_in, free_path
from dicewright.web.links import Link
from dicewright.web.problems import RequestError
from dicewright.web.updates import Place, SharedUpdate, Update, read_on

T = TypeVar("T")
# Which file it is, and then what changes whenever that does. A file that is gone has none of it.
Stamp = tuple[int, ...]

# How often to look for a move that another process made.
_POLL_SECONDS = 0.25
# A file's time is a cheap sign of change, but some file systems keep it only to two seconds. So
# the file is read once more when its time has stood for longer than that.
_POLLS_ON_TRUST = 10
# How long after a request for updates its maker still counts as watching.
_LINGER_SECONDS = 4


class Offload(Protocol):
    def __call__(self, function: Callable[[], T], /) -> Awaitable[T]:
        """Call a function that waits on the disk, in a thread where there are threads."""


class Room:
    """One campaign, and those who watch it."""

    def __init__(self, path: Path, offload: Offload) -> None:
        self._offload = offload
        self.id = path.stem
        self.path, self._name = path, str(path)
        self.campaign = Campaign.open(path)
        # The file's stamp, the end of its log and each character's identity, as last read.
        self._stamp = self._opened = self._stamped()
        self._end = (0, 0)
        self.identities: dict[str, str] = {}
        self._catch_up()
        # Tells this opening of the file from the last, since when it may have been replaced.
        self._opening = secrets.token_hex(4)
        self.watchers = Counter[Link]()
        self.closing = False
        # Held from the check that a seat is free until it is taken.
        self.seating = asyncio.Lock()
        self._turn = asyncio.Lock()
        # How often the watchers have been woken, and the end of the log that they were told of.
        self.changes = 0
        self._told = self._end
        # What has been worked out for them since.
        self.updates: dict[Place, Update] = {}
        self._shared: dict[Place, SharedUpdate] = {}
        # Who is in each seat, as JSON, by the names at the table. Few moves change that.
        self.seats: dict[tuple[str, ...], str] = {}
        # Those who wait for a change, and those who have no stream, each with its deadline.
        self._waiting: dict[asyncio.Future[bool], float] = {}
        self._lingering: dict[Link, float] = {}
        self._quiet_polls = 0
        self._looking: asyncio.Task[Any] | None = None

    async def call(self, function: Callable[..., T], *arguments: Any, **options: Any) -> T:
        """Off the event loop, and one at a time: a slow file holds up only its own table."""
        async with self._turn:
            return await self._run(partial(function, *arguments, **options))

    async def _run(self, function: Callable[[], T]) -> T:
        try:
            return await self._offload(function)
        except StorageError:
            # Another campaign may have been copied over the file: it must be opened afresh.
            self.end()
            raise

    async def refresh(self) -> bool:
        """Learn of any move that another process has made. False if the room is of no more use."""
        if (stamp := self._stamped())[:2] != self._opened[:2]:
            self.end()
        elif stamp != self._stamp and not self.closing:
            await self._look()
        return not self.closing

    async def _look(self, trusting: bool = True) -> None:
        with suppress(DicewrightError):
            async with self._turn:
                if (stamp := self._stamped()) != self._stamp:
                    self._quiet_polls = 0
                elif trusting:
                    return
                await self._run(self._catch_up)
                self._stamp = stamp
            if self._end != self._told:
                self.wake()

    def _catch_up(self) -> None:
        with self.campaign.snapshot():
            self._end = self.campaign.seq, self.campaign.replacements
            self.identities = self.campaign.identities()

    async def make_move(self, command: dict[str, Any], actor: Actor, **options: Any) -> Result:
        """`Campaign.execute`, after which every watcher reads on."""

        def move(places: set[Place]) -> tuple[Result, dict[Place, SharedUpdate]]:
            # The watchers' updates are made with the move, which saves going to the file again.
            shared = {}
            with self.campaign.snapshot(write=True):
                result = self.campaign.execute(command, actor, **options)
                with suppress(DicewrightError):
                    self._catch_up()
                    shared = {at: read_on(self.campaign, at, self._opening) for at in places}
            self._stamp, self._quiet_polls = self._stamped(), 0
            return result, shared

        async with self._turn:
            read = self._shared.values()
            places = {one.reached for one in read if one.reached.since == one.view.seq}
            identities = self.identities
            result, shared = await self._run(partial(move, places))
            seats = self.seats if self.identities == identities else {}
            self.wake()
            self._shared, self.seats = shared, seats
        return result

    async def read(self, place: Place) -> SharedUpdate:
        """Done once for all who ask it before the next change."""
        if place in self._shared:
            return self._shared[place]
        async with self._turn:
            if place not in (shared := self._shared):
                shared[place] = await self._run(partial(self._read_on, place))
            return shared[place]

    def _read_on(self, place: Place) -> SharedUpdate:
        with self.campaign.snapshot():
            self._catch_up()
            return read_on(self.campaign, place, self._opening)

    def next_change(self, deadline: float) -> asyncio.Future[bool]:
        """True at the next change; or False at the last poll before the deadline."""
        change = asyncio.get_running_loop().create_future()
        self._waiting[change] = deadline - _POLL_SECONDS
        return change

    def wake(self) -> None:
        self.changes, self._told = self.changes + 1, self._end
        self.updates, self._shared, self.seats = {}, {}, {}
        self._answer(list(self._waiting), changed=True)

    def _answer(self, waiting: list[asyncio.Future[bool]], changed: bool) -> None:
        for one in waiting:
            del self._waiting[one]
            if not one.cancelled():
                one.set_result(changed)

    def end(self) -> None:
        self.closing = True
        self.wake()

    @contextmanager
    def watched_by(self, link: Link) -> Iterator[None]:
        self._count(link, 1)
        try:
            yield
        finally:
            self._count(link, -1)

    def polled_by(self, link: Link) -> None:
        """Someone who has no stream watches for as long as they keep asking."""
        if link not in self._lingering:
            self._count(link, 1)
        self._lingering[link] = monotonic() + _LINGER_SECONDS

    def _count(self, link: Link, more: int) -> None:
        self.watchers += Counter({link: more})
        self.wake()

    def _stamped(self) -> Stamp:
        try:
            file = os.stat(self._name)  # noqa: PTH116 - every poll of every room comes here
        except OSError:
            return ()
        # A copy may bring its own time with it.
        return file.st_dev, file.st_ino, file.st_mtime_ns, file.st_ctime_ns, file.st_size

    def poll(self, now: float) -> None:
        """Keep the deadlines, and look for a move that another process has made."""
        self._answer(_due(self._waiting, now), changed=False)
        for link in _due(self._lingering, now):
            del self._lingering[link]
            self._count(link, -1)
        if self._turn.locked() or self.closing or not self.watchers:
            return
        self._quiet_polls += 1
        if self._stamped() != self._stamp:
            self._looking = asyncio.create_task(self.refresh())
        elif self._quiet_polls == _POLLS_ON_TRUST or self._end != self._told:
            self._looking = asyncio.create_task(self._look(trusting=False))


def _due(deadlines: dict[T, float], now: float) -> list[T]:
    if not deadlines or min(deadlines.values()) > now:
        return []
    return [one for one, deadline in deadlines.items() if deadline <= now]


class Rooms:
    def __init__(self, folder: Path, offload: Offload) -> None:
        self._offload = offload
        self._folder = folder
        self._open: dict[str, Room] = {}
        self._opening = asyncio.Lock()
        self._polling: asyncio.TimerHandle | None = None
        # Held while a campaign is made, with the keys of the requests that made one.
        self.founding = asyncio.Lock()
        self.founded: dict[str, str] = {}

    def paths(self) -> dict[str, Path]:
        return campaigns_in(self._folder)

    async def get(self, campaign: str) -> Room:
        if (room := self._open.get(campaign)) and await room.refresh():
            return room
        async with self._opening:
            if room and room is self._open.get(campaign):
                await self.forget(campaign)
            if (path := self.paths().get(campaign)) is None:
                raise RequestError(404, "There is no such campaign on this server.")
            if campaign not in self._open:
                try:
                    self._open[campaign] = await self._offload(partial(Room, path, self._offload))
                except StorageError as error:  # Nothing was being written: the file is at fault.
                    raise RequestError(422, error.message) from None
            if self._polling is None:
                self._poll()
            return self._open[campaign]

    def _poll(self) -> None:
        """One timer serves all rooms, so that the server wakes once for them."""
        self._polling = asyncio.get_running_loop().call_later(_POLL_SECONDS, self._poll)
        now = monotonic()
        for room in self._open.values():
            room.poll(now)

    async def forget(self, campaign: str) -> None:
        if room := self._open.pop(campaign, None):
            room.end()
            await room.call(room.campaign.close)

    def free_path(self, title: str) -> Path:
        return free_path(self._folder, title)

    def wake_all(self) -> None:
        for room in self._open.values():
            room.wake()

    def end_streams(self) -> None:
        for room in self._open.values():
            room.end()

    async def close(self) -> None:
        if self._polling:
            self._polling.cancel()
        for campaign in list(self._open):
            await self.forget(campaign)
