import subprocess
import sys
import unicodedata
from itertools import product
from pathlib import Path

import pytest

import dicewright
from dicewright import DicewrightError
from dicewright.characters import sample_text
from dicewright.support.files import decode
from dicewright.support.names import fold

MARKED = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
SAVED = [*(("\ufeff", one) for one in MARKED), *(("", one) for one in [*MARKED[:3], "cp1252"])]
SHORT = [
    'format = 1\ndie = "d6"\nname = "{}"\n',
    '[{{"name":"{}","body":2}}]',
    "pool,{}\n2,33.3%\n3,50%\n",
    'format=1\n[tallies]\nx="sum{}1"',
    "# {}\nformat = 1\n",
    "format = 1\n# {}",
]


@pytest.mark.parametrize(("mark", "encoding"), SAVED)
def test_a_short_file_reads_alike_in_every_encoding(mark, encoding):
    names = ["Mira", "Zoë", "Þórr", "“Red” O’Neil – €5", "½ × 2 ±1", "é", "ÈÓ", "×"]
    names += ["かぎ", "Иван", "🎲", "−", "≥", "★Mira★"] * (encoding != "cp1252")
    for text in (
        frame.format(name) + end for frame in SHORT for name in names for end in ("", " ")
    ):
        assert decode((mark + text).encode(encoding)) == text


def test_utf_8_that_is_also_valid_in_windows_encoding_stays_utf_8():
    text = sample_text("mage").replace('"Mage"', '"力粗春溉力粗春溉力"')
    assert text.encode().decode("cp1252") != text == decode(text.encode())


@pytest.mark.parametrize("name", ["★Mira★", "罅彘鬻饕黼黻龘鸞爨"])
def test_an_unusual_name_does_not_spoil_a_sheet(name):
    for end in ("", "\n"):
        text = sample_text("mage").replace('"Mage"', f'"{name}"') + end
        assert decode(text.encode()) == text


def test_an_empty_file_is_empty_text():
    assert decode(b"") == ""


@pytest.mark.parametrize(
    "data",
    [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", b"\x81\x8d\x90", "format = 1".encode("utf-16")[:-1]],
)
def test_what_is_not_text_is_refused(data):
    with pytest.raises(DicewrightError, match="not a text file"):
        decode(data)


def test_built_in_files_need_no_detection():
    code = "import sys, dicewright as d; d.load('fates-edge'); d.characters.sample('mage'); "
    code += "sys.exit('chardet' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "pair", ["かぎ かき", "パン ハン", "Йра Ира", "Їжак Іжак", "ข้าว ขาว", "कर्म करम", "ज़रा जरा"]
)
def test_a_mark_that_makes_another_letter_makes_another_name(pair):
    one, other = pair.split()
    assert fold(one) != fold(other)


@pytest.mark.parametrize(
    "pair",
    [
        *("Zoë zoe", "Ελένη ελενη", "Пётр петр", "O´Neil oneil", "ｶﾞｲ ガイ", "か\u3099 が"),
        *("דָּוִד דוד", "مَرْيَم مريم"),
    ],
)
def test_a_mark_that_people_leave_out_does_not(pair):
    one, other = pair.split()
    assert fold(one) == fold(other)


def test_a_read_only_file_is_left_alone(cli, tmp_path):
    file = Path(tmp_path, "mage.toml")
    file.write_text(sample_text("mage"))
    file.chmod(0o444)
    run = cli("character", "advance", file, "--award", 3)
    assert (run.status, file.read_text()) == (2, sample_text("mage"))
    assert "Cannot write it: it is read-only." in run.err


def test_a_face_is_the_same_however_its_accent_was_saved():
    rule = 'format = 1\ndie = "x"\ndice.x = ["{}", "b"]\ntallies.t = "count(\'{}\')"'
    for face, asked in product(["Zoe\u0308", "Zo\u00eb"], repeat=2):
        assert dicewright.loads(rule.format(face, asked)).odds(2).mean("t") == 1


@pytest.mark.parametrize(
    ("rule", "mean"),
    [
        ('dice."dé" = ["épée", "b"]\ngroups.g = "2 dé"\nscores.s."épée" = 3\ntallies.t = "s"', 3),
        ('parameters."dé" = 2\ngroups."été" = "2d6"\ntallies.t = "sum(été) + dé"', 9),
        (
            'decks.k = { faces = "1..3", suits = "épée cœur" }\n'
            'steps = [{ draw."été" = { from = "k", count = 2 } }]\n'
            "tallies.t = \"count(été, 'épée')\"",
            1,
        ),
    ],
)
def test_names_are_the_same_however_their_accents_were_saved(rule, mean):
    loose = unicodedata.normalize("NFD", f"format = 1\npool = false\n{rule}")
    assert dicewright.loads(loose).odds().mean("t") == mean


@pytest.mark.parametrize("name", ["\u1112\u1161\u11ab", "\u095b", "\ufa19"])
def test_a_name_that_unicode_would_respell_keeps_its_letters(name):
    rule = f'format = 1\ndie = "d6"\nterms."{name}" = 3\ntallies.t = "{name}"'
    assert dicewright.loads(rule).odds(1).mean("t") == 3
