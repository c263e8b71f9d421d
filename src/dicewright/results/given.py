"""Odds under a condition, from the joint weights of any solver.

The condition is solved as one more value beside those asked for, and only the throws in which it
holds are kept. Given `total >= 11` on 2d6, the weights {11: 2, 12: 1} of 36 become the same of 3.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Protocol

from dicewright.errors import DicewrightError
from dicewright.exact.bounds.intervals import ValueBounds, ends, is_sure, span
from dicewright.exact.solver import is_bounded
from dicewright.exact.weights import Row, Weights
from dicewright.language.arithmetic import CONDITIONS, FALSE, TRUE, apply
from dicewright.language.nodes import Const, Node, Op
from dicewright.support.names import shorten

Enough = Callable[[Weights], bool]

# A condition that has not been met when so little is left unsettled is given up on.
_HOPELESS = Fraction(1, 10**60)
_EXCLUSIVE = {"<", "==", ">"}


class Solves(Protocol):
    """What `Odds` needs of a solver. `place` says which of its setups is meant."""

    @property
    def methods(self) -> set[str]: ...

    def weights(
        self, place: int, nodes: Sequence[Node], enough: Enough | None = None, /
    ) -> Weights: ...


class Conditional:
    """A solver that sees only the throws in which a condition holds."""

    def __init__(self, solver: Solves, condition: Node, text: str, about: str) -> None:
        self._solver, self._condition, self._text, self._about = solver, condition, text, about

    @property
    def methods(self) -> set[str]:
        return self._solver.methods

    def weights(self, place: int, nodes: Sequence[Node], enough: Enough | None = None) -> Weights:
        # A fault such as a division by zero does not count in a throw that is left out.
        guarded = [apply("if", self._condition, node, Const(0)) for node in nodes]
        asked = [self._condition, *guarded]

        def deep_enough(table: Weights) -> bool:
            if kept := _kept(table):
                return kept.whole or (enough or is_bounded)(kept)
            return _unsure(table) <= _HOPELESS * table.denominator

        # Left to itself, a solver goes deep enough to settle a comparison with a constant.
        table = self._solver.weights(place, asked, deep_enough if enough else None)
        if not (enough or table.whole or deep_enough(table)):
            table = self._solver.weights(place, asked, deep_enough)
        if kept := _kept(table):
            return kept if kept.whole else _implied(nodes, self._condition) or kept
        rare = ", or is too rare to work out" if _unsure(table) else ""
        raise DicewrightError(
            f"'{shorten(self._text)}' never happens with {self._about}{rare}, so there are no "
            "odds given that it does. Change the condition, or the dice. In a range of pools, it "
            "must be possible with each."
        )


def _implied(nodes: Sequence[Node], condition: Node) -> Weights | None:
    """The one row, if the condition decides it: given a win, a win is certain."""
    known, waiting = dict[Node, Node](), [(condition, True)]
    for node, holds in waiting:
        known[node] = TRUE if holds else FALSE
        if isinstance(node, Op) and node.name in _EXCLUSIVE and holds:
            known |= {apply(other, *node.args): FALSE for other in _EXCLUSIVE - {node.name}}
        if isinstance(node, Op) and node.name in ("not", "and" if holds else "or"):
            waiting += [(arg, holds != (node.name == "not")) for arg in node.args]

    def assumed(node: Node) -> Node:
        if not isinstance(node, Op) or node.name not in (*CONDITIONS, "if", "first"):
            return known.get(node, node)
        args = list(map(assumed, node.args))
        if node.name == "first" and TRUE in args and {*args[: args.index(TRUE)]} <= {FALSE}:
            return Const(args.index(TRUE))
        return known.get(node) or apply(node.name, *args)

    values = [one.value for one in map(assumed, nodes) if isinstance(one, Const)]
    return Weights({tuple(values): 1}, 1) if len(values) == len(nodes) else None


def _unsure(table: Weights) -> int:
    return sum(weight for row, weight in table.rows.items() if isinstance(row[0], ValueBounds))


def _kept(table: Weights) -> Weights | None:
    """The rows in which the first value, the condition, holds. None if there are none."""
    rows: dict[Row, int] = {row[1:]: weight for row, weight in table.rows.items() if row[0] == 1}
    if not rows:
        return None
    if unsure := _unsure(table):
        # Where these throws do not count, their share goes to the others: so they stand for any
        # value at all that the table has.
        columns = zip(*(row[1:] for row in table.rows if row[0] != 0), strict=True)
        limits = [list(zip(*map(ends, column), strict=True)) for column in columns]
        widest = tuple(span(min(lows), max(highs)) for lows, highs in limits)
        rows[widest] = rows.get(widest, 0) + unsure
    whole = table.whole or all(map(is_sure, rows))
    return Weights(rows, sum(rows.values()), whole)
