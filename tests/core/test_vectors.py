"""Short walks, which count every size of the largest part at once, against the roller."""

from fractions import Fraction

import pytest

import dicewright
from dicewright.exact.methods.walk import vectors
from dicewright.support.budget import budget
from tests.core.crosscheck import only_algebra
from tests.core.oracle import enumerate_throws, joint

MOST_REPEATED = 'rerolls.low = {{ faces = "{}", count = 1, pick = "most-repeated" }}'
CASES = {
    "one part": ("", "distinct", "count(>= 3)", ["4d4", "d4", "2d4"]),
    "a count that stops at a cap": ("", "distinct", "count(>= 3) + count(4) >= 2", ["5d4", "3d4"]),
    "faces of unlike weights": (
        'die = "odd"\ndice.odd = [1, 1, 2, 3, 3, 3]',
        "sum(matched(pool))",
        "count(1)",
        [4, 2, 3],
    ),
    "the largest part lacks the first faces": (
        'groups.foe = "2d4"',
        "sum(cancel(pool, foe))",
        "distinct(foe)",
        ["4d2", "3d2"],
    ),
    "the largest part runs out of faces first": (
        'dice.high = [3, 4]\ngroups.foe = "4 high"',
        "sum(cancel_all(pool, foe))",
        "sum(cancel(foe, pool))",
        ["3d4", "2d4"],
    ),
    "the low faces are re-rolled": (MOST_REPEATED.format("< 4"), "distinct", "count(4)", ["4d4"]),
    "the high faces are": (MOST_REPEATED.format("> 1"), "distinct", "count(1)", ["4d4", "d4"]),
    "faces far apart are": (MOST_REPEATED.format("1, 3"), "distinct", "count(2)", ["3d4", "2d4"]),
}


@pytest.mark.parametrize("case", CASES)
def test_each_pool_of_a_sweep_equals_every_throw_rolled(case, monkeypatch):
    solve, solved = vectors.solve, []
    monkeypatch.setattr(vectors, "solve", lambda *given: solved.append(given) or solve(*given))
    monkeypatch.setattr(vectors, "_FEWEST_FACES", 0)
    more, a, b, pools = CASES[case]
    game = dicewright.loads(f'format = 1\npool = {{}}\n{more}\n[tallies]\na = "{a}"\nb = "{b}"')
    for odds in game.sweep(pools):
        throws, unfinished = enumerate_throws(odds.setup, 20_000)
        with only_algebra():
            assert (odds.joint("a", "b"), 0) == (joint(odds.setup, throws, "a", "b"), unfinished)
    assert solved


def test_many_dice_of_two_faces_take_steps_in_proportion_to_their_number():
    with budget() as work:
        found = (
            dicewright.loads('format = 1\ntallies.a = "distinct"').odds("1000d2").distribution("a")
        )
    assert found[1] == Fraction(2, 2**1000)
    assert work.spent < 10 * 1000


def test_a_reroll_of_four_of_the_most_repeated_dice_keeps_few_states():
    again = 'rerolls.r = { count = 4, pick = "most-repeated", faces = "1" }'
    game = dicewright.loads(f'format = 1\n{again}\ntallies.a = "distinct"')
    with budget(0.015):
        found = game.odds("12d6").distribution("a")
    assert sum(found.values()) == 1
