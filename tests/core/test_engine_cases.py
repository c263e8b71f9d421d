"""Rules that take a particular path through the engine, at sizes past enumeration."""

from fractions import Fraction

import icepool
import pytest

import dicewright

ROTE = """
format = 1
die = "d10"
pool = { explode = 10 }
rerolls.rote = { faces = "< 8" }
tallies.hits = "count(>= 8)"
"""


def test_a_reroll_of_plain_faces_and_then_explosions():
    lands = icepool.d10.reroll(range(1, 8), depth=1)
    added = icepool.Die([0] * 7 + [1, 1, 1 + icepool.Again], again_depth=12, again_end=0)
    hits = 15 @ lands.map(lambda face: 1 + added if face == 10 else int(face >= 8))
    wanted = Fraction(hits.quantity(">=", 12), hits.denominator())
    assert dicewright.loads(ROTE).odds(15).chance("hits >= 12") == wanted


def test_counting_only_as_far_as_a_comparison_changes_nothing():
    odds = dicewright.load("peoples-die").odds(14, position="desperate", sb_rule="largest-set")
    whole = odds.joint("successes", "sb")
    wanted = sum(chance for (hits, sb), chance in whole.items() if hits >= 5 and sb < 4)
    assert odds.chance("successes >= 5 and sb < 4") == wanted


@pytest.mark.parametrize("dice", [1, 2, 3, 8, 21])
@pytest.mark.parametrize("sides", [1, 2, 3, 6, 7])
def test_sums_of_ordinary_dice(dice, sides):
    die = dice @ icepool.d(sides)
    wanted = {value: Fraction(weight, die.denominator()) for value, weight in die.items()}
    assert dicewright.notation(f"{dice}d{sides}").odds().distribution("total") == wanted
