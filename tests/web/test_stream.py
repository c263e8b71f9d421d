"""The live stream, from a real server on loopback."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from dicewright.table import Campaign
from dicewright.web.api.play import MOST_STREAMS
from dicewright.web.updates import BATCH
from tests.web.party import Caller, Party, fault, good
from tests.web.serving import Server

ROLL = {"command": "roll", "name": "Fighter", "attribute": "body", "skill": "melee"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("campaigns")) as running:
        yield running


@pytest.fixture
def gm(server):
    with httpx.Client(base_url=server.url, timeout=30, trust_env=False) as client:
        yield Caller(client, server.token)


def entries_until(events, text):
    seen = []
    while not any(text in entry["text"] for entry in seen):
        seen += next(events)[1]["entries"]
    return seen


def test_a_move_made_in_the_terminal_appears(party, cli):
    with party.rogue.stream() as events:
        assert next(events)[1]["reset"]
        assert cli("table", "fatigue", "Fighter", 1, "--table", party.file).status == 0
        assert next(events)[1]["view"]["characters"]["Fighter"]["fatigue"] == 1


def test_each_stream_has_its_own_viewer_s_view(party):
    party.gm.do("foe", name="Troll", dv=4)
    party.gm.do("timer", timer="Hushed", hidden=True)
    callers = (party.gm, party.fighter, party.rogue, party.guest)
    with ExitStack() as stack:
        streams = [stack.enter_context(caller.stream()) for caller in callers]
        party.gm.do("call", name="Rogue", timer="Hushed")
        for caller, events in zip(callers, streams, strict=True):
            view = next(u["view"] for _, u in events if u["view"]["characters"]["Rogue"]["call"])
            assert view | {"seats": None} == caller.get() | {"seats": None}


def test_a_secret_move_sends_a_player_nothing_at_all(party):
    with party.rogue.stream() as events:
        next(events)
        party.gm.do("timer", timer="Hushed", hidden=True)
        party.gm.do("note", text="Hushed", secret=True)
        party.gm.do("note", text="Aloud")
        _, update = next(events)
    assert [entry["text"] for entry in update["entries"]] == ["Aloud"]
    assert "Hushed" not in str(update)


@pytest.mark.parametrize("by_header", [False, True])
def test_a_client_that_was_away_misses_nothing(party, by_header):
    since = party.rogue.get()["seq"]
    with Campaign.open(party.file) as campaign:
        for number in range(3 if by_header else BATCH + 5):
            campaign.execute({"command": "note", "text": str(number), "secret": number == 1})
        campaign.execute({"command": "note", "text": "The end"})
    how = {"headers": {"Last-Event-ID": str(since)}} if by_header else {"since": since}
    with party.rogue.stream(**how) as events:
        assert entries_until(events, "The end") == party.rogue.get("/log", since=since)["entries"]


def test_a_client_that_is_ahead_of_the_file_starts_afresh(party):
    with party.rogue.stream(since=10_000) as events:
        _, update = next(events)
    assert update["reset"]
    assert update["entries"] == party.rogue.get("/log")["entries"]


def test_moves_made_at_once_arrive_once_each_and_in_order(party):
    with party.rogue.stream(since=0) as events, ThreadPoolExecutor(6) as pool:
        keys = [f"tap {number // 3}" for number in range(24)]
        list(pool.map(lambda key: party.fighter.post("/commands", ROLL, key), keys))
        party.gm.do("note", text="The end")
        seen = entries_until(events, "The end")
    assert seen == party.rogue.get("/log")["entries"]
    assert [entry["kind"] for entry in seen].count("roll") == 8


def test_of_two_who_claim_at_once_one_gets_the_seat(party):
    good(party.gm.ask("DELETE", "/seats", params={"name": "Rogue"}))
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda _: party.guest.ask("POST", "/seats", {"name": "Rogue"}), range(4))
    assert sorted(reply.status_code for reply in replies) == [201, 409, 409, 409]


def test_revoking_a_link_ends_its_stream(party):
    with party.rogue.stream() as events:
        assert next(events)[1]["seats"]["Rogue"] == "here"
        good(party.gm.ask("DELETE", "/seats", params={"name": "Rogue"}))
        party.gm.do("note", text="Not for the Rogue")
        assert list(events) == [("revoked", {})]


def test_one_link_cannot_hold_streams_without_end(party):
    with ExitStack() as stack:
        streams = [stack.enter_context(party.rogue.stream()) for _ in range(MOST_STREAMS)]
        next(streams[-1])
        fault(party.rogue.ask("GET", "/events"), 429)


def test_links_and_keys_outlive_a_killed_server(server, gm):
    party = Party(gm, "peoples-die", "fighter")
    first = party.fighter.post("/commands", ROLL, "one tap")
    token = server.token
    server.kill()
    assert server.start().token == token
    again = party.fighter.post("/commands", ROLL, "one tap")
    assert (again["repeated"], again["entries"]) == (True, first["entries"])


def test_a_poll_has_an_update_only_when_there_is_news(party):
    first = party.rogue.get("/updates", gapless=True)["update"]
    assert (first["reset"], first["seats"]["Rogue"]) == (True, "here")
    place = {"since": first["seq"], "epoch": first["epoch"], "tag": first["tag"], "gapless": True}
    party.gm.do("note", text="Hushed", secret=True)
    assert party.rogue.get("/updates", **place)["update"] is None
    party.gm.do("note", text="Aloud")
    update = party.rogue.get("/updates", **place)["update"]
    assert [(e["seq"], e["text"]) for e in update["entries"]] == [(first["seq"] + 1, "Aloud")]
    assert party.rogue.get("/updates", **place | {"epoch": "another"})["update"]["reset"]


def test_a_stream_starts_afresh_when_a_diverged_copy_is_put_over_the_file(party, tmp_path):
    file = Path(party.file)
    copy = Path(shutil.copy(file, tmp_path / "copy.table"))
    with Campaign.open(copy) as other:
        other.execute({"command": "note", "text": "In the copy"})
    party.gm.do("note", text="In the original")
    with party.rogue.stream() as events:
        next(events)
        with file.open("r+b") as target:
            target.write(copy.read_bytes())
        update = next(events)[1]
    assert (update["reset"], update["entries"][-1]["text"]) == (True, "In the copy")
