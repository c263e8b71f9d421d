"""Totals of all the dice but the best or the worst, held to every throw written out."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import dicewright

DICE = {"d6": (1, 2, 3, 4, 5, 6), "dF": (-1, 0, 1), "loaded": (1, 1, 2, 7), "d1": (1,)}
VIEWS = {
    "drop_worst(1)": slice(1, None),
    "drop_best(1)": slice(None, -1),
    "best(3)": slice(-3, None),
    "worst(3)": slice(None, 3),
}
READINGS = {
    "sum({})": sum,
    "-2 * sum({})": lambda kept: -2 * sum(kept),
    "count({}, 1, 6)": lambda kept: kept.count(1) + kept.count(6),
    "count({}, 9)": lambda _: 0,
}


def game(tally):
    return dicewright.loads(f'format = 1\n[dice]\nloaded = [1, 1, 2, 7]\n[tallies]\nt = "{tally}"')


def written_out(die, dice, view, reading):
    throws = product(DICE[die], repeat=dice)
    ways = Counter(READINGS[reading](sorted(throw)[VIEWS[view]]) for throw in throws)
    return {value: Fraction(count, ways.total()) for value, count in ways.items()}


@pytest.mark.parametrize("reading", READINGS)
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("die", DICE)
def test_four_dice(die, view, reading):
    odds = game(reading.format(view)).odds(f"4 {die}")
    assert odds.distribution("t") == written_out(die, 4, view, reading)
    assert "less one die" in odds.explain()[0]


@pytest.mark.parametrize("sizes", [(3, 4, 5), (4, 5), (1, 4)])
@pytest.mark.parametrize("view", VIEWS)
def test_a_range_takes_the_formula_only_if_every_pool_drops_one_of_several(view, sizes):
    swept = game(f"sum({view})").sweep([f"{dice}d6" for dice in sizes])
    expected = [written_out("d6", dice, view, "sum({})") for dice in sizes]
    assert [odds.distribution("t") for odds in swept] == expected
    assert ("less one die" in swept[0].explain()[0]) == ("drop" in view and 1 not in sizes)
