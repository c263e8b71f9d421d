"""A thrown number that later steps only test is not held."""

from fractions import Fraction
from random import Random

import pytest

from dicewright import DicewrightError
from dicewright.support.budget import budget
from tests.procedures.conftest import by_rolling, rule

# The last of each needs a number whole.
TESTS = [*["a >= 2", "b < 3", "a > b", "max(a, b) == 3", "a - b + n > 0"] * 3, "6 / a > b"]
AMOUNTS = [*["2 * (a >= 3)", "max(0, a - b)", "a - b + n", "min(b, 2)", "a / 2"] * 3, "b"]
THROWS = [
    'throw = { a = "d3+0", b = "d2+1" }',
    'throw = { b = "d2+1", c = "d2", a = "d2+0" }',
    'throw.a = "d2+0"',
    'throw.c = "d3+0", set = { a = "c", b = "4 - c" }',
    'throw.c = "d2+0", set = { a = "b", b = "a + c" }',
    "set.a = 3",
]


def generated(seed):
    pick = Random(seed).choice

    def when():
        return pick(["", f'when = "{pick(TESTS)}", ', f'when = "n > 0 and {pick(TESTS)}", '])

    def adding():
        return f'{{ {when()}set.n = "n + {pick(AMOUNTS)}" }}'

    steps = [
        f"{{ {pick(THROWS[:2])} }}",
        adding(),
        f"{{ {when()}{pick(THROWS + THROWS[:1] * 5)} }}",
        adding(),
    ]
    return f"""
        state = {{ n = 0{pick(["", "", ", a = 1", ", a = 1, b = 2"])} }}
        tallies.x = "{pick(["n", "n", "n + a"])}"
        repeat.times = {pick([1, 1, 1, 1, 2])}
        steps = [{", ".join(steps)}]
    """


@pytest.mark.parametrize("seed", range(60))
def test_the_odds_are_those_of_every_roll(seed):
    game = rule(generated(seed))
    assert dict(game.odds().joint("x")) == by_rolling(game)


def test_a_test_of_a_number_that_was_never_thrown_is_a_fault():
    game = rule("""
        tallies.x = "x"
        steps = [
            { throw.coin = "d2" },
            { when = "coin == 1", throw.attack = "d6+1" },
            { set.x = "attack >= 4" },
        ]
    """)
    with pytest.raises(DicewrightError, match="'attack' can be read before it is set"):
        game.odds().mean("x")


def test_an_exploding_attack_that_a_later_step_tests_twice():
    game = rule("""
        state = { harm = 0, rounds = 0 }
        tallies.rounds = "rounds"
        repeat.until = "harm >= 20"
        steps = [
            { throw.attack = "d12! + d10!", set.rounds = "rounds + 1" },
            { when = "attack >= 10", throw.x = "d6", set.harm = "harm + x + 2 * (attack >= 15)" },
        ]
    """)
    d12, d10 = (
        {n: Fraction(1, sides ** (n // sides + 1)) for n in range(15) if n % sides}
        for sides in (12, 10)
    )
    hit, more = (
        1 - sum(d12[a] * d10[b] for a in d12 for b in d10 if a + b < least) for least in (10, 15)
    )
    rounds = [0] * 28
    for harm in reversed(range(20)):
        after = ((hit - more) * rounds[harm + x] + more * rounds[harm + x + 2] for x in range(1, 7))
        rounds[harm] = (1 + sum(after) / 6) / hit
    with budget(0.1):
        assert game.odds().mean("rounds") == rounds[0]


@pytest.mark.parametrize("start", ["", "state.attack = 15"])
def test_a_fault_that_a_parameter_makes_stays_behind_its_guard(start):
    game = rule(f"""
        {start}
        parameters.armour = 0
        state.harm = 1
        tallies.harm = "harm"
        steps = [
            {{ throw.attack = "d20 + 2" }},
            {{ when = "harm > 1", set.harm = "if attack >= 10 then 12 / armour else 0" }},
        ]
    """)
    assert game.odds().mean("harm") == 1


def test_an_endless_number_that_is_tested_and_added_up_has_an_exact_mean():
    odds = rule("""
        state.harm = 0
        tallies = { harm = "harm", attack = "attack" }
        steps = [
            { throw = { attack = "d6! + 1", armour = "d4! + 1" } },
            { when = "attack >= 4", set.harm = "harm + attack - armour" },
        ]
    """).odds()
    assert odds.mean("attack") == Fraction(26, 5)
    assert odds.mean("harm") == Fraction(26, 5) - Fraction(2 + 3, 6) - Fraction(13, 3) * 2 / 3
