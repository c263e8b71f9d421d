"""Exact means of endless totals, where each die's average can be had by itself.

A d6 that explodes on 6 stops on five throws in six, so it is thrown 6/5 times on average. Each
throw averages 7/2, so the total averages 21/5.
"""

from collections.abc import Callable
from fractions import Fraction

from dicewright.exact.dice import copies, landing, lowered
from dicewright.language.binding.setup import Setup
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
    if isinstance(node, Total) and not setup.rerolls:
        means = [_term_mean(setup, term) for term in node.terms]
        if None not in means:
            return Fraction(sum(mean or 0 for mean in means))
    return solved(node)


def _term_mean(setup: Setup, term: Term) -> Fraction | None:
    """Further throws add their average score times their average number (Wald's identity)."""
    if not is_plain(term.of) or any(dice != Dice(dice.group) for dice in sources(term.of)):
        return None
    mean = Fraction()
    for kind, count in setup.counts.items():
        if (dice := Dice(kind.group)) not in sources(term.of):
            continue
        if (kind.compound or kind.die.endless) and not (term.faces is None and is_whole(term.of)):
            return None
        if kind.die.endless:
            if (each := kind.die.endless.mean()) is None:
                return None
            mean += count * each * term.times * copies(term.of, dice)
            continue
        weights = landing(kind)
        first, added = (
            sum(w * copies(term.of, dice, face) * term.score(face) for face, w in one.items())
            for one in (weights, lowered(weights, kind.added_less))
        )
        stops = sum(w for face, w in weights.items() if face not in kind.explode | kind.compound)
        total = sum(weights.values())
        if kind.compound:
            added -= total * kind.deduction * term.times * copies(term.of, dice)
        mean += count * (first + added * Fraction(total - stops, stops)) / total
    return mean
