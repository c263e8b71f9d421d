"""Throws and draws whose dice can be left unthrown, and the tables for going through them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from dicewright.exact.procedures.explosions import UNFOLLOWED
from dicewright.exact.procedures.in_order import Counts, InOrder, Side, Source, Unthrown
from dicewright.exact.procedures.landings import Landings
from dicewright.exact.procedures.queues import Queue, queues_by_hand
from dicewright.exact.procedures.reduction import Reduction
from dicewright.language.nodes import Node, Total, is_plain, leaves, sources
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.evaluation import Memo
from dicewright.language.procedures.hands import Cast, Hand
from dicewright.language.procedures.instructions import Values


class UnthrownHands:
    def __init__(self, reduction: Reduction) -> None:
        self._procedure, self._by_hand = reduction.readings.procedure, queues_by_hand(reduction)
        self.by_queue = {
            queue.take.writes[0]: (hand, queue)
            for hand, queues in self._by_hand.items()
            for queue in queues
        }
        """By the key of a queue: that of its hand, and how it goes through it."""
        self._sources = Memo(self._source)

    def totals(self, key: int, readings: Iterable[Node]) -> list[Node] | None:
        """What these read of a hand. None unless that lets its dice be left unthrown."""
        if key not in self._by_hand:
            return None
        reads = self._procedure.names.reads
        found = [leaf for node in readings for leaf in leaves(node) if key in reads(leaf).hands]
        for leaf in found:
            if not (isinstance(leaf, Total) and is_plain(leaf) and reads(leaf).hands == {key}):
                return None
            if len(self._by_hand[key]) > 1 or any(one.stage != "final" for one in sources(leaf)):
                return None
        return list(dict.fromkeys(found))

    def thrown(
        self, key: int, cast: Cast, landings: Landings, totals: Sequence[Node]
    ) -> Mapping[Values, int]:
        """The weight of the hand with each of the totals."""
        air, pieces = Counter(code for code in cast.air if code >= 0), self._procedure.hands.pieces
        changes = cast.setup.rerolls or landings.explodes(air)
        if not air or changes or any(pieces[one].stages != ("final",) for one in air):
            return {
                (hand, *self._read(key, totals, () if hand is UNFOLLOWED else hand)): weight
                for hand, weight in landings.thrown(cast).items()
            }
        sides = tuple(
            (kind, code, weight)
            for kind, die in enumerate(air)
            for (code,), weight in landings.faces[die]
        )
        rule = cast.air[: len(cast.air) - air.total()]
        return self._start(self._sources[key, sides, rule, False, *totals], (*air.values(),))

    def drawn(
        self, key: int, deck: Hand, count: int, totals: Sequence[Node]
    ) -> Mapping[Values, int]:
        sides = tuple((0, code, copies) for code, copies in Counter(deck).items())
        return self._start(self._sources[key, sides, (), True, *totals], (count,))

    def taken(self, take: do.Take, dice: Unthrown, *number: int) -> Mapping[Values, int]:
        return dice.source.orders[take.writes[0]].taken(dice, *number)

    def _start(self, source: Source, left: Counts) -> Mapping[Values, int]:
        [order, *_] = source.orders.values()
        totals = order.totals(left) if source.sides[0].score else {(): 1}
        return {(Unthrown(source, left, owed), *owed): ways for owed, ways in totals.items()}

    def _source(self, given: tuple[Any, ...]) -> Source:
        key, sides, rule, is_deck, *totals = given
        scored = [
            Side(kind, code, weight, self._read(key, totals, (*rule, code)))
            for kind, code, weight in sides
        ]
        source = Source(self._procedure.hands, scored, is_deck)
        for queue in self._by_hand[key]:
            passing = partial(self._passing, key, rule, queue)
            source.orders[queue.take.writes[0]] = InOrder(source, queue, passing)
        return source

    def _passing(self, key: int, rule: Hand, queue: Queue, dice: Hand) -> Hand:
        found: Hand = self._read(key, [queue.view], rule + dice)[0]
        return found

    def _read(self, key: int, items: Sequence[Any], hand: Hand) -> Values:
        values = [*[None] * key, hand]
        return tuple([self._procedure.evaluator.cached(one)(values) for one in items])
