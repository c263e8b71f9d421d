from collections import Counter
from fractions import Fraction as F
from itertools import product
from pathlib import Path

import pytest

import dicewright
from dicewright import lab


def chances(sides, pool, read):
    throws = Counter(map(read, product(range(1, sides + 1), repeat=pool)))
    return {value: F(count, sides**pool) for value, count in throws.items()}


def test_the_distance_equals_enumeration():
    gaps = []
    for pool in (2, 3, 4):
        pairs = chances(6, pool, lambda faces: len(faces) - len(set(faces)))
        ones = chances(10, pool, lambda faces: faces.count(1))
        gaps.append(sum(abs(pairs.get(sb, 0) - ones[sb]) for sb in ones) / 2)
    best = lab.fit(
        "peoples-die", against="fates-edge", vary=["sb-rule=pairs"], pools="2..4", measures="sb"
    ).best
    assert (best.distance, best.worst_pool, best.worst_distance) == (sum(gaps) / 3, "4d6", gaps[2])


def test_the_free_pair_is_most_like_the_original(cli):
    run = cli("lab", "fit", "peoples-die", "--against", "fates-edge", "--vary", "sb-rule", "--json")
    ranked = run.json["fits"][0]["candidates"]
    assert len(ranked) == 5
    assert ranked[0]["choices"] == {"sb_rule": "free-pair"}
    assert [F(one["distance"]) for one in ranked] == sorted(F(one["distance"]) for one in ranked)


def test_each_d10_dv_gets_the_d6_dv_that_a_direct_sum_picks():
    def curve(scores, dv):
        totals, found = {0: F(1)}, []
        for _ in range(8):
            after = Counter()
            for (total, chance), score in product(totals.items(), scores):
                after[total + score] += chance / len(scores)
            totals = after
            found.append(sum(chance for total, chance in totals.items() if total >= dv))
        return found[1:]

    def nearest(dv):
        target = curve([0] * 5 + [1] * 4 + [2], dv)
        gaps = {
            d6: sum(abs(a - b) for a, b in zip(curve([0, 0, 0, 0, 1, 2], d6), target, strict=True))
            for d6 in range(1, 7)
        }
        return min(gaps, key=gaps.get)

    result = lab.fit(
        "peoples-die", against="fates-edge:dv=1..6", vary=["dv=1..6"], pools="2..8", measures="hit"
    )
    assert [ranking[0].choices["dv"] for ranking in result.rankings.values()] == [
        nearest(dv) for dv in range(1, 7)
    ]


def test_a_search_recovers_a_hidden_game_and_writes_it(cli, house):
    hidden = house('die = "d8"\n[parameters]\ndv = 3\n[terms]\nsuccess_from = 6\ncrit_from = 8')
    choices = ("die=d6,d8", "success-from=5..7", "crit_from=8", "dv=2..3")
    vary = [word for choice in choices for word in ("--vary", choice)]
    command = ("lab", "fit", "peoples-die", "--against", hidden, *vary, "--pools", "1..4")
    best = cli(*command, "--output", "out.toml", "--json").json["fits"][0]["candidates"][0]
    assert best["distance"] == "0"
    written, truth = (dicewright.load(name).odds(5) for name in ("out.toml", hidden))
    assert (written.pool, written.outcomes) == ("5d8", truth.outcomes)
    assert "already exists" in cli(*command, "--output", "out.toml").err
    assert cli(*command, "--output", "out.toml", "--force", "--rank", "2").status == 0
    assert dicewright.load("out.toml").odds(5).outcomes != truth.outcomes


def test_the_written_file_finds_its_parent_and_keeps_the_settings(house, write):
    parent = house("[terms]\nsuccess_from = 4", name="rules/house.toml")
    write("out/keep", "")
    result = lab.fit(
        f"{parent}:dv=3", against="fates-edge", vary={"sb": ["count(1)", "pairs"]}, pools=4
    )
    result.write("out/fit.toml")
    assert 'extends = "../rules/house.toml"' in Path("out/fit.toml").read_text()
    roll = dicewright.load("out/fit.toml").roll(3, faces=[4, 4, 1])
    assert (roll.parameters["dv"], roll.tallies["successes"]) == (3, 2)
    with pytest.raises(dicewright.DicewrightError, match="cannot replace"):
        result.write(parent, overwrite=True)


def test_a_ruleset_with_no_file_is_written_whole(write):
    game = dicewright.load("peoples-die").with_changes({"terms": {"success_from": 4}})
    lab.fit(game, against=(game, {"dv": 3}), vary={"dv": range(1, 5)}, pools=3).write("fit.toml")
    assert dicewright.load("fit.toml").odds(3).outcomes == game.odds(3, dv=3).outcomes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--against fates-edge", "--vary dv"),
        ("--against fates-edge --vary sb-rul", "Did you mean 'sb_rule'"),
        ("--against fates-edge --vary success_from", "Give the values"),
        ("--against fates-edge --vary die=d0", "With die=d0"),
        ("--against fates-edge --vary dv=1..100 --vary sb-rule", "500 candidates on 12 pools"),
        ("--against one-roll --vary dv", "one-roll is missing the tallies"),
        ("--against fates-edge:dv=1..2 --vary dv --pools 2 -o x.toml", "fit against one"),
        ("--against fates-edge --vary dv --pools 2 -o x.toml --rank 9", "no rank 9"),
    ],
)
def test_bad_input_is_named(cli, write, arguments, message):
    run = cli("lab", "fit", "peoples-die", *arguments.split())
    assert run.status == 2
    assert message in run.err


def test_the_written_reason_says_what_was_measured_and_a_tie_is_called_one(write):
    result = lab.fit(
        "peoples-die", against="fates-edge", vary=["sb-rule"], pools="2..3", measures="hit"
    )
    assert "The first 5 are exactly as near" in " ".join(str(result).split())
    result.write("fitted.toml")
    assert "on pools 2 and 3, in hit:" in dicewright.load("fitted.toml").reasons["The fit"]


def test_a_setting_that_is_also_varied_belongs_to_the_reference_alone(cli):
    options = ("--against", "fates-edge", "--vary", "dv=2..3", "--dv", "4", "--pools", "3")
    shown = cli("lab", "fit", "peoples-die", *options).out
    assert "2 candidates of peoples-die, nearest first to fates-edge:dv=4" in shown


def test_a_file_in_the_way_is_refused_with_the_way_round(cli, write):
    options = ("--against", "fates-edge", "--vary", "dv", "-o", write("mine.toml", "mine"))
    assert "--force" in cli("lab", "fit", "peoples-die", *options).err
    assert Path("mine.toml").read_text() == "mine"
