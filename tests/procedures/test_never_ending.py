"""Loops that may never end, where they meet other rules, explosions and best play."""

import random
from fractions import Fraction
from itertools import product

import pytest

from dicewright.errors import DicewrightError, InexactError
from dicewright.exact.procedures.chain import END, NEVER, Row, components
from dicewright.exact.procedures.dead_ends import without_risks
from dicewright.support.budget import budget
from tests.procedures.conftest import rule

# It never ends on a 1.
STUCK = """
    die = "d6"
    tallies.total = "sum(r)"
    steps = [{ throw.r = "pool" }, { while = "r == 1", throw.t = "d6" }]
"""
HIDING = """
    aim.{} = "{}"
    outcomes = {{ dead = "r == 1", alive = "true" }}
    [[steps]]
    choose = ["hide", "fight"]
    [[steps]]
    while = "hide"
    throw.t = "d6"
    [[steps]]
    throw.r = "d6"
"""


def test_a_contest_ends_only_if_both_sides_do():
    def odds():
        return rule(f'\ncontest = "total"{STUCK}').odds(1, versus=1)

    assert odds().never_ends == 1 - Fraction(5, 6) ** 2
    assert odds().chance("total >= 4") == Fraction(1, 2) * Fraction(5, 6)


def test_a_roll_that_is_not_read_may_still_never_end():
    game = rule(f"""
        tallies.y = "v"
        steps = [{{ throw = {{ u = {{ rule = "stuck", pool = 1 }}, v = "d6" }} }}]
        [rules.stuck]{STUCK}
    """)
    assert game.odds().never_ends == Fraction(1, 6)
    assert game.odds().chance("y == 6") == Fraction(5, 36)


def test_best_play_weighs_the_chance_that_a_roll_never_ends():
    odds = rule(f"""
        aim = "win"
        outcomes = {{ win = "r >= (if cave then 2 else 3)", lose = "true" }}
        steps = [
            {{ choose = ["cave", "road"] }},
            {{ when = "cave", throw.u = {{ rule = "stuck", pool = 1 }} }},
            {{ throw.r = "d20" }},
        ]
        [rules.stuck]{STUCK}
    """).odds()
    assert (odds.chance("win"), odds.never_ends) == (Fraction(9, 10), 0)


@pytest.mark.parametrize("aim", [("lowest", "dead"), ("highest", "r > 6"), ("highest", "r")])
def test_best_play_takes_no_option_that_cannot_end(aim):
    odds = rule(HIDING.format(*aim)).odds()
    assert odds.outcomes == {"dead": Fraction(1, 6), "alive": Fraction(5, 6)}


def test_a_chance_of_never_ending_that_explosions_leave_open_is_a_bound():
    odds = rule("""
        tallies.low = "r <= 3"
        steps = [{ throw.r = "d6!" }, { while = "r % 2 == 0", throw.t = "d6" }]
    """).odds()
    row, truth = odds.to_json(), Fraction(2, 5)
    assert "never_ends" not in row
    assert 0 < truth - Fraction(row["never_ends_at_least"]) < 1e-7
    with pytest.raises(InexactError, match="never_ends_at_least"):
        assert odds.never_ends
    low, high = odds.spread("low").bounds[1]
    assert low <= Fraction(1, 3) <= high < low + Fraction(1, 10**7)


def test_a_roll_that_may_never_end_is_no_die():
    with pytest.raises(DicewrightError, match="may never end"):
        rule(f"""
            dice.z = {{ rule = "stuck", pool = 1, tally = "total" }}
            groups.g = "1 z"
            tallies.x = "sum(g)"
            [rules.stuck]{STUCK}
        """).odds()


def test_a_mean_beside_best_play_with_an_exploding_die():
    odds = rule("""
        state.gold = 0
        aim = "win"
        tallies.gold = "gold"
        [[steps]]
        throw.r = "d6!"
        choose = ["safe", "bold"]
        set = { win = "if bold then r >= 5 else r <= 2", gold = "gold + r" }
    """).odds()
    assert odds.mean("gold") == Fraction(21, 5)


def test_a_loop_that_explosions_keep_unsettled_is_not_said_to_end():
    odds = rule("""
        state = { place = 0, turns = 0 }
        tallies.turns = "turns"
        [[steps]]
        throw.r = "d2!"
        set = { place = "(place + r) % 4", turns = "turns + 1" }
        until = "place > 3"
        steps = [{ when = "place == 0", throw.toll = "d6", set.turns = "turns + toll" }]
    """).odds()
    with budget(1):
        assert not odds.spread("turns").distribution
        with pytest.raises(InexactError):
            assert odds.never_ends


def test_dice_kept_for_their_score_beside_an_option_that_cannot_end():
    odds = rule("""
        state.total = 0
        aim = "total"
        tallies.total = "total"
        [[steps]]
        throw.hand = "2d6"
        choose.kept = { from = "hand", count = ">= 1" }
        set = { total = "total + sum(kept)", n = "dice(kept)" }
        [[steps]]
        while = "n == 2"
        throw.x = "d6"
    """).odds()
    highest = {face: Fraction(2 * face - 1, 36) for face in range(1, 7)}
    assert dict(odds.distribution("total")) == highest


def test_an_option_that_cannot_end_has_no_worth_whatever_it_would_gain():
    game = rule("""
        state.gold = 0
        aim = "gold"
        tallies.gold = "gold"
        [[steps]]
        choose = ["mine", "leave"]
        [[steps]]
        when = "mine"
        choose = ["dig", "rest"]
        set.gold = "gold + dig"
        until = "rest"
        [[steps]]
        while = "mine"
        throw.t = "d6"
    """)
    assert dict(game.odds().distribution("gold")) == {0: 1}
    [[event]] = [step["events"] for step in game.roll(seed=1).to_json()["steps"]]
    assert [option["worth"] for option in event["choice"]["options"]] == [None, "0"]


RECKLESS = """
state = { hp = 3, broken = false, rounds = 0 }
aim.lowest = "rounds"
tallies.rounds = "rounds"
repeat.until = "hp <= 0"
[[steps]]
choose = { reckless = "true", careful = "CAREFUL" }
throw.roll = "d6"
set.rounds = "rounds + 1"
set.broken = "broken or (reckless and roll == 1 and hp == 1)"
set.hp = "hp - (not broken and (reckless or roll >= 4))"
"""


def test_a_mean_aim_takes_no_option_that_risks_never_ending():
    game = rule(RECKLESS.replace("CAREFUL", "true"))
    odds = game.odds()
    # Two reckless blows are safe, and the last takes two careful tries on average.
    assert (odds.mean("rounds"), odds.never_ends) == (4, 0)
    assert odds.chance("rounds == 3") == Fraction(1, 2)
    roll = game.roll(faces=[1, 1, 6], pick="reckless/reckless/reckless")
    options = roll.to_json()["steps"][-1]["events"][0]["choice"]["options"]
    assert [one["worth"] for one in options] == [None, "4"]


def test_after_a_risky_choice_best_play_still_takes_no_dead_end(cli, tmp_path):
    (path := tmp_path / "risk.toml").write_text("""format = 1
        state = { points = 0, stuck = false }
        aim = "points"
        tallies.points = "points"
        [[steps]]
        choose = ["risky", "safe"]
        [[steps]]
        when = "risky"
        choose = ["doom", "dare"]
        throw.roll = "d6"
        set = { stuck = "roll == 1 or doom", points = "10" }
        [[steps]]
        while = "stuck"
        throw.wait = "d2"
    """)
    out = cli("roll", path, "--faces", "4", "--pick", "risky").out
    assert "chose risky (which may never end)" in out and "chose dare" in out
    assert "Points 10" in out


def test_a_mean_aim_is_refused_if_every_way_to_play_risks_never_ending():
    with pytest.raises(DicewrightError, match="no mean, since the steps may never end"):
        rule(RECKLESS.replace("CAREFUL", "hp > 1")).odds().mean("rounds")


@pytest.mark.parametrize("seed", range(100))
def test_the_states_that_are_sure_to_end_are_those_that_some_fixed_policy_ends_from(seed):
    chance, rows = random.Random(seed), [END, END, END]
    for _ in range(6):
        targets = chance.sample([NEVER, 2, 2, *range(3, 9)], 2)
        rows.append(Row(targets, [1, 1], chance.choice([0, 2])))
    sure = set()
    for picks in product([0], [0], [0], *[range(2)] * 6):
        edges = [
            r.targets if r.total else r.targets[p : p + 1] for r, p in zip(rows, picks, strict=True)
        ]
        ahead = [{state} for state in range(len(rows))]
        for _ in rows:
            ahead = [some.union(*(edges[one] for one in some)) for some in ahead]
        sure |= {state for state, some in enumerate(ahead) if all(2 in ahead[one] for one in some)}
    risky = without_risks(rows, components(rows, range(8, 1, -1)))
    assert risky == {NEVER, *range(2, 9)} - sure
    assert all(risky.isdisjoint(rows[state].targets) for state in sure)
