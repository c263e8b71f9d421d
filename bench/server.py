"""How soon a roll reaches every client of its table, with many tables live on loopback.

The first release is measured beside this one, where the checkout's history holds it. The two take
short turns, so that the machine's moods fall on both.
"""

import asyncio
import io
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import AsyncIterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from time import perf_counter

import httpx

from dicewright.characters import sample_text
from dicewright.support.grid import Grid
from tests.web.party import Caller, Party
from tests.web.serving import Server

TABLES = 50
PLAYERS = ("Ash", "Birch", "Cedar", "Damson", "Elm")
COMMANDS_A_SECOND = 50
SECONDS = int(sys.argv[1]) if sys.argv[1:] else 15
TURNS = 10
RELEASED = "d380e29"
RELEASED_NEEDS = "lark==1.3.1"
# This question takes seconds, and is asked again and again, so a worker is busy throughout.
HEAVY = {"ruleset": "peoples-die", "pools": "1..100"}


@dataclass
class Client:
    """The GM or a player. It notes when each log entry arrives."""

    campaign: str
    token: str
    name: str | None
    arrivals: list[tuple[int, float]] = field(default_factory=list)
    connected: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass
class Load:
    """The rolls that one server is sent under one load, over all its turns."""

    server: Server
    tables: list[list[Client]]
    heavy: bool
    chance: random.Random = field(default_factory=lambda: random.Random(1))
    rolls: list[tuple[list[Client], int, float]] = field(default_factory=list)
    """Each with its table, its place in the log, and when it was due."""
    seconds: float = 0
    megabytes: float = 0


def prepare(server: Server) -> list[list[Client]]:
    tables = []
    with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client:
        for _ in range(TABLES):
            party = Party(Caller(client, server.token), "peoples-die")
            tables.append([Client(party.id, server.token, None)])
            for name in PLAYERS:
                seat = party.seat(text=sample_text("fighter").replace('"Fighter"', f'"{name}"'))
                tables[-1].append(Client(party.id, seat.token, name))
    return tables


async def exchange(
    port: int, client: Client, path: str, body: object = None
) -> AsyncIterator[bytes]:
    """The lines of a reply. A full HTTP client would cost more time here than the server does."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=2**24)
    content = b"" if body is None else json.dumps(body).encode()
    writer.write(
        f"{'POST' if content else 'GET'} /api/v1/campaigns/{client.campaign}{path} HTTP/1.0\r\n"
        f"Host: 127.0.0.1\r\nAuthorization: Bearer {client.token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n".encode()
        + content
    )
    try:
        if b" 200 " not in (status := await reader.readline()):
            raise RuntimeError(status + await reader.read())
        async for line in reader:
            yield line
    finally:
        writer.close()


async def watch(port: int, client: Client) -> None:
    async for line in exchange(port, client, "/events?since=0"):
        if line.startswith(b"data: "):
            now = perf_counter()
            # Real clients have processors of their own, so only the entries are parsed here.
            entries, _ = json.JSONDecoder().raw_decode(line.decode().partition('"entries":')[2])
            client.arrivals += [(entry["seq"], now) for entry in entries]
            client.connected.set()


async def roll(port: int, client: Client, due: float) -> tuple[int, float]:
    """Timed from when it was due, so that a stalled server cannot hide behind a late sender."""
    body = {"command": "roll", "name": client.name, "attribute": "body", "skill": "melee"}
    lines = [line async for line in exchange(port, client, "/commands", body)]
    return json.loads(lines[-1])["entries"][-1]["seq"], due


async def ask_heavy_questions(server: Server) -> None:
    async with httpx.AsyncClient(base_url=server.url, timeout=60, trust_env=False) as client:
        while True:
            await client.post("/api/v1/explorer/check", json=HEAVY)


async def take_turn(load: Load) -> None:
    """Rolls fall at random moments, as a Poisson process does, on tables chosen at random."""
    server, chance, seconds = load.server, load.chance, SECONDS / TURNS
    before, _ = usage(server.process.pid)
    start, rolls = perf_counter(), []
    moments = (chance.uniform(0, seconds) for _ in range(round(COMMANDS_A_SECOND * seconds)))
    for moment in sorted(moments):
        await asyncio.sleep(start + moment - perf_counter())
        table = chance.choice(load.tables)
        sent = roll(server.port, chance.choice(table[1:]), start + moment)
        rolls.append((table, asyncio.create_task(sent)))
    load.rolls += [(table, *await task) for table, task in rolls]
    await asyncio.sleep(0.2)  # The last roll may still be on its way to the other clients.
    after, megabytes = usage(server.process.pid)
    load.seconds, load.megabytes = load.seconds + after - before, max(load.megabytes, megabytes)


def figures(load: Load) -> list[str]:
    delays, lost = [], 0
    for table, seq, due in load.rolls:
        times = [dict(client.arrivals).get(seq) for client in table]
        lost += times.count(None)
        delays.append(1000 * (max(filter(None, times), default=due) - due))
    orders = [[seq for seq, _ in client.arrivals] for table in load.tables for client in table]
    disordered = sum(order != list(range(1, len(order) + 1)) for order in orders)
    cuts = statistics.quantiles(delays, n=100)
    waits = (f"{value:.0f} ms" for value in (cuts[49], cuts[94], max(delays)))
    costs = f"{1000 * load.seconds / len(delays):.1f} ms", f"{load.megabytes:.0f} MB"
    title = "Beside a heavy odds question" if load.heavy else "Rolls alone"
    return [title, f"{len(delays):,}", *waits, *costs, str(lost), str(disordered)]


def usage(pid: int) -> tuple[float, float]:
    """The server's processor seconds, and the megabytes that it and its workers hold."""
    try:
        listing = subprocess.check_output(["ps", "-Ao", "pid=,ppid=,rss=,time="], text=True)
    except (OSError, subprocess.CalledProcessError):
        return math.nan, math.nan
    rows = [line.split() for line in listing.splitlines()]
    clock = next(row[3] for row in rows if row[0] == str(pid))
    seconds = sum(float(part) * 60**place for place, part in enumerate(clock.split(":")[::-1]))
    if (stat := Path(f"/proc/{pid}/stat")).exists():  # There, ps gives only whole seconds.
        ticks = stat.read_text().rpartition(")")[2].split()[11:13]
        seconds = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return seconds, sum(int(row[2]) for row in rows if str(pid) in row[:2]) * 1024 / 1e6


async def measure(alone: list[Load]) -> list[Load]:
    """Gives the same servers' loads beside a heavy question, which are run one after the other."""
    tasks = []
    for load in alone:
        for client in (client for table in load.tables for client in table):
            tasks.append(asyncio.create_task(watch(load.server.port, client)))
            await asyncio.wait_for(client.connected.wait(), 30)
    for load in alone * TURNS:
        await take_turn(load)
    heavy = [Load(load.server, load.tables, heavy=True) for load in alone]
    for load in heavy:
        tasks.append(asyncio.create_task(ask_heavy_questions(load.server)))
        for _ in range(TURNS):
            await take_turn(load)
        tasks[-1].cancel()
    await asyncio.sleep(2)
    for task in tasks:
        if task.done() and not task.cancelled():
            task.result()
        task.cancel()
    return heavy


def released_source(folder: Path) -> Path | None:
    """The first release from this checkout's history, with the one library that only it needs."""
    source = folder / "src"
    archive = ["git", "archive", "--format=zip", RELEASED, "src"]
    install = [sys.executable, "-m", "pip", "install", "--target", str(source), RELEASED_NEEDS]
    run = partial(subprocess.run, cwd=Path(__file__).parent.parent, capture_output=True, check=True)
    try:
        missing = f"git does not find commit {RELEASED} here. It needs a clone with all its history"
        zipfile.ZipFile(io.BytesIO(run(archive).stdout)).extractall(folder)
        missing = f"pip could not fetch {RELEASED_NEEDS}, which it needs"
        run(install)
    except (OSError, subprocess.CalledProcessError):
        print(f"Release 1.0.0 is not measured, since {missing}.\n")
        return None
    return source


def main() -> None:
    alone = []
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        versions: dict[str, dict[str, str] | None] = {"Now": None}
        if source := released_source(Path(folder)):
            versions["1.0.0"] = os.environ | {"PYTHONPATH": str(source)}
        for name, environment in versions.items():
            server = servers.enter_context(Server(Path(folder, name), environment=environment))
            alone.append(Load(server, prepare(server), heavy=False))
        heavy = asyncio.run(measure(alone))
    rows = [
        [name, *figures(load)]
        for name, *loads in zip(versions, alone, heavy, strict=True)
        for load in loads
    ]
    head = [
        "Version",
        "Load",
        "Rolls",
        "Median",
        "95th percentile",
        "Worst",
        "Processor a roll",
        "Memory",
    ]
    head += ["Lost", "Out of order"]
    title = (
        f"From a roll to the last of its table's clients: {TABLES} tables of {len(PLAYERS) + 1} "
        f"clients, {COMMANDS_A_SECOND} rolls a second"
    )
    print(Grid(head, rows, title).markdown())
    if len(versions) > 1:
        now, then = (load.seconds for load in alone)
        print(f"\nA roll takes {now / then:.2f} times the processor time that it took in 1.0.0.")


if __name__ == "__main__":
    main()
