"""Choices at a plain table that are made after the throw."""

import pytest

from dicewright.dice.sources import NeedFaceError, TypedSource
from dicewright.errors import DicewrightError
from dicewright.games.plain.shapes import VIEW
from dicewright.ruleset.procedures import roll_on
from dicewright.table import Actor, RefusedError
from dicewright.table.prompts import prompt_for
from tests.procedures.conftest import example, rule
from tests.table.party import options


def test_year_zero_is_pushed_after_the_throw(start):
    table, vex = start("year-zero"), Actor("Vex")
    table.join("Vex")
    table.call("Vex", 2, parameters={"skill": 1})
    assert "1 3 4. Stay or push it?" in table.roll("Vex", faces="1 3 4", pause=True, actor=vex)
    assert options(table, "Vex") == [("push it", "30.6%"), ("stay", "0.0%")]
    with pytest.raises(RefusedError, match="choice to make"):
        table.roll("Vex", 3, actor=vex)
    with pytest.raises(DicewrightError, match="Pick stay or push-it"):
        table.choose("Vex", "flee", actor=vex)
    with pytest.raises(NeedFaceError):
        table.choose("Vex", "push", faces="6", actor=vex)
    with pytest.raises(DicewrightError, match="Too many"):
        table.choose("Vex", "stay", faces="6", actor=vex)
    table.options(parameters={"need": 3})
    said = table.choose("Vex", "push", faces="6 2", actor=vex)
    assert "1 3>6 4>2. Success" in said and "1 damage to the attribute" in said
    assert table["Vex"]["roll"] is None
    assert table.rolled["basis"]["tallies"] == {"successes": 0, "banes": 1}
    table.undo()
    assert "Failure" in table.choose("Vex", "stay", actor=vex)
    assert table.campaign.luck()["players"][0]["dice"] == 3


def test_luck_counts_every_first_throw_whether_or_not_a_push_was_offered(start):
    table = start("year-zero")
    for face in range(1, 7):
        table.roll("Vex", 1, faces=str(face), pause=True)
        if 1 < face < 6:
            table.choose("Vex", "push", faces="6")
    [player] = table.campaign.luck()["players"]
    assert [(one["seen"], one["expected"]) for one in player["measures"]] == [(1, "1")] * 2
    assert player["rolls_totalled"] == 6


def test_luck_leaves_out_a_roll_that_could_have_had_a_choice(start):
    table = start(
        rule("""
        aim = "total"
        tallies.total = "roll"
        [[steps]]
        throw.roll = "d6"
        choose = { stay = "true", again = "roll < 6" }
        [[steps]]
        when = "again"
        reroll = "roll" """)
    )
    table.roll("Vex", faces="6", pause=True)
    table.roll("Vex", faces="5")
    [player] = table.campaign.luck()["players"]
    assert (player["rolls"], player["rolls_totalled"]) == (2, 1)
    assert [(one["seen"], one["expected"]) for one in player["measures"]] == [(5, "17/4")]


def test_a_push_says_which_die_is_which(start):
    table = start("year-zero")
    table.roll("Vex", 1, parameters={"gear": 2}, faces="2 1 3", pause=True)
    with pytest.raises(NeedFaceError, match=r"die 2 of 2 \(gear\)"):
        table.choose("Vex", "push", faces="4")


def test_odds_at_the_table_say_when_they_leave_out_a_push(start):
    campaign, roll = start("year-zero").campaign, {"command": "roll", "name": "Vex", "pool": "2"}
    assert "leave out any choice" in campaign.preview(roll)["notes"][0]
    assert not campaign.preview(roll | {"parameters": {"push": True}})["notes"]


def test_the_dice_that_were_seen_stay_as_they_were(start):
    table = start(example("yahtzee"))
    table.roll("Vex", 4, parameters={"goal": 4}, pause=True, seed=1)
    seen = [die["face"] for die in table["Vex"]["roll"]["dice"]]
    table.choose("Vex", "none")
    table.choose("Vex", "none")
    assert [die["face"] for die in table.rolled["dice"]] == seen


def test_the_gm_chooses_under_any_name(start):
    table = start("outgunned")
    table.roll("Thug", 3, faces="2 2 5", pause=True)
    # A third 2 is worth 3. Anything else loses the pair.
    assert options(table, "Thug") == [("stay", "1.00"), ("roll again", "0.50")]
    table.cancel("thug")
    assert table.view["foes"] == {}
    table.join("Thug")
    table.roll("GM", 3, faces="2 2 5", pause=True)
    assert "critical 1" in table.choose("gm", "roll again", faces="2")
    assert table.view["foes"] == {}


@pytest.mark.parametrize(
    "how", [{"secret": True}, {"parameters": {"reroll": True}}, {"parameters": {"free_reroll": 1}}]
)
def test_a_secret_or_settled_roll_does_not_wait(start, how):
    table = start("outgunned")
    table.roll("Vex", 7, pause=True, seed=1, **how)
    assert table.rolled and prompt_for(table.campaign, "Vex") is None


def test_the_terminal_asks_and_can_be_left(say):
    say("new game.table --game year-zero")
    asked = say("roll Vex 2", "1 3\n")
    assert "16.7%" in asked and "Go on with: dicewright table choose 'Vex'" in asked
    assert "1 3>6. Success" in say("choose Vex", "flee\n\n6\n")


CUP = """
    decks.cup = "1 1 2 3"
    state = { held = "none", total = 0 }
    aim.highest = "total"
    tallies.total = "total"
    [[steps]]
    draw.hand = { from = "cup", count = 2 }
    set.held = "held + best(hand, 1)"
    [[steps]]
    each.size = "hand"
    throw.roll = "d6"
    set.total = "total + roll"
    [[steps]]
    choose = ["stop", "go"]
"""


def test_a_waiting_roll_shows_what_its_choice_depends_on(start):
    table = start(rule(CUP))
    table.join("Vex")
    assert ": 1 3 6 2. Stop or go?" in table.roll("Vex", faces="1 3 6 2", pause=True)
    VIEW.model_validate(table.view)
    roll = table["Vex"]["roll"]
    assert set(roll["situation"]) == {"cup (2 left)", "held 3", "roll 2", "total 8"}
    assert roll["latest"][1:] == ["size: 3; roll: 6; total = 6", "size: 1; roll: 2; total = 8"]


def test_the_terminal_takes_real_cards_and_lists_those_left(say, folder):
    (folder / "cup.toml").write_text("format = 1" + CUP)
    say("new game.table --game cup.toml")
    asked = say("roll Vex", "real\n1\n3\n6\n2\n?\nstop\n")
    assert "Draw from 'cup' for hand, 1 of 2" in asked and "In cup: 1, 2" in asked
    assert "Throw a d6 for roll (size: 3)" in asked and "1 3 6 2. Total 8" in asked
    assert "held 3" in say("roll Vex --faces 1,3,6,2 --pause")


def test_the_terminal_takes_real_dice_after_a_first_choice(say, folder):
    (folder / "bet.toml").write_text("""format = 1
        steps = [{ choose.bet = "1..2", throw.roll = "d6" }]
        aim.highest = "won"
        tallies.won = "bet * roll" """)
    say("new game.table --game bet.toml")
    assert "Won 10" in say("roll Vex", "real\n2\n5\n")


def test_a_card_with_a_minus_is_another_card(start):
    table = start(
        rule("""
        decks.bag = "1+red -1+red"
        aim = "score"
        tallies.score = "sum(kept)"
        [[steps]]
        draw.hand = { from = "bag", count = 2 }
        choose.kept = { from = "hand", count = 1 }
    """)
    )
    table.join("Vex")
    for pick, score in [("1+red", 1), ("-1+red", -1)]:
        table.roll("Vex", faces="1+red -1+red", pause=True)
        table.choose("Vex", pick)
        assert table.rolled["tallies"] == {"score": score}


GAMBLE = """
    aim = "gold"
    state.gold = 1
    tallies.gold = "gold"
    [[steps]]
    choose = ["take", "gamble"]
    [[steps]]
    when = "gamble"
    throw.luck = "d1"
    set.gold = "6 / (luck - 1)"
"""


def test_a_roll_that_fails_does_not_send_the_tables_dice_back(start):
    table = start(rule(GAMBLE + '[policies.bold]\ngamble = "true"'))
    table.join("Vex")
    assert "Vex throws 1, but the roll cannot be finished" in table.roll("Vex", parameters=BOLD)
    assert "Division by zero" in table.roll("Vex", parameters=BOLD, pause=True)
    assert table["Vex"]["roll"] is None
    with pytest.raises(DicewrightError, match="Division by zero"):
        table.roll("Vex", parameters=BOLD, faces="1")


BOLD = {"policy": "bold"}


def test_a_roll_that_goes_on_with_real_dice_says_so(start):
    table = start("year-zero")
    table.join("Vex")
    table.roll("Vex", "1", pause=True, seed=1)
    table.choose("Vex", "push", faces="6")
    assert table.rolled["typed"]


def test_an_opponents_choice_takes_none_of_the_players_picks():
    game = rule("""
        die = "d6"
        contest = "gold"
        aim = "gold"
        tallies.gold = "sum(pool) + 10 * go"
        [[steps]]
        choose = ["stop", "go"]
    """)
    roll = roll_on(game.setup(1, versus=1), TypedSource("1 1"), ["stop", "stop"])
    assert dict(roll.tallies) == {"gold": 1, "versus_gold": 11}
