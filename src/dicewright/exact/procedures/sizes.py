"""How many dice a procedure's hands can have, as far as that is known before any throw."""

from math import inf
from typing import NamedTuple

from dicewright.language.nodes import Const, Dice, Join, Rank, View
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.procedure import Procedure


class Size(NamedTuple):
    least: float = 0
    most: float = inf


def size_of(view: View, procedure: Procedure) -> Size:
    if isinstance(view, Dice):
        return _as_thrown(view, procedure)
    if isinstance(view, Join):
        parts = [size_of(part, procedure) for part in view.of]
        return Size(sum(one.least for one in parts), sum(one.most for one in parts))
    whole = size_of(view.of, procedure)
    if not isinstance(view, Rank):
        return Size(0, whole.most)
    take = inf if view.take is None else view.take
    return Size(*(min(max(dice - view.skip, 0), take) for dice in whole))


def _as_thrown(dice: Dice, procedure: Procedure) -> Size:
    """Known only for a hand that comes from one throw or draw, of a fixed number."""
    key, group = procedure.names.holder(dice)
    writers = [one for one in procedure.code if key in one.writes]
    writers = [one for one in writers if not isinstance(one, do.Lift | do.Land)]
    if len(writers) != 1 or dice.stage != "final" or dice.sides:
        return Size()
    place = (writer := writers[0]).writes.index(key)
    if isinstance(writer, do.Draw) and isinstance(drawn := writer.inputs[place], Const):
        most = drawn.value
    elif isinstance(writer, do.Throw) and not procedure.names.reads(*writer.inputs).keys:
        inputs = procedure.evaluator.inputs(writer.inputs, writer.written)([])
        setup = writer.casts(inputs)[place].setup
        runs = [(kind, count) for kind, count in setup.runs if group in (None, kind.group)]
        if any(kind.explodes for kind, _ in runs) or any(one.keep_old for one in setup.rerolls):
            return Size()
        most = sum(count for _, count in runs)
    else:
        return Size()
    return Size(0 if key in procedure.start else most, most)
