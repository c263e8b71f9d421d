from pathlib import Path

import pytest
from playwright.sync_api import expect

import dicewright


@pytest.fixture
def explore(server, visit):
    return lambda state="", **options: visit(f"{server.url}/explorer#{state}", **options)


def row(page, card, name):
    rows = page.get_by_role("region", name=card, exact=True).get_by_role("row")
    return rows.filter(has=page.locator(f':scope > :first-child:text-is("{name}")'))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def saved(page, button):
    with page.expect_download() as download:
        press(page, button)
    return Path(download.value.path())


def test_the_figures_follow_the_controls_and_a_link_shares_them(explore, visit):
    page = explore()
    expect(row(page, "Outcomes", "Clean Success")).to_contain_text("7.7%")
    expect(row(page, "Successes", "2")).to_have_text("224.7%70.4%")
    page.get_by_label("Pool slider").focus()
    for _ in range(3):
        page.keyboard.press("ArrowLeft")
    press(page, "Desperate")
    page.get_by_label("Condition").fill("successes >= 2")
    expect(row(page, "Conditions", "successes >= 2")).to_contain_text("35.2%")
    press(page, "At least")
    friend = visit(page.url, phone=True)
    expect(row(friend, "Conditions", "successes >= 2")).to_contain_text("35.2%")
    expect(friend.get_by_role("img", name="Chart: Successes: at least")).to_contain_text("100.0%")
    assert friend.evaluate("document.documentElement.scrollWidth") == 390
    assert "19,54" in saved(page, "CSV").read_text("utf-8")
    assert saved(page, "PNG").read_bytes().startswith(b"\x89PNG")


def test_notation_and_its_faults(explore):
    page = explore()
    page.get_by_label("Or notation").press_sequentially("2d6+3")
    expect(row(page, "Total", "10")).to_have_text("1016.7%58.3%")
    page.get_by_label("Or notation").fill("d0")
    expect(page.get_by_role("main").get_by_role("alert")).to_contain_text("no d0")
    expect(page.get_by_role("button", name="CSV")).to_be_disabled()


def test_a_target_number_replaces_the_settings_that_it_excludes(explore):
    page = explore("ruleset=echelon&pool=d12&set.difficulty=hard")
    expect(row(page, "Outcomes", "Success")).to_contain_text("41.7%")
    press(page, "Raise TN")
    expect(row(page, "Outcomes", "Success")).to_contain_text("33.3%")
    page.get_by_label("Versus").fill("d12")
    expect(row(page, "Outcomes", "Tie")).to_contain_text("8.3%")


def test_edit_a_rule_compare_it_check_it_and_publish_it(explore, visit):
    page = explore()
    editor = page.get_by_label("Rule file text")
    original = editor.input_value()
    editor.fill(original.replace('"successes >= dv"', '"sucesses >= dv"'))
    line = original[: original.index('"successes >= dv"')].count("\n") + 1
    expect(page.locator(".fault")).to_contain_text("Did you mean 'successes'?")
    expect(page.locator(".at-fault")).to_have_text(str(line))

    sly = "<img src=x onerror=alert(1)>"
    edited = original.replace("success_from = 5", "success_from = 4").replace('"Miss"', f'"{sly}"')
    editor.fill(edited)
    expect(row(page, "Outcomes", sly)).to_contain_text("3.1%")  # (1/2)^5
    press(page, "Compare with the original")
    page.get_by_label("Pools").fill("6..7")
    expect(row(page, "What changed", "terms.success_from")).to_have_text("terms.success_from54")
    expect(row(page, "Chance of Miss", "5")).to_have_count(0)
    expect(row(page, "Chance of Miss", "6")).to_have_text("68.8%1.6%-7.2")
    assert "terms.success_from" in saved(page, "Report").read_text("utf-8")
    rules = dicewright.load(saved(page, "Download rule file"))
    assert rules.roll(2, faces=[4, 4]).tallies["successes"] == 2

    press(page, "Findings")
    expect(page.get_by_role("listitem").first).to_contain_text("Clean Success is impossible on 7d6")
    expect(visit(page.url).get_by_label("Rule file text")).to_have_value(edited)
    page.get_by_label("Ruleset").select_option(label="Blades in the Dark")
    expect(editor).to_have_value(dicewright.load("blades").text)
    page.go_back()
    expect(editor).to_have_value(edited)


def test_a_printed_report_loses_no_column(visit):
    name = "a_house_rule_with_a_long_name_and_nowhere_to_break_it"
    rules = dicewright.load("peoples-die").with_changes({"name": name})
    report = dicewright.lab.report(
        (rules, {"position": "dominant", "sb_rule": "largest-match"}),
        against="fates-edge:position=desperate",
        pools="2..3",
        measures="hit",
    )
    page = visit("about:blank", viewport={"width": 670, "height": 900})  # A4, less its margins
    page.emulate_media(media="print")
    page.set_content(report.html())
    edge = page.locator("figure table").bounding_box()
    assert edge["x"] + edge["width"] <= 670
