import pytest

from dicewright import characters
from tests.characters.builds import build

TALENTS = """format = 1
[[talents]]
name = "Storm Sense"
cost = 3
effects = [{ when = "rain", skill = "lore", dice = 2 }]
[[talents]]
name = "Storm Lord"
cost = 6
requires = "Storm Sense"
"""


@pytest.mark.parametrize(
    ("purchase", "price"),
    [
        ({"raises": ["body"]}, 12),
        ({"raises": ["spirit", "spirit"]}, 9 + 12),
        ({"raises": ["melee"]}, 6),
        ({"raises": ["craft", "craft"]}, 2 + 4),
        ({"talents": ["cantor’s path"]}, 7),
        ({"assets": [("A", "minor"), ("B", "standard"), ("C", "major")]}, 4 + 8 + 12),
        ({"followers": [("Pip", 3)]}, 9),
        ({"spend": 1}, 1),
    ],
)
def test_prices(purchase, price):
    report = characters.check(characters.advance(build(), **purchase))
    assert (report.legal, report.xp.spent) == (True, price)


def test_an_advance_only_adds_to_the_file(cli, copy_of):
    path = copy_of("fighter")
    run = cli("character", "advance", path, "--award", 7, "--raise", "Body,melee", "--json")
    assert run.json["changes"] == ["Award: +7 XP", "Body 4: -12 XP", "Melee 3: -6 XP"]
    assert (run.json["tier"], run.json["xp"]) == (2, {"total": 41, "spent": 29, "banked": 12})
    assert path.read_text().startswith(characters.sample_text("fighter"))
    assert cli("character", "pool", path, "--skill", "melee", "--json").json["pool"] == "6d6"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--award 1 --raise body --raise body", "Body 5 costs 15 XP, and Fighter has 12 banked."),
        ("--award 99 --raise body,body,body", "5 is the highest"),
        ("--award 1 --raise bdy", "Did you mean 'body'?"),
        ("--talent conditioning", "already has Conditioning"),
        ("--talent Backstap", "Did you mean 'Backstab'?"),
        ("--asset Den:huge", "Unknown size of Asset"),
        ("--asset Den --follower den", "already has 'den'"),
        ("--follower Pip:many", "whole number"),
        ("--award 1 --dv 0", "at least 1"),
        ("--raise lore --dv 0", "at least 1"),
        ("--award 1 --tier II", "no use for --tier"),
        ("--award 0", "--award"),
        ("--note hello", "--note goes with"),
    ],
)
def test_a_refused_advance_leaves_the_file(cli, copy_of, arguments, message):
    path = copy_of("fighter")
    run = cli("character", "advance", path, *arguments.split())
    assert run.status == 2
    assert message in run.err
    assert path.read_text() == characters.sample_text("fighter")


def test_a_dry_run_writes_nothing(cli, copy_of):
    path = copy_of("mage")
    run = cli("character", "advance", path, "--raise", "wits", "--dry-run", "--json")
    assert (run.json["xp"]["banked"], run.json["written"]) == (17, False)
    assert path.read_text() == characters.sample_text("mage")


def test_a_sample_cannot_be_changed(cli):
    assert "new --from mage" in cli("character", "advance", "mage", "--award", 1).err


def test_what_a_purchase_does_to_the_odds(cli):
    offers = cli("character", "advance", "mage", "--json").json["purchases"]
    arcana = next(offer for offer in offers if offer["name"] == "Arcana 3")
    assert (arcana["cost"], arcana["roll"]) == (6, "Caster: Wits + Arcana")
    assert (arcana["before"]["hit"], arcana["before"]["clean"]) == ("19/27", "25/324")
    assert (arcana["after"]["hit"], arcana["after"]["clean"]) == ("569/729", "5/324")
    text = " ".join(cli("character", "advance", "mage").out.split())
    assert "Arcana 3 6 Caster: Wits + Arcana 5->6 70.4%->78.1% 7.7%->1.5%" in text


def test_every_affordable_purchase_is_listed_and_no_other():
    offers = characters.purchases(build(talents="Keen Senses", ledger=[{"spend": 30}]))
    untrained = "Athletics Stealth Endurance Craft Sway Deception Subterfuge Performance"
    assert {offer.name for offer in offers} == {
        *(f"{skill} 1" for skill in f"{untrained} Investigation Medicine Arcana".split()),
        *("Familiar", "Pact-Whisperer", "Field Dressing", "Trackless Step", "Follower, Cap 1"),
    }


def test_weapon_master_goes_to_the_only_weapon_or_the_named_one():
    mage = characters.advance(characters.sample("mage"), talents=["Weapon Master"])
    assert [weapon.mastered for weapon in mage.weapons] == [True]
    rogue = characters.sample("rogue")
    rogue = characters.advance(rogue, talents=["Weapon Master"], master="throwing knives")
    assert [weapon.mastered for weapon in rogue.weapons] == [False, True]


def test_a_tables_own_talent_is_priced_bought_and_kept_on_the_sheet(cli, copy_of, folder):
    (folder / "ours.toml").write_text(TALENTS)
    path = copy_of("mage")
    asked = ("character", "advance", path, "--custom-talents", "ours.toml")
    offers = {offer["name"]: offer for offer in cli(*asked, "--json").json["purchases"]}
    assert offers["Storm Sense"]["after"]["pool"] == "7d6"
    assert "Storm Lord" not in offers
    assert "needs Storm Sense first" in cli(*asked, "--talent", "Storm Lord").err
    assert cli(*asked, "--talent", "storm sense", "--json").json["xp"]["banked"] == 26
    rolled = cli("character", "pool", path, "--skill", "lore", "--tags", "rain", "--json")
    assert rolled.json["pool"] == "7d6"
