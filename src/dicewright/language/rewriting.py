"""Views and readings made again, over other dice or with other choices of faces."""

from collections.abc import Callable
from dataclasses import replace
from typing import assert_never

from dicewright.dice.faces import EVERY
from dicewright.language.nodes import (
    Cancel,
    Commonest,
    Compared,
    Dice,
    Join,
    Only,
    PairOff,
    Pattern,
    Rank,
    Reading,
    Sets,
    Term,
    Total,
    View,
    joined,
)


def remap(view: View, change: Callable[[Dice], View]) -> View:
    """The same view of other dice."""
    match view:
        case Dice():
            return change(view)
        case Join():
            return joined(*[remap(part, change) for part in view.of])
        case Cancel():
            of, by = remap(view.of, change), remap(view.by, change)
            left = None if view.every else _other_parts(of, by)
            return Cancel(of, by, view.every, view.inside) if left is None else left
        case Compared():
            return Compared(remap(view.of, change), remap(view.by, change), view.keep)
        case Rank():
            return Rank(remap(view.of, change), view.skip, view.take, view.from_top)
        case Only() | Sets() | Commonest():
            return replace(view, of=remap(view.of, change))
        case _:
            assert_never(view)


def _other_parts(of: View, by: View) -> View | None:
    """If `by` is just some of the engine's parts that make up `of`, the rest of them."""
    left = list(of.of if isinstance(of, Join) else [of])
    for part in by.of if isinstance(by, Join) else [by]:
        if not (isinstance(part, Dice) and part.part >= 0 and part in left):
            return None
        left.remove(part)
    return joined(*left)


def remap_reading(reading: Reading, change: Callable[[Dice], View]) -> Reading:
    match reading:
        case Total():
            terms = []
            for times, view, faces in reading.terms:
                terms.append(Term(times, remap(view, change), faces))
            return Total(tuple(terms))
        case PairOff():
            return PairOff(remap(reading.of, change), remap(reading.by, change), reading.ties)
        case Pattern():
            return Pattern(remap(reading.of, change), reading.kind)
        case _:
            assert_never(reading)


def with_choices(reading: Reading, change: Callable[[Only], View]) -> Reading:
    """The same reading, with each choice of faces changed. A count of some faces is one too."""

    def view(item: View) -> View:
        match item:
            case Dice():
                return item
            case Join():
                return Join(tuple(map(view, item.of)))
            case Only():
                return change(replace(item, of=view(item.of)))
            case Cancel() | Compared():
                return replace(item, of=view(item.of), by=view(item.by))
            case Rank() | Sets() | Commonest():
                return replace(item, of=view(item.of))
            case _:
                assert_never(item)

    def term(one: Term) -> Term:
        if one.faces is None:
            return one._replace(of=view(one.of))
        if isinstance(chosen := change(Only(view(one.of), one.faces)), Only):
            return Term(one.times, chosen.of, chosen.faces)
        return Term(one.times, chosen, EVERY)

    match reading:
        case Total():
            return Total(tuple(map(term, reading.terms)))
        case Pattern():
            return replace(reading, of=view(reading.of))
        case PairOff():
            return replace(reading, of=view(reading.of), by=view(reading.by))
        case _:
            assert_never(reading)
