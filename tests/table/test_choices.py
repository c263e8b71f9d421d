"""Rules with steps at a plain table, and choices that are made after the throw."""

import io
from fractions import Fraction

import pytest

from dicewright.cli import main
from dicewright.dice.sources import NeedFaceError, TypedSource
from dicewright.errors import DicewrightError
from dicewright.games.plain.shapes import VIEW
from dicewright.ruleset.procedures import roll_on
from dicewright.table import Actor, RefusedError
from dicewright.table.prompts import prompt_for
from dicewright.table.shapes import Entry
from tests.procedures.conftest import example, rule

POOLS = {"focus": 4, "yahtzee": 3, "threes": 3}
EXAMPLES = [*POOLS, "volley", "attack-round", "duel", "risk-battle", "craps", "poker"]


def options(table, name):
    VIEW.model_validate(table.view)
    return [(one["label"], one["worth"]) for one in table[name]["roll"]["options"]]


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


@pytest.fixture
def say(folder, monkeypatch, capsys):
    """A command at a terminal, with what is typed in answer to it."""

    def say(words, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        main(["table", *words.split()])
        return "".join(capsys.readouterr())

    monkeypatch.setattr("dicewright.cli.table.moves.interactive", lambda: True)
    return say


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


def test_real_dice_are_offered_even_where_there_are_no_exact_odds(say, folder, monkeypatch):
    (folder / "ace.toml").write_text('format = 1\nextends = "echelon"\npool.compound = "top"')
    say("new game.table --game ace.toml")
    say("add amren-ja")
    say("foe Ogre --pool d12")
    assert "takes 15 damage" in say("damage Amren-ja --target Ogre", "12,3\n")
    monkeypatch.setattr("dicewright.cli.table.prompts._ODDS_SECONDS", 0)
    assert "takes 7 damage" in say("damage Amren-ja --target Ogre", "7\n")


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
