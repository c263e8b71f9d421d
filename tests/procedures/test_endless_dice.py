"""A die that is a whole roll with no last face."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from operator import eq, gt

import icepool
import pytest

from dicewright.errors import DicewrightError, InexactError, TooBigError
from dicewright.support.budget import budget
from tests.procedures.conftest import rule

ACE = '\ndice.ace = { roll = "1d6!" }\n'
THROWN = ['groups = { a = "3 ace", b = "d8" }', 'steps = [{ throw = { a = "3 ace", b = "d8" } }]']
WAIT = """
    dice.wait = { rule = "six", tally = "throws" }
    pool = false
    groups.a = "3 wait"
    tallies = { longest = "highest(a)", total = "sum(a)" }
    [rules.six]
    state.n = 0
    steps = [{ throw.die = "d6", set.n = "n + 1" }]
    repeat.until = "die == 6"
    tallies.throws = "n"
"""
# A d6 that explodes, in 216ths. 19 stands for itself and all above.
WEIGHTS = {6 * n + face: 6 ** (2 - n) for n in range(3) for face in range(1, 6)} | {19: 1}


@pytest.mark.parametrize("thrown", THROWN)
@pytest.mark.parametrize(
    ("tally", "read"),
    [
        ("min(sum(a), 19)", lambda a, b: min(sum(a), 19)),
        ("min(sum(best(a, 2)), 19)", lambda a, b: min(sum(a) - min(a), 19)),
        ("min(lowest(a), 15)", lambda a, b: min(*a, 15)),
        ("count(a, 8..14)", lambda a, b: sum(8 <= one <= 14 for one in a)),
        ("count(a, > 2 * sum(b))", lambda a, b: sum(one > 2 * b for one in a)),
        ("count(b, > highest(a))", lambda a, b: int(b > max(a))),
    ],
)
def test_odds_are_those_of_enumeration(thrown, tally, read):
    weights = Counter()
    for *a, b in product(WEIGHTS, WEIGHTS, WEIGHTS, range(1, 9)):
        weights[read(a, b)] += WEIGHTS[a[0]] * WEIGHTS[a[1]] * WEIGHTS[a[2]]
    odds = rule(f'{ACE}{thrown}\ntallies.x = "{tally}"').odds()
    assert odds.distribution("x") == {x: Fraction(w, 8 * 216**3) for x, w in weights.items()}


@pytest.mark.parametrize("thrown", THROWN)
def test_an_endless_total_has_a_tail_and_an_exact_mean(thrown):
    odds = rule(f'{ACE}{thrown}\ntallies.x = "sum(a)"').odds()
    spread = odds.spread("x")
    assert spread.mean == 3 * Fraction(21, 5)
    assert spread.tail == odds.chance(f"x >= {spread.tail_from}") > 0
    assert sum(spread.distribution.values()) + spread.tail == 1
    assert "tail" in odds.to_json()["tallies"]["x"]


def test_what_needs_an_infinite_sum_is_only_bounded():
    odds = rule(f'{ACE}groups.a = "2 ace"\ntallies.top = "highest(a)"').odds()
    low, high = odds.bounds("largest_set(a) == 2")
    assert low < Fraction(1, 7) < high < low + Fraction(1, 10**9)
    with pytest.raises(InexactError):
        odds.mean("top")
    assert odds.chance("top > 60") == 1 - (1 - Fraction(1, 6**10)) ** 2


def test_an_endless_tally_of_a_rule_with_steps_is_a_die():
    game = rule(WAIT)
    assert game.odds().chance("longest <= 40") == (1 - Fraction(5, 6) ** 40) ** 3
    assert game.odds().mean("total") == 18
    assert game.roll(faces=[1, 2, 6, 6, 3, 6]).final == (3, 1, 2)
    assert game.sample(4_000, seed=1).mean("total").estimate == pytest.approx(18, abs=0.6)


def test_dice_of_one_name_keep_their_own_parameters():
    game = rule("""
        parameters.sides = 4
        dice.ace = { roll = "d(sides)!" }
        groups.a = "ace"
        tallies.x = "sum(a)" """)
    assert [game.odds(sides=n).mean("x") for n in (4, 6)] == [Fraction(10, 3), Fraction(21, 5)]


@pytest.mark.parametrize("thrown", THROWN)
def test_a_roll_and_a_sample_go_as_far_as_the_dice_do(thrown):
    game = rule(f'{ACE}{thrown}\ntallies.x = "highest(a)"')
    assert game.roll(faces=[*[6] * 40, 1, 2, 3, 8]).tallies["x"] == 241
    estimate = game.sample(samples=3_000, seed=1)
    assert estimate.chance("x > 12").estimate == pytest.approx(1 - (35 / 36) ** 3, abs=0.02)
    assert estimate.counts("x") == game.sample(samples=3_000, seed=1).counts("x")


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        (f'{ACE}groups.a = "ace"\nrerolls.again.faces = "2..3"', 4.2 + (8.4 - 5) / 6),
        (f'{ACE}steps = [{{ throw.a = "ace", reroll = "only(a, 2..3)" }}]', 4.2 + (8.4 - 5) / 6),
        ('\ndice.swing = { roll = "d6! - d6!" }\ngroups.a = "swing"', 0),
    ],
)
def test_what_has_no_exact_odds_is_refused_and_can_be_sampled(text, mean):
    game = rule(f'{text}\ntallies.x = "sum(a)"')
    with pytest.raises(TooBigError, match=r"endlessly many|no lowest face") as caught:
        game.odds().chance("x > 3")
    assert caught.value.can_be_sampled
    assert game.sample(samples=3_000, seed=1).mean("x").estimate == pytest.approx(mean, abs=0.3)


def test_its_faces_set_nothing_off():
    with pytest.raises(DicewrightError, match="has no last face"):
        rule(f'{ACE}groups.a = {{ die = "ace", reroll = 2 }}\ntallies.x = "sum(a)"').roll()


def test_it_has_more_sides_than_any_other_die():
    game = rule(f'{ACE}groups.a = "ace + d8"\ntallies.x = "sum(with_sides(a, <= 8))"')
    assert game.odds().mean("x") == Fraction(9, 2)
    for again in ("rerolls.again.count = 1", 'steps = [{ reroll = "worst(a, 1)" }]'):
        game = rule(f'{ACE}groups.a = "d4 + ace"\ntallies.x = "sum(a)"\n{again}')
        assert game.roll(faces=[2, 2, 6, 1]).final == (2, 7)


def test_ties_of_two_endless_totals_are_bounded_without_a_long_search():
    text = """
    steps = [{ throw = { a = "d6!", b = "d8!" } }]
    repeat.until = "a != b"
    outcomes = { win = "a > b", loss = "true" }
    """
    with budget() as work:
        low, high = rule(text).odds().bounds("win")
    a, b = ({n: sides ** -(n // sides + 1) for n in range(400) if n % sides} for sides in (6, 8))
    wins, ties = (sum(a[x] * b[y] for x in a for y in b if holds(x, y)) for holds in (gt, eq))
    assert (low, high) == pytest.approx([wins / (1 - ties)] * 2, abs=1e-12)
    assert work.spent < 1_000_000


def test_a_far_target_for_two_endless_totals_is_still_exact():
    game = rule('\nsteps = [{ throw = { a = "d4!", b = "d4!" } }]\ntallies.t = "a * b"')
    die = {n: Fraction(1, 4 ** (n // 4 + 1)) for n in range(300) if n % 4}
    below = sum(die[a] * die[b] for a in die for b in die if a * b < 300)
    assert game.odds().chance("t >= 300") == 1 - below


def exploding(sides):
    return {n: sides ** -(n // sides + 1) for n in range(25 * sides) if n % sides}


@pytest.mark.parametrize(
    ("health", "throw", "harm"),
    [(10, 'x = "max(0, d8! - d4!)"', "x"), (30, 'x = "d8!", y = "d4!"', "max(0, x - y)")],
)
def test_a_duel_of_exploding_harm_against_exploding_armour(health, throw, harm):
    game = rule(f"""
        state = {{ a = {health}, b = {health} }}
        repeat.until = "a <= 0 or b <= 0"
        outcomes = {{ win = "b <= 0", loss = "true" }}
        steps = [
            {{ throw = {{ {throw} }}, set.b = "b - {harm}" }},
            {{ when = "b > 0", throw = {{ {throw} }}, set.a = "a - {harm}" }},
        ]
    """)
    harms = Counter()
    for (x, p), (y, q) in product(exploding(8).items(), exploding(4).items()):
        harms[min(max(0, x - y), health)] += p * q
    miss = harms.pop(0)

    @cache
    def wins(ours, theirs):
        """For whoever strikes next."""
        if ours <= 0:
            return 0

        def by_hitting(one, other):
            return sum(p * (1 - wins(other - n, one)) for n, p in harms.items())

        after_a_miss = 1 - miss - by_hitting(theirs, ours)
        return (by_hitting(ours, theirs) + miss * after_a_miss) / (1 - miss**2)

    assert game.odds().bounds("win") == pytest.approx([wins(health, health)] * 2, abs=1e-12)


def test_rounds_are_not_counted_past_what_explosions_leave_open():
    game = rule("""
        state = { health = 3, rounds = 0 }
        tallies.rounds = "rounds"
        [[steps]]
        throw.attack = { die = "d10", count = 5, explode = 10 }
        throw.harm = { die = "d10", count = "count(attack, >= 8)", explode = 10 }
        set = { health = "health - count(harm, >= 6)", rounds = "rounds + 1" }
        until = "health <= 0"
    """)
    # What one die of each throw comes to with its explosions, as far as matters.
    die = [Fraction(7, 10), *(Fraction(27, 10 ** (n + 1)) for n in range(1, 30))]
    hits = icepool.Die({n: int(p * 10**30) for n, p in enumerate(die)})
    harm = icepool.Die({0: 5_000, 1: 4_500, 2: 450, 3: 50})
    first = ((5 @ hits).clip(None, 40) @ harm >= 3).probability(True)
    with budget() as work:
        found = game.odds().spread("rounds").bounds[1]
    assert found == pytest.approx([first] * 2, abs=1e-12)
    assert work.spent < 1_000_000


def test_a_duel_whose_explosions_all_end_it_needs_no_state_between_bounds():
    game = rule("""
        state = { a = 60, b = 60 }
        repeat.until = "a <= 0 or b <= 0"
        outcomes = { win = "b <= 0", loss = "true" }
        steps = [
            { throw.x = "d10!", set.b = "b - x" },
            { when = "b > 0", throw.x = "d10!", set.a = "a - x" },
        ]
    """)
    die = {n: Fraction(1, 10 ** (n // 10 + 1)) for n in range(60) if n % 10}

    @cache
    def survives(blows, health):
        return (
            sum(p * survives(blows - 1, health - n) for n, p in die.items() if n < health)
            if blows
            else 1
        )

    wins = sum((survives(n, 60) - survives(n + 1, 60)) * survives(n, 60) for n in range(60))
    with budget(1):
        assert game.odds().chance("win") == wins


def test_a_count_that_is_cut_short_does_not_blur_the_rounds_before():
    game = rule("""
        state.n = 0
        tallies.n = "n"
        [[steps]]
        throw = { tie = "d6! == d6!", stop = "d1000" }
        set.n = "n + 1"
        until = "tie == 1 and stop == 1"
    """)
    with budget(0.5):
        odds = game.odds()
        first, last = odds.spread("n").bounds[1], odds.value_lines("n", short=True)[-1]
    assert first == pytest.approx([1 / 7_000] * 2, abs=1e-4)
    assert last.high is None and last.chance.low > Fraction(1, 2)


def test_an_unread_choice_whose_options_an_explosion_leaves_open():
    game = rule("""
        parameters.policy = "low"
        policies.low.side = "0"
        aim.highest = "coin"
        tallies.coin = "coin"
        steps = [
            { throw.luck = "d6! + 1" },
            { choose.bet = "0..1" },
            { choose.side = "0..(luck + bet) % 2" },
            { throw.coin = "d2" },
        ]
    """)
    assert game.odds().mean("coin") == Fraction(3, 2)


@pytest.mark.parametrize(("more", "mean"), [("0", 0), ("a >= 3", Fraction(2, 3))])
def test_the_mean_of_an_exploding_die_and_another_that_is_thrown_with_it(more, mean):
    game = rule(f"""
        state = {{ n = 0, m = 0 }}
        tallies.total = "n + m"
        [[steps]]
        times = 2
        throw = {{ a = {{ die = "d6", explode = 6 }}, b = "d20" }}
        set = {{ n = "n + a + b", m = "m + ({more})" }}
    """)
    assert game.odds().mean("total") == 2 * (Fraction(21, 5) + Fraction(21, 2) + mean)
