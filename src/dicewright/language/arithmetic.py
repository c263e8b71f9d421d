"""The arithmetic of the language: building it, and working it out a column of throws at a time."""

import operator
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any

from dicewright.errors import LimitError
from dicewright.language.nodes import (
    Const,
    Fault,
    Leaf,
    Node,
    Op,
    Sum,
    Term,
    Total,
    View,
    is_plain,
)

MAX_NUMBER = 10**100

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
# The operations that give true or false.
CONDITIONS = (*COMPARISONS, "and", "or", "not")


def _product(left: int, right: int) -> int:
    return bounded(left * right)


def bounded(number: int) -> int:
    if abs(number) > MAX_NUMBER:
        raise LimitError("A number in the rule is over the limit of 100 digits.")
    return number


def _first_that_holds(*conditions: int) -> int:
    return conditions.index(1) if 1 in conditions else -1


OPERATIONS: dict[str, Callable[..., int]] = {
    **COMPARISONS,
    "*": _product,
    "/": operator.floordiv,
    "%": operator.mod,
    "min": min,
    "max": max,
    "abs": abs,
    "not": operator.not_,
    "and": min,
    "or": max,
    "if": lambda condition, yes, no: yes if condition else no,
    "first": _first_that_holds,
}

ASSOCIATIVE = ("*", "min", "max", "and", "or")

TRUE, FALSE = Const(1), Const(0)
_SETTLED = {Const, Fault}


def add(terms: Iterable[tuple[int, Node]], constant: int = 0) -> Node:
    """A weighted sum. Scores of single dice merge into one reading, which is cheap to solve."""
    others: dict[Node, int] = {}
    scores: dict[View | None, list[Term]] = {}
    waiting = list(terms)[::-1]
    while waiting:
        times, node = waiting.pop()
        if isinstance(node, Fault):
            return node
        if isinstance(node, Const):
            constant += times * node.value
        elif isinstance(node, Sum):
            constant += times * node.constant
            waiting += [(bounded(times * inner), term) for inner, term in node.terms[::-1]]
        elif isinstance(node, Total) and times:
            for term in node.terms:
                scaled = term if times == 1 else Term(bounded(times * term.times), *term[1:])
                scores.setdefault(None if is_plain(term.of) else term.of, []).append(scaled)
        else:
            others[node] = others.get(node, 0) + times
    merged = zip(repeat(1), map(Total, map(tuple, scores.values())))
    return plain_sum([*merged, *zip(others.values(), others, strict=True)], constant)


def plain_sum(terms: Iterable[tuple[int, Node]], constant: int = 0) -> Node:
    """A weighted sum of the terms just as they are."""
    kept = tuple(filter(operator.itemgetter(0), terms))
    if not kept:
        return Const(bounded(constant))
    if len(kept) == 1 and kept[0][0] == 1 and not constant:
        return kept[0][1]
    return Sum(kept, bounded(constant))


def apply(name: str, *args: Node, fault: Fault | None = None, cells: Any = None) -> Node:
    """An operation, worked out now as far as its arguments are known."""
    if name == "if" and isinstance(args[0], Const):
        return args[1] if args[0].value else args[2]
    if name in ("and", "or"):
        return _logic(name, args)
    if name == "*" and isinstance(args[0], Const):
        return add([(args[0].value, args[1])])
    if name == "*" and isinstance(args[1], Const):
        return add([(args[1].value, args[0])])
    node = Op(name, args, fault, cells)
    if not _SETTLED.issuperset(map(type, args)):
        return node
    value = apply_to_values(node, [arg.value if isinstance(arg, Const) else arg for arg in args])
    return value if isinstance(value, Fault) else Const(int(value))


def _logic(name: str, args: Sequence[Node]) -> Node:
    decisive, neutral = (FALSE, TRUE) if name == "and" else (TRUE, FALSE)
    if Const not in map(type, args) and len(args) > 1:
        return Op(name, tuple(args))
    open_ = tuple([arg for arg in args if arg != neutral])
    if decisive in open_:
        open_ = open_[: open_.index(decisive) + 1]
        if not any(map(can_fail, open_)):
            return decisive
    return Op(name, open_) if len(open_) > 1 else open_[0] if open_ else neutral


def can_fail(node: Node) -> bool:
    """Whether some throw might make it a Fault."""
    if isinstance(node, Sum):
        return any(can_fail(term) for _, term in node.terms)
    if isinstance(node, Op):
        return node.fault is not None or any(map(can_fail, node.args))
    return isinstance(node, Fault)


def apply_to_values(node: Op, values: Sequence[Any]) -> Any:
    """One operation on numbers or faults. A fault counts only where its value is needed."""
    if node.name == "if" and not isinstance(values[0], Fault):
        return values[1] if values[0] else values[2]
    for index, value in enumerate(values):
        if isinstance(value, Fault):
            return value
        if node.name == "first" and value:
            return index
        if (node.name == "and" and not value) or (node.name == "or" and value):
            return value
    try:
        return _operation(node)(*values)
    except (ZeroDivisionError, KeyError):
        return node.fault


def add_values(node: Sum, values: Sequence[Any]) -> Any:
    """A sum, given its terms' values; or the first of them that is a fault."""
    total = node.constant
    for (times, _), value in zip(node.terms, values, strict=True):
        if isinstance(value, Fault):
            return value
        total += value if times == 1 else times * value
    return total


def _operation(node: Op) -> Callable[..., int]:
    if (cells := node.cells) is not None:
        return lambda *key: cells[key]
    return OPERATIONS[node.name]


def operations(node: Node) -> int:
    """How many operations it takes to work out, its leaves included."""
    if isinstance(node, Sum):
        return 1 + sum([operations(term) for _, term in node.terms])
    return 1 + sum(map(operations, node.args)) if isinstance(node, Op) else 1


def substitute(node: Node, change: Callable[[Leaf], Node]) -> Node:
    """The arithmetic with each leaf changed. Multiples multiply out, but readings do not merge."""
    if isinstance(node, Sum):
        terms, constant = [], node.constant
        for times, term in node.terms:
            if isinstance(new := substitute(term, change), Const):
                constant += times * new.value
            elif isinstance(new, Sum) and len(new.terms) == 1 and not new.constant:
                terms.append((times * new.terms[0][0], new.terms[0][1]))
            else:
                terms.append((times, new))
        return plain_sum(terms, constant)
    if isinstance(node, Op):
        args = tuple(map(substitute, node.args, repeat(change)))
        return Op(node.name, args, node.fault, node.cells)
    return node if isinstance(node, (Const, Fault)) else change(node)


def evaluate(
    node: Node,
    leaf: Callable[[Leaf], Any],
    operate: Callable[[Op, Sequence[Any]], Any] = apply_to_values,
) -> Any:
    """The value for one throw: a number, or a Fault."""
    if isinstance(node, Const):
        return node.value
    if isinstance(node, Fault):
        return node
    if isinstance(node, Op):
        return operate(node, [evaluate(arg, leaf, operate) for arg in node.args])
    if isinstance(node, Sum):
        return add_values(node, [evaluate(term, leaf, operate) for _, term in node.terms])
    return leaf(node)


def evaluate_column(node: Node, leaf: Callable[[Leaf], list[int]], rows: int) -> list[int]:
    """The values for many throws at once. Raises ArithmeticError or KeyError at any fault."""
    return list(_column(leaf, rows, node))


def _column(leaf: Callable[[Leaf], list[int]], rows: int, node: Node) -> Iterable[int]:
    """As a closure it would be a cycle, which would keep large columns in memory."""
    if isinstance(node, Op):
        return map(_operation(node), *[_column(leaf, rows, arg) for arg in node.args])
    if isinstance(node, Const):
        return repeat(node.value, rows)
    if isinstance(node, Fault):
        raise ArithmeticError
    if not isinstance(node, Sum):
        return leaf(node)
    total: Iterable[int] = repeat(node.constant, rows)
    for times, term in node.terms:
        values = _column(leaf, rows, term)
        scaled = values if abs(times) == 1 else map(operator.mul, values, repeat(times))
        total = list(map(operator.sub if times == -1 else operator.add, total, scaled))
    return total
