"""What a throw must remember between re-rolls. Throws that remember the same are merged.

For `first(sum) + highest`, that is the first sum, and the dice themselves while a re-roll may still
take them. After the last re-roll has taken its dice, only the highest of them is remembered.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product, repeat, starmap
from math import inf
from operator import add
from typing import Any, NamedTuple, get_args

from dicewright.exact.batch import Batch, FaceCodes, Hand, Hands, Throw
from dicewright.language.arithmetic import substitute
from dicewright.language.binding.program import Reroll
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import (
    Column,
    Dependent,
    Dice,
    Leaf,
    Node,
    Pattern,
    Rank,
    Sets,
    Stage,
    Sum,
    Term,
    Total,
    View,
    dice_read,
    inputs,
    is_plain,
    leaves,
    sources,
)
from dicewright.support.budget import spend

Throws = dict[Throw, int]
Landing = Callable[[Any], Iterable[Any]]
"""What one of those becomes when a die lands, face by face."""
_Item = tuple[Stage, int] | View | Leaf
"""A kind's hand at a stage, a view's hand, or a value."""


class _Wanted(NamedTuple):
    """The dice of a hand that can matter: so many at each end, and so many of each face."""

    highest: float = 0
    lowest: float = 0
    alike: float = 0

    def of(self, hand: Hand) -> Hand:
        if self.alike >= len(hand):
            return hand
        top, alike = len(hand) - self.highest, int(self.alike)
        return tuple(
            code
            for at, code in enumerate(hand)
            if at >= top or at < max(self.lowest, alike) or hand[at - alike] != code
        )


def _wanted_by(item: View | Leaf) -> _Wanted:
    if isinstance(item, Rank) and item.take is not None:
        end = item.skip + item.take
        return _Wanted(highest=end) if item.from_top else _Wanted(lowest=end)
    if isinstance(item, Sets) and item.keep in ("one", "unmatched"):
        return _Wanted(alike=item.size)
    return _Wanted(alike=1 if isinstance(item, Pattern) and item.kind == "straight" else inf)


def groups_taken(rerolls: Iterable[Reroll]) -> set[str]:
    return {dice.group for reroll in rerolls for dice in sources(reroll.eligible)}


class Summary:
    def __init__(
        self,
        codes: FaceCodes,
        kinds: Sequence[Kind],
        nodes: Sequence[Node] | None,
        rerolls: Sequence[Reroll],
        landing: set[str],
    ) -> None:
        """The `rerolls` are still to come, and dice of the groups in `landing` are in the air.

        Without `nodes`, it serves any question about the dice as they finally lie.
        """
        self._codes, self._kinds, self._taken = codes, kinds, groups_taken(rerolls)
        self._changing = self._taken | landing
        self._hands: dict[tuple[Stage, int], None] = {}
        self._views: dict[View, _Wanted] = {}
        self._values: dict[Leaf, None] = {}
        self._fixed: set[View | Leaf] = set()
        for reroll in rerolls:
            self._keep_hands(sources(reroll.eligible))
            self._select(reroll.eligible, _Wanted(alike=inf))
        if nodes is None:
            self._keep_hands([Dice(kind.group) for kind in kinds])
        for node in (*(nodes or ()), *(reroll.when for reroll in rerolls)):
            self._read(node)
        if not (self._hands or self._views or self._values):
            self._read(Total(()))  # A throw is never empty.

    def _keep_hands(self, read: Iterable[Dice]) -> None:
        for dice, (at, kind) in product(read, enumerate(self._kinds)):
            if dice.group == kind.group:
                self._hands[dice.stage, at] = None

    def _is_whole(self, item: View | Leaf, read: set[Dice]) -> bool:
        """Whether it can be remembered by itself: nothing changes it, or dice only add to it."""
        if all(dice.stage == "first" or dice.group not in self._changing for dice in read):
            self._fixed.add(item)
            return True
        taken = any(dice.stage == "final" and dice.group in self._taken for dice in read)
        return not taken and isinstance(item, Total | View) and is_plain(item)

    def _read(self, node: Node) -> None:
        for leaf in leaves(node):
            if (read := dice_read(leaf)) is not None and self._is_whole(leaf, read):
                self._values[leaf] = None
            elif isinstance(leaf, Dependent):
                every = product([kind.group for kind in self._kinds], get_args(Stage))
                self._keep_hands(starmap(Dice, every) if read is None else read)
                # Its cases read the hands, but its value reads views, which may have been trimmed.
                self._read(leaf.value)
            elif not isinstance(leaf, Column):
                for view in inputs(leaf):
                    self._select(view, _wanted_by(leaf))

    def _select(self, view: View, wanted: _Wanted) -> None:
        if self._is_whole(view, sources(view)):
            self._views[view] = _Wanted(*map(max, self._views.get(view, wanted), wanted))
        elif isinstance(view, Dice):
            self._keep_hands([view])
        else:
            for one in inputs(view):
                self._select(one, _wanted_by(view))

    def of(self, batch: Batch) -> Iterator[Throw]:
        return zip(*[self._column(batch, item) for item in self._items], strict=True)

    @property
    def _items(self) -> list[_Item]:
        return [*self._hands, *self._views, *self._values]

    def _column(self, batch: Batch, item: _Item) -> list[Any]:
        if isinstance(item, tuple):
            return batch.stages[item[0]][item[1]]
        if isinstance(item, View):
            return list(map(cache(self._views[item].of), batch.hands(item)))
        return batch.values(item)

    def batch(self, throws: Sequence[Throw]) -> Batch:
        """A batch that can read all that is still to be read."""
        columns = dict(zip(self._items, map(list, zip(*throws, strict=True)), strict=True))
        none: Hands = [()] * len(throws)
        places = range(len(self._kinds))
        stages = {s: [columns.pop((s, at), none) for at in places] for s in get_args(Stage)}
        return Batch(self._codes, self._kinds, stages, len(throws), columns)

    def landings(self, kind: int, die: Mapping[int, int]) -> tuple[list[Landing], list[int]]:
        """What a die does to each thing remembered, and the weights of the faces that differ."""
        none: Hands = [()] * len(die)
        one: list[Hands] = [[*zip(die)] if at == kind else none for at in range(len(self._kinds))]
        stages: dict[Stage, list[Hands]] = {"first": [none] * len(one), "final": one, "thrown": one}
        alone = Batch(self._codes, self._kinds, stages, len(die))
        gains = [none if item in self._fixed else self._column(alone, item) for item in self._items]
        faces: dict[Throw, int] = Counter()
        for gain, weight in zip(zip(*gains, strict=True), die.values(), strict=True):
            faces[gain] += weight
        return list(map(self._landing, self._items, zip(*faces, strict=True))), [*faces.values()]

    def _landing(self, item: _Item, gains: Sequence[Any]) -> Landing:
        if not any(gains):
            return repeat
        if isinstance(item, Total):
            return lambda total: map(add, gains, repeat(total))
        trimmed = self._views[item].of if isinstance(item, View) else tuple

        @cache
        def landed(hand: Hand) -> Hands:
            spend(len(gains) * (1 + len(hand) / 10), "Following re-rolls")
            return [trimmed(tuple(sorted(hand + more))) for more in gains]

        return landed


def terms_apart(node: Node) -> Node:
    """With its totals split, so that each term that can be remembered as a number is."""

    def split(leaf: Leaf) -> Node:
        alike: dict[object, list[Term]] = {}
        for term in leaf.terms if isinstance(leaf, Total) else ():
            stages = frozenset(dice.stage for dice in sources(term.of))
            alike.setdefault((is_plain(term.of), stages), []).append(term)
        return (
            Sum(tuple((1, Total(tuple(own))) for own in alike.values())) if len(alike) > 1 else leaf
        )

    return substitute(node, split)
