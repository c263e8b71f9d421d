"""Dice that are compared with another die, which one walk does in place of a case for each face."""

from fractions import Fraction
from itertools import product
from math import comb
from unittest.mock import patch

import icepool
import pytest

import dicewright
from dicewright.dice.sources import source_for
from dicewright.exact.methods.enumeration import Enumeration
from dicewright.exact.methods.walk import fold, sieve
from dicewright.exact.plan import comparing, conditioning, either
from dicewright.exact.plan.comparing import with_dice_compared
from dicewright.language.throwing.reading import Reader
from dicewright.language.throwing.throw import play
from dicewright.support.budget import budget
from tests.core.brute_force import BruteForce, TooManyThrowsError
from tests.core.crosscheck import check_table, only_algebra
from tests.core.generated import SIGNS, Rules, Text, call, constant


class Comparing(Rules):
    def faces(self, depth):
        sign, dice = self.pick(list(SIGNS)), self.dice(depth)
        place = [constant(self.pick([1, 2, 3]))] * self.often(0.3)
        rank = call("nth_" * len(place) + self.pick(["highest", "lowest"]), dice, *place)

        def of(table):
            known = rank.of(table)
            return lambda face: SIGNS[sign](face[0], known)

        return Text(f"{sign} {rank}", of)

    def dice(self, depth):
        if depth and self.often(0.3):
            return call(self.pick(["only", "without"]), super().dice(depth - 1), self.faces(0))
        return super().dice(depth)

    def reading(self, depth):
        if self.often(0.5):
            return call("count", self.dice(depth), self.faces(min(depth, 1)))
        return super().reading(depth)


def check(seed):
    """Whether any dice were compared. Half the rules explode, and a third have re-rolls."""
    exploding = seed % 2 == 1
    pools = ["2d3", "d2+d3", "d4+d3", "2d3+2"] + ["3d3", "2d4+d3"] * (not exploding)
    rules = Comparing(seed, steps=seed % 3 == 0, exploding=exploding, pools=pools)
    setup, found = dicewright.loads(rules.text).setup(rules.pool), []

    def watched(nodes, kinds):
        found.append(with_dice_compared(nodes, kinds))
        return found[-1]

    with (
        patch.object(comparing, "with_dice_compared", watched),
        patch.object(either, "_TURNS", []),
        patch.object(conditioning.Conditioned, "is_settled", lambda *_: seed % 8 == 1),
    ):
        try:
            with only_algebra(), budget(0.1):
                check_table(setup, BruteForce(rules), [rules.tallies["a"]])
        except (dicewright.TooBigError, TooManyThrowsError):
            return False
    return any(found)


def test_generated_rules_equal_brute_force():
    assert sum(map(check, range(60))) > 20


def odds(groups, tally):
    lines = ["format = 1", "[groups]", *groups, "[tallies]", f't = "{tally}"']
    return dicewright.loads("\n".join(lines)).odds()


def test_two_sides_that_cancel_and_then_count_the_dice_above_the_other_sides_best():
    class Victories(icepool.MultisetEvaluator):
        def initial_state(self, order, *_):
            if order > 0:
                raise icepool.UnsupportedOrder
            return 0, False

        def next_state(self, state, order, face, ours, theirs):
            net, stopped = state
            stopped = stopped or net * (ours - theirs) < 0
            return net if stopped else net + ours - theirs, stopped

        def final_outcome(self, state, *_):
            return state[0]

    ours, theirs = "cancel(a, b)", "cancel(b, a)"
    tally = f"count({ours}, > highest({theirs})) - count({theirs}, > highest({ours}))"
    with budget(1):
        found = odds(['a = "9d10"', 'b = "8d10"'], tally).distribution("t")
    die = Victories().evaluate(icepool.d10.pool(9), icepool.d10.pool(8))
    assert found == {net: Fraction(ways, die.denominator()) for net, ways in die.items()}


@pytest.mark.parametrize("sign", ["==", "<=", ">"])
@pytest.mark.parametrize("rank", ["nth_highest(2)", "nth_lowest(2)"])
def test_a_large_pool_by_inclusion_and_exclusion(rank, sign, monkeypatch):
    by_cases = dict(odds(['a = "24d4"'], f"count({sign} {rank})").distribution("t"))
    monkeypatch.setattr(either, "_TURNS", [])
    monkeypatch.setattr(fold, "_STEPS_TO_SIEVE", 0)
    watched = patch.object(sieve.Sieve, "count", autospec=True, side_effect=sieve.Sieve.count)
    with only_algebra(), watched as sieved:
        assert odds(['a = "24d4"'], f"count({sign} {rank})").distribution("t") == by_cases
    assert sieved.called


def test_a_sieve_that_a_short_turn_cut_off_is_tried_again():
    with budget(1):
        found = odds(['a = "1000d6"'], "count(== highest)").distribution("t")
    assert found[1] == Fraction(sum(1000 * below**999 for below in range(6)), 6**1000)


def test_explosions_that_cannot_change_the_die_leave_the_answer_exact():
    groups = ['a = { die = "d6", count = 40, explode = 6 }']
    # Each die ends on one of 1 to 5. With no 6, a 5 is the highest and so is not below it.
    some_5 = 1 - Fraction(4, 5) ** 40
    some_6 = 1 - Fraction(5, 6) ** 40
    assert odds(groups, "highest(only(< highest))").chance("t == 5") == some_5 * some_6


def test_the_lowest_of_many_dice_that_add_to_themselves_is_all_but_settled():
    groups = ['a = { die = "d8", count = 120, compound = 8 }']
    low, high = odds(groups, "count(== lowest)").bounds("t >= 10")
    # So many dice show the lowest face, and each of the others is above it.
    ways = sum(
        comb(120, n) * (8 - face) ** (120 - n) for face in range(1, 8) for n in range(10, 121)
    )
    assert (low, high) == pytest.approx([ways / 8**120] * 2, abs=1e-14)


def test_an_ordinary_pool_beside_one_that_adds_to_itself_stays_exact(monkeypatch):
    monkeypatch.setattr(either, "_TURNS", [])
    monkeypatch.setattr(conditioning.Conditioned, "is_settled", lambda *_: False)
    groups = ['a = "2d4"', 'b = { die = "d4", count = 2, compound = 4 }']
    # A 4 that compounds ends above every face of a.
    throws = list(product(range(1, 5), range(1, 5), (1, 2, 3, 5), (1, 2, 3, 5)))
    level = [throw[:2].count(max(throw)) for throw in throws]
    expected = {count: Fraction(level.count(count), len(throws)) for count in range(3)}
    assert odds(groups, "count(a, == highest)").distribution("t") == expected


@pytest.mark.parametrize(
    "tally",
    ["sum(best(a, highest))", "count(3..highest)", "count(1, highest)", "count(> highest - 2)"],
)
def test_any_other_use_of_the_die_is_left_to_its_cases(tally):
    setup = odds(['a = "4d6"'], tally).setup
    assert with_dice_compared([setup.expression("t")], list(setup.kinds)) is None


def test_enumeration_and_the_roller_read_the_view_as_they_read_the_rule():
    setup = odds(['a = "4d4"', 'b = "d4"'], "sum(only(a, >= lowest(only(b, 2..3))))").setup
    [compared] = with_dice_compared([written := setup.expression("t")], list(setup.kinds))
    listed = Enumeration(list(setup.kinds), [], [compared, written]).weights([4, 1])
    assert len(listed.rows) > 10
    assert all(one == other for one, other in listed.rows)
    for seed in range(40):
        reader = Reader(setup, play(setup, source_for(None, seed)))
        assert reader.value(compared) == reader.value(written)
