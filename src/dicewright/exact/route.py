"""The faces in the order of a walk, with what the walk has learnt at each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import add
from typing import Any

from dicewright.exact.circuit import Circuit, Look
from dicewright.exact.rings import Poly
from dicewright.exact.stocks import Stock
from dicewright.support.budget import check_in

Move = tuple[int, Poly, int]
"""What to add to the hand to name the next state, what is scored on the way, and any mask."""
Split = tuple[int, int]
"""The dice that show a face, and the weight of their doing so."""


@dataclass(slots=True)
class Stop:
    """One face, or a run of faces that the rule cannot tell apart.

    A hand is one integer with a digit for each stock. From here on, stocks that differ in
    nothing any more share a digit: `joins` moves dice to it. Stops that are alike share their
    tables.
    """

    look: Look
    weights: list[int]
    joins: list[tuple[int, int]] = field(default_factory=list)
    lanes: tuple[tuple[int, int, bool], ...] = ()
    """For each digit that can show this face: its place, weight, and whether it must."""
    left: list[int] = field(default_factory=list)
    scoring: set[int] = field(default_factory=set)
    """The wires that score from here on, with -1 if a die does by itself."""
    seen: dict[int, tuple[int, list[int]]] = field(default_factory=dict)
    steps: dict[int, list[tuple[int, list[int]]]] = field(default_factory=dict)
    moves: dict[int, dict[int, list[Move]]] = field(default_factory=dict)
    splits: dict[int, list[Split]] = field(default_factory=dict)
    known: dict[int, Poly] = field(default_factory=dict)
    later: dict[int, Poly] = field(default_factory=dict)
    """The next stop's `known`."""


def route(circuit: Circuit, stocks: Sequence[Stock]) -> list[Stop]:
    faces = {face for stock in stocks for face in stock.weights}
    ordered, stops = sorted(faces, reverse=circuit.descending), list[Stop]()
    for face, look in zip(ordered, circuit.looks(ordered), strict=True):
        weights = [stock.weights.get(face, 0) for stock in stocks]
        if circuit.blends and stops and stops[-1].look == look:
            stops[-1].weights = list(map(add, stops[-1].weights, weights))
        else:
            stops.append(Stop(look, weights))
    stops = [part for stop in stops for part in _in_turn(circuit, stop)]
    futures, left, scoring = [0] * len(stocks), [0] * len(stocks), {w for _, w in circuit.maxima}
    shared: dict[object, Any] = {}
    later: Stop | None = None
    for stop in reversed(stops):
        check_in("Reading the rule")
        look, first = stop.look, dict[object, int]()
        lanes = [
            first.setdefault((future, weight and role, weight), place)
            for place, (future, role, weight) in enumerate(
                zip(futures, look.roles, stop.weights, strict=True)
            )
        ]
        if later:
            stop.later = later.known
            later.joins = [(at, futures[at]) for at in first.values() if futures[at] != at]
        stop.joins = [(at, lane) for at, lane in enumerate(lanes) if lane != at]
        stop.lanes = tuple(
            (at, stop.weights[at], not left[at]) for at in first.values() if stop.weights[at]
        )
        stop.left = left = list(map(add, left, stop.weights))
        scoring = scoring | {wire for wire, score in enumerate(look.scores) if score}
        stop.scoring = scoring = scoring | {-1 for at, _, _ in stop.lanes if look.roles[at][0]}
        stop.seen = shared.setdefault(("seen", look.roles), {})
        stop.steps = shared.setdefault(("steps", look.marks, *(r[1] for r in look.roles)), {})
        stop.moves = shared.setdefault(("moves", look), {})
        stop.splits = shared.setdefault(("splits", stop.lanes), {})
        futures, later = lanes, stop
    return stops


def _in_turn(circuit: Circuit, stop: Stop) -> list[Stop]:
    """Dice with different roles show a face one role after another, where the rule cannot tell.

    That makes the choices a sum over the roles rather than a product.
    """
    roles = dict.fromkeys(role for role, w in zip(stop.look.roles, stop.weights, strict=True) if w)
    order = circuit.turns(list(roles)) if len(roles) > 1 else None
    if order is None:
        return [stop]
    pairs = list(zip(stop.look.roles, stop.weights, strict=True))
    return [Stop(stop.look, [w if own == role else 0 for own, w in pairs]) for role in order]
