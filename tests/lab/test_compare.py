import copy
import csv
import operator
import re
import subprocess
import sys
from fractions import Fraction as F
from itertools import product
from xml.etree import ElementTree

import pytest

import dicewright
from dicewright import lab
from dicewright.lab.common.variant import split_spec

APPENDIX = """
2 9.0% 0.20 9.0% 33.3% 0.17 27.8%
3 26.0% 0.30 23.3% 48.1% 0.47 27.8%
4 44.8% 0.40 34.9% 60.5% 0.89 18.5%
5 61.3% 0.50 41.4% 70.4% 1.41 7.7%
6 74.1% 0.60 43.5% 78.1% 2.01 1.5%
7 83.3% 0.70 42.8% 83.9% 2.67 0.0%
8 89.5% 0.80 40.5% 88.3% 3.40 0.0%
"""
BOTH = ("lab", "compare", "fates-edge", "peoples-die", "--pools", "2..8")


def test_one_line_prints_the_appendix(cli):
    out = cli(*BOTH, "--measure", "hit,sb,clean").out
    assert APPENDIX in "\n".join(" ".join(line.split()) for line in out.splitlines())


def test_a_narrow_terminal_gets_the_table_in_parts(cli, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "40")
    out = re.sub(r"\x1b\[[0-9;]*m", "", cli(*BOTH, "--measure", "hit,sb,clean").out)
    rows = [line.split() for line in out.splitlines()]
    assert ["8", "89.5%", "0.80", "40.5%"] in rows
    assert ["8", "88.3%", "3.40", "0.0%"] in rows


def test_json_has_exact_values_differences_and_crossings(cli):
    data = cli(*BOTH, "--measure", "hit", "--measure", "E[SB]", "--json").json
    assert [one["parameters"]["dv"] for one in data["variants"]] == [3, 2]
    assert data["measures"][0]["rows"][3] == {
        "pool": "5",
        "values": ["49/80", "19/27"],
        "differences": ["0", str(F(19, 27) - F(49, 80))],
    }
    assert [(c["measure"], c["leader"], c["after"], c["pool"]) for c in data["crossings"]] == [
        ("P(hit)", "fates-edge", "7", "8"),
        ("E[sb]", "peoples-die", "2", "3"),
    ]


def test_curves_that_touch_do_not_cross_until_they_part_the_other_way(write):
    for name, value in (("a", "3"), ("b", "min(size, 3) + max(0, size - 4)")):
        write(f"{name}.toml", f'format = 1\ndie = "d6"\n[tallies]\nx = "{value}"')
    assert lab.compare("a.toml", "b.toml", pools="1..4").crossings == []
    [crossing] = lab.compare("a.toml", "b.toml", pools="1..6").crossings
    assert (crossing.leader, crossing.after, crossing.pool) == ("b", "2", "5")


def test_each_side_keeps_its_own_settings_over_shared_ones(cli):
    command = ("lab", "compare", "peoples-die:dv=2", "fates-edge", "--dv", "4", "--sticky-sb")
    first, second = (one["parameters"] for one in cli(*command, "--json").json["variants"])
    assert (first["dv"], first["sticky_sb"], second["dv"]) == (2, True, 4)


def test_a_setting_with_many_values_makes_a_variant_of_each():
    values = lab.compare("peoples-die:sb-rule=all", pools=7, measures="clean").values
    clean = {label.partition("=")[2]: row["7"] for label, row in values["P(clean)"].items()}
    assert round(float(clean.pop("free-pair")), 3) == 0.414
    assert clean == dict.fromkeys(["pairs", "cap-2", "largest-match", "largest-set"], 0)


def test_the_library_takes_rulesets_and_pairs():
    game = dicewright.load("peoples-die")
    result = lab.compare(game, (game, {"position": "desperate"}), pools=[2], measures=["hit"])
    assert result.values["P(hit)"] == {
        "peoples-die": {"2": F(1, 3)},
        "peoples-die:position=desperate": {"2": F(19, 54)},
    }
    assert "35.2%" in repr(result)
    assert "35.2%</td>" in result._repr_html_()


def test_notation_is_compared_too():
    values = lab.compare("2d6", "1d12", measures=["total", "total >= 10"]).values
    assert values == {
        "E[total]": {"2d6": {"": 7}, "1d12": {"": F(13, 2)}},
        "P(total >= 10)": {"2d6": {"": F(1, 6)}, "1d12": {"": F(1, 4)}},
    }


@pytest.mark.parametrize(
    ("text", "name", "settings"),
    [
        ("peoples-die:dv=2,sb-rule=cap-2", "peoples-die", {"dv": "2", "sb-rule": "cap-2"}),
        ("peoples-die dv=2 position=dominant", "peoples-die", {"dv": "2", "position": "dominant"}),
        ("peoples-die:dv=1,3,position=all", "peoples-die", {"dv": "1,3", "position": "all"}),
        (r"C:\my games\a.toml:dv=2", r"C:\my games\a.toml", {"dv": "2"}),
        ("dv=2.toml", "dv=2.toml", {}),
        ("10d10>=8", "10d10>=8", {}),
        ("d6=6", "d6=6", {}),
        ("dv=2", "", {"dv": "2"}),
    ],
)
def test_how_a_variant_is_read(text, name, settings):
    assert split_spec(text) == (name, settings)


def test_an_inexact_mean_is_never_given_as_exact(cli):
    data = cli("lab", "compare", "savage-worlds", "--pools", "d4", "--measure", "total", "--json")
    [row] = data.json["measures"][0]["rows"]
    assert row["values"] == [None]

    def below(sides, total):
        return 1 - F(sides - (total - 1) % sides, sides ** ((total - 1) // sides + 1))

    mean = sum(1 - below(4, total) * below(6, total) for total in range(1, 200))
    assert 0 <= mean - F(row["bounds"][0][0]) < F(1, 10_000)


@pytest.mark.parametrize("form", ["csv", "markdown"])
def test_its_own_tables_pass_the_audit(cli, write, form):
    out = cli("lab", "compare", "fates-edge", "peoples-die:dv=3,sb-rule=cap-2", f"--{form}").out
    result = lab.audit(write("table.txt", out))
    assert (result.holds, len(result.claims)) == (True, 2 * 8 * 12)


def test_the_plot_names_both_sides(cli, tmp_path):
    assert cli(*BOTH, "--measure", "clean", "--plot", tmp_path / "a.svg").status == 0
    words = {node.text for node in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")}
    assert {"fates-edge", "peoples-die", "Chance of Clean Success", "Dice in the pool"} <= words


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("peoples-die shadowrun", "shadowrun is missing the tallies successes, sb and crits"),
        ("peoples-die echelon", "echelon is missing the tallies sb and crits"),
        ("peoples-die burning-wheel --measure sb", "burning-wheel is missing the tallies sb"),
        ("peoples-die --measure claen", "Did you mean 'clean'?"),
        ("peoples-die --pols 2..8", "Did you mean '--pools'?"),
        ("peoples-die --postion dominant", "Did you mean 'position'?"),
        ("peoples-die:dv=0", "at least 1"),
        ("peoples-die:dv=1,dv=2", "twice"),
        ("peoples-die:dv=1..20 --pools 1..30", "20 curves"),
        ("peoples-die:dv=3 --across dv", "only one value"),
        ("peoples-die --across vd", "Unknown axis"),
        ("2d6 3d4 --measure total>=1..9999", "200 values"),
        ("2d6 3d4 --given total==2", "never happens with 3d4"),
        ("2d6 3d4 --at-least --at-most", "Choose one"),
        ("2d6 3d4 --seed 1", "sample"),
        ("2d6 blades:tally=nope", "nope"),
        ("2d6:pool=3", "Unknown parameter 'pool'"),
        ("peoples-die:dv=1..10 --pools 1..1000", "10,000 sets of odds"),
        ("peoples-die --pools 1..999999999", "over the limit"),
        ("peoples-die --pools 8..2", "backwards"),
        ("peoples-die --pools 5d8", "d6 only"),
        ("peoples-die --plot a.jpg", ".png or .svg"),
        ("peoples-die --json --csv", "only one"),
        ("dv=2", "names no ruleset"),
    ],
)
def test_bad_input_is_named(cli, arguments, message):
    run = cli("lab", "compare", *arguments.split())
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_what_is_left_out_is_said(cli):
    out = cli("lab", "compare", "peoples-die", "burning-wheel", "--pools", "2").out
    assert "burning-wheel is missing the tallies sb and crits" in " ".join(out.split())


def test_narrow_bounds_show_differences_and_samples_do_not():
    question = {"pools": "1..2", "measures": "total"}
    assert "2 8.33 12.22 +3.89" in words(lab.compare("roll-and-keep:keep=1..2", **question))
    sampled = lab.compare("roll-and-keep:keep=1..2", sample=500, seed=1, **question)
    assert "Not exact enough to show whether they cross: Mean Total." in words(sampled)
    assert "ESTIMATED from 500 throws" in words(sampled)
    row = sampled.to_json()["measures"][0]["rows"][1]
    assert row["values"] == row["differences"] == [None, None]
    assert row["estimate"][1]["low"] < 110 / 9 < row["estimate"][1]["high"]


def words(result):
    return " ".join(str(result).split())


def heights(chart):
    return {one.name: dict(zip(chart.x, one.values, strict=True)) for one in chart.series}


@pytest.mark.parametrize(
    ("view", "holds"),
    [("exactly", operator.eq), ("at least", operator.ge), ("at-most", operator.le)],
)
def test_any_number_of_rolls_share_a_chart(view, holds):
    rolls = {"2d6": [6, 6], "1d12": [12], "3d4": [4, 4, 4], "d2": [2]}
    [panel] = lab.compare(*rolls, view=view).panels
    for name, sides in rolls.items():
        totals = [sum(faces) for faces in product(*(range(1, n + 1) for n in sides))]
        expected = {str(v): F(sum(holds(t, v) for t in totals), len(totals)) for v in range(1, 13)}
        assert heights(panel.chart)[name] == expected
    assert panel.tables[0].rows[0] == ["2d6", "7.00", "2.42", "3", "5", "7", "9", "11"]


def test_each_roll_has_its_own_pool_settings_and_tally():
    result = lab.compare("peoples-die 2:dv=1", "fates-edge:pool=3,tally=sb", "d4", view="exactly")
    assert heights(result.panels[-1].chart)["fates-edge 3d10, tally=sb"]["3"] == F(1, 1000)
    assert [one[""] for one in result.values["E[result]"].values()] == [1, F(3, 10), F(5, 2)]
    contest = lab.compare("echelon:pool=d12,versus=d12", "echelon:pool=d12,versus=d4")
    assert [one[""] for one in contest.values["P(tie)"].values()] == [F(1, 12), F(1, 12)]


ATTACK = """format = 1
die = "d20"
parameters = { ac = 15 }
tallies = { roll = "highest" }
outcomes = { hit = "roll >= ac", miss = "true" }
"""


def test_a_parameter_is_the_axis_with_a_curve_for_each_pool(cli, write):
    rules = write("attack.toml", ATTACK)
    result = lab.compare(rules, pools="1,2", parameters={"ac": "10..20"})
    assert [panel.title for panel in result.panels] == ["Chance of Hit", "Chance of Miss"]
    assert result.panels[0].chart.x_label == "ac"
    assert heights(result.panels[0].chart) == {
        name: {str(ac): 1 - F(ac - 1, 20) ** dice for ac in range(10, 21)}
        for name, dice in (("d20", 1), ("2d20", 2))
    }
    turned = lab.compare(f"{rules}:ac=10..20", pools="1,2", across="pool").panels[0].chart
    assert (turned.x, len(turned.series)) == (["1", "2"], 11)
    assert cli("odds", rules, "1,2", "--ac", "10..20", "--plot", "a.svg").status == 0
    drawn = {node.text for node in ElementTree.parse("a.svg").findall(".//{*}text")}
    assert {"ac", "d20", "2d20", "10", "20"} <= drawn


def test_curves_cross_along_a_parameter_and_a_condition():
    text = words(lab.compare("2d6", "1d12", measures="total >= 2..12"))
    assert "1d12 is below 2d6 at N 7 (50.0% against 58.3%) and above it at N 9" in text
    choices = lab.compare("peoples-die", pools=7, measures="clean", across="sb-rule")
    assert choices.panels[0].chart.x[-1] == "free-pair"


def test_odds_sets_several_rolls_side_by_side(cli):
    out = cli("odds", "2d6", "1d12", "--at-most", "--given", "total > 9", "--csv").out
    lines = {(r["ruleset"], r["kind"], r["value"]): r for r in csv.DictReader(out.splitlines())}
    at_most = lines["2d6", "at_most", "11"]
    assert (at_most["numerator"], at_most["denominator"], at_most["given"]) == (
        "5",
        "6",
        "total > 9",
    )
    assert float(lines["1d12", "mean", ""]["figure"]) == 11
    games = cli("odds", "peoples-die", "5", "fates-edge:dv=2", "7", "--json").json
    assert [row["pool"] for row in games["odds"]] == ["5d6", "7d10"]
    no_pool = cli("odds", "pbta", "2d6", "--json").json
    assert [row["ruleset"] for row in no_pool["odds"]] == ["pbta", "2d6"]
    assert cli("odds", "2d6", "-1d4", "--json").json["ruleset"].replace(" ", "") == "2d6-1d4"
    [row] = cli("odds", "d4", "--where", "total >= 3..4", "--json").json["rows"]
    assert row["where"] == {"total >= 3": "1/2", "total >= 4": "1/4"}


def test_no_table_is_all_zeros():
    result = lab.compare(
        "peoples-die", "peoples-die:sb-rule=cap-2", pools="7..8", measures="hit,clean,sb"
    )
    assert "Always 0: Chance of Clean Success." in words(result)
    assert "The same in both Pool P(hit) 7 83.9%" in words(result)
    assert words(result).count("Difference ") == 1


def test_charts_and_the_report_need_no_plotting_library():
    script = (
        "import sys; from dicewright import lab;"
        "lab.report('blades', against='blades', pools='1..2').html();"
        "[panel.to_json() for panel in lab.compare('2d6', 'd12').panels];"
        "sys.exit('matplotlib' in sys.modules or 'numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_each_roll_is_read_in_the_dialect_and_doubts_are_told(cli):
    doubted = cli("odds", "d2x2", "d4 # dc=3", "--json")
    assert "Warning:" in doubted.err
    assert doubted.json["warnings"]
    assert doubted.json["measures"][0]["rows"][0]["values"] == ["3", "5/2"]
    read = cli("odds", "d4x4", "d4", "--dialect", "foundry", "--json").json
    assert read["measures"][0]["rows"][0]["values"] == ["10/3", "5/2"]


def test_a_very_wide_tally_is_drawn_in_bands_that_lose_nothing():
    products = [a * b for a in range(1, 61) for b in range(1, 61)]
    for view, holds in (("exactly", lambda p, x: x <= p < x + 50), ("at most", operator.le)):
        chart = lab.compare("d60*d60", "d6", view=view).panels[0].chart
        assert "bands of 50" in chart.x_label
        drawn = heights(chart)["d60*d60"]
        assert drawn == {x: F(sum(holds(p, int(x)) for p in products), 3600) for x in chart.x}


def test_a_die_named_like_a_game_is_still_a_pool(cli, write):
    rules = write("my 2 games.toml", 'format = 1\ndice.risk = [0, 1]\ntallies.total = "sum"')
    assert cli("odds", rules, "4", "risk", "--json").json["rows"][0]["pool"] == "4 risk"


def test_differences_are_explained_only_where_some_are_shown():
    assert "Differences are from 2d6" in str(lab.compare("2d6", "d12"))
    assert "Difference" not in str(lab.compare("2d6", "d12", "3d4"))
    assert "Difference" not in str(lab.compare("2d6", "d12", sample=50, seed=1))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["2d6", "d12", "6k3"], "write 6d10!!kh3"),
        (["2d6", "4d6kh9"], "Cannot keep 9 of 4 dice"),
        (["2d6", "d12", "--best-play"], "--best-play is for one ruleset"),
    ],
)
def test_a_fault_among_several_rolls_is_named(cli, words, message):
    run = cli("odds", *words)
    assert (run.status, message in run.err) == (2, True)


def test_a_comparison_can_be_copied_whole():
    result = lab.compare("fates-edge", "peoples-die", pools="2..3")
    shown = result.to_json()
    assert copy.deepcopy(result).to_json() == shown


def test_a_chart_of_bounded_chances_says_only_of_an_endless_tally_that_values_are_left_out(write):
    rule = """
        format = 1
        groups.a = { die = "d6", count = 1, explode = 6 }
        groups.b = { die = "d4", count = 1, explode = 4 }
        tallies = { ahead = "sum(a) > sum(b)", lead = "sum(a) - sum(b)" }
    """
    path = write("both.toml", rule)
    *_, ahead, lead = lab.compare(path, path, measures="E[ahead],E[lead]", view="exactly").panels
    assert ahead.chart.x_label == "Ahead"
    assert lead.chart.x_label == "Lead (the rarest values are left out)"
