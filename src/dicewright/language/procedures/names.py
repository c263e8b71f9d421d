"""What a procedure's names mean. Each is a numbered value: a number, flag, word, dice or roll.

In an expression a number is `Column(key)`, and dice are a `Dice` view under their name. What is
read from a roll by another ruleset, as in `ticks(roll)`, is a `Column` with a negative key.
A word is held as a number: its place among all the words that its name can be given.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

from dicewright.dice.die import Die, Face
from dicewright.errors import DicewrightError
from dicewright.language.arithmetic import add, apply
from dicewright.language.binding.functions import total
from dicewright.language.binding.scope import Scope
from dicewright.language.binding.values import TAKING_AWAY, Bound, FaceChoice, Number, Words
from dicewright.language.binding.words import meanings
from dicewright.language.nodes import (
    Column,
    Const,
    Dependent,
    Dice,
    Fault,
    Node,
    Op,
    Stage,
    Sum,
    Total,
    View,
    inputs,
    joined,
    leaves,
)
from dicewright.language.parsing.grammar import Syntax
from dicewright.language.parsing.syntax import MAX_LEVELS, Formula
from dicewright.language.procedures.holding import words_held
from dicewright.language.procedures.instructions import Expression, Whole
from dicewright.language.rulefile import model
from dicewright.language.rulefile.dice import readable
from dicewright.support.names import hint

OWN = 0
"""The key of the file's own pool and groups, which are thrown before the first step."""
TIMES_LEFT, DICE_TO_COME = "times left", "dice to come"

Holds = Literal["number", "flag", "word", "dice", "roll"]

_CONDITIONS = ("compare", "within", "both", "either", "negation")


class Variable(NamedTuple):
    """One that the file does not name is `hidden`, and `name` then says what it is for."""

    name: str
    key: int
    kind: Holds
    written: Formula
    rules: model.RuleFile | None
    hidden: bool
    group: str
    holds_dice: bool
    words: tuple[str, ...]

    def read(self, node: Node) -> Number | Words:
        """Its value, given the number that it holds."""
        return Words(node, self.words, True) if self.words else Number(node, self.kind == "flag")


class Reads(NamedTuple):
    numbers: set[int]
    hands: set[int]
    dice: list[Dice]

    @property
    def keys(self) -> set[int]:
        return self.numbers | self.hands


@dataclass
class Names:
    rules: model.RuleFile
    variables: list[Variable] = field(default_factory=list)
    by_group: dict[str, Variable] = field(default_factory=dict)
    asks: list[tuple[int, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.declare("dice", "roll", Formula("", "the pool"), self.rules, hidden=True)

    def copied(self) -> "Names":
        """To be given more variables. It shares the `asks`, which later questions add to."""
        names = copy(self)
        names.variables, names.by_group = self.variables[:], self.by_group.copy()
        return names

    def declare(
        self,
        name: str,
        kind: Holds,
        written: Formula,
        rules: model.RuleFile | None = None,
        *,
        hidden: bool = False,
        words: tuple[str, ...] = (),
    ) -> Variable:
        if hidden or name not in self.by_group:
            key = len(self.variables)
            group, holds_dice = f"{name} {key}" if hidden else name, kind in ("dice", "roll")
            variable = Variable(name, key, kind, written, rules, hidden, group, holds_dice, words)
            self.variables.append(variable)
            self.by_group[variable.group] = variable
            return variable
        known = self.by_group[name]
        same_rule = (known.rules and known.rules.name) == (rules and rules.name)
        if not same_rule or (known.kind != kind and (known.kind, kind) != ("number", "flag")):
            was, now = (_KINDS[one] for one in (known.kind, kind))
            now = "a roll by another rule" if was == now else now
            advice = TAKING_AWAY * (known.kind == "dice" and "-" in written.text)
            die = self.by_group.get(written.text.strip())
            if known.kind == "word" and die and die.holds_dice:
                advice = f""" To keep what '{die.name}' shows, start with {name} = "none"."""
            raise written.error(f"'{name}' holds {was}, and this would give it {now}.{advice}")
        return known

    def ask(self, variable: Variable, name: str) -> Number:
        if (variable.key, name) not in self.asks:
            self.asks.append((variable.key, name))
        column = Column(-1 - self.asks.index((variable.key, name)))
        return Number(column, bool(variable.rules and is_condition(variable.rules, name)))

    def ask_word(self, roll: Variable, name: str) -> Words | None:
        """If that is a word. A roll answers only in numbers, so it is asked about each word."""
        if not (roll.rules and (words := words_held(roll.rules).get(name))):
            return None
        meaning = meanings(roll.rules, words)
        words = tuple({meaning(word): word for word in reversed(words)}.values())
        asked = enumerate(f"{name} == {word!r}" for word in words)
        return Words(add([(at, self.ask(roll, one).node) for at, one in asked if at]), words, True)

    def may_not_end(self, keys: Iterable[int]) -> list[int]:
        """Those that are rolls which could go on for ever, and so matter even if none is read."""
        rolls = (self.variables[key] for key in keys if key != OWN)
        return [one.key for one in rolls if one.rules and one.rules.has_open_loop]

    def holder(self, dice: Dice) -> tuple[int, str | None]:
        """The key of the hand that has these dice, and their group within it."""
        name, _, group = dice.group.partition(".")
        return (self.by_group[name].key, group or None) if name in self.by_group else (OWN, name)

    def reads(self, *expressions: Expression) -> Reads:
        numbers, hands, dice = set(), set(), []
        waiting: list[Any] = list(expressions)
        # By exact type, which is far quicker than `match`: every plan asks this of every step.
        for part in waiting:
            if (kind := type(part)) is Column:
                if part.key < 0:
                    hands.add(self.asks[-1 - part.key][0])
                else:
                    numbers.add(part.key)
            elif kind is Op:
                waiting += part.args
            elif kind is Sum:
                waiting += [term for _, term in part.terms]
            elif kind is Dice:
                hands.add(self.holder(part)[0])
                dice.append(part)
            elif kind is Total:
                waiting += [term.of for term in part.terms]
            elif kind is Whole:
                hands.add(part.key)
            elif kind is Dependent:
                waiting += (part.value, *self.cases(part))
            elif kind not in (Const, Fault, FaceChoice):
                waiting += inputs(part)
        return Reads(numbers, hands, dice)

    def cases(self, node: Dependent) -> list[Expression]:
        """Enough of its cases to show all that it can read."""
        return [node.example] if node.example else [node.then(value) for value in self._branches]

    def deciding(self, expressions: Iterable[Expression]) -> Iterator[Node]:
        """Every value that a face or a rank in these depends on, in any of their cases."""
        for leaf in (leaf for one in expressions if isinstance(one, Node) for leaf in leaves(one)):
            if isinstance(leaf, Dependent):
                yield leaf.value
                yield from self.deciding([leaf.value, *self.cases(leaf)])

    @cached_property
    def _branches(self) -> set[int]:
        """Only a condition, or a table with words, can choose between whole expressions."""
        tables = (table.cells for table in self.rules.tables.values())
        wordy = (cells for cells in tables if any(isinstance(c, str) for c in cells.values()))
        keys = (key for cells in wordy for key in cells)
        return {0, 1, *(part for key in keys for part in key if type(part) is int)}


_KINDS = {
    "number": "a number",
    "flag": "true or false",
    "word": "a word",
    "dice": "dice",
    "roll": "a roll by a rule",
}


@dataclass
class ProcedureScope(Scope):
    """`settled` has the names' values when every step is switched off, and so none can change."""

    values: Names | None = None
    settled: dict[str, Bound] = field(default_factory=dict)
    roll_dice: Callable[[], Mapping[Die, Die]] = dict

    def rolled_dice(self) -> Mapping[Die, Die]:
        return self.roll_dice()

    def _variable(self, tree: Syntax, formula: Formula) -> Variable | None:
        procedure = self.rules.procedure
        if tree.kind != "name" or not (procedure and self.values and tree.text in procedure.names):
            return None
        if tree.text not in self.values.by_group:
            advice = "Give it a start in [state], or set it in an earlier step."
            if formula.what.startswith("'while'"):
                advice = f"'while' is asked before the step, and 'until' after it. {advice}"
            elif formula.what.startswith("each"):
                advice = "'each' comes before all else in its step, so throw in an earlier one."
            raise formula.error(f"'{tree.text}' is read before it is set. {advice}", tree.at)
        return self.values.by_group[tree.text]

    def held(self, tree: Syntax, stage: Stage, formula: Formula) -> Bound | None:
        if tree.kind == "call":
            return self._asked(tree, formula)
        if tree.text in self.settled:
            value = self.settled[tree.text]
            return Number(total(value)) if isinstance(value, View) else value
        if (variable := self._variable(tree, formula)) is None:
            return None
        if variable.rules:
            example = f"{readable(variable.rules)[0]}({variable.name})"
            raise formula.error(f"Say what to read from the roll, as in {example}.", tree.at)
        if variable.holds_dice:
            return Number(total(self._dice(variable, tree, stage, formula)))
        if stage != "final":
            raise _no_history(tree, stage, formula)
        return variable.read(Column(variable.key))

    def _asked(self, tree: Syntax, formula: Formula) -> Bound | None:
        roll = self._variable(tree.args[0], formula) if len(tree.args) == 1 else None
        if not (roll and roll.rules and self.values):
            return None
        if tree.text in readable(roll.rules):
            return self.values.ask_word(roll, tree.text) or self.values.ask(roll, tree.text)
        if tree.text in roll.rules.groups and not roll.rules.procedure:
            return Dice(f"{roll.name}.{tree.text}")
        if tree.text in super().names():
            return None
        advice = hint(tree.text, readable(roll.rules))
        raise formula.error(f"{roll.rules.name} has no '{tree.text}'. {advice}", tree.at)

    def held_dice(
        self, tree: Syntax, stage: Stage, formula: Formula, depth: int = 0
    ) -> View | None:
        if tree.kind == "name" and tree.text in self.settled:
            return value if isinstance(value := self.settled[tree.text], View) else None
        if variable := self._variable(tree, formula):
            return self._dice(variable, tree, stage, formula) if variable.holds_dice else None
        term = self.rules.terms.get(tree.text) if tree.kind == "name" else None
        if term and len(term.items) == 1 and depth < MAX_LEVELS:
            joins = term.tree.kind == "sum" and "-" not in term.tree.text
            views = []
            for part in term.tree.args if joins else [term.tree]:
                if (view := self.held_dice(part, stage, term, depth + 1)) is None:
                    return None
                views.append(view)
            return joined(*views) if len(views) < MAX_LEVELS else None
        return None

    def _dice(self, variable: Variable, tree: Syntax, stage: Stage, formula: Formula) -> View:
        if variable.rules and variable.rules.procedure:
            message = (
                f"{variable.rules.name} has steps of its own, so only its results can be read."
            )
            raise formula.error(message, tree.at)
        if stage == "final":
            return Dice(variable.group)
        if stage == "first" and self.values and full_deck(variable.name) in self.values.by_group:
            return Dice(full_deck(variable.name))
        raise _no_history(tree, stage, formula)

    @property
    def faces(self) -> list[Face]:
        """With those of the rules that it rolls by."""
        rolls = self.values.variables if self.values else []
        dice = (die for one in rolls if one.rules for die in one.rules.dice.values())
        return [*super().faces, *(face for die in dice for face in die.faces)]

    def names(self) -> list[str]:
        return [*(self.rules.procedure.names if self.rules.procedure else ()), *super().names()]


def full_deck(name: str) -> str:
    """The name of a deck as it was before any draw."""
    return f"first({name})"


def _no_history(tree: Syntax, stage: Stage, formula: Formula) -> DicewrightError:
    message = f"{stage}(...) cannot read '{tree.text}'. To keep an earlier value, set another name."
    return formula.error(message, tree.at)


def is_condition(rules: model.RuleFile, name: str) -> bool:
    named = rules.tallies.get(name) or rules.effects.get(name)
    formula = named.value if named else rules.terms.get(name)
    return name in rules.outcomes or bool(formula and formula.items[0].kind in _CONDITIONS)


def folded(node: Node, change: Callable[[Node], Node]) -> Node:
    """The arithmetic with each leaf changed, and worked out again as far as it is then known."""
    if isinstance(node, Sum):
        return add([(times, folded(term, change)) for times, term in node.terms], node.constant)
    if isinstance(node, Op):
        args = [folded(arg, change) for arg in node.args]
        return apply(node.name, *args, fault=node.fault, cells=node.cells)
    return change(node)


def folded_within(node: Node, change: Callable[[Node], Node]) -> Node:
    """As `folded`, but in each case of a `Dependent`, and in the value that it depends on."""

    def changed(leaf: Node) -> Node:
        if not isinstance(leaf, Dependent):
            return change(leaf)
        cases = cache(lambda known: folded(leaf.then(known), changed))
        example = leaf.example and folded(leaf.example, changed)
        return Dependent(folded(leaf.value, changed), cases, example)

    return folded(node, changed)
