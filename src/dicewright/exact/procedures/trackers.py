"""A reading of some cards, as a small machine that is shown them one number at a time.

From the highest down, `largest_set` is shown two 9s and remembers 2, then one 7 and still 2.
"""

from collections.abc import Callable, Mapping
from math import inf
from operator import add, itemgetter
from typing import Any, NamedTuple, assert_never

from dicewright.dice.die import Face
from dicewright.exact.methods.walk.transducers import pair_off
from dicewright.language.nodes import (
    Cancel,
    Commonest,
    Compared,
    Dice,
    Join,
    Node,
    Only,
    PairOff,
    Pattern,
    PatternKind,
    Rank,
    Sets,
    Term,
    Total,
    View,
    inputs,
    is_whole,
    views_under,
)
from dicewright.language.throwing.reading import DiceReader


class Tracker(NamedTuple):
    start: Any
    sees: Callable[[DiceReader, Face], Any]
    """Given a reader of just one number's cards, it says all that `step` needs."""
    step: Callable[[Any, Any], Any]
    result: Callable[[Any], int] = int
    forget: Callable[[Any, int], Any] | None = None
    """The state, less what cannot matter when the hands have so few cards still to be shown."""


class WholeHandError(Exception):
    """This reading needs the whole hand at once."""


def trackers_of(reading: Node, floor: Any, sizes: Mapping[str, int], deck: str) -> list[Tracker]:
    """Their results add up to the reading, or to no more than the `floor` if it is no more.

    `sizes` has the number of cards that each hand ends with, and that the `deck` does.
    """
    if isinstance(reading, PairOff):
        return [_paired(reading)]
    if not isinstance(reading, Total | Pattern):
        raise WholeHandError
    dice = [view.group for view in views_under(reading) if isinstance(view, Dice)]
    only_dealt = deck not in dice
    if isinstance(reading, Pattern):
        if not _is_local(reading.of):
            raise WholeHandError
        return [_pattern(reading.kind, reading.of, floor if only_dealt else None)]
    ranked = [_ranked(term, sizes) for term in reading.terms if not _is_local(term.of)]
    rest = Total(tuple([term for term in reading.terms if _is_local(term.of)]))
    total = Tracker(0, lambda reader, _: reader.value(rest), add)
    if only_dealt and floor > -inf and not ranked and _counts_cards(rest):
        return [
            total._replace(
                result=lambda count: max(count, floor),
                forget=lambda count, left: count if count + left * len(dice) > floor else -inf,
            )
        ]
    return [total, *ranked]


def _counts_cards(total: Total) -> bool:
    """Whether no card adds more than 1, each time that its hand is named."""
    return all(times == 1 and faces and not faces.symbols for times, _, faces in total.terms)


def _is_local(view: View) -> bool:
    """Whether the cards of one number are in or out whatever the others are."""
    match view:
        case Rank() | Commonest() | Compared():
            return False
        case Dice() | Join() | Only() | Sets() | Cancel():
            return all(map(_is_local, inputs(view)))
        case _:
            assert_never(view)


def _pattern(kind: PatternKind, view: View, floor: Any) -> Tracker:
    """The `floor` is None if the view has cards that are not dealt."""

    def cards(reader: DiceReader, face: Face) -> tuple[int, int]:
        return len(reader.dice(view)), face.value

    def larger(best: tuple[int, int], seen: tuple[int, int]) -> tuple[int, int]:
        return seen if seen[0] > best[0] else best

    match kind:
        case "largest_set":
            return Tracker(0, lambda reader, _: len(reader.dice(view)), max)
        case "set_face":
            return Tracker((0, 0), cards, larger, itemgetter(1))
        case "straight":
            return _straight(view, floor)
        case _:
            assert_never(kind)


def _straight(view: View, floor: Any) -> Tracker:
    def sees(reader: DiceReader, face: Face) -> tuple[int, int]:
        return min(len(reader.dice(view)), 1), face.value

    def run_on(state: tuple[int, int, int], seen: tuple[int, int]) -> tuple[int, int, int]:
        (last, run, longest), (cards, value) = state, seen
        if not cards or (run and value == last):
            return state if run and last in (value, value + 1) else (0, 0, longest)
        run = run + 1 if last == value + 1 else 1
        return value, run, max(run, longest)

    def forget(state: tuple[int, int, int], left: int) -> tuple[int, int, int]:
        last, run, longest = state
        longest = longest if longest > floor else 0
        return (last, run, longest) if run + left > max(longest, floor) else (0, 0, longest)

    return Tracker((0, 0, 0), sees, run_on, itemgetter(2), None if floor is None else forget)


def _paired(reading: PairOff) -> Tracker:
    if not all(map(_is_local, sides := inputs(reading))):
        raise WholeHandError
    run = pair_off(reading.ties).run

    def sees(reader: DiceReader, _: Face) -> tuple[int, ...]:
        return counts if any(counts := tuple([len(reader.dice(view)) for view in sides])) else ()

    def step(state: tuple[int, int], counts: tuple[int, ...]) -> tuple[int, int]:
        found = run(counts, state[1], 0, None) if counts else None
        return (state[0] + found[0], found[1]) if found else state

    return Tracker((0, 0), sees, step, itemgetter(0))


def _ranked(term: Term, sizes: Mapping[str, int]) -> Tracker:
    """For the best or the worst few cards, or for some faces among those."""
    rank, tests = term.of, list[Callable[[Face], bool]]()
    while isinstance(rank, Only):
        tests.append(rank.passes)
        rank = rank.of
    if not isinstance(rank, Rank) or not _is_local(view := rank.of):
        raise WholeHandError
    start, end = rank.skip, None if rank.take is None else rank.skip + rank.take
    if not rank.from_top:
        parts = view.of if isinstance(view, Join) else (view,)
        if not is_whole(view):
            raise WholeHandError
        size = sum([sizes[part.group] for part in parts if isinstance(part, Dice)])
        start, end = 0 if end is None else max(0, size - end), max(0, size - start)

    def sees(reader: DiceReader, _: Face) -> tuple[int, ...]:
        faces = (card.face for card in reversed(reader.dice(view)))
        return tuple([term.score(face) * all(test(face) for test in tests) for face in faces])

    def step(state: tuple[int, int], scores: tuple[int, ...]) -> tuple[int, int]:
        passed, points = state
        taken = scores[max(0, start - passed) : None if end is None else end - passed]
        return min(passed + len(scores), start if end is None else end), points + sum(taken)

    return Tracker((0, 0), sees, step, itemgetter(1))
