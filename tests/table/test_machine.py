"""Whatever is said at the table, in whatever order, the books hold."""

import json
import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from dicewright.errors import DicewrightError
from dicewright.games.registry import GAMES
from dicewright.table import GM, Actor, Campaign, shapes
from dicewright.table.state import Record
from tests.table.moves import draw_command, opening


def books(campaign):
    view = campaign.view()
    sheets = [campaign.sheet(name) for name in view["characters"] if view["game"] != "plain"]
    return repr(
        [{k: v for k, v in view.items() if k not in ("seq", "can_undo", "can_redo")}, sheets]
    )


def changeable_parts(value):
    if isinstance(value, Record | dict | list):
        yield id(value)
        inside = vars(value) if isinstance(value, Record) else value
        for part in inside.values() if isinstance(inside, dict) else inside:
            yield from changeable_parts(part)


class Evening(RuleBasedStateMachine):
    ruleset = "peoples-die"

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.campaign = Campaign.create(Path(self.folder.name, "game.table"), self.ruleset)
        for said in opening(self.campaign.game):
            self.campaign.execute(said)
        self.past, self.future = [books(self.campaign)], []

    @rule(seed=st.integers(0, 2**32))
    def play(self, seed):
        dice = random.Random(seed)
        for _ in range(8):
            said = draw_command(self.campaign, dice)
            if said["command"] not in ("undo", "redo"):
                self.give(said, dice.randrange(10**6))
                self.the_caps_hold()
                self.the_kept_records_are_as_if_read_afresh()

    def give(self, said, seed):
        seq = self.campaign.seq
        try:
            self.campaign.execute(said, seed=seed)
        except DicewrightError:
            assert (self.campaign.seq, books(self.campaign)) == (seq, self.past[-1])
        else:
            self.past.append(books(self.campaign))
            self.future.clear()

    @precondition(lambda self: len(self.past) > 1)
    @rule()
    def undo_restores_exactly(self):
        log = [entry["text"] for entry in self.campaign.log()]
        self.campaign.execute({"command": "undo"})
        self.future.append(self.past.pop())
        assert books(self.campaign) == self.past[-1]
        assert [entry["text"] for entry in self.campaign.log()][:-1] == log

    @precondition(lambda self: self.future)
    @rule()
    def redo_restores_exactly(self):
        self.campaign.execute({"command": "redo"})
        self.past.append(self.future.pop())
        assert books(self.campaign) == self.past[-1]

    @invariant()
    def all_that_is_given_out_has_its_shape(self):
        for viewer in (GM, Actor()):
            view = json.dumps(self.campaign.view(viewer))
            GAMES[self.campaign.game].view_shape.model_validate_json(view)
        shapes.Log.model_validate({"format": 1, "entries": self.campaign.log(last=10)})

    def the_kept_records_are_as_if_read_afresh(self):
        with self.campaign.snapshot():
            stored, kept = self.campaign._state()
        assert repr(kept) == repr(type(kept).model_validate(stored))
        parts = list(changeable_parts(kept))
        assert len(parts) == len(set(parts))

    @invariant()
    def the_caps_hold(self):
        view = self.campaign.view(Actor())
        assert all(0 <= t["filled"] <= t["segments"] for t in view["timers"].values())
        if view["game"] == "peoples-die":
            tier = max((who["tier"] for who in view["characters"].values()), default=1)
            assert 0 <= view["sb"] <= tier + 2
            for who in view["characters"].values():
                assert 0 <= who["boons"] <= 5
                assert 0 <= who["harm"] <= 3
                assert 0 <= who["fatigue"] < who["fatigue_track"]
                assert who["xp"]["banked"] >= 0

    def teardown(self):
        with self.folder, self.campaign as campaign:
            campaign.verify()  # Replay equals the live state.
            lines = list(campaign.export())
            with Campaign.restore(Path(self.folder.name, "copy.table"), lines) as copy:
                assert (copy.view(), copy.log()) == (campaign.view(), campaign.log())
                assert list(copy.export()) == lines


@pytest.mark.parametrize(
    ("ruleset", "evenings"), [("peoples-die", 12), ("echelon", 4), ("blades", 2)]
)
def test_the_books_hold(ruleset, evenings):
    machine = type("Evening", (Evening,), {"ruleset": ruleset})
    run_state_machine_as_test(
        machine, settings=settings(max_examples=evenings, stateful_step_count=25)
    )
