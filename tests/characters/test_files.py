import codecs
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dicewright import characters
from dicewright.errors import DicewrightError
from dicewright.support.names import fold
from tests.characters.builds import build

HERE = Path(__file__).parent
FULL = (HERE / "peoples-die-format-1.toml").read_text(encoding="utf-8")
ENCODINGS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]


def test_format_1_of_the_peoples_die():
    character = characters.loads(FULL)
    report = characters.check(character)
    assert (report.legal, report.tier) == (True, 2)
    assert (report.xp.total, report.xp.spent) == (34 + 4 + 12, 15 + 8 + 12 + 2 + 4 + 4 + 1)
    roll = {"tags": ["perception", "rain"], "use": ["Barge", "Pip"]}
    assert characters.peoples_die_pool(character, "wits", "insight", **roll).pool == "11d6"


def test_format_1_of_echelon():
    character = characters.load(HERE / "echelon-format-1.toml")
    assert characters.check(character).legal
    assert characters.echelon_pool(character, weapon="Dawn").pool == "d20+5+d12+2"
    assert characters.echelon_pool(character, weapon="Dawn", effect=True).pool == "2d12+2+d8"


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ('armor = "light"', 'Armour = "Light Armour"'),
        ('tier = "II"', 'Tier = "Tier II"'),
        ('tier = "II"', "tier = 2"),
        ("Cantor's Path", "cantor’s path"),
        ("Weapon Master", " weapon  master "),
        ("Keen Senses", "Kéén-Senses"),
        ("Zoë", unicodedata.normalize("NFD", "Zoë")),
        ('"peoples-die"', '"The People’s Die"'),
        ("[skills]\nranged = 2", '[Skills]\nRANGED = "2"'),
        ('paths = ["cantor"]', 'path = "Cantor"'),
        ('raise = "wits"', 'Raise = "Wits"'),
        ("format = 1", "Format = 1"),
    ],
)
def test_a_file_as_typed_loads_like_a_clean_one(clean, typed):
    assert clean in FULL
    loaded = characters.loads(FULL.replace(clean, typed))
    assert characters.sheet(loaded).html() == characters.sheet(characters.loads(FULL)).html()


def test_hero_is_the_heroic_tier():
    text = characters.sample_text("amren-ja").replace('"heroic"', '"Hero"')
    assert characters.loads(text) == characters.sample("amren-ja")


@pytest.mark.parametrize(("mark", "encoding"), ENCODINGS)
def test_a_windows_file_is_read_and_stays_a_windows_file(cli, folder, mark, encoding):
    path = folder / "zoe.toml"
    path.write_bytes(mark + FULL.replace("\n", "\r\n").encode(encoding))
    assert characters.load(path) == characters.loads(FULL)
    assert cli("character", "advance", path, "--award", 2).status == 0
    expected = FULL + "\n[[ledger]]\naward = 2\n"
    assert path.read_bytes() == mark + expected.replace("\n", "\r\n").encode(encoding)


@pytest.mark.parametrize(
    ("clean", "typed", "message"),
    [
        ("ranged = 2", "rnaged = 2", r"line 24: .*Did you mean 'ranged'\?"),
        ("shield =", "sheild =", r"line 11: .*Did you mean 'shield'\?"),
        ('["Weapon Master"', '["Weapon Mastr"', r"line 7: .*Did you mean 'Weapon Master'\?"),
        ('"buckler"', '"bukler"', r"Did you mean 'buckler'\?"),
        ("format = 1", "format = 2\nwings = 2", "This is format 2"),
        ("format = 1", "", "needs the line: format = 1"),
        ('"peoples-die"', '"echelom"', r"Did you mean 'echelon'\?"),
        ("body = 2", "", "Add a rating for body"),
        ("body = 2", "body = true", "whole number"),
        ("body = 2", "body = 2.5", "whole number"),
        ("body = 2", "body = 2\nBody = 3", "given twice"),
        ("award = 12", "award = 12\nspend = 1", "exactly one of"),
        ('"Zoë"', "“Zoë”", "Use straight quotes"),
    ],
)
def test_a_bad_file_names_the_cause(clean, typed, message):
    with pytest.raises(DicewrightError, match=message):
        characters.loads(FULL.replace(clean, typed), file="zoe.toml")


def test_all_the_slips_in_a_file_come_at_once():
    text = FULL.replace("ranged = 2", "rnaged = 2").replace("shield =", "sheild =")
    with pytest.raises(DicewrightError, match=r"(?s)2 things to mend.*line 11.*line 24"):
        characters.loads(text)


HEAD = 'format = 1\ngame = "peoples-die"\nname = "Tam"  # for short\n'
INLINE = "attributes = { body = 3, wits = 3, spirit = 2, presence = 2 }  # strong\n"
TABLE = "# Born with it\n[Attributes]\nbody = 3\nwits = 3\nspirit = 2\npresence = 2\n"
AXE = '[[weapons]]  # from home\nname = "Axe"\nweight = "heavy"\n\n# The end\n'


@pytest.mark.parametrize(
    "text",
    [
        HEAD + INLINE.rstrip("\n"),
        HEAD + "ledger = []\nassets = []\n" + TABLE + AXE,
        HEAD + "ledger = [\n  { award = 1 },  # session 1\n]\n" + TABLE,
        HEAD + 'tier = "Tier I"  # so far\n' + TABLE + "[[Ledger]]\naward = 1  # one\n" + AXE,
        HEAD + INLINE + 'weapons = [{ name = "Axe", class = "heavy" }]  # sharp\n',
        HEAD + TABLE + '[assets]\nname = "Hut"  # damp\n' + AXE.replace("[[weapons]]", "[weapons]"),
        HEAD + TABLE + "[[ledger]]\naward = 1\n" + AXE + "[[ledger]]\naward = 2  # two\n",
        HEAD + "".join(f"attributes.{name} = 2\n" for name in build().attributes),
    ],
)
def test_an_edit_keeps_every_comment_whatever_the_layout(text):
    changes = {"award": 20, "talents": ["Weapon Master"], "assets": [("Den", "minor")]}
    after = characters.advance(characters.loads(text), **changes)
    edited = characters.dumps(after, text)
    assert characters.loads(edited) == after
    for comment in (line[line.index("#") :] for line in text.splitlines() if "#" in line):
        assert comment in edited


@settings(max_examples=60)
@given(name=st.text(min_size=1, max_size=20).filter(lambda text: fold(text)), note=st.text())
def test_any_text_survives_being_written(name, note):
    character = characters.advance(build(name=name, notes=note), award=1, note=note)
    assert characters.loads(characters.dumps(character)) == character


def test_a_failed_write_leaves_the_file_and_no_litter(cli, copy_of, folder, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = copy_of("mage")
    monkeypatch.setattr("os.fsync", full)
    run = cli("character", "advance", path, "--raise", "lore")
    assert run.status == 2
    assert "no space left" in run.err
    assert path.read_text() == characters.sample_text("mage")
    assert list(folder.iterdir()) == [path]
