"""How many dice each part has: the cases of a roll, each with its chance.

In 2d6 where 6s explode, one part holds the two dice that end the chains, and another the 6s. There
are no 6s with the chance 25/36, one with 25/108, and so on, as far as they are followed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import field
from fractions import Fraction
from itertools import product
from math import comb, prod
from typing import NamedTuple

from dicewright.exact.dice import IdenticalDice, Sizes
from dicewright.language.nodes import Total
from dicewright.support.budget import afford, reserve, spend
from dicewright.support.records import mutable_record

Chance = Fraction | int

# Listing a case, and the least that a method and the tables then spend on it.
STEPS_A_CASE = 60
_FEW = 4


class History(NamedTuple):
    """One way for a die to go through the re-rolls. It puts one die in each of these parts."""

    weight: int
    parts: tuple[int, ...]


class SizeGuess(NamedTuple):
    """A part's size is tried at each value, and only throws where `reading` agrees are kept."""

    part: int
    kind: int
    reading: Total
    turn: int
    """The number of the re-roll that it belongs to. Explosions come after the last."""
    most: int | None = None
    """The most that the guesses of one `turn` come to."""
    adds: bool = False
    """Whether the new dice lie beside the old."""


class Explosion(NamedTuple):
    """Each die of the part `ends` came after any number that exploded."""

    ends: int
    weight: int
    """The weight of the faces that do not explode."""
    exploded: tuple[tuple[int, int], ...]
    """The parts that hold the dice that did, each with the weight of its faces."""


class Case(NamedTuple):
    sizes: tuple[int, ...]
    chance: Chance
    unfinished: tuple[int, ...] = ()
    """The parts in which more dice may have exploded than are counted."""


@mutable_record
class Mixture:
    extras: int
    """How many exploded dice of a part are followed before a case is left unfinished."""
    parts: list[IdenticalDice] = field(default_factory=list)
    histories: list[list[History]] = field(default_factory=list)
    """For each kind of dice."""
    copies: list[int] = field(default_factory=list)
    """For each kind, the most dice that a history leaves on the table."""
    guesses: list[SizeGuess] = field(default_factory=list)
    explosions: list[Explosion] = field(default_factory=list)

    @property
    def is_trivial(self) -> bool:
        """Whether each kind of dice is simply one part."""
        return len(self.parts) == len(self.histories)

    def limits(self, sizes: Sizes) -> Sizes:
        """The most dice that each part can have, with so many of each kind."""
        if self.is_trivial:
            return sizes
        limits, held = [0] * len(self.parts), self._lying(sizes)
        for size, histories in zip(sizes, self.histories, strict=True):
            for history in histories:
                for part in history.parts:
                    limits[part] = size
        for guess in self.guesses:
            most = held[guess.kind] if guess.most is None else min(held[guess.kind], guess.most)
            limits[guess.part] = most
            held[guess.kind] += most * guess.adds
        for explosion in self.explosions:
            for part, _ in explosion.exploded:
                limits[part] = self.extras + 1
        return limits

    def few_cases(self, sizes: Sizes) -> list[Sizes]:
        """The parts' sizes in every case, unless they depend on more than one small guess."""
        if self.is_trivial:
            return [sizes]
        if len(self.guesses) != 1 or len(self.parts) != len(self.histories) + 1:
            return []
        most = min(sizes[self.guesses[0].kind], self.guesses[0].most or sum(sizes))
        return [(*sizes, guess) for guess in range(most + 1)] if most <= _FEW else []

    def _lying(self, sizes: Sizes) -> list[int]:
        return [size * copies for size, copies in zip(sizes, self.copies, strict=True)]

    def most_guessed(self, sizes: Sizes) -> int:
        limits = self.limits(sizes)
        return prod([limits[guess.part] + 1 for guess in self.guesses])

    def most_cases(self, sizes: Sizes) -> int:
        shares = (comb(n + len(own) - 1, n) for n, own in zip(sizes, self.histories, strict=True))
        exploded = sum([len(explosion.exploded) for explosion in self.explosions])
        return int(self.most_guessed(sizes) * prod(shares) * (self.extras + 2) ** exploded)

    def guessed(self, sizes: Sizes) -> list[Case]:
        """Each way to guess, with no dice yet in the other parts."""
        cases, limits = [Case((0,) * len(self.parts), 1)], self.limits(sizes)
        for index, guess in enumerate(self.guesses):
            _make_room(len(cases) * (limits[guess.part] + 1))
            cases = [found for case in cases for found in self._guessed(case, index, sizes)]
        return cases

    def cases(self, sizes: Sizes) -> list[Case]:
        if few := self.few_cases(sizes):
            return [Case(tuple(one), 1) for one in few]
        cases = self.guessed(sizes)
        for size, histories in zip(sizes, self.histories, strict=True):
            _make_room(len(cases) * comb(size + len(histories) - 1, size))
            cases = [found for case in cases for found in _shared(case, size, histories)]
        for explosion in self.explosions:
            _make_room(len(cases) * (self.extras + 2) ** len(explosion.exploded))
            cases = [found for case in cases for found in self._exploded(case, explosion)]
        return cases

    def _guessed(self, case: Case, index: int, sizes: Sizes) -> Iterator[Case]:
        guess = self.guesses[index]
        most, spent = self._lying(sizes)[guess.kind], 0
        for earlier in self.guesses[:index]:
            made = case.sizes[earlier.part]
            most += made * (earlier.adds and earlier.kind == guess.kind)
            spent += made * (earlier.turn == guess.turn)
        for number in range(1 + (most if guess.most is None else min(most, guess.most - spent))):
            yield _with(case, {guess.part: number}, 1)

    def _exploded(self, case: Case, explosion: Explosion) -> Iterator[Case]:
        parts = [part for part, _ in explosion.exploded]
        for numbers, chance in extra_dice(
            explosion, case.sizes[explosion.ends], self.extras
        ).items():
            found = _with(case, dict(zip(parts, numbers, strict=True)), chance)
            unfinished = (part for part in parts if found.sizes[part] > self.extras)
            yield found._replace(unfinished=(*case.unfinished, *unfinished))


def _make_room(cases: int) -> None:
    if cases > 10:
        costly = f"{cases:,} cases of how many dice are re-rolled or explode"
        reserve(cases * 1_000, costly)
        afford(cases * STEPS_A_CASE / 4, costly)
    spend(cases * 5, "Listing the cases")


def _with(case: Case, more: dict[int, int], chance: Chance) -> Case:
    sizes = list(case.sizes)
    for part, size in more.items():
        sizes[part] += size
    return Case(tuple(sizes), case.chance * chance, case.unfinished)


def _shared(case: Case, size: int, histories: Sequence[History]) -> Iterator[Case]:
    """So many dice shared out among their histories: a multinomial distribution."""
    waiting = [(case, size)]
    others = sum([history.weight for history in histories])
    for own, parts in histories[:-1]:
        others -= own
        waiting = [
            (_with(so_far, dict.fromkeys(parts, n), _binomial(left, n, own, others)), left - n)
            for so_far, left in waiting
            for n in range(left + 1)
        ]
    for so_far, left in waiting:
        yield _with(so_far, dict.fromkeys(histories[-1].parts, left), 1)


def _binomial(dice: int, hits: int, hit: int, miss: int) -> Fraction:
    return Fraction(comb(dice, hits) * hit**hits * miss ** (dice - hits), (hit + miss) ** dice)


def extra_dice(explosion: Explosion, ends: int, most: int) -> dict[tuple[int, ...], Chance]:
    """The chance of each number of exploded dice, by part. `most + 1` means that or more.

    They have a negative multinomial distribution.
    """
    weights, more = [weight for _, weight in explosion.exploded], most + 1
    if not ends:
        return {(0,) * len(weights): 1}
    found: dict[tuple[int, ...], Chance] = {}
    bits = (ends + most) * (explosion.weight + sum(weights)).bit_length()
    steps = (more + 1) ** len(weights) * (10 + bits / 50 + (bits / 400) ** 2)
    afford(steps, f"following {most:,} explosions")
    spend(steps, "Following explosions")
    # First with `more` meaning any number at all: such dice might as well not be thrown.
    for numbers in product(range(more + 1), repeat=len(weights)):
        known = [(n, weight) for n, weight in zip(numbers, weights, strict=True) if n < more]
        orders, thrown = 1, ends
        for number, _ in known:
            orders *= comb(thrown + number - 1, number)
            thrown += number
        sides = explosion.weight + sum(weight for _, weight in known)
        weight = orders * explosion.weight**ends * prod(weight**number for number, weight in known)
        found[numbers] = Fraction(weight, sides**thrown)
    for axis in range(len(weights)):
        for numbers, chance in list(found.items()):
            if numbers[axis] < more:
                found[(*numbers[:axis], more, *numbers[axis + 1 :])] -= chance
    return found
