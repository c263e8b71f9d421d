"""Each built-in ruleset's odds against its own roller, and against icepool."""

from collections import Counter
from fractions import Fraction
from itertools import product

import icepool
import pytest

import dicewright
from bench import odds as benchmark
from dicewright.ruleset import builtin_names
from tests.core.oracle import enumerate_throws, joint

SB_RULES = ("pairs", "cap-2", "largest-match", "largest-set", "free-pair")
SMALL = [
    *(
        ("peoples-die", 3, {"position": position, "sb_rule": rule, "sticky_sb": sticky})
        for position, rule, sticky in product(("dominant", "desperate"), SB_RULES, (False, True))
    ),
    ("peoples-die", 4, {"position": "dominant"}),
    ("peoples-die", 2, {"position": "dominant", "versus": 2}),
    ("fates-edge", 2, {"position": "dominant", "dv": 2}),
    ("fates-edge", 3, {"position": "desperate"}),
    ("echelon", "d16+d12+d4", {"alternate": True, "match_bonus": True}),
    ("echelon", "d8+d4", {"versus": "2d6", "match_bonus": True}),
    ("blades", 0, {}),
    ("blades", 3, {}),
    ("year-zero", 1, {"skill": 1, "push": True, "need": 2}),
    ("vampire-v5", 1, {"hunger": 2}),
    ("shadowrun", 4, {}),
    ("one-roll", 3, {}),
    ("cortex", "d4+d6+d8", {}),
    ("outgunned", 4, {"reroll": True}),
    ("genesys", 1, {"proficiency": 1, "challenge": 1, "setback": 1}),
    ("neon-city", 3, {"danger": 1}),
    ("risk", 2, {}),
]


@pytest.mark.parametrize(("name", "pool", "given"), SMALL, ids=str)
def test_the_odds_are_those_of_the_roller(name, pool, given):
    odds = dicewright.load(name).odds(pool, **given)
    throws, unfinished = enumerate_throws(odds.setup, 40_000)
    assert not unfinished
    read, tallies = joint(odds.setup, throws, *odds.tallies, *odds.outcomes), len(odds.tallies)
    by_tallies = Counter()
    for row, chance in read.items():
        by_tallies[row[:tallies]] += chance
    assert odds.joint(*odds.tallies) == by_tallies
    for place, chance in enumerate(odds.outcomes.values(), tallies):
        assert chance == sum(share for row, share in read.items() if row[place])


@pytest.mark.parametrize("name", builtin_names())
def test_a_built_in_file_is_sound(name, cli):
    assert cli("rules", "check", name, "--json").json["solved"] > 0


@pytest.mark.parametrize(
    "form", ["a_evaluator", "b_evaluator", "f_highest", "g_highest", "h_evaluator", "i_pair",
             "j_count", "l_vector"]
)  # fmt: skip
def test_icepool_agrees_on_the_benchmarks(form):
    assert (
        benchmark.measure_ours(form[0])["answer"]
        == benchmark.measure_peer("icepool", form)["answer"]
    )


@pytest.mark.parametrize("form", ["m_order_statistic", "p_sum", "q_at", "r_sum", "s_sum"])
def test_dyce_agrees_on_the_benchmarks(form):
    assert (
        benchmark.measure_ours(form[0])["answer"] == benchmark.measure_peer("dyce", form)["answer"]
    )


@pytest.mark.parametrize(
    ("text", "die"),
    [
        ("2d6+3", 2 @ icepool.d6 + 3),
        ("d%", icepool.d(100)),
        ("4dF", 4 @ icepool.Die([-1, 0, 1])),
        ("4d6kh3", icepool.d6.highest(4, 3)),
        ("4d6dl1", icepool.d6.highest(4, 3)),
        ("2d20kl1", icepool.d20.lowest(2, 1)),
        ("9d8dh2kh3", icepool.d8.pool(9)[4:7].sum()),
        ("{d6,d8,2d12}kh2", icepool.standard_pool([6, 8, 12, 12]).highest(2).sum()),
        ("10d10>=8", 10 @ (icepool.d10 >= 8).if_else(1, 0)),
        ("10d10>8", 10 @ (icepool.d10 >= 9).if_else(1, 0)),
        ("2d6ro<=2", 2 @ icepool.d6.reroll([1, 2], depth=1)),
        ("d6r1", icepool.d(5) + 1),
        ("(2d6-d4)*3/2", (2 @ icepool.d6 - icepool.d4) * 3 // 2),
        ("d20*d20-2d20kh1", icepool.d20 * icepool.d20 - icepool.d20.highest(2, 1)),
        ("1000000*d6+40d6", 1000000 * icepool.d6 + 40 @ icepool.d6),
        ("60d20", 60 @ icepool.d20),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_icepool_agrees_on_notation(text, die):
    theirs = {value: Fraction(weight, die.denominator()) for value, weight in die.items()}
    assert dicewright.notation(text).odds().distribution("total") == theirs


def test_large_pools_by_a_closed_form():
    misses = dicewright.load("fates-edge").odds(1000).outcomes["miss"]
    assert misses == Fraction(1, 2) ** 1000
    dominant = dicewright.load("peoples-die").odds(60, position="dominant").outcomes
    assert (dominant["miss"], dominant["clean"]) == (Fraction(2, 3) ** 61, 0)
