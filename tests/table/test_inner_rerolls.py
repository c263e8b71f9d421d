"""Optional re-rolls of a rule that another rolls by, at a plain table."""

import pytest

from dicewright.dice.sources import TypedSource
from dicewright.errors import DicewrightError
from dicewright.ruleset.procedures import roll_on
from dicewright.table.prompts import prompt_for
from tests.procedures.conftest import rule
from tests.table.party import options

TWO_TRIES = """
    tallies.total = "first + second"
    [rules.try]
    groups.a = "3d6"
    rerolls.luck = { count = 2, optional = true }
    tallies.total = "sum(a)"
    [[steps]]
    throw.first = { rule = "try", tally = "total" }
    [[steps]]
    throw.second = { rule = "try", tally = "total" }
"""


def test_a_roll_waits_for_each_optional_reroll_of_an_inner_rule(start):
    table = start(rule(TWO_TRIES))
    table.join("Vex")
    assert "Luck: which dice to re-roll?" in table.roll("Vex", faces="2 5 2", pause=True)
    assert [label for label, _ in options(table, "Vex")] == ["none", "2 2", "2", "5"]
    with pytest.raises(DicewrightError, match="at most 2 dice"):
        table.choose("Vex", "#1 #2 #3")
    table.choose("Vex", "5 #3", faces="6 6 1 4 3")
    assert prompt_for(table.campaign, "Vex").question.endswith("re-roll? [#1 #3]")
    table.choose("Vex", faces="5 5")
    assert table.rolled["tallies"] == {"total": (2 + 6 + 6) + (5 + 4 + 5)}
    assert table.rolled["basis"] is None


def test_each_inner_reroll_names_its_step_and_its_throw(start):
    table = start(rule(TWO_TRIES.replace("throw.second", 'name = "At the GM"\nthrow.second')))
    table.join("Vex")
    assert "First: Luck: which dice" in table.roll("Vex", faces="2 5 2", pause=True)
    assert "At the GM, second: Luck: which dice" in table.choose("Vex", "none", faces="1 4 3")


@pytest.mark.parametrize("option", ["1 2", "1,2", "1 2 -q"])
def test_several_dice_are_chosen_without_quotes(say, folder, option):
    (folder / "tries.toml").write_text("format = 1" + TWO_TRIES)
    say("new game.table --game tries.toml")
    say("roll Vex --faces 1,2,3 --pause")
    say(f"choose Vex {option} --faces 6 6 4 4 4")
    assert "Total 27" in say("choose Vex none")


def test_the_terminal_asks_about_an_inner_reroll(say, folder):
    (folder / "tries.toml").write_text("format = 1" + TWO_TRIES)
    say("new game.table --game tries.toml")
    assert "Total 18" in say("roll Vex --faces 1,2,3", "none\n4\n4\n4\nnone\n")


def test_a_waiting_roll_says_how_it_stands_whatever_its_question(say, folder):
    text = TWO_TRIES.replace("count = 2,", 'count = 2, why = "St. Jude",')
    (folder / "tries.toml").write_text("format = 1" + text)
    say("new game.table --game tries.toml")
    assert "\nNow: dice 1 2 3.\n" in say("roll Vex --faces 1,2,3 --pause")


def test_a_stored_roll_whose_picks_have_no_rerolls_takes_the_usual_dice():
    source = TypedSource("1 2 3 6 6 1 2 3 6 6")
    assert roll_on(rule(TWO_TRIES).setup(), source, [], asks_rerolls=False).tallies["total"] == 30


@pytest.mark.parametrize(
    ("groups", "faces", "labels"),
    [
        (
            '{ a = "2d6", gear = "d8" }',
            "2 5 2",
            ["2 2", "#1 (2 on a d6)", "5", "#3 (2 on gear d8)"],
        ),
        ('{ a = { die = "d6", modifier = 2 } }', "3", ["#1 (5 on a d6+2)"]),
        ('{ a = "2 mark" }\ndice.mark = "- hit"', "- hit", ["- hit", "-", "hit"]),
    ],
)
def test_each_option_of_an_inner_reroll_says_which_die_it_takes(start, groups, faces, labels):
    table = start(rule(TWO_TRIES.replace('groups.a = "3d6"', f"groups = {groups}")))
    table.join("Vex")
    table.roll("Vex", faces=faces, pause=True)
    assert [label for label, _ in options(table, "Vex")] == ["none", *labels]
