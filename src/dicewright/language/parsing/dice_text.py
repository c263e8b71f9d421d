"""The grammar of a step's dice, which can have expressions in it, as `(hits)d6 + bonus` has."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from dicewright.dice.written import has_a_die
from dicewright.support.descent import Parser, UnexpectedError

_TOKEN = re.compile(r"\w+|\S")
_LABEL = r"\[[^\]]*\]|#.*"
# A number or a die with its modifiers, or a keep, drop or re-roll that stands apart from its dice.
_NOTATION = (
    r"(?i)[0-9]\w*|(?<=[)}!%])\w+"
    r"|(d[0-9]\w*|df([kdr][hlo]?[0-9]*)*|(k[hl]?|d[hl]?|ro?)[0-9]*)\b"
)


class TextPiece(NamedTuple):
    text: str
    is_expression: bool


class DiceTerm(NamedTuple):
    """So many of one die. Their `number` may be empty. With no `die`, `sides` is an expression."""

    number: str
    die: str
    sides: str = ""


def pieces(text: str) -> Iterator[TextPiece]:
    """Notation, with the expressions cut out: `(hits)`, `d6 + ` and `bonus`."""
    parser, done = _DiceText(text, _TOKEN), 0
    while parser.next:
        at = parser.at
        if parser.match(_LABEL) or parser.match(_NOTATION):
            continue
        if expression := parser.expression():
            yield from [TextPiece(text[done:at], False)] * (at > done)
            yield TextPiece(expression, True)
            done = at + len(expression)
        else:
            parser.take(parser.next)
    yield from [TextPiece(text[done:], False)] * (len(text) > done)


def terms(text: str, own: Collection[str]) -> list[DiceTerm]:
    """Those of `(hits) boost + 2d6`, given the rule's `own` dice. Other text has none."""
    parser = _DiceText(text, _TOKEN)
    try:
        found = [parser.term(own)]
        while parser.take("+"):
            found.append(parser.term(own))
        parser.expect("")
    except UnexpectedError:
        return []
    return found


class _DiceText(Parser):
    def expression(self, needs_name: bool = True) -> str:
        """A name, or a call or bracket with no dice in it. One with no name is left to notation."""
        start, name = self.at, self.match(r"\w*(?=\()")
        if not name:
            return found[0] if (found := self.match(r"\w+")) else ""
        end = self._past_bracket()
        inside = self.text[name.end() + 1 : end]
        reads = not needs_name or name[0] == "count" or re.search(r"[^\W\d]", inside)
        if reads and not has_a_die(inside):
            return self.text[start:end]
        self.move_to(start)
        return ""

    def _past_bracket(self) -> int:
        depth = 0
        while bracket := self.match(r"[^()]*([()])"):
            if not (depth := depth + (1 if bracket[1] == "(" else -1)):
                return bracket.end()
        self.move_to(len(self.text))
        return self.at

    def term(self, own: Collection[str]) -> DiceTerm:
        start = self.at
        if digits := self.match("[0-9]+"):
            return DiceTerm(digits[0], *self._die(own))
        at_die = self.next in ("d", "D") or has_a_die(self.next)
        number = "" if at_die else self.expression(needs_name=False)
        # A name is a number only if a die follows, since a parameter may be named like its dice.
        if self.next in ("", "+"):
            self.move_to(start)
            number = ""
        return DiceTerm(number, *self._die(own))

    def _die(self, own: Collection[str]) -> tuple[str, str]:
        if (name := self.next.lower()) in own:
            self.take(self.next)
            return name, ""
        if die := self.match(r"(?i)d\s*([0-9]+|%|f)(?!\w)"):
            return f"d{die[1].lower()}", ""
        if self.take("d", "D") and not has_a_die(self.next) and (sides := self.expression()):
            return "", sides
        raise self.unexpected()
