"""States that have no end, such as the scores of "win by two", followed only as far as is likely.

States are numbered as they are found, so the first so many are the nearest. If the chance of ever
leaving those is negligible, the rest are left unsettled, as the throws of a long explosion are.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain
from math import inf
from typing import Any

from dicewright.exact.bounds.intervals import ANY, ValueBounds, apply_to_bounds, ends
from dicewright.exact.procedures.chain import END, UNSETTLED, Row, components
from dicewright.exact.procedures.cycles import Cycles
from dicewright.exact.procedures.flows import flow_from
from dicewright.exact.procedures.machine import Machine
from dicewright.exact.procedures.readings import Readings
from dicewright.exact.procedures.states import FIELD
from dicewright.exact.solver import reach_of
from dicewright.language.arithmetic import FALSE, evaluate
from dicewright.language.nodes import Column, Leaf, Node, Total
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.procedures.throwables import are_positive

_NEGLIGIBLE = Fraction(1, 10**16)
_FEWEST, _NEWEST, _FAR = 16, 50, 4


def is_running_away(machine: Machine, states: Sequence[int]) -> bool:
    """Whether the newest states are old ones again, but for numbers far beyond any that is named.

    While anything else is still new, such as a count of rounds, that may yet end the loop.
    """
    readings, held = machine.reduction.readings, machine.states
    nodes = [one for one in chain.from_iterable(readings.inputs) if isinstance(one, Node)]
    starts = [abs(one) for one in readings.procedure.start.values() if type(one) is int]
    far, newest = _FAR * max([reach_of(nodes), *starts]), states[len(states) // 2 :][-_NEWEST:]
    newest, growing = [state for state in newest if state >= 0], 0
    for values in map(held.values_of, newest):
        for key, field in held.fields.items():
            growing |= field.mask * (type(values[key]) is int and abs(values[key]) > far)
    older = {state & ~growing for state in states[: len(states) // 2]}
    return bool(growing) and older.issuperset(state & ~growing for state in newest)


def likely_rows(
    machine: Machine, rows: list[Row], states: Sequence[int], root: int
) -> list[Row] | None:
    """The first rows, and one for each state that they lead to. None if too much lies past them."""
    size = _FEWEST
    while (size := size + size // 2) <= len(rows):
        beyond = range(size, 1 + max(chain.from_iterable(row.targets for row in rows[:size])))
        kept = rows[:size] + [END] * len(beyond)
        order = components(kept, range(len(kept) - 1, root - 1, -1))
        flow = flow_from(kept, order, root, Cycles(machine, states, order))
        going = [state for state in beyond if states[state] & FIELD != machine.end]
        if Fraction(sum(flow.amounts[state] for state in going), flow.denominator) <= _NEGLIGIBLE:
            for state in going:
                kept[state] = Row([UNSETTLED], [1], 1)
            return kept
    return None


def _has_only_positive_faces(procedure: Procedure) -> bool:
    throws = (one for one in procedure.code[1:] if isinstance(one, do.Throw))
    return (
        are_positive(kind.die for kind, _ in procedure.own_dice().setup.runs)
        and all(part.is_positive for one in throws for part in one.parts)
        and not procedure.scope.decks
    )


def bounds_at_end(readings: Readings, nodes: Sequence[Node]) -> tuple[ValueBounds, ...]:
    """What these can come to, however the steps go: a score that never falls is its start or more.

    None is ever settled, not even `true`, since the states that were cut off may never end.
    """
    known: dict[int, ValueBounds] = {}
    is_positive = _has_only_positive_faces(readings.procedure)

    def bounds(node: Node) -> Any:
        return evaluate(node, leaf, apply_to_bounds)

    def leaf(one: Leaf) -> Any:
        if isinstance(one, Total):
            is_signed = not is_positive and any(term.faces is None for term in one.terms)
            return ANY if is_signed or min(t.times for t in one.terms) < 0 else ValueBounds(0, inf)
        if not isinstance(one, Column):
            return ANY
        reading = readings.by_key.get(one.key)
        return bounds(reading.node) if reading else known.get(one.key, ANY)

    for key, start in readings.procedure.start.items():
        places = [place for place, one in enumerate(readings.code) if key in one.writes]
        changes = [readings.changes.get(place, (FALSE, True)) for place in places]
        gains = [ends(ANY if anew else bounds(gain)) for gain, anew in changes]
        falls, rises = any(low < 0 for low, _ in gains), any(high > 0 for _, high in gains)
        if type(start) is int and falls != rises:
            known[key] = ValueBounds(-inf, start) if falls else ValueBounds(start, inf)
    return tuple([one if isinstance(one, ValueBounds) else ANY for one in map(bounds, nodes)])
