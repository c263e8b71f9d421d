import io
import shlex

import pytest

from dicewright import characters
from tests.characters.builds import build

TAM = "--name Tam --body 3 --wits 3 --spirit 2 --presence 2"


@pytest.fixture
def new(cli):
    return lambda line: cli("character", "new", *shlex.split(line))


@pytest.fixture
def answering(new, monkeypatch):
    def run(answers, line=""):
        monkeypatch.setattr("dicewright.cli.common.interactive", lambda: True)
        monkeypatch.setattr("sys.stdin", io.StringIO(answers.replace("|", "\n") + "\n"))
        return new(line)

    return run


@pytest.mark.parametrize("name", characters.SAMPLES)
def test_a_sample_is_copied_with_its_comments(new, folder, name):
    assert new(f"--from {name.title()}").status == 0
    assert (folder / f"{name}.toml").read_text() == characters.sample_text(name)


def test_options_add_to_a_sample(new):
    new("--from fighter --name Ilse --skill lore=1 --talent inspire --bond Bram --armour heavy")
    ilse = characters.load("ilse.toml")
    assert (ilse.rating("melee"), ilse.rating("lore"), ilse.armor) == (2, 1, "heavy")
    assert (len(ilse.talents), [bond.name for bond in ilse.bonds]) == (4, ["Bram"])


def test_a_build_from_options(new):
    run = new(
        f"{TAM} --skill melee=2,ranged=2 --skill 'unarmed 1, insight 1, Lore 2' --bond Mira "
        "--talent 'weapon master' --talent Spellcraft --path caster --weapon Bow:medium:ranged "
        "--complication Debt --asset Den --follower Pip:2 --gear Rope --shield buckler --json"
    )
    assert run.json["xp"] == {"total": 36, "spent": 18, "banked": 18}
    assert characters.load(run.json["file"]) == build(
        talents=["Weapon Master", "Spellcraft"],
        paths="caster",
        weapons={"name": "Bow", "weight": "medium", "kind": "ranged", "mastered": True},
        complications="Debt",
        assets={"name": "Den"},
        followers={"name": "Pip", "cap": 2},
        gear="Rope",
        shield="buckler",
    )


def test_an_echelon_build_from_options(new):
    out = new(
        "- --name Ode --level 13 --talent Axes:common:hero:axe --weapon Ax:d8:axe:keen=d4"
    ).out
    ode = characters.loads(out)
    assert characters.echelon_pool(ode, weapon="ax").pool == "2d10"
    assert characters.echelon_pool(ode, weapon="ax", effect=True).pool == "d10+d8+d4"


def test_a_new_character_takes_a_tables_own_talent(new, folder):
    (folder / "ours.toml").write_text('format = 1\n[[talents]]\nname = "Lucky"\ncost = 9\n')
    run = new("--from mage --custom-talents ours.toml --talent lucky --json")
    assert run.json["xp"]["banked"] == 20
    assert characters.load("mage.toml").has("Lucky")


def test_an_illegal_build_needs_a_waiver(new, folder):
    run = new(f"{TAM} --skill lore=3")
    assert (run.status, list(folder.iterdir())) == (1, [])
    assert "no skill starts above 2" in run.out
    assert new(f"{TAM} --skill lore=3 --waive Scholar").status == 0
    assert characters.load("tam.toml").waiver.rules == ("skill-cap",)


def test_a_file_is_replaced_only_by_force(new, folder):
    (folder / "mage.toml").write_text("mine")
    assert new("--from mage").status == new("mage.toml --from rogue").status == 2
    assert (folder / "mage.toml").read_text() == "mine"
    assert new("--from mage --force").status == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no terminal to ask in"),
        ("--from figther", "Did you mean 'fighter'?"),
        ("--tier hero", "Give --name"),
        ("--name Tam --body 3", "Add a rating for wits, spirit and presence"),
        (f"{TAM} --skill lore", "like melee=2"),
        (f"{TAM} --skill lroe=1", "Did you mean 'lore'?"),
        (f"{TAM} --weapon Sword", "NAME:WEIGHT[:KIND]"),
        (f"{TAM} --tier hero", "no use for --body"),
        ("--from mage --level 3", "no use for --level"),
        ("--from mage --game echelon", "sample of peoples-die"),
    ],
)
def test_bad_input_is_named(new, folder, line, message):
    run = new(line)
    assert (run.status, list(folder.iterdir())) == (2, [])
    assert message in run.err


def test_the_guide_shows_what_is_left_and_asks_again(answering):
    run = answering(
        "|Tam|4|3|3|melee 3|melee 2, ranged 2|unarmed 1 insight 1 lore 2|Debt||"
        "Backstap|8, backstab||Keep:major||Pip:5|Pip:2||"
        "Axe|heavy||Bow||ranged||bow|light||Rope|Mira|"
    )
    assert run.status == 0
    for shown in (
        *("Wits (left: 2, 2, 3)", "no skill starts above 2", "Skills (4 points left)"),
        *("Did you mean 'Backstab'?", "Talents (36 XP left)", "Talents (26 XP left)"),
        *("over its budget of 36", "Follower (10 XP left)"),
    ):
        assert shown in run.err
    assert characters.load("tam.toml") == build(
        complications="Debt",
        talents=["Weapon Master", "Backstab"],
        assets={"name": "Keep", "size": "major"},
        followers={"name": "Pip", "cap": 2},
        weapons=[
            {"name": "Axe", "weight": "heavy"},
            {"name": "Bow", "weight": "medium", "kind": "ranged", "mastered": True},
        ],
        armor="light",
        gear="Rope",
    )


def test_the_guide_for_echelon_keeps_its_answers_when_the_file_name_is_taken(answering, folder):
    (folder / "ode.toml").write_text("mine")
    run = answering(
        "99|13|Axes|||axe, wood||Ax|d8|axe|keen=d4||ode2.toml", "--game echelon --name Ode"
    )
    assert run.status == 0
    assert characters.echelon_pool(characters.load("ode2.toml"), weapon="ax").pool == "2d10"


def test_leaving_the_guide_writes_nothing(answering, folder):
    assert (answering("|Tam").status, list(folder.iterdir())) == (130, [])
