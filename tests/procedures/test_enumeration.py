"""Every sorted throw followed through the steps together, held to the roller."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import isqrt

import pytest

import dicewright
from dicewright import DicewrightError
from dicewright.exact.procedures.enumeration import Enumeration, can_be_enumerated
from dicewright.exact.procedures.solver import ProcedureSolver
from dicewright.language.procedures.setups import procedure_of
from dicewright.support.budget import budget
from tests.procedures.conftest import by_rolling, by_sorted_throws, give_the_states_no_time, rule
from tests.procedures.test_unrolling import HEAD, generated


def enumerated(game, pool=None):
    procedure = procedure_of(setup := game.setup(pool))
    if not can_be_enumerated(procedure):
        return None
    enumeration = Enumeration(procedure, ProcedureSolver(procedure).states.ways(procedure))
    enumeration.cost(asked := list(setup.program.tallies.values()))
    rows, total, _ = enumeration.weights(asked)
    return {row: Fraction(weight, total) for row, weight in rows.items()}


def test_generated_loops_give_the_odds_of_every_roll():
    games = (rule(generated(seed)) for seed in range(100, 160))
    found = [(one, game) for game in games if (one := enumerated(game))]
    assert len(found) > 40
    for table, game in found:
        assert table == by_rolling(game)


@pytest.mark.parametrize(
    "steps",
    [
        'while = "dice(h) > 1"\nset.k = "k * 4 + highest(h)"\nset.h = "drop_best(h, 1)"',
        'each = { f = "h" }\n[[steps.steps]]\ntimes = "count(h, <= f)"\nset.k = "k + f * m"\n'
        'set.m = "3 - m"',
        'until = "k > 4"\nset.k = "k + nth_highest(h, m) + 1"\nset.m = "m + 1"',
        'each = { f = "1..3" }\nset.k = "k + (if count(h, f) > 0 then 6 / count(h, f) else 9)"',
        'each = { f = "h" }\nwhen = "count(h, == 4 - f) > 0"\nset.h = "cancel(h, f)"\n'
        'set.k = "k + sum(h)"',
        'each = { f = "h" }\nset.k = "k + f"\n[[steps]]\nwhen = "k > 5"\nthrow.b = "(k - 5)d2"\n'
        'set.k = "k * 10 + sum(b)"',
        'times = 2\n[[steps.steps]]\neach = { f = "h" }\nset.k = "k + f * m"\n[[steps.steps]]\n'
        'when = "pairs(h) > 0"\nthrow.b = "d2"\nset.m = "m + sum(b)"',
        'draw.c = { from = "deck", count = "lowest(h)" }\n[[steps]]\neach = { f = "c + h" }\n'
        'set.k = "k * 2 + f + dice(deck)"',
    ],
)
def test_loops_of_any_length_and_later_throws(steps):
    game = rule(f'{HEAD}tallies.x = "k"\n[[steps]]\nthrow.h = "2d3+d2"\n[[steps]]\n{steps}')
    assert enumerated(game) == by_rolling(game)


@pytest.mark.parametrize("thrown", ["2d3kh1", "d3 * d2 + 1", "(lowest(h) + 1)d2kl2", "2d3uo"])
def test_a_throw_of_notation(thrown):
    game = rule(f"""{HEAD}tallies.x = "k"
        [[steps]]
        throw.h = "2d3"
        throw.n = "{thrown}"
        [[steps]]
        each = {{ f = "h" }}
        set.k = "k * n + f"
    """)
    assert enumerated(game) == by_rolling(game)


@pytest.mark.parametrize("thrown", ["d6! + 1", "(k + 1)d6!kh1"])
def test_notation_that_explodes_is_left_to_the_states(thrown):
    steps = f'throw.n = "{thrown}"\n[[steps]]\ntimes = "min(n, 3)"\nset.k = "k * 2 + 1"'
    assert enumerated(rule(f'{HEAD}tallies.x = "k"\n[[steps]]\n{steps}')) is None


def test_a_roll_by_a_rule_with_steps_and_a_later_question_about_it(tmp_path, monkeypatch):
    give_the_states_no_time(monkeypatch)
    (tmp_path / "inner.toml").write_text("""format = 1
        tallies = { high = "highest(h)", low = "lowest(h)" }
        [[steps]]
        throw.h = "2d3"
        reroll = "worst(h, 1)"
    """)
    (outer := tmp_path / "outer.toml").write_text("""format = 1
        state.k = 1
        tallies.x = "k"
        [[steps]]
        throw.r = { rule = "inner.toml" }
        [[steps]]
        times = "high(r)"
        set.k = "k * 2"
    """)
    rolls = by_rolling(dicewright.load(tmp_path / "inner.toml"))
    odds = dicewright.load(outer).odds()
    assert odds.chance("x == 8") == sum(p for (high, _), p in rolls.items() if high == 3)
    assert odds.chance("x == 8 and low(r) == 2") == rolls[3, 2]
    assert Enumeration.name in odds._solver.methods


def test_a_fault_in_another_tally_does_not_stop_a_question(monkeypatch):
    give_the_states_no_time(monkeypatch)
    odds = rule("""
        state = { k = 0, m = 0 }
        tallies = { x = "k", y = "m" }
        [[steps]]
        throw.h = "6d6"
        [[steps]]
        each = { f = "h" }
        set = { k = "(k * 2 + f) % 5", m = "m + 6 / (sum(h) - 35)" }
    """).odds()
    wanted = by_sorted_throws(6, 6, lambda faces: sum(f << at for at, f in enumerate(faces)) % 5)
    assert odds.distribution("x") == wanted
    with pytest.raises(DicewrightError, match="Division by zero"):
        odds.distribution("y")


def test_a_long_loop_is_followed_once_for_all_of_its_tallies():
    odds = rule("""
        state.root = 0
        tallies = { root = "root", gap = "a + b - root" }
        [[steps]]
        throw = { a = "d200 + 10", b = "d200 + 10" }
        [[steps]]
        while = "(root + 1) * (root + 1) <= a * b"
        set.root = "root + 1"
    """).odds()
    gaps = Counter(a + b - isqrt(a * b) for a, b in product(range(11, 211), repeat=2))
    assert odds.chance("root == 210") == Fraction(1, 40_000)
    with budget(0.2):
        assert odds.distribution("gap") == {n: Fraction(w, 40_000) for n, w in gaps.items()}


def test_the_pool_with_its_own_rerolls():
    game = rule("""
        die = "d3"
        rerolls.ones = { faces = 1, count = 1 }
        state.k = 0
        tallies.x = "k * 10 + first(sum(pool))"
        [[steps]]
        each = { f = "pool" }
        set.k = "k + count(pool, == f)"
    """)
    assert enumerated(game, 3) == by_rolling(game, 3)


@pytest.mark.parametrize(
    ("loop", "fault"),
    [
        ('set.k = "k + 6 / count(h, == f)"', "Division by zero"),
        (
            'when = "count(h, == f) > 1"\nset.pair = "f"\n[[steps]]\nset.k = "pair"',
            "before it is set",
        ),
        ('[[steps.steps]]\ntimes = "count(h, == f) - 1"\nset.k = "1"', "cannot be done -1 times"),
    ],
)
def test_a_fault_in_some_throws_is_reported(loop, fault):
    head = f'{HEAD}tallies.x = "k"\n[[steps]]\nthrow.h = "3d3"\n[[steps]]\neach = {{ f = "1..3" }}'
    with pytest.raises(DicewrightError, match=fault):
        enumerated(rule(f"{head}\n{loop}"))


def test_a_rare_throw_that_is_stuck_in_a_loop_is_left_to_the_states():
    game = rule("""
        state = { k = 0, i = 0 }
        tallies.x = "k"
        [[steps]]
        throw.h = "7d10"
        [[steps]]
        while = "i < 3 or sum(h) == 69"
        set = { i = "min(i + 1, 3)", k = "min(k + nth_highest(h, i), 30)" }
    """)
    with budget(2):
        odds = game.odds()
        assert odds.chance("x >= 0") == 1 - odds.never_ends == 1 - Fraction(7, 10**7)


def test_a_loop_over_an_exploding_die_keeps_its_exact_mean():
    game = rule("""
        state.k = 0
        tallies.x = "k"
        [[steps]]
        throw = { a = "d6!", b = "d6" }
        [[steps]]
        while = "a > 0 and k < 20"
        set = { a = "a - b", k = "k + 1" }
    """)

    def above(number):
        return Fraction(6 - number % 6, 6 ** (number // 6 + 1))

    assert game.odds().mean("x") == sum(above(b * k) for b in range(1, 7) for k in range(20)) / 6


@pytest.mark.parametrize(
    ("first", "is_finite"),
    [
        ('{ die = "d6", explode = 6 }', False),
        ('{ die = "d6", reroll_once = 6 }', True),
        ('"pair"', True),
    ],
)
def test_dice_that_explode_are_seen_though_a_later_throw_has_their_name(first, is_finite):
    game = rule(f"""
        dice.pair = {{ roll = "2d2" }}
        state.k = 0
        tallies.x = "k"
        [[steps]]
        throw.h = {first}
        set.k = "min(sum(h), 7)"
        [[steps]]
        throw.h = "2d3"
        [[steps]]
        each = {{ f = "h" }}
        set.k = "(k * 2 + f) % 7"
    """)
    assert enumerated(game) == (by_rolling(game) if is_finite else None)


def test_eight_d10_grouped_into_tens_by_one_loop_inside_another():
    def raises(faces):
        left, made = list(faces), 0
        while left:
            total = left.pop()
            while total < 10 and left:
                total += left.pop(0)
            made += total >= 10
        return made

    wanted = by_sorted_throws(8, 10, raises)
    game = rule("""
        state = { raises = 0, total = 0, high = 0, low = 0 }
        tallies.raises = "raises"
        [[steps]]
        throw.hand = "8d10"
        [[steps]]
        while = "high + low < 8"
        set = { high = "high + 1", total = "nth_highest(hand, high)" }
        [[steps.steps]]
        while = "total < 10 and high + low < 8"
        set = { low = "low + 1", total = "total + nth_lowest(hand, low)" }
        [[steps.steps]]
        set.raises = "raises + (total >= 10)"
    """)
    with budget(4):
        odds = game.odds()
        assert odds.distribution("raises") == wanted
        assert odds.never_ends == 0
