"""Going through dice in order. The solver throws them only as they are reached."""

from fractions import Fraction
from itertools import product
from random import Random

import icepool
import pytest

from dicewright import DicewrightError, TooBigError
from dicewright.exact.procedures.in_order import InOrder
from dicewright.support.budget import budget
from tests.procedures.conftest import by_rolling, rule

VIEWS = ["{}"] * 3 + ["only({}, < 3)", "without({}, 2)", "unique({})", "matched({})"]
VIEWS += ["cancel({0}, unique({0}))", "{0} + only({0}, 1)", "best({}, 2)"]
VIEWS += ["worst(drop_worst({}, 1), 1)", "drop_best(worst({}, 2), 1)", "drop_best(unique({}), 1)"]
VIEWS += ["worst({0} + only({0}, 1), 3)", "only(best({}, 2), > 1)", "best({}, 0)"]
TOTALS = ["0"] * 3 + ["sum({})", "count({}, >= 2) % 2", "count({}, > k)", "highest({})"]
SOURCES = [
    ('throw = { a = "2d3", b = "d2" }', ""),
    ('throw = { a = "d2 + d3 + d4", b = "(k - 1)d2" }', ""),
    ('throw = { a = "(k) odd", b = "d3" }', ""),
    ('throw.b = "d3"\ndraw.a = { from = "deck", count = "k + 1" }', ""),
    ('set.n = "1"', 'groups = { a = "d2 + d3", b = "d3" }'),
    ('set.n = "1"', 'groups = { a = "2d3", b = { die = "d3", count = 0 } }'),
]
DECKS = ['"1 1 2 3 3"', '{ faces = "1 3", suits = "red blue" }', '"1 2 2+red skull"']


def generated(seed):
    random = Random(seed)
    source, groups = random.choice(SOURCES)
    each = [f'x = "{random.choice(VIEWS).format("a")}"']
    each += [f'y = "{random.choice(VIEWS).format(random.choice("bbba"))}"'] * random.randint(0, 1)
    ranges = ['face = "1..3"', 'face = "0..k"', 'face = "k..4"']
    each += [random.choice(ranges)] * random.randint(0, 1)
    read = " + ".join(f"{n} * sum({one[0]})" for n, one in enumerate(each, 1) if one[1] == " ")
    extra = random.choice(["", "", 'until = "n > 6"', 'when = "sum(x) != 2"', "times = 2"])
    return f"""
        dice.odd = {{ faces = "0 2 2+red skull", weights = [3, 1, 2, 1] }}
        decks.deck = {random.choice(DECKS)}
        {groups}
        state.n = 0
        tallies = {{ n = "n", whole = "{random.choice(TOTALS).format("a")}" }}
        [[steps]]
        throw.k = "d2"
        [[steps]]
        {source}
        [[steps]]
        each = {{ {", ".join(each)} }}
        order = "{random.choice(["lowest", "highest"])}"
        set.n = "2 * n + {read} + count(x, 'red')"
        {extra}
    """


@pytest.mark.parametrize("seed", range(120))
def test_the_solver_agrees_with_every_possible_roll(seed):
    game = rule(generated(seed))
    assert game.odds().joint("n", "whole") == by_rolling(game)


def test_the_generated_rules_often_leave_their_dice_unthrown(monkeypatch):
    taken, seeds = InOrder.taken, set()
    monkeypatch.setattr(InOrder, "taken", lambda *given: seeds.add(seed) or taken(*given))
    for seed in range(30):
        rule(generated(seed)).odds().joint("n", "whole")
    assert len(seeds) >= 15


def chances(die):
    return {value: Fraction(weight, die.denominator()) for value, weight in die.items() if weight}


def test_a_mixed_pool_through_a_filter_beside_a_count():
    game = rule("""
        state = { left = 5, bought = 0 }
        tallies.successes = "count(pool, >= 7) + bought"
        [[steps]]
        each = { face = "only(pool, < 7)" }
        when = "7 - face <= left"
        set = { bought = "bought + 1", left = "left - (7 - face)" }
    """)

    class Focus(icepool.MultisetEvaluator):
        def initial_state(self, order, *_):
            if order > 0:
                raise icepool.UnsupportedOrder
            return 0, 5

        def next_state(self, state, order, face, count):
            bought = count if face >= 7 else min(count, state[1] // (7 - face))
            return state[0] + bought, state[1] - bought * max(0, 7 - face)

    wanted = Focus()(icepool.Pool([icepool.d6, icepool.d8, icepool.d10] * 4)).marginals[0]
    assert game.odds("4d6+4d8+4d10").distribution("successes") == chances(wanted)


BLOCKING = """
    parameters = { attackers = 3, defenders = 2, sides = 3 }
    state = { spare = 0, hits = 0 }
    tallies.hits = "hits"
    [[steps]]
    throw = { attack = "(attackers)d(sides)", defence = "(defenders)d(sides)" }
    [[steps]]
    each = { face = "1..sides", blows = "attack", blocks = "defence" }
    order = "highest"
    set.hits = "hits + max(0, dice(blows) - dice(blocks) - spare)"
    set.spare = "max(0, spare + dice(blocks) - dice(blows))"
"""


def test_a_range_gives_each_name_the_dice_that_show_the_face():
    def hits(attack, defence):
        left = sorted(attack)
        for block in defence:
            if lower := [blow for blow in left if blow <= block]:
                left.remove(lower[-1])
        return len(left)

    throws = [hits(faces[:3], faces[3:]) for faces in product((1, 2, 3), repeat=5)]
    wanted = {n: Fraction(throws.count(n), len(throws)) for n in set(throws)}
    assert rule(BLOCKING).odds().distribution("hits") == wanted
    assert rule(BLOCKING).roll(faces=[3, 3, 1, 2, 2]).lines[1:] == [
        "face: 3; blows: 3 3; blocks: none; hits = 2",
        "face: 2; blows: none; blocks: 2 2; spare = 2",
        "face: 1; blows: 1; blocks: none; spare = 1",
    ]


def test_large_pools_are_gone_through_face_by_face():
    odds = rule(BLOCKING).odds(attackers=8, defenders=8, sides=10)
    wanted = icepool.d10.pool(8).versus_all(">", icepool.d10.pool(8)).size()
    assert odds.chance("hits == 8") == chances(wanted)[8]


def test_a_range_by_itself_counts_the_repeats():
    game = rule("""
        state.total = 0
        tallies.total = "total"
        [[steps]]
        each = { size = "2..4" }
        when = "size != 3"
        throw.roll = "d(size)"
        set.total = "10 * total + roll"
    """)
    assert game.roll(faces=[1, 4]).tallies == {"total": 14}
    assert game.odds().mean("total") == Fraction(35, 2)


@pytest.mark.parametrize(
    ("each", "message"), [('a = "1..2", b = "1..2"', "one range"), ('a = "6..1"', "backwards")]
)
def test_a_faulty_range_names_its_line(each, message):
    with pytest.raises(DicewrightError, match=message) as raised:
        rule(f'\ntallies.n = "n"\n[[steps]]\nset.n = "1"\neach = {{ {each} }}').odds()
    assert raised.value.line == 5


def test_the_first_die_of_a_very_large_pool_costs_little():
    game = rule("""
        tallies.top = "top"
        steps = [{ each = { face = "pool" }, times = 1, set.top = "face" }]
        state.top = 0
    """)
    with budget(1):
        assert game.odds("1000d6").chance("top < 6") == Fraction(5, 6) ** 1000


CANCELLING = """
    state.won = 0
    tallies.won = "won"
    [[steps]]
    throw = { a = "4d10", b = "4d10" }
    [[steps]]
    each = { mine = "cancel(a, b)", theirs = "cancel(b, a)" }
    set.won = "won + (mine > theirs)"
"""


def test_going_through_pools_that_cancel_agrees_with_pairing_them_in_one_throw():
    tally = 'tallies.won = "wins(cancel(a, b), cancel(b, a))"'
    paired = rule(f'\npool = false\ngroups = {{ a = "4d10", b = "4d10" }}\n{tally}')
    assert rule(CANCELLING).odds().distribution("won") == paired.odds().distribution("won")


@pytest.mark.parametrize("seconds", [0.002, 0.05])
def test_steps_that_run_out_name_the_dice_that_were_costly(seconds):
    game = rule("""
        tallies.x = "straight(early + late) * largest_set(early + late)"
        [[steps]]
        throw.early = "4d6"
        [[steps]]
        when = "sum(early) > 4"
        throw.late = "(sum(early) / 6)d6"
        [state]
        late = "none"
    """)
    with budget(seconds), pytest.raises(TooBigError, match=r"'early'|4 dice"):
        game.odds().distribution("x")


def test_a_throw_with_too_many_ways_to_follow_is_refused_early():
    game = rule(f'{CANCELLING}throw.luck = "d2"')
    with budget(9) as work, pytest.raises(TooBigError, match="511,225 ways"):
        game.odds().mean("won")
    assert work.spent < 3_000_000
