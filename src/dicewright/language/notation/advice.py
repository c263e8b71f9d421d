"""What to write instead, when notation is in the words of another tool."""

import re
from collections.abc import Callable

from dicewright.language.notation.dialects import BARE_TEST, TITLES, Dialect, Meaning, dialect_named
from dicewright.language.notation.grammar import ForeignWordError, Parsed, parse
from dicewright.support.descent import Syntax, UnexpectedError
from dicewright.support.names import listed

_DICE = r"(\d*d(?:\d+|%|f))"


def _middle(found: re.Match[str]) -> str:
    each_end, odd = divmod(int(found[3]) - int(found[1]), 2)
    return found[0] if odd or each_end < 1 else f"{found[2]}dh{each_end}dl{each_end}"


def _count_of_top_faces(found: re.Match[str]) -> str:
    faces, sides = [int(face) for face in re.findall(r"\d+", found[1])], int(found[3])
    run = len(faces) == 2 if ".." in found[1] else len(set(faces)) == sides - min(faces) + 1
    return f"({found[2]}>={min(faces)})" if run and max(faces) == sides else found[0]


# Each acts on what those before it left.
_EQUIVALENTS: tuple[tuple[str, str, str | Callable[[re.Match[str]], str]], ...] = (
    ("", r"`|\.$|^roll\s+", ""),
    ("", r"^([a-z][a-z ]*):\s*(.+)$", r"\2 # \1"),
    ("a stat block", r"^\d+\s*\((\d+d\d[^()]*)\)$", r"\1"),
    ("Roll and Keep", r"(?<![\w%)}])(\d+)k(\d+)", r"\1d10!!kh\2"),
    ("AnyDice", r'^output\s+|\s+named\s+".*"$', ""),
    ("AnyDice", rf"\[\s*(h|l)(?:ighest|owest)\s+(\d+)\s+of\s+{_DICE}\s*\]", r"\3k\1\2"),
    ("AnyDice", r"\[\s*highest\s+of\s+(.+?)\s+and\s+([^\]]+?)\s*\]", r"max(\1,\2)"),
    ("AnyDice", r"\[\s*lowest\s+of\s+(.+?)\s+and\s+([^\]]+?)\s*\]", r"min(\1,\2)"),
    ("AnyDice", r"(\d*)d?\[\s*explode\s+1?(d\d+)\s*\]", r"\1\2!!"),
    ("AnyDice", r"\[\s*absolute\s+([^\]]+?)\s*\]", r"abs(\1)"),
    ("AnyDice", rf"\[\s*count\s+\{{?(\d+)\}}?\s+in\s+{_DICE}\s*\]", r"(\2=\1)"),
    ("AnyDice", r"\[\s*count\s+\{(\d[\d,. ]*)\}\s+in\s+(\d*d(\d+))\s*\]", _count_of_top_faces),
    ("AnyDice", r"\[\s*middle\s+(\d+)\s+of\s+((\d+)d\d+)\s*\]", _middle),
    ("AnyDice", rf"\{{1(?:\.\.|, ?(?=2\}})|, ?2, ?(?=3\}}))(\d+)\}}\s*@\s*{_DICE}", r"\2kh\1"),
    ("AnyDice", rf"(?<!\d)1\s*@\s*{_DICE}", r"\1kh1"),
    ("AnyDice", rf"(\d+)\s*@\s*{_DICE}", r"\2kh\1kl1"),
    ("", r"(?<=\d)\s*t(\d+)\s*f(\d+)", r">=\1f<=\2"),
    ("", r"(d\d.*?)(?<=[\d!\s])\s*t(\d+)", r"\1>=\2"),
    ("", r"(?<=\d)\s*ie(\d+)", r"!>=\1"),
    ("", r"(?<=\d)\s+d(\d)\b", r"dl\1"),
    ("", r"d\[([^\]]*)\]", r"d{\1}"),
    ("", r"df(?:ate|udge)\b", "df"),
    ("", r"(d\d+)\s*-\s*([hl])\b", r"\1d\g<2>1"),
    ("", r"(d\d+)b(\d+)", r"\1kh\2"),
    ("", r"(d\d+)w(\d+)", r"\1kl\2"),
    ("", r"^(\d*)[wt](\d+)(?!\d|\s*f\d)", r"\1d\2"),
    ("", r"\s+(d|k)(?:rop|eep)\s+(?:the\s+)?(h|l)(?:igh|ow)(?:est)?\s*(\d*)", r"\1\2\3"),
    ("", r"\b1?d20\b(.*?)\s+(?:with\s+)?adv(?:antage)?$", r"2d20kh1\1"),
    ("", r"\b1?d20\b(.*?)\s+(?:with\s+)?dis(?:adv|advantage)?$", r"2d20kl1\1"),
)
_ADVICE = {
    r"[@?%]\{|@[a-z]": "A character's values are not known here: put in the number itself.",
    r"^(\W*rr\s+\d|\d+(\s*#\s*|\s+)\d*d\d|repeat\b)": "This makes one roll: leave out the repeats.",
    r"\d\s+\d*d\d": "Put + between dice, as in 2d6+1d4.",
    r"^t\d+\s*f\d": "Start with the dice. For 10d10 t7 f1, write 10d10>=7f<=1",
    r"^[^({]*d\d[^({]*[,;]\s*\d*d\d": "This makes one roll: give each roll by itself.",
    r"\d\s*x\s*\d": "To multiply, write *.",
    r"^\d+\s*\.\.\s*\d+d": "A range of pools needs a ruleset. Give each roll, as in 1d6 2d6 3d6.",
}


def _parsed(text: str, dialect: Dialect) -> Parsed | None:
    try:
        return parse(text, dialect)
    except (UnexpectedError, ForeignWordError):
        return None


def equivalent(text: str, dialect: Dialect) -> str | None:
    """The same roll in notation, as a sentence, if it is written in a way that is known."""
    changed, tools = text.lower(), list[str]()
    for tool, pattern, replacement in _EQUIVALENTS:
        changed, times = re.subn(pattern, replacement, changed)
        tools += [tool] if times else []
    for reader in (dialect, dialect_named(None)) if tools else ():
        if parsed := _parsed(changed, reader):
            where = "Here" if reader is dialect else "With no dialect"
            whose = f"the way of {max(tools)}" if any(tools) else "written another way"
            return f"It is {whose}. {where}, write {parsed.name}"
    return None


def commented(text: str, at: int, dialect: Dialect) -> Parsed | None:
    """The roll, if words with no number in them follow it, and reading stopped at the first."""
    start = max(text.rfind(" ", 0, at + 1), 0)
    if not re.fullmatch(r" [^\W\d]{2}\D*", text[start:]):
        return None
    parsed = _parsed(f"{text[:start]} #{text[start:]}", dialect)
    return parsed and parsed._replace(
        tree=Syntax("commented", start, text[start + 1 :], (parsed.tree,))
    )


def explained(text: str, error: UnexpectedError | ForeignWordError, dialect: Dialect) -> str:
    if same := equivalent(text, dialect):
        return same
    if isinstance(error, ForeignWordError):
        return _foreign(text, error, dialect)
    return f"{error.complaint(text)} {_advice(text, error.at, dialect)}"


def _advice(text: str, at: int, dialect: Dialect) -> str:
    if with_comment := commented(text, at, dialect):
        return f"If the words are a comment, write {with_comment.name}"
    for name in list(TITLES)[1:]:
        if (parsed := _parsed(text, dialect_named(name))) and parsed.tree.kind != "commented":
            return f"If it comes from {TITLES[name]}, use the dialect {name}."
    found = (advice for sign, advice in _ADVICE.items() if re.search(sign, text.lower()))
    return next(found, "Write it like 2d6+3, 4d6kh3 or 5d10>=8.")


def _foreign(text: str, error: ForeignWordError, dialect: Dialect) -> str:
    """What a modifier means to the rollers that have it, and how to say that in this dialect."""
    at, word = error.at, error.word
    if word == "=":
        return f"In {dialect.title} a face needs its sign. Write {text[:at]}={text[at:]}"
    rollers: dict[Meaning, list[str]] = {}
    for other in map(dialect_named, TITLES):
        if meaning := other.meanings.get(word or BARE_TEST):
            rollers.setdefault(meaning, []).append(other.name)
    here = dialect.title if dialect.chosen else "plain notation"
    lines = [f"'{word}' is not part of {here}." if word else f"{here} has no bare comparison."]
    for meaning, names in rollers.items():
        others = [name for name in names if name != "none"]
        whose = f"In {listed(TITLES[name] for name in others)}" if others else "With no dialect"
        if respelt := _respelt(text, error, dialect, meaning):
            advice = f"write {respelt}"
        else:
            advice = "leave it out" if meaning is Meaning.MARK else f"use the dialect {names[0]}"
        lines.append(f"{whose} it means '{meaning.value}': for that, {advice}")
    return "\n".join(lines + ["To multiply, write *."] * (word == "x"))


def _respelt(text: str, error: ForeignWordError, dialect: Dialect, meaning: Meaning) -> str | None:
    """The roll with this dialect's word, unless that would run into what stands before it."""
    if (spelling := dialect.spelling(meaning)) is None:
        return None
    rest = text[error.at + len(error.word) :]
    changed = text[: error.at] + (spelling or "=" * rest[:1].isdigit()) + rest
    parsed = _parsed(changed, dialect)
    modified = (node for node in parsed.tree.walk() if node.kind == "modified") if parsed else ()
    return changed if any(one.at == error.at for node in modified for one in node.text) else None
