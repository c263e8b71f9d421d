"""Reading a throw together with what is known before it, so that its table has fewer rows.

With `check = "d100"`, `small = "d10"` and `big = "d100"`, the loss in
`sanity - (if check <= sanity then small else big)` takes a table of 100,000 rows, since `sanity` is
no part of the throw. But it is known by then. So it is first set as a number of its own, which a
reading may be given. Each of its values then has a table of just the 100 losses.

A number that was set from these dice on the way is read from them too, and so has no part in a row.
"""

from collections.abc import Set
from dataclasses import replace
from typing import cast

from dicewright.exact.procedures.readings import KNOWN, Readings, may_be_a_fault
from dicewright.exact.procedures.sizes import may_be_endless
from dicewright.language.arithmetic import CONDITIONS, operations, plain_sum, substitute
from dicewright.language.nodes import Column, Const, Dependent, Leaf, Node, Op, Sum, leaves
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.evaluation import Memo
from dicewright.language.procedures.procedure import Procedure

# Each number that is written out in the next could double its length.
_LONGEST = 100


class ManyRowsError(Exception):
    """The `procedure` comes to the same as the one being solved, and has smaller tables."""

    def __init__(self, procedure: Procedure) -> None:
        self.procedure = procedure


def with_known_values(readings: Readings, throw: int, held: Set[int]) -> Procedure | None:
    """None if no step mixes the dice of this place with other values, but those that are `held`.

    Best play is left alone, since it knows its choices by their places. So are endless dice: a
    value between bounds can have no table.
    """
    old = readings.procedure
    is_a_step = throw > 0 and type(old.code[throw]) is do.Throw
    if old.plays_best or not is_a_step or may_be_endless(old):
        return None
    mixed = _Mixed(readings, throw, set(old.code[throw].writes) - held)
    code = [[mixed.changed(place)] for place in range(len(old.code))]
    if not mixed.has_changed:
        return None
    names, written = old.names.copied(), old.code[throw].written
    for value in mixed.known:
        key = names.declare(KNOWN, "number", written, hidden=True).key
        code[throw].insert(-1, do.Assign(written, (value,), (key,)))
    return replace(old, names=names, code=do.laid_out(code))


class _Mixed:
    """`known` has the values that are read together with these hands, and the number for each."""

    def __init__(self, readings: Readings, throw: int, hands: Set[int]) -> None:
        self._readings, self._names = readings, readings.names
        self._throw, self._hands = throw, hands
        self.known: dict[Node, Column] = {}
        self.has_changed = False
        self._values = Memo(self._value_of)

    def changed(self, place: int) -> do.Instruction:
        one = self._readings.code[place]
        nodes = (self._from_dice(read, place) for read in one.inputs if isinstance(read, Node))
        if not any(map(self._has_dice, nodes)):
            return one
        own = Column(one.writes[0]) if type(one) is do.Assign else None
        inputs = [self._within(n, place, own) if isinstance(n, Node) else n for n in one.inputs]
        return replace(one, inputs=tuple(inputs))

    def _has_dice(self, node: Node) -> bool:
        return not self._names.reads(node).hands.isdisjoint(self._hands)

    def _within(self, node: Node, place: int, own: Column | None) -> Node:
        """Only a test, or arithmetic that joins several readings, can tell less than they do."""

        def has_dice(part: Node) -> bool:
            return self._has_dice(self._from_dice(part, place))

        def can_be_read(part: Node) -> bool:
            return has_dice(part) and self._can_be_read(self._from_dice(part, place), place, own)

        def read(part: Node) -> Node:
            found = self._given(self._from_dice(part, place))
            self.has_changed |= self._names.reads(found).keys != self._names.reads(part).keys
            return found

        if isinstance(node, Op):
            joins = node.name in CONDITIONS or sum(map(has_dice, node.args)) > 1
            if joins and can_be_read(node):
                return read(node)
            return replace(node, args=tuple([self._within(arg, place, own) for arg in node.args]))
        if not isinstance(node, Sum):
            return node
        whole = [term for _, term in node.terms if can_be_read(term)]
        terms = [
            (times, read(term) if term in whole and whole[1:] else self._within(term, place, own))
            for times, term in node.terms
        ]
        return plain_sum(terms, node.constant)

    def _from_dice(self, node: Node, place: int) -> Node:
        """With its own arithmetic in place of each number that was set from the dice."""
        return substitute(node, lambda leaf: self._values[leaf, place])

    def _value_of(self, of: tuple[Leaf, int]) -> Node:
        (number, place), code = of, self._readings.code
        if not isinstance(number, Column) or number.key < 0:
            return number
        origins, since = self._readings.last_writes(number.key, place)
        at = min(origins, default=place)
        if len(origins) != 1 or not self._throw < at < place or not since.isdisjoint(self._hands):
            return number
        if type(code[at]) is not do.Assign:
            return number
        value = self._from_dice(cast("Node", code[at].inputs[0]), at)
        fits = operations(value) <= _LONGEST and self._has_dice(value)
        return value if fits and self._can_be_read(value, place, None) else number

    def _can_be_read(self, node: Node, place: int, own: Column | None) -> bool:
        """At the throw, with the same value. What can fail is left where a condition guards it."""
        if may_be_a_fault(node) or _carries(node, own):
            return False
        parts = list(leaves(node))
        if any(isinstance(part, Dependent) for part in parts):
            return False
        reads = [self._names.reads(part).keys for part in parts]
        thrown = set[int]().union(*(keys for keys in reads if keys <= self._hands))
        others = set[int]().union(*(keys for keys in reads if not keys <= self._hands))
        pasts = [self._readings.last_writes(key, place) for key in thrown]
        changed = set(self._readings.code[self._throw].writes).union(*(p.since for p in pasts))
        return (
            all(past.origins == {self._throw} for past in pasts)
            and others.isdisjoint(changed)
            and all(self._readings.is_set(key, self._throw) for key in others)
        )

    def _given(self, node: Node) -> Node:
        if isinstance(node, Const) or self._names.reads(node).keys <= self._hands:
            return node
        if not self._has_dice(node):
            if isinstance(node, Column) and self._readings.is_known(node.key):
                return node
            return self.known.setdefault(node, Column(len(self._names.variables) + len(self.known)))
        if isinstance(node, Op):
            return replace(node, args=tuple(map(self._given, node.args)))
        assert isinstance(node, Sum)
        terms = [(times, self._given(term)) for times, term in node.terms if self._has_dice(term)]
        if rest := [(times, term) for times, term in node.terms if not self._has_dice(term)]:
            terms.append((1, self._given(plain_sum(rest))))
        return plain_sum(terms, node.constant)


def _carries(node: Node, own: Column | None) -> bool:
    """Whether a number's new value is its old one, or that and more. It may then be a counter."""
    if isinstance(node, Sum):
        return any(_carries(term, own) for _, term in node.terms)
    if isinstance(node, Op) and node.name in ("if", "max", "min"):
        return any(_carries(arg, own) for arg in node.args[node.name == "if" :])
    return node == own
