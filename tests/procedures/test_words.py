"""Names that hold words, and words that the dice decide."""

import json
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import dicewright
from dicewright.errors import DicewrightError
from dicewright.language.doubts import doubts_about
from tests.procedures.conftest import rule

TOMORROW = {
    "fair": ["fair", "fair", "fair", "fair", "fog", "storm"],
    "fog": ["fair", "fair", "fair", "fog", "fog", "storm"],
    "storm": ["fog", "fog", "storm", "storm", "storm", "storm"],
}
SPEED = {"fair": 3, "fog": 1, "storm": 0}
VOYAGE = """
[parameters]
first_day = { default = "fair", choices = ["storm", "fair"] }
[tables]
speed = { Storm = 0, fog = 1, fair = 3, hail = 9 }
[tables.tomorrow]
storm = { "1..2" = "fog", "3..6" = "storm" }
fair = { "1..4" = "Fair", 5 = "fog", 6 = "storm" }
fog = { "1..3" = "fair", "4..5" = "fog", 6 = "storm" }
[state]
weather = "first_day"
yesterday = "'fog'"
leagues = 0
changes = 0
[[steps]]
times = 4
throw.roll = "d6"
set.yesterday = "weather"
set.weather = "tomorrow(weather, roll)"
set.leagues = "leagues + speed(weather)"
set.changes = "changes + (weather != yesterday)"
[tallies]
leagues = "leagues"
changes = "changes"
stormy = "weather == 'storm'"
"""


def sailed(weather, rolls):
    leagues = changes = 0
    for roll in rolls:
        yesterday, weather = weather, TOMORROW[weather][roll - 1]
        leagues, changes = leagues + SPEED[weather], changes + (weather != yesterday)
    return leagues, changes, int(weather == "storm")


def shares(results):
    counts = Counter(results)
    return {key: Fraction(count, counts.total()) for key, count in counts.items()}


@pytest.mark.parametrize("first_day", ["fair", "storm"])
def test_a_table_of_words_gives_the_odds_of_every_roll_played_by_hand(first_day):
    expected = shares(sailed(first_day, rolls) for rolls in product(range(1, 7), repeat=4))
    odds = rule(VOYAGE).odds(first_day=first_day)
    assert dict(odds.joint("leagues", "changes", "stormy")) == expected


def test_a_roll_shows_the_word():
    roll = rule(VOYAGE).roll(faces=[5, 6, 3, 1])
    assert tuple(roll.tallies.values()) == sailed("fair", [5, 6, 3, 1])
    assert "weather = fog" in roll.lines[0]
    assert {"action": "set", "name": "weather", "value": "storm"} in (
        roll.to_json()["steps"][1]["events"]
    )


def test_another_rule_reads_the_word():
    inner = VOYAGE.replace("\n[[", "\n[[rules.sea.").replace("\n[", "\n[rules.sea.")
    inner = inner.replace("[rules.sea.[rules.sea.", "[[rules.sea.")
    steps = '\n[[steps]]\nthrow.trip = { rule = "sea" }\nset.sky = "weather(trip)"\n'
    outer = rule(f"{steps}[tallies]\nfoggy = \"sky == 'fog'\"\n{inner}")
    assert outer.odds().mean("foggy") == rule(VOYAGE).odds().chance("weather == 'fog'")
    assert outer.roll(faces=[1, 1, 1, 5]).tallies == {"foggy": 1}
    with pytest.raises(DicewrightError, match=r"read weather\(trip\)"):
        as_tally = steps.replace('"sea"', '"sea", tally = "weather"')
        rule(f'{as_tally}[tallies]\nsky = "sky"{inner}').odds()


def test_a_word_is_a_parameter_of_another_rule():
    game = rule("""
        [[steps]]
        throw.luck = "d3"
        set.footing = "if luck == 1 then 'desperate' else 'dominant'"
        throw.attempt = { rule = "peoples-die", pool = 3, position = "footing" }
        [tallies]
        hit = "hit(attempt)"
    """)
    bad, good = (
        dicewright.load("peoples-die").odds(3, position=position).chance("hit")
        for position in ("desperate", "dominant")
    )
    assert game.odds().mean("hit") == (bad + 2 * good) / 3


def test_a_word_chooses_the_faces_that_count():
    game = rule("""
        [dice]
        arms = "axe axe bow bow bow shield"
        [state]
        wanted = "'axe'"
        found = 0
        [[steps]]
        times = 2
        throw = { hand = "2 arms", omen = "arms" }
        set.found = "found + count(hand, wanted)"
        set.wanted = "if omen == wanted then 'bow' else 'shield'"
        [tallies]
        found = "found"
    """)
    faces = ["axe", "axe", "bow", "bow", "bow", "shield"]
    expected = shares(
        [a, b].count("axe") + [c, d].count("bow" if omen == "axe" else "shield")
        for a, b, omen, c, d in product(faces, repeat=5)
    )
    assert dict(game.odds().distribution("found")) == expected


def test_a_table_of_best_play_names_the_words():
    game = rule("""
        [tables]
        foe = { 1 = "rat", 2 = "bat", 3 = "ogre", 4 = "wolf", "5..6" = "imp" }
        [[steps]]
        throw.roll = "d6"
        set.met = "foe(roll)"
        [[steps]]
        choose = ["fight", "flee"]
        set.gold = "if flee then 1 else if met == 'ogre' then 0 else 3"
        [aim]
        highest = "gold"
        [tallies]
        gold = "gold"
    """)
    [table] = game.odds().policy()
    best = {word: choice for words, choice in table.rows for word in words.split("/")}
    assert best == dict.fromkeys(["rat", "bat", "wolf", "imp"], "fight") | {"ogre": "flee"}


def test_a_word_keeps_its_start_when_every_step_is_off():
    game = rule("""
        [parameters]
        dares = false
        [groups]
        luck = "d2"
        [state]
        mood = "'calm'"
        [[steps]]
        when = "dares"
        set.mood = "if sum(luck) == 1 then 'wild' else mood"
        [tallies]
        calm = "mood == 'calm'"
    """)
    assert [game.odds(dares=dares).mean("calm") for dares in (False, True)] == [1, Fraction(1, 2)]


def test_a_word_that_is_very_like_another_is_doubted():
    text = """
        [state]
        sky = "'rain'"
        [[steps]]
        throw.roll = "d6"
        set.sky = "if roll > 3 then 'rian' else 'sun'"
        [tallies]
        wet = "sky == 'rain'"
    """
    [warning] = doubts_about(rule(text).setup())
    assert "'rian' is written nowhere else. Did you mean 'rain'?" in warning
    assert not doubts_about(rule(text.replace("rian", "snow")).setup())


def test_one_throw_looks_up_a_word_and_then_a_number():
    game = dicewright.loads("""
        format = 1
        die = "d6"
        [tables]
        grade = { "2..5" = "low", "9..12" = "high" }
        prize = { low = 1, fair = 4, high = 9 }
        [tallies]
        prize_won = "prize(grade(sum, if pairs > 0 then 'high' else 'fair'))"
    """)
    expected = shares(
        1 if a + b < 6 else 9 if a + b > 8 or a == b else 4
        for a, b in product(range(1, 7), repeat=2)
    )
    assert dict(game.odds(2).distribution("prize_won")) == expected


def test_a_word_that_is_not_in_the_file_cannot_be_held():
    game = rule('\ndie = "d6"\n[[steps]]\nset.a = "largest_die"\n[tallies]\nb = "sum"')
    with pytest.raises(DicewrightError, match=r"line 4.*words that the file spells out"):
        game.odds(2)


def one_throw(faces, tally, more=""):
    text = f'format = 1\ndie = "x"\ndice.x = "{faces}"\ntallies.n = "{tally}"\n{more}'
    return dicewright.loads(text).odds(1).mean("n")


def test_symbols_that_differ_only_in_case_stay_apart():
    assert one_throw("1+s 2+S", "count(if sum == 1 then 's' else 'S')") == 1
    assert one_throw("1+hit 2+hit", "count(want(sum))", WANTED % '0 = "Hit", "1..2"') == 1


WANTED = 'tables.want = { %s = "hit" }'


def test_a_lone_word_can_be_missing_from_its_table():
    with pytest.raises(DicewrightError, match=r"no entry.*want\(\.\.\., 'hit'\)"):
        one_throw("1+hit 2+hit", "count(want(sum))", WANTED % 1)


@pytest.mark.parametrize("grade", ["'A-'", "if sum > 0 then 'a-' else 'A'"])
def test_a_closing_minus_makes_another_word(grade):
    points = 'tables.points = { A = 40, "A-" = 37 }'
    assert one_throw("1 2", f"points({grade}) + (({grade}) == 'A')", points) == 37


def test_a_table_looks_up_the_word_on_a_die():
    text = """
        dice.sky = "sun sun rain fog"
        tables.speed = { sun = 3, rain = 1, hail = 9 }
        tallies.leagues = "speed(today, 2)"
        [[steps]]
        throw.today = "1 sky"
    """
    assert rule(text).odds().mean("leagues") == Fraction(3 + 3 + 1 + 2, 4)
    assert rule(text).roll(faces=["rain"]).tallies == {"leagues": 1}
    for wrong, message in [
        (text.replace(", 2)", ")"), "no entry"),
        (text.replace("1 sky", "2 sky"), "several dice"),
        (text.replace("(today,", "(today + 1,"), "keys of the speed table are words"),
    ]:
        with pytest.raises(DicewrightError, match=message):
            rule(wrong).odds().mean("leagues")


def test_a_word_is_read_from_a_term_of_another_rule():
    game = rule("""
        tallies.foggy = "sky(day) == 'fog'"
        [rules.weather]
        pool = false
        groups.luck = "d6"
        terms.sky = "if sum < 3 then 'fog' else 'fair'"
        tallies.total = "sum"
        [[steps]]
        throw.day = { rule = "weather" }
    """)
    assert game.odds().mean("foggy") == Fraction(1, 3)


def test_a_column_for_a_symbol_is_named_as_it_is_written():
    game = rule("""
        dice.x = "low mid high"
        aim = "gold"
        tallies.gold = "gold"
        [[steps]]
        throw.hand = "1 x"
        choose = { bank = "true", pass = "hand == 'mid'", fold = "true" }
        set.gold = "if pass then 3 else bank"
    """)
    [table] = game.odds().policy()
    assert (table.head[0], table.rows) == ("Hand == 'mid'", [["no", "bank"], ["yes", "pass"]])


def test_a_word_that_no_face_has_is_a_fault_where_it_comes_up():
    with pytest.raises(DicewrightError, match=r"line 4.*No die has the symbol 'hti'"):
        one_throw("1+hit 2+hit", "count(if sum == 2 then 'hti' else 'hit')")


@pytest.mark.parametrize(
    ("faces", "cells", "mean"),
    [("sun rain", "Sun = 3, rain = 1", 2), ("S s", "S = 3, s = 1", 2), ("- sun", "blank = 6", 3)],
)
def test_a_dies_word_is_found_however_the_table_spells_it(faces, cells, mean):
    assert one_throw(faces, "speed(pool, 0)", f"tables.speed = {{ {cells} }}") == mean


@pytest.mark.parametrize(
    ("tally", "tables", "message"),
    [
        ("a(pool, 0)", "a = { sun = 3, 1 = 1 }", r"use \[scores\]"),
        ("a(b('plate'), 0)", 'a = { heavy = 3 }, b = { mail = "heavy" }', "no entry for plate"),
    ],
)
def test_a_value_for_any_other_key_hides_no_slip(tally, tables, message):
    with pytest.raises(DicewrightError, match=message):
        one_throw("1 sun", tally, f"tables = {{ {tables} }}")


def test_a_minus_may_be_a_dash():
    assert one_throw("1 2", "points('A–')", 'tables.points = { A = 40, "A–" = 37 }') == 37


@pytest.mark.parametrize(("shift", "mean"), [("-1", 0), ("−1", 0), ("1", 2)])
def test_a_choice_with_a_minus_is_another_choice(shift, mean):
    game = rule("""
        die = "d1"
        parameters.shift = { default = "0", choices = ["1", "0", "-1"] }
        tallies.n = "sum + (shift == '1') - (shift == '-1')"
    """)
    assert game.odds(1, shift=shift).mean("n") == mean


ALIKE = """
parameters.span = { default = "12", choices = ["12", "1-2"] }
parameters.stance = { default = "well", choices = ["well", "we'll"] }
parameters.health = { default = "well", choices = ["well", "ill"] }
parameters.capital = { default = "We'll", choices = ["Well", "We'll"] }
tables.one = { well = 5 }
tables.two = { well = { 1 = 5, 2 = 5 } }
tables.both = { Well = 5, "We'll" = 7 }
"""


@pytest.mark.parametrize("typed", ["we'll", "We'll", "we’ll"])
@pytest.mark.parametrize(
    ("tally", "mean"),
    [
        ("span == '1-2'", 0),
        ("'1 2' == '1-2' and '1 2' == span", 1),
        ("stance == capital", 1),
        ("stance == 'well' or 'Well' == stance", 0),
        ("stance == health or health == stance", 0),
        ('stance == "WE\'LL"', 1),
        ("stance == (if sum > 1 then 'well' else 'ill')", 0),
        ("(if sum > 1 then stance else health) == 'well'", Fraction(1, 2)),
        ("one(stance, 0) + two(stance, 1, 0) + two(stance, sum, 0)", 0),
        ("both(stance)", 7),
        ("both(if sum > 1 then stance else health)", 6),
    ],
)
def test_choices_that_differ_only_in_punctuation_stay_apart(typed, tally, mean):
    game = rule(f"{ALIKE}tallies.asked = {json.dumps(tally)}")
    assert game.odds("d2", stance=typed).mean("asked") == mean


def test_a_face_that_a_table_lacks_is_named_in_plain_words():
    game = rule("""
        die = "blow"
        dice.blow = "hit miss"
        tables.worth = { hit = 1, dodge = "none" }
        tallies.x = "worth(pool)" """)
    with pytest.raises(DicewrightError, match=r"no entry for \(any other face\)"):
        game.roll(1, faces="miss")


def test_a_whole_roll_is_not_larger_or_smaller_than_another_die():
    game = rule(
        """
        dice.big = { roll = "3d6" }
        tables.tier = { d6 = 1, big = 2 }
        tallies.t = "tier(largest_die)"
        """
    )
    assert (game.odds("2 big").mean("t"), game.odds("2d6").mean("t")) == (2, 1)
    with pytest.raises(DicewrightError, match="one of them is a whole roll"):
        game.odds("d6 + 1 big").mean("t")
