"""The ways in which a rule file names dice: its own faces, groups, decks and whole rolls."""

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from math import inf

from dicewright.dice.die import MAX_SIDES, Die, Face, custom
from dicewright.dice.pool import Pool, parse_pool, parse_range
from dicewright.errors import DicewrightError, LimitError
from dicewright.language.parsing.syntax import MAX_CHARACTERS, Formula
from dicewright.language.rulefile import model
from dicewright.language.rulefile.document import identifier
from dicewright.language.rulefile.entry import Entry
from dicewright.support.names import choose, fold, hint, plain, shorten

TRIGGERS = ("reroll", "reroll_once", "explode", "compound", "penetrate")

_COURT_CARDS = {*"tjqka", "ten", "jack", "knave", "knight", "page", "queen", "king", "ace"}
_HAS_DICE = r"(?i)(?<![^\W\d])d\s*([0-9%({\[]|f\b|f[^a-z])|[\s)0-9]d\s+[a-z]"
# What stands in dice notation: a label, a word of the notation itself, a name, or a bracket.
_PIECE = (
    r"(?i)(?P<label>\[[^\]]*\]|#.*)"
    r"|(?P<own>[0-9]\w*|(?<=[)}!%])\w+|(d[0-9]\w*|df([kdr][hlo]?[0-9]*)*|(k[hl]?|d[hl]?|ro?)[0-9]*)\b)"
    r"|(?P<name>\w*)(?P<bracket>\()|\w+"
)


class Dice:
    """Reads the dice of one file. `rulesets` are those that it rolls by."""

    def __init__(self, top: Entry, rulesets: Mapping[str, model.RuleFile]) -> None:
        self._rulesets = rulesets
        self.rolled: dict[Die, model.RollRule] = {}
        self.pool_is_thrown = False
        self.named: dict[str, Die] = top.section("dice", self._custom, "faces")

    def _custom(self, entry: Entry) -> Die:
        if re.fullmatch(r"d([0-9]+|f)", entry.name):
            raise entry.error(f"'{entry.name}' is an ordinary die. Give yours another name.")
        if {"roll", "rule"} & entry.data.keys():
            roll = self._roll(entry, f"the die '{entry.name}'")
            if roll.rules and not roll.tally:
                raise entry.error(
                    f"Say which tally is the die's face. {hint('', roll.rules.tallies)}"
                )
            self.rolled[die := Die(entry.name, (Face(0),))] = roll
            return die
        die = _faces(entry.allow("faces weights roll rule"))
        return replace(die, weights=_weights(entry, die.sides))

    def group(self, entry: Entry, usual: Die | None, counted: Container[str]) -> model.GroupRule:
        """A group whose name is among the `counted` takes that parameter as its count."""
        entry.allow(f"die sides count modifier label sort {' '.join(TRIGGERS)}")
        written, what = entry.get("die", str), f"of the group '{entry.name}'"
        sides = entry.formula("sides", f"the sides {what}")
        if (written and sides) or not (written or sides or usual):
            raise entry.error(f"The group '{entry.name}' needs either a die or its sides.")
        with entry.at("die"):
            pool = (
                _pool(written, self.named) if written else None if sides else parse_pool(1, usual)
            )
        count = entry.formula("count", f"the count {what}")
        if count is None and entry.name in counted:
            count = entry.written(entry.name, "count", f"the count {what}")
        label, sort = entry.get("label", str) or "", entry.one_of("sort", ("lowest", "highest"))
        modifier = entry.formula("modifier", f"the modifier {what}")
        return model.GroupRule(
            entry.name, pool, sides, count, triggers(entry), label, sort, modifier
        )

    def deck(self, entry: Entry) -> model.Deck:
        if "die" not in entry.data:
            return _cards(entry)
        die = one_die(entry, "die", entry.allow("die label sort").get("die", str), self.named)
        if die in self.rolled:
            raise entry.error("A deck can be made of a plain die, but not of a whole roll.", "die")
        what = f"the deck '{entry.name}'"
        faces, weights = zip(*die.face_weights.items(), strict=True)
        copies, uneven = (entry.written("1", "die", what),), len(set(weights)) > 1
        thrown = self.group(entry, None, ())
        return model.Deck(entry.mark("", what), faces, None, copies, weights * uneven, thrown)

    def thrown(
        self, throw: Entry, name: str, usual: Die | None
    ) -> model.GroupRule | model.RollRule:
        """What a step throws: plain dice, which can be read one by one, or a whole roll."""
        what = f"the throw '{name}'"
        if isinstance(throw.data[name], Mapping):
            entry = throw.child(name).respelt()
            whole = {"roll", "rule"} & entry.data.keys()
            return self._roll(entry, what) if whole else self.group(entry, usual, ())
        text = throw.get(name, str) or ""
        if identifier(text) == "pool":
            self.pool_is_thrown = True
            return model.GroupRule(name)
        own = "|".join(map(re.escape, self.named)) or "(?!)"
        if kinds := _several_kinds(_lowered(text), own):
            counts, dice = zip(*kinds, strict=True)
            if not all(re.fullmatch("[0-9]*", count) for count in counts):
                each = tuple(throw.written(count or "1", name, what) for count in counts)
                with throw.at(name):
                    return model.GroupRule(name, _pool("+".join(dice), self.named), counts=each)
            if self.named.keys() & dice:
                with throw.at(name):
                    return model.GroupRule(name, _pool(text, self.named))
        counted = re.fullmatch(rf"(.*?)\s*(?<![^\W\d])({own})", _lowered(text), re.S)
        if counted and not re.search(_HAS_DICE, counted[1]):
            count = throw.written(counted[1], name, what) if counted[1] else None
            return model.GroupRule(name, Pool((self.named[counted[2]],)), None, count)
        if re.search(r"\b(then|else)\s+\(*[0-9]*d[0-9]", _lowered(text)):
            raise throw.error(
                "An 'if' can give the number of dice, as in (if crit then 4 else 2)d6. For "
                "different dice, write a step for each, with a 'when'.",
                name,
            )
        if added := re.search(r"[\d)]\s*\(\s*(d[0-9]+)\s*([-+]\s*[0-9]+)\s*\)$", _lowered(text)):
            modifier = int(added[2].replace(" ", ""))
            group = f'{{ die = "{added[1]}", count = ..., modifier = {modifier} }}'
            raise throw.error(f"To add to each of several dice, write {group}.", name)
        if not re.search(_HAS_DICE, text):
            advice = hint(text, [*self.named, "pool", "2d6"])
            if glued := re.match(r"(\w+)(d[0-9]+)", text):
                advice = f"Put the number of dice in brackets: ({glued[1]}){glued[2]}."
            elif not self.named and (word := re.search(r"[\d)]\s+([^\W\d]\w*)$", text)):
                advice = f"This rule has no [dice] to say what '{shorten(word[1])}' is."
                advice += " A rule under [rules] needs its own." * _is_inner(throw)
            elif re.match(r"[\d(].*\s[^\W\d]", text) and re.search(rf"\b({own})\b", _lowered(text)):
                message = (
                    "Throw your own dice by themselves, and add to them or read them in a 'set'."
                )
                raise throw.error(message, name)
            raise throw.error(f"'{shorten(text)}' has no dice in it. {advice}", name)
        template = _template(throw, name, text, what)
        with throw.at(name):
            return _plain_dice(name, template) or model.RollRule(
                template.written, template, "total"
            )

    def _roll(self, entry: Entry, what: str) -> model.RollRule:
        if "rule" not in entry.data:
            text = entry.allow("roll").get("roll", str) or ""
            template = _template(entry, "roll", text, what)
            return model.RollRule(template.written, template, "total")
        key = identifier(entry.get("rule", str) or "")
        rules = self._rulesets[key]
        pool = None
        if "pool" in entry.data:
            count = entry.data["pool"]
            text = str(count) if type(count) is int else entry.get("pool", str) or ""
            self.pool_is_thrown |= identifier(text) == "pool"
            pool = _pool_template(entry, text, what, rules)
        parameters: dict[str, Formula | model.Value] = {}
        for written in (one for one in entry.data if one not in ("rule", "pool", "tally")):
            with entry.at(written):
                known = rules.parameters[choose(written, rules.parameters, "parameter")]
            given = entry.data[written]
            words = {fold(word) for word in (*known.choices, *known.aliases)}
            parameters[known.name] = (
                given if fold(str(given)) in words else entry.required(written, what)
            )
        with entry.at("tally"):
            named = entry.get("tally", str)
            tally = named and choose(named, readable(rules), "tally")
        ruleset = entry.document.used[key].lineage[0]
        return model.RollRule(entry.mark(key, what), pool, tally, ruleset, rules, parameters)


def readable(rules: model.RuleFile) -> list[str]:
    """What another file can read from a roll by these rules."""
    held = rules.procedure.names if rules.procedure else ()
    return list(
        dict.fromkeys([*rules.tallies, *rules.outcomes, *rules.effects, *rules.terms, *held])
    )


def _is_inner(entry: Entry) -> bool:
    return any("rules" in layer.within for layer in entry.document.layers[:1])


def _lowered(text: str) -> str:
    return plain(text).strip().lower()


def _several_kinds(text: str, own: str) -> list[tuple[str, str]]:
    """Each count and die of `(hits) boost + 2d6`. Empty if the text is anything else."""
    one, found = rf"\s*([0-9]*|\w*\(.*\)|\w+(?=\s))\s*({own}|d[0-9]+)\s*", []
    start = 0
    for plus in re.finditer(r"\+|$", text):
        part = text[start : plus.start()]
        if part.count("(") == part.count(")") or not plus[0]:
            if not (kind := re.fullmatch(one, part, re.S)) or re.search(_HAS_DICE, kind[1]):
                return []
            if "(" in kind[1] and _closing(kind[1], kind[1].index("(") + 1) < len(kind[1]):
                return []
            found.append((kind[1], kind[2]))
            start = plus.end()
    return found if found[1:] else []


def _pool_template(entry: Entry, text: str, what: str, rules: model.RuleFile) -> model.Template:
    words = re.findall(r"[^\W\d]\w*", _lowered(text))
    own = {word for word in words if not re.fullmatch(r"d([0-9]+|f)", word)}
    if words == ["pool"] or (own and own <= rules.dice.keys()):
        return model.Template(entry.mark(text, what, "pool"), (_lowered(text),))
    if re.search(_HAS_DICE, text):
        return _template(entry, "pool", text, what)
    return model.Template(entry.mark(text, what, "pool"), (entry.written(text, "pool", what),))


def _template(entry: Entry, key: str, text: str, what: str) -> model.Template:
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
            if not reads or re.search(_HAS_DICE, text[at:end]):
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


def _plain_dice(name: str, template: model.Template) -> model.GroupRule | None:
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


def _cards(entry: Entry) -> model.Deck:
    if "faces" not in entry.data and {type(one) for one in entry.data.values()} == {int}:
        raise entry.error(f"A deck is written as {_as_deck(entry.data.items())}.")
    entry.allow("faces suits copies weights die")
    what, written = f"the deck '{entry.name}'", entry.data.get("faces")
    computed = isinstance(written, str) and re.search(
        r"[^\W\d]\w*\.\.|\.\.\s*([^\W\d]|\()", written
    )
    span = entry.required("faces", what) if computed else None
    faces = () if span else _faces(entry).faces
    if "copies" not in entry.data and (counted := _counted_words(faces)):
        raise entry.error(
            f"This lists {len(faces)} cards. For so many of each, write {_as_deck(counted)}. For "
            "just these cards, add copies = 1.",
            "faces",
        )
    listed = entry.data.get("copies", 1)
    copies = [
        entry.written(str(one), "copies", what)
        for one in (listed if isinstance(listed, list) else [listed])
    ]
    if isinstance(listed, list) and len(copies) != len(faces):
        raise entry.error(
            f"'copies' needs one number, or one for each of the {len(faces)} faces.", "copies"
        )
    weights, suits = _weights(entry, len(faces)), _suits(entry, faces)
    return model.Deck(entry.mark("", what), faces, span, tuple(copies), weights, suits=suits)


def _counted_words(faces: tuple[Face, ...]) -> list[tuple[str, int]]:
    """A list such as "24 land 36 spell", as each word with its number."""
    numbers, words = faces[::2], faces[1::2]
    alternates = all(one.symbols for one in words) and not any(one.symbols for one in numbers)
    if not (alternates and len(numbers) == len(set(words)) > 1 and min(numbers).value > 0):
        return []
    return [(str(word), number.value) for number, word in zip(numbers, words, strict=True)]


def _as_deck(counted: Iterable[tuple[str, int]]) -> str:
    names, counts = zip(*counted, strict=True)
    return f'{{ faces = "{shorten(" ".join(names), 80)}", copies = {shorten(str([*counts]), 80)} }}'


def court_cards(faces: Iterable[Face]) -> list[Face]:
    """Those that are playing cards written as words, which have no number."""
    return [face for face in faces if fold(str(face)) in _COURT_CARDS]


def _suits(entry: Entry, faces: tuple[Face, ...]) -> tuple[str, ...]:
    if "suits" not in entry.data:
        return ()
    suits = _words(entry, "suits")
    if not suits or not all(re.fullmatch(r"[^\W\d]\w{0,39}", suit) for suit in suits):
        raise entry.error('Name each suit with a word, as in suits = "hearts spades".', "suits")
    taken = [*suits, *{symbol for face in faces for symbol in face.symbols}]
    for suit in suits:
        if list(map(fold, taken)).count(fold(suit)) > 1:
            raise entry.error(f"'{suit}' is given twice, as a suit or among the faces.", "suits")
    if court_cards(faces) or (faces and all(face.symbols for face in faces)):
        raise entry.error(
            'Only numbered cards have suits. Write "2..14", with 11 to 14 for the jack, queen, '
            'king and ace, or "1..13" if the ace is low.',
            "faces",
        )
    return suits


def _words(entry: Entry, key: str) -> tuple[str, ...]:
    written = entry.data.get(key)
    return tuple(re.findall(r"[^\s,]+", written)) if isinstance(written, str) else entry.words(key)


def _faces(entry: Entry) -> Die:
    words = _words(entry, "faces")
    with entry.at():
        faces: list[int | str] = []
        for word in words:
            span = parse_range(word) if ".." in word and len(faces) <= MAX_SIDES else None
            faces += span[: MAX_SIDES + 1] if span else [word]
        return custom(entry.name, faces, limited=entry.is_limited)


def _weights(entry: Entry, faces: int) -> tuple[int, ...]:
    weights = entry.get("weights", list)
    if weights is None:
        return ()
    if len(weights) != faces:
        raise entry.error(
            f"There are {faces} faces, and {len(weights)} weights for them.", "weights"
        )
    most = model.MAX_PARAMETER if entry.is_limited else inf
    if not all(type(weight) is int and 0 < weight <= most for weight in weights):
        message = f"A weight is a whole number from 1 to {model.MAX_PARAMETER:,}."
        raise entry.error(f"{message} For 2.5 against 1, write 5 and 2.", "weights")
    return tuple(weights)


def one_die(entry: Entry, key: str, text: object, dice: Mapping[str, Die]) -> Die:
    with entry.at(key):
        found = _pool(str(text), dice)
        if len(found) != 1:
            raise DicewrightError(f"'{shorten(str(text))}' must be one die, such as d6.")
        return found.dice[0]


def _pool(text: str, dice: Mapping[str, Die]) -> Pool:
    name = identifier(text)
    if name not in dice and not re.search(r"[0-9%+]|^df$", name):
        advice = hint(name, [*dice, "d6"])
        raise DicewrightError(f"Unknown die '{shorten(text)}'. {advice}")
    return parse_pool(name if name in dice else text, None, dice)


def triggers(entry: Entry) -> dict[str, Formula]:
    what = f"of the group '{entry.name}'"
    return {key: entry.required(key, f"{key} {what}") for key in TRIGGERS if key in entry.data}
