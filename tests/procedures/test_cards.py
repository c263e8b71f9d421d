"""Decks with suits, against published counts and against a plain reading of every deal."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import comb
from operator import eq, ge, lt
from random import Random

import icepool
import pytest

from dicewright import DicewrightError, loads
from dicewright.support.budget import budget
from tests.procedures.conftest import by_rolling, example, rule

POKER = {
    5: [40, 624, 3_744, 5_108, 10_200, 54_912, 123_552, 1_098_240, 1_302_540],
    7: [41_584, 224_848, 3_473_184, 4_047_644, 6_180_020, 6_461_620, 31_433_400, 58_627_800],
}


@pytest.mark.parametrize("cards", POKER)
def test_poker_hands_come_as_often_as_the_tables_say(cards):
    chances = example("poker-hands").odds(cards=cards).outcomes.values()
    assert [chance * comb(52, cards) for chance in chances][: len(POKER[cards])] == POKER[cards]


@pytest.mark.parametrize(
    ("faces", "outcome"),
    [
        ("14h 2h 3+hearts 4H 5+h", "straight_flush"),
        ("7h 7s 7d 2c 2h", "full_house"),
        ("14h 2s 3h 4h 5h", "straight"),
        ("13h 14s 2h 3h 4h", "high_card"),
    ],
)
def test_real_cards_are_typed_as_a_number_and_a_suit(faces, outcome):
    assert example("poker-hands").roll(faces=faces).outcome == outcome


def numbers(cards):
    return Counter(number for number, _ in cards)


def run(cards):
    have = numbers(card for card in cards if card[1] != "joker")
    return max(
        (n for low in have for n in range(1, 9) if all(low + at in have for at in range(n))),
        default=0,
    )


def suited(cards, suit):
    return [card for card in cards if card[1] == suit]


def flush(cards):
    return max(len(suited(cards, suit)) for suit in SUITS)


def cancelled(cards, others):
    left = sorted(cards)
    for number, _ in others:
        for card in [card for card in left if card[0] == number][-1:]:
            left.remove(card)
    return left


SUITS = ("moons", "stars", "suns")
READINGS = {
    "flush({a})": lambda a, b: flush(a),
    "flush({a} + {b})": lambda a, b: flush(a + b),
    "flush(best({a} + {b}, 2))": lambda a, b: flush(sorted(a + b)[-2:]),
    "flush(unique({a}))": lambda a, b: flush(dict(sorted(a, reverse=True)).items()),
    "flush(cancel({a}, {b}))": lambda a, b: flush(cancelled(a, b)),
    "straight({a} + {b})": lambda a, b: run(a + b),
    "sum(drop_worst({a} + {b}, 1))": lambda a, b: sum(n for n, _ in sorted(a + b)[1:]),
    "count({a}, > highest({b}))": lambda a, b: sum(n > max(b)[0] for n, _ in a),
    "count({a} + {b}, '2+suns', '3m')": lambda a, b: len({*a, *b} & {(2, "suns"), (3, "moons")}),
    "straight_flush({a})": lambda a, b: max(run(suited(a, suit)) for suit in SUITS),
    "straight({a})": lambda a, b: run(a),
    "largest_set({a} + {b})": lambda a, b: max(numbers(a + b).values()),
    "distinct({a})": lambda a, b: len(numbers(a)),
    "dice(matched({a}))": lambda a, b: sum(n for n in numbers(a).values() if n > 1),
    "dice(cancel({a}, {b}))": lambda a, b: (numbers(a) - numbers(b)).total(),
    "dice(cancel_all({a}, {b}))": lambda a, b: sum(n not in numbers(b) for n, _ in a),
    "count({a}, 'suns')": lambda a, b: len(suited(a, "suns")),
    "count({a}, >= 2)": lambda a, b: sum(n >= 2 for n, _ in a),
    "sum(best({a}, 2))": lambda a, b: sum(sorted(n for n, _ in a)[-2:]),
    "count(best({a}, 1), 'suns')": lambda a, b: max(a)[1] == "suns",
    "count(worst({a}, 1), 'moons')": lambda a, b: min(a)[1] == "moons",
    "ties({a}, {b})": lambda a, b: sum(
        x[0] == y[0] for x, y in zip(sorted(a)[::-1], sorted(b)[::-1], strict=False)
    ),
}


DEALS = [
    'draw = { mine = { from = "deck", count = 3 }, yours = "deck" }',
    'draw.yours = "deck"\n[[steps]]\ndraw.mine = { from = "deck", count = 3 }',
    'draw.mine = { from = "deck", count = 3 }\n[[steps]]\ndraw.yours = "deck"',
]


def generated(seed):
    """A rule, and each of its tallies as a function of the hands."""
    random, tallies, truths = Random(seed), [], []
    for name in ("one", "two", "three"):
        text, (a, b) = random.choice(list(READINGS)), random.sample(["mine", "yours", "deck"], 2)
        sign, holds = random.choice([("", None), (">=", ge), ("==", eq), ("<", lt)])
        number = random.randint(1, 3)
        tallies.append(f'{name} = "{text.format(a=a, b=b)} {sign and f"{sign} {number}"}"')
        truths.append((READINGS[text], a, b, holds, number))
    joker = " joker" * (seed % 3 == 0)
    game = rule(f"""
        decks.deck = {{ faces = "1..3{joker}", suits = "suns moons stars" }}
        tallies = {{ {", ".join(tallies)} }}
        [[steps]]
        {random.choice(DEALS)}
    """)
    return game, truths, [*product((1, 2, 3), SUITS), *[(0, "joker")] * bool(joker)]


@pytest.mark.parametrize("seed", range(60))
def test_the_solver_agrees_with_every_deal(seed):
    (game, truths, deck), found = generated(seed), Counter()
    for mine in combinations(deck, 3):
        for yours in set(deck) - set(mine):
            hands = {"mine": [*mine], "yours": [yours], "deck": [*set(deck) - {*mine, yours}]}
            values = [(read(hands[a], hands[b]), holds, n) for read, a, b, holds, n in truths]
            found[
                tuple(int(holds(value, n) if holds else value) for value, holds, n in values)
            ] += 1
    expected = {row: Fraction(deals, found.total()) for row, deals in found.items()}
    assert dict(game.odds().joint(*game.tallies)) == expected


def test_the_cards_not_kept_are_the_very_cards_that_were_not_chosen():
    game = rule("""
        decks.deck = { faces = "1..2", suits = "red black" }
        tallies.reds_left = "count(cancel(hand, kept), 'red')"
        aim.lowest = "reds_left"
        [[steps]]
        draw.hand = { from = "deck", count = 2 }
        choose.kept = { from = "hand", count = 1 }
    """)
    assert game.roll(faces="1r 1b", pick="1r").tallies == {"reds_left": 0}
    assert game.roll(faces="1r 1b", pick="1+black").tallies == {"reds_left": 1}
    assert game.odds().mean("reds_left") == Fraction(1, 6)


def test_the_order_of_suits_counts_where_one_card_of_a_number_is_kept():
    odds = rule("""
        decks.deck = { faces = "1..2", suits = "hearts spades" }
        tallies.suited = "flush(unique(hand))"
        [[steps]]
        draw.hand = { from = "deck", count = 3 }
    """).odds()
    assert odds.chance("suited == 2") == Fraction(1, 2)


def test_known_cards_are_read_with_those_still_to_come():
    odds = rule("""
        decks.deck = { faces = "2..14", suits = "clubs diamonds hearts spades" }
        decks.hole = "14+hearts 13+hearts"
        tallies = { suited = "flush(hole + board)", alike = "largest_set(hole + board)" }
        [[steps]]
        set.deck = "cancel(deck, hole)"
        draw.board = { from = "deck", count = 5 }
    """).odds()
    flushes = sum(comb(11, n) * comb(39, 5 - n) for n in (3, 4, 5)) + 3 * comb(13, 5)
    assert odds.chance("suited >= 5") == Fraction(flushes, comb(50, 5))
    assert odds.chance("alike == 1") == Fraction(comb(11, 5) * 4**5, comb(50, 5))


def test_best_play_is_looked_up_by_the_card_drawn_and_not_by_the_rest_of_the_deck():
    [table] = (
        rule("""
        decks.deck = { faces = "1..5", suits = "red black" }
        outcomes = { win = "if higher then second > up else second < up", loss = "true" }
        aim.highest = "win"
        [[steps]]
        draw.up = "deck"
        choose = ["higher", "lower"]
        draw.second = "deck"
    """)
        .odds()
        .policy()
    )
    assert table.rows == [["1 to 3", "higher"], ["4 to 5", "lower"]]


def test_copies_and_weights_are_for_each_suit():
    game = rule("""
        decks.deck = { faces = "1 2 joker", suits = "a b", copies = [2, 1, 1], weights = [1, 3, 2] }
        tallies = { pair = "largest_set(hand) == 2", left = "dice(deck)" }
        [[steps]]
        draw.hand = { from = "deck", count = 2 }
    """)
    pair = Fraction(4, 12) * Fraction(3, 11) + Fraction(6, 12) * Fraction(3, 9)
    assert dict(game.odds().joint("pair", "left")) == {(1, 5): pair, (0, 5): 1 - pair}
    assert by_rolling(game) == {(1, 5): pair, (0, 5): 1 - pair}


@pytest.mark.parametrize(
    ("deck", "message"),
    [
        ('faces = "1..5"', "needs a deck with suits"),
        ('faces = "1..5", suits = "red Red"', "given twice"),
        ('faces = "1..5 red", suits = "red blue"', "given twice"),
        ('faces = "1..5", suits = "1 2"', "Name each suit with a word"),
        ('faces = "king queen", suits = "red blue"', "Only numbered cards"),
        ('faces = "2..10 J Q K A", suits = "red blue"', "11 to 14 for the jack"),
        ('faces = "1..600", suits = "red blue"', "limit of 1,000"),
    ],
)
def test_a_fault_in_the_suits_names_its_line(deck, message):
    with pytest.raises(DicewrightError, match=message) as caught:
        rule(f"""
            decks.deck = {{ {deck} }}
            tallies.most = "flush(hand)"
            [[steps]]
            draw.hand = "deck"
        """).odds()
    assert caught.value.line == (3 if "needs" in message else 2)


def test_a_file_may_have_its_own_score_called_flush():
    game = loads(
        'format = 1\ndie = "d6"\nscores.flush = { 6 = 2, 5 = 1 }\ntallies.points = "flush(pool)"'
    )
    assert game.odds(2).chance("points == 4") == Fraction(1, 36)


def test_a_hand_that_nothing_reads_costs_nothing():
    deal = """
        decks.deck = { faces = "2..14", suits = "clubs diamonds hearts spades" }
        tallies.longest = "flush(north)"
        [[steps]]
        draw.south = { from = "deck", count = 13 }
        draw.north = { from = "deck", count = 13 }
    """
    odds = rule(deal).odds()
    assert odds.chance("longest == 4") == Fraction(222_766_089_260, comb(52, 13))
    assert odds.chance("count(deck, 14) == 4") == Fraction(comb(26, 4), comb(52, 4))


GATHERING = """
    decks.deck = "%s snake snake fire fire"
    state = { seen = "none", cards = 0 }
    tallies.cards = "cards"
    [[steps]]
    draw.card = "deck"
    set = { seen = "seen + %s", cards = "cards + 1" }
    until = "largest_set(seen) >= 2"
"""


@pytest.mark.parametrize("kept", ["only(card, 'snake', 'fire')", "without(card, 1)", "card"])
def test_cards_that_are_gathered_through_a_filter(kept):
    game = rule(GATHERING % ("1 1 2 2", kept))
    assert dict(game.odds().joint("cards")) == by_rolling(game)


def test_cards_that_are_never_gathered_are_not_told_apart():
    hazards = "only(card, 'snake', 'fire')"
    numbered, alike = (rule(GATHERING % (gems, hazards)) for gems in ("1..30", "gem " * 30))
    assert numbered.odds().distribution("cards") == alike.odds().distribution("cards")


def test_a_numbered_card_with_a_name_comes_in_every_suit():
    game = rule("""
        [decks.deck]
        faces = "2..10 10+jack 10+queen 10+king 11+ace"
        suits = "clubs diamonds hearts spades"
        [[steps]]
        draw.hand = { from = "deck", count = 2 }
        [tallies]
        total = "sum(hand)"
    """)
    odds = game.odds()
    assert odds.chance("total == 21") == Fraction(32, 663)
    assert odds.chance("pairs(hand) == 1") == Fraction(3, 51)
    assert odds.chance("flush(hand) == 2") == Fraction(12, 51)
    named = {"jack+hearts": 1, "11s": 1, "10h": 1, "10+jack": 4, "10+hearts+jack": 1}
    for name, cards in named.items():
        assert odds.mean(f"count(hand, '{name}')") == Fraction(2 * cards, 52)
    assert game.roll(faces="10+king+spades 10h").tallies["total"] == 20
    assert game.roll(faces="jack+h 11s").faces == ("10+hearts+jack", "11+ace+spades")
    with pytest.raises(DicewrightError, match=r"no '10\+hearts' left"):
        game.roll(faces="10h 10h")


@pytest.mark.parametrize(
    ("faces", "aim", "among"),
    [("10+jack 10+queen", "sum(kept)", "hand"), ("1 2", "pairs(kept)", "hand + known")],
)
def test_a_tie_goes_to_the_lowest_card_though_the_aim_reads_no_suit(faces, aim, among):
    game = rule(f"""
        decks = {{ deck = {{ faces = "{faces}", suits = "clubs spades" }}, known = "1+spades" }}
        aim.highest = "{aim}"
        tallies.spades = "count(kept, 'spades')"
        tallies.is_lowest = "count(kept, 'spades') == count(worst({among}, 1), 'spades')"
        [[steps]]
        draw.hand = {{ from = "deck", count = 2 }}
        choose.kept = {{ from = "{among}", count = 1 }}
    """)
    assert game.odds().joint(*game.tallies) == by_rolling(game)
    assert game.odds().mean("is_lowest") == 1


def test_a_condition_on_many_kinds_of_card():
    kinds = [f"c{n}" for n in range(10)]
    game = rule(f"""
        decks.deck = {{ faces = "{" ".join(kinds)} land", copies = {[6] * 10 + [40]} }}
        steps = [{{ draw.hand = {{ from = "deck", count = 30 }} }}]
        tallies.all = "{" and ".join(f"count(hand, '{kind}') > 0" for kind in kinds)}"
    """)
    hands = sum((-1) ** n * comb(10, n) * comb(100 - 6 * n, 30) for n in range(11))
    assert game.odds().mean("all") == Fraction(hands, comb(100, 30))


def test_a_real_token_can_be_typed_by_its_word_alone():
    game = rule("""
        decks.bag = "2+bless -1+skull -2+skull 0"
        steps = [{ draw.token = "bag" }]
        tallies = { value = "token", plain = "token == '-'" }
    """)
    assert game.roll(faces="bless").tallies == {"value": 2, "plain": 0}
    assert game.odds().mean("plain") == Fraction(1, 4)
    with pytest.raises(DicewrightError, match="skull"):
        game.roll(faces="skull")


def test_two_hands_from_one_deck_are_paired_off():
    game = rule("""
        decks.deck = { faces = "2..14", copies = 4 }
        tallies.won = "wins(a, b)"
        [[steps]]
        draw = { a = { from = "deck", count = 5 }, b = { from = "deck", count = 5 } }
    """)

    @icepool.multiset_function
    def won(hands):
        return hands[0].sort_pair(">", hands[1]).size()

    wanted = won(icepool.Deck(range(2, 15), times=4).deal([5, 5]))
    assert game.odds().distribution("won") == {n: wanted.probability(n) for n in range(6)}


def drawing(deck, tally):
    return rule(f"""
        decks.deck = {deck}
        steps = [{{ draw.card = "deck" }}]
        tallies.x = "{tally}"
    """).odds()


def test_each_part_of_a_name_is_a_part_of_the_card():
    assert drawing('"hit hit+hit hit+crit miss"', "card == 'hit+hit'").mean("x") == Fraction(1, 4)
    with pytest.raises(DicewrightError, match="No deck has the card"):
        drawing('{ faces = "1..3", suits = "hearts spades" }', "card == '0h'")


@pytest.mark.parametrize("deck", ["-1 0 1 null x2", "0 bless curse x2 x0"])
def test_a_card_can_be_called_x2(deck):
    assert drawing(f'"{deck}"', "card == 'x2'").mean("x") == Fraction(1, 5)


def test_cards_that_are_drawn_one_at_a_time():
    game = rule("""
        decks.deck = { faces = "2..14", suits = "clubs diamonds hearts spades" }
        outcomes = { win = "flush(a + b) == 2 and b > a", lose = "true" }
        steps = [
            { draw.a = "deck" },
            { draw.b = "deck" },
            { when = "flush(a + b) < 2", draw.b = "deck" },
        ]
    """)
    suited = Fraction(12, 51) + Fraction(39, 51) * Fraction(12, 50)
    with budget(3):
        assert game.odds().chance("win") == suited / 2
