"""Parameters that exclude others, when one is a default or a flag that is off."""

from fractions import Fraction as F

import pytest

import dicewright
from dicewright import lab


def test_a_fitted_target_holds_on_a_die_of_no_tier(cli, tmp_path):
    fit = lab.fit("echelon:tn=5", against="echelon:tn=5", vary=["match-bonus"], pools="d8+1")
    fit.write(path := tmp_path / "fitted.toml")
    odds = dicewright.load(path).odds("d8+1")
    assert odds.chance("success") == F(5, 8)
    assert "task" not in odds.parameters
    assert dicewright.load(path).odds("d8").parameters["task"] == "veteran"
    assert not cli("odds", path, "d8").err
    assert "difficulty has no effect" in cli("odds", path, "d8", "--difficulty", "hard").err


def test_a_flag_that_is_on_by_default_gives_way(house):
    game = dicewright.load(house("parameters.no_again = true", "chronicles"))
    assert game.odds(1).mean("successes") == F(3, 10)
    assert game.odds(1, again=9).mean("successes") == F(3, 8)


def test_a_flag_that_is_off_excludes_nothing():
    odds = dicewright.load("chronicles").odds(1, no_again=False, again=9)
    assert odds.mean("successes") == F(3, 8)
    [variant] = lab.compare("chronicles:no-again=false,again=9", pools=1).to_json()["variants"]
    assert variant["parameters"]["again"] == 9


def test_a_flag_gives_way_in_a_fitted_file_and_for_an_opponent(tmp_path):
    (path := tmp_path / "edge.toml").write_text("""
        format = 1
        die = "d2"
        parameters = { adv = { default = true, excludes = ["dis"] }, dis = false }
        tallies.t = "if adv then highest else if dis then lowest else 9"
        contest = { by = "t", opponent = { dis = true } }
    """)
    assert dicewright.load(path).odds(2, versus=2).mean("versus_t") == F(5, 4)
    stated = dicewright.load(path).with_changes({"parameters": {"adv": False}})
    assert stated.odds(2, versus=2, adv=True).mean("versus_t") == F(5, 4)
    fit = lab.fit(path, against=f"{path}:dis=true", vary=["dis"], pools="2", measures=["t"])
    fit.write(fitted := tmp_path / "fitted.toml")
    assert dicewright.load(fitted).odds(2).mean("t") == F(5, 4)


@pytest.mark.parametrize("off", [False, "false", "no", "Off", "0"])
def test_a_flag_that_is_typed_as_off_leaves_a_usual_parameter(off):
    rules = dicewright.load("chronicles").rules
    assert rules.over({"again": 9}, {"no_again": off}) == {"again": 9, "no_again": off}
    assert rules.over({"again": 9}, {"no_again": "yes"}) == {"no_again": "yes"}


def test_a_roll_and_a_table_refuse_a_clash_in_the_same_words(cli, tmp_path):
    both, table = ("--no-again", "--again", "9"), tmp_path / "game.table"
    cli("table", "new", table, "--game", "chronicles")
    for words in (("roll", "chronicles", "3"), ("table", "options", "--table", table)):
        assert "Give either no-again or again, not both." in cli(*words, *both).err
