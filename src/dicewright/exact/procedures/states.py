"""A state as one whole number, with a field of bits for its place and for each of its values.

Taking 3 from `theirs` is then the same subtraction in every state, whatever else that holds.
"""

from collections.abc import Collection, Container, Mapping
from typing import Any

from dicewright.exact.bounds.intervals import ValueBounds

# Python hashes a number modulo 2^61 - 1, and multiples of this width are far apart modulo 61.
WIDTH = 38
FIELD = (1 << WIDTH) - 1
ZERO = 1 << (WIDTH - 1)
"""What a field holds for the number 0."""


class TooWideError(Exception):
    """A number does not fit in its field."""


class BetweenBoundsError(TooWideError):
    """A number's field cannot hold a value that is known only between bounds."""


class Field(dict[Any, int]):
    """The bits for each value: a number's own, or else its place in `values`."""

    def __init__(self, shift: int, is_number: bool) -> None:
        self.shift, self.mask, self.is_number = shift, FIELD << shift, is_number
        self.values: Any = range(-ZERO, ZERO) if is_number else []

    def __missing__(self, value: Any) -> int:
        if not self.is_number:
            bits = self[value] = len(self.values) << self.shift
            self.values.append(value)
        elif isinstance(value, ValueBounds):
            raise BetweenBoundsError
        elif -ZERO < 2 * value < ZERO:
            bits = self[value] = (value + ZERO) << self.shift
        else:
            raise TooWideError
        return bits

    def nearest(self, number: float) -> int:
        """The bits for a number, or for the nearest that fits."""
        return int(min(max(number + ZERO, 0), FIELD)) << self.shift


class States:
    """`keys` has those that are held at each place, and `others` the values of all the rest."""

    def __init__(
        self, keys: Mapping[int, Collection[int]], numbers: Container[int], others: list[Any]
    ) -> None:
        self.fields: dict[int, Field] = {}
        self.held: dict[int, list[tuple[int, Field]]] = {}
        self.masks: dict[int, int] = {}
        self._others = others
        for place, some in keys.items():
            self.held[place], self.masks[place] = [], 0
            for key in sorted(some):
                if key not in self.fields:
                    self.fields[key] = Field(WIDTH * (len(self.fields) + 1), key in numbers)
                self.held[place].append((key, self.fields[key]))
                self.masks[place] |= self.fields[key].mask

    def packed(self, place: int, values: list[Any]) -> int:
        state = place
        for key, field in self.held[place]:
            state += field[values[key]]
        return state

    def values_of(self, state: int) -> list[Any]:
        values = self._others[:]
        for key, field in self.held[state & FIELD]:
            values[key] = field.values[state >> field.shift & FIELD]
        return values
