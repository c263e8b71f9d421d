"""Best play by plain enumeration, held to the states' best play and to sums worked out here."""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from random import Random

import pytest

from dicewright import DicewrightError
from dicewright.exact.procedures import following
from dicewright.exact.procedures.enumeration import Enumeration
from dicewright.exact.procedures.solver import ProcedureSolver
from dicewright.language.procedures.setups import procedure_of
from dicewright.support.budget import budget
from tests.procedures.conftest import by_rolling, by_sorted_throws, give_the_states_no_time, rule
from tests.procedures.test_enumeration import enumerated
from tests.procedures.test_unrolling import HEAD, LOOPS, SETS, THROWS

BLIND = [
    'choose.n = "0..2"\nset.m = "n"',
    'choose = ["bold", "shy"]\nset.k = "k + 2 * shy"\nset.last = "3 * bold"',
    'choose.w = { from = "1..4", when = "w != 2" }\nset.m = "w"\nset.k = "k - w"',
]
SEEING = [
    'choose = { high = "sum(h) > 4", low = "true", none_ = "k < 2" }\nset.m = "high + 2 * low"',
    'choose.face = "lowest(h)..3"\nset.last = "face"',
    'choose.some = { from = "h", count = "0..1" }\nset.kept = "some"',
    'choose.few = { from = "h", when = "sum(few) <= 4" }\nset.kept = "few"\nset.m = "dice(few)"',
    'choose.out = { from = "h", count = 1 }\nset.k = "k + count(out, 2)"\nset.h = "cancel(h, out)"',
    'choose.again = { from = "h", count = "0..2" }\nreroll = "again"',
    'times = 2\nchoose = ["risk", "stay"]\n[[steps.steps]]\nwhen = "risk"\nthrow.r = "2d3kl1"\n'
    'set.k = "k + 2 * r - 3"',
    'when = "pairs(h) > 0"\nchoose.bet = "0..2"\nthrow.c = "d3"\nset.k = "k + bet * (c - m)"',
]
AIMS = ["k", "k % 4", "k + sum(kept)", "k * m - last", "k > 4", "flag", "count(kept, 2)", "m"]
SUITED = 'draw.h = { from = "pack", count = 3 }'


def generated(seed):
    random = Random(seed)
    sets = {one.split()[0]: one for one in random.sample(SETS, 3)}
    steps = [*random.sample(SEEING, random.choice([1, 2]))]
    steps.insert(random.randint(0, len(steps)), "\n".join([random.choice(LOOPS), *sets.values()]))
    dice = (one for one in [*THROWS, SUITED] if "draw" not in one or "reroll" not in str(steps))
    steps = [*random.sample(BLIND, random.choice([0, 1])), random.choice([*dice]), *steps]
    text = "".join(f"[[steps]]\n{step}\n" for step in steps)
    aim = f'aim.{random.choice(["highest", "lowest"])} = "{random.choice(AIMS)}"\n'
    pack = 'decks.pack = { faces = "1..3", suits = "red blue" }\n' * (SUITED in steps)
    kept = "sum(kept)" + " + 10 * count(kept, 'red')" * bool(pack)
    return f'{HEAD}{pack}{aim}{text}[tallies]\nx = "k"\ny = "m * 10 + last"\nz = "{kept}"'


def by_states(game):
    solver = ProcedureSolver(procedure_of(setup := game.setup(None)))
    nodes = solver._filled(list(setup.program.tallies.values()))
    rows, total, _ = solver.states.weights(nodes, None)
    return {row: Fraction(weight, total) for row, weight in rows.items()}


def or_fault(method, text):
    try:
        return method(rule(text))
    except DicewrightError:
        return "a fault"


@pytest.mark.parametrize("most_cases", [200_000, 7])
def test_generated_choices_are_made_as_the_states_make_them(monkeypatch, most_cases):
    monkeypatch.setattr(following, "MOST_CASES", most_cases)
    texts = map(generated, range(most_cases, most_cases + 50))
    found = [(table, text) for text in texts if (table := or_fault(enumerated, text))]
    assert sum(table != "a fault" for table, _ in found) > 30
    for table, text in found:
        assert table == or_fault(by_states, text), text


def test_the_listed_play_is_that_of_the_states(monkeypatch):
    game = rule("""
        state = { purse = 0, bought = 0 }
        aim.highest = "bought * 2 - loan"
        tallies.bought = "bought"
        [[steps]]
        choose.loan = "0..3"
        [[steps]]
        throw.price = "2d3"
        choose = { haggle = "sum(price) > 2", pay = "true" }
        set.purse = "2 * loan - haggle"
        [[steps]]
        each.cost = "price"
        when = "cost - haggle <= purse"
        set = { purse = "purse - cost + haggle", bought = "bought + 1" }
    """)
    by_the_states = game.odds().policy()
    give_the_states_no_time(monkeypatch)
    odds = game.odds()
    assert odds.policy() == by_the_states
    assert len(by_the_states) == 2
    assert Enumeration.name in odds._solver.methods


@pytest.mark.parametrize("last", ['set.share = "sum(h) / n"', 'choose.share = "1..n"'])
def test_a_tally_may_have_no_value_after_an_option_that_is_never_taken(monkeypatch, last):
    game = rule(f"""
        aim.highest = "n"
        tallies.x = "share"
        [[steps]]
        throw.h = "2d3"
        choose.n = "0..lowest(h)"
        [[steps]]
        {last}
    """)
    wanted = dict(game.odds().joint("x"))
    give_the_states_no_time(monkeypatch)
    assert dict(game.odds().joint("x")) == wanted
    assert sum(wanted.values()) == 1


def test_a_roll_is_advised_as_the_states_advise_it(monkeypatch):
    advice, given = ProcedureSolver.advice, []

    def noted(solver, place, values, options):
        worths, best = advice(solver, place, values, options)
        given.append((worths, options.index(best)))
        return worths, best

    def advised(text):
        given.clear()
        return or_fault(lambda game: dict(game.roll(seed=1).tallies), text), given[:]

    monkeypatch.setattr(ProcedureSolver, "advice", noted)
    texts = list(map(generated, range(40)))
    by_the_states = list(map(advised, texts))
    assert sum(len(given) for _, given in by_the_states) > 40
    give_the_states_no_time(monkeypatch)
    for text, wanted in zip(texts, by_the_states, strict=True):
        assert advised(text) == wanted, text


def test_a_choice_whose_condition_leaves_no_option():
    game = rule("""
        aim.highest = "n"
        tallies.x = "n"
        [[steps]]
        throw.h = "2d3"
        choose.n = { from = "1..2", when = "n < lowest(h)" }
    """)
    with pytest.raises(DicewrightError, match="left with no options"):
        enumerated(game)


def test_a_tie_falls_as_in_a_roll_though_the_states_are_given_no_time(monkeypatch):
    give_the_states_no_time(monkeypatch)
    game = rule("""
        aim.lowest = "count(out, 2) > 1"
        tallies.twos = "count(out, 2)"
        [[steps]]
        throw.h = "3d3"
        choose.out = { from = "h", count = 1 }
    """)
    assert dict((odds := game.odds()).joint("twos")) == by_rolling(game)
    assert Enumeration.name in odds._solver.methods


def test_calling_a_number_after_seeing_five_d20():
    def misses(faces):
        called = max(range(1, 21), key=lambda n: n * sum(face >= n for face in faces))
        return sum(face < called for face in faces)

    game = rule("""
        state = { score = 0, misses = 0 }
        aim.highest = "score"
        tallies = { score = "score", misses = "misses" }
        [[steps]]
        throw.hand = "5d20"
        choose.called = "1..20"
        [[steps]]
        each.face = "hand"
        set.score = "score + (if face >= called then called else 0)"
        set.misses = "misses + (face < called)"
    """)
    scores = by_sorted_throws(5, 20, lambda f: max(n * (5 - at) for at, n in enumerate(f)))
    odds = game.odds()
    with budget():
        assert odds.mean("score") == sum(score * chance for score, chance in scores.items())
        assert odds.distribution("misses") == by_sorted_throws(5, 20, misses)


def test_keeping_dice_up_to_twenty_one_with_no_loop():
    def score(faces):
        parts = (some for size in range(8) for some in combinations(faces, size))
        return max(sum(s) * (len({*s}) + 1) for s in {*parts} if sum(s) <= 21) - sum(faces)

    game = rule("""
        aim.highest = "score"
        tallies.score = "sum(kept) * distinct(kept) - sum(cancel(hand, kept))"
        [[steps]]
        throw.hand = "7d10"
        choose.kept = { from = "hand", when = "sum(kept) <= 21" }
    """)
    assert game.odds().distribution("score") == by_sorted_throws(7, 10, score)


def test_a_bid_between_two_wide_dice():
    def gain(worth, bid):
        return 4 * bid * (worth - 2 * bid)

    paid = Counter()
    for worth in range(1, 201):
        bid = max(range(51), key=lambda bid: gain(worth, bid))
        paid[bid] += Fraction(4 * bid, 40_000)
        paid[0] += Fraction(200 - 4 * bid, 40_000)
    game = rule("""
        aim.highest = "if won then worth - bid * 2 else 0"
        tallies.paid = "bid * won"
        [[steps]]
        throw.worth = "d200"
        choose.bid = "0..50"
        throw.rival = "d200"
        set.won = "bid * 4 >= rival"
    """)
    assert game.odds().distribution("paid") == +paid
