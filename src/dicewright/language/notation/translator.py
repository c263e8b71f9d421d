"""From a notation's tree to a rule, and to the words that say how it was read."""

from collections.abc import Sequence
from fractions import Fraction

from dicewright.dice.die import FUDGE, MAX_SIDES, custom, standard
from dicewright.dice.pool import check_size
from dicewright.errors import LimitError
from dicewright.language.notation import numbers
from dicewright.language.notation.dialects import Meaning, Trait
from dicewright.language.notation.draft import TESTS, DieKind, Draft
from dicewright.language.notation.functions import TABULATED, TOO_SMALL, tabulated
from dicewright.language.notation.grammar import Modifier, has_dice, is_dice
from dicewright.language.notation.groups import modified_group, pool_of
from dicewright.language.notation.modifiers import Modified, Number
from dicewright.language.notation.numbers import Ratio, Whole, ratio
from dicewright.language.notation.throws import Throwing
from dicewright.language.notation.values import among, between
from dicewright.language.notation.warnings import (
    doubt_count,
    doubt_die,
    doubt_target,
    doubt_times,
)
from dicewright.support.budget import spend
from dicewright.support.descent import Syntax
from dicewright.support.names import counted, listed, shorten

_SIGNS = {"+": "plus", "-": "minus", "*": "times", "x": "times", "%": "modulo"}
_ROUNDINGS = {
    "floor": (numbers.floor, "rounded down"),
    "ceil": (numbers.ceil, "rounded up"),
    "round": (numbers.half_up, "rounded to the nearest"),
    "trunc": (numbers.trunc, "rounded towards 0"),
}
_NAMED_DICE = {
    "f.1": ("fudge", [-1, 0, 0, 0, 0, 1]),
    "c": ("coin", [0, 1]),
    "%": ("tens", list(range(0, 100, 10))),
}
_SORTS = {Meaning.SORT_UP: "lowest", Meaning.SORT_DOWN: "highest"}


class Translator:
    """A method for each kind of tree gives a number, or dice that are still to be read."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self._has = draft, draft.dialect.has
        self._exact = self._has(Trait.EXACT_DIVISION)

    def total(self, tree: Syntax) -> tuple[Whole, str]:
        """A total is a whole number, so one that could be a fraction is rounded."""
        value, words = self.number(tree)
        rounding, how = _ROUNDINGS["trunc" if self._has(Trait.TOWARDS_ZERO) else "floor"]
        if value.is_whole:
            return rounding(value), words
        self.draft.warn(
            f"The total could be a fraction, so it is {how}. To choose, put floor(...), "
            "ceil(...) or round(...) round it."
        )
        return rounding(value), f"{words}; {how}"

    def apart(self) -> "Translator":
        """A translator for a part that is to be a rule by itself."""
        inner = Translator(Draft(self.draft.text, self.draft.dialect))
        inner.draft.warnings, inner._exact = self.draft.warnings, self._exact
        return inner

    def number(self, tree: Syntax) -> Number:
        part = self.read(tree)
        if isinstance(part, Modified):
            return part.scored(())
        if part.value.may_be_lost:
            self.draft.warn(TOO_SMALL)
        elif part.value.error > numbers.MOST_ERROR:
            self.draft.warn("Few decimal places of this are sure, so it may be a little wrong.")
        return part

    def read(self, tree: Syntax) -> Number | Modified:
        spend(30, "Reading the notation")
        part: Number | Modified = getattr(self, f"_{tree.kind}")(tree)
        return part

    def constant(self, tree: Syntax) -> Fraction:
        if (value := self.number(tree).value.value) is None:
            raise self.draft.error("Division by zero.", tree.at)
        return value

    def _number(self, tree: Syntax) -> Number:
        value = tree.text
        return Number(ratio(value), str(value if value.denominator == 1 else float(value)))

    def _minus(self, tree: Syntax) -> Number:
        value, words = self.number(tree.args[0])
        return Number(numbers.negated(value), f"minus {words}")

    def _sum(self, tree: Syntax) -> Number:
        doubt_count(self.draft, tree)
        doubt_target(self.draft, tree)
        value, words = self.number(tree.args[0])
        for (sign, _), part in zip(tree.text, map(self.number, tree.args[1:]), strict=True):
            value = numbers.added(value, sign, part.value)
            words += f", {_SIGNS[sign]} {part.words}"
        return Number(value, words)

    def _product(self, tree: Syntax) -> Number:
        doubt_count(self.draft, tree)
        doubt_times(self.draft, tree)
        value, words = self.number(tree.args[0])
        for (sign, _), part in zip(tree.text, map(self.number, tree.args[1:]), strict=True):
            words += f" {_SIGNS.get(sign, 'divided by')} {part.words}"
            if sign in ("*", "x"):
                value = numbers.multiplied(value, part.value)
            elif sign == "%":
                signed = self._has(Trait.SIGNED_REMAINDER)
                value = numbers.remainder(value, part.value, signed=signed)
            elif sign == "/" and self._exact:
                value = numbers.divided(value, part.value)
            else:
                value, words = numbers.quotient(value, part.value), f"{words} (rounded down)"
        return Number(value, words)

    def _compare(self, tree: Syntax) -> Number:
        value, words = self.number(tree.args[0])
        for (written, at), part in zip(tree.text, map(self.number, tree.args[1:]), strict=True):
            sign = self.draft.sign(written, at)
            value = numbers.compared(value, sign, part.value)
            words = f"1 if [{words}] is {TESTS[sign].format(part.words)}, else 0"
            if value.top.low == value.top.high and has_dice(tree):
                self.draft.warn(f"The dice never change this comparison: it is {value.top.low}.")
        return Number(value, words)

    def _call(self, tree: Syntax) -> Number:
        name, outer = tree.text, self._exact
        wanted = {"pow": 2, "min": None, "max": None}.get(name, 1)
        if len(tree.args) != wanted and (wanted or len(tree.args) < 2):
            takes = counted(wanted, "number") if wanted else "two or more numbers"
            advice = (
                "" if wanted else f" For one of several dice, write 4d6k{'lh'[name == 'max']}1."
            )
            raise self.draft.error(f"{name}(...) takes {takes}.{advice}", tree.at)
        self._exact = outer or name in _ROUNDINGS
        values, said = zip(*map(self.number, tree.args), strict=True)
        if name == "pow" and not outer and not has_dice(tree.args[1]):
            self._exact = True
            if self.number(tree.args[1]).value.value != values[1].value:
                self.draft.warn(
                    "'/' rounds down, even in a power. For a root, put floor(...) round the power."
                )
        self._exact = outer
        words = [f"({text})" if " " in text else text for text in said]
        if name in _ROUNDINGS:
            rounding, how = _ROUNDINGS[name]
            if name == "round" and self._has(Trait.HALF_AWAY):
                rounding = numbers.half_away
            return Number(Ratio(rounding(values[0])), f"({said[0]}, {how})")
        if name in TABULATED:
            value = tabulated(self.draft, name, values, tree.at)
            return Number(value, TABULATED[name][1].format(*words))
        if name in ("min", "max"):
            which = "lowest" if name == "min" else "highest"
            return Number(numbers.extreme_of(name, values), f"the {which} of {listed(words)}")
        if name == "abs":
            return Number(numbers.absolute(values[0]), f"the absolute value of {words[0]}")
        if name == "sign":
            return Number(numbers.sign_of(values[0]), f"the sign of {words[0]}")
        return Number(values[0], words[0] if "," in said[0] else said[0])

    def _bracket(self, tree: Syntax) -> Number | Modified:
        part = self.read(tree.args[0])
        return part if isinstance(part, Modified) else Number(part.value, f"({part.words})")

    def _commented(self, tree: Syntax) -> Number | Modified:
        doubtful = any(letter.isdigit() for letter in tree.text) or len(tree.text) < 3
        if doubtful or not self._has(Trait.FREE_COMMENT):
            self.draft.warn(f"'{shorten(tree.text)}' is read as a comment, and changes nothing.")
        return self.read(tree.args[0])

    def _labelled(self, tree: Syntax) -> Number | Modified:
        before = len(self.draft.thrown)
        part = self.read(tree.args[0])
        for group in self.draft.thrown[before:] if tree.text else ():
            group.setdefault("label", tree.text)
        return part

    def _modified(self, tree: Syntax) -> Number | Modified:
        inner, modifiers, before = tree.args[0], tree.text, len(self.draft.thrown)
        if inner.kind == "dice":
            found = self._dice(inner, modifiers).finished(modifiers)
        else:
            found = modified_group(self, tree)
        for modifier in (one for one in modifiers if one.meaning in _SORTS):
            for group in self.draft.thrown[before:]:
                group["sort"] = _SORTS[modifier.meaning]
        return found

    def _braces(self, tree: Syntax) -> Number | Modified:
        if self._has(Trait.BRACES_POOL) and is_dice(tree):
            return pool_of(self, tree, tree.args)
        return self._set(tree)

    def _set(self, tree: Syntax) -> Number:
        parts = [self.number(item) for item in tree.args]
        tops, bottom = numbers.over_one_denominator(part.value for part in parts)
        words = ", plus ".join(part.words for part in parts) or "0"
        error = sum(part.value.error for part in parts)
        return Number(Ratio(numbers.total(tops), bottom, error, not error), f"({words})")

    def _dice(self, tree: Syntax, modifiers: Sequence[Modifier] = ()) -> Modified:
        doubt_die(self.draft, tree)
        count, how_many = self._whole(tree.args[0])
        if count.high < 0:
            raise self.draft.error(f"A number of dice cannot be {count.high}.", tree.at)
        check_size(count.value or 0)
        kind = self._kind(tree.args[1], count)
        many = f"{how_many} dice" if count.value is None else counted(count.value, "die", "dice")
        part = Throwing(self, kind, count, f"{many} with {kind.words}", tree)
        part.modify(modifiers)
        return part

    def _whole(self, tree: Syntax) -> tuple[Whole, str]:
        value, words = self.number(tree)
        words = words if words.startswith("(") else f"({words})"
        rounding, how = _ROUNDINGS["round" if self._has(Trait.ROUNDS_COUNTS) else "floor"]
        if not value.is_whole:
            self.draft.warn(f"A number of dice or sides that is a fraction is {how}.")
        return rounding(value), words

    def _kind(self, tree: Syntax, count: Whole) -> DieKind:
        if tree.kind == "faces":
            if sum(map(len, tree.text)) > MAX_SIDES:
                raise LimitError(f"A die is over the limit of {MAX_SIDES:,} sides.")
            return self._custom("custom", [face for faces in tree.text for face in faces])
        if tree.kind == "named" and tree.text in ("f", "f.2"):
            return DieKind({"die": FUDGE.name}, FUDGE, between(-1, 1), "Fate faces")
        if tree.kind == "named" and (tree.text != "%" or self._has(Trait.TENS)):
            return self._custom(*_NAMED_DICE[tree.text])
        sides, words = (numbers.whole(100), "") if tree.kind == "named" else self._whole(tree)
        if sides.value is None:
            return DieKind({"sides": sides.text}, None, between(1, sides.high), f"{words} sides")
        # Roll20's users write 0d0 to make a number count as a roll.
        die = standard(1 if sides.value == count.value == 0 else sides.value)
        return DieKind({"die": die.name}, die, between(1, die.sides), counted(sides.value, "side"))

    def _custom(self, name: str, faces: list[int]) -> DieKind:
        name = self.draft.add("dice", name, faces)
        words = f"the faces {shorten(listed(faces), 100)}"
        return DieKind({"die": name}, custom(name, [*faces]), among(faces), words)
