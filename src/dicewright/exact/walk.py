"""Any reading at all: walk the faces, choosing how many dice show each.

What the remaining faces give depends only on the dice left and the gates' state. It is worked out
once, as a polynomial, and serves every pool that gets there.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import prod
from typing import NamedTuple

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
    scoring: set[int] = field(default_factory=set)
    """The wires that score from here on, with -1 if a die does by itself."""
    deaf: dict[int, float] = field(default_factory=dict)
    """For each control, the most dice that could be left and still change nothing."""
    seen: dict[int, tuple[int, list[int]]] = field(default_factory=dict)
    moves: dict[int, dict[int, list[Move]]] = field(default_factory=dict)
    splits: dict[int, list[Split]] = field(default_factory=dict)
    known: dict[int, Poly] = field(default_factory=dict)
    later: dict[int, Poly] = field(default_factory=dict)
    """The next stop's `known`."""


class _Named(NamedTuple):
    control: Control
    finish: int | None
    deaf: dict[int, float]


class Walk:
    name = "a walk over the faces, choosing how many dice show each"

    def __init__(
        self, readings: Sequence[Reading], stocks: Sequence[Stock], limits: Sequence[Sequence[int]]
    ) -> None:
        self._circuit = circuit = Circuit(readings, stocks, limits)
        self._stocks = [stocks[index] for index in circuit.read]
        self._bits = circuit.largest([1] * len(stocks)).bit_length() + 1
        self._mask, self._hand = (1 << self._bits) - 1, (1 << self._bits * len(self._stocks)) - 1
        sizes = [(s.total**16).bit_length() * (i in circuit.read) for i, s in enumerate(stocks)]
        bits = circuit.largest(sizes) // 16 + 1
        packed = Packed(bits)
        small = circuit.digits.slots * packed.width <= _PACKED_BYTES * 8
        self._ring: Ring = packed if small else Sparse()
        self._width = packed.width if small else 0
        self._term_bytes = bits // 8 + 40
        self._controls: dict[Control, int] = {}
        self._named: dict[int, _Named] = {}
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
        scoring: set[int] = set()
        seen: dict[object, dict[int, tuple[int, list[int]]]] = {}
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
                stop.later = later.known
                later.joins = [(at, futures[at]) for at in first.values() if futures[at] != at]
            stop.joins = [(at, lane) for at, lane in enumerate(lanes) if lane != at]
            stop.lanes = tuple(
                (at, stop.weights[at], not left[at]) for at in first.values() if stop.weights[at]
            )
            stop.left = left = list(map(int.__add__, left, stop.weights))
            scoring = scoring | {wire for wire, score in enumerate(stop.look.scores) if score}
            scoring |= {-1 for at, _, _ in stop.lanes if stop.look.roles[at][0]}
            stop.scoring, stop.seen = scoring, seen.setdefault(stop.look.roles, {})
            stop.moves = moves.setdefault(stop.look, {})
            stop.splits = splits.setdefault(stop.lanes, {})
            futures, later = lanes, stop
        return stops

    def count(self, counts: Sequence[int]) -> Counts:
        circuit = self._circuit
        sizes = [counts[index] for index in circuit.read]
        hand = sum([size << self._bits * place for place, size in enumerate(sizes)])
        if sys.getrecursionlimit() < 2 * len(self._stops) + 800:
            sys.setrecursionlimit(2 * len(self._stops) + 1_000)
        names = map(self._name, circuit.starts)
        poly = sum([self._rest(0, hand + n) if self._stops else self._end(n, 1) for n in names])
        total = prod([stock.total**size for stock, size in zip(self._stocks, sizes, strict=True)])
        return circuit.digits.counts(self._ring, poly, circuit.lows(counts), total)

    def _name(self, control: Control) -> int:
        """A control as a number, above the hand's digits, so that their sum names a state."""
        if control not in self._controls:
            name = self._controls[control] = (len(self._controls) + 1) * (self._hand + 1)
            circuit = self._circuit
            self._named[name] = _Named(control, circuit.finish(control), circuit.deaf(control))
        return self._controls[control]

    def _rest(self, index: int, state: int) -> Poly:
        """The polynomial of the faces from this one on."""
        hand = state & self._hand
        name = state - hand
        if index == len(self._stops):
            total = self._stops[-1].later[state] = self._end(name, 1)
            return total
        stop, bits, mask = self._stops[index], self._bits, self._mask
        for place, lane in stop.joins:
            dice = hand >> place * bits & mask
            hand += (dice << lane * bits) - (dice << place * bits)
        if (total := stop.known.get(hand + name)) is None:
            if (deaf := stop.deaf.get(name)) is None:
                wires = self._named[name].deaf
                deaf = stop.deaf[name] = min([wires.get(w, 0) for w in stop.scoring], default=0)
            # The remainder is the sum of the hand's digits: how many dice are left.
            if hand % mask <= deaf:
                throws = prod([n ** (hand >> at * bits & mask) for at, n in enumerate(stop.left)])
                total = self._end(name, throws)
            else:
                total = self._branch(index, hand, name)
        stop.known[state] = stop.known[hand + name] = total
        return total

    def _branch(self, index: int, hand: int, name: int) -> Poly:
        stop, width = self._stops[index], self._width
        splits = stop.splits.get(hand) or self._split(stop, hand)
        moves, known = stop.moves.setdefault(name, {}), stop.later
        total = 0 if width else self._ring.make({})
        for taken, rest, weight in splits:
            try:
                found = moves[taken]
            except KeyError:
                found = moves[taken] = self._moves(stop, name, taken)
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
        size = total.bit_length() >> 3 if width else len(total) * self._term_bytes
        self._bytes += size + 200
        self._work += len(splits) * (1 + size // 500)
        if self._work > _WORK_BETWEEN_CHECKS:
            self._work = 0
            reserve(self._bytes // 2)
            check_in("Walking the faces", self._done)
        return total

    def _end(self, name: int, throws: int) -> Poly:
        exponent = self._named[name].finish
        if self._width:
            return 0 if exponent is None else throws << exponent * self._width
        return self._ring.make({} if exponent is None else {exponent: throws})

    def _split(self, stop: _Stop, hand: int) -> list[Split]:
        """Each way for these dice to show the face: those that do, the rest, and its weight."""
        splits, mask = [(0, hand, 1)], self._mask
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

    def _moves(self, stop: _Stop, name: int, taken: int) -> list[Move]:
        self._bytes += 400
        self._work += 20
        if (seen := stop.seen.get(taken)) is None:
            check_in("Walking the faces", self._done)
            own, plain = 0, [0] * len(stop.look.roles[0][1])
            for place, _, _ in stop.lanes:
                if dice := taken >> place * self._bits & self._mask:
                    score, copies = stop.look.roles[place]
                    own += score * dice
                    plain = [n + dice * times for n, times in zip(plain, copies, strict=True)]
            seen = stop.seen[taken] = own, plain
        moves, width = [], self._width
        for after, score in self._circuit.step(stop.look, self._named[name].control, seen[1][:]):
            score += seen[0]
            term = score * width if width else self._ring.make({score: 1})
            moves.append((self._controls.get(after) or self._name(after), term))
        return moves


@lru_cache(maxsize=128)
def _binomial(dice: int, weight: int) -> list[tuple[int, int]]:
    ways, orders, power = [], 1, 1
    for number in range(dice + 1):
        ways.append((number, orders * power))
        orders, power = orders * (dice - number) // (number + 1), power * weight
    return ways
