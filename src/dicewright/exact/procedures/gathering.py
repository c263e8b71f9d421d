"""A loop that only gathers what it throws or draws, as one throw or draw of them all.

Seven rounds of `draw.card = "deck"` and `set.hand = "hand + card"` would have every hand of up to
seven cards as a state. One draw of seven is read without listing any.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from dicewright.dice.pool import MAX_DICE
from dicewright.language.arithmetic import add
from dicewright.language.nodes import Const, Dice, Join, Node, joined
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.hands import Cast
from dicewright.language.procedures.names import TIMES_LEFT
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.procedures.throwables import plain_cast


def gathered_at_once(procedure: Procedure, asked: Sequence[Node]) -> Procedure | None:
    """It serves only what is `asked` at the end. None if there is no such loop."""
    code, names = list(procedure.code), procedure.names
    for end, jump in enumerate(procedure.code):
        if not isinstance(jump, do.Jump) or jump.inputs or jump.target > end:
            continue
        # Such a loop sets its count and tests it, does its actions, and then counts down.
        counting, *loop = code[(start := jump.target - 1) : end + 1]
        if type(counting) is not do.Assign or not isinstance(times := counting.inputs[0], Const):
            continue
        name = names.variables[counting.writes[0]].name
        if name != TIMES_LEFT or not 0 < times.value <= MAX_DICE:
            continue
        actions = [one for one in loop[1:-2] if not isinstance(one, do.Begin)]
        others = (read for one in (*code[:start], *code[end + 1 :]) for read in one.inputs)
        if _only_gathers(procedure, actions, names.reads(*asked, *others).keys):
            first, *sets = actions
            earlier = code if do.comes_round_again(code, end + 1) else code[:start]
            empty = {key for key, value in procedure.start.items() if value == ()}
            empty -= {key for one in earlier for key in one.writes}
            at_once = [_repeated(procedure, first, times.value)]
            for one in sets:
                at_once.append(_anew(procedure, one) if one.writes[0] in empty else one)
                empty -= {*one.writes}
            at_once += [do.Begin(jump.written)] * (end + 1 - start - len(at_once))
            code[start : end + 1] = at_once
    return replace(procedure, code=code) if code != procedure.code else None


def _only_gathers(procedure: Procedure, actions: Sequence[do.Instruction], read: set[int]) -> bool:
    """Whether they are a throw or draw that nothing else reads, and sets that add it to hands."""
    names = procedure.names
    if not actions or not isinstance(first := actions[0], do.Throw | do.Draw):
        return False
    # With weights, a card's chance depends on how early it is dealt.
    if isinstance(first, do.Draw) and first.weights and first.writes[2:]:
        return False
    is_draw = isinstance(first, do.Draw)
    if names.reads(*first.inputs[is_draw:]).keys or not read.isdisjoint(first.writes[is_draw:]):
        return False
    if any(names.variables[key].kind != "dice" for key in first.writes):
        return False
    thrown = {Dice(names.variables[key].group) for key in first.writes[is_draw:]}
    for one in actions[1:]:
        if type(one) is not do.Assign or one.writes[0] in first.writes:
            return False
        hand, gain = Dice(names.variables[one.writes[0]].group), one.inputs[0]
        parts = gain.of if isinstance(gain, Join) else ()
        if [part for part in parts if part not in thrown] != [hand]:
            return False
    return True


def _anew(procedure: Procedure, gain: do.Instruction) -> do.Instruction:
    """For a hand that had no dice before. It can then be read as they are thrown."""
    hand = Dice(procedure.names.variables[gain.writes[0]].group)
    others = (one for one in cast("Join", gain.inputs[0]).of if one != hand)
    return replace(gain, inputs=(joined(*others),))


def _repeated(procedure: Procedure, action: do.Instruction, times: int) -> do.Instruction:
    def repeated(once: Callable[..., Cast]) -> Callable[..., Cast]:
        def changed(*inputs: int) -> Cast:
            runs = [(kind, count * times) for kind, count in once(*inputs).setup.runs]
            return plain_cast(procedure.scope, procedure.hands, runs)

        return changed

    if isinstance(action, do.Throw):
        parts = [one._replace(cast=repeated(one.cast), size=None) for one in action.parts]
        return replace(action, parts=tuple(parts))
    deck, *counts = action.inputs
    more = (add([(times, count)]) for count in counts if isinstance(count, Node))
    return replace(action, inputs=(deck, *more))
