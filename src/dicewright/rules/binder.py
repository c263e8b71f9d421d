"""From an expression's tree to nodes: names resolved, kinds checked, parameters folded in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TypeVar

from dicewright.dice.faces import NONE, Faces, between, compared
from dicewright.errors import LimitError
from dicewright.rules.arithmetic import add, apply, bounded
from dicewright.rules.functions import FUNCTIONS, MIX_UPS, READINGS, count
from dicewright.rules.grammar import Syntax
from dicewright.rules.lookup import look_up
from dicewright.rules.nodes import Const, Fault, Given, Node, Stage, View, joined
from dicewright.rules.scope import CONTEST_OUTCOMES, OPPONENT, Known, Scope, fixed
from dicewright.rules.syntax import Formula
from dicewright.rules.values import Bound, FaceChoice, Number, Word, mismatch, same
from dicewright.support.names import hint

T = TypeVar("T")

MAX_PARTS = 20_000
MAX_DEPTH = 100
_NUMBERS = {"min": (2, 99), "max": (2, 99), "abs": (1, 1)}


class _UnknownError(Exception):
    """A face or a rank depends on the dice, or on a fault. The reading around it deals with it."""

    def __init__(self, node: Node) -> None:
        self.node = node


@dataclass
class _Cost:
    """How large the rule is with every name written out, which is what later steps must walk."""

    parts: int = 0
    level: int = 0
    deepest: int = 0


@dataclass(slots=True)
class Binder:
    scope: Scope
    formula: Formula
    stage: Stage = "final"
    defining: tuple[str, ...] = ()
    assumed: Mapping[Node, int] = field(default_factory=dict)
    cost: _Cost = field(default_factory=_Cost)

    def _reading(self, formula: Formula, *names: str) -> "Binder":
        defining = (*self.defining, *names)
        return Binder(self.scope, formula, self.stage, defining, self.assumed, self.cost)

    def number(self, tree: Syntax | None = None) -> Node:
        """A number, or a condition as 1 or 0."""
        return self._number(self._settled(tree or self.formula.tree), tree or self.formula.tree)

    def condition(self, tree: Syntax | None = None) -> Node:
        tree = tree or self.formula.tree
        value = self._settled(tree)
        if isinstance(value, Number) and not value.is_truth:
            raise self.formula.error(mismatch(value, "a condition"), tree.at)
        return self._number(value, tree, "a condition")

    def constant(self, *, truth: bool = False) -> int:
        value = fixed(self.condition() if truth else self.number())
        if value is None:
            raise self.formula.error("This is settled before the throw, so it cannot read dice.")
        return value

    def fixed_faces(self) -> FaceChoice:
        return self._before_the_throw(lambda: self._face_choice(self.formula.items))

    def fixed_dice(self) -> View:
        return self._before_the_throw(lambda: self._dice(self.formula.tree))

    def check(self, tree: Syntax) -> None:
        """Look for faults of any kind in a term, which may be dice or faces as well as a number."""
        try:
            self.bind(tree)
        except _UnknownError:
            return

    def _before_the_throw(self, bind: Callable[[], T]) -> T:
        try:
            return bind()
        except _UnknownError as unknown:
            fixed(unknown.node)
            raise self.formula.error("Faces and ranks here cannot depend on the dice.") from None

    def bind(self, tree: Syntax) -> Bound:
        cost = self.cost
        cost.level += 1
        try:
            self._spend(1, 0)
            value: Bound = getattr(self, f"_on_{tree.kind}")(tree)
        finally:
            cost.level -= 1
        return value

    def _spend(self, parts: int, depth: int) -> None:
        cost = self.cost
        cost.parts += parts
        cost.deepest = max(cost.deepest, cost.level + depth)
        if cost.parts > MAX_PARTS or cost.deepest > MAX_DEPTH:
            message = (
                f"With its names written out, this is over the limit of {MAX_PARTS:,} parts "
                f"or {MAX_DEPTH} levels."
            )
            raise self.formula.error(message, None, LimitError)

    def _settled(self, tree: Syntax) -> Bound:
        """The value, as a case for each value of anything that it had to know first."""
        try:
            return self.bind(tree)
        except _UnknownError as unknown:
            node = unknown.node
        if isinstance(node, Fault):
            return node

        def case(value: int) -> Node:
            return replace(self, assumed={**self.assumed, node: value}, cost=_Cost()).number(tree)

        tried = replace(self, assumed={**self.assumed, node: 1})._settled(tree)
        self._number(tried, tree)
        return Number(Given(node, case), isinstance(tried, Number) and tried.is_truth)

    def _number(self, value: Bound, tree: Syntax, wanted: str = "a number") -> Node:
        if isinstance(value, Fault):
            return value
        if isinstance(value, Number):
            return value.node
        raise self.formula.error(mismatch(value, wanted), tree.at)

    def _known(self, node: Node) -> int:
        if isinstance(node, Const):
            return node.value
        if node not in self.assumed:
            raise _UnknownError(node)
        return self.assumed[node]

    def _dice(self, tree: Syntax) -> View:
        value = self._dice_or_other(tree)
        if isinstance(value, Fault):
            raise _UnknownError(value)
        if not isinstance(value, View):
            raise self.formula.error(mismatch(value, "a group of dice"), tree.at)
        return value

    def _dice_or_other(self, tree: Syntax) -> Bound:
        """A name that is both a parameter and a group means the group, where dice can stand."""
        if tree.kind == "name" and tree.text in self.scope.rules.groups:
            return self.scope.group(tree.text, self.stage)
        if tree.kind == "sum" and "-" not in tree.text:
            parts = [self._dice_or_other(arg) for arg in tree.args]
            views = [part for part in parts if isinstance(part, View)]
            if len(views) == len(parts):
                return joined(*views)
        return self.bind(tree)

    def _face_choice(self, trees: Sequence[Syntax]) -> FaceChoice:
        faces, top = NONE, False
        for tree in trees:
            value = self.bind(tree)
            if isinstance(value, FaceChoice):
                faces, top = faces.union(value.faces), top or value.top
            elif isinstance(value, Word):
                faces = faces.union(Faces((), (self._symbol(value.text, tree),)))
            elif isinstance(value, Number) and value.is_truth:
                raise self.formula.error("Write faces as 5, 1..4 or >= 5.", tree.at)
            else:
                face = self._known(self._number(value, tree, "a face"))
                faces = faces.union(between(face, face))
        return FaceChoice(faces, top)

    def _faces(self, trees: Sequence[Syntax]) -> Faces:
        choice = self._face_choice(trees)
        if choice.top:
            message = "'top' is only for a group's explode, compound, reroll and reroll_once."
            raise self.formula.error(message, trees[0].at)
        return choice.faces

    def _symbol(self, text: str, tree: Syntax) -> str:
        symbols = self.scope.symbols()
        if text not in symbols:
            raise self.formula.error(
                f"No die has the symbol '{text}'. {hint(text, symbols)}", tree.at
            )
        return text

    def _on_number(self, tree: Syntax) -> Bound:
        return Number(Const(bounded(tree.text)))

    def _on_word(self, tree: Syntax) -> Bound:
        return Word(tree.text)

    def _on_name(self, tree: Syntax) -> Bound:
        name, scope, rules = tree.text, self.scope, self.scope.rules
        if scope.opponent and rules.contest and name in CONTEST_OUTCOMES:
            sides = (self._named(side + rules.contest, tree) for side in ("", OPPONENT))
            return Number(apply(CONTEST_OUTCOMES[name], *sides), is_truth=True)
        if scope.opponent and name.startswith(OPPONENT) and name not in rules.tallies:
            theirs = tree._replace(text=name.removeprefix(OPPONENT))
            return replace(self, scope=scope.opponent, defining=()).bind(theirs)
        means_built_in = name in FUNCTIONS and self.defining[-1:] == (name,)
        if (scope.formula(name) or name in rules.outcomes) and not means_built_in:
            return self._defined(tree)
        if name in rules.parameters:
            return scope.parameter(name)
        if name in rules.groups:
            return scope.group(name, self.stage)
        if (value := scope.built_in(name, self.stage)) is not None:
            return value
        if name in FUNCTIONS or name in rules.scores or name in rules.tables:
            return self._on_call(tree)
        contest = rules.contest and (name in CONTEST_OUTCOMES or name.startswith(OPPONENT))
        advice = "It needs an opponent: give versus." if contest else hint(name, scope.names())
        raise self.formula.error(f"Unknown name '{name}'. {advice}", tree.at)

    def _named(self, name: str, tree: Syntax) -> Node:
        return self.number(Syntax("name", tree.at, name))

    def _defined(self, tree: Syntax) -> Bound:
        name, cost = tree.text, self.cost
        if known := self.scope.known.get((name, self.stage)):
            self._spend(known.size, known.depth)
            return known.value
        if name in self.defining:
            circle = " -> ".join((*self.defining[self.defining.index(name) :], name))
            raise self.formula.error(f"'{name}' is defined by itself: {circle}.", tree.at)
        parts, deepest, cost.deepest = cost.parts, cost.deepest, cost.level
        try:
            value = self._definition(name)
            if not self.assumed:
                known = Known(value, cost.parts - parts, cost.deepest - cost.level)
                self.scope.known[name, self.stage] = known
        finally:
            cost.deepest = max(cost.deepest, deepest)
        return value

    def _definition(self, name: str) -> Bound:
        rules = self.scope.rules
        if formula := self.scope.formula(name):
            inner = self._reading(formula, name)
            if name in rules.parameters:
                return inner._derived(name)
            return inner.bind(formula.tree) if name in rules.terms else inner._counted()
        holds = []
        for outcome in rules.outcomes.values():
            when = self._reading(outcome.when, name).holds(outcome.name)
            holds.append(when if outcome.name == name else apply("not", when))
            if outcome.name == name:
                break
        return Number(apply("and", *holds), is_truth=True)

    def holds(self, outcome: str) -> Node:
        """An outcome's own condition, whether or not an earlier one holds."""
        key, cost = (f"when {outcome}", self.stage), self.cost
        if known := self.scope.known.get(key):
            self._spend(known.size, known.depth)
            return self._number(known.value, self.formula.tree)
        parts, node = cost.parts, self.condition()
        if not self.assumed:
            self.scope.known[key] = Known(
                Number(node), cost.parts - parts, cost.deepest - cost.level
            )
        return node

    def _counted(self) -> Bound:
        value = self._settled(self.formula.tree)
        self._number(value, self.formula.tree)
        return value

    def _derived(self, name: str) -> Bound:
        parameter, value = self.scope.rules.parameters[name], self._settled(self.formula.tree)
        if isinstance(value, Number):
            value = value.node if isinstance(value.node, Fault) else value
        if isinstance(value, Fault):
            return value
        accepted = parameter.accept(value.text if isinstance(value, Word) else self.constant())
        if isinstance(accepted, str):
            return Word(accepted, parameter.choices)
        return Number(Const(accepted))

    def _on_call(self, tree: Syntax) -> Bound:
        name, args, rules = tree.text, tree.args, self.scope.rules
        if name in rules.tables:
            return self._look_up(tree)
        if name in rules.scores:
            self._expect(tree, args, 0, 1, "only the dice to score")
            dice = self._dice(args[0]) if args else self.scope.all_dice(self.stage)
            scores = (
                (points, count(dice, self._reading(faces)._faces(faces.items)))
                for faces, points in rules.scores[name]
            )
            return Number(add(scores))
        if name in ("first", "thrown"):
            self._expect(tree, args, 1, 1, "one expression")
            return replace(self, stage=name)._dice_or_other(args[0])
        if name in _NUMBERS:
            self._expect(tree, args, *_NUMBERS[name], "one number" if name == "abs" else "numbers")
            return Number(apply(name, *map(self.number, args)))
        if name in FUNCTIONS:
            return self._read_dice(tree)
        known = [*FUNCTIONS, *_NUMBERS, "first", "thrown", *rules.scores, *rules.tables]
        raise self.formula.error(f"Unknown function '{name}'. {hint(name, known)}", tree.at)

    def _expect(
        self, tree: Syntax, args: Sequence[Syntax], least: int, most: int, what: str
    ) -> None:
        if not least <= len(args) <= most:
            advice = MIX_UPS.get(tree.text, "")
            raise self.formula.error(f"{tree.text}(...) takes {what}.{advice}", tree.at)

    def _read_dice(self, tree: Syntax) -> Bound:
        function, args = FUNCTIONS[tree.text], tree.args
        dice = self._dice_or_other(args[0]) if args else None
        # In best(keep), a name that is both a parameter and a group is the number.
        alone = len(args) == 1 and function.takes == "number" and not function.optional
        if isinstance(dice, View) and not (alone and args[0].text in self.scope.rules.parameters):
            args = args[1:]
        elif function.takes == "dice":
            self._expect(tree, args, 2, 2, "two groups of dice")
            dice = self._dice(args[0])
        else:
            dice = self.scope.all_dice(self.stage)
        self._expect(tree, args, *function.arity)
        if not args:
            built = function.build(dice)
        elif function.takes == "faces":
            built = function.build(dice, self._faces(args))
        elif function.takes == "dice":
            built = function.build(dice, self._dice(args[0]))
        else:
            built = function.build(dice, self._known(self.number(args[0])))
        value: Bound = Number(built) if tree.text in READINGS else built
        return value

    def _look_up(self, tree: Syntax) -> Bound:
        table = self.scope.rules.tables[tree.text]
        width = len(next(iter(table.cells)))
        self._expect(tree, tree.args, width, width, "one key" if width == 1 else "two keys")
        keys = [self._settled(arg) for arg in tree.args]
        nodes = [
            key if isinstance(key, Word) else self._number(key, arg)
            for key, arg in zip(keys, tree.args, strict=True)
        ]
        return look_up(tree.text, table, nodes, self._known)

    def _on_sum(self, tree: Syntax) -> Bound:
        parts = [self._settled_or_dice(arg) for arg in tree.args]
        if "-" not in tree.text and any(isinstance(part, View) for part in parts):
            views = [self._dice_or_other(arg) for arg in tree.args]
            if all(isinstance(view, View) for view in views):
                return joined(*(view for view in views if isinstance(view, View)))
        signs = (1 if sign == "+" else -1 for sign in ("+", *tree.text))
        return Number(add(zip(signs, map(self._number, parts, tree.args), strict=True)))

    def _settled_or_dice(self, tree: Syntax) -> Bound:
        return (
            self._settled(tree)
            if tree.kind == "call" and tree.text in READINGS
            else self.bind(tree)
        )

    def _on_product(self, tree: Syntax) -> Bound:
        self._spend(0, len(tree.args))
        node = self.number(tree.args[0])
        for sign, arg in zip(tree.text, tree.args[1:], strict=True):
            fault = None if sign == "*" else self._division_by_zero(arg)
            node = apply(sign, node, self.number(arg), fault=fault)
        return Number(node)

    def _division_by_zero(self, tree: Syntax) -> Fault:
        message = "Division by zero: the divisor can be 0. Guard it, as in x / max(1, y)."
        return Fault(lambda: self.formula.error(message, tree.at))

    def _on_minus(self, tree: Syntax) -> Bound:
        return Number(add([(-1, self.number(tree.args[0]))]))

    def _on_compare(self, tree: Syntax) -> Bound:
        sides = [(self._settled_or_dice(arg), arg) for arg in tree.args]
        links = (
            self._link(sign, *pair) for sign, pair in zip(tree.text, pairwise(sides), strict=True)
        )
        return Number(apply("and", *links), is_truth=True)

    def _link(self, sign: str, left: tuple[Bound, Syntax], right: tuple[Bound, Syntax]) -> Node:
        one, other = left[0], right[0]
        if isinstance(one, Fault) or isinstance(other, Fault):
            return one if isinstance(one, Fault) else self._number(*right)
        if not (isinstance(one, Word) and isinstance(other, Word)):
            return apply(sign, self._number(*left), self._number(*right))
        if sign not in ("==", "!="):
            raise self.formula.error("Words are compared with == or != only.", right[1].at)
        for word, choices, tree in ((one, other.choices, left[1]), (other, one.choices, right[1])):
            if choices and not word.choices and not any(same(word, c) for c in choices):
                advice = hint(word.text, choices)
                raise self.formula.error(f"Unknown choice '{word.text}'. {advice}", tree.at)
        return Const(int(same(one, other.text) == (sign == "==")))

    def _on_within(self, tree: Syntax) -> Bound:
        value, span = self.number(tree.args[0]), tree.args[1]
        if span.kind != "span":
            raise self.formula.error("'in' takes a range, as in: in 4..5", span.at)
        low, high = map(self.number, span.args)
        return Number(apply("and", apply(">=", value, low), apply("<=", value, high)), True)

    def _on_span(self, tree: Syntax) -> Bound:
        ends = [self.number(arg) for arg in tree.args]
        if all(arg.kind == "number" for arg in tree.args) and tree.args[0].text > tree.args[1].text:
            raise self.formula.error("This range runs backwards.", tree.at)
        return FaceChoice(between(*map(self._known, ends)))

    def _on_bound(self, tree: Syntax) -> Bound:
        return FaceChoice(compared(tree.text[0], self._known(self.number(tree.args[0]))))

    def _on_negation(self, tree: Syntax) -> Bound:
        return Number(apply("not", self.condition(tree.args[0])), is_truth=True)

    def _on_both(self, tree: Syntax) -> Bound:
        return Number(apply("and", *map(self.condition, tree.args)), is_truth=True)

    def _on_either(self, tree: Syntax) -> Bound:
        return Number(apply("or", *map(self.condition, tree.args)), is_truth=True)

    def _on_choice(self, tree: Syntax) -> Bound:
        condition = self.condition(tree.args[0])
        yes, no = map(self._settled_or_dice, tree.args[1:])
        if isinstance(yes, Number | Fault) and isinstance(no, Number | Fault):
            truth = all(isinstance(side, Fault) or side.is_truth for side in (yes, no))
            sides = map(self._number, (yes, no), tree.args[1:])
            return Number(apply("if", condition, *sides), truth)
        return yes if self._known(condition) else no
