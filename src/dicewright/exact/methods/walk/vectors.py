"""A short walk that takes the largest part's dice as a vector: a polynomial for each number left.

That part's counter is left out of the states, so there are few to explore. The transition in which
two of its dice show a face takes the next state's vector, moves it up two places, and multiplies it
by the ways to choose two dice: 1, 3, 6 and so on. Every smaller pool is counted on the way.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, repeat
from operator import mul
from typing import NamedTuple

from dicewright.exact.dice import Sizes
from dicewright.exact.methods.walk.layers import Choices, Layer
from dicewright.exact.methods.walk.transitions import TransitionTable
from dicewright.support.budget import spend

Vectors = dict[int, list[int]]
"""By the state."""

# The first face is worked out for every smaller pool too. With few faces, that is most of the work.
_FEWEST_FACES = 4
# A transition's own steps are like those of so many places in its vector.
_PLACES_TO_START = 4


class _Step(NamedTuple):
    """One layer's transitions."""

    layer: Layer
    offers: dict[int, Choices]
    """By the state, the choices of the other parts."""
    own: range
    """The choices of the largest part."""
    binomials: list[list[int]]
    """For each of those, its number of ways if 0, 1, 2 ... dice are then left."""


def fits(table: TransitionTable, limits: Sizes) -> bool:
    """Whether vectors can count these parts, and would waste few of their places.

    They take only packed polynomials, and counters that never merge.
    """
    _, shift = _largest(table, limits)
    faces = sum([one.shift == shift for layer in table.layers for one in layer.counters])
    wastes = faces < _FEWEST_FACES or table.automaton.counts_dice
    return table.only_shifts and not (wastes or any(layer.merges for layer in table.layers))


def _largest(table: TransitionTable, limits: Sizes) -> tuple[int, int]:
    """The largest part's dice, and where its counter is."""
    return max([(limits[part], shift) for part, shift in table.shifts.items()], default=(0, 0))


def solve(
    table: TransitionTable, starts: Sequence[int], limits: Sizes, steps_each: float
) -> dict[int, int]:
    """The polynomial of each of these states, whose parts are no larger than their `limits`.

    A transition takes `steps_each` for each place that it fills: on average, half of a vector.
    """
    most, shift = _largest(table, limits)
    dice = table.dice_in(starts, shift)
    others = [start - (count << shift) for start, count in zip(starts, dice, strict=True)]
    steps, last = _explore(table, set(others), shift, most, steps_each)
    vectors = {state: [table.endings[state].poly] for state in last}
    for step in reversed(steps):
        vectors = _fold(table, step, vectors)
    return {start: vectors[other][n] for start, other, n in zip(starts, others, dice, strict=True)}


def _explore(
    table: TransitionTable, states: set[int], shift: int, most: int, steps_each: float
) -> tuple[list[_Step], set[int]]:
    """A step for each layer, and the states after the last."""
    steps: list[_Step] = []
    explored: object = None
    for layer in table.layers[:-1]:
        weight, forced = next((one[1:] for one in layer.counters if one.shift == shift), (0, False))
        offers = {state: table.choices(layer, state & layer.showing) for state in states}
        if not steps or steps[-1].layer.counters != layer.counters:
            ways = _ways(most, weight)
        steps.append(step := _Step(layer, offers, range(0, len(ways) << shift, 1 << shift), ways))
        transitions = sum(map(len, offers.values())) * len(ways)
        spend(transitions * (_PLACES_TO_START + most / 2) * steps_each, "Walking the faces")
        # The same exits from the same states lead where they did at the layer before.
        if (alike := (id(layer.exits), layer.counters, states)) != explored:
            explored, states = alike, _reached(table, step)
        most = 0 if forced else most
    return steps, states


def _ways(most: int, weight: int) -> list[list[int]]:
    """The diagonals of Pascal's triangle, times the powers of the face's weight."""
    found = [[1] * (most + 1)]
    for _ in range(most if weight else 0):
        sums = accumulate(found[-1][:-1])
        found.append(list(sums if weight == 1 else map(mul, sums, repeat(weight))))
    return found


def _reached(table: TransitionTable, step: _Step) -> set[int]:
    layer, offers, own, _ = step
    mask = table.dice_mask
    wanted: dict[int, set[int]] = defaultdict(set)
    for state, choices in offers.items():
        for shown in choices:
            wanted[state & ~mask].update(range(shown, shown + own.stop, own.step))
    table.add_exits(layer, wanted)
    return {
        (state & mask) + more + by
        for state, choices in offers.items()
        for exits in [layer.exits[state & ~mask]]
        for shown in choices
        for more in own
        for by, _ in exits[shown + more]
    }


def _fold(table: TransitionTable, step: _Step, later: Vectors) -> Vectors:
    layer, offers, own, binomials = step
    table.score_effects(layer)
    vectors, scores, scaled = {}, layer.scores, {1: binomials}
    for state, choices in offers.items():
        left, sums = state & table.dice_mask, [0] * len(binomials[0])
        exits = layer.exits[state - left]
        for shown, times in choices.items():
            if (ways := scaled.get(times)) is None:
                ways = scaled[times] = [[n * times for n in one] for one in binomials]
            for dice, more in enumerate(own):
                for by, effect in exits[shown + more]:
                    at, score = dice, scores[effect]
                    for term in map(mul, later[left + more + by], ways[dice]):
                        sums[at] += term << score
                        at += 1
        vectors[state] = table.automaton.packing.carried(sums)
    return vectors
