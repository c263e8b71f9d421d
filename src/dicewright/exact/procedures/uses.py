"""How much of each value an expression can tell.

`theirs <= 0` tells nothing of `theirs` but whether it is at most 0 or at least 1, and
`min(3, left)` cannot tell 3 from any higher number. `rounds % 2` cannot tell 1 from 3, and
`hp = hp - damage` tells nothing of `hp`. Nor does `top = max(top, roll)` of `top`.
"""

from collections.abc import Iterable, Mapping
from math import inf, lcm
from typing import Any, NamedTuple

from dicewright.language.arithmetic import COMPARISONS, FALSE, plain_sum
from dicewright.language.nodes import Column, Const, Fault, Node, Op, Sum
from dicewright.language.procedures.instructions import Expression
from dicewright.language.procedures.names import Names

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Limits(NamedTuple):
    """All values from `high` up are alike, and so are those from `low` down.

    But they are not alike unless they differ by a multiple of the `period`.
    """

    low: Any
    high: Any
    period: int = 1

    def __or__(self, other: "Limits") -> "Limits":
        low, high = min(self.low, other.low), max(self.high, other.high)
        period = 1 if (low, high) == (-inf, inf) else lcm(self.period, other.period)
        return Limits(low, high, period)

    @property
    def is_finite(self) -> bool:
        return bool(self.high - self.low < inf)


WHOLE = Limits(-inf, inf)
UNREAD = Limits(inf, -inf)


class Uses(dict[int, Limits]):
    """The limits of each key that is needed."""

    keeps_extreme = False
    """Whether a change such as `top = max(top, roll)` was noted. A remainder is lost in that."""

    def widen(self, more: Mapping[int, Limits]) -> None:
        for key, limits in more.items():
            if (known := self.setdefault(key, limits)) is not limits:
                self[key] = known | limits

    def note(self, nodes: Iterable[Expression], names: Names) -> set[int]:
        """Gives the keys that are read by more than arithmetic, as a face or a rank is."""
        waiting, inner = list(nodes), set[int]()
        for node in waiting:
            if type(node) is Column and node.key >= 0:
                self[node.key] = WHOLE
            elif type(node) is Sum:
                waiting += [term for _, term in node.terms]
            elif type(node) is Op:
                limits = _limits_of_arguments(node)
                for arg in node.args:
                    if limits and type(arg) is Column and arg.key >= 0:
                        self.widen({arg.key: limits})
                    else:
                        waiting.append(arg)
            elif type(node) is not Const:
                inner |= names.reads(node).keys
                self.update(dict.fromkeys(inner, WHOLE))
        return inner

    def note_change(self, node: Node, key: int, names: Names) -> tuple[Node, bool]:
        """What giving the key this value adds to it, and whether it may set it anew instead."""
        if type(node) is Op and node.name == "if":
            self.note(node.args[:1], names)
            (yes, one), (no, other) = [self.note_change(arg, key, names) for arg in node.args[1:]]
            return Op("if", (node.args[0], yes, no)), one or other
        if type(node) is Op and node.name in ("max", "min") and Column(key) in node.args:
            self.note([arg for arg in node.args if arg != Column(key)], names)
            self.setdefault(key, UNREAD)
            self.keeps_extreme = True
            return FALSE, True
        terms, constant = (node.terms, node.constant) if type(node) is Sum else (((1, node),), 0)
        rest = [(n, one) for n, one in terms if n != 1 or type(one) is not Column or one.key != key]
        self.note([term for _, term in rest], names)
        if len(rest) != len(terms) - 1:
            self.note([term for _, term in terms if type(term) is Column], names)
            return FALSE, True
        self.setdefault(key, UNREAD)
        return plain_sum(rest, constant), False


def floors_of(nodes: Iterable[Node]) -> dict[Node, Any]:
    """Each leaf, with the value from which down all are alike to these nodes."""
    found: dict[Node, Any] = {}
    waiting: list[tuple[Node, Any]] = [(node, -inf) for node in nodes]
    for node, floor in waiting:
        if type(node) is Sum:
            waiting += [(term, -inf) for _, term in node.terms]
        elif type(node) is Op:
            limits = _limits_of_arguments(node) if node.name in COMPARISONS else None
            floor = limits.low if limits else floor if node.name == "max" else -inf
            waiting += [(arg, floor) for arg in node.args]
        elif not isinstance(node, Const | Fault):
            found[node] = min(floor, found.get(node, floor))
    return found


def _limits_of_arguments(node: Op) -> Limits | None:
    if not (constants := [arg.value for arg in node.args if type(arg) is Const]):
        return None
    if node.name in COMPARISONS:
        sign = _MIRRORED.get(node.name) if type(node.args[0]) is Const else node.name
        below, above = sign not in ("<=", ">"), sign not in ("<", ">=")
        return Limits(constants[0] - below, constants[0] + above)
    if node.name == "%" and type(node.args[1]) is Const and constants[0]:
        return Limits(inf, -inf, abs(constants[0]))
    if node.name == "min":
        return Limits(-inf, min(constants))
    return Limits(max(constants), inf) if node.name == "max" else None
