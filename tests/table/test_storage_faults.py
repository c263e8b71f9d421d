import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from dicewright import StorageError
from dicewright.table import Campaign, database
from tests.table.party import Table

HERE = Path(__file__).parent


def notes(campaign):
    return [entry["text"] for entry in campaign.log() if entry["kind"] == "note"]


def diverged_copy(table, tmp_path):
    """Both files then have as many moves."""
    copy = shutil.copy(table.campaign.path, tmp_path / "laptop.table")
    with Campaign.open(copy) as other:
        Table(other).note("On the laptop")
    table.note("On the server")
    return copy


def test_a_diverged_copy_put_over_an_open_campaign_keeps_its_move(table, tmp_path):
    shutil.copy(diverged_copy(table, tmp_path), table.campaign.path)
    table.note("Afterwards")
    with Campaign.open(table.campaign.path) as again:
        assert notes(again) == notes(table.campaign) == ["On the laptop", "Afterwards"]
    assert table.campaign.replacements == 1


@pytest.mark.parametrize(("sync", "may_be_saved"), [("FSYNC", False), ("DIR_FSYNC", True)])
def test_a_move_that_may_be_saved_is_not_said_to_have_changed_nothing(sync, may_be_saved):
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorname = f"SQLITE_IOERR_{sync}"
    with pytest.raises(StorageError) as raised, database.reporting(Path("bridge.table")):
        raise error
    assert ("Nothing was changed" not in raised.value.message) == may_be_saved


def test_another_writer_is_no_replacement(table):
    with Campaign.open(table.campaign.path) as other:
        Table(other).note("From the terminal")
        Table(other).undo()
    assert table.campaign.replacements == 0


def test_a_copy_moved_over_an_open_campaign_is_not_written_past(table, tmp_path):
    diverged_copy(table, tmp_path).replace(table.campaign.path)
    with pytest.raises(StorageError, match="moved or replaced"):
        table.note("Afterwards")


def test_another_campaign_is_never_played_by_this_ones_rules(tmp_path):
    Campaign.create(tmp_path / "b.table", "echelon").close()
    with Campaign.create(tmp_path / "a.table", "peoples-die") as campaign:
        shutil.copy(tmp_path / "b.table", campaign.path)
        with pytest.raises(StorageError, match="Another campaign"):
            Table(campaign).note("Lost")


def test_a_campaign_keeps_its_identity_and_a_twin_has_its_own(start, tmp_path):
    one, twin = start().campaign, start().campaign
    with Campaign.restore(tmp_path / "again.table", one.export()) as again:
        assert again.identity == one.identity != twin.identity


def test_a_closed_campaign_still_has_its_identity(tmp_path):
    with Campaign.create(tmp_path / "a.table", "blades") as closed:
        pass
    with Campaign.open(closed.path) as again:
        assert closed.identity == again.identity


def test_a_format_1_campaign_has_identities_that_outlast_a_rename(tmp_path):
    found = []
    for name in ("old.table", "renamed.table"):
        with Campaign.open(shutil.copy(HERE / "format-1.table", tmp_path / name)) as campaign:
            found.append((campaign.identity, campaign.identities()))
    assert found[0] == found[1]
    assert len(set(found[0][1].values())) == 3


@pytest.mark.parametrize("ruleset", ["peoples-die", "blades"])
def test_a_namesake_is_another_character(start, ruleset):
    table = start(ruleset)
    seat = table.seat if ruleset == "peoples-die" else table.join
    seat("Ash")
    first = table.campaign.identities()
    table.remove("Ash")
    assert table.campaign.identities() == {}
    seat("Ash")
    assert table.campaign.identities()["Ash"] != first["Ash"]
    table.undo()
    table.undo()
    assert table.campaign.identities() == first


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"\\nas\games\a b.table", "file:////nas/games/a%20b.table"),
        (r"C:\games\50%?#.table", "file:///C:/games/50%25%3F%23.table"),
    ],
)
def test_windows_paths_as_sqlite_wants_them(path, uri):
    assert database._uri(PureWindowsPath(path)) == uri


def test_sqlite_opens_a_path_that_starts_like_a_network_drive(table):
    uri = database._uri(PureWindowsPath(f"/{table.campaign.path.as_posix()}"))
    with closing(sqlite3.connect(f"{uri}?mode=ro", uri=True)) as db:
        assert db.execute("SELECT count(*) FROM moves").fetchone() == (1,)


def test_a_move_is_flushed_past_the_drives_cache(table):
    assert table.campaign._store._rows("PRAGMA fullfsync") == [(1,)]


def test_a_campaign_is_made_where_there_are_no_links(monkeypatch, tmp_path):
    monkeypatch.delattr(os, "link")
    with Campaign.create(tmp_path / "a.table", "peoples-die") as campaign:
        assert list(tmp_path.iterdir()) == [campaign.path]


def test_a_full_disk_refuses_the_move_and_keeps_the_rest(table):
    table.campaign._store._rows("PRAGMA max_page_count = 1")
    with pytest.raises(StorageError, match="disk is full"):
        table.seat("Ash", notes="long " * 2000)
    assert table.view["characters"] == {}


@pytest.mark.skipif(sys.platform == "win32", reason="It limits the size of files with ulimit.")
@pytest.mark.parametrize(
    ("line", "unbuffered", "words"),
    [
        ("table export > out", "1", "Standard output: Cannot write it: file too large."),
        ("table export > out", "", "Standard output: Cannot write it: file too large."),
        ("table export -o out", "", "out: Cannot write it: file too large."),
        ("roll d6 >&-", "", "Standard output: Cannot write it: it is closed."),
        ("table export > out 2>&1", "", None),
    ],
)
def test_output_that_cannot_be_written_is_an_error(table, folder, line, unbuffered, words):
    run = subprocess.run(
        ["sh", "-c", f'ulimit -f 1; "{sys.executable}" -B -m dicewright {line}'],
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        capture_output=True,
        text=True,
    )
    assert (run.returncode, run.stderr) == (2, f"Error: {words}\n" if words else "")
