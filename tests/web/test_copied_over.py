"""A copy that was played elsewhere is put over a campaign that is being served."""

import asyncio
import shutil
from pathlib import Path
from time import monotonic

import httpx

from dicewright.table import GM, Campaign
from dicewright.web import rooms
from dicewright.web.links import Link
from dicewright.web.updates import Place
from tests.web.party import Caller, Party
from tests.web.serving import Server


def test_the_copys_move_is_shown_and_kept(tmp_path):
    with (
        Server(tmp_path) as server,
        httpx.Client(base_url=server.url, timeout=10, trust_env=False) as client,
    ):
        party = Party(Caller(client, server.token), "peoples-die", "rogue")
        copy = shutil.copy(party.file, tmp_path / "laptop")
        with Campaign.open(copy) as laptop:
            laptop.execute({"command": "note", "text": "On the laptop"})
        party.gm.do("note", text="On the server")
        with party.rogue.stream() as events:
            next(events)
            # Not emptied first, so that the server never reads half a file.
            with Path(party.file).open("r+b") as served:
                served.write(copy.read_bytes())
            update = next(events)[1]
        assert (update["reset"], update["entries"][-1]["text"]) == (True, "On the laptop")
        party.gm.do("note", text="Afterwards")
    with Campaign.open(party.file) as campaign:
        assert [entry["text"] for entry in campaign.log(last=2)] == ["On the laptop", "Afterwards"]


def test_another_program_s_move_is_noticed_though_the_file_s_time_stands(tmp_path, monkeypatch):
    monkeypatch.setattr(rooms, "_POLL_SECONDS", 0.001)
    monkeypatch.setattr(rooms.Room, "_stamped", lambda room: (1,))

    async def at_once(function):
        return function()

    async def scene(other):
        served = rooms.Rooms(tmp_path, at_once)
        room = await served.get("bridge")
        with room.watched_by(Link("token", "gm")):
            await room.make_move({"command": "note", "text": "Here"}, GM)
            here = await room.read(Place(True, False, None, None))
            other.execute({"command": "note", "text": "Elsewhere"})
            assert await room.next_change(monotonic() + 60)
            assert "Elsewhere" in (await room.read(here.reached)).entries
        await served.close()

    with Campaign.create(tmp_path / "bridge.table", "blades") as other:
        asyncio.run(scene(other))
