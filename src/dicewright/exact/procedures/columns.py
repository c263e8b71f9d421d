"""An expression's value in each of many cases.

Arithmetic is done a column at a time. What is read from dice is worked out once for each hand.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from dicewright.errors import DicewrightError, TooBigError
from dicewright.exact.procedures.cases import DOING, Cases
from dicewright.language.arithmetic import evaluate_column, operations
from dicewright.language.nodes import Column, Const, Node, Op, Sum
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.evaluation import Evaluator, Memo
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.procedures.running import within_limits
from dicewright.support.budget import spend

_MOST_KEPT = 1_500_000
_FEW_CASES = 100


class ColumnEvaluator:
    def __init__(self, procedure: Procedure) -> None:
        self.procedure, self._names = procedure, procedure.names
        self.evaluator = Evaluator(procedure.names, procedure.hands, ())
        # By id, as a node's hash walks its whole tree. An entry keeps its node, and so its id.
        self._keys: dict[int, tuple[object, list[int]]] = {}
        self._known: dict[object, Memo] = {}
        self._kept = 0

    def reads(self, of: Any) -> list[int]:
        """The keys that an instruction or an expression reads."""
        if id(of) not in self._keys:
            read = of.inputs if isinstance(of, do.Instruction) else [of]
            self._keys[id(of)] = of, sorted(self._names.reads(*read).keys)
        return self._keys[id(of)][1]

    def full(
        self, node: do.Expression, cases: Cases, of: do.Instruction | None = None
    ) -> list[Any]:
        values = self.values(node, cases, of)
        return values if len(values) == len(cases.weights) else values * len(cases.weights)

    def values(self, read: do.Expression, cases: Cases, of: do.Instruction | None) -> list[Any]:
        """One for each case, or one for all."""
        size = len(cases.weights)
        if isinstance(read, Column) and None not in (column := cases.columns.get(read.key, [None])):
            return column
        if isinstance(read, Sum | Op) and not cases.columns.keys().isdisjoint(self.reads(read)):
            try:
                node = self._folded(read, cases, of) if size > _FEW_CASES else read
                spend(size * operations(node) / 30, DOING)
                return evaluate_column(node, lambda leaf: self.full(leaf, cases, of), size)
            except TooBigError:
                raise
            except (ArithmeticError, KeyError, DicewrightError):
                pass  # Both sides of an `if` were worked out, so the fault may not count.

        def function() -> Callable[[list[Any]], Any]:
            value = self.evaluator.function(read, of.written if of else None)
            return (lambda values: within_limits(value(values), of)) if of else value

        return self.one_by_one(read, cases, function)

    def _folded(self, node: Node, cases: Cases, of: do.Instruction | None) -> Node:
        """With a number in place of each part that is the same in every case."""
        if cases.columns.keys().isdisjoint(self.reads(node)):
            return node if isinstance(node, Const) else Const(*self.values(node, cases, of))
        fold = partial(self._folded, cases=cases, of=of)
        if isinstance(node, Sum):
            return Sum(tuple([(times, fold(term)) for times, term in node.terms]), node.constant)
        if isinstance(node, Op):
            return Op(node.name, tuple(map(fold, node.args)), node.fault, node.cells)
        return node

    def one_by_one(
        self, of: object, cases: Cases, function: Callable[[], Callable[[list[Any]], Any]]
    ) -> list[Any]:
        """Of what an instruction or an expression reads: one for each case, or one for all."""
        keys = [key for key in self.reads(of) if key in cases.columns]
        same = [cases.same.get(key) for key in self.reads(of)]
        if (known := self._known.get(name := (id(of), *same, *keys))) is None:
            values = list(map(cases.same.get, range(len(self._names.variables))))
            known = self._known[name] = Memo(partial(_with_values, function(), values, keys))
        columns, before = [cases.columns[key] for key in keys], len(known)
        rows = columns[0] if len(keys) == 1 else zip(*columns, strict=True) if keys else [()]
        found = list(map(known.__getitem__, rows))
        spend(len(found) * len(keys) / 10 + 2 * abs(len(known) - before), DOING)
        self._kept += len(known) - before + 10 * (not before)
        if self._kept > _MOST_KEPT:
            self._known, self._kept = {}, 0
        return found


def _with_values(
    function: Callable[[list[Any]], Any], values: list[Any], keys: list[int], row: Any
) -> Any:
    if len(keys) == 1:
        values[keys[0]] = row
    else:
        for key, value in zip(keys, row):  # noqa: B905 - `strict` is slow
            values[key] = value
    return function(values)
