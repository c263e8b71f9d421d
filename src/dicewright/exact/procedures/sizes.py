"""What is known before any throw: how many dice a hand can have, and whether any are endless."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from math import inf
from typing import NamedTuple

from dicewright.errors import DicewrightError
from dicewright.language.nodes import Const, Dice, Join, Rank, View
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.names import OWN
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.rulefile import model


class Size(NamedTuple):
    least: float = 0
    most: float = inf


def may_be_endless(procedure: Procedure) -> bool:
    """Whether any dice may explode or go on without end, its own or those of a roll within it."""
    rolled = procedure.scope.rolled_dice().values()
    own = (one for one in _thrown(procedure.names.rules) if not _is_notation(one))
    if any(die.endless for die in rolled) or any(map(_is_endless, own)):
        return True
    return any(map(_is_endless_rule, _notations(procedure)))


def _notations(procedure: Procedure) -> Iterator[model.RuleFile | None]:
    """The rule that each comes to. Its numbers seldom matter, so 2 stands for any that vary."""
    for throw in (one for one in procedure.code[1:] if isinstance(one, do.Throw)):
        inputs = [one.value if isinstance(one, Const) else 2 for one in throw.inputs]
        for at, key in enumerate(throw.writes):
            if (held := procedure.names.variables[key]).kind == "roll" and not held.rules:
                rules = None
                with suppress(DicewrightError):
                    rules = throw.cast(at, inputs).setup.rules
                yield rules


def _thrown(rules: model.RuleFile) -> Iterator[model.GroupRule | model.RollRule]:
    actions = model.actions_in(rules.procedure.steps) if rules.procedure else ()
    throws = (one.dice.values() for one in actions if isinstance(one, model.Throws))
    return chain(rules.groups.values(), *throws)


def _is_notation(dice: model.GroupRule | model.RollRule) -> bool:
    return isinstance(dice, model.RollRule) and not dice.rules


def _is_endless(dice: model.GroupRule | model.RollRule) -> bool:
    if isinstance(dice, model.GroupRule):
        return not dice.triggers.keys() <= {"reroll", "reroll_once"}
    return _is_endless_rule(dice.rules)


def _is_endless_rule(rules: model.RuleFile | None) -> bool:
    """One that is not known could be anything."""
    if not rules or rules.rolled or rules.has_open_loop:
        return True
    return any(map(_is_endless, _thrown(rules)))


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
    place, most = (writer := writers[0]).writes.index(key), None
    if key == OWN:
        setup = procedure.own_dice().setup
        runs = [(kind, count) for kind, count in setup.runs if kind.group == group]
        if not (any(kind.explode for kind, _ in runs) or any(r.keep_old for r in setup.rerolls)):
            most = sum(count for _, count in runs)
    elif isinstance(writer, do.Throw):
        most = writer.parts[place].size
    elif isinstance(writer, do.Draw) and isinstance(drawn := writer.inputs[place], Const):
        most = drawn.value
    if most is None:
        return Size()
    return Size(*sorted([most, len(procedure.start[key]) if key in procedure.start else most]))
