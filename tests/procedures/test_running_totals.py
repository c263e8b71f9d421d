"""A sum at the end is added up along the way, which must change its cost and nothing else."""

from fractions import Fraction
from random import Random

import pytest

import dicewright
from dicewright.exact.procedures import solver
from dicewright.support.budget import budget
from tests.procedures.conftest import by_rolling, rule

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
TERMS = ["a", "2 * b", "c", "fire", "3 * cold", "flag", "left", "count(a + b + c, 1)", "(a * c)"]


@pytest.mark.parametrize("seed", range(40))
def test_the_solver_agrees_with_the_roller(seed):
    random = Random(seed)
    steps = "".join(f"[[steps]]\n{one}\n" for one in STEPS[:2] + random.sample(STEPS, 3))
    total = random.choice([" + ", " - "]).join(random.sample(TERMS, 3))
    game = rule(f"""
        state = {{ c = "none", fire = 1, cold = 0, left = 2, flag = false }}
        tallies = {{ total = "{total} + 1", high = "{total} >= 4" }}
        {steps}
    """)
    expected = by_rolling(game)
    assert dict(game.odds().joint("total", "high")) == expected
    assert game.odds().mean("total") == sum(total * p for (total, _), p in expected.items())


def test_attacks_that_are_written_out_cost_no_more_than_a_loop():
    attack = (
        '[[steps]]\nthrow = {{ hit{0} = "d20", harm{0} = "(if hit{0} > 10 then 4 else 0)d8" }}\n'
    )
    total = " + ".join(f"harm{n}" for n in range(6))
    game = rule(f'\ntallies.total = "{total}"\n' + "".join(map(attack.format, range(6))))
    with budget(0.1):
        assert game.odds().distribution("total")[192] == Fraction(1, 2 * 8**4) ** 6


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
    monkeypatch.setattr(solver, "with_running_total", lambda *_: None)
    assert summed == (game.odds().mean("total"), game.odds().chance("total == 12"))
    assert summed[0] == 21 + 2 * 2


def test_dice_that_are_thrown_again_once_on_a_repeat_are_not_held_one_by_one():
    with budget(2):
        totals = dicewright.notation("6d10uo").odds().distribution("total")
    assert totals[6] == Fraction(1, 10) * Fraction(1, 100) ** 5
