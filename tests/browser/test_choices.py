"""A choice after the throw, on a plain table's pages and in the roller."""

import re

from playwright.sync_api import expect

from tests.browser.people import Person
from tests.web.party import Party


def test_a_push_is_decided_after_the_throw(visit, server, api):
    party = Party(api, "year-zero")
    player = party.seat(name="Vex")
    party.gm.do("call", name="Vex", pool="3")
    vex = Person(visit(f"{server.url}/play#{player.token}", phone=True))
    vex.sees("42.1%", "Odds")
    expect(vex.front.get_by_role("checkbox", name="Push")).to_have_count(0)
    vex.throw(1, 3, 4)
    vex.sees("Stay or push it?", "Vex's dice")
    expect(vex.button("Push it")).to_contain_text("30.6%")
    vex.tap("Push it")
    vex.faces(6)
    vex.faces(2)
    vex.sees("Success", "Vex's dice")

    party.gm.do("roll", name="GM", pool="2", parameters={"need": 2}, faces=[2, 3], pause=True)
    gm = Person(visit(f"{server.url}/gm/{party.id}#{server.token}"))
    gm.tap("Stay")
    gm.sees("Failure", "GM's dice")
    expect(gm.front.locator(".against")).to_have_text("Need 2")


def test_an_option_keeps_its_minus_sign(visit, server, api):
    rules = """format = 1
        aim.lowest = "total"
        steps = [{ throw.roll = "d6", set.lead = "roll - 6", choose.shift = "-1..1" }]
        tallies.total = "roll + shift" """
    player = Party(api, None, rules=rules).seat(name="Vex")
    vex = Person(visit(f"{server.url}/play#{player.token}", phone=True))
    vex.throw(4)
    vex.sees("Lead -2", "Vex's dice")
    vex.front.get_by_role("button", name=re.compile("^-1")).click()
    vex.sees("Total 3", "Vex's dice")


def test_the_roller_asks_for_a_push_too(visit, server):
    me = Person(visit(f"{server.url}/roller", phone=True))
    me.choose("Game", "Year Zero")
    me.sees("Gear dice")
    expect(me.front.get_by_role("checkbox", name="Push")).to_have_count(0)
    me.sees("Choices are played best, for the highest chance of success.")
    me.tap("Real dice")
    me.faces(2, 3, 4, 5, 2, 1)
    me.sees("Stay or push it?", "Latest roll")
    expect(me.front.locator(".felt dt")).to_have_text(["Pool", "Skill", "Gear"])
    expect(me.front.locator(".felt dd")).to_have_text(["2 3 4", "2 5", "1"])


def test_a_card_can_be_typed_by_the_start_of_its_suit(visit, server, api):
    rules = """format = 1
        decks.deck = { faces = "1..13", suits = "hearts spades swords" }
        steps = [{ draw.hand = { from = "deck", count = 2 } }]
        tallies.total = "sum(hand)" """
    player = Party(api, None, rules=rules).seat(name="Vex")
    vex = Person(visit(f"{server.url}/play#{player.token}", phone=True))
    vex.throw()
    for asked, typed in (("1 of 2", "1H"), ("2 of 2", "12s"), ("2 of 2", "12sw")):
        vex.sees(f"for hand, {asked}.")
        expect(vex.front).to_contain_text(re.compile(r"Such as 1\S+ ?(for 1\+\w+)?\."))
        vex.front.get_by_label("Type the card").fill(typed)
        if typed == "12s":
            vex.sees("12s is not on a deck")
            vex.front.get_by_label("Type the card").fill("1h")
            vex.sees("There is no 1+hearts left in the deck.")
        else:
            vex.tap("Use this card")
    vex.sees("Total 13", "Vex's dice")


def test_a_real_draw_from_a_bag_fits_a_phone(visit, server, api):
    rules = """format = 1
        decks.bag = "-4 -3 -2+curse -1 0 2+bless skull tentacle"
        steps = [{ draw.token = "bag" }]
        outcomes = { doom = "token == 'tentacle'", safe = "true" }"""
    player = Party(api, None, rules=rules).seat(name="Vex")
    vex = Person(visit(f"{server.url}/play#{player.token}", phone=True))
    vex.throw()
    vex.sees("Draw one from the bag, for token.")
    for key in vex.front.locator(".key").all():
        expect(key).to_be_in_viewport(ratio=1)
    vex.faces("tentacle")
    vex.sees("Doom", "Vex's dice")


def test_a_deck_leaves_the_rollers_buttons_on_the_first_screen(visit, server, tmp_path):
    (tmp_path / "benny.toml").write_text("""format = 1
        decks.deck = { faces = "2..10 10+jack 11+ace", suits = "clubs diamonds hearts spades" }
        steps = [{ draw.mine = "deck", choose = ["hold", "fold"] }]
        aim.highest = "total"
        tallies.total = "hold * mine" """)
    me = Person(visit(f"{server.url}/roller", phone=True))
    expect(me.button("Real dice")).to_be_enabled()
    me.page.locator("input[type=file]").set_input_files(tmp_path / "benny.toml")
    expect(me.front.get_by_role("option", name="benny", exact=True)).to_have_count(1)
    me.tap("Real dice")
    me.fill("Type the card", "jack+h")
    me.tap("Use this card")
    me.sees("43 left", "Latest roll")
    expect(me.button("Fold")).to_be_in_viewport(ratio=1)
    expect(me.front.get_by_text("11+ace+spades")).to_be_hidden()
    me.front.get_by_text("Deck: what is left").click()
    me.sees("11+ace+spades", "Latest roll")
    me.tap("Hold")
    expect(me.front.locator(".tray .face text")).to_have_text([re.compile("^10♥"), "jack"])


def test_another_pick_for_an_inner_reroll_goes_on_with_real_dice(visit, server, api):
    rules = """format = 1
        steps = [{ throw.got = { rule = "try", tally = "total" } }]
        tallies.total = "got"
        [rules.try]
        groups.a = "3d6"
        rerolls.luck = { count = 2, optional = true }
        tallies.total = "sum(a)" """
    player = Party(api, None, rules=rules).seat(name="Vex")
    vex = Person(visit(f"{server.url}/play#{player.token}", phone=True))
    vex.throw(1, 2, 3)
    vex.tap("Another…")
    vex.fill("Option", "1 3")
    expect(vex.front.locator(".dock button")).to_have_text(["Real dice"])
    vex.tap("Real dice")
    vex.faces(6)
    vex.sees("re-rolling the 3")
    vex.faces(5)
    vex.sees("Total 13", "Vex's dice")
