"""A throw is read together with the values that are known before it."""

from collections import Counter
from fractions import Fraction
from random import Random

import pytest

from dicewright import DicewrightError
from dicewright.exact.procedures import transitions
from dicewright.support.budget import budget
from tests.procedures.conftest import by_rolling, rule

TESTS = ["x <= n", "x + m > y", "x == first", "m > 1", "first > 1 and y < n", "max(x, m) == y"]
AMOUNTS = ["x", "y + m", "x * first", "min(y, n)", "2", "n - x", "y / 2", "6 / max(x - m, 1)"]
# These read a number that is itself set from the dice.
TESTS += ["part > y", "part == n"]
AMOUNTS += ["part", "part * y"]


def test_sanity_checks_that_throw_both_losses_at_once():
    game = rule("""
    state.sanity = 60
    tallies.sanity = "sanity"
    [[steps]]
    times = 3
    throw = { check = "d100", small = "d10", big = "d100" }
    set.sanity = "max(0, sanity - (if check <= sanity then small else big))"
    """)
    expected = {60: Fraction(1)}
    for _ in range(3):
        before, expected = expected, Counter()
        for sanity, chance in before.items():
            for sides, checks in ((10, sanity), (100, 100 - sanity)):
                for loss in range(1, sides + 1):
                    expected[max(0, sanity - loss)] += chance * Fraction(checks, 100 * sides)
    with budget(1):
        assert game.odds().distribution("sanity") == +expected


def test_attacks_that_are_all_thrown_before_their_damage():
    start = 'state = { foe = 136, rounds = 0 }\nrepeat.until = "foe <= 0"\n'
    count = 'tallies.rounds = "rounds"\n[[steps]]\nset.rounds = "rounds + 1"\n'
    together = rule(f"""
    {start}{count}
    throw.a = "d20"
    throw.b = "d20"
    throw.c = "d20"
    throw.x = "(if a == 20 then 4 else 2)d6"
    throw.y = "(if b == 20 then 4 else 2)d6"
    throw.z = "(if c == 20 then 4 else 2)d6"
    [[steps]]
    set.foe = "foe - (a >= 12) * (x + 15) - (b >= 12) * (y + 15) - (c >= 12) * (z + 15)"
    """)
    in_turn = rule(f"""
    {start}{count}
    [[steps]]
    times = 3
    throw = {{ a = "d20", x = "(if a == 20 then 4 else 2)d6" }}
    set.foe = "foe - (a >= 12) * (x + 15)"
    """)
    with budget(1):
        assert together.odds().mean("rounds") == in_turn.odds().mean("rounds")


def generated(seed):
    pick = Random(seed).choice

    def value():
        test, one, other = pick(TESTS), pick(AMOUNTS), pick(AMOUNTS)
        return pick([f"if {test} then {one} else {other}", f"({test}) * ({one}) + {other}", one])

    def change():
        name = pick(["n", "m", "total", "total"])
        added = f"if {pick(TESTS)} then {name} + x else {name} - y"
        return f'set.{name} = "{pick([f"{name} + ({value()})", added, value()])}"'

    def when():
        return pick(["", "", f'when = "{pick(TESTS)}", '])

    throw = pick(['x = "d2", y = "d2"', 'x = "d2+0", y = "d2"', 'y = "d2", x = "d3"'])
    again = pick(["", "", 'throw.first = "d2", ', 'throw.y = "d2", '])
    return f"""
    state = {{ n = 1, m = 2, total = 0, part = 1 }}
    tallies = {{ n = "n", total = "total" }}
    steps = [
        {{ throw.first = "d2" }},
        {{ times = {pick("12")}, throw = {{ {throw} }}, set.part = "{value()}", {change()} }},
        {{ {when()}{again}{change()} }},
        {{ {when()}{change()} }},
    ]
    """


@pytest.fixture
def for_every_table(monkeypatch):
    monkeypatch.setattr(transitions, "_LONG_TABLE", 1)
    monkeypatch.setattr(transitions, "_ROWS_BEFORE_REWRITING", 1)


@pytest.mark.parametrize("seed", range(50))
@pytest.mark.usefixtures("for_every_table")
def test_generated_rules_agree_with_the_roller(seed):
    game = rule(generated(seed))
    assert game.odds().joint("n", "total") == by_rolling(game)


@pytest.mark.usefixtures("for_every_table")
def test_a_number_is_not_read_before_a_condition_has_guarded_it():
    text = """
    state.n = 0
    tallies.n = "n"
    steps = [
        { throw.first = "d2" },
        { when = "first == 2", set.bonus = "first" },
        { throw = { x = "d3", y = "d3" }, set.n = "if first == 2 and x > bonus then x else y" },
    ]
    """
    assert rule(text).odds().joint("n") == by_rolling(rule(text))
    with pytest.raises(DicewrightError, match="'bonus'"):
        rule(text.replace("first == 2 and ", "")).odds().joint("n")


@pytest.mark.usefixtures("for_every_table")
def test_an_endless_count_stays_a_count():
    game = rule("""
    state = { need = 2, total = 0 }
    tallies.total = "total"
    [[steps]]
    throw = { x = "d4", y = "d2" }
    set = { total = "if x > need then total + x else total + y", need = "5 - need" }
    until = "y == 2"
    """)
    # Against 2, a turn gains 5/2 on average, and against 3 it gains 17/8. There are 4/3 and 2/3.
    assert game.odds().mean("total") == Fraction(5, 2) * 4 / 3 + Fraction(17, 8) * 2 / 3


def test_a_table_that_is_slow_to_make_is_not_made_for_each_known_value():
    game = rule("""
    state = { need = 60, won = 0 }
    tallies.won = "won"
    [[steps]]
    times = 10
    [[steps.steps]]
    throw.x = "20d10"
    set.won = "won + (sum(x) + 5 * largest_set(x) > need)"
    [[steps.steps]]
    throw.y = "d20"
    set.need = "need + y - 10"
    """)
    with budget() as work:
        game.odds().mean("won")
    assert work.spent < 500_000


def test_numbers_that_are_set_from_the_dice_on_the_way_are_read_from_them():
    start = """
    state = { me = 28, foe = 28 }
    repeat.until = "foe <= 0 or me <= 0"
    outcomes = { win = "foe <= 0", loss = "true" }
    [[steps]]
    """
    scores = 'set = { mine = "(a <= 15) * a", theirs = "(b <= 13) * b" }'
    together = rule(f"""{start}
    throw = {{ a = "d20", b = "d20", x = "5d6", y = "4d6" }}
    {scores}
    [[steps]]
    set.foe = "foe - (mine > theirs) * max(0, x - 10 - 6 * (theirs > 0))"
    set.me = "me - (theirs > mine) * max(0, y - 10 - 6 * (mine > 0))"
    """)
    in_turn = rule(f"""{start}
    throw = {{ a = "d20", b = "d20" }}
    {scores}
    [[steps]]
    when = "mine > theirs"
    throw.x = "5d6"
    set.foe = "foe - max(0, x - 10 - 6 * (theirs > 0))"
    [[steps]]
    when = "theirs > mine"
    throw.y = "4d6"
    set.me = "me - max(0, y - 10 - 6 * (mine > 0))"
    """)
    with budget(0.6):
        found = together.odds().chance("win")
    assert found == in_turn.odds().chance("win")
