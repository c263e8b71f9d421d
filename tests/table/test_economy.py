import pytest

from dicewright import characters
from dicewright.errors import DicewrightError
from dicewright.table import Actor
from tests.table.party import BOW, SWORD, hero

BODY = {"attribute": "body"}
HOLDINGS = {"assets": [{"name": "Inn"}], "followers": [{"name": "Pip"}]}


def test_five_boons_at_most_and_two_past_a_scenes_end(table):
    table.seat("Ash", 4)
    table.seat("Birch", 1)
    assert "1 did not fit" in table.roll("Ash", **BODY, faces="1 2 3")
    assert table["Ash"]["boons"] == 5
    table.end_scene()
    assert (table["Ash"]["boons"], table["Birch"]["boons"]) == (2, 1)


def test_the_limit_on_boons_from_failing_is_an_option(table):
    table.seat("Ash")
    table.options(limit_failure_boons=True)
    for faces in ("5 1 2", "1 2 3", "1 2 3"):
        table.roll("Ash", **BODY, faces=faces)
    assert table["Ash"]["boons"] == 2
    table.end_scene()
    table.roll("Ash", **BODY, faces="1 2 3")
    assert table["Ash"]["boons"] == 4


def test_each_bond_gives_a_boon_once_a_session(table):
    table.seat("Ash", bonds=["Birch", "Cedar"])
    table.bond("Ash", "Birch")
    table.bond("Ash", "Cedar")
    table.end_scene()
    table.refuses("once for each bond in a session", "bond", "Ash", "Birch")
    table.end_session()
    table.bond("Ash", "Birch")
    assert table["Ash"]["boons"] == 3


def test_gifts_are_two_a_scene_when_bonded_and_otherwise_one(table):
    table.seat("Ash", 5, bonds=["Birch"])
    table.seat("Birch")
    table.seat("Cedar")
    table.gift("Ash", "Birch", 2)
    table.gift("Ash", "Cedar")
    table.refuses("gifts in a scene", "gift", "Ash", "Birch")
    table.refuses("gifts in a scene", "gift", "Ash", "Cedar")
    table.end_scene()
    table.boon("Birch", 3)
    table.refuses("the Boon cap", "gift", "Ash", "Birch")
    table.gift("Ash", "Cedar")
    assert [table[name]["boons"] for name in ("Ash", "Birch", "Cedar")] == [1, 5, 2]


def test_one_helper_and_three_dice_with_inspire_beside(table):
    table.seat("Ash", **HOLDINGS)
    table.seat("Birch", 2)
    table.seat("Bard", 5, talents=["Inspire"])
    table.refuses("Inspire", "inspire", "Birch", "Ash")
    table.refuses("help is for an ally", "assist", "Birch", "Birch")
    table.assist("Birch", "Ash")
    table.refuses("one helper", "assist", "Bard", "Ash")
    table.refuses("one helper", "roll", "Ash", **BODY, follower="Pip")
    table.inspire("Bard", "Ash")
    table.inspire("Bard", "Ash")
    table.refuses("the limit on help", "inspire", "Bard", "Ash")
    table.roll("Ash", **BODY, faces="1 2 3 4 5 6")
    assert (table["Birch"]["boons"], table["Bard"]["boons"], table.stakes("Ash")[0]) == (1, 3, 3)


@pytest.mark.parametrize(("state", "dice"), [("flourishing", 4), ("stable", 3), ("strained", 2)])
def test_an_asset_takes_a_boon(table, state, dice):
    table.seat("Ash", 2, **HOLDINGS)
    table.holding("Ash", "Inn", state)
    table.roll("Ash", **BODY, asset="Inn", faces=[6, 1, 2, 3][:dice])
    table.activate("Ash", "Inn")
    table.refuses("spending Boons", "activate", "Ash", "Inn")


def test_a_collapsed_asset_and_a_downed_follower_are_no_help(table):
    table.seat("Ash", 2, **HOLDINGS)
    assert table.stakes("Ash", follower="Pip")[0] == 4
    table.holding("Ash", "Inn", "collapsed")
    table.holding("Ash", "Pip", "down")
    table.refuses("Assets", "activate", "Ash", "Inn")
    table.refuses("Followers", "roll", "Ash", **BODY, follower="Pip")


def test_trackless_step_is_once_a_scene_and_boons_power_abilities(table):
    table.seat("Ash", 2, talents=["Trackless Step"])
    table.use("Ash", "trackless step")
    table.refuses("once a scene", "use", "Ash", "Trackless Step")
    table.end_scene()
    table.use("Ash", "Trackless Step")
    table.use("Ash", "Second Wind", boons=2)
    assert table["Ash"]["boons"] == 0


def test_two_boons_make_an_xp_in_downtime_twice_a_session(table):
    table.seat("Ash", 5)
    table.refuses("converting Boons", "convert", "Ash")
    table.downtime()
    table.convert("Ash", 2)
    assert (table["Ash"]["boons"], table["Ash"]["xp"]["banked"]) == (1, 36)
    table.boon("Ash", 1)
    table.refuses("converting Boons", "convert", "Ash")
    table.end_session()
    table.convert("Ash")


def test_the_surplus_can_be_spent_until_the_next_roll(table):
    table.seat("Ash")
    five = {**BODY, "skill": "melee", "faces": "5 5 5 5 5"}
    table.roll("Ash", **five)
    assert (table.view["sb"], table.view["surplus"]) == (3, 1)
    table.spend("trap")
    assert (table.view["sb"], table.view["surplus"]) == (0, 0)
    table.roll("Ash", **five)
    assert "1 SB over the cap went unspent" in table.roll("Ash", **BODY, faces="6 1 2")
    table.refuses("spending SB", "spend", "trap")
    assert "Success with SB" in table.roll("Ash", **BODY, faces="5 5 1")
    table.spend("noise")
    table.end_scene()
    assert (table.view["sb"], table.view["surplus"]) == (3, 0)


def test_the_cap_follows_the_highest_tier(table):
    table.seat("Ash")
    table.seat("Birch")
    table.xp(6, name="Birch")
    assert table.view["sb_cap"] == 3
    assert "Tier II" in table.xp(1, name="Birch")
    table.roll("Ash", **BODY, skill="melee", faces="5 5 5 5 5")
    assert (table.view["sb"], table.view["sb_cap"]) == (4, 4)
    table.remove("Birch")
    assert table.view["sb"] == 3


@pytest.mark.parametrize(
    ("on", "fields", "cost"),
    [
        ("noise", {}, 1),
        ("trace", {}, 1),
        ("tick", {"timer": "Alarm"}, 1),
        ("alarm", {}, 2),
        ("position", {"name": "Ash"}, 2),
        ("effect", {"name": "Ash"}, 2),
        ("foe", {"foe": "Thug"}, 2),
        ("reinforcements", {}, 3),
        ("gear", {"name": "Ash", "gear": "Sword"}, 3),
        ("campaign-timer", {"timer": "War"}, 3),
        ("trap", {}, 4),
        ("authority", {}, 4),
        ("environment", {"cost": 6}, 6),
    ],
)
def test_the_spend_menu(table, on, fields, cost):
    table.seat("Ash", weapons=[SWORD])
    table.timer("Alarm", 6)
    table.timer("War", 8, campaign=True)
    table.set("table", "sb", 6)
    table.spend(on, **fields)
    view, roll = table.view, table.preview("roll", "Ash", **BODY)
    assert view["sb"] == 6 - cost
    assert [t["filled"] for t in view["timers"].values()] == [on == "tick", on == "campaign-timer"]
    assert roll["parameters"]["position"] == ("desperate" if on == "position" else "controlled")
    assert roll["effect"] == ("limited" if on == "effect" else "standard")
    assert list(view["foes"]) == (["Thug"] if on == "foe" else [])


def test_spends_keep_to_the_menu(table):
    table.timer("Long", 8)
    table.set("table", "sb", 3)
    table.refuses("the spend menu", "spend", "tick", timer="Long")
    table.refuses("the spend menu", "spend", "campaign-timer", timer="Long")
    table.refuses("the spend menu", "spend", "trap", cost=3)


def test_broken_gear_is_no_use_until_it_is_mended(table):
    table.seat("Ash", weapons=[SWORD], armor="heavy")
    table.foe("Thug")
    table.set("table", "sb", 6)
    table.spend("gear", name="Ash", gear="sword")
    table.spend("gear", name="Ash", gear="armour")
    table.refuses("broken gear", "attack", "Ash", "Thug", weapon="Sword")
    table.harm("Ash", 1)
    table.repair("Ash", "armor")
    table.harm("Ash", 1)
    assert table.condition("Ash") == (1, 1)


def test_open_complications_feed_the_bank_at_each_scenes_start(table):
    table.seat("Ash", complications=["Hunted", "In debt"])
    table.start_scene("The bridge")
    table.start_scene("The toll bridge")
    assert table.view["sb"] == 2
    table.end_scene()
    assert (table.view["sb"], table.view["surplus"]) == (3, 0)
    table.spend("reinforcements")
    table.resolve("Ash", "hunted")
    table.end_scene()
    assert table.view["sb"] == 1


def test_timers_stop_at_their_ends_and_hidden_ones_are_the_gms(table):
    table.timer("Doom", 4, hidden=True)
    assert "4 of 4 (+9). It is full" in table.tick("Doom", 9)
    table.tick("Doom", -1)
    assert "Doom" not in str(table.campaign.view(Actor())) + str(table.campaign.log(Actor()))
    table.reveal("Doom")
    assert table.campaign.view(Actor())["timers"]["Doom"]["filled"] == 3
    table.drop_timer("Doom")
    assert table.view["timers"] == {}


def test_holdings_drop_a_step_without_upkeep(table):
    table.seat("Ash", **HOLDINGS)
    banked = table["Ash"]["xp"]["banked"]
    table.refuses("upkeep", "upkeep", "Ash", "Inn")
    table.downtime()
    table.upkeep("Ash", "Inn", xp=True)
    table.end_downtime()
    table.downtime()
    table.upkeep("Ash", "Pip")
    table.end_downtime()
    assert [held["state"] for held in table["Ash"]["holdings"]] == ["strained", "strained, ready"]
    assert table["Ash"]["xp"]["banked"] == banked - 1


def test_xp_is_spent_at_the_texts_prices_and_goes_back_out_on_the_sheet(table):
    table.add("# My notes\n" + hero("Ash", weapons=[SWORD, BOW]))
    assert "Body 4 for 12 XP" in table.advance("Ash", "body")
    assert "Melee 3 for 6 XP" in table.advance("Ash", "melee")
    with pytest.raises(DicewrightError, match="Sword or Bow"):
        table.advance("Ash", "weapon master")
    table.advance("Ash", "weapon master", weapon="Sword")
    table.advance("Ash", "Inn", asset="minor")
    table.advance("Ash", "Pip", follower=2)
    table.refuses("spending XP", "advance", "Ash", "wits")
    assert (table["Ash"]["xp"]["banked"], table["Ash"]["fatigue_track"]) == (3, 4)
    assert table.stakes("Ash", skill="melee", weapon="Sword")[0] == 4 + 3 + 2 + 2
    text = table.campaign.sheet("ash")
    assert text.startswith("# My notes")
    assert not characters.check(characters.loads(text)).errors


def test_the_gm_overrides_a_refusal_and_the_log_shows_it(table):
    table.spend("trap", override=True)
    entry = table.campaign.log()[-1]
    assert (entry["kind"], "Rule: spending SB" in entry["text"]) == ("override", True)
    assert table.view["sb"] == 0


def test_the_gm_sets_any_value_and_the_log_shows_it(table):
    table.seat("Ash")
    table.advance("Ash", "melee")
    assert table.set("Ash", "boons", "9") == "The GM sets Ash's boons to 9 (it was 0)."
    for field, value in {"armour": "heavy", "melee": 5, "xp": 1, "obligation.Raven": 2}.items():
        table.set("ash", field, value)
    ash = table["Ash"]
    assert (ash["armor"], ash["skills"]["melee"], ash["xp"]["banked"]) == ("heavy", 5, 1)
    assert table.tracks("Ash") == {"Obligation: Raven": (2, 4)}
    for field, value in {"bons": 1, "harm": 4, "boons": "many", "turn": 1, "melee": "x"}.items():
        with pytest.raises(DicewrightError):
            table.set("Ash", field, value)


def test_an_illegal_character_needs_the_gms_word(table):
    giant = hero("Ash").replace("body = 3", "body = 5")
    table.refuses("a legal character", "add", giant)
    table.add(giant, waive=True)
    assert table["Ash"]["fatigue_track"] == 5
    table.fatigue("Ash", 3)
    table.update(hero("Ash"))
    assert table.condition("Ash") == (1, 0)
