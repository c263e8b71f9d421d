"""Fights in which health comes back, so that many states lead back to each other."""

from collections import Counter
from itertools import product
from random import Random

import pytest

from dicewright import DicewrightError, TooBigError
from dicewright.exact.procedures import cycles, flows, worth
from dicewright.support.budget import budget
from tests.procedures.conftest import rule

BOTH_HEAL = """
parameters.hp = 20
state = { a = "hp", b = "hp", rounds = 0 }
repeat.until = "a <= 0 or b <= 0"
outcomes = { win = "b <= 0", loss = "true" }
tallies.rounds = "rounds"

[[steps]]
throw = { attack = "d20", harm = "d8+2" }
set = { b = "b - (if attack >= 9 then harm else 0)", rounds = "rounds + 1" }

[[steps]]
when = "b > 0"
throw = { bite = "d20", wound = "2d6" }
set.a = "a - (if bite >= 11 then wound else 0)"

[[steps]]
when = "a > 0 and b > 0"
set = { a = "min(hp, a + 2)", b = "min(hp, b + 2)" }
"""
TROLL = """
parameters = { hp = 44, top = 84 }
state = { troll = "top", me = "hp" }
repeat.until = "troll <= 0 or me <= 0"
outcomes = { win = "troll <= 0", loss = "true" }

[[steps]]
times = 2
throw = { attack = "d20", harm = "2d6" }
set.troll = "troll - (if attack >= 8 then harm + 4 else 0)"

[[steps]]
when = "troll > 0"
throw = { bite = "d20", wound = "2d6" }
set = { me = "me - (if bite >= 11 then wound + 4 else 0)", troll = "min(top, troll + 10)" }
"""


def amounts(hits, bonus, *dice):
    """The chance of each harm, for an attack that hits on so many faces of a d20."""
    throws = list(product(*[range(1, sides + 1) for sides in dice]))
    found = Counter({0: 1 - hits / 20})
    for faces in throws:
        found[sum(faces) + bonus] += hits / 20 / len(throws)
    return found.items()


def after(going, step):
    """The chances after a step, which gives each next pair of healths with its chance."""
    found = Counter()
    for state, chance in going.items():
        for to, share in step(*state) if min(state) > 0 else [(state, 1)]:
            found[to] += chance * share
    return found


def played_out(start, *steps):
    """Round by round: the chance that the second health runs out, and the mean of the rounds."""
    going, won, rounds = {start: 1}, 0, 0
    while (left := sum(going.values())) > 1e-11:
        for step in steps:
            going = after(going, step)
        won, rounds = won + sum(p for (_, foe), p in going.items() if foe <= 0), rounds + left
        going = {state: p for state, p in going.items() if min(state) > 0 and p > 1e-16}
    return won, rounds


def test_a_duel_in_which_both_heal():
    mine, theirs = amounts(12, 2, 8), amounts(10, 0, 6, 6)
    won, rounds = played_out(
        (20, 20),
        lambda a, b: [((a, b - harm), p) for harm, p in mine],
        lambda a, b: [((a - harm, b), p) for harm, p in theirs],
        lambda a, b: [((min(20, a + 2), min(20, b + 2)), 1)],
    )
    odds = rule(BOTH_HEAL).odds()
    assert float(odds.chance("win")) == pytest.approx(won, abs=1e-9)
    assert float(odds.mean("rounds")) == pytest.approx(rounds, abs=1e-9)


def test_a_troll_that_regenerates():
    mine, theirs = amounts(13, 4, 6, 6), amounts(10, 4, 6, 6)
    won, _ = played_out(
        (30, 60),
        *[lambda me, troll: [((me, troll - harm), p) for harm, p in mine]] * 2,
        lambda me, troll: [((me - harm, min(60, troll + 10)), p) for harm, p in theirs],
    )
    with budget(0.5):
        assert float(rule(TROLL).odds(hp=30, top=60).chance("win")) == pytest.approx(won, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "parameters", "cause"),
    [
        (BOTH_HEAL, {"hp": 60}, r"a loop of [\d,]+ states that all .* 'b' takes 60 values"),
        (TROLL, {"hp": 300, "top": 200}, r"\d+ loops\. One has .* 'troll' takes 200 values"),
    ],
)
def test_loops_that_are_too_large_are_soon_refused_by_name(text, parameters, cause):
    with budget() as work, pytest.raises(TooBigError, match=cause):
        rule(text).odds(**parameters).chance("win")
    assert work.spent < 2_500_000


def generated(seed):
    """Two numbers that go up and down, perhaps by a choice, and perhaps without end."""
    pick = Random(seed).choice
    aim = pick(["", "", 'aim = "win"', 'aim.lowest = "n"', 'aim.highest = "a - n"'])

    def step(*more):
        name, by = pick("ab"), pick(["x", "x - 2", "2 - x", "-x", "1", "x / 2", "(x > 1) * -2"])
        by += " * (2 * c - 1)" * bool(aim) * pick([0, 1])
        when = pick(["", "", 'when = "a > 1"', 'when = "a != b"', "times = 2"])
        parts = [when, f'throw.x = "d{pick("234")}"', f'set.{name} = "min(4, {name} - ({by}))"']
        return "{ " + ", ".join(filter(None, [*parts, *more])) + " }"

    steps = [
        *['{ choose.c = "0..1" }'] * bool(aim),
        step('set.n = "n + 1"'),
        *[step() for _ in range(pick([1, 2]))],
    ]
    return f"""
    state = {{ a = 3, b = 4, n = 0 }}
    steps = [{", ".join(steps)}]
    repeat.until = "a <= 0 or b <= 0"
    outcomes = {{ win = "b <= 0", loss = "true" }}
    {aim}
    """


def figures(text):
    odds, found = rule(text).odds(), []
    for ask in (
        lambda: odds.joint("a", "b"),
        lambda: odds.never_ends,
        lambda: odds.chance("n == 3"),
        lambda: (odds.mean("n"), odds.variance("n")),
        lambda: odds.given("win").mean("n + a"),
    ):
        try:
            found.append(ask())
        except DicewrightError as error:
            found.append(str(error))
    return found


@pytest.mark.parametrize("seed", range(20))
def test_a_system_of_the_heads_agrees_with_elimination(seed, monkeypatch):
    def with_few_states(most):
        for module in (cycles, flows, worth):
            monkeypatch.setattr(module, "FEW_STATES", most)
        return figures(generated(seed))

    expected = with_few_states(10**6)
    monkeypatch.setattr(cycles, "IMPORTING_FLINT", 0)
    monkeypatch.setattr(cycles, "_STEPS_AN_EDGE", -1)
    monkeypatch.setattr(cycles, "_SHARE_OF_COST", -10)
    monkeypatch.setattr(worth, "_ROUGH_BITS", 2)
    assert with_few_states(1) == expected


def test_many_narrow_loops_stay_with_elimination_until_they_are_too_many():
    game = rule("""
    parameters.levels = 100
    state = { health = 8, level = 0 }
    outcomes = { win = "health > 0", loss = "true" }
    [[steps]]
    throw = { x = "d6", y = "d20" }
    set = { health = "min(40, health + x - 3)", level = "level + (y == 1)" }
    until = "health <= 0 or level >= levels"
    """)
    with budget(1):
        assert 0.94 < game.odds().chance("win") < 0.95
    with budget(1), pytest.raises(TooBigError, match="in 500 loops, in which 'level' takes 500"):
        game.odds(levels=500).chance("win")
