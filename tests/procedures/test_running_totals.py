"""Arithmetic over many throws is done on the way, which must change its cost and nothing else."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import factorial
from pathlib import Path
from random import Random

import pytest

import dicewright
from dicewright.exact.procedures import solver
from dicewright.language.procedures.setups import procedure_of
from dicewright.support.budget import budget
from tests.procedures.conftest import by_rolling, rule

EXAMPLES = Path(__file__).parents[2] / "examples"
STEPS = [
    'throw.a = "d2"',
    'throw.b = "(highest(a))d2"',
    'when = "a > 1"\nthrow.c = "d3"',
    'throw.c = "d2"\nreroll = "only(c, <= highest(b))"',
    'times = 2\nthrow.d = "d2"\nset.fire = "fire + d"',
    'when = "b != 2"\nset = { cold = "cold - 2", flag = "a == 1" }',
    'while = "left > 0"\nthrow.d = "d2"\nset = { left = "left - d", cold = "cold + 1" }',
    'each = { face = "b" }\nset.fire = "fire + (if face > 1 then 3 else 0)"',
    'when = "fire > 3"\nset.cold = "0"',
]
SHAPES = [
    "{} + {} + {}",
    "{} - {} - {}",
    "max({}, {}, {})",
    "({} > 1) + ({} > 1) * {}",
    "(if {} == 1 or {} == 2 then {} else 0)",
    "(if {0} != 1 then {1} / ({0} - 1) else {2})",
]
TERMS = ["a", "2 * b", "c", "fire", "3 * cold", "flag", "left", "count(a + b + c, 1)", "(a * c)"]


@pytest.mark.parametrize("seed", range(40))
def test_the_solver_agrees_with_the_roller(seed):
    random = Random(seed)
    steps = "".join(f"[[steps]]\n{one}\n" for one in STEPS[:2] + random.sample(STEPS, 3))
    total, inner = (random.choice(SHAPES).format(*random.sample(TERMS, 3)) for _ in range(2))
    steps += f'[[steps]]\nset.seen = "min(9, {inner})"\n' + 'until = "true"\n' * (seed % 3 == 0)
    steps += "[repeat]\ntimes = 2\n" * (seed % 5 == 0 and steps.count("throw") < 4)
    game = rule(f"""
        state = {{ c = "none", fire = 1, cold = 0, left = 2, flag = false }}
        tallies = {{ total = "{total} + 1", high = "{total} >= 3", seen = "seen" }}
        {steps}
    """)
    expected = by_rolling(game)
    assert dict(game.odds().joint("total", "high", "seen")) == expected
    totals = Counter()
    for row, chance in expected.items():
        totals[row[:2]] += chance
    assert dict(game.odds().joint("total", "high")) == totals
    assert game.odds().chance("seen > 2") == sum(
        p for (_, _, seen), p in expected.items() if seen > 2
    )
    assert game.odds().mean("total") == sum(total * p for (total, _), p in totals.items())


def test_attacks_that_are_written_out_cost_no_more_than_a_loop():
    attack = (
        '[[steps]]\nthrow = {{ hit{0} = "d20", harm{0} = "(if hit{0} > 10 then 4 else 0)d8" }}\n'
    )
    total = " + ".join(f"harm{n}" for n in range(6))
    game = rule(f'\ntallies.total = "{total}"\n' + "".join(map(attack.format, range(6))))
    with budget(0.1):
        assert game.odds().distribution("total")[192] == Fraction(1, 2 * 8**4) ** 6


def test_many_whole_rolls_in_one_step_are_not_multiplied_out():
    throws = ", ".join(f'roll{n} = "d20 + {n}"' for n in range(6))
    game = rule(f"""
        tallies.best = "max(roll0, roll1, roll2, roll3, roll4, roll5)"
        [[steps]]
        throw = {{ {throws} }}
        set.total = "roll0 + roll1 + roll2 + roll3 + roll4 + roll5"
    """)
    with budget(0.2):
        assert game.odds().chance("best <= 6") == Fraction(factorial(6), 20**6)
        assert game.odds().mean("total") == 6 * Fraction(21, 2) + 15


def test_a_modifier_sees_the_dice_thrown_before_it_in_the_same_throw():
    game = rule("""
        tallies.total = "b"
        [[steps]]
        times = 2
        throw = { a = "d4", b = { die = "d6", modifier = "a" } }
    """)
    assert game.roll(faces=[1, 1, 4, 2]).tallies == {"total": 6}
    assert game.odds().mean("total") == 6


def test_endless_counts_are_added_up_as_one(monkeypatch):
    game = rule("""
        state = { fire = 0, cold = 0 }
        [[steps]]
        throw.roll = "d6"
        set = { fire = "fire + roll", cold = "cold + (roll < 3)" }
        until = "roll == 6"
        [tallies]
        total = "fire + 2 * cold"
    """)
    summed = game.odds().mean("total"), game.odds().chance("total == 12")
    monkeypatch.setattr(solver, "with_running_totals", lambda *_: None)
    assert summed == (game.odds().mean("total"), game.odds().chance("total == 12"))
    assert summed[0] == 21 + 2 * 2


def test_dice_that_are_thrown_again_once_on_a_repeat_are_not_held_one_by_one():
    with budget(2):
        totals = dicewright.notation("6d10uo").odds().distribution("total")
    assert totals[6] == Fraction(1, 10) * Fraction(1, 100) ** 5


def test_an_endless_count_less_a_short_one_is_still_compared_exactly():
    game = rule("""
        state = { rounds = 0, fuse = 0 }
        outcomes = { late = "rounds - fuse >= 0", early = "true" }
        [[steps]]
        throw.roll = "d6"
        set.rounds = "rounds + 1"
        until = "roll == 6"
        [[steps]]
        times = 2
        throw.length = "d2"
        set.fuse = "fuse + length"
    """)
    late = sum(
        Fraction(ways, 4) * Fraction(5, 6) ** (fuse - 1) for fuse, ways in ((2, 1), (3, 2), (4, 1))
    )
    assert game.odds().chance("late") == late


def test_arithmetic_over_one_throw_and_the_state_gets_no_extra_steps():
    setup = dicewright.load(EXAMPLES / "duel.toml").setup()
    readings = solver.ProcedureSolver(procedure_of(setup)).states.explorer.readings
    assert solver.with_running_totals(readings, []) is None


BENNIES = """
    state = { bennies = 2, top = 0 }
    aim.highest = "10 * (top >= 4) + 5 * (top >= 8) + bennies"
    outcomes = { raise = "top >= 8", success = "top >= 4", failure = "true" }
    [[steps]]
    throw = { trait = "d8!", wild = "d6!" }
    set.top = "max(top, trait, wild)"
    choose = { keep = "true", again = "bennies > 0" }
    set.bennies = "bennies - again"
    until = "keep"
"""


def test_the_best_of_several_exploding_rolls_is_held_only_as_far_as_it_is_compared():
    odds = rule(BENNIES).odds()
    assert odds.chance("raise") == 1 - (Fraction(7, 8) * Fraction(31, 36)) ** 3
    assert odds.chance("failure") == (Fraction(3, 8) * Fraction(3, 6)) ** 3


@pytest.mark.parametrize("pick", [max, min])
@pytest.mark.parametrize("question", ["top % 2 == 0", "top >= 3 and top % 3 == 1", "top == 2"])
def test_a_best_so_far_keeps_its_remainder_and_can_come_back(pick, question):
    game = rule(f"""
        state.top = 3
        [[steps]]
        times = 3
        throw.roll = "d6"
        set.top = "if roll == 2 then top - 1 else {pick.__name__}(top, roll)"
        [tallies]
        top = "top"
    """)
    ways = 0
    for rolls in product(range(1, 7), repeat=3):
        top = 3
        for roll in rolls:
            top = top - 1 if roll == 2 else pick(top, roll)
        ways += eval(question, {"top": top})
    assert game.odds().chance(question) == Fraction(ways, 6**3)


TOGETHER = [
    "sum(best(a + b + c, 2))",
    "largest_set(a + b + c + e) + a",
    "sum(cancel(a + b + e, c))",
    "sum(cancel(a + b + e, a))",
    "distinct(a + b + e + e) * 10 + distinct(b + c + e)",
    "count(a + b + c + e, == highest(a + b + e))",
    "if a > 1 then straight(a + b + c + e) else lowest(a + b + e)",
    "highest(a + b + c + e) - lowest(a + b + c + e)",
    "nth_lowest(a + b + e, 2) * 10 + sum(worst(a + b + e, 3))",
    "count(drop_best(a + b + c + e, 1), >= 2) + sum(drop_worst(a + b + e, 2))",
    "wins(best(a + b + e, 1), worst(a + b + e, 2))",
    "sum(best(a + e + f + f, 4)) * 20 + sum(drop_best(worst(a + e + f + f, 5), 1))",
]


@pytest.mark.parametrize("seed", range(48))
def test_hands_that_are_ranked_or_matched_together_agree_with_the_roller(seed):
    chosen = [*STEPS[:2], 'throw.e = "d3"', *Random(seed).sample(STEPS[2:], 2), 'throw.c = "d3"']
    steps = "".join(f"[[steps]]\n{one}\n" for one in chosen[: 5 + seed % 2])
    steps += '[[steps]]\nwhen = "a > 0"\nthrow.f = "2d2"' * (
        "+ f" in TOGETHER[seed % len(TOGETHER)]
    )
    game = rule(f"""
        state = {{ c = "none", fire = 1, cold = 0, left = 2, flag = false }}
        tallies = {{ total = "{TOGETHER[seed % len(TOGETHER)]}", fire = "fire" }}
        {steps}
    """)
    assert dict(game.odds().joint("total", "fire")) == by_rolling(game)


def test_seven_dice_that_each_reroll_a_repeat_once_and_drop_the_lowest():
    hands = {(): Fraction(1)}
    for _ in range(7):
        before, hands = hands, Counter()
        for (hand, chance), one, again in product(before.items(), range(1, 7), range(1, 7)):
            hands[tuple(sorted([*hand, again if one in hand else one]))] += chance / 36
    wanted = Counter()
    for hand, chance in hands.items():
        wanted[sum(hand[1:])] += chance
    with budget(1):
        assert dicewright.notation("7d6uodl1").odds().distribution("total") == wanted


def test_nineteen_such_dice_hold_only_the_dice_that_are_kept_or_dropped():
    with budget(2):
        dropped = dicewright.notation("19d6uodl1").odds().mean("total")
        lowest = dicewright.notation("19d6uokl1").odds().mean("total")
    assert dropped + lowest == 19 * Fraction(7, 2)


def test_json_takes_no_more_steps_than_the_tally_that_it_lists():
    text = """
        state.pairs = 0
        tallies.pairs = "pairs"
        [[steps]]
        throw.hand = "6d6"
        [[steps]]
        while = "dice(hand) >= 2 and highest(hand) + lowest(hand) >= 7"
        set = { pairs = "pairs + 1", hand = "drop_worst(drop_best(hand, 1), 1)" }
    """
    with budget() as alone:
        rule(text).odds().distribution("pairs")
    with budget() as whole:
        rule(text).odds().to_json()
    assert whole.spent < 1.2 * alone.spent
