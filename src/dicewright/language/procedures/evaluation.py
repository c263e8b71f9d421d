"""Turning an expression into a function of a procedure's values, which is called for every state.

The values are a list, by key, with None for one that has not been set.
"""

from collections.abc import Callable, Container, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, cast

from dicewright.errors import DicewrightError
from dicewright.language.arithmetic import COMPARISONS, OPERATIONS
from dicewright.language.binding.values import FaceChoice
from dicewright.language.nodes import (
    Cancel,
    Column,
    Const,
    Dependent,
    Dice,
    Fault,
    Join,
    Node,
    Only,
    Op,
    Rank,
    Reading,
    Sets,
    Sum,
    Term,
    Total,
    View,
    inputs,
    is_plain,
    sources,
    views_under,
)
from dicewright.language.parsing.syntax import Formula
from dicewright.language.procedures.hands import Hand, Hands, hand_of, without
from dicewright.language.procedures.instructions import Expression, Values, Whole
from dicewright.language.procedures.names import OWN, Names
from dicewright.language.throwing.reading import DiceReader, Lying, cancelled, in_sets, ranked
from dicewright.support.budget import spend

Function = Callable[[list[Any]], Any]

_MOST_KEPT = 200_000
_MOST_FUNCTIONS = 2_000
_FEW_DICE = 20


class Memo(dict[Any, Any]):
    """A function's results by its one argument. Looking one up costs no call."""

    def __init__(self, work_out: Callable[[Any], Any]) -> None:
        self._work_out = work_out

    def __missing__(self, key: Any) -> Any:
        if len(self) >= _MOST_KEPT:
            self.clear()
        value = self[key] = self._work_out(key)
        return value


def getter(keys: Sequence[int]) -> Callable[[Sequence[Any]], Values]:
    """Gives the values at these keys, always as a tuple."""
    if len(keys) == 1:
        [key] = keys
        return lambda values: (values[key],)
    return itemgetter(*keys) if keys else lambda _: ()


class Evaluator:
    """The keys in `started` have a value from the start, and need no check that they do."""

    def __init__(self, names: Names, hands: Hands, started: Container[int]) -> None:
        self.names, self.hands, self._started = names, hands, started
        self._readings: dict[Reading | View | Column, Memo] = {}
        self._in_order = Memo(self._sorted)
        self._functions: dict[int, tuple[Node, Function]] = {}

    def inputs(self, expressions: Sequence[Expression], where: Formula | None) -> Function:
        """Gives all of their values as a tuple. Each must be known for certain."""
        if {Const}.issuperset(map(type, expressions)):
            constant = tuple([cast(Const, one).value for one in expressions])
            return lambda _: constant
        return _as_tuple([self.certain(self.function(one, where)) for one in expressions])

    def together(self, nodes: Sequence[Node]) -> Callable[[list[Any]], Values]:
        """Gives all of their values as a tuple."""
        return _as_tuple([self.function(node, None) for node in nodes])

    def cached(self, node: Node) -> Function:
        """As `function`, for a node that is worked out again and again."""
        # By id, as a node's hash walks its whole tree. An entry keeps its node, and so its id.
        if id(node) not in self._functions:
            if len(self._functions) >= _MOST_FUNCTIONS:
                self._functions.clear()
            self._functions[id(node)] = node, self.function(node, None)
        return self._functions[id(node)][1]

    def certain(self, function: Function) -> Function:
        """For a value that decides what happens next. Here, every value is certain."""
        return function

    def function(self, node: Expression, where: Formula | None) -> Function:
        # The usual kinds come before the `match`, which is slow.
        if type(node) is Column and node.key >= 0:
            return self._value(node.key, where)
        if isinstance(node, Sum):
            return self.sum(node, where)
        if isinstance(node, Op):
            return self.operation(node, where)
        match node:
            case Const(value):
                return lambda _: value
            case FaceChoice():
                return lambda _: node
            case Fault():
                return lambda _: _raise(node.error())
            case Whole(key):
                return self._value(key, where)
            case Dependent(deciding, then):
                decide = self.certain(self.function(deciding, where))
                case = cache(lambda value: self.function(then(int(value)), where))
                return lambda values: case(decide(values))(values)
            case Dice() if self.names.variables[key := self.names.holder(node)[0]].kind == "dice":
                return self._value(key, where)
            case Join() | Only() | Rank() | Sets() | Cancel() | Total() if self._is_loose(node):
                return self._of_loose_dice(node, where)
        return self._reading(node, where)

    def _of_loose_dice(self, node: View | Total, where: Formula | None) -> Function:
        """The usual ways to take and total them, each of which is quicker than a `DiceReader`."""
        match node:
            case Join() | Only():
                return self._die_by_die(node, where)
            case Rank() | Sets():
                return self._taken(node, where)
            case Cancel():
                return self._cancelled(node, where)
            case Total([Term(of=Rank() as rank) as term]):
                return self._total_of_rank(term, rank, where)
            case Total([Term(of=Sets() | Cancel()) as term]):
                dice, score = self.function(term.of, where), self._scorer(term)
                return lambda values: sum(map(score, dice(values)))
            case Total([_, _, *_] as terms) if len(self.names.reads(node).hands) > 1:
                # Each hand comes up again far more often than they all do together.
                parts = [self.function(Total((term,)), where) for term in terms]
                return lambda values: sum([part(values) for part in parts])
        return self._reading(node, where)

    def _taken(self, view: Rank | Sets, where: Formula | None) -> Function:
        """Kept by the hand that it takes from, which many states and many views of it share."""

        def take(hand: Hand) -> Hand:
            spend(5 + len(hand) / 2, "Reading the dice")
            dice = sorted(self.hands.dice(hand))
            return hand_of(ranked(dice, view) if isinstance(view, Rank) else in_sets(dice, view))

        known, dice = self._readings.setdefault(view, Memo(take)), self.function(view.of, where)
        return lambda values: known[dice(values)]

    def _cancelled(self, view: Cancel, where: Formula | None) -> Function:
        def left(hands: tuple[Hand, Hand]) -> Hand:
            spend(7 + sum(map(len, hands)) / 2, "Reading the dice")
            dice, others = map(self.hands.dice, map(self._in_order.__getitem__, hands))
            return hand_of(cancelled(dice, others, view.every))

        known, dice = self._readings.setdefault(view, Memo(left)), self.function(view.of, where)
        by, lying = self.function(view.by, where), self.hands.lying
        # Where no two different dice show one face, there is no tie over which is cancelled.
        is_untied = Memo(lambda hand: len({lying[code].face for code in hand}) == len({*hand}))

        def cancel(values: list[Any]) -> Hand:
            hand, others = dice(values), by(values)
            spend(1 + len(hand) / 20, "Reading the dice")
            rest = without(hand, others) if not view.every and is_untied[hand] else None
            return known[hand, others] if rest is None else rest

        return cancel

    def _total_of_rank(self, term: Term, rank: Rank, where: Formula | None) -> Function:
        """Only faces count, so it is no matter which of two equal dice is taken."""
        dice, score, in_order = self.function(rank.of, where), self._scorer(term), self._in_order
        start, stop = rank.skip, None if rank.take is None else rank.skip + rank.take
        taken = (
            slice(~start, stop if stop is None else ~stop, -1)
            if rank.from_top
            else slice(start, stop)
        )
        return lambda values: sum(map(score, in_order[dice(values)][taken]))

    def _scorer(self, term: Term) -> Callable[[int], int]:
        lying = self.hands.lying
        return Memo(lambda code: term.score(lying[code].face)).__getitem__

    def _sorted(self, hand: Hand) -> list[int]:
        spend(2 + len(hand) / 4, "Reading the dice")
        return self.hands.in_order(hand)

    def _is_loose(self, node: View | Total) -> bool:
        """Whether it reads only dice that belong to no ruleset."""
        return all(self.names.variables[key].kind == "dice" for key in self.names.reads(node).hands)

    def _die_by_die(self, view: Join | Only, where: Formula | None) -> Function:
        """These are sooner done than looked up, and several hands seldom come together again."""
        parts = [self.function(one, where) for one in inputs(view)]
        if isinstance(view, Join):

            def join(values: list[Any]) -> Hand:
                if len(codes := [code for part in parts for code in part(values)]) > _FEW_DICE:
                    spend(len(codes) / 10, "Reading the dice")
                return tuple(sorted(codes))

            return join
        [dice], lying = parts, self.hands.lying
        passes = Memo(lambda code: view.passes(lying[code].face)).__getitem__
        return lambda values: tuple(filter(passes, dice(values)))

    def _value(self, key: int, where: Formula | None) -> Function:
        if key in self._started:
            return itemgetter(key)
        return lambda values: (
            value if (value := values[key]) is not None else self.unset(key, where)
        )

    def unset(self, key: int, where: Formula | None) -> Any:
        if key == OWN:
            raise DicewrightError("Say which dice: this rule throws them in its steps, by name.")
        variable = self.names.variables[key]
        raise (where or variable.written).error(
            f"'{variable.name}' can be read before it is set, when the step that sets it is "
            "skipped. Give it a start in [state]."
        )

    def sum(self, node: Sum, where: Formula | None) -> Function:
        constant = node.constant
        terms = [(times, self.function(term, where)) for times, term in node.terms]
        if len(terms) == 1:
            [(times, only)] = terms
            return lambda values: times * only(values) + constant
        if len(terms) == 2:
            (a, first), (b, second) = terms
            return lambda values: a * first(values) + b * second(values) + constant

        def add_up(values: list[Any]) -> Any:
            total = constant
            for times, term in terms:
                total = times * term(values) + total
            return total

        return add_up

    def operation(self, node: Op, where: Formula | None) -> Function:
        name, args = node.name, [self.function(arg, where) for arg in node.args]
        first, second, last = args[0] if args else None, args[1:2], args[-1:]
        if name == "first" or first is None:
            return lambda values: next((at for at, arg in enumerate(args) if arg(values)), -1)
        if name == "if":
            [yes], [no] = second, last
            return lambda values: yes(values) if first(values) else no(values)
        if name in ("and", "or"):
            return _chained(name, args)
        if node.cells is not None or node.fault:
            return _guarded(node, args)
        operate = OPERATIONS[name]
        if name in COMPARISONS and isinstance(right := node.args[1], Const):
            constant = right.value
            return lambda values: operate(first(values), constant)
        if len(args) == 2:
            [other] = second
            return lambda values: operate(first(values), other(values))
        return lambda values: operate(*[arg(values) for arg in args])

    def _reading(self, node: Reading | View | Column, where: Formula | None) -> Function:
        """What is read from dice is kept by hand, since the same hands come up again and again."""
        keys = sorted(self.names.reads(node).hands)
        if (known := self._readings.get(node)) is None:
            known = self._readings[node] = Memo(self._reader(node, keys))
        if len(keys) == 1:
            hand = self._value(keys[0], where)
            return lambda values: known[hand(values)]
        hands = [self._value(key, where) for key in keys]
        return lambda values: known[tuple([hand(values) for hand in hands])]

    def _reader(self, node: Reading | View | Column, keys: list[int]) -> Callable[[Any], Any]:
        if isinstance(node, Column):
            name = self.names.asks[-1 - node.key][1]
            return lambda roll: self._asked(roll, name)
        places = {dice: self.names.holder(dice) for dice in sources(node)}
        steps = 5 + 5 * len(list(views_under(node)))

        def read(held: Any) -> Any:
            hands = dict(zip(keys, [held] if len(keys) == 1 else held, strict=True))

            def group(dice: Dice) -> list[Lying]:
                key, within = places[dice]
                return self.hands.dice(hands[key], dice.stage, within)

            spend(steps + sum(map(len, hands.values())), "Reading the dice")
            reader = DiceReader(group)
            return hand_of(reader.dice(node)) if isinstance(node, View) else reader.value(node)

        if len(keys) == 1 and isinstance(node, Total) and is_plain(node) and self._is_loose(node):
            score = Memo(lambda code: read((code,))).__getitem__
            return lambda hand: sum(map(score, hand))
        return read

    def _asked(self, roll: Hand | Callable[[str], int], name: str) -> int:
        """A roll by a procedure is held as the function that reads its results."""
        if callable(roll):
            return roll(name)
        rule = self.hands.rule_of(roll)
        assert rule
        spend(20 + 2 * len(roll), "Reading the dice")
        return self.hands.reader(roll).value(rule.setup.expression(name))


def _as_tuple(parts: Sequence[Function]) -> Callable[[list[Any]], Values]:
    match parts:
        case [only]:
            return lambda values: (only(values),)
        case [first, second]:
            return lambda values: (first(values), second(values))
    return lambda values: tuple([part(values) for part in parts])


def _chained(name: str, args: Sequence[Function]) -> Function:
    if len(args) == 1:
        return args[0]
    half = len(args) // 2
    first, rest = _chained(name, args[:half]), _chained(name, args[half:])
    if name == "and":
        return lambda values: first(values) and rest(values)
    return lambda values: first(values) or rest(values)


def _guarded(node: Op, args: Sequence[Function]) -> Function:
    """A division or a look-up, which may have no answer."""
    cells, fault = node.cells, node.fault
    operate: Callable[..., int]
    operate = OPERATIONS[node.name] if cells is None else lambda *key: cells[key]

    def work_out(values: list[Any]) -> Any:
        known = [arg(values) for arg in args]
        try:
            return operate(*known)
        except (ZeroDivisionError, KeyError):
            assert fault
            raise fault.error() from None

    return work_out


def _raise(error: DicewrightError) -> Any:
    raise error
