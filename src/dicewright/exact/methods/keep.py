"""The best or worst few of identical dice: split on the last face kept, then sum the dice past it.

Take the best two of 3d6, where the lower of the two is a 4. Either no die is past it, in 10 throws
that total 8, or one is: in 3 * 7 = 21 ways, times the polynomial x^5 + x^6 of that die, times x^4.
"""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, cycle, repeat
from math import comb, prod
from operator import add, mul, sub
from typing import NamedTuple

from dicewright.exact.dense import DenseTable, columns_of
from dicewright.exact.dice import Sizes
from dicewright.exact.methods.polynomials import (
    FLINT_SLOWDOWN,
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
from dicewright.exact.weights import Columns, kept, reserve_rows
from dicewright.language.nodes import Dice, Rank
from dicewright.support.budget import afford, reserve, spend

# Running sums that take fewer steps than this are not worth weighing against FLINT.
_SLOW = 500_000


class _Face(NamedTuple):
    exponent: int
    weight: int
    ways: Sequence[int]
    """The weight of the throws in which 1, 2, ... of the kept dice show it, and none is worse."""


class Keep:
    name = "a split on the last die kept, with polynomials for the dice past it"

    def __init__(self, problem: Problem, view: Rank, part: int) -> None:
        self._view, self._part, self._ceiling = view, part, problem.ceiling
        weights = problem.parts[part].weights
        faces = sorted(weights, reverse=view.from_top == (view.take is not None))
        self._weights = list(map(weights.__getitem__, faces))
        self._points = [list(map(points[view].__getitem__, faces)) for points in problem.points]
        self._lows, self._rings = list(map(min, self._points)), Rings()
        self._spreads = list(map(sub, map(max, self._points), self._lows))
        first, *others = self._points
        self._step = first[1] - first[0] if len(first) > 1 else 0
        self._ordinary = (
            not others
            and self._step != 0
            and set(self._weights) == {1}
            and first == list(range(first[0], first[-1] + self._step, self._step))
        )

    @classmethod
    def fitting(cls, problem: Problem) -> "Keep | None":
        view = problem.only_view()
        if not isinstance(view, Rank) or not isinstance(view.of, Dice):
            return None
        return None if view.skip and view.take is not None else cls(problem, view, view.of.part)

    def _sizes(self, sizes: Sizes) -> tuple[int, int, int]:
        """The dice thrown, the dice kept, and the bits in a weight."""
        dice, view = sizes[self._part], self._view
        keep = max(0, dice - view.skip) if view.take is None else min(dice, view.take)
        return dice, keep, (sum(self._weights) ** dice).bit_length()

    def _slots(self, keep: int) -> int:
        return prod([keep * spread + 1 for spread in self._spreads])

    def _cut(self, keep: int) -> int:
        """The exponent from which results need not be told apart."""
        slots, low = self._slots(keep), keep * self._lows[0]
        return slots if self._ceiling is None else max(1, min(slots, self._ceiling - low))

    def _costs(self, keep: int, bits: int) -> tuple[float, float, float]:
        """The steps by sums, by products of Python's integers, and by FLINT's products."""
        faces = len(self._weights)
        cut, slots = self._cut(keep), self._slots(keep)
        size, passes, each = byte_size(cut, bits) / 3, 1 + faces * cut // slots, float(keep)
        # Where the lowest dice are kept, any face can be the last and the total still be low.
        # Few dice can then show it, and the others are a power, whose early products are short.
        if cut < slots and self._points[0][0] < self._points[0][-1]:
            passes, each = faces, keep.bit_length() / 4
        die = min(size, byte_size(slots // max(1, keep), bits) / 2)
        product = 2 + python_product(size, die)
        sums = passes * keep * (keep + 3) / 2 * (0.25 + size / 600)
        return (
            sums + (keep * product if cut < slots else 0),
            passes * each * product + faces * size / 500,
            passes * each * (2 + flint_product(size, slots // max(1, keep))) + faces * faces / 10,
        )

    def _ordinary_cost(self, keep: int, bits: int) -> float | None:
        """The steps by running sums. None if they do not suit, or FLINT would be far quicker."""
        if not self._ordinary:
            return None
        steps = len(self._weights) * keep * (2 + keep * (0.08 + bits * (1 + keep / 60) / 20_000))
        is_slow = steps > _SLOW and steps > 2 * FLINT_SLOWDOWN * self._costs(keep, bits)[2]
        return None if is_slow else steps

    def cost(self, sizes: Sizes) -> float:
        _, keep, bits = self._sizes(sizes)
        if (steps := self._ordinary_cost(keep, bits)) is not None:
            return 30 + steps
        *python, flint = self._costs(keep, bits)
        return 30 + min(*python, flint + IMPORTING_FLINT)

    def count(self, sizes: Sizes) -> DenseTable | Columns:
        dice, keep, bits = self._sizes(sizes)
        if not keep:
            return Columns([[0] for _ in self._points], [1], 1)
        costly = f"keeping {keep:,} of {dice:,} dice"
        reserve(keep * len(self._weights) * (40 + bits // 8), costly)
        if (steps := self._ordinary_cost(keep, bits)) is not None:
            afford(steps, costly)
            return self._count_ordinary(dice, keep, steps)
        sums, products, flint = self._costs(keep, bits)
        python = min(sums, products)
        afford(min(python, flint + IMPORTING_FLINT), costly)
        radix = MixedRadix([keep * spread + 1 for spread in self._spreads])
        cut, lows = self._cut(keep), self._lows
        exponents = [0] * len(self._weights)
        for points, low, by in zip(self._points, lows, radix.strides, strict=True):
            exponents = [at + (one - low) * by for at, one in zip(exponents, points, strict=True)]
        terms = comb(keep + len(set(exponents)) - 1, keep)
        ring = self._rings.choose(cut, bits, terms, python)
        if isinstance(ring, Sparse):
            reserve(min(terms, radix.slots) * (100 + bits // 8), costly)
        # Past the cut a face adds nothing but its place in the dice past later faces.
        first = next((at for at, one in enumerate(exponents) if one * keep < cut), len(exponents))
        past: dict[int, int] = {}
        for exponent, weight in zip(exponents[:first], self._weights, strict=False):
            if exponent < cut:
                past[exponent] = past.get(exponent, 0) + weight
        weights = self._weights[first:]
        rests = list(accumulate(weights, sub, initial=sum(weights)))[1:]
        ways = zip(*_ways(dice, keep, weights, rests), strict=True)
        faces = list(map(_Face, exponents[first:], weights, ways))
        if isinstance(ring, Packed) and sums < products:
            whole = _by_sums(ring, past, faces, keep, cut, sums)
        else:
            steps = products if isinstance(ring, Packed) else flint
            whole = _by_products(ring, past, faces, keep, cut, steps)
        total = sum(self._weights) ** dice
        found = radix.table(ring, whole, [low * keep for low in lows], total)
        if self._ceiling is None or cut == radix.slots:
            return found
        found = columns_of(found)
        (values,), weights, _ = kept(found, [value < self._ceiling for value in found.values[0]])
        return Columns([[*values, self._ceiling]], [*weights, total - sum(weights)], total)

    def _count_ordinary(self, dice: int, keep: int, steps: float) -> DenseTable:
        """With b better faces, the j dice past a face are x^j (1 - x^b)^j / (1 - x)^j.

        The numerators have few terms. Dividing by 1 - x is a running sum, for all faces at once.
        """
        faces = len(self._weights)
        size, total = keep * (faces - 1) + 1, faces**dice
        reserve_rows(size, 1, total)
        ways = _ways(dice, keep, [1] * faces, range(faces))
        weights = [0] * (keep * faces + 1)
        for row, past in enumerate(range(keep - 1, -1, -1)):
            spend(steps / keep, "Keeping the best dice", row / keep)
            signed = list(map(mul, map(comb, repeat(past), range(past + 1)), cycle((1, -1))))
            top, by_face = keep * (faces - 1) + past, ways[row]
            # A term is added for each face and power; the longer of the two goes in one slice.
            if past < faces:
                first = int(past > 0)
                for n, times in enumerate(signed):
                    terms = slice(
                        top - (keep - n) * (faces - 1), top - (keep - n) * first + 1, keep - n
                    )
                    weights[terms] = map(add, weights[terms], map(mul, by_face, repeat(times)))
            for better in range(1, faces) if past >= faces else ():
                terms = slice(top - keep * better, top - (keep - past) * better + 1, better)
                weights[terms] = map(
                    add, weights[terms], map(mul, signed, repeat(by_face[~better]))
                )
            weights = list(accumulate(weights)) if past else weights
        worst = keep * self._points[0][-1]
        values = range(worst, worst - size * self._step, -self._step)
        return DenseTable([values], [0], weights[:size], total)


def _by_products(
    ring: Ring, past: dict[int, int], faces: Sequence[_Face], keep: int, cut: int, steps: float
) -> Poly:
    """Horner's rule at each face. The die past it is held with its least exponent taken off."""
    before = min(past, default=faces[0].exponent if faces else 0)
    whole, die = ring.make({}), ring.make({at - before: weight for at, weight in past.items()})
    for done, (exponent, weight, (nearest, *others)) in enumerate(faces):
        spend(steps / len(faces), "Keeping the best dice", done / len(faces))
        least = min(before, exponent)
        # Each product that is still to come raises every exponent by the gap.
        own, gap, below = exponent - least, before - least, cut - least * keep
        die, poly = ring.shifted(die, gap), ring.term(0, nearest)
        # At least one die shows the face, so its exponent is put in last. If more than `most`
        # dice show it, the total passes the cut.
        if (below := below - own) > 0:
            most = min(keep, 1 + (below - 1) // own) if own else keep
            for alike, ways in enumerate(others[: most - 1], 2):
                poly = ring.low_product(poly, die, max(1, below - gap * (keep - alike)))
                poly += ring.term(own * (alike - 1), ways)
            if most < keep:
                times = partial(ring.low_product, below=below)
                poly = times(poly, power_by_squaring(die, keep - most, times))
            whole += ring.shifted(poly, least * keep + own)
        die, before = die + ring.term(own, weight), least
    return whole


def _by_sums(
    ring: Packed, past: dict[int, int], faces: Sequence[_Face], keep: int, cut: int, steps: float
) -> Poly:
    """The faces from the last back, as a polynomial in the die that is past them all.

    The die past one face is that past the face before, plus a term. Putting that sum in its place
    (a Taylor shift) takes no product of polynomials.
    """
    by_power, mask = [0] * keep, ring.term(cut, 1) - 1
    for done, (exponent, weight, ways) in enumerate(reversed(faces)):
        spend(steps / len(faces), "Keeping the best dice", done / len(faces))
        shift = exponent * ring.width
        for stop in range(keep, 1, -1):
            for at in range(1, stop):
                by_power[at] += by_power[at - 1] * weight << shift
        for at, one in enumerate(ways):
            by_power[at] = by_power[at] + (one << shift * (at + 1)) & mask
    whole, least = 0, min(past, default=0)
    die = ring.make({at - least: weight for at, weight in past.items()})
    for at, one in enumerate(by_power):
        below = max(1, cut - least * (keep - at))
        whole = ring.shifted(ring.low_product(whole, die, below), least) + one
    return whole


def _ways(dice: int, keep: int, weights: Sequence[int], rests: Sequence[int]) -> list[list[int]]:
    """For keep - 1, ..., 0 dice past each face: the weight of throws whose last kept die shows it.

    A face has one of the `weights`, and the faces short of it have one of the `rests`.
    """
    spare, both = dice - keep, list(map(add, weights, rests))
    enough, short = list(map(pow, both, repeat(spare))), list(map(pow, rests, repeat(spare + 1)))
    ways, weighted = [], max(weights, default=0) > 1
    for others in range(spare, dice):
        too_few = map(mul, short, repeat(comb(others, spare)))
        enough = list(map(sub, map(mul, enough, both), too_few))
        short = list(map(mul, short, weights)) if weighted else short
        ways.append(list(map(mul, enough, repeat(comb(dice, others + 1)))))
    return ways
