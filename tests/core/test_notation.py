"""Notation, with no dialect and in each: figures from outside, real dice, warnings and refusals."""

import json
import re
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest

import dicewright
from dicewright import DicewrightError, notation
from dicewright.dice.sources import NeedFaceError
from dicewright.language.notation.dialects import SPELLINGS, TITLES, TRAITS

CASES = json.loads((Path(__file__).parent / "data" / "notation.json").read_text("utf-8"))
MANUAL = Path(__file__).parents[2] / "docs" / "notation.md"
RPG = "rpg-dice-roller"

# The notation, its dialect, real faces, and the total that they make.
ROLLS = [
    ("4d4d1", None, [1, 2, 3, 4], 9),
    ("3d4min2max3", None, [1, 2, 4], 7),
    ("3d4min3kl2", None, [1, 2, 4], 6),
    ("3d4>=3f1", None, [1, 2, 4], 0),
    ("3d4>=3!", None, [4, 1, 3, 3], 3),
    ("2d4!p", None, [4, 2, 4, 1], 9),
    ("2d4!pkh2", None, [4, 1, 3], 6),
    ("2d3!!pkh1", None, [3, 1, 3, 2], 6),
    ("2d4!o", None, [4, 2, 4], 10),
    ("2d4!o3!o4", None, [3, 1, 4], 8),
    ("2d4rol1rol1", None, [3, 2, 1, 4], 7),
    ("{2d4min3,d3}kh2", None, [1, 2, 1], 6),
    ("2d4ra4", None, [4, 4, 4], 12),
    ("2d4rol1", None, [3, 2, 1], 4),
    ("2d4r", None, [1, 2, 1, 3], 5),
    ("3d4u", None, [2, 2, 4, 4, 1], 7),
    ("2d4r1u", None, [1, 2, 2, 1, 4], 6),
    ("0d6kh1+d2", None, [2], 2),
    ("/r d4+1 radiant damage", None, [3], 4),
    ("3d3uo", None, [2, 2, 2, 1], 5),
    ("3d3u=3", None, [3, 3, 1, 1], 5),
    ("4d3mt", None, [1, 3, 3, 1], 2),
    ("3d4even", None, [2, 3, 4], 2),
    ("2dF.1+d{2,4..5}", None, ["+", "-", 5], 5),
    ("(1d3)d4kh2", None, [3, 1, 4, 2], 6),
    ("2d(d2+1)", None, [2, 3, 3], 6),
    ("((d2)d2)d2", None, [1, 2, 2, 2], 4),
    ("0d6+d2", None, [2], 2),
    ("(2d3,d4+1)kh1", None, [2, 2, 4], 5),
    ("(d4/2*1.5,d2)kl1*2", None, [3, 2], 3),
    ("(2d2,d3,d4,3)kh2", None, [2, 2, 1, 2], 7),
    ("{2d3,d4}kh1", None, [3, 3, 2], 3),
    ("(d3!,d4!-2,d3!!+1)kh2", None, [3, 3, 1, 2], 7),
    ("{2d3+d4+1}kh2", None, [3, 1, 2], 6),
    ("d6/2*2", None, [3], 2),
    ("floor(d6/2*2)", None, [3], 3),
    ("ceil(d4/d3)+round(-d3/2)", None, [4, 3, 3], 1),
    ("floor(d4/(d3-4))", None, [3, 2], -2),
    ("abs(d4-d4)+max(d2,d3)%2", None, [1, 4, 2, 3], 4),
    ("2^d3+d3**2+floor(sqrt(2d4))", None, [3, 3, 4, 4], 19),
    ("floor(sqrt(d100^2+d100^2))", None, [60, 80], 100),
    ("floor(sqrt(d12^4-d6*1000+6000))", None, [11, 6], 121),
    ("d4>=d4", None, [2, 2], 1),
    ("(3d4>=3)>=2", None, [3, 4, 1], 1),
    ("/r 1d4[fire] + 2 # burn", None, [3], 5),
    ("3d4>3f<1", "roll20", [3, 4, 1], 1),
    ("{2d4+1}>4", "roll20", [3, 2], 1),
    ("{2d3,d4}kh1", "roll20", [3, 3, 2], 6),
    ("[[d2]]d3cs>3 to hit", "roll20", [2, 3, 3], 6),
    ("(5/2)d2+(d3-4)%2", "roll20", [1, 1, 1, 1], 2),
    ("2d4x4", "foundry", [4, 1, 2], 7),
    ("2d3x2=3", "foundry", [3, 1, 3, 3], 10),
    ("2d4r1=1", "foundry", [1, 1, 4], 5),
    ("2d4x4r1", "foundry", [4, 1, 2, 4], 10),
    ("3d4cs>2df", "foundry", [4, 1, 2], -1),
    ("3d4sf<3", "foundry", [4, 1, 2], 1),
    ("2d4ms<10+2dc", "foundry", [4, 1, 1, 0], 6),
    ("{2d4}kh", "foundry", [4, 1], 5),
    ("3d4k3", "avrae", [3, 4, 3], 6),
    ("3d4kh1kl1", "avrae", [3, 4, 1], 5),
    ("3d4kh2ro2", "avrae", [2, 4, 2, 1], 5),
    ("2d4rr1e4", "avrae", [4, 1, 2, 1], 7),
    ("(1-d4)/2+d%", "avrae", [4, 0], -1),
    ("3d4k1dh1", RPG, [3, 4, 1], 0),
    ("3d4>=3f<=3", RPG, [3, 4, 1], 1),
    ("2d4r!", RPG, [4, 2, 1, 4], 10),
    ("2d4!min2", RPG, [4, 1, 1], 7),
    ("{2d4+1}>=8", RPG, [4, 3], 1),
    ("round(-d3/2) // half", RPG, [3], -2),
]


def by_every_throw(dice, least=Fraction(1, 1100)):
    """The roller's totals over all real faces. A throw that goes on past `least` is left out."""
    totals, waiting = Counter(), [([], Fraction(1))]
    while waiting:
        faces, chance = waiting.pop()
        try:
            totals[dice.roll(faces=faces).tallies["total"]] += chance
        except NeedFaceError as need:
            shown = map(need.die.shown, need.die.faces) if chance >= least else ()
            waiting += [([*faces, face], chance / need.die.sides) for face in shown]
    return totals


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["notation"])
def test_a_known_chance(case):
    dice = notation(case["notation"], dialect=case.get("dialect"))
    chance = Fraction(case["chance"])
    assert dice.odds().chance(case["where"]) == chance
    assert abs(dice.sample(400, seed=1).chance(case["where"]).estimate - chance) < 0.09
    roll = dice.roll(seed=1)
    assert dice.roll(faces=roll.faces) == roll


@pytest.mark.parametrize(("text", "dialect", "faces", "total"), ROLLS)
def test_real_dice_and_exact_odds_agree(text, dialect, faces, total):
    dice = notation(text, dialect=dialect)
    assert dice.roll(faces=faces).tallies["total"] == total
    totals, odds = by_every_throw(dice), dice.odds()
    left_out = 1 - totals.total()
    assert left_out < Fraction(1, 10)
    for value, chance in totals.items():
        assert chance <= odds.chance(f"total == {value}") <= chance + left_out


@pytest.mark.parametrize(
    ("text", "total", "other"),
    [
        ("2d10x10", "2d10*10", "2d10!10"),
        ("6x 4d6kh3", "6*4d6kh3", "4d6kh3"),
        ("2d6r1", "2d6rr1", "2d6ro1"),
        ("3d6<3", "3d6<=2", "3d6<=3"),
        ("{2d6,2d6}kh1", "4d6kh1", "(2d6,2d6)kh1"),
        ("d66", "d{1..66}", "d6*10+d6"),
        ("2d6>=7", "0d6", "sum(2d6)>=7"),
        ("4d6!!>=7", "4d6", "(4d6!!)>=7"),
        ("5+d20>=15", "5+(d20>=15)", "sum(5+d20)>=15"),
    ],
)
def test_a_doubtful_spelling_keeps_its_meaning_and_warns(text, total, other):
    dice = notation(text)
    assert dice.odds().distribution("total") == notation(total).odds().distribution("total")
    assert [warning.split()[-1] for warning in dice.warnings] == [other]
    assert notation(total).warnings == notation(other).warnings == ()


@pytest.mark.parametrize(
    ("text", "dialect", "meant"),
    [
        ("3d6! >= 2d6!", None, "sum(3d6!)>=sum(2d6!)"),
        ("1d8!!>=1d6!!", None, "sum(1d8!!)>=sum(1d6!!)"),
        ("d8!>=d6", None, "sum(d8!)>=sum(d6)"),
        ("8d6!>=4d6", None, "sum(8d6!)>=sum(4d6)"),
        ("5d6!>=4d4!", None, "sum(5d6!)>=sum(4d4!)"),
        ("5d6! >= 4d4", None, "sum(5d6!)>=sum(4d4)"),
        ("3d6!=2d6", None, "sum(3d6)!=sum(2d6)"),
        ("1d8x >= 1d6x", "foundry", "sum(1d8!)>=sum(1d6!)"),
        ("3d6!>=2dF", None, "sum(3d6!)>=sum(2dF)"),
        ("4d6!>=5d1", None, "4d6!>=5dl1"),
        ("4d6!>=5d2 extra damage", "roll20", "4d6!>=5dl2"),
        ("4d6! >=5d1", None, "4d6!>=5dl1"),
        ("5d6!>=4d4", None, "5d6!>=4dl4"),
    ],
)
def test_exploding_dice_meet_other_dice_unless_a_drop_is_likelier(text, dialect, meant):
    dice = notation(text, dialect)
    assert dice.ruleset.data["groups"] == notation(meant).ruleset.data["groups"]
    assert dice.ruleset.data["tallies"] == notation(meant).ruleset.data["tallies"]
    assert notation(dice.ruleset.id, dialect).reading == dice.reading


@pytest.mark.parametrize(
    "text", ["10d10>=8+2", "{d6,d8}kh1", "5d10!>=9", "d20/2", "d20+5>=15", "2d6!kh2", "d6!!max6"]
)
def test_a_plain_spelling_has_no_warning(text):
    assert notation(text).warnings == ()


@pytest.mark.parametrize(
    ("text", "dialect", "doubt"),
    [
        ("4d6min1", None, "No die here shows less than 1, so 'min' does nothing."),
        ("4d6ma6", "avrae", "No die here shows more than 6, so 'ma' does nothing."),
        ("2d20kh2", None, "No die here is ever dropped, so 'kh' does nothing."),
        ("1d20kh1", "foundry", "No die here is ever dropped, so 'kh' does nothing."),
        ("3d6p7", None, "No die here is ever dropped, so 'p' does nothing."),
        ("d6u", None, "No die here has another to repeat, so 'u' does nothing."),
        ("3d6mt4", None, "There are never 4 dice here, so there is never such a set."),
        ("/roll d20 to hit", None, "'to hit' is read as a comment, and changes nothing."),
    ],
)
def test_what_can_never_matter_is_warned_of(text, dialect, doubt):
    assert notation(text, dialect=dialect).warnings == (doubt,)


def test_a_fraction_rounds_down_and_says_so():
    dice = notation("d3*1.5")
    assert dice.odds().distribution("total").keys() == {1, 3, 4}
    assert dice.reading.endswith("rounded down")
    assert "rounded down" in dice.warnings[0]


@pytest.mark.parametrize(
    ("text", "dialect", "advice"),
    [
        ("6k3", None, "write 6d10!!kh3"),
        ("5d10 t7 f1", None, "write 5d10>=7f<=1"),
        ("[highest 3 of 4d6]", None, "write 4d6kh3"),
        ("output 2@4d6 + [explode d6]", None, "write 4d6kh2kl1+d6!!"),
        ("4d6-L", None, "write 4d6dl1"),
        ("4d6 drop lowest", None, "write 4d6dl"),
        ("6d10cs>=7", None, "write 6d10>=7"),
        ("{3d20+5}>=21", None, "write sum(3d20+5)>=21"),
        ("1d4d6", None, "(1d4)d6"),
        ("6#4d6kh3", None, "leave out the repeats"),
        ("d20 sneak attack", None, "write d20 # sneak attack"),
        ("/r 4d6 drop lowest", None, "write 4d6dl"),
        ("/r 2d6 plus 3", None, "'plus' is not expected"),
        ("t7 f1", None, "write 10d10>=7f<=1"),
        ("6d10 ie10 t8", None, "write 6d10!>=10>=8"),
        ("W6", None, "write d6"),
        ("d[1,2,2]", None, "write d{1,2,2}"),
        ("10 (2d6 + 3)", None, "write 2d6+3"),
        ("Attack: `d20+5`", None, "write d20+5 # attack"),
        ("[middle 1 of 3d20]", None, "write 3d20dh1dl1"),
        ("[count {5, 6} in 4d6]", None, "write (4d6>=5)"),
        ("[count {4, 6} in 4d6]", None, "Write it like"),
        ("{1..3}@4d6", None, "write 4d6kh3"),
        ("{1,3}@4d6", None, "Write it like"),
        ("6d10cs10", None, "write 6d10=10"),
        ("6d10!cs>=7", None, "use the dialect foundry"),
        ("6d10x10cs>=7", None, "use the dialect foundry"),
        ("{2d6dl1+d8}dl1", RPG, "among the dropped dice too"),
        ("3d6>=3f<=3", None, "both a success and a failure"),
        ("5d3u", None, "cannot all differ"),
        ("1d20+5 adv", "avrae", "write 2d20kh1+5"),
        ("4d6!", "foundry", "write 4d6x"),
        ("3d6>4", "foundry", "write 3d6cs>4"),
        ("d20+@abilities.str.mod", "foundry", "put in the number"),
        ("4d6r1", RPG, "Write 4d6r=1"),
        ("2d6", "roll2", "Did you mean 'roll20'"),
    ],
)
def test_a_refusal_says_what_to_write(text, dialect, advice, cli):
    run = cli("odds", text, *(["--dialect", dialect] if dialect else []))
    assert (run.status, run.out) == (2, "")
    assert advice in run.err


def test_a_negative_count_is_refused_in_the_notations_own_words(cli):
    assert cli("odds", "(d6-3)d6").err.strip() == "Error: A number of dice cannot be -2."


@pytest.mark.parametrize(
    "words", [["-2d20kh1"], ["--fractions", "- 2d20kh1"], ["-0-2d20kh1 [hex]"]]
)
def test_a_leading_minus_never_asks_for_help(words, cli):
    assert "mean -553/40" in cli("odds", *words, "--fractions").out


def test_a_word_that_begins_with_a_minus_goes_on_with_the_roll(cli):
    assert cli("odds", "d20", "-2d4kh1").out == cli("odds", "d20-2d4kh1").out


@pytest.mark.parametrize(
    ("doubtful", "advice", "clear"),
    [
        (
            "d20>=10+d4",
            "write sum(d20)>=10+d4",
            ["d20+5>=10+d4", "5d10>=8+2", "d10>=8f1+2", "d6>=4 + d8>=4"],
        ),
        ("2d20kh1>=10+d4", "write sum(2d20kh1)>=10+d4", ["4d20kh2>=10+d4"]),
        ("d100^(1+1/2)", "put floor(...)", ["floor(d100^(1/2))", "2^(d6/2)", "d6^(4/2)"]),
    ],
)
def test_arithmetic_that_is_easily_misread_has_a_warning(doubtful, advice, clear):
    assert advice in str(dicewright.notation(doubtful).warnings)
    assert not any(dicewright.notation(text).warnings for text in clear)


def test_dice_are_never_an_unknown_ruleset(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("2d20-system.toml").write_text('format = 1\ndie = "d20"\n[tallies]\nx = "sum"', "utf-8")
    assert cli("roll", "2d20-system", 1).status == 0
    assert cli("roll", "/roll", "floor(2d6/3)").status == 0
    assert cli("roll", "max(7-d6,2)").status == cli("roll", "floor((7-d6)/2)").status == 0
    assert "Cannot read this notation" in cli("roll", "attack 1d20 plus five").err
    assert "Unknown ruleset 'd20-chek'" in cli("roll", "d20-chek", 1).err
    with pytest.raises(DicewrightError, match="looks like dice"):
        dicewright.load("2d6/2")


def test_the_dialect_comes_from_the_option_or_the_environment(cli, monkeypatch):
    def total(*more):
        return cli("roll", "d6>4", "--faces", 4, "--json", *more).json["tallies"]["total"]

    assert (total(), total("--dialect", "Roll20")) == (0, 1)
    monkeypatch.setenv("DICEWRIGHT_DIALECT", "roll20")
    assert (total(), total("--dialect", "none")) == (1, 0)
    assert cli("roll", "blades", 2).status == 0
    assert "is for dice notation" in cli("roll", "blades", 2, "--dialect", "avrae").err


def test_a_files_own_parameter_named_dialect_still_works(cli, tmp_path):
    path = tmp_path / "own.toml"
    path.write_text('format = 1\n[parameters]\ndialect = 1\n[tallies]\nx = "dialect"', "utf-8")
    assert cli("roll", path, "d6", "--dialect", 4, "--json").json["tallies"] == {"x": 4}


@pytest.mark.parametrize("command", ["roll", "odds"])
def test_warnings_go_to_standard_error_and_into_json(command, cli):
    run = cli(command, "2d6>=7", "--json")
    assert [f"Warning: {warning}" for warning in run.json["warnings"]] == run.err.splitlines() != []


def test_a_roll_shows_labels_and_sorts():
    roll = notation("3D6sd [Fire] + (d2)d4[Cold] + 3[STR] # Sword").roll(faces=[2, 6, 4, 1, 3])
    assert roll.title == "3d6sd[Fire]+(d2)d4[Cold]+3[STR] # Sword"
    assert [row[:4] for row in roll.grid().rows] == [
        ["#2", "Fire", "d6", "6"],
        ["#3", "Fire", "d6", "4"],
        ["#1", "Fire", "d6", "2"],
        ["#4", "Cold", "d2", "1"],
        ["#5", "Cold", "d4", "3"],
    ]
    assert roll.to_json()["dice"][0]["label"] == "Fire"


def test_a_total_that_is_kept_or_dropped_whole_shows_its_labels():
    roll = notation("(2d6[Ann], 2d6[Bo] + d4[luck], 2d6)kh2").roll(seed=1)
    assert [die.get("label") for die in roll.to_json()["dice"]] == ["Ann", "Bo, luck", None]


def test_what_penetrating_dice_count_for_adds_up_to_their_total():
    dice = notation("3d6!p")
    assert [die.counts["total"] for die in dice.roll(faces=[6, 2, 3, 4]).dice] == [6, 2, 3, 3]
    assert dice.odds().mean("total") == 12  # 3.5, and then 2.5 for each of 1/5 added dice


def test_a_roll_shows_which_penetrating_dice_are_kept():
    roll = notation("4d6!pkh3").roll(faces=[6, 6, 2, 3, 5, 1])
    assert roll.final == (6, 6, 2, 3, 4, 0)
    assert [die.counts.get("total") for die in roll.dice] == [6, 6, None, None, 4, None]
    assert [die.kept for die in roll.dice] == [True, True, False, False, True, False]


@pytest.mark.parametrize(("keep", "total"), [("kh2", 9 + 3), ("kl2", 5 + 3)])
def test_dice_that_are_ranked_by_counting_are_not_shown_a_false_share(keep, total):
    roll = notation(f"{{2d6min3+2d8}}{keep} + d4").roll(faces=[4, 4, 1, 5, 3])
    assert roll.tallies["total"] == total
    assert [die.counts.get("total") for die in roll.dice] == [None, None, None, None, 3]


def test_the_manual_prints_the_dialects_tables():
    def line(cells):
        return f"| {' | '.join(cells)} |"

    wanted = [
        line([meaning.value.capitalize(), *(re.sub(r"\S+", r"`\g<0>`", cell) for cell in row)])
        for meaning, row in SPELLINGS.items()
    ]
    wanted += [
        line([trait.value, *("yes" * (name in names.split()) for name in TITLES)])
        for trait, names in TRAITS.items()
    ]
    section = MANUAL.read_text("utf-8").partition("## Dialects")[2].partition("\n## ")[0]
    rows = [row for row in section.splitlines() if row.startswith("| ")]
    heads = [line([first, *TITLES.values()]) for first in ("To", "Where")]
    assert rows == [heads[0], *wanted[: len(SPELLINGS)], heads[1], *wanted[len(SPELLINGS) :]]
