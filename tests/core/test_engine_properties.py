"""The fast methods and the sampler against plain enumeration through the roller."""

from fractions import Fraction

import pytest

import dicewright
from dicewright.exact import layout, rings, sums
from tests.core.generated import Rules
from tests.core.oracle import enumerate_throws, joint

# Explosions are cut off early, where enumeration can reach, so that a wrong bound would show.
SHALLOW = Fraction(1, 3)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """These test the answers, so a busy machine must not turn one into a refusal."""
    monkeypatch.setattr("dicewright.support.budget.SECONDS", 300)


def solved(seed, **kinds):
    rules = Rules(seed, **kinds)
    game = dicewright.loads(rules.text)
    print(rules.text, rules.pool, sep="\npool: ")
    return rules, game, game.odds(rules.pool)


def check_finite(seed, steps):
    rules, _, odds = solved(seed, steps=steps)
    throws, unfinished = enumerate_throws(odds.setup, 1500 if steps else 20_000)
    for names in ("a", "b", "ab", [rules.condition(1)], ["a >= 2", "min(b, 1)"]):
        found, truth = odds.joint(*names), joint(odds.setup, throws, *names)
        assert sum(found.values()) == 1
        if unfinished:
            assert all(found[values] >= chance for values, chance in truth.items())
        else:
            assert found == truth


@pytest.mark.parametrize("seed", range(120))
def test_one_throw(seed):
    check_finite(seed, steps=False)


@pytest.mark.parametrize("seed", range(80))
def test_rerolls(seed):
    check_finite(seed, steps=True)


@pytest.mark.parametrize("ring", ["Sparse", "Dense"])
@pytest.mark.parametrize("seed", range(1000, 1025))
def test_the_polynomials_for_large_pools(seed, ring, monkeypatch):
    for method in ("sums", "best"):
        monkeypatch.setattr(
            f"dicewright.exact.{method}.ring_for", lambda *_: getattr(rings, ring)()
        )
    monkeypatch.setattr(sums, "_WORTH_CAPPING", 0)
    monkeypatch.setattr(layout, "_PACKED_BYTES", 0)
    check_finite(seed, steps=False)


@pytest.mark.parametrize("seed", range(30))
def test_a_sweep_equals_its_pools_one_by_one(seed):
    rules = Rules(seed, steps=seed % 2)
    game, pools = dicewright.loads(rules.text), ["2d3", "d4", "d4+d3", "3d3", "d2", "d4+d2"]
    for pool, odds in zip(pools, game.sweep(pools), strict=True):
        assert odds.joint("a", "b") == game.odds(pool).joint("a", "b")


def check_endless(seed):
    rules, _, odds = solved(seed, steps=seed % 4 == 0, exploding=True)
    throws, unfinished = enumerate_throws(odds.setup, 800)
    for condition in ("a >= 4", "b == 2", rules.condition(1)):
        print(condition)
        seen = joint(odds.setup, throws, condition).get((1,), 0)
        low, high = odds.bounds(condition)
        assert high - low <= SHALLOW + Fraction(1, 10**14)
        assert seen <= high and low <= seen + unfinished
    listed = odds.spread("a").distribution
    for (value,), seen in joint(odds.setup, throws, "a").items():
        assert value not in listed or seen <= listed[value] <= seen + unfinished


@pytest.mark.parametrize("seed", range(40))
def test_explosions(seed, monkeypatch):
    monkeypatch.setattr("dicewright.exact.solver.NEGLIGIBLE", SHALLOW)
    monkeypatch.setattr("dicewright.results.distribution.LISTED_TO", SHALLOW)
    check_endless(seed)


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
