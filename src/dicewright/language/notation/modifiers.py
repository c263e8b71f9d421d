"""What modifiers do to dice that have been thrown: keeping, dropping, limiting and counting."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple, Protocol

from dicewright.dice.die import Die
from dicewright.dice.pool import check_size
from dicewright.language.notation.dialects import Meaning, Trait
from dicewright.language.notation.dice import CannotRankError, Clamped, Dice, named
from dicewright.language.notation.draft import TESTS, Draft
from dicewright.language.notation.grammar import COUNTS, PENALTIES, Modifier
from dicewright.language.notation.numbers import Ratio, Whole, added, ratio, whole
from dicewright.language.notation.order import CLAMPS, SCORES, in_order
from dicewright.language.notation.values import Values, among, passing, union
from dicewright.support.descent import Syntax
from dicewright.support.names import counted, listed

_ENDS = {"h": "highest", "l": "lowest"}


class Number(NamedTuple):
    value: Ratio
    words: str


class Reader(Protocol):
    """What modifiers need of `Translator`, which imports this module."""

    draft: Draft

    def read(self, tree: Syntax) -> "Number | Modified": ...
    def number(self, tree: Syntax) -> Number: ...
    def constant(self, tree: Syntax) -> Fraction: ...
    def apart(self) -> "Reader": ...


class Choice(NamedTuple):
    """The dice that a modifier means: those with these `values`, or so many from one `end`."""

    values: Values
    words: str
    end: str = ""
    number: int = 0


class Modified:
    """Dice, and the words for them, as modifiers act. Each value is `scale` times its own size."""

    def __init__(
        self, reader: Reader, dice: Dice, words: str, tree: Syntax, scale: int = 1
    ) -> None:
        self.draft, self.dice, self.words, self.start = reader.draft, dice, words, tree.at
        self._constant, self._scale, self._bonus = reader.constant, scale, 0
        self.die: Die | None = None
        self.error = 0.0
        """That of their sum, if the values come from roots or the like."""

    def modify(self, modifiers: Sequence[Modifier]) -> None:
        for run in in_order(self.draft, modifiers):
            try:
                self.act(run)
            except CannotRankError:
                message = "These cannot be put in order exactly. Keep or drop plainer dice."
                raise self.draft.error(message, run[0].at) from None

    def finished(self, modifiers: Sequence[Modifier]) -> "Number | Modified":
        """Dice that no modifier counts stay dice, for a bracket round them may be kept from."""
        return self.scored(modifiers) if any(one.meaning in SCORES for one in modifiers) else self

    def choice(self, modifier: Modifier, *, highest: bool = False) -> Choice:
        """A modifier that names no faces means the die's lowest, or its highest."""
        if (test := modifier.test) is None:
            if self.die is None:
                raise self.draft.error(f"Say which faces '{modifier.word}' is for.", modifier.at)
            face = (max if highest else min)(self.die.faces).value
            return Choice(among([face]), str(face))
        number = self._constant(test.number)
        if test.sign not in _ENDS:
            sign = self.draft.sign(test.sign, test.at)
            values = passing(sign, (number - self._bonus) * self._scale)
            return Choice(values, TESTS[sign].format(number))
        if number < 0 or number.denominator > 1:
            raise self.draft.error(f"A number of dice cannot be {number}.", test.number.at)
        check_size(int(number))
        return Choice(Values(), f"the {_ENDS[test.sign]} {number}", test.sign, int(number))

    def split(self, choices: Sequence[Choice]) -> tuple[Callable[[], Dice], Dice]:
        """A way to get the dice that any of the choices means, and the other dice."""
        dice = rest = self.dice
        values = union(choice.values for choice in choices)
        for end in _ENDS:
            if numbers := [choice.number for choice in choices if choice.end == end]:
                rest = rest.ranked(max(numbers), keep=False, highest=end == "h")
        rest = rest.only(~values) if values else rest
        if len(choices) == 1 and (end := choices[0].end):
            return lambda: dice.ranked(choices[0].number, keep=True, highest=end == "h"), rest
        if any(choice.end for choice in choices):
            return lambda: dice.without(rest), rest
        return lambda: dice.only(values), rest

    def act(self, run: Sequence[Modifier]) -> None:
        first = run[0]
        if first.meaning in CLAMPS:
            if not (values := self.choice(first).values):
                raise self.draft.error(f"'{first.word}' takes a whole number.", first.at)
            end, least = values.low, first.meaning is Meaning.MINIMUM
            past = passing("<" if least else ">", Fraction(end))
            if self.dice.most and not self.dice.shows & past:
                self.idle(first, f"shows {'less' if least else 'more'} than {end}")
            self.dice = Clamped(self.dice, end) if least else Clamped(self.dice, ceiling=end)
            self.words += f", each counting as at {'least' if least else 'most'} {end}"
            return
        keep, choices = first.meaning is Meaning.KEEP, [self.choice(one) for one in run]
        if choices[0].end and self.dice.most and not self.draft.dialect.has(Trait.LENIENT):
            self._check_keep(keep, choices[0].number, first)
        for modifier, choice in zip(run, choices, strict=True) if self.dice.most else ():
            self._doubt_keep(keep, choice, modifier)
        chosen, rest = self.split(choices)
        self.dice = chosen() if keep else rest
        named = (one.words if one.end else f"those showing {one.words}" for one in choices)
        self.words += f", {'keep' if keep else 'drop'} {listed(named)}"

    def idle(self, modifier: Modifier, what: str, advice: str = "") -> None:
        """Warn that a modifier can never matter."""
        self.draft.warn(f"No die here {what}, so '{modifier.word}' does nothing.{advice}")

    def _doubt_keep(self, keep: bool, choice: Choice, modifier: Modifier) -> None:
        if choice.end:
            drops = choice.number < self.dice.most if keep else choice.number > 0
        else:
            drops = bool(self.dice.shows & (~choice.values if keep else choice.values))
        if not drops:
            self.idle(modifier, "is ever dropped")

    def _check_keep(self, keep: bool, number: int, modifier: Modifier) -> None:
        at = modifier.at
        if keep and number == 0:
            raise self.draft.error("This keeps no dice.", at)
        if number > self.dice.most - (not keep):
            have = counted(int(self.dice.most), "die", "dice")
            advice = " To roll the number of dice, write it as (1d4)d6." * (modifier.word == "d")
            verb = "keep" if keep else "drop"
            raise self.draft.error(f"Cannot {verb} {number} of {have}.{advice}", at)

    def add_to_each(self, bonus: int) -> None:
        """Only tests see this, so it must be the last thing before the dice are counted."""
        self._bonus = bonus
        self.words += f", each plus {bonus}" if bonus else ""

    def summed(self) -> Number:
        words = f"[{self.words}]" if "," in self.words else self.words
        value = Ratio(self.dice.sum(), whole(self._scale), self.error, not self.error)
        return Number(value, words if self.dice.most == 1 else f"the sum of {words}")

    def scored(self, modifiers: Sequence[Modifier]) -> Number:
        """The dice as a number: counted if a modifier says so, and otherwise summed."""
        count, penalty, margin = (
            self._at_most_one(modifiers, kind) for kind in (COUNTS, PENALTIES, {Meaning.MARGIN})
        )
        try:
            found = self._counted(count, penalty) if count or penalty else self.summed()
        except CannotRankError:
            message = "These cannot be put in order exactly. Keep or drop fewer, or plainer, dice."
            raise self.draft.error(message, self.start) from None
        if not (margin and margin.test):
            return found
        target = self._constant(margin.test.number)
        if margin.test.sign in ("<", "<="):
            return Number(
                added(ratio(target), "-", found.value), f"({target}, minus {found.words})"
            )
        return Number(added(found.value, "-", ratio(target)), f"({found.words}, minus {target})")

    def _at_most_one(self, modifiers: Sequence[Modifier], kind: set[Meaning]) -> Modifier | None:
        found = [one for one in modifiers if one.meaning in kind]
        if found[1:]:
            message = "Dice are counted once. To compare the count, write it as (5d10>=8)>=3."
            raise self.draft.error(message, found[1].at)
        return found[0] if found else None

    def _counted(self, count: Modifier | None, penalty: Modifier | None) -> Number:
        dice = self.dice
        if count and count.meaning is Meaning.SETS:
            return self._sets(count, penalty)
        passes = self._passes(count) if count else None
        words = f"the number showing {passes.words}" if passes else "the sum of the others"
        if penalty is None:
            assert passes
            return Number(Ratio(dice.count(passes.values)), f"{words} among [{self.words}]")
        fails = self._fails(penalty, count, passes)
        scale = whole(self._scale)
        good = dice.count(passes.values & ~fails.values) * scale if passes else None
        lost = dice.count(fails.values) * scale
        if penalty.meaning is Meaning.SUBTRACT:
            lost = dice.only(fails.values).sum()
        value = (good or dice.only(~fails.values).sum()) - lost
        less = "the sum of those" if penalty.meaning is Meaning.SUBTRACT else "the number"
        words = f"({words}, less {less} showing {fails.words}, among [{self.words}])"
        return Number(Ratio(value, scale), words)

    def _passes(self, count: Modifier) -> Choice:
        shows = self.dice.shows
        if count.meaning in (Meaning.EVEN, Meaning.ODD):
            if shows.high - shows.low > 10_000:
                raise self.draft.error("These dice have too many values to list.", count.at)
            numbers = range(int(shows.low), int(shows.high) + 1)
            odd, scale = count.meaning is Meaning.ODD, self._scale
            passing_ = among(n for n in numbers if n % (2 * scale) == odd * scale)
            return Choice(passing_, f"an {count.word} number")
        passes = self.choice(count, highest=count.meaning is Meaning.COUNT)
        if count.test and self.dice.most and not (shows & passes.values and shows & ~passes.values):
            which = "Every" if shows & passes.values else "No"
            text = self.draft.text
            other = f"sum({text[self.start : count.at].strip()})"
            advice = (
                f" To compare the sum, write {self.draft.respelt(self.start, count.test.at, other)}"
            )
            self.draft.warn(
                f"{which} die here shows {passes.words}, and the dice are counted one by one."
                + advice * (self.dice.most > 1)
            )
        return passes

    def _fails(self, penalty: Modifier, count: Modifier | None, passes: Choice | None) -> Choice:
        only_takes = penalty.meaning is Meaning.FAILURES
        if only_takes and passes is None:
            message = "Failures are taken from a count of successes, as in 5d10>=8f1."
            raise self.draft.error(message, penalty.at)
        if count and passes and penalty.test is None and not only_takes:
            failing = count.meaning is Meaning.COUNT_FAILURES
            return passes if failing else Choice(~passes.values, "anything else")
        fails = self.choice(penalty)
        if not self.dice.shows & fails.values:
            self.idle(penalty, f"shows {fails.words}")
        if only_takes and passes and self.dice.shows & passes.values & fails.values:
            if self.draft.dialect.has(Trait.SUCCESS_WINS):
                return Choice(fails.values & ~passes.values, f"{fails.words} that do not pass")
            message = "A die cannot be both a success and a failure. Make the two tests differ."
            raise self.draft.error(message, penalty.at)
        return fails

    def _sets(self, count: Modifier, penalty: Modifier | None) -> Number:
        faces = self.choice(count) if count.test else None
        dice = named(self.dice.only(faces.values) if faces else self.dice)
        if penalty or dice is None:
            cause = "failures" if penalty else "dice that have been changed, as by min or max"
            message = f"Sets are counted on plain dice, as in 5d6mt, and not with {cause}."
            raise self.draft.error(message, count.at)
        size = count.limit or 2
        if size > dice.most:
            self.draft.warn(f"There are never {size} dice here, so there is never such a set.")
        words = f"the sets of {size} or more alike" + (f" showing {faces.words}" if faces else "")
        sets = Whole(f"sets({dice.text}, {size})", 0, dice.most)
        return Number(Ratio(sets), f"{words} among [{self.words}]")
