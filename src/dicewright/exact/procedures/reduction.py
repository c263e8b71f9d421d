"""What a state must hold to answer one question, and what it can forget.

A value that nothing later reads is left out. One that is only compared with constants is held only
between its *limits*: in a duel, every `theirs <= 0` is one state. And one that is only added to,
such as `rounds`, is a *counter*: what it gains is written on the edges, and is no part of a state.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import inf
from typing import Literal, NamedTuple

from dicewright.exact.procedures.faces import FaceClasses, face_classes, keeping_order, linked_hands
from dicewright.exact.procedures.matching import matching
from dicewright.exact.procedures.readings import Readings
from dicewright.exact.procedures.uses import UNREAD, WHOLE, Limits, Uses
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Column, Const, Node
from dicewright.language.procedures import instructions as do
from dicewright.support.budget import spend

# Each new kind of die starts the search again, so with more than this, no face is renamed.
_MOST_KINDS = 4


class Query(NamedTuple):
    """The values that are read at the end.

    Those `asked` may be known only from the counters' gains. Those `tested` must be known from the
    last state alone. Each key in `summed` is a term of the aim, and is counted if `for_aim`.
    """

    asked: tuple[Node, ...] = ()
    tested: tuple[Node, ...] = ()
    summed: frozenset[int] = frozenset()
    for_aim: bool = False
    for_mean: bool = False
    only_as_played: bool = False
    """Whether it is enough to know where best play leads, and not each choice on the way."""
    played: Mapping[int, FaceClasses | None] | None = None
    """If best play decides the choices, the faces that it told apart at each."""
    tried: frozenset[int] = frozenset()
    """Places that are carried out even if nothing reads them, to see whether they fail."""


class Corrections(NamedTuple):
    """What following the procedure has shown to be wrong with an earlier reduction."""

    comes_back: frozenset[tuple[int, str]] = frozenset()
    """Values that return from beyond their `low` or `high` limit, which so cannot be kept."""
    not_counters: frozenset[int] = frozenset()
    uncertain: bool = False
    """Whether some throw is endless, so that some values are known only between bounds."""
    bounds: Literal["passing", "held", "dropped"] = "passing"
    """Whether such values are all settled on the way to the next state, or some are held there.

    Those are slow to follow. If they cannot settle every throw in any case, they are dropped.
    """
    left_open: Fraction = Fraction()
    """The most that holding them had left unsettled of any one throw, before they were dropped."""
    wide: bool = False
    """Whether some number is too large for a field of a state."""
    kinds: frozenset[Kind] = frozenset()
    """The dice that are thrown into hands whose faces are only matched."""

    @property
    def follows_bounds(self) -> bool:
        return self.uncertain and self.bounds != "dropped"


class ReductionError(Exception):
    def __init__(self, corrections: Corrections) -> None:
        self.corrections = corrections


class Reduction:
    """`live` has, for each place, the keys whose values can still matter there.

    `needed` has the places that must be carried out, each with the readings to work out after it.
    """

    def __init__(self, readings: Readings, query: Query, corrections: Corrections) -> None:
        self.readings, self.query, self.corrections = readings, query, corrections
        self._code, self._names = readings.code, readings.names
        self._asked, self._tested = Uses(), Uses()
        self._tested.note(query.tested, self._names)
        self._tested |= dict.fromkeys(self._asked.note(query.asked, self._names), WHOLE)
        self.needed: dict[int, list[int]] = {}
        self.live = self._find_live()
        self.limits: dict[int, Limits] = {}
        self.counters: list[int] = []
        self.uses = Uses(self._tested)
        """How much of each value the steps and the question can tell."""
        self._find_limits()
        self.uses.widen(self._asked)
        at_end = (*query.asked, *query.tested, *map(Column, query.summed))
        linked = list(linked_hands(readings, frozenset().union(*self.live), self.needed, at_end))
        self.face_classes = face_classes(readings, linked)
        tried = linked if len(corrections.kinds) <= _MOST_KINDS else ()
        self.matching = [found for hands in tried if (found := matching(readings, hands))]
        if query.played is not None:
            self.face_classes = keeping_order(self.face_classes, self.choices(), query.played)

    def choices(self) -> dict[int, int]:
        """By place, a key that each choice writes, of those that are needed and played best."""
        needed = ((place, self._code[place]) for place in self.needed)
        return {at: one.writes[0] for at, one in needed if do.is_played_best(one)}

    def signature(self, tolerance: Fraction) -> object:
        """Reductions that agree in this make the same graph."""
        faces = frozenset(self.face_classes.items()), frozenset(self.matching)
        held = tuple(self.live), tuple(self.limits.items()), tuple(self.counters), faces
        by_hits = tuple(filter(self.may_count_hits, self.limits))
        return held, by_hits, self.corrections.uncertain and (tolerance, self.query.for_mean)

    def note_thrown(self, key: int, kinds: Iterable[Kind]) -> None:
        """Faces can take each other's places only if every die is as likely to show either."""
        if any(key in one.keys for one in self.matching):
            known = self.corrections.kinds
            if new := {kind._replace(group="") for kind in kinds} - known:
                raise ReductionError(self.corrections._replace(kinds=known | new))

    def may_count_hits(self, key: int) -> bool:
        """Whether a state may hold how often it has changed, in place of its value.

        All that is asked must be which side of one line it is on. Best play would see more.
        """
        low, high, period = self.uses.get(key, WHOLE)
        is_held = key in self.limits and key not in self.counters
        return is_held and high - low == period == 1 and not self.readings.procedure.plays_best

    def is_constant(self, key: int) -> bool:
        """Whether it has one value in every state, as a counter that nothing reads has."""
        low, high, period = self.limits.get(key, WHOLE)
        return low == high and period == 1

    def uses_at(self, place: int) -> Uses:
        """With the values that its readings are given."""
        uses = self.readings.uses[place]
        for reading in self.needed[place]:
            if given := self.readings.by_key[reading].given:
                uses = Uses(uses | dict.fromkeys(given, WHOLE))
        return uses

    def _find_live(self) -> list[frozenset[int]]:
        code, following, by_key = self._code, self.readings.following, self.readings.by_key
        at_end = self.query.summed.union(self._asked, self._tested)
        live = [*[frozenset[int]()] * len(code), at_end]
        could_read = {
            place: [key for key in by_key if by_key[key].hands.issubset(one.writes)]
            for place, one in enumerate(code)
            if one.writes and place not in self.readings.changes
        }
        # Going backwards, only a jump back can have read what has since changed.
        loops = [some[0] for place, some in enumerate(following) if some[0] <= place]
        before, afters = None, dict[int, frozenset[int]]()
        while before != (before := [live[place] for place in loops]):
            spend(2 * len(code), "Reading the steps")
            for place in reversed(range(len(code))):
                after = live[following[place][0]] | live[following[place][-1]]
                if after == afters.get(place):
                    continue
                live[place] = afters[place] = after
                read = list(filter(after.__contains__, could_read.get(place, ())))
                one = code[place]
                is_idle = after.isdisjoint(one.writes) if one.writes else type(one) is do.Begin
                is_idle &= place not in self.query.tried
                if read or not is_idle or self._names.may_not_end(one.writes):
                    self.needed[place] = read
                    live[place] = after.difference(read, one.writes).union(self.uses_at(place))
        return live

    def _find_limits(self) -> None:
        uses, query, start = self.uses, self.query, self.readings.procedure.start
        changes: dict[int, list[tuple[Node, bool]]] = {}
        extremes = set[int]()
        for place in self.needed:
            uses.widen(self.uses_at(place))
            for key in self._code[place].writes:
                if change := self.readings.changes.get(place):
                    changes.setdefault(key, []).append(change)
                    extremes.update([key] * self.readings.uses[place].keeps_extreme)
                else:
                    uses[key] = WHOLE
        for key in sorted(changes):
            if type(start.get(key)) is not int:
                continue
            read, asked = uses.get(key, UNREAD), self._asked.get(key, UNREAD)
            if key in extremes and (read | asked).period > 1:
                uses[key] = WHOLE
                continue
            reset = any(anew for _, anew in changes[key])
            wanted = asked == WHOLE or (key in query.summed and query.for_aim)
            counts = not reset and key not in self.corrections.not_counters
            counts &= wanted or (asked != UNREAD and asked.period == 1 and read == UNREAD)
            if not counts and (wanted or (key in query.summed and reset)):
                continue
            gains = [gain for gain, _ in changes[key]]
            if (limits := self._limits(key, read if counts else read | asked, gains)) != WHOLE:
                self.limits[key] = limits
                self.counters += [key] * counts

    def _limits(self, key: int, read: Limits, gains: list[Node]) -> Limits:
        """A limit is dropped if the value starts beyond it, or can come back from it."""
        start, back = self.readings.procedure.start[key], self.corrections.comes_back
        if self.uses.get(key, UNREAD).period > 1 and self.readings.procedure.plays_best:
            return WHOLE  # The table of best play shows values, where the steps read remainders.
        if read.low > read.high:
            return Limits(start, start, read.period)
        steps = [0, *[gain.value for gain in gains if type(gain) is Const]]
        rises = (key, "low") in back or start < read.low or max(steps) > 0
        falls = (key, "high") in back or start > read.high or min(steps) < 0
        return read | Limits(-inf if rises else inf, inf if falls else -inf)
