"""Polynomials in one variable, three ways. Several readings share the exponent as its digits."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module
from itertools import compress, count
from operator import itemgetter
from struct import Struct, unpack
from typing import Any

from dicewright.exact.weights import Counts, reserve_rows
from dicewright.support.budget import TABLE_BYTES, reserve, too_big

Poly = Any

# Python's own integers win under the first size, and save importing FLINT under the second.
_TINY_BYTES, _SMALL_BYTES = 400, 12_000
_NARROW_BITS = 512
# A product needs several times its own size while it is made, and cannot be interrupted.
_DENSE_BYTES = TABLE_BYTES // 4
_CODES = {2: "H", 4: "I", 8: "Q"}


@cache
def _flint() -> Any:
    return import_module("flint")


class Ring(ABC):
    @abstractmethod
    def make(self, terms: Mapping[int, int]) -> Poly:
        """The polynomial with these weights at these exponents."""

    @abstractmethod
    def terms(self, poly: Poly) -> tuple[list[int], list[int]]:
        """Its exponents and weights, leaving out zeros."""

    def shifted(self, poly: Poly, by: int) -> Poly:
        return poly * self.make({by: 1})


class Packed(Ring):
    """One long integer, with `width` bits for each weight."""

    def __init__(self, bits: int, large: bool = False) -> None:
        self.width = next((size for size in (16, 32, 64) if bits <= size), -(-bits // 8) * 8)
        self._number = _flint().fmpz if large else int

    def make(self, terms: Mapping[int, int]) -> Poly:
        return self._number(sum([weight << at * self.width for at, weight in terms.items()]))

    def shifted(self, poly: Poly, by: int) -> Poly:
        return poly << by * self.width

    def terms(self, poly: Poly) -> tuple[list[int], list[int]]:
        number, size = int(poly), self.width // 8
        slots = -(-number.bit_length() // self.width)
        if size <= 8:
            layout = f"<{slots}{_CODES[size]}"
            weights: Sequence[int] = unpack(layout, number.to_bytes(slots * size, "little"))
        else:
            pieces = Struct(f"{size}s" * slots).unpack(number.to_bytes(slots * size))[::-1]
            used = list(map(bytes(size).__ne__, pieces))
            return list(compress(count(), used)), list(map(int.from_bytes, compress(pieces, used)))
        return list(compress(count(), weights)), list(filter(None, weights))


class Dense(Ring):
    def make(self, terms: Mapping[int, int]) -> Poly:
        weights = [0] * (max(terms, default=0) + 1)
        for exponent, weight in terms.items():
            weights[exponent] = weight
        return _flint().fmpz_poly(weights)

    def terms(self, poly: Poly) -> tuple[list[int], list[int]]:
        weights = poly.coeffs()
        return list(compress(count(), weights)), list(map(int, filter(None, weights)))


class Sparse(Ring):
    def __init__(self) -> None:
        self._context = _flint().fmpz_mpoly_ctx.get(("x",), "lex")

    def make(self, terms: Mapping[int, int]) -> Poly:
        return self._context.from_dict({(exponent,): weight for exponent, weight in terms.items()})

    def terms(self, poly: Poly) -> tuple[list[int], list[int]]:
        reserve(len(poly) * 300)
        return [int(exponent) for (exponent,) in poly.monoms()], list(map(int, poly.coeffs()))


def ring_for(slots: int, bits: int, terms: int) -> Ring:
    """The quickest ring for a result of this length and size of weight, with at most `terms`."""
    size = slots * max(bits, 16) // 8
    if size <= (_TINY_BYTES if "flint" in sys.modules else _SMALL_BYTES):
        return Packed(bits)
    if size > _DENSE_BYTES and terms >= slots:
        raise too_big("too much memory")
    if size > _DENSE_BYTES or slots > 50 * terms:
        return Sparse()
    return Packed(bits, large=True) if bits <= _NARROW_BITS else Dense()


class Digits:
    """Readings as the digits of an exponent. Each counts up from its own least value."""

    def __init__(self, sizes: Sequence[int], order: Iterable[int] | None = None) -> None:
        """`order` lists the readings from the lowest digit up."""
        self.sizes, self.strides, self.slots = sizes, [1] * len(sizes), 1
        self._tables: dict[tuple[int, int], list[int]] = {}
        for place in range(len(sizes)) if order is None else order:
            self.strides[place] = self.slots
            self.slots *= sizes[place]

    def counts(self, ring: Ring, poly: Poly, lows: Sequence[int], denominator: int) -> Counts:
        exponents, weights = ring.terms(poly)
        reserve_rows(len(weights), len(lows), denominator)
        columns = []
        for place, low in enumerate(lows):
            stride, size = self.strides[place], self.sizes[place]
            if size == 1:
                columns.append([low] * len(weights))
            elif size == self.slots:
                columns.append([at + low for at in exponents] if low else exponents)
            elif self.slots <= max(8 * len(weights), 1_000) and len(weights) > 1:
                table = self._tables.get((place, low)) or self._table(place, low)
                columns.append(list(itemgetter(*exponents)(table)))
            else:
                columns.append([at // stride % size + low for at in exponents])
        return Counts(columns, weights, denominator)

    def _table(self, place: int, low: int) -> list[int]:
        """One reading's value at every exponent."""
        cycle: list[int] = []
        for value in range(low, low + self.sizes[place]):
            cycle += [value] * self.strides[place]
        table = cycle * (self.slots // len(cycle))
        if self.slots <= 1_000:
            self._tables[place, low] = table
        return table
