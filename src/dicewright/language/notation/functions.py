"""Powers, roots and the like, as a table of every number that the dice can give them."""

import math
from collections.abc import Callable, Iterable, Sequence
from decimal import Context, Decimal, InvalidOperation, Underflow
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import compress, product
from typing import Any, NamedTuple

from dicewright.language.arithmetic import MAX_NUMBER
from dicewright.language.notation.draft import Draft
from dicewright.language.notation.numbers import (
    PLACES,
    ZERO,
    Ratio,
    Whole,
    multiplied,
    ratio,
    whole,
)
from dicewright.language.rulefile.model import MAX_CELLS
from dicewright.support.budget import spend

Key = tuple[int, ...]
Value = Fraction | Decimal | float
"""Only a fraction is exact."""

_MOST_FACTORS = 16
_LARGEST_DIGITS = 28
# A narrow range of exponents keeps a value such as exp(-100000) short as a fraction.
_DECIMALS = Context(prec=60, Emin=-999, traps=[InvalidOperation, Underflow])
_whole_logarithm = lru_cache(maxsize=2_000)(_DECIMALS.ln)
_FLOAT_PLACES = 12
TOO_SMALL = (
    "Part of this can be too small for the decimal places that are kept, so it may be wrong."
)
_NO_VALUE = f"has no value there, or one of over {_LARGEST_DIGITS} digits."


def _decimal(number: Fraction) -> Decimal:
    return _DECIMALS.divide(number.numerator, number.denominator)


def _logarithm(number: Fraction) -> Decimal:
    """Of its top and its bottom apart, since those repeat and a logarithm is slow."""
    return _DECIMALS.subtract(
        _whole_logarithm(number.numerator), _whole_logarithm(number.denominator)
    )


def _power(base: Fraction, exponent: Fraction) -> Value:
    if exponent.denominator == 1 and (
        base in (-1, 0, 1) or abs(exponent) <= MAX_NUMBER.bit_length()
    ):
        exact = base**exponent.numerator
        if max(abs(exact.numerator), exact.denominator) <= MAX_NUMBER:
            return exact
    if base <= 0:
        return _DECIMALS.power(_decimal(base), _decimal(exponent))
    return _DECIMALS.exp(_DECIMALS.multiply(_logarithm(base), _decimal(exponent)))


TABULATED: dict[str, tuple[Callable[..., Value], str]] = {
    "pow": (_power, "{} to the power of {}"),
    "sqrt": (lambda number: _DECIMALS.sqrt(_decimal(number)), "the square root of {}"),
    "exp": (lambda number: _DECIMALS.exp(_decimal(number)), "e to the power of {}"),
    "log": (_logarithm, "the natural logarithm of {}"),
    "sin": (math.sin, "the sine of {}"),
    "cos": (math.cos, "the cosine of {}"),
    "tan": (math.tan, "the tangent of {}"),
}


def tabulated(draft: Draft, name: str, args: Sequence[Ratio], at: int) -> Ratio:
    if name == "pow" and args[0].value is None and args[1].value in range(1, _MOST_FACTORS + 1):
        found = reduce(multiplied, [args[0]] * (times := int(args[1].value or 0)))
        # Its factors are one number, and not several. An inexact one may have been shortened.
        if times > 1 and found.top.value is None and not found.error:
            found.top.made_by = pow, args[0].top, whole(times)
        return found
    parts = [part for arg in args for part in (arg.top, arg.bottom)]
    if not (cases := _each_value(parts) or _each_throw(parts)):
        message = f"{name} can be worked out only if its dice give at most {MAX_CELLS:,} numbers."
        if any(math.isinf(part.high - part.low) for part in parts):
            message += " Cap dice that explode, as in min(d6!, 30)."
        raise draft.error(message, at)
    values, carried = {}, 0.0
    for key, numbers in cases.rows:
        spend(20, f"Working out {name}")
        if (value := _value(name, numbers)) is not None:
            values[key], carried = value, max(carried, _carried(name, args, numbers, value))
    if not values:
        raise draft.error(f"This {_NO_VALUE.replace(' there', '')}", at)
    cells, error = _as_fractions(values)
    if any(value and not cells[key] for key, value in values.items()):
        draft.warn(TOO_SMALL)
    found = _looked_up(draft, name, cases.keys, cells) if cases.keys else ratio(cells[()])
    if found.bottom.value == 1:
        return found
    return found._replace(error=error + carried, has_true_sign=not carried)


def _as_fractions(values: dict[Key, Value]) -> tuple[dict[Key, Fraction], float]:
    """With their error. They are rounded unless they are exact, and short over one denominator."""
    cells = {key: Fraction(one) for key, one in values.items()}
    if (kinds := set(map(type, values.values()))) == {Fraction}:
        bottom = math.lcm(*{one.denominator for one in cells.values()})
        if bottom <= MAX_NUMBER and all(abs(one) * bottom <= MAX_NUMBER for one in cells.values()):
            return cells, 0
    unit = 10 ** (_FLOAT_PLACES if float in kinds else PLACES)
    return {key: Fraction(round(one * unit), unit) for key, one in cells.items()}, 0.5 / unit


class _Cases(NamedTuple):
    """What a table is looked up by, and for each of its cells the key and the parts' values."""

    keys: list[Whole]
    rows: Iterable[tuple[Key, Sequence[int]]]


def _spans(numbers: Iterable[Whole]) -> list[Sequence[int]] | None:
    """What each can be, unless together they are too many for a table."""
    spans = [number.possible() or () for number in numbers]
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


def _carried(name: str, args: Sequence[Ratio], numbers: Sequence[int], value: Value) -> float:
    """How far the errors in what a function is given can move its value."""
    if not any(arg.error for arg in args):
        return 0
    given = map(Fraction, numbers[::2], numbers[1::2])
    moved = (one + Fraction(min(arg.error, 1)) for one, arg in zip(given, args, strict=True))
    other = _value(name, [part for one in moved for part in one.as_integer_ratio()])
    return (
        math.inf if other is None else float(abs(Fraction(other) - Fraction(value))) + 10**-PLACES
    )


def _value(name: str, numbers: Sequence[int]) -> Value | None:
    try:
        value = TABULATED[name][0](*map(Fraction, numbers[::2], numbers[1::2]))
    except Underflow:
        return Decimal(f"1e{_DECIMALS.Emin}")
    except (ArithmeticError, ValueError):
        return None
    return value if isinstance(value, Fraction) or abs(value) < 10**_LARGEST_DIGITS else None


def _looked_up(draft: Draft, name: str, keys: Sequence[Whole], cells: dict[Key, Fraction]) -> Ratio:
    bottom = whole(math.lcm(*(value.denominator for value in cells.values())))
    tops = {key: int(value * (bottom.value or 1)) for key, value in cells.items()}
    table: dict[str, Any] = {"missing": f"It {_NO_VALUE}"}
    for (*row, column), top in tops.items():
        (table.setdefault(str(row[0]), {}) if row else table)[str(column)] = top
    call = f"{draft.add('tables', name, table)}({', '.join(key.text for key in keys)})"
    first, second = (*keys, ZERO)[:2]
    found = Whole(call, min(tops.values()), max(tops.values()))
    found.made_by = lambda *key: tops.get(key[: len(keys)]), first, second
    return Ratio(found, bottom)
