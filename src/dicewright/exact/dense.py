"""A joint distribution as an array, which is how a polynomial's weights come out.

The 1s and the sum of 2d2 have the axes (0, 1, 2) and (2, 3, 4), and so nine weights:
0, 0, 1, 0, 2, 0, 1, 0, 0. Scaling or moving a reading is done to its axis, not to every row.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, product
from operator import itemgetter
from typing import Any, NamedTuple

from dicewright.exact.weights import Columns, Row, Weights, tabulate
from dicewright.language.nodes import Column, Node, Sum

# So few weights of one reading are put in a dictionary, where they are quicker to look up.
_FEW = 50
_RANGES = {range}


class DenseTable(NamedTuple):
    axes: Sequence[Sequence[int]]
    """Each reading's values."""
    order: Sequence[int]
    """The readings, from the one that changes most slowly along the weights."""
    weights: Sequence[int]
    """The zeros at the end may be left off."""
    denominator: int


def as_range(values: Sequence[int]) -> Sequence[int]:
    """As a range if they are evenly spaced, so that a value's place takes no search."""
    step = values[1] - values[0] if len(values) > 1 else 1
    span = range(values[0], values[0] + step * len(values), step or 1)
    return span if list(span) == values else values


def columns_of(table: DenseTable | Columns) -> Columns:
    if isinstance(table, Columns):
        return table
    values = list(map(list, zip(*_keys(table), strict=True))) or [[] for _ in table.axes]
    return Columns(values, list(filter(None, table.weights)), table.denominator)


class ListedWeights(Mapping[Any, int]):
    """An array whose axes are ranges, read by rows. With `bare`, a key is its one value."""

    def __init__(self, table: DenseTable, bare: bool = False) -> None:
        self.table, self._bare = table, bare
        self.weights = table.weights

    def __getitem__(self, key: Any) -> int:
        row, axes, at = (key,) if self._bare else key, self.table.axes, 0
        try:
            for place in self.table.order:
                at = at * len(axes[place]) + axes[place].index(row[place])
            weight = self.weights[at] if type(row) is tuple and len(row) == len(axes) else 0
        except (ValueError, LookupError, TypeError):
            weight = 0
        if not weight:
            raise KeyError(key)
        return weight

    def __iter__(self) -> Iterator[Any]:
        return compress(self.table.axes[0], self.weights) if self._bare else _keys(self.table)

    def __len__(self) -> int:
        return len(self.weights) - self.weights.count(0)

    def values(self) -> Any:
        return list(filter(None, self.weights))

    def items(self) -> Any:
        return list(zip(self, filter(None, self.weights), strict=True))


class Tabulation:
    """Some arithmetic over the readings, for one table after another."""

    def __init__(self, nodes: Sequence[Node], readings: int) -> None:
        self._nodes = nodes
        keys = [node.key for node in nodes if isinstance(node, Column)]
        self._as_they_are = len(keys) == len(nodes) and keys == list(range(readings))
        self._sums = [] if self._as_they_are else list(map(_linear, nodes))

    def of(self, table: DenseTable | Columns) -> Weights:
        if isinstance(table, DenseTable):
            found = table if self._as_they_are else self._along_axes(table)
            if found and (rows := self._rows(found)) is not None:
                return Weights(rows, table.denominator)
        return tabulate(self._nodes, columns_of(table))

    def _rows(self, table: DenseTable) -> Mapping[Row, int] | None:
        """None if a value comes twice on an axis, so that weights would have to be added up."""
        is_long = len(table.axes) > 1 or len(table.weights) > _FEW
        if is_long and _RANGES.issuperset(map(type, table.axes)):
            return ListedWeights(table)
        if table.axes and not is_long and 0 not in table.weights:
            rows = dict(zip(zip(table.axes[0]), table.weights, strict=False))
            return rows if len(rows) == len(table.weights) else None
        nonzero = list(filter(None, table.weights))
        rows = dict(zip(_keys(table), nonzero, strict=True))
        return rows if len(rows) == len(nonzero) else None

    def _along_axes(self, table: DenseTable) -> DenseTable | None:
        """The results as an array too, if each is a multiple of one reading that varies."""
        axes, places = [], []
        for one in self._sums:
            if one is None:
                return None
            constant, terms = one
            varying = [place for place in terms if len(table.axes[place]) > 1]
            if len(varying) != 1:
                return None
            places.append(place := varying[0])
            constant += sum([terms[at] * table.axes[at][0] for at in terms if at != place])
            axes.append(_scaled(table.axes[place], terms[place], constant))
        order = [place for place in table.order if len(table.axes[place]) > 1]
        if sorted(order) != sorted(places):
            return None
        return DenseTable(axes, list(map(places.index, order)), table.weights, table.denominator)


def _keys(table: DenseTable) -> Iterator[Row]:
    """The values at each weight that is not 0."""
    axes, order, weights, _ = table
    keys, places = compress(product(*map(axes.__getitem__, order)), weights), sorted(order)
    return keys if order == places else map(itemgetter(*map(order.index, places)), keys)


def _linear(node: Node) -> tuple[int, dict[int, int]] | None:
    """Its constant, and how many times it takes each column, if it only adds them up."""
    if isinstance(node, Column):
        return 0, {node.key: 1}
    if not isinstance(node, Sum):
        return None
    constant = node.constant
    terms: dict[int, int] = {}
    for times, term in node.terms:
        if not (inner := _linear(term)):
            return None
        constant += times * inner[0]
        for key, more in inner[1].items():
            terms[key] = terms.get(key, 0) + times * more
    return constant, terms


def _scaled(axis: Sequence[int], times: int, plus: int) -> Sequence[int]:
    if times and isinstance(axis, range):
        return range(axis.start * times + plus, axis.stop * times + plus, axis.step * times)
    return [value * times + plus for value in axis]
