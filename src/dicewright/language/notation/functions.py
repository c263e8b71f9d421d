"""Powers, roots and the like, as a table of every number that the dice can give them."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import compress, product
from typing import Any, NamedTuple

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
TOO_SMALL = (
    "Part of this can be too small for the decimal places that are kept, so it may be wrong."
)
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
    if not (cases := _each_value(parts) or _each_throw(parts)):
        message = f"{name} can be worked out only if its dice give at most {MAX_CELLS:,} numbers."
        raise draft.error(message, at)
    keys, cells, carried = cases.keys, {}, 0.0
    for key, numbers in cases.rows:
        spend(10, f"Working out {name}")
        if (value := _value(name, numbers)) is not None:
            cells[key], carried = value, max(carried, _carried(name, args, numbers, value))
            # Only a logarithm is truly 0 for any number but 0.
            if not value and numbers[0] and name != "log":
                draft.warn(TOO_SMALL)
    if not cells:
        raise draft.error(f"This {_NO_VALUE.replace(' there', '')}", at)
    found = _looked_up(draft, name, keys, cells) if keys else ratio(cells[()])
    if found.bottom.value == 1 or (name == "pow" and args[1].is_whole and not args[0].error):
        return found
    if carried > MOST_ERROR:
        draft.warn(f"{name} is given a rounded value here, so its result may be a little wrong.")
    return found._replace(error=0.5 / _PLACES + carried, has_true_sign=not carried)


class _Cases(NamedTuple):
    """What a table is looked up by, and for each of its cells the key and the parts' values."""

    keys: list[Whole]
    rows: Iterable[tuple[tuple[int, ...], Sequence[int]]]


def _spans(numbers: Iterable[Whole]) -> list[Sequence[int]] | None:
    """What each can be, unless together they are too many for a table."""
    spans = [number.possible(MAX_CELLS) or () for number in numbers]
    return spans if 0 < math.prod(map(len, spans)) <= MAX_CELLS else None


def _each_value(parts: Sequence[Whole]) -> _Cases | None:
    """Looked up by the parts that read dice. None if there are more than a table's two keys."""
    varies = [part.value is None for part in parts]
    if sum(varies) > 2 or (spans := _spans(parts)) is None:
        return None
    rows = ((tuple(compress(numbers, varies)), numbers) for numbers in product(*spans))
    return _Cases(list(compress(parts, varies)), rows)


def _each_throw(parts: Sequence[Whole]) -> _Cases | None:
    """Looked up by the dice themselves, which the top and the bottom of d200/d200 + 1 share."""
    inputs = {text: one for part in parts for text, one in part.inputs().items()}
    if (spans := _spans(inputs.values())) is None:
        return None
    key, size = ZERO, math.prod(map(len, spans))
    for one, span in zip(inputs.values(), spans, strict=True):
        key = key * whole(len(span)) + (one - whole(span[0]))
    throws = dict(zip(inputs, zip(*product(*spans), strict=True), strict=True))
    rows = zip(*[part.column(throws, size) for part in parts], strict=True)
    return _Cases([key], (((at,), row) for at, row in enumerate(rows) if None not in row))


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
    found.made_by = lambda *key: tops.get(key[: len(keys)]), first, second
    return Ratio(found, bottom)
