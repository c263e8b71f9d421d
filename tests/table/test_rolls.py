import pytest

from dicewright.errors import DicewrightError
from dicewright.ruleset import loads
from dicewright.table import Actor, Campaign, ForbiddenError
from tests.table.party import SWORD, Table, items

MELEE = {"attribute": "body", "skill": "melee"}
BODY = {"attribute": "body"}


@pytest.mark.parametrize(
    ("faces", "outcome", "boons", "sb"),
    [
        ("6 1 2 3 4", "clean", 0, 0),
        ("5 5 6 2 1", "success_with_sb", 0, 1),
        ("5 5 5 1 2", "success_with_sb", 0, 2),
        ("2 2 5 5 1", "success_with_sb", 0, 2),
        ("5 1 2 3 4", "partial", 1, 0),
        ("4 4 4 4 1", "miss", 2, 3),
    ],
)
def test_the_outcome_matrix_books_boons_and_sb(table, faces, outcome, boons, sb):
    table.seat("Ash")
    table.roll("Ash", **MELEE, faces=faces)
    assert (table.rolled["outcome"], table["Ash"]["boons"], table.view["sb"]) == (
        outcome,
        boons,
        sb,
    )


def test_the_pool_and_position_are_itemised_before_and_after(table):
    table.seat("Ash", 1, armor="medium", talents=["Keen Senses"])
    table.seat("Birch", 1)
    table.harm("Ash", 2, direct=True)
    table.fatigue("Ash", 1)
    table.assist("Birch", "Ash")
    terms = {"attribute": "body", "skill": "athletics", "tags": "perception", "boon": True}
    before = table.preview("roll", "Ash", **terms)
    table.roll("Ash", **terms, faces="1 2 3 4")
    for shown in (before, table.rolled):
        assert items(shown) == {
            "Body": "+3",
            "Athletics": "+1",
            "Keen Senses": "+1",
            "Medium armor": "-1",
            "Assist by Birch": "+1",
            "Harm 2": "-1",
        }
        assert items(shown, "steps") == {"GM": "controlled", "Boon": "+1", "Fatigue": "-1"}


def test_the_preview_gives_the_appendixs_odds_and_changes_nothing(table):
    table.seat("Ash")
    before, shown = table.view, table.preview("roll", "Ash", **MELEE)
    assert (shown["hit"], shown["odds"][0]["chance"]) == ("19/27", "25/324")
    assert table.view == before


@pytest.mark.parametrize(
    ("word", "dv"), [("trivial", 1), ("Hard", 3), ("extreme", 4), ("nearly impossible", 5)]
)
def test_a_dv_may_be_named(table, word, dv):
    table.seat("Ash")
    assert table.stakes("Ash", dv=word)[2] == dv


def test_dominant_rerolls_the_most_repeated_failure_unless_the_player_picks(table):
    table.seat("Ash")
    terms = {**MELEE, "position": "dominant"}
    assert "1 3>6 3 5 2" in table.roll("Ash", **terms, faces="1 3 3 5 2 6")
    assert "1>6 3 3 5 2" in table.roll("Ash", **terms, faces="1 3 3 5 2 6", pick_die=1)
    assert "1 3 3 5 2. Partial" in table.roll("Ash", **terms, faces="1 3 3 5 2", pick_die="none")
    with pytest.raises(DicewrightError, match="only a die that shows"):
        table.roll("Ash", **terms, faces="1 3 3 5 2 6", pick_die=4)


def test_desperate_must_reroll_a_five_and_never_a_six(table):
    table.seat("Ash")
    terms = {**BODY, "position": "desperate"}
    assert "6 5>1 2" in table.roll("Ash", **terms, faces="6 5 2 1")
    assert "6 4 2. Clean" in table.roll("Ash", **terms, faces="6 4 2")
    with pytest.raises(DicewrightError, match="must re-roll"):
        table.roll("Ash", **terms, faces="6 5 2", pick_die="none")


def test_a_boon_reroll_comes_before_the_score_and_sb_are_read_from_the_final_dice(table):
    table.seat("Ash", 1)
    table.roll("Ash", **BODY, faces="5 2 2 6", reroll=2)
    assert (table.rolled["outcome"], table["Ash"]["boons"], table.view["sb"]) == ("clean", 0, 0)


def test_boons_that_a_roll_earns_cannot_reroll_it(table):
    table.seat("Ash")
    table.refuses("spending Boons", "roll", "Ash", **BODY, faces="1 2 3 6", reroll=1)


def test_a_roll_in_progress_survives_a_restart(table):
    table.seat("Ash", 1)
    table.roll("Ash", **BODY, position="dominant", faces="2 2 5", pause=True)
    table.refuses("the order of a roll", "reroll", "Ash", 1, faces="6")
    table.refuses("finish the roll", "end_scene")
    with Campaign.open(table.campaign.path) as again:
        later = Table(again)
        assert later["Ash"]["roll"]["offer"]["eligible"] == [1, 2]
        later.pick("Ash", 2, faces="3")
        assert later["Ash"]["roll"]["can_reroll"]
        later.reroll("Ash", 1, faces="6")
        assert later["Ash"]["roll"]["benefit_choices"] == [["boon"], ["position"], ["flourish"]]
        assert "2>6 2>3 5. Clean Success" in later.finish("Ash", benefits="boon")
    assert (table["Ash"]["roll"], table["Ash"]["boons"]) == (None, 1)


def test_real_dice_stay_real_and_must_fit_the_pool(table):
    table.seat("Ash", 1)
    for faces, fault in (("1 2", "Too few"), ("1 2 3 4", "Too many"), ("1 2 7", "7")):
        with pytest.raises(DicewrightError, match=fault):
            table.roll("Ash", **BODY, faces=faces)
    table.roll("Ash", **BODY, faces="1 2 3", pause=True)
    with pytest.raises(DicewrightError, match="Too few"):
        table.reroll("Ash", 1)
    table.cancel("Ash")
    assert table["Ash"]["roll"] is None


def test_crit_benefits(table):
    table.seat("Ash")
    assert "a flourish" in table.roll("Ash", **BODY, faces="6 1 2")
    table.roll("Ash", **BODY, faces="6 1 2", dv=4, benefits="boon")
    assert table["Ash"]["boons"] == 2  # A 6 gives its benefit even on a Partial.
    assert "one big effect" in table.roll("Ash", **BODY, faces="6 6 2")
    assert "legendary" in table.roll("Ash", **BODY, faces="6 6 6", benefits="boon,position")
    assert (table["Ash"]["boons"], table.stakes("Ash")[1]) == (3, "dominant")
    table.roll("Ash", **BODY, faces="5 6 5")
    assert table.stakes("Ash")[1] == "controlled"


def test_crit_benefits_differ_and_are_counted(table):
    table.seat("Ash")
    table.refuses("crits", "roll", "Ash", **BODY, faces="6 6 1", benefits="boon,boon")
    table.roll("Ash", **BODY, faces="6 2 1", pause=True)
    table.refuses("crits", "finish", "Ash", benefits="boon,position")
    table.refuses("crits", "finish", "Ash", benefits="big-effect")


@pytest.mark.parametrize(
    ("called", "fatigue", "boon", "stakes"),
    [
        ("controlled", 0, True, (3, "dominant")),
        ("controlled", 1, False, (3, "desperate")),
        ("controlled", 2, False, (2, "desperate")),
        ("controlled", 2, True, (3, "desperate")),
        ("dominant", 1, True, (3, "dominant")),
        ("desperate", 2, False, (1, "desperate")),
    ],
)
def test_fatigue_worsens_position_and_then_costs_dice(table, called, fatigue, boon, stakes):
    table.seat("Ash", 1)
    table.set("Ash", "fatigue", fatigue)
    assert table.stakes("Ash", position=called, boon=boon)[:2] == stakes


def test_steps_past_either_end_do_nothing(table):
    table.seat("Ash", 1)
    table.refuses("a Boon is never wasted", "roll", "Ash", **BODY, position="dominant", boon=True)
    table.observe("Ash")
    shown = table.preview("roll", "Ash", **BODY, position="dominant")
    assert (shown["pool"], "past Dominant" in shown["notes"][0]) == ("3d6", True)
    table.end_scene()
    table.set("table", "sb", 2)
    table.spend("position", name="Ash")
    assert table.stakes("Ash", position="desperate")[:2] == (3, "desperate")


def test_a_pool_is_never_under_one_die(table):
    table.seat("Ash")
    assert table.stakes("Ash", dice=-9)[0] == 1


@pytest.mark.parametrize(
    ("harm", "terms", "dice"),
    [(1, {}, 3), (1, {"related": True}, 2), (2, {"related": True}, 2), (2, {"exempt": True}, 3)],
)
def test_harm_costs_at_most_one_die(table, harm, terms, dice):
    table.seat("Ash")
    table.harm("Ash", harm)
    assert table.stakes("Ash", **terms)[0] == dice


def test_a_roll_fills_a_progress_timer(table):
    table.seat("Ash")
    table.timer("Lock", 5)
    filled = []
    for faces in ("6 1 2", "5 5 1", "5 1 2", "1 2 3", "6 1 2"):
        table.roll("Ash", **BODY, faces=faces, timer="lock")
        filled.append(table.view["timers"]["Lock"]["filled"])
    assert filled == [2, 3, 4, 4, 5]


def test_a_player_answers_a_call_on_the_gms_terms(table):
    table.seat("Ash")
    table.seat("Birch")
    ash = Actor("Ash")
    table.call("Ash", **BODY, dv=3, effect="great")
    table.refuses("the GM sets the terms", "roll", "Ash", dv=1, actor=ash)
    assert "DV 3, Controlled, Great Effect" in table.roll("Ash", faces="6 1 2", actor=ash)
    assert table["Ash"]["call"] is None
    for verb, name, more in [
        ("roll", "Birch", BODY),
        ("roll", "Ash", {**BODY, "secret": True}),
        ("roll", "Ash", {**BODY, "override": True}),
        ("boon", "Ash", {}),
    ]:
        with pytest.raises(ForbiddenError):
            getattr(table, verb)(name, **more, actor=ash)


def test_opposed_rolls_go_to_more_successes(table):
    table.seat("Ash")
    table.seat("Birch")
    table.foe("Guard", pool=2)
    terms = {**BODY, "their_faces": "6 1"}
    assert "Ash beats Guard, 3 to 2" in table.oppose("Ash", "Guard", **terms, faces="6 5 1")
    assert "nothing changes" in table.oppose("Ash", "Guard", **terms, faces="6 2 1")
    assert "Ash beats Birch, 2 to 1" in table.oppose("Birch", "Ash", **BODY, faces="5 2 1")
    # One die each: a 5 beats four faces, and a 6 beats five.
    table.set("Guard", "pool", 1)
    assert table.preview("oppose", "Ash", "Guard", **BODY, dice=-2)["hit"] == "1/4"


def test_a_secret_roll_shows_players_nothing_and_its_boons_wait_for_the_scenes_end(table):
    table.seat("Ash")
    ash = Actor("Ash")
    seen = table.campaign.log(ash), table.campaign.view(ash)["characters"]
    table.roll("Ash", **BODY, faces="1 2 3", secret=True, note="the ambush")
    table.throw("4", secret=True, note="the ambush")
    table.undo()
    assert (table.campaign.log(ash), table.campaign.view(ash)["characters"]) == seen
    assert "ambush" not in table.campaign.recap(ash) + "".join(table.campaign.export(ash))
    assert table.campaign.luck(ash)["players"] == []
    table.end_scene()
    assert table["Ash"]["boons"] == 2


def test_the_gms_own_throw_books_nothing(table):
    assert "Miss" in table.throw("3", faces="2 2 2")
    assert table.view["sb"] == 0


@pytest.mark.parametrize(
    ("rule", "sb"),
    [("pairs", 3), ("cap-2", 2), ("largest-match", 1), ("largest-set", 2), ("free-pair", 1)],
)
def test_each_sb_rule_is_a_table_option(start, rule, sb):
    table = start(sb_rule=rule)
    table.seat("Ash")
    table.roll("Ash", **MELEE, faces="5 5 5 2 2")
    assert table.view["sb"] == sb


def test_sticky_sb_outlast_a_boon_reroll(start):
    table = start(sticky_sb=True)
    table.seat("Ash", 1)
    table.roll("Ash", **BODY, faces="5 2 2 6", reroll=2)
    assert table.view["sb"] == 1


def test_a_house_rule_is_played_in_full(start):
    rules = """
        format = 1
        name = "Kind"
        extends = "peoples-die"
        pool = { max = 4 }
        terms = { success_from = 4 }
        parameters = { dv = 3 }
        [effects]
        boons = "if miss then 3 else 0"
        story_beats = "2 * sb"
        omen = { value = "count(1)", text = "The GM notes {n} omen{s}." }
    """
    table = start(loads(rules))
    table.seat("Ash")
    assert table.stakes("Ash", skill="melee") == (4, "controlled", 3)
    assert "The GM notes 2 omens." in table.roll("Ash", **MELEE, faces="1 1 2 3")
    assert (table["Ash"]["boons"], table.view["sb"]) == (3, 2)
    assert "Clean Success" in table.roll("Ash", **MELEE, faces="4 6 2 3")


def test_a_house_rules_sixes_explode(start):
    table = start(loads('format = 1\nextends = "peoples-die"\npool.explode = "6"'))
    table.seat("Ash", 1)
    assert table.preview("roll", "Ash", **BODY, advice=True)["hit"] == "13/27"
    table.roll("Ash", **BODY, faces="6 1 2 3 5", reroll=2)
    assert table.rolled["tallies"]["successes"] == 3
    table.boon("Ash")
    table.roll("Ash", **BODY, position="dominant", faces="1 2 3 6 5")
    assert "5" in [str(die["face"]) for die in table.rolled["dice"]]
    # The second roll's first throw had yet to explode, so only the first is measured.
    successes = table.campaign.luck()["players"][0]["measures"][0]
    assert (successes["seen"], successes["expected"]) == (2, "9/5")


def test_a_weapon_implies_its_skill_and_a_skill_its_attribute(table):
    table.seat("Ash", weapons=[SWORD])
    whole = {"Body": "+3", "Melee": "+2", "Sword at Near": "+2"}
    assert items(table.preview("roll", "Ash", attribute="body", weapon="Sword")) == whole
    assert items(table.preview("roll", "Ash", weapon="Sword")) == whole
    assert items(table.preview("roll", "Ash", skill="arcana")) == {"Wits": "+3", "Arcana": "+2"}
    table.call("Ash", attribute="spirit", skill="arcana")
    assert "Spirit" in items(table.preview("roll", "Ash", skill="arcana"))


def test_a_pick_cannot_be_used_to_throw_again_until_the_dice_suit(table):
    table.seat("Ash")
    with pytest.raises(DicewrightError, match="once it is seen"):
        table.roll("Ash", attribute="body", position="desperate", pick_die=1)
    terms = {"attribute": "body", "dice": 20, "position": "desperate"}
    assert "5>" in table.roll("Ash", **terms, pick_die="none", seed=1)


def test_the_ruleset_says_when_a_big_effect_is_open(start, tmp_path):
    rules = tmp_path / "stingy.toml"
    rules.write_text(
        'format = 1\nextends = "peoples-die"\n[effects]\nbig_effect = { value = "crits >= 3" }\n'
    )
    table = start(rules)
    table.seat("Ash")
    table.roll("Ash", attribute="body", faces="6 6 1", pause=True)
    assert ["big-effect"] not in table["Ash"]["roll"]["benefit_choices"]
    table.refuses("crits", "finish", "Ash", benefits="big-effect")
    assert "takes a flourish" in table.finish("Ash")
    assert "one big effect" in table.roll("Ash", attribute="body", faces="6 6 6")
