"""Advice against a plain enumeration that shares no code with the product."""

from fractions import Fraction
from itertools import product

import pytest

from dicewright.ruleset import loads

SIX = range(1, 7)


def goals(dice, first, sticky):
    hit = dice.count(5) + 2 * dice.count(6) >= 2
    matched = len(set(dice)) < len(dice) or (sticky and len(set(first)) < len(first))
    return hit, hit and not matched


def rerolled(dice, place):
    return [(*dice[:place], face, *dice[place + 1 :]) for face in SIX]


def after_position(dice, position):
    failing = [face for face in dice if face < 5]
    if position == "dominant" and failing:
        return rerolled(dice, dice.index(min(failing, key=lambda f: (-dice.count(f), f))))
    if position == "desperate" and 5 in dice:
        return rerolled(dice, dice.index(5))
    return [dice]


def mean(values):
    values = list(values)
    return Fraction(sum(values), len(values))


def chances(pool, position, sticky, boon=False):
    def worth(dice, first, goal):
        ways = [[dice], *(rerolled(dice, place) for place in range(pool) if boon)]
        return max(mean(goals(one, first, sticky)[goal] for one in way) for way in ways)

    return [
        mean(
            mean(worth(dice, first, goal) for dice in after_position(first, position))
            for first in product(SIX, repeat=pool)
        )
        for goal in (0, 1)
    ]


@pytest.mark.parametrize("sticky", [False, True])
@pytest.mark.parametrize(
    ("position", "better"),
    [("desperate", "controlled"), ("controlled", "dominant"), ("dominant", None)],
)
def test_what_a_boon_is_worth(start, position, better, sticky):
    table = start(sticky_sb=sticky)
    table.seat("Ash")
    lines = table.preview("roll", "Ash", attribute="body", position=position, advice=True)["advice"]
    expected = {
        "none": chances(3, position, sticky),
        **({"position": chances(3, better, sticky)} if better else {}),
        "assist": chances(4, position, sticky),
        "reroll": chances(3, position, sticky, boon=True),
    }
    assert {one["use"]: [Fraction(one["hit"]), Fraction(one["clean"])] for one in lines} == expected
    (best,) = (one["use"] for one in lines if one["best"])
    assert expected[best][0] == max(hit for hit, _ in expected.values())


@pytest.mark.parametrize(
    ("dice", "best"),
    [
        ((5, 1, 2, 2), {"hit": 3, "clean": 3}),
        ((6, 3, 3, 1), {"hit": None, "clean": 2}),
        ((6, 1, 2, 3), {"hit": None, "clean": None}),
        ((5, 5, 1, 2), {"hit": None, "clean": 1}),
        ((1, 1, 1, 2), {"hit": 1, "clean": None}),
    ],
)
def test_which_die_to_reroll(table, dice, best):
    table.seat("Ash", 1)
    table.roll("Ash", attribute="body", skill="athletics", faces=dice, pause=True)
    advice = table.campaign.advice("Ash")
    assert advice["best"] == best
    for place, option in enumerate(advice["dice"]):
        results = [goals(one, dice, False) for one in rerolled(dice, place)]
        assert Fraction(option["hit"]) == mean(hit for hit, _ in results)
        assert Fraction(option["clean"]) == mean(clean for _, clean in results)


def test_positions_reroll_is_advised_among_the_dice_that_it_allows(table):
    table.seat("Ash")
    table.roll("Ash", attribute="body", position="dominant", faces="5 2 2", pause=True)
    advice = table.campaign.advice("Ash")
    assert (advice["stage"], [one["die"] for one in advice["dice"]]) == ("position", [2, 3])


def test_advice_follows_a_house_rule_that_counts_every_one_thrown(start):
    table = start(loads('format = 1\nextends = "peoples-die"\ntallies.sb = "count(thrown, 1)"'))
    table.seat("Ash")

    def clean(dice, thrown):
        return goals(dice, dice, False)[0] and 1 not in thrown

    def best(dice, thrown):
        tries = (
            mean(clean(new, (*thrown, new[at])) for new in rerolled(dice, at)) for at in range(3)
        )
        return max(clean(dice, thrown), *tries)

    expected = mean(
        mean(best(dice, first + dice) for dice in after_position(first, "dominant"))
        for first in product(SIX, repeat=3)
    )
    shown = table.preview("roll", "Ash", attribute="body", position="dominant", advice=True)
    assert Fraction(shown["advice"][-1]["clean"]) == expected
