"""Loops that throw nothing, written out as one expression for each number that they set.

A loop over `i` in 1..3 that adds `i * nth_lowest(pool, i)` to a score must hold the pool, and go
round for every way that it can fall. Written out, the score gains one sum of three readings, which
the one-throw solver can read as the pool is thrown.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from dicewright.dice.faces import EVERY, between
from dicewright.exact.procedures.readings import is_risky
from dicewright.exact.procedures.sizes import size_of
from dicewright.language import nodes
from dicewright.language.arithmetic import FALSE, TRUE, add, apply
from dicewright.language.binding.functions import count
from dicewright.language.nodes import Column, Const, Dependent, Dice, Node, Op, Rank, Sum, Total
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.rewriting import remap, remap_reading
from dicewright.support.budget import spend

Values = dict[int, Any]
"""By key, each value in terms of those before the loop. None for one that cannot be written so."""

_MOST_INSTRUCTIONS, _MOST_PARTS, _DEEPEST = 3_000, 2_000, 60
_WITHOUT_CHANCE = (do.Begin, do.Assign, do.Jump, do.Take)


class _UnwritableError(Exception):
    pass


class _MayFailError(Exception):
    """Written out, a fault would be lost with any value that is overwritten or cancels."""


def loops_over_dice(procedure: Procedure) -> list[range]:
    """The stretches of code that leave nothing to chance, and have a loop that reads dice."""
    code, reads = procedure.code, procedure.names.reads
    jumps = {at: one.target for at, one in enumerate(code) if isinstance(one, do.Jump)}
    if all(at < target for at, target in jumps.items()):
        return []
    stops = {at for at, one in enumerate(code) if not isinstance(one, _WITHOUT_CHANCE)}
    outer = {at for at, to in jumps.items() if stops.intersection(range(min(at, to), max(at, to)))}
    stops |= outer
    edges = sorted(
        {0, len(code), *stops, *(at + 1 for at in stops), *map(jumps.__getitem__, outer)}
    )
    stretches = [range(*pair) for pair in pairwise(edges) if pair[0] not in stops]

    def is_loop_over_dice(end: int) -> bool:
        return any(reads(*one.inputs).hands for one in code[jumps.get(end, end + 1) : end + 1])

    return [places for places in stretches if any(map(is_loop_over_dice, places))]


def unrolled(procedure: Procedure, asked: Sequence[Node]) -> Procedure | None:
    """It serves only what is `asked` at the end. None if no loop can be written out."""
    code, made = procedure.code, dict[int, Sequence[do.Instruction]]()
    for places in loops_over_dice(procedure):
        others = (one for at, one in enumerate(code) if at not in places)
        read = procedure.names.reads(*asked, *(read for one in others for read in one.inputs))
        with suppress(_UnwritableError, _MayFailError, CycleError):
            sets = list(_Unrolling(procedure, places).sets(read.keys))
            made |= dict.fromkeys(places, ())
            made[places.start] = sets
    if not made:
        return None
    each = [made.get(place, [one]) for place, one in enumerate(code)]
    return replace(procedure, code=do.laid_out(each))


class _Unrolling:
    """Carries out a stretch of code on expressions, in place of numbers and dice."""

    def __init__(self, procedure: Procedure, places: range) -> None:
        self._procedure, self._places, self._names = procedure, places, procedure.names
        self._code, self._left = procedure.code, _MOST_INSTRUCTIONS

    def sets(self, read_later: Set[int]) -> Iterator[do.Assign]:
        """What would do in place of the code, each before any set of a name that it reads."""
        code, places, names = self._code, self._places, self._names
        is_once = not do.comes_round_again(code, places.stop)
        changed = {key for one in code[: places.start if is_once else None] for key in one.writes}
        start = {
            key: Const(int(value)) if isinstance(value, int) else nodes.NOTHING
            for key, value in self._procedure.start.items()
            if key not in changed and (isinstance(value, int) or value == ())
        }
        values = self._run(places.start, places.stop, start)
        written = {
            key: one.written for one in code[places.start : places.stop] for key in one.writes
        }
        wanted, reads = [key for key in written if key in read_later], dict[int, Set[int]]()
        for key in wanted:
            value = self._value(key, values)
            reads[key] = names.reads(value).keys & written.keys() - {key}
            wanted += () if is_once else reads[key] - {*wanted}
        takes = any(type(code[place]) is do.Take for place in places)
        # Of dice with equal faces, a rank may stand for another than the one that was taken.
        if takes and any(names.variables[key].holds_dice for key in wanted):
            raise _UnwritableError
        for key in reversed([*TopologicalSorter(reads).static_order()]):
            if key in reads and key in values:
                yield do.Assign(written[key], (values[key],), (key,))

    def _run(self, place: int, end: int, values: Values, depth: int = 0) -> Values:
        while place != end:
            self._left -= 1
            if self._left < 0 or depth > _DEEPEST or place not in self._places:
                raise _UnwritableError
            one, after = self._code[place], place + 1
            if isinstance(one, do.Jump):
                holds = self._checked(one.inputs[0], values) if one.inputs else FALSE
                if isinstance(holds, Const):
                    after = after if holds.value else one.target
                else:
                    # The two ways meet again at the later of them.
                    ways, after = (after, one.target), max(after, one.target)
                    yes, no = (self._run(way, after, dict(values), depth + 1) for way in ways)
                    values = self._either(holds, yes, no)
            elif isinstance(one, do.Take):
                values.update(zip(one.writes, self._taken(one, values), strict=True))
            elif isinstance(one, do.Assign):
                value = None
                with suppress(_UnwritableError):  # Perhaps nothing reads it.
                    value = self._checked(one.inputs[0], values)
                values[one.writes[0]] = value
            place = after
        return values

    def _value(self, key: int, values: Values) -> Any:
        variable = self._names.variables[key]
        value = values.get(key, Dice(variable.group) if variable.holds_dice else Column(key))
        if value is None:
            raise _UnwritableError
        return value

    def _either(self, holds: Node, yes: Values, no: Values) -> Values:
        found: Values = dict.fromkeys(yes | no)
        # A name that only one way sets may otherwise have no value.
        for key in (yes.keys() & no.keys()) | (found.keys() & self._procedure.start.keys()):
            with suppress(_UnwritableError):
                one, other = self._value(key, yes), self._value(key, no)
                if one is other or one == other:
                    found[key] = one
                elif not self._names.variables[key].holds_dice:
                    found[key] = self._small(_chosen(holds, one, other))
        return found

    def _taken(self, take: do.Take, values: Values) -> tuple[Any, ...]:
        queue, from_top = self._value(take.writes[0], values), not take.lowest_first
        if isinstance(take, do.TakeAlike):
            if not isinstance(number := self._checked(take.inputs[1], values), Const):
                raise _UnwritableError
            return queue, nodes.Only(queue, between(number.value, number.value))
        if not (isinstance(queue, Rank) and queue.take is None and queue.from_top == from_top):
            queue = Rank(queue, 0, None, from_top)
        least, most = size_of(queue, self._procedure)
        is_left = TRUE if least else apply(">", count(queue), FALSE) if most else FALSE
        return replace(queue, skip=queue.skip + 1), replace(queue, take=1), is_left

    def _checked(self, expression: do.Expression, values: Values) -> Any:
        self._small(expression)
        # The cases of a `Dependent` are filled in later, when these values will have moved on.
        own = {key: self._value(key, values) for key in self._names.reads(expression).keys}
        return self._small(self._filled(own, expression))

    def _small(self, value: Any) -> Any:
        """A value that is read twice in each round would double in size each time."""
        level, size = [value], 0
        for _ in range(_DEEPEST):
            if (size := size + len(level)) > _MOST_PARTS:
                break
            spend(2 * len(level), "Reading the steps")
            if not (level := [part for one in level for part in self._parts(one)]):
                return value
        raise _UnwritableError

    def _parts(self, one: Any) -> Sequence[Any]:
        if isinstance(one, nodes.Fault) or (isinstance(one, Op) and is_risky(one)):
            raise _MayFailError
        if isinstance(one, Sum):
            return [term for _, term in one.terms]
        if isinstance(one, Dependent):
            return [one.value, *self._names.cases(one)]
        if isinstance(one, nodes.View | nodes.Reading):
            return nodes.inputs(one)
        return one.args if isinstance(one, Op) else ()

    def _filled(self, values: Mapping[int, Any], one: Any) -> Any:
        fill, held = partial(self._filled, values), partial(self._held, values)
        match one:
            case Sum():
                return add([(times, fill(term)) for times, term in one.terms], one.constant)
            case Op("if"):
                return _chosen(*map(fill, one.args))
            case Op():
                return apply(one.name, *map(fill, one.args), fault=one.fault, cells=one.cells)
            case Column(key):
                return values.get(key, one)
            case Dependent(value, then, example):
                if isinstance(value := fill(value), Const):
                    return fill(then(value.value))
                if not all(isinstance(case, Node) for case in self._names.cases(one)):
                    raise _UnwritableError
                cases = cache(lambda known: fill(then(known)))
                return Dependent(value, cases, example and fill(example))
            case Total([nodes.Term(times, view, faces)]) if faces == EVERY:
                least, most = size_of(remap(view, held), self._procedure)
                return Const(times * int(most)) if least == most else remap_reading(one, held)
        if isinstance(one, nodes.Reading):
            return remap_reading(one, held)
        return remap(one, held) if isinstance(one, nodes.View) else one

    def _held(self, values: Mapping[int, Any], dice: Dice) -> Any:
        key, _ = self._names.holder(dice)
        if values.get(key) in (None, whole := Dice(self._names.variables[key].group)):
            return dice
        if dice != whole:
            raise _UnwritableError
        return values[key]


def _chosen(holds: Node, yes: Node, no: Node) -> Node:
    """An `if`, with what both sides add taken out of it, so that it is written only once."""
    if isinstance(holds, Const):
        return yes if holds.value else no
    ours, theirs = _terms(yes), _terms(no)
    shared = ours & theirs
    sides = (add((terms - shared).elements()) for terms in (ours, theirs))
    return add([*shared.elements(), (1, apply("if", holds, *sides))])


def _terms(node: Node) -> Counter[tuple[int, Node]]:
    terms = [*node.terms, (node.constant, TRUE)] if isinstance(node, Sum) else [(1, node)]
    return Counter(
        (times, part)
        for times, one in terms
        for part in ([Total((term,)) for term in one.terms] if isinstance(one, Total) else [one])
    )
