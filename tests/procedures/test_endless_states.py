"""Numbers that a loop changes without end, and that the steps also set or read."""

from fractions import Fraction
from math import comb

import pytest

from dicewright.errors import InexactError, TooBigError
from dicewright.support.budget import budget
from tests.procedures.conftest import rule

UNTIL_A_SIX = """
    state.n = 0
    tallies.n = "n"
    [[steps]]
    throw.roll = "d6"
    set.n = "n + 1"
    until = "roll == 6"
    [[steps]]
"""
WIN_BY_TWO = """
    state = { ours = 0, theirs = 0 }
    outcomes = { win = "ours > theirs", loss = "true" }
    [[steps]]
    throw.roll = "d10"
    set = { ours = "ours + (roll <= 6)", theirs = "theirs + (roll > 6)" }
    until = "max(ours, theirs) >= 4 and abs(ours - theirs) >= 2"
"""


def is_close_around(bounds, chance):
    return bounds.at_least <= chance <= bounds.at_most < bounds.at_least + Fraction(1, 10**12)


@pytest.mark.parametrize("state", ["", "state.total = 7"])
def test_a_total_that_is_set_before_its_loop(state):
    odds = rule(f"""
        {state}
        tallies.total = "total"
        [[steps]]
        throw.roll = "d100"
        set.total = "roll"
        [[steps]]
        while = "roll >= 96"
        throw.roll = "d100"
        set.total = "total + roll"
    """).odds()
    assert odds.mean("total") == Fraction(101, 2) / Fraction(95, 100)
    assert odds.chance("total == 98") == Fraction(2, 100**2)


def test_a_set_that_may_be_skipped_is_not_added_to_the_start():
    odds = rule("""
        state.n = 10
        tallies.n = "n"
        [[steps]]
        throw.coin = "d2"
        [[steps]]
        set.n = "n + 5"
        [[steps]]
        when = "coin == 1"
        set.n = "coin"
        [[steps]]
        throw.roll = "d2"
        set.n = "n + 1"
        until = "roll == 2"
    """).odds()
    assert is_close_around(odds.bounds("n == 2"), Fraction(1, 4))
    assert is_close_around(odds.bounds("n == 16"), Fraction(1, 4) + Fraction(1, 2**16))


def test_a_penalty_before_a_loop_leaves_its_count_exact():
    odds = rule("""
        state.n = 0
        tallies.n = "n"
        [[steps]]
        throw.penalty = "d2"
        set.n = "n - penalty"
        [[steps]]
        throw.roll = "d2"
        set.n = "n + 1"
        until = "roll == 2"
    """).odds()
    assert odds.chance("n == 0") == (Fraction(1, 2) + Fraction(1, 4)) / 2


def test_a_count_that_is_read_after_its_loop():
    odds = rule(UNTIL_A_SIX + 'set = { n = "min(n, 10)", twice = "2 * n", n_more = "twice + n" }')
    assert odds.odds().mean("n") == sum(Fraction(5, 6) ** n for n in range(10))
    assert odds.odds().chance("n_more == 30") == Fraction(5, 6) ** 9


def test_a_count_in_a_running_total_with_a_later_throw():
    game = rule("\nstate.m = 0" + UNTIL_A_SIX + 'throw.more = "d4"\nset.m = "m + more"')
    assert game.odds().mean("n - m") == 6 - Fraction(5, 2)


def test_a_face_that_depends_on_a_last_set():
    game = rule(UNTIL_A_SIX + 'throw.foe = "d4"\nset.target = "min(n, 2) + 2"')
    bounds = game.odds().bounds("count(foe, >= target) > 0")
    assert is_close_around(bounds, Fraction(1, 6) / 2 + Fraction(5, 6) / 4)


def test_win_by_two_is_given_between_close_bounds():
    p, q = Fraction(3, 5), Fraction(2, 5)
    win = p**4 * (1 + 4 * q + 10 * q**2) + 20 * (p * q) ** 3 * p**2 / (p**2 + q**2)
    odds = rule(WIN_BY_TWO).odds()
    with budget() as work:
        assert is_close_around(odds.bounds("win"), win)
    assert work.spent < 1_000_000
    assert "73.6%*" in str(odds) and "never ends" not in str(odds)
    for exact_figure in (lambda: odds.chance("win"), lambda: odds.never_ends):
        with pytest.raises(InexactError):
            exact_figure()


def test_dice_as_many_as_an_endless_count():
    odds = rule(UNTIL_A_SIX + 'throw.damage = "(n)d2"').odds()
    assert is_close_around(odds.bounds("damage == 2"), Fraction(1, 12) + Fraction(5, 36) / 4)
    with pytest.raises(InexactError):
        odds.mean("damage")


GAMBLER = """
    parameters.need = 5
    state = { purse = 3, rounds = 0 }
    tallies.rounds = "rounds"
    [[steps]]
    throw.roll = "d6"
    set.purse = "purse + (if roll >= need then 1 else -1)"
    set.rounds = "rounds + 1"
    until = "purse <= 0"
"""


@pytest.mark.parametrize("need", [3, 4])
def test_states_that_are_likely_to_run_away_are_still_refused(need):
    with budget(0.6), pytest.raises(TooBigError, match="'purse' takes at least"):
        rule(GAMBLER).odds(need=need).bounds("rounds <= 5")


def test_a_counter_beside_states_that_are_cut_off():
    odds, lose = rule(GAMBLER).odds(), Fraction(2, 3)
    assert is_close_around(odds.bounds("rounds <= 5"), lose**3 + 3 * lose**4 * (1 - lose))
    assert odds.bounds("true").at_least < 1


def test_a_rule_that_rolls_by_one_that_is_cut_off_claims_nothing_exact():
    inner = GAMBLER.replace("[[steps]]", "[[rules.gambler.steps]]")
    odds = rule(f"""
        tallies = {{ rounds = "night", coin = "coin" }}
        [[steps]]
        throw = {{ night = {{ rule = "gambler", tally = "rounds" }}, coin = "d2" }}
        [rules.gambler]{inner}
    """).odds()
    assert is_close_around(odds.bounds("rounds == 3"), Fraction(2, 3) ** 3)
    with pytest.raises(InexactError):
        assert odds.never_ends
    with pytest.raises(TooBigError, match="in a rule that this one rolls by"):
        odds.chance("coin == 1")


def test_a_growing_total_stays_exact_under_a_cap_on_the_rounds():
    odds = rule("""
        state = { rooms = 0, gold = 0 }
        tallies.gold = "gold"
        [[steps]]
        throw.roll = "d20"
        set.rooms = "rooms + 1"
        set.gold = "if roll == 20 then gold / 2 else gold + roll"
        until = "roll <= 14 or rooms >= 70"
    """).odds()
    with budget() as work:
        assert sum(odds.distribution("gold").values()) == 1
    assert work.spent > 400_000


def test_a_long_fight_that_has_an_end_stays_exact_however_unlikely_its_far_states():
    odds = rule("""
        state = { ours = 1500, theirs = 12 }
        outcomes = { win = "theirs <= 0", loss = "true" }
        [[steps]]
        throw = { hit = "d6", back = "d20" }
        set = { theirs = "theirs - (hit > 2)", ours = "min(1500, ours + 1) - back" }
        until = "ours <= 0 or theirs <= 0"
    """).odds()
    with budget() as work:
        assert 0 < odds.chance("loss") < Fraction(1, 10**20)
    assert work.spent > 300_000


def test_the_variance_of_an_exploding_sum_is_not_exact_where_its_tail_has_a_whole_mean():
    for first in ('throw.a = "d100"\nset.n = "n + a"', 'set.n = "n + 1"'):
        game = rule(f"""
            state.n = 0
            tallies.n = "n"
            [[steps]]
            {first}
            [[steps]]
            throw.b = "d3!"
            set.n = "n + b"
        """)
        with pytest.raises(InexactError):
            game.odds().variance("n")


def test_win_by_two_has_bounds_on_the_means_of_what_only_rises():
    p, q = Fraction(3, 5), Fraction(2, 5)
    early = {4 + lost: comb(3 + lost, 3) * (p**4 * q**lost + q**4 * p**lost) for lost in range(3)}
    deuce = 20 * (p * q) ** 3 * (6 + 2 / (p**2 + q**2))
    points = sum(n * chance for n, chance in early.items()) + deuce
    odds = rule(WIN_BY_TWO).odds()
    assert points - Fraction(1, 10**12) < odds.spread("ours + theirs").mean_at_least <= points
    assert odds.mean_figure("ours + theirs").high is None
    assert odds.mean_figure("ours > theirs")[:2] == odds.bounds("win")
    assert odds.mean_figure("ours - theirs") is None
    assert odds.bounds("ours >= 0").at_least < 1


@pytest.mark.parametrize("change", ["ours + roll - 9", "if roll == 1 then 0 else ours + 1", "roll"])
def test_what_can_fall_has_no_least_mean(change):
    text = WIN_BY_TWO.replace("theirs = 0 }", "theirs = 0, n = 0 }").replace(
        "set = { ", f'set = {{ n = "{change.replace("ours", "n")}", '
    )
    assert rule(text).odds().spread("n").mean_at_least is None


def test_a_count_that_is_too_long_to_list_whole_has_a_tail_and_an_exact_mean():
    game = rule("""
    state = { points = 0, sessions = 0 }
    tallies.sessions = "sessions"
    [[steps]]
    throw = { found = "d6", gold = "d20" }
    set = { points = "points + 1 + (found > 2) * gold * 50", sessions = "sessions + 1" }
    until = "points >= 4000"
    """)
    to_come = [0.0] * 5_001
    for points in reversed(range(4_000)):
        lucky = sum(to_come[points + 1 + 50 * gold] for gold in range(1, 21)) / 20
        to_come[points] = 1 + (to_come[points + 1] + 2 * lucky) / 3
    with budget(3):
        spread = (odds := game.odds()).spread("sessions")
    assert float(odds.mean("sessions")) == pytest.approx(to_come[0], abs=1e-9)
    assert 0 < spread.tail < 1e-6
    # Four sessions are enough if all find gold, and their d20s come to 80.
    assert spread.distribution[4] == Fraction(1, 30**4)


def test_a_long_run_of_craps_is_counted_as_wins_and_losses():
    game = rule("""
    state = { purse = 4, games = 0 }
    tallies.games = "games"
    repeat.until = "purse == 0 or purse == 10"
    [[steps]]
    throw.first = "2d6"
    set = { point = "first", won = "first == 7 or first == 11" }
    [[steps]]
    when = "point in 4..6 or point in 8..10"
    throw.next = "2d6"
    set.won = "next == point"
    until = "next == point or next == 7"
    [[steps]]
    set = { purse = "purse + (if won then 1 else -1)", games = "games + 1" }
    """)
    listed, win = game.odds().spread("games").distribution, Fraction(244, 495)
    purses = [Fraction(purse == 4) for purse in range(11)]
    for games in range(1, 201):
        going = [0, 0, *purses[1:10], 0, 0]
        purses = [going[at] * win + going[at + 2] * (1 - win) for at in range(11)]
        assert listed.get(games, 0) == purses[0] + purses[10]


def test_totals_are_not_refused_for_a_long_branch_that_never_has_many():
    game = rule("""
    state = { gold = 0, gems = 0, left = 1000 }
    tallies = { gold = "gold", gems = "gems" }
    [[steps]]
    throw.door = "d2"
    [[steps]]
    when = "door == 2"
    [[steps.steps]]
    times = 8
    throw = { x = "d12", y = "d12" }
    set = { gold = "gold + x", gems = "gems + y" }
    [[steps]]
    when = "door == 1"
    steps = [{ while = "left > 0", throw.pace = "d6", set.left = "left - pace" }]
    """)
    with budget(1.5):
        assert len(game.odds().joint("gold", "gems")) == 89 * 89 + 1


@pytest.mark.parametrize("way", [1, -1])
def test_a_wait_whose_fractions_are_too_long_to_write_is_listed_less_far(way):
    odds = rule(f"""
    state.tries = 0
    tallies.tries = "tries"
    steps = [{{ throw.x = "d100", set.tries = "tries + {way}", until = "x == 1" }}]
    """).odds()
    whole, miss = odds.spread("tries").distribution, Fraction(99, 100)
    with budget(0.1):
        found = odds.to_json()["tallies"]["tries"]
        assert len(odds.value_lines("tries")) == len(whole) + 1, "a chart needs them all"
    listed = len(found["distribution"])
    assert 100 < listed < len(whole)
    assert Fraction(found["mean"]) == 100 * way
    assert found["tail_from" if way > 0 else "tail_to"] == (listed + 1) * way
    assert Fraction(found["tail"]) == miss**listed
    assert {int(tries): Fraction(chance) for tries, chance in found["distribution"].items()} == {
        (misses + 1) * way: miss**misses / 100 for misses in range(listed)
    }
