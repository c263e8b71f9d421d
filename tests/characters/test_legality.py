import pytest

from dicewright import characters
from dicewright.errors import DicewrightError
from dicewright.games.peoples_die import catalog
from tests.characters.builds import build, hero, talent

COSTS = {
    "Spellcraft": 5,
    "Familiar": 2,
    "Codex": 3,
    "Patron's Symbol": 3,
    "Cantor's Path": 7,
    "Craft of the Hedge": 4,
    "Pact-Whisperer": 2,
    "Weapon Master": 5,
    "Flurry Strike": 5,
    "Backstab": 5,
    "Defensive Survival": 3,
    "Conditioning": 3,
    "Battlefield Mastery": 5,
    "Field Dressing": 2,
    "Inspire": 3,
    "Keen Senses": 2,
    "Trackless Step": 2,
    "Disciplined Body": 3,
}
SKILLS = """melee ranged unarmed athletics stealth endurance craft sway deception subterfuge
performance insight lore investigation medicine arcana"""
SWORD = {"name": "Sword", "weight": "medium", "mastered": True}


def found(character):
    return [(problem.severity, problem.rule) for problem in characters.check(character).problems]


@pytest.mark.parametrize(
    ("name", "banked", "unspent"), [("fighter", 23, 1), ("rogue", 25, 0), ("mage", 29, 1)]
)
def test_the_samples_are_legal_with_their_xp_banked(cli, name, banked, unspent):
    run = cli("character", "check", name, "--json")
    assert (run.status, run.json["legal"], run.json["tier"]) == (0, True, 1)
    assert run.json["xp"] == {"total": 34, "spent": 34 - banked, "banked": banked}
    assert [problem["severity"] for problem in run.json["problems"]] == ["warning"] * unspent


def test_the_eighteen_talents_cost_what_the_text_says():
    spent = {name: characters.check(build(talents=[name])).xp.spent for name in catalog.TALENTS}
    assert spent == COSTS


def test_the_sixteen_skills():
    assert list(catalog.SKILLS) == SKILLS.split()


@pytest.mark.parametrize(
    ("changes", "problems"),
    [
        ({}, []),
        ({"attributes": {"body": 3, "wits": 3, "spirit": 3, "presence": 1}}, [("error", "array")]),
        ({"skills": {"melee": 3, "lore": 2, "sway": 2, "craft": 1}}, [("error", "skill-cap")]),
        ({"skills": dict.fromkeys(SKILLS.split()[:9], 1)}, [("error", "skill-points")]),
        ({"skills": {"melee": 2}}, [("warning", "skill-points")]),
        ({"bonds": []}, [("warning", "bonds")]),
        ({"bonds": ["A", "B", "C"]}, [("error", "bonds")]),
        ({"complications": ["A", "B", "C"]}, [("error", "complications")]),
        ({"followers": [{"name": "A", "cap": 5}, {"name": "B", "cap": 3}]}, []),
        ({"followers": [{"name": "A", "cap": 5}], "talents": ["Backstab", "Spellcraft"]},
         [("error", "budget")]),
        ({"talents": ["Codex", "codex"]}, [("error", "duplicate")]),
        ({"talents": ["Codex"], "ledger": [{"talent": "Codex"}]}, [("error", "duplicate")]),
        ({"ledger": [{"spend": 35}, {"award": 5}]}, [("error", "ledger")]),
        ({"ledger": [{"award": 99}] + [{"raise": "body"}] * 3}, [("error", "rating-cap")]),
        ({"talents": ["Weapon Master"]}, [("warning", "mastery")]),
        ({"weapons": [SWORD]}, [("warning", "mastery")]),
        ({"talents": ["Weapon Master"], "weapons": [SWORD, SWORD | {"name": "Axe"}]},
         [("error", "mastery")]),
        ({"tier": "Tier II"}, [("warning", "tier")]),
        ({"waiver": {"reason": "Why not", "rules": ["aray"]}}, [("error", "waiver")]),
    ],
)  # fmt: skip
def test_each_rule_of_creation(changes, problems):
    assert found(build(**changes)) == problems


@pytest.mark.parametrize(
    ("path", "talents"),
    [
        ("caster", ["Spellcraft"]),
        ("runekeeper", ["Familiar", "Codex"]),
        ("invoker", ["Patron's Symbol"]),
        ("cantor", ["Cantor's Path"]),
        ("witchcraft", ["Craft of the Hedge"]),
        ("summoning", ["Pact-Whisperer"]),
    ],
)
def test_a_path_needs_all_its_talents(path, talents):
    assert found(build(paths=[path], talents=talents)) == []
    assert found(build(paths=[path], talents=talents[1:])) == [("error", "prerequisite")]
    assert build(talents=talents).open_paths == (path,)


def test_only_two_complications_give_xp():
    totals = [characters.check(build(complications=list("ABC"[:n]))).xp.total for n in range(4)]
    assert totals == [34, 36, 38, 38]


@pytest.mark.parametrize(
    ("total", "tier"), [(40, 1), (41, 2), (90, 2), (91, 3), (150, 3), (151, 4), (220, 4), (221, 5)]
)
def test_tier_follows_total_xp(total, tier):
    assert characters.check(build(ledger=[{"award": total - 34}, {"spend": 30}])).tier == tier


def test_check_lists_every_problem_with_its_rule_and_mend(cli):
    attributes = {"body": 0, "wits": 3, "spirit": 3, "presence": 3}
    characters.save(build(attributes=attributes, skills={"lore": 3}, paths="caster"), "tam.toml")
    run = cli("character", "check", "tam.toml", "--json")
    assert (run.status, run.json["legal"]) == (1, False)
    rules = [problem["rule"] for problem in run.json["problems"]]
    assert rules == ["array", "rating-cap", "skill-cap", "prerequisite", "skill-points"]
    text = cli("character", "check", "tam.toml")
    assert text.status == 1
    for problem in run.json["problems"]:
        assert f"({problem['rule']}): {problem['message']}\n  {problem['mend']}" in text.out


def test_a_waiver_excuses_only_what_was_broken_when_it_was_given():
    waived = characters.waive(build(bonds=list("ABC")), "A big family")
    assert found(waived) == [("warning", "bonds")]
    later = characters.from_data(characters.to_data(waived) | {"paths": ["caster"]})
    assert found(later) == [("error", "prerequisite"), ("warning", "bonds")]


def test_a_blank_waiver_excuses_nothing():
    with pytest.raises(DicewrightError, match="needs the GM's reason"):
        build(bonds=list("ABC"), waiver="")


def test_a_legal_character_needs_no_waiver():
    with pytest.raises(DicewrightError, match="nothing to waive"):
        characters.waive(build(), "Why not")


def test_an_echelon_talent_above_its_owners_tier_is_an_error():
    assert found(hero("hero", talents=[talent("Axe", "common", "heroic")])) == []
    assert found(hero("hero", talents=[talent("Axe", "common", "champion")])) == [
        ("error", "talent-tier")
    ]


@pytest.mark.parametrize(
    ("level", "tier"),
    [(1, "basic"), (4, "basic"), (5, "expert"), (16, "heroic"), (17, "champion"), (36, "mythic")],
)
def test_a_level_gives_the_tier(level, tier):
    assert hero(None, level=level).tier == tier


def test_a_level_must_agree_with_the_tier():
    assert found(hero("champion", level=16)) == [("error", "level")]
