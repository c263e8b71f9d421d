"""Dice text with expressions in it, such as `(hits)d6 + bonus`, cut into its two kinds of part."""

import re
from dataclasses import replace

from dicewright.dice.pool import parse_pool
from dicewright.errors import LimitError
from dicewright.language.parsing.syntax import MAX_CHARACTERS, Formula
from dicewright.language.rulefile import model
from dicewright.language.rulefile.entry import Entry
from dicewright.support.names import plain

HAS_DICE = r"(?i)(?<![^\W\d])d\s*([0-9%({\[]|f\b|f[^a-z])|[\s)0-9]d\s+[a-z]"
# What stands in dice notation: a label, a word of the notation itself, a name, or a bracket.
_PIECE = (
    r"(?i)(?P<label>\[[^\]]*\]|#.*)"
    r"|(?P<own>[0-9]\w*|(?<=[)}!%])\w+|(d[0-9]\w*|df([kdr][hlo]?[0-9]*)*|(k[hl]?|d[hl]?|ro?)[0-9]*)\b)"
    r"|(?P<name>\w*)(?P<bracket>\()|\w+"
)


def lowered(text: str) -> str:
    return plain(text).strip().lower()


def several_kinds(text: str, own: str) -> list[tuple[str, str]]:
    """Each count and die of `(hits) boost + 2d6`. Empty if the text is anything else."""
    one, found = rf"\s*([0-9]*|\w*\(.*\)|\w+(?=\s))\s*({own}|d[0-9]+)\s*", []
    start = 0
    for plus in re.finditer(r"\+|$", text):
        part = text[start : plus.start()]
        if part.count("(") == part.count(")") or not plus[0]:
            if not (kind := re.fullmatch(one, part, re.S | re.I)) or re.search(HAS_DICE, kind[1]):
                return []
            if "(" in kind[1] and _closing(kind[1], kind[1].index("(") + 1) < len(kind[1]):
                return []
            found.append((kind[1], kind[2].lower()))
            start = plus.end()
    return found if found[1:] else []


def pool_template(entry: Entry, text: str, what: str, rules: model.RuleFile) -> model.Template:
    words = re.findall(r"[^\W\d]\w*", lowered(text))
    own = {word for word in words if not re.fullmatch(r"d([0-9]+|f)", word)}
    if words == ["pool"] or (own and own <= rules.dice.keys()):
        return model.Template(entry.mark(text, what, "pool"), (lowered(text),))
    if re.search(HAS_DICE, text):
        return template_of(entry, "pool", text, what)
    return model.Template(entry.mark(text, what, "pool"), (entry.written(text, "pool", what),))


def template_of(entry: Entry, key: str, text: str, what: str) -> model.Template:
    """Each name, and each bracket with a name but no dice in it, is an expression."""
    written, text = entry.mark(text, what, key), plain(text).strip()
    if len(text) > MAX_CHARACTERS:
        raise written.error(
            f"This is over the limit of {MAX_CHARACTERS:,} characters.", None, LimitError
        )
    parts: list[str | Formula] = []
    done = at = 0
    while found := re.compile(_PIECE).search(text, at):
        at = found.end()
        if found["label"] or found["own"]:
            continue
        if found["bracket"]:
            end = _closing(text, at)
            reads = found["name"] == "count" or re.search(r"[^\W\d]", text[at:end])
            if not reads or re.search(HAS_DICE, text[at:end]):
                continue
            at = end
        parts += [text[done : found.start()], entry.written(text[found.start() : at], key, what)]
        done = at
    return model.Template(written, tuple(part for part in (*parts, text[done:]) if part != ""))


def _closing(text: str, start: int) -> int:
    depth = 1
    for at in range(start, len(text)):
        depth += {"(": 1, ")": -1}.get(text[at], 0)
        if not depth:
            return at + 1
    return len(text)


def plain_dice(name: str, template: model.Template) -> model.GroupRule | None:
    """The group that `3d6`, `2d10 + d8`, `(hits)d6` or `d(size)` stands for."""
    shape = "".join(part if isinstance(part, str) else "@" for part in template.parts)
    if re.fullmatch(r"([1-9][0-9]*)?d[0-9]+(\s*\+\s*([1-9][0-9]*)?d[0-9]+)+", shape, re.I):
        return model.GroupRule(name, parse_pool(shape))
    found = re.fullmatch(r"([0-9]*|@)\s*d\s*([0-9]+|%|f|@)", shape, re.I)
    # Notation warns that a d66 may be meant as two d6.
    if (
        not found
        or found[2] in ("66", "666")
        or shape.count("@") != len(formulas := template.formulas)
    ):
        return None
    count = None
    if found[1]:
        count = formulas[0] if found[1] == "@" else replace(template.written, text=found[1])
    if found[2] == "@":
        return model.GroupRule(name, None, formulas[-1], count)
    return model.GroupRule(name, parse_pool(f"d{found[2]}"), None, count)
