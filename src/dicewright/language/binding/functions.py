"""The language's functions over dice. Each takes the dice first, and by default all of them."""

from collections.abc import Callable
from typing import Any

from dicewright.dice.faces import EVERY, Faces
from dicewright.language.nodes import (
    Cancel,
    Commonest,
    Dice,
    Only,
    PairOff,
    Pattern,
    Rank,
    Sets,
    Term,
    Total,
    View,
)
from dicewright.language.rewriting import remap

_TAKES = {
    "": (0, "only dice"),
    "faces": (999, "faces"),
    "number": (1, "a number"),
    "dice": (1, "two groups of dice"),
}


class Function:
    def __init__(self, takes: str, build: Callable[..., Any], optional: bool = False) -> None:
        """`takes` is what follows the dice: nothing, faces, a number or other dice."""
        self.takes, self.build, self.optional = takes, build, optional
        self.most, self.what = _TAKES[takes]
        self.least = 0 if optional else min(1, self.most)


def count(dice: View, faces: Faces = EVERY) -> Total:
    return Total((Term(1, dice, faces),))


def total(dice: View) -> Total:
    return Total((Term(1, dice, None),))


def _rank(dice: View, skip: int, take: int | None, from_top: bool) -> Rank:
    return Rank(dice, max(skip, 0), None if take is None else max(take, 0), from_top)


def _nth(dice: View, place: int, from_top: bool) -> Total:
    return total(_rank(dice, place - 1, int(place > 0), from_top))


def _with_sides(dice: View, sides: Faces) -> View:
    return remap(dice, lambda group: Dice(group.group, group.stage, sides=sides))


READINGS = {
    "count": Function("faces", count, optional=True),
    "dice": Function("", count),
    "sum": Function("", total),
    "highest": Function("", lambda dice: _nth(dice, 1, True)),
    "lowest": Function("", lambda dice: _nth(dice, 1, False)),
    "nth_highest": Function("number", lambda dice, n: _nth(dice, n, True)),
    "nth_lowest": Function("number", lambda dice, n: _nth(dice, n, False)),
    "distinct": Function("", lambda dice: count(Sets(dice, "one", 1))),
    "sets": Function("number", lambda dice, n=2: count(Sets(dice, "one", max(n, 1))), True),
    "pairs": Function("", lambda dice: count(Sets(dice, "each", 2))),
    "largest_set": Function("", lambda dice: Pattern(dice, "largest_set")),
    "set_face": Function("", lambda dice: Pattern(dice, "set_face")),
    "straight": Function("", lambda dice: Pattern(dice, "straight")),
    "wins": Function("dice", PairOff),
    "ties": Function("dice", lambda dice, other: PairOff(dice, other, ties=True)),
}

VIEWS = {
    "only": Function("faces", Only),
    "without": Function("faces", lambda dice, faces: Only(dice, faces, keep=False)),
    "with_sides": Function("faces", _with_sides),
    "best": Function("number", lambda dice, n: _rank(dice, 0, n, True)),
    "worst": Function("number", lambda dice, n: _rank(dice, 0, n, False)),
    "drop_best": Function("number", lambda dice, n: _rank(dice, n, None, True)),
    "drop_worst": Function("number", lambda dice, n: _rank(dice, n, None, False)),
    "matched": Function("number", lambda dice, n=2: Sets(dice, "matched", max(n, 1)), True),
    "unmatched": Function("number", lambda dice, n=2: Sets(dice, "unmatched", max(n, 1)), True),
    "unique": Function("", lambda dice: Sets(dice, "one", 1)),
    "most_repeated": Function("", Commonest),
    "cancel": Function("dice", Cancel),
    "cancel_all": Function("dice", lambda dice, other: Cancel(dice, other, every=True)),
}

FUNCTIONS = READINGS | VIEWS

# Each is the greatest value of a reading, among the cards of any one suit.
IN_ONE_SUIT = {"flush": READINGS["dice"], "straight_flush": READINGS["straight"]}

ABSENT = {
    "floor": "x / 2 already rounds down.",
    "ceil": "To round x / 2 up, write (x + 1) / 2.",
    "round": "Numbers are whole: x / 3 rounds down, and (x + 1) / 3 to the nearest.",
    "len": "dice(...) is how many there are.",
    "any": "Write count(6) > 0.",
    "all": "Write count(6) == dice.",
}

MIX_UPS = {
    "sum": " For some faces only, write sum(only(5, 6)); for several groups, sum(a + b).",
    "dice": " For some faces only, write count(5, 6).",
    "highest": " For several dice write sum(best(2)), or nth_highest(2) for one.",
    "lowest": " For several dice write sum(worst(2)), or nth_lowest(2) for one.",
    "max": " It needs two or more; for dice write highest(...).",
    "min": " It needs two or more; for dice write lowest(...).",
}
