"""Pools far larger than anyone throws: answered where that can be done, or else refused early."""

import csv
import gc
from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb, perm

import pytest

import dicewright
from dicewright import lab
from dicewright.exact.methods.walk.fold import Walk
from dicewright.exact.methods.walk.sieve import Sieve
from dicewright.lab.comparing.rows import odds_picture
from dicewright.results.exports import odds_csv
from dicewright.results.tables import odds_grids
from dicewright.results.too_big import Tallies
from dicewright.support.budget import (
    attempt,
    begin,
    budget,
    refund,
    spare_attempt,
    spend,
    steps_left,
)
from tests.core.brute_force import BruteForce
from tests.core.crosscheck import check_table, generated, only_algebra, only_enumeration

READ_ONLY_SO_FAR = [
    "distinct + 10 * count(>= 3)",
    "sum(drop_worst(2)) - highest",
    "sum(matched(2)) * sets(3)",
    "sum(unmatched(2)) + 20 * straight",
    "nth_lowest(2) + 5 * sum(best(without(2), 2))",
    "sum(cancel(pool, best(foe, 2))) + count(cancel_all(worst(pool, 1), foe), 1)",
    "min(3, count(4) - count(first(pool), 1)) + 10 * dice(unique(thrown(pool)))",
]
REROLLS = ["", 'rerolls.again = { dice = "pool", faces = "< 3", count = 1, pick = "highest" }']


@pytest.mark.parametrize("reroll", REROLLS)
@pytest.mark.parametrize("text", READ_ONLY_SO_FAR)
def test_inclusion_and_exclusion_equals_enumeration(text, reroll, monkeypatch):
    game = dicewright.loads(f'format = 1\ngroups.foe = "2d3"\ntallies.x = "{text}"\n{reroll}')
    with only_enumeration():
        expected = game.odds("6d4").distribution("x")
    used = []

    def sieved(walk, sizes):
        assert isinstance(walk._sieve, Sieve)
        used.append(sizes)
        return walk._sieve.count(sizes)

    monkeypatch.setattr(Walk, "count", sieved)
    monkeypatch.setattr("dicewright.exact.methods.walk.fold._MANY_DICE", 0)
    monkeypatch.setattr("dicewright.exact.methods.walk.sieve._SPARE", 0)
    with only_algebra():
        assert game.odds("6d4").distribution("x") == expected
    assert used


def test_a_thousand_dice_show_every_face_in_as_many_ways_as_there_are_surjections():
    onto = sum((-1) ** k * comb(6, k) * (6 - k) ** 1000 for k in range(7))
    with budget(0.5):
        odds = dicewright.load("peoples-die").odds(1000)
        assert odds.distribution("sb")[994] == Fraction(onto, 6**1000)
        assert odds.chance("miss") == Fraction(4, 6) ** 1000


def test_one_die_is_rerolled_among_hundreds():
    # A single success is re-rolled if there is one: 1 success is lost, and 0.6 is won back.
    rerolled = 1 - Fraction(6, 10) ** 400
    with budget(0.5):
        odds = dicewright.load("fates-edge").odds(400, position="desperate")
        assert odds.mean("successes") == 240 - rerolled * Fraction(4, 10)
        assert odds.chance("miss") == Fraction(1, 2) ** 400 * (1 + 400 * Fraction(4, 10))


def test_throws_that_nothing_later_can_tell_apart_are_merged():
    # 820 first throws lead to over 600,000 pairs of sorted throws, but to few results.
    tallies = 'tallies = { before = "first(sum)", top = "highest" }'
    game = dicewright.loads(f"format = 1\n{tallies}\nrerolls.all.when = 'sets(2) == 0'")
    with only_enumeration(), budget(0.3):
        joint = game.odds("2d40").joint("before", "top")
    # A first sum of 3 is no double, and is thrown again.
    assert joint[3, 40] == Fraction(2, 1600) * Fraction(79, 1600)


def test_unmatched_dice_are_never_more_than_the_faces():
    # All 19 match if the few that did not, each on a face of its own, then join the rest.
    ways = sum(Fraction(6 * comb(19, few) * perm(5, few), 6**few) for few in range(6))
    with budget(1):
        found = dicewright.load("outgunned").odds(19, reroll=True).distribution("group")
    assert found[19] == ways / 6**19


def test_a_sweep_lets_go_of_its_working_once_every_pool_is_answered():
    def walks():
        gc.collect()
        return sum(isinstance(one, Walk) for one in gc.get_objects())

    before, (first, last) = walks(), dicewright.load("one-roll").sweep([12, 13])
    first.mean("distinct")
    assert walks() == before + 1
    last.mean("distinct")
    assert walks() == before


@pytest.mark.parametrize("pools", [[200], range(1, 201)])
def test_a_figure_that_is_far_too_big_is_found_before_the_others_are_worked_out(pools):
    rows = dicewright.load("one-roll").sweep(pools)
    with budget() as work, pytest.raises(dicewright.TooBigError, match="'height' of 200d10"):
        odds_grids(rows, tallies=rows[0].tallies)
    assert work.spent < 500_000


@pytest.mark.parametrize("pools", ["200", "199..200"])
def test_a_tally_that_was_not_asked_for_is_left_out_if_it_is_too_big(pools, cli):
    text = cli("odds", "one-roll", pools)
    assert text.status == 0
    assert "Left out: Height\nThis is too big" in text.out
    assert "27.15" in text.out
    lines = list(csv.DictReader(cli("odds", "one-roll", pools, "--csv").out.splitlines()))
    kinds = {(line["kind"], line["name"]) for line in lines if line["pool"] == "200d10"}
    assert {kind for kind, name in kinds if name == "height"} == {"too_big"}
    assert ("mean", "width") in kinds


def test_a_comparison_leaves_out_a_tally_that_is_too_big_unless_it_is_a_measure(cli):
    result = lab.compare("one-roll", pools="199..200")
    assert [*result.values][-2:] == ["E[width]", "E[set_count]"]
    assert result.to_json()["notes"][0].startswith("Left out: Height.")
    assert "Left out: Height." in result.markdown()
    assert ",too_big,height," in result.csv(full=True)
    assert result._picture_title().endswith("too big to draw: Height")
    assert "Left out: Height." in cli("lab", "compare", "one-roll", "--pools", "200", "--csv").err
    with pytest.raises(dicewright.TooBigError, match="'height' of 200d10"):
        lab.compare("one-roll", pools=200, measures="width, height")


def test_a_rule_whose_every_tally_is_too_big_is_refused():
    rows = dicewright.loads('format = 1\ntallies = { a = "set_face", b = "set_face + 1" }')
    for listing in (odds_grids, odds_csv, odds_picture):
        with pytest.raises(dicewright.TooBigError, match="'a' of 1000d10"):
            listing([rows.odds("1000d10")])
    with pytest.raises(dicewright.TooBigError, match="'a' of 1000d10"):
        lab.compare(rows, pools="1000d10")


@pytest.mark.parametrize("seed", range(2000, 2040))
def test_a_walk_by_runs_equals_brute_force(seed, monkeypatch):
    monkeypatch.setattr("dicewright.exact.methods.walk.transitions._MANY_TRANSITIONS", 0)
    monkeypatch.setattr("dicewright.exact.methods.walk.runs._LONG", 2)
    monkeypatch.setattr("dicewright.exact.methods.walk.vectors.fits", lambda *_: False)
    rules = generated(seed)
    setup = dicewright.loads(rules.text).setup(rules.pool)
    with only_algebra():
        check_table(setup, BruteForce(rules), list(rules.tallies.values()))


def test_two_large_pools_that_cancel_are_summed_by_runs():
    with budget() as work:
        chance = dicewright.load("neon-city").odds(45, danger=45).chance("success")
    sixes = [comb(45, n) * 5 ** (45 - n) for n in range(46)]
    assert chance == Fraction(sum(w * sum(sixes[:n]) for n, w in enumerate(sixes)), 6**90)
    assert work.spent < 350_000


def test_work_that_is_only_begun_is_not_charged():
    def long():
        for _ in range(1_000):
            with attempt(5_000):
                spend(1_000, "Working")
        raise AssertionError

    with budget() as work:
        begin(long)
        begin(lambda: spend(7, "Working"))
    assert work.spent == 7


def test_failed_attempts_are_free_until_the_spare_steps_are_gone():
    done = []
    with budget(1) as work:
        for _ in range(10):
            with spare_attempt(60_000):
                spend(50_000, "Working")
                done.append(True)
                spend(20_000, "Working")
    assert (work.spent, len(done)) == (0, 3)


def test_a_walk_ends_once_no_face_that_is_left_can_score():
    with budget(0.1):
        boons = dicewright.load("neon-city").odds(60, danger=60).distribution("boons")
    assert boons[59] == Fraction(1, 6) ** 60 * Fraction(5, 6) ** 60


def test_tallies_that_use_up_their_shares_leave_enough_for_the_next():
    def work(name):
        spend({"cheap": 100_000, "just": steps_left()}.get(name, steps_left() + 1), "Working")
        return name

    with budget():
        tallies = Tallies(["just", *"abcde", "cheap"], optional=True)
        assert tallies.each(work) == {"just": "just", "cheap": "cheap"}
    assert list(tallies.refusals) == [*"abcde"]


@pytest.mark.parametrize("dice", [2, 40, 400])
def test_hits_that_are_thrown_again_to_wound(dice):
    rules = dicewright.loads("""format = 1
        die = "d6"
        rerolls.wound.faces = ">= 3"
        tallies.wounds = "count(cancel(thrown, first), >= 4)" """)
    with budget(0.5):
        found = rules.odds(dice).distribution("wounds")
    assert found == {n: Fraction(comb(dice, n) * 2 ** (dice - n), 3**dice) for n in range(dice + 1)}


def test_dropping_one_of_very_many_small_dice():
    with budget(2):
        found = dicewright.notation("700d6dl1").odds()
        lowest = sum(Fraction(faces, 6) ** 700 for faces in range(1, 7))
        assert found.mean("total") == Fraction(7, 2) * 700 - lowest
        assert found.distribution("total")[6 * 699] == Fraction(1 + 5 * 700, 6**700)


def test_a_tally_with_penalties_is_listed_exactly_for_the_largest_exploding_pool():
    rules = dicewright.loads(
        'format = 1\ndie = "d10"\npool.explode = 10\ntallies.net = "count(>= 8) - count(1)"'
    )
    assert rules.odds(1000).spread("net").distribution[-1000] == Fraction(1, 10**1000)


def test_algebra_gets_a_fair_try_where_enumeration_only_just_fits_the_budget():
    odds = dicewright.notation("128d4dl2dh2").odds()
    with budget() as work:
        chances = odds.distribution("total")
    assert work.spent < 1_000_000
    assert all(chance == chances[620 - total] for total, chance in chances.items())


def test_a_reroll_remembers_the_dice_that_choose_which_dice_are_read():
    rule = """format = 1
    groups = { a = "2d3", b = "d4" }
    rerolls.luck = { dice = "a", count = 1 }
    tallies = { low = "lowest", t = "sum(if highest > 2 then a else b)" }
    """
    expected = Counter()
    for one, other, new, b in product([1, 2, 3], [1, 2, 3], [1, 2, 3], [1, 2, 3, 4]):
        dice = max(one, other), new, b
        expected[min(dice), sum(dice[:2]) if max(dice) > 2 else b] += Fraction(1, 108)
    with only_enumeration():
        assert dicewright.loads(rule).odds().joint("low", "t") == expected


def test_a_question_is_refunded_no_more_than_half_of_its_own_budget():
    with budget(600), budget(1):
        spend(900_000, "Trying")
        refund(400_000)
        assert steps_left() == 500_000
        refund(400_000)
        assert steps_left() == 600_000
