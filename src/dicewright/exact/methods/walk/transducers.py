"""Each view and pattern as a small machine that is told, face by face, how many dice show it.

From the top down, `best(2)` remembers how many dice have gone by. Told of one 6, it passes one die
and remembers 1; then told of three 5s, it passes one more and remembers 2.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from math import inf
from operator import mul, not_, sub
from typing import Any, NamedTuple, assert_never

from dicewright.dice.die import Face
from dicewright.language.nodes import (
    Cancel,
    Commonest,
    Compared,
    Join,
    Only,
    PairOff,
    Pattern,
    PatternKind,
    Rank,
    Sets,
)

Derived = Join | Only | Rank | Sets | Cancel | Commonest | Compared | Pattern | PairOff
Run = Callable[[Any, Any, int, Any], tuple[int, Any] | None]
Mark = Callable[[Face, Face | None], Any]
"""All that a transducer needs to know of a face, given the face before."""


def _unmarked(face: Face, previous: Face | None) -> None:
    return None


class Transducer(NamedTuple):
    run: Run
    """`run(count, state, guess, mark)` gives its output and its next state.

    One that reads several views is given a count for each. A view's output is the dice that pass,
    and a pattern's is what its value gains.
    """
    starts: Sequence[Any]
    guesses: Sequence[int] = (0,)
    """One that needs to know what is still to come tries each. None means that a guess is wrong."""
    finish: Callable[[Any], int | None] = lambda state: 0
    """What its value gains after the last face, or None if a guess was wrong."""
    mark: Mark = _unmarked
    counts_dice: bool = True
    """Whether a state may be possible with only some numbers of dice gone by."""


class Stateless(NamedTuple):
    """A transducer that remembers nothing, and so can take whole columns of counts at once."""

    run: Callable[..., Iterable[int]]
    """`run(mark, *columns)` has a column for each view that it reads."""
    mark: Mark = _unmarked


IDENTITY = Stateless(lambda _, counts: counts)


def transducer_for(item: Derived, descending: bool) -> Transducer | Stateless:
    match item:
        case Join():
            return Stateless(lambda _, *columns: map(sum, zip(*columns, strict=True)))
        case Only():
            return Stateless(
                lambda passes, counts: map(mul, counts, repeat(passes)),
                lambda face, _: item.passes(face),
            )
        case Sets():
            return Stateless(lambda _, counts: map(item.kept, counts))
        case Cancel():
            return Stateless(_cancel_all if item.every else _cancel)
        case Rank():
            return _rank(item) if item.from_top == descending else _rank_from_far_end(item)
        case Commonest():
            return _commonest(item, descending)
        case Compared():
            return _compared(item) if descending else _compared_from_below(item)
        case PairOff():
            return pair_off(item.ties)
        case Pattern():
            return _pattern(item.kind, descending)
        case _:
            assert_never(item)


def _cancel(_: None, ours: Sequence[int], theirs: Sequence[int]) -> Iterable[int]:
    return [left if left > 0 else 0 for left in map(sub, ours, theirs)]


def _cancel_all(_: None, ours: Sequence[int], theirs: Sequence[int]) -> Iterable[int]:
    return map(mul, ours, map(not_, theirs))


def _taken(view: Rank, before: int, count: int) -> int:
    end = before + count if view.take is None else min(before + count, view.skip + view.take)
    return max(0, end - max(before, view.skip))


def _rank(view: Rank) -> Transducer:
    """The state is how many dice have gone by."""
    enough = view.skip + (view.take or 0)

    def run(count: int, seen: int, _: int, __: Any) -> tuple[int, int]:
        if not count or (seen == enough and view.take is not None):
            return 0, seen
        return _taken(view, seen, count), min(enough, seen + count)

    return Transducer(run, (0,))


def _rank_from_far_end(view: Rank) -> Transducer:
    """The state is a guess at how many dice are still to come."""
    enough = view.skip + (view.take or 0)

    def run(count: int, due: int, later: int, _: Any) -> tuple[int, int] | None:
        right = min(enough, later + count) == due
        return (_taken(view, later, count), later) if right else None

    return Transducer(run, range(enough + 1), range(enough + 1), lambda due: None if due else 0)


def _commonest(view: Commonest, descending: bool) -> Transducer:
    """The state is whether the choice is over, and the count to beat or to stay within."""
    cap, of = view.cap or inf, view.of

    def run(count: int, state: Any, choose: int, may_show: bool) -> tuple[int, Any] | None:
        chosen, bar = state
        if chosen:
            return None if choose or (count > bar and bar != cap) else (0, state)
        if count >= cap:  # Past the cap any set will do, so it is the first that is met.
            return (1, (True, cap)) if choose else None
        # From the top down ties go to later faces, so a bar of 0 is as good as 1 unless no die is
        # to come. To guess that now saves a state. It would multiply the states of a chain of these
        # views, but those have no cap.
        if descending and view.cap and may_show and not (count or bar):
            return 0, (True, 0) if choose else (False, 1)
        if not choose:
            return 0, (False, max(bar, count))
        return (1, (True, count - descending)) if count and count + descending > bar else None

    def finish(state: Any) -> int | None:
        return 0 if state[0] or not state[1] else None

    def mark(face: Face, _: Face | None) -> bool:
        return not isinstance(of, Only) or of.passes(face)

    return Transducer(run, ((False, 0),), (0, 1), finish, mark, counts_dice=not view.cap)


def _compared(view: Compared) -> Transducer:
    """From the top down; the state is whether the other die has gone by."""

    def run(counts: tuple[int, int], gone: bool, _: int, __: Any) -> tuple[int, bool]:
        ours, other = counts
        return ours * view.keep[0 if gone else 2 - other], gone or other > 0

    return Transducer(run, (False,), counts_dice=False)


def _compared_from_below(view: Compared) -> Transducer:
    """The state is a guess at whether the other die is still to come, as there may be none."""

    def run(counts: tuple[int, int], due: int, later: int, _: Any) -> tuple[int, int] | None:
        ours, other = counts
        return (
            (ours * view.keep[0 if later else 2 - other], later) if other + later == due else None
        )

    return Transducer(run, (0, 1), (0, 1), lambda due: None if due else 0, counts_dice=False)


def pair_off(ties: bool) -> Transducer:
    """From the top down; the state is how many more of our dice than theirs have gone by."""

    def run(counts: tuple[int, int], lead: int, _: int, __: Any) -> tuple[int, int]:
        ours, theirs = counts
        pairs = min(lead + ours, theirs) - max(lead, 0) if ties else min(lead, theirs)
        return pairs if pairs > 0 else 0, lead + ours - theirs

    return Transducer(run, (0,))


def _pattern(kind: PatternKind, descending: bool) -> Transducer:
    def largest_set(count: int, most: int, _: int, __: Any) -> tuple[int, int]:
        return max(0, count - most), max(most, count)

    def set_face(count: int, best: Any, _: int, value: int) -> tuple[int, Any]:
        better = count and count + (not descending) > best[0]
        return 0, (count, value) if better else best

    match kind:
        case "largest_set":
            return Transducer(largest_set, (0,))
        case "set_face":
            return Transducer(set_face, ((0, 0),), (0,), lambda best: best[1], lambda f, _: f.value)
        case "straight":
            return Transducer(_straight, ((0, False, 0),), mark=_gap)
        case _:
            assert_never(kind)


def _gap(face: Face, previous: Face | None) -> int:
    return 2 if previous is None else min(2, abs(face.value - previous.value))


def _straight(count: int, state: Any, _: int, gap: int) -> tuple[int, Any]:
    """The state is the run before this value, whether this value shows, and the longest run."""
    before, shows, longest = state
    if gap:
        before, shows = before + 1 if shows and gap == 1 else 0, False
    shows = shows or count > 0
    best = max(longest, before + shows)
    return best - longest, (before, shows, best)
