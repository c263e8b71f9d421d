"""What is legal but misleading gets a warning, at the line that ends with `# here`."""

import pytest

import dicewright
from dicewright.results.asked import doubts
from dicewright.ruleset import builtin_names
from tests.procedures.conftest import EXAMPLES, rule

COPY = """
    tallies.hits = "count(hit, >= 4)"
    [[steps]]
    throw.hit = "6d6"
    set.misses = "only(hit, < 4)"
    reroll = "misses" # here
"""
# What is said, the rule, and a change to it that says what was meant.
RED = """
    dice = { red = "- focus hit hit crit", green = "evade -", mixed = "1 2 3 claw" }
    groups = { attack = "3 red", defence = "2 green", hand = "2 mixed" }
"""
PICKED = """
    tallies.damage = "damage"
    [[steps]]
    throw.attack = "3d6"
    set.hits = "only(attack, >= 5)"
    [[steps]]
"""
DOUBTS = [
    *(
        (
            "In a throw, 'df' is a die",
            f"""
            {value}.df = 2
            tallies.total = "x + d6"
            steps = [{{ throw = {{ d6 = "d6 + 1", x = "{text}" }} }}] # here
            """,
            ("df", "defence"),
        )
        for value, text in [("state", "d6 + df"), ("state", "d6 - df"), ("parameters", "(df+1)d6")]
    ),
    (
        "In a throw, 'df' is a die",
        """
        parameters.df = 2
        dice.attack.roll = "d20 + df" # here
        groups.attacks = "2 attack"
        tallies.total = "sum"
        """,
        ("df", "defence"),
    ),
    (
        "'deck' has no 11+spades to take out. Write a card in full, as 11+ace+spades",
        """
        decks = { deck = { faces = "10 11+ace", suits = "clubs spades" }, hole = "11+spades" }
        tallies.left = "dice(deck)"
        steps = [{ set.deck = "cancel(deck, hole)" }] # here
        """,
        ('"11+spades', '"11+ace+spades'),
    ),
    (
        "Blanks match each other",
        """
        rules.slot = { dice.reel = "- a b", groups.g = "3 reel", tallies.n = "largest_set" } # here
        tallies.won = "won"
        steps = [{ throw.won = { rule = "slot", tally = "n" } }]
        """,
        ('"largest_set"', '"dice"'),
    ),
    (
        "move this to the top",
        '\ngroups.a = "d6"\n[tallies]\ntotal = "sum"\nwarnings = false # here',
        ("warnings = false", ""),
    ),
    ("write dice(hits)", PICKED + 'throw.damage = "(hits)d6" # here', ("(hits)d", "dice(hits)d")),
    ("write dice(hits)", PICKED + 'set.damage = "hits >= 2" # here', ("hits >=", "sum(hits) >=")),
    (
        "or else cancel_all(..., hits)",
        PICKED + 'set.damage = "dice(without(attack, hits))" # here',
        ("without", "cancel_all"),
    ),
    (
        "or else highest(attack)",
        PICKED + 'set.damage = "count(hits, > attack)" # here',
        ("> attack", "> sum(attack)"),
    ),
    (
        "This repeats only its own step",
        """
        state = { mine = 0, theirs = 0 }
        tallies.mine = "mine"
        [[steps]]
        throw.a = "d2"
        set.mine = "mine + a"
        [[steps]]
        throw.b = "d2"
        set.theirs = "theirs + b"
        until = "mine >= 4 or theirs >= 4" # here
        """,
        ("until", "[repeat]\nuntil"),
    ),
    (
        "This repeats only its own step",
        """
        state.sides = 8
        tallies.sides = "sides"
        [[steps]]
        throw.roll = "d(sides)"
        [[steps]]
        when = "roll <= 2"
        set.sides = "sides - 2"
        until = "sides < 4" # here
        """,
        ("until", "[repeat]\nuntil"),
    ),
    (
        "Each repeat replaces 'extra'",
        """
        state = { extra = 0, total = 0 }
        tallies.all = "total + extra"
        [[steps]]
        throw.hand = "2d6"
        [[steps]]
        each = { face = "hand" } # here
        throw.extra = "d(face)"
        """,
        ('"d(face)"', '"d(face)"\nset.total = "total + extra"'),
    ),
    (
        "In a round that skips its choice, 'fire' keeps its last answer",
        """
        state = { ammo = 1, damage = 0 }
        repeat.times = 3
        aim.highest = "damage"
        tallies.damage = "damage"
        [[steps]]
        when = "ammo > 0"
        choose = ["fire", "hold"]
        [[steps]]
        when = "fire" # here
        set = { damage = "damage + 1", ammo = "ammo - 1" }
        """,
        ('"fire" #', '"ammo > 0 and fire" #'),
    ),
    (
        "'high' and 'low' can be the very same dice",
        """
        aim.highest = "both"
        tallies.both = "high + low"
        [[steps]]
        throw.hand = "3d6"
        choose.high = { from = "hand", count = 1 }
        choose.low = { from = "hand", count = 1 } # here
        """,
        ('low = { from = "hand"', 'low = { from = "cancel(hand, high)"'),
    ),
    (
        "'face' is a copy, so this changes no die",
        """
        tallies.total = "sum(hand)"
        [[steps]]
        throw.hand = "3d6"
        [[steps]]
        each = { face = "hand" }
        set.face = "face + 1" # here
        """,
        ('"sum(hand)"', '"face"'),
    ),
    (
        "1+blue and 1+red are different faces",
        """
        decks.bag = "1+red 2+red 1+blue 2+blue"
        steps = [{ draw.hand = { from = "bag", count = 2 } }]
        tallies.twins = "pairs(hand)" # here
        """,
        ('"1+red 2+red 1+blue 2+blue"', '{ faces = "1 2", suits = "red blue" }'),
    ),
    (
        "Blanks match each other",
        RED + 'tallies.level = "largest_set(attack)" # here',
        ("(attack)", "(without(attack, '-'))"),
    ),
    (
        "For the blank alone, write '-'",
        RED + 'tallies.misses = "count(attack, 0)" # here',
        (", 0)", ", '-')"),
    ),
    (
        "this takes in skull",
        """
        decks.bag = "0 1 skull"
        steps = [{ draw.token = "bag" }]
        tallies.nothing = "token == 0" # here
        """,
        ("== 0", "== '0'"),
    ),
    (
        "'compound' sees each face with the modifier added",
        """
        groups.wild = { die = "d6", modifier = 2, compound = 6 } # here
        tallies.total = "sum"
        """,
        ("compound = 6", 'compound = "top"'),
    ),
    (
        "'reroll_once' sees each face with the modifier added",
        """
        tallies.total = "hit"
        [[steps]]
        throw.hit = { die = "d6", modifier = 1, reroll_once = "1..2" } # here
        """,
        ("1..2", "1 + 1 .. 2 + 1"),
    ),
    (
        "so bolt equals claw",
        """
        dice.monster = "1 2 3 claw bolt"
        outcomes.same = "a == b" # here
        outcomes.other = "true"
        [[steps]]
        throw = { a = "monster", b = "monster" }
        """,
        ("a == b", "largest_set(a + b) == 2"),
    ),
    (
        "and so do jack, king and queen",
        """
        decks.deck = "1..10 jack queen king"
        tallies.points = "sum(hand)" # here
        [[steps]]
        draw.hand = { from = "deck", count = 2 }
        """,
        ("sum(hand)", "sum(hand) + 10 * count(hand, 'jack', 'queen', 'king')"),
    ),
    (
        'write reroll = "only(hand, ...)"',
        """
        tallies.total = "sum(hand)"
        [[steps]]
        throw.hand = "3d6"
        [[steps]]
        each.face = "hand"
        when = "face == 1"
        reroll = "face" # here
        """,
        ('reroll = "face"', 'reroll = "worst(only(hand, 1), 1)"'),
    ),
    (
        "[rerolls] are only for the dice thrown before the first step",
        """
        groups.first_try = "d6"
        rerolls.low.faces = "1..3"
        tallies.total = "sum(hand)"
        [[steps]]
        throw.hand = "d6" # here
        """,
        ("sum(hand)", "sum(hand + first_try)"),
    ),
    (
        "from the lowest these are crit, focus and hit",
        RED
        + """rerolls.aim = { dice = "attack", count = 1 } # here
        tallies.hits = "count(attack, 'hit', 'crit')"
        """,
        ('dice = "attack"', "dice = \"without(attack, 'hit', 'crit')\""),
    ),
    (
        "from the lowest these are hit and miss",
        """
        dice.red = "hit miss"
        tallies.hits = "count(attack, 'hit')"
        [[steps]]
        throw.attack = "2 red"
        reroll = "worst(attack, 1)" # here
        """,
        ("hit miss", "1+hit miss"),
    ),
    (
        "these never do",
        RED + """tallies.hits = "dice(cancel(attack, only(defence, 'evade')))" # here""",
        ("evade", "hit"),
    ),
    ("have only words", RED + 'outcomes.win = "sum(attack) > 1" # here', ("(attack)", "(hand)")),
    ("write 1..2", RED + 'tallies.low = "count(hand, <= 2)" # here', ("<= 2", "1..2")),
    ("write 2..3", RED + 'tallies.mid = "count(hand, >= 2, <= 3)" # here', (">= 2, <= 3", "2..3")),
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
    assert not doubts(rule(text.replace(*mended)).setup())


def test_every_way_of_asking_shows_the_warning(cli, tmp_path):
    (path := tmp_path / "copy.toml").write_text(f"format = 1\n{COPY}")
    for command in (["odds"], ["roll"], ["rules", "check"]):
        [warning] = cli(*command, path, "--json").json["warnings"]
        assert warning.startswith("Line 7: 'misses' is a copy")
    table = ["table", "new", tmp_path / "new.table", "--game"]
    for command in (["odds"], ["odds", "--csv"], ["roll"], table):
        ran = cli(*command, path)
        assert ran.err == f"Warning: {warning}\n" and "Warning" not in ran.out
    assert warning in cli("rules", "check", path).out


@pytest.mark.parametrize(
    "name",
    [*builtin_names(), *(path for path in EXAMPLES.glob("*.toml") if "claims" not in path.name)],
    ids=lambda name: getattr(name, "stem", name),
)
def test_no_rule_that_is_shipped_is_in_doubt(name):
    for game in (dicewright.load(name), dicewright.load(name).in_play()):
        assert not doubts(game.setup(game.pool_spec.usual[-1] if game.pool_spec else None))


def test_a_d66_in_a_step_is_doubted_as_it_is_in_notation():
    [warning] = doubts(rule('\ntallies.r = "r"\n[[steps]]\nthrow.r = "d66"').setup())
    assert "write d6*10+d6" in warning


@pytest.mark.parametrize(
    "steps",
    [
        'state.x = 0\n[[steps]]\nthrow.a = "d6"\n[[steps]]\nwhen = "a > 3"\nthrow.x = "2d6"',
        '[[steps]]\nthrow.x = "4d6"\n[[steps]]\ntimes = 3\nthrow.x = "count(x, >= 4)d6"',
        'decks.d = "1..9"\n[[steps]]\ntimes = 3\ndraw.x = "d"\n[[steps]]\ndraw.x = "d"',
        'state.x = 0\n[[steps]]\neach = { f = "1..3" }\nthrow.x = "x + d(f)"',
        'state.x = 0\n[[steps]]\nthrow.a = "d6"\n[[steps]]\nset.x = "x + a"\nuntil = "x >= 9"',
        'decks.t = "1..9"\n[[steps]]\nthrow.a = "2d6"\nset.x = "count(t, a)"',
        '[[steps]]\nthrow.a = "3d6"\nset.x = "only(best(a, 1), >= 3)"',
        'parameters.n = 1\n[[steps]]\ntimes = "n"\nthrow.x = "d6"',
        'groups.g = "d6"\n[[steps]]\nthrow.shown = "d6"\nset.x = "sum(g)"',
    ],
)
def test_steps_that_only_look_like_a_slip_get_no_warning(steps):
    assert not doubts(rule(f'\ntallies.any = "x >= 1"\n{steps}').setup())


@pytest.mark.parametrize(
    ("faces", "tally"),
    [
        ("- S SS", "count(best(2), 'S')"),
        ("1 2 3 skull", "count(<= 2, 'skull')"),
        ("1 2 3 skull", "count(only(pool, <= 2), >= 1)"),
        ("hit crit miss", "count(best(only('hit', 'crit'), 2), 'hit', 'crit') + count('crit')"),
    ],
)
def test_words_that_are_read_as_they_were_meant_get_no_warning(faces, tally):
    assert not doubts(rule(f'\ndie = "x"\ndice.x = "{faces}"\ntallies.t = "{tally}"').setup(3))


def test_a_warning_about_an_inherited_line_names_its_file(tmp_path):
    (tmp_path / "base.toml").write_text(
        'format = 1\ndie = "d6"\ntallies.t = "sum"\n'
        'effects.e = { value = "count(>= 3, <= 5)", text = "{n}" }'
    )
    (tmp_path / "house.toml").write_text('format = 1\nextends = "base.toml"')
    [warning] = doubts(dicewright.load(tmp_path / "house.toml").setup(2))
    assert warning.startswith("base.toml, line 4: A comma")


@pytest.mark.parametrize(
    ("lines", "pool", "warns"),
    [
        ("pool.compound = 6", "d6+2", True),
        ("pool.compound = 6", "d6", False),
        ('groups.a = { die = "d6", modifier = 0, compound = 6 }', None, False),
        ('groups.a = { die = "d6", modifier = 2, compound = 8, reroll = 3 }', None, False),
        ('[[steps]]\nthrow.a = { die = "d6", modifier = 2, compound = 8 }', None, False),
        ('[[steps]]\nthrow.a = { die = "d6", modifier = "1 + 1", compound = 6 }', None, True),
    ],
)
def test_a_trigger_is_doubted_only_where_a_modifier_has_moved_its_face(lines, pool, warns):
    game = rule(f'\ntallies.total = "sum({"pool" if pool else "a"})"\n{lines}')
    assert any("modifier added" in doubt for doubt in doubts(game.setup(pool))) == warns


@pytest.mark.parametrize(
    ("top", "later"),
    [
        ('repeat.until = "stop or bust"', 'when = "stop"'),
        ('repeat.until = "bust"\nstate.go = false', 'when = "go"'),
        ("", 'when = "go"'),
    ],
)
def test_an_option_that_cannot_be_left_over_by_mistake_gets_no_warning(top, later):
    game = rule(f"""
        {top}
        aim = "won"
        outcomes = {{ won = "not bust", lost = "true" }}
        [[steps]]
        throw.roll = "d6"
        set.bust = "roll == 1"
        [[steps]]
        when = "not bust"
        choose = ["stop", "go"]
        [[steps]]
        {later}
        set.bust = "roll == 2"
    """)
    assert not doubts(game.setup())


def test_a_file_can_keep_its_warnings_for_rules_check(cli, tmp_path):
    (path := tmp_path / "quiet.toml").write_text(f"format = 1\nwarnings = false\n{COPY}")
    assert not cli("roll", path).err and "warnings" not in cli("odds", path, "--json").json
    assert "'misses' is a copy" in cli("rules", "check", path).out


def test_a_blank_is_chosen_as_the_file_writes_it():
    odds = rule(RED + "tallies.blanks = \"count(attack, '-')\"").odds()
    assert 5 * odds.mean("blanks") == 3
