"""Compiling a step's `each`, which goes through dice one at a time, or through a range of faces."""

from typing import Literal

from dicewright.language.arithmetic import add, apply
from dicewright.language.nodes import Column, Const, Node
from dicewright.language.parsing.syntax import Formula
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.instructions import Whole
from dicewright.language.procedures.listing import Listing
from dicewright.language.procedures.names import DICE_TO_COME
from dicewright.language.rulefile import model


class Each:
    """It is made where the step begins, since what it goes through is settled there."""

    def __init__(self, out: Listing, step: model.StepRule) -> None:
        self._out, self._written, self._lowest_first = out, step.each, step.lowest_first
        ranges = [name for name, one in step.each.items() if one.tree.kind == "span"]
        if ranges[1:]:
            raise step.each[ranges[1]].error("'each' takes one range. Put this in a smaller step.")
        self._queues = {
            name: self._hidden(DICE_TO_COME, "dice", one, out.view(one))
            for name, one in step.each.items()
            if name not in ranges
        }
        self._range = self._start_range(ranges[0]) if ranges else None

    def _hidden(
        self, name: str, kind: Literal["dice", "number"], written: Formula, value: do.Expression
    ) -> int:
        key = self._out.names.declare(name, kind, written, hidden=True).key
        self._out.add(do.Assign(written, (value,), (key,)))
        return key

    def _start_range(self, name: str) -> tuple[str, Column, Node]:
        """Its name, the number that it has come to, and its last."""
        written = self._written[name]
        low, high = map(self._out.binder(written).number, written.tree.args)
        one, other = written.tree.args
        if one.kind == other.kind == "number" and one.text > other.text:
            advice = f'To count down, write "{other.text}..{one.text}" with order = "highest".'
            raise written.error(f"This range runs backwards. {advice}")
        first, last = (low, high) if self._lowest_first else (high, low)
        if not isinstance(last, Const):
            last = Column(self._hidden(f"the last {name}", "number", written, last))
        return name, Column(self._hidden(name, "number", written, first)), last

    def take(self) -> list[do.Jump]:
        """Gives the names their next values. The jumps are taken when there are none."""
        out, exits = self._out, []
        if self._range:
            name, number, last = self._range
            within = apply("<=" if self._lowest_first else ">=", number, last)
            exits.append(out.unless(within, written := self._written[name]))
            key = out.names.declare(name, "number", written).key
            out.add(do.Assign(written, (number,), (key,), is_next=True))
        for name, queue in self._queues.items():
            dice = out.holder(name, written := self._written[name])
            if self._range:
                inputs = Whole(queue), self._range[1]
                out.add(do.TakeAlike(written, inputs, (queue, dice.key), self._lowest_first))
            else:
                found = out.names.declare("a die was left", "flag", written, hidden=True).key
                writes = queue, dice.key, found
                out.add(do.Take(written, (Whole(queue),), writes, self._lowest_first))
                exits.append(out.unless(Column(found), written))
            out.as_number(name, dice)
        return exits

    def move_on(self) -> None:
        if self._range:
            name, number, _ = self._range
            after = add([(1, number)], 1 if self._lowest_first else -1)
            self._out.add(do.Assign(self._written[name], (after,), (number.key,), is_next=True))
