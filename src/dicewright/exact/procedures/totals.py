"""One counter's whole distribution, carried through a graph as one polynomial a state.

A state's chance is a polynomial in what has been gained so far: 3 + x over 8 is three eighths with
the least gain, and one eighth with one more. An edge is then one product, one shift and one sum,
however many values the counter has. Each state's denominator is found first, so nothing is divided.
"""

from collections.abc import Sequence
from itertools import chain, compress, count, repeat
from math import gcd, lcm
from typing import Any

from dicewright.exact.methods.polynomials import Packed, Rings
from dicewright.exact.procedures.chain import Row
from dicewright.support.budget import TABLE_BYTES, spend, steps_left

# Past this, most of the weights would be zeros.
_MOST_VALUES = 10_000
_FEW = 3
# If so many edges each carry about one value, polynomials save less than the denominators cost.
_MANY_EDGES = 20_000

_Size = tuple[int, int, int]
"""A state's denominator, and the least and the most that has been gained on the way to it."""


def totals(
    rows: Sequence[tuple[int, Row]], root: int, last: Sequence[int]
) -> tuple[dict[int, dict[int, int]], int] | None:
    """Each `last` state's weights by the gain, and their denominator. None if this does not suit.

    Each row comes before all that it leads to, and has no two edges alike.
    """
    unit = gcd(*set(chain.from_iterable([row.gains for _, row in rows if row.gains]))) or 1
    sizes: dict[int, _Size] = {root: (1, 0, 0)}
    if (work := _measure(rows, sizes, unit)) is None:
        return None
    ends, (edges, slots, bits) = {end: sizes[end] for end in last if end in sizes}, work
    widest = max([(most - least) // unit + 1 for _, least, most in ends.values()])
    denominator = lcm(*[scale for scale, _, _ in ends.values()])
    width = denominator.bit_length()
    in_python, in_flint = edges * 0.5 + slots * width / 4_000, edges * 2 + slots / 8 + bits / 25_000
    if widest > _MOST_VALUES or min(in_python, in_flint) > steps_left():
        return None
    ring = Rings().choose(widest, width, widest, in_python if in_python > in_flint else 0)
    spend(in_python if isinstance(ring, Packed) else in_flint, "Adding up the chances")
    mass, shifted = {root: ring.make({0: 1})}, ring.shifted
    spreads: dict[int, Any] = {}  # States that make the same transition share its list of gains.
    for state, (targets, weights, total, gains) in rows:
        if (share := mass.pop(state, None)) is None:
            continue
        scale, low = sizes[state][0] * total, sizes[state][1]
        if gains and len(gains) > _FEW and _is_spread(targets):  # Its edges are one product.
            least = min(gains)
            if id(gains) not in spreads:
                exponents = [(gain - least) // unit for gain in gains]
                spreads[id(gains)] = ring.make(dict(zip(exponents, weights, strict=True)))
            share, targets, weights, gains = share * spreads[id(gains)], targets[:1], [1], [least]
        for target, weight, gain in zip(targets, weights, gains or repeat(0)):  # noqa: B905
            theirs, least, _ = sizes[target]
            if theirs != scale:
                weight *= theirs // scale
            more = share if weight == 1 else share * weight
            if by := low + gain - least:
                more = shifted(more, by // unit)
            mass[target] = mass[target] + more if target in mass else more
    found = {}
    for end, (scale, least, _) in ends.items():
        weights, times = ring.weights(mass[end], scale), denominator // scale
        some = compress(zip(count(least, unit), weights), weights)
        found[end] = dict(some) if times == 1 else {gain: weight * times for gain, weight in some}
    return found, denominator


def _is_spread(targets: Sequence[int]) -> bool:
    return targets.count(targets[0]) == len(targets)


def _measure(
    rows: Sequence[tuple[int, Row]], sizes: dict[int, _Size], unit: int
) -> tuple[int, int, int] | None:
    """Fills in the sizes. Gives how many edges there are, and their weights and bits."""
    edges = slots = bits = work = 0
    for done, (state, (targets, _, total, gains)) in enumerate(rows):
        if state not in sizes:
            continue
        scale, low, high = sizes[state]
        scale, many = scale * total, len(targets)
        if gains and many > _FEW and _is_spread(targets):
            targets, gains = targets[:2], (min(gains), max(gains))
        for target, gain in zip(targets, gains or repeat(0)):  # noqa: B905 - `strict` is slow
            theirs, least, most = sizes.get(target) or (scale, low + gain, high + gain)
            sizes[target] = (
                theirs if theirs == scale else lcm(theirs, scale),
                least if least < low + gain else low + gain,
                most if most > high + gain else high + gain,
            )
        values, size = (high - low) // unit + 1, scale.bit_length()
        if values > _MOST_VALUES or (len(sizes) - done) * values * (size + 64) > 4 * TABLE_BYTES:
            return None
        edges, slots, bits = edges + many, slots + many * values, bits + many * values * size
        if (work := work + 7 + many + many * size // 3_000) > 1_000:
            spend(0.3 * work, "Adding up the chances")
            work = 0
            if edges > _MANY_EDGES and slots < 2 * edges:
                return None
    return edges, slots, bits
