import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dicewright.errors import DicewrightError
from dicewright.web.links import FILE_NAME, Link, Links


def test_links_outlive_a_restart_and_so_does_revoking_one(tmp_path):
    links = Links(tmp_path)
    gm, kept = links.ensure("gm"), links.ensure("player", "bridge", "Rogue")
    old = links.ensure("invite", "bridge")
    new = links.renew("invite", "bridge")
    again = Links(tmp_path)
    assert [again.find(link.token) for link in (gm, kept, old, new)] == [gm, kept, None, new]
    assert again.ensure("gm") == gm
    assert len({link.token for link in (gm, kept, old, new)}) == 4
    assert len(gm.token) >= 22


@pytest.mark.skipif(os.name != "posix", reason="Only POSIX has these permission bits.")
def test_only_its_owner_can_read_the_store(tmp_path):
    Links(tmp_path).ensure("gm")
    assert (tmp_path / FILE_NAME).stat().st_mode & 0o077 == 0


def test_a_format_1_store_opens(tmp_path):
    shutil.copy(Path(__file__).with_name("links-format-1.sqlite"), tmp_path / FILE_NAME)
    links = Links(tmp_path)
    assert links.find("the-gm") == Link("the-gm", "gm")
    assert links.find("the-rogue") == Link("the-rogue", "player", "bridge", "Rogue", "a-key")


def _newer(path):
    Links(path.parent)
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")


def _foreign(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (_newer, "This is format 2"),
        (_foreign, "another program"),
        (lambda path: path.write_text("Not a database at all. " * 20), "not a database"),
    ],
)
def test_a_store_that_cannot_be_used_is_named_and_left_alone(tmp_path, spoil, words):
    path = tmp_path / FILE_NAME
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(DicewrightError, match=words):
        Links(tmp_path)
    assert path.read_bytes() == before
