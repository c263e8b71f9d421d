"""Many ways that a procedure can have gone, held as a column for each of its values.

An instruction is carried out for all of them at once, which is far quicker than one by one. A value
that is the same in all, such as a loop's number, is held only once.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain, compress, repeat
from math import lcm
from operator import mul
from typing import Any, NamedTuple

from dicewright.exact.weights import Columns, collapsed
from dicewright.support.budget import spend

DOING = "Following every throw"


class Cases(NamedTuple):
    """By key, the values that are the `same` in every case, and a column for each of the others."""

    same: dict[int, Any]
    columns: dict[int, list[Any]]
    weights: list[int]
    denominator: int

    def column(self, key: int) -> list[Any]:
        return self.columns.get(key) or [self.same.get(key)] * len(self.weights)

    def put(self, key: int, values: Sequence[Any]) -> None:
        """There is a value for each case, or one for all."""
        if values[0] == values[-1] and values.count(values[0]) == len(values):
            self.same[key] = values[0]
            self.columns.pop(key, None)
        else:
            self.columns[key] = list(values)
            self.same.pop(key, None)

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
        spend(sum(sizes) * (len(self.columns) + len(keys) + 2) / 12 + len(sizes), DOING)
        total = {at: sum(one.values()) for at, one in totals.items()}
        common = lcm(*total.values())
        shares = (w * common // total[id(one)] for w, one in zip(self.weights, ways, strict=True))
        weights = map(mul, _each(shares, sizes), chain.from_iterable(w.values() for w in ways))
        columns = {key: _each(one, sizes) for key, one in self.columns.items()}
        found = Cases(dict(self.same), columns, list(weights), self.denominator * common)
        for key, values in zip(keys, zip(*chain.from_iterable(ways), strict=True), strict=True):
            found.put(key, values)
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
