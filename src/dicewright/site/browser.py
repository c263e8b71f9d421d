"""What runs in the browser's worker: the server's table of routes, with no server.

js/site/worker.js calls this. Campaigns are files in Pyodide's memory, which that script stores.
"""

import asyncio
import importlib
import json
import pkgutil
import sys
import traceback
import zlib
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from pathlib import Path
from time import monotonic
from typing import Any, Protocol, TypeVar
from urllib.parse import parse_qsl, unquote

from dicewright.errors import DicewrightError, TooBigError
from dicewright.games.registry import GAMES
from dicewright.support.budget import SECONDS, budget, too_big
from dicewright.web import dispatch
from dicewright.web.host import Host, Queue, Request, bearer
from dicewright.web.problems import RequestError, too_deep

T = TypeVar("T")

FOLDER = Path("/campaigns")
# Whoever holds the device is its GM. js/lib/transport.js gives the pages this token.
_GM = "this-device"
_REPORT_SECONDS = 0.1


class Worker(Protocol):
    """What js/site/worker.js does for Python."""

    def download(self, archive: str) -> Any:
        """The file's bytes as a JavaScript array, or something false if it cannot be had."""

    def install(self, tar: bytes) -> None: ...

    def wanted(self, doing: str, done: float | None) -> bool:
        """Report progress, and learn whether the page still wants the answer."""

    def stream(self, number: int, text: str | None) -> None:
        """Send more of a request's stream, or with None end it."""


class _LaterModules:
    """An import hook that fetches an archive when one of its modules is first wanted."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._waiting = {
            "rest": set(json.loads(Path("/later.json").read_text())),
            "flint": {"flint"},
        }

    def find_spec(self, name: str, *_: object) -> None:
        archive = next((one for one, names in self._waiting.items() if name in names), None)
        if archive is None:
            return
        if not (data := self._worker.download(archive)):
            raise _not_fetched(archive)
        self._worker.install(zlib.decompress(data.to_bytes(), wbits=31))
        del self._waiting[archive]
        importlib.invalidate_caches()


def _not_fetched(archive: str) -> DicewrightError:
    advice = "which this device has not fetched yet. Connect to the network, reload, and ask again."
    if archive == "flint":  # As with any odds that cannot be had, a roll or a sample still can.
        return TooBigError(f"The exact odds need FLINT, a library of 7 MB, {advice}")
    return DicewrightError(f"This needs more of dicewright, {advice}")


class Device:
    """The one host of a page."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._host = Host(FOLDER, _at_once)
        self._streams: dict[int, asyncio.Task[None]] = {}
        self._reported = 0.0

    async def answer(self, number: int, asked: str, body: Any) -> list[Any]:
        """The status, the headers as JSON, and the body, which is None for a stream."""
        method, target, headers = json.loads(asked)
        path, _, query = target.partition("?")
        if bearer(headers) == _GM:
            headers["authorization"] = f"Bearer {self._host.links.ensure('gm').token}"
        sent = (method, unquote(path), dict(parse_qsl(query, keep_blank_values=True)), headers)
        try:
            reply = await dispatch.answer(Request(self._host, self._work, *sent, body.to_bytes()))
        except Exception:  # As a server does: one request fails, and the next is answered.
            traceback.print_exc()
            reply = RequestError(500, "dicewright failed at this.", kind="fault").reply()
        head = [reply.status, json.dumps({"content-type": reply.media_type, **reply.headers})]
        if isinstance(reply.body, str | bytes):
            return [*head, reply.body]
        self._streams[number] = asyncio.create_task(self._send(number, reply.body))
        return [*head, None]

    def hang_up(self, number: int) -> None:
        if stream := self._streams.pop(number, None):
            stream.cancel()

    def wake(self) -> None:
        """Another tab has changed a campaign's file."""
        self._host.rooms.wake_all()

    async def close(self) -> None:
        """Let go of every file, so that they can be put back as they are stored."""
        for number in list(self._streams):
            self.hang_up(number)
        await self._host.rooms.close()
        self._host = Host(FOLDER, _at_once)

    async def _send(self, number: int, stream: AsyncGenerator[str, None]) -> None:
        try:
            async with aclosing(stream):
                async for text in stream:
                    self._worker.stream(number, text)
        finally:
            self._streams.pop(number, None)
            self._worker.stream(number, None)

    async def _work(self, queue: Queue, function: Callable[..., T], *arguments: Any) -> T:
        self._reported = monotonic()
        try:
            with budget(SECONDS, self._watch):
                return function(*arguments)
        except MemoryError:
            raise too_big("too much memory") from None
        except RecursionError:
            raise too_deep() from None

    def _watch(self, doing: str, done: float | None) -> None:
        if monotonic() - self._reported > _REPORT_SECONDS:
            if not self._worker.wanted(doing, done):
                raise RequestError(400, "The question was stopped.", kind="stopped")
            self._reported = monotonic()


def start(worker: Worker) -> Device:
    sys.meta_path.insert(0, _LaterModules(worker))
    FOLDER.mkdir(exist_ok=True)
    return Device(worker)


async def _at_once(function: Callable[[], T], /) -> T:
    return function()


async def answer_ahead(path: str, question: object = None) -> str:
    """For the build: the answer to a request that needs no link."""

    async def work(queue: Queue, function: Callable[..., T], *arguments: Any) -> T:
        return function(*arguments)

    host, headers = Host(FOLDER, _at_once), {"content-type": "application/json"}
    method, body = "POST" if question else "GET", json.dumps(question).encode()
    reply = await dispatch.answer(Request(host, work, method, path, {}, headers, body))
    if reply.status != 200 or not isinstance(reply.body, str):
        raise DicewrightError(f"{path} was answered with {reply.body!r}")
    return reply.body


async def rehearse() -> None:
    """Ask what the explorer and the roller ask first. The build notes which modules that takes."""
    game, dice = {"ruleset": next(iter(GAMES)), "pool": "5"}, {"ruleset": "4d6kh3"}
    for roll in (game, dice):
        await answer_ahead("/explorer/rules", {"ruleset": roll["ruleset"]})
        await answer_ahead("/explorer/odds", roll)
        await answer_ahead("/explorer/ask", {"rolls": [roll]})
        await answer_ahead("/roller/roll", roll)
    # A change of one setting, such as a re-roll, may call for any plan or method.
    for job in ("plan", "methods"):
        package = importlib.import_module(f"dicewright.exact.{job}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
