"""The static site, from a plain file server under a sub-path. Each page load starts Python."""

import csv
import json
from fractions import Fraction
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from dicewright.characters import sample_text
from dicewright.cli import main
from dicewright.table import Campaign
from dicewright.web import explorer_asking
from dicewright.web.explorer_shapes import RollsQuestion
from dicewright.web.replies import json_reply
from tests.browser.hosting import ASK, SUB_PATH, FileHost
from tests.browser.people import Person
from tests.core.test_published import CASES
from tests.procedures.test_cycles import TROLL

TESTS = Path(__file__).parents[1]
FREE_PAIR = TESTS.parent / "examples" / "free-pair.toml"
GM = "this-device"
MARKUP = "<img src=x onerror=document.title=1>"
# Sums so far apart take a sparse polynomial, which only FLINT has.
NEEDS_FLINT = {"ruleset": "200d{0,1,1000,1000000}kh30"}
# Starting Python takes a few seconds, and many times that on a busy machine.
PATIENCE = 90_000


def _built(tmp_path_factory, *rule_files):
    folder = tmp_path_factory.mktemp("site")
    assert main(["site", str(folder), *map(str, rule_files)]) == 0
    return folder


@pytest.fixture(scope="module")
def plain_site(browser, tmp_path_factory):
    return _built(tmp_path_factory)


@pytest.fixture(scope="module")
def variant_site(browser, tmp_path_factory):
    own = tmp_path_factory.mktemp("rules") / "Own Game.toml"
    own.write_text(
        f'format = 1\nname = "{MARKUP}"\ndescription = "{MARKUP}"\ndie = "d6"\n'
        '[tallies]\nbest = "highest"\n[outcomes]\nhit = "best >= 5"\nmiss = "true"\n'
    )
    return _built(tmp_path_factory, FREE_PAIR, own)


@pytest.fixture
def host(plain_site):
    with FileHost(plain_site) as running:
        yield running
    assert {path for path in running.asked if not path.startswith(SUB_PATH)} <= {"/favicon.ico"}


@pytest.fixture
def open_site(visit, host):
    """A new device's page. A request for any other origin fails the test."""
    asked = []
    expect.set_options(timeout=PATIENCE)

    def open_page(name, **options):
        page = visit("about:blank", **options)
        page.context.on("request", lambda request: asked.append(request.url))
        page.set_default_timeout(PATIENCE)
        page.goto(host.url + name)
        return page

    yield open_page
    expect.set_options(timeout=20_000)
    assert not [url for url in asked if not url.startswith((host.origin, "blob:", "data:"))]


def another_tab(page, url):
    tab = page.context.new_page()
    tab.set_default_timeout(PATIENCE)
    tab.goto(url)
    return tab


def ask(page, path, body=None, token=None, status=(200, 201)):
    got, text = page.evaluate(ASK, [path, body, token])
    assert got in status, text
    return text if path.endswith(("export", "recap", "html", ".csv")) else json.loads(text)


def notes(page):
    log = ask(page, "/campaigns/bridge/log", token=GM)["entries"]
    return [entry["text"].split()[-1] for entry in log if entry["kind"] == "note"]


def note(page, text, **options):
    return ask(page, "/campaigns/bridge/commands", {"command": "note", "text": text}, GM, **options)


def natively(question):
    return json_reply(explorer_asking.ask(RollsQuestion(**question))).body


def fetched(host, name):
    return any(path.endswith(name) for path in host.asked)


def exactly(page, case, ruleset, **question):
    """The fraction that the explorer's CSV gives for a case's condition, or else its mean."""
    kind, name = ("where", case["where"]) if "where" in case else ("mean", case["mean"])
    roll = {"ruleset": ruleset, "pool": case.get("pool"), "parameters": case.get("parameters", {})}
    question |= {"rolls": [roll], "where": [name] if kind == "where" else []}
    rows = csv.DictReader(ask(page, "/explorer/ask.csv", question).splitlines())
    row = next(row for row in rows if row["name"] == name and row["kind"] in (kind, "outcome"))
    return Fraction(int(row["numerator"]), int(row["denominator"]))


def test_the_explorer_is_whole_and_gives_the_native_fractions(open_site, host, variant_site):
    host.folder = variant_site
    front = open_site("", java_script_enabled=False)
    change = front.get_by_role("link", name="Change it").get_attribute("href")
    page = open_site(change, service_workers="block")
    page.get_by_text("57.9%").filter(visible=True).first.wait_for()
    assert not fetched(host, "rest.bin")
    _text_from_a_link_stays_text(page)
    _files_findings_and_samples(page)
    _flint_comes_only_when_needed(page, host)
    _every_exact_case(page)
    _a_heavy_question_stops(page)


def _follow(page, **link):
    page.evaluate("(hash) => { location.hash = hash }", urlencode(link))


def _text_from_a_link_stays_text(page):
    rule = f'format = 1\nextends = "peoples-die"\nname = "{MARKUP}"\n'
    _follow(page, ruleset="peoples-die", pool="5", text=rule)
    page.get_by_text("7.7%").filter(visible=True).first.wait_for()
    assert MARKUP in page.locator("#app").inner_text()
    assert page.locator("img[src=x]").count() == 0


def _files_findings_and_samples(page):
    for form, start in (("CSV", b"ruleset,"), ("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        with page.expect_download() as saving:
            Person(page).tap(form)
        assert saving.value.path().read_bytes().startswith(start)
    rolls = [{"ruleset": name, "pool": "2..3"} for name in ("fates-edge", "peoples-die")]
    assert "Where it breaks" in ask(page, "/explorer/ask.html", {"rolls": rolls})
    found = ask(page, "/explorer/check", {"ruleset": "peoples-die", "pools": "6..7"})["findings"]
    assert "impossible" in [one["kind"] for one in found]
    for ruleset in ("4d6kh3", "examples/craps"):
        question = {"rolls": [{"ruleset": ruleset}], "sample": 200}
        assert ask(page, "/explorer/ask", question) == json.loads(natively(question))


def _flint_comes_only_when_needed(page, host):
    usual = {"ruleset": "roll-and-keep", "pool": "8", "parameters": {"keep": 4}}
    ask(page, "/explorer/ask", {"rolls": [usual]})
    long = ask(page, "/explorer/odds", {"ruleset": "500d20kh1", "where": ["total == 1"]})
    assert long["rows"][0]["where"] == {"total == 1": f"1/{20**500}"}
    assert not fetched(host, "flint.bin")
    question = {"rolls": [NEEDS_FLINT]}
    assert ask(page, "/explorer/ask", question) == json.loads(natively(question))
    assert fetched(host, "flint.bin")
    troll = {"ruleset": "peoples-die", "text": f"format = 1{TROLL}", "parameters": {"hp": 20}}
    assert ask(page, "/explorer/ask", {"rolls": [troll]}) == json.loads(
        natively({"rolls": [troll]})
    )


def _every_exact_case(page):
    for case in CASES:
        parameters = dict(case["parameters"])
        question = {"ruleset": case["ruleset"], "pool": case.get("pool"), "where": [case["where"]]}
        question |= {"versus": parameters.pop("versus", None), "parameters": parameters}
        (row,) = ask(page, "/explorer/odds", question)["rows"]
        assert row["where"] == {case["where"]: case["chance"]}, case
    for case in json.loads((TESTS / "core/data/notation.json").read_text("utf-8")):
        found = exactly(page, case, ruleset=case["notation"], dialect=case.get("dialect"))
        assert found == Fraction(case["chance"]), case
    for case in json.loads((TESTS / "procedures/data/figures.json").read_text("utf-8")):
        found = exactly(page, case, ruleset=f"examples/{case['ruleset']}", given=case.get("given"))
        assert found == Fraction(case.get("chance") or case["value"]), case


def _a_heavy_question_stops(page):
    _follow(page, ruleset="examples/long-task", pool="6..12")
    page.get_by_label("This device").get_by_role("button", name="Stop").click()
    page.get_by_text("The question was stopped.").wait_for()
    assert ask(page, "/explorer/odds", {"ruleset": "2d6"})["rows"]


def test_an_evening_survives_a_reload_in_mid_roll_and_moves_to_a_server(open_site, api, tmp_path):
    me = Person(open_site("table.html", phone=True, service_workers="block"))
    me.page.get_by_text("Other phones can join only through").wait_for()
    me.fill("Title", "Bridge")
    me.tap("Only keep my own character", "Rogue", "Wits", "Stealth")
    me.sees("70.4% to hit", "Odds")
    me.throw(5, 2, 2, 1, 3)
    me.has("Boons: 1 of 5")
    me.page.get_by_text("has not promised to keep").wait_for()
    me.tap("Dismiss", within="This device")
    me.tap("Wits", "Stealth")
    me.throw(6, 2, 2, 3, 1)
    me.button("Re-roll die 2").wait_for()
    me.page.reload()
    me.tap("Re-roll die 2")
    me.faces(5)
    me.has("Boons: 0 of 5")
    me.tap("Better Position")
    me.sees("+1 Position on the next roll")

    exported = ask(me.page, "/campaigns/bridge/export", token=GM)
    served = api.at(api.ask("POST", "/imports", content=exported).json()["id"])
    assert served.ask("GET", "/export").text == exported
    served.do("note", text="On the server")
    back = served.ask("GET", "/export").text
    copy = ask(me.page, "/imports?name=copy", back, GM)["id"]
    assert ask(me.page, f"/campaigns/{copy}/export", token=GM) == back
    ask(me.page, "/campaigns/bridge/commands", {"command": "end-session"}, GM)
    me.sees("Export it", "This device")
    with Campaign.restore(tmp_path / "checked.table", exported) as campaign:
        campaign.verify()


_FULL = """() => {
  const put = IDBObjectStore.prototype.put;
  IDBObjectStore.prototype.put = function (value, key) {
    if (key !== "index") return put.call(this, value, key);
    IDBObjectStore.prototype.put = put;
    throw new DOMException("Full", "QuotaExceededError");
  };
}"""


def test_two_tabs_and_a_full_disk_lose_nothing(open_site, host, tmp_path):
    one = open_site("table.html", service_workers="block")
    ask(one, "/campaigns", {"title": "Bridge", "ruleset": "echelon"}, GM)
    add = {"command": "add", "text": sample_text("amren-ja")}
    ask(one, "/campaigns/bridge/commands", add, GM)
    gm = Person(another_tab(one, f"{host.url}gm.html?campaign=bridge"))
    gm.page.get_by_text("Amren").first.wait_for()
    gm.move("Timer", Timer="Alarm")
    gm.move("Foe", Name="Ogre", Pool="2d10", Limit=12)
    gm.tap("Attack", within="Ogre")
    gm.tap("Amren-ja")
    gm.throw(8, 1)
    gm.tap("Real dice", within="Damage")
    gm.faces(5)
    gm.has("Damage: 5", "Amren-ja")
    gm.tap("Undo")
    gm.sees("Undone", "Log")

    at_once = f"""(tab) => {{ window.done = Promise.all([...Array(12).keys()].map((n) => ({ASK})(
        ["/campaigns/bridge/commands", {{ command: "note", text: tab + n }}, "{GM}"]))) }}"""
    for name, tab in (("a", one), ("b", gm.page)):
        tab.evaluate(at_once, name)
    assert {status for tab in (one, gm.page) for status, _ in tab.evaluate("window.done")} == {200}
    assert sorted(notes(one)) == sorted(f"{tab}{n}" for tab in "ab" for n in range(12))
    note(one, "Elsewhere")
    expect(gm.log.filter(has_text="Elsewhere")).to_have_count(1)

    gm.page.workers[0].evaluate(_FULL)
    assert "storage is full" in note(gm.page, "Unstored", status=[507])["error"]["message"]
    gm.sees("could not be stored", "This device")
    note(gm.page, "Stored")
    expect(gm.log.filter(has_text="Stored")).to_have_count(1)
    assert "Unstored" not in gm.page.content()
    ask(one, "/campaigns", {"title": "Spare", "ruleset": "blades"}, GM)
    assert gm.page.evaluate(ASK, ["/campaigns/spare", None, GM, "DELETE"])[0] == 200
    gm.page.close()
    assert [each["id"] for each in ask(one, "/campaigns", token=GM)["campaigns"]] == ["bridge"]
    assert notes(one)[-2:] == ["Elsewhere", "Stored"]
    exported = ask(one, "/campaigns/bridge/export", token=GM)
    with Campaign.restore(tmp_path / "checked.table", exported) as campaign:
        campaign.verify()


def test_it_works_offline_and_an_update_comes_whole_or_not_at_all(open_site, host, variant_site):
    page = open_site("", phone=True)
    page.wait_for_selector("html[data-offline=ready]")
    assert not fetched(host, "flint.bin")
    session = page.context.new_cdp_session(page)
    assert session.send("Page.getAppManifest")["errors"] == []

    host.refuses = lambda path: True
    page.goto(f"{host.url}table.html?rules=free-pair")
    ask(page, "/campaigns", {"title": "Bridge", "ruleset": "peoples-die"}, GM)
    note(page, "Offline")
    refused = ask(page, "/explorer/odds", NEEDS_FLINT, status=[422])
    assert "Connect to the network" in refused["error"]["message"]
    assert refused["error"]["kind"] == "too_big"  # So a roll goes on, and a sample is offered.
    for game, sample in (("peoples-die", "rogue"), ("echelon", "amren-ja")):
        _every_part_of_a_table_answers(page, game, sample)

    update = """async () => {
      const registration = await navigator.serviceWorker.getRegistration();
      await registration.update();
      const next = registration.installing ?? registration.waiting ?? registration.active;
      while (!["activated", "redundant"].includes(next.state))
        await new Promise((go) => setTimeout(go, 50));
      return next.state;
    }"""
    front = "fetch('index.html').then((response) => response.text())"
    host.folder, host.refuses = variant_site, lambda path: path.endswith("published.json")
    assert page.evaluate(update) == "redundant"
    assert "Write a dice rule once" in page.evaluate(front)
    host.refuses = lambda path: False
    assert page.evaluate(update) == "activated"
    assert "The free pair" in page.evaluate(front)

    host.refuses = lambda path: True
    note(page, "Still")
    page.get_by_label("This device").get_by_role("button", name="Reload").click()
    page.get_by_role("button", name="The free pair", pressed=True).wait_for()
    assert notes(page) == ["Offline", "Still"]


def _every_part_of_a_table_answers(page, game, sample):
    at = f"/campaigns/{ask(page, '/campaigns', {'title': game, 'ruleset': game}, GM)['id']}"
    ask(page, f"{at}/commands", {"command": "add", "text": sample_text(sample)}, GM)
    (name,) = ask(page, at, token=GM)["characters"]
    assert "attack" in ask(page, f"{at}/commands", token=GM)["commands"]
    assert name in ask(page, f"{at}/sheet?{urlencode({'name': name, 'form': 'html'})}", token=GM)
    assert game in ask(page, f"{at}/recap", token=GM)
    ask(page, f"{at}/luck", token=GM)
    ask(page, "/characters/read", {"text": sample_text(sample)})


def test_the_front_pages_read_with_no_script(open_site, host, variant_site):
    page = open_site("", java_script_enabled=False)
    assert "62.7%" in page.inner_text("main") and "12.24" in page.inner_text("main")
    host.folder = variant_site
    page.reload()
    text = page.inner_text("body")
    for words in ("What changed", "Seven d6 always hold a pair", "41.4%", "Where it breaks"):
        assert words in text
    assert str(FREE_PAIR.parent) not in text
    page.get_by_role("link", name=MARKUP).click()
    assert page.inner_text("h1") == MARKUP
    assert page.locator("img[src=x]").count() == 0
    page.get_by_role("link", name="Credits and licences").click()
    assert "CC-BY-NC-SA" in page.inner_text("main").replace("CC BY", "CC-BY")
    page.get_by_role("link", name="MPL-2.0").click()
    assert "Mozilla Public License" in page.content()
    assert not fetched(host, ".wasm")


def test_a_published_variant_and_a_rule_with_choices_are_rolled(open_site, host, variant_site):
    host.folder = variant_site
    front = open_site("", java_script_enabled=False)
    roll, play = (front.get_by_role("link", name=name) for name in ("Roll it", "Play it"))
    assert play.get_attribute("href") == "table.html?rules=free-pair"  # The offline test opens it.
    me = Person(open_site(roll.get_attribute("href"), phone=True, service_workers="block"))
    me.tap("Real dice")
    me.faces(5, 5, 6, 2, 1)
    me.sees("Clean Success", "Latest roll")  # By the game's own rule, the pair is a Story Beat.
    me.choose("Game", "Example: Threes")
    me.page.get_by_label("Position").wait_for(state="detached")
    me.tap("Real dice")
    me.faces(3, 3, 3, 3, 1)
    me.tap("1 3 3 3 3", within="Latest roll")
    me.sees("Total 1", "Latest roll")
