"""A throw and the re-rolls that follow it, as one throw that has `[rerolls]` of its own.

After `throw.hit = "12d8"`, `reroll = "worst(hit, 1)"` would have all 50,388 hands held as states.
The one-throw solver needs no such list. That serves only questions that never hold the dice again.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NoReturn

from dicewright.dice.pool import by_size
from dicewright.exact.plan.shortcuts import is_outgrown
from dicewright.exact.procedures.merging import just_before
from dicewright.language.arithmetic import TRUE, can_fail
from dicewright.language.binding.program import Reroll
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Dice, Node, Rank, Reading, View, drawn_from, leaves, sources
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.hands import Cast
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.procedures.throwables import loose_dice


class HeldError(Exception):
    """This question must be asked of the steps as they are written."""


def with_rerolls_in_throws(procedure: Procedure) -> Procedure | None:
    """None if no re-roll comes straight after its throw."""
    code, landed = list(procedure.code), []
    for lift, one in enumerate(procedure.code):
        if not isinstance(one, do.Lift):
            continue
        first, when = _condition(code, lift)
        [key], view, found = one.writes, one.inputs[1], just_before(code, first, do.Throw)
        variable = procedure.names.variables[key]
        if not (found and key in found[1].writes and variable.kind == "dice"):
            continue
        if isinstance(view, View) and _reads_only(Dice(variable.group), view, when):
            (place, throw), reroll = found, Reroll("", when, view, None, "lowest", False, False)
            parts, at = list(throw.parts), throw.writes.index(key)
            parts[at] = parts[at]._replace(cast=_then(parts[at].cast, reroll), just_lands=False)
            code[place] = replace(throw, parts=tuple(parts))
            code[first] = code[lift] = code[lift + 1] = do.Begin(one.written)
            landed.append(lift + 1)
    # A jump keeps the next throw apart, as the re-roll did. Only by itself may it have a mean.
    for place in landed:
        code[place] = do.Jump(code[place].written, target=place + 1)
    return replace(procedure, code=code) if landed else None


def _condition(code: Sequence[do.Instruction], lift: int) -> tuple[int, Node]:
    """The place of a `when` that guards nothing but this re-roll, and that condition."""
    place, jump = just_before(code, lift, do.Jump) or (lift, None)
    if jump and jump.target == lift + 2 and jump.inputs and isinstance(jump.inputs[0], Node):
        return place, jump.inputs[0]
    return lift, TRUE


def _reads_only(hand: Dice, view: View, when: Node) -> bool:
    """Whether the dice and the condition hang on this hand alone, and cannot be a fault."""
    if sources(view) != {hand} or len(drawn_from(view)) != 1 or can_fail(when):
        return False
    return all(isinstance(leaf, Reading) and sources(leaf) == {hand} for leaf in leaves(when))


def _then(cast: Callable[..., Cast], reroll: Reroll) -> Callable[..., Cast]:
    def rerolling(*inputs: int) -> Cast:
        setup = cast(*inputs).setup
        kinds = {kind for kind, _ in setup.runs}
        # Between different dice of one size, steps break a tie in another order.
        has_ties = len({by_size(kind.die)[:2] for kind in kinds}) < len(kinds)
        if has_ties or not all(_may_explode_later(kind, reroll) for kind in kinds):
            raise HeldError
        return Cast(loose_dice(setup.program.scope, setup.runs, (*setup.rerolls, reroll)), _held)

    return rerolling


def _may_explode_later(kind: Kind, reroll: Reroll) -> bool:
    """One throw's dice explode after its re-rolls, and a step's before them."""
    among = reroll.eligible
    while isinstance(among, Rank):
        among = among.of
    return not kind.explodes or is_outgrown(reroll._replace(eligible=among), kind)


def _held() -> NoReturn:
    raise HeldError
