"""Rolling, with scripted dice."""

from fractions import Fraction

import pytest

import dicewright
from dicewright import DicewrightError

GAME = dicewright.load("peoples-die")
DOMINANT = ("roll", "peoples-die", 4, "--position", "Dominant")


def test_the_json_of_a_roll(cli):
    found = cli("roll", "peoples-die", 5, "--faces", "5,5,6,2,1", "--json").json
    assert found.items() >= {
        "format": 1,
        "ruleset": "peoples-die",
        "pool": "5d6",
        "faces": [5, 5, 6, 2, 1],
        "final": [5, 5, 6, 2, 1],
        "tallies": {"successes": 4, "sb": 1, "crits": 1},
        "outcome": "success_with_sb",
    }.items()  # fmt: skip


def test_a_roll_shows_what_each_die_did_and_what_follows(cli):
    lines = [
        " ".join(line.split()) for line in cli(*DOMINANT, "--faces", "2,5,2,1,5").out.split("\n")
    ]
    assert "#1 d6 5 2, 5 Successes +1 Dominant; matches" in lines
    assert "#2 d6 5 Successes +1, SB +1 matches" in lines
    chance = GAME.odds(4, position="dominant").chance("success_with_sb")
    assert f"Success with SB ({float(chance):.1%} likely)" in lines
    assert "The GM gains 1 Story Beat." in lines


@pytest.mark.parametrize(
    ("pick", "faces", "final"),
    [
        ([], "1,3,3,5,6", [1, 6, 3, 5]),
        (["--pick", "1"], "1,3,3,5,6", [6, 3, 3, 5]),
        (["--pick", "#3"], "1,3,3,5,6", [1, 3, 6, 5]),
        (["--pick", "none"], "1,3,3,5", [1, 3, 3, 5]),
    ],
)
def test_the_player_picks_the_dominant_die(pick, faces, final, cli):
    assert cli(*DOMINANT, *pick, "--faces", faces, "--json").json["final"] == final


def test_desperate_must_reroll_a_five():
    roll = GAME.roll(3, position="desperate", faces=[6, 5, 5, 1])
    assert (roll.final, roll.faces) == ((6, 1, 5), (6, 5, 5, 1))
    with pytest.raises(DicewrightError, match="no re-roll that is the player's"):
        GAME.roll(3, position="desperate", faces=[6, 5, 5], pick="none")


def test_sticky_story_beats_outlast_a_reroll():
    found = [GAME.roll(2, position="dominant", sticky_sb=s, faces=[2, 2, 6]) for s in (False, True)]
    assert [roll.tallies["sb"] for roll in found] == [0, 1]


def test_a_rerolled_one_still_counts_in_fates_edge():
    roll = dicewright.load("fates-edge").roll(2, position="dominant", faces="1 0 1")
    assert roll.tallies == {"successes": 2, "sb": 2, "crits": 1}


def test_a_terminal_asks_for_the_pick_and_the_die(cli, monkeypatch):
    answers = iter(["5", "1", "9", "6"])
    monkeypatch.setattr("dicewright.cli.roll.interactive", lambda: True)
    monkeypatch.setattr("click.prompt", lambda *_, **__: next(answers))
    run = cli(*DOMINANT, "--faces", "1,3,3,5")
    assert "cannot re-roll '5'" in run.err
    assert "no face '9'" in run.err
    assert "Successes 3, SB 1, Crits 1" in run.out


def test_a_terminal_takes_several_faces_on_a_line(cli, monkeypatch):
    answers = iter(["2 9 1", "3, 4 5"])
    monkeypatch.setattr("dicewright.cli.roll.interactive", lambda: True)
    monkeypatch.setattr("click.prompt", lambda *_, **__: next(answers))
    run = cli("roll", "4d6", "--faces", "1")
    assert "Total 10" in run.out
    assert "not read: 5" in run.err


def test_a_seed_repeats_and_its_faces_replay():
    rolls = [dicewright.notation("6d6!r1kh4").roll(seed=seed) for seed in (1, 1, 2)]
    assert rolls[0] == rolls[1] != rolls[2]
    assert dicewright.notation("6d6!r1kh4").roll(faces=rolls[0].faces) == rolls[0]


def test_alternate_dice_are_typed_as_thrown():
    roll = dicewright.load("echelon").roll("2d20+5+d12", faces=[1, 20, 6], match_bonus=True)
    assert (roll.faces, roll.final, roll.tallies["value"]) == ((1, 20, 6), (6, 25, 6), 26)
    assert roll.parameters["tn"] == 16
    assert "tn is 16" in str(roll)


def test_a_contest():
    roll = dicewright.load("echelon").roll("2d12", versus="d8", faces=[3, 7, 7])
    assert (roll.outcome, roll.tallies["versus_value"], roll.notes) == ("tie", 7, ())


def test_symbols_are_typed_in_any_order():
    roll = dicewright.load("genesys").roll(2, difficulty=1, faces="as - tf")
    assert (roll.final, roll.tallies["net_success"]) == (("AS", "-", "FT"), 0)


def test_a_slow_chance_is_left_out(monkeypatch):
    assert GAME.roll(5, faces=[1, 2, 3, 5, 6]).chance == Fraction(25, 324)
    monkeypatch.setattr("dicewright.results.roll._SECONDS_FOR_ODDS", -1)
    assert GAME.roll(5, faces=[1, 2, 3, 5, 6]).chance is None


@pytest.mark.parametrize(
    "words",
    [
        ["2D6 + 1", "--faces", "3,4"],
        ["2d6", "+", "1", "--faces", "3 4"],
        ["2 d6−1+2", "--faces", "3", "4"],
        ["1d12+1d4", "--faces", "(4, 4)"],
        ["d10-2", "--faces", "0"],
    ],
)
def test_it_takes_what_people_type(words, cli):
    assert cli("roll", *words, "--json").json["tallies"] == {"total": 8}


def test_results_are_frozen():
    roll = GAME.roll(5, seed=1)
    with pytest.raises(AttributeError):
        roll.outcome = "clean"
    with pytest.raises(TypeError):
        roll.tallies["sb"] = 0
