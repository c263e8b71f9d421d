from functools import cache

import pytest

from dicewright import lab, loads
from dicewright.errors import DicewrightError, LimitError

check = cache(lab.check)


def found(result, kind, subject=None):
    return [f for f in result.findings if f.kind == kind and subject in (None, f.subject)]


def game(write, text):
    return write("game.toml", f'format = 1\ndie = "d6"\n{text}')


def test_the_worst_of_the_peoples_die_is_that_clean_ends_at_seven_dice(cli):
    first = cli("lab", "check", "peoples-die", "--json").json["findings"][0]
    assert (first["kind"], first["subject"], first["pool"]) == ("impossible", "clean", "7d6")
    assert "1.5% on 6d6" in first["message"]
    assert "largest-match" not in first["message"]


def test_desperate_beats_controlled_on_two_dice():
    [finding] = [
        f
        for f in found(check("peoples-die"), "reversal")
        if f.pool == "2d6" and "beats" in f.message
        if f.subject == "success_with_sb"
    ]
    assert "Desperate beats Controlled" in finding.message
    assert "35.2% against 33.3%" in finding.message


def test_sb_outgrow_the_pool_with_d6s_and_not_with_d10s():
    [finding] = found(check("peoples-die"), "outgrows")
    assert (finding.subject, finding.severity) == ("sb", "serious")
    assert "0.17 on 2d6 to 6.67 on 12d6" in finding.message  # n - 6 + 6(5/6)^n
    assert not found(check("fates-edge"), "outgrows")


def test_shadowruns_glitch_is_a_saw_tooth():
    [finding] = found(check("shadowrun"), "reversal", "glitch")
    assert finding.pools == ("2d6", "4d6", "6d6", "8d6", "10d6", "12d6")
    assert "from 7.4% on 3d6 to 13.2% on 4d6" in finding.message
    assert "saw-tooth" in finding.message


def test_the_savage_worlds_d4_beats_the_d6_at_six():
    [finding] = check("savage-worlds").findings[:1]
    assert (finding.kind, finding.subject, finding.pool) == ("reversal", "success", "d6")
    assert finding.parameters == {"tn": 6}
    assert "from 32.3% on d4 to 30.6% on d6" in finding.message  # 31/96 and 11/36


def test_a_wider_sweep_finds_each_die_beating_the_next():
    [finding] = found(lab.check("savage-worlds", vary={"tn": "2..12"}), "reversal")
    assert "Likewise with tn=8, tn=10 and tn=12" in finding.message


@pytest.mark.parametrize("name", ["blades", "burning-wheel", "year-zero", "echelon", "d20-check"])
def test_sound_games_get_nothing_but_minor_notes(name):
    assert [f.message for f in check(name).findings if f.severity != "minor"] == []


def test_vampire_is_sound_but_that_a_small_pool_grows_by_hunger_dice():
    findings = [f for f in check("vampire-v5").findings if f.severity != "minor"]
    assert all(finding.parameters.get("hunger_level") for finding in findings)
    assert "Bestial failure rises from 10.0% on d10 to 19.0% on 2d10" in findings[0].message


@pytest.mark.parametrize("name", ["peoples-die", "fates-edge", "shadowrun"])
def test_findings_are_few_and_worst_first(name):
    order = ["serious", "notable", "minor"]
    ranks = [order.index(finding.severity) for finding in check(name).findings]
    assert ranks == sorted(ranks)
    assert len(ranks) <= 12


def test_an_outcome_that_is_already_gone_on_the_first_pool_is_found():
    [finding] = found(lab.check("peoples-die", pools="7..9"), "impossible", "clean")
    assert finding.pool == "7d6"
    assert "is not so with sb-rule=free-pair." in finding.message


def test_an_outcome_that_becomes_certain(write):
    rules = game(write, '[outcomes]\nwin = "sum >= 4"\nlose = "true"')
    result = lab.check(rules)
    assert [(f.kind, f.subject, f.pool) for f in result.findings] == [
        ("impossible", "lose", "4d6"),
        ("certain", "win", "4d6"),
    ]
    assert "does not say which way is good for win and lose" in result.notes[0]


def test_a_tally_that_stops_growing(write):
    [finding] = lab.check(game(write, '[tallies]\nx = "sum(best(3)) * 0 + min(dice, 3)"')).findings
    assert (finding.kind, finding.subject, finding.pool) == ("plateau", "x", "3d6")


def test_the_file_says_which_way_is_good(write):
    for better, expected in (("higher", ["x"]), ("lower", [])):
        rules = game(write, f'[tallies]\nx = {{ value = "lowest", better = "{better}" }}')
        assert [f.subject for f in found(lab.check(rules), "reversal")] == expected


def test_a_cost_that_falls_and_then_rises_is_a_reversal(write):
    rules = game(write, '[tallies]\nx = { value = "abs(dice - 4)", better = "lower" }')
    assert [f.pool for f in found(lab.check(rules), "reversal")] == ["5d6"]


def test_a_bigger_die_is_tried_in_mixed_pools(write):
    rules = write("game.toml", 'format = 1\n[tallies]\nx = {value = "pairs", better = "higher"}')
    assert "A bigger die" in found(lab.check(rules), "reversal")[0].message


def test_rules_that_never_matter(house):
    rules = house(
        '[parameters]\nluck = 1\n[rerolls.never]\nwhen = "successes < 0"\n'
        '[effects]\ndoom = "crits > dice"\n[tallies]\nsevens = "count(7)"'
    )
    idle = found(lab.check(rules, pools="1..4"), "idle")
    assert {finding.subject for finding in idle} == {"luck", "never", "doom", "sevens"}


def test_a_rule_that_waits_for_another_setting_does_matter():
    assert not found(check("peoples-die"), "idle")
    assert not found(lab.check("peoples-die:position=controlled", pools="2..5"), "idle", "dominant")


def test_a_setting_that_breaks_the_rules_is_reported(write):
    rules = game(write, '[parameters]\nn = 1\n[tallies]\nx = "sum / n"')
    [finding] = found(lab.check(rules, pools="1..2"), "error")
    assert (finding.severity, finding.parameters) == ("serious", {"n": 0})
    with pytest.raises(DicewrightError, match="zero"):
        lab.check(f"{rules}:n=0")


def test_counts_work_where_the_player_picks_the_dice():
    assert {"3d12", "d4", "d30", "d12+d8"} <= set(lab.check("echelon", pools="1..3").pools)


def test_a_sweep_too_large_is_refused_with_its_size():
    with pytest.raises(LimitError, match="900 settings on 12 pools make 10,800"):
        lab.check("peoples-die", vary=["dv=1..300", "position"])


def outcomes(write, *rows):
    lines = (f'{name} = {{ when = "{when}", good = {good} }}' for name, when, good in rows)
    return game(write, "[outcomes]\n" + "\n".join(lines))


def test_outcomes_written_worst_first_are_no_reversal(write):
    rules = outcomes(
        write,
        ("miss", "highest <= 3", "false"),
        ("weak", "highest <= 5", "true"),
        ("strong", "count(6) == 1", "true"),
        ("crit", "true", "true"),
    )
    assert lab.check(rules).findings == ()


@pytest.mark.parametrize(
    "bad",
    [
        [("failure", "count(1) == 0", "false"), ("botch", "true", "false")],
        [("botch", "count(1) > 0", "false"), ("failure", "true", "false")],
    ],
)
def test_a_rising_botch_is_found_wherever_it_is_written(write, bad):
    [finding] = lab.check(outcomes(write, ("win", "highest >= 5", "true"), *bad)).findings
    assert finding.subject == "botch"
    assert "from 16.7% on d6 to 19.4% on 2d6" in finding.message  # (4/6)^n - (3/6)^n


def test_a_straight_line_does_not_outgrow_the_pool(write):
    rules = game(write, '[tallies]\nx = { value = "sum - 6", better = "lower" }')
    assert lab.check(rules).findings == ()


def test_a_short_range_is_swept_whole(write):
    rules = game(
        write,
        '[parameters]\ntn = { default = 2, min = 2, max = 7 }\n[outcomes]\nwin = "highest >= tn"\n'
        'lose = "true"',
    )
    assert found(lab.check(rules), "certain", "lose")[0].parameters == {"tn": 7}
    assert len(lab.compare(f"{rules}:tn=all", pools=1).labels) == 6


def test_a_trigger_that_never_matters(write):
    rules = game(
        write,
        'pool = { explode = 6, reroll_once = 1 }\n[groups]\nwild = { die = "d6", reroll = 7 }\n'
        '[outcomes]\nwin = "count(6) > 0"\nlose = "true"',
    )
    idle = found(lab.check(rules, pools="1..3"), "idle")
    assert [finding.subject for finding in idle] == ["pool.explode", "wild.reroll"]


def test_choices_that_are_alike_are_one_finding():
    [finding] = found(lab.check("peoples-die", pools="1..2", vary=["sb-rule"]), "idle", "sb_rule")
    assert "sb-rule=pairs to cap-2, largest-match or largest-set changes no" in finding.message


OPPOSED_EXPLOSIONS = """
pool = { explode = 6 }
groups.foe = { die = "d6", count = 1, explode = 6 }
parameters.unread = { default = 1, better = "higher" }
outcomes.win = { when = "sum(pool) %s sum(foe)", good = true }
outcomes.loss = { when = "true", good = false }
"""


def test_chances_that_are_only_bounded_are_checked_too(write):
    sound = lab.check(game(write, OPPOSED_EXPLOSIONS % ">"), pools="1..3")
    assert [(one.kind, one.subject) for one in sound.findings] == [("idle", "unread")]
    backwards = lab.check(game(write, OPPOSED_EXPLOSIONS % "<"), pools="1..3")
    [finding] = found(backwards, "reversal")
    assert "falls from 42.9% on d6" in finding.message


def test_bounds_that_overlap_are_no_reversal(write):
    """The sides are alike, so the chance is 1/6 on every pool."""
    rule = """
        pool = { explode = 6 }
        groups = { foe = { die = "d6", count = "size", explode = 6 }, coin = "d2", luck = "d3" }
        terms.ahead = "sum(pool) + sum(coin) > sum(foe) + 1"
        outcomes.win = { when = "ahead and sum(luck) == 1", good = true }
        outcomes.loss = { when = "true", good = false }
    """
    assert not found(lab.check(game(write, rule), pools="9..12"), "reversal")


def test_an_outcome_whose_bounds_allow_zero_is_pointed_out(write):
    never = 'outcomes.never = "sum(pool) - sum(foe) == 0 and sum(pool) > sum(foe)"\noutcomes.win'
    rule = (OPPOSED_EXPLOSIONS % ">").replace("outcomes.win", never)
    notes = lab.check(game(write, rule), pools="1").notes
    assert "The chance of never is only bounded, and may be 0 on some pool." in notes


def test_a_usual_setting_that_is_far_slower_is_tried_only_on_small_pools(monkeypatch):
    monkeypatch.setattr("dicewright.lab.checking.survey._SLOW_STEPS", 20_000)
    monkeypatch.setattr("dicewright.lab.checking.survey._SLOW_TIMES", 5)
    rules = loads("""format = 1
        die = "d10"
        pool = { usual = "1..3", explode = 10 }
        parameters.luck = false
        rerolls.luck = { when = "luck", faces = "<= 5", count = 3 }
        tallies.hits = { value = "count(>= 6) + count(10) / 2", better = "higher" }""")
    assert "such as luck=true on 3d10: This is slow" in lab.check(rules).notes[0]
    assert not any("slow" in note for note in lab.check(rules, pools="1..3").notes)


@pytest.mark.parametrize("die", ["[9, 10, 11]", '{ roll = "3d6" }'])
def test_a_d4_is_not_a_bigger_die_than_one_with_higher_faces(die):
    rules = loads(
        f"""format = 1
        dice.big = {die}
        pool.usual = ["d4", "d6", "1 big"]
        tallies.total = {{ value = "sum", better = "higher" }}"""
    )
    assert not found(lab.check(rules), "reversal")
