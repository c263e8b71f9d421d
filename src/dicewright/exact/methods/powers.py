"""Readings that score each die by itself: a product of powers of the dice's polynomials.

Counting 5s and 6s, a d6 is 4 + 2x, or 2 + x in lowest terms. Three of them are
(2 + x)^3 = 8 + 12x + 6x^2 + x^3, so 6 throws in 27 have two successes.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress, islice, repeat, zip_longest
from itertools import product as pairs_of
from math import comb, lcm, prod
from operator import add, mul, sub
from typing import NamedTuple

from dicewright.exact.bounds.intervals import SETTLED, Directions
from dicewright.exact.dense import DenseTable
from dicewright.exact.dice import Sizes, dice_of
from dicewright.exact.methods.binomial import Binomial
from dicewright.exact.methods.caps import caps
from dicewright.exact.methods.polynomials import (
    IMPORTING_FLINT,
    MixedRadix,
    Packed,
    Poly,
    Ring,
    Rings,
    Sparse,
    byte_size,
    flint_product,
    power_by_squaring,
    python_product,
)
from dicewright.exact.methods.problem import Problem
from dicewright.exact.weights import Columns, Weights, as_columns, reserve_rows, rows_of
from dicewright.language.nodes import Node
from dicewright.support.budget import afford, reserve, spend

Score = tuple[int, ...]

# A product of this size takes less time than choosing how to make it.
_SHORT_BYTES = 1_000
_WORTH_CAPPING = 2_000
_MOST_CAPPED = 20_000


class ScoredDie:
    """A die as the readings see it: the weight of each combination of scores."""

    def __init__(self, weights: Mapping[Score, int]) -> None:
        self.weights, self.total = weights, sum(weights.values())
        columns = list(zip(*weights, strict=True))
        self.lows, self.highs = list(map(min, columns)), list(map(max, columns))
        self.spreads = list(map(sub, self.highs, self.lows))

    @property
    def is_ordinary(self) -> bool:
        """Whether its one score is a run of numbers, each with a weight of 1."""
        return self.total == len(self.weights) == self.spreads[0] + 1

    @cached_property
    def binomial(self) -> Binomial | None:
        return Binomial.fitting(self.weights) if len(self.lows) == 2 else None

    def most_terms(self, count: int) -> int:
        """How many different scores so many of these dice can have, at most."""
        return min(self.slots(count), comb(count + len(self.weights) - 1, count))

    def slots(self, count: int) -> int:
        return prod([count * spread + 1 for spread in self.spreads])

    def length(self, radix: MixedRadix) -> int:
        return sum(map(mul, self.spreads, radix.strides))

    def terms(self, radix: MixedRadix, lows: Sequence[int] | None = None) -> dict[int, int]:
        strides = radix.strides
        least = sum(map(mul, self.lows if lows is None else lows, strides))
        if len(strides) == 1:
            return {score - least: weight for (score,), weight in self.weights.items()}
        return {sum(map(mul, score, strides)) - least: w for score, w in self.weights.items()}

    def plus(self, other: "ScoredDie") -> "ScoredDie":
        """Both dice together, as one."""
        spend(len(self.weights) * len(other.weights), "Following re-rolls")
        weights: dict[Score, int] = {}
        for score, weight in self.weights.items():
            for more, times in other.weights.items():
                both = tuple(map(add, score, more))
                weights[both] = weights.get(both, 0) + weight * times
        return ScoredDie(weights)

    @staticmethod
    def mixed(choices: Sequence[tuple[int, "ScoredDie"]]) -> "ScoredDie":
        """One of these dice, chosen by weight."""
        common = lcm(*(die.total for _, die in choices))
        weights: dict[Score, int] = {}
        for times, die in choices:
            for score, weight in die.weights.items():
                weights[score] = weights.get(score, 0) + times * weight * (common // die.total)
        return ScoredDie(weights)


Factors = Sequence[tuple[ScoredDie, int]]


class Series(NamedTuple):
    """Dice that exploded, with the weight of each number of them. The last is that many or more."""

    die: ScoredDie
    weights: list[int]
    directions: Directions


class Powers:
    name = "powers of each die's polynomial"

    def __init__(self, problem: Problem) -> None:
        self._width, self._asked, self._rings = len(problem.points), problem.asked, Rings()
        self.dice = []
        for index, part in enumerate(problem.parts):
            dice, faces = dice_of(index), part.weights
            own = [map(points.get(dice, {}).get, faces, repeat(0)) for points in problem.points]
            weights: dict[Score, int] = {}
            for score, weight in zip(rows_of(own, len(faces)), faces.values(), strict=True):
                weights[score] = weights.get(score, 0) + weight
            self.dice.append(ScoredDie(weights if len(weights) > 1 else {score: 1}))

    def cost(self, sizes: Sizes) -> float:
        spans, terms, bits = [1] * self._width, 1, 0
        for die, count in zip(self.dice, sizes, strict=True):
            spans = list(map(add, spans, map(mul, die.spreads, repeat(count))))
            terms *= comb(count + len(die.weights) - 1, count)
            bits += count * die.total.bit_length()
        slots = min(prod(spans), 10**12)
        listing = min(slots, terms) * (1 + bits / 300)
        return 50 + listing + min(IMPORTING_FLINT, byte_size(slots, bits) / 50)

    def count(self, sizes: Sizes) -> DenseTable | Columns:
        factors = list(compress(zip(self.dice, sizes, strict=True), sizes))
        return product(factors, (), self._width, self._asked, self._rings)[SETTLED]

    def product(
        self, factors: Factors, series: Sequence[Series]
    ) -> dict[Directions, DenseTable | Columns]:
        return product(factors, series, self._width, self._asked, self._rings)


def product(
    factors: Factors,
    series: Sequence[Series],
    width: int,
    asked: Sequence[Node] | None,
    rings: Rings,
) -> dict[Directions, DenseTable | Columns]:
    """The dice's joint scores, by the directions in which further explosions could move them."""
    if len(factors) == 1 and not series and (table := _by_formula(*factors[0], asked is None)):
        return {SETTLED: table}
    ranges = [(die.lows, die.spreads, count) for die, count in factors]
    total = prod([die.total**count for die, count in factors])
    for die, weights, _ in series:
        floor = list(map(min, die.lows, repeat(0)))
        ranges.append(
            (floor, list(map(sub, map(max, die.highs, repeat(0)), floor)), len(weights) - 1)
        )
        total *= sum(weights) * die.total ** (len(weights) - 1)
    lows, sizes, scoring = [0] * width, [1] * width, [0] * width
    for floor, spreads, count in ranges:
        for at, spread in enumerate(spreads):
            lows[at] += floor[at] * count
            sizes[at] += spread * count
            scoring[at] += spread and count
    # A reading that few dice score is a high digit, so that the other dice stay short.
    radix, bits = (
        MixedRadix(sizes, sorted(range(width), key=scoring.__getitem__)),
        total.bit_length(),
    )
    if (size := byte_size(radix.slots, bits)) < _SHORT_BYTES and not series:
        ring: Ring = Packed(bits)
        spend(10 + len(factors) * python_product(size, size), "Multiplying the dice")
        poly = prod([ring.make(die.terms(radix)) ** count for die, count in factors])
        return {SETTLED: radix.table(ring, poly, lows, total)}
    if asked is not None and radix.slots > _WORTH_CAPPING:
        highs = [low + n - 1 for low, n in zip(lows, sizes, strict=True)]
        tops = list(map(sub, caps(asked, lows, highs), lows))
        small = MixedRadix([min(n, 2 * top + 1) for n, top in zip(radix.sizes, tops, strict=True)])
        if small.slots <= min(radix.slots // 4, _MOST_CAPPED):
            return {SETTLED: _capped(factors, small, tops, lows, total, rings)}
    if len(factors) == 1 and not series and (table := _by_formula(*factors[0], True)):
        return {SETTLED: table}
    factors = sorted(factors, key=lambda pair: pair[0].length(radix) * pair[1])
    terms = prod([die.most_terms(count) for die, count in factors])
    terms *= prod([die.most_terms(len(ws)) * len(ws) for die, ws, _ in series])
    choices = _python_ways(factors, radix, bits)
    passes = sum([len(one.weights) * (len(one.die.weights) + 4) for one in series])
    steps = sum(map(min, choices)) + size * (passes + 1) / 500
    # Series that move the readings in the same directions share their products.
    products = min(2 ** len(series) - 1, len(series) * 2 ** len({one.directions for one in series}))
    steps += products * python_product(size / 2, size / 2)
    ring = rings.choose(radix.slots, bits, terms, steps)
    if not isinstance(ring, Sparse):
        if not isinstance(ring, Packed):
            steps = flint_product(size) * (len(factors) + products + 1) / 2
            for die, weights, _ in series:
                steps += 2 * flint_product(byte_size(die.length(radix) * len(weights), bits))
        afford(steps, f"{radix.slots:,} possible results")
        spend(steps, "Multiplying the dice")
    poly = ring.make({0: 1})
    for (die, count), (by_shifts, by_squares) in zip(factors, choices, strict=True):
        poly = _times_power(ring, poly, die.terms(radix), count, bits, by_shifts < by_squares)
    found = {SETTLED: poly}
    for one, (floor, _, _) in zip(series, ranges[len(factors) :], strict=True):
        found = _times_series(ring, found, one, radix, floor, bits)
    return {key: radix.table(ring, part, lows, total) for key, part in found.items()}


def _by_formula(die: ScoredDie, count: int, whole: bool) -> DenseTable | Columns | None:
    """Powers that need no product of polynomials. Unless `whole`, capping may beat a long one."""
    if count == 1:
        return as_columns(Weights(die.weights, die.total), len(die.lows))
    if not whole and die.slots(count) > _WORTH_CAPPING:
        return None
    if len(die.lows) == 1 and die.is_ordinary:
        reserve_rows(die.slots(count), 1, total := die.total**count)
        values = range(count * die.lows[0], count * die.highs[0] + 1)
        return DenseTable([values], [0], _ordinary_sums(count, die.total), total)
    if die.binomial and die.binomial.cost(count) < IMPORTING_FLINT:
        return die.binomial.count(count)
    return None


def _python_ways(factors: Factors, radix: MixedRadix, bits: int) -> list[tuple[float, float]]:
    """For each factor in Python's integers: the steps a term at a time, and by squaring."""
    ways, before = [], 0.0
    for die, count in factors:
        own = byte_size(die.length(radix) * count, bits)
        by_shifts = count * len(die.weights) * (0.2 + (before + own / 2) / 1_200)
        ways.append(
            (by_shifts, 1.5 * python_product(own / 2, own / 2) + python_product(before, own))
        )
        before += own
    return ways


def _times_power(
    ring: Ring, poly: Poly, die: Mapping[int, int], count: int, bits: int, by_shifts: bool
) -> Poly:
    if isinstance(ring, Packed) and by_shifts:
        (lowest, first), *shifts = sorted((at * ring.width, weight) for at, weight in die.items())
        weights = set(die.values())
        for _ in range(count):
            times = {weight: poly * weight if weight > 1 else poly for weight in weights}
            poly = times[first] << lowest if lowest else times[first]
            for by, weight in shifts:
                poly += times[weight] << by
        return poly
    factor = ring.make(die)
    if not isinstance(ring, Sparse):
        return poly * factor**count
    for done in range(count):
        _pay_sparse(len(poly), len(die), bits, done / count, count - done)
        poly *= factor
    return poly


def _pay_sparse(left: int, right: int, bits: int, done: float | None, to_do: int = 1) -> None:
    """A sparse product's size cannot be foreseen, so it is watched as it grows."""
    costly, steps = f"over {left:,} possible results", 2 + left * right * (0.02 + bits / 8_000)
    reserve(left * max(bits // 8 + 100, right * 8), costly)
    afford(steps * to_do, costly)
    spend(steps, "Multiplying the dice", done)


def _times_series(
    ring: Ring,
    before: Mapping[Directions, Poly],
    series: Series,
    radix: MixedRadix,
    floor: Sequence[int],
    bits: int,
) -> dict[Directions, Poly]:
    """Times the sum of weight * die^n * idle^(last - n), whose last term is left unsettled."""
    die, weights, directions = series
    idle, factor = -sum(map(mul, floor, radix.strides)), ring.make(die.terms(radix, floor))
    last = len(weights) - 1
    parts = [
        ring.term(idle * (last - n), weight * die.total ** (last - n))
        for n, weight in enumerate(weights[:-1])
    ]
    # Neighbours are joined in pairs (Estrin's scheme), so that long products are few.
    square = factor
    while len(parts) > 1:
        if isinstance(ring, Sparse):
            _pay_sparse(sum(map(len, parts)) + len(square), len(square), bits, None)
        pairs = zip_longest(parts[::2], parts[1::2], fillvalue=0)
        parts = [low + high * square for low, high in pairs]
        square = square * square if len(parts) > 1 else square
    (settled,) = parts
    if isinstance(ring, Sparse):
        _pay_sparse(len(settled), len(die.weights) * last, bits, None)
    power = factor**last
    found: dict[Directions, Poly] = {}
    for so_far, poly in before.items():
        if isinstance(ring, Sparse):
            _pay_sparse(len(poly), len(settled), bits, None)
        for key, more in ((so_far, settled), (so_far | directions, power * weights[-1])):
            found[key] = found.get(key, 0) + poly * more
    return found


def _ordinary_sums(dice: int, sides: int) -> list[int]:
    """The weights of (1 + x + ... ) ** dice. Its derivative gives each from three earlier ones."""
    size, lead, lag = dice * (sides - 1) + 1, dice - 1, (dice + 1) * sides
    weights = [0] * sides + [1]
    last, lagging = 1, zip(islice(weights, 1, None), weights, strict=False)
    for at, (early, earlier) in zip(range(1, (size + 1) // 2), lagging, strict=False):
        last = (last * (at + lead) + early * (at - lag) + earlier * (size + sides - at)) // at
        weights.append(last)
    half = weights[sides:]
    return half + half[: size // 2][::-1]


def _capped(
    factors: Factors, radix: MixedRadix, tops: list[int], lows: list[int], total: int, rings: Rings
) -> DenseTable | Columns:
    """Powers by squaring, with whatever passes a reading's top folded back onto it."""
    bits, size = total.bit_length(), byte_size(radix.slots, total.bit_length())
    products = sum(2 * count.bit_length() for _, count in factors)
    in_python = python_product(size / 2, size / 2)
    ring, onto = rings.choose(radix.slots, bits, radix.slots, products * in_python), [0]
    steps = radix.slots / 2 + (in_python if isinstance(ring, Packed) else flint_product(size))
    for digits, top, stride in zip(radix.sizes, tops, radix.strides, strict=True):
        kept = [min(digit, top) * stride for digit in range(digits)]
        onto = [at + more for at in onto for more in kept]

    def folded(terms: Iterable[tuple[int, int]]) -> dict[int, int]:
        weights: dict[int, int] = {}
        for at, weight in terms:
            weights[onto[at]] = weights.get(onto[at], 0) + weight
        return weights

    def times(left: dict[int, int], right: dict[int, int]) -> dict[int, int]:
        by_terms = len(left) * len(right) * python_product(bits / 16, bits / 16) * 2
        spend(min(steps, by_terms), "Multiplying the dice")
        if by_terms < steps:
            found: dict[int, int] = {}
            for (a, x), (b, y) in pairs_of(left.items(), right.items()):
                at = onto[a + b]
                found[at] = found.get(at, 0) + x * y
            return found
        weights = ring.weights(ring.make(left) * ring.make(right), total)
        return folded(compress(enumerate(weights), weights))

    whole = {0: 1}
    for die, count in factors:
        one = folded(
            (sum(map(mul, map(min, map(sub, score, die.lows), tops), radix.strides)), weight)
            for score, weight in die.weights.items()
        )
        whole = times(whole, power_by_squaring(one, count, times))
    return radix.columns(list(whole), list(whole.values()), lows, total)
