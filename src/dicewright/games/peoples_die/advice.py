"""Exact chances of a hit and of a Clean Success when a single die can be re-rolled.

Throws are read by the ruleset, so the advice follows any house rule whose dice do not explode.
"""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import factorial, prod
from typing import NamedTuple

from dicewright.dice.die import Face
from dicewright.errors import InexactError
from dicewright.rules import nodes
from dicewright.rules.reading import Reader
from dicewright.rules.setup import Setup
from dicewright.rules.throw import next_offer
from dicewright.rules.thrown import Throw, ThrownDie
from dicewright.support.budget import check_in


class Chances(NamedTuple):
    hit: Fraction
    clean: Fraction


class _Cell(NamedTuple):
    """A die, with only as much of its history as the rule reads: so like throws compare equal."""

    kind: int
    face: Face
    history: tuple[Face, ...]


_Cells = tuple[_Cell, ...]


class Adviser:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._kinds = list(setup.kinds)
        endless = any(k.reroll or k.reroll_once or k.explode or k.compound for k in self._kinds)
        if endless or any(step.keep_old for step in setup.steps):
            raise InexactError(
                "There is no exact advice on re-rolls when dice explode or are added."
            )
        self._goals = [setup.expression(goal, truth=True) for goal in Chances._fields]
        stages = _stages([*self._goals, *(step.when for step in setup.steps)])
        self._remembered = None if "thrown" in stages else int("first" in stages)
        self._readings: dict[_Cells, tuple[int, ...]] = {}
        self._best: dict[_Cells, Chances] = {}

    def standing(self, throw: Throw) -> Chances:
        """With the dice left as they lie, declining any re-roll that is on offer."""
        return self._after(self._cells(throw), self._next_step(throw), boon=False)

    def rerolling(self, throw: Throw, place: int) -> Chances:
        """With this die re-rolled: by Position if that is due, and otherwise by a Boon."""
        return self._thrown_again(self._cells(throw), (place,), self._next_step(throw), boon=False)

    def keeping_a_boon(self) -> Chances:
        """Before the throw: the usual pick for Position, then the best re-roll for each goal."""
        hit = clean = Fraction()
        for weight, cells in self._first_throws():
            check_in("Weighing a re-roll")
            chances = self._after(cells, 0, boon=True)
            hit, clean = hit + weight * chances.hit, clean + weight * chances.clean
        throws = prod(kind.die.sides for kind in self._setup.dice)
        return Chances(hit / throws, clean / throws)

    def _next_step(self, throw: Throw) -> int:
        offer = next_offer(self._setup, throw)
        return offer.step + 1 if offer else len(self._setup.steps)

    def _first_throws(self) -> Iterator[tuple[int, _Cells]]:
        def hands(index: int) -> Iterator[tuple[int, _Cells]]:
            if index == len(self._kinds):
                yield 1, ()
                return
            kind = self._kinds[index]
            faces, count = kind.die.faces, self._setup.kinds[kind]
            for sides in combinations_with_replacement(range(len(faces)), count):
                ways = factorial(count) // prod(map(factorial, Counter(sides).values()))
                cells = tuple(self._landed(index, (), faces[side]) for side in sides)
                yield from ((ways * more, cells + rest) for more, rest in hands(index + 1))

        return hands(0)

    def _landed(self, kind: int, history: tuple[Face, ...], face: Face) -> _Cell:
        return _Cell(kind, face, (*history, face)[: self._remembered])

    def _cells(self, throw: Throw) -> _Cells:
        return tuple(
            _Cell(self._kinds.index(die.kind), die.face, die.faces[: self._remembered])
            for die in throw.dice
        )

    def _throw(self, cells: _Cells, step: int) -> Throw:
        dice = (
            ThrownDie(self._kinds[kind], face, (face,), (), (*history, face)[0], history[1:])
            for kind, face, history in cells
        )
        return Throw(tuple(dice), (), step)

    def _after(self, cells: _Cells, step: int, boon: bool) -> Chances:
        """From this step on, with every pick made by the ruleset's policy."""
        if step < len(self._setup.steps) and (
            offer := next_offer(self._setup, self._throw(cells, step))
        ):
            return self._thrown_again(cells, offer.default, offer.step + 1, boon)
        cells = tuple(sorted(cells))
        return self._with_a_boon(cells) if boon else Chances(*map(Fraction, self._read(cells)))

    def _thrown_again(
        self, cells: _Cells, places: tuple[int, ...], step: int, boon: bool
    ) -> Chances:
        results = []
        for faces in product(*(self._kinds[cells[place].kind].die.faces for place in places)):
            check_in("Weighing a re-roll")
            new = list(cells)
            for place, face in zip(places, faces, strict=True):
                new[place] = self._landed(cells[place].kind, cells[place].history, face)
            results.append(self._after(tuple(new), step, boon))
        return Chances(
            *(sum(goal, Fraction()) / len(results) for goal in zip(*results, strict=True))
        )

    def _with_a_boon(self, cells: _Cells) -> Chances:
        if cells not in self._best:
            hit, clean = map(Fraction, self._read(cells))
            for cell in () if hit and clean else set(cells):
                others = list(cells)
                others.remove(cell)
                faces = self._kinds[cell.kind].die.faces
                new = (self._landed(cell.kind, cell.history, face) for face in faces)
                readings = [self._read(tuple(sorted([*others, one]))) for one in new]
                hit = max(hit, Fraction(sum(one[0] for one in readings), len(faces)))
                clean = max(clean, Fraction(sum(one[1] for one in readings), len(faces)))
            self._best[cells] = Chances(hit, clean)
        return self._best[cells]

    def _read(self, cells: _Cells) -> tuple[int, ...]:
        if (reading := self._readings.get(cells)) is None:
            reader = Reader(self._setup, self._throw(cells, 0))
            reading = self._readings[cells] = tuple(reader.value(goal) for goal in self._goals)
        return reading


def _stages(formulas: list[nodes.Node]) -> set[str]:
    """Which of a die's faces these formulas look at: final, first, or all that were thrown."""
    stages: set[str] = set()
    for leaf in (leaf for formula in formulas for leaf in nodes.leaves(formula)):
        if isinstance(leaf, nodes.Total | nodes.Pattern | nodes.PairOff):
            stages |= {dice.stage for dice in nodes.sources(leaf)}
        else:
            stages.add("thrown")
    return stages
