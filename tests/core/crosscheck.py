"""The engine against brute force, over generated rules. `make test` runs a few; to run more:

    python -m tests.core.crosscheck 0 20000          # the seeds from 0 up to 20,000
    python -m tests.core.crosscheck 0 200 --large    # pools of up to 50,000 sorted throws

A rule is wrong if a figure is outside what brute force allows, on either side.
"""

import sys
import traceback
from collections import Counter
from contextlib import contextmanager, nullcontext
from fractions import Fraction
from math import comb, inf, prod
from unittest.mock import patch

import dicewright
from dicewright.exact.bounds.intervals import ends
from dicewright.exact.methods import rerolls
from dicewright.exact.methods.enumeration import Enumeration
from dicewright.exact.solver import Solver
from dicewright.support.budget import budget
from tests.core.brute_force import BruteForce, TooManyThrowsError
from tests.core.generated import Rules, constant, infix

# For a question that is kept from enumeration, or explodes: it may be far too big.
SECONDS = 0.5
MOST_THROWS = 50_000
LARGE = ["2d100", "2d200", "3d40", "3d30", "4d20", "5d12", "7d10", "9d8", "12d6", "19d6", "40d4"]
LARGE += ["2d12+2d10", "3d8+3d6", "d20+d12+d10+d8", "4d6+4d4", "100d3"]


def generated(seed):
    """A quarter each: plain, with re-rolls, exploding, and exploding with re-rolls."""
    return Rules(seed, steps=seed % 2 == 1, exploding=seed % 4 >= 2)


def only_algebra():
    """Small rules would otherwise nearly all go to enumeration."""
    return patch.object(Enumeration, "least_cost", lambda *_: inf)


@contextmanager
def only_enumeration():
    with (
        patch("dicewright.exact.plan.linked._PLANNING", inf),
        patch("dicewright.exact.plan.one_throw._TRIFLING", 0),
    ):
        yield


def check_table(setup, truth, expressions, depth=1):
    """The engine's joint table at this depth of explosions, which must allow for every throw."""
    nodes, depths = [setup.expression(text) for text in expressions], iter(range(depth, 0, -1))
    table = Solver([setup]).weights(0, nodes, lambda _: next(depths) == 1)
    rows = {row: Fraction(weight, table.denominator) for row, weight in table.rows.items()}
    seen = truth.joint(*expressions)
    assert sum(rows.values()) == 1
    if not truth.unfinished and table.whole:
        assert rows == seen
        return
    loose = {row: p for row, p in rows.items() if not all(isinstance(v, int) for v in row)}
    for values in seen.keys() | (rows.keys() - loose.keys()):
        sure, found = rows.get(values, 0), seen.get(values, 0)
        maybe = sum(p for row, p in loose.items() if all(map(_allows, row, values)))
        assert found <= sure + maybe, f"{values} is too rare"
        assert sure <= found + truth.unfinished, f"{values} is too common"


def _allows(bounds, value):
    low, high = ends(bounds)
    return low <= value <= high


def check(seed, rules=None):
    rules = rules or generated(seed)
    truth, (a, b) = BruteForce(rules), rules.tallies.values()
    setup = dicewright.loads(rules.text).setup(rules.pool)
    questions = [a, b], [rules.condition(1)], [infix(a, ">=", constant(rules.pick([2, 4, 7])))]
    result = "right"
    for number, expressions in enumerate(questions):
        # One question goes its own way, so that enumeration and the choice are tested too.
        own_way = number == seed // 4 % 3
        must_answer = own_way and not truth.unfinished
        try:
            with (
                budget(None if must_answer else SECONDS),
                nullcontext() if own_way else only_algebra(),
            ):
                check_table(setup, truth, expressions, depth=1 + (seed % 5 == 0))
        except dicewright.TooBigError:
            if must_answer:
                raise
            result = "right, but with a question cut short"
    return result


def check_large(seed):
    """Any question of at most 50,000 sorted throws is answered, and as enumeration answers it.

    Every other rule has re-rolls, and the throws that those lead to count too.
    """
    rules = Rules(seed, steps=seed % 2 == 1, pools=LARGE)
    sides = [(sort.count, len(set(sort.faces))) for sort in rules.sorts]
    if prod(comb(count + faces - 1, count) for count, faces in sides) > MOST_THROWS:
        raise TooManyThrowsError
    game = dicewright.loads(rules.text)
    try:
        found = game.odds(rules.pool).joint("a", "b")
    except dicewright.TooBigError:
        if not leads_to_too_many(game.odds(rules.pool)):
            raise
        return "refused, with re-rolls that lead to over 50,000 throws"
    try:
        with only_enumeration():
            assert found == game.odds(rules.pool).joint("a", "b")
    except dicewright.TooBigError:
        return "answered, but too large to check"
    return "right"


def leads_to_too_many(odds):
    """Counts only the throws that the question can tell apart, so never too many."""
    land_one = rerolls._land_one

    def watched(throws, landings, weights, found, _):
        try:
            land_one(throws, landings, weights, found, 1)
        finally:  # It may have run out of memory on the way.
            if len(found) > MOST_THROWS:
                raise TooManyThrowsError

    try:
        with only_enumeration(), budget(60), patch.object(rerolls, "_land_one", watched):
            odds.joint("a", "b")
    except TooManyThrowsError:
        return True
    return False


def main(start, stop, large=None):
    found = Counter()
    for seed in range(int(start), int(stop)):
        try:
            result = check_large(seed) if large else check(seed)
        except TooManyThrowsError:
            result = "skipped as too large"
        except Exception as error:
            kinds = {AssertionError: "wrong", dicewright.TooBigError: "refused"}
            result = kinds.get(type(error), "crashed")
            print(f"Seed {seed}: {result}.", traceback.format_exc(limit=-1), flush=True)
        found[result] += 1
    print(", ".join(f"{number:,} {result}" for result, number in found.most_common()))
    return any(found[result] for result in ("wrong", "crashed", "refused"))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
