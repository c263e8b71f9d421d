from fractions import Fraction
from itertools import product

import pytest

import dicewright
from tests.web.party import Caller, fault

FIVE = {"ruleset": "peoples-die", "pool": "5"}
DOMINANT = FIVE | {"parameters": {"position": "dominant"}, "real": True, "faces": [6, 2, 2, 3, 1]}
PUSH = """format = 1
name = "Push"
die = "d4"
[rerolls.push]
dice = "pool"
optional = true
[tallies]
total = "sum"
[outcomes]
high = { when = "total >= 9", good = true }
low = "true"
"""


@pytest.fixture
def roller(client):
    return Caller(client, None, "/api/v1/roller")


def test_a_preview_names_the_dice_and_the_chances(roller):
    preview = roller.post("/preview", FIVE)
    assert [die["die"] for die in preview["dice"]] == ["d6"] * 5
    assert preview["outcomes"][0] == {"label": "Clean Success", "chance": "25/324"}


def test_a_roll_stops_at_a_choice_and_then_asks_for_the_real_die(roller):
    assert roller.post("/roll", DOMINANT)["choice"]["most"] == 1
    picked = DOMINANT | {"picks": [[1]]}
    assert fault(roller.ask("POST", "/roll", picked), 422)["kind"] == "need_face"
    done = roller.post("/roll", picked | {"faces": [6, 2, 2, 3, 1, 4]})
    assert (done["choice"], done["final"], done["outcome"]) == (None, [6, 4, 2, 3, 1], "clean")


def test_thrown_dice_stay_as_they_fell_when_the_roll_goes_on(roller):
    first = roller.post("/roll", FIVE)
    again = roller.post("/roll", FIVE | {"faces": first["faces"], "picks": [[0]]})
    assert (again["final"][1:], len(again["faces"])) == (first["final"][1:], 6)


def test_advice_on_several_dice_is_plain_enumeration(roller):
    so_far = {"ruleset": "push", "text": PUSH, "pool": "3", "faces": [1, 2, 4]}
    picks = roller.post("/advice", so_far | {"considering": [0, 1]})["picks"]
    assert [row["pick"] for row in picks] == [[], [0], [1], [2], [0, 1], [0, 1, 2]]
    assert [row["pick"] for row in picks if row["best"]] == [[0, 1]]
    for row in picks:
        dice = [range(1, 5) if at in row["pick"] else [face] for at, face in enumerate([1, 2, 4])]
        totals = [sum(faces) for faces in product(*dice)]
        assert Fraction(row["outcomes"]["High"]) == Fraction(
            sum(t >= 9 for t in totals), len(totals)
        )
        assert Fraction(row["means"]["Total"]) == Fraction(sum(totals), len(totals))


def test_advice_on_a_whole_roll_goes_through_its_own_dice(roller):
    text = PUSH.replace('die = "d4"', 'die = "pair"\ndice.pair = { roll = "2d6" }')
    so_far = {"ruleset": "push", "text": text, "pool": "1", "faces": [1, 2]}
    again = roller.post("/advice", so_far)["picks"][-1]
    assert (again["outcomes"]["High"], again["means"]["Total"]) == ("5/18", "7")


def test_advice_on_dice_that_explode_is_marked_as_a_bound(roller):
    text = PUSH + "[pool]\nexplode = 4\n"
    so_far = {"ruleset": "push", "text": text, "pool": "1", "faces": [1]}
    again = roller.post("/advice", so_far)["picks"][-1]
    assert "outcomes" not in again
    assert 0 < Fraction(1, 16) - Fraction(again["at_least"]["High"]) < Fraction(1, 10_000)


@pytest.mark.parametrize("name", dicewright.ruleset.builtin_names())
def test_every_built_in_game_can_be_rolled_to_its_end(roller, name):
    pool = dicewright.load(name).pool_spec
    so_far = {"ruleset": name, "pool": pool and pool.usual[0], "faces": [], "picks": []}
    roller.post("/preview", {"ruleset": name, "pool": so_far["pool"]})
    while "decision" in (roll := roller.post("/roll", so_far)) or roll["choice"]:
        so_far["faces"] = roll["faces"]
        if decision := roll.get("decision"):
            so_far.setdefault("decisions", []).append(decision["options"][0]["pick"])
        else:
            assert roller.post("/advice", so_far)["picks"]
            so_far["picks"].append(roll["choice"]["usual"])
    assert roll["summary"]


def test_a_rule_with_steps_stops_at_a_decision_with_each_option_s_worth(roller):
    text = PUSH.replace(
        '[rerolls.push]\ndice = "pool"\noptional = true',
        '[[steps]]\nchoose = { again = "pool" }\nreroll = "again"\n[aim]\nhighest = "total"',
    )
    so_far = {"ruleset": "push", "text": text, "pool": "2", "faces": [1, 4], "real": True}
    decision = roller.post("/roll", so_far)["decision"]
    worths = {option["pick"]: option["worth"] for option in decision["options"]}
    assert worths == {"none": "5", "1": "13/2", "4": "7/2", "1 4": "5"}
    assert decision["options"][decision["best"]]["pick"] == "1"
    done = roller.post("/roll", so_far | {"faces": [1, 4, 3], "decisions": ["1"]})
    assert done["tallies"] == {"total": 7}


def test_a_push_is_asked_for_after_the_throw(roller):
    so_far = {"ruleset": "year-zero", "pool": "2", "faces": [2, 3], "real": True}
    assert len(roller.post("/roll", so_far)["decision"]["options"]) == 2


def test_thrown_dice_stay_as_they_fell_across_a_decision(roller):
    so_far = {"ruleset": "examples/yahtzee", "pool": "5", "decisions": []}
    first = roller.post("/roll", so_far)
    assert roller.post("/roll", so_far | {"faces": first["faces"]}) == first


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (DOMINANT | {"picks": [[0]]}, "can re-roll only"),
        (FIVE | {"faces": [1] * 6}, "Too many faces"),
        (FIVE | {"picks": [[9]]}, "no die 10"),
        ({"ruleset": "3d6!", "picks": [[0]]}, "no more re-rolls"),
    ],
)
def test_a_roll_that_could_not_have_happened_is_refused(roller, body, words):
    assert words in fault(roller.ask("POST", "/roll", body), 422)["message"]


def test_a_preview_of_a_contest_gives_its_chances(roller):
    preview = roller.post("/preview", {"ruleset": "echelon", "pool": "d8", "versus": "3d12"})
    chances = {one["label"]: Fraction(one["chance"]) for one in preview["outcomes"]}
    assert list(chances) == ["Win", "Tie", "Loss"]
    assert chances["Win"] == Fraction(sum(face**3 for face in range(8)), 8 * 12**3)
