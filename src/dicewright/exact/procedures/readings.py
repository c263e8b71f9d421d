"""Reading dice as they are thrown, so that a state need not hold them.

After `throw = { attack = "d20" }`, a step may ask only whether `attack >= 9`. That reading becomes
a value of its own, worked out at the throw. If nothing else needs the die, twenty states are two.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from dicewright.exact.procedures.uses import Uses
from dicewright.language.arithmetic import plain_sum
from dicewright.language.nodes import (
    NOTHING,
    Column,
    Const,
    Dependent,
    Dice,
    Fault,
    Node,
    Op,
    PairOff,
    Pattern,
    Sum,
    Total,
    View,
    is_plain,
    leaves,
    views_under,
)
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.evaluation import Memo
from dicewright.language.procedures.instructions import Expression
from dicewright.language.procedures.names import folded_within
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.rewriting import remap, remap_reading
from dicewright.support.budget import spend

KNOWN = "what is known before a throw"
"""The name of a number that any reading may be given."""

_START = _A_CHOICE = -1
_DEEPEST = 4


class EarlyReading(NamedTuple):
    """It is worked out whenever all its `hands` are written, from them and what is `given`.

    That is the numbers that it reads, and for cards that are drawn, any earlier hands.
    """

    node: Node
    hands: set[int]
    given: set[int]


class LastWrites(NamedTuple):
    """The places where a hand may last have been written, and what may have changed since."""

    origins: set[int]
    since: set[int]


class Readings:
    """`inputs` has each instruction's inputs, with a `Column` for each reading in `by_key`."""

    def __init__(self, procedure: Procedure) -> None:
        self.procedure, self.code, self.names = procedure, procedure.code, procedure.names
        self.by_key: dict[int, EarlyReading] = {}
        self._keys: dict[tuple[Node, frozenset[int]], int] = {}
        self.following = [do.successors(procedure.code, at) for at in range(len(procedure.code))]
        self._before: list[list[int]] = [[_START], *[[] for _ in procedure.code]]
        for place, some in enumerate(self.following):
            for to in some:
                self._before[to].append(place)
        self._writes = Memo(self._last_writes)
        self._traces: dict[tuple[Node, object], Node] = {}
        self._sets_dice = {
            place
            for place, one in enumerate(procedure.code)
            if type(one) is do.Assign and self.names.variables[one.writes[0]].holds_dice
            if isinstance(one.inputs[0], View)
            if 0 < sum(isinstance(part, Dice) for part in views_under(one.inputs[0])) <= _DEEPEST
        }
        self.inputs: list[list[Any]] = []
        self.uses = [Uses() for _ in procedure.code]
        self.changes: dict[int, tuple[Node, bool]] = {}
        """Where a number is assigned: what is added to it, and whether it may be set anew."""
        for place, one in enumerate(procedure.code):
            inputs: list[Any] = list(one.inputs)
            for at, node in enumerate(inputs):
                if type(node) is not Const and isinstance(node, Node):
                    inputs[at] = self._number(node, place)
            self.inputs.append(inputs)
            if type(one) is do.Assign and not self.names.variables[one.writes[0]].holds_dice:
                [key], [node] = one.writes, inputs
                self.changes[place] = self.uses[place].note_change(node, key, self.names)
            elif inputs:
                self.uses[place].note(inputs, self.names)

    @property
    def size(self) -> int:
        """How many values there are, with the readings."""
        return len(self.names.variables) + len(self.by_key)

    def at_end(self, node: Node) -> Node:
        return self._number(node, len(self.code))

    def written_as(self, reading: Node) -> Node:
        """What the file has, of which this is one hand's share or the same from earlier dice."""
        return next((key[0] for key, made in self._traces.items() if made == reading), reading)

    def last_writes(self, key: int, place: int) -> LastWrites:
        found: LastWrites = self._writes[key, place]
        return found

    def is_set(self, key: int, place: int) -> bool:
        """Whether it has a value on every way to this place."""
        return key in self.procedure.start or _START not in self.last_writes(key, place).origins

    def is_known(self, key: int) -> bool:
        return 0 <= key < len(self.names.variables) and self.names.variables[key].name == KNOWN

    def _last_writes(self, of: tuple[int, int]) -> LastWrites:
        """That of a hand at a place, by going back along every way there."""
        (key, place), code = of, self.code
        origins, since, passed = set[int](), set[int](), self._before[place][:]
        seen = set(passed)
        for at in passed:
            if at == _START or key in code[at].writes:
                origins.add(at)
                continue
            since.update(code[at].writes, [_A_CHOICE] * (type(code[at]) is do.Choose))
            for one in self._before[at]:
                if one not in seen:
                    seen.add(one)
                    passed.append(one)
        spend(2 + len(passed), "Reading the steps")
        return LastWrites(origins, since)

    def _number(self, node: Node, place: int) -> Node:
        if type(node) is Const or type(node) is Fault or (type(node) is Column and node.key >= 0):
            return node
        traced = self._traced(node, place) if self._sets_dice else node
        for form in (node,) if traced is node else (traced, node):
            if early := self._early(form, place):
                # One expression may be worked out as either of two hands is drawn.
                key = self._keys.setdefault((form, frozenset(early.hands)), self.size)
                if key == self.size:
                    self.by_key[key] = early
                return Column(key)
        if isinstance(node, Total) and not _is_single(node):
            terms = [(term.times, Total((term._replace(times=1),))) for term in node.terms]
            return self._number(Sum(tuple(terms)), place)
        if len(apart := self._by_hands(node)) > 1:
            return self._number(Sum(tuple([(1, part) for part in apart])), place)
        if isinstance(node, Sum):
            if len(dice := [t for t in node.terms if self._only_reads_dice(t[1])]) > 1:
                dice = [term for term in dice if self._early(term[1], place)]
            if len(dice) > 1 and self._early(together := Sum(tuple(dice)), place):
                others = [term for term in node.terms if term not in dice]
                node = Sum(((1, together), *others), node.constant)
            parts = [(times, self._number(term, place)) for times, term in node.terms]
            return plain_sum(parts, node.constant)
        if isinstance(node, Op):
            args = tuple([self._number(arg, place) for arg in node.args])
            return Op(node.name, args, node.fault, node.cells)
        if isinstance(node, Dependent):
            return replace(node, value=self._number(node.value, place))
        return node

    def _by_hands(self, node: Node) -> list[Node]:
        """A count or sum of several hands, as one for each. They may be thrown far apart."""
        example = node.example if isinstance(node, Dependent) else node
        if not (isinstance(example, Total) and is_plain(example)):
            return []
        dice = dict.fromkeys(self.names.reads(example).dice)
        if len(dice) < 2 or (isinstance(node, Dependent) and self.names.reads(node.value).hands):
            return []
        return [self._of(node, {d: d if d == one else NOTHING for d in dice}) for one in dice]

    def _traced(self, node: Node, place: int) -> Node:
        """The same value, read from the dice that a `set` took its dice from.

        After `kept = "best(hand, 3)"`, `sum(kept)` can then be read as the hand is thrown.
        """
        views = {dice: self._source(dice, place) for dice in self.names.reads(node).dice}
        if all(dice == view for dice, view in views.items()):
            return node
        return self._of(node, views)

    def _of(self, node: Node, views: dict[Dice, View]) -> Node:
        """The same reading of other dice."""
        # Two `Dependent`s are equal only if they are one object.
        if (key := (node, frozenset(views.items()))) not in self._traces:
            self._traces[key] = _with_views(node, lambda dice: views.get(dice, dice))
        return self._traces[key]

    def _source(self, dice: Dice, place: int, depth: int = 0) -> View:
        past = self.last_writes(self.names.holder(dice)[0], place)
        if len(past.origins) != 1 or _A_CHOICE in past.since or depth > _DEEPEST:
            return dice
        if (place := min(past.origins)) not in self._sets_dice:
            return dice
        [view], [key] = self.code[place].inputs, self.code[place].writes
        assert isinstance(view, View)
        view = remap(view, lambda inner: self._source(inner, place, depth + 1))
        return view if self.names.reads(view).hands.isdisjoint({key, *past.since}) else dice

    def _early(self, node: Node, place: int) -> EarlyReading | None:
        """None unless it has the same value here as it had when its dice were thrown."""
        if not self._only_reads_dice(node):
            return None
        numbers, hands, _ = self.names.reads(node)
        if earlier := self._held_through_a_draw(node, hands, place):
            numbers, hands = numbers | earlier, hands - earlier
        pasts = [self.last_writes(key, place) for key in hands]
        for origins, since in pasts:
            # Across a choice only plain readings are held, since the policy's table must name them.
            named = _A_CHOICE not in since or type(node) in (Column, Pattern, PairOff)
            if origins != pasts[0].origins or since & numbers or not (named or _is_single(node)):
                return None
        return EarlyReading(node, hands, numbers) if hands else None

    def _held_through_a_draw(self, node: Node, hands: set[int], place: int) -> set[int]:
        """The hands that are read together with cards drawn after them, as `hole + board` are."""
        if len(hands) < 2 or any(self.names.variables[key].kind != "dice" for key in hands):
            return set()
        pasts = {key: self.last_writes(key, place) for key in hands}
        for origins, since in pasts.values():
            if all(at != _START and _deals_several(self.code[at]) for at in origins):
                earlier = {key for key in hands if pasts[key].origins != origins}
                changed = since.union(*(self.code[at].writes for at in origins))
                unset = {key for key in earlier if _START in pasts[key].origins}
                # What reads only the earlier hands is cheaper to hold than they are.
                joint = not any(self.names.reads(leaf).hands <= earlier for leaf in leaves(node))
                if joint and not earlier & changed and unset <= self.procedure.start.keys():
                    return earlier
        return set()

    def _only_reads_dice(self, node: Expression) -> bool:
        """What can fail is left where it stands, as a condition there may guard it."""
        waiting = [node]
        for part in waiting:
            if type(part) is Sum:
                waiting += [term for _, term in part.terms]
            elif type(part) is Op:
                if is_risky(part):
                    return False
                waiting += part.args
            elif type(part) is Column:
                if part.key >= 0 and not self.is_known(part.key):
                    return False
            elif type(part) in (Fault, Dependent) and (
                not self._is_number(part) or any(map(may_be_a_fault, self.names.deciding([part])))
            ):
                return False
        return True

    def _is_number(self, node: Expression) -> bool:
        if isinstance(node, Dependent):
            return all(map(self._is_number, self.names.cases(node)))
        return isinstance(node, Node) and not isinstance(node, Fault)


def _with_views(node: Node, change: Callable[[Dice], View]) -> Node:
    def changed(leaf: Node) -> Node:
        return remap_reading(leaf, change) if isinstance(leaf, Total | Pattern | PairOff) else leaf

    return folded_within(node, changed)


def is_risky(node: Op) -> bool:
    """Whether it is a look-up, or divides by what may be 0."""
    divisor = node.args[-1] if node.fault and node.cells is None else None
    return bool(node.fault) and not (type(divisor) is Const and divisor.value)


def may_be_a_fault(node: Node) -> bool:
    """As `can_fail`, but knowing that a division by a fixed number cannot."""
    if isinstance(node, Sum):
        return any(may_be_a_fault(term) for _, term in node.terms)
    if isinstance(node, Op):
        return is_risky(node) or any(map(may_be_a_fault, node.args))
    return isinstance(node, Fault)


def _deals_several(one: do.Instruction) -> bool:
    """One card is sooner listed and read than worked out number by number."""
    return type(one) is do.Draw and one.inputs[1:] != (Const(1),)


def _is_single(node: Node) -> bool:
    return isinstance(node, Total) and len(node.terms) == 1 and node.terms[0].times == 1
