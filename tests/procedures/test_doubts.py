"""Steps that are legal but misleading get a warning, at the line that ends with `# here`."""

import pytest

import dicewright
from tests.procedures.conftest import EXAMPLES, rule

COPY = """
    tallies.hits = "count(hit, >= 4)"
    [[steps]]
    throw.hit = "6d6"
    set.misses = "only(hit, < 4)"
    reroll = "misses" # here
"""
# What is said, the rule, and a change to it that says what was meant.
DOUBTS = [
    ('write reroll = "only(hit, < 4)"', COPY, ('"misses" #', '"only(hit, < 4)" #')),
    ("'misses' is a copy", COPY, ('>= 4)"', '>= 4) + count(misses, >= 4)"')),
    (
        'write reroll = "cancel(hand, keep)"',
        """
        aim = "alike"
        tallies.alike = "largest_set(hand)"
        [[steps]]
        throw.hand = "3d3"
        [[steps]]
        times = 2
        choose.keep = "hand"
        set = { rest = "cancel(hand, keep)", left = "dice(rest)" }
        reroll = "rest" # here
        """,
        ('"rest" #', '"cancel(hand, keep)" #'),
    ),
    (
        "Nothing reads 'hand'",
        """
        groups.first_dice = "3d6"
        tallies.hits = "count(5, 6)"
        [[steps]]
        throw.hand = "3d6" # here
        reroll = "only(hand, < 5)"
        """,
        ("count(5", "count(hand, 5"),
    ),
    (
        "so 'hits' becomes 1 or 0",
        """
        state.hits = 0
        tallies.hits = "hits"
        [[steps]]
        times = 5
        throw.roll = "d6"
        set.hits = "hits + roll >= 4" # here
        """,
        ("roll >= 4", "(roll >= 4)"),
    ),
    (
        "write count(hit, >= 3)",
        """
        parameters.attacks = 10
        tallies.hits = "hit >= 3" # here
        [[steps]]
        throw.hit = "(attacks)d6"
        """,
        ("attacks = 10", "attacks = 2"),
    ),
    (
        "Each repeat replaces 'hand'",
        """
        decks.deck = "1..9"
        tallies.ones = "count(hand, 1)"
        [[steps]]
        times = 3 # here
        draw.hand = "deck"
        """,
        ("times = 3", 'times = 3\nuntil = "hand == 1"'),
    ),
]


@pytest.mark.parametrize(("said", "text", "mended"), DOUBTS)
def test_a_likely_slip_is_pointed_out_until_it_is_mended(said, text, mended):
    line = next(n for n, one in enumerate(text.splitlines(), 1) if one.endswith("# here"))
    [warning] = [one for one in rule(text).odds().assumptions() if one.startswith("Warning")]
    assert warning.startswith(f"Warning: Line {line}: ") and said in warning
    assert mended[0] in text
    assert not rule(text.replace(*mended)).setup().doubts()


def test_every_way_of_asking_shows_the_warning(cli, tmp_path):
    (path := tmp_path / "copy.toml").write_text(f"format = 1\n{COPY}")
    for command in (["odds"], ["roll"], ["rules", "check"]):
        assert "Warning: Line 7: 'misses' is a copy" in cli(*command, path).out
        [warning] = cli(*command, path, "--json").json["warnings"]
        assert warning.startswith("Line 7: 'misses' is a copy")


def test_no_example_is_in_doubt():
    games = [dicewright.load(path) for path in EXAMPLES.glob("*.toml") if "claims" not in path.name]
    for game in (*games, dicewright.load("year-zero").in_play()):
        assert not game.setup(game.pool_spec.usual[-1] if game.pool_spec else None).doubts()
