"""What each die of a throw counted for."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, assert_never

from dicewright.dice.die import Die, Face
from dicewright.language.binding.setup import Setup
from dicewright.language.nodes import (
    Cancel,
    Column,
    Const,
    Dependent,
    Fault,
    Node,
    Op,
    PairOff,
    Pattern,
    Rank,
    Reading,
    Sets,
    Sum,
    Total,
    View,
    dice_read,
    drawn_from,
    leaves,
    sources,
    views_under,
)
from dicewright.language.throwing.reading import Reader, counts_of
from dicewright.language.throwing.thrown import Throw


class DieView(NamedTuple):
    """`faces` is all that it showed; `kept` is off when the rule dropped or cancelled it."""

    group: str
    die: Die
    faces: tuple[Face, ...]
    face: Face
    counts: dict[str, int]
    matched: bool
    kept: bool
    why: tuple[str, ...]


def die_views(setup: Setup, throw: Throw) -> tuple[DieView, ...]:
    reader, tallies, rules = Reader(setup, throw), setup.program.tallies, setup.rules.tallies
    counts: list[dict[str, int]] = [{} for _ in throw.dice]
    for name, node in tallies.items():
        # A tally that is made of other tallies would only repeat what they say of each die.
        made_of = rules[name].value.names if name in rules else ()
        earned = list(_credits(reader, node, tallies.keys().isdisjoint(made_of)))
        # Notation may rank dice by a sum of capped counts, and a part of that sum means nothing.
        capped = {at for at, points in earned if points is None and setup.rules.from_notation}
        for place, points in earned:
            if points is not None and place not in capped:
                counts[place][name] = counts[place].get(name, 0) + points
    matching, choosing, sifted = _selections(tuple(tallies.values()))
    matched = set[int]()
    for dice in map(reader.dice, matching):
        alike = counts_of(dice)
        matched |= {one.place for one in dice if alike[one.face] > 1}
    chosen = {one.place for view in choosing for one in reader.dice(view)}
    views = []
    for place, (die, counted) in enumerate(zip(throw.dice, counts, strict=True)):
        own = {name: number for name, number in counted.items() if number}
        kept = bool(own) or place in chosen or die.group not in sifted
        views.append(
            DieView(die.group, die.die, die.faces, die.face, own, place in matched, kept, die.why)
        )
    return tuple(views)


@lru_cache(maxsize=64)
def _selections(tallies: tuple[Node, ...]) -> tuple[set[View], set[View], set[str]]:
    """The dice among which matches count, those that are kept, and the groups kept from."""
    readings = {one for node in tallies for one in leaves(node) if isinstance(one, Reading)}
    matching = {
        item.of
        for item in {*readings, *(view for one in readings for view in views_under(one))}
        if isinstance(item, Sets) or (isinstance(item, Pattern) and item.kind != "straight")
        if all(dice.stage == "final" for dice in sources(item))
    }
    summed = (term.of for one in readings if isinstance(one, Total) for term in one.terms)
    choosing: set[View] = {view for view in summed if isinstance(view, Rank | Cancel)}
    return matching, choosing, {group for view in choosing for group in drawn_from(view)}


def _credits(reader: Reader, node: Node, into_caps: bool) -> Iterator[tuple[int, int | None]]:
    """Dice by place, with their points in the part of a tally that is a plain sum.

    None is for the dice under a `min` or `max` whose value cannot be shared out among them.
    """
    match node:
        case Sum():
            for times, part in node.terms:
                for place, points in _credits(reader, part, into_caps):
                    yield place, points and times * points
        case Op("if", (condition, yes, no)):
            yield from _credits(reader, yes if reader.value(condition) else no, into_caps)
        case Op("min" | "max") if into_caps:
            yield from _deciding_credits(reader, node)
        case Dependent():
            yield from _credits(reader, node.then(reader.value(node.value)), into_caps)
        case Total():
            for term in node.terms:
                for one in reader.dice(term.of):
                    if points := term.score(one.face):
                        yield one.place, points
        case PairOff(of, by, ties):
            for ours, theirs in zip(reader.dice(of)[::-1], reader.dice(by)[::-1], strict=False):
                yield ours.place, int(ours.face == theirs.face if ties else ours.face > theirs.face)
        case Op() | Pattern() | Const() | Fault() | Column():
            pass
        case _:
            assert_never(node)


def _deciding_credits(reader: Reader, node: Op) -> Iterator[tuple[int, int | None]]:
    """Those of the part that decides a `min` or a `max`, if they come to its value."""
    value = reader.value(node)
    deciding = [arg for arg in node.args if reader.value(arg) == value]
    first = min(deciding, key=lambda arg: isinstance(arg, Const))
    found = list(_credits(reader, first, True))
    if sum(points or 0 for _, points in found) == value:
        yield from found
    else:
        read = (one for dice in dice_read(node) or () for one in reader.dice(dice))
        yield from ((one.place, None) for one in read)
