"""Any reading at all: walk the faces, choosing how many dice show each.

What the remaining faces give depends only on the dice left and the gates' state. It is worked out
once, as a polynomial, and serves every pool that gets there.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import prod

from dicewright.exact.circuit import Circuit, Control, Look
from dicewright.exact.rings import Packed, Poly, Ring, Sparse
from dicewright.exact.stocks import Stock
from dicewright.exact.weights import Counts
from dicewright.rules.nodes import Reading
from dicewright.support.budget import check_in, reserve

# Past this size a polynomial is mostly zeros, and is cheaper as a list of terms.
_PACKED_BYTES = 40_000
_KEPT_SPLITS = 200_000
_WORK_BETWEEN_CHECKS = 2_000

Move = tuple[int, Poly]
Split = tuple[int, int, int]


@dataclass
class _Stop:
    """One face, or a run of faces that the rule cannot tell apart.

    A hand is one integer with a digit for each stock. From here on, stocks that differ in
    nothing any more share a digit: `joins` moves dice to it.
    """

    look: Look
    weights: list[int]
    joins: list[tuple[int, int]] = field(default_factory=list)
    lanes: tuple[tuple[int, int, bool], ...] = ()
    """For each digit that can show this face: its place, weight, and whether it must."""
    left: list[int] = field(default_factory=list)
    scoring: set[int] | None = None
    """The wires that score from here on; None if a die does by itself."""
    moves: dict[int, dict[int, list[Move]]] = field(default_factory=dict)
    splits: dict[int, list[Split]] = field(default_factory=dict)
    known: dict[int, Poly] = field(default_factory=dict)


class Walk:
    name = "a walk over the faces, choosing how many dice show each"

    def __init__(
        self, readings: Sequence[Reading], stocks: Sequence[Stock], limits: Sequence[Sequence[int]]
    ) -> None:
        self._circuit = circuit = Circuit(readings, stocks, limits)
        self._stocks = [stocks[index] for index in circuit.read]
        self._bits = circuit.largest([1] * len(stocks)).bit_length() + 1
        self._top = self._bits * len(self._stocks)
        sizes = [(s.total**16).bit_length() * (i in circuit.read) for i, s in enumerate(stocks)]
        bits = circuit.largest(sizes) // 16 + 1
        packed = Packed(bits)
        small = circuit.digits.slots * packed.width <= _PACKED_BYTES * 8
        self._ring: Ring = packed if small else Sparse()
        self._width = packed.width if small else 0
        self._term_bytes = bits // 8 + 40
        self._controls: dict[Control, int] = {}
        self._named: dict[int, tuple[Control, set[int] | None]] = {}
        self._stops = self._route()
        self._splits = self._work = self._bytes = 0
        self._done = 0.0

    def _route(self) -> list[_Stop]:
        circuit, stops = self._circuit, list[_Stop]()
        faces = {face for stock in self._stocks for face in stock.weights}
        ordered = sorted(faces, reverse=circuit.descending)
        for face, look in zip(ordered, circuit.looks(ordered), strict=True):
            weights = [stock.weights.get(face, 0) for stock in self._stocks]
            if circuit.blends and stops and stops[-1].look == look:
                stops[-1].weights = list(map(int.__add__, stops[-1].weights, weights))
            else:
                stops.append(_Stop(look, weights))
        futures = [0] * len(self._stocks)
        left = [0] * len(self._stocks)
        scoring: set[int] | None = set()
        moves: dict[Look, dict[int, dict[int, list[Move]]]] = {}
        splits: dict[object, dict[int, list[Split]]] = {}
        later: _Stop | None = None
        for stop in reversed(stops):
            check_in("Reading the rule")
            first: dict[object, int] = {}
            lanes = [
                first.setdefault((future, weight and role, weight), place)
                for place, (future, role, weight) in enumerate(
                    zip(futures, stop.look.roles, stop.weights, strict=True)
                )
            ]
            if later:
                later.joins = [(at, futures[at]) for at in first.values() if futures[at] != at]
            stop.joins = [(at, lane) for at, lane in enumerate(lanes) if lane != at]
            stop.lanes = tuple(
                (at, stop.weights[at], not left[at]) for at in first.values() if stop.weights[at]
            )
            stop.left = left = list(map(int.__add__, left, stop.weights))
            if scoring is None or any(stop.look.roles[at][0] for at, _, _ in stop.lanes):
                scoring = None
            else:
                scoring = scoring | {wire for wire, score in enumerate(stop.look.scores) if score}
            stop.scoring = scoring
            stop.moves = moves.setdefault(stop.look, {})
            stop.splits = splits.setdefault(stop.lanes, {})
            futures, later = lanes, stop
        return stops

    def count(self, counts: Sequence[int]) -> Counts:
        circuit = self._circuit
        sizes = [counts[index] for index in circuit.read]
        hand = sum([size << self._bits * place for place, size in enumerate(sizes)])
        if sys.getrecursionlimit() < len(self._stops) + 900:
            sys.setrecursionlimit(len(self._stops) + 1_000)
        poly = sum([self._rest(0, hand + self._name(start)) for start in circuit.starts])
        total = prod([stock.total**size for stock, size in zip(self._stocks, sizes, strict=True)])
        return circuit.digits.counts(self._ring, poly, circuit.lows(counts), total)

    def _name(self, control: Control) -> int:
        """A control as a number, above the hand's digits, so that their sum names a state."""
        if control not in self._controls:
            name = self._controls[control] = len(self._controls) << self._top
            self._named[name] = control, self._circuit.closed(control)
        return self._controls[control]

    def _rest(self, index: int, state: int) -> Poly:
        """The polynomial of the faces from this one on."""
        name = state >> self._top << self._top
        hand, (control, closed) = state - name, self._named[name]
        if index == len(self._stops):
            return self._end(control, 1)
        stop, bits, mask = self._stops[index], self._bits, (1 << self._bits) - 1
        for place, lane in stop.joins:
            dice = hand >> place * bits & mask
            hand += (dice << lane * bits) - (dice << place * bits)
        if (total := stop.known.get(hand + name)) is not None:
            stop.known[state] = total
            return total
        if closed is not None and stop.scoring is not None and stop.scoring <= closed:
            throws = prod([left ** (hand >> at * bits & mask) for at, left in enumerate(stop.left)])
            total = self._end(control, throws)
        else:
            total, width = 0 if self._width else self._ring.make({}), self._width
            splits = stop.splits.get(hand) or self._split(stop, hand)
            moves = stop.moves.setdefault(name, {})
            known = self._stops[index + 1].known if index + 1 < len(self._stops) else {}
            for taken, rest, weight in splits:
                if (found := moves.get(taken)) is None:
                    found = moves[taken] = self._moves(stop, control, taken)
                for after, score in found:
                    if (poly := known.get(rest + after)) is None:
                        if not index:
                            self._done = splits.index((taken, rest, weight)) / len(splits)
                        poly = self._rest(index + 1, rest + after)
                    if width:
                        total += poly * weight << score
                    else:
                        check_in("Walking the faces", self._done)
                        total += poly * (score * weight)
            self._spend(len(splits), total)
        stop.known[state] = stop.known[hand + name] = total
        return total

    def _end(self, control: Control, throws: int) -> Poly:
        exponent = self._circuit.finish(control)
        return self._ring.make({} if exponent is None else {exponent: throws})

    def _spend(self, work: int, poly: Poly) -> None:
        size = poly.bit_length() >> 3 if self._width else len(poly) * self._term_bytes
        self._bytes += size + 200
        self._work += work + work * size // 500
        if self._work > _WORK_BETWEEN_CHECKS:
            self._work = 0
            reserve(self._bytes // 2)
            check_in("Walking the faces", self._done)

    def _split(self, stop: _Stop, hand: int) -> list[Split]:
        """Each way for these dice to show the face: those that do, the rest, and its weight."""
        splits, mask = [(0, hand, 1)], (1 << self._bits) - 1
        for place, weight, must in stop.lanes:
            unit, dice = 1 << place * self._bits, hand >> place * self._bits & mask
            if not dice:
                continue
            ways = [(dice, weight**dice)] if must else _binomial(dice, weight)
            reserve(len(splits) * len(ways) * (200 + self._term_bytes))
            splits = [
                (taken + number * unit, rest - number * unit, times * more)
                for taken, rest, times in splits
                for number, more in ways
            ]
        self._splits += len(splits)
        if self._splits < _KEPT_SPLITS:
            stop.splits[hand] = splits
        return splits

    def _moves(self, stop: _Stop, control: Control, taken: int) -> list[Move]:
        self._bytes += 400
        check_in("Walking the faces", self._done)
        own, plain = 0, [0] * len(stop.look.roles[0][1])
        for place, _, _ in stop.lanes:
            if dice := taken >> place * self._bits & (1 << self._bits) - 1:
                score, copies = stop.look.roles[place]
                own += score * dice
                plain = [count + dice * times for count, times in zip(plain, copies, strict=True)]
        return [
            (
                self._name(after),
                (own + score) * self._width if self._width else self._ring.make({own + score: 1}),
            )
            for after, score in self._circuit.step(stop.look, control, plain)
        ]


@lru_cache(maxsize=128)
def _binomial(dice: int, weight: int) -> list[tuple[int, int]]:
    ways, orders, power = [], 1, 1
    for number in range(dice + 1):
        ways.append((number, orders * power))
        orders, power = orders * (dice - number) // (number + 1), power * weight
    return ways
