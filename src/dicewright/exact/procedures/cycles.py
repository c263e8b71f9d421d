"""A large cycle of states as one small system of equations, which FLINT solves.

A troll with up to 84 health regains some in each round. A round has 14 throws, so over a thousand
states lead back to each other. But every way round passes the first throw, whose 84 states are the
*heads*. The others, the *body*, have no cycle among themselves. So there is one equation for each
head: the chance that the next head is each of the 84.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from math import lcm
from typing import TypeVar

from dicewright.errors import TooBigError
from dicewright.exact.methods.polynomials import IMPORTING_FLINT, Packed, flint_module
from dicewright.exact.procedures.chain import FEW_STATES, Row
from dicewright.exact.procedures.machine import Machine
from dicewright.exact.procedures.refusals import too_long_a_loop
from dicewright.exact.procedures.states import FIELD
from dicewright.support.budget import TABLE_BYTES, afford, attempt, is_too_long, spend, steps_left

T = TypeVar("T")

_PACE = 3
# FLINT solves so few equations by elimination, and more by p-adic lifting.
_FRACTION_FREE = 15
# Just to find the heads and work through the body takes about so many.
_STEPS_AN_EDGE = 3
_SHARE_OF_COST = 1 / 2
_DOING = "Solving a loop"


class Cycle:
    """Each state of the `body` comes after all of those that it leads to."""

    def __init__(self, rows: Mapping[int, Row], places: Mapping[int, int]) -> None:
        self._edges = {
            state: [edge for edge in zip(targets, weights, strict=True) if edge[0] in rows]
            for state, (targets, weights, _, _) in rows.items()
        }
        self._rows, self._size = rows, sum(map(len, self._edges.values()))
        self.body = self._body(places)
        self.heads = sorted(rows.keys() - self.body)
        # The denominator of the chances of going from a state to each head.
        self._scales = dict.fromkeys(self.heads, 1)
        for state in self.body:
            self._scales[state] = self._scale_of(state)
        self.scales = list(map(self._scale_of, self.heads))
        """Those of the heads' equations. Each is a multiple of its row's total."""
        self._ring = Packed(max(self.scales).bit_length())

    def _body(self, places: Mapping[int, int]) -> list[int]:
        """The states of as many places as have no cycle among them, the most crowded first."""
        taken, body = set[int](), list[int]()
        for place, _ in Counter(places.values()).most_common():
            spend(len(places) + self._size / 8, _DOING)
            states = {state for state, at in places.items() if at == place or at in taken}
            leads_to = {one: [to for to, _ in self._edges[one] if to in states] for one in states}
            try:
                body = list(TopologicalSorter(leads_to).static_order())
            except CycleError:
                continue
            taken.add(place)
        return body

    def _scale_of(self, state: int) -> int:
        return self._rows[state].total * lcm(*[self._scales[to] for to, _ in self._edges[state]])

    def cost(self, given_bits: int) -> float:
        """The steps of `solve`, for numbers of this length."""
        heads, width = len(self.heads), self._ring.width
        if heads * (len(self.body) * width / 8 + heads * (50 + width / 8)) > TABLE_BYTES:
            return float("inf")
        own = sum(scale.bit_length() for scale in self.scales)
        bits = own + given_bits
        building = self._size * (0.6 + heads * width / 5_000) + heads**2 / 3
        if heads <= _FRACTION_FREE:
            return building + heads**2 * (bits + heads * own) * (own + 200) / 2_500_000
        lifting = heads**2 * bits * (1 + own / heads / 30) / 10_000
        return building + heads**3 / 750 + lifting + heads * bits**2 / 300_000

    def solve(self, given: Sequence[int], *, forwards: bool) -> tuple[list[int], int] | None:
        """Numerators and their denominator. None if some heads only lead to each other.

        Going back, it is given what each head is worth until the next, times its scale, and finds
        its whole worth. Going `forwards`, it is given the chance that first arrives at each, and
        finds how often that is visited, over its scale.
        """
        spend(self.cost(max(map(int.bit_length, given))), _DOING)
        matrix = flint_module().fmpz_mat
        left = matrix(self._equations())
        try:
            found = (left.transpose() if forwards else left).solve(matrix(len(given), 1, given))
        except ZeroDivisionError:
            return None
        numerators, denominator = found.numer_denom()
        return list(map(int, numerators.entries())), int(denominator)

    def _equations(self) -> list[list[int]]:
        """A state's weights for all the heads are one packed number, so an edge is one product."""
        ring, scales, size = self._ring, self._scales, len(self.heads)
        reached = {head: ring.term(at, 1) for at, head in enumerate(self.heads)}

        def from_state(state: int, scale: int) -> int:
            unit, edges = scale // self._rows[state].total, self._edges[state]
            return sum([reached[to] * (weight * (unit // scales[to])) for to, weight in edges])

        for state in self.body:
            reached[state] = from_state(state, scales[state])
        found = []
        for at, (head, scale) in enumerate(zip(self.heads, self.scales, strict=True)):
            found.append([-weight for weight in ring.joined([from_state(head, scale)], size)])
            found[-1][at] += scale
        return found


class Cycles:
    """Chooses a method for each large cycle of one chain, and refuses once they seem too slow.

    Elimination is the quicker where each state has few neighbours, as in a gambler's ruin. What it
    will cost is not known, so it gets a part of what FLINT would take.
    """

    def __init__(self, machine: Machine, states: Sequence[int], order: Sequence[list[int]]) -> None:
        self._machine, self._states = machine, states
        self._sizes = Counter([len(one) for one in order if len(one) > FEW_STATES])
        self._costs: dict[int, list[float]] = defaultdict(list)
        # It is the same in a browser, where FLINT is a download. Going on with elimination there
        # would make longer numbers, and could cost the answer.
        self._before_flint: float = IMPORTING_FLINT
        # By the size of a cycle, the steps that elimination last took, or was given in vain.
        self._took: dict[int, float] = {}
        self._too_few: dict[int, float] = {}

    def eliminated(self, rows: Mapping[int, Row], bits: int, work: Callable[[], T]) -> T | Cycle:
        """What the `work` of elimination gives, or else the cycle, for numbers of so many bits."""
        if (size := len(rows)) not in self._too_few:
            fair = _STEPS_AN_EDGE * sum([len(row.targets) for row in rows.values()])
            steps = max(self._before_flint + fair, 1.2 * self._took.get(size, 0))
            if found := self._tried(work, size, min(steps, steps_left())):
                self._before_flint = max(0, self._before_flint - max(0, self._took[size] - fair))
                return found[0]
        cycle = Cycle(rows, {state: self._states[state] & FIELD for state in rows})
        if (cost := cycle.cost(bits)) > steps_left():
            return work()
        # As the numbers grow, FLINT may lose its lead.
        steps, self._before_flint = min(cost * _SHARE_OF_COST, steps_left() - cost), 0
        if steps > 2 * self._too_few[size] and (found := self._tried(work, size, steps)):
            return found[0]
        return cycle

    def _tried(self, work: Callable[[], T], size: int, steps: float) -> list[T]:
        self._too_few[size] = steps
        with attempt(steps) as trial:
            found = work()
            self._took[size] = trial.spent
            del self._too_few[size]
            return [found]
        return []

    @contextmanager
    def solving(self, cycle: Sequence[int]) -> Iterator[None]:
        """The numbers only grow, so a later cycle costs about as much as one of its size did."""
        before, costs = steps_left(), self._costs[size := len(cycle)]
        try:
            if len(costs) >= _PACE:
                afford(0.8 * min(costs[-_PACE:]) * (self._sizes[size] - len(costs)), "loops")
            yield
        except TooBigError as error:
            if not is_too_long(error):
                raise
            raise too_long_a_loop(self._machine, self._states, cycle, self._sizes.total()) from None
        costs.append(before - steps_left())
