"""Sets before and after a loop, rewritten so that what the loop adds to can stay a counter.

A counter is never set anew, and no step reads it. But before the loop, `total = roll` can be
`total = total + roll` from a start of 0. And after it, `won = total > foe` can be left to the
question, which then reads `total > foe` in place of `won`.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from dicewright.language.arithmetic import add, operations
from dicewright.language.nodes import Column, Node
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.names import folded_within
from dicewright.language.procedures.procedure import Procedure

_MOST_OPERATIONS = 500


def around_loops(procedure: Procedure) -> tuple[Procedure, dict[int, Node]]:
    """The procedure, and by key the values that its last sets would have given.

    Best play is left alone, since a roller asks it about values as the file has them.
    """
    if procedure.plays_best or not procedure.names.rules.has_open_loop:
        return procedure, {}
    procedure = replace(procedure, code=procedure.code[:], start=dict(procedure.start))
    jumps = [(at, one.target) for at, one in enumerate(procedure.code) if type(one) is do.Jump]
    looped = {place for at, target in jumps for place in range(target, at)}
    changed = {key for place in looped for key in _number_set(procedure, place)}
    skipped = {place for at, target in jumps for place in range(at, target)}
    last_sets = _take_last_sets(procedure, changed, skipped)
    for one in procedure.code:
        changed -= procedure.names.reads(*one.inputs).numbers.difference(one.writes)
    _add_to_the_start(procedure, changed, looped | skipped)
    return procedure, last_sets


def _number_set(procedure: Procedure, place: int) -> tuple[int, ...]:
    one = procedure.code[place]
    is_set = type(one) is do.Assign and not procedure.names.variables[one.writes[0]].holds_dice
    return one.writes if is_set else ()


def _add_to_the_start(procedure: Procedure, counters: set[int], not_once: set[int]) -> None:
    code, names, written = procedure.code, procedure.names, set[int]()
    for place, one in enumerate(code):
        for key in counters.intersection(_number_set(procedure, place)) - written:
            is_anew = key not in names.reads(*one.inputs).numbers
            if is_anew and place not in not_once and names.variables[key].kind == "number":
                value = add([(1, Column(key)), (1, cast("Node", one.inputs[0]))])
                code[place], procedure.start[key] = replace(one, inputs=(value,)), 0
        written.update(one.writes)


def _take_last_sets(procedure: Procedure, changed: set[int], skipped: set[int]) -> dict[int, Node]:
    """As far back as the first of them that reads what a loop has changed."""
    code, values, taken = procedure.code, dict[int, Node](), dict[int, Node]()
    last = len(code)
    for place in reversed(range(len(code))):
        if type(one := code[place]) is do.Begin:
            continue
        if place in skipped or not _number_set(procedure, place):
            break
        own = {one.writes[0]: cast("Node", one.inputs[0])}
        values = own | {key: filled(value, own) for key, value in values.items()}
        if sum(map(operations, values.values())) > _MOST_OPERATIONS:
            break
        if not changed.isdisjoint(procedure.names.reads(*one.inputs).numbers):
            code[place:last] = [do.Begin(one.written)] * (last - place)
            taken, last = values, place
    return taken


def filled(node: Node, values: Mapping[int, Node]) -> Node:
    """The node, with these in place of the numbers that have their keys."""

    def leaf(one: Node) -> Node:
        return values.get(one.key, one) if isinstance(one, Column) else one

    return folded_within(node, leaf) if values else node
