"""Which faces a procedure can tell apart, in the dice and cards that it holds from step to step.

If it only ever counts 8s or more and re-rolls dice, a d10 has two faces that matter, and eight of
them can fall in 9 ways and not 24,310. Drawing until an ace comes needs only aces and other cards.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from dicewright.dice.die import Face
from dicewright.dice.faces import Faces
from dicewright.exact.procedures.readings import Reading, Readings
from dicewright.language.arithmetic import COMPARISONS
from dicewright.language.binding.values import FaceChoice
from dicewright.language.nodes import (
    Column,
    Const,
    Dependent,
    Only,
    Op,
    Pattern,
    Total,
    View,
    is_plain,
    leaves,
    views_under,
)
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.instructions import Expression, Whole
from dicewright.language.procedures.names import OWN
from dicewright.language.procedures.procedure import Procedure


class Counted(NamedTuple):
    """These `hands` are only ever counted, and picked from, by these choices of `faces`."""

    hands: frozenset[int]
    faces: frozenset[Faces]


class _EveryFaceError(Exception):
    """Something reads a die's own value, its rank, or whether it matches another."""


def counted_faces(
    readings: Readings, live: frozenset[int], needed: Collection[int], at_end: Sequence[Expression]
) -> Counted | None:
    """`live` are the keys that some state holds, and `needed` the places that are carried out."""
    procedure, variables = readings.procedure, readings.names.variables
    hands = {one.key for one in variables if one.key in live and one.holds_dice}
    code = [procedure.code[place] for place in needed] if hands else []
    if not hands or any(isinstance(one, do.Take) or getattr(one, "weights", None) for one in code):
        return None
    moved = {key for one in code if not isinstance(one, do.Throw) for key in one.writes}
    hands |= {key for key in moved if variables[key].holds_dice}
    early = [readings.by_key[key] for key in live if key in readings.by_key]
    for one in early:
        if one.hands & hands and _reads_values(one.node) and not _reads_one_card(procedure, one):
            return None
    read = [*(one for place in needed for one in readings.inputs[place]), *at_end]
    parts = [part for one in (*read, *(one.node for one in early)) for part in _parts(one)]
    together = [procedure.names.reads(part).hands for part in parts]
    while more := {key for keys in together if keys & hands for key in keys} - hands:
        hands |= more
    steps = procedure.own.setup.steps if procedure.own and OWN in hands else ()
    if any(variables[key].rules for key in hands - {OWN}) or any(s.most is not None for s in steps):
        return None
    only_cards = all(hands.isdisjoint(one.writes) for one in code if isinstance(one, do.Throw))
    found = set[Faces]()
    for reading in early:
        if only_cards and reading.hands <= hands and _reads_one_card(procedure, reading):
            found.update(_cards_alike(procedure, reading))
        else:
            read.append(reading.node)
    read += [part for step in steps for part in (step.when, step.eligible)]
    try:
        for part in (part for one in read for part in _parts(one)):
            if procedure.names.reads(part).hands & hands:
                found.update(_faces_in(readings, part))
    except _EveryFaceError:
        return None
    return Counted(frozenset(hands), frozenset(found))


def _reads_values(node: Expression) -> bool:
    sums = isinstance(node, Total) and any(term.faces is None for term in node.terms)
    return sums or isinstance(node, Pattern)


def _parts(expression: Expression) -> Sequence[Expression]:
    if isinstance(expression, FaceChoice | Whole):
        return ()
    return [expression] if isinstance(expression, View) else list(leaves(expression))


def _reads_one_card(procedure: Procedure, reading: Reading) -> bool:
    key, *others = reading.hands
    return not (others or reading.given or procedure.start.get(key)) and all(
        isinstance(one, do.Draw) and one.inputs[one.writes.index(key)] == Const(1)
        for one in procedure.code
        if key in one.writes
    )


def _cards_alike(procedure: Procedure, reading: Reading) -> list[Faces]:
    """For each value that it can have, the faces that give it."""
    read, values = procedure.evaluator.function(reading.node, None), procedure.first_values()
    alike: dict[object, set[Face]] = {}
    decks = (deck for deck in procedure.start.values() if isinstance(deck, tuple))
    for card in {card for deck in decks for card in deck}:
        values[min(reading.hands)] = (card,)
        alike.setdefault(read(values), set()).add(procedure.hands.lying[card].face)
    return [Faces(exactly=frozenset(faces)) for faces in alike.values()]


def _faces_in(readings: Readings, part: Expression) -> Iterator[Faces]:
    assert not isinstance(part, FaceChoice | Whole)
    if isinstance(part, Dependent):
        cases = readings.names.cases(part)
        if not (_is_condition(readings, part.value) and all(isinstance(c, View) for c in cases)):
            raise _EveryFaceError
        for inner in (inner for case in (part.value, *cases) for inner in _parts(case)):
            yield from _faces_in(readings, inner)
    elif isinstance(part, Total | View) and is_plain(part):
        for term in part.terms if isinstance(part, Total) else ():
            if term.faces is None:
                raise _EveryFaceError
            yield term.faces
        yield from (view.faces for view in views_under(part) if isinstance(view, Only))
    elif not isinstance(part, Column):
        raise _EveryFaceError


def _is_condition(readings: Readings, node: Expression) -> bool:
    """Such a value has two cases, so all that they can read has been seen."""
    if isinstance(node, Column) and node.key in readings.by_key:
        return _is_condition(readings, readings.by_key[node.key].node)
    if isinstance(node, Column):
        return node.key >= 0 and readings.names.variables[node.key].kind == "flag"
    return isinstance(node, Op) and node.name in (*COMPARISONS, "and", "or", "not")
