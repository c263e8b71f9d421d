"""What a short cut gives, and what several of them must know of a throw."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from dicewright.errors import DicewrightError
from dicewright.exact.procedures.gains import packed
from dicewright.exact.procedures.machine import Machine
from dicewright.exact.procedures.rows import Table
from dicewright.exact.procedures.uses import Limits
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Column, Const, Node, Sum
from dicewright.language.procedures import instructions as do


class ShortCut(NamedTuple):
    """From a state's values, `table_of` gives a table for the instruction at `last`."""

    last: int
    table_of: Callable[[list[Any]], Table]
    uses: Mapping[int, Limits] = {}
    """What that reads, besides the inputs of the state's own instruction."""


class Addition(NamedTuple):
    """A value is added so many `times` to `key`, and `rest` is added with it."""

    key: int
    times: int
    rest: Sum


def only_added(machine: Machine, place: int, value: int) -> Addition | None:
    """None unless all that becomes of this reading is to be added to one name, straight away."""
    reduction, changes = machine.reduction, machine.reduction.readings.changes
    at = machine.next[place + 1]
    while at in changes and machine.steps[at] and value not in reduction.uses_at(at):
        at = machine.next[at + 1]
    if (
        at not in changes
        or not machine.steps[at]
        or changes[at][1]
        or value in reduction.live[at + 1]
    ):
        return None
    gain: Node = changes[at][0]
    terms, constant = (gain.terms, gain.constant) if isinstance(gain, Sum) else (((1, gain),), 0)
    rest = Sum(tuple([term for term in terms if term[1] != Column(value)]), constant)
    times = sum([times for times, term in terms if term == Column(value)])
    if not times or value in reduction.readings.names.reads(rest).numbers:
        return None
    return Addition(reduction.readings.code[at].writes[0], times, rest)


def only_counted(machine: Machine, place: int, written: Sequence[int]) -> int:
    """What the counters gain for each point of a reading, if that is all that it does. Else 0."""
    reduction = machine.reduction
    added = (
        only_added(machine, place, written[0]) if reduction.counters and len(written) == 1 else None
    )
    if not added or added.key not in reduction.counters or reduction.corrections.uncertain:
        return 0
    gain: int = packed(added.times, reduction.counters.index(added.key), len(reduction.counters))
    return gain if reduction.is_constant(added.key) else 0


def like_dice(machine: Machine, place: int) -> tuple[Kind, int] | None:
    """For a throw of one kind of plain dice: that kind, and how many a count of 1 throws."""
    readings = machine.reduction.readings
    throw, others = readings.code[place], readings.inputs[place][1:]
    assert isinstance(throw, do.Throw)
    plain = [readings.names.variables[key].kind for key in throw.writes] == ["dice"]
    fixed = [one.value for one in others if isinstance(one, Const)]
    if plain and len(fixed) == len(others):
        with suppress(DicewrightError):  # Its fault counts only if such a die is ever thrown.
            setup = throw.casts([1, *fixed])[0].setup
            if len(setup.runs) == 1 and not setup.rerolls:
                return setup.runs[0]
    return None
