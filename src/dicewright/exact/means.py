"""Exact means of endless totals, where each die's average can be had by itself.

A d6 that explodes on 6 stops on five throws in six, so it is thrown 6/5 times on average. Each
throw averages 7/2, so the total averages 21/5.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from dicewright.dice.faces import Faces, between
from dicewright.errors import TooBigError
from dicewright.exact.dice import FaceWeights, copies, landing, lowered
from dicewright.exact.plan.linked import unexploded
from dicewright.exact.solver import Solver
from dicewright.exact.weights import mean_of
from dicewright.language.binding.setup import Kind, Setup
from dicewright.language.nodes import Dice, Node, Sum, Term, Total, is_plain, is_whole, sources


def linear_mean(
    setup: Setup, node: Node, solved: Callable[[Node], Fraction | None]
) -> Fraction | None:
    """The mean, taken part by part. `solved` gives that of a part with finitely many values."""
    if isinstance(node, Sum):
        parts = [(times, linear_mean(setup, term, solved)) for times, term in node.terms]
        if any(mean is None for _, mean in parts):
            return None
        return Fraction(node.constant + sum(times * (mean or 0) for times, mean in parts))
    if isinstance(node, Total) and all(_is_die_by_die(setup, term) for term in node.terms):
        found = _after_rerolls(setup, node) if setup.rerolls else _as_thrown(setup, node)
        if found is not None:
            return found
    return solved(node)


def _is_die_by_die(setup: Setup, term: Term) -> bool:
    """Whether each throw of a die adds to it whatever the other throws show."""
    read = sources(term.of)
    if not is_plain(term.of) or any(dice != Dice(dice.group) for dice in read):
        return False
    summed = term.faces is None and is_whole(term.of)
    kinds = (kind for kind in setup.counts if Dice(kind.group) in read)
    return summed or not any(kind.compound or kind.die.endless for kind in kinds)


def _as_thrown(setup: Setup, total: Total) -> Fraction | None:
    mean = Fraction()
    for kind, count in setup.counts.items():
        if Dice(kind.group) not in sources(total):
            continue
        if kind.die.endless:
            if (each := kind.die.endless.mean()) is None:
                return None
            mean += count * each * _times(kind, total)
            continue
        weights = landing(kind)
        again = sum(weights.get(face, 0) for face in kind.explode | kind.compound)
        points = _points(kind, total, weights) + again * _explosion(kind, total)
        mean += count * points / sum(weights.values())
    return mean


def _after_rerolls(setup: Setup, total: Total) -> Fraction | None:
    """The mean as the re-rolls leave the dice, and what follows each face that will explode."""
    kinds = [kind for kind in setup.counts if kind.explodes and Dice(kind.group) in sources(total)]
    if not kinds or any(kind.die.endless for kind in setup.counts):
        return None
    # A count can tell a group's kinds of dice apart only by their sides.
    if len({(kind.group, kind.die.sides) for kind in setup.counts}) < len(setup.counts):
        return None
    solver = Solver([replace(setup, runs=[(unexploded(kind), n) for kind, n in setup.runs])])
    try:
        mean = mean_of(solver.weights(0, [total]))
        for kind in kinds:
            own = Dice(kind.group, sides=between(kind.die.sides, kind.die.sides))
            exploding = Total((Term(1, own, Faces(exactly=kind.explode | kind.compound)),))
            mean += mean_of(solver.weights(0, [exploding])) * _explosion(kind, total)
    except TooBigError:
        return None
    return mean


def _explosion(kind: Kind, total: Total) -> Fraction:
    """What follows one exploding face: a throw's average, times how many there are (Wald)."""
    weights = landing(kind)
    points = _points(kind, total, lowered(weights, kind.added_less))
    if kind.compound:
        points -= sum(weights.values()) * kind.deduction * _times(kind, total)
    stops = sum(w for face, w in weights.items() if face not in kind.explode | kind.compound)
    return Fraction(points, stops)


def _points(kind: Kind, total: Total, weights: FaceWeights) -> int:
    return sum(
        weight * copies(term.of, Dice(kind.group), face) * term.score(face)
        for term in total.terms
        for face, weight in weights.items()
    )


def _times(kind: Kind, total: Total) -> int:
    """How often a die's value is in a sum."""
    return sum(term.times * copies(term.of, Dice(kind.group)) for term in total.terms)
