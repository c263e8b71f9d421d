"""Reading many throws at once, a view at a time. Enumeration and the sampler both do.

A *hand* is the sorted faces of some dice in one throw, and a view is a list of hands, one a throw.
If `pool` is [(1, 2, 6), (3, 3, 5)], then `best(2)` is [(2, 6), (3, 5)] and its sum is [8, 8].
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial, reduce
from itertools import chain, filterfalse, repeat
from operator import add, eq, gt, itemgetter, mul
from typing import Any, TypeVar, assert_never

from dicewright.dice.die import Face
from dicewright.exact.weights import computed_column, one_by_one
from dicewright.language import nodes
from dicewright.language.arithmetic import operations, substitute
from dicewright.language.binding.program import Reroll
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Column, Fault, Leaf, Node, PatternKind, Stage, View
from dicewright.language.throwing.reading import longest_run
from dicewright.language.throwing.throw import picked
from dicewright.support.budget import spend

T = TypeVar("T")

Hand = tuple[int, ...]
Hands = list[Hand]
Throw = tuple[Any, ...]
"""One throw, as a hand or a value for each thing that is remembered of it."""

# A batch holds about this many dice, so that its views fit in memory.
MOST_DICE = 200_000
_CASE_STEPS = 150


class FaceCodes:
    """Faces as whole numbers in the same order, which are far quicker to sort and to hash."""

    def __init__(self, kinds: Iterable[Kind]) -> None:
        self._symbols = sorted({(), *(face.symbols for kind in kinds for face in kind.die.faces)})
        self._places = {symbols: place for place, symbols in enumerate(self._symbols)}

    def code(self, face: Face) -> int:
        return face.value * len(self._symbols) + self._places[face.symbols]

    def face(self, code: int) -> Face:
        value, place = divmod(code, len(self._symbols))
        return Face(value, self._symbols[place])

    def value(self, code: int) -> int:
        return code // len(self._symbols)


def reading_steps(asked: Iterable[Node], dice: int) -> float:
    """About how many steps it takes to read these values from one throw of so many dice."""
    items: set[View | nodes.Reading] = set()
    steps, waiting = 0.0, list(asked)
    while waiting:
        steps += operations(node := waiting.pop()) / 15
        for leaf in set(nodes.leaves(node)):
            if isinstance(leaf, nodes.Dependent):
                waiting += [leaf.value, leaf.then(1)]
            elif not isinstance(leaf, Column):
                items.update([leaf], nodes.views_under(leaf))
    return steps + sum(_steps(item, dice) for item in items)


def _steps(item: View | nodes.Reading, dice: int) -> float:
    match item:
        case nodes.Dice():
            return 0
        case nodes.Rank():
            return 0.1 + dice / 100
        case nodes.Total():
            return len(item.terms) * (0.3 + dice / 20)
        case nodes.Join() | nodes.Only() | nodes.Compared() | nodes.PairOff():
            return 0.4 + dice / 20
        case nodes.Sets() | nodes.Cancel() | nodes.Commonest() | nodes.Pattern():
            return 1 + dice / 10
        case _:
            assert_never(item)


class Batch:
    """`stages` has, for each stage of the roll that is read, the hands of each kind of dice.

    Views and readings that are `known` already need no dice there.
    """

    def __init__(
        self,
        codes: FaceCodes,
        kinds: Sequence[Kind],
        stages: Mapping[Stage, Sequence[Hands]],
        size: int,
        known: Mapping[Any, list[Any]] = {},
    ) -> None:
        self._codes, self._kinds, self.stages, self._size = codes, kinds, stages, size
        self._known, self._columns = known, dict(known)
        views = [hands for item, hands in known.items() if isinstance(item, View)]
        held = [sum(map(len, chain(*stages["final"]))), *(sum(map(len, one)) for one in views)]
        self._dice = max(held) // size

    def values(self, node: Node) -> list[Any]:
        """Its value in each throw: a number, or a Fault."""
        places: dict[Leaf, int] = {}
        node = substitute(node, lambda leaf: Column(places.setdefault(leaf, len(places))))
        for leaf in filterfalse(self._columns.__contains__, places):
            self._columns[leaf] = self._read(leaf)
        columns = [self._columns[leaf] for leaf in places]
        dependent = (self._columns[leaf] for leaf in places if isinstance(leaf, nodes.Dependent))
        if any(Fault in map(type, column) for column in dependent):
            return one_by_one(node, columns, self._size)
        return computed_column(node, columns, self._size)[0]

    def numbers(self, node: Node) -> list[int]:
        """As `values`, but a Fault in any throw is an error."""
        values = self.values(node)
        for value in set(values):
            if isinstance(value, Fault):
                raise value.error()
        return values

    def _read(self, leaf: Leaf) -> list[Any]:
        match leaf:
            case nodes.Dependent():
                return self._case_by_case(leaf)
            case nodes.Column():
                raise TypeError("A batch is read by views, and has no columns.")
            case nodes.Total(terms):
                total, steps = [0] * self._size, _steps(leaf, self._dice) / max(1, len(terms))
                for term in terms:
                    scores = self._each(steps, self._scorer(term), self.hands(term.of))
                    total = list(map(add, total, scores))
                return total
            case nodes.Pattern(of, kind):
                read = partial(_pattern, kind, self._codes)
                return self._each(_steps(leaf, self._dice), read, self.hands(of))
            case nodes.PairOff(of, by, ties):
                pair = partial(_pairs, eq if ties else gt)
                return self._each(_steps(leaf, self._dice), pair, self.hands(of), self.hands(by))
            case _:
                assert_never(leaf)

    def _each(self, steps: float, function: Callable[..., T], *columns: Hands) -> list[T]:
        """Hands often repeat, and each is read only once, in so many steps."""
        found = list(map(once := cache(function), *columns))
        looking_up = self._size * len(columns) * (0.1 + self._dice / 200)
        spend(looking_up + steps * once.cache_info().misses, "Reading the throws")
        return found

    def _scorer(self, term: nodes.Term) -> Callable[[Hand], int]:
        score = cache(lambda code: term.score(self._codes.face(code)))
        return lambda hand: sum(map(score, hand))

    def _case_by_case(self, leaf: nodes.Dependent) -> list[Any]:
        found, rows = list(self.values(leaf.value)), dict[int, list[int]]()
        for row, value in enumerate(found):
            if not isinstance(value, Fault):
                rows.setdefault(value, []).append(row)
        for value, own in rows.items():
            spend(_CASE_STEPS, "Reading the throws")
            stages = {
                stage: [list(map(hands.__getitem__, own)) for hands in kinds]
                for stage, kinds in self.stages.items()
            }
            answers = Batch(self._codes, self._kinds, stages, len(own)).values(leaf.then(value))
            for row, answer in zip(own, answers, strict=True):
                found[row] = answer
        return found

    def hands(self, view: View) -> Hands:
        if (found := self._columns.get(view)) is None:
            found = self._columns[view] = self._select(view, _steps(view, self._dice))
        return found

    def _select(self, view: View, steps: float) -> Hands:
        match view:
            case nodes.Dice():
                kinds = zip(self._kinds, self.stages[view.stage], strict=True)
                own = [hands for kind, hands in kinds if view.has(kind.group, kind.die)]
                return self._joined(own)
            case nodes.Join(of):
                spend(self._size * steps, "Reading the throws")
                return self._joined([self.hands(part) for part in of])
            case nodes.Only(of):
                passes = cache(lambda code: view.passes(self._codes.face(code)))
                return self._each(steps, lambda hand: tuple(filter(passes, hand)), self.hands(of))
            case nodes.Rank(of, skip, take, from_top):
                spend(self._size * steps, "Reading the throws")
                end = None if take is None else skip + take
                if from_top and end != 0:
                    return list(map(itemgetter(slice(end and -end, -skip or None)), self.hands(of)))
                return list(map(itemgetter(slice(skip, end)), self.hands(of)))
            case nodes.Sets(of):
                return self._each(steps, partial(_sets, cache(view.kept)), self.hands(of))
            case nodes.Cancel(of, by, every):
                cancel = _without_any if every else without
                return self._each(steps, cancel, self.hands(of), self.hands(by))
            case nodes.Compared(of, by):
                return self._each(steps, partial(_compared, view), self.hands(of), self.hands(by))
            case nodes.Commonest(of):
                return self._each(steps, _commonest, self.hands(of))
            case _:
                assert_never(view)

    def _joined(self, parts: Sequence[Hands]) -> Hands:
        return reduce(together, parts) if parts else [()] * self._size

    def picked_up(self, reroll: Reroll) -> dict[int, Hands]:
        """The dice that a re-roll takes in each throw, by the place of their kind."""
        happens, taken = self.numbers(reroll.when), self.hands(picked(reroll, reroll.eligible))
        return self._shared_out(self._by_kind(reroll.eligible), list(map(mul, taken, happens)))

    def less(self, gone: Mapping[int, Hands]) -> "Batch":
        """The same throws, with these dice of each kind taken off the table."""
        final = [
            self._without(hands, gone[at]) if at in gone else hands
            for at, hands in enumerate(self.stages["final"])
        ]
        stages = {**self.stages, "final": final}
        return Batch(self._codes, self._kinds, stages, self._size, self._known)

    def _by_kind(self, view: View) -> dict[int, Hands]:
        match view:
            case nodes.Dice(group):
                own = (at for at, kind in enumerate(self._kinds) if kind.group == group)
                return {at: self.stages["final"][at] for at in own}
            case nodes.Join(of):
                return {at: hands for part in of for at, hands in self._by_kind(part).items()}
            case (
                nodes.Only()
                | nodes.Rank()
                | nodes.Sets()
                | nodes.Cancel()
                | nodes.Commonest()
                | nodes.Compared()
            ):
                return self._shared_out(self._by_kind(view.of), self.hands(view))
            case _:
                assert_never(view)

    def _shared_out(self, kinds: Mapping[int, Hands], taken: Hands) -> dict[int, Hands]:
        """Some of these kinds' dice, kind by kind. Of equal faces, earlier kinds go first."""
        found, order = {}, sorted(kinds)
        for at in order[:-1]:
            rest = self._without(taken, kinds[at])
            found[at], taken = self._without(taken, rest), rest
        return found | dict.fromkeys(order[-1:], taken)

    def _without(self, hands: Hands, others: Hands) -> Hands:
        return self._each(1 + self._dice / 10, without, hands, others)


def together(left: Hands, right: Hands) -> Hands:
    return list(map(tuple, map(sorted, map(add, left, right))))


def without(hand: Hand, others: Hand) -> Hand:
    """What is left when each of the others removes one die of its face."""
    left = list(hand)
    for code in others:
        if (at := bisect_left(left, code)) < len(left) and left[at] == code:
            del left[at]
    return tuple(left)


def _without_any(hand: Hand, others: Hand) -> Hand:
    return tuple(filterfalse(set(others).__contains__, hand))


def _compared(view: nodes.Compared, hand: Hand, other: Hand) -> Hand:
    return tuple([code for code in hand if view.passes(code, other[0] if other else None)])


def _counts(hand: Hand) -> dict[int, int]:
    return {code: bisect_right(hand, code) - bisect_left(hand, code) for code in sorted(set(hand))}


def _sets(kept: Callable[[int], int], hand: Hand) -> Hand:
    counts = _counts(hand)
    return tuple(chain.from_iterable(map(repeat, counts, map(kept, counts.values()))))


def _commonest(hand: Hand) -> Hand:
    counts = _counts(hand)
    return (max(counts, key=counts.__getitem__),) if hand else ()


def _pairs(counts_if: Callable[[int, int], bool], ours: Hand, theirs: Hand) -> int:
    return sum(map(counts_if, reversed(ours), reversed(theirs)))


def _pattern(kind: PatternKind, codes: FaceCodes, hand: Hand) -> int:
    match kind:
        case "largest_set":
            return max(_counts(hand).values(), default=0)
        case "set_face":
            counts = _counts(hand)
            return codes.value(max(reversed(counts), key=counts.__getitem__, default=0))
        case "straight":
            return longest_run(map(codes.value, set(hand)))
        case _:
            assert_never(kind)
