"""The throws that a procedure asks for again and again, answered without the one-throw planner.

A d6 that hits on 5 or 6 is 2 + x, and three of them are (2 + x)^3 = 8 + 12x + 6x^2 + x^3. A lone
d20 is just its twenty faces. Planning each such throw would take longer than working it out.
"""

from collections.abc import Mapping, Sequence
from itertools import compress
from math import gcd
from operator import add, mul

from dicewright.errors import LimitError
from dicewright.exact.dice import dice_of, identical, landing
from dicewright.exact.methods.pairing import Pairing
from dicewright.exact.methods.polynomials import Packed, python_product
from dicewright.exact.methods.problem import Problem
from dicewright.exact.weights import Columns, Weights, collapsed
from dicewright.language.arithmetic import evaluate_column
from dicewright.language.binding.setup import Kind, Setup
from dicewright.language.nodes import Dice, Node, Only, PairOff, Rank, Total, View, leaves
from dicewright.support.budget import spend

# Past these, the planner's methods are the quicker.
_MOST_BITS, _MOST_ROWS = 30_000, 1_000


def points(kind: Kind, node: Node, group: str, lone: bool = False) -> list[int] | None:
    """What each face adds to a value. None unless it reads just this group, die by die.

    A `lone` die is also its own highest and lowest.
    """
    if type(node) is not Total or kind.explodes:
        return None
    faces, found = landing(kind), None
    spend(5 + len(faces) * len(node.terms) / 4, "Listing the throws")
    for term in node.terms:
        view, some = term.of, term.scores(faces)
        while type(view) is not Dice:
            if type(view) is Only:
                some = list(map(mul, some, map(view.passes, faces)))
            elif not (lone and type(view) is Rank and view.skip == 0 and view.take != 0):
                return None
            view = view.of
        if view.group != group or view.stage != "final" or view.sides:
            return None
        found = list(map(add, found, some)) if found else some
    return found


def scores(kind: Kind, node: Node, group: str) -> dict[int, int] | None:
    """The weight of each of the `points`."""
    if (some := points(kind, node, group)) is None:
        return None
    ways: dict[int, int] = {}
    for score, weight in zip(some, landing(kind).values(), strict=True):
        ways[score] = ways.get(score, 0) + weight
    return ways


def power(ways: Mapping[int, int], dice: int) -> dict[int, int] | None:
    """The sum of so many dice that each have these weights. None if it is long."""
    low, common = min(ways), gcd(*ways.values())
    total = (sum(ways.values()) // common) ** dice
    ring, slots = Packed(total.bit_length()), (max(ways) - low) * dice + 1
    if slots * ring.width > _MOST_BITS:
        return None
    size = slots * ring.width / 8
    spend(8 + slots / 3 + python_product(size, size) / 2, "Listing the throws")
    die = ring.make({score - low: w // common for score, w in ways.items()} if dice else {})
    weights = ring.weights(die**dice, total)
    return dict(compress(enumerate(weights, low * dice), weights))


def small_throw(setup: Setup, nodes: Sequence[Node]) -> Weights | None:
    """Arithmetic on lone dice, and on one sum or count of each other group. Otherwise None."""
    if setup.rerolls or len({kind.group for kind, _ in setup.runs}) < len(setup.runs):
        return None
    if len(nodes) == 1 and type(nodes[0]) is PairOff:
        return _paired(setup, nodes[0])
    if len(nodes) == len(setup.runs) == 1:
        [(kind, dice)] = setup.runs
        if (die := scores(kind, nodes[0], kind.group)) and (sums := power(die, dice)):
            return Weights(dict(zip(zip(sums), sums.values(), strict=True)), sum(sums.values()))
    read = [leaf for node in nodes for leaf in leaves(node)]
    columns: dict[int, list[int]] = {}
    weights = [1]
    for kind, dice in setup.runs:
        scored = {id(leaf): points(kind, leaf, kind.group, dice == 1) for leaf in read}
        own = {key: some for key, some in scored.items() if some}
        if not own:
            continue
        ways = list(landing(kind).values())
        if dice > 1:
            [first, *others] = [leaf for leaf in read if id(leaf) in own]
            die = scores(kind, first, kind.group)
            if others.count(first) < len(others) or not (sums := die and power(die, dice)):
                return None
            own, ways = {key: list(sums) for key in own}, list(sums.values())
        if columns and len(weights) * len(ways) > _MOST_ROWS:
            return None
        if columns:
            own = {key: [value for value in some for _ in weights] for key, some in own.items()}
            own |= {key: some * len(ways) for key, some in columns.items()}
            ways = [one * other for one in ways for other in weights]
        columns, weights = own, ways
    spend(10 + len(weights) * len(read) / 2, "Listing the throws")
    try:
        values = (evaluate_column(n, lambda leaf: columns[id(leaf)], len(weights)) for n in nodes)
        found = [list(map(int, column)) for column in values]
    except (ArithmeticError, KeyError, LimitError):
        return None
    return collapsed(found, Columns([], weights, sum(weights)), True)


def _paired(setup: Setup, node: PairOff) -> Weights | None:
    kinds, sizes = [kind for kind, _ in setup.runs], [count for _, count in setup.runs]
    sides: list[View] = [Dice(kind.group) for kind in kinds if not kind.explodes]
    if node.ties or len(kinds) != 2 or sides not in ([node.of, node.by], [node.by, node.of]):
        return None
    ours, parts = sides.index(node.of), [identical(landing(kind)) for kind in kinds]
    problem = Problem([PairOff(dice_of(ours), dice_of(1 - ours))], parts, [sizes], (), None)
    table = Pairing(problem, ours, 1 - ours).count(sizes)
    return Weights({(wins,): w for wins, w in enumerate(table.weights) if w}, table.denominator)
