"""Loops over dice are written out, which must change their cost and nothing else."""

from itertools import pairwise
from random import Random

import pytest

from dicewright import DicewrightError
from dicewright.exact.procedures import solver
from dicewright.support.budget import budget
from tests.procedures.conftest import by_rolling, by_sorted_throws, rule

HEAD = """
decks.deck = "1 1 2 3 3"
dice.odd = "- 1 2+hit 2"
tables.points = { 0 = 0, 1 = 5, 2 = 3, 3 = 9, 4 = 1 }
state = { k = 0, m = 1, last = 0, flag = false, kept = "none" }
"""
THROWS = [
    'throw.h = "3d3"',
    'throw.h = "d2+2d4"',
    'throw.h = "2odd"',
    'draw.h = { from = "deck", count = 3 }',
    'throw.h = "2d3"\nreroll = "worst(h, 1)"',
    'throw.h = "2d3"\nset.k = "highest(h)"',
    'throw.h = "3d3"\nset.kept = "best(h, 2)"',
]
LOOPS = [
    'each = { f = "h" }',
    'each = { f = "h" }\norder = "lowest"',
    'each = { f = "only(h, >= 2)" }',
    'each = { f = "drop_best(h, 1)" }',
    'each = { f = "unique(h + kept)" }\norder = "lowest"',
    'each = { f = "h" }\nwhen = "f > last"',
    'each = { f = "h" }\nuntil = "k > 3"',
    'each = { f = "1..3" }',
    'each = { f = "1..dice(h)" }\norder = "highest"',
    'each = { f = "0..3" }\nwhen = "count(h, == f) > 0"',
    'each = { f = "1..3" }\nwhile = "m < 4"',
    'each = { f = "1..3", alike = "h" }\nset.m = "m + dice(alike) * last"',
]
SETS = [
    'set.k = "k + f * count(h, == f)"',
    'set.k = "k + (count(h, == f + 1) > 0)"',
    'set.k = "k + nth_lowest(h, f) * m"',
    'set.k = "if f > last then k + sum(h) else k"',
    'set.k = "max(k, points(f))"',
    'set.last = "f"',
    'set.last = "k - last"',
    'set.flag = "not flag and f != 2"',
    'set.flag = "flag or count(h, >= k) > 1"',
    'set.kept = "best(h, f)"',
    'set.kept = "kept + only(h, 3)"',
]
TALLIES = ["k", "k * largest_set(h)", "last + m", "flag", "k + sum(kept)", "k * 10 + last"]


def generated(seed, throws=THROWS):
    random = Random(seed)
    steps = [random.choice(throws)]
    for _ in range(random.choice([1, 1, 2])):
        sets = {one.split()[0]: one for one in random.sample(SETS, 3)}
        steps.append("\n".join([random.choice(LOOPS), *sets.values()]))
    end = random.choice(["", "", '[[steps]]\nthrow.b = "d2"\nset.k = "k * b"\n'])
    end = "[repeat]\ntimes = 2\n" if '"2d3"\nset' in steps[0] else end
    text = "".join(f"[[steps]]\n{step}\n" for step in steps)
    return f'{HEAD}{text}{end}[tallies]\nx = "{random.choice(TALLIES)}"'


def test_generated_loops_give_the_odds_of_every_roll(monkeypatch):
    made, unrolled = [], solver.unrolled
    monkeypatch.setattr(solver, "_STEPS_TO_HOLD", 0)
    monkeypatch.setattr(
        solver, "unrolled", lambda *given: made.append(unrolled(*given)) or made[-1]
    )
    for seed in range(60):
        game = rule(generated(seed))
        assert game.odds().joint("x") == by_rolling(game), generated(seed)
    assert len(list(filter(None, made))) > 30


@pytest.mark.parametrize(
    "first", ["", 'throw.a = "d2"\nset.kept = "a"', 'draw.a = "deck"\nset.k = "sum(a)"']
)
@pytest.mark.parametrize(
    ("loop", "tally"),
    [
        ('throw.c = "d3"\nset.kept = "kept + c"', "straight(kept) * sum(kept)"),
        ('throw.c = "d3"\nset.kept = "kept + c"', "sum(kept) * 10 + sum(c)"),
        ('throw.c = "d3"\nset.kept = "kept + c + c"', "largest_set(kept)"),
        ('throw.c = "d3"\nset.kept = "kept + kept + c"', "sum(best(kept, 3))"),
        ('throw.c = "d3"\nset.kept = "best(kept + c, 1) + c"', "sum(kept)"),
        ('throw.c = "d2"\nset.kept = "kept + c"\nuntil = "pairs(kept) > 0"', "sum(kept)"),
        ('throw.c = "d2"\nset.kept = "kept + c"\nwhile = "sum(kept) < 2"', "sum(kept)"),
        ('throw.c = "d2"\nreroll = "only(c, 1)"\nset.kept = "kept + c"', "distinct(kept)"),
        ('draw.c = "deck"\nset.kept = "kept + c"', "sum(unique(kept)) * 10 + highest(deck) + k"),
        ('throw.c = "d2"\nset.kept = "kept + c"\n[repeat]\ntimes = 2', "largest_set(kept)"),
    ],
)
def test_dice_gathered_one_at_a_time_give_the_odds_of_every_roll(monkeypatch, first, loop, tally):
    monkeypatch.setattr(solver, "_STEPS_TO_HOLD", 0)
    steps = f"[[steps]]\n{first}\n" * bool(first) + f"[[steps]]\ntimes = 2\n{loop}"
    game = rule(f'{HEAD}tallies.x = "{tally}"\n{steps}')
    assert game.odds().joint("x") == by_rolling(game)


@pytest.mark.parametrize(
    "steps",
    [
        'times = 2\ndraw = { c = "uneven", e = "uneven" }\nset = { kept = "kept + c", h = "h + e" }'
        '\n[[steps]]\nset.k = "highest(kept) > highest(h)"',
        'throw.a = "d2"\n[[steps]]\nwhen = "a == 1"\nthrow.deck = "2d3"\n'
        '[[steps]]\neach = { f = "deck" }\nset.k = "k + count(deck, <= f)"',
    ],
)
def test_a_deck_keeps_its_order_of_dealing_and_its_size(monkeypatch, steps):
    monkeypatch.setattr(solver, "_STEPS_TO_HOLD", 0)
    head = HEAD.replace("kept =", 'h = "none", kept =')
    uneven = 'decks.uneven = { faces = "1..5", weights = [9, 5, 3, 2, 1] }'
    game = rule(f'{head}{uneven}\ntallies.x = "k"\n[[steps]]\n{steps}')
    assert game.odds().joint("x") == by_rolling(game)


@pytest.mark.parametrize(
    ("loop", "fault"),
    [
        ('each = { f = "1..10" }\nset.k = "60 / count(h, >= 11 - f)"', "Division by zero"),
        ('each = { f = "h" }\nset.k = "k + count(h, == f) + points(f) * last"', "no entry"),
    ],
)
def test_a_fault_counts_though_its_value_is_overwritten_or_cancels(loop, fault):
    game = rule(f'{HEAD}tallies.x = "k"\n[[steps]]\nthrow.h = "6d10"\n[[steps]]\n{loop}')
    with pytest.raises(DicewrightError, match=fault):
        game.odds().mean("x")


def test_seven_cards_drawn_one_at_a_time_cost_what_one_draw_does():
    head = """
        decks.deck = { faces = "1..13", copies = 4 }
        state.hand = "none"
        tallies.x = "sum(matched(hand)) * straight(hand)"
        [[steps]]
    """
    at_once = rule(head + 'draw.hand = { from = "deck", count = 7 }').odds().distribution("x")
    singly = rule(head + 'times = 7\ndraw.card = "deck"\nset.hand = "hand + card"')
    with budget(1):
        assert singly.odds().distribution("x") == at_once


@pytest.mark.parametrize(
    ("loop", "by_hand"),
    [
        (
            'each = { i = "1..size" }\nset.k = "k + (nth_lowest(pool, i) >= i + 2)"',
            lambda faces: sum(face >= i + 2 for i, face in enumerate(faces, 1)),
        ),
        (
            'each = { f = "pool" }\nset.k = "k + (count(pool, == f + 1) > 0)"',
            lambda faces: sum(face + 1 in faces for face in faces),
        ),
        (
            'each = { f = "1..20" }\nset.k = "k + f * count(pool, == f) * count(pool, == f)"',
            lambda faces: sum(face * faces.count(face) for face in faces),
        ),
        (
            'each = { i = "2..dice(pool)" }\nwhen = "nth_lowest(pool, i - 1) > 3"\n'
            'set.k = "max(k, nth_lowest(pool, i) - nth_lowest(pool, i - 1))"',
            lambda faces: max([0, *(high - low for low, high in pairwise(faces) if low > 3)]),
        ),
    ],
)
def test_a_loop_over_five_d20_holds_no_dice(loop, by_hand):
    game = rule(f'\ndie = "d20"\nstate.k = 0\ntallies.x = "k"\n[[steps]]\n{loop}')
    with budget(1.5):
        found = game.odds(5).distribution("x")
    assert found == by_sorted_throws(5, 20, by_hand)
