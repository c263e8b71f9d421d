"""A walk whose length does not grow with the pool, for rules that count a face only so far.

`distinct` tells no 6s from some 6s, and no more. "Some" is "any number" less "none", and dice that
may show any number of some faces are a power. So on n d2, both faces show in 2^n - 1^n - 1^n + 0^n
throws. This is inclusion and exclusion: the walk places a few dice exactly, and leaves the other
faces *free*. Where each further die on a free face scores, the power is of a polynomial.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby, product, repeat
from math import comb, inf, prod
from operator import add, gt
from typing import NamedTuple, TypeVar, assert_never

from dicewright.dice.die import Face
from dicewright.exact.dense import columns_of
from dicewright.exact.dice import Parts, Sizes, dice_of, most_dice
from dicewright.exact.methods import powers
from dicewright.exact.methods.caps import caps
from dicewright.exact.methods.polynomials import Rings
from dicewright.exact.methods.powers import Score, ScoredDie
from dicewright.exact.methods.problem import Problem
from dicewright.exact.methods.walk.automaton import FaceAutomaton, Letter, Memory
from dicewright.exact.weights import Columns, reserve_rows
from dicewright.language import nodes
from dicewright.support.budget import paced, spend

T = TypeVar("T")
Counts = tuple[int, ...]
"""A number of dice for each part."""
Free = tuple[tuple[tuple[Score, int], ...], ...]
"""Each part's free faces, as the weight of each score."""
Signed = Counter[Score]

_SPARE = 3
_DOING = "Walking the faces"


def _linear_from(item: nodes.View | nodes.Reading, parts: Parts) -> float:
    """From how many dice of one face each further one has the same effect, if ever."""
    own: float
    match item:
        case nodes.Dice() | nodes.Join() | nodes.Only() | nodes.Total():
            own = 0
        case nodes.Rank():
            own = item.skip + (item.take or 0)
        case nodes.Sets():
            own = inf if item.keep == "each" else item.size
        case nodes.Cancel():
            own = min(_most_alike(item.by, parts), _most_alike(item.of, parts))
        case nodes.Compared():
            own = 1
        case nodes.Commonest():
            own = item.cap or inf
        case nodes.Pattern():
            own = 1 if item.kind == "straight" else inf
        case nodes.PairOff():
            own = inf
        case _:
            assert_never(item)
    return own + max([_linear_from(view, parts) for view in nodes.inputs(item)], default=0)


def _most_alike(view: nodes.View, parts: Parts) -> float:
    """The most dice of one face that a view can hold."""
    if isinstance(view, nodes.Sets) and view.keep in ("one", "unmatched"):
        return view.size
    return most_dice(view, parts) or inf


class _Layer(NamedTuple):
    face: Face
    letter: Letter
    weights: list[int]
    """Each part's weight of the face, and of any after it that the rule cannot tell from it."""


class _Transition(NamedTuple):
    after: Memory
    slopes: tuple[Score | None, ...]
    """What a die of each part scores on the face, if it is left free for that part."""
    placed: Counts
    score: Score


class Sieve:
    def __init__(self, problem: Problem, automaton: FaceAutomaton, enough: int) -> None:
        """From `enough` dice of a face, all the readings are linear."""
        self._problem, self._automaton, self._enough = problem, automaton, enough
        self._nothing, self._rings = (0,) * len(problem.points), Rings()
        self._walked = cache(self._walk)

    @classmethod
    def fitting(cls, problem: Problem, automaton: FaceAutomaton) -> "Sieve | None":
        enough = max([_linear_from(reading, problem.parts) for reading in problem.readings])
        # The dice that are placed exactly must be a small part of the pool.
        few = _SPARE * enough <= max(map(sum, problem.limits))
        return cls(problem, automaton, int(enough)) if few else None

    def _layers(self) -> Iterator[_Layer]:
        automaton, points = self._automaton, self._problem.points
        parts = [self._problem.parts[index].weights for index in automaton.parts]
        faces = sorted(set().union(*parts), reverse=automaton.descending)
        letters = dict(zip(faces, automaton.letters(faces), strict=True))

        def alike(face: Face) -> object:
            scores = [own.get(face) for one in points for own in one.values()]
            return (letters[face], scores) if automaton.merges_faces else face

        for _, group in groupby(faces, alike):
            run = list(group)
            weights = [sum(map(part.get, run, repeat(0))) for part in parts]
            turns = [[w * (at == n) for at, w in enumerate(weights)] for n in range(len(parts))]
            for turn in filter(any, turns if automaton.merges_faces else [weights]):
                yield _Layer(run[0], letters[run[0]], turn)

    def _exits(self, layer: _Layer, memory: Memory, dice: Counts) -> list[tuple[Memory, Score]]:
        """Where so many dice on this face lead, and what they score."""
        automaton, found = self._automaton, []
        spend(20 + automaton.steps_an_exit, _DOING)
        _, memories, columns = automaton.step(layer.letter, [memory], list(zip(dice)))
        for after, *signals in zip(memories, *columns, strict=True):
            counts = {item: signals[signal] for item, signal in automaton.signal.items()}
            counts |= zip(map(dice_of, automaton.parts), dice, strict=True)
            # A pattern has no scores by face: its signal is what its value gains.
            scores = (
                sum([counts[item] * own.get(layer.face, not own) for item, own in one.items()])
                for one in self._problem.points
            )
            found.append((after, tuple(scores)))
        return found

    def _transitions(self, layer: _Layer, memory: Memory, most: Counts) -> Counter[_Transition]:
        """Each is included, or excluded if it is counted as negative."""
        enough, transitions = self._enough, Counter[_Transition]()
        tops = [top if weight else 0 for top, weight in zip(most, layer.weights, strict=True)]
        for dice in product(*[range(top + 1) for top in tops]):
            many = [at for at, count in enumerate(dice) if count == enough]
            more = {at: self._exits(layer, memory, _with(dice, at, enough + 1)) for at in many}
            for index, (after, score) in enumerate(self._exits(layer, memory, dice)):
                ways = {_Transition(after, (None,) * len(dice), dice, score): 1}
                for at in many:  # Enough or more is any number, less each number that is too few.
                    slope = _plus(more[at][index][1], score, -1)
                    spend(len(ways) * (enough + 1) * 4, _DOING)
                    ways = {
                        _Transition(
                            after,
                            _with(slopes, at, slope if count is None else None),
                            _with(placed, at, count or 0),
                            _plus(so_far, slope, (count or 0) - enough),
                        ): sign if count is None else -sign
                        for (_, slopes, placed, so_far), sign in ways.items()
                        for count in (None, *range(enough))
                    }
                transitions.update(ways)
        return transitions

    def _walk(self, most: Counts) -> dict[Free, dict[Counts, Signed]]:
        """By the free faces and the dice placed, the ways to place them for each score."""
        limits = [inf if top == self._enough else top for top in most]
        start = ((),) * len(most), (0,) * len(most)
        states: dict[tuple[Memory, Free, Counts], Signed] = {
            (memory, *start): Counter([self._nothing]) for memory in self._automaton.starts
        }
        for layer in paced(list(self._layers()), "faces"):
            transitions = {
                one: self._transitions(layer, one, most) for one in {state[0] for state in states}
            }
            before, states = states, defaultdict(Counter)
            for (memory, free, placed), scores in before.items():
                spend(len(transitions[memory]) * (4 + len(scores)), _DOING)
                for (after, slopes, more, score), sign in transitions[memory].items():
                    total = tuple(map(add, placed, more))
                    if sign and not any(map(gt, total, limits)):
                        ways = prod(map(comb, total, more)) * prod(map(pow, layer.weights, more))
                        freed = tuple(map(_freed, free, slopes, layer.weights))
                        _add(states[after, freed, total], scores, score, sign * ways)
        found: dict[Free, dict[Counts, Signed]] = defaultdict(lambda: defaultdict(Counter))
        for (memory, free, placed), scores in states.items():
            if self._automaton.finish(memory) is not None:
                _add(found[free][placed], scores, self._nothing, 1)
        return found

    def _products(self, sizes: Counts) -> Iterator[tuple[int, powers.Factors]]:
        """Products of powers, each with its sign, which add up to all the throws."""
        most = tuple([min(size, self._enough) for size in sizes])
        for free, by_placed in self._walked(most).items():
            # A part with no free face must have had all its dice placed.
            ends = [(0 if faces else size, size) for faces, size in zip(free, sizes, strict=True)]
            polys = {
                placed: _add(Counter(), scores, self._nothing, prod(map(comb, sizes, placed)))
                for placed, scores in by_placed.items()
                if all(low <= n <= high for n, (low, high) in zip(placed, ends, strict=True))
            }
            if not polys:
                continue
            # Horner's rule brings the terms to the most dice placed, and one power does the rest.
            tops = tuple(map(max, zip(*polys, strict=True)))
            while (placed := min(polys)) != tops:
                at = next(at for at, top in enumerate(tops) if placed[at] < top)
                poly, onto = polys.pop(placed), _with(placed, at, placed[at] + 1)
                spend(5 + len(poly) * len(free[at]), _DOING)
                for score, weight in free[at]:
                    _add(polys.setdefault(onto, Counter()), poly, score, weight)
            left = zip(free, _plus(sizes, tops, -1), strict=True)
            factors = [(ScoredDie(dict(faces)), count) for faces, count in left if count]
            for sign, terms in (1, +polys[tops]), (-1, -polys[tops]):
                if terms:
                    yield sign, [(ScoredDie(terms), 1), *factors]

    def count(self, sizes: Sizes) -> Columns:
        own = tuple([sizes[part] for part in self._automaton.parts])
        total = prod([self._problem.parts[at].total ** sizes[at] for at in self._automaton.parts])
        products, width = list(self._products(own)), len(self._nothing)
        ends = [
            [sum([n * side[at] for side, n in sides]) for at in range(width)]
            for _, factors in products
            for sides in zip(*[((d.lows, n), (d.highs, n)) for d, n in factors], strict=True)
        ]
        lows, highs = (list(map(end, zip(*ends, strict=True))) for end in (min, max))
        # Terms cancel only if all the products stop at the same caps.
        tops = caps(self._problem.asked, lows, highs) if self._problem.asked else highs
        capped = [nodes.Op("min", (nodes.Column(at), nodes.Const(n))) for at, n in enumerate(tops)]
        rows: Signed = Counter()
        for sign, factors in paced(products, "sets of faces that the dice may show"):
            (table,) = powers.product(factors, (), width, capped, self._rings).values()
            values, weights, _ = columns_of(table)
            spend(len(weights) * (0.5 + width / 5), "Adding up the cases")
            columns = [map(min, one, repeat(top)) for one, top in zip(values, tops, strict=True)]
            for row, weight in zip(zip(*columns, strict=True), weights, strict=True):
                rows[row] += sign * weight
        rows = Counter({row: weight for row, weight in rows.items() if weight})
        reserve_rows(len(rows), width, total)
        return Columns(list(map(list, zip(*rows, strict=True))), list(rows.values()), total)


def _with(items: tuple[T, ...], at: int, item: T) -> tuple[T, ...]:
    return (*items[:at], item, *items[at + 1 :])


def _plus(score: Score, other: Score, times: int) -> Score:
    return tuple([one + times * more for one, more in zip(score, other, strict=True)])


def _add(onto: Signed, terms: Signed, by: Score, times: int) -> Signed:
    for score, weight in terms.items():
        onto[tuple(map(add, score, by))] += weight * times
    return onto


def _freed(
    faces: tuple[tuple[Score, int], ...], score: Score | None, weight: int
) -> tuple[tuple[Score, int], ...]:
    if score is None:
        return faces
    weights = dict(faces)
    return tuple(sorted((weights | {score: weights.get(score, 0) + weight}).items()))
