"""Shortening a table of situations and their best choices, without changing what it says.

A situation has a value in each column: a number, or some dice. Of the rows that come out, just one
fits each situation that went in. So 1, 2 and 3 with "go", and 4 with "stop", become two rows.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from math import gcd
from typing import Any, TypeVar

Situation = tuple[Any, ...]
Rows = dict[Situation, str]
Best = TypeVar("Best")

ANY = "any"
_LONG = 20


def without_column(rows: Mapping[Situation, Best], column: int) -> dict[Situation, Best] | None:
    """None if the choice depends on that column."""
    fewer: dict[Situation, Best] = {}
    for held, best in rows.items():
        if fewer.setdefault(held[:column] + held[column + 1 :], best) != best:
            return None
    return fewer


def shortened(rows: Rows, kept: int = 0) -> Rows:
    """Numbers become ranges, and a value that makes no difference in its row becomes ANY.

    So many columns on the left are `kept`, even where the others would settle the choice.
    """
    return _from_left(rows, list(map(_stride, zip(*rows, strict=True))), kept)


def _stride(column: Sequence[Any]) -> int:
    """Scores of 50, 100 and 150 are neighbours, if the column has nothing between fifties."""
    numbers = sorted({value for value in column if isinstance(value, int)})
    return gcd(*(number - numbers[0] for number in numbers)) if numbers[2:] else 1


def _from_left(rows: Rows, strides: Sequence[int], kept: int) -> Rows:
    if not strides:
        return rows
    groups: dict[Any, Rows] = {}
    for held, best in rows.items():
        groups.setdefault(held[0], {})[held[1:]] = best
    if kept <= 0 and len(groups) > 1 and (fewer := without_column(rows, 0)):
        groups = {ANY: fewer}
    found: Rows = {}
    alike: dict[tuple[Situation, str], list[int]] = {}
    for value, group in groups.items():
        for rest, best in _from_left(group, strides[1:], kept - 1).items():
            if isinstance(value, int):
                alike.setdefault((rest, best), []).append(value)
            else:
                found[value, *rest] = best
    for (rest, best), values in alike.items():
        for _, run in groupby(enumerate(sorted(values)), lambda one: one[1] - one[0] * strides[0]):
            numbers = [number for _, number in run]
            found[range(numbers[0], numbers[-1] + 1), *rest] = best
    return found


def usual_choice(rows: Rows) -> str | None:
    """The choice of most rows of a long table. One last row can then stand for all of those."""
    [(best, count)] = Counter(rows.values()).most_common(1)
    return best if len(rows) > _LONG and 2 * count > len(rows) else None
