"""What all the counters gain along an edge, packed into one number so that gains simply add.

Each counter has a digit for its amount. After those come, for each, a digit that counts the gains
which may be any amount higher than stated, and one for those which may be any amount lower.
"""

from math import inf
from typing import Any

from dicewright.exact.bounds.intervals import ValueBounds, ends, span
from dicewright.exact.procedures.uncertain import Expected

# Wide enough for a great many numbers of the language's 100 digits.
_WIDTH = 400
_HALF, _MASK = 1 << (_WIDTH - 1), (1 << _WIDTH) - 1


def packed(amount: ValueBounds | int, counter: int, counters: int) -> Any:
    """When only a mean is asked for, a lone counter may gain a fraction."""
    if isinstance(amount, Expected) and counters == 1:
        return amount.mean
    if not isinstance(amount, ValueBounds):
        return amount << (_WIDTH * counter)
    low, high = ends(amount)
    known = low if low > -inf else high if high < inf else 0
    above, below = int(high > known), int(low < known)
    digits = known + (above << _WIDTH * counters) + (below << 2 * _WIDTH * counters)
    return int(digits) << (_WIDTH * counter)


def is_plain(gain: int) -> bool:
    """Whether it is just the first counter's amount."""
    return abs(gain) < _HALF


def unpacked(gain: int, counters: int) -> tuple[Any, ...]:
    """Each counter's gain: a number, or its bounds."""
    if counters == 1 and is_plain(gain):
        return (gain,)
    digits, gain = list[int](), int(gain)
    for place in range(3 * counters):
        if place == counters and not gain:
            return tuple(digits)
        digits.append((gain + _HALF & _MASK) - _HALF)
        gain = (gain - digits[-1]) >> _WIDTH
    amounts = (digits[counter::counters] for counter in range(counters))
    return tuple(span(-inf if below else n, inf if above else n) for n, above, below in amounts)
