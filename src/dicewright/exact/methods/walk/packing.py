"""How a walk holds its readings in one polynomial: a digit of the exponent for each.

Two kinds of digit save work. One that is only compared with a small number stops there, and what
passes it is carried back. That of a largest set counts the throws with no set larger, so that it
needs no state: a face masks out the digits under its count, and differences are taken at the end.

On 2d6, `count(6)` and `distinct` are each 0, 1 or 2, so each can be a digit in base 3. A throw with
one 6 and two faces is then x^(1 + 3 * 2), and the 10 such throws make the term 10x^7.
"""

from collections.abc import Sequence
from functools import cached_property
from math import inf, prod
from operator import mul
from typing import NamedTuple, assert_never

from dicewright.exact.dense import DenseTable
from dicewright.exact.dice import Parts, Sizes, copies, dice_of, most_dice, shown
from dicewright.exact.methods.caps import caps
from dicewright.exact.methods.polynomials import MixedRadix, Packed, Poly, Ring, Sparse
from dicewright.exact.methods.problem import Points, Problem
from dicewright.exact.weights import Columns
from dicewright.language.nodes import Dice, Node, PairOff, Pattern, Reading

# Past this size a polynomial is mostly zeros, and is cheaper as a list of terms.
_PACKED_BYTES = 40_000
_HIGHEST_CAP = 16


class Range(NamedTuple):
    """A reading's values. A die is charged its part's floor, so no face lowers an exponent."""

    base: int
    floors: list[int]
    size: int


def _ends(pattern: Pattern, parts: Parts) -> tuple[int, int] | None:
    """The least and the most that it can be, or None if it is a number of dice."""
    match pattern.kind:
        case "largest_set":
            return None
        case "set_face":
            values = [0, *(face.value for face in shown(pattern.of, parts))]
            return min(values), max(values)
        case "straight":
            return 0, len(shown(pattern.of, parts))
        case _:
            assert_never(pattern.kind)


def _range(points: Points, problem: Problem) -> Range:
    parts = problem.parts
    floors, spreads, spread, base = [0] * len(parts), [0] * len(parts), 0, 0
    for item, by_face in points.items():
        if isinstance(item, Dice):
            floors[item.part] += min(by_face.values())
            spreads[item.part] += max(by_face.values()) - min(by_face.values())
        elif isinstance(item, Pattern) and (ends := _ends(item, parts)):
            base, spread = ends[0], ends[1] - ends[0]
        else:
            view = item.of if isinstance(item, Pattern | PairOff) else item
            scores = [0, *(by_face.values() or [1])]
            each = [copies(view, dice_of(part)) for part in range(len(parts))]
            dice, most = problem.largest(each), most_dice(view, parts)
            spread += max(scores) * (dice if most is None else min(dice, most))
            for part, times in enumerate(each):
                floors[part] += min(scores) * times
                spreads[part] -= min(scores) * times
    return Range(base, floors, spread + problem.largest(spreads) + 1)


def _only_adds(reading: Reading) -> bool:
    """Whether its value is a sum of what each face adds, so that it can stop at a cap."""
    return not isinstance(reading, Pattern) or reading.kind == "straight"


def _caps(ranges: Sequence[Range], problem: Problem, asked: Sequence[Node]) -> dict[int, int]:
    lows = [r.base - problem.largest([max(0, -floor) for floor in r.floors]) for r in ranges]
    highs = [r.base + r.size - 1 + problem.largest([max(0, f) for f in r.floors]) for r in ranges]
    places = [
        place
        for place, (one, reading) in enumerate(zip(ranges, problem.readings, strict=True))
        if not one.base and not any(one.floors) and _only_adds(reading)
    ]
    found = caps(asked, lows, highs, places)
    return {
        at: found[at] for at in places if found[at] <= min(_HIGHEST_CAP, ranges[at].size // 2 - 1)
    }


class Packing:
    def __init__(self, problem: Problem) -> None:
        self.ranges = [_range(points, problem) for points in problem.points]
        kinds = [{getattr(item, "kind", type(item)) for item in one} for one in problem.points]
        capped = _caps(self.ranges, problem, problem.asked) if problem.asked else {}
        sizes = [one.size for one in self.ranges]
        smaller = [2 * capped[at] + 1 if at in capped else size for at, size in enumerate(sizes)]
        packed = Packed(bits := problem.weight_bits())
        self.size = prod(smaller) * packed.width // 8
        small = self.size <= _PACKED_BYTES
        self._packed = packed if small else None
        self.width = packed.width if small else 0
        """The bits in a weight; or 0, if the polynomials are lists of terms."""
        self.term_bytes = bits // 8 + 40
        # A reading that few faces score is a high digit, and costs the other faces no length.
        scoring = [
            sum([sum(map(bool, own.values())) for own in one.values()]) for one in problem.points
        ]
        order = sorted(
            range(len(sizes)), key=lambda at: (not kinds[at] <= {Dice}, scoring[at] or inf)
        )
        self._radix = radix = MixedRadix(smaller if small else sizes, order)
        self.maxima = [at for at, kind in enumerate(kinds) if small and kind == {"largest_set"}]
        self._masks: dict[tuple[int, int], int] = {}
        self._unit = 1
        for at in self.maxima:
            every = range(0, sizes[at] * radix.strides[at], radix.strides[at])
            self._unit *= packed.make(dict.fromkeys(every, 1))
        # One face can score far past a cap, so those readings are scored above all the digits.
        self.strides, above = list(radix.strides), radix.slots
        self._capped: list[tuple[int, int, int]] = []
        self._carries: list[tuple[int, int]] = []
        """For each digit past a cap: the mask of its terms, and the shift to the digit below."""
        for at, cap in capped.items() if small else ():
            self.strides[at], above = above, above * sizes[at]
            self._capped.append((sizes[at], cap, radix.strides[at]))
            shift = radix.strides[at] * self.width
            self._carries += [(self.mask(at, digit), shift) for digit in range(2 * cap, cap, -1)]

    @cached_property
    def ring(self) -> Ring:
        return self._packed or Sparse()

    @cached_property
    def nothing(self) -> Poly:
        return self.ring.make({})

    def term(self, score: int) -> Poly:
        """What a polynomial is shifted by, or multiplied by if it is not packed."""
        if self._capped:
            above, score = divmod(score, self._radix.slots)
            for size, cap, stride in self._capped:
                above, digit = divmod(above, size)
                score += (digit if digit < cap else cap) * stride
        return score * self.width if self.width else self.ring.make({score: 1})

    def carried(self, polys: list[int]) -> list[int]:
        """With every digit that is past its cap brought back to it."""
        for mask, shift in self._carries:
            if max(polys) >= mask & -mask:
                polys = [p + (past >> shift) - past if (past := p & mask) else p for p in polys]
        return polys

    def ending(self, score: int | None) -> Poly:
        """One throw with this score, or none if it is None."""
        if score is None:
            return self.nothing
        return self._unit << self.term(score) if self.width else self.term(score)

    def bytes_in(self, polys: Sequence[Poly]) -> int:
        if self.width:
            return sum(map(int.bit_length, polys)) // 8
        return sum(map(len, polys)) * self.term_bytes

    def mask(self, place: int, least: int) -> int:
        """The terms in which this reading's digit is `least` or more."""
        if (mask := self._masks.get((place, least))) is None:
            size, stride = self._radix.sizes[place], self._radix.strides[place]
            step = stride * self.width // 8
            cycle = bytes(least * step) + b"\xff" * ((size - least) * step)
            mask = int.from_bytes(cycle * (self._radix.slots // (size * stride)), "little")
            self._masks[place, least] = mask
        return mask

    def table(self, poly: Poly, sizes: Sizes, total: int) -> DenseTable | Columns:
        for at in self.maxima:
            poly -= poly << self._radix.strides[at] * self.width & self.mask(at, 1)
        lows = [one.base + sum(map(mul, sizes, one.floors)) for one in self.ranges]
        return self._radix.table(self.ring, poly, lows, total)
