import random

import pytest

from dicewright.table.luck import chi_squared_tail

BODY = {"attribute": "body"}


def test_luck_sets_the_first_throw_beside_the_exact_expectation(table):
    table.seat("Ash")
    table.roll("Ash", **BODY, skill="melee", faces="5 5 6 2 1")
    table.roll("Ash", **BODY, skill="melee", position="dominant", faces="1 2 3 4 4 6")
    table.roll("Ash", **BODY, faces="6 6 6")
    table.undo()
    (ash,) = table.campaign.luck()["players"]
    assert (ash["rolls"], ash["dice"], ash["verdict"]) == (2, 11, "too-few")
    assert [(one["seen"], one["expected"]) for one in ash["measures"]] == [
        (4, "5"),
        (2, "1829/648"),
        (1, "5/3"),
    ]


def test_luck_tells_loaded_dice_from_fair_ones(table):
    dice = random.Random(1)
    for name, faces in (("Ash", "123456"), ("Birch", "12345666")):
        table.seat(name)
        for _ in range(12):
            table.roll(name, **BODY, dice=17, faces=dice.choices(faces, k=20))
    ash, birch = table.campaign.luck()["players"]
    assert (ash["verdict"], birch["verdict"]) == ("fair", "unusual")
    assert "showed 6" in birch["text"]
    assert "not proof" in birch["text"]


@pytest.mark.parametrize(
    ("statistic", "freedom", "tail"),
    [(3.841, 1, 0.05), (5.991, 2, 0.05), (15.086, 5, 0.01), (30.144, 19, 0.05), (0, 5, 1)],
)
def test_the_chi_squared_tail_matches_the_printed_tables(statistic, freedom, tail):
    assert chi_squared_tail(statistic, freedom) == pytest.approx(tail, abs=1e-4)


def test_the_recap_goes_by_scene_and_leaves_out_what_was_undone(table):
    table.seat("Ash")
    table.start_scene("The bridge")
    table.note("A mistake")
    table.undo()
    table.note("<b>*bold*</b>\n# plans")
    table.roll("Ash", **BODY, faces="6 1 2")
    table.end_session()
    table.note("Dawn")
    text = table.campaign.recap()
    assert [line for line in text.splitlines() if line.startswith("#")] == [
        "# Game",
        "## Session 1",
        "### Scene 1: The bridge",
        "## Session 2",
        "### Scene 2",
        "## Where things stand",
    ]
    assert "mistake" not in text
    assert r"&lt;b>\*bold\*&lt;/b> # plans" in text
