"""Sorted throws, followed through one re-roll.

If 1s are re-rolled on 2d3, (1, 2) becomes (2,) with a die to throw, and that gives (1, 2), (2, 2)
and (2, 3).
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import repeat
from math import prod
from operator import call

from dicewright.exact.batch import Batch
from dicewright.exact.methods.summary import Landing, Summary, Throws
from dicewright.language.binding.program import Reroll
from dicewright.support.budget import afford, reserve, spend

InTheAir = tuple[int, ...]
"""How many dice of each kind are still to land."""


def rerolled(
    batches: Iterable[Batch],
    weights: Sequence[int],
    reroll: Reroll,
    after: Summary,
    dice: Sequence[Mapping[int, int]],
    merged: Callable[[Throws], Throws],
) -> tuple[Throws, int]:
    """The throws, and how many times larger their denominator is. `dice` has each kind's weights.

    Dice land one at a time, the most first, so that throws merge as early as they can.
    """
    waiting = _in_the_air(batches, weights, reroll, after)
    totals = [sum(die.values()) for die in dice]
    most = list(map(max, repeat(0), *waiting))
    for in_air, throws in waiting.items():
        scale = prod(total ** (m - n) for total, m, n in zip(totals, most, in_air, strict=True))
        waiting[in_air] = {throw: weight * scale for throw, weight in throws.items()}
    landings = cache(lambda kind: after.landings(kind, dice[kind]))
    while any(in_air := max(waiting)):
        kind = next(kind for kind, count in enumerate(in_air) if count)
        fewer = (*in_air[:kind], in_air[kind] - 1, *in_air[kind + 1 :])
        throws, found = merged(waiting.pop(in_air)), waiting.setdefault(fewer, {})
        _land_one(throws, *landings(kind), found, sum(in_air))
    return merged(waiting[in_air]), prod(map(pow, totals, most))


def _in_the_air(
    batches: Iterable[Batch], weights: Sequence[int], reroll: Reroll, after: Summary
) -> dict[InTheAir, Throws]:
    """The throws once a re-roll has picked up its dice."""
    waiting: dict[InTheAir, Throws] = defaultdict(dict)
    each = iter(weights)
    for batch in batches:
        gone, final = batch.picked_up(reroll), batch.stages["final"]
        spend(len(final[0]) * (1.5 + len(gone)), "Following re-rolls")
        counts = [map(len, gone.get(at, repeat(()))) for at in range(len(final))]
        left = after.of(batch if reroll.keep_old else batch.less(gone))
        for throw, in_air, weight in zip(left, zip(*counts, strict=False), each, strict=False):
            alike = waiting[in_air]
            alike[throw] = alike.get(throw, 0) + weight
    return waiting


def _land_one(
    throws: Throws, landings: Sequence[Landing], weights: Sequence[int], found: Throws, to_land: int
) -> None:
    dice = sum([len(one) for one in next(iter(throws)) if isinstance(one, tuple)])
    steps = len(throws) * (1 + len(weights)) * (0.4 + len(landings) / 10 + dice / 40)
    afford(steps * (1 + to_land) / 2, costly := "the throws that re-rolls lead to")
    spend(steps, "Following re-rolls")
    for done, (throw, weight) in enumerate(throws.items()):
        if not done % 1_000:
            reserve(len(found) * (250 + 4 * dice), costly)
        for times, key in zip(
            weights, zip(*map(call, landings, throw), strict=False), strict=False
        ):
            found[key] = found.get(key, 0) + weight * times
