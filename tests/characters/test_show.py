from html.parser import HTMLParser

import pytest

from dicewright import characters
from tests.characters.builds import build, hero, talent

MARKUP = "[red]<script>x</script>{{7*7}}:smile:"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_the_fighter_is_warned_that_the_mastered_sword_is_never_clean(cli):
    warning = "Sword at Close (7d6) and Sword at Near (8d6) can never be Clean"
    assert warning in cli("character", "show", "fighter").out
    assert warning in cli("character", "show", "fighter", "--html").out
    assert cli("character", "show", "fighter", "--json").json["warnings"][0].startswith(warning)


def test_a_house_rule_can_lift_the_warning(cli):
    assert (
        cli("character", "show", "fighter", "--sb-rule", "free-pair", "--json").json["warnings"]
        == []
    )


def test_the_usual_rolls_have_the_appendixs_chances(cli):
    text = " ".join(cli("character", "show", "mage").out.split())
    assert "Caster: Wits + Arcana 5d6 70.4% 7.7% 1.41" in text
    assert "Wits + Craft 4d6 60.5% 18.5% 0.89" in text
    assert "Backlash 4" in text


def test_a_narrative_talent_is_a_reminder(cli):
    assert "nobody can track you" in cli("character", "show", "rogue").out


def test_an_echelon_sheet(cli):
    rolls = cli("character", "show", "amren-ja", "--difficulty", "hard", "--json").json["rolls"]
    axe = next(roll for roll in rolls if roll["roll"] == "axe")
    assert (axe["pool"], axe["success"], axe["fixed"]) == ("3d12", "1385/1728", 9)


@pytest.mark.parametrize(
    "character",
    [
        build(name=MARKUP, notes="\x1b[2J", weapons={"name": MARKUP, "weight": "light"}),
        hero(name=MARKUP, notes="\x1b[2J", talents=talent(MARKUP, "common", "basic", MARKUP)),
    ],
    ids=["peoples-die", "echelon"],
)
def test_markup_stays_text(cli, character):
    characters.save(character, "odd.toml")
    for command in ("show", "check"):
        out = cli("character", command, "odd.toml").out
        assert MARKUP in out
        assert "\x1b" not in out
    page = Page(cli("character", "show", "odd.toml", "--html").out)
    assert MARKUP in page.text
    assert not page.tags & {"script", "link", "img"}


def test_the_page_goes_to_a_file(cli, folder):
    characters.save(build(name="Zoë"), "zoe.toml")
    assert cli("character", "show", "zoe.toml", "--html", "zoe.html").out == ""
    assert "<h1>Zoë</h1>" in (folder / "zoe.html").read_text(encoding="utf-8")


def test_the_page_never_replaces_a_character(cli, copy_of):
    path = copy_of("mage")
    assert cli("character", "show", path, "--html", path).status == 2
    assert path.read_text() == characters.sample_text("mage")
