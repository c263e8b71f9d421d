"""For one throw, draw or choice: each way that it can change the values which are still needed.

If all that is read of a d20 is `attack >= 9`, its table has two rows: a miss with the weight 8,
and a hit with 12.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from itertools import count
from typing import Any

from dicewright.errors import DicewrightError
from dicewright.exact.bounds.intervals import ends, is_sure
from dicewright.exact.means import linear_mean
from dicewright.exact.procedures.dealing import read_from_deal
from dicewright.exact.procedures.decks import deals
from dicewright.exact.procedures.faces import FaceClasses
from dicewright.exact.procedures.in_order import Unthrown
from dicewright.exact.procedures.landings import Landings, endless
from dicewright.exact.procedures.reduction import Reduction, ReductionError
from dicewright.exact.procedures.rows import (
    Factor,
    Table,
    crossed,
    table_read,
    table_with,
    without_bounds,
)
from dicewright.exact.procedures.subsets import Subsets
from dicewright.exact.procedures.throws import Throws, setup_of
from dicewright.exact.procedures.uncertain import Expected, StateEvaluator
from dicewright.exact.procedures.unthrown import UnthrownHands
from dicewright.exact.weights import Weights, merged
from dicewright.language.binding.setup import Setup
from dicewright.language.nodes import (
    Column,
    Const,
    Dependent,
    Fault,
    Node,
    Op,
    Sum,
    Total,
    is_plain,
    leaves,
)
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.evaluation import Memo
from dicewright.language.procedures.hands import Cast, Hand, Hands
from dicewright.language.procedures.instructions import Values
from dicewright.language.procedures.names import OWN, folded
from dicewright.support.budget import paced, spend

_PLAIN_DICE = -1


@dataclass
class Tables:
    """Endless throws are followed until no more than `tolerance` of their chance is uncertain."""

    reduction: Reduction
    evaluator: StateEvaluator
    landings: Mapping[FaceClasses | None, Landings]
    throws: Throws
    tolerance: Fraction

    def __post_init__(self) -> None:
        self._procedure = self.reduction.readings.procedure
        self.unthrown = UnthrownHands(self.reduction)
        self.has_given_means = False
        """Whether the tail of some endless throw stands as one row, with only its mean."""
        self.has_unfollowed = False
        """Whether exploding dice were listed. No smaller tolerance follows those further."""

    def landings_of(self, key: int) -> Landings:
        return self.landings[self.reduction.face_classes.get(key)]

    def written(self, place: int) -> list[int]:
        """The keys that a row of this instruction's tables has values for."""
        writes, live = self._procedure.code[place].writes, self.reduction.live[place + 1]
        return [*filter(live.__contains__, writes), *self.reduction.needed[place]]

    def maker(self, place: int, given: Mapping[int, Any]) -> Callable[[Values], Table]:
        """Makes a table from the instruction's inputs, with the values that its readings use."""
        make = self._maker(place, given)
        if self.reduction.corrections.bounds != "dropped":
            return make
        return lambda inputs: without_bounds(make(inputs))

    def _maker(self, place: int, given: Mapping[int, Any]) -> Callable[[Values], Table]:
        instruction, hands = self._procedure.code[place], self._procedure.hands
        readings = {
            key: self.reduction.readings.by_key[key].node for key in self.reduction.needed[place]
        }
        written, writes = self.written(place), instruction.writes
        kept = {key for key in writes if key in written}
        values = [given.get(key) for key in range(self.reduction.readings.size)]
        open_ = {key: _settled(n, given) for key, n in readings.items()} if given else readings
        if isinstance(instruction, do.Throw):
            return self._thrower(instruction, written, values, open_)
        readers = Memo(lambda _: self._reader(written, readings))
        if isinstance(instruction, do.Choose):
            rows = Memo(lambda one: table_read(writes, {one: 1}, 1, values, readers[place]).rows[0])
            adds_up = not kept and all(type(n) is Total and is_plain(n) for n in readings.values())
            return _chooser(instruction, hands, rows.__getitem__, len(written) * adds_up)

        def make(inputs: Values) -> Table:
            ways: Mapping[Values, int]
            landings = self.landings_of(writes[0])
            match instruction:
                case do.Draw():
                    instruction.check(inputs[0], inputs[1:])
                    table = None if kept else self._dealt(instruction, inputs, values, open_)
                    if kept == {writes[-1]}:
                        table = self._undealt(instruction, inputs, written, values, open_)
                    if table:
                        return table
                    ways = deals(hands, inputs[0], inputs[1:], instruction.weights)
                case do.Take() if isinstance(inputs[0], Unthrown):
                    ways = self.unthrown.taken(instruction, *inputs)
                case do.Take():
                    ways = {instruction.taken(hands, *inputs): 1}
                case _:
                    self._allow_for_explosions(landings, inputs[0])
                    ways = {(hand,): w for hand, w in landings.landed(inputs[0]).items()}
            return table_read(writes, ways, sum(ways.values()), values, readers[place])

        return make

    def _reader(
        self, written: Sequence[int], readings: Mapping[int, Node]
    ) -> Callable[[list[Any]], Values]:
        return self.evaluator.together([readings.get(key, Column(key)) for key in written])

    def _thrower(
        self, throw: do.Throw, written: list[int], values: list[Any], readings: Mapping[int, Node]
    ) -> Callable[[Values], Table]:
        """The one-throw solver gives what it can. Dice that it cannot are listed hand by hand."""
        names = self._procedure.names
        unit = {k: k if names.variables[k].kind == "roll" else _PLAIN_DICE for k in throw.writes}
        kept, units = unit.keys() & written, set(unit.values())
        if not kept and units <= {_PLAIN_DICE, OWN}:
            asked, [one] = list(readings.values()), units
            return lambda inputs: table_with(*self._solved(throw.casts(inputs), one, asked)[:2])
        listed = self._listed(unit, kept, readings.values())
        wanted_of: dict[int, dict[Node, int]] = {
            key: {} for key in names.may_not_end(throw.writes) if key not in listed
        }
        keys = count(self.reduction.readings.size)
        queued = {key: self.unthrown.totals(key, readings.values()) for key in kept}
        owed = {one: next(keys) for totals in queued.values() for one in totals or ()}

        def handed_over(node: Node) -> Node:
            if owed and node in owed:
                return Column(owed[node])
            hands = names.reads(node).hands
            if hands and hands.isdisjoint(listed) and len(units := {unit[h] for h in hands}) == 1:
                return Column(wanted_of.setdefault(units.pop(), {}).setdefault(node, next(keys)))
            if isinstance(node, Sum):
                return Sum(tuple([(n, handed_over(one)) for n, one in node.terms]), node.constant)
            if isinstance(node, Op):
                return Op(node.name, tuple(map(handed_over, node.args)), node.fault, node.cells)
            return node

        nodes = {key: handed_over(node) for key, node in readings.items()}
        row_of = self._reader(written, nodes)

        def make(inputs: Values) -> Table:
            casts = dict(zip(throw.writes, throw.casts(inputs), strict=True))
            factors = [
                self._hands(key, casts[key], queued.get(key), owed) for key in sorted(listed)
            ]
            for one, wanted in wanted_of.items():
                own = [casts[key] for key in casts if unit[key] == one and key not in listed]
                table = self._solved(own, one, list(wanted))
                factors.append(Factor(list(wanted.values()), table.rows, table.denominator))
            return table_read(*reduce(crossed, factors or [Factor([], {(): 1}, 1)]), values, row_of)

        return make

    def _hands(
        self, key: int, cast: Cast, totals: Sequence[Node] | None, keys: Mapping[Node, int]
    ) -> Factor:
        """With `totals`, which have these `keys`, the dice are left unthrown if they can be."""
        self.reduction.note_thrown(key, (kind for kind, _ in cast.setup.runs))
        self._allow_for_explosions(self.landings_of(key), cast.air)
        ways: Mapping[Values, int]
        if totals is None:
            ways = {(hand,): w for hand, w in self.landings_of(key).thrown(cast).items()}
        else:
            ways = self.unthrown.thrown(key, cast, self.landings_of(key), totals)
        return Factor([key, *map(keys.__getitem__, totals or ())], ways, sum(ways.values()))

    def _allow_for_explosions(self, landings: Landings, hand: Hand) -> None:
        """Dice that explode leave some chance unsettled when listed. Best play allows none."""
        if not landings.explodes(hand):
            return
        if self._procedure.plays_best:
            raise endless("they are kept or chosen from under best play")
        self._allow_for_bounds()
        self.has_unfollowed = True

    def _allow_for_bounds(self) -> None:
        if not self.reduction.corrections.uncertain:
            raise ReductionError(self.reduction.corrections._replace(uncertain=True))

    def _undealt(
        self,
        draw: do.Draw,
        inputs: Values,
        written: list[int],
        values: list[Any],
        readings: Mapping[int, Node],
    ) -> Table | None:
        """For one hand whose cards need be drawn only as they are reached."""
        (deck, *counts), key = inputs, draw.writes[-1]
        read = self._procedure.names.reads(*readings.values()).hands
        is_alone = len(counts) == 1 and read <= {key}
        totals = self.unthrown.totals(key, readings.values()) if is_alone else None
        if totals is None or draw.weights or not counts[0]:
            return None
        columns = {one: Column(at) for at, one in enumerate(totals, len(values))}
        nodes = {
            at: folded(one, lambda leaf: columns.get(leaf, leaf)) for at, one in readings.items()
        }
        ways = self.unthrown.drawn(key, deck, counts[0], totals)
        keys = [key, *(one.key for one in columns.values())]
        return table_read(keys, ways, sum(ways.values()), values, self._reader(written, nodes))

    def _listed(
        self, unit: Mapping[int, int], kept: set[int], readings: Iterable[Node]
    ) -> set[int]:
        names, listed = self._procedure.names, set(kept)
        parts = [(leaf, names.reads(leaf).hands) for node in readings for leaf in leaves(node)]
        for leaf, hands in parts:
            units = {unit[key] for key in hands}
            if len(units) > 1 or not (units <= {_PLAIN_DICE, OWN} or isinstance(leaf, Column)):
                listed |= hands
        while more := {key for _, hands in parts if hands & listed for key in hands} - listed:
            listed |= more
        return listed

    def _solved(self, casts: Sequence[Cast], unit: int, nodes: list[Node]) -> Weights:
        if unit != _PLAIN_DICE and unit != OWN:
            as_named = partial(_as_named, setup_of(casts), self._procedure.names.asks)
            nodes = [folded(node, as_named) for node in nodes]
        if (table := self.throws.weights(casts, nodes, self.tolerance)).whole:
            return table
        self._allow_for_bounds()
        if not self.reduction.query.for_mean or (setup := setup_of(casts)).has_steps:
            return table
        found = _with_mean(table, lambda at: linear_mean(setup, nodes[at], lambda _: None))
        self.has_given_means |= found is not None
        return found or table

    def _dealt(
        self, draw: do.Draw, inputs: Values, values: list[Any], readings: Mapping[int, Node]
    ) -> Table | None:
        """A hand that decides which faces are read, as a turned-up card does, is listed first."""
        names, hands, (deck, *dealt) = self._procedure.names, self._procedure.hands, draw.writes
        counts, nodes = dict(zip(dealt, inputs[1:], strict=True)), list(readings.values())
        deciding = names.reads(*names.deciding(nodes)).hands
        # For one card, listing the deck is quicker.
        if draw.weights or sum(inputs[1:]) == 1 or deck in deciding or deciding.issuperset(dealt):
            return None
        first = {key: counts.pop(key) for key in dealt if key in deciding}
        read = names.reads(*nodes).hands
        earlier = sorted(read - {deck, *counts})
        # Cards that nothing looks at might as well stay in the deck.
        if deck not in read and not read.isdisjoint(counts):
            counts = {key: count for key, count in counts.items() if key in read}
        wanted = {names.variables[key].group: count for key, count in counts.items()}
        ways, values, tables = deals(hands, inputs[0], [*first.values()], {}), values[:], []
        total = sum(ways.values())

        def decided(leaf: Node) -> Node:
            if not isinstance(leaf, Dependent):
                return leaf
            value = self._procedure.evaluator.cached(folded(leaf.value, decided))(values)
            return folded(leaf.then(int(value)), decided)

        for deal in paced(list(ways), "hands that decide which cards are read"):
            for key, hand in zip((deck, *first), deal, strict=True):
                values[key] = hand
            held = {names.variables[key].group: values[key] for key in (deck, *earlier)}
            asked = [folded(node, decided) for node in nodes] if deciding else nodes
            if not (
                table := read_from_deal(hands, held, names.variables[deck].group, wanted, asked)
            ):
                return None
            rows = {row: weight * ways[deal] for row, weight in table.rows.items()}
            tables.append(Weights(rows, table.denominator * total))
        return table_with(*merged(tables)[:2])


def _as_named(setup: Setup, asks: Sequence[tuple[int, str]], leaf: Node) -> Node:
    return setup.expression(asks[-1 - leaf.key][1]) if isinstance(leaf, Column) else leaf


def _with_mean(table: Weights, mean_of: Callable[[int], Fraction | None]) -> Weights | None:
    """The uncertain rows as a single row, which has what is left of their one value's mean.

    None if they differ in another value too. `mean_of` takes a value's place in the rows.
    """
    rows = {row: weight for row, weight in table.rows.items() if is_sure(row)}
    columns = list(zip(*(row for row in table.rows if row not in rows), strict=True))
    at, *others = (
        at for at, one in enumerate(columns) if len(set(one)) > 1 or not isinstance(one[0], int)
    )
    if others or (mean := mean_of(at)) is None:
        return None
    lows, highs = zip(*map(ends, columns[at]), strict=True)
    weight = table.denominator - sum(rows.values())
    left = mean * table.denominator - sum(row[at] * w for row, w in rows.items())
    tail = [column[0] for column in columns]
    tail[at] = Expected(min(lows), max(highs), left / weight)
    return table._replace(rows=rows | {tuple(tail): weight})


def _settled(node: Node, numbers: Mapping[int, int]) -> Node:
    """A reading, with the numbers that its faces and ranks depend on filled in."""

    def filled(leaf: Node) -> Node:
        if isinstance(leaf, Column) and leaf.key >= 0:
            if numbers[leaf.key] is None:
                message = "A face or a rank is read before it is set. Give it a start in [state]."
                raise DicewrightError(message)
            return Const(int(numbers[leaf.key]))
        if not isinstance(leaf, Dependent):
            return leaf
        if isinstance(value := folded(leaf.value, filled), Const | Fault):
            return value if isinstance(value, Fault) else folded(leaf.then(value.value), filled)
        example = leaf.example and folded(leaf.example, filled)
        return Dependent(value, lambda known: folded(leaf.then(known), filled), example)

    return folded(node, filled)


def _chooser(
    choice: do.Choose, hands: Hands, row_of: Callable[[Values], Values], sums: int
) -> Callable[[Values], Table]:
    """If a row is only sums and counts of the chosen dice, `sums` is how many. Otherwise 0."""
    subsets = Subsets(lambda code: row_of(((code,),)), sums) if sums else None

    def table(inputs: Values) -> Table:
        if subsets and (found := subsets.choices(tuple(hands.in_order(inputs[0])), *inputs[1:3])):
            return Table(*found, 0)
        options = choice.options(hands, inputs)
        spend(3 + len(options), "Listing the choices")
        rows = list(map(row_of, options))
        first = dict(zip(reversed(rows), reversed(options), strict=True))
        rows = list(dict.fromkeys(rows))
        return Table(rows, list(map(first.__getitem__, rows)), 0)

    return table
