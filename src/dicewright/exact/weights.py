"""A joint distribution as whole-number weights, and arithmetic over all its rows at once."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, compress, repeat
from math import lcm
from operator import eq, itemgetter, mul, not_
from typing import Any, NamedTuple

from dicewright.errors import DicewrightError
from dicewright.exact.bounds.intervals import apply_to_bounds
from dicewright.language.arithmetic import add_values, evaluate_column, operations
from dicewright.language.nodes import Column, Const, Fault, Node, Op, Sum
from dicewright.support.budget import TABLE_BYTES, afford, reserve, spend

Row = tuple[Any, ...]
Values = list[list[Any]]

NEGLIGIBLE = Fraction(1, 10**12)
"""A chance of unsettled throws that is too small to follow further."""

_SLICE = 20_000
_SLOW_SLICE = 500


class Weights(NamedTuple):
    """A weight for each combination of values. 2d2's total is {(2,): 1, (3,): 2, (4,): 1} of 4.

    `whole` says that every value is a whole number, and none a ValueBounds or a Fault.
    """

    rows: Mapping[Row, int]
    denominator: int
    whole: bool = True


class Columns(NamedTuple):
    """The same by columns, a list of values for each reading. Rows may repeat."""

    values: Values
    weights: list[int]
    denominator: int


def check_total(table: Weights) -> None:
    """Refuse a table that has lost or gained probability, so that it never becomes a figure."""
    weights = table.rows.values()
    if (total := sum(weights)) != table.denominator or min(weights) < 0:
        raise DicewrightError(
            "dicewright's own check failed: the chances that it worked out are not a whole "
            f"distribution (they add up to {total / table.denominator:.4%}). No figure is given. "
            "This is a fault in dicewright and not in the rule: please report it. Until it is "
            "mended, a sample will give an estimate."
        )


def mean_of(table: Weights) -> Fraction:
    return Fraction(sum([row[0] * weight for row, weight in table.rows.items()]), table.denominator)


def table_bytes(rows: int, columns: int, denominator: int) -> int:
    return rows * (120 + 24 * columns + denominator.bit_length() // 7)


def reserve_rows(rows: int, columns: int, denominator: int) -> None:
    """Pay for a table of this size, before it is made."""
    size = table_bytes(rows, columns, denominator)
    if size > TABLE_BYTES:
        reserve(size, f"{rows:,} possible results")
    spend(size / 400, "Listing the results")


def kept(table: Columns, mask: Sequence[Any]) -> Columns:
    values = list(map(list, map(compress, table.values, repeat(mask))))
    return Columns(values, list(compress(table.weights, mask)), table.denominator)


def stacked(cases: Sequence[tuple[Fraction | int, Columns]]) -> Columns:
    """Cases that exclude each other, each with its chance, as one table."""
    if len(cases) == 1 and cases[0][0] == 1:
        return cases[0][1]
    denominator = lcm(*[chance.denominator * table.denominator for chance, table in cases])
    whole = Columns([[] for _ in cases[0][1].values], [], denominator)
    reserve_rows(sum([len(table.weights) for _, table in cases]), len(whole.values), denominator)
    for chance, table in cases:
        scale = chance.numerator * (denominator // (chance.denominator * table.denominator))
        spend(len(table.weights) * _product_steps(scale, table.denominator), "Adding up the cases")
        whole.weights.extend(map(mul, table.weights, repeat(scale)))
        for column, more in zip(whole.values, table.values, strict=True):
            column += more
    return whole


def _product_steps(left: int, right: int) -> float:
    return 0.05 + left.bit_length() * right.bit_length() / 800_000


def as_columns(table: Weights, width: int) -> Columns:
    values = [list(map(itemgetter(place), table.rows)) for place in range(width)]
    return Columns(values, list(table.rows.values()), table.denominator)


def merged(cases: Sequence[Weights]) -> Weights:
    """Tables of throws that exclude each other, as one."""
    if len(cases) == 1:
        return cases[0]
    denominator = lcm(*[table.denominator for table in cases])
    rows: dict[Row, int] = {}
    for table in cases:
        scale = denominator // table.denominator
        steps = 0.3 + _product_steps(scale, table.denominator)
        spend(len(table.rows) * steps, "Adding up the cases")
        for row, weight in table.rows.items():
            rows[row] = rows.get(row, 0) + weight * scale
    return Weights(rows, denominator, all(table.whole for table in cases))


def where_first_holds(table: Weights) -> Weights:
    """The rows in which the first value, a condition, is true. They are given without it."""
    for row in () if table.whole else table.rows:
        if isinstance(row[0], Fault):
            raise row[0].error()
    return table._replace(rows={row[1:]: w for row, w in table.rows.items() if row[0]})


def crossed(left: Weights, right: Weights) -> Columns:
    """Two independent tables side by side. Neither is empty."""
    denominator, size = left.denominator * right.denominator, len(left.rows) * len(right.rows)
    reserve_rows(size, len(next(iter(left.rows))) + len(next(iter(right.rows))), denominator)
    spend(size * _product_steps(left.denominator, right.denominator), "Combining independent dice")
    values = [
        list(chain.from_iterable(map(repeat, column, repeat(len(right.rows)))))
        for column in zip(*left.rows, strict=True)
    ]
    values += [list(column) * len(left.rows) for column in zip(*right.rows, strict=True)]
    weights = [one * other for one in left.rows.values() for other in right.rows.values()]
    return Columns(values, weights, denominator)


def tabulate(nodes: Sequence[Node], table: Columns, whole: bool = True) -> Weights:
    """The distribution of some arithmetic over the columns."""
    if not whole:
        spend(len(table.weights) * (0.2 + len(table.values) / 10), "Reading the results")
        kinds = rows_of([list(map(type, one)) for one in table.values], len(table.weights))
        plain = list(map(eq, kinds, repeat((int,) * len(table.values))))
        odd = kept(table, list(map(not_, plain)))
        results = [one_by_one(node, odd.values, len(odd.weights)) for node in nodes]
        return merged([tabulate(nodes, kept(table, plain)), collapsed(results, odd, False)])
    results = []
    for node in nodes:
        if isinstance(node, Column):
            results.append(table.values[node.key])
        else:
            column, fine = computed_column(node, table.values, len(table.weights))
            results.append(column)
            whole &= fine
    return collapsed(results, table, whole)


def computed_column(node: Node, columns: Values, size: int) -> tuple[list[Any], bool]:
    """A node's value in each row, and whether all of them are numbers."""
    if size > _SLICE:
        afford(size * operations(node) / 15, f"{size:,} possible results")
        values, whole = [], True
        for start in range(0, size, _SLICE):
            part = [column[start : start + _SLICE] for column in columns]
            more, fine = computed_column(node, part, min(_SLICE, size - start))
            values += more
            whole &= fine
        return values, whole
    if size > _SLOW_SLICE:
        spend(size * operations(node) / 15, "Reading the results")
    try:
        values = evaluate_column(node, partial(_cell, columns), size)
    except (ArithmeticError, KeyError, TypeError):
        return one_by_one(node, columns, size), False
    return list(map(int, values)) if isinstance(node, Op) else values, True


def _cell(row: Sequence[Any], leaf: Any) -> Any:
    return row[leaf.key]


def one_by_one(node: Node, columns: Values, size: int) -> list[Any]:
    """For rows that may hold bounds or faults. No operation is done twice on the same values."""
    if isinstance(node, Column):
        return columns[node.key]
    if isinstance(node, Op):
        args, work = node.args, partial(apply_to_bounds, node)
    elif isinstance(node, Sum):
        args, work = tuple([term for _, term in node.terms]), partial(add_values, node)
    else:
        return [node.value if isinstance(node, Const) else node] * size
    values = [one_by_one(arg, columns, size) for arg in args]
    spend(size * (0.3 + len(args) / 5), "Reading the results")
    known: dict[Row, Any] = dict.fromkeys(rows_of(values, size))
    for index, row in enumerate(known):
        if not index % _SLOW_SLICE:
            rows = min(_SLOW_SLICE, len(known) - index)
            spend(rows * (2 + len(args)), "Reading the results", index / len(known))
        value = work(row)
        known[row] = int(value) if isinstance(value, bool) else value
    return list(map(known.__getitem__, rows_of(values, size)))


def rows_of(columns: Sequence[Iterable[Any]], size: int) -> Iterable[Row]:
    return zip(*columns, strict=True) if columns else repeat((), size)


def collapsed(results: Values, table: Columns, whole: bool) -> Weights:
    """The table's weights, added up by these results."""
    size = len(table.weights)
    rows = dict(zip(rows_of(results, size), table.weights, strict=False))
    if len(rows) < size:
        rows = dict.fromkeys(rows, 0)
        for key, weight in zip(rows_of(results, size), table.weights, strict=True):
            rows[key] += weight
    whole = whole or {int}.issuperset(map(type, chain.from_iterable(rows)))
    return Weights(rows, table.denominator, whole)
