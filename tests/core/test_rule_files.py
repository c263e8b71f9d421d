"""Users' own rule files."""

from fractions import Fraction
from pathlib import Path

import pytest

import dicewright
from dicewright.ruleset import builtin_names

HOUSE = 'format = 1\nname = "Maison é"\nextends = "peoples-die"\n[terms]\nsuccess_from = 4\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_house_rule_however_it_was_saved(encoding):
    Path("house.toml").write_bytes(HOUSE.replace("\n", "\r\n").encode(encoding))
    game = dicewright.load("house.toml")
    assert (game.name, game.odds(2).chance("miss")) == ("Maison é", Fraction(1, 4))


def test_a_new_definition_can_use_the_inherited_one():
    game = dicewright.loads('format = 1\nextends = "peoples-die"\n[tallies]\nsb = "sb + count(1)"')
    assert game.roll(3, faces=[1, 1, 5]).tallies["sb"] == 3


def test_a_new_name_may_be_like_an_inherited_one_if_it_is_used():
    game = dicewright.loads(HOUSE + 'success_form = 2\n[tallies]\nx = "success_form"')
    assert game.roll(1).tallies["x"] == 2


def test_a_check_names_the_case_that_failed(cli):
    Path("a.toml").write_text('format = 1\ndie = "d6"\n[tallies]\na = "sum / (size - 3)"')
    assert "Found with the pool 3." in cli("rules", "check", "a.toml").err


def test_a_file_written_out_whole_needs_no_parent():
    game = dicewright.loads(HOUSE)
    whole = dicewright.loads(game.standalone_text())
    assert "extends" not in whole.data
    assert whole.odds(4, position="dominant").outcomes == game.odds(4, position="dominant").outcomes


def in_order(data):
    """With each table as a list, so that to be equal is also to be in the same order."""
    if isinstance(data, dict):
        return [(key, in_order(value)) for key, value in data.items()]
    return list(map(in_order, data)) if isinstance(data, list) else data


EXAMPLES = sorted(Path(__file__).parents[2].glob("examples/*.toml"))


@pytest.mark.parametrize(
    "source",
    [*builtin_names(), *(one for one in EXAMPLES if "claims" not in one.stem)],
    ids=lambda source: Path(source).stem,
)
def test_every_section_is_written_out_in_its_order(source):
    game = dicewright.load(source).with_changes({"description": 'Escape: \x1b, and a "quote"'})
    again = dicewright.loads(game.standalone_text()).data
    for key in game.data.keys() - {"name", "based_on", "rules"}:
        assert in_order(again[key]) == in_order(game.data[key]), key


def test_a_table_rolls_a_house_rule_as_the_roller_does(cli):
    Path("base.toml").write_text("""
        format = 1
        pool = false
        [groups]
        attack = { die = "d6", count = 1 }
        defence = "d6"
        [tallies]
        margin = "sum(attack) - sum(defence)"
        [outcomes]
        rout = { when = "margin >= 4", good = true }
        win = "margin > 0"
        loss = "true"
    """)
    Path("house.toml").write_text('format = 1\nextends = "base.toml"\nname = "House"')
    assert cli("table", "new", "night.table", "--game", "house.toml").status == 0
    assert cli("table", "join", "Ann").status == 0
    assert "Rout" in cli("roll", "house.toml", "--faces", "6,1").out
    told = cli("table", "roll", "Ann", "--faces", "6,1").out.splitlines()[0]
    assert "Rout" in told and "-5" not in told


@pytest.mark.parametrize("more", [[], ["--extends", "peoples-die"], ["--extends", "echelon"]])
def test_the_starter_works_and_is_never_overwritten(more, cli):
    assert cli("rules", "new", "mine", *more).status == 0
    assert cli("roll", "mine.toml", "3d6").status == 0
    text = Path("mine.toml").read_text("utf-8")
    assert cli("rules", "show", "mine.toml").out == text
    assert "already exists" in cli("rules", "new", "mine.toml").err
    assert Path("mine.toml").read_text("utf-8") == text


def test_every_line_of_a_house_rule_starter_can_be_switched_on(cli):
    cli("rules", "new", "mine", "--extends", "peoples-die")
    lines = Path("mine.toml").read_text("utf-8").splitlines()
    game = dicewright.loads("\n".join(x.removeprefix("# ") if " = " in x else x for x in lines))
    assert game.odds(5).chance("clean") == Fraction(25, 324)


def test_a_parameter_named_like_an_option_is_set_with_set(cli):
    text = 'format = 1\ndie = "d6"\n[parameters]\nseed = 0\n[tallies]\ntotal = "sum + seed"'
    Path("a.toml").write_text(text)
    run = cli("roll", "a.toml", 1, "--set", "seed=10", "--faces", "2", "--json")
    assert run.json["tallies"] == {"total": 12}
    assert "--set seed=" in cli("roll", "a.toml", "--help").out


def test_a_strangers_text_stays_text(cli):
    text = 'format = 1\nname = "\\u001b[2J[bold]<b>"\ndie = "d6"\n[tallies]\na = "sum"'
    Path("a.toml").write_text(text)
    for command in ("roll", "odds"):
        assert "\\x1b[2J[bold]<b>" in cli(command, "a.toml", 1).out
    assert "<b>" not in dicewright.load("a.toml").odds(1)._repr_html_()


def test_a_format_1_file_that_uses_every_section():
    game = dicewright.load(Path(__file__).parent / "data" / "rules-format-1.toml")
    roll = game.roll(2, faces="1 6 3 S 5 2", style="bold", pick="1", heavy=True)
    assert roll.final == (5, 6, 3, "S", 2)
    assert roll.tallies == {"hits": 4, "rank": 2, "spark": 1}
    assert (roll.label, roll.notes) == ("A win", ("2 extra hits.",))
    assert game.odds(1, versus=1).setup.versus is not None


def test_an_example_changes_no_default_and_is_checked():
    text = 'format = 1\nextends = "peoples-die"\n[example]\npool = 4\nparameters = { DV = 3 }'
    game = dicewright.loads(text)
    assert (game.rules.example.pool, game.rules.example.parameters) == ("4", {"dv": 3})
    assert game.odds(4).parameters["dv"] == 2
    with pytest.raises(dicewright.DicewrightError, match="line 5: dv must be at least 1"):
        dicewright.loads(text.replace("DV = 3", "dv = 0"))
