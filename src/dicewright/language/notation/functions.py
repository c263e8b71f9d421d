"""Powers, roots and the like, as a table of every number that the dice can give them."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import Any

from dicewright.language.arithmetic import MAX_NUMBER
from dicewright.language.notation.draft import Draft
from dicewright.language.notation.numbers import (
    MOST_ERROR,
    ZERO,
    Ratio,
    Whole,
    multiplied,
    ratio,
    whole,
)
from dicewright.language.rulefile.model import MAX_CELLS
from dicewright.support.budget import spend

_PLACES = 10**12
_MOST_FACTORS = 16
# Past this, a float no longer holds every whole number.
_LARGEST_FLOAT = 2**53
_NO_VALUE = "has no value there, or one that is too large."


def _power(base: Fraction, exponent: Fraction) -> Fraction | float:
    if exponent.denominator > 1:
        return math.pow(base, exponent)
    if base not in (-1, 0, 1) and abs(exponent) > MAX_NUMBER.bit_length():
        raise OverflowError
    return base**exponent.numerator


TABULATED: dict[str, tuple[Callable[..., Fraction | float], str]] = {
    "pow": (_power, "{} to the power of {}"),
    "sqrt": (math.sqrt, "the square root of {}"),
    "exp": (math.exp, "e to the power of {}"),
    "log": (math.log, "the natural logarithm of {}"),
    "sin": (math.sin, "the sine of {}"),
    "cos": (math.cos, "the cosine of {}"),
    "tan": (math.tan, "the tangent of {}"),
}


def tabulated(draft: Draft, name: str, args: Sequence[Ratio], at: int) -> Ratio:
    """A value that is not a plain fraction is taken to 12 decimal places."""
    if name == "pow" and args[0].value is None and args[1].value in range(1, _MOST_FACTORS + 1):
        found = reduce(multiplied, [args[0]] * (times := int(args[1].value or 0)))
        if times > 1 and found.top.value is None:  # Its factors are one number, and not several.
            found.top.made_by = pow, args[0].top, whole(times)
        return found
    parts = [part for arg in args for part in (arg.top, arg.bottom)]
    keys = [part for part in parts if part.value is None]
    spans = [key.possible(MAX_CELLS) or () for key in keys]
    if len(keys) > 2 or not 0 < math.prod(map(len, spans)) <= MAX_CELLS:
        message = f"{name} can be worked out only if its dice give at most {MAX_CELLS:,} numbers."
        raise draft.error(message, at)
    cells, carried = {}, 0.0
    for key in product(*spans):
        spend(10, f"Working out {name}")
        given = iter(key)
        numbers = [next(given) if part.value is None else part.value for part in parts]
        if (value := _value(name, numbers)) is not None:
            cells[key], carried = value, max(carried, _carried(name, args, numbers, value))
    if not cells:
        raise draft.error(f"This {_NO_VALUE.replace(' there', '')}", at)
    found = _looked_up(draft, name, keys, cells) if keys else ratio(cells[()])
    if found.bottom.value == 1 or (name == "pow" and args[1].is_whole and not args[0].error):
        return found
    if carried > MOST_ERROR:
        draft.warn(f"{name} is given a rounded value here, so its result may be a little wrong.")
    return found._replace(error=0.5 / _PLACES + carried, has_true_sign=not carried)


def _carried(name: str, args: Sequence[Ratio], numbers: Sequence[int], value: Fraction) -> float:
    """How far the errors in what a function is given can move its value."""
    if not any(arg.error for arg in args):
        return 0
    given = map(Fraction, numbers[::2], numbers[1::2])
    moved = (one + Fraction(min(arg.error, 1)) for one, arg in zip(given, args, strict=True))
    other = _value(name, [part for one in moved for part in one.as_integer_ratio()])
    return math.inf if other is None else float(abs(other - value)) + 1 / _PLACES


def _value(name: str, numbers: Sequence[int]) -> Fraction | None:
    try:
        value = TABULATED[name][0](*map(Fraction, numbers[::2], numbers[1::2]))
    except (ArithmeticError, ValueError):
        return None
    if isinstance(value, Fraction):
        return value if max(abs(value.numerator), value.denominator) <= MAX_NUMBER else None
    return (
        Fraction(round(Fraction(value) * _PLACES), _PLACES) if abs(value) < _LARGEST_FLOAT else None
    )


def _looked_up(
    draft: Draft, name: str, keys: Sequence[Whole], cells: dict[tuple[int, ...], Fraction]
) -> Ratio:
    bottom = whole(math.lcm(*(value.denominator for value in cells.values())))
    tops = {key: int(value * (bottom.value or 1)) for key, value in cells.items()}
    table: dict[str, Any] = {"missing": f"It {_NO_VALUE}"}
    for (*row, column), top in tops.items():
        (table.setdefault(str(row[0]), {}) if row else table)[str(column)] = top
    call = f"{draft.add('tables', name, table)}({', '.join(key.text for key in keys)})"
    least, first, second = min(tops.values()), *(*keys, ZERO)[:2]
    found = Whole(call, least, max(tops.values()))
    found.made_by = lambda *key: tops.get(key[: len(keys)], least), first, second
    return Ratio(found, bottom)
