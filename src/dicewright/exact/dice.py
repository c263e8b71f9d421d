"""Identical dice, thrown once: every rule is reduced to a few numbered *parts* of these.

`3d6r1` is one part, with the weights {2: 1, 3: 1, 4: 1, 5: 1, 6: 1}. How many dice each part has is
kept apart from it, as its *size*, so that one plan serves many pools.
"""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import accumulate, repeat
from math import gcd, lcm, prod
from operator import mul
from typing import NamedTuple, TypeVar, assert_never

from dicewright.dice.die import Face
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import (
    Cancel,
    Commonest,
    Compared,
    Dice,
    Join,
    Only,
    Rank,
    Sets,
    Total,
    View,
)
from dicewright.support.budget import reserve, spend

T = TypeVar("T")
FaceWeights = Mapping[Face, int]
Sizes = Sequence[int]


class IdenticalDice(NamedTuple):
    """`overflow` is a face that stands for itself and every higher one."""

    weights: FaceWeights
    total: int
    overflow: Face | None = None


Parts = Sequence[IdenticalDice]


def identical(weights: FaceWeights, overflow: Face | None = None) -> IdenticalDice:
    common = gcd(*weights.values())
    if common > 1:
        weights = {face: weight // common for face, weight in weights.items()}
    return IdenticalDice(weights, sum(weights.values()), overflow)


@cache
def dice_of(part: int) -> Dice:
    return Dice("", part=part)


def has_final(read: Iterable[Dice], kind: Kind) -> bool:
    """Whether any of this kind's group are among these dice, as they finally lie."""
    return any(dice.stage == "final" and dice.group == kind.group for dice in read)


def among(weights: FaceWeights, faces: Iterable[Face]) -> dict[Face, int]:
    wanted = set(faces)
    return {face: weight for face, weight in weights.items() if face in wanted}


def lowered(weights: FaceWeights, less: int) -> FaceWeights:
    return {Face(face.value - less): w for face, w in weights.items()} if less else weights


def landing(kind: Kind) -> FaceWeights:
    """How one die lands, once its own re-rolls are done."""
    if not (kind.reroll or kind.reroll_once):
        return kind.die.face_weights
    weights = Counter(kind.die.face_weights)
    for face in kind.reroll:
        del weights[face]
    return _thrown_again(weights, kind.reroll_once, weights)


def rerolled(kind: Kind, eligible: Iterable[View]) -> FaceWeights:
    """How one die lies after some re-rolls, each of which takes every die of a plain view."""
    weights = fresh = landing(kind)
    for view in eligible:
        going = {face for face in weights if copies(view, Dice(kind.group), face)}
        weights = _thrown_again(weights, going, fresh)
    return weights


def _thrown_again(weights: FaceWeights, going: Container[Face], fresh: FaceWeights) -> FaceWeights:
    """A die that shows one of the faces `going` is thrown once more, and then lands as `fresh`."""
    again, total = sum([w for face, w in weights.items() if face in going]), sum(fresh.values())
    if not again:
        return weights
    return {
        face: weight * again + (0 if face in going else weights[face] * total)
        for face, weight in fresh.items()
    }


def orderings(die: Mapping[T, int], hands: Sequence[tuple[T, ...]], size: int) -> list[int]:
    """Each sorted throw's weight: a multinomial coefficient, times the weights of its faces."""
    factorials = list(accumulate(range(1, size + 1), mul, initial=1))
    at, orders = factorials.__getitem__, factorials[-1]
    found = [orders // prod(map(at, map(hand.count, set(hand)))) for hand in hands]
    if set(die.values()) == {1}:
        return found
    return [n * prod(map(die.__getitem__, hand)) for n, hand in zip(found, hands, strict=True)]


def compounded(kind: Kind, level: int, carried: int = 0) -> IdenticalDice:
    """A die that adds to itself, with every result from `level` up taken as one face.

    A d4 to the level 7 has the weights {1: 4, 2: 4, 3: 4, 5: 1, 6: 1, 7: 2}. The die's modifier
    is in the face that it stops on, and so counts once.
    """
    if kind.die.endless:
        faces = kind.die.endless.up_to(level)
        return identical(faces, Face(level) if Face(level) in faces else None)
    less = kind.deduction
    # A face that adds nothing and is thrown again might as well not be there.
    weights = among(landing(kind), set(kind.die.faces) - (kind.compound & {Face(less)}))
    again = [(face.value - less, w) for face, w in weights.items() if face in kind.compound]
    stops = [(face.value, w) for face, w in weights.items() if face not in kind.compound]
    sides, least = sum(weights.values()), min(stops)[0]
    rounds = max(0, level - least - carried) // min(again, default=(1, 0))[0] + 1
    size = 100 + rounds * sides.bit_length() // 8
    reserve((level - least) * size, f"explosions up to {level:,}")
    total = sides**rounds
    found: dict[int, int] = {}
    reached, waiting = {carried: total}, [carried]
    while waiting and waiting[0] + least < level:
        spend(len(weights) * size / 400, "Following explosions")
        share = reached[so_far := heappop(waiting)] // sides
        for value, weight in stops:
            if so_far + value < level:
                found[so_far + value] = found.get(so_far + value, 0) + share * weight
        for value, weight in again:
            if so_far + value not in reached:
                heappush(waiting, so_far + value)
            reached[so_far + value] = reached.get(so_far + value, 0) + share * weight
    found[level] = total - sum(found.values())
    faces = {Face(value): weight for value, weight in found.items() if weight}
    return identical(faces, Face(level) if found[level] else None)


def compounded_from(first: FaceWeights, kind: Kind, level: int) -> IdenticalDice:
    """The same, for a die whose first throw has other chances than its later ones."""
    ends = {
        face: compounded(kind, level, face.value - kind.deduction)
        if face in kind.compound
        else identical({face: 1})
        for face in first
    }
    total, weights = lcm(*[one.total for one in ends.values()]), Counter[Face]()
    for start, (own, whole, _) in ends.items():
        weights.update({face: first[start] * w * (total // whole) for face, w in own.items()})
    overflows = (one.overflow for one in ends.values() if one.overflow)
    return identical(weights, next(overflows, None))


def shown(view: View, parts: Parts) -> set[Face]:
    """The faces that can turn up in a view."""
    match view:
        case Dice():
            return set(parts[view.part].weights)
        case Join():
            return set().union(*[shown(one, parts) for one in view.of])
        case Only():
            return set(filter(view.passes, shown(view.of, parts)))
        case Rank() | Sets() | Cancel() | Commonest() | Compared():
            return shown(view.of, parts)
        case _:
            assert_never(view)


def copies(view: View, dice: Dice, face: Face | None = None) -> int:
    """How often one of these dice can be in a view; in a plain view, how often it is."""
    match view:
        case Dice():
            return int(view.part == dice.part and (view is dice or view == dice))
        case Join():
            return sum([copies(one, dice, face) for one in view.of])
        case Only():
            return copies(view.of, dice, face) if face is None or view.passes(face) else 0
        case Rank() | Sets() | Cancel() | Commonest() | Compared():
            return copies(view.of, dice, face)
        case _:
            assert_never(view)


def most_dice(view: View, parts: Parts) -> int | None:
    """The most that a view can hold however many dice are thrown, if there is a most."""
    match view:
        case Dice():
            return None
        case Join():
            each = [most_dice(one, parts) for one in view.of]
            return None if None in each else sum(one or 0 for one in each)
        case Only() | Cancel() | Compared():
            own = None
        case Rank():
            own = view.take
        case Sets():
            each_face = {"one": 1, "unmatched": max(0, view.size - 1)}.get(view.keep)
            own = each_face and each_face * len(shown(view, parts))
        case Commonest():
            own = 1
        case _:
            assert_never(view)
    return min((n for n in (own, most_dice(view.of, parts)) if n is not None), default=None)


def scores(total: Total, parts: Parts) -> dict[View, dict[Face, int]]:
    """What each face adds to a total, by the part or the view of several dice that it is in."""
    found: dict[View, dict[Face, int]] = {}
    for term in total.terms:
        waiting: list[tuple[View, tuple[Only, ...]]] = [(term.of, ())]
        while waiting:
            view, filters = waiting.pop()
            if isinstance(view, Join):
                waiting += zip(view.of, repeat(filters))
            elif isinstance(view, Only):
                waiting.append((view.of, (*filters, view)))
            else:
                if not (points := found.get(view)):
                    points = found[view] = dict.fromkeys(shown(view, parts), 0)
                spend(5 + len(points) * (0.3 + len(filters)), "Reading the rule")
                faces = list(points)
                for one in filters:
                    faces = list(filter(one.passes, faces))
                for face, score in zip(faces, term.scores(faces), strict=True):
                    points[face] += score
    return {view: points for view, points in found.items() if any(points.values())}
