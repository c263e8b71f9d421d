"""An open campaign keeps its state and its views between moves. None of that may go stale."""

import pytest

from dicewright.errors import DicewrightError
from dicewright.table import GM, Actor, Campaign
from tests.table.party import Table


def afresh(table, viewer=GM):
    with Campaign.open(table.campaign.path) as other:
        return other.view(viewer)


def test_a_character_is_shown_anew_when_only_the_table_round_them_changes(table):
    table.seat("Ash", bonds=["Birch"])
    table.timer("Doom", hidden=True)
    table.call("Ash", attribute="body", timer="Doom")
    ash = table.campaign.view(Actor())["characters"]["Ash"]
    assert (ash["bonds"][0]["ally"], ash["call"]["timer"]) == (None, None)
    table.seat("Birch")
    table.set("Doom", "hidden", "no")
    ash = table.campaign.view(Actor())["characters"]["Ash"]
    assert (ash["bonds"][0]["ally"], ash["call"]["timer"]) == ("Birch", "Doom")


def test_what_the_gm_was_shown_is_not_passed_on_to_a_player(table):
    table.seat("Ash")
    table.roll("Ash", attribute="body", faces="1 2 3", secret=True)
    assert table["Ash"]["effects"] == ["Boons owed from secret rolls: 2"]
    assert table.campaign.view(Actor("Ash"))["characters"]["Ash"]["effects"] == []


def test_a_move_from_elsewhere_is_played_on(table):
    table.seat("Ash", 1)
    assert table["Ash"]["boons"] == 1
    with Campaign.open(table.campaign.path) as other:
        Table(other).boon("Ash", 1)
    table.boon("Ash", 1)
    assert table["Ash"]["boons"] == 3


def test_a_move_checks_the_character_that_it_changes_and_keeps_the_others(table):
    table.seat("Ash")
    table.seat("Birch")
    before = dict(table.campaign._state()[1].characters)
    table.boon("Ash", 1)
    after = table.campaign._state()[1].characters
    assert (after["Ash"] is before["Ash"], after["Birch"] is before["Birch"]) == (False, True)


def test_a_preview_and_a_failed_move_leave_no_trace(table):
    table.seat("Ash", 2)
    table.preview("roll", "Ash", attribute="body", boon=True)
    with pytest.raises(DicewrightError, match="Too few faces"):
        table.roll("Ash", attribute="body", boon=True, faces="5")
    table.note("Nothing happened")
    assert table["Ash"]["boons"] == afresh(table)["characters"]["Ash"]["boons"] == 2


def test_what_is_given_out_is_the_caller_s_to_change(table):
    table.seat("Ash")
    table.roll("Ash", attribute="body", faces="5 5 1", pause=True)
    table.entries[0]["roll"]["dice"].clear()
    table["Ash"]["attributes"].clear()
    table.view["spend_menu"].clear()
    assert len(table.campaign.log(last=len(table.entries))[0]["roll"]["dice"]) == 3
    assert table["Ash"]["attributes"]["body"] == 3
    assert table.view["spend_menu"]


def test_moves_that_were_read_and_then_rolled_back_are_forgotten(table):
    campaign, player = table.campaign, Actor(gapless=True)
    with pytest.raises(KeyError), campaign.snapshot(write=True):
        table.note("Hushed", secret=True)
        table.seat("Ash")
        assert [*campaign.identities()] == [*campaign.view(player)["characters"]] == ["Ash"]
        raise KeyError
    table.seat("Ash")
    assert campaign.view(player) == afresh(table, player)
    with Campaign.open(campaign.path) as other:
        assert campaign.identities() == other.identities()
