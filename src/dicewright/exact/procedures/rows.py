"""A table of weights for one throw, draw or choice, made by reading each way that it can go."""

from collections.abc import Mapping, Sequence
from math import gcd
from typing import Any, NamedTuple

from dicewright.exact.bounds.intervals import is_sure
from dicewright.exact.procedures.explosions import UNFOLLOWED
from dicewright.language.procedures.evaluation import Function
from dicewright.language.procedures.instructions import Values
from dicewright.support.budget import afford, reserve, spend


class Table(NamedTuple):
    """`weights` add up to less than `total` if a roll within may never end.

    A choice has a total of 0, and in place of each weight the first option that gives the row.
    Where explosions are left unsettled, one row is `UNFOLLOWED`.
    """

    rows: list[Values]
    weights: Any
    total: int


class Factor(NamedTuple):
    """Values that are independent of the rest of a throw."""

    keys: Sequence[int]
    rows: Mapping[Values, int]
    total: int


def table_with(rows: Mapping[Values, int], total: int) -> Table:
    spend(2 + len(rows) / 4, "Listing the throws")
    weights = list(rows.values())
    if (common := gcd(total, *weights)) > 1:
        weights = [weight // common for weight in weights]
    return Table(list(rows), weights, total // common)


def without_bounds(table: Table) -> Table:
    """With one row, `UNFOLLOWED`, for all those that have a value between bounds."""
    if not table.total:
        return table
    rows: dict[Values, int] = {}
    for row, weight in zip(table.rows, table.weights, strict=True):
        key = row if is_sure(row) else UNFOLLOWED
        rows[key] = rows.get(key, 0) + weight
    return table_with(rows, table.total)


def crossed(left: Factor, right: Factor) -> Factor:
    size = len(left.rows) * len(right.rows)
    afford(2 * size, f"the {size:,} ways that one throw can go")
    reserve(200 * size, f"the {size:,} ways that one throw can go")
    rows = {a + b: one * other for a, one in left.rows.items() for b, other in right.rows.items()}
    return Factor([*left.keys, *right.keys], rows, left.total * right.total)


def table_read(
    keys: Sequence[int], ways: Mapping[Values, int], total: int, values: list[Any], row_of: Function
) -> Table:
    """The rows that are read from the values, with each of these ways to fill in some keys."""
    spend(2 * len(ways), "Listing the throws")
    values = [*values, *[None] * (max(keys, default=0) + 1 - len(values))]
    rows: dict[Values, int] = {}
    for found, weight in ways.items():
        for key, value in zip(keys, found):  # noqa: B905 - `strict` is slow
            values[key] = value
        row = UNFOLLOWED if UNFOLLOWED in found else row_of(values)
        rows[row] = rows.get(row, 0) + weight
    return table_with(rows, total)
