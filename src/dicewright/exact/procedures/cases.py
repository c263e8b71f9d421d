"""Many ways that a procedure can have gone, held as a column for each of its values.

An instruction is carried out for all of them at once, which is far quicker than one by one. A value
that is the same in all, such as a loop's number, is held only once.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from itertools import chain, compress, count, repeat
from math import lcm
from operator import itemgetter, mul
from typing import Any, NamedTuple

from dicewright.exact.weights import Columns, collapsed, rows_of
from dicewright.support.budget import spend

DOING = "Following every throw"


class Cases(NamedTuple):
    """By key, the values that are the `same` in every case, and a column for each of the others."""

    same: dict[int, Any]
    columns: dict[int, list[Any]]
    weights: list[int]
    denominator: int

    @classmethod
    def of(cls, keys: Sequence[int], rows: Sequence[Sequence[Any]]) -> "Cases":
        """A case of weight 1 for each row of values."""
        found = cls({}, {}, [1] * len(rows), 1)
        found.put_rows(keys, rows)
        return found

    def column(self, key: int) -> list[Any]:
        return self.columns.get(key) or [self.same.get(key)] * len(self.weights)

    def rows(self, keys: Sequence[int]) -> Iterable[tuple[Any, ...]]:
        spend(len(self.weights) * (len(keys) + 1) / 10, DOING)
        return rows_of(list(map(self.column, keys)), len(self.weights))

    def numbered(self, keys: Sequence[int]) -> tuple[list[tuple[Any, ...]], list[int]]:
        """The different rows of these keys' values, and which of them each case has."""
        numbers = defaultdict[tuple[Any, ...], int](count().__next__)
        own = list(map(numbers.__getitem__, self.rows(keys)))
        return list(numbers), own

    def part(self, some: slice) -> "Cases":
        columns = {key: one[some] for key, one in self.columns.items()}
        return Cases(dict(self.same), columns, self.weights[some], self.denominator)

    def put(self, key: int, values: list[Any]) -> None:
        """There is a value for each case, or one for all."""
        if values[0] == values[-1] and values.count(values[0]) == len(values):
            self.same[key] = values[0]
            self.columns.pop(key, None)
        else:
            self.columns[key] = values
            self.same.pop(key, None)

    def put_rows(self, keys: Sequence[int], rows: Sequence[Sequence[Any]]) -> None:
        for at, key in enumerate(keys):
            self.put(key, list(map(itemgetter(at), rows)))

    def where(self, holds: Sequence[Any], keys: Set[int]) -> "Cases":
        """Those that a condition holds in, with only the values that have these keys."""
        columns = {k: list(compress(one, holds)) for k, one in self.columns.items() if k in keys}
        spend(len(holds) * (len(columns) + 1) / 50, DOING)
        return Cases(dict(self.same), columns, [*compress(self.weights, holds)], self.denominator)

    def distinct(self, keys: Set[int]) -> "Cases":
        """With those as one that differ in none of these keys."""
        own = [key for key in self.columns if key in keys]
        spend(len(self.weights) * (len(own) + 2) / 5, DOING)
        whole = Columns([], self.weights, self.denominator)
        rows = collapsed([self.columns[key] for key in own], whole, True).rows
        columns = dict(zip(own, map(list, zip(*rows, strict=True)), strict=True))
        return Cases(dict(self.same), columns, list(rows.values()), self.denominator)

    def thrown(self, keys: Sequence[int], ways: Sequence[Mapping[Any, int]]) -> "Cases":
        """Each case becomes one for each of its `ways`, which have values for these keys."""
        sizes, totals = list(map(len, ways)), {id(one): one for one in ways}
        total = {at: sum(one.values()) for at, one in totals.items()}
        common = lcm(*total.values())
        shares = (w * common // total[id(one)] for w, one in zip(self.weights, ways, strict=True))
        weights = map(mul, _each(shares, sizes), chain.from_iterable(w.values() for w in ways))
        return self._branched(keys, ways, weights, self.denominator * common)

    def chosen(self, keys: Sequence[int], options: Sequence[Collection[Any]]) -> "Cases":
        """Each case becomes one for each of its options, with all of its weight."""
        weights = _each(self.weights, list(map(len, options)))
        return self._branched(keys, options, weights, self.denominator)

    def _branched(
        self, keys: Sequence[int], ways: Sequence[Collection[Any]], weights: Iterable[int], of: int
    ) -> "Cases":
        sizes = list(map(len, ways))
        spend(sum(sizes) * (len(self.columns) + len(keys) + 2) / 12 + len(sizes), DOING)
        columns = {key: _each(one, sizes) for key, one in self.columns.items()}
        found = Cases(dict(self.same), columns, list(weights), of)
        found.put_rows(keys, list(chain.from_iterable(ways)))
        return found


def _each(values: Iterable[Any], times: Sequence[int]) -> list[Any]:
    return list(chain.from_iterable(map(repeat, values, times)))


def together(some: Sequence[Cases], keys: Set[int]) -> Cases:
    """Cases that have come to one place by different ways."""
    if len(some) == 1:
        return some[0]
    found = Cases({}, {}, [], lcm(*(one.denominator for one in some)))
    for one in some:
        scale = found.denominator // one.denominator
        found.weights.extend(one.weights if scale == 1 else map(mul, one.weights, repeat(scale)))
    for key in keys:
        if any(key in one.columns or one.same.get(key) != some[0].same.get(key) for one in some):
            found.columns[key] = list(chain.from_iterable(one.column(key) for one in some))
        else:
            found.same[key] = some[0].same.get(key)
    spend(len(found.weights) * (len(found.columns) + 1) / 50, DOING)
    return found
