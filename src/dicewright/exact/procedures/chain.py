"""A finite Markov chain: where it ends up, and what each state is worth. All in whole numbers.

Most games never go back, so the states' strongly connected components are taken in order, and only
a true cycle needs elimination. Chances share one denominator, which grows when a division needs it.
That avoids the greatest common divisors that would be most of the cost of fractions.

A state that leads back to itself with the weight 27, to a win with 3 and to a loss with 6 is a
point of 4 in craps. Its edge to itself is divided out, which leaves a win with the chance 3/9.
"""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count
from math import gcd, lcm
from typing import Any, NamedTuple

from dicewright.support.budget import afford, spend, steps_left

NEVER, UNSETTLED = 0, 1
"""Where the chance goes that never ends, and that which explosions have left unknown."""


class Row(NamedTuple):
    """A state's edges. For a choice, `total` is 0 and `weights` are its options."""

    targets: Sequence[int]
    weights: Sequence[Any]
    total: int
    gains: Sequence[int] | None = None


END = Row((), (), 0)
FEW_STATES = 12
"""The most in a cycle that is always soon solved by elimination."""
ALL_LEAD_BACK = "states that all lead back to each other"
_LONG = 1 << 64
_STEPS_TO_JUDGE = 400_000

Equation = tuple[dict[Any, int], int]
"""Weights by what they lead to, and their total."""


def only_edge(choice: Row, edge: int) -> Row:
    """The row of a choice that always takes this option."""
    return Row([choice.targets[edge]], [1], 1, [choice.gains[edge]] if choice.gains else None)


def components(rows: Sequence[Row], roots: Sequence[int]) -> list[list[int]]:
    """Tarjan's algorithm. Each component comes after all that it leads to.

    Within one, the states that were found last come first. That keeps neighbours together, and
    so keeps the equations short as they are eliminated (the reverse Cuthill-McKee order).
    """
    low, done, seen = [0] * len(rows), len(rows) + 1, 0
    found: list[list[int]] = []
    left: list[int] = []
    for root in roots:
        if low[root]:
            continue
        if all(map(low.__getitem__, rows[root].targets)):
            low[root] = done
            found.append([root])
            continue
        low[root] = seen = seen + 1
        path = [(root, seen, len(left), iter(rows[root].targets))]
        while path:
            state, number, start, targets = path[-1]
            for target in targets:
                if not low[target]:
                    low[target] = seen = seen + 1
                    path.append((target, seen, len(left), iter(rows[target].targets)))
                    break
            else:
                path.pop()
                left.append(state)
                low[state] = min([number, *map(low.__getitem__, rows[state].targets)])
                if low[state] == number:
                    found.append(sorted(left[start:], reverse=True))
                    del left[start:]
                    for member in found[-1]:
                        low[member] = done
    spend(len(found) + seen * 3, "Ordering the states")
    return found


def cycles_among(rows: Sequence[Row], order: Sequence[list[int]]) -> list[list[int]]:
    return [one for one in order if len(one) > 1 or one[0] in rows[one[0]].targets]


def components_within(rows: Mapping[int, Row]) -> list[list[int]]:
    """Those of some states, but for their edges to others."""
    states, numbers = list(rows), dict(zip(rows, count()))
    own = [Row([numbers[to] for to in row.targets if to in rows], (), 1) for row in rows.values()]
    found = components(own, range(len(own)))
    return [sorted(map(states.__getitem__, one), reverse=True) for one in found]


def is_closed(rows: Sequence[Row], component: Sequence[int]) -> bool:
    """Whether a cycle has no way out."""
    return all(map(set(component).issuperset, [rows[state].targets for state in component]))


def may_never_end(rows: Sequence[Row], order: Sequence[list[int]]) -> bool:
    return [NEVER] in order or any(is_closed(rows, one) for one in cycles_among(rows, order))


def eliminate(equations: dict[int, Equation]) -> bool:
    """Gaussian elimination: puts each equation in terms of later ones and the outside.

    False if one of them can only lead back to itself.
    """
    done: dict[int, int] = {}
    members, steps = list(equations), 0.0
    left_then, done_then = steps_left(), 0
    for state, (row, total) in equations.items():
        earlier = sorted(map(done.__getitem__, done.keys() & row.keys())) if done else []
        work = len(row)
        while earlier:
            weight = row.pop(before := members[heappop(earlier)])
            theirs, scale = equations[before]
            if (common := gcd(weight, scale)) != scale:
                scale //= common
                row, total = {target: w * scale for target, w in row.items()}, total * scale
                work += len(row)
            weight //= common
            for target, share in theirs.items():
                if target in row:
                    row[target] += weight * share
                    continue
                row[target] = weight * share
                if target in done:
                    heappush(earlier, done[target])
            work += len(theirs)
            if earlier and scale > _LONG:
                row, total = _in_lowest_terms(row, total)
        if not (total := total - row.pop(state, 0)):
            return False
        steps += 3 + work * (0.2 + (total.bit_length() / 700) ** 1.6)
        if steps > 1_000:
            costly = f"{len(members):,} {ALL_LEAD_BACK}"
            # Equations and their numbers grow, so the rest are seldom much quicker than the last.
            if (spent := left_then - steps_left()) > _STEPS_TO_JUDGE:
                pace = spent / (len(done) - done_then)
                afford(0.3 * pace * (len(members) - len(done)), costly)
                left_then, done_then = steps_left(), len(done)
            afford(steps, costly)
            spend(steps, "Solving a loop")
            steps = 0
        equations[state], done[state] = _in_lowest_terms(row, total), len(done)
    spend(steps, "Solving a loop")
    return True


def _in_lowest_terms(row: dict[Any, int], total: int) -> Equation:
    if (common := gcd(total, *row.values())) == 1:
        return row, total
    return {target: weight // common for target, weight in row.items()}, total // common


def without_cycles(rows: Sequence[Row], order: Sequence[list[int]]) -> list[tuple[int, Row]]:
    """Rows that end up in the same places, each before all that it leads to.

    No edge within a cycle may have a gain, unless the cycle is closed.
    """
    found = []
    for component in reversed(order):
        row = rows[state := component[0]]
        if len(component) > 1 or state in row.targets:
            found += _opened(rows, component)
        elif row.targets:
            found.append((state, row))
    return found


def _opened(rows: Sequence[Row], cycle: Sequence[int]) -> list[tuple[int, Row]]:
    if is_closed(rows, cycle):
        return [(state, Row([NEVER], [1], 1)) for state in cycle]
    equations: dict[int, Equation] = {}
    has_gains = False
    for state in cycle:
        targets, weights, total, gains = rows[state]
        labels: Sequence[Any] = targets
        if gains:
            labels = [(t, g) if g else t for t, g in zip(targets, gains, strict=True)]
            has_gains = True
        if len(row := dict(zip(labels, weights))) < len(labels):  # noqa: B905 - `strict` is slow
            row = dict.fromkeys(row, 0)
            for label, weight in zip(labels, weights, strict=True):
                row[label] += weight
        equations[state] = row, total
    eliminate(equations)
    found = []
    for state, (row, total) in equations.items():
        labels, gains = list(row), None
        if has_gains:
            labels, gains = zip(*[t if type(t) is tuple else (t, 0) for t in row], strict=True)
        found.append((state, Row(labels, list(row.values()), total, gains)))
    return found


def shortened(rows: Sequence[tuple[int, Row]], starts: Container[int]) -> list[tuple[int, Row]]:
    """Rows with no gains or cycles, without the states that can be skipped for no more edges.

    Chance can then be put only in the `starts`. A whole game of craps becomes a win or a loss.
    """
    arrivals = Counter([target for _, row in rows for target in row.targets])
    skipped: dict[int, Equation] = {}
    found = []
    for state, (targets, weights, total, _) in reversed(rows):
        onwards = [skipped.get(target) or ({target: 1}, 1) for target in targets]
        scale, edges = lcm(*[total for _, total in onwards]), Counter[int]()
        spend(5 + sum([1 + len(theirs) for theirs, _ in onwards]), "Adding up the chances")
        for weight, (theirs, their_total) in zip(weights, onwards, strict=True):
            for target, share in theirs.items():
                edges[target] += weight * share * (scale // their_total)
        row, total = _in_lowest_terms(edges, total * scale)
        if state in starts or (arrivals[state] - 1) * (len(row) - 1) > 1:
            found.append((state, Row(list(row), list(row.values()), total)))
        else:
            skipped[state] = row, total
    return found[::-1]


class Denominator:
    """One denominator for many numbers. `amounts` are their numerators."""

    def __init__(self, amounts: Any) -> None:
        self.amounts, self.denominator = amounts, 1
        self._times: dict[int, int] = {}

    def grow(self, factor: int) -> int:
        """Multiplies all by the factor, or a power if it is often needed; gives the multiplier."""
        times = self._times[factor] = min(16, self._times.get(factor, 0) + 1)
        scale: int = factor ** (times if factor.bit_length() < 64 else 1)
        self.denominator *= scale
        self._scale(scale)
        return scale

    def grow_by(self, factor: int) -> int:
        """Makes room for numbers over so many times the denominator; gives their multiplier."""
        return self.grow(factor) // factor if factor > 1 else 1

    def _scale(self, scale: int) -> None:
        known = len(self.amounts) - self.amounts.count(0)
        steps = len(self.amounts) * 0.04 + known * self.cost(0.04, scale)
        spend(steps, "Adding up the chances")
        self.amounts[:] = [amount * scale for amount in self.amounts]

    def cost(self, steps: float, factor: int = 1) -> float:
        """What so many steps on small numbers come to, on those of this size times a factor."""
        return max(steps, factor.bit_length() / 2_000) * (1 + self.denominator.bit_length() / 1_500)
