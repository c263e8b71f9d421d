"""A sum that is read at the end, added up as the steps go, so that no state holds its terms.

For `first + second + third`, each of 30 values, the last states would be 27,000. If each is added
to a running total as soon as the steps are done with it, only that total is left to read. So too
for `fire + cold`, where the steps only add to each: the total gains whatever either does.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace

from dicewright.exact.procedures.readings import Readings
from dicewright.exact.procedures.uses import UNREAD, Uses
from dicewright.language.arithmetic import add, can_fail
from dicewright.language.nodes import (
    Column,
    Const,
    Dependent,
    Join,
    Node,
    Op,
    Sum,
    Term,
    Total,
    leaves,
)
from dicewright.language.parsing.syntax import Formula
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.procedure import Procedure

Terms = tuple[tuple[int, Node], ...]
_Additions = dict[tuple[int, bool], list[tuple[int, Node]]]
"""What is added before a place. With True, that is done again if a loop comes back there."""


def with_running_total(
    readings: Readings, nodes: Sequence[Node]
) -> tuple[Terms, Procedure, list[Node]] | None:
    """A sum in the nodes, a procedure that keeps it as a new last value, and the nodes with that.

    None if no sum would gain by it. Best play is left alone, since it knows its choices by place.
    """
    total = Column(len(readings.names.variables))
    for terms in () if readings.procedure.plays_best else dict.fromkeys(_sums_in(nodes)):
        read = [_with_total(node, terms, total) for node in nodes]
        own, others = _keys(readings, *[term for _, term in terms]), _keys(readings, *read)
        if own.isdisjoint(others) and len(found := _additions(readings, terms)) > 1:
            return terms, _keeping(readings.procedure, found), read
    return None


def _terms_of(node: Node) -> Terms:
    if isinstance(node, Total):
        return tuple(
            (times, Total((Term(1, part, faces),)))
            for times, view, faces in node.terms
            for part in (view.of if isinstance(view, Join) else [view])
        )
    if not isinstance(node, Sum):
        return ((1, node),)
    return tuple([(n * times, one) for n, term in node.terms for times, one in _terms_of(term)])


def _sums_in(nodes: Sequence[Node]) -> Iterator[Terms]:
    for node in nodes:
        if isinstance(node, Op):
            yield from _sums_in(node.args)
        elif len(terms := _terms_of(node)) > 1:
            yield terms


def _with_total(node: Node, terms: Terms, total: Column) -> Node:
    if isinstance(node, Op):
        return replace(node, args=tuple([_with_total(arg, terms, total) for arg in node.args]))
    return add([(1, total)], _constant(node)) if _terms_of(node) == terms else node


def _constant(node: Node) -> int:
    if not isinstance(node, Sum):
        return 0
    return node.constant + sum([times * _constant(term) for times, term in node.terms])


def _keys(readings: Readings, *expressions: do.Expression) -> set[int]:
    numbers, hands, _ = readings.names.reads(*expressions)
    return numbers | hands


def _additions(readings: Readings, terms: Terms) -> _Additions:
    """Empty unless every term can be worked out early, with no risk of a fault."""
    code, start = readings.code, readings.procedure.start
    found: _Additions = defaultdict(list)
    touched = [_keys(readings, *one.inputs).union(one.writes) for one in code]
    for times, term in terms:
        keys = _keys(readings, term)
        risky = can_fail(term) or any(isinstance(leaf, Dependent) for leaf in leaves(term))
        if risky or not all(map(readings.is_set_at_end, keys)):
            return {}
        if isinstance(term, Column) and (gains := _gains(readings, term.key)):
            found[0, False].append((times, Const(int(start[term.key]))))
            for place, gain in gains.items():
                found[place, True].append((times, gain))
            continue
        last = max([place for place, some in enumerate(touched) if some & keys], default=0)
        found[_passed_once(code, last + 1), False].append((times, term))
    return found


def _gains(readings: Readings, key: int) -> dict[int, Node]:
    """What each place adds to a number, if the steps do nothing else with it."""
    names, found = readings.names, {}
    for place, one in enumerate(readings.code):
        uses = Uses()
        if key in one.writes:
            if place not in readings.changes:
                return {}
            [node] = one.inputs
            assert isinstance(node, Node)
            found[place], anew = uses.note_change(node, key, names)
            if anew or uses[key] != UNREAD:
                return {}
        elif key in _keys(readings, *one.inputs):
            return {}
    return found if key in readings.procedure.start else {}


def _passed_once(code: Sequence[do.Instruction], place: int) -> int:
    """The first place from this one on that is in no loop, and in no step that may be skipped."""
    for at, one in enumerate(code):
        if at == place and isinstance(one, do.Land | do.Check):  # It finishes the one before it.
            return _passed_once(code, place + 1)
        if isinstance(one, do.Jump) and (at < place < one.target or one.target < place <= at):
            return _passed_once(code, max(one.target, at + 1))
    return place


def _keeping(procedure: Procedure, additions: _Additions) -> Procedure:
    old, written = procedure.names, Formula("", "the running total")
    names = copy(old)
    names.variables, names.by_group = old.variables[:], old.by_group.copy()
    key = names.declare("the total so far", "number", written, hidden=True).key
    code: list[do.Instruction] = []
    places: dict[tuple[int, bool], int] = {}
    for place in range(len(procedure.code) + 1):
        for again in (False, True):
            places[place, again] = len(code)
            if terms := additions.get((place, again)):
                code.append(do.Assign(written, (add([(1, Column(key)), *terms]),), (key,)))
        code += procedure.code[place : place + 1]
    for at, one in enumerate(code):
        if isinstance(one, do.Jump):
            goes_back = places[one.target, True] <= at
            code[at] = replace(one, target=places[one.target, goes_back])
    return replace(procedure, names=names, code=code, start=procedure.start | {key: 0})
