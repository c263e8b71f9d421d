"""Values known only to lie between two ends, which is what unfinished explosions leave.

A d6 that has shown 6 and 6, and is still exploding, totals from 13 up. That is enough to say that
`total >= 10` is 1, but `total >= 20` is only known to be from 0 to 1.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product, repeat
from math import inf, prod
from typing import Any

from dicewright.language.arithmetic import COMPARISONS, apply_to_values
from dicewright.language.nodes import Fault, Op
from dicewright.support.records import quick_record

Directions = frozenset[tuple[int, int]]
"""Pairs of a reading's place and a way that it could move: 1 for up, -1 for down."""

SETTLED: Directions = frozenset()
_MOST_CELLS = 200


@quick_record
class ValueBounds:
    """Each end is a whole number or infinite, and they differ."""

    low: Any
    high: Any

    def __add__(self, other: "ValueBounds | int") -> "ValueBounds":
        low, high = ends(other)
        return ValueBounds(self.low + low, self.high + high)

    __radd__ = __add__

    def __rmul__(self, times: int) -> "ValueBounds | int":
        return _hull([_times(times, self.low), _times(times, self.high)])


ANY = ValueBounds(-inf, inf)
MAYBE = ValueBounds(0, 1)


def span(low: Any, high: Any) -> ValueBounds | int:
    return int(low) if low == high else ValueBounds(low, high)


def ends(value: ValueBounds | Fault | int) -> tuple[Any, Any]:
    if isinstance(value, Fault):
        return -inf, inf
    return (value.low, value.high) if isinstance(value, ValueBounds) else (value, value)


def is_sure(values: Iterable[Any]) -> bool:
    """Whether none of them is known only between bounds."""
    return not any(map(isinstance, values, repeat(ValueBounds)))


def _hull(numbers: Sequence[Any]) -> ValueBounds | int:
    return span(min(numbers), max(numbers))


def _times(left: Any, right: Any) -> Any:
    return left * right if left and right else 0


def apply_to_bounds(node: Op, values: Sequence[Any]) -> Any:
    """One operation, giving every value that it could have."""
    name = node.name
    deciding = values[:1] if name == "if" else values
    if not any(map(isinstance, deciding, repeat(ValueBounds))):
        return apply_to_values(node, values)
    if name == "if":
        return _hull([*ends(values[1]), *ends(values[2])])
    if name in ("and", "or", "first"):
        return _in_turn(name, values)
    for value in values:
        if isinstance(value, Fault):
            return value
    if name in ("/", "%") and values[1] == 0:
        return node.fault
    lows, highs = zip(*map(ends, values), strict=True)
    if name in COMPARISONS:
        return _compare(name, lows[0] - highs[1], highs[0] - lows[1])
    if node.cells is not None:
        return _looked_up(node.cells, lows, highs)
    return _arithmetic(name, lows, highs)


def _looked_up(cells: Mapping[Any, int], lows: Sequence[Any], highs: Sequence[Any]) -> Any:
    """Nothing is known if some key between the bounds has no cell, since that would be a fault."""
    if prod(high - low + 1 for low, high in zip(lows, highs, strict=True)) > _MOST_CELLS:
        return ANY
    keys = product(*(range(low, high + 1) for low, high in zip(lows, highs, strict=True)))
    found = list(map(cells.get, keys))
    return ANY if None in found else _hull(found)


def _in_turn(name: str, values: Sequence[Any]) -> Any:
    unsure: list[int] = []
    for index, value in enumerate(values):
        if isinstance(value, Fault) and not unsure:
            return value
        if isinstance(value, ValueBounds | Fault):
            unsure.append(index)
        elif name == "first" and value:
            return _hull([*unsure, index])
        elif name != "first" and bool(value) == (name == "or"):
            return value
    return _hull([*unsure, -1]) if name == "first" else MAYBE


def _compare(name: str, low: Any, high: Any) -> ValueBounds | int:
    """The two sides' difference is from `low` to `high`."""
    holds = COMPARISONS[name]
    sure = holds(low, 0) == holds(high, 0) == holds(0 if low < 0 < high else low, 0)
    return int(holds(low, 0)) if sure else MAYBE


def _arithmetic(name: str, lows: Sequence[Any], highs: Sequence[Any]) -> ValueBounds | int:
    low, high = lows[0], highs[0]
    if name == "not":
        return MAYBE
    if name in ("min", "max"):
        choose = min if name == "min" else max
        return span(choose(lows), choose(highs))
    if name == "abs":
        return span(max(low, -high, 0), max(-low, high))
    if name == "*":
        return _hull([_times(a, b) for a in (low, high) for b in (lows[1], highs[1])])
    if name == "/" and lows[1] == highs[1]:
        by = lows[1]
        return _hull([end * by if abs(end) == inf else end // by for end in (low, high)])
    if name == "/" and lows[1] > 0 and low >= 0:
        return span(0, high)
    if name == "%" and lows[1] > 0:
        return span(0, highs[1] - 1)
    return ANY
