"""A fault in a procedure is named, at its line. In each rule here, that line ends with `# here`."""

from fractions import Fraction

import pytest

import dicewright
from dicewright.errors import DicewrightError, LimitError, TooBigError
from dicewright.language.procedures import running
from dicewright.support import budget
from dicewright.web.problems import explain
from tests.procedures.conftest import EXAMPLES, example, rule

END = '\n[tallies]\nresult = "1"'
WORDS = '[dice]\nred = "hit crit POW"\n[[steps]]\nthrow.a = "2 red"\n'
LAST = """dice.coin = "heads tails"\nstate.last = "'unthrown'"\n[[steps]]\nthrow.flip = "coin"\n"""
BAG = '[decks]\nbag = "1 2 red"\n[[steps]]\ndraw.card = "bag"\n'
CALM = '[state]\nmood = "\'calm\'"\nn = 0\n[[steps]]\nthrow.a = "d6"\n'
FAULTS = [
    ("gives just a total", '[state]\na = "none" # here\n[[steps]]\nthrow.a = "4d6kh3"'),
    ("worst(..., 1)", '[[steps]]\nthrow.a = "3d6"\nreroll = "lowest(a)" # here'),
    ('write "top"', '[groups]\na = { die = "d6", explode = "highest" } # here'),
    ("cancel(hand, kept)", '[groups]\na = "d6"\nb = "d6"\n[terms]\nc = "highest(a - b)" # here'),
    ("cancel_all(", '[groups]\na = "d6"\nb = "d6"\n[terms]\nc = "dice(without(a, b))" # here'),
    ("a deck of its own", BAG + "set.bag = \"bag + 'red'\" # here"),
    ("a deck of its own", BAG + 'set.bag = "cancel(bag, 1)" # here'),
    ("keep dice in 'last'", BAG + 'set.last = "card"\nset.n = "pairs(card + last)" # here'),
    ("no powers", BAG + 'set.n = "2 ** card" # here'),
    (
        "copies = [24, 36, 1]",
        '[decks]\nbag = "red x24 blue x36 bomb" # here\n[[steps]]\ndraw.card = "bag"',
    ),
    ("(hits + 1) d6x", '[dice]\nd6x = "0 0 9"\n[[steps]]\nthrow.a = "2 + 1 d6x" # here'),
    ("use brackets: (hits + 1) red", WORDS + 'throw.b = "bonus + 2 red" # here'),
    ("dice(without(", WORDS + "set.b = \"count(a, != 'hit')\" # here"),
    ("count(roll, 'hit', 'crit')", WORDS + "set.b = \"count(a, 'hit' or 'crit')\" # here"),
    ("by itself: 'hit', 'crit'", WORDS + "set.b = \"count(a, 'hit+crit')\" # here"),
    ("spell the face 'Pow'", WORDS + "set.b = \"count(a, 'POW')\" # here"),
    ("roll == 6 or roll == 8", '[[steps]]\nthrow.a = "2d6"\nuntil = "a == 6 or 8" # here'),
    ('die = "d3", count = ..., modifier = 1', '[[steps]]\nthrow.a = "3 (d3+1)" # here'),
    (
        '{ faces = "land spell", copies = [24, 36] }',
        '[decks]\ndeck = "24 land 36 spell" # here\n[[steps]]\ndraw.card = "deck"',
    ),
    (
        "count(card, 'I') == 1",
        '[decks]\ndeck = "I II"\n[[steps]]\ndraw.card = "deck"\nuntil = "card == \'I\'" # here',
    ),
    (
        "Did you mean 'skull'?",
        '[decks]\nbag = "1 skull"\n[[steps]]\ndraw.a = "bag"\nuntil = "a == \'skulls\'" # here',
    ),
    ("write cancel(", '[[steps]]\nthrow = { a = "3d6", b = "d6" }\nreroll = "a - b" # here'),
    ("write cancel(", '[decks]\ntiles = "1..9"\n[[steps]]\nset.tiles = "tiles - 3" # here'),
    ("throw in an earlier one", '[[steps]]\nthrow.a = "4d6"\neach.die = "a" # here'),
    ("Say which dice", '[[steps]]\nthrow.a = "4d6"\nthrow.b = "count(>= 3)d6" # here'),
    (
        "write full(a)",
        '[[steps]]\nthrow.a = { rule = "blades", pool = 3 }\nuntil = "a.full" # here',
    ),
    ("The condition comes first", '[[steps]]\nthrow.a = "d6"\nset.b = "1 if a > 3" # here'),
    (
        "'b' is read before it is set",
        '[[steps]]\nset = { a = "b" } # here\n[[steps]]\nset = { b = 1 }',
    ),
    (
        "'b' can be read before it is set",
        '[[steps]]\nthrow = { a = "d1" }\n[[steps]]\nwhen = "a > 1"\nset = { b = 1 }\n'
        '[[steps]]\nwhen = "b > 0" # here\nset = { c = 1 }',
    ),
    (
        "draws 3 cards, and 'bag' has only 2",
        '[decks]\nbag = "1 2"\n[[steps]]\n'
        'draw = { hand = { from = "bag", count = 3 } } # here\nuntil = "hand > 0"',
    ),
    (
        "cannot be -1",
        '[[steps]]\nthrow = { a = "d1" }\n[[steps]]\nthrow = { b = "(a - 2)d6" } # here\n'
        'until = "b > 0"',
    ),
    (
        "cannot be -2",
        '[[steps]]\nthrow.a = { rule = "risk", pool = "0 - 2" } # here\nuntil = "wins(a) > 0"',
    ),
    (
        "done -1 times",
        '[[steps]]\nset = { a = 1 }\n[[steps]]\nset = { b = 1 }\ntimes = "-a" # here',
    ),
    ("cannot roll by itself", '[[steps]]\nthrow = { a = { rule = "custom" } } # here'),
    ("has no options", 'aim = "1"\n[[steps]]\nchoose = [] # here'),
    ("no options", 'aim = "bet"\n[[steps]]\nchoose = { bet = "1..0" } # here\nuntil = "bet > 0"'),
    (
        "no options",
        'aim = "k"\n[[steps]]\nthrow = { h = "d1" }\n'
        'choose.k = { from = "h", when = "k > 1" } # here',
    ),
    ("something to play for", '[[steps]]\nchoose = ["a", "b"] # here'),
    (
        "Did you mean 'theirs'",
        '[state]\ntheirs = 1\n[[steps]]\nset = { thiers = "theirs - 1" } # here',
    ),
    (
        "Did you mean 'until'",
        '[[steps]]\nset = { a = 1 }\n[[steps]]\nset = { b = 1 }\nuntill = "true" # here',
    ),
    (
        "write 'while'",
        '[state]\na = 2\n[[steps]]\ntimes = 3\nwhen = "a > 0" # here\nset = { a = "a - 1" }',
    ),
    ("is a number here", '[[steps]]\nthrow = { a = "4d6kh3" }\nset = { b = "count(a, 6)" } # here'),
    ("Say which dice", '[[steps]]\nthrow = { a = "4d6" }\nset = { b = "count(6)" } # here'),
    (
        "Did you mean 'ticks'",
        '[[steps]]\nthrow.a = { rule = "peoples-die", pool = 2 }\nset.b = "tick(a)" # here',
    ),
    (
        "Say what to read",
        '[[steps]]\nthrow.a = { rule = "risk", pool = 2 }\nset.b = "a + 1" # here',
    ),
    ("also in [parameters]", '[parameters]\nhp = 3\n[[steps]]\nset = { hp = "hp - 1" } # here'),
    (
        "cannot see this step's 'a'",
        '[state]\na = 0\n[[steps]]\nthrow.a = "d6"\nwhen = "a > 3" # here\nset.b = 1',
    ),
    ("To draw several", '[decks]\nbag = "1 2"\n[[steps]]\ndraw.a = "2 from bag" # here'),
    ("the only option", 'aim = "use"\n[[steps]]\nchoose.use = "true" # here'),
    ("in a step's 'throw'", '[[steps]]\nset.a = "2d6" # here'),
    ("(if crit then 4 else 2)d6", '[[steps]]\nthrow.a = "if true then 4d6 else 2d6" # here'),
    ("holds a word, and this would give it a number", CALM + 'set.mood = "a" # here'),
    ("holds a number, and this would give it a word", CALM + "set.n = \"'calm'\" # here"),
    ("Did you mean 'calm'?", CALM + "until = \"mood == 'clam'\" # here"),
    ("as in == 'calm'", CALM + 'set.n = "mood + 1" # here'),
    ("with == or != only", CALM + "until = \"mood > 'calm'\" # here"),
    ("quotes of its own: \"'angry'\"", CALM + 'set.mood = "angry" # here'),
    ("quotes of its own: \"'calm'\"", CALM + 'until = "mood == calm" # here'),
    ("round the whole 'not", '[[steps]]\nset.a = "1 + not true" # here'),
    ("under [decks]", '[state]\ntiles = "1 2 3" # here\n[[steps]]\nset.a = 1'),
    (
        'faces = "land spell", copies = [2, 3]',
        "[decks]\nd = { land = 2, spell = 3 } # here\n[[steps]]\nset.a = 1",
    ),
    (
        "count(a, 'skull') > 0",
        '[decks]\nbag = "1 skull"\n[[steps]]\ndraw.a = "bag"\nset.b = "a > \'skull\'" # here',
    ),
    (
        "write that as a rule",
        '[dice]\nx = [1, 2]\ntop = { roll = "2 x kh1" } # here\n[groups]\nown = "top"',
    ),
    ("by themselves", '[dice]\nx = [1, 2]\n[[steps]]\nthrow.a = "2 x kh1" # here'),
    (
        "needs its own",
        '[dice]\nx = [1, 2]\n[[rules.inner.steps]]\nthrow.a = "2 x" # here\n'
        '[[steps]]\nthrow.b = { rule = "inner" }',
    ),
    ("has no dice in it", '[[steps]]\nthrow = { a = "seven" } # here'),
    ("(hits)d6 or d(sides)", '[state]\nusage = 12\n[[steps]]\nthrow.a = "usage" # here'),
    ("A deck takes 'draw'", BAG + 'throw.a = "bag" # here'),
    ("Did you mean 'boost'", '[dice]\nboost = "0 1"\n[[steps]]\nthrow.a = "bost" # here'),
    ("No face has the symbol 'unthrown'", LAST + 'set.same = "flip == last" # here'),
    ('start with last = "none"', LAST + 'set.last = "flip" # here'),
    ("Unknown name 'bonsu'", '[[steps]]\nthrow = { a = "d20 + bonsu" } # here'),
    ("holds true or false", '[state]\na = false\n[[steps]]\nset = { a = "2" } # here'),
    ("2 faces, and 1 weights", "[dice]\nodd = { faces = [1, 2], weights = [1] } # here"),
    (
        "has no last face",
        '[dice]\nace = { roll = "d6!" }\n[[steps]]\nthrow.a = { die = "ace", explode = 9 } # here',
    ),
    ("rule with [[steps]]", "[state] # here\na = 1"),
    (
        "Unknown name 'z'",
        "[[steps]]\n[[steps.steps]]\nset.a = 1\n[[steps]]\n[[steps.steps]]\nset.b = 1\n"
        '[[steps.steps]]\nset.c = "z" # here',
    ),
    (
        "Unknown name 'z'",
        '[rules.inner]\npool = false\n[rules.inner.tallies]\nx = "z" # here\n[[steps]]\n'
        'throw.a = { rule = "inner" }\nuntil = "x(a) > 0"',
    ),
    (
        "does not allow",
        'aim = "k"\n[[steps]]\nthrow = { h = "2d1" }\n'
        'choose.k = { from = "h", count = 1 }\nuntil = "k > 0"\n[policies.all]\nk = "h" # here',
    ),
]


@pytest.mark.parametrize("how", ["odds", "roll"])
@pytest.mark.parametrize(("message", "text"), FAULTS, ids=[message for message, _ in FAULTS])
def test_a_fault_names_its_line(message, text, how):
    with pytest.raises(DicewrightError) as caught:
        game = rule(f"\n{text}{END}")
        found = getattr(game, how)(parameters={"policy": "all"} if game.parameters else {})
        found.to_json()
    assert message in caught.value.message
    assert caught.value.line == text[: text.index("# here")].count("\n") + 2


@pytest.mark.parametrize("ask", [lambda odds: odds.mean("x"), lambda odds: odds.chance("x > 2")])
@pytest.mark.parametrize(
    ("message", "step"),
    [
        ("cannot be -1", 'throw.more = "(rare - 2)d6"'),
        ("cannot be -1", 'throw.more = "(rare - 2)d6 + 1"'),
        ("draws 4 cards", 'draw.hand = { from = "bag", count = "max(1, 5 - rare)" }'),
        ("no options", 'choose = { stay = "rare > 1", go = "rare > 50" }'),
    ],
)
def test_odds_find_a_rare_fault_in_a_step_that_they_do_not_read(message, step, ask):
    aim = 'aim = "x"' * ("choose" in step)
    game = rule(f"""
        {aim}
        decks.bag = "1 2 3"
        tallies.x = "last"
        [[steps]]
        throw.rare = "d100"
        [[steps]]
        {step}
        [[steps]]
        throw.last = "d6" """)
    with pytest.raises(DicewrightError, match=message) as caught:
        ask(game.odds())
    assert caught.value.line == 8


@pytest.mark.parametrize("choice", ["", 'choose = ["stay", "go"]'])
@pytest.mark.parametrize("until", ["", 'until = "lead == 3"'])
@pytest.mark.parametrize(
    "unread",
    [
        '"(n)d2"',
        '"2d6 + n"',
        '"(n)d6! + 1"',
        '{ die = "d6", count = "n", explode = 6 }',
        '{ rule = "peoples-die", pool = 2, dv = "n" }',
        '{ rule = "blades", pool = "n", tally = "result" }',
    ],
)
def test_a_sound_step_that_is_not_read_changes_nothing(unread, until, choice):
    game = rule(f"""
        {'aim = "x"' * bool(choice)}
        state.n = 0
        tallies.x = "last"
        [[steps]]
        throw.lead = "d3"
        set.n = "n + 1"
        throw.unread = {unread}
        {until}
        [[steps]]
        {choice}
        throw.last = "d6" """)
    assert game.odds().distribution("x") == dict.fromkeys(range(1, 7), Fraction(1, 6))


def test_files_that_roll_by_each_other(tmp_path):
    for name, other in ("ab", "ba"):
        text = f'format = 1\n[[steps]]\nthrow.x = {{ rule = "{other}.toml" }}{END}'
        (tmp_path / f"{name}.toml").write_text(text)
    with pytest.raises(DicewrightError, match=r"line 3: .* a\.toml -> b\.toml -> a\.toml"):
        dicewright.load(tmp_path / "a.toml")


@pytest.mark.parametrize(
    "use",
    [
        '[[steps]]\nthrow.x = { rule = "%s" }',
        '[dice]\nx = { rule = "%s", tally = "result" }',
        '[rules.inner]\nextends = "%s"\n[[steps]]\nthrow.x = { rule = "inner" }',
        '[[in_play.steps]]\nthrow.x = { rule = "%s" }',
    ],
)
def test_rule_text_never_reads_a_path(use, tmp_path, monkeypatch):
    (tmp_path / "mine.toml").write_text(f"format = 1\npool = false{END}")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DicewrightError, match="only a built-in"):
        rule(f"\n{use % 'mine.toml'}{END}").in_play()


def test_too_many_states_are_refused_with_their_cause(cli):
    with pytest.raises(
        TooBigError, match=r"some [\d,]{9,} states, in which 'mine' takes 3,000 values"
    ):
        example("duel").odds(hp=3000, foe_hp=3000).chance("win")
    assert example("duel").sample(20, seed=1, hp=3000, foe_hp=3000).chance("win").estimate == 1


def test_a_roll_that_does_not_end_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(running, "MAX_REPEATS", 50)
    game = rule(f'\n[[steps]]\nthrow = {{ a = "d6" }}\nuntil = "a > 6"{END}')
    assert game.odds().never_ends == 1
    assert "100.0%" in str(game.odds())
    with pytest.raises(LimitError, match=r"line 4: .*limit of 50 repeats"):
        game.roll()


@pytest.mark.parametrize(
    "grows", ['{ a = "a + a + 1" }', '{ a = "a * a + 2" }', '{ kept = "kept + kept + x" }']
)
def test_a_value_cannot_grow_without_limit(grows):
    game = rule(f"""
        state = {{ a = 1, kept = "none" }}
        tallies = {{ size_of = "a + dice(kept)" }}
        [[steps]]
        times = 1000
        throw = {{ x = "d1" }}
        set = {grows}
    """)
    for ask in (game.roll, game.odds().to_json):
        with pytest.raises(LimitError):
            ask()


def test_an_aim_with_no_best_is_refused():
    game = rule("""
        aim = "gold"
        state = { gold = 0 }
        tallies = { gold = "gold" }
        [[steps]]
        choose = ["dig", "stop"]
        set = { gold = "gold + dig" }
        until = "stop"
    """)
    with pytest.raises(DicewrightError, match="gains without limit"):
        game.odds().mean("gold")


def test_a_start_that_copies_another_is_refused_as_early_and_with_its_size():
    game = rule("""
        state = { hp = 5000, foe = "hp" }
        outcomes = { win = "hp > 0", loss = "true" }
        [[steps]]
        throw = { a = "d6", b = "d6" }
        set = { hp = "hp - a", foe = "foe - b" }
        until = "hp <= 0 or foe <= 0"
    """)
    with pytest.raises(dicewright.DicewrightError, match="'foe' takes 5,000 values"):
        game.odds().chance("win")


def test_a_sample_is_offered_unless_it_is_best_play_that_is_too_big(cli, monkeypatch):
    monkeypatch.setattr(budget, "SECONDS", 0.01)
    assert "--sample" in cli("odds", EXAMPLES / "duel.toml", "--hp", 90, "--foe-hp", 90).err
    refusal = cli("odds", EXAMPLES / "threes.toml", 40).err
    assert refusal.count("write a fixed policy") == 1 and "--sample" not in refusal
    with budget.budget(), pytest.raises(TooBigError) as refused:
        example("threes").odds(40).mean("total")
    assert explain(refused.value).details["can_be_sampled"] is False
