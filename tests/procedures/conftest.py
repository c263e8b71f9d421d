from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement
from math import factorial, prod
from pathlib import Path

import dicewright
from dicewright.dice.sources import NeedFaceError
from dicewright.exact.procedures.solver import ProcedureSolver

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name):
    return dicewright.load(EXAMPLES / f"{name}.toml")


def rule(text):
    """A rule file, whose first line is that of the text."""
    return dicewright.loads("format = 1" + text)


def give_the_states_no_time(monkeypatch):
    """So that even a small rule is enumerated, if it can be."""
    monkeypatch.setattr(ProcedureSolver, "_uncut", lambda *_: [])


def by_sorted_throws(dice, sides, read):
    """The chance of each value that `read` gives for a throw's faces, lowest first."""
    found = Counter()
    for faces in combinations_with_replacement(range(1, sides + 1), dice):
        found[read(faces)] += factorial(dice) // prod(factorial(faces.count(f)) for f in {*faces})
    return {value: Fraction(weight, sides**dice) for value, weight in found.items()}


def by_rolling(game, pool=None, *, rarest=0, **parameters):
    """The chance of each result, from every sequence of real faces that the roller asks for.

    Sequences that are less likely than the `rarest` are left out.
    """
    found, waiting = Counter(), [((), Fraction(1))]
    while waiting:
        faces, chance = waiting.pop()
        try:
            roll = game.roll(pool, faces=faces, **parameters)
        except NeedFaceError as need:
            weights = need.die.face_weights
            for face, weight in weights.items() if chance >= rarest else ():
                share = Fraction(weight, sum(weights.values()))
                waiting.append(((*faces, need.die.shown(face)), chance * share))
        else:
            found[tuple(roll.tallies.values())] += chance
    return dict(found)
