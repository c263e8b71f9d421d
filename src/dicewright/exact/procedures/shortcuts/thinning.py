"""Throws in which each die that succeeds is thrown again, taken as one throw.

If 60 dice hit on 3+, and each hit is a die that wounds on 4+, that is 60 dice that each wound one
time in three. So no state need hold the number of hits, unless something else reads it.
"""

from dicewright.dice.die import Die, Face
from dicewright.exact.procedures.machine import Machine
from dicewright.exact.procedures.rows import Table, table_with
from dicewright.exact.procedures.shortcuts.common import ShortCut, like_dice
from dicewright.exact.procedures.small_throws import power, scores
from dicewright.exact.solver import Solver
from dicewright.language.binding.functions import total
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Column, Dice
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.evaluation import Memo
from dicewright.language.procedures.throwables import loose_dice


def thinned(machine: Machine, first: int) -> ShortCut | None:
    last, ways = first, None
    while _only_counts_dice(machine, last, after := machine.next[last + 1]):
        passing, die = ways or _one_die(machine, last), _one_die(machine, after)
        if not (passing and die and passing.keys() <= {0, 1}):
            break
        last, ways = after, {score: passing.get(1, 0) * weight for score, weight in die.items()}
        ways[0] = ways.get(0, 0) + passing.get(0, 0) * sum(die.values())
        ways = {score: ways[score] for score in sorted(ways) if ways[score]}
    if ways is None:
        return None
    procedure, inputs = machine.reduction.readings.procedure, machine.inputs[first]
    throw, one_die = procedure.code[first], ways
    assert isinstance(throw, do.Throw)

    def table(given: do.Values) -> Table:
        dice = sum([count for _, count in throw.casts(given)[0].setup.runs])
        if sums := power(one_die, dice):
            return Table(list(zip(sums)), list(sums.values()), sum(sums.values()))
        die = Die("thinned", tuple(map(Face, one_die)), weights=tuple(one_die.values()))
        setup = loose_dice(procedure.scope, [(Kind("pool", die), dice)])
        found = Solver([setup]).weights(0, [total(Dice("pool"))])
        return table_with(found.rows, found.denominator)

    tables = Memo(table)
    return ShortCut(last, lambda values: tables[inputs(values)])


def _only_counts_dice(machine: Machine, place: int, after: int) -> bool:
    code, inputs = machine.reduction.readings.code, machine.reduction.readings.inputs
    if after == machine.end or not (type(code[place]) is type(code[after]) is do.Throw):
        return False
    written = machine.tables.written(place)
    is_count = len(written) == 1 and inputs[after][:1] == [Column(written[0])]
    return is_count and written[0] not in machine.reduction.live[after + 1]


def _one_die(machine: Machine, place: int) -> dict[int, int] | None:
    """What each die adds to the one value that is read from a throw of plain, like dice."""
    by_key, written = machine.reduction.readings.by_key, machine.tables.written(place)
    dice = like_dice(machine, place) if len(written) == 1 and written[0] in by_key else None
    if dice and dice[1] == 1:
        return scores(dice[0], by_key[written[0]].node, dice[0].group)
    return None
