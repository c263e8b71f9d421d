"""Short walks, which count every size of the largest part at once, against the roller."""

import pytest

import dicewright
from dicewright.exact.methods.walk import vectors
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
    more, a, b, pools = CASES[case]
    game = dicewright.loads(f'format = 1\npool = {{}}\n{more}\n[tallies]\na = "{a}"\nb = "{b}"')
    for odds in game.sweep(pools):
        throws, unfinished = enumerate_throws(odds.setup, 20_000)
        with only_algebra():
            assert (odds.joint("a", "b"), 0) == (joint(odds.setup, throws, "a", "b"), unfinished)
    assert solved
