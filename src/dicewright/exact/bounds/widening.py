"""What a reading could still become, in a throw whose explosions were not followed to the end.

Such a value is *widened* to bounds. When `d6!` has been followed to four 6s and then a 2, more 6s
may have come between: its sum is 26 or more, and its count of 2s is still exactly 1.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple, assert_never

from dicewright.dice.die import Face
from dicewright.dice.faces import Faces, between
from dicewright.exact.bounds.intervals import Directions, ValueBounds, ends, span
from dicewright.exact.dice import Parts, copies, dice_of, most_dice, scores, shown
from dicewright.language.nodes import (
    Cancel,
    Commonest,
    Compared,
    Dice,
    Join,
    Only,
    Pattern,
    Rank,
    Reading,
    Sets,
    Term,
    Total,
    View,
    inputs,
    is_plain,
    matches_faces,
    sources,
    views_under,
)
from dicewright.support.budget import spend

_BOTH = {1, -1}
# These patterns are never negative, and more dice never lower them.
_LENGTHS = ("largest_set", "straight")


class Settling(NamedTuple):
    """What more dice of one face do, once there are so many of them. None if it is never so."""

    settled: int | None
    """They change nothing. For `best(2)` it is 2."""
    steady: int | None
    """Each joins the view, or changes nothing. For `drop_best(2)` it is 2."""


def settling(item: View | Reading, growing: Dice | None = None) -> Settling:
    """The further dice are among those that are `growing`, or by default among any."""
    if isinstance(item, Dice):
        return Settling(None if growing in (None, item) else 0, 0)
    each = [settling(view, growing) for view in inputs(item)]
    if (settled := _greatest([one.settled for one in each])) is not None:
        return Settling(settled, settled)
    if (steady := _greatest([one.steady for one in each])) is None:
        return Settling(None, None)
    if (enough := _enough_for(item)) is not None:
        return Settling(steady + enough, steady + enough)
    if isinstance(item, Rank):
        return Settling(None, steady + item.skip)
    return Settling(None, steady if isinstance(item, Join | Only) else None)


def _enough_for(item: View | Reading) -> int | None:
    """How many dice of one face its input must hold, for more of them to change nothing."""
    if isinstance(item, Rank) and item.take is not None:
        return item.skip + item.take
    if isinstance(item, Sets) and item.keep in ("one", "unmatched"):
        return item.size
    return 1 if isinstance(item, Pattern) and item.kind == "straight" else None


def _greatest(counts: Sequence[int | None]) -> int | None:
    return None if None in counts else max(filter(None, counts), default=0)


class MoreDice(NamedTuple):
    """A part that may have more dice than the `counted` ones, because more may have exploded."""

    parts: Parts
    part: int
    counted: int

    def directions(self, readings: Sequence[Reading]) -> Directions:
        return frozenset((at, way) for at, one in enumerate(readings) for way in self._ways(one))

    def _ways(self, reading: Reading) -> set[int]:
        if not isinstance(reading, Total):
            rising = isinstance(reading, Pattern) and reading.kind in _LENGTHS
            rising = rising and self._only_grows(reading.of)
            return set() if not self._changes(reading) else {1} if rising else _BOTH
        ways: set[int] = set()
        for view, points in scores(reading, self.parts).items():
            if not self._changes(view):
                continue
            in_order = [0, *(points[face] for face in sorted(points))]
            best = isinstance(view, Rank) and view.from_top and self._only_grows(view.of)
            if (face := self._only_adds(view)) is not None:
                ways |= _signs([points.get(face, 0)])
            elif self._only_grows(view):
                ways |= _signs(in_order)
            else:
                ways |= {1} if best and all(a <= b for a, b in pairwise(in_order)) else _BOTH
        return ways

    def _changes(self, item: View | Reading) -> bool:
        faces = self.parts[self.part].weights
        if isinstance(item, View) and is_plain(item):
            return any(copies(item, dice_of(self.part), face) for face in faces)
        enough = settling(item, dice_of(self.part)).settled if len(faces) == 1 else None
        return (enough is None or enough > self.counted) and any(map(self._changes, inputs(item)))

    def _only_adds(self, item: View) -> Face | None:
        """The part's one face, if all that more dice can do to the view is to add it."""
        face, *others = self.parts[self.part].weights
        steady = settling(item, dice_of(self.part)).steady
        return None if others or steady is None or steady > self.counted else face

    def _only_grows(self, view: View) -> bool:
        """Whether the view keeps all its dice as more are added."""
        if not self._changes(view):
            return True
        match view:
            case Dice() | Join() | Only():
                keeps = True
            case Cancel() | Compared():
                keeps = not self._changes(view.by)
            case Rank():
                keeps = view.take is None
            case Sets():
                keeps = view.keep != "unmatched"
            case Commonest():
                keeps = False
            case _:
                assert_never(view)
        return keeps and all(map(self._only_grows, inputs(view)))


def _signs(scores: Sequence[int]) -> set[int]:
    return {1 if score > 0 else -1 for score in scores if score}


def _choices_of_faces(reading: Reading) -> Iterator[Faces]:
    yield from (view.faces for view in views_under(reading) if isinstance(view, Only))
    if isinstance(reading, Total):
        yield from (term.faces for term in reading.terms if term.faces is not None)


def highest_named(reading: Reading) -> int:
    """The level from which the reading's choices of faces treat all faces alike."""
    spans = (one for faces in _choices_of_faces(reading) for one in faces.spans)
    return max([0, *(int(end) for low, high in spans for end in (low, high + 1) if abs(end) < inf)])


class Overflow(NamedTuple):
    """The reading at `place` may move these ways once `dice` counts `least` overflow faces."""

    place: int
    dice: Total
    least: int
    ways: set[int]


class Widening:
    """Turns the values of unfinished throws into bounds."""

    def __init__(self, readings: Sequence[Reading], parts: Parts) -> None:
        self._parts = parts
        self._ranges = [self._range(reading) for reading in readings]
        self.overflows: list[Overflow] = []
        self.ceilings: dict[int, int] = {}
        """Readings that are known exactly only under the overflow face's value."""
        for place, reading in enumerate(readings):
            self._watch(place, reading)

    def _overflowing(self, item: Reading | View) -> list[Dice]:
        found = (dice for dice in sources(item) if self._parts[dice.part].overflow)
        return sorted(found, key=lambda dice: dice.part)

    def _range(self, reading: Reading) -> tuple[Any, Any]:
        if not isinstance(reading, Total):
            signed = isinstance(reading, Pattern) and reading.kind not in _LENGTHS
            return -inf if signed else 0, inf
        low: list[Any] = []
        high: list[Any] = []
        for view, points in scores(reading, self._parts).items():
            most = most_dice(view, self._parts)
            least, best = min(points.values()), max(points.values())
            low.append(0 if least >= 0 else -inf if most is None else least * most)
            high.append(0 if best <= 0 else inf if most is None else best * most)
        if self._overflowing(reading):
            rising = all(term.times > 0 for term in reading.terms)
            return sum(low) if rising else -inf, inf
        return sum(low), sum(high)

    def _watch(self, place: int, reading: Reading) -> None:
        if not (dice := self._overflowing(reading)):
            return
        overflow = self._parts[dice[0].part].overflow
        assert overflow
        past = between(overflow.value, inf)
        every = Total(tuple(Term(1, one, past) for one in dice))
        by_value = isinstance(reading, Pattern) and reading.kind != "largest_set"
        if by_value or highest_named(reading) > overflow.value:
            self.overflows.append(Overflow(place, every, 1, _BOTH))
            return
        # Whether two such dice match is unknown, but that matters only if both sides can have one.
        matching = filter(matches_faces, (reading, *views_under(reading)))
        parts = self._parts
        matches = any(all(overflow in shown(v, parts) for v in inputs(one)) for one in matching)
        if matches:
            self.overflows.append(Overflow(place, every, 2, _BOTH))
        if not isinstance(reading, Total):
            return
        sums = [t for t in reading.terms if t.faces is None and overflow in shown(t.of, parts)]
        points = scores(reading, parts).values()
        rising = all(term.times > 0 for term in reading.terms)
        if sums and rising and not matches and all(min(p.values()) >= 0 for p in points):
            self.ceilings[place] = overflow.value
            return
        for way in _BOTH:
            if terms := tuple(Term(1, term.of, past) for term in sums if term.times * way > 0):
                self.overflows.append(Overflow(place, Total(terms), 1, {way}))

    def apply(self, columns: list[list[Any]], directions: Directions) -> list[list[Any]]:
        """`columns` has the readings, then one for each overflow. Only the readings come back."""
        size = len(self._ranges)
        columns, counted = columns[:size], columns[size:]
        spend(len(columns[0]) * (1 + len(directions) + len(counted)), "Following explosions")
        for place, level in self.ceilings.items():
            past = ValueBounds(level, inf)
            columns[place] = [value if value < level else past for value in columns[place]]
        for place, way in directions:
            columns[place] = [self._moved(place, value, {way}) for value in columns[place]]
        for (place, _, least, ways), counts in zip(self.overflows, counted, strict=True):
            columns[place] = [
                self._moved(place, value, ways) if count >= least else value
                for value, count in zip(columns[place], counts, strict=True)
            ]
        return columns

    def _moved(self, place: int, value: ValueBounds | int, ways: set[int]) -> ValueBounds | int:
        (low, high), (least, most) = ends(value), self._ranges[place]
        return span(least if -1 in ways else low, most if 1 in ways else high)
