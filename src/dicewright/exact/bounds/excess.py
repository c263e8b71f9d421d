"""How much the throws that were not followed to their end can add to an endless tally's mean.

Such throws are rare, and a rule can make only so much of each further die. If those of d6! have a
chance of one in a million, they add under a thousandth to its mean.
"""

from collections.abc import Callable
from fractions import Fraction
from math import ceil, exp, inf, log, sqrt
from typing import Any

from dicewright.exact.bounds.intervals import ANY, ValueBounds, apply_to_bounds, ends, span
from dicewright.exact.dice import landing, lowered
from dicewright.language.arithmetic import evaluate
from dicewright.language.binding.setup import Kind, Setup
from dicewright.language.nodes import Dice, Node, PairOff, Pattern, Total, views_under

# For a power and the chance of some throws: the most that |value| ** power adds to its mean there.
Excess = Callable[[int, Fraction], Fraction | None]

_DOUBLINGS = 10


def explosion_excess(setup: Setup, node: Node, within: Fraction) -> Excess:
    """The bound for one throw of exploding dice, among throws that have the chance `within`.

    If each of m dice goes on with chance p at most, k or more further dice have a chance of at
    most (1 + sqrt(p)) ** m * sqrt(p) ** k (Chernoff's bound). Throws with fewer are bounded by
    the largest value that so many dice can give, and the rest in bands that double.
    """

    def excess(power: int, chance: Fraction) -> Fraction | None:
        if any(kind.die.endless for kind in setup.kinds):
            return None
        root = sqrt(max(map(_goes_on, setup.kinds), default=0))
        if not root or not within:
            return None
        dice = sum(setup.kinds.values()) * 2 ** sum(reroll.keep_old for reroll in setup.rerolls)
        head = dice * log(1 + root) - _log(within)
        further = ceil((head - _log(chance) + log(1e3)) / -log(root))
        sizes = [_largest(setup, node, dice + further * 2**n) for n in range(_DOUBLINGS + 1)]
        if inf in sizes:
            return None
        logs = [_log(chance), *(head + further * 2**n * log(root) for n in range(_DOUBLINGS))]
        terms = [power * log(max(size, 1)) + one for size, one in zip(sizes, logs, strict=True)]
        # Doubled, to cover the rounding of floats and the bands after the last.
        return None if max(terms) > 100 else Fraction(2 * sum(exp(max(t, -100)) for t in terms))

    return excess


def _log(chance: Fraction) -> float:
    return log(chance.numerator) - log(chance.denominator)


def _goes_on(kind: Kind) -> Fraction:
    weights = landing(kind)
    again = sum(weights[face] for face in weights.keys() & (kind.explode | kind.compound))
    return Fraction(again, sum(weights.values()))


def _largest(setup: Setup, node: Node, dice: int) -> Any:
    """The greatest size that the value can have when so many dice are thrown in all."""
    faces = {face for kind in setup.kinds for face in kind.die.faces}
    faces |= {face for kind in setup.kinds for face in lowered(landing(kind), kind.added_less)}
    highest = max(1, *(abs(face.value) for face in faces))

    def reading(leaf: Node) -> ValueBounds | int:
        if not isinstance(leaf, Total | Pattern | PairOff):
            return ANY
        each = highest
        if isinstance(leaf, Total):
            each = sum(max(abs(t.times), *(abs(t.score(f)) for f in faces)) for t in leaf.terms)
        most = each * dice * sum(isinstance(view, Dice) for view in views_under(leaf))
        return span(-most, most)

    return max(map(abs, ends(evaluate(node, reading, apply_to_bounds))))
