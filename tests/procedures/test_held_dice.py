"""Generated procedures that keep, draw, choose and re-roll dice, against every possible roll.

The solver merges throws and faces, and reads kept dice early. The roller does none of that.
"""

from random import Random

import pytest

from tests.procedures.conftest import by_rolling, rule

VIEWS = [
    "best({a}, 1)",
    "worst({a} + {b}, 2)",
    "only({a}, >= 2)",
    "without({a} + {b}, 3)",
    "cancel({a}, {b})",
    "unique({a} + {b})",
    "only({a}, > n)",
]
READINGS = [
    *["count({a}, 3)", "count({a} + {b}, 1)", "dice({a})", "count(deck, >= 3)", "(card > 2)"] * 3,
    "sum({a})",
    "wins({a}, {b})",
    "largest_set({a} + {b})",
    "count({a}, >= highest({b}))",
    "card % 2",
]


def generated(seed):
    random = Random(seed)

    def some(texts):
        a, b = random.choices(["x", "x", "y", "kept", "card"], k=2)
        return random.choice(texts).format(a=a, b=b)

    lines = [
        f'set.kept = "{some(VIEWS)}"',
        f'set.kept = "{some(VIEWS)}"',
        f'set.n = "n + {some(READINGS)}"',
        'throw.y = "d2"',
        'throw.y = "count(x, 3)d2"',
        'draw.card = "deck"',
        'reroll = "only(x, 1)"',
        'reroll = "if n > 1 then only(y, 2) else none"',
        'choose.again = { from = "only(x, < 3)", count = "0..1" }\nreroll = "again"',
    ]
    first = ['draw.card = "deck"', 'throw.y = "d2"', 'throw.x = "2d3"']
    later = random.sample(lines, random.randint(1, 3))
    later = [f'when = "{some(READINGS)} > 0"\n' * (random.random() < 0.2) + line for line in later]
    steps = "".join(f"[[steps]]\n{line}\n" for line in first + later)
    return rule(f"""
        decks.deck = "1 2 3 4"
        state = {{ n = 1, kept = "none" }}
        tallies = {{ one = "{some(READINGS)}", other = "n + {some(READINGS)}" }}
        {'aim = "one - other"' if "choose" in steps else ""}
        {steps}
    """)


@pytest.mark.parametrize("seed", range(25))
def test_the_solver_agrees_with_the_roller(seed):
    game = generated(seed)
    expected = by_rolling(game)
    assert dict(game.odds().joint("one", "other")) == expected
    for place, tally in enumerate(game.tallies):
        assert game.odds().mean(tally) == sum(row[place] * p for row, p in expected.items())


@pytest.mark.parametrize("pool", ["2d4", "d4+d6"])
@pytest.mark.parametrize("other", ["sum(pool)", "0"])
def test_going_through_the_pool_takes_each_die_once_whatever_else_reads_it(pool, other):
    game = rule(f"""
        pool = {{ min = 1 }}
        state = {{ seen = 0, total = 0 }}
        tallies = {{ seen = "seen", total = "total", other = "{other}" }}
        [[steps]]
        each = {{ face = "pool" }}
        set = {{ seen = "seen + 1", total = "total + face" }}
    """)
    assert dict(game.odds(pool).joint(*game.tallies)) == by_rolling(game, pool)
    assert game.odds(pool).distribution("seen") == {2: 1}
