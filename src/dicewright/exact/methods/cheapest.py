"""Choosing a method. A *formula* suits some readings, and the walk suits any.

Each is imported only for a question that it may suit, so that a command starts sooner.
"""

from dicewright.exact.methods.powers import Powers
from dicewright.exact.methods.problem import Method, Problem
from dicewright.language.nodes import Dice, PairOff, Pattern, Rank

# A walk takes this many steps to plan, so it cannot beat a formula that takes fewer.
_PLANNING_A_WALK = 20_000


def cheapest_formula(problem: Problem) -> Method | None:
    scored = set(map(type, problem.scored)) - {Dice}
    if not scored:
        return Powers(problem)
    if scored == {Rank}:
        from dicewright.exact.methods.keep import Keep
        from dicewright.exact.methods.ranks import SingleRank

        # Where two of these fit, the first is the quicker.
        if found := SingleRank.fitting(problem) or Keep.fitting(problem):
            return found
        from dicewright.exact.methods.highest import Highest

        if highest := Highest.fitting(problem):
            return highest
        from dicewright.exact.methods.two_ranks import TwoRanks

        return TwoRanks.fitting(problem)
    if scored == {PairOff}:
        from dicewright.exact.methods.pairing import Pairing

        return Pairing.fitting(problem)
    if scored == {Pattern}:
        from dicewright.exact.methods.largest_set import LargestSet

        return LargestSet.fitting(problem)
    return None


def cheapest_method(problem: Problem, formula: Method | None) -> Method:
    sizes = max(problem.limits, key=sum)
    # Only the formulas for ranks can ever be slower than a walk.
    ranked = Rank in map(type, problem.scored)
    if formula and (not ranked or formula.cost(sizes) <= _PLANNING_A_WALK):
        return formula
    from dicewright.exact.methods.walk.fold import Walk

    walk = Walk(problem)
    return formula if formula and formula.cost(sizes) <= walk.cost(sizes) else walk
