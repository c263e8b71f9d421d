"""Where the chance that starts in one state of a chain ends up."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import compress, count, repeat
from math import gcd
from typing import Any

from dicewright.exact.procedures.chain import (
    FEW_STATES,
    Denominator,
    Row,
    is_closed,
    without_cycles,
)
from dicewright.exact.procedures.cycles import Cycle, Cycles
from dicewright.support.budget import afford, reserve, spend

_MANY_GAINS = 200_000
_STEPS_TO_LOOK_AHEAD = 200_000


class Flow(Denominator):
    """Chance, pushed along rows that have no cycle until all of it lies in states with no row."""

    def _scale(self, scale: int) -> None:
        waiting, each = list(compress(count(), self.amounts)), self.cost(0.1, scale)
        spend(len(self.amounts) / 100 + len(waiting) * each, "Adding up the chances")
        for state in waiting:
            self.amounts[state] *= scale

    def push(self, rows: Sequence[tuple[int, Row]]) -> None:
        mass, edges = self.amounts, 0
        for state, (targets, weights, total, _) in rows:
            if not mass[state]:
                continue
            share, rest = divmod(mass[state], total)
            if rest:
                self.grow(total // gcd(total, rest))
                share = mass[state] // total
            mass[state] = 0
            for target, weight in zip(targets, weights):  # noqa: B905 - `strict` is slow
                mass[target] += share * weight
            if (edges := edges + len(targets) + 3) > 50_000:
                spend(edges * self.cost(0.12), "Adding up the chances")
                edges = 0
        spend(len(rows) / 20 + edges * self.cost(0.12), "Adding up the chances")

    def push_round(self, cycle: Cycle, rows: Mapping[int, Row]) -> None:
        """Through a cycle that has a way out, until none is left in it."""
        mass, body = self.amounts, [(state, rows[state]) for state in reversed(cycle.body)]
        self.push(body)
        solved = cycle.solve([mass[head] for head in cycle.heads], forwards=True)
        assert solved
        visits, denominator = solved
        for head in cycle.heads:
            mass[head] = 0
        times = self.grow_by(denominator)
        # Every visit is counted by now, so what each sends on to another head is dropped.
        for head, scale, often in zip(cycle.heads, cycle.scales, visits, strict=True):
            targets, weights, total, _ = rows[head]
            spend((2 + len(targets)) * self.cost(0.12), "Adding up the chances")
            share = often * (scale // total * times)
            for target, weight in zip(targets, weights, strict=True):
                mass[target] += share * weight
        self.push(body)
        for head in cycle.heads:
            mass[head] = 0


def flow_from(rows: Sequence[Row], order: Sequence[list[int]], root: int, cycles: Cycles) -> Flow:
    """Where the chance that starts at `root` ends up, whatever the counters gain."""
    plain = [row._replace(gains=None) if row.gains else row for row in rows]
    flow, done = Flow([0] * len(rows)), len(order)
    flow.amounts[root] = 1
    for at in reversed([at for at, one in enumerate(order) if len(one) > FEW_STATES]):
        if is_closed(rows, order[at]):
            continue
        flow.push(without_cycles(plain, order[at + 1 : done]))
        own, done = {state: plain[state] for state in order[at]}, at
        opened = partial(without_cycles, plain, [order[at]])
        with cycles.solving(order[at]):
            found = cycles.eliminated(own, flow.denominator.bit_length(), opened)
            if isinstance(found, Cycle):
                flow.push_round(found, own)
            else:
                flow.push(found)
    flow.push(without_cycles(plain, order[:done]))
    return flow


class CountedFlow(Denominator):
    """As `Flow`, but a state's chance is a dict, split by what the counters have gained so far."""

    def __init__(self, amounts: list[Any], rows: Sequence[tuple[int, Row]]) -> None:
        """It is to be pushed along these rows."""
        super().__init__(amounts)
        # With more than a few counters, what has been gained is a long number too.
        most = max((abs(gain) for _, row in rows for gain in row.gains or ()), default=0)
        self._for_gains = max(0, int(most).bit_length() - 800) / 3_000

    def _scale(self, scale: int) -> None:
        for split in filter(None, self.amounts):
            spend(len(split) * self.cost(0.1), "Adding up the chances")
            for gained in split:
                split[gained] *= scale

    def push(self, rows: Sequence[tuple[int, Row]]) -> None:
        mass, made = self.amounts, 0
        spent, look_ahead_at = 0.0, max(_STEPS_TO_LOOK_AHEAD, 3.0 * len(rows))
        for done, (state, (targets, weights, total, gains)) in enumerate(rows):
            if not (split := mass[state]):
                continue
            steps = 2 + len(split) * (len(targets) + 2) * (each := self.cost(0.2) + self._for_gains)
            if (spent := spent + steps) > look_ahead_at:
                costly = f"{len(rows):,} states, with {len(split):,} or more combinations of totals"
                afford(self._sums_to_come(rows[done:]) * each, costly)
                look_ahead_at = 1.5 * spent
            if steps > 1_000:
                afford(steps, f"over {len(split):,} combinations of totals")
            spend(steps, "Adding up the chances")
            if (common := gcd(total, *split.values())) < total:
                self.grow(total // common)
            shares, mass[state] = [(gained, w // total) for gained, w in split.items()], None
            for target, weight, gain in zip(targets, weights, gains or repeat(0), strict=False):
                if (made := made + len(shares)) > _MANY_GAINS:
                    self._check_memory(shares[0][0] + gain)
                    made = 0
                if (into := mass[target]) is None:
                    mass[target] = {gained + gain: share * weight for gained, share in shares}
                    continue
                for gained, share in shares:
                    gained += gain
                    into[gained] = into.get(gained, 0) + share * weight

    def _sums_to_come(self, rows: Sequence[tuple[int, Row]]) -> int:
        """The fewest there can be: a state has as many totals as any that leads to it."""
        sizes, sums = [len(split or ()) for split in self.amounts], 0
        for state, (targets, _, _, _) in rows:
            sums += (size := sizes[state]) * (len(targets) + 2)
            for target in targets:
                if sizes[target] < size:
                    sizes[target] = size
        return sums

    def _check_memory(self, gained: int) -> None:
        held = sum(map(len, filter(None, self.amounts)))
        each = 150 + (gained.bit_length() + self.denominator.bit_length()) // 8
        reserve(held * each / 2, f"over {held:,} combinations of totals")
