"""The gates of some readings, wired together: what one face does to them all."""

from collections.abc import Sequence
from itertools import product
from math import inf, prod
from operator import itemgetter, mul
from typing import Any, NamedTuple

from dicewright.dice.die import Face
from dicewright.exact.gates import Gate, Gated, gate_for, tells_faces_apart
from dicewright.exact.rings import Digits
from dicewright.exact.stocks import Stock, copies, dice_of, most_dice, scores, shown
from dicewright.rules.nodes import (
    Dice,
    Join,
    PairOff,
    Pattern,
    Rank,
    Reading,
    Total,
    View,
    inputs,
    is_plain,
    sources,
    views_under,
)
from dicewright.support.budget import check_in, reserve

Control = tuple[Any, ...]


class Look(NamedTuple):
    """A face as the circuit sees it. Scores are exponents, by stock and then by wire."""

    roles: tuple[tuple[int, tuple[int, ...]], ...]
    """For each stock: one die's own score, and how often it is in each plain view."""
    marks: tuple[Any, ...]
    scores: tuple[int, ...]


class Circuit:
    """Wires are the plain views, then the gates. `limits` lists the largest hands to come."""

    def __init__(
        self, readings: Sequence[Reading], stocks: Sequence[Stock], limits: Sequence[Sequence[int]]
    ) -> None:
        self._stocks, self._limits = stocks, limits
        self._points: list[dict[Any, dict[Face, int]]] = [
            scores(one, stocks) if isinstance(one, Total) else {one: {}} for one in readings
        ]
        self._plain: list[View] = []
        self._items: list[Gated] = []
        found: set[Any] = set()
        for points in self._points:
            for item in points:
                if not isinstance(item, Dice):
                    self._wire(item, found)
        self._place = {item: place for place, item in enumerate([*self._plain, *self._items])}
        ranks = [item.from_top for item in self._items if isinstance(item, Rank)]
        paired = any(isinstance(item, PairOff) for item in self._items)
        self.descending = paired or any(ranks) or not ranks
        self.blends = not any(map(tells_faces_apart, self._items))
        self._feeds = [[self._place[view] for view in inputs(item)] for item in self._items]
        self._gates: list[tuple[Gate, Any]] = [
            (gate_for(item, self.descending), itemgetter(*feeds))
            for item, feeds in zip(self._items, self._feeds, strict=True)
        ]
        self._copies = {
            at: max([1, *(copies(item.of, dice) for dice in sources(item))])
            for at, item in enumerate(self._items)
            if isinstance(item, Pattern)
        }
        reserve(200 * prod(len(gate.starts) for gate, _ in self._gates))
        self.starts = list(product(*(gate.starts for gate, _ in self._gates)))
        self._guessing = any(len(gate.guesses) > 1 for gate, _ in self._gates)
        self.read = sorted({int(dice.group) for one in readings for dice in sources(one)})
        self._measure()

    def _wire(self, item: Any, found: set[Any]) -> None:
        check_in("Reading the rule")
        if item not in found:
            found.add(item)
            if is_plain(item):
                self._plain.append(item)
                return
            for view in inputs(item):
                self._wire(view, found)
            self._items.append(item)

    def largest(self, each: Sequence[int]) -> int:
        """The most that a hand comes to, when a die of each stock is worth so much."""
        return max(sum(map(mul, hand, each)) for hand in self._limits)

    def _measure(self) -> None:
        """Each die is charged its least possible score, so that no face lowers an exponent."""
        stocks, sizes = range(len(self._stocks)), []
        self._floors: list[list[int]] = []
        self._bases: list[int] = []
        for points in self._points:
            floors, spreads, spread, base = [0 for _ in stocks], [0 for _ in stocks], 0, 0
            for item, by_face in points.items():
                if isinstance(item, Dice):
                    floors[int(item.group)] += min(by_face.values())
                    spreads[int(item.group)] += max(by_face.values()) - min(by_face.values())
                    continue
                if isinstance(item, Pattern) and item.kind != "largest_set":
                    values = [0, *(face.value for face in shown(item.of, self._stocks))]
                    base = min(values) if item.kind == "set_face" else 0
                    spread += max(values) - base if item.kind == "set_face" else len(values)
                    continue
                view = item.of if isinstance(item, Pattern | PairOff) else item
                low, high = (
                    min([0, *by_face.values()]),
                    max([0, *by_face.values()] if by_face else [1]),
                )
                each = [copies(view, dice_of(stock)) for stock in stocks]
                most = most_dice(view, self._stocks)
                spread += high * min(self.largest(each), 10**9 if most is None else most)
                for stock in stocks:
                    floors[stock] += low * each[stock]
                    spreads[stock] -= low * each[stock]
            self._floors.append(floors)
            self._bases.append(base)
            sizes.append(spread + self.largest(spreads) + 1)
        # Plain scores often end early in the walk; as high digits, they then cost no length.
        plain = [all(isinstance(item, Dice) for item in points) for points in self._points]
        self.digits = Digits(sizes, sorted(range(len(sizes)), key=plain.__getitem__))
        self._last = [
            (self._place[item] - len(self._plain), self._bases[at], self.digits.strides[at])
            for at, points in enumerate(self._points)
            for item in points
            if isinstance(item, Pattern)
        ]

    def lows(self, counts: Sequence[int]) -> list[int]:
        return [
            base + sum(map(mul, counts, floors))
            for base, floors in zip(self._bases, self._floors, strict=True)
        ]

    def looks(self, faces: Sequence[Face]) -> list[Look]:
        own = {stock: [0] * len(faces) for stock in self.read}
        wired = [[0] * len(faces) for _ in self._place]
        for points, floors, stride in zip(
            self._points, self._floors, self.digits.strides, strict=True
        ):
            for stock, row in own.items():
                row[:] = [score - floors[stock] * stride for score in row]
            for item, by_face in points.items():
                row = own[int(item.group)] if isinstance(item, Dice) else wired[self._place[item]]
                idle = int(isinstance(item, Pattern | PairOff))
                for at, face in enumerate(faces):
                    row[at] += by_face.get(face, idle) * stride
        roles = [self._roles(stock, own[stock], faces) for stock in self.read]
        marks = [list(map(gate.mark, faces, [None, *faces])) for gate, _ in self._gates]
        return [
            Look(*(tuple([row[at] for row in rows]) for rows in (roles, marks, wired)))
            for at in range(len(faces))
        ]

    def _roles(self, stock: int, own: list[int], faces: Sequence[Face]) -> list[Any]:
        dice, rows = dice_of(stock), []
        for view in self._plain:
            if all(isinstance(part, Dice | Join) for part in views_under(view)):
                rows.append([copies(view, dice)] * len(faces))
            else:
                rows.append([copies(view, dice, face) for face in faces])
        return [(score, tuple([row[at] for row in rows])) for at, score in enumerate(own)]

    def step(self, look: Look, control: Control, plain: list[int]) -> list[tuple[Control, int]]:
        """Where so many dice in each plain view lead, and what they score."""
        found: list[tuple[Control, int]] = []
        gates, marks = self._gates, look.marks
        waiting: list[tuple[list[int], list[Any]]] = [(plain, [])]
        while waiting:
            wires, after = waiting.pop()
            for at in range(len(after), len(gates)):
                gate, feeds = gates[at]
                counts, passed = feeds(wires), None
                for guess in gate.guesses:
                    if other := gate.run(counts, control[at], guess, marks[at]):
                        if passed:
                            waiting.append(([*wires, passed[0]], [*after, passed[1]]))
                        passed = other
                if not passed:
                    break
                wires.append(passed[0])
                after.append(passed[1])
            else:
                found.append((tuple(after), sum(map(mul, wires, look.scores))))
        return found

    def finish(self, control: Control) -> int | None:
        """What is scored at the end, or None if a guess was wrong."""
        ends = [gate.finish(state) for (gate, _), state in zip(self._gates, control, strict=True)]
        if None in ends:
            return None
        return sum([((ends[at] or 0) - base) * stride for at, base, stride in self._last])

    def deaf(self, control: Control) -> dict[int, float]:
        """For each wire, how many more dice would surely not reach it or change its reading."""
        wires: dict[int, float] = {}
        for at, (item, state) in enumerate(zip(self._items, control, strict=True)):
            if self._guessing:
                break
            dice = min((wires.get(feed, 0) for feed in self._feeds[at]), default=0)
            if isinstance(item, Rank) and item.take is not None and state == item.skip + item.take:
                dice = inf
            elif isinstance(item, Pattern) and item.kind == "largest_set":
                dice = max(dice, state // self._copies[at])
            wires[len(self._plain) + at] = dice
        return wires
