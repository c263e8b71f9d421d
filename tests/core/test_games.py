"""Each built-in game against its rules in plain Python, or against a published figure."""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from pathlib import Path

import pytest

from dicewright import load, loads
from dicewright.ruleset import builtin_names
from dicewright.support.figures import percent
from dicewright.table.campaign import Campaign, ruleset_named


def throws(*sides):
    return list(product(*(range(1, n + 1) for n in sides)))


def chances(values):
    counts = Counter(values)
    return {value: Fraction(n, counts.total()) for value, n in counts.items()}


def possible(outcomes):
    return {name: chance for name, chance in outcomes.items() if chance}


def test_a_savage_worlds_modifier_counts_once_on_either_die():
    game = load("savage-worlds")
    assert game.odds("d4-2").chance("success") == Fraction(31, 96)
    assert game.roll("d12+2", faces="12 3 2").tallies == {"total": 16, "raises": 3}
    assert game.roll("d4+1", faces="2 6 6 1").tallies["total"] == 14


def test_snake_eyes_fail_whatever_the_modifier():
    game = load("savage-worlds")
    assert game.roll("d8+7", faces="1 1").outcome == "failure"
    assert game.odds("d8+7").chance("failure") == Fraction(1, 48)
    assert game.odds("d8-1").chance("critical_failure") == Fraction(1, 48)


def cortex_effect(dice):
    """Of every way to make the best total, the one that leaves the largest die."""
    usable = [(face, sides) for face, sides in dice if face > 1]
    ways = list(permutations(usable))
    best = max(sum(face for face, _ in way[:2]) for way in ways)
    left = (way[2:] for way in ways if sum(face for face, _ in way[:2]) == best)
    return max((sides for way in left for _, sides in way), default=4) if usable else 0


@pytest.mark.parametrize("sizes", [(8, 6), (10, 8, 6), (12, 6, 6, 4)])
def test_cortexs_effect_is_the_largest_die_left_over(sizes):
    odds = load("cortex").odds("+".join(f"d{sides}" for sides in sizes))
    effects = (cortex_effect(zip(faces, sizes, strict=True)) for faces in throws(*sizes))
    assert dict(odds.distribution("effect_die")) == chances(effects)


def test_a_tie_in_cortex_spares_the_larger_die():
    assert load("cortex").roll("d12+d8+d6", faces="5 5 6").effects == {"effect_die": 12}


def test_a_procedure_can_read_cortexs_effect():
    game = loads("""format = 1
        [[steps]]
        throw.hit = { rule = "cortex", pool = "d10+d8+d6" }
        set.stress = "effect_die(hit)"
        [tallies]
        stress = "stress"
    """)
    alone = load("cortex").odds("d10+d8+d6").distribution("effect_die")
    assert dict(game.odds().distribution("stress")) == dict(alone)
    assert game.roll(faces="2 7 6").tallies == {"stress": 10}


def test_a_raise_is_four_over_the_target():
    # Each d6 reaches 8 by a 6 and then 2 or more.
    assert load("savage-worlds").odds("d6").chance("raises >= 1") == 1 - Fraction(31, 36) ** 2


@pytest.mark.parametrize(("pool", "level", "normal"), [(5, 2, 3), (2, 4, 0)])
def test_hunger_dice_replace_dice_of_the_pool(pool, level, normal):
    game = load("vampire-v5")
    replaced = game.odds(pool, hunger_level=level, difficulty=2)
    assert replaced.outcomes == game.odds(normal, hunger=pool - normal, difficulty=2).outcomes


def test_willpower_rerolls_three_failures_and_no_hunger_die():
    game = load("vampire-v5")
    roll = game.roll(5, hunger_level=1, willpower=True, faces="5 2 3 4 1  6 7 8")
    assert (roll.final, roll.outcome) == ((5, 6, 7, 8, 1), "success")
    odds = game.odds(5, hunger_level=1, willpower=True, difficulty=1)
    assert odds.chance("total_failure") == Fraction(1, 2) ** 8


def test_year_zero_does_damage_only_on_a_push():
    def push(base, skill, gear, *again):
        if 6 in (base, skill, gear):
            return [base, skill, gear].count(6), 0, 0
        base, skill, gear = 1 if base == 1 else again[0], again[1], 1 if gear == 1 else again[2]
        return [base, skill, gear].count(6), int(base == 1), int(gear == 1)

    game, read = load("year-zero"), ("successes", "damage", "gear_damage")
    expected = chances(push(*faces) for faces in throws(*[6] * 6))
    assert game.odds(1, skill=1, gear=1, push=True).joint(*read) == expected
    assert game.odds(3, gear=2).chance("damage + gear_damage == 0") == 1


@pytest.mark.parametrize("free", [False, True])
def test_an_outgunned_reroll_that_gains_nothing_loses_a_success(free):
    def sets(faces):
        return sorted(n for n in Counter(faces).values() if n > 1)

    expected = Counter()
    for first, chance in chances(tuple(sorted(faces)) for faces in throws(*[6] * 5)).items():
        kept = tuple(face for face in first if first.count(face) > 1) or (() if free else first)
        again = throws(*[6] * (5 - len(kept)))
        for faces in again:
            after = sets(kept + faces)
            after = after[1:] if faces and not free and after == sets(first) else after
            expected[after.count(2), after.count(3)] += chance / len(again)
    odds = load("outgunned").odds(5, **{"free_reroll" if free else "reroll": True})
    assert odds.joint("basic", "critical") == expected


def test_neon_city_outcomes():
    def outcome(*faces):
        best = max(Counter(faces[:3]) - Counter(faces[3:]), default=0)
        return ["botch", "botch", "failure", "failure", "partial", "partial", "success"][best]

    expected = chances(outcome(*faces) for faces in throws(*[6] * 6))
    assert load("neon-city").odds(3, danger=3).outcomes == expected


@pytest.mark.parametrize(
    ("rolled", "keep", "kept", "bonus"),
    [(12, 4, 5, 0), (13, 4, 5, 0), (13, 9, 10, 2), (10, 12, 10, 4), (14, 12, 10, 12)],
)
def test_the_ten_dice_rule(rolled, keep, kept, bonus):
    faces = [9, 9, 8, 7, 6, 5, 4, 3, 2, 1]
    roll = load("roll-and-keep").roll(rolled, keep=keep, ten_dice_rule=True, faces=faces)
    assert roll.tallies["total"] == sum(faces[:kept]) + bonus


@pytest.mark.parametrize(("shade", "faces"), [("black", 3), ("gray", 4), ("white", 5)])
def test_burning_wheel_shades(shade, faces):
    odds = load("burning-wheel").odds(3, ob=3, shade=shade)
    assert odds.chance("success") == Fraction(faces, 6) ** 3


def test_genesys_passes_on_a_net_success():
    odds = load("genesys").odds(0, proficiency=2, difficulty=4)
    assert odds.outcomes["success"] == Fraction(12115, 36864)


def test_one_roll_names_every_set():
    roll = load("one-roll").roll(7, faces="1 1 5 5 5 9 2")
    assert roll.tallies == {"width": 3, "height": 5, "set_count": 2}
    assert "A set of 3x5.\nA set of 2x1." in str(roll)


@pytest.mark.parametrize(("advantage", "disadvantage"), list(product([False, True], repeat=2)))
def test_a_d20_attack(advantage, disadvantage):
    def outcome(a, b):
        natural = a if advantage == disadvantage else max(a, b) if advantage else min(a, b)
        return "critical" if natural == 20 else "success" if natural > 1 else "failure"

    odds = load("d20-check").odds(
        None, bonus=9, dc=10, attack=True, advantage=advantage, disadvantage=disadvantage
    )
    assert odds.outcomes == chances(outcome(*faces) for faces in throws(20, 20))


def test_fate_against_active_opposition():
    odds = load("fate").odds(None, skill=2, opposition=1, active=True)
    shifts = (sum(faces[:4]) - sum(faces[4:]) + 1 for faces in throws(*[3] * 8))
    assert odds.distribution("shifts") == chances(shifts)


def test_chronicles_again_rules_and_the_chance_die():
    game = load("chronicles")
    for again, mean in [(10, Fraction(1, 3)), (9, Fraction(3, 8)), (8, Fraction(3, 7))]:
        assert game.odds(1, again=again).mean("successes") == mean
    assert game.odds(1, no_again=True).mean("successes") == Fraction(3, 10)
    assert game.odds(4, rote=True).chance("failure") == Fraction(49, 100) ** 4
    tenths = {"success": 1, "dramatic_failure": 1, "failure": 8}
    assert possible(game.odds(0).outcomes) == {k: Fraction(n, 10) for k, n in tenths.items()}
    assert game.odds(0, rote=True).chance("dramatic_failure") == Fraction(18, 100)


@pytest.mark.parametrize(("stat", "momentum"), [(2, 0), (6, 0), (1, -4)])
def test_ironsworn(stat, momentum):
    def outcome(action, *challenge):
        score = min(10, stat + (0 if action == -momentum else action))
        return ["miss", "weak_hit", "strong_hit"][sum(score > die for die in challenge)]

    odds = load("ironsworn").odds(None, stat=stat, momentum=momentum)
    assert odds.outcomes == chances(outcome(*faces) for faces in throws(6, 10, 10))
    assert percent(odds.chance("match")) == "10.0%"


@pytest.mark.parametrize(("bonus", "penalty"), [(0, 0), (1, 0), (2, 0), (0, 2), (1, 2)])
def test_call_of_cthulhu_bonus_and_penalty_dice(bonus, penalty):
    def result(units, *tens):
        return (max if penalty > bonus else min)(10 * (t - 1) + units - 1 or 100 for t in tens)

    odds = load("call-of-cthulhu").odds(None, skill=45, bonus=bonus, penalty=penalty)
    expected = chances(result(*faces) for faces in throws(*[10] * (2 + abs(bonus - penalty))))
    assert odds.distribution("result") == expected
    bands = {"critical": 1, "extreme": 9, "hard": 22, "regular": 45, "failure": 95, "fumble": 100}
    for (name, high), low in zip(bands.items(), [0, *bands.values()], strict=False):
        assert odds.outcomes[name] == sum(expected[n] for n in range(low + 1, high + 1))


def test_each_description_says_what_its_file_leaves_out():
    assert [
        name for name in builtin_names() if ". Leaves " not in load(name).rules.description
    ] == []


def house_rule(game, text):
    return loads(f'format = 1\nextends = "{game}"\n{text}')


def test_a_house_rule_keeps_a_name_that_its_game_took_later():
    gear = house_rule(
        "year-zero",
        '[parameters]\ngear = 1\n[terms]\ndamage = "gear + count(6)"\n[tallies]\nharm = "damage"',
    )
    assert gear.roll(1, faces="6").tallies == {"successes": 1, "banes": 0, "harm": 2}
    changed = load("savage-worlds").with_changes({"terms": {"raises": "total / 4"}})
    assert changed.roll("d8", faces="7 2").tallies == {"total": 7}


def test_a_house_rule_keeps_its_own_outcomes_where_its_game_had_none():
    game = house_rule("genesys", '[outcomes]\nsuccess = "net_success > 1"\nother = "true"')
    assert game.odds(1).outcomes == {"success": Fraction(1, 8), "other": Fraction(7, 8)}


def test_a_house_rule_may_still_remove_what_later_entries_read():
    game = house_rule("year-zero", "[tallies]\nbanes = false")
    assert game.roll(2, faces="1 6").tallies == {"successes": 1}


def test_a_house_rule_can_set_and_read_the_later_names():
    grey = house_rule("burning-wheel", '[parameters]\nshade = "grey"')
    assert grey.odds(1).chance("success") == Fraction(2, 3)
    doubled = house_rule("savage-worlds", '[tallies]\nraises = "2 * raises"')
    assert doubled.roll("d10", faces="9 2").tallies["raises"] == 2


@pytest.mark.parametrize(
    ("game", "text", "pool", "faces", "tallies"),
    [
        ("year-zero", 'groups.gear = "d8"', 1, "1 6", {"successes": 1, "banes": 1}),
        ("year-zero", "terms.pushed = 1", 1, "1", {"successes": 0, "banes": 1}),
        ("roll-and-keep", "terms.capped = 1", 1, "4", {"total": 4}),
        ("outgunned", 'effects.lost = "dice"', 2, "3 3", {"group": 2}),
        ("savage-worlds", "terms.pool_modifier = 3", "d4", "2 3", {"total": 3}),
    ],
)
def test_a_house_rules_own_entry_is_not_read_by_later_ones(game, text, pool, faces, tallies):
    assert house_rule(game, text).roll(pool, faces=faces).tallies == tallies


def test_a_house_rules_own_gear_dice_stay_out_of_the_push():
    game = house_rule("year-zero", 'parameters.gear = 1\ngroups.gear = "d6"')
    assert game.roll(1, push=True, faces="2 3  6").final == (6, 3)


def test_a_house_rule_that_builds_on_a_later_entry_gets_todays_edition():
    game = house_rule("year-zero", 'groups.gear = "d8"\neffects.damage = "damage"')
    assert game.roll(1, gear=1, push=True, faces="1 7  1").effects == {
        "damage": 1,
        "gear_damage": 1,
    }


def test_a_lone_1_is_no_critical_failure_for_an_extra():
    extra = house_rule("savage-worlds", "groups.wild = false")
    assert extra.roll("d8+3", faces="1").outcome == "success"


@pytest.mark.parametrize("name", ["fate", "d20-check"])
def test_a_users_file_keeps_a_name_that_a_built_in_game_took_later(
    name, cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path(f"{name}.toml").write_text('format = 1\nname = "Mine"\ndie = "d4"\ntallies.own = "sum"')
    Path("house.toml").write_text(f'format = 1\nextends = "{name}"')
    assert cli("roll", name, 1, "--faces", 3, "--json").json["tallies"] == {"own": 3}
    assert list(load("house").tallies) == ["own"]
    assert "E[own]" in cli("lab", "compare", name, "house", "--pools", 1, "--json").out
    assert "playing Mine" in cli("table", "new", "day.table", "--game", name).out
    with Campaign.create("night.table", name) as campaign:
        assert campaign.ruleset.name == "Mine"
    # The list of built-in games, and what a server offers, are not the folder's.
    assert "Mine" not in cli("rules", "list").out
    assert "total" in ruleset_named(name).tallies
    assert "total" in house_rule(name, "").tallies


def test_a_house_rule_can_have_the_name_of_the_game_that_it_extends(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pbta.toml").write_text('format = 1\nextends = "pbta"\nparameters.stat = 2')
    assert load("pbta").roll(faces="3 4").tallies == {"total": 9}


def test_a_house_rules_own_parameter_of_another_kind_is_not_the_games_later_one():
    game = house_rule("vampire-v5", "parameters.willpower = 3")
    assert game.odds(3).chance("successes >= willpower") == Fraction(7, 50)
