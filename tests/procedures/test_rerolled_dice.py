"""Steps that re-roll or hold a throw's dice, which may explode. They are held to the roller."""

from fractions import Fraction
from random import Random

import pytest

import dicewright
from dicewright import TooBigError
from dicewright.exact.bounds.intervals import ends
from tests.procedures.conftest import by_rolling, rule

DICE = [
    '"3d3"',
    '"2d4+d3"',
    '"d3+2 odd"',
    '"2 odd+d2"',
    '{ die = "d4", count = 2, reroll_once = 1 }',
]
EXPLODING = [
    '{ die = "d4", count = 2, explode = 4 }',
    '{ die = "d5", count = 2, compound = 5 }',
    '{ die = "d4+d6", compound = "top" }',
    '{ die = "d4", penetrate = 4 }',
    '{ die = "d5", count = 2, explode_penetrate = 5 }',
    '{ die = "d6", explode = 6, reroll_once = 1 }',
    '{ die = "d4", count = 2, compound = 4, modifier = 1 }',
    '{ die = "odd", count = 2, explode = -1 }',
]
REROLLS = ["worst(a, 1)", "best(a, 1)", "only(a, 1)", "worst(only(a, <= 2), 1)", "only(a, >= 4)"]
REROLLS += ["a", "unmatched(a)", "most_repeated(a)", "cancel(a, best(a, 1))", "worst(a, b)"]
WHENS = ["true", "true", "true", "sum(a) < 6", "lowest(a) == 1 or pairs(a) > 0", "b == 1"]
READINGS = ["sum(a)", "count(a, >= 3)", "sum(best(a, 2))", "distinct(a)", "highest(a) - b"]
READINGS += ["count(a, >= b)", "dice(a)", "sum(a) + sum(c)", "wins(a, c)", "hits", "sum(c) - a"]


def generated(seed):
    pick = Random(seed).choice
    steps = ['throw.b = "d2"', f"throw.a = {pick(EXPLODING if seed % 2 else DICE)}"]
    for _ in range(pick([1, 1, 2])):
        steps.append(f'when = "{pick(WHENS)}"\nreroll = "{pick(REROLLS)}"')
    steps.append(f'throw.c = {{ die = "d2", count = "{pick(["1", "1", "min(2, count(a, 2))"])}" }}')
    steps += ['each.one = "best(a, 2)"\nset.hits = "hits + (one > 2)"'] * pick([0, 0, 1])
    head = f'\ndice.odd = [-1, 2, 2, 3]\nstate.hits = 0\ntallies.x = "{pick(READINGS)}"\n'
    return rule(head + "".join(f"[[steps]]\n{step}\n" for step in steps))


def check(game, rarest=Fraction(1, 1_500)):
    """Each chance lies within bounds that the roller's own bounds overlap."""
    odds, rolled = game.odds(), by_rolling(game, rarest=rarest)
    unrolled, table = 1 - sum(rolled.values()), odds._weights(odds.setup.expression("x"))
    rows = {value: Fraction(weight, table.denominator) for (value,), weight in table.rows.items()}
    assert unrolled < Fraction(1, 10)
    unsure = {value: rows.pop(value) for value in list(rows) if not isinstance(value, int)}
    assert sum(unsure.values()) < Fraction(1, 10**4)
    for value in rows.keys() | {value for (value,) in rolled}:
        maybe = sum(p for one, p in unsure.items() if ends(one)[0] <= value <= ends(one)[1])
        assert rolled.get((value,), 0) <= rows.get(value, 0) + maybe
        assert rows.get(value, 0) <= rolled.get((value,), 0) + unrolled


@pytest.fixture
def as_one_throw(monkeypatch):
    """Dice as few as these would otherwise be held."""
    monkeypatch.setattr("dicewright.exact.procedures.solver._STEPS_TO_HOLD", 0)


# Seeds whose rules are quick to roll in every way.
@pytest.mark.parametrize("seed", [6, 8, 9, 10, 14, 15, 16, 18, *range(38, 43)])
def test_generated_steps(seed, as_one_throw):
    check(generated(seed))


@pytest.mark.parametrize(
    ("thrown", "reroll", "then", "tally"),
    [
        ('"3d3"', "worst(a, 1)", '{ die = "d2", count = "count(a, 3)" }', "count(b, 2)"),
        ('"3d3"', "worst(a, 1)", '"2d3"', "wins(a, b)"),
        ('"2d3"\nthrow.c = "2d3"', "worst(a, 1)", '"d2"', "wins(a, c)"),
        ('"d4+big"', "worst(a, 1)", '"d2"', "sum(a)"),
        ('{ die = "d4", compound = 4 }', "best(a, 1)", '"d2"', "sum(a)"),
        ('{ die = "d4", explode_penetrate = 4 }', "only(a, 1)", '"d2"', "sum(a)"),
        (
            '{ die = "d5", explode = 5 }',
            "only(a, 9)",
            '{ die = "d5", explode = 5 }',
            "pairs(a + b)",
        ),
    ],
)
def test_what_follows_the_re_roll_sees_it(thrown, reroll, then, tally, as_one_throw):
    head = f'\ndice.big = [1, 1, 2, 9]\ntallies.x = "{tally}"\n'
    steps = f'[[steps]]\nthrow.a = {thrown}\nreroll = "{reroll}"\n[[steps]]\nthrow.b = {then}'
    check(rule(head + steps))


@pytest.mark.parametrize(
    ("dice", "when", "which"),
    [
        ('die = "d10", count = 9', "true", "worst(only(hit, <= 5), 5)"),
        ('die = "2d8+10d6"', "lowest(hit) <= 3", "worst(hit, 1)"),
        ('die = "d10", count = 10, compound = 10', "true", "only(hit, 1)"),
    ],
)
def test_a_step_re_rolls_a_large_pool_as_one_throw_does(dice, when, which):
    total = '\noutcomes = { big = "sum(hit) >= 55", small = "true" }\n'
    steps = f'[[steps]]\nthrow.hit = {{ {dice} }}\n[[steps]]\nwhen = "{when}"\nreroll = "{which}"'
    at_once = f'groups.hit = {{ {dice} }}\nrerolls.again = {{ when = "{when}", dice = "{which}" }}'
    assert rule(total + steps).odds().outcomes == rule(total + at_once).odds().outcomes


def test_an_exploding_die_that_fails_is_thrown_again():
    game = rule("""
        tallies.total = "trait"
        [[steps]]
        throw.trait = { die = "d8", compound = 8 }
        [[steps]]
        when = "trait < 4"
        reroll = "trait"
    """)
    low, high = game.odds().bounds("total >= 4")
    assert low <= 1 - Fraction(3, 8) ** 2 <= high < low + Fraction(1, 10**8)


def test_the_failures_of_an_exploding_pool_are_thrown_again():
    game = rule("""
        tallies.hits = "count(hand, >= 5)"
        [[steps]]
        throw.hand = { die = "d6", count = 10, explode = 6 }
        reroll = "only(hand, < 5)"
    """)
    # A die leads to 2/5 of a hit, and ends on a failure four times in five.
    mean = 10 * Fraction(2, 5) * (1 + Fraction(4, 5))
    assert mean - Fraction(1, 1_000) < game.odds().spread("hits").mean_at_least <= mean


def test_a_later_throw_that_explodes_keeps_its_exact_mean(as_one_throw):
    game = rule("""
        state.t = 0
        tallies.t = "t"
        steps = [
            { throw.a = "2d2", reroll = "worst(a, 1)" },
            { throw.b = { die = "d6", explode = 6 } },
            { when = "sum(a) == 4", set.t = "t + b" },
        ]
    """)
    assert game.odds().mean("t") == Fraction(3, 4) * Fraction(1, 2) * Fraction(42, 10)


def test_a_fault_in_a_condition_counts_though_the_re_roll_changes_nothing_read(as_one_throw):
    game = rule("""
        tallies.x = "b"
        steps = [
            { throw.a = "2d2" },
            { when = "2 / (sum(a) - 4) < 0", reroll = "worst(a, 1)" },
            { throw.b = "d2" },
        ]
    """)
    with pytest.raises(dicewright.DicewrightError, match="Division by zero"):
        game.odds().distribution("x")


def test_a_re_roll_of_dice_that_nothing_reads(as_one_throw):
    steps = 'steps = [{ throw.a = "2d4", reroll = "worst(a, 1)" }]'
    assert rule(f'\nstate.n = 0\ntallies.x = "n"\n{steps}').odds().distribution("x") == {0: 1}


def test_a_loop_that_only_a_long_explosion_keeps_going_is_not_said_to_end():
    odds = rule("""
        state.t = 0
        outcomes.ends = "true"
        steps = [
            { throw.a = { die = "d6", compound = 6 } },
            { each.one = "a", set.t = "t + one" },
            { while = "t > 120", throw.b = "d2" },
        ]
    """).odds()
    low, high = odds.bounds("ends")
    assert low <= 1 - Fraction(1, 6**20) < high == 1


@pytest.mark.parametrize(
    ("then", "tally"),
    [
        ('throw.b = { die = "dF", count = "a" }', "sum(b)"),
        ('throw.b = { die = "d6", count = "a", modifier = -4 }', "sum(b)"),
        ('throw.b = { die = "d6", count = "a" }', "count(b, 6) - count(b, 1)"),
        ('draw.b = { from = "debts", count = "a % 2" }', "sum(b)"),
    ],
)
def test_what_can_be_negative_has_no_least_mean(then, tally):
    decks = "decks.debts = { faces = [-5, -1] }\n" * then.startswith("draw")
    first = '[[steps]]\nthrow.a = { die = "d3", explode = 3 }'
    game = rule(f'\n{decks}tallies.x = "{tally}"\n{first}\n[[steps]]\n{then}')
    assert game.odds().spread("x").mean_at_least is None


def test_an_endless_count_of_positive_dice_has_a_least_mean():
    least = dicewright.notation("(1d6!)d6").odds().spread("total").mean_at_least
    assert Fraction(146_999, 10_000) < least <= Fraction(42, 10) * Fraction(35, 10)


def test_best_play_over_exploding_dice_is_refused():
    game = rule("""
        aim = "won"
        outcomes = { won = "sum(kept) == 7", lost = "true" }
        [[steps]]
        throw.hand = { die = "d6", count = 2, compound = 6 }
        choose.kept = { from = "hand", count = 1 }
    """)
    with pytest.raises(TooBigError, match="under best play"):
        game.odds().chance("won")
