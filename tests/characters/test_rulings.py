"""The figures that docs/rulings.md quotes."""

from fractions import Fraction

import dicewright
from dicewright.games.echelon import tiers
from dicewright.support.figures import percent

GAME = dicewright.load("peoples-die")


def test_desperate_can_beat_controlled():
    hit = [GAME.odds(2, position=one).chance("hit") for one in ("desperate", "controlled")]
    assert hit == [Fraction(19, 54), Fraction(1, 3)]


def test_the_dominant_pick_matters():
    lowest = GAME.with_changes({"rerolls": {"dominant": {"pick": "lowest"}}})
    clean = [game.odds(5, position="dominant").chance("clean") for game in (GAME, lowest)]
    assert [percent(chance, 2) for chance in clean] == ["11.06%", "6.04%"]


def test_counting_the_largest_match_does_not_save_clean_success():
    for rule in ("largest-match", "largest-set"):
        assert GAME.odds(5, sb_rule=rule).chance("clean") == GAME.odds(5).chance("clean")
        assert GAME.odds(7, sb_rule=rule).chance("clean") == 0


def test_a_contests_opponent_rolls_controlled():
    odds = GAME.odds(1, versus=1, position="dominant")
    # Ours: 5 or 6 at 5/18 each, after the re-roll. Theirs: no success at 2/3, a 5 at 1/6.
    assert odds.chance("win") == Fraction(5, 18) * (Fraction(2, 3) + Fraction(5, 6))


def test_echelons_targets_are_medians_only_loosely():
    game = dicewright.load("echelon")
    chances = [
        game.odds(f"{count}{tiers.tier_die(game, tier).name}", tn=row[name]).chance("success")
        for tier in tiers.TIERS
        for count, name in enumerate(("base", "hard", "harder", "hardest"), 1)
        if name in (row := tiers.targets(game, tier))
    ]
    assert (percent(min(chances), 0), percent(max(chances), 0)) == ("41%", "70%")
