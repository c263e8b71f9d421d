"""Rules with steps, and dice of a file's own, at a table."""

from fractions import Fraction

import pytest

from dicewright.dice.sources import NeedFaceError
from dicewright.table.prompts import prompt_for
from dicewright.table.shapes import Entry
from tests.procedures.conftest import example, rule

POOLS = {"focus": 4, "yahtzee": 3, "threes": 3}
EXAMPLES = [*POOLS, "volley", "attack-round", "duel", "risk-battle", "craps", "poker"]


@pytest.mark.parametrize("name", [*EXAMPLES, "ability-scores"])
@pytest.mark.parametrize("pause", [False, True])
def test_a_procedure_rolls_as_it_does_alone(start, name, pause):
    game, pool = example(name), POOLS.get(name)
    table = start(game)
    assert table.preview("roll", "Vex", pool)["means"].keys() == game.tallies.keys()
    alone = game.roll(pool, seed=3)
    faces, waits = list(alone.faces), True
    said = table.said("roll", "Vex", pool, pause=pause)
    while waits:
        for count in range(len(faces) + 1)[:: 1 if name in POOLS else -1]:
            try:
                table.entries = table.campaign.execute(said | {"faces": faces[:count]}).entries
            except NeedFaceError:
                continue
            break
        faces, waits = faces[count:], prompt_for(table.campaign, "Vex")
        said = table.said("choose", "Vex")
    assert (table.rolled["tallies"], table.rolled["outcome"]) == (alone.tallies, alone.outcome)
    assert not faces
    for entry in table.campaign.log():
        Entry.model_validate(entry)


def test_a_preview_asks_for_the_dice_that_come_first(start):
    def shapes(name, pool=None):
        return [die["shape"] for die in start(example(name)).preview("roll", "Vex", pool)["dice"]]

    assert shapes("duel") == ["d20"] and shapes("craps") == ["d6", "d6"]
    assert shapes("poker") == shapes("ability-scores") == []
    preview = start(example("threes")).preview("roll", "Vex", 1)
    assert Fraction(preview["means"]["total"]) == 3 and "played best" in preview["notes"][0]


def test_steps_added_to_a_game_are_not_passed_over(start):
    table = start(rule('\nextends = "peoples-die"\n[[steps]]\nreroll = "only(pool, 1)"'))
    assert "1>6 5" in table.roll("Vex", 2, faces="1 5 6")


def test_luck_knows_a_dies_weights(start):
    game = rule(
        '\ndie = "loot"\ndice.loot = { faces = [0, 1], weights = [9, 1] }\ntallies.gold = "sum"'
    )
    table = start(game)
    table.roll("Vex", 100, faces=[0] * 90 + [1] * 10)
    assert table.campaign.luck()["players"][0]["verdict"] == "fair"


def test_real_dice_are_offered_even_where_there_are_no_exact_odds(say, folder, monkeypatch):
    (folder / "ace.toml").write_text('format = 1\nextends = "echelon"\npool.compound = "top"')
    say("new game.table --game ace.toml")
    say("add amren-ja")
    say("foe Ogre --pool d12")
    assert "takes 15 damage" in say("damage Amren-ja --target Ogre", "12,3\n")
    monkeypatch.setattr("dicewright.cli.table.prompts._ODDS_SECONDS", 0)
    assert "takes 7 damage" in say("damage Amren-ja --target Ogre", "7\n")


def test_two_dice_of_one_name_are_not_taken_for_one_loaded_die(start):
    table = start(
        rule("""
        dice.hit = "0 0 0 1"
        tallies.lead = "sum(mine) - theirs"
        [rules.foe]
        dice.hit = "0 1 1 1"
        groups.arms = "3 hit"
        tallies.hits = "sum(arms)"
        [[steps]]
        throw = { mine = "3 hit", theirs = { rule = "foe", tally = "hits" } }
    """)
    )
    table.join("Vex")
    for seed in range(15):
        table.roll("Vex", seed=seed)
    assert table.campaign.luck()["players"][0]["verdict"] == "too-few"


ACES = """
    extends = "peoples-die"
    dice.ace = { roll = "1d6!" }
    swaps.aces = { when = "true", d6 = "ace" }
"""


def test_a_roll_in_progress_can_show_any_face_of_an_endless_die(start):
    table = start(rule(ACES))
    table.seat("Vex", boons=1)
    table.roll("Vex", attribute="body", faces="6 4 2 3", pause=True)
    assert table["Vex"]["roll"]["kinds"] == {}  # The page asks for the d6, and not for a total.
    table.reroll("Vex", 2, faces="6 6 1")
    table.finish("Vex")
    assert [die["face"] for die in table.rolled["dice"]] == [10, 13, 3]
