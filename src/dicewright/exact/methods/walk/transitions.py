"""The table of a walk: a layer for each face, and the transitions from its states to the next's.

A *state* is the dice left in each part and the automaton's memory. It is one integer: a counter of
a few bits for each part, and above them the number given to that memory.

With 3d6 left and `distinct` to read, the layer of the 6s has four *choices*: 0, 1, 2 or 3 dice show
it, in 1, 3, 3 and 1 ways. Choices depend only on the dice left, and what a choice does only on the
memory, so the table is kept as those two factors, and written out a batch at a time.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, filterfalse, islice, pairwise, repeat
from math import prod
from operator import add, itemgetter, lshift, mul
from typing import NamedTuple

from dicewright.exact.dice import Sizes
from dicewright.exact.methods.polynomials import Poly
from dicewright.exact.methods.problem import Problem
from dicewright.exact.methods.walk.automaton import FaceAutomaton, Memory
from dicewright.exact.methods.walk.layers import Choices, Layer, Row, layers_of
from dicewright.exact.methods.walk.runs import Runs
from dicewright.support.budget import TABLE_BYTES, afford, reserve, spend, steps_left

# Finding where a transition leads, and folding it when its polynomial is short.
STEPS_TO_EXPLORE, STEPS_TO_FOLD = 0.15, 0.12
_STEPS_TO_FOLD_TERMS = 2
_KEPT_CHOICES, _KEPT_TRANSITIONS, _BATCH = 500_000, 300_000, 2_000
_MANY_TRANSITIONS, _BATCH_OF_RUNS = 20_000, 200_000
_BYTES_A_STATE, _BYTES_AN_EXIT = 150, 400
_STEPS_BETWEEN_CHECKS, _LAYERS_TO_JUDGE = 5_000, 3


Batch = tuple[list[int], list[Row]]
"""Some states, and the transitions from each."""


class Ending(NamedTuple):
    """What follows from a memory, if no more dice can change the readings."""

    memory: Memory
    poly: Poly
    closed: set[int]


class Frontier(NamedTuple):
    """The states of one layer that a pool reaches, and no earlier pool did."""

    open: list[int]
    ended: list[int]
    """Those in which the dice that are left no longer matter."""
    aliases: dict[int, int]
    """Those that become another state when counters merge."""
    transitions: int
    batches: list[Batch]
    """Those of the open states, unless they would take too much memory."""
    runs: Runs | None
    """In their place, if they are many."""

    def in_batches(self) -> Iterator[list[int]]:
        most = _BATCH_OF_RUNS if self.runs else _BATCH
        size = most * len(self.open) // (self.transitions + 1) + 1
        return (self.open[start : start + size] for start in range(0, len(self.open), size))


class TransitionTable:
    def __init__(self, problem: Problem) -> None:
        self.automaton = automaton = FaceAutomaton(problem)
        self._bits = max(map(sum, problem.limits)).bit_length() + 1
        self._counter = (1 << self._bits) - 1
        self.dice_mask = (1 << self._bits * len(automaton.parts)) - 1
        self.shifts = {part: at * self._bits for at, part in enumerate(automaton.parts)}
        """Where the counter is, for each part that is read."""
        self.layers = layers_of(automaton, problem, self._bits)
        self.endings: dict[int, Ending] = {}
        self._numbers: dict[Memory, int] = {}
        self._binomials: dict[tuple[int, int, int], Choices] = {}
        self._kept_choices = self._kept_transitions = self.bytes = 0
        self.steps_to_fold = STEPS_TO_FOLD if automaton.packing.width else _STEPS_TO_FOLD_TERMS
        self.only_shifts = bool(automaton.packing.width) and not automaton.packing.maxima
        """Whether all that a transition does to a polynomial is to multiply and to shift it."""
        self._first = list(map(self._number, automaton.starts))

    def starts(self, sizes: Sizes) -> list[int]:
        dice = sum(map(lshift, map(sizes.__getitem__, self.shifts), self.shifts.values()))
        return [dice + number for number in self._first]

    def dice_in(self, states: Iterable[int], shift: int) -> list[int]:
        """What one counter holds in each of these."""
        return [state >> shift & self._counter for state in states]

    def estimate(self, sizes: Sizes) -> int:
        """The transitions of a walk, if the automaton had only one memory."""
        most = {shift: sizes[part] for part, shift in self.shifts.items()}
        varying: set[int] = set()
        total = 0
        for layer in self.layers:
            for shift, onto in layer.merges:
                most[onto] += most.pop(shift, 0)
                varying |= {onto} if shift in varying else set()
            pairs = prod([most[shift] + 1 for shift in varying if shift in most])
            for shift, _, forced in layer.counters:
                pairs *= 1 if forced else most[shift] // (2 if shift in varying else 1) + 1
                varying.add(shift)
                most[shift] *= not forced
            total += pairs
        return total

    def explore(self, starts: Iterable[int], known: Sequence[dict[int, Poly]]) -> list[Frontier]:
        """Layer by layer, the states that these lead to, but for those already `known`."""
        frontiers, reached, to_fold = list[Frontier](), set(starts), 0.0
        last: object = None
        explored: object = None
        sizes: list[tuple[float, int]] = []
        for done, (layer, seen) in enumerate(zip(self.layers, known, strict=True)):
            if not (new := reached.difference(seen)):
                break
            self.bytes += len(new) * _BYTES_A_STATE
            # Like layers soon have the same states as each other, and those lead to the same again.
            alike = (id(layer.rows), layer.scoring, new)
            again, last = alike == last and not layer.merges, None if layer.merges else alike
            frontiers.append(frontiers[-1] if again else self._frontier(layer, new, seen))
            transitions = frontiers[-1].transitions
            # Transitions that are too many to keep may be listed again when they are folded.
            unkept = 0 if self.only_shifts else max(0, transitions - _KEPT_TRANSITIONS)
            to_fold += (folding := transitions * self.steps_to_fold + unkept * STEPS_TO_EXPLORE)
            ahead = transitions * STEPS_TO_EXPLORE + layer.repeats * folding
            if ahead + to_fold > _STEPS_BETWEEN_CHECKS:
                afford(ahead + to_fold, _costly(transitions))
                sizes.append((-steps_left(), self.bytes))
                steps, size = _to_come(sizes, len(self.layers) - done)
                afford(to_fold + steps, _costly(transitions))
                reserve(self.bytes + size, _costly(transitions))
            if not again and (runs := frontiers[-1].runs):
                self._list_runs(layer, runs, frontiers[-1].open)
            if not again and (open_ := (id(layer.rows), set(frontiers[-1].open))) != explored:
                explored = open_
                reached = self._reached(layer, frontiers[-1], done / len(self.layers) / 2)
        return frontiers

    def _reached(self, layer: Layer, frontier: Frontier, done: float) -> set[int]:
        reached: set[int] = set()
        for some in self._targets(layer, frontier, done):
            reached.update(some)
            if (size := self.bytes + len(reached) * _BYTES_A_STATE) > TABLE_BYTES:
                reserve(size, _costly(frontier.transitions))
        return reached

    def _targets(self, layer: Layer, frontier: Frontier, done: float) -> Iterator[Iterable[int]]:
        if frontier.runs:
            for states in frontier.in_batches():
                reached, work = frontier.runs.reached(states)
                spend(work * STEPS_TO_EXPLORE / 2, "Walking the faces", done)
                yield reached
            return
        for batch in self.batches(layer, frontier, done):
            frontier.batches.append(batch)
            if self._kept_transitions >= _KEPT_TRANSITIONS:
                frontier.batches.clear()
            yield map(itemgetter(0), chain.from_iterable(batch[1]))

    def _aliases(self, layer: Layer, states: Iterable[int]) -> dict[int, int]:
        aliases = {}
        for state in states:
            merged = state
            for shift, onto in layer.merges:
                dice = merged >> shift & self._counter
                merged += (dice << onto) - (dice << shift)
            aliases[state] = merged
        return aliases

    def _frontier(self, layer: Layer, new: set[int], seen: Iterable[int]) -> Frontier:
        if aliases := self._aliases(layer, new) if layer.merges else {}:
            new = set(aliases.values()).difference(seen)
        spend(5 + len(new), "Walking the faces")
        open_, ended, transitions, mask = [], [], 0, self.dice_mask
        for state in new:
            left = state & mask
            closed = self.endings[state - left].closed
            if not left or (layer.scoring <= closed and not self.automaton.guesses):
                ended.append(state)
            else:
                open_.append(state)
                dice = left & layer.showing
                transitions += len(layer.choices.get(dice, ())) or self._count_choices(layer, dice)
        if transitions < _MANY_TRANSITIONS or not self.only_shifts:
            return Frontier(open_, ended, aliases, transitions, [], None)
        runs = Runs(layer, mask, self._counter, partial(self.choices, layer))
        return Frontier(runs.in_order(open_), ended, aliases, transitions, [], runs)

    def _list_runs(self, layer: Layer, runs: Runs, states: list[int]) -> None:
        wanted, new = runs.wanted(states), defaultdict[int, set[int]](set)
        size = sum(map(len, wanted.values()))
        reserve(self.bytes + size * _BYTES_AN_EXIT / 2, _costly(size))
        spend(len(states) + size, "Walking the faces")
        for key, inner in wanted.items():
            new[key & ~self.dice_mask].update(map(add, inner, repeat(key & self.dice_mask)))
        self.add_exits(layer, new)
        for key, inner in wanted.items():
            runs.add_line(key, inner, layer.exits[key & ~self.dice_mask])

    def _count_choices(self, layer: Layer, left: int) -> int:
        choices = 1
        for shift, _, forced in layer.counters:
            choices *= 1 if forced else (left >> shift & self._counter) + 1
        return choices

    def batches(self, layer: Layer, frontier: Frontier, done: float) -> Iterator[Batch]:
        for some in frontier.in_batches():
            rows = layer.rows
            if new := list(filterfalse(rows.__contains__, some)):
                if self._kept_transitions >= _KEPT_TRANSITIONS:
                    rows, new = {}, some
                rows.update(zip(new, self._rows(layer, new, done), strict=True))
            yield some, list(map(rows.__getitem__, some))

    def _rows(self, layer: Layer, states: list[int], done: float) -> list[Row]:
        offers, mask = [], self.dice_mask
        new: dict[int, set[int]] = defaultdict(set)
        for state in states:
            left = state & mask
            exits, choices = layer.exits[state - left], self.choices(layer, left & layer.showing)
            if not exits.keys() >= choices.keys():
                new[state - left].update(choices)
            offers.append((left, exits, choices))
        self.add_exits(layer, new)
        rows = [
            [
                (left + by, ways, effect)
                for shown, ways in choices.items()
                for by, effect in exits[shown]
            ]
            for left, exits, choices in offers
        ]
        self._kept_transitions += (size := sum(map(len, rows)))
        spend(5 + 2 * len(rows) + size * STEPS_TO_EXPLORE, "Walking the faces", done)
        return rows

    def choices(self, layer: Layer, left: int) -> Choices:
        if choices := layer.choices.get(left):
            return choices
        choices = {0: 1}
        for shift, weight, forced in layer.counters:
            if dice := left >> shift & self._counter:
                own = (
                    {dice << shift: weight**dice} if forced else self._binomial(dice, weight, shift)
                )
                if len(choices) == 1 and 0 in choices:
                    choices = own
                    continue
                if (size := len(choices) * len(own)) > 1_000:
                    reserve(size * (200 + self.automaton.packing.term_bytes), _costly(size))
                    spend(size * 0.2, "Walking the faces")
                pairs = own.items()
                choices = {a + b: x * y for a, x in choices.items() for b, y in pairs}
        self._kept_choices += len(choices)
        if self._kept_choices < _KEPT_CHOICES:
            layer.choices[left] = choices
        return choices

    def _binomial(self, dice: int, weight: int, shift: int) -> Choices:
        if (choices := self._binomials.get((dice, weight, shift))) is None:
            spend(dice * (0.3 + dice / 1_000), "Walking the faces")
            choices, ways = {}, 1
            for number in range(dice + 1):
                choices[number << shift] = ways
                ways = ways * ((dice - number) * weight) // (number + 1)
            if self._kept_choices < _KEPT_CHOICES:
                self._binomials[dice, weight, shift] = choices
        return choices

    def throws_left(self, layer: Layer, left: int) -> int:
        """The ways for the dice that are left to show this face and those after it."""
        throws = 1
        for weight in layer.weights_left:
            throws *= weight ** (left & self._counter)
            left >>= self._bits
        return throws

    def add_exits(self, layer: Layer, wanted: Mapping[int, set[int]]) -> None:
        """Work out where some choices lead from the memory of each number. It is done only once."""
        numbers: list[int] = []
        shown: list[int] = []
        for number, choices in wanted.items():
            shown += choices.difference(layer.exits[number])
            numbers += [number] * (len(shown) - len(numbers))
        if not shown:
            return
        self.bytes += len(shown) * _BYTES_AN_EXIT
        reserve(self.bytes, _costly(len(shown)))
        spend(20 + len(shown) * self.automaton.steps_an_exit, "Walking the faces")
        dice = [self.dice_in(shown, shift) for shift in self.shifts.values()]
        memories = [self.endings[number].memory for number in numbers]
        origins, after, signals = self.automaton.step(layer.letter, memories, dice)
        found: list[list[tuple[int, int]]] = [[] for _ in shown]
        own, effects = [shown[at] & layer.own for at in origins], layer.effects
        scored = zip(own, *map(signals.__getitem__, layer.signals), strict=True)
        for at, memory, effect in zip(origins, after, scored, strict=True):
            offset = (self._numbers.get(memory) or self._number(memory)) - shown[at]
            found[at].append((offset, effects.setdefault(effect, len(effects))))
        for number, choice, exits in zip(numbers, shown, found, strict=True):
            layer.exits[number][choice] = exits

    def score_effects(self, layer: Layer) -> None:
        """Work out what the effects that were met since last time score at this layer's face."""
        if len(layer.scores) == len(layer.effects):
            return
        automaton, packing, letter = self.automaton, self.automaton.packing, layer.letter
        spend(3 * (len(layer.effects) - len(layer.scores)), "Walking the faces")
        points = [letter.scores[signal] for signal in layer.signals]
        maxima = [(place, layer.signals.index(signal)) for place, signal in automaton.maxima]
        for shown, *signals in islice(layer.effects, len(layer.scores), None):
            score, mask = sum(map(mul, signals, points)), -1
            for role in letter.roles if shown else ():
                score += role.score * (shown & self._counter)
                shown >>= self._bits
            for place, at in maxima:
                mask &= packing.mask(place, signals[at])
            layer.scores.append(packing.term(score))
            layer.masks.append(mask)

    def _number(self, memory: Memory) -> int:
        """A memory as a number above the counters, so that their sum is a state."""
        if memory not in self._numbers:
            automaton = self.automaton
            number = (len(self._numbers) + 1) * (self.dice_mask + 1)
            poly = automaton.packing.ending(automaton.finish(memory))
            self.endings[number] = Ending(memory, poly, automaton.closed(memory))
            self._numbers[memory] = number
        return self._numbers[memory]


def _to_come(sizes: Sequence[tuple[float, int]], layers: int) -> tuple[float, float]:
    """A low guess at the steps and bytes of so many layers, from the totals at those before."""
    if len(sizes) <= _LAYERS_TO_JUDGE:
        return 0, 0
    last = list(pairwise(sizes[-_LAYERS_TO_JUDGE - 1 :]))
    steps, size = (min([after[at] - before[at] for before, after in last]) for at in (0, 1))
    # Like layers may soon bring nothing new, so the pace is trusted only so far ahead.
    ahead = min(layers / 2, _LAYERS_TO_JUDGE * len(sizes))
    return steps * ahead, size * ahead


def _costly(transitions: int) -> str:
    number = f"over {transitions:,}" if transitions > 1_000 else "the many"
    return f"{number} ways to share the dice among their faces"
