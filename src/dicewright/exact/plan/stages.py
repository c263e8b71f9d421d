"""Arithmetic over independent dice, cut into stages that each keep as little as they can.

For `max(a, b) + c`, the first stage keeps a. The second reads b, and keeps only `max(a, b)`. The
third reads c, and keeps the answer.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from dicewright.language.arithmetic import (
    ASSOCIATIVE,
    COMPARISONS,
    can_fail,
    plain_sum,
    substitute,
)
from dicewright.language.nodes import Column, Const, Dependent, Fault, Leaf, Node, Op, Sum, leaves
from dicewright.support.budget import spend

_Join = Callable[[Sequence[Node]], Node]


class Stage(NamedTuple):
    own: list[Node]
    """What is asked of this stage's dice."""
    kept: list[Node]
    """What goes on, over the columns that the last stage kept and then those of `own`."""
    width: int = 1
    """How many of those vary apart. All that is read from one stage's dice alone counts once."""


def stages(nodes: Sequence[Node], count: int, stage_of: Callable[[Leaf], int]) -> list[Stage]:
    """The first stage keeps just what it asks, and the last keeps the nodes' values."""
    if count < 2:
        return [Stage(list(nodes), list(map(Column, range(len(nodes)))))]
    cutter = _Cutter(stage_of)
    results = [cutter.used(cutter.piece(node), count - 1) for node in nodes]
    made: list[list[_Value]] = [[] for _ in range(count)]
    for value in cutter.values.values():
        made[value.piece.stage].append(value)
    found: list[Stage] = []
    live: list[_Value] = []
    for stage, values in enumerate(made):
        own = [value for value in values if value.piece.alone]
        columns = {value.column.key: Column(at) for at, value in enumerate([*live, *own])}
        placed = partial(_placed, columns)
        live = [value for value in (*live, *values) if value.needed_until > stage]
        if stage == count - 1:
            kept = [substitute(node, placed) for node in results]
        else:
            kept = [columns.get(v.column.key) or substitute(v.piece.node, placed) for v in live]
        apart = {value.piece.stage if value.piece.alone else value for value in live}
        found.append(Stage([value.piece.node for value in own], kept, len(apart)))
    return found


def _placed(columns: dict[int, Column], leaf: Leaf) -> Node:
    assert isinstance(leaf, Column)
    return columns[leaf.key]


class _Piece(NamedTuple):
    stage: int
    """The first at which it is known, or -1 if it reads no dice."""
    alone: bool
    """Whether it reads the dice of no other stage. If it does, its leaves are values' columns."""
    node: Node


class _Value:
    """A piece that gets a column of its own."""

    def __init__(self, piece: _Piece, number: int) -> None:
        self.piece, self.column, self.needed_until = piece, Column(number), 0


class _Cutter:
    def __init__(self, stage_of: Callable[[Leaf], int]) -> None:
        self._stage_of = stage_of
        self.values: dict[Node, _Value] = {}

    def used(self, piece: _Piece, stage: int) -> Node:
        """The piece, as a part of some arithmetic that is done at this stage."""
        if piece.stage < 0 or (piece.stage == stage and not piece.alone):
            return piece.node
        value = self.values.setdefault(piece.node, _Value(piece, len(self.values)))
        value.needed_until = max(value.needed_until, stage)
        return value.column

    def piece(self, whole: Node) -> _Piece:
        if isinstance(node := as_difference(whole), (Const, Fault)):
            return _Piece(-1, True, node)
        if not isinstance(node, (Sum, Op)):
            return _Piece(self._stage_of(node), True, node)
        if isinstance(node, Sum) and len(node.terms) == 1 and not isinstance(node.terms[0][1], Sum):
            ((times, term),) = node.terms
            stage, alone, term = self.piece(term)
            return _Piece(stage, alone, Sum(((times, term),), node.constant))
        associative = (way := way_of(node)) in ("+", *ASSOCIATIVE)
        args = node.args if isinstance(node, Op) and not associative else operands_of(node)
        spend(5 + 5 * len(args), "Reading the rule")
        pieces = list(map(self.piece, args))
        if (only := _only_stage(pieces)) is not None:
            return _Piece(only, True, whole)
        if isinstance(node, Op) and not associative:
            return self._joined(pieces, lambda args: Op(way, tuple(args), node.fault, node.cells))
        if way not in ("and", "or") or not _may_guard_a_fault(node):
            pieces.sort(key=_STAGE_AND_ALONE)
        return self._in_turn(pieces, partial(joined_by, way))

    def _in_turn(self, pieces: Sequence[_Piece], join: _Join) -> _Piece:
        """An associative operation, done from the left, each time as far as the stage allows."""
        so_far: list[_Piece] = []
        reached = -1
        for (stage, _), run in groupby(pieces, _STAGE_AND_ALONE):
            if stage > reached and len(so_far) > 1:
                so_far = [self._joined(so_far, join)]
            first, *others = run
            so_far.append(self._joined([first, *others], join) if others else first)
            reached = max(reached, stage)
        return self._joined(so_far, join)

    def _joined(self, pieces: Sequence[_Piece], join: _Join) -> _Piece:
        if (stage := _only_stage(pieces)) is not None:
            return _Piece(stage, True, join([piece.node for piece in pieces]))
        stage = max([piece.stage for piece in pieces])
        return _Piece(stage, False, join([self.used(piece, stage) for piece in pieces]))


_STAGE_AND_ALONE = itemgetter(0, 1)


def _only_stage(pieces: Sequence[_Piece]) -> int | None:
    """The one stage whose dice they read, if they read no other's."""
    found = -1
    for stage, alone, _ in pieces:
        if not alone or 0 <= found != stage >= 0:
            return None
        found = max(found, stage)
    return found


def _may_guard_a_fault(node: Node) -> bool:
    """In `a > 0 and 6 / a > b`, the order matters."""
    return can_fail(node) or any(isinstance(leaf, Dependent) for leaf in leaves(node))


def as_difference(node: Node) -> Node:
    """`a > b` as `a - b > 0`, so that only one value need be kept."""
    if isinstance(node, Op) and node.name in COMPARISONS and not isinstance(node.args[1], Const):
        return Op(node.name, (Sum(((1, node.args[0]), (-1, node.args[1]))), Const(0)))
    return node


def way_of(node: Node) -> str:
    return node.name if isinstance(node, Op) else "+"


def operands_of(node: Sum | Op, times: int = 1) -> list[Node]:
    """Those of an associative operation, however it is bracketed. `times` multiplies a sum."""
    found: list[Node] = []
    if isinstance(node, Op):
        for arg in node.args:
            found += operands_of(arg) if isinstance(arg, Op) and arg.name == node.name else [arg]
        return found
    for own, term in node.terms:
        scale = times * own
        found += operands_of(term, scale) if isinstance(term, Sum) else [plain_sum([(scale, term)])]
    return [*found, Const(times * node.constant)] if node.constant else found


def joined_by(way: str, operands: Sequence[Node]) -> Node:
    if way == "*" or len(operands) == 1:
        return reduce(lambda left, right: Op(way, (left, right)), operands)
    return Sum(tuple([(1, one) for one in operands])) if way == "+" else Op(way, tuple(operands))
