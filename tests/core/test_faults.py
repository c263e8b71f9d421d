"""Small rules that a fast method can get wrong, or refuse needlessly."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import dicewright
from dicewright.results.exports import odds_json
from dicewright.support.budget import budget
from tests.core.crosscheck import LARGE
from tests.core.generated import Rules

RULES = Path(__file__).parent / "data" / "faults"


def odds(name, pool):
    return dicewright.load(RULES / f"{name}.toml").odds(pool)


@pytest.mark.parametrize(
    ("name", "outcome", "chance"),
    [
        ("explode-keep-old", "hit", "4/27"),
        ("compound-keep-old", "hit", "5/18"),
        ("compound-against-highest", "win", "4/9"),
    ],
)
def test_explosions_lose_no_probability(name, outcome, chance):
    assert odds(name, 1).outcomes[outcome] == Fraction(chance)
    assert sum(odds(name, 3).outcomes.values()) == 1


def test_a_tally_named_top_does_not_change_the_trigger():
    text = (RULES / "tally-named-top.toml").read_text().replace('top = "highest"', 'x = "highest"')
    renamed = dicewright.loads(text).odds(2)
    assert odds("tally-named-top", 2).spread("top").distribution == renamed.spread("x").distribution
    assert odds("tally-named-top", 1).bounds("yes").at_most == 1


def test_an_exploding_face_that_is_always_rerolled_never_explodes():
    exploding, plain = (dicewright.notation(text).odds() for text in ("3d6r6!dl2", "3d6r6dl2"))
    assert exploding.distribution("total") == plain.distribution("total")


def test_independent_scores_are_combined_one_at_a_time():
    with budget(0.5):
        scores = odds("six-scores", 0)
        assert scores.chance("points >= 27") == Fraction(3119220389214693847, 4738381338321616896)
        assert scores.distribution("top")[18] == 1 - (1 - Fraction(21, 1296)) ** 6


def test_a_sum_of_tallies_is_as_cheap_as_their_conjunction():
    with budget(0.5):
        chance = odds("opposed-d20s", 3).chance("a_crit + b_crit + a_hit + b_hit == 0")
    assert chance == Fraction(29041, 400000)


def test_a_tangled_rule_on_three_dice_is_answered():
    with budget(0.5):
        assert odds("three-dice", 1).to_json()["outcomes"] == {"yes": "6/25", "no": "19/25"}


def test_a_single_rank_is_a_binomial_tail():
    rules = dicewright.loads('format = 1\ndie = "d100"\ntallies.x = "nth_highest(300)"')
    chances = rules.odds(1000).at_least("x")
    ways, total = 1, 0
    for high in range(1001):
        total += ways * 30**high * 70 ** (1000 - high) if high >= 300 else 0
        ways = ways * (1000 - high) // (high + 1)
    assert chances[71] == Fraction(total, 100**1000)


def test_checking_nothing_is_no_pass(cli, monkeypatch):
    monkeypatch.setattr("dicewright.ruleset.proofing._SECONDS_EACH", 0)
    run = cli("rules", "check", "risk")
    assert (run.status, "Nothing could be checked" in run.err) == (2, True)


ONE_TOO_BIG = """
format = 1
die = "d100"
tallies = { sixes = "count(6)", huge = "sum(matched) * sum", ones = "count(1)" }
"""


def test_json_marks_a_tally_that_is_too_big_and_keeps_the_rest(cli, tmp_path):
    (path := tmp_path / "big.toml").write_text(ONE_TOO_BIG)
    run = cli("odds", str(path), "1,200", "--where", "ones == 0", "--json")
    small, large = json.loads(run.out)["rows"]
    assert (run.status, "'huge' is too big" in run.err) == (0, True)
    assert small["tallies"]["huge"]["mean"] == "0"
    assert list(large["tallies"]["huge"]) == ["too_big"]
    assert (large["tallies"]["sixes"]["mean"], large["tallies"]["ones"]["mean"]) == ("2", "2")
    assert Fraction(large["where"]["ones == 0"]) == Fraction(99, 100) ** 200
    assert cli("odds", str(path), "200", "--tally", "huge", "--json").status == 2


@pytest.mark.parametrize("outcomes", ["", 'outcomes = { odd = "hard % 2 == 1", even = "true" }'])
def test_figures_that_use_up_the_budget_leave_the_cheap_ones_in_every_row(outcomes):
    rules = dicewright.loads(f"""format = 1
        die = "d10"
        pool.explode = 10
        tallies.hard = "sum(unmatched) * straight + sum(unique) * set_face"
        tallies.harder = "hard + largest_set"
        tallies.hits = "count(>= 8)"
        {outcomes}""")
    with budget(0.5):
        rows = odds_json(rules.sweep(range(3, 10)), ["hits == 0"])["rows"]
    for dice, row in enumerate(rows, 3):
        assert Fraction(row["tallies"]["hits"]["mean"]) == Fraction(dice, 3)
        assert Fraction(row["where"]["hits == 0"]) == Fraction(7, 10) ** dice
    assert "used most of the limit" in rows[-1]["tallies"]["harder"]["too_big"]


def test_outcomes_that_are_too_big_do_not_take_the_rest_with_them(cli, tmp_path):
    (path := tmp_path / "big.toml").write_text(
        ONE_TOO_BIG + 'outcomes = { high = "huge > 9000", low = "true" }'
    )
    asked = ("odds", str(path), "1,200", "--where", "ones == 0")
    run = cli(*asked, "--json")
    small, large = json.loads(run.out)["rows"]
    assert (run.status, "outcomes are too big" in run.err) == (0, True)
    assert small["outcomes"] == {"high": "0", "low": "1"} and "outcomes_too_big" not in small
    assert large["outcomes"] == {} and "outcomes of 200d100" in large["outcomes_too_big"]
    assert Fraction(large["where"]["ones == 0"]) == Fraction(99, 100) ** 200
    assert large["tallies"]["ones"]["mean"] == "2"
    for pools in ("200", "1,200"):
        out = cli("odds", str(path), pools, "--where", "ones == 0", "--tally", "ones").out
        assert "13.4%" in out and "The outcomes are left out" in out and "High" not in out
    assert "|  |" not in cli(*asked, "--tally", "ones", "--markdown").out
    assert cli("odds", str(path), "200").status == 2
    assert cli(*asked, "--csv").status == 2
    with pytest.raises(dicewright.TooBigError, match="outcomes of 200d100"):
        dicewright.load(path).odds(200).to_json(tallies=[])


@pytest.mark.parametrize("dice", ["1000d1000", "1000d100"])
def test_json_with_nothing_to_give_is_refused(cli, dice):
    run = cli("odds", dice, "--json")
    assert (run.status, run.out, "too much memory" in run.err) == (2, "", True)


def test_rerolls_that_lead_to_few_throws_are_answered_though_algebra_would_take_long():
    rules = Rules(3007, steps=True, pools=LARGE)
    assert rules.pool == "100d3" and len(rules.rerolls) == 2
    assert sum(dicewright.loads(rules.text).odds(rules.pool).joint("a", "b").values()) == 1
