"""Which faces a procedure can tell apart, in the dice and cards that it holds from step to step.

If it only ever counts 8s or more and re-rolls dice, a d10 has two faces that matter, and eight of
them can fall in 9 ways and not 24,310. Drawing until an ace comes needs only aces and other cards.
Hands that share no dice and no reading are judged apart.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from dicewright.dice.die import Face
from dicewright.dice.faces import EVERY, Faces
from dicewright.exact.plan.question import components
from dicewright.exact.procedures.readings import EarlyReading, Readings
from dicewright.language.arithmetic import CONDITIONS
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
    Reading,
    Total,
    View,
    inputs,
    is_plain,
    leaves,
    views_under,
)
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.instructions import Expression, Whole
from dicewright.language.procedures.names import OWN, Names
from dicewright.language.procedures.procedure import Procedure

# How many names in turn dice are followed back through.
_MOST_NAMES = 2
_ALL = Only(NOTHING, EVERY)


class FaceClasses(NamedTuple):
    """Faces are alike if the same `counted` choices take them, unless they pass a filter."""

    counted: frozenset[Faces]
    filters: frozenset[Only]
    """What passes one of these is read for its rank, or for whether it matches another."""
    summed: frozenset[Only]
    """What passes one of these is read for its number, whatever its symbols."""
    any_suit: bool
    """Whether cards that pass a filter are still alike, if they differ only in their suits."""
    in_runs: bool = False
    """Whether only neighbours are alike, so that the faces keep their order."""


class _Summed(NamedTuple):
    within: Only


class _EveryFaceError(Exception):
    """Something can tell any face from any other."""


class LinkedHands(NamedTuple):
    """Hands that share dice or readings, with all that writes them and all that is read of them."""

    keys: frozenset[int]
    writers: list[do.Instruction]
    early: list[EarlyReading]
    later: list[Expression]

    @property
    def is_weighted(self) -> bool:
        return any(isinstance(one, do.Draw) and one.weights for one in self.writers)

    @property
    def is_gone_through(self) -> bool:
        return any(isinstance(one, do.Take) for one in self.writers)

    def parts(self, names: Names, *more: Expression) -> list[Expression]:
        """The readings and views of these hands, in `later` and in any `more`."""
        parts = (part for one in (*more, *self.later) for part in _parts(one))
        return [part for part in parts if names.reads(part).hands & self.keys]


def linked_hands(
    readings: Readings, live: frozenset[int], needed: Collection[int], at_end: Sequence[Expression]
) -> Iterator[LinkedHands]:
    """`live` are the keys that some state holds, and `needed` the places that are carried out."""
    procedure, names = readings.procedure, readings.names
    dice = {one.key for one in names.variables if one.holds_dice}
    if dice.isdisjoint(live):
        return
    code = [procedure.code[place] for place in needed]
    early = [readings.by_key[key] for key in live if key in readings.by_key]
    # What each instruction or question reads, with the hands that it reads or moves dice to.
    links = [([one], names.reads(one).hands) for one in at_end]
    for place, one in zip(needed, code, strict=True):
        moved = () if isinstance(one, do.Throw) else one.writes
        links.append((readings.inputs[place], dice.intersection((*readings.uses[place], *moved))))
    together = [one.hands | dice & one.given for one in early]
    for hands in components([*(keys for _, keys in links), *together]):
        writers = [one for one in code if not hands.isdisjoint(one.writes)]
        if hands.isdisjoint(live) and all(isinstance(one, do.Throw) for one in writers):
            continue
        later = [one for some, keys in links if keys & hands for one in some]
        yield LinkedHands(hands, writers, [one for one in early if one.hands & hands], later)


def face_classes(readings: Readings, linked: Iterable[LinkedHands]) -> dict[int, FaceClasses]:
    """By key, for the hands in which some faces are alike."""
    found: dict[int, FaceClasses] = {}
    for hands in linked:
        any_suit = _ignores_suits(readings, hands)
        try:
            found |= dict.fromkeys(hands.keys, _classes(readings, hands, any_suit))
        except _EveryFaceError:
            if any_suit:
                whole = FaceClasses(frozenset(), frozenset([_ALL]), frozenset(), any_suit)
                found |= dict.fromkeys(hands.keys, whole)
    return found


def _ignores_suits(readings: Readings, hands: LinkedHands) -> bool:
    """Cards match and rank by number, so only a choice of faces can tell their suits."""
    suits, names = set(readings.procedure.scope.suits), readings.names
    on_dice = (face.symbols for die in names.rules.dice.values() for face in die.faces)
    if not suits or not suits.isdisjoint(chain(*on_dice)) or hands.is_weighted:
        return False
    # A tie goes to the lowest card, and each deck would have another suit standing for the rest.
    if readings.procedure.plays_best and len(readings.procedure.scope.decks) > 1:
        return False
    parts = hands.parts(names, *(one.node for one in hands.early))
    for part in parts:
        if isinstance(part, Dependent):
            parts += [inner for one in (part.value, *names.cases(part)) for inner in _parts(one)]
        elif isinstance(part, View | Reading):
            for faces in faces_chosen(part):
                if not suits.isdisjoint(chain(faces.symbols, *(f.symbols for f in faces.exactly))):
                    return False
    return not any(names.variables[key].rules for key in hands.keys)


def faces_chosen(item: View | Reading) -> list[Faces]:
    counted = (term.faces for term in item.terms) if isinstance(item, Total) else ()
    return [*filter(None, counted), *_filters(item)]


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


def _classes(readings: Readings, linked: LinkedHands, any_suit: bool) -> FaceClasses:
    hands, writers, early, _ = linked
    procedure, names = readings.procedure, readings.names
    rerolls = procedure.own.setup.rerolls if procedure.own and OWN in hands else ()
    if (
        linked.is_weighted
        or linked.is_gone_through
        or any(names.variables[key].rules for key in hands - {OWN})
        or any(reroll.most is not None for reroll in rerolls)
    ):
        raise _EveryFaceError
    only_cards = not any(isinstance(one, do.Throw) for one in writers)
    cards = [one for one in early if only_cards and _reads_one_card(procedure, one)]
    read: list[Expression] = [one.node for one in early if one not in cards]
    read += [part for reroll in rerolls for part in (reroll.when, reroll.eligible)]
    found = {one for part in linked.parts(names, *read) for one in _told_by(readings, part)}
    found.update(faces for one in cards for faces in _cards_alike(procedure, one))
    return FaceClasses(
        frozenset(one for one in found if isinstance(one, Faces)),
        frozenset(one for one in found if isinstance(one, Only)),
        frozenset(one.within for one in found if isinstance(one, _Summed)),
        any_suit,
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


def _filters(item: View | Reading) -> Iterator[Faces]:
    return (view.faces for view in views_under(item) if isinstance(view, Only))


def _summed(readings: Readings, view: View) -> Iterator[Faces | Only | _Summed]:
    """A sum, even of the best few, cannot tell a red 2 from a blue 2."""
    while isinstance(view, Rank):
        view = view.of
    if is_plain(view):
        within = replace(view, of=NOTHING) if isinstance(view, Only) else _ALL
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
    return isinstance(node, Op) and node.name in CONDITIONS
