"""Binding literals and operators: one function for each kind of syntax."""

from collections.abc import Callable
from functools import partial
from itertools import repeat

from dicewright.dice.faces import between, card_named, compared
from dicewright.language.arithmetic import FALSE, TRUE, add, apply
from dicewright.language.binding.context import Context
from dicewright.language.binding.functions import READINGS
from dicewright.language.binding.values import (
    CHOOSING_WORDS,
    TAKING_AWAY,
    Bound,
    FaceChoice,
    Number,
    Word,
    Words,
    literal,
    mismatch,
)
from dicewright.language.binding.words import comparable, decided, place_among, same, words_of
from dicewright.language.nodes import Const, Fault, Node, View, joined
from dicewright.language.parsing.grammar import Syntax
from dicewright.support.names import gist, hint

_SIGNS = {"+": 1, "-": -1}


def _sum(binder: Context, tree: Syntax) -> Bound:
    parts = list(map(_settled_or_dice, repeat(binder), tree.args))
    if "-" not in tree.text and any(map(isinstance, parts, repeat(View))):
        views = [binder.dice_or_other(arg) for arg in tree.args]
        if all(isinstance(view, View) for view in views):
            return joined(*(view for view in views if isinstance(view, View)))
    if tree.text == ("-",) and all(map(isinstance, parts, repeat(View))):
        raise binder.formula.error(mismatch(parts[0], "a number") + TAKING_AWAY, tree.args[0].at)
    signs = map(_SIGNS.__getitem__, ("+", *tree.text))
    return Number(add(zip(signs, map(binder.as_number, parts, tree.args), strict=True)))


def _settled_or_dice(binder: Context, tree: Syntax) -> Bound:
    return (
        binder.settled(tree) if tree.kind == "call" and tree.text in READINGS else binder.bind(tree)
    )


def _product(binder: Context, tree: Syntax) -> Bound:
    binder.spend(0, len(tree.args))
    node = binder.number(tree.args[0])
    for sign, arg in zip(tree.text, tree.args[1:], strict=True):
        fault = None if sign == "*" else _division_by_zero(binder, arg)
        node = apply(sign, node, binder.number(arg), fault=fault)
    return Number(node)


def _division_by_zero(binder: Context, tree: Syntax) -> Fault:
    message = "Division by zero: the divisor can be 0. Guard it, as in x / max(1, y)."
    return Fault(lambda: binder.formula.error(message, tree.at))


def _minus(binder: Context, tree: Syntax) -> Bound:
    return Number(add([(-1, binder.number(tree.args[0]))]))


def _compare(binder: Context, tree: Syntax) -> Bound:
    sides = [(_settled_or_dice(binder, arg), arg) for arg in tree.args]
    links = list(map(_link, repeat(binder), tree.text, sides, sides[1:]))
    return Number(links[0] if len(links) == 1 else apply("and", *links), True)


def _link(
    binder: Context, sign: str, left: tuple[Bound, Syntax], right: tuple[Bound, Syntax]
) -> Node:
    one, other = left[0], right[0]
    if isinstance(one, Number) and isinstance(other, Number):
        return apply(sign, one.node, other.node)
    if isinstance(one, Fault) or isinstance(other, Fault):
        return one if isinstance(one, Fault) else binder.as_number(*right)
    if isinstance(one, Word | Words) and isinstance(other, Word | Words):
        if sign not in ("==", "!="):
            raise binder.formula.error("Words are compared with == or != only.", right[1].at)
        _check_spelling(binder, one, left[1], other)
        _check_spelling(binder, other, right[1], one)
        if isinstance(one, Word) and isinstance(other, Word):
            return Const(int(same(binder.scope.rules, one, other.text) == (sign == "==")))
        return apply(sign, *comparable(binder.scope.rules, one, other))
    for (word, at), (_, dice) in ((left, right), (right, left)):
        if isinstance(word, Words) and dice.kind == "name" and binder.scope.symbols:
            word = decided(word, binder.branch_on)
        if isinstance(word, Word) and dice.kind == "name" and _is_on_a_face(binder, word.text):
            return _shows(binder, sign, dice, at, word.text)
        if (
            isinstance(word, Word)
            and (symbols := binder.scope.symbols)
            and (at.kind == "word" or isinstance(binder.dice_or_other(dice), View))
        ):
            advice = (
                "A number needs no quotes." if word.text.isdecimal() else hint(word.text, symbols)
            )
            raise binder.formula.error(f"No face has the symbol '{word.text}'. {advice}", at.at)
    return apply(sign, binder.as_number(*left), binder.as_number(*right))


def _check_spelling(binder: Context, word: Word | Words, tree: Syntax, other: Word | Words) -> None:
    if isinstance(word, Words) or word.choices:
        return
    choices = other.choices if isinstance(other, Word) else other.words * other.is_held
    if choices and word.text not in choices and gist(word.text) not in map(gist, choices):
        fault = "Unknown choice" if isinstance(other, Word) else "No step gives this the word"
        raise binder.formula.error(f"{fault} '{word.text}'. {hint(word.text, choices)}", tree.at)


def _is_on_a_face(binder: Context, word: str) -> bool:
    scope = binder.scope
    is_card = scope.cards_named(word) or card_named(word, scope.suits)
    return word in scope.symbols or scope.names_the_blank(word) or bool(is_card)


def _shows(binder: Context, sign: str, dice: Syntax, word: Syntax, symbol: str) -> Node:
    """`card == 'skull'`. Of several cards it could mean any of them or all, so that is a fault."""
    advice = f"write count({dice.text}, '{symbol}') > 0."
    if sign not in ("==", "!="):
        raise binder.formula.error(f"To ask for a symbol, {advice}", word.at)
    if any(face.symbols.count(symbol) > 1 for face in binder.scope.faces):
        raise binder.formula.error(
            "Each capital letter is a symbol. "
            * symbol.isupper()
            + f"Some faces have several '{symbol}'s. For a face with just one, write "
            f"count({dice.text}, '{symbol}') == 1.",
            word.at,
        )
    size, shown = (
        binder.number(Syntax("call", dice.at, name, args))
        for name, args in (("dice", (dice,)), ("count", (dice, word)))
    )
    message = f"'{dice.text}' has several dice or cards. To ask if any shows a symbol, {advice}"
    several = Fault(partial(binder.formula.error, message, word.at))
    answer = apply(">" if sign == "==" else "==", shown, Const(0))
    return apply("if", apply("<=", size, Const(1)), answer, several)


def _within(binder: Context, tree: Syntax) -> Bound:
    value, span = binder.number(tree.args[0]), tree.args[1]
    if span.kind != "span":
        raise binder.formula.error("'in' takes a range, as in: in 4..5", span.at)
    low, high = map(binder.number, span.args)
    return Number(apply("and", apply(">=", value, low), apply("<=", value, high)), True)


def _span(binder: Context, tree: Syntax) -> Bound:
    ends = [binder.number(arg) for arg in tree.args]
    if all(arg.kind == "number" for arg in tree.args) and tree.args[0].text > tree.args[1].text:
        raise binder.formula.error("This range runs backwards.", tree.at)
    return FaceChoice(between(*map(binder.known, ends)))


def _bound(binder: Context, tree: Syntax) -> Bound:
    if tree.args[0].kind == "word":
        raise binder.formula.error(f"A word is not compared here.{CHOOSING_WORDS}", tree.at)
    return FaceChoice(compared(tree.text[0], binder.known(binder.number(tree.args[0]))))


def _negation(binder: Context, tree: Syntax) -> Bound:
    return Number(apply("not", binder.condition(tree.args[0])), is_truth=True)


def _both(binder: Context, tree: Syntax) -> Bound:
    return Number(apply("and", *map(binder.condition, tree.args)), is_truth=True)


def _either(binder: Context, tree: Syntax) -> Bound:
    if tree.args[0].kind == "compare" and (last := tree.args[-1]).kind == "number":
        message = "Each side of 'or' is a whole condition, as in roll == 6 or roll == 8."
        raise binder.formula.error(message, last.at)
    return Number(apply("or", *map(binder.condition, tree.args)), is_truth=True)


def _choice(binder: Context, tree: Syntax) -> Bound:
    condition = binder.condition(tree.args[0])
    yes = _settled_or_dice(binder.unused() if condition == FALSE else binder, tree.args[1])
    no = _settled_or_dice(binder.unused() if condition == TRUE else binder, tree.args[2])
    if isinstance(yes, Number) and isinstance(no, Number):
        return Number(apply("if", condition, yes.node, no.node), yes.is_truth and no.is_truth)
    if isinstance(yes, Number | Fault) and isinstance(no, Number | Fault):
        truth = all(isinstance(side, Fault) or side.is_truth for side in (yes, no))
        sides = map(binder.as_number, (yes, no), tree.args[1:])
        return Number(apply("if", condition, *sides), truth)
    is_open = not isinstance(condition, Const | Fault)
    if is_open and isinstance(yes, Word | Words | Fault) and isinstance(no, Word | Words | Fault):
        words = words_of(yes, no)
        return Words(apply("if", condition, place_among(yes, words), place_among(no, words)), words)
    return yes if binder.branch_on(condition) else no


def _number(binder: Context, tree: Syntax) -> Bound:
    return literal(tree.text)


def _word(binder: Context, tree: Syntax) -> Bound:
    return Word(tree.text)


OPERATORS: dict[str, Callable[[Context, Syntax], Bound]] = {
    "sum": _sum,
    "product": _product,
    "minus": _minus,
    "compare": _compare,
    "within": _within,
    "span": _span,
    "bound": _bound,
    "negation": _negation,
    "both": _both,
    "either": _either,
    "choice": _choice,
    "number": _number,
    "word": _word,
}
