"""Explosions have no hidden depth: answers are exact, or say that they are bounds."""

from fractions import Fraction
from math import isqrt

import icepool
import pytest

import dicewright
from dicewright import DicewrightError, InexactError, notation
from dicewright.exact.methods.keep import Keep
from dicewright.support.budget import budget


def chance(die):
    return Fraction(die.quantity(True), die.denominator())


@pytest.mark.parametrize("bang", ["!", "!!"])
@pytest.mark.parametrize("sixes", [7, 50])
def test_a_far_threshold_is_exact(bang, sixes):
    assert notation(f"d6{bang}").odds().chance(f"total > {6 * sixes}") == Fraction(1, 6**sixes)


@pytest.mark.parametrize(
    ("text", "target", "die"),
    [
        ("3d6!", 43, 3 @ icepool.d6.explode(depth=8)),
        ("5d10!>=9", 60, 5 @ icepool.d10.explode([9, 10], depth=7)),
        ("d4!+d8!!-2", 25, icepool.d4.explode(depth=8) + icepool.d8.explode(depth=8) - 2),
        ("4d6!!kh2", 30, icepool.d6.explode(depth=6).highest(4, 2)),
        ("3d6!!kl1", 14, icepool.d6.explode(depth=6).lowest(3, 1)),
        ("(3d6!!)>=8", 2, 3 @ (icepool.d6.explode(depth=3) >= 8)),
    ],
    ids=str,
)
def test_a_comparison_equals_icepool_at_ample_depth(text, target, die):
    assert notation(text).odds().chance(f"total >= {target}") == chance(die >= target)


def test_adding_a_die_differs_from_adding_to_it():
    assert notation("d6!kh1").odds().distribution("total") == dict.fromkeys(
        range(1, 7), Fraction(1, 6)
    )
    assert notation("d6!!kh1").odds().chance("total >= 7") == Fraction(1, 6)
    assert notation("2d6!").roll(faces=[6, 2, 6, 1]).final == (6, 2, 6, 1)
    assert notation("2d6!!").roll(faces=[6, 2, 6, 1]).final == (13, 2)


def test_two_exploding_faces_are_still_exact():
    # No 10 at all: each chain of 9s ends on one of 8 faces, out of the 9 that are not a 9.
    assert notation("3d10!>=9kh1").odds().chance("total < 10") == Fraction(8, 9) ** 3


def test_counting_successes_with_ten_again():
    odds = notation("(5d10!)>=8").odds()
    assert odds.chance("total == 0") == Fraction(7, 10) ** 5
    assert odds.mean("total") == Fraction(5, 3)


def test_an_endless_tally_is_listed_with_its_exact_tail(cli):
    total = cli("odds", "d6!", "--json").json["rows"][0]["tallies"]["total"]
    assert (total["mean"], total["distribution"]["7"]) == ("21/5", "1/36")
    assert sum(map(Fraction, total["distribution"].values())) + Fraction(total["tail"]) == 1
    odds = notation("d6!").odds()
    assert odds.chance(f"total >= {total['tail_from']}") == Fraction(total["tail"])
    assert odds.at_least("total")[13] == Fraction(1, 36)


def test_a_tail_can_run_downwards():
    spread = (odds := notation("10-d6!").odds()).spread("total")
    assert spread.tail == odds.chance(f"total <= {spread.tail_to}") > 0
    assert spread.distribution[3] == Fraction(1, 36)


def test_a_mean_that_is_not_exact_is_a_bound(cli):
    total = cli("odds", "savage-worlds", "d6", "--json").json["rows"][0]["tallies"]["total"]
    assert "mean" not in total
    # The sum of P(total >= n) for two exploding d6s is 2 * 21/5 - 91/35.
    assert 0 <= Fraction(29, 5) - Fraction(total["mean_at_least"]) < Fraction(1, 10**4)
    with pytest.raises(InexactError, match="mean_at_least"):
        dicewright.load("savage-worlds").odds("d6").mean("total")


def test_an_infinite_sum_gets_bounds(cli):
    odds = notation("d6!-d6!").odds()
    low, high = odds.bounds("total == 0")
    assert low < Fraction(1, 7) < high < low + Fraction(1, 10**11)
    for ask in (lambda: odds.chance("total == 0"), lambda: odds.distribution("total")):
        with pytest.raises(InexactError):
            ask()
    row = cli("odds", "d6!-d6!", "--where", "total == 0", "--json").json["rows"][0]
    assert row["where"] == {}
    assert Fraction(row["bounds"]["where"]["total == 0"]["at_least"]) == low
    assert "14.3%*" in (shown := cli("odds", "d6!-d6!", "--where", "total == 0").out)
    assert "not exact" in shown


@pytest.mark.parametrize("text", ["d1!", "d6!>=1", "d6!!>0", "d2r1!"])
def test_a_die_that_always_explodes_is_refused(text):
    with pytest.raises(DicewrightError, match="always explodes"):
        notation(text)


def penetrating(sides, depth):
    return icepool.d(sides).explode(depth=depth).map(lambda total: total - total // sides)


@pytest.mark.parametrize(
    ("text", "target", "die"),
    [
        ("5d6!!pkh2", 20, lambda: penetrating(6, 4).highest(5, 2)),
        ("12d6!!pkh4", 24, lambda: penetrating(6, 5).highest(12, 4)),
        ("2d4!!p1", 7, lambda: 2 @ icepool.Die([2, 3, 4])),
        ("5d4!!pkl2", 8, lambda: penetrating(4, 3).lowest(5, 2)),
        ("24d4!!p", 30, lambda: 24 @ penetrating(4, 3)),
    ],
)
def test_dice_that_compound_and_penetrate(text, target, die):
    with budget(1):
        found = notation(text).odds().chance(f"total >= {target}")
    assert found == chance(die() >= target)


@pytest.mark.parametrize(("dice", "dropped"), [(5, 1), (7, 3), (14, 1)])
def test_dropping_the_best_compounding_dice(dice, dropped):
    whole = (icepool.d4.explode(depth=9).lowest(dice, dice - dropped)).clip(None, 35)
    listed = notation(f"{dice}d4!!dh{dropped}").odds().spread("total").distribution
    assert len(listed) > 20
    assert all(listed[total] == whole.probability(total) for total in listed if total < 35)


def test_dropping_the_best_of_many_compounding_dice_is_answered():
    assert notation("30d6!!dh1").odds().spread("total").tail < Fraction(1, 10**5)


# Only with its face named does each die stay a total of its own.
@pytest.mark.parametrize("die", ["d4!p", "d4!p4"])
def test_a_sum_less_its_lowest_term_does_not_link_the_terms(die):
    with budget(1):
        low, high = notation(f"({die},{die},{die},{die})kh3").odds().bounds("total >= 11")
    assert low <= chance(penetrating(4, 4).highest(4, 3) >= 11) <= high < low + Fraction(1, 10**9)


def test_the_best_of_several_penetrating_totals():
    totals = icepool.Pool([penetrating(6, 5) + more for more in (0, 0, 0, 0, 2, -1)])
    with budget(1):
        odds = notation("(d6!p,d6!p,d6!p,d6!!p,d6!p+2,d6!!p-1)kh3").odds()
        assert odds.chance("total >= 22") == chance(totals.highest(3).sum() >= 22)


@pytest.mark.parametrize(("dice", "sides", "kept"), [(3, 20, 1), (6, 10, 3), (4, 6, 3)])
def test_the_best_of_some_penetrating_dice(dice, sides, kept):
    """Added dice that explode fill every kept place, so a longer chain changes nothing."""

    def added(more):
        def after(face):
            return added(more - 1).map(lambda rest: (face - 1, *rest), star=False)

        die = icepool.d(sides)
        return die.map(lambda face: after(face) if face == sides and more else (face - 1,))

    def best(*hands):
        return tuple(sorted(face for hand in hands for face in hand)[-kept:])

    top = added(kept).map(lambda rest: best((sides,), rest), star=False)
    chain = icepool.d(sides).map(lambda face: top if face == sides else (face,))
    wanted = icepool.reduce(best, [chain] * dice).map(sum, star=False)
    with budget(1):
        found = notation(f"{dice}d{sides}!pkh{kept}").odds().distribution("total")
    assert found == {total: wanted.probability(total) for total in wanted}


@pytest.mark.parametrize(
    ("nested", "direct"),
    [
        ("highest(drop_best(1))", "nth_highest(2)"),
        ("sum(best(drop_best(1), 2))", "nth_highest(2) + nth_highest(3)"),
        ("sum(best(drop_worst(1), 2))", "sum(best(2))"),
        ("sum(best(best(3), 2))", "sum(best(2))"),
    ],
)
def test_a_rank_of_a_rank_of_penetrating_dice_is_exact(nested, direct):
    tallies = f'tallies = {{ a = "{nested}", b = "{direct}" }}'
    game = dicewright.loads(f"format = 1\npool.explode_penetrate = 6\n{tallies}")
    assert game.odds("3d6").distribution("a") == game.odds("3d6").distribution("b")


def test_successes_less_failures_are_listed_exactly_when_a_die_is_dropped():
    # The worst is to keep three 1s, which no throw with an explosion does.
    listed = notation("4d6!pdl1>=4f<=1").odds().spread("total").distribution
    only_ones = Fraction(1, 6**4)
    one_explodes = 4 * Fraction(1, 6**4) * Fraction(2, 6)  # It adds a 0 or a 1.
    assert listed[-3] == only_ones
    assert listed[-2] == 4 * 2 * only_ones + one_explodes


def ones_again(sides, trigger, tally):
    more = f'pool.{trigger} = "top"\nrerolls.ones.faces = "1"\ntallies.total = "{tally}"'
    return dicewright.loads(f'format = 1\ndie = "d{sides}"\n{more}')


@pytest.mark.parametrize(("dice", "kept"), [(7, 4), (10, 5)])
def test_roll_and_keep_with_ones_rerolled_before_the_tens_compound(dice, kept):
    chain = icepool.d10.explode(depth=6)
    wanted = chain.map(lambda total: chain if total == 1 else total).highest(dice, kept)
    with budget(1):
        listed = ones_again(10, "compound", f"sum(best({kept}))").odds(dice).spread("total")
    assert all(listed.distribution[n] == wanted.probability(n) for n in range(kept, 70))


def test_roll_and_keep_with_the_lowest_failure_rerolled():
    """Of eight dice the lowest is not among the best four, so a re-roll only adds a die."""
    game = dicewright.loads("""format = 1
        pool.compound = 10
        rerolls.low = { faces = "1..5", count = 1 }
        tallies.total = "sum(best(4))"
    """)
    chain = icepool.d10.explode(depth=4)
    high = chain.reroll(range(1, 6), depth="inf")
    with budget(2):
        odds = game.odds("8d10")
        found = odds.chance("total >= 40")
    nine, eight_high = chain.pool(9), high.pool(8)
    with_one_more = icepool.Pool([high] * 8 + [chain])
    ways = [chance(pool.highest(4).sum() >= 40) for pool in (nine, eight_high, with_one_more)]
    assert found == ways[0] + Fraction(1, 2**8) * (ways[1] - ways[2])
    with budget(3):
        assert odds.spread("total").tail < 1e-4


@pytest.mark.parametrize(
    ("trigger", "added"), [("explode", 21), ("compound", 21), ("explode_penetrate", 15)]
)
def test_the_mean_of_an_endless_sum_is_exact_after_a_reroll(trigger, added):
    # A die then averages 47/12, and is a 6 on 7 throws in 36. Five faces end its explosion.
    each = Fraction(47, 12) + Fraction(7, 36) * Fraction(added, 5)
    assert ones_again(6, trigger, "sum").odds(3).mean("total") == 3 * each


SUM_AFTER_ONES = 'pool.explode = "top"\nrerolls.ones.faces = "1"\ntallies.total = "sum"'
D6_AFTER_ONES = Fraction(71, 15)


def test_a_mixed_pool_has_an_exact_mean_after_a_reroll():
    odds = dicewright.loads(f"format = 1\n{SUM_AFTER_ONES}").odds("2d6+d4")
    d4 = Fraction(23, 8) + Fraction(5, 16) * Fraction(10, 3)
    assert odds.mean("total") == 2 * D6_AFTER_ONES + d4


def test_a_step_that_throws_such_a_sum_has_an_exact_mean():
    text = f"""format = 1
        tallies.t = "total(a)"
        steps = [{{ throw.a = {{ rule = "ones", pool = "3d6" }} }}]
        [rules.ones]
        {SUM_AFTER_ONES}"""
    assert dicewright.loads(text).odds().mean("t") == 3 * D6_AFTER_ONES


def test_penetrating_dice_are_kept_exactly_after_the_lowest_is_rerolled():
    # It is 0 if the kept die or the new one is a 6, whose explosion ends on a 1.
    lowest = notation("2d6rol1!pkl1").odds().distribution("total")
    chain = Fraction(1, 5)  # A run of 6s ends on each other face alike.
    kept_six, new_six = Fraction(11, 36), Fraction(1, 6)
    assert lowest[0] == 1 - (1 - kept_six * chain) * (1 - new_six * chain)


def test_deeply_nested_keeps_of_exploding_dice_are_planned_at_once():
    view = "best(" * 28 + "matched(pool)" + ", 3)" * 28
    game = dicewright.loads(f'format = 1\npool.explode = 4\ntallies.x = "sum({view})"')
    assert game.odds("1d4").bounds("x == 0").at_least == Fraction(15, 16)


@pytest.mark.parametrize(
    ("text", "dialect"), [("6d10r1x10kh3", "foundry"), ("6d10ro1e10kh3", "avrae")]
)
def test_dice_that_are_rerolled_then_explode_and_are_kept(text, dialect):
    with budget(1):
        found = notation(text, dialect=dialect).odds().distribution("total")
    assert found == ones_again(10, "explode", "sum(best(3))").odds(6).distribution("total")


def test_dice_that_penetrate_on_two_faces_do_so_on_either_in_any_order():
    dice = notation("d4!p3!p4")
    assert dice.roll(faces=[4, 3, 4, 1]).tallies["total"] == 4 + 2 + 3 + 0
    assert dice.odds().mean("total") == 4  # 2.5, and then 1.5 for the one die added on average


@pytest.mark.parametrize(
    ("group", "message"),
    [
        ('die = "d6"\nexplode = 5', "can explode no other way"),
        ('die = "d6"\npenetrate = 5', "can explode no other way"),
        ('die = "boost"', "has symbols"),
    ],
)
def test_a_die_that_cannot_penetrate_is_an_error(group, message):
    text = f"""format = 1
        dice = {{ boost = "- S 2 6" }}
        tallies = {{ total = "sum" }}
        [groups.one]
        explode_penetrate = 6
        {group}"""
    with pytest.raises(DicewrightError, match=message):
        dicewright.loads(text).roll(seed=1)


@pytest.mark.parametrize("costs", [(1, 2, 3), (2, 1, 3)], ids=["by sums", "by products"])
def test_both_ways_to_keep_uneven_dice_equal_icepool(costs, monkeypatch):
    monkeypatch.setattr(Keep, "_costs", lambda *_: costs)
    exploding, uneven = icepool.d6.explode(depth=5), icepool.d8.reroll([1, 2], depth=1)
    for text, die in [
        ("7d6!!kh4", exploding.highest(7, 4)),
        ("7d6!!kl3", exploding.lowest(7, 3)),
        ("9d8ro1ro2kh5", uneven.highest(9, 5)),
        ("9d8ro1ro2kl4", uneven.lowest(9, 4)),
    ]:
        for target in (5, 14, 29):
            assert notation(text).odds().chance(f"total >= {target}") == chance(die >= target)


def test_a_table_of_a_capped_explosion_has_close_bounds_on_its_mean():
    die = {n: Fraction(1, 6 ** (n // 6 + 1)) for n in range(100) if n % 6}
    mean = sum(isqrt(n) * p for n, p in die.items()) + 10 * (1 - sum(die.values()))
    low, high, *_ = notation("floor(sqrt(min(d6!, 100)))").odds().statistics("total").mean
    assert low <= mean <= high < low + Fraction(1, 10**5)


def test_a_gap_in_a_table_is_not_hidden_by_cells_that_agree_around_it():
    cells = "\n".join(f"{n} = 1" for n in range(1, 81) if n != 77)
    game = dicewright.loads(f"""format = 1
        groups.a = {{ die = "d6", compound = 6 }}
        tallies.x = "one(min(sum(a), 80))"
        [tables.one]
        {cells}""")
    with pytest.raises(DicewrightError, match="no entry"):
        game.odds().chance("x == 1")


def test_a_short_list_with_no_end_either_way_leaves_out_no_chance():
    lines = notation("d100!>=96 - d100!>=96").odds().value_lines("total", short=True)
    assert (lines[0].low, lines[-1].high) == (None, None)
    assert sum(line.chance.low for line in lines) > 1 - Fraction(1, 10**6)
