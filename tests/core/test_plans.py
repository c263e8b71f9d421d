"""Questions that are cheap only with the right plan: against brute force, and at full size."""

import json
from collections import Counter
from fractions import Fraction
from functools import reduce
from itertools import pairwise, product
from math import comb, inf

import icepool
import pytest

import dicewright
from dicewright.exact.methods.symmetry import Patterns
from dicewright.exact.methods.two_ranks import TwoRanks
from dicewright.exact.plan import either, shared
from dicewright.exact.solver import Solver
from dicewright.support.budget import budget, too_big
from tests.core.brute_force import BruteForce
from tests.core.crosscheck import check_table
from tests.core.generated import SIGNS, Reroll, Rules, Text, call, constant, infix


class ManyGroups(Rules):
    """Small groups, which the methods below ask about."""

    def __init__(self, seed, dice):
        super().__init__(seed)
        self.groups, self.sorts, self.stages = [f"g{n}" for n in range(len(dice))], [], False
        self.lines = ["format = 1", f"dice.odd = {json.dumps(self.odd)}"]
        for group, written in zip(self.groups, map(self.pick, dice), strict=True):
            self.lines += [f"[groups.{group}]", f'die = "{written}"']
            self.lines += self._group(group, written, False)

    def reroll(self, dice, **keys):
        keys = {key: value for key, value in keys.items() if value} | {"dice": dice}
        self.rerolls.append(Reroll(**dict.fromkeys(Reroll._fields) | {"pick": "lowest"} | keys))
        self.lines += [f"[rerolls.r{len(self.rerolls)}]"]
        self.lines += [f"{key} = {json.dumps(value)}" for key, value in keys.items()]

    def reader(self):
        return self.pick(["sum", "sum", "highest", "lowest", "largest_set", "distinct"])

    def shared_value(self):
        read = self.reader()
        each = [call(read, self.group(group)) for group in self.groups]
        whole = call(self.pick(["highest", "lowest"]), self.group("all"))
        value = self.pick([call("max", *each), call("min", *each), added(each), whole])
        return added([infix(one, self.pick(list(SIGNS)), value) for one in each])

    def shared_dice(self):
        wild, *heroes = map(self.group, self.groups)
        read, kept = self.reader(), constant(self.pick([1, 2]))
        each = [call(read, call("best", together(hero, wild), kept)) for hero in heroes]
        each += [call("sum", wild)] * self.often(0.3)
        return self.pick([added(each), call("max", *each)])

    def rivals(self):
        each = [call(self.reader(), self.group(group)) for group in self.groups]

        def compared(word, holds):
            pairs = [self.random.sample(each, 2) for _ in range(self.pick([3, 4]))]
            parts = [infix(one, self.pick(list(SIGNS)), other) for one, other in pairs]
            text = f"({f' {word} '.join(parts)})"
            return Text(text, lambda table: holds(part.of(table) for part in parts))

        return added([compared("and", all), compared("or", any), compared("and", all)])

    def chain(self):
        each = [call("sum", self.group(group)) for group in self.groups]
        links = [infix(one, self.pick("++-"), other) for one, other in pairwise([*each, each[0]])]
        return call(self.pick(["max", "min"]), *links)

    def own_rerolls(self):
        for dice in map(self.group, self.groups[: self.pick([1, 2, 3])]):
            when = infix(call("sum", dice), "<", constant(3)) if self.often(0.5) else None
            self.reroll(dice, when=when, count=self.pick([None, 1]), keep_old=self.often(0.2))
        self.stages = True
        every = self.group("all", self.pick(["final", "final", "first", "thrown"]))
        return self.pick([call(self.reader(), every), call("count", every, self.fixed_faces())])

    def fresh_throw(self):
        if self.often(0.3):
            self.reroll(self.group("g0"), count=1, keep_old=self.often(0.5))
        for _ in range(self.pick([1, 2])):
            self.reroll(self.group("all"), when=self.condition(1) if self.often(0.8) else None)
        self.stages = True
        return self.number(2)

    def rank_by_rank(self):
        sides, sign = list(map(self.group, self.groups)), self.pick(list(SIGNS))
        rank, first = self.pick(["nth_highest", "nth_lowest"]), self.pick([1, 1, 2])
        pairs = [
            infix(call(rank, sides[0], place), sign, call(rank, sides[1], place))
            for place in map(constant, range(first, first + self.pick([2, 2, 3])))
        ]
        return infix(constant(self.pick([1, -2])), "*", added(pairs + pairs[:1] * self.often(0.2)))

    def matches(self):
        def dice(depth, stage="final"):
            every = self.group("g0", stage)
            if not depth:
                return every
            inner = dice(depth - 1, self.pick([stage] * 9 + ["first"] * self.stages))
            sets = call(self.pick(["matched", "unmatched"]), inner, constant(self.pick([2, 3])))
            picks = [call("most_repeated", inner), call("unique", inner), sets]
            left = call(self.pick(["cancel", "cancel_all"]), every, self.pick(picks))
            return self.pick([*picks, left, left, left])

        def reading():
            stage = self.pick(["final"] * 3 + ["first", "thrown"] * self.stages)
            read = self.pick(["largest_set", "distinct", "dice", "pairs", "sets"])
            return call(read, dice(self.pick([0, 0, 1, 2]), stage))

        for _ in range(self.pick([1, 2])):
            self.stages = False
            taken, self.stages = dice(self.pick([1, 1, 2])), True
            when = infix(reading(), "<", constant(3)) if self.often(0.3) else None
            self.reroll(taken, when=when, keep_old=self.often(0.1))
        return infix(infix(constant(10), "*", reading()), "+", reading())

    def fewer_kept(self):
        keep, dice = self.pick(["best", "worst"]), self.group("g0")
        sums = [call("sum", call(keep, dice, constant(self.random.randrange(6)))) for _ in "ab"]
        return infix(sums[0], "-", sums[1])

    def two_ranks(self):
        def rank():
            dice, place = self.group("g0"), constant(self.random.randrange(1, 5))
            if self.often(0.3):
                dice = call(self.pick(["best", "worst"]), dice, constant(self.pick([2, 3])))
            return call(self.pick(["nth_highest", "nth_lowest"]), dice, place)

        return infix(rank(), self.pick(["-", "*", "=="]), rank())


def added(parts):
    return reduce(lambda left, right: infix(left, "+", right), parts)


def together(one, other):
    return Text(f"{one} + {other}", lambda table: one.of(table) + other.of(table))


ONE, SOME = ["d2", "d3", "dF", "odd"], ["d3", "2d2", "d2+d3", "odd", "d3-2"]
SHAPES = {
    "shared_value": ([SOME, ONE, ONE, ONE], shared.SharedValue.name),
    "shared_dice": ([SOME, ONE, ONE, SOME], shared.SharedDice.name),
    "rivals": ([SOME, ONE, ONE, SOME], "independent dice solved apart"),
    "chain": ([SOME, ONE, ONE, ONE], "independent dice solved apart"),
    "own_rerolls": ([SOME, ONE, ["d2"]], "independent dice solved apart"),
    "fresh_throw": ([SOME, ["d2"]], "a re-roll of all the dice, as an independent throw"),
    "rank_by_rank": ([["3d3", "4d3", "2d3+d4", "3 odd"], ["2d4", "3d3", "4d2"]], None),
    "matches": ([["3d3", "3d4", "4d2"]], Patterns.name),
    "two_ranks": ([["4d4", "5d3", "3 odd", "4 odd", "2d6", "4dF"]], TwoRanks.name),
    "fewer_kept": ([["4d3", "2d3+d4"]], None),
}


def check(shape, seed):
    """The methods that were used."""
    rules = ManyGroups(seed, SHAPES[shape][0])
    tally = getattr(rules, shape)()
    text = "\n".join([*rules.lines, "[tallies]", f't = "{tally}"'])
    print(text)
    setup = dicewright.loads(text).setup()
    check_table(setup, BruteForce(rules), [tally])
    (solver := Solver([setup])).weights(0, [setup.expression("t")])
    return solver.methods


@pytest.mark.parametrize("shape", SHAPES)
def test_generated_rules_equal_brute_force(shape, monkeypatch):
    monkeypatch.setattr(either, "_TURNS", [inf])
    seeds = range(60 if shape == "matches" else 25)
    used = Counter(method for seed in seeds for method in check(shape, seed))
    assert (method := SHAPES[shape][1]) is None or used[method] > 5


def answer(dice, tally, more="", seconds=0.2):
    groups = "\n".join(f'g{n} = "{written}"' for n, written in enumerate(dice))
    text = f'format = 1\n[groups]\n{groups}\n[tallies]\nt = "{tally}"\n{more}'
    with budget(seconds):
        return dict(dicewright.loads(text).odds().distribution("t"))


def chances(die):
    return {value: Fraction(ways, die.denominator()) for value, ways in die.items() if ways}


def over(count, part, between=" + "):
    return between.join(part.replace("#", str(n)) for n in range(count))


@pytest.mark.parametrize("top", [f"max({over(8, 'sum(g#)', ', ')})", "highest"])
def test_how_many_of_eight_tie_for_first(top):
    ways = {n: comb(8, n) * sum(below ** (8 - n) for below in range(20)) for n in range(1, 9)}
    found = answer(["d20"] * 8, over(8, "(sum(g#) == top_roll)"), f'[terms]\ntop_roll = "{top}"')
    assert found == {ties: Fraction(weight, 20**8) for ties, weight in ways.items()}


def test_one_pool_against_three_rivals_one_at_a_time():
    """Pools are ranked by their highest die, and then by the next two."""
    rank = "100 * highest(g#) + 10 * nth_highest(g#, 2) + nth_highest(g#, 3)"
    terms = "[terms]\n" + over(4, f'r# = "{rank}"', "\n")
    place = (
        "if r0 >= r1 and r2 <= r0 and r0 > r3 then 0 else if r1 >= r2 and r1 >= r3 then 1 else 2"
    )
    found = answer(["3d6", "3d6", "3d6", "6d6"], f"{place} + (r2 >= r3)", terms, seconds=2)
    small, large = (
        icepool.d6.pool(size)
        .highest(3)
        .expand()
        .map(lambda c, b, a: 100 * a + 10 * b + c, star=True)
        for size in (3, 6)
    )
    first = sum(
        chance * small.probability("<=", value) ** 2 * large.probability("<", value)
        for value, chance in chances(small).items()
    )
    assert found[0] == first


def test_the_best_two_neighbours_in_a_row_of_eight_d20():
    def throws_within(most):
        by_last = dict.fromkeys(faces := range(1, 21), 1)
        for _ in range(7):
            by_last = {
                new: sum(by_last[old] for old in faces if old + new <= most) for new in faces
            }
        return Fraction(sum(by_last.values()), 20**8)

    found = answer(["d20"] * 8, f"max({', '.join(f'sum(g{n}) + sum(g{n + 1})' for n in range(7))})")
    assert found == {best: throws_within(best) - throws_within(best - 1) for best in range(2, 41)}


def test_six_heroes_who_share_a_wild_die():
    heroes = icepool.d12.map(
        lambda wild: 6 @ icepool.Pool([*[icepool.d12] * 2, wild]).highest(2).sum()
    )
    assert answer(["2d12"] * 6 + ["d12"], over(6, "sum(best(g# + g6, 2))")) == chances(heroes)


def test_six_scores_that_are_each_thrown_again_if_low():
    rerolls = over(6, '[rerolls.r#]\ndice = "g#"\nwhen = "sum(g#) < 8"', "\n")
    score = (3 @ icepool.d6).reroll(range(8), depth=1)
    assert answer(["3d6"] * 6, "sum", rerolls) == chances(6 @ score)


def test_six_scores_that_are_all_thrown_again_if_their_total_is_low():
    total = (6 @ icepool.d6.highest(4, 3)).reroll(range(70), depth=1)
    found = answer(["4d6"] * 6, over(6, "sum(best(g#, 3))"), '[rerolls.all]\nwhen = "t < 70"')
    assert found == chances(total)


def test_two_pools_compared_rank_by_rank():
    pool, ranks = icepool.d10.pool(6), over(6, "(nth_highest(g0, # + 1) >= nth_highest(g1, # + 1))")
    assert answer(["6d10"] * 2, ranks) == chances(pool.sort_pair(">=", pool).size())


def test_a_rank_as_the_difference_of_two_keeps():
    found = answer(["100d100"], "sum(best(30)) - sum(best(29))")
    assert found == answer(["100d100"], "nth_highest(30)")


def test_the_gap_between_the_highest_and_the_lowest_of_large_dice():
    ways = {gap: (300 - gap) * 6 * gap for gap in range(1, 300)} | {0: 300}
    found = answer(["3d300"], "highest - lowest")
    assert found == {gap: Fraction(weight, 300**3) for gap, weight in ways.items()}
    assert answer(["100d100"], "highest - lowest")[0] == Fraction(100, 100**100)


def test_two_ranks_over_a_range_of_pools_that_may_lack_them():
    rule = 'format = 1\ndie = "d6"\ntallies = { a = "nth_highest(2)", b = "nth_lowest(3)" }'
    for size, odds in enumerate(dicewright.loads(rule).sweep(range(1, 6)), 1):
        throws = map(sorted, product(range(1, 7), repeat=size))
        ways = Counter(([0, *one][-2], [*one, 0, 0][2]) for one in throws)
        assert odds.joint("a", "b") == {pair: Fraction(n, 6**size) for pair, n in ways.items()}


def test_keeping_the_largest_set_through_two_rerolls():
    rerolls = over(2, '[rerolls.r#]\ndice = "cancel_all(g0, most_repeated)"', "\n")
    assert answer(["5d6"], "largest_set", rerolls)[5] == Fraction(347_897, 7_558_272)
    with budget(0.6):
        odds = dicewright.loads(
            f'format = 1\ntallies.t = "largest_set"\n{rerolls}'.replace("g0", "pool")
        )
        assert min(odds.odds("19d6").distribution("t")) == 4


@pytest.mark.parametrize(
    ("dice", "tally"),
    [
        (["200d6"] * 2, over(2, "(nth_highest(g0, # + 1) > nth_highest(g1, # + 1))")),
        (
            ["2d20"] * 4,
            "(highest(g0 + g1) > highest(g2 + g3)) + (lowest(g0 + g1) > lowest(g2 + g3))",
        ),
        (["8d6"] * 3, over(3, f"abs(sum(g#) - ({over(3, 'sum(g#)')}) / 3)")),
    ],
)
def test_another_way_to_put_it_costs_no_answer(dice, tally, monkeypatch):
    found = answer(dice, tally, seconds=0.5)
    monkeypatch.setattr(either, "_TURNS", [])
    assert found == answer(dice, tally, seconds=0.5)


BANE = """format = 1
die = "d6"
pool.explode = 6
parameters.bane = 0
groups.bane = "d6"
rerolls.luck = { when = "sum < 3", dice = "bane", faces = "6" }
tallies.hits = "if sum(pool) >= 12 then dice(pool) else 0"
"""


def test_a_reroll_of_a_group_with_no_dice_costs_nothing():
    with budget(0.3):
        listed = dicewright.loads(BANE).odds(6).spread("hits")
    no_six = sum(sum(throw) >= 12 for throw in product(range(1, 6), repeat=6))
    assert listed.distribution[6] == Fraction(no_six, 6**6)


def test_explosions_that_are_slow_to_follow_are_listed_exactly_with_a_larger_tail(monkeypatch):
    whole = dicewright.loads(BANE).odds(3).spread("hits")
    monkeypatch.setattr("dicewright.exact.solver._SLOW_STEPS", 0)
    short = dicewright.loads(BANE).odds(3).spread("hits")
    assert 3 in short.distribution
    assert short.tail_from < whole.tail_from
    assert short.distribution.items() <= whole.distribution.items()
    assert sum(short.distribution.values()) + short.tail == 1


def test_a_depth_that_cannot_be_paid_for_is_not_begun():
    rule = """format = 1
    groups.a = { die = "d10", count = 10, compound = 10 }
    tallies.t = "max(sum(matched(a)), sum(drop_worst(a, 1)))"
    """
    with budget(1) as work, pytest.raises(dicewright.TooBigError, match="far enough"):
        dicewright.loads(rule).odds().spread("t")
    assert work.spent < work.steps / 2


def test_a_large_pool_skips_the_depths_that_nearly_every_throw_outruns(monkeypatch):
    rule = 'format = 1\ndie = "d6"\npool.explode = 6\ntallies.t = "pairs"'
    whole, followed = dicewright.loads(rule).odds(90).spread("t"), []
    at_depth = Solver._at_depth

    def watched(solver, pool, nodes, depth):
        followed.append(depth.extras)
        return at_depth(solver, pool, nodes, depth)

    monkeypatch.setattr(Solver, "_at_depth", watched)
    monkeypatch.setattr("dicewright.exact.solver._SLOW_STEPS", 0)
    short = dicewright.loads(rule).odds(90).spread("t")
    assert followed[:2] == [3, 36]  # On average, 90 dice add 18.
    assert len(short.distribution) > 15
    assert short.distribution.items() <= whole.distribution.items()


@pytest.mark.parametrize(
    ("tally", "depths"), [("sum(best(6)) + distinct", [3, 7]), ("count(6) >= 6", [3, 36, 7])]
)
def test_a_depth_that_settles_the_question_is_not_skipped_for_good(tally, depths, monkeypatch):
    rule = f'format = 1\ndie = "d6"\npool.explode = 6\ntallies.t = "{tally}"'
    whole, followed = dicewright.loads(rule).odds(90).distribution("t"), []
    at_depth = Solver._at_depth

    def watched(solver, pool, nodes, depth):
        followed.append(depth.extras)
        if depth.extras > 7:
            raise too_big("too long")
        return at_depth(solver, pool, nodes, depth)

    monkeypatch.setattr(Solver, "_at_depth", watched)
    monkeypatch.setattr("dicewright.exact.solver._SLOW_STEPS", 0)
    assert dicewright.loads(rule).odds(90).distribution("t") == whole
    assert followed == depths
