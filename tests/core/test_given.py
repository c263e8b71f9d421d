"""Odds under a condition, and a tally's spread, against plain enumeration and known series."""

import csv
import io
import statistics
from collections import Counter
from fractions import Fraction
from itertools import product
from math import ceil, sqrt

import pytest

import dicewright

GAME = dicewright.load("peoples-die")
THROWS = [GAME.roll(3, faces=faces) for faces in product(range(1, 7), repeat=3)]


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("hit", lambda roll: roll.tallies["successes"] >= 2),
        ("sb > 0", lambda roll: roll.tallies["sb"] > 0),
        ("not miss", lambda roll: roll.outcome != "miss"),
        ("dv == 2", lambda roll: True),
    ],
)
def test_every_figure_is_that_of_the_throws_that_meet_the_condition(condition, holds):
    kept, odds = [roll for roll in THROWS if holds(roll)], GAME.odds(3).given(condition)

    def chances(read):
        return {key: Fraction(n, len(kept)) for key, n in Counter(map(read, kept)).items()}

    assert {k: v for k, v in odds.outcomes.items() if v} == chances(lambda roll: roll.outcome)
    pairs = chances(lambda roll: (roll.tallies["successes"], roll.tallies["sb"]))
    assert dict(odds.joint("successes", "sb")) == pairs
    values = sorted(Fraction(roll.tallies["successes"]) for roll in kept)
    assert odds.mean("successes") == statistics.mean(values)
    assert odds.variance("successes") == statistics.pvariance(values)
    assert odds.median("successes") == statistics.median_low(values)
    for percent in (1, 25, 90, 100):
        rank = ceil(Fraction(percent * len(values), 100))
        assert odds.percentile("successes", percent) == values[rank - 1]
    assert odds.at_most("successes")[2] == Fraction(sum(v <= 2 for v in values), len(values))
    assert odds.to_json()["given_chance"] == str(Fraction(len(kept), 216))


def test_the_json_has_the_same_keys(cli):
    [plain] = cli("odds", "2d6", "--where", "total == 12", "--json").json["rows"]
    [row] = cli("odds", "2d6", "--where", "total == 12", "--given", "total>10", "--json").json[
        "rows"
    ]
    assert row.keys() - plain.keys() == {"given", "given_chance"}
    assert row["where"] == {"total == 12": "1/3"}
    assert row["tallies"]["total"]["distribution"] == {"11": "2/3", "12": "1/3"}
    assert row["tallies"]["total"]["mean"] == "34/3"


def test_two_conditions_both_hold(cli):
    run = cli("odds", "d20", "--given", "total > 17", "--given", "total < 20", "--json")
    assert run.json["rows"][0]["tallies"]["total"]["distribution"] == {"18": "1/2", "19": "1/2"}


def test_a_condition_guards_a_division():
    odds = dicewright.notation("d4-1").odds().given("total > 0")
    assert odds.mean("6 / total") == Fraction(6 + 3 + 2, 3)


@pytest.mark.parametrize("more", [(), ("--sample", 1000), ("--json",)])
def test_an_impossible_condition_is_an_error(cli, more):
    run = cli("odds", "peoples-die", "6..7", "--given", "clean and dice == 7", *more)
    assert (run.status, run.out) == (2, "")
    assert "'clean and dice == 7'" in run.err
    assert "6d6" in run.err


def test_an_exploding_die_forgets_its_past():
    die = dicewright.notation("d6!").odds()
    with pytest.raises(dicewright.DicewrightError, match="never happens"):
        die.given("total == 6")
    assert dict(die.given("total < 8").distribution("total"))[7] == Fraction(1, 31)
    far = die.given("total > 120")
    assert far.chance("total == 121") == Fraction(1, 6)
    low, high, _ = far.mean_figure("total")
    assert low <= 120 + Fraction(21, 5) <= high < low + Fraction(1, 100)
    with pytest.raises(dicewright.InexactError):
        far.mean("total")


def test_a_condition_that_is_an_infinite_sum_gives_bounds():
    # The total is even on a 2 or a 4, after any number of sixes.
    even = dicewright.notation("d6!").odds().given("total % 2 == 0")
    low, high = even.bounds("total == 2")
    assert low < Fraction(1, 6) / Fraction(2, 5) < high < low + Fraction(1, 10**11)
    assert even.to_json(["total == 2"])["where"] == {}


def test_a_sample_counts_only_the_throws_that_meet_the_condition():
    exact, sample = GAME.odds(5).given("hit"), GAME.sample(5, 20_000, seed=1).given("hit")
    assert sample.outcomes["miss"].estimate == 0
    assert sum(sample.counts("sb").values()) == pytest.approx(20_000 * 19 / 27, rel=0.02)
    for ask in ("mean", "standard_deviation", "median"):
        _, low, high = getattr(sample, ask)("0 - sb")
        assert low <= getattr(exact, ask)("0 - sb") <= high


def test_the_spread_of_three_dice(cli):
    total = cli("odds", "3d6", "--json").json["rows"][0]["tallies"]["total"]
    assert (total["variance"], total["median"]) == ("35/4", 10)
    assert total["standard_deviation"] == pytest.approx(sqrt(8.75))
    assert total["percentiles"] == {"5": 6, "25": 8, "50": 10, "75": 13, "95": 15}
    assert "mean 10.50, standard deviation 2.96, median 10" in cli("odds", "3d6").out
    lines = csv.DictReader(io.StringIO(cli("odds", "3d6", "--csv").out))
    found = {(line["kind"], line["value"]): line["figure"] for line in lines}
    assert float(found["at_most", "10"]) == 0.5
    assert float(found["percentile", "95"]) == 15


@pytest.mark.parametrize("sides", [2, 4, 6, 20])
def test_the_bounds_on_an_endless_tally_hold_its_true_moments(sides):
    def at_most(value):  # Of one exploding die.
        bursts, rest = divmod(value, sides)
        return 1 - Fraction(sides - rest, sides ** (bursts + 1))

    chances = {v: at_most(v) ** 2 - at_most(v - 1) ** 2 for v in range(1, sides * 120)}
    mean = sum(value * chance for value, chance in chances.items())
    variance = sum((value - mean) ** 2 * chance for value, chance in chances.items())
    found = dicewright.notation(f"2d{sides}!!kh1").odds().statistics("total")
    assert found.mean.low <= mean <= found.mean.high
    assert found.standard_deviation.low**2 <= variance <= found.standard_deviation.high**2
    assert found.mean.number_text() == f"{float(mean):.2f}"
    assert found.standard_deviation.number_text() == f"{sqrt(variance):.2f}"


def test_a_bounded_mean_prints_plainly_and_is_not_exact_in_json(cli):
    assert "Total: mean 5.80," in cli("odds", "savage-worlds", "d6").out
    total = cli("odds", "savage-worlds", "d6", "--json").json["rows"][0]["tallies"]["total"]
    assert total.keys().isdisjoint({"mean", "variance", "standard_deviation"})
    assert 5.79 < Fraction(total["mean_at_least"]) < Fraction(total["mean_at_most"]) < 5.81


def test_what_a_condition_decides_is_exact_though_the_dice_explode():
    odds = dicewright.loads("""format = 1
    groups.a = { die = "d6", count = 1, explode = 6 }
    groups.b = { die = "d8", count = 1, explode = 8 }
    tallies.lead = "sum(a) - sum(b)"
    outcomes = { win = "lead > 0", draw = "lead == 0", loss = "true" }
    """).odds()
    for name in ("win", "draw", "loss"):
        assert odds.given(name).outcomes == {"win": 0, "draw": 0, "loss": 0} | {name: 1}
    assert odds.given("lead > 2 or lead < -3").bounds("lead > 2").at_most < 0.5
    with pytest.raises(dicewright.InexactError):
        odds.given("not win").chance("draw")


@pytest.mark.parametrize("name", ["win", "tie", "loss"])
def test_a_contest_that_is_given_its_outcome_is_certain_of_it(name):
    odds = dicewright.load("savage-worlds").odds("d8", versus="d6").given(name)
    assert odds.outcomes == {"win": 0, "tie": 0, "loss": 0} | {name: 1}
