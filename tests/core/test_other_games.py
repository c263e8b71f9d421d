"""Games that are not built in, written as the language's manual says, against plain Python."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import dicewright
from tests.core.oracle import enumerate_throws, joint


def game(die, text):
    return dicewright.loads(f'format = 1\ndie = "{die}"\n{text}')


def largest(faces):
    return max(Counter(faces).values(), default=0)


@pytest.mark.parametrize(
    ("rule", "plainly"),
    [
        ("count(>= 4) - count(1)", lambda a, b: sum((x >= 4) - (x == 1) for x in a + b)),
        ("count(pool, 3-4)", lambda a, b: a.count(3) + a.count(4)),
        ("count(pool, 3–4)", lambda a, b: a.count(3) + a.count(4)),
        ("sum(pool) - 3-4", lambda a, b: sum(a) - 7),
        ("count(== highest)", lambda a, b: (a + b).count(max(a + b))),
        ("sum(without(pool, <= highest(other)))", lambda a, b: sum(x for x in a if x > max(b))),
        ("count(other, < highest(pool))", lambda a, b: sum(x < max(a) for x in b)),
        ("count(pool, > sum(other) / dice(other))", lambda a, b: sum(x > sum(b) // 2 for x in a)),
        ("count(other, == count(pool, == highest(pool)))", lambda a, b: b.count(a.count(max(a)))),
        ("sum(most_repeated(pool))", lambda a, b: min(x for x in a if a.count(x) == largest(a))),
        ("largest_set(drop_best(pool, 1))", lambda a, b: largest(sorted(a)[:-1])),
        (
            "largest_set(without(pool, 1)) + count(pool, 1)",
            lambda a, b: largest(x for x in a if x != 1) + a.count(1),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_reading(rule, plainly):
    rules = game("d4", f'[groups]\nother = "2d4"\n[tallies]\nx = "{rule}"')
    throws = list(product(range(1, 5), repeat=5))
    counts = Counter(plainly(faces[:3], faces[3:]) for faces in throws)
    assert rules.odds(3).distribution("x") == {x: Fraction(n, 4**5) for x, n in counts.items()}
    for faces in throws[::37]:
        assert rules.roll(3, faces=faces).tallies["x"] == plainly(faces[:3], faces[3:])


def test_hit_and_then_wound():
    rules = game(
        "d6",
        '[rerolls.wound]\nfaces = ">= 3"\n[tallies]\nwounds = "count(cancel(thrown, first), >= 5)"',
    )
    assert rules.roll(3, faces="5 3 1  2 6").tallies["wounds"] == 1
    assert rules.odds(4).chance("wounds == 4") == (Fraction(4, 6) * Fraction(2, 6)) ** 4


def test_yahtzee_in_three_throws():
    chase = '[rerolls.{}]\ndice = "cancel_all(pool, most_repeated)"\n'
    rules = game("d6", chase.format("a") + chase.format("b") + '[tallies]\nkind = "largest_set"')
    assert rules.odds(5).chance("kind == 5") == Fraction(347897, 7558272)
    assert rules.roll(5, faces="3 3 1 2 5  3 4 4  3 6").final == (3, 3, 3, 3, 6)


@pytest.mark.parametrize("more", ["", "count = 1", 'count = 2\npick = "most-repeated"'])
@pytest.mark.parametrize("pool", ["3d3", "d3+1+2d2"])
def test_chasing_sets_twice_equals_enumeration(pool, more):
    rules = dicewright.loads(
        f'format = 1\n[rerolls.a]\ndice = "matched"\n{more}\n'
        '[rerolls.b]\ndice = "unique"\nfaces = "2"\nwhen = "sum > 4"\n'
        '[tallies]\ntotal = "sum"\nkind = "largest_set"'
    )
    odds = rules.odds(pool)
    throws, _ = enumerate_throws(odds.setup, 20_000)
    assert odds.joint("total", "kind") == joint(odds.setup, throws, "total", "kind")


def test_a_capped_tally_still_says_what_each_die_counted_for():
    rules = game("d6", '[tallies]\nhits = "min(2, count(5, 6))"\nspare = "max(0, hits - 1)"')
    counts = [die.counts for die in rules.roll(3, faces="5 1 6").dice]
    assert counts == [{"hits": 1}, {}, {"hits": 1}]


def test_a_die_is_never_said_to_count_for_more_than_it_did():
    dice = dicewright.load("neon-city").roll(2, danger=1, faces="6 6 6").dice
    assert [die.counts for die in dice] == [{"result": 6}, {}, {}]
    assert [die.kept for die in dice] == [True, False, True]


def test_symbols_with_the_same_letters_are_told_apart():
    rules = game("omen", '[dice]\nomen = "live evil"\n[tallies]\nx = "count(\'evil\')"')
    assert rules.roll(2, faces="Evil live").final == ("evil", "live")
