"""A small rule for each part of the language: solved, sampled, and rolled in every way."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import dicewright
from dicewright import DicewrightError
from tests.procedures.conftest import by_rolling, example, rule

RULES = {
    "a count and a size from earlier dice": """
        [[steps]]
        throw = { n = "d3", hand = "(n - 1)d(n + 1)" }
        [tallies]
        top = "highest(hand)"
        over = "count(hand, >= n)"
        kept = "sum(best(hand, n - 2))"
    """,
    "notation with names in it": """
        [state]
        bonus = -1
        [[steps]]
        times = 2
        throw = { roll = "2d2kh1 + bonus" }
        set = { bonus = "roll - 2" }
        [tallies]
        roll = "roll"
    """,
    "two throws read together, and apart": """
        [[steps]]
        throw = { ours = "2d3", theirs = "d3" }
        set = { won = "wins(ours, theirs)" }
        [[steps]]
        throw = { theirs = "d2" }
        [tallies]
        won = "won"
        left = "dice(cancel(ours, theirs))"
    """,
    "a target that changes after the throw": """
        [state]
        need = 2
        hits = 0
        [[steps]]
        times = 2
        throw = { hand = "2d3" }
        set.hits = "hits + count(hand, >= need)"
        set.need = "lowest(hand)"
        set.again = "count(hand, > need)"
        [tallies]
        hits = "hits"
        again = "again"
    """,
    "dice kept in the state": """
        [state]
        kept = "none"
        [[steps]]
        times = 2
        throw = { hand = "2d3" }
        set = { kept = "if sum(hand) > 3 then kept + worst(hand, 1) else best(kept + hand, 2)" }
        [tallies]
        total = "kept"
        same = "largest_set(kept)"
    """,
    "kept dice, read as they are thrown": """
        [state]
        total = 0
        [[steps]]
        times = 2
        throw = { ours = "2d2", theirs = "d3" }
        set.left = "cancel(ours, theirs)"
        set.top = "best(left + theirs, 2)"
        set.total = "total + top"
        [tallies]
        total = "total"
        over = "count(left, > lowest(top))"
        twice = "sum(worst(top + top, 3)) + 10 * largest_set(top + ours)"
    """,
    "kept dice whose source is thrown again": """
        [[steps]]
        throw.hand = "2d3"
        set.kept = "best(hand, 1)"
        throw.other = "d2"
        set.both = "only(kept + other, >= 2)"
        reroll = "hand"
        [tallies]
        kept = "kept"
        high = "dice(both)"
        hand = "hand"
    """,
    "re-rolls by face, as part of the throw": """
        [[steps]]
        throw = { n = "d2", hand = { die = "d3", count = "n", modifier = 1 } }
        reroll = "without(only(hand, < 4), 3)"
        [[steps]]
        throw = { last = "d3" }
        reroll = "last"
        [tallies]
        total = "hand + last"
        top = "highest(hand)"
    """,
    "a re-roll by face that may be passed over, and then another": """
        [[steps]]
        throw = { coin = "d2", hand = "2d2" }
        [[steps]]
        when = "coin == 1"
        reroll = "only(hand, 1)"
        [[steps]]
        reroll = "only(hand, 1)"
        [tallies]
        total = "hand"
    """,
    "throws in a row, read together": """
        [[steps]]
        throw.ours = "2d3"
        [[steps]]
        throw.theirs = "2d2"
        [[steps]]
        throw.ours = "(wins(ours, theirs))d2"
        [[steps]]
        times = 2
        throw.theirs = "d2"
        [tallies]
        tied = "ties(ours, theirs)"
    """,
    "cards that are read alike": """
        [decks]
        deck = "1 2 3 4 5 skull"
        [state]
        evens = 0
        [[steps]]
        times = 3
        draw.card = "deck"
        set.evens = "evens + (card % 2 == 0)"
        until = "card >= 5 or count(card, 'skull') > 0"
        [tallies]
        evens = "evens"
        left = "count(deck, 1..2)"
    """,
    "merged faces beside dice that are summed": """
        [[steps]]
        throw = { hand = "2d3", harm = "d3" }
        reroll = "if harm > 1 then only(hand, < 3) else none"
        [[steps]]
        throw.extra = "count(hand, 3)d2"
        [tallies]
        damage = "harm + extra"
    """,
    "a forced re-roll of weighted dice": """
        [dice]
        odd = { faces = [1, 2, 5], weights = [3, 1, 2] }
        [[steps]]
        throw = { hand = "3 odd" }
        reroll = "worst(hand, 1)"
        [tallies]
        total = "hand"
    """,
    "each die, lowest first": """
        [state]
        budget = 4
        bought = 0
        [[steps]]
        throw = { prices = "4d3" }
        [[steps]]
        each = { price = "prices" }
        order = "lowest"
        when = "price <= budget"
        set = { budget = "budget - price", bought = "bought + 1" }
        [tallies]
        bought = "bought"
        budget = "budget"
    """,
    "two pools in step, stopping early": """
        [state]
        lead = 0
        [[steps]]
        throw = { ours = "3d2", theirs = "2d3" }
        [[steps]]
        each = { one = "ours", other = "theirs" }
        set = { lead = "2 * lead + one - other" }
        until = "lead < -1"
        [tallies]
        lead = "lead"
    """,
    "two hands from one deck": """
        [decks]
        deck = { faces = "1..4", copies = [1, 2, 1, 3] }
        [[steps]]
        draw = { mine = { from = "deck", count = 3 }, yours = "deck" }
        [tallies]
        run = "straight(mine + yours)"
        face = "set_face(mine)"
        low = "sum(worst(mine, 2)) + 10 * highest(deck)"
        left = "dice(cancel_all(mine, yours)) + 10 * pairs(deck)"
    """,
    "hands that must be listed": """
        [decks]
        deck = { faces = "1..3", copies = 2 }
        [[steps]]
        draw.mine = { from = "deck", count = 2 }
        draw.yours = { from = "deck", count = "highest(mine) - 1" }
        [tallies]
        won = "wins(mine, yours)"
    """,
    "a weighted bag, refilled": """
        [decks]
        bag = { faces = "0 1 skull", copies = [1, 2, 1], weights = [1, 2, 5] }
        [state]
        total = 0
        [[steps]]
        times = 2
        draw = { tokens = { from = "bag", count = 2 } }
        set.total = "total + tokens"
        set.bag = "if count(tokens, 'skull') > 0 then first(bag) else bag"
        [tallies]
        total = "total"
        left = "dice(bag)"
    """,
    "another ruleset, with its own re-roll and then ours": """
        [[steps]]
        throw.roll = { rule = "peoples-die", pool = 2, position = "dominant", sticky_sb = true }
        reroll = "only(roll, 1)"
        [tallies]
        beats = "sb(roll)"
        ticks = "ticks(roll)"
    """,
    "successes only, so that faces are merged": """
        pool = false
        aim = "hits"
        [groups]
        hand = "2d4"
        [[steps]]
        choose = { again = { from = "hand", count = "<= 1" } }
        reroll = "again"
        [tallies]
        hits = "count(>= 3)"
        total = "sum"
    """,
    "a procedure within a procedure": """
        [rules.two_tries]
        parameters = { need = 2 }
        state = { tries = 0 }
        outcomes = { made = "roll >= need", missed = "true" }
        [[rules.two_tries.steps]]
        times = 2
        throw = { roll = "d3" }
        set = { tries = "tries + 1" }
        until = "roll >= need"
        [state]
        spent = 0
        [[steps]]
        times = 2
        throw.task = { rule = "two-tries", need = "2 + spent / 2" }
        set = { spent = "spent + tries(task)" }
        [tallies]
        spent = "spent"
        made = "made(task)"
    """,
    "whole rolls as dice": """
        pool = false
        [parameters]
        skill = 1
        [dice]
        pair = { roll = "2d2kh1 + skill" }
        hit = { rule = "risk", pool = 1, defenders = 1, tally = "wins" }
        [groups]
        pairs_of = { die = "pair", count = 2, reroll_once = 2 }
        [tallies]
        best_pair = "highest(pairs_of)"
    """,
    "best play with a conditional choice": """
        [state]
        score = 0
        left = 3
        [[steps]]
        throw = { hand = "(left)d3" }
        choose = { kept = { from = "hand", count = ">= 1", when = "distinct(kept) == 1" } }
        set = { score = "score + kept * dice(kept) - 3", left = "left - dice(kept)" }
        until = "left == 0"
        [aim]
        highest = "score"
        [tallies]
        score = "score"
    """,
    "the file's own groups, pushed": """
        pool = false
        aim = "hits - 2 * banes"
        [groups]
        base = "2d3"
        skill = "d3"
        [[steps]]
        choose = ["stay", "push"]
        [[steps]]
        when = "push"
        reroll = "without(base, 1, 3) + without(skill, 3)"
        [tallies]
        hits = "count(3)"
        banes = "push * count(base, 1)"
        before = "count(first, 3)"
    """,
}


@pytest.mark.parametrize("name", RULES)
def test_the_solver_agrees_with_every_possible_roll(name):
    game = rule(RULES[name])
    expected = by_rolling(game)
    assert dict(game.odds().joint(*game.tallies)) == expected
    for place, tally in enumerate(game.tallies):
        mean = sum(values[place] * chance for values, chance in expected.items())
        assert game.odds().mean(tally) == mean


@pytest.mark.parametrize("name", RULES)
def test_a_sample_is_near_the_exact_mean(name):
    game = rule(RULES[name])
    for tally in game.tallies:
        estimate, low, high = game.sample(600, seed=1).mean(tally)
        assert abs(estimate - game.odds().mean(tally)) <= high - low


def test_a_sample_that_cannot_be_paid_for_is_refused_after_a_few_rolls(monkeypatch):
    monkeypatch.setattr("dicewright.results.estimate.SECONDS", 1)
    with pytest.raises(dicewright.DicewrightError, match=r"About [\d,]+ would fit"):
        example("duel").sample(100_000, seed=1).mean("rounds")


@pytest.mark.parametrize(
    ("dice", "counts"),
    [
        ("(n) boost + d2", lambda n: (n, 1)),
        ("(n + 1) boost + (n - 1)d2", lambda n: (n + 1, n - 1)),
        ("count(lead, 2)d2 + n boost", lambda n: (n, n - 1)),
        ("N Boost + max(1, 2) D 2", lambda n: (n, 2)),
    ],
)
def test_several_kinds_of_dice_in_numbers_that_are_worked_out(dice, counts):
    game = rule(f"""
        dice.boost = "- S"
        tallies = {{ boosts = "count(roll, 'S')", twos = "count(roll, 2)" }}
        [[steps]]
        throw.lead = "d2"
        set.n = "sum(lead)"
        throw.roll = "{dice}"
    """)
    expected = Counter()
    for boosts, coins in map(counts, (1, 2)):
        for faces in product((0, 1), repeat=boosts + coins):
            expected[sum(faces[:boosts]), sum(faces[boosts:])] += Fraction(1, 2 ** (len(faces) + 1))
    assert dict(game.odds().joint("boosts", "twos")) == by_rolling(game) == expected


def test_a_worked_out_number_of_one_kind_cannot_be_negative():
    game = rule('\nparameters.n = 1\ntallies.t = "t"\n[[steps]]\nthrow.t = "(n)d6 + (n - 2)d8"')
    with pytest.raises(DicewrightError, match="cannot be -1") as caught:
        game.roll()
    assert caught.value.line == 5
    assert game.odds(n=3).mean("t") == 15


def test_a_roll_of_one_step_shows_its_choice():
    game = rule("""
        aim.highest = "pair"
        outcomes = { pair = "largest_set(hand) >= 2", nothing = "true" }
        [[steps]]
        throw.hand = "2d6"
        choose.toss = "hand"
        throw.new = "(dice(toss))d6"
        set.hand = "cancel(hand, toss) + new"
    """)
    assert "chose 2 for toss (worth 16.7%)" in str(game.roll(faces=[2, 5, 5], pick="2"))


@pytest.mark.parametrize("dice", ["count(a, 'S') Coin", "count(a, 'S') coin + 0D6"])
def test_a_count_of_dice_keeps_the_case_of_its_symbol(dice):
    game = rule(f"""
        dice = {{ marks = "S S S s", coin = "0 1" }}
        tallies.thrown = "dice(b)"
        [[steps]]
        throw = {{ a = "marks", b = "{dice}" }}
    """)
    assert game.odds().mean("thrown") == Fraction(3, 4)
