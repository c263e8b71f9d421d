"""Expressions as written: text to a tree. Nothing here knows what a name means."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, Tree, UnexpectedInput, UnexpectedToken

from dicewright.errors import DicewrightError, LimitError
from dicewright.support.names import plain
from dicewright.support.toml import caret

MAX_CHARACTERS = 1_000
MAX_LEVELS = 32
KEYWORDS = ("if", "then", "else", "and", "or", "not", "in", "true", "false")

_GRAMMAR = r"""
?start: _list -> items
_list: item ("," item)*
?item: either | IF item "then" item "else" item -> choice
?either: both ("or" both)*
?both: negated ("and" negated)*
?negated: compare | NOT negated -> negation
?compare: span (SIGN span)* | SIGN sum -> bound | sum IN span -> within
?span: sum (".." sum)?
?sum: product ((PLUS | MINUS) product)*
?product: signed (TIMES signed)*
?signed: atom | MINUS signed -> minus
?atom: NUMBER -> number | WORD -> word | NAME -> name | NAME "(" _list? ")" -> call | "(" item ")"
IF: "if"
IN: "in"
NOT: "not"
PLUS: "+"
MINUS: "-"
TIMES: /[*\/%]/
SIGN: /[<>=!]=|[<>=]/
NUMBER: /[0-9]+/
WORD: /'[^']*'|"[^"]*"/
NAME: /[^\W\d]\w*/
%ignore /\s+/
"""


class Syntax(NamedTuple):
    """`text` is a leaf's own text, or the signs between the arguments."""

    kind: str
    at: int
    text: Any = None
    args: tuple["Syntax", ...] = ()

    def walk(self) -> Iterator["Syntax"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.args


class _Build(Transformer[Token, Syntax]):
    def __default__(self, data: str, children: list[Any], meta: object) -> Any:
        if data.startswith("_"):
            return Tree(data, children)
        first = children[0]
        at = (first.start_pos or 0) if isinstance(first, Token) else first.at
        tokens = tuple(str(child) for child in children if isinstance(child, Token))
        args = tuple(child for child in children if isinstance(child, Syntax))
        if data in ("name", "call"):
            return Syntax(str(data), at, tokens[0], args)
        if data == "number":
            return Syntax("number", at, int(tokens[0]))
        if data == "word":
            return Syntax("word", at, tokens[0][1:-1])
        return Syntax(str(data), at, tuple("==" if sign == "=" else sign for sign in tokens), args)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Build())


@dataclass(frozen=True)
class Formula:
    """An expression and where it stands, so that a fault in it can be pointed at."""

    text: str
    what: str = "the condition"
    place: Callable[[], tuple[str | None, int | None]] = field(
        default=lambda: (None, None), compare=False, repr=False
    )
    limited: bool = True

    def error(
        self, message: str, at: int | None = None, kind: type[DicewrightError] = DicewrightError
    ) -> DicewrightError:
        file, line = self.place()
        pointer = caret(plain(self.text), at) if at is not None and self.limited else ""
        return kind(f"In {self.what}: {message}{pointer}", file=file, line=line)

    @cached_property
    def items(self) -> tuple[Syntax, ...]:
        """The comma-separated expressions in the text."""
        if self.limited and len(self.text) > MAX_CHARACTERS:
            message = f"The expression is over the limit of {MAX_CHARACTERS:,} characters."
            raise self.error(message, None, LimitError)
        # Only quoted words keep their case.
        text = re.sub(r"""('[^']*'|"[^"]*")|[A-Z]""", _lower, plain(self.text))
        try:
            tree: Any = _parser().parse(text)
        except UnexpectedInput as error:
            raise self.error(*complaint(error, text)) from None
        if self.limited and max(bracket_depth(text), _depth(tree)) > MAX_LEVELS:
            message = f"The expression is over the limit of {MAX_LEVELS} levels."
            raise self.error(message, None, LimitError)
        return tuple(tree.args)

    @property
    def tree(self) -> Syntax:
        if len(self.items) > 1:
            raise self.error("A comma has no place here. Use 'and' or 'or'.", self.items[1].at)
        return self.items[0]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(n.text for item in self.items for n in item.walk() if n.kind == "name")


def _lower(found: re.Match[str]) -> str:
    return found[1] or found[0].lower()


def _depth(tree: Syntax) -> int:
    """Levels of calls, signs and choices. A chain of `else if` is one level."""
    deepest, waiting = 0, [(tree, 0)]
    while waiting:
        node, level = waiting.pop()
        level += node.kind in ("call", "minus", "negation", "choice")
        deepest = max(deepest, level)
        for index, arg in enumerate(node.args):
            chained = node.kind == arg.kind == "choice" and index == 2
            waiting.append((arg, level - chained))
    return deepest


def bracket_depth(text: str) -> int:
    level = deepest = 0
    for character in re.findall(r"[(){}]", text):
        level += 1 if character in "({" else -1
        deepest = max(deepest, level)
    return deepest


def complaint(error: UnexpectedInput, text: str) -> tuple[str, int]:
    """What the parser could not read, in words, and where."""
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        if not text.strip():
            return "It is empty.", 0
        if text.count("(") + text.count("{") > text.count(")") + text.count("}"):
            return "A bracket is never closed.", len(text)
        if "ELSE" in error.expected and text.count("then") > text.count("else"):
            return "Every 'if ... then' needs an 'else'.", len(text)
        return "It ends too soon.", len(text)
    at = error.pos_in_stream or 0
    found = str(error.token) if isinstance(error, UnexpectedToken) else text[at : at + 1]
    advice = {
        "&": " Write 'and'.",
        "|": " Write 'or'.",
        ".": " Numbers are whole; a range is written 1..4.",
        "if": " Put brackets round the whole 'if ... then ... else ...'.",
        "'": " A quote is never closed.",
    }.get(found, "")
    return f"'{found}' is not expected here.{advice}", at
