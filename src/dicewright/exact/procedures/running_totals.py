"""Arithmetic over many throws, done as the steps go, so that no state holds them all.

For `first + second + third`, each of 30 values, the last states would be 27,000. If each is added
to a running total as soon as the steps are done with it, only that total is held. The same goes
for `max(first, second, third)`, and for any other arithmetic that `plan/stages.py` can cut up.
For `fire + cold`, where a loop only adds to each, one total gains whatever either does.
For `best(first + second + third, 2)`, one hand gathers the best two so far.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cache, cached_property
from itertools import count, repeat
from typing import Any, cast

from dicewright.exact.plan.stages import stages
from dicewright.exact.procedures.readings import Readings
from dicewright.exact.procedures.sizes import may_be_endless, size_of
from dicewright.exact.procedures.uses import UNREAD, Uses
from dicewright.language.arithmetic import add, plain_sum, substitute
from dicewright.language.binding.functions import total as total_of
from dicewright.language.nodes import (
    NOTHING,
    Column,
    Dice,
    Join,
    Leaf,
    Node,
    Op,
    Rank,
    Reading,
    Sum,
    Term,
    Total,
    View,
    is_plain,
    is_whole,
    joined,
    leaves,
    views_under,
)
from dicewright.language.parsing.syntax import Formula
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.names import folded
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.rewriting import remap_reading

_WRITTEN = Formula("", "a result so far")
# Arithmetic is cut up if its values are ready at so many places, with a throw between each two.
_AT_THE_END, _IN_A_STEP = 2, 3
# Hands are gathered if they are thrown at so many places, or one fewer if only some are kept.
_TO_GATHER = 3
_THROWING = (do.Throw, do.Land, do.Draw, do.Choose)


def with_running_totals(
    readings: Readings, nodes: Sequence[Node]
) -> tuple[Procedure, list[Node]] | None:
    """A procedure with more steps, and the nodes to read at its end. None if there are no more.

    It may meet a fault that the steps as written would pass over, such as a division by zero.
    Best play is left alone, since it knows its choices by their places.
    """
    code, names = readings.code, readings.names
    steps = [at for at, one in enumerate(code) if _works_out_a_number(one)]
    steps = [at for at in steps if len(names.reads(*code[at].inputs).keys) >= _IN_A_STEP]
    if readings.procedure.plays_best or not (steps or len(names.reads(*nodes).keys) >= _AT_THE_END):
        return None
    rewriting = _Rewriting(readings)
    for place in steps:
        rewriting.stage_inputs(place)
    nodes = [substitute(node, rewriting.gathered) for node in rewriting.counters_added(nodes)]
    nodes = rewriting.staged(nodes, len(code), _AT_THE_END)
    return (rewriting.procedure(), nodes) if rewriting.added else None


def _works_out_a_number(one: do.Instruction) -> bool:
    return type(one) in (do.Assign, do.Jump) and any(map(isinstance, one.inputs, repeat(Node)))


def _terms_of(leaf: Leaf) -> list[tuple[int, Node]]:
    """A total of several hands, as one for each."""
    if not isinstance(leaf, Total):
        return [(1, leaf)]
    return [
        (times, Total((Term(1, part, faces),)))
        for times, view, faces in leaf.terms
        for part in (view.of if isinstance(view, Join) else [view])
    ]


def _same(node: Node) -> Node:
    return node


def _sums_in(nodes: Sequence[Node]) -> Iterator[Sum]:
    for node in nodes:
        if isinstance(node, Sum):
            yield node
        yield from _sums_in(node.args) if isinstance(node, Op) else ()


def _with_total(node: Node, terms: Set[tuple[int, Node]], total: Column) -> Node:
    if isinstance(node, Op):
        return replace(node, args=tuple([_with_total(arg, terms, total) for arg in node.args]))
    if isinstance(node, Sum) and terms <= set(node.terms):
        return plain_sum(
            [(1, total), *(one for one in node.terms if one not in terms)], node.constant
        )
    return node


def _less_those_dropped(term: Term, procedure: Procedure) -> list[Term]:
    """The total of all but a few dice is that of them all, less that of the few."""
    times, view, faces = term
    ranks: list[Rank] = []
    while isinstance(view, Rank):
        ranks, view = [view, *ranks], view.of
    if not ranks or not isinstance(view, Join):
        return [term]
    size, dropped = size_of(view, procedure), {False: 0, True: 0}
    if len(ranks) == 1 and ranks[0].take is None:
        dropped[ranks[0].from_top] = ranks[0].skip
    elif size.least == size.most:
        left = int(size.most)
        for rank in ranks:
            skipped, taken = min(rank.skip, left), int(size_of(rank, procedure).most)
            dropped[rank.from_top] += skipped
            dropped[not rank.from_top] += left - skipped - taken
            left = taken
        if left <= max(dropped.values()):
            return [term]
    else:
        return [term]
    few = (Rank(view, 0, dice, from_top) for from_top, dice in dropped.items() if dice)
    return [Term(times, view, faces), *(Term(-times, one, faces) for one in few)]


def _part_read(join: Join, views: Counter[View]) -> Join | Rank:
    """All of these dice, or just those at one end, if the views read no others."""
    ranks = [view for view in views if isinstance(view, Rank) and view.of == join]
    depths = {one: one.skip + one.take for one in ranks if one.take is not None}
    if sum(map(views.__getitem__, depths)) < views[join] or len({r.from_top for r in ranks}) > 1:
        return join
    return Rank(join, 0, max(depths.values()), ranks[0].from_top)


class _Rewriting:
    """`added` has the assignments to make before each place, with the place that they are for."""

    def __init__(self, readings: Readings) -> None:
        self._readings, self._code = readings, readings.code[:]
        self._names = names = readings.names.copied()
        self._start, self._first_new = dict(readings.procedure.start), len(names.variables)
        self._jumps = [
            (at, one.target) for at, one in enumerate(self._code) if type(one) is do.Jump
        ]
        self._throws = [at for at, one in enumerate(self._code) if isinstance(one, _THROWING)]
        self._hands: dict[Join | Rank, Dice | None] = {}
        self.added: dict[int, list[tuple[int, do.Assign]]] = defaultdict(list)

    @cached_property
    def _touched(self) -> list[set[int]]:
        return [
            self._names.reads(*one.inputs).keys.union(one.writes) for one in self._readings.code
        ]

    @cached_property
    def _counted_in_loops(self) -> set[int]:
        """A step that read one of these could make its values endless, as states."""
        changes = (at for at, (_, anew) in self._readings.changes.items() if not anew)
        looped = (at for at in changes if any(target <= at <= end for end, target in self._jumps))
        return {self._code[at].writes[0] for at in looped}

    @cached_property
    def _may_be_endless(self) -> bool:
        """Such dice are bounded more closely if their hands are gathered whole."""
        return may_be_endless(self._readings.procedure)

    def _new_number(self, start: int = 0) -> Column:
        key = self._names.declare(_WRITTEN.what, "number", _WRITTEN, hidden=True).key
        self._start[key] = start
        return Column(key)

    def _assign(self, number: Column, value: Node, before: int, reader: int) -> None:
        self.added[before].append((reader, do.Assign(_WRITTEN, (value,), (number.key,))))

    def counters_added(self, nodes: Sequence[Node]) -> Sequence[Node]:
        """With one counter in place of several, if they are read only as one sum."""
        for node in _sums_in(nodes):
            gains = {(n, one): self._gains(one.key) for n, one in node.terms if type(one) is Column}
            gains = {term: some for term, some in gains.items() if some}
            total = Column(len(self._names.variables))
            read = [_with_total(one, {*gains}, total) for one in nodes] if len(gains) > 1 else nodes
            if len(gains) > 1 and self._names.reads(*read).keys.isdisjoint(
                one.key for _, one in gains
            ):
                self._new_number(sum(times * self._start[one.key] for times, one in gains))
                for (times, _), some in gains.items():
                    for place, gain in some.items():
                        self._assign(total, add([(1, total), (times, gain)]), place, place)
                return read
        return nodes

    def _gains(self, key: int) -> dict[int, Node]:
        """What each place adds to a number, if the steps do nothing else with it."""
        found = {}
        for place in (place for place, keys in enumerate(self._touched) if key in keys):
            one, uses = self._readings.code[place], Uses()
            if place not in self._readings.changes or one.writes != (key,):
                return {}
            found[place], anew = uses.note_change(cast("Node", one.inputs[0]), key, self._names)
            if anew or uses[key] != UNREAD:
                return {}
        return found if key in self._start else {}

    def gathered(self, leaf: Leaf) -> Node:
        """With one hand in place of several, if it ranks or matches them only all together."""
        if not isinstance(leaf, Total) or self._may_be_endless:
            return self._from_one_hand(leaf) if isinstance(leaf, Reading) else leaf
        procedure = self._readings.procedure
        terms = [part for term in leaf.terms for part in _less_those_dropped(term, procedure)]
        parts = [Total((term,)) for term in terms]
        read = list(map(self._from_one_hand, parts))
        return leaf if read == parts else plain_sum([(1, one) for one in read])

    def _from_one_hand(self, leaf: Reading) -> Node:
        if is_plain(leaf):
            return leaf
        views = Counter(views_under(leaf))
        moved: dict[View, View] = {}
        for join in (view for view in views if isinstance(view, Join) and is_whole(view)):
            if any(views[dice] != views[join] for dice in join.of):
                continue
            if hand := self._hand(join if self._may_be_endless else _part_read(join, views)):
                moved |= dict.fromkeys(join.of, NOTHING)
                moved[join.of[0]] = hand
        return remap_reading(leaf, lambda dice: moved.get(dice, dice)) if moved else leaf

    def _hand(self, part: Join | Rank) -> Dice | None:
        """A hand that gains each of these as the steps are done with it, if that would help."""
        if part not in self._hands:
            join = part if isinstance(part, Join) else cast("Join", part.of)
            end, self._hands[part] = len(self._code), None
            places = [self._ready_at(total_of(dice), end) for dice in join.of]
            # Cards have a quicker way, by which the last draw is never listed.
            draws = any(isinstance(one, do.Draw) for one in self._code)
            if self._throws_apart(places) >= _TO_GATHER - (part is not join) and not draws:
                new = self._names.declare(_WRITTEN.what, "dice", _WRITTEN, hidden=True)
                self._start[new.key] = ()
                self._hands[part] = hand = Dice(new.group)
                for dice, place in zip(join.of, places, strict=True):
                    more = joined(hand, dice)
                    kept = replace(part, of=more) if isinstance(part, Rank) else more
                    self.added[place].append((end, do.Assign(_WRITTEN, (kept,), (new.key,))))
        return self._hands[part]

    def stage_inputs(self, place: int) -> None:
        one = self._code[place]
        self._code[place] = replace(
            one, inputs=tuple(self.staged(cast("Any", one.inputs), place, _IN_A_STEP))
        )

    def staged(self, nodes: Sequence[Node], reader: int, least: int) -> list[Node]:
        """What is left to do at the `reader`, if the nodes can be cut into at `least` so many."""
        ready = cache(lambda leaf: self._ready_at(leaf, reader))
        apart = [substitute(node, lambda leaf: plain_sum(_terms_of(leaf))) for node in nodes]
        places = sorted({ready(leaf) for node in apart for leaf in leaves(node)})
        if self._throws_apart(places) < least:
            return list(nodes)
        places, kept = sorted({*places, reader}), list[Node]()
        cut = stages(apart, len(places), lambda leaf: places.index(ready(leaf)))
        for place, stage in zip(places, cut, strict=True):
            columns = dict[Node, Node](zip(map(Column, count()), [*kept, *stage.own], strict=False))
            filled = [folded(substitute(node, columns.__getitem__), _same) for node in stage.kept]
            kept = filled if place == reader else self._held(filled, place, reader)
        return kept

    def _throws_apart(self, places: Sequence[int]) -> int:
        """How many of these places there are, if those with no throw between them count as one."""
        return len({bisect_left(self._throws, place) for place in places})

    def _ready_at(self, leaf: Leaf, reader: int) -> int:
        """The first place after all use of the leaf that always comes once before the reader."""
        keys = self._names.reads(leaf).keys
        if keys & self._counted_in_loops or max(keys, default=0) >= self._first_new:
            return reader
        last = max([at for at in range(reader) if self._touched[at] & keys], default=0)
        for place in range(last + 1, reader):
            own = range(place, reader)
            enters = any(at not in own and place < to <= reader for at, to in self._jumps)
            goes_back = any(at in own and to < place for at, to in self._jumps)
            # These two finish the instruction before them.
            if not (enters or goes_back or isinstance(self._code[place], do.Land | do.Check)):
                return place
        return reader

    def _held(self, values: Sequence[Node], place: int, reader: int) -> list[Node]:
        """A number for each value. One for the end is only added to, so it can be a counter."""
        read = Counter(key for value in values for key in self._names.reads(value).numbers)
        found: list[Node] = []
        for value in values:
            if type(value) is Column and value.key >= self._first_new:
                found.append(value)
                continue
            terms = value.terms if isinstance(value, Sum) else ()
            own = (one for times, one in terms if times == 1 and type(one) is Column)
            so_far = next(
                (one for one in own if one.key >= self._first_new and read[one.key] == 1), None
            )
            found.append(number := so_far or self._new_number())
            from_zero = reader == len(self._code) and not so_far
            self._assign(
                number, add([(1, number), (1, value)]) if from_zero else value, place, reader
            )
        return found

    def procedure(self) -> Procedure:
        code: list[do.Instruction] = []
        starts, jumps = [], []
        for place in range(len(self._code) + 1):
            starts.append(len(code))
            self.added[place].sort(key=lambda pair: -pair[0])
            code += [assign for _, assign in self.added[place]]
            jumps.append(len(code))
            code += self._code[place : place + 1]
        for at, target in self._jumps:
            # A loop does not go back over what was added for a reader that comes after it.
            passed = sum(target <= at < reader for reader, _ in self.added[target])
            code[jumps[at]] = replace(
                cast("do.Jump", self._code[at]), target=starts[target] + passed
            )
        return replace(self._readings.procedure, names=self._names, code=code, start=self._start)
