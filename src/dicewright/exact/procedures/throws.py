"""The joint weights of what is read from one throw, by whichever solver suits it."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from dicewright.exact.procedures.small_throws import small_throw
from dicewright.exact.solver import Enough, Solver, unsettled
from dicewright.exact.weights import Weights
from dicewright.language.binding.setup import Setup
from dicewright.language.nodes import Node
from dicewright.language.procedures.hands import Cast
from dicewright.language.procedures.throwables import loose_dice

SolveInner = Callable[[Setup, Sequence[Node], Enough], Weights]
"""Joint weights for a roll that is a procedure of its own."""

_MOST_ROWS = 200_000


def weights_of(setup: Setup, nodes: list[Node], enough: Enough, solve_inner: SolveInner) -> Weights:
    if setup.has_steps:
        return solve_inner(setup, nodes, enough)
    return small_throw(setup, nodes) or Solver([setup]).weights(0, nodes, enough)


def setup_of(casts: Sequence[Cast]) -> Setup:
    """That of one roll, or of all the plain dice that are thrown together."""
    if len(casts) == 1:
        return casts[0].setup
    runs = [run for one in casts for run in one.setup.runs]
    rerolls = tuple([reroll for one in casts for reroll in one.setup.rerolls])
    return loose_dice(casts[0].setup.program.scope, runs, rerolls)


class Throws:
    """Endless throws are slow to follow, so theirs are kept for the next search of the states."""

    def __init__(self, solve_inner: SolveInner) -> None:
        self._solve_inner, self._rows = solve_inner, 0
        # By the ids of some casts. An entry keeps them, and so their ids.
        self._known: dict[object, tuple[Weights, Sequence[Cast]]] = {}

    def weights(self, casts: Sequence[Cast], nodes: list[Node], tolerance: Fraction) -> Weights:
        """At most `tolerance` of the chance is left uncertain, if that can be afforded."""

        def enough(table: Weights) -> bool:
            return unsettled(table) <= tolerance

        key = tolerance, *map(id, casts), *nodes
        if self._known and key in self._known:
            return self._known[key][0]
        table = weights_of(setup_of(casts), nodes, enough, self._solve_inner)
        if not table.whole and enough(table) and self._rows + len(table.rows) <= _MOST_ROWS:
            self._known[key], self._rows = (table, casts), self._rows + len(table.rows)
        return table
