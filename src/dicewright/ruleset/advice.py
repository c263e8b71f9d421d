"""What re-rolling some dice would do, for any ruleset, by playing out every way they could land."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod

from dicewright.dice.die import Die, Face
from dicewright.dice.sources import NeedFaceError, Source
from dicewright.language.binding.setup import Setup
from dicewright.language.throwing.reading import read
from dicewright.language.throwing.throw import explode, next_offer, reroll, take_offer
from dicewright.language.throwing.thrown import Throw
from dicewright.support.budget import afford, spend
from dicewright.support.records import record

# Exploding dice have no end, so a run of faces that is rarer than this is not followed.
_RAREST = Fraction(1, 100_000)
_STEPS_A_DIE = 40

_Script = tuple[Face, ...]


@record
class Prospects:
    """With any chance `unsettled`, the outcomes' are lower bounds, and there are no means."""

    outcomes: dict[str, Fraction]
    means: dict[str, Fraction]
    unsettled: Fraction

    def worth(self, setup: Setup) -> tuple[Fraction, ...]:
        """For ranking: the chance of any outcome that the rule calls good, then of each in turn."""
        names = [name for name, one in setup.rules.outcomes.items() if one.good]
        good = [self.outcomes[name] for name in (["win"] if setup.versus is not None else names)]
        return (sum(good, Fraction(0)), *good)


def reroll_freely(throw: Throw, places: Sequence[int], source: Source) -> Throw:
    """A re-roll that the rule file does not know of, such as a Boon buys."""
    return reroll(throw, places, source, "a re-roll")


def prospects(setup: Setup, throw: Throw, places: Sequence[int]) -> Prospects:
    """These dice take the re-roll that is due, or else a free one. Later picks follow the rule."""

    def finish(source: Source) -> Throw:
        if next_offer(setup, throw) is None:
            return reroll_freely(throw, places, source)
        thrown = take_offer(setup, throw, places, source)
        while offer := next_offer(setup, thrown):
            thrown = take_offer(setup, thrown, offer.default, source)
        return explode(setup, thrown, source)

    outcomes = dict.fromkeys(setup.program.outcomes, Fraction(0))
    means = dict.fromkeys(setup.program.tallies, Fraction(0))
    unsettled = Fraction(1)
    for chance, ending in _endings(throw, places, finish):
        tallies, outcome, _ = read(setup, ending)
        unsettled -= chance
        if outcome is not None:
            outcomes[outcome] += chance
        for name, value in tallies.items():
            means[name] += chance * value
    return Prospects(outcomes, {} if unsettled else means, unsettled)


class _Scripted:
    def __init__(self, script: _Script) -> None:
        self._faces = iter(script)

    def draw(self, die: Die, why: str) -> Face:
        if (face := next(self._faces, None)) is None:
            raise NeedFaceError(die, why)
        return face

    def finish(self) -> None:
        """A script is made longer only when it runs out, so nothing is left over."""


def _endings(
    throw: Throw, places: Sequence[int], finish: Callable[[Source], Throw]
) -> Iterator[tuple[Fraction, Throw]]:
    waiting = list(_landings(throw, places))
    while waiting:
        spend(_STEPS_A_DIE * (len(throw.dice) + 2), "Weighing a re-roll")
        chance, script = waiting.pop()
        try:
            yield chance, finish(_Scripted(script))
        except NeedFaceError as needed:
            if chance >= _RAREST:
                faces = _chances(needed.die).items()
                waiting += [(chance * share, (*script, face)) for face, share in faces]


def _landings(throw: Throw, places: Sequence[int]) -> Iterator[tuple[Fraction, _Script]]:
    """No rule reads which of two like dice shows a face, so their orders are taken together."""
    kinds = [throw.dice[place].kind for place in sorted(set(places))]
    if any(kind.die.roll for kind in kinds):  # A whole roll asks for its own dice, one by one.
        yield Fraction(1), ()
        return
    counts = Counter(kinds)
    ways = prod(comb(len(_chances(kind.die)) + n - 1, n) for kind, n in counts.items())
    afford(ways * _STEPS_A_DIE * (len(throw.dice) + 2), f"{ways:,} ways for the dice to land")
    for hands in product(*(_hands(kind.die, count) for kind, count in counts.items())):
        dealt = {kind: iter(faces) for kind, (_, faces) in zip(counts, hands, strict=True)}
        chance = prod((share for share, _ in hands), start=Fraction(1))
        yield chance, tuple(next(dealt[kind]) for kind in kinds)


def _hands(die: Die, count: int) -> Iterator[tuple[Fraction, _Script]]:
    chances = _chances(die)
    for faces in combinations_with_replacement(chances, count):
        orders = factorial(count) // prod(map(factorial, Counter(faces).values()))
        yield prod((chances[face] for face in faces), start=Fraction(orders)), faces


def _chances(die: Die) -> dict[Face, Fraction]:
    whole = sum(die.face_weights.values())
    return {face: Fraction(weight, whole) for face, weight in die.face_weights.items() if weight}
