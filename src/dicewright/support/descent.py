"""The core of the parsers of expressions, notation, pools and a step's dice: reading by descent."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from dicewright.support.names import shorten

T = TypeVar("T")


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


class UnexpectedError(Exception):
    """`found` is empty at the end of the text."""

    def __init__(self, at: int, found: str) -> None:
        self.at, self.found = at, found

    def complaint(self, text: str) -> str:
        """What could not be read, in words."""
        if self.found:
            return f"'{shorten(self.found)}' is not expected here."
        if not text.strip():
            return "It is empty."
        if text.count("(") + text.count("{") > text.count(")") + text.count("}"):
            return "A bracket is never closed."
        return "It ends too soon."


class Parser:
    """A cursor on a text. `next` is the token that starts at `at`, and is empty at the end.

    A grammar says what its tokens are, with a pattern that finds one at any character but a space.
    """

    def __init__(self, text: str, tokens: re.Pattern[str]) -> None:
        self.text = text
        self._find = tokens.search
        self.move_to(0)

    def move_to(self, position: int) -> None:
        found = self._find(self.text, position)
        self.at, self.next = (found.start(), found[0]) if found else (len(self.text), "")

    def take(self, *wanted: str) -> str | None:
        """The next token, if it is one of these."""
        if (token := self.next) not in wanted:
            return None
        self.move_to(self.at + len(token))
        return token

    def match(self, pattern: str) -> re.Match[str] | None:
        """Take what a pattern matches here, for text that splits by its context, as `dFkh` does."""
        if found := re.compile(pattern).match(self.text, self.at):
            self.move_to(found.end())
        return found

    def unexpected(self) -> UnexpectedError:
        return UnexpectedError(self.at, self.next)

    def expect(self, wanted: str) -> None:
        if self.take(wanted) is None:
            raise self.unexpected()

    def chain(
        self, kind: str, first: Syntax, signs: tuple[str, ...], part: Callable[[], Syntax]
    ) -> Syntax:
        """`first`, and any more parts that follow it, each after one of the signs."""
        found, args = [], [first]
        while sign := self.take(*signs):
            found.append("==" if sign == "=" else sign)
            args.append(part())
        return Syntax(kind, first.at, tuple(found), tuple(args)) if found else first

    def items(self, item: Callable[[], T], end: str) -> tuple[T, ...]:
        """One or more items, split by commas, and the token that ends them."""
        items = [item()]
        while self.take(","):
            items.append(item())
        self.expect(end)
        return tuple(items)


def bracket_depth(text: str) -> int:
    level = deepest = 0
    for character in re.findall(r"[(){}]", text):
        level += 1 if character in "({" else -1
        deepest = max(deepest, level)
    return deepest
