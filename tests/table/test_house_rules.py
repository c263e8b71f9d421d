"""Under a house rule, the table's preview, what it books, `character pool` and `odds` agree."""

import random
from fractions import Fraction

import pytest

from dicewright.characters import sample_text
from dicewright.errors import DicewrightError
from dicewright.ruleset import builtin_names, load, loads
from dicewright.ruleset.successes import success_tally
from dicewright.table import Campaign, shapes
from tests.table.houses import amren_under, ash_under, house
from tests.table.party import SWORD, hero, items

LADDER = ["desperate", "controlled", "dominant"]
PEOPLES_DIE = [
    {"terms": {"success_from": 4}},
    {"terms": {"hit": "successes > dv"}},
    {"parameters": {"dv": {"default": 3, "max": 4}}},
    {"parameters": {"sb_rule": "free-pair", "sticky_sb": True}},
    {
        "parameters": {"position": {"choices": [*LADDER, "supreme"]}},
        "rerolls": {"supreme": {"when": "position == 'supreme'", "faces": "< 5", "count": 2}},
    },
    {
        "parameters": {"position": {"choices": ["hopeless", *LADDER, "supreme"]}},
        "rerolls": {"desperate": {"when": "position != 'controlled'", "faces": "5", "count": 1}},
    },
    {"pool": {"max": 4}},
    {"pool": {"min": 3}},
    {"contest": {"by": "successes", "opponent": {"position": "dominant"}}},
    {"contest": {"by": "crits"}},
    {"outcomes": {"success_with_sb": "successes > dv"}},
    {"outcomes": {"triumph": {"when": "crits >= 2", "good": True}}},
    {"effects": {"boons": "if miss then 1 else 0", "story_beats": "min(sb, 1)"}},
    {"effects": {"benefits": False, "big_effect": False, "story_beats": False}},
    {"pool": {"count": "size + 1"}},
    {"groups": {"fortune": "d6"}},
    {"parameters": {"edge": 1}, "tallies": {"successes": "successes + edge"}},
]
ECHELON = [
    {"outcomes": {"success": "successes >= 2"}},
    {"outcomes": {"success": "value >= tn + 2"}},
    {"outcomes": {"triumph": {"when": "value >= 11", "good": True}}},
    {"tallies": {"successes": "count(> tn)"}},
    {"tallies": {"value": "highest + 1"}},
    {"effects": {"stunt_points": "2 * stunts"}},
    {"effects": {"stunt_points": False}},
    {"parameters": {"match_bonus": True}},
    {"parameters": {"difficulty": "hard"}},
    {"parameters": {"task": "heroic"}},
    {"parameters": {"tn": 9}},
    {"pool": {"max": 2}},
    {"contest": "successes"},
    {"contest": {"by": "value", "opponent": {"match_bonus": True}}},
    {"groups": {"fortune": "d8"}},
    {"pool": {"reroll_once": 1}},
]


def generated(game, changes, seed, tmp_path):
    """Each change leads one house rule, with two others drawn beside it."""
    dice = random.Random(seed)
    file = tmp_path / "house.toml"
    file.write_text(house(game, *dice.sample(changes, 2), changes[seed % len(changes)]))
    return dice, file, load(file)


def options(given):
    return [word for key, value in given.items() for word in (f"--{key}", value)]


def chances(preview):
    shapes.Preview.model_validate(preview)
    return {row["outcome"]: row["chance"] for row in preview["odds"]}


def odds_of(cli, file, preview, *more, **given):
    sets = (f"--set={key}={value}" for key, value in (preview["parameters"] | given).items())
    return cli("odds", file, preview["pool"], *sets, *more, "--json").json["rows"][0]["outcomes"]


@pytest.mark.parametrize("seed", range(2 * len(PEOPLES_DIE)))
def test_the_peoples_die_under_a_generated_house_rule(start, cli, tmp_path, seed):
    dice, file, rules = generated("peoples-die", PEOPLES_DIE, seed, tmp_path)
    sheet = tmp_path / "ash.toml"
    sheet.write_text(hero("Ash", weapons=[SWORD]))
    table, fatigue = start(rules), dice.randint(0, 2)
    table.add(sheet.read_text())
    table.set("Ash", "fatigue", fatigue)
    table.foe("Thug", pool=3, limit=9)
    terms = {"dice": dice.randint(-6, -2)}
    terms |= dice.choice([{}, {"dv": 1}, {"dv": 3}])
    terms |= {"position": dice.choice(rules.parameters["position"].choices)}

    preview = table.preview("attack", "Ash", "Thug", **terms)
    assert chances(preview) == odds_of(cli, file, preview)
    alone = ["--weapon", "Sword", "--fatigue", fatigue, "--rules", file, *options(terms)]
    from_sheet = cli("character", "pool", sheet, *alone, "--json").json
    assert from_sheet["pool"] == preview["pool"]
    assert from_sheet["odds"]["parameters"] == preview["parameters"]
    assert from_sheet["odds"]["outcomes"] == chances(preview)

    opposed = table.preview("oppose", "Ash", "Thug", attribute="body", position=terms["position"])
    assert chances(opposed) == odds_of(cli, file, opposed, "--versus", 3)

    truth = rules.roll(preview["pool"], seed=seed, parameters=preview["parameters"])
    table.attack("Ash", "Thug", faces=truth.faces, **terms)
    assert (table.rolled["outcome"], table.rolled["tallies"]) == (truth.outcome, truth.tallies)
    assert table["Thug"]["harm"] == (2 if rules.outcomes[truth.outcome].good else 0)
    assert table["Ash"]["boons"] == truth.effects["boons"]
    assert table.view["sb"] + table.view["surplus"] == truth.effects.get("story_beats", 0)


@pytest.mark.parametrize("seed", range(2 * len(ECHELON)))
def test_echelon_under_a_generated_house_rule(start, cli, tmp_path, seed):
    dice, file, rules = generated("echelon", ECHELON, seed, tmp_path)
    table = start(rules)
    table.add(sample_text("amren-ja"))
    table.foe("Ogre", pool="2d10")
    terms = {"tags": dice.choice(["axe", "axe,mounted", "bow,riding"])}
    terms |= dice.choice([{}, {}, {"tn": 8}, {"task": "veteran"}, {"difficulty": "easy"}])

    preview = table.preview("roll", "Amren-ja", **terms)
    assert chances(preview) == odds_of(cli, file, preview)
    alone = ["character", "pool", "amren-ja", "--rules", file, "--json"]
    from_sheet = cli(*alone, *options(terms)).json
    assert from_sheet["pool"] == preview["pool"]
    assert from_sheet["odds"]["outcomes"] == chances(preview)

    contest = table.preview("contest", "Amren-ja", "Ogre", tags=terms["tags"])
    versus = cli(*alone, "--tags", terms["tags"], "--versus", "2d10").json
    assert versus["odds"]["outcomes"] == chances(contest)

    attack = table.preview("attack", "Amren-ja", "Ogre", **terms)
    truth = rules.roll(attack["pool"], seed=seed, parameters=attack["parameters"])
    table.attack("Amren-ja", "Ogre", faces=truth.faces, **terms)
    assert (table.rolled["outcome"], table.rolled["tallies"]) == (truth.outcome, truth.tallies)
    assert bool(table["Amren-ja"]["hit"]) == bool(rules.outcomes[truth.outcome].good)
    assert table["Amren-ja"]["stunts"] == truth.effects.get("stunt_points", 0)


def test_a_failure_by_the_house_rule_deals_no_damage_and_fills_no_timer(start):
    table = start(loads(house("echelon", ECHELON[0])))
    table.add(sample_text("amren-ja"))
    table.foe("Ogre", pool="2d10")
    table.timer("Gate", 4)
    assert "Failure" in table.attack("Amren-ja", "Ogre", tags="axe", tn=7, faces="9,1,1")
    assert (table["Ogre"]["damage"], table["Amren-ja"]["hit"]) == (0, None)
    table.roll("Amren-ja", tags="axe", tn=7, timer="Gate", faces="9,1,1")
    assert table.view["timers"]["Gate"]["filled"] == 0
    assert table.preview("roll", "Amren-ja", tn=3, fixed=True)["hit"] == "0"


def test_the_opponent_rolls_at_the_position_that_the_rule_gives_it(start):
    table = start(loads(house("peoples-die", PEOPLES_DIE[8])))
    table.seat("Ash")
    table.foe("Thug", pool=5)
    shown = table.preview("oppose", "Ash", "Thug", attribute="body", dice=1)
    assert round(float(Fraction(shown["hit"])), 3) == 0.267
    told = table.oppose("Ash", "Thug", attribute="body", faces="5,5,1", their_faces="1,1,2,3,5,6")
    assert "Thug beats Ash, 3 to 2." in told


def test_steps_move_along_a_fourth_position(start):
    table = start(loads(house("peoples-die", PEOPLES_DIE[4])))
    table.seat("Ash", boons=1)
    assert table.view["choices"]["position"] == [*LADDER, "supreme"]
    assert table.stakes("Ash", position="dominant", boon=True) == (3, "supreme", 2)
    table.refuses(
        "a Boon is never wasted", "roll", "Ash", skill="lore", position="supreme", boon=True
    )


def test_a_limit_on_the_pool_holds_on_the_sheet_too(start, cli, tmp_path):
    (file := tmp_path / "small.toml").write_text(house("peoples-die", {"pool": {"max": 4}}))
    rolls = cli("character", "show", "fighter", "--rules", file, "--json").json["rolls"]
    assert max(roll["pool"] for roll in rolls) == "4d6"
    table = start(load(file))
    table.seat("Ash")
    assert items(table.preview("roll", "Ash", skill="melee"))["The ruleset's limit"] == "-1"


@pytest.mark.parametrize(
    ("game", "change", "missing"),
    [
        ("peoples-die", {"outcomes": {"clean": False}, "terms": {"ticks": 1}}, "outcome 'clean'"),
        (
            "peoples-die",
            {"parameters": {"position": {"choices": LADDER[1:]}}, "rerolls": {"desperate": False}},
            "'desperate' among the choices of 'position'",
        ),
        ("echelon", {"outcomes": {"success": {"good": False}}}, "an outcome with good = true"),
        ("echelon", {"tallies": {"value": False}, "contest": "successes"}, "the tally 'value'"),
        ("echelon", {"tables": {"tier_of": {"d4": "expert"}}}, "a die for the basic tier"),
        ("echelon", {"pool": {"min": 2}}, "a pool that can be one die"),
    ],
)
def test_a_new_campaign_names_what_its_ruleset_lacks(tmp_path, game, change, missing):
    with pytest.raises(DicewrightError, match=missing):
        Campaign.create(tmp_path / "game.table", loads(house(game, change)))
    assert list(tmp_path.iterdir()) == []


def test_successes_are_known_by_what_the_rule_does_with_them():
    marked = {name: success_tally(load(name)) for name in builtin_names()}
    expected = {"peoples-die": "successes", "echelon": "successes", "shadowrun": "hits"}
    expected |= {"year-zero": "successes", "vampire-v5": "successes", "genesys": "net_success"}
    expected |= {"blades": None, "savage-worlds": None, "cortex": None, "neon-city": None}
    assert {name: marked[name] for name in expected} == expected
    own = """
        format = 1
        name = "Own"
        die = "d8"
        [tallies]
        hits = { value = "count(1)", better = "lower" }
        sparks = "count(>= 6)"
        [outcomes]
        lit = { when = "sparks > hits", good = true }
        dark = "true"
    """
    assert success_tally(loads(own)) == "sparks"


def test_the_log_says_that_an_added_die_counts_less(start):
    table = ash_under(start, {"pool": {"explode_penetrate": 6}})
    told = table.roll("Ash", attribute="body", faces="6,2,3,5")
    assert "6 2 3 5-1. Clean Success (2 successes" in told


def test_exploding_dice_leave_previews_and_sheets_usable(start, cli, tmp_path):
    ash, amren = (
        ash_under(start, {"pool": {"explode": 6}}),
        amren_under(start, {"pool": {"compound": "top"}}),
    )
    ash.foe("Thug", pool=3)
    for shown in (
        ash.preview("oppose", "Ash", "Thug", attribute="body"),
        amren.preview("contest", "Amren-ja", "Ogre"),
        amren.preview("damage", "Amren-ja", target="Ogre"),
    ):
        assert shown["dice"] and (shown["odds"], shown["hit"]) == ([], None)
    (file := tmp_path / "ace.toml").write_text(amren.campaign.ruleset.text)
    # An exploding d12 has a mean of 6.5 * 12 / 11.
    assert "7.09" in cli("character", "show", "amren-ja", "--rules", file).out
    assert "Value 7.09" in cli("character", "pool", "amren-ja", "--rules", file).out
    file.write_text(ash.campaign.ruleset.text)
    assert cli("character", "show", "rogue", "--rules", file).status == 0
