"""Whole scenes against a seeded simulation that scores its own dice, by the rulebook."""

import random
from fractions import Fraction as F
from math import comb
from statistics import fmean, pstdev

import pytest

from dicewright import lab, loads


def throw(generator, pool):
    faces = [generator.randint(1, 6) for _ in range(pool)]
    successes, sb = faces.count(5) + 2 * faces.count(6), pool - len(set(faces))
    boons = 0 if successes >= 2 else 2 - successes
    return sb, boons, 2 if successes >= 2 and not sb else min(successes, 1)


def play(generator):
    """Pools 3 and 5, a cap of 3, three SB spent in four rolls, and timers of 6 and 4."""
    bank = lost = boons = progress = danger = roll = 0
    seen = {}
    while len(seen) < 5:
        sb, earned, ticks = throw(generator, (3, 5)[roll % 2])
        spent = min(bank + sb, (0, 1, 1, 1)[roll % 4])
        bank += sb - spent
        lost, bank = lost + max(0, bank - 3), min(bank, 3)
        boons, progress, danger, roll = boons + earned, progress + ticks, danger + spent, roll + 1
        if roll == 10:
            seen |= {"bank": bank, "lost": lost, "boons": boons}
        if bank == 3:
            seen.setdefault("full", roll)
        if progress >= 6 or danger >= 4:
            seen.setdefault("progress first", danger < 4)
    return seen


def test_a_scene_agrees_with_simulation(cli):
    options = "3 5 --rolls 10 --cap 3 --spend 3/4 --progress 6 --danger 4 --json"
    data = cli("lab", "scene", "peoples-die", *options.split()).json
    exact = {
        "bank": data["bank"]["mean"],
        "lost": data["lost"]["mean"],
        "boons": data["income"]["mean"],
        "full": data["rolls_until_full"],
        "progress first": data["race_to_the_end"]["progress"],
    }
    generator = random.Random(6)
    scenes = [play(generator) for _ in range(8_000)]
    for name, figure in exact.items():
        values = [int(scene[name]) for scene in scenes]
        assert abs(fmean(values) - F(figure)) < 4 * pstdev(values) / len(values) ** 0.5, name


def test_tier_three_without_the_cap():
    """Eight dice always give at least 2 SB, so a GM who spends 2 never runs short."""
    capped = lab.scene("peoples-die", 8, rolls=20, cap=5, spend=2)
    each = 8 - 6 + 6 * F(5, 6) ** 8
    assert capped.gained == 20 * each
    assert capped.uncapped_by_roll[-1] == 20 * (each - 2)
    lost = sum(amount * chance for amount, chance in capped.lost.items())
    assert lost + capped.bank_by_roll[-1] == 20 * (each - 2)
    assert "27.91 on average" in str(capped)


def test_another_game_with_its_own_counts():
    scene = lab.scene(
        "shadowrun", 1, rolls=2, spend=0, progress=1, danger=1, ticks="hits", danger_ticks="ones"
    )
    assert scene.bank == {0: F(25, 36), 1: F(10, 36), 2: F(1, 36)}
    assert scene.race_to_the_end == (F(2, 3), F(1, 3), 0, 0)
    assert (scene.race.neither, scene.income) == (F(1, 4), None)


def test_a_long_distribution_is_shown_in_bands_that_sum_to_one(cli, tmp_path):
    out = cli("lab", "scene", "peoples-die", "8", "--rolls", "60", "--plot", tmp_path / "s.svg").out
    bands = [line.split() for line in out.splitlines() if line.endswith("%")]
    assert len(bands) <= 17
    assert sum(float(band[-2][:-1]) for band in bands) == pytest.approx(100, abs=0.5)
    assert "The bank, roll by roll" in (tmp_path / "s.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("peoples-die 5 --rolls 0", "at least 1"),
        ("peoples-die 5 --rolls 201", "limit of 200"),
        ("peoples-die 5 --bank sum*1000000", "at most 100"),
        ("burning-wheel 2 --open-ended --bank successes", "min(successes, 10)"),
        ("peoples-die 5 --spend lots", "such as 1 or 2/3"),
        ("peoples-die 5 --spend 1/0", "such as 1 or 2/3"),
        ("peoples-die 5 --cap 3 --start 4", "above its cap"),
        ("peoples-die 5 --progress 6", "both timers"),
        ("peoples-die 5 --ticks hit", "need timers"),
        ("peoples-die 5 --bank sb-1", "max(0, sb-1)"),
        ("blades 2", "Give --bank"),
    ],
)
def test_bad_input_is_named(cli, arguments, message):
    run = cli("lab", "scene", *arguments.split())
    assert run.status == 2
    assert message in run.err


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ("peoples-die 5", {"Bank at the end", "Boons earned"}),
        ("peoples-die 5 --cap 3", {"Bank at the end"}),
        ("peoples-die 5 --income boons", {"Boons earned"}),
        ("peoples-die 5 --progress 3 --danger 2 --spend 2", {"Progress fills first"}),
        (
            "peoples-die 5 --progress 3 --danger 2 --cap 3",
            {"Progress fills first", "Bank at the end"},
        ),
        ("blades 2 --progress 3 --danger 2 --ticks 1 --danger-ticks 1", {"Progress fills first"}),
    ],
)
def test_it_shows_only_what_was_asked(cli, options, shown):
    out = cli("lab", "scene", *options.split(), "--rolls", 3).out
    parts = {"Bank at the end", "Boons earned", "Progress fills first"}
    assert {part for part in parts if part in out} == shown


@pytest.mark.parametrize("dice", [10, 60])
def test_a_pool_whose_chances_have_many_digits(dice):
    scene = lab.scene("fates-edge", dice, rolls=2, spend=0)
    ones = {n: comb(2 * dice, n) * F(9 ** (2 * dice - n), 100**dice) for n in range(2 * dice + 1)}
    assert scene.bank == ones


def test_a_roll_with_more_results_than_a_die_may_have_sides():
    game = loads('format = 1\ndie = "d40"\ngroups.b = "d40"\ntallies.ours = "sum(pool)"')
    timers = {"progress": 3, "danger": 2, "ticks": "ours", "danger_ticks": "sum(b)"}
    race = lab.scene(game, 1, rolls=1, **timers).race
    assert race == (F(38, 1600), F(2 * 39, 1600), F(38 * 39, 1600), F(2, 1600))
