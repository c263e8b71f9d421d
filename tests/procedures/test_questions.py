"""Questions that people ask of dice, written as the manual says, against known answers."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb

import pytest

import dicewright
from dicewright.errors import DicewrightError
from tests.procedures.conftest import by_rolling, example, rule

IN_TURN = """
    [parameters]
    sides = 6
    [[steps]]
    set.total = 1
    throw.first = "d(sides)"
    set.doubled = "2 * first"
    throw.second = { rule = "blades", pool = "total", tally = "result" }
    until = "true"
    set.last = "doubled + second"
    [tallies]
    last = "last"
"""


def test_a_steps_lines_are_done_as_they_are_written():
    game = rule(IN_TURN)
    assert game.roll(faces=[3, 5]).tallies["last"] == 11
    copy = dicewright.loads(game.with_changes({"parameters": {"sides": 4}}).standalone_text())
    assert copy.odds().mean("last") == Fraction(17, 2)
    with pytest.raises(DicewrightError, match=r"line 10: .*Unknown name 'secnod'"):
        rule(IN_TURN.replace("+ second", "+ secnod")).odds()


def test_a_later_set_sees_the_throw_above_it():
    game = rule("""
        state = { roll = 0 }
        tallies = { after = "after" }
        [[steps]]
        set.before = "roll"
        throw.roll = "d6"
        set.after = "roll + before"
    """)
    assert game.odds().mean("after") == Fraction(7, 2)


def test_cards_until_the_first_ace():
    game = rule("""
        decks.deck = "1..52"
        state = { drawn = 0 }
        tallies = { drawn = "drawn" }
        [[steps]]
        draw.card = "deck"
        set.drawn = "drawn + 1"
        until = "card <= 4"
    """)
    assert game.odds().mean("drawn") == Fraction(53, 5)


def test_failed_dice_are_thrown_again_in_a_large_pool():
    game = rule("""
        tallies = { wounds = "count(wound, >= 4)", sixes = "count(wound, 6)" }
        [[steps]]
        throw.wound = "80d6"
        reroll = "only(wound, < 4)"
    """)
    assert game.odds().chance("wounds == 60") == Fraction(comb(80, 60) * 3**60, 4**80)
    assert game.odds().mean("sixes") == 20


def test_kept_dice_and_throws_in_a_row_are_as_cheap_as_one_throw():
    game = rule("""
        tallies = { top = "sum(kept)", won = "wins(attack, defence)" }
        [[steps]]
        throw.attack = "9d10"
        [[steps]]
        throw.defence = "8d10"
        set.kept = "best(attack + defence, 3)"
    """)
    assert game.odds().mean("top") == dicewright.notation("17d10kh3").odds().mean("total")
    risk = dicewright.load("risk").with_changes({"die": "d10", "groups": {"defenders": "d10"}})
    assert game.odds().mean("won") == risk.odds(9, defenders=8).mean("wins")


@pytest.mark.parametrize("name", ["duel", "ability-scores"])
def test_a_rule_with_no_pool_takes_no_opposing_one(name):
    with pytest.raises(DicewrightError, match=r"no opposing .*both sides"):
        example(name).odds(versus=3)


def test_dice_of_several_sizes_are_thrown_as_one_pool():
    game = rule("""
        tallies = { left = "dice(cancel(green, red))", total = "green" }
        [[steps]]
        throw = { green = "d4 + 2d3", red = "d2+d4" }
    """)
    throws = list(product(*(range(1, sides + 1) for sides in (4, 3, 3, 2, 4))))
    found = Counter(((Counter(one[:3]) - Counter(one[3:])).total(), sum(one[:3])) for one in throws)
    truth = {key: Fraction(count, len(throws)) for key, count in found.items()}
    assert game.odds().joint("left", "total") == truth == by_rolling(game)


def test_a_table_takes_a_value_for_the_keys_that_it_lacks():
    game = rule("""
        tables.jump = { 2 = 9, "4..5" = 1 }
        tables.both = { 1 = { "1..2" = 7 }, 2 = { 3 = 8 } }
        tables.mood = { 1 = "calm" }
        [[steps]]
        throw = { a = "d6", b = "d3" }
        [tallies]
        square = "jump(a, a)"
        pair = "both(a, b, -b)"
        cross = "mood(b, 'cross') == 'cross'"
        fixed = "jump(3, 30) + jump(2, 1 / 0)"
    """)
    jump, both = {2: 9, 4: 1, 5: 1}, {(1, 1): 7, (1, 2): 7, (2, 3): 8}
    throws = product(range(1, 7), range(1, 4))
    found = Counter((jump.get(a, a), both.get((a, b), -b), b != 1, 39) for a, b in throws)
    truth = {key: Fraction(count, 18) for key, count in found.items()}
    assert game.odds().joint("square", "pair", "cross", "fixed") == truth == by_rolling(game)


def test_best_play_that_goes_die_by_die_is_one_row():
    game = rule("""
        die = "d10"
        aim = "total"
        tallies = { total = "sum(pool)" }
        [[steps]]
        times = 2
        choose.again = "pool"
        reroll = "again"
    """)
    # A last throw is worth 5.5, and one with a re-roll in hand 6.75.
    assert game.odds(3).policy()[0].rows == [
        ["any", "1", "every die that shows 1 2 3 4 5"],
        ["any", "2", "every die that shows 1 2 3 4 5 6"],
    ]


def test_best_play_is_listed_by_hand_with_only_the_numbers_that_matter_for_it():
    game = rule("""
        aim = "total"
        tallies = { total = "sum(hand)" }
        [[steps]]
        throw.hand = "d6"
        [[steps]]
        times = 3
        choose = ["keep", "again"]
        reroll = "if again then hand else none"
        until = "keep"
    """)
    # With one, two and three throws to come, throwing again is worth 3.5, 4.25 and 4.67.
    [grid] = game.odds().policy()
    assert grid.head == ["Hand", "Times left, with this one", "Best"]
    assert grid.rows == [
        ["1 to 3", "any", "again"],
        ["4", "1", "keep"],
        ["4", "2 to 3", "again"],
        ["5 to 6", "any", "keep"],
    ]


UNTIL_A_SIX = """
    state = { rounds = 0, misses = 0, bonus = 0 }
    tallies = { rounds = "rounds", misses = "misses", bonus = "bonus" }
    [[steps]]
    throw.x = "d6"
    set.rounds = "rounds + 1"
    set.misses = "misses + (x <= 2)"
    set.bonus = "bonus + (rounds % 2 == 0)"
    until = "x == 6"
"""


def test_a_condition_on_one_endless_count_leaves_another_exact():
    odds = rule(UNTIL_A_SIX).odds()
    # With no miss, each round ends one time in two.
    assert odds.given("misses == 0").chance("rounds >= 4") == Fraction(1, 8)
    assert odds.given("misses == 0").spread("rounds").distribution[2] == Fraction(1, 4)
    # Both of the rounds before the six miss, each 2 times in 5.
    assert odds.given("rounds == 3").chance("misses >= 2") == Fraction(4, 25)


def test_an_endless_count_can_be_read_for_its_remainder():
    odds = rule(UNTIL_A_SIX).odds()
    assert odds.chance("rounds % 2 == 0") == Fraction(5, 11)
    assert odds.mean("rounds") == 6
    assert odds.mean("bonus") == (6 - Fraction(6, 11)) / 2


def test_a_long_walk_to_and_fro_is_solved():
    """Its steps are as likely up as down, and it starts midway."""
    game = rule("""
        state.purse = 150
        outcomes = { rich = "purse > 0", broke = "true" }
        [[steps]]
        throw.x = "d5"
        set.purse = "purse + x - 3"
        until = "purse <= 0 or purse >= 300"
    """)
    assert game.odds().chance("rich") == Fraction(1, 2)
