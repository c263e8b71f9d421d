"""Generated procedures that keep, draw, choose and re-roll dice, against every possible roll.

The solver merges throws and faces, and reads kept dice early. The roller does none of that.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import comb
from random import Random

import pytest

from dicewright.dice.die import Face
from dicewright.language.nodes import Dice, Rank
from dicewright.language.throwing.reading import Lying, ranked
from dicewright.support.budget import budget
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
    "sum(only({a} + {b}, 1))",
    "largest_set(without({a} + {b}, >= 2))",
    "highest(only({a}, 3, 4))",
    "count({a} + {b}, n)",
    "sum(best({a} + {b}, 2))",
    "sum(only({a} + deck, 'red'))",
    "count({a}, 'red')",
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
        'reroll = "worst(only(x, 1), 1)"',
        'reroll = "if n > 1 then only(y, 2) else none"',
        'choose.again = { from = "only(x, < 3)", count = "0..1" }\nreroll = "again"',
    ]
    first = ['draw.card = "deck"', 'throw.y = "d2"', 'throw.x = "2d3"']
    later = random.sample(lines, random.randint(1, 3))
    later = [f'when = "{some(READINGS)} > 0"\n' * (random.random() < 0.2) + line for line in later]
    steps = "".join(f"[[steps]]\n{line}\n" for line in first + later)
    return rule(f"""
        decks.deck = "1+red 1+blue 2+red 3 4"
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


@pytest.mark.parametrize("aim", ["count(x, 6)", "count(x, 3)", "count(x, 1, 6)", "1"])
@pytest.mark.parametrize(("dice", "count"), [("2d6", "0..1"), ("2d6", "1"), ("d4 + d6", "1")])
def test_a_tie_in_best_play_falls_as_it_does_in_a_roll(aim, dice, count):
    game = rule(f"""
        aim = "{aim}"
        tallies.fours = "count(x, 4)"
        [[steps]]
        throw.x = "{dice}"
        choose.again = {{ from = "x", count = "{count}" }}
        reroll = "again"
    """)
    assert dict(game.odds().joint("fours")) == by_rolling(game)


def test_a_choice_that_the_aim_never_reads_takes_the_lowest_die():
    game = rule("""
        aim = "count(x, 2)"
        tallies.taken = "count(last, 2)"
        [[steps]]
        throw.x = "2d3"
        choose.again = "x"
        reroll = "again"
        [[steps]]
        choose.last = { from = "x", count = 1 }
    """)
    assert dict(game.odds().joint("taken")) == by_rolling(game)


def test_each_hand_is_held_only_as_closely_as_it_is_read():
    odds = rule("""
        aim = "wounds"
        tallies.wounds = "count(wound, >= 4)"
        [[steps]]
        throw.hit = "20d6"
        reroll = "worst(only(hit, < 3), 1)"
        throw.wound = "(count(hit, >= 3) + count(hit, 6))d6"
        [[steps]]
        choose.again = { from = "wound", count = "0..1" }
        reroll = "again"
    """).odds()
    # A hit die makes 0, 1 or 2 wound dice. That they all fail is as likely as that none does.
    one, one_hit = Fraction(15, 24), Fraction(7, 24)
    all_alike = one_hit**20 + (one**20 - one_hit**20) * one
    hit_dice, no_dice = 21 - Fraction(2, 3) ** 20, Fraction(1, 3) ** 21
    with budget(1):
        assert odds.mean("wounds") == hit_dice * Fraction(5, 12) + (1 - all_alike) / 2
    assert odds.chance("wounds == 0") == no_dice + (all_alike - no_dice) / 2


def test_a_count_over_hands_that_are_thrown_far_apart_is_taken_from_each():
    odds = rule("""
        aim = "count(mine + others, 1, face) >= 25"
        tallies.bid = "count(mine + others, 1, face)"
        [[steps]]
        throw.mine = "d6"
        choose.face = "2..6"
        throw.others = "60d6"
    """).odds()
    with budget(0.5):
        assert odds.mean("bid") == 21


def test_cards_that_a_filter_keeps_from_a_pattern_are_all_alike():
    odds = rule("""
        decks.deck = "1..25 snake snake spider spider"
        state.path = "none"
        tallies.cards = "dice(path)"
        [[steps]]
        draw.card = "deck"
        set.path = "path + card"
        until = "largest_set(only(path, 0)) > 1"
    """).odds()
    with budget(0.5):  # The second or the third of four hazards ends it, and each is 6 cards on.
        assert odds.mean("cards") == 6 * (2 * Fraction(1, 3) + 3 * Fraction(2, 3))


def test_chips_that_are_only_added_up_are_alike_whatever_their_colour():
    colours = ("red", "blue", "green", "black", "pink")
    chips = " ".join(f"{value}+{colour}" for colour in colours for value in (1, 2, 4))
    odds = rule(f"""
        decks.bag = "1+white 1+white 2+white 3+white {chips}"
        state.pot = "none"
        tallies.score = "sum(pot)"
        [[steps]]
        draw.chip = "bag"
        set.pot = "pot + chip"
        until = "sum(only(pot, 'white')) >= 7"
    """).odds()
    with budget(1):  # Each other chip comes before the last of four whites 4 times in 5.
        assert odds.mean("score") == 7 + 35 * Fraction(4, 5)


def test_draws_that_follow_each_other_are_one_deal():
    odds = rule("""
        decks.deck = { faces = "1..13", suits = "rams crows tomes masks" }
        tallies.top = "max(flip, highest(hand))"
        [[steps]]
        draw.hand = { from = "deck", count = 6 }
        [[steps]]
        draw.flip = "deck"
    """).odds()
    with budget(0.5):
        assert odds.chance("top <= 10") == Fraction(comb(40, 7), comb(52, 7))


def test_a_reading_of_two_hands_follows_whichever_is_drawn_again():
    odds = rule("""
        decks = { red = "1 1 2", blue = "1 2" }
        tallies.after = "largest_set(a + b)"
        [[steps]]
        draw = { a = { from = "red", count = 2 }, b = { from = "blue", count = 2 } }
        set = { before = "largest_set(a + b)", red = "first(red)" }
        [[steps]]
        draw.a = { from = "red", count = 3 }
    """).odds()
    assert dict(odds.distribution("after")) == {3: 1}


@pytest.mark.parametrize(
    "tally",
    [
        "count(b, lowest(a)..highest(k))",
        "count(only(b, > sum(a)), > highest(k))",
        "count(b, > count(k, > sum(a)))",
        "count(only(k, > sum(a)), > sum(b))",
        "if n > 0 then count(a, 2 / n) else 0",
        "if n > 0 then sum(best(a + b, 2 / n)) else 1",
    ],
)
def test_faces_that_depend_on_several_things_or_on_a_guarded_division(tally):
    game = rule(f"""
        decks.k = "1 2 3"
        state.n = 0
        tallies.t = "{tally}"
        steps = [{{ draw = {{ a = "k", b = "k" }} }}]
    """)
    assert dict(game.odds().joint("t")) == by_rolling(game)


def test_two_bridge_hands_are_counted_by_suit():
    odds = rule("""
        decks.deck = { faces = "2..14", suits = "clubs diamonds hearts spades" }
        tallies = { spades = "count(north + south, 'spades')", hearts = "count(south, 'hearts')" }
        [[steps]]
        draw = { north = { from = "deck", count = 13 }, south = { from = "deck", count = 13 } }
    """).odds()
    all_spades = Fraction(comb(39, 13), comb(52, 26))
    assert odds.chance("spades == 13 and hearts <= 13") == all_spades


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


def test_a_tie_between_dice_of_one_size_does_not_depend_on_earlier_rolls():
    text = """
        dice = { good = "1 2 2", bad = "1 1 2" }
        tallies.total = "sum(hand)"
        steps = [{ throw.hand = "1 bad + 1 good", reroll = "worst(hand, 1)" }]
    """
    game = rule(text)
    game.roll(faces=[1, 2, 1])
    assert game.roll(faces=[1, 1, 2]).dice[1].faces[1:]
    # The good die is thrown again unless the bad one is the lower.
    assert game.odds().mean("total") == rule(text).odds().mean("total") == Fraction(89, 27)
    assert game.odds().joint("total") == by_rolling(game)


def test_nor_does_a_tie_between_two_kinds_of_ordinary_dice():
    text = '\ntallies.x = "sum(a)"\nsteps = [{ throw.a = "d3 + dF", reroll = "worst(a, 1)" }]'
    used = rule(text)
    used.roll(faces=[2, 1, 1])
    assert rule(text).odds().joint("x") == by_rolling(used) == by_rolling(rule(text))


@pytest.mark.parametrize("from_top", [False, True])
def test_a_rank_takes_the_first_of_equal_dice(from_top):
    for faces in combinations_with_replacement(map(Face, range(3)), 5):
        dice = [Lying(face, face, 0, place) for place, face in enumerate(faces)]
        for skip, take in product(range(7), [None, *range(7)]):
            wanted = Counter(sorted(faces, reverse=from_top)[skip:][:take])
            first = [d for d in dice if d.place < faces.index(d.face) + wanted[d.face]]
            assert ranked(dice, Rank(Dice("pool"), skip, take, from_top)) == first


def test_the_highest_and_lowest_dice_are_paired_off_round_by_round():
    game = rule("""
        state.pairs = 0
        tallies.pairs = "pairs"
        [[steps]]
        throw.hand = "5d10"
        [[steps]]
        while = "dice(hand) >= 2 and highest(hand) + lowest(hand) >= 10"
        set = { pairs = "pairs + 1", hand = "drop_worst(drop_best(hand, 1), 1)" }
    """)
    throws = map(sorted, product(range(1, 11), repeat=5))
    ways = Counter((a + e >= 10) * (1 + (b + d >= 10)) for a, b, _, d, e in throws)
    with budget(0.15):
        found = game.odds().distribution("pairs")
    assert found == {pairs: Fraction(n, 10**5) for pairs, n in ways.items()}
