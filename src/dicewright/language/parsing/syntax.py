"""Expressions as written, and where. Nothing here knows what a name means."""

import re
from collections.abc import Callable, Iterator
from dataclasses import field
from functools import cached_property

from dicewright.errors import DicewrightError, LimitError
from dicewright.language.parsing.grammar import KEYWORDS, complaint, parse
from dicewright.support.descent import Syntax, UnexpectedError, bracket_depth
from dicewright.support.names import plain
from dicewright.support.records import record
from dicewright.support.toml import caret

MAX_CHARACTERS = 1_000
MAX_LEVELS = 32


@record
class Formula:
    """An expression and where it stands, so that a fault in it can be pointed at.

    `place` gives the file and the line. Given the start of the text, it gives where that ends.
    """

    text: str
    what: str = "the condition"
    place: Callable[..., tuple[str | None, int | None]] = field(
        default=lambda start="": (None, None), compare=False, repr=False
    )
    limited: bool = True
    """False for text that a program wrote: it may be long, and a user would not know it."""

    def error(
        self, message: str, at: int | None = None, kind: type[DicewrightError] = DicewrightError
    ) -> DicewrightError:
        text = plain(self.text)
        file, line = self.place("" if at is None else text[: at + 1])
        if not self.limited:
            return kind(message, file=file, line=line)
        pointer = "" if at is None else caret(text, at)
        return kind(f"In {self.what}: {message}{pointer}", file=file, line=line)

    @cached_property
    def items(self) -> tuple[Syntax, ...]:
        """The comma-separated expressions in the text."""
        if self.limited and len(self.text) > MAX_CHARACTERS:
            message = f"The expression is over the limit of {MAX_CHARACTERS:,} characters."
            raise self.error(message, None, LimitError)
        if self.text.isidentifier() and self.text.isascii() and self.text.lower() not in KEYWORDS:
            return (Syntax("name", 0, self.text.lower()),)
        # Only quoted words keep their case.
        text = re.sub(r"""('[^']*'|"[^"]*")|[A-Z]""", _lower, plain(self.text))
        too_deep = f"The expression is over the limit of {MAX_LEVELS} levels."
        try:
            tree = parse(text)
        except UnexpectedError as error:
            raise self.error(complaint(text, error), min(error.at, len(text.rstrip()))) from None
        except RecursionError:
            raise self.error(too_deep, None, LimitError) from None
        if self.limited and max(bracket_depth(text), _depth(tree)) > MAX_LEVELS:
            raise self.error(too_deep, None, LimitError)
        return tuple(tree.args)

    @property
    def tree(self) -> Syntax:
        if len(self.items) > 1:
            raise self.error("A comma has no place here. Use 'and' or 'or'.", self.items[1].at)
        return self.items[0]

    def walk(self) -> Iterator[Syntax]:
        return (tree for item in self.items for tree in item.walk())

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(tree.text for tree in self.walk() if tree.kind == "name")

    @property
    def calls(self) -> frozenset[str]:
        return frozenset(tree.text for tree in self.walk() if tree.kind == "call")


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
