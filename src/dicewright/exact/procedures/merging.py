"""Making one throw of what follows a throw, so that its dice need not be held in between.

After `throw.wound = "40d6"`, `reroll = "only(wound, < 4)"` would have every way that 40 dice can
fall held as a state. But it comes to the same as 40 dice that each re-roll those faces once.

Every instruction keeps its place, which a roller names when it asks for advice.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from dicewright.dice.die import Face
from dicewright.exact.dice import copies
from dicewright.language.nodes import Dice, View, is_plain, sources
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.hands import Cast
from dicewright.language.procedures.instructions import Whole
from dicewright.language.procedures.names import Names
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.procedures.throwables import plain_cast

T = TypeVar("T", do.Throw, do.Draw, do.Jump)


def merged(procedure: Procedure) -> Procedure:
    procedure = _with_rerolls_thrown(procedure)
    code = list(procedure.code)
    for place, second in enumerate(code):
        both: do.Throw | do.Draw | None = None
        if isinstance(second, do.Throw) and (throw := just_before(code, place, do.Throw)):
            before, both = throw[0], _one_throw(procedure.names, throw[1], second)
        elif isinstance(second, do.Draw) and (draw := just_before(code, place, do.Draw)):
            before, both = draw[0], _one_draw(procedure.names, draw[1], second)
        if both:
            code[before], code[place] = both, do.Begin(second.written)
    return replace(procedure, code=code) if code != procedure.code else procedure


def just_before(code: Sequence[do.Instruction], place: int, kind: type[T]) -> tuple[int, T] | None:
    """The instruction of this kind that always comes just before this place, if one does."""
    before = place - 1
    while before > 0 and isinstance(code[before], do.Begin):
        before -= 1
    if not place or not isinstance(found := code[before], kind):
        return None
    entered = any(isinstance(one, do.Jump) and before < one.target <= place for one in code)
    return None if entered else (before, found)


def _one_draw(names: Names, first: do.Draw, second: do.Draw) -> do.Draw | None:
    """One deal can be read without listing its hands, or what each leaves of the deck."""
    (deck, *hands), counts = second.writes, second.inputs[1:]
    read = names.reads(*counts).hands.union(hands)
    if first.writes[0] != deck or not read.isdisjoint(first.writes):
        return None
    return replace(second, inputs=first.inputs + counts, writes=(*first.writes, *hands))


def _one_throw(names: Names, first: do.Throw, second: do.Throw) -> do.Throw | None:
    """Plain dice that are thrown one after the other can then be read together."""
    writes = first.writes + second.writes
    plain = all(names.variables[key].kind == "dice" for key in writes)
    read = names.reads(*second.inputs, *map(Whole, second.writes)).hands
    if not (plain and read.isdisjoint(first.writes)):
        return None
    return do.Throw(first.written, first.inputs + second.inputs, writes, first.parts + second.parts)


def _with_rerolls_thrown(procedure: Procedure) -> Procedure:
    """Unchanged unless every re-roll is of this kind: a later one would set these off again."""
    code = list(procedure.code)
    lifts = [place for place, one in enumerate(code) if isinstance(one, do.Lift)]
    if not lifts or procedure.plays_best:
        return procedure
    for lift in lifts:
        [key], found = code[lift].writes, just_before(code, lift, do.Throw)
        view, hand = code[lift].inputs[1], Dice(procedure.names.variables[key].group)
        if not (found and key in found[1].writes and isinstance(view, View) and is_plain(view)):
            return procedure
        if sources(view) != {hand} or copies(view, hand) != 1:
            return procedure
        place, throw = found
        if not (part := throw.parts[at := throw.writes.index(key)]).just_lands:
            return procedure
        cast = _rerolling(procedure, part.cast, partial(copies, view, hand))
        part = part._replace(cast=cast, just_lands=False)
        code[place] = replace(throw, parts=(*throw.parts[:at], part, *throw.parts[at + 1 :]))
        code[lift] = code[lift + 1] = do.Begin(throw.written)
    return replace(procedure, code=code)


def _rerolling(
    procedure: Procedure, cast: Callable[..., Cast], picks: Callable[[Face], int]
) -> Callable[..., Cast]:
    def changed(*inputs: int) -> Cast:
        runs = [
            (kind._replace(reroll_once=frozenset(filter(picks, kind.die.face_weights))), count)
            for kind, count in cast(*inputs).setup.runs
        ]
        return plain_cast(procedure.scope, procedure.hands, runs)

    return changed
