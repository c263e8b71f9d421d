"""The transducers of some readings, joined into one automaton: what one face does to them all.

For `sum(best(cancel(a, b), 2))` there are four *signals*, each a count of dice that show the face:
those of a, of b, what `cancel` passes, and what `best` passes. Only the last of them scores.
"""

from collections.abc import Iterable, Sequence
from itertools import compress, cycle, product, repeat
from math import prod
from operator import add, itemgetter, mul
from typing import Any, NamedTuple

from dicewright.dice.die import Face
from dicewright.exact.dice import copies, dice_of
from dicewright.exact.methods.problem import Problem
from dicewright.exact.methods.walk.packing import Packing
from dicewright.exact.methods.walk.transducers import (
    IDENTITY,
    Derived,
    Stateless,
    Transducer,
    transducer_for,
)
from dicewright.exact.weights import rows_of
from dicewright.language.nodes import (
    Dice,
    PairOff,
    Pattern,
    Rank,
    View,
    inputs,
    is_plain,
    is_whole,
    matches_faces,
    sources,
)
from dicewright.support.budget import reserve, spend

Memory = tuple[Any, ...]
"""The state of each transducer that has one."""

_OUTPUT, _STATE = itemgetter(0), itemgetter(1)


class Role(NamedTuple):
    """What one die of a part does when it shows a face."""

    score: int
    """What it adds to the exponent by itself."""
    copies: tuple[int, ...]
    """How often it is in each plain view."""


class Letter(NamedTuple):
    """A face as the automaton's input: faces that it cannot tell apart are the same letter."""

    roles: tuple[Role, ...]
    marks: tuple[Any, ...]
    """What each transducer needs to know of the face."""
    scores: tuple[int, ...]
    """What each signal adds to the exponent, for each die or point that it carries."""


class FaceAutomaton:
    """Signals are numbered: first the plain views, then the transducers, each after its inputs."""

    def __init__(self, problem: Problem) -> None:
        self._points = problem.points
        self._plain: list[View] = []
        self._derived: list[Derived] = []
        found: set[Any] = set()
        for points in self._points:
            for item in points:
                if not isinstance(item, Dice):
                    self._connect(item, found)
        self.signal: dict[Any, int] = {
            item: signal for signal, item in enumerate([*self._plain, *self._derived])
        }
        ranks = [item.from_top for item in self._derived if isinstance(item, Rank)]
        paired = any(isinstance(item, PairOff) for item in self._derived)
        self.descending = paired or any(ranks) or not ranks
        self.merges_faces = not any(map(matches_faces, self._derived))
        self._inputs = [[self.signal[view] for view in inputs(item)] for item in self._derived]
        read = (sources(item) for points in self._points for item in points)
        self.parts = sorted({dice.part for found in read for dice in found})
        self.packing = packing = Packing(problem)
        self.maxima = [(at, self.signal[problem.readings[at]]) for at in packing.maxima]
        """The readings that the packing keeps track of itself, and their signals."""
        self._transducers = [transducer_for(item, self.descending) for item in self._derived]
        for _, signal in self.maxima:
            self._transducers[signal - len(self._plain)] = IDENTITY
        self._stateful = {
            signal: one
            for signal, one in enumerate(self._transducers, len(self._plain))
            if isinstance(one, Transducer)
        }
        self._patterns = [
            (self.signal[reading], packing.ranges[at].base, packing.strides[at])
            for at, reading in enumerate(problem.readings)
            if isinstance(reading, Pattern) and at not in packing.maxima
        ]
        self.counts_dice = any(one.counts_dice for one in self._stateful.values())
        starts = [one.starts for one in self._stateful.values()]
        guesses = sum([len(one.guesses) - 1 for one in self._stateful.values()])
        self.guesses = guesses > 0
        self.steps_an_exit = 2 + (len(self._transducers) + guesses) * 0.5
        reserve(200 * prod(map(len, starts)), "ranks from both ends")
        self.starts = list(product(*starts))

    def _connect(self, item: View | Pattern | PairOff, found: set[Any]) -> None:
        spend(20, "Reading the rule")
        if item not in found:
            found.add(item)
            if isinstance(item, Dice) or (isinstance(item, View) and is_plain(item)):
                self._plain.append(item)
                return
            for view in inputs(item):
                self._connect(view, found)
            self._derived.append(item)

    def letters(self, faces: Sequence[Face]) -> list[Letter]:
        spend(len(faces) * (len(self.parts) + 1) * (len(self.signal) + 3), "Reading the rule")
        own = {part: [0] * len(faces) for part in self.parts}
        scores = [[0] * len(faces) for _ in self.signal]
        for points, (_, floors, _), stride in zip(
            self._points, self.packing.ranges, self.packing.strides, strict=True
        ):
            for part, row in own.items():
                row[:] = [score - floors[part] * stride for score in row]
            for item, by_face in points.items():
                row = own[item.part] if isinstance(item, Dice) else scores[self.signal[item]]
                usual = int(isinstance(item, Pattern | PairOff))
                for at, face in enumerate(faces):
                    row[at] += by_face.get(face, usual) * stride
        for _, signal in self.maxima:
            scores[signal] = [0] * len(faces)
        roles = [self._roles(part, own[part], faces) for part in self.parts]
        marks = [list(map(one.mark, faces, [None, *faces])) for one in self._transducers]
        by_face_ = (zip(*rows, strict=True) for rows in (roles, marks, scores))
        return list(map(Letter, *by_face_))

    def _roles(self, part: int, own: list[int], faces: Sequence[Face]) -> list[Role]:
        dice, rows = dice_of(part), []
        for view in self._plain:
            if not (most := copies(view, dice)) or is_whole(view):
                rows.append([most] * len(faces))
            else:
                rows.append([copies(view, dice, face) for face in faces])
        roles = list(zip(own, zip(*rows, strict=True), strict=True))
        return list(map({role: Role(*role) for role in set(roles)}.__getitem__, roles))

    def turns(self, roles: list[Role]) -> list[Role] | None:
        """An order in which dice of one face can come role by role, as if of separate faces."""
        if self.merges_faces:
            return roles
        item, (ours, *theirs) = self._derived[0], self._inputs[0]
        if len(self._derived) > 1 or not isinstance(item, PairOff) or item.ties:
            return None
        # A tie is no win, which is just as if the other side's dice had been a little higher.
        apart = not any(role.copies[ours] and role.copies[theirs[0]] for role in roles)
        return sorted(roles, key=lambda role: role.copies[ours]) if apart else None

    def step(
        self, letter: Letter, memories: Sequence[Memory], dice: Sequence[Sequence[int]]
    ) -> tuple[Sequence[int], Iterable[Memory], list[Sequence[int]]]:
        """Where each memory leads, with so many dice of each part. It works a column at a time.

        There is a row for each set of guesses that still holds. The columns are the place of the
        memory that it came from, the next memory, and the count on each signal.
        """
        views = zip(*[role.copies for role in letter.roles], strict=True)
        signals = [_weighted(dice, copies, len(memories)) for copies in views]
        origins: Sequence[int] = range(len(memories))
        states: list[Sequence[Any]] = []
        for one, read, mark in zip(self._transducers, self._inputs, letter.marks, strict=True):
            columns = list(map(signals.__getitem__, read))
            if isinstance(one, Stateless):
                signals.append(list(one.run(mark, *columns)))
                continue
            counts = columns[0] if len(read) == 1 else list(zip(*columns, strict=True))
            before = list(map(itemgetter(len(states)), map(memories.__getitem__, origins)))
            results: list[Any] = []
            for guess in one.guesses:
                results += map(one.run, counts, before, repeat(guess), repeat(mark))
            if len(one.guesses) > 1 or None in results:
                spend(len(results) / 3, "Walking the faces")
                rows = list(compress(cycle(range(len(origins))), results))
                origins = list(map(origins.__getitem__, rows))
                states = [list(map(column.__getitem__, rows)) for column in states]
                signals = [list(map(column.__getitem__, rows)) for column in signals]
                results = list(filter(None, results))
            signals.append(list(map(_OUTPUT, results)))
            states.append(list(map(_STATE, results)))
        return origins, rows_of(states, len(origins)), signals

    def finish(self, memory: Memory) -> int | None:
        """What is scored after the last face, or None if a guess was wrong."""
        machines = zip(self._stateful.items(), memory, strict=True)
        ends = {signal: one.finish(state) for (signal, one), state in machines}
        if None in ends.values():
            return None
        return sum([((ends[at] or 0) - base) * stride for at, base, stride in self._patterns])

    def closed(self, memory: Memory) -> set[int]:
        """The signals that no further die can reach, once that is sure."""
        signals: set[int] = set()
        states = dict(zip(self._stateful, memory, strict=True))
        for at, item in enumerate(() if self.guesses else self._derived):
            signal = len(self._plain) + at
            full = isinstance(item, Rank) and item.take == states[signal] - item.skip
            if full or signals.issuperset(self._inputs[at]):
                signals.add(signal)
        return signals


def _weighted(columns: Sequence[Sequence[int]], times: Sequence[int], size: int) -> Sequence[int]:
    total: Sequence[int] = ()
    for column, n in compress(zip(columns, times, strict=True), times):
        scaled = column if n == 1 else list(map(mul, column, repeat(n)))
        total = list(map(add, total, scaled)) if total else scaled
    return total or [0] * size
