"""The lab on rules of more than one throw."""

from fractions import Fraction as F

import pytest

from dicewright import DicewrightError, lab, load, loads
from dicewright.lab.checking import survey
from dicewright.lab.common.variant import one_variant

# Throw a d6 until it reaches `tn`. Nothing reads `spare`.
UNTIL = """format = 1
[parameters]
tn = { default = 5, min = 1, better = "higher" }
spare = 1
[state]
throws = 0
last = 0
[[steps]]
name = "Try"
throw = { die = "d6" }
set = { throws = "throws + 1", last = "die" }
[repeat]
until = "last >= tn"
[tallies]
throws = { value = "throws", better = "lower" }
"""


@pytest.fixture
def until(write):
    return write("until.toml", UNTIL)


def test_a_rule_with_no_pool_is_swept_along_a_parameter(until):
    chart = lab.compare(f"{until}:tn=4..6").panels[0].chart
    assert (chart.x_label, chart.series[0].values) == ("tn", [2, 3, 6])
    with pytest.raises(DicewrightError, match="takes no pools"):
        lab.compare(until, pools=3)
    assert "may never end" in " ".join(str(lab.compare(f"{until}:tn=6..7")).split())


def test_check_finds_a_loop_that_never_ends_and_only_what_is_truly_idle(until):
    found = {(one.kind, one.subject): one for one in lab.check(until).findings}
    assert found.keys() == {("error", "repeat"), ("reversal", "throws"), ("idle", "spare")}
    assert found["error", "repeat"].message.startswith("With tn=7: The steps may never end. The")
    assert "beats tn=" in found["reversal", "throws"].message
    assert found["reversal", "throws"].pools == ()


def test_a_report_names_the_step_that_changed(until, write):
    bigger = write("bigger.toml", UNTIL.replace('"d6"', '"d8"'))
    report = lab.report(f"{bigger}:tn=5,spare=1", against=f"{until}:tn=5,spare=1")
    assert report.changes == (("steps.Try.throw.die", "d6", "d8"),)
    assert [one[""] for one in report.comparison.values["E[throws]"].values()] == [3, 2]
    assert "<img" in report.html()
    fit = lab.fit(bigger, against=f"{until}:tn=4", vary=["tn=3..7"], measures="throws == 1")
    assert (fit.best.choices, fit.best.distance) == ({"tn": 5}, 0)


def test_best_play_is_set_beside_a_fixed_policy_and_said_to_be(examples):
    task = f"{examples / 'long-task.toml'}:policy=all,progress=2,danger=2"
    result = lab.compare(task, pools=2, measures="win")
    best, fixed = (one["2"] for one in result.values["P(win)"].values())
    assert 1 > best > fixed > F(1, 2)
    assert "choices are played best" in " ".join(str(result).split())


def test_a_fit_with_no_pool_speaks_of_none(until, tmp_path):
    fit = lab.fit(until, against=f"{until}:tn=4", vary=["tn=3..5"], measures="throws == 1")
    fit.write(tmp_path / "fitted.toml")
    assert "pool" not in (tmp_path / "fitted.toml").read_text().partition("[reasons]")[2]


def test_check_leaves_out_the_pools_that_are_too_big(write, monkeypatch):
    monkeypatch.setattr("dicewright.lab.common.work.SECONDS", 0.3)
    text = 'format = 1\ndie = "d6"\n[state]\nhp = "if size > 1 then 5000 else 2"\nfoe = "hp"\n'
    text += '[[steps]]\nthrow = { a = "d6", b = "d6" }\nset = { hp = "hp - a", foe = "foe - b" }\n'
    text += 'until = "hp <= 0 or foe <= 0"\n[outcomes]\nwin = "hp > 0"\nloss = "true"\n'
    long = write("long.toml", text)
    assert (
        "2 cases with no odds, such as 2d6: This is too big"
        in lab.check(long, pools="1..3").notes[0]
    )
    with pytest.raises(DicewrightError, match="too big"):
        lab.check(long, pools="2..3")


USAGE = """format = 1
parameters = { low = { default = 2, min = 1, max = 3 }, start = { default = 6, min = 4 } }
state = { sides = "start", uses = 0 }
tallies.uses = "uses"
[[steps]]
throw.roll = "d(sides)"
set = { uses = "uses + 1", sides = "if roll <= low then sides - 2 else sides" }
until = "sides < 4"
"""


def test_a_slow_check_tries_the_nearest_settings_and_says_what_it_left(monkeypatch):
    game = loads(USAGE)
    whole = survey.survey(one_variant(game), None, None)
    monkeypatch.setattr(survey, "_ENOUGH_STEPS", whole.spent / 2)
    part = survey.survey(one_variant(game), None, None)
    assert {(), (("low", 1),), (("start", 5),)} <= set(part.settings)
    assert (("start", 9),) in part.untried
    assert sorted(part.settings + part.untried) == sorted(whole.settings)
    assert f"{len(part.untried)} usual settings went untried" in lab.check(game).notes[0]
    monkeypatch.setattr(survey, "_ENOUGH_STEPS", 0)
    assert "Tried it as written" in str(lab.check(game))
    assert "Tried 6 settings of start" in str(lab.check(game, vary=["start"]))
    assert not survey.survey(one_variant("risk"), None, None).untried


def test_a_fit_can_go_by_an_endless_count():
    game = loads(USAGE)
    found = lab.fit((game, {"start": 4}), against=(game, {"start": 4}), vary=["low"])
    assert (found.best.choices, found.best.distance) == ({"low": 2}, 0)
    # Only the first two uses are likelier when a use ends it one time in two than one in four.
    by_low = {one.choices["low"]: one.distance for one in next(iter(found.rankings.values()))}
    assert abs(by_low[1] - (F(3, 4) - F(7, 16))) < F(1, 10**6)


def test_a_scene_by_a_rule_that_takes_no_pool(examples):
    craps = load(examples / "craps.toml")
    found = lab.scene(craps, rolls=2, bank="win", spend=0)
    assert found.bank[2] == F(244, 495) ** 2
    assert "2 rolls. The bank" in str(found)


def test_every_lab_result_says_when_it_is_of_best_play(examples, tmp_path):
    threes = examples / "threes.toml"
    claims = tmp_path / "claims.csv"
    claims.write_text("Pool,E[total]\n1,3\n")
    house = load(threes).with_changes({"name": "Other", "terms": {"more": 0}})
    results = [
        lab.check(threes, pools="1..2"),
        lab.scene(threes, 2, rolls=1),
        lab.fit(house, against=threes, vary=["more=0..1"], pools=2),
        lab.audit(claims, rulesets=threes),
        lab.report(house, against=threes, pools="1..2"),
    ]
    for result in results:
        assert "are played best, for the lowest mean total" in " ".join(str(result).split())


# Those who miss once never stop.
STUCK = UNTIL.replace("last >= tn", "throws == 1 and last >= tn") + '[outcomes]\nended = "true"\n'


def test_two_means_that_are_not_known_are_not_called_the_same():
    base, variant = ((loads(STUCK), {"tn": tn}) for tn in (4, 5))
    assert "no mean can be given for Throws" in str(lab.compare(base, variant))
    text = lab.report(variant, against=base).html()
    assert "no mean can be given for Throws" in text
    assert "The same in both" not in text


def test_a_picture_and_a_check_say_that_some_rolls_never_end(cli, write, tmp_path):
    file = write("stuck.toml", STUCK.replace("default = 5", "default = 4"))
    cli("odds", file, "--plot", str(tmp_path / "odds.svg"))
    assert "never end" in (tmp_path / "odds.svg").read_text()
    assert "never end in 50.0% of rolls" in cli("rules", "check", file).out


@pytest.mark.parametrize("form", ["csv", "markdown"])
@pytest.mark.parametrize("values", ["5", "4..5"])
def test_audit_reads_back_a_comparison_with_no_pool(form, values, cli, write):
    file = write("until.toml", UNTIL)
    text = cli("lab", "compare", f"{file}:tn={values}", f"--{form}").out
    assert cli("lab", "audit", write("right.txt", text), "--ruleset", file).status == 0
    wrong = write("wrong.txt", text.replace("3.00", "3.10"))
    assert cli("lab", "audit", wrong, "--ruleset", file).status == 1


def test_audit_reads_a_table_with_no_pool_beside_one_with_pools(cli, write):
    text = (
        "| Pool | blades P(critical) |\n|-|-|\n| 2 | 2.8% |\n\n| until E[throws] |\n|-|\n| 3.10 |"
    )
    rulesets = ["--ruleset", "blades", "--ruleset", write("until.toml", UNTIL)]
    found = cli("lab", "audit", write("both.md", text), *rulesets)
    assert found.status == 1
    assert "3.00" in found.out
