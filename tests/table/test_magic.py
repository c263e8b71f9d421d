import pytest

from dicewright.errors import DicewrightError
from tests.table.party import items

KEEPER = {"talents": ["Familiar", "Codex"], "patron": "Raven"}
INVOKER = {"talents": ["Patron's Symbol"], "patron": "Raven"}
HIT = "6 1 2"


@pytest.mark.parametrize(
    ("verb", "path", "talents", "traits"),
    [
        ("cast", "Caster", ["Spellcraft"], ["Wits", "Arcana"]),
        ("rite", "Runekeeper", ["Familiar", "Codex"], ["Spirit", "Lore"]),
        ("invoke", "Invoker", ["Patron's Symbol"], ["Spirit", "Lore"]),
        ("sing", "Cantor", ["Cantor's Path"], ["Presence", "Performance"]),
        ("hedge", "Witchcraft", ["Craft of the Hedge"], ["Wits", "Lore"]),
        ("summon", "Summoning", ["Pact-Whisperer"], ["Spirit", "Lore"]),
    ],
)
def test_each_path_has_its_prerequisite_and_its_roll(table, verb, path, talents, traits):
    table.seat("Ash", talents=talents)
    table.seat("Birch", talents=talents[1:])
    table.refuses(f"the {path} path", verb, "Birch", "Ward")
    rolled = {"roll": True} if verb == "hedge" else {}
    assert list(items(table.preview(verb, "Ash", "Ward", **rolled))) == traits
    assert (verb in table["Ash"]["moves"], verb in table["Birch"]["moves"]) == (True, False)


def test_any_sb_on_a_casting_marks_one_backlash(table):
    table.seat("Ash", 1, talents=["Spellcraft"])
    table.cast("Ash", "Light", faces="1 2 3 4 6", boons=1)
    assert (table.tracks("Ash")["Backlash"], table["Ash"]["boons"]) == ((0, 4), 0)
    for _ in range(3):
        table.cast("Ash", "Fire", faces="5 5 5 2 2")
    assert table.tracks("Ash")["Backlash"] == (3, 4)
    table.cast("Ash", "Fire", faces="5 5 1 2 3")
    assert (table.tracks("Ash")["Backlash"], table["Ash"]["dues"]) == ((0, 4), ["Backlash"])
    table.settle("Ash", "The lamps burst", harm=1, fatigue=1)
    assert (table.condition("Ash"), table["Ash"]["dues"]) == ((1, 1), [])
    table.options(backlash_size=6)
    assert table.tracks("Ash")["Backlash"] == (0, 6)


def test_obligation_is_kept_by_patron_and_tires_when_over(table):
    table.seat("Ash", **KEEPER)
    table.rite("Ash", "Ward", cost=2, push=True, faces=HIT)
    table.rite("Ash", "Ward", cost=3, faces=HIT)
    assert (table.tracks("Ash")["Obligation: Raven"], table["Ash"]["fatigue"]) == ((6, 4), 2)
    table.refuses("Obligation", "rite", "Ash", "Ward")
    table.rest("night")
    for _ in range(3):
        table.service("Ash")
    table.rite("Ash", "Ward", cost=0, faces=HIT)
    table.rite("Ash", "Tide", patron="Whale", faces=HIT)
    assert table.tracks("Ash") == {"Obligation: Raven": (3, 4), "Obligation: Whale": (1, 4)}


def test_a_patrons_gift_needs_a_familiar(table):
    table.seat("Ash", talents=["Familiar"], patron="Raven")
    table.seat("Birch")
    table.refuses("Patron's Gift", "patrons_gift", "Birch", "Keen edge")
    table.patrons_gift("Ash", "Keen edge")
    assert table.tracks("Ash") == {"Obligation: Raven": (1, 4)}


def test_an_instant_cast_compromises_the_symbol_until_downtime(table):
    table.seat("Ash", **INVOKER)
    table.invoke("Ash", "Ward", instant=True, faces=HIT)
    assert table.tracks("Ash")["Obligation: Raven"] == (3, 4)
    table.refuses("Symbols", "invoke", "Ash", "Ward", instant=True)
    table.refuses("Symbols", "restore", "Ash", xp=True)
    table.downtime()
    table.restore("Ash", faces="1 2 3")
    assert table["Ash"]["symbols"] == {"Raven": "compromised"}
    table.restore("Ash", faces=HIT)
    table.neglect("Ash", "Raven")
    assert table["Ash"]["symbols"] == {"Raven": "neglected"}
    table.restore("Ash", xp=True)
    assert (table["Ash"]["symbols"], table["Ash"]["xp"]["banked"]) == ({"Raven": "maintained"}, 30)


def test_a_pushed_song_corrupts_and_a_full_track_resets_to_tier_less_one(table):
    table.seat("Ash", talents=["Cantor's Path"])
    table.sing("Ash", "Lull", faces="6 1")
    table.sing("Ash", "Lull", push=True, faces="6 1")
    assert (table.tracks("Ash")["Corruption"], table["Ash"]["fatigue"]) == ((1, 2), 1)
    table.corrupt("Ash")
    table.settle("Ash", "A voice like bells; never a whisper")
    assert (table.tracks("Ash")["Corruption"], len(table["Ash"]["marks"])) == ((0, 2), 1)
    table.xp(60)
    table.corrupt("Ash", 2)
    assert table.tracks("Ash")["Corruption"] == (1, 2)  # Tier III, but below its size.


def test_a_neglected_promise_falls_due(table):
    table.seat("Ash", talents=["Craft of the Hedge"])
    table.hedge("Ash", "Charm", promise="Tend the well")
    table.hedge("Ash", "Cure", promise="Feed the crows", roll=True, faces="6 1 2 3")
    for _ in range(3):
        table.neglect("Ash", "Tend the well")
    table.keep("Ash", "Feed the crows")
    assert table.tracks("Ash") == {"Promise: Tend the well": (3, 4)}
    assert "price falls due" in table.neglect("Ash", "Tend the well")


def test_a_spirit_on_its_leash(table):
    table.seat("Ash", talents=["Pact-Whisperer"])
    table.summon("Ash", "Wisp", cap=3, faces="1 2 3")
    assert table.tracks("Ash") == {}
    table.summon("Ash", "Wisp", cap=3, faces=HIT)
    table.fight()
    table.strain("Ash", "Wisp", 3)
    table.soothe("Ash", "Wisp")
    table.refuses("the Leash", "soothe", "Ash", "Wisp")
    table.next_round()
    table.soothe("Ash", "Wisp")
    assert (table.tracks("Ash"), table["Ash"]["boons"]) == ({"Leash: Wisp": (1, 5)}, 0)
    table.dismiss("Ash", "Wisp")
    assert table.tracks("Ash") == {}
    table.undo()
    table.strain("Ash", "Wisp", 4)
    table.settle("Ash", "It howls", hostile=True)
    assert (table.tracks("Ash"), list(table.view["foes"])) == ({}, ["Wisp"])


def test_a_working_with_no_roll_refuses_the_terms_of_one(start):
    table = start()
    table.seat("Ash", talents=["Craft of the Hedge"])
    table.timer("Ward", 4)
    with pytest.raises(DicewrightError, match="'timer' has no use"):
        table.hedge("Ash", "Charm", timer="Ward")
