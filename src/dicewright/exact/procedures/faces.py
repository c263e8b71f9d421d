"""Which faces a procedure can tell apart, in the dice and cards that it holds from step to step.

If it only ever counts 8s or more and re-rolls dice, a d10 has two faces that matter, and eight of
them can fall in 9 ways and not 24,310. Drawing until an ace comes needs only aces and other cards.
Hands that share no dice and no reading are judged apart.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from dicewright.dice.die import Face
from dicewright.dice.faces import EVERY, Faces
from dicewright.exact.plan.question import components
from dicewright.exact.procedures.readings import EarlyReading, Readings
from dicewright.language.arithmetic import COMPARISONS
from dicewright.language.binding.values import FaceChoice
from dicewright.language.nodes import (
    NOTHING,
    Column,
    Const,
    Dependent,
    Dice,
    Only,
    Op,
    PairOff,
    Pattern,
    Rank,
    Total,
    View,
    inputs,
    is_plain,
    leaves,
    views_under,
)
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.instructions import Expression, Whole
from dicewright.language.procedures.names import OWN
from dicewright.language.procedures.procedure import Procedure

# How many names in turn dice are followed back through.
_MOST_NAMES = 2


class FaceClasses(NamedTuple):
    """Faces are alike if the same `counted` choices take them, unless they pass a filter."""

    counted: frozenset[Faces]
    filters: frozenset[Only]
    """What passes one of these is read for its rank, or for whether it matches another."""
    summed: frozenset[Only]
    """What passes one of these is read for its number, whatever its symbols."""
    in_runs: bool = False
    """Whether only neighbours are alike, so that the faces keep their order."""


class _Summed(NamedTuple):
    within: Only


class _EveryFaceError(Exception):
    """Something can tell any face from any other."""


def face_classes(
    readings: Readings, live: frozenset[int], needed: Collection[int], at_end: Sequence[Expression]
) -> dict[int, FaceClasses]:
    """By key, for the hands in which some faces are alike.

    `live` are the keys that some state holds, and `needed` the places that are carried out.
    """
    procedure, names = readings.procedure, readings.names
    dice = {one.key for one in names.variables if one.holds_dice}
    if dice.isdisjoint(live):
        return {}
    code = [procedure.code[place] for place in needed]
    early = [readings.by_key[key] for key in live if key in readings.by_key]
    # What each instruction or question reads, with the hands that it reads or moves dice to.
    links = [([one], names.reads(one).hands) for one in at_end]
    for place, one in zip(needed, code, strict=True):
        moved = () if isinstance(one, do.Throw) else one.writes
        links.append((readings.inputs[place], dice.intersection((*readings.uses[place], *moved))))
    found: dict[int, FaceClasses] = {}
    together = [one.hands | dice & one.given for one in early]
    for hands in components([*(keys for _, keys in links), *together]):
        writers = [one for one in code if not hands.isdisjoint(one.writes)]
        if hands.isdisjoint(live) and all(isinstance(one, do.Throw) for one in writers):
            continue
        with suppress(_EveryFaceError):
            read = [one for some, keys in links if keys & hands for one in some]
            own = [one for one in early if one.hands & hands]
            found |= dict.fromkeys(hands, _classes(readings, hands, writers, own, read))
    return found


def keeping_order(
    found: Mapping[int, FaceClasses],
    chosen: Mapping[int, int],
    played: Mapping[int, FaceClasses | None],
) -> dict[int, FaceClasses]:
    """For a question under best play, where a tie between dice goes to the lowest.

    `chosen` has the key that each choice writes, and `played` the classes that best play made it
    by, both by place. Dice that were alike to the aim must keep their order if they now differ.
    A choice that the aim never reads takes the lowest dice of all, so it needs every face.
    """
    kept = dict(found)
    for place, key in chosen.items():
        if (own := found.get(key)) and own != played.get(place):
            # Hands that are linked share their classes.
            for linked in (other for other in found if found[other] is own and other in kept):
                if played.get(place):
                    kept[linked] = own._replace(in_runs=True)
                else:
                    del kept[linked]
    return kept


def _classes(
    readings: Readings,
    hands: frozenset[int],
    writers: Sequence[do.Instruction],
    early: Sequence[EarlyReading],
    read: Sequence[Expression],
) -> FaceClasses:
    procedure, names = readings.procedure, readings.names
    rerolls = procedure.own.setup.rerolls if procedure.own and OWN in hands else ()
    if (
        any(isinstance(one, do.Take) or getattr(one, "weights", None) for one in writers)
        or any(names.variables[key].rules for key in hands - {OWN})
        or any(reroll.most is not None for reroll in rerolls)
    ):
        raise _EveryFaceError
    only_cards = not any(isinstance(one, do.Throw) for one in writers)
    cards = [one for one in early if only_cards and _reads_one_card(procedure, one)]
    read = [*(one.node for one in early if one not in cards), *read]
    read += [part for reroll in rerolls for part in (reroll.when, reroll.eligible)]
    parts = (part for one in read for part in _parts(one) if names.reads(part).hands & hands)
    found = {one for part in parts for one in _told_by(readings, part)}
    found.update(faces for one in cards for faces in _cards_alike(procedure, one))
    return FaceClasses(
        frozenset(one for one in found if isinstance(one, Faces)),
        frozenset(one for one in found if isinstance(one, Only)),
        frozenset(one.within for one in found if isinstance(one, _Summed)),
    )


def _parts(expression: Expression) -> Sequence[Expression]:
    if isinstance(expression, FaceChoice | Whole):
        return ()
    return [expression] if isinstance(expression, View) else list(leaves(expression))


def _reads_one_card(procedure: Procedure, reading: EarlyReading) -> bool:
    key, *others = reading.hands
    return not (others or reading.given or procedure.start.get(key)) and all(
        isinstance(one, do.Draw) and one.inputs[one.writes.index(key)] == Const(1)
        for one in procedure.code
        if key in one.writes
    )


def _cards_alike(procedure: Procedure, reading: EarlyReading) -> list[Faces]:
    """For each value that it can have, the faces that give it."""
    read, values = procedure.evaluator.function(reading.node, None), procedure.first_values()
    alike: dict[object, set[Face]] = {}
    decks = (deck for deck in procedure.start.values() if isinstance(deck, tuple))
    for card in {card for deck in decks for card in deck}:
        values[min(reading.hands)] = (card,)
        alike.setdefault(read(values), set()).add(procedure.hands.lying[card].face)
    return [Faces(exactly=frozenset(faces)) for faces in alike.values()]


def _told_by(readings: Readings, part: Expression) -> Iterator[Faces | Only | _Summed]:
    """The choices of faces that it counts by, and the filters past which it sees every face."""
    assert not isinstance(part, FaceChoice | Whole)
    if isinstance(part, Dependent):
        cases = readings.names.cases(part)
        if not (_is_condition(readings, part.value) and all(isinstance(c, View) for c in cases)):
            raise _EveryFaceError
        for inner in (inner for case in (part.value, *cases) for inner in _parts(case)):
            yield from _told_by(readings, inner)
    elif isinstance(part, Total):
        for term in part.terms:
            if term.faces is None and readings.procedure.scope.symbols:
                yield from _summed(readings, term.of)
            elif term.faces is None:
                yield from _seen_whole(readings, term.of)
            else:
                yield term.faces
                yield from _told_by(readings, term.of)
    elif isinstance(part, View) and is_plain(part):
        yield from _filters(part)
    elif isinstance(part, View | Pattern | PairOff):
        yield from _seen_whole(readings, part)
    elif not isinstance(part, Column):
        raise _EveryFaceError


def _filters(item: View) -> Iterator[Faces]:
    return (view.faces for view in views_under(item) if isinstance(view, Only))


def _summed(readings: Readings, view: View) -> Iterator[Faces | Only | _Summed]:
    """A sum, even of the best few, cannot tell a red 2 from a blue 2."""
    while isinstance(view, Rank):
        view = view.of
    if is_plain(view):
        within = replace(view, of=NOTHING) if isinstance(view, Only) else Only(NOTHING, EVERY)
        yield _Summed(within)
    yield from _told_by(readings, view)


def _seen_whole(
    readings: Readings, item: View | Pattern | PairOff, met: frozenset[int] = frozenset()
) -> Iterator[Faces | Only]:
    """A name that is only ever set has no faces but those that pass the filters on the way."""
    if isinstance(item, Only) and is_plain(item):
        yield replace(item, of=NOTHING)
        yield from _filters(item)
    elif not isinstance(item, Dice):
        for view in inputs(item):
            yield from _seen_whole(readings, view, met)
    elif (key := readings.names.holder(item)[0]) not in met:
        if key == OWN or readings.procedure.start.get(key) or len(met) > _MOST_NAMES:
            raise _EveryFaceError
        for one in (one for one in readings.code if key in one.writes):
            if not (type(one) is do.Assign and isinstance(source := one.inputs[0], View)):
                raise _EveryFaceError
            yield from _seen_whole(readings, source, met | {key})


def _is_condition(readings: Readings, node: Expression) -> bool:
    """Such a value has two cases, so all that they can read has been seen."""
    if isinstance(node, Column) and node.key in readings.by_key:
        return _is_condition(readings, readings.by_key[node.key].node)
    if isinstance(node, Column):
        return node.key >= 0 and readings.names.variables[node.key].kind == "flag"
    return isinstance(node, Op) and node.name in (*COMPARISONS, "and", "or", "not")
