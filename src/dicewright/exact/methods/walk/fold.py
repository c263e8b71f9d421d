"""The sum over every path through a table of transitions, taken from the last face back.

What the remaining faces give depends only on the state, so it is worked out once, as a polynomial,
and serves every pool that gets there. For `distinct` on 2d2, with x for each face that shows: at
the 1s, no dice left give 1, and one or two give x. At the 2s, with two dice, none, one or both show
it: 1 * x + 2x * x + x * 1. That is 2x + 2x^2, so half of the throws are doubles.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, filterfalse
from math import prod
from operator import itemgetter, sub
from typing import TYPE_CHECKING, NamedTuple

from dicewright.exact.dense import DenseTable
from dicewright.exact.dice import Sizes
from dicewright.exact.methods.polynomials import IMPORTING_FLINT, Poly
from dicewright.exact.methods.problem import Problem
from dicewright.exact.methods.walk import vectors
from dicewright.exact.methods.walk.layers import Layer, Row
from dicewright.exact.methods.walk.transitions import (
    STEPS_TO_EXPLORE,
    Frontier,
    TransitionTable,
)
from dicewright.exact.weights import Columns
from dicewright.support.budget import (
    TABLE_BYTES,
    afford,
    attempt,
    reserve,
    spare_attempt,
    spend,
    steps_left,
)

if TYPE_CHECKING:
    from dicewright.exact.methods.walk.sieve import Sieve

Known = dict[int, Poly]

_FEW = 5_000
_QUICK = 20_000
# With fewer, placing every die is no more work than placing a few and excluding the rest.
_MANY_DICE = 20
# About what the sieve takes, whatever the pool. A shorter walk is not worth trying it for.
_STEPS_TO_SIEVE = 100_000
# A transition costs a step for so many bytes of polynomial.
_BYTES_A_STEP = 2_000
# It costs as much again for every so many bits in its number of ways.
_BITS_TO_DOUBLE = 130
# After so many steps on one layer, their rate is a fair guide to the rest.
_STEPS_TO_JUDGE = 300_000
# A transition that leads to an empty list of terms, and what one that does not costs besides.
_STEPS_TO_SKIP, _STEPS_A_LIST = 0.3, 2.7
# Writing a term of such a list costs a step for so many of its bytes.
_TERM_BYTES_A_STEP = 2_200
# Longer ones are mostly zeros, which are not stored.
_LONGEST_BYTES = 400_000


class _Folded(NamedTuple):
    states: list[int]
    polys: list[Poly]
    bytes: int
    transitions: int
    steps: float


def _rate(rates: list[float], layers: int) -> float:
    """A low guess at a transition's steps in the layers to come, as the polynomials grow.

    They may soon stop growing, so a rise is trusted only a few times as far as it has been seen.
    """
    growth = min(map(sub, rates[-2:], rates[-3:])) if len(rates) > 2 else 0
    return 0.8 * min(rates[-2:]) + max(0, growth) * min(layers / 3, 2 * len(rates))


class Walk:
    name = "a walk over the faces, choosing how many dice show each"

    def __init__(self, problem: Problem) -> None:
        self._table = table = TransitionTable(problem)
        self._packing = table.automaton.packing
        read = table.automaton.parts
        self._totals = [part.total if at in read else 1 for at, part in enumerate(problem.parts)]
        self._known: list[Known] = [{} for _ in table.layers]
        self._bytes = [0] * len(table.layers)
        self._problem = problem
        # On average, a transition's polynomial is a fraction of the longest.
        long = min(self._packing.size, _LONGEST_BYTES) / _BYTES_A_STEP / 4
        self._steps_to_fold = table.steps_to_fold + long
        # A sieve that failed in a short attempt may finish once there are more steps left.
        self._too_few_to_sieve = 0.0
        self._expected: Sequence[Sizes] = ()

    @cached_property
    def _sieve(self) -> "Sieve | None":
        from dicewright.exact.methods.walk.sieve import Sieve  # Only large pools need it.

        return Sieve.fitting(self._problem, self._table.automaton)

    def cost(self, sizes: Sizes) -> float:
        steps = min(self._table.estimate(sizes), 10**15) * (STEPS_TO_EXPLORE + self._steps_to_fold)
        return steps + (20 * len(self._known) if self._packing.width else IMPORTING_FLINT)

    def expect(self, cases: Sequence[Sizes]) -> None:
        """All of these will be counted. They share one pass, whose size is then known at once."""
        self._expected = cases

    def _sieve_for(self, sizes: Sizes) -> "Sieve | None":
        """If it is worth trying."""
        large = sum(sizes) > _MANY_DICE and self._table.starts(sizes)[0] not in self._known[0]
        worth_trying = large and steps_left() > self._too_few_to_sieve
        return self._sieve if worth_trying and self.cost(sizes) > _STEPS_TO_SIEVE else None

    def count(self, sizes: Sizes) -> DenseTable | Columns:
        if sieve := self._sieve_for(sizes):
            cost, left = self.cost(sizes), steps_left()
            with spare_attempt(cost):
                allowed = steps_left()
                return sieve.count(sizes)
            if allowed < (fair := min(cost, left) / 10):  # Other attempts used up the spare steps.
                with attempt(fair):
                    return sieve.count(sizes)
            self._too_few_to_sieve = left
        return self._packing.table(self._poly(sizes), sizes, prod(map(pow, self._totals, sizes)))

    def count_guessed(
        self, cases: Sequence[Sizes], part: int, place: int
    ) -> DenseTable | Columns | None:
        """The throws in which the reading at `place` is the size of `part`: 0, 1, 2 ... by case.

        The cases are added up as polynomials. None if their digits would not line up.
        """
        packing, most = self._packing, cases[-1]
        moves = any(packing.ranges[place].floors) or any(r.floors[part] for r in packing.ranges)
        if moves or not packing.width or sum(most) > _MANY_DICE:
            return None
        poly = 0
        for sizes in cases:
            agreeing = packing.mask(place, sizes[part]) - packing.mask(place, sizes[part] + 1)
            poly = poly * self._totals[part] + (self._poly(sizes) & agreeing)
        return packing.table(poly, most, prod(map(pow, self._totals, most)))

    def _poly(self, sizes: Sizes) -> Poly:
        if pools := list(self._problem.coming):
            self._solve_if_quick(pools)
        starts, known = self._table.starts(sizes), self._known[0]
        if not all(map(known.__contains__, starts)):
            expected, self._expected = self._expected, ()
            together = filterfalse(self._sieve_for, expected)
            self._solve(chain(starts, *map(self._table.starts, together)))
        return sum(map(known.__getitem__, starts))

    def _solve_if_quick(self, pools: Sequence[Sizes]) -> None:
        """All the pools that are coming, be it one or many, in a single pass over the faces."""
        table, limits = self._table, list(map(max, pools[0], *pools))
        by_vectors = vectors.fits(table, limits)
        if (by_vectors or len(pools) > 1) and self.cost(limits) < _QUICK:
            starts = list(chain.from_iterable(map(table.starts, pools)))
            with attempt(min(2 * _QUICK, steps_left() / 4)):
                if by_vectors:
                    self._known[0] |= vectors.solve(table, starts, limits, self._steps_to_fold)
                else:
                    self._solve(starts)

    def _solve(self, starts: Iterable[int]) -> None:
        frontiers = self._table.explore(starts, self._known)
        to_do = everything = sum([frontier.transitions for frontier in frontiers])
        costly = f"{everything:,} ways to share the dice among their faces"
        rates: list[float] = []
        for index, frontier in reversed(list(enumerate(frontiers))):
            if everything > _FEW and len(rates) > 1:
                afford(to_do * _rate(rates, index), costly)
            steps, folded = 0.0, 0
            for more, cost in self._fold(index, frontier, 1 - to_do / (2 * everything + 1)):
                steps, folded = steps + cost, folded + more
                if steps > _STEPS_TO_JUDGE:
                    afford((to_do - folded) * steps / folded / 2, costly)
            rates += [steps / frontier.transitions] if frontier.transitions > 100 else []
            to_do -= frontier.transitions

    def _fold(self, index: int, frontier: Frontier, done: float) -> Iterator[tuple[int, float]]:
        """Work out one layer's states from the next one's. Yields each batch's size and steps."""
        table, known = self._table, self._known[index]
        layer = table.layers[index]
        for state in frontier.ended:
            left = state & table.dice_mask
            ending = table.endings[state - left].poly
            known[state] = ending * table.throws_left(layer, left) if left else ending
        table.score_effects(layer)
        for states, polys, length, size, cost in self._folded(index, frontier, done):
            known.update(zip(states, polys, strict=True))
            self._bytes[index] += length
            self._make_room(index)
            spend(cost + len(polys), "Walking the faces", done)
            yield size, cost
        for alias, state in frontier.aliases.items():
            known[alias] = known[state]

    def _folded(self, index: int, frontier: Frontier, done: float) -> Iterator[_Folded]:
        if not frontier.open:
            return
        table, layer, later = self._table, self._table.layers[index], self._known[index + 1]
        if frontier.runs:
            for states in frontier.in_batches():
                polys, products = frontier.runs.sums(states, later, layer.scores)
                yield self._carried(states, polys, products, frontier.runs.ways(states[-1]))
            return
        for states, rows in frontier.batches or table.batches(layer, frontier, done):
            if self._packing.width:
                polys, ways = self._sums(layer, rows, later), rows[len(rows) // 2]
                yield self._carried(states, polys, sum(map(len, rows)), map(itemgetter(1), ways))
            else:
                yield from self._lists(layer, states, rows, later)

    def _carried(
        self, states: list[int], polys: list[int], transitions: int, ways: Iterable[int]
    ) -> _Folded:
        """For packed polynomials. A few transitions' `ways` show how long such numbers are."""
        packing = self._packing
        polys = packing.carried(polys)
        each = (length := packing.bytes_in(polys)) / len(polys) / _BYTES_A_STEP
        if packing.width > _BITS_TO_DOUBLE and (bits := list(map(int.bit_length, ways))):
            each *= 1 + sum(bits) / len(bits) / _BITS_TO_DOUBLE
        steps = transitions * (each + self._table.steps_to_fold)
        return _Folded(states, polys, length, transitions, steps)

    def _make_room(self, index: int) -> None:
        """Only other pools could use the layers past the next, so they go if memory is short."""
        if (sum(self._bytes) + self._table.bytes) // 2 > TABLE_BYTES:
            for later in range(index + 2, len(self._known)):
                self._known[later], self._bytes[later] = {}, 0
            reserve((sum(self._bytes) + self._table.bytes) // 2, "the results of the faces so far")

    def _sums(self, layer: Layer, rows: list[Row], later: Known) -> list[int]:
        """For each state, the sum over its transitions, as a packed polynomial."""
        scores, masks, masked, polys = layer.scores, layer.masks, self._packing.maxima, []
        for row in rows:
            total = 0
            if masked:
                for target, ways, effect in row:
                    total += (later[target] & masks[effect]) * ways << scores[effect]
            else:
                for target, ways, effect in row:
                    total += later[target] * ways << scores[effect]
            polys.append(total)
        return polys

    def _lists(
        self, layer: Layer, states: list[int], rows: list[Row], later: Known
    ) -> Iterator[_Folded]:
        """The same, as lists of terms. They can be very long, so a batch ends by its steps."""
        factor = cache(lambda effect, ways: layer.scores[effect] * ways)
        each = self._packing.term_bytes / _TERM_BYTES_A_STEP
        some, polys, size, steps = list[int](), list[Poly](), 0, 0.0
        for state, row in zip(states, rows, strict=True):
            poly, lists, terms = _added(
                part * factor(effect, ways) for to, ways, effect in row if (part := later[to])
            )
            some.append(state)
            polys.append(poly or self._packing.nothing)
            size += len(row)
            steps += len(row) * _STEPS_TO_SKIP + lists * _STEPS_A_LIST + terms * each
            if steps > _QUICK or state == states[-1]:
                yield _Folded(some, polys, self._packing.bytes_in(polys), size, steps)
                some, polys, size, steps = [], [], 0, 0


def _added(lists: Iterable[Poly]) -> tuple[Poly | None, int, int]:
    """The sum of some lists of terms, how many there were, and how many terms were written.

    An addition copies both sides, so they should be alike in length. Lists are joined as the
    digits of a binary counter carry.
    """
    parts: list[Poly] = []
    count = terms = 0
    for part in lists:
        terms += len(part)
        carry, count = count, count + 1
        while carry & 1:
            part, carry = part + parts.pop(), carry >> 1
            terms += len(part)
        parts.append(part)
    while len(parts) > 1:
        parts.append(part := parts.pop() + parts.pop())
        terms += len(part)
    return parts[0] if parts else None, count, terms
