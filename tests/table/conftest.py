import io
from contextlib import ExitStack

import pytest

from dicewright.cli import main
from dicewright.table import GM, Actor, Campaign
from tests.table.party import Table


@pytest.fixture
def start(tmp_path):
    """Starts campaigns, and checks at the end that each one's log, state and views agree."""
    started = []
    with ExitStack() as stack:

        def new(ruleset="peoples-die", **parameters):
            path = tmp_path / f"game-{len(started)}.table"
            started.append(stack.enter_context(Campaign.create(path, ruleset, "Game", parameters)))
            return Table(started[-1])

        yield new
        for campaign in started:
            campaign.verify()
            with Campaign.open(campaign.path) as afresh:
                assert all(campaign.view(one) == afresh.view(one) for one in (GM, Actor()))


@pytest.fixture
def table(start):
    return start()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DICEWRIGHT_TABLE", raising=False)
    return tmp_path


@pytest.fixture
def say(folder, monkeypatch, capsys):
    """A command at a terminal, with what is typed in answer to it."""

    def say(words, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        main(["table", *words.split()])
        return "".join(capsys.readouterr())

    monkeypatch.setattr("dicewright.cli.table.moves.interactive", lambda: True)
    return say
