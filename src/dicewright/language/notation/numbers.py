"""Arithmetic as text of the rule language, which has only whole numbers.

A fraction is carried as two whole numbers, so `ceil(d8/2)` becomes `-(-sum(dice_1) / 2)`. Every
number knows its bounds, and one that reads no dice is worked out at once.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product, starmap
from math import gcd, inf, lcm, log10
from operator import add, mul, sub
from typing import NamedTuple

from dicewright.errors import LimitError
from dicewright.language.arithmetic import COMPARISONS, MAX_NUMBER, bounded
from dicewright.language.rulefile.model import MAX_CELLS
from dicewright.support.budget import spend

_MOST_TEXT = 100_000
# An error is a bound over all throws, and is often far too large for most of them.
# So no more than this is rounded away.
MOST_ERROR = 4e-9
# Roots and the like are taken to so many decimal places.
PLACES = 20
_MOST_PLACES = 40
# What `settled` leaves as its last place is at most so many times the error.
_LAST_PLACE = 20
_MOST_DIGITS_BELOW = 45
_SUM, _PRODUCT, _ATOM = range(3)

Operation = Callable[[int, int], int | None]
"""None where it has no value, as in a division by zero."""
_PRODUCTS: dict[str, Operation] = {
    "*": mul,
    "/": lambda top, bottom: top // bottom if bottom else None,
    "%": lambda top, bottom: top % bottom if bottom else None,
}


class Whole:
    """`value` is None if it reads dice. `level` is how tightly the text binds."""

    __slots__ = ("high", "level", "low", "made_by", "text", "value")

    def __init__(
        self,
        text: str,
        low: float,
        high: float,
        level: int = _ATOM,
        value: int | None = None,
        made_by: "tuple[Operation, Whole, Whole] | None" = None,
    ) -> None:
        if len(text) > _MOST_TEXT:
            raise LimitError("Written out as a rule, this notation is too long. Simplify it.")
        self.text, self.level, self.value, self.made_by = text, level, value, made_by
        self.low = -inf if abs(low) > MAX_NUMBER else low
        self.high = inf if abs(high) > MAX_NUMBER else high

    def at(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"

    @property
    def size(self) -> float:
        """The most that it can be, without its sign."""
        return max(-self.low, self.high)

    @property
    def least_size(self) -> float:
        return max(0, self.low, -self.high)

    def possible(self) -> Sequence[int] | None:
        """All that it can be, and perhaps more. None if that seems to be too much for a table."""
        is_short = self.high - self.low < MAX_CELLS
        span = range(int(self.low), int(self.high) + 1) if is_short else None
        if not self.made_by:
            return span
        operate, left, right = self.made_by
        if not ((ours := left.possible()) and (theirs := right.possible())):
            return span
        if left.text == right.text:
            found = {*map(operate, ours, theirs)}
        elif (pairs := len(ours) * len(theirs)) <= 10 * MAX_CELLS:
            spend(pairs / 10, "Listing the results")
            found = {*starmap(operate, product(ours, theirs))}
        else:
            return span
        values = sorted(one for one in found if one is not None)
        return values if 0 < len(values) <= MAX_CELLS else span

    def inputs(self) -> "dict[str, Whole]":
        """By their text, the numbers that it is worked out from, such as each die's total."""
        if self.value is not None:
            return {}
        if not self.made_by:
            return {self.text: self}
        return self.made_by[1].inputs() | self.made_by[2].inputs()

    def column(self, inputs: Mapping[str, Sequence[int]], rows: int) -> Sequence[int | None]:
        """Its value in each row, given those of its inputs. None is where it has none."""
        if self.value is not None:
            return [self.value] * rows
        if not self.made_by:
            return inputs[self.text]
        spend(rows / 10, "Listing the results")
        operate, left, right = self.made_by
        pairs = zip(left.column(inputs, rows), right.column(inputs, rows), strict=True)
        return [None if a is None or b is None else operate(a, b) for a, b in pairs]

    def __add__(self, other: "Whole") -> "Whole":
        if self.value is not None and other.value is not None:
            return whole(self.value + other.value)
        if 0 in (self.value, other.value):
            return other if self.value == 0 else self
        text = f"{self.text} + {other.text}"
        return Whole(
            text, self.low + other.low, self.high + other.high, _SUM, None, (add, self, other)
        )

    def __neg__(self) -> "Whole":
        if self.value is not None:
            return whole(-self.value)
        return Whole(f"-{self.at(_ATOM)}", -self.high, -self.low, made_by=(sub, ZERO, self))

    def __sub__(self, other: "Whole") -> "Whole":
        if other.value is not None and (self.value is not None or not other.value):
            return self + -other
        text = f"{self.text} - {other.at(_PRODUCT)}"
        return Whole(
            text, self.low - other.high, self.high - other.low, _SUM, None, (sub, self, other)
        )

    def __mul__(self, other: "Whole") -> "Whole":
        if self.value is not None and other.value is not None:
            return whole(self.value * other.value)
        if 1 in (self.value, other.value):
            return other if self.value == 1 else self
        ends = [a and b and a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return self._by("*", other, min(ends), max(ends))

    def __floordiv__(self, other: "Whole") -> "Whole":
        if self.value is not None and other.value:
            return whole(self.value // other.value)
        if other.value == 1:
            return self
        if other.value and other.value > 0:
            low, high = (a if abs(a) == inf else a // other.value for a in (self.low, self.high))
            return self._by("/", other, low, high)
        most = self.size
        if other.low > 0 and most < inf:
            most = -(-most // other.low)
        return self._by("/", other, 0 if min(self.low, other.low) >= 0 else -most, most)

    def __mod__(self, other: "Whole") -> "Whole":
        if self.value is not None and other.value:
            return whole(self.value % other.value)
        return self._by("%", other, min(0, other.low + 1), max(0, other.high - 1))

    def _by(self, sign: str, other: "Whole", low: float, high: float) -> "Whole":
        text = f"{self.at(_PRODUCT)} {sign} {other.at(_ATOM)}"
        return Whole(text, low, high, _PRODUCT, None, (_PRODUCTS[sign], self, other))


def whole(value: int) -> Whole:
    return Whole(str(bounded(value)), value, value, value=value)


ZERO, ONE, TWO = whole(0), whole(1), whole(2)


def total(parts: Iterable[Whole]) -> Whole:
    return sum(parts, ZERO)


def holds(left: Whole, sign: str, right: Whole) -> Whole:
    """1 or 0. Its bounds are equal where the dice can never change the answer."""
    test, low, high = COMPARISONS[sign], left.low - right.high, left.high - right.low
    answers = [int(test(gap, 0)) for gap in (low, high, min(max(0, low), high))]
    if left.value is not None and right.value is not None:
        return whole(answers[0])
    return Whole(f"({left.text} {sign} {right.text})", min(answers), max(answers))


def extreme(name: str, parts: Iterable[Whole]) -> Whole:
    """`min` or `max`."""
    pick, found = {"min": min, "max": max}[name], list(parts)
    low, high = pick(part.low for part in found), pick(part.high for part in found)
    if all(part.value is not None for part in found):
        return whole(int(low))
    text = f"{name}({', '.join(part.text for part in found)})"
    made_by = (pick, found[0], found[1]) if len(found) == 2 else None
    return Whole(text, low, high, made_by=made_by) if len(found) > 1 else found[0]


def _absolute(number: Whole) -> Whole:
    if number.low >= 0 or number.value is not None:
        return number if number.low >= 0 else -number
    found = Whole(f"abs({number.text})", number.least_size, number.size)
    found.made_by = lambda value, _: abs(value), number, ZERO
    return found


def _sign(number: Whole) -> Whole:
    return extreme("max", [-ONE, extreme("min", [ONE, number])])


class Ratio(NamedTuple):
    """A fraction: `top` is its numerator, and `bottom`, its denominator, is above 0."""

    top: Whole
    bottom: Whole = ONE
    error: float = 0
    """How far it may be from the truth, if it comes from a root or the like."""
    has_true_sign: bool = True
    """Whether its sign is right, however small it is. A sum that should be 0 may not quite be."""

    @property
    def size(self) -> float:
        """The most that it can be, without its sign."""
        return self.top.size / max(1, self.bottom.low)

    @property
    def may_be_lost(self) -> bool:
        """Whether it is never 0, but can be too small to show in the places that are kept."""
        last_place = _LAST_PLACE * min(self.error, MOST_ERROR)
        return 0 < self.top.least_size < _scaled(last_place, self.bottom.high)

    @property
    def value(self) -> Fraction | None:
        top, bottom = self.top.value, self.bottom.value
        return None if top is None or bottom is None else Fraction(top, bottom)

    @property
    def is_whole(self) -> bool:
        return self.bottom.value == 1 or (self.value is not None and self.value.denominator == 1)


def ratio(value: Fraction | int) -> Ratio:
    return Ratio(whole(value.numerator), whole(value.denominator))


def settled(number: Ratio) -> Ratio:
    """Without the places that its error leaves in doubt, so that sqrt(2)*sqrt(2) is just 2."""
    if not number.error:
        return number
    places = -log10(2 * min(number.error, MOST_ERROR))
    return _to_places(number, int(min(places, _MOST_PLACES)))


def _shortened(*parts: Ratio) -> Sequence[Ratio]:
    """With fewer places, if they would be too long to combine, and the result is inexact anyway."""
    digits = (log10(max(1, one.bottom.high)) for one in parts)
    if not any(one.error for one in parts) or sum(digits) <= _MOST_DIGITS_BELOW:
        return parts
    return [
        Ratio(*_to_places(one, PLACES)[:2], one.error + 10**-PLACES, one.has_true_sign)
        if one.bottom.high > 10**PLACES
        else one
        for one in parts
    ]


def _to_places(number: Ratio, places: int) -> Ratio:
    """What is too small to show keeps its sign, if that is sure."""
    unit = whole(10**places)
    common = whole(gcd(unit.value or 1, number.bottom.value or 1))
    if common.value == number.bottom.value:
        return number._replace(error=0)
    units = half_up(Ratio(number.top * (unit // common), number.bottom // common))
    if not number.has_true_sign or units.least_size:
        return Ratio(units, unit)
    return Ratio(units * TWO + _sign(number.top) * holds(units, "==", ZERO), unit * TWO)


def over_one_denominator(parts: Iterable[Ratio]) -> tuple[list[Whole], Whole]:
    found = list(parts)
    if all(part.bottom.value for part in found):
        bottom = whole(lcm(*(part.bottom.value or 1 for part in found)))
        return [part.top * (bottom // part.bottom) for part in found], bottom
    tops, bottom = list[Whole](), ONE
    for part in found:
        tops = [*(top * part.bottom for top in tops), part.top * bottom]
        bottom *= part.bottom
    return tops, bottom


def negated(number: Ratio) -> Ratio:
    return number._replace(top=-number.top)


def added(left: Ratio, sign: str, right: Ratio) -> Ratio:
    left, right = _shortened(left, right)
    (one, other), bottom = over_one_denominator([left, right])
    error = left.error + right.error
    low, high = (other.low, other.high) if sign == "+" else (-other.high, -other.low)
    may_cancel = one.low < 0 < high or low < 0 < one.high
    is_true = not error or (left.has_true_sign and right.has_true_sign and not may_cancel)
    return Ratio(one + other if sign == "+" else one - other, bottom, error, is_true)


def multiplied(left: Ratio, right: Ratio) -> Ratio:
    left, right = _shortened(left, right)
    error = _scaled(left.error, right.size) + _scaled(right.error, left.size)
    is_true = left.has_true_sign and right.has_true_sign
    return Ratio(left.top * right.top, left.bottom * right.bottom, error, is_true)


def _scaled(error: float, factor: float) -> float:
    return error and factor and error * factor


def _least_divisor(number: Whole) -> float:
    """The least that it can be without its sign, when it is not 0."""
    least = max(1, number.least_size)
    values = number.possible() if least == 1 else None
    return min((abs(one) for one in values or () if one), default=least)


def divided(left: Ratio, right: Ratio) -> Ratio:
    if not right.has_true_sign:  # What should be 0 must be, so that it is a division by zero.
        right = settled(right)._replace(error=_scaled(right.error, _LAST_PLACE))
    left, right = _shortened(left, right)
    # Exactly 1 or -1, and a division by zero in any throw where the divisor is 0.
    sign = ONE if right.top.low > 0 else _absolute(right.top) // right.top
    bottom = extreme("max", [ONE, _absolute(right.top)]) if sign is not ONE else right.top
    inverse = right.bottom.high / _least_divisor(right.top) if left.error or right.error else 0
    error = _scaled(left.error + _scaled(right.error, _scaled(left.size, inverse)), inverse)
    return Ratio(left.top * right.bottom * sign, left.bottom * bottom, error, left.has_true_sign)


def quotient(left: Ratio, right: Ratio) -> Ratio:
    """Rounded down."""
    if left.error or right.error:
        return Ratio(floor(divided(left, right)))
    return Ratio((left.top * right.bottom) // (left.bottom * right.top))


def remainder(left: Ratio, right: Ratio, *, signed: bool) -> Ratio:
    """It has the sign of the divisor; if `signed`, that of the number divided."""
    if left.error or right.error:
        times = (trunc if signed else floor)(divided(left, right))
        return added(left, "-", multiplied(Ratio(times), right))
    (one, other), bottom = over_one_denominator([left, right])
    if signed and min(one.low, other.low) < 0:
        return Ratio(_sign(one) * (_absolute(one) % _absolute(other)), bottom)
    return Ratio(one % other, bottom)


def compared(left: Ratio, sign: str, right: Ratio) -> Ratio:
    if left.error or right.error:
        left, right = settled(added(left, "-", right)), Ratio(ZERO)
    (one, other), _ = over_one_denominator([left, right])
    return Ratio(holds(one, sign, other))


def extreme_of(name: str, parts: Sequence[Ratio]) -> Ratio:
    tops, bottom = over_one_denominator(parts := _shortened(*parts))
    is_true = all(part.has_true_sign for part in parts)
    return Ratio(extreme(name, tops), bottom, max(part.error for part in parts), is_true)


def floor(number: Ratio) -> Whole:
    number = settled(number)
    return number.top // number.bottom


def ceil(number: Ratio) -> Whole:
    number = settled(number)
    return number.top if number.bottom.value == 1 else -(-number.top // number.bottom)


def half_up(number: Ratio) -> Whole:
    number, half = settled(number), Ratio(ONE, TWO)
    return number.top if number.bottom.value == 1 else floor(added(number, "+", half))


def _mirrored(rounding: Callable[[Ratio], Whole]) -> Callable[[Ratio], Whole]:
    """The rounding that is symmetric about 0: if 2.5 becomes 3, then -2.5 becomes -3."""

    def rounded(number: Ratio) -> Whole:
        number = settled(number)
        if number.top.low >= 0 or number.bottom.value == 1:
            return rounding(number)
        return _sign(number.top) * rounding(absolute(number))

    return rounded


trunc, half_away = _mirrored(floor), _mirrored(half_up)


def absolute(number: Ratio) -> Ratio:
    return number._replace(top=_absolute(number.top))


def sign_of(number: Ratio) -> Ratio:
    return Ratio(_sign(settled(number).top))
