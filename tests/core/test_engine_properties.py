"""The engine, the roller and the sampler against brute force, over generated rules."""

import json
from fractions import Fraction

import pytest

import dicewright
from dicewright.exact.methods import polynomials, powers
from dicewright.exact.methods.enumeration import Enumeration
from dicewright.exact.methods.walk import packing, transitions, vectors
from dicewright.exact.weights import Weights
from dicewright.support.budget import budget
from tests.core import crosscheck
from tests.core.brute_force import BruteForce
from tests.core.generated import Reroll, Rules, call, chosen, constant
from tests.core.oracle import enumerate_throws, joint


def solved(seed, **kinds):
    rules = Rules(seed, **kinds)
    game = dicewright.loads(rules.text)
    print(rules.text, rules.pool, sep="\npool: ")
    return rules, game, game.odds(rules.pool)


@pytest.mark.parametrize("seed", range(240))
def test_the_engine_equals_brute_force_on_both_sides(seed):
    assert crosscheck.check(seed).startswith("right")


@pytest.mark.parametrize("seed", range(3000, 3060))
def test_enumeration_forgets_nothing_that_is_read_after_a_reroll(seed):
    rules, _, odds = solved(seed, steps=True)
    truth = BruteForce(rules)
    with crosscheck.only_enumeration():
        for tally in rules.tallies.values():
            crosscheck.check_table(odds.setup, truth, [tally])


@pytest.mark.parametrize("seed", range(3000, 3060))
def test_figures_that_share_their_rerolls_equal_brute_force(seed):
    rules, _, odds = solved(seed, steps=True)
    truth, setup, followed = BruteForce(rules), odds.setup, {}
    sizes = list(setup.kinds.values())
    for tally in rules.tallies.values():
        figure = Enumeration(list(setup.kinds), setup.rerolls, [setup.expression(tally)], followed)
        figure.share(sizes)
        rows, total, _ = figure.weights(sizes)
        assert {row: Fraction(ways, total) for row, ways in rows.items()} == truth.joint(tally)


def test_costly_figures_of_a_small_question_leave_steps_for_the_rest():
    game = dicewright.loads("""format = 1
        rerolls.a = { when = "largest_set <= 2", faces = "1..2", count = 2 }
        rerolls.b = { when = "straight <= 2", faces = "1..3", count = 2 }
        tallies.x = "sum"
    """)
    figures = ["sum", "largest_set", "straight", *(f"sum(best({n}))" for n in (1, 2, 3, 4))]
    odds = game.odds("5d12")
    with budget(1):
        means = [odds.mean(figure) for figure in figures]
    assert means == [game.odds("5d12").mean(figure) for figure in figures]


def test_a_guarded_division_is_read_beside_a_tally_with_more_values():
    tallies = 'a = "if count(1) != 0 then 6 / count(1) else 0"\nb = "sum"'
    game = dicewright.loads(f"format = 1\n[tallies]\n{tallies}")
    with crosscheck.only_algebra():
        found = game.odds("2d3").joint("a", "b")
    ways = {(3, 2): 1, (6, 3): 2, (6, 4): 2, (0, 4): 1, (0, 5): 2, (0, 6): 1}
    assert {key: 9 * chance for key, chance in found.items()} == ways


class Penetrating(Rules):
    explosions = ("explode_penetrate",)

    def __init__(self, seed):
        super().__init__(seed, steps=seed % 3 == 0, exploding=True)


@pytest.mark.parametrize("seed", range(24))
def test_penetrating_dice_equal_brute_force(seed):
    crosscheck.check(seed, Penetrating(seed))


class RankedAfterRerolls(Rules):
    """Re-rolls that take each die by its own face, and many ranks of ranks."""

    explosions = ("explode", "compound", "explode_penetrate")

    def _step(self, number):
        faces, dice = self.fixed_faces(), self.group(self.pick([*self.groups, "all"]))
        self.stages = False
        self.rerolls.append(Reroll(None, dice, faces, None, "lowest", False))
        return [f"[rerolls.r{number}]", f'faces = "{faces}"', f'dice = "{dice}"']

    def dice(self, depth):
        if not (depth > 0 and self.often(0.5)):
            return super().dice(depth)
        rank = self.pick(["best", "worst", "drop_best", "drop_worst"])
        return call(rank, self.dice(depth - self.often(0.6)), constant(self.pick([1, 1, 2])))


@pytest.mark.parametrize("seed", range(30))
def test_ranks_after_simple_rerolls_equal_brute_force(seed):
    crosscheck.check(seed, RankedAfterRerolls(seed, steps=seed % 3 > 0, exploding=seed % 5 > 0))


class LowDiceRerolled(Rules):
    """A few low dice are re-rolled, and dice that are left may compound."""

    explosions = ("compound",)

    def _step(self, number):
        faces, dice = chosen(self.pick(["1", "1", "< 3", "!= 2"])), self.group("all")
        step = {"count": self.pick([1, 2]), "keep_old": self.often(0.2)}
        step |= {"pick": self.pick(["lowest", "highest", "most-repeated"]), "faces": faces}
        self.stages = False
        self.rerolls.append(Reroll(when=None, dice=dice, **step))
        return [f"[rerolls.r{number}]", *(f"{k} = {json.dumps(v)}" for k, v in step.items())]


@pytest.mark.parametrize("seed", range(24))
def test_dice_that_compound_after_a_limited_reroll_equal_brute_force(seed):
    crosscheck.check(seed, LowDiceRerolled(seed, steps=True, exploding=True))


@pytest.mark.parametrize("seed", range(12))
def test_samples_of_penetrating_dice_agree_with_brute_force(seed):
    truth = BruteForce(rules := Penetrating(seed))
    counts = dicewright.loads(rules.text).sample(rules.pool, 4000, seed=seed).counts("a")
    wanted = {value: chance for (value,), chance in truth.joint(rules.tallies["a"]).items()}
    for value in counts.keys() | wanted.keys():
        assert abs(counts.get(value, 0) / 4000 - wanted.get(value, 0)) <= 0.04 + truth.unfinished


@pytest.mark.parametrize("seed", range(72))
def test_the_roller_equals_brute_force_on_both_sides(seed):
    rules = crosscheck.generated(seed) if seed < 60 else Penetrating(seed)
    truth, setup = BruteForce(rules), dicewright.loads(rules.text).setup(rules.pool)
    throws, unfinished = enumerate_throws(setup, 600)
    rolled, wanted = joint(setup, throws, "a", "b"), truth.joint(*rules.tallies.values())
    for values in rolled.keys() | wanted.keys():
        gap = wanted.get(values, 0) - rolled.get(values, 0)
        assert -truth.unfinished <= gap <= unfinished


@pytest.mark.parametrize("ring", ["Sparse", "Dense"])
@pytest.mark.parametrize("seed", range(1000, 1025))
def test_the_polynomials_for_large_pools(seed, ring, monkeypatch):
    monkeypatch.setattr(polynomials.Rings, "choose", lambda *_: getattr(polynomials, ring)())
    monkeypatch.setattr(powers, "_WORTH_CAPPING", 0)
    monkeypatch.setattr(powers, "_SHORT_BYTES", 0)
    monkeypatch.setattr(packing, "_PACKED_BYTES", 0)
    rules, _, odds = solved(seed)
    with crosscheck.only_algebra():
        crosscheck.check_table(odds.setup, BruteForce(rules), list(rules.tallies.values()))


@pytest.mark.parametrize("seed", range(30))
def test_a_sweep_equals_its_pools_one_by_one(seed):
    rules = Rules(seed, steps=seed % 2)
    game, pools = dicewright.loads(rules.text), ["2d3", "d4", "d4+d3", "3d3", "d2", "d4+d2"]
    for pool, odds in zip(pools, game.sweep(pools), strict=True):
        assert odds.joint("a", "b") == game.odds(pool).joint("a", "b")


@pytest.mark.parametrize("one_face", ["count(1)", "-2 * count(6)"])
@pytest.mark.parametrize("other", ["count(>= 4) + count(6)", "count(6) - count(2)", "sum"])
def test_pools_that_share_their_axes_equal_those_that_do_not(one_face, other):
    game = dicewright.loads(f'format = 1\ndie = "d6"\n[tallies]\na = "{one_face}"\nb = "{other}"')
    pools = [3, 1, 14, 9]
    for pool, odds in zip(pools, game.sweep(pools), strict=True):
        for asked in (("a", "b"), ("b", "a"), ("a * b",)):
            assert odds.joint(*asked) == game.odds(pool).joint(*asked)


@pytest.mark.parametrize("seed", range(2000, 2020))
def test_a_walk_too_large_to_keep_its_transitions(seed, monkeypatch):
    monkeypatch.setattr(transitions, "_KEPT_TRANSITIONS", 0)
    monkeypatch.setattr(transitions, "_BATCH", 3)
    monkeypatch.setattr(vectors, "fits", lambda *_: False)
    monkeypatch.setattr("dicewright.exact.methods.walk.fold.TABLE_BYTES", -1)
    rules, _, odds = solved(seed)
    with crosscheck.only_algebra():
        crosscheck.check_table(odds.setup, BruteForce(rules), list(rules.tallies.values()))


def test_a_table_that_does_not_add_up_is_an_error(monkeypatch):
    def lossy(self, sizes):
        return Weights({(1,): 5}, 6)

    monkeypatch.setattr("dicewright.exact.plan.one_throw.OneThrow.weights", lossy)
    with pytest.raises(dicewright.DicewrightError, match="add up"):
        dicewright.notation("d6").odds().chance("total > 1")


def check_sample(seed):
    rules, game, odds = solved(seed, steps=seed % 2, exploding=seed % 4 == 2)
    sample = game.sample(rules.pool, 4000, seed=seed)
    for name in "ab":
        for value in list(sample.counts(name))[:4]:
            chance, found = odds.bounds(f"{name} == {value}")[1], sample.counts(name)[value] / 4000
            assert chance > 0
            assert abs(found - chance) <= 5 * (chance * (1 - chance) / 4000) ** 0.5 + 0.001


@pytest.mark.parametrize("seed", range(40))
def test_samples_agree_with_exact_odds(seed):
    check_sample(seed)
