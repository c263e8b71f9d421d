import re

import pytest
from fastapi.testclient import TestClient

from dicewright.ruleset import builtin_names
from dicewright.support.budget import budget
from dicewright.web import explorer_asking, explorer_rules
from dicewright.web.app import create_app
from dicewright.web.explorer_shapes import RollsQuestion, Rules


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with TestClient(create_app(tmp_path_factory.mktemp("data")), "http://127.0.0.1") as client:
        yield lambda route, **body: client.post(f"/api/v1/explorer/{route}", json=body)


def test_odds_are_those_of_the_command_line(ask, cli):
    answer = ask("odds", ruleset="peoples-die", pool="5", parameters={"dv": 3}, where=["hit"])
    same = cli("odds", "peoples-die", "5", "--dv", "3", "--where", "hit", "--json")
    assert answer.json()["rows"] == same.json["rows"]


@pytest.mark.parametrize("name", builtin_names())
def test_every_ruleset_has_a_chart_for_each_tally(ask, name):
    rules = ask("rules", ruleset=name).json()
    pool = rules["pool"] and rules["pool"]["usual"][1]
    charts = ask("odds", ruleset=name, pool=pool).json()["charts"]["tallies"]
    assert len(charts) == len(rules["tallies"])
    for chart in charts:
        assert sum(chart["exactly"]["series"][0]["values"]) == pytest.approx(1, abs=0.002)
        assert chart["at_least"]["series"][0]["values"][0] == pytest.approx(1, abs=0.002)


def test_no_request_makes_the_server_read_a_path(ask, examples):
    path = (examples / "free-pair.toml").as_posix()
    start = 'format = 1\nextends = "peoples-die"\n[[claims]]\npool = 2\nchance = "hit"\n'
    both = {"ruleset": "peoples-die", "against": "peoples-die", "pools": "2"}
    for route, body in (
        ("rules", {"ruleset": path}),
        ("rules", {"ruleset": "blades", "text": f'format = 1\nextends = "{path}"'}),
        ("ask", {"rolls": [{"ruleset": path}]}),
        ("ask", {"rolls": [{"ruleset": "examples/../examples/free-pair"}]}),
        ("compare", both | {"against": path}),
        ("report.html", both | {"text": f'{start}same_as = "{path}"'}),
        ("report.html", both | {"text": f'{start}is = "33%"\nruleset = "{path}"'}),
    ):
        answer = ask(route, **body)
        assert answer.status_code == 422
        assert "ruleset" in answer.json()["error"]["message"]
        assert "The free pair" not in answer.text


def test_a_fault_in_sent_text_has_its_line(ask):
    text = 'format = 1\ndie = "d6"\n[tallies]\nx = "hihgest"'
    assert ask("odds", ruleset="blades", text=text, pool="2").json()["error"]["line"] == 4


def test_every_entry_of_the_gallery_opens_on_a_chart_that_shows_something(examples):
    listing = explorer_rules.rulesets()
    files = {path.stem for path in examples.glob("*.toml") if "-claims" not in path.name}
    assert {entry["id"] for entry in listing["examples"]} == {f"examples/{name}" for name in files}
    for entry in (*listing["rulesets"], *listing["examples"]):
        assert entry["description"], entry["id"]
        example = entry["example"]
        rules = explorer_rules.open_rules(Rules(ruleset=entry["id"])).rules
        usual = rules.pool.usual if rules.pool else [None]
        pool = example["pool"] or usual[int((len(usual) - 1) / 2.5)]
        roll = {"ruleset": entry["id"], "pool": pool, "versus": example["versus"]}
        question = {"rolls": [roll | {"parameters": example["parameters"]}]}
        question["where"] = [example["where"]] if example["where"] else []
        first = explorer_asking.ask(RollsQuestion.model_validate(question))["panels"][0]
        assert 0 < max(first["chart"]["series"][0]["values"]) < 1, entry["id"]


def test_an_estimate_of_long_rolls_makes_as_many_throws_as_it_can_afford():
    duel = {"ruleset": "examples/duel", "parameters": {"hp": 100, "foe_hp": 100}}
    with budget(0.5):
        answer = explorer_asking.ask(RollsQuestion(rolls=[duel], sample=20_000))
    assert re.match(r"ESTIMATED from \d{3} throws", answer["assumptions"][0])


def test_a_tally_that_is_too_big_leaves_the_other_charts(ask):
    roll = {"ruleset": "one-roll", "pool": "200"}
    answer = ask("ask", rolls=[roll]).json()
    assert [panel["title"] for panel in answer["panels"]][-2:] == ["Width", "Sets"]
    assert answer["left_out"].startswith("Left out: Height. This is too big")
    assert ask("ask", rolls=[roll | {"tally": "height"}]).json()["error"]["kind"] == "too_big"
    charts = ask("odds", **roll).json()["charts"]["tallies"]
    assert [chart["label"] for chart in charts] == ["Width", "Sets"]
