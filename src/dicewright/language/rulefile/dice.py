"""The ways in which a rule file names dice: its own faces, groups, decks and whole rolls."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from dicewright.dice.die import Die, Face
from dicewright.dice.pool import Pool, parse_pool
from dicewright.dice.written import has_a_die
from dicewright.errors import DicewrightError
from dicewright.language.parsing.dice_text import DiceTerm, pieces, terms
from dicewright.language.parsing.syntax import Formula
from dicewright.language.rulefile import model
from dicewright.language.rulefile.document import identifier
from dicewright.language.rulefile.entry import Entry
from dicewright.language.rulefile.faces import deck_of, faces_of, weights_of
from dicewright.language.rulefile.templates import lowered, pool_template, template_of
from dicewright.support.names import choose, fold, hint, listed, near_miss, plain, shorten

TRIGGERS = ("reroll", "reroll_once", "explode", "compound", "penetrate", "explode_penetrate")


class Dice:
    """Reads the dice of one file. `rulesets` are those that it rolls by."""

    def __init__(self, top: Entry, rulesets: Mapping[str, model.RuleFile]) -> None:
        self._rulesets = rulesets
        self.rolled: dict[Die, model.RollRule] = {}
        self.pool_is_thrown = False
        self.named: dict[str, Die] = top.section("dice", self._custom, "faces")

    def _custom(self, entry: Entry) -> Die:
        if terms(entry.name, ()):
            raise entry.error(f"'{entry.name}' is an ordinary die. Give yours another name.")
        if {"roll", "rule"} & entry.data.keys():
            roll = self._roll(entry, f"the die '{entry.name}'")
            if roll.rules and not roll.tally:
                raise entry.error(
                    f"Say which tally is the die's face. {hint('', roll.rules.tallies)}"
                )
            self.rolled[die := Die(entry.name, (Face(0),))] = roll
            return die
        die = faces_of(entry.allow("faces weights roll rule"))
        return replace(die, weights=weights_of(entry, die.sides))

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
            return deck_of(entry)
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
        found = terms(plain(text).strip(), self.named)
        with throw.at(name):
            if found and (group := self._plain(throw, name, found)):
                return group
        if slip := self._slip(throw, text):
            raise throw.error(slip, name)
        template = template_of(throw, name, text, what)
        return model.RollRule(template.written, template, "total")

    def _plain(self, throw: Entry, name: str, found: Sequence[DiceTerm]) -> model.GroupRule | None:
        """The group that `2d10 + d8`, `(hits) boost` or `d(size)` stands for."""

        def formula(text: str) -> Formula:
            return throw.written(text, name, f"the throw '{name}'")

        (count, die, sides), *others = found
        if not others:
            # Notation warns that a d66 may be meant as two d6, and has its own arithmetic.
            is_notation = not (count.isdigit() or all(one.is_expression for one in pieces(count)))
            if die not in self.named and (die in ("d66", "d666") or is_notation):
                return None
            pool = None if sides else _pool(die, self.named)
            counts = formula(count) if count else None
            return model.GroupRule(name, pool, formula(sides) if sides else None, counts)
        if any(one.sides for one in found):
            return None
        if all(one.number.isdigit() or not one.number for one in found):
            pool = _pool("+".join(f"{one.number} {one.die}".strip() for one in found), self.named)
            return model.GroupRule(name, pool)
        each = tuple(formula(one.number or "1") for one in found)
        pool = _pool("+".join(one.die for one in found), self.named)
        return model.GroupRule(name, pool, counts=each)

    def _slip(self, throw: Entry, text: str) -> str | None:
        """What is wrong with text that is neither plain dice nor notation."""
        words = re.findall(r"[^\W\d]\w*", lowered(text))
        if re.search(r"\b(then|else)\s+\(*[0-9]*d[0-9]", lowered(text)):
            return (
                "An 'if' can give the number of dice, as in (if crit then 4 else 2)d6. For "
                "different dice, write a step for each, with a 'when'."
            )
        if added := re.search(r"[\d)]\s*\(\s*(d[0-9]+)\s*([-+]\s*[0-9]+)\s*\)$", lowered(text)):
            modifier = int(added[2].replace(" ", ""))
            group = f'{{ die = "{added[1]}", count = ..., modifier = {modifier} }}'
            return f"To add to each of several dice, write {group}."
        own = next((word for word in reversed(words) if word in self.named), "")
        if has_a_die(text) and not has_a_die(own):
            return None
        if own:
            return (
                "Throw your own dice by themselves, and add to them or read them in a 'set'. "
                f"To work out how many to throw, use brackets: (hits + 1) {own}."
            )
        advice = hint(text, [*self.named, "pool", "2d6"])
        if glued := re.match(r"(\w+)(d[0-9]+)", text):
            advice = f"Put the number of dice in brackets: ({glued[1]}){glued[2]}."
        elif not self.named and (word := re.search(r"[\d)]\s+([^\W\d]\w*)$", text)):
            advice = f"This rule has no [dice] to say what '{shorten(word[1])}' is."
            advice += " A rule under [rules] needs its own." * _is_inner(throw)
        elif text.isidentifier() and not near_miss(text, [*self.named, "pool"], 0.6):
            advice = (
                "A name can give their number or size, as in (hits)d6 or d(sides). A deck takes "
                "'draw', and dice that were thrown take 'reroll'."
            )
            advice += f" Your own dice are {listed(self.named)}." if self.named else ""
        return f"'{shorten(text)}' has no dice in it. {advice}"

    def _roll(self, entry: Entry, what: str) -> model.RollRule:
        if "rule" not in entry.data:
            text = entry.allow("roll").get("roll", str) or ""
            template = template_of(entry, "roll", text, what)
            return model.RollRule(template.written, template, "total")
        key = identifier(entry.get("rule", str) or "")
        rules = self._rulesets[key]
        pool = None
        if "pool" in entry.data:
            count = entry.data["pool"]
            text = str(count) if type(count) is int else entry.get("pool", str) or ""
            self.pool_is_thrown |= identifier(text) == "pool"
            pool = pool_template(entry, text, what, rules)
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
