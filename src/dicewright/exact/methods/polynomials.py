"""Polynomials in one variable, three ways. Several readings share the exponent as its digits.

A d3 that is read for its sum and for its 1s has the readings (1, 1), (2, 0) and (3, 0). For two
such dice the sum, less its least value, has 5 values, so a 1 counts 5: the die is x^5 + x + x^2.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from itertools import repeat, starmap
from math import inf
from operator import add
from struct import Struct, iter_unpack, pack, unpack
from typing import Any

from dicewright.exact.dense import DenseTable
from dicewright.exact.weights import Columns, reserve_rows
from dicewright.support.budget import reserve, steps_left

Poly = Any

# FLINT takes this many steps to import, and in a browser it must be fetched first.
IMPORTING_FLINT = 40_000
# In a browser its products are 25 to 50 times slower than natively. Python loses far less there.
FLINT_SLOWDOWN = 30 if sys.platform == "emscripten" else 1
# Python's own integers are as quick as FLINT for work under this many steps.
_TRIFLING = 100
# A product needs several times its own size while it is made, and cannot be interrupted.
_COPIES = 4
_DENSE_BYTES = 50_000_000
_FEW_ROWS = 50_000
_FORMATS = {2: "H", 4: "I", 8: "Q"}


@cache
def flint_module() -> Any:
    return import_module("flint")


class Ring(ABC):
    @abstractmethod
    def make(self, terms: Mapping[int, int]) -> Poly:
        """The polynomial with these weights at these exponents."""

    @abstractmethod
    def weights(self, poly: Poly, most: int) -> Sequence[int]:
        """The weight of each exponent from 0 up, given the `most` that a weight can be."""

    def term(self, exponent: int, weight: int) -> Poly:
        return self.shifted(self.make({0: weight}), exponent)

    def shifted(self, poly: Poly, by: int) -> Poly:
        return poly * self.make({by: 1})

    def low_product(self, left: Poly, right: Poly, below: int) -> Poly:
        """A product that need be right only in the terms under an exponent."""
        return left * right


class Packed(Ring):
    """One of Python's integers, with `width` bits for each weight (Kronecker substitution)."""

    def __init__(self, bits: int) -> None:
        self.width = next((size for size in (16, 32, 64) if bits <= size), -(-bits // 8) * 8)

    def make(self, terms: Mapping[int, int]) -> Poly:
        if len(terms) < 16:
            return sum([weight << at * self.width for at, weight in terms.items()])
        size = self.width // 8
        if size <= 8:
            weights = map(terms.get, range(length := max(terms) + 1), repeat(0))
            return int.from_bytes(pack(f"<{length}{_FORMATS[size]}", *weights), "little")
        slots = [bytes(size)] * (max(terms) + 1)
        for at, weight in terms.items():
            slots[at] = weight.to_bytes(size, "little")
        return int.from_bytes(b"".join(slots), "little")

    def term(self, exponent: int, weight: int) -> Poly:
        return weight << exponent * self.width

    def shifted(self, poly: Poly, by: int) -> Poly:
        return poly << by * self.width

    def low_product(self, left: Poly, right: Poly, below: int) -> Poly:
        if left.bit_length() + right.bit_length() <= below * self.width:
            return left * right
        mask = (1 << below * self.width) - 1
        return (left & mask) * (right & mask) & mask

    def weights(self, poly: Poly, most: int) -> Sequence[int]:
        size, slots = self.width // 8, -(-poly.bit_length() // self.width)
        if size > 8 and most.bit_length() <= 64 and slots < _FEW_ROWS:
            return Struct("<" + f"Q{size - 8}x" * slots).unpack(
                poly.to_bytes(slots * size, "little")
            )
        return self.joined([poly], slots)

    def joined(self, polys: Sequence[int], slots: int) -> Sequence[int]:
        """So many weights of each polynomial, one after another."""
        size = self.width // 8
        if size <= 8:
            data = b"".join([poly.to_bytes(slots * size, "little") for poly in polys])
            return unpack(f"<{len(polys) * slots}{_FORMATS[size]}", data)
        data = b"".join([poly.to_bytes(slots * size) for poly in reversed(polys)])
        return list(starmap(int.from_bytes, iter_unpack(f"{size}s", data)))[::-1]


class Dense(Ring):
    """FLINT's list of weights."""

    def make(self, terms: Mapping[int, int]) -> Poly:
        weights = [0] * (max(terms, default=0) + 1)
        for exponent, weight in terms.items():
            weights[exponent] = weight
        return flint_module().fmpz_poly(weights)

    def shifted(self, poly: Poly, by: int) -> Poly:
        return poly.left_shift(by)

    def low_product(self, left: Poly, right: Poly, below: int) -> Poly:
        return left.mul_low(right, below)

    def weights(self, poly: Poly, most: int) -> Sequence[int]:
        return list(map(int, poly.coeffs()))


class Sparse(Ring):
    """FLINT's list of terms, for a polynomial that is nearly all zeros."""

    def __init__(self) -> None:
        self._context = flint_module().fmpz_mpoly_ctx.get(("x",), "lex")

    def make(self, terms: Mapping[int, int]) -> Poly:
        return self._context.from_dict({(exponent,): weight for exponent, weight in terms.items()})

    def weights(self, poly: Poly, most: int) -> Sequence[int]:
        terms = dict(zip(*self.terms(poly), strict=True))
        return [terms.get(at, 0) for at in range(max(terms, default=0) + 1)]

    def terms(self, poly: Poly) -> tuple[list[int], list[int]]:
        """Its exponents and weights, leaving out zeros."""
        reserve(len(poly) * 300, f"{len(poly):,} possible results")
        return [int(exponent) for (exponent,) in poly.monoms()], list(map(int, poly.coeffs()))


def power_by_squaring(poly: Poly, count: int, times: Callable[[Poly, Poly], Poly]) -> Poly:
    """For a `count` of at least 1. `times` may cut each product short."""
    power = poly
    for bit in f"{count:b}"[1:]:
        power = times(power, power)
        power = times(power, poly) if bit == "1" else power
    return power


def byte_size(slots: float, bits: int) -> float:
    return min(slots, 1e30) * max(bits, 16) / 8


def python_product(left: float, right: float) -> float:
    """The steps for Python to multiply integers of so many bytes, by Karatsuba's method."""
    short, long = sorted((left, right))
    return 0.1 + long * (short / 10_000 if short < 260 else float(short**0.585) / 1_000)


def flint_product(size: float, shorter: float = inf) -> float:
    """The steps for FLINT to make a product of so many bytes, given the `shorter` factor's terms.

    It multiplies by a very short factor a term at a time, which is far quicker.
    """
    return 2 + size / (1_400 if shorter < 7 else 120 if shorter < 30 else 40)


class Rings:
    """Chooses a ring for one plan. FLINT is brought in once going without has cost as much."""

    def __init__(self) -> None:
        self._in_python = 0.0

    def choose(self, slots: int, bits: int, terms: int, python_steps: float) -> Ring:
        """For a result of this length and size of weight, with at most `terms` that are not 0."""
        self._in_python += python_steps
        if python_steps <= _TRIFLING or self._in_python <= IMPORTING_FLINT:
            return Packed(bits)
        size = byte_size(slots, bits)
        # In a browser FLINT is also a download of 7 MB, so Python goes on while it can be spared.
        if FLINT_SLOWDOWN > 1 and size < 1_000_000 and self._in_python <= steps_left() / 4:
            return Packed(bits)
        if slots > 50 * terms or (slots > terms and size > _DENSE_BYTES):
            return Sparse()
        reserve(size * _COPIES, f"{slots:,} possible results")
        return Dense()


class MixedRadix:
    """Readings as the digits of an exponent. Each counts up from its own least value."""

    def __init__(self, sizes: Sequence[int], order: Sequence[int] | None = None) -> None:
        """`order` lists the readings from the highest digit down."""
        self.sizes, self.strides, self.slots = sizes, [1] * len(sizes), 1
        self.order = list(range(len(sizes)) if order is None else order)
        for place in reversed(self.order):
            self.strides[place] = self.slots
            self.slots *= sizes[place]

    def table(
        self, ring: Ring, poly: Poly, lows: Sequence[int], denominator: int
    ) -> DenseTable | Columns:
        if type(ring) is Sparse:  # The first `isinstance` of an ABC is slower than a small table.
            return self.columns(*ring.terms(poly), lows, denominator)
        weights = ring.weights(poly, denominator)
        rows = len(weights) - (weights.count(0) if len(weights) > _FEW_ROWS else 0)
        reserve_rows(rows, len(lows), denominator)
        ends = map(add, lows, map(min, self.sizes, repeat(len(weights))))
        return DenseTable(list(map(range, lows, ends)), self.order, weights, denominator)

    def columns(
        self, exponents: list[int], weights: list[int], lows: Sequence[int], denominator: int
    ) -> Columns:
        reserve_rows(len(weights), len(lows), denominator)
        digits = zip(self.strides, self.sizes, lows, strict=True)
        values = [[at // by % size + low for at in exponents] for by, size, low in digits]
        return Columns(values, weights, denominator)
