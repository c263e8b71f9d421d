"""Notation's grammar: text to a tree. Modifiers are given their meaning here, by the dialect."""

import re
from fractions import Fraction
from typing import NamedTuple

from dicewright.dice.written import CHAT_PREFIX
from dicewright.language.notation.dialects import BARE_TEST, SPELLINGS, Dialect, Meaning, Trait
from dicewright.support.descent import Parser, Syntax

FUNCTIONS = "abs ceil cos exp floor log max min pow round sign sin sqrt sum tan trunc"
RANKS = {
    Meaning.KEEP_HIGHEST: (Meaning.KEEP, "h"),
    Meaning.KEEP_LOWEST: (Meaning.KEEP, "l"),
    Meaning.DROP_HIGHEST: (Meaning.DROP, "h"),
    Meaning.DROP_LOWEST: (Meaning.DROP, "l"),
}
COUNTS = {Meaning.COUNT, Meaning.COUNT_FAILURES, Meaning.EVEN, Meaning.ODD, Meaning.SETS}
PENALTIES = {Meaning.FAILURES, Meaning.DEDUCT, Meaning.SUBTRACT}
EXPLOSIONS = {Meaning.EXPLODE, Meaning.COMPOUND, Meaning.PENETRATE, Meaning.COMPOUND_PENETRATE}
SHOWN_ONLY = {Meaning.SORT_UP, Meaning.SORT_DOWN, Meaning.MARK}

_FOR_GROUPS = {*RANKS, Meaning.KEEP, Meaning.DROP, *COUNTS, *PENALTIES, *SHOWN_ONLY}
_NEED_A_NUMBER = {Meaning.KEEP, Meaning.DROP, Meaning.MINIMUM, Meaning.MAXIMUM, Meaning.MARGIN}
_TAKE_NOTHING = {Meaning.EVEN, Meaning.ODD, Meaning.SORT_UP, Meaning.SORT_DOWN}
_EXPLODING = {*EXPLOSIONS, Meaning.EXPLODE_ONCE}
_TAKE_A_RANK = {Meaning.REROLL_ONCE, Meaning.ADD_ONE}
_SIGNS = ("<", "<=", "=", "==", "!=", "<>", ">=", ">")
_NUMBER = r"[0-9]*\.[0-9]+|[0-9]+"
_TOKEN = re.compile(rf"{_NUMBER}|x|[^\W\d]+|[<>=!]=|<>|\*\*|//|\[\[|\]\]|\S")
_WORDS = {word for row in SPELLINGS.values() for cell in row for word in cell.split()}
_WORD = "|".join(sorted(_WORDS - {BARE_TEST}, key=len, reverse=True))
_DIE = r"d\s*(?:[0-9%({]|\[\[|f|c(?![a-z]{4}))"
_OPERAND = rf"\s*(?:[-0-9({{]|\.[0-9]|{_DIE}|[a-z]{{3,5}}\()"


class Test(NamedTuple):
    """Which dice a modifier means: a comparison, or `h` or `l` for so many highest or lowest."""

    sign: str
    number: Syntax
    at: int
    """Where the sign is, or would be."""


class Modifier(NamedTuple):
    meaning: Meaning
    word: str
    at: int
    test: Test | None
    limit: int | None = None
    """In `x2=6`, the most times that it acts; in `mt3`, the size of a set."""


class Parsed(NamedTuple):
    tree: Syntax
    name: str
    """The notation in one spelling, with its labels and comments as they were written."""


class ForeignWordError(Exception):
    """A modifier that some other dialect has."""

    def __init__(self, at: int, word: str) -> None:
        self.at, self.word = at, word


def parse(text: str, dialect: Dialect) -> Parsed:
    parser = _Notation(text, dialect)
    return Parsed(parser.whole(), parser.name())


def has_dice(tree: Syntax) -> bool:
    return any(node.kind == "dice" for node in tree.walk())


def is_dice(tree: Syntax) -> bool:
    """Whether this is dice that lie apart, and have not yet been summed or counted."""
    if tree.kind == "modified":
        counted = any(one.meaning in {*COUNTS, *PENALTIES, Meaning.MARGIN} for one in tree.text)
        return not counted and is_dice(tree.args[0])
    if tree.kind in ("bracket", "braces", "labelled"):
        return all(map(is_dice, tree.args))
    return tree.kind == "dice"


class _Notation(Parser):
    """Each method reads one level of precedence, loosest first."""

    def __init__(self, written: str, dialect: Dialect) -> None:
        self._written, self._dialect = written, dialect
        # Where the name is not the text without its spaces: from each start, the end and the name.
        self._kept: dict[int, tuple[int, str]] = {}
        # Brackets that were tried as a test's number. Nested ones must not be tried again.
        self._with_dice: set[int] = set()
        super().__init__(re.sub("[A-Z]", lambda letter: letter[0].lower(), written), _TOKEN)

    def name(self) -> str:
        pieces, at = [], 0
        for start, (end, text) in sorted(self._kept.items()):
            pieces += ["".join(self.text[at:start].split()), text]
            at = end
        return "".join([*pieces, *self.text[at:].split()])

    def whole(self) -> Syntax:
        if prefix := self.match(CHAT_PREFIX):
            self._kept[0] = prefix.end(), ""
        tree = self._comparison()
        free = self._dialect.has(Trait.FREE_COMMENT) and self._spaced()
        if free and (words := self.match(r"(?s)(?:\\|[^\W\d]).*")):
            tree = Syntax("commented", words.start(), self._remark(words, " # {}"), (tree,))
        self.expect("")
        return tree

    def _spaced(self) -> bool:
        return self.text[self.at - 1].isspace()

    def _ahead(self, pattern: str, skip: int = 0) -> re.Match[str] | None:
        return re.compile(pattern).match(self.text, self.at + skip)

    def _remark(self, found: re.Match[str], form: str) -> str:
        start, end = found.span(found.lastindex or 0)
        text = " ".join(self._written[start:end].lstrip("\\").split())
        self._kept[found.start()] = found.end(), form.format(text) if text else ""
        return text

    def _comparison(self) -> Syntax:
        return self._chain("compare", self._sum(), _SIGNS)

    def _sum(self) -> Syntax:
        return self._chain("sum", self._product(), ("+", "-"))

    def _product(self) -> Syntax:
        times = ("x",) if self._dialect.has(Trait.TIMES_X) else ()
        return self._chain("product", self._signed(), ("*", "/", "//", "%", *times))

    def _chain(self, kind: str, first: Syntax, signs: tuple[str, ...]) -> Syntax:
        """Each sign is paired with where it stands, so that a warning can respell it."""
        part = {"compare": self._sum, "sum": self._product, "product": self._signed}[kind]
        places = []

        def placed() -> Syntax:
            places.append(len(self.text[: self.at].rstrip()) - 1)
            return part()

        tree = self.chain(kind, first, signs, placed)
        return tree._replace(text=tuple(zip(tree.text, places, strict=True))) if places else tree

    def _signed(self) -> Syntax:
        at = self.at
        while self.take("+"):
            pass
        if self.take("-"):
            return Syntax("minus", at, None, (self._signed(),))
        base = self._labelled(self._modified(self._atom()))
        if self.take("**", "^"):
            return Syntax("call", at, "pow", (base, self._signed()))
        return base

    def _labelled(self, tree: Syntax) -> Syntax:
        always = self._dialect.has(Trait.SLASH_COMMENT)
        slashes = "//" if always else f"//(?!{_OPERAND})"
        while True:
            if found := self.match(r"(?s)\[(?!\[)([^\]]*)\]|/\*(.*?)\*/"):
                tree = Syntax("labelled", tree.at, self._remark(found, "[{}]"), (tree,))
            elif found := self.match(rf"(?:#|{slashes})(.*)"):
                # A comment that more of the roll follows would hide it, on one line.
                self._remark(found, "[{}]" if self.next else " # {}")
                if self._ahead(rf"[0-9]+\s*#\s*[0-9]*{_DIE}", tree.at - self.at):
                    self.move_to(found.start())
                    raise self.unexpected()
            else:
                return tree

    def _atom(self) -> Syntax:
        at = self.at
        if self.take("{"):
            return Syntax("braces", at, None, self.items(self._comparison, "}"))
        if self.next in FUNCTIONS.split():
            name = self.take(self.next)
            self.expect("(")
            return Syntax("call", at, name, self.items(self._comparison, ")"))
        if self._ahead(_DIE):
            return self._dice(Syntax("number", at, Fraction(1)))
        count = self._plain()
        return self._dice(count) if self._ahead(_DIE) and count.kind != "set" else count

    def _plain(self) -> Syntax:
        at = self.at
        if digits := self.match(_NUMBER):
            return Syntax("number", at, Fraction(digits[0]))
        if self.take("[["):
            if prefix := self.match(CHAT_PREFIX):
                self._kept[prefix.start()] = prefix.end(), ""
            inner = self._comparison()
            self.expect("]]")
            return Syntax("call", at, "sum", (inner,))
        self.expect("(")
        items, comma = list[Syntax](), True
        while comma and self.next != ")":
            items.append(self._comparison())
            comma = bool(self.take(","))
        self.expect(")")
        return Syntax("set" if comma or len(items) > 1 else "bracket", at, None, tuple(items))

    def _dice(self, count: Syntax) -> Syntax:
        self.match("d")
        at = self.at
        if named := self.match(r"f(\.[12](?![0-9]))?|%|c"):
            self._kept[at] = named.end(), named[0].replace("f", "F")
            sides = Syntax("named", at, named[0])
        elif self.take("{"):
            sides = Syntax("faces", at, self.items(self._faces, "}"))
        else:
            digits = self.match("[0-9]+")
            sides = Syntax("number", at, Fraction(digits[0])) if digits else self._plain()
        return Syntax("dice", count.at, None, (count, sides))

    def _faces(self) -> range:
        low = high = self._face()
        if self.match(r"\.\.\.?|:"):
            at, high = self.at, self._face()
            if high < low:
                self.move_to(at)
                raise self.unexpected()
        return range(low, high + 1)

    def _face(self) -> int:
        if not (face := self.match(r"[-+]?[0-9]{1,9}(?![0-9])")):
            raise self.unexpected()
        return int(face[0])

    def _modified(self, tree: Syntax) -> Syntax:
        is_group = tree.kind in ("braces", "set") or (
            tree.kind == "bracket"
            and self._dialect.has(Trait.BRACKETS_HOLD_DICE)
            and (is_dice(tree) or self._dialect.has(Trait.COMPARES_SUM))
        )
        modifiers: list[Modifier] = []
        while (is_group or tree.kind == "dice") and (found := self._modifier(tree)):
            modifiers.append(found)
        return Syntax("modified", tree.at, tuple(modifiers), (tree,)) if modifiers else tree

    def _modifier(self, of: Syntax) -> Modifier | None:
        at, dialect, is_group = self.at, self._dialect, of.kind != "dice"
        explodes = self.next == "!=" and "!" in dialect.meanings and not is_group
        if self.next in _SIGNS and (not explodes or self._stop_at_other_dice(of, "!")):
            return self._bare_test()
        word = found[0] if (found := self._ahead(_WORD)) else ""
        if not word or not self._is_modifier(word):
            return None
        if (meaning := dialect.meanings.get(word)) is None:
            raise ForeignWordError(at, word)
        if is_group and meaning not in _FOR_GROUPS:
            return None
        self.move_to(at + len(word))
        if meaning in RANKS:
            one = Syntax("number", self.at, Fraction(1))
            meaning, end = RANKS[meaning]
            return Modifier(meaning, word, at, Test(end, self._number("[0-9]+") or one, at))
        if meaning in _TAKE_NOTHING or (
            meaning in _EXPLODING and self._stop_at_other_dice(of, word)
        ):
            return Modifier(meaning, word, at, None)
        limited = dialect.has(Trait.LIMITS) and self._ahead("[0-9]+[<>=]")
        limit = self.match("[0-9]{1,9}") if limited or word in ("m", "mt") else None
        test = self._test(word, meaning)
        if test is None and meaning in _NEED_A_NUMBER:
            raise self.unexpected()
        return Modifier(meaning, word, at, test, int(limit[0]) if limit else None)

    def _stop_at_other_dice(self, dice: Syntax, word: str) -> bool:
        """Whether to stop after this word for an explosion, since a comparison follows.

        `3d6!>2d6` compares two rolls, but `4d6!>5d1` explodes on 6 and drops a die.
        """
        other = self._ahead(rf"(?:[<>]=?|[=!]?=)\s*([0-9]*)d(?:([0-9]{{1,9}})({word[0]})?|[%f])")
        if not other or self._dialect.has(Trait.FIXED_ORDER):
            return False
        if not (other[1] and other[2]):
            return True
        (count, sides), dropped = dice.args, int(other[2])
        if dropped == sides.text or (count.kind == "number" and dropped >= count.text):
            return True
        if dropped <= 1 or not (other[3] or self._spaced()):
            return False
        if not other[3]:
            self._kept[self.at] = self.at, " "  # Without it, the name would read as a drop.
        return True

    def _is_modifier(self, word: str) -> bool:
        """Whether these letters are not a sign, or the start of a comment, or more dice."""
        dialect = self._dialect
        if word == "x" and dialect.has(Trait.TIMES_X):
            return not self._ahead(_OPERAND, 1)
        if word[0] == "!" or not self._spaced():
            return word != "d" or dialect.chosen or bool(self._ahead("d[0-9]"))
        whole_word = word == self.next or word[0] in "kdr"
        return whole_word and word != "d" and not dialect.has(Trait.FREE_COMMENT)

    def _bare_test(self) -> Modifier | None:
        at, dialect = self.at, self._dialect
        if dialect.has(Trait.COMPARES_SUM):
            return None
        sign = self.take(*_SIGNS) or ""
        number = self._number(rf"-?\s*(?:{_NUMBER})")
        against_dice = not dialect.has(Trait.FIXED_ORDER) and self._ahead(r"d\s*[0-9%f]")
        if number is None or against_dice:
            self.move_to(at)
            return None
        if BARE_TEST not in dialect.meanings:
            raise ForeignWordError(at, "")
        return Modifier(Meaning.COUNT, "", at, Test(sign, number, at))

    def _test(self, word: str, meaning: Meaning) -> Test | None:
        at = self.at
        if meaning in (Meaning.MINIMUM, Meaning.MAXIMUM):
            number = self._number("-?[0-9]+")
            return number and Test("", number, at)
        rank = self.match("[hl](?=[0-9])") if meaning in _TAKE_A_RANK else None
        if word[0] == "!" and self.next == "!=":
            return None
        if sign := rank[0] if rank else self.take(*_SIGNS):
            if number := self._number(rf"-?\s*(?:{_NUMBER})"):
                return Test(sign, number, at)
            raise self.unexpected()
        negative = word in ("r", "ro") and not self._dialect.chosen
        number = self._number(r"-?\s*[0-9]+" if negative else "[0-9]+")
        if number and self._dialect.has(Trait.NEEDS_SIGN):
            raise ForeignWordError(at, "=")
        return number and Test("", number, at)

    def _number(self, digits: str) -> Syntax | None:
        """Digits, or arithmetic in brackets that throws no dice."""
        at = self.at
        if found := self.match(digits):
            return Syntax("number", at, Fraction("".join(found[0].split())))
        if self.next in ("(", "[[") and at not in self._with_dice:
            if not has_dice(number := self._plain()):
                return number
            self._with_dice.add(at)
        self.move_to(at)
        return None
