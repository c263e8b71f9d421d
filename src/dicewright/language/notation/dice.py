"""What a modifier acts on: dice, or the totals in a group, to be kept, counted and summed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from math import comb, inf

from dicewright.dice.die import MAX_SIDES
from dicewright.errors import LimitError
from dicewright.language.notation.numbers import ZERO, Whole, extreme, holds, total, whole
from dicewright.language.notation.values import ALL, Values, between, union
from dicewright.language.parsing.syntax import MAX_LEVELS

_MOST_SUBSETS = 500


class CannotRankError(Exception):
    """These dice cannot be put in order in the rule language."""


class Dice(ABC):
    """`shows` has every value that a die can count as. There are `least` to `most` of them."""

    shows: Values
    least: int
    most: float

    @abstractmethod
    def count(self, values: Values = ALL) -> Whole: ...

    @abstractmethod
    def sum(self) -> Whole: ...

    @abstractmethod
    def only(self, values: Values) -> "Dice": ...

    @abstractmethod
    def ranked(self, number: int, *, keep: bool, highest: bool) -> "Dice":
        """With so many of the highest or lowest kept, or dropped."""

    def without(self, some: "Dice") -> "Dice":
        """What is left when some of these same dice are taken away."""
        return Counted(
            lambda asked: self.count(asked) - some.count(asked), self.shows, 0, self.most
        )


class Thrown(Dice):
    """Dice that the rule language has a name for, such as `best(dice_1, 3)`.

    `later` says that some are not of the first throw.
    """

    def __init__(self, text: str, shows: Values, least: int, most: float, later: bool) -> None:
        if text.count("(") > MAX_LEVELS * (1 + text.count("+")):
            raise LimitError(f"The notation is over the limit of {MAX_LEVELS} levels.")
        self.text, self.shows, self.least, self.most = text, shows, least, most
        self.later = later

    def count(self, values: Values = ALL) -> Whole:
        faces = "" if values is ALL else f", {values}"
        least = 0 if self.shows & ~values else self.least
        return Whole(f"count({self.text}{faces})", least, self.most if self.shows & values else 0)

    def sum(self) -> Whole:
        faces, sizes = (self.shows.low, self.shows.high), (self.least, self.most)
        ends = [face and size and face * size for face in faces for size in sizes]
        return Whole(f"sum({self.text})", min(ends), max(ends))

    def only(self, values: Values) -> "Thrown":
        return Thrown(f"only({self.text}, {values})", self.shows & values, 0, self.most, self.later)

    def ranked(self, number: int, *, keep: bool, highest: bool) -> "Thrown":
        function = ("" if keep else "drop_") + ("best" if highest else "worst")
        least, most = _left(self, number, keep)
        return Thrown(f"{function}({self.text}, {number})", self.shows, least, most, self.later)

    def without(self, some: Dice) -> "Thrown":
        assert isinstance(some, Thrown)
        return Thrown(f"cancel({self.text}, {some.text})", self.shows, 0, self.most, self.later)


def _left(dice: Dice, number: int, keep: bool) -> tuple[int, float]:
    """The fewest and the most dice that a keep or a drop can leave."""
    least, most = (min(n, number) if keep else max(0, n - number) for n in (dice.least, dice.most))
    return int(least), most


class Counted(Dice):
    """Dice with no name, known only by how many of them count as any given values.

    That is enough to sum and to rank them. The best two of some d4s add up to
    `min(2, count(>= 1)) + min(2, count(>= 2)) + min(2, count(>= 3)) + min(2, count(>= 4))`.
    """

    def __init__(
        self, count: Callable[[Values], Whole], shows: Values, least: int, most: float
    ) -> None:
        self._count, self.shows, self.least, self.most = count, shows, least, most

    def count(self, values: Values = ALL) -> Whole:
        return self._count(values)

    def sum(self) -> Whole:
        low, high = self.shows.low, self.shows.high
        if high - low > MAX_SIDES:
            raise CannotRankError
        steps = (self.count(Values(value)) for value in range(int(low) + 1, int(high) + 1))
        return total(steps) + (whole(int(low)) * self.count() if low else ZERO)

    def only(self, values: Values) -> Dice:
        return Counted(lambda asked: self.count(asked & values), self.shows & values, 0, self.most)

    def ranked(self, number: int, *, keep: bool, highest: bool) -> Dice:
        def from_end(edge: float) -> Whole:
            """How many of those left lie between an edge and the end that is ranked from."""
            if edge == (inf if highest else -inf):
                return ZERO
            found = self.count(between(edge, inf) if highest else between(-inf, edge - 1))
            if keep:
                return extreme("min", [found, whole(number)])
            return extreme("max", [found - whole(number), ZERO])

        def count(values: Values) -> Whole:
            ends = [(low, high + 1) if highest else (high + 1, low) for low, high in values.spans()]
            return total(from_end(far) - from_end(near) for far, near in ends)

        return Counted(count, self.shows, *_left(self, number, keep))


class Clamped(Dice):
    """Each die counts as `floor` at least and `ceiling` at most. That never changes their order."""

    def __init__(self, inner: Dice, floor: float = -inf, ceiling: float = inf) -> None:
        self.inner, self.floor, self.ceiling = inner, floor, ceiling
        self.least, self.most = inner.least, inner.most
        self._ends = [(floor, between(-inf, floor - 1)), (ceiling, Values(ceiling + 1))]
        self._ends = [(end, past) for end, past in self._ends if abs(end) != inf]
        moved = union(between(end, end) for end, past in self._ends if inner.shows & past)
        self.shows = inner.shows & between(floor, ceiling) | moved

    def _as_thrown(self, values: Values) -> Values:
        moved = union(past for end, past in self._ends if end in values)
        return values & between(self.floor, self.ceiling) | moved

    def count(self, values: Values = ALL) -> Whole:
        return self.inner.count(self._as_thrown(values))

    def sum(self) -> Whole:
        moved = (whole(int(end)) * self.inner.count(past) for end, past in self._ends)
        return self.inner.only(between(self.floor, self.ceiling)).sum() + total(moved)

    def only(self, values: Values) -> Dice:
        return Clamped(self.inner.only(self._as_thrown(values)), self.floor, self.ceiling)

    def ranked(self, number: int, *, keep: bool, highest: bool) -> Dice:
        inner = self.inner.ranked(number, keep=keep, highest=highest)
        return Clamped(inner, self.floor, self.ceiling)


class Mixed(Dice):
    """Several groups of dice, each read by itself, so a later throw need not wait for the rest."""

    def __init__(self, parts: Sequence[Dice]) -> None:
        self.parts = parts
        self.least, self.most = sum(p.least for p in parts), sum(p.most for p in parts)
        self.shows = union(part.shows for part in parts)

    def count(self, values: Values = ALL) -> Whole:
        return total(part.count(values) for part in self.parts)

    def sum(self) -> Whole:
        return total(part.sum() for part in self.parts)

    def only(self, values: Values) -> Dice:
        return Mixed([part.only(values) for part in self.parts])

    def ranked(self, number: int, *, keep: bool, highest: bool) -> Dice:
        dice: Dice | None = named(self)
        # The exact engine cannot carry exploding dice from one throw to another, but only counts.
        apart = isinstance(dice, Thrown) and dice.later and self.most == inf > self.shows.high
        if dice is None or apart:
            parts = self.parts
            # Those kept are among those that each part would keep, and so the counts stay small.
            if keep and self.most == inf:
                parts = [part.ranked(number, keep=True, highest=highest) for part in parts]
            dice = Counted(Mixed(parts).count, self.shows, self.least, self.most)
        return dice.ranked(number, keep=keep, highest=highest)

    def without(self, some: Dice) -> Dice:
        ours, theirs = named(self), named(some)
        if ours is None or theirs is None:
            return super().without(some)
        return ours.without(theirs)


def together(*parts: Dice) -> Dice:
    return Mixed(parts) if len(parts) > 1 else parts[0]


def named(dice: Dice) -> Thrown | None:
    """The dice under one name, if they all count as they show."""
    if not isinstance(dice, Mixed):
        return dice if isinstance(dice, Thrown) else None
    parts = [part for part in map(named, dice.parts) if part]
    if len(parts) < len(dice.parts):
        return None
    text, later = " + ".join(part.text for part in parts), any(part.later for part in parts)
    return Thrown(text, dice.shows, dice.least, dice.most, later)


class Totals(Dice):
    """Numbers that stand in for dice. `places` are those still kept, from 0 for the highest."""

    def __init__(
        self, numbers: Sequence[Whole], places: Sequence[int] | None = None, kept: Values = ALL
    ) -> None:
        self._numbers, self._kept = numbers, kept
        self._places = range(len(numbers)) if places is None else places
        self.most = len(self._places)
        self.least = len(self._places) if kept is ALL else 0
        self.shows = union(between(number.low, number.high) for number in numbers) & kept

    def count(self, values: Values = ALL) -> Whole:
        return total(_is_in(number, values & self._kept) for number in self._items())

    def sum(self) -> Whole:
        if self._kept is not ALL:
            return total(number * _is_in(number, self._kept) for number in self._items())
        dropped = [place for place in range(len(self._numbers)) if place not in self._places]
        if len(dropped) < len(self._places):
            return total(self._numbers) - total(map(self._at, dropped))
        return total(self._items())

    def only(self, values: Values) -> Dice:
        return Totals(self._numbers, self._places, self._kept & values)

    def ranked(self, number: int, *, keep: bool, highest: bool) -> Dice:
        if self._kept is not ALL:
            raise CannotRankError
        places = self._places if highest else self._places[::-1]
        return Totals(self._numbers, sorted(places[:number] if keep else places[number:]))

    def without(self, some: Dice) -> Dice:
        assert isinstance(some, Totals)
        if some._kept is ALL:
            return Totals(self._numbers, [at for at in self._places if at not in some._places])
        if some._places != self._places:
            raise CannotRankError
        return self.only(~some._kept)

    def _items(self) -> Sequence[Whole]:
        everything = len(self._places) == len(self._numbers)
        return self._numbers if everything else [self._at(place) for place in self._places]

    def _at(self, place: int) -> Whole:
        from_top = 2 * place < len(self._numbers)
        size = place + 1 if from_top else len(self._numbers) - place
        if comb(len(self._numbers), size) > _MOST_SUBSETS:
            raise CannotRankError
        outer, inner = ("max", "min") if from_top else ("min", "max")
        return _nth(self._numbers, size, outer, inner)


def _nth(numbers: Sequence[Whole], n: int, outer: str, inner: str) -> Whole:
    """The second highest is the most that a number and the highest before it both reach.

    Written so, the exact engine need keep only the best n as it goes from number to number.
    """
    if n == 1:
        return extreme(outer, numbers)
    ends = range(n - 1, len(numbers))
    return extreme(
        outer,
        (extreme(inner, [_nth(numbers[:at], n - 1, outer, inner), numbers[at]]) for at in ends),
    )


def _is_in(number: Whole, values: Values) -> Whole:
    found = ZERO
    for low, high in values.spans():
        found += whole(1) if low == -inf else holds(number, ">=", whole(int(low)))
        found -= ZERO if high == inf else holds(number, ">", whole(int(high)))
    return found
