"""The modifiers that throw dice: re-rolls, explosions and unique faces.

Most are triggers of the group. One that acts on what another left is a later throw, of as many
dice as it chose: in Avrae's `4d6kh3ro1`, one die for each 1 that was kept.
"""

from collections.abc import Sequence
from copy import copy
from math import inf

from dicewright.dice.die import standard
from dicewright.errors import DicewrightError
from dicewright.language.notation.dialects import Meaning, Trait
from dicewright.language.notation.dice import Thrown, together
from dicewright.language.notation.draft import DieKind
from dicewright.language.notation.grammar import EXPLOSIONS, Modifier
from dicewright.language.notation.modifiers import Choice, Modified, Reader
from dicewright.language.notation.numbers import ONE, Whole, extreme, whole
from dicewright.language.notation.order import ADD_ONCE, REROLLS, THROWS, UNIQUES
from dicewright.language.notation.values import ALL, Values, between, union
from dicewright.support.descent import Syntax
from dicewright.support.names import listed

_MOST_IN_TURN = 30
_TRIGGERS = {
    Meaning.REROLL: "reroll",
    Meaning.REROLL_ONCE: "reroll_once",
    Meaning.EXPLODE: "explode",
    Meaning.COMPOUND: "compound",
    Meaning.PENETRATE: "explode_penetrate",
    Meaning.COMPOUND_PENETRATE: "penetrate",
}
_COMPOUNDS = (Meaning.COMPOUND, Meaning.COMPOUND_PENETRATE)
_WORDS = {
    Meaning.REROLL: "re-rolling {} until it is something else",
    Meaning.REROLL_ONCE: "re-rolling {} once",
    Meaning.UNIQUE: "re-rolling a repeat of {} until it is new",
    Meaning.UNIQUE_ONCE: "re-rolling a repeat of {} once",
    Meaning.EXPLODE: "adding a die for each that shows {}",
    Meaning.EXPLODE_ONCE: "adding a die, which does not explode, for each that shows {}",
    Meaning.ADD_ONE: "adding one die if any shows {}",
    Meaning.COMPOUND: "rolling again and adding to the same die on {}",
    Meaning.PENETRATE: "adding a die less 1 for each that shows {}",
    Meaning.COMPOUND_PENETRATE: "rolling again and adding 1 less to the same die on {}",
}


class Throwing(Modified):
    """So many dice of one kind, from their first throw to their last modifier."""

    def __init__(
        self, reader: Reader, kind: DieKind, count: Whole, words: str, tree: Syntax
    ) -> None:
        draft = reader.draft
        super().__init__(reader, draft.throw(kind, count), words, tree)
        self._kind, self._count, self._first = kind, count, self.dice
        self.die, self._group = kind.die, draft.thrown[-1]
        self._triggers: dict[Meaning, Values] = {}
        self._in_turn = bool({Trait.WRITTEN_ORDER, Trait.FIXED_ORDER} & draft.dialect.traits)
        self._acted: set[Meaning] = set()

    def act(self, run: Sequence[Modifier]) -> None:
        if run[0].meaning in THROWS:
            self._throw(run)
        else:
            super().act(run)
        self._acted.add(run[0].meaning)

    def _throw(self, run: Sequence[Modifier]) -> None:
        first, meaning = run[0], run[0].meaning
        choices = [self._choice(one) for one in run]
        values = union(choice.values for choice in choices)
        self.words += ", " + _WORDS[meaning].format(listed((one.words for one in choices), "or"))
        self.words += "" if first.limit is None else f" (at most {first.limit} in all)"
        # Where modifiers act in turn, only the first can be left to the group itself.
        at_once = self.dice is self._first and not (self._in_turn and self._acted)
        plain = first.limit is None and not any(choice.end for choice in choices)
        # A group that penetrates can explode in no other way.
        explosions = {meaning, *self._triggers} & EXPLOSIONS
        at_once &= Meaning.PENETRATE not in explosions or len(explosions) == 1
        if meaning in _TRIGGERS and at_once and plain:
            self._trigger(first, values)
        elif self.die is None and first.test is None:
            raise self.draft.error("Say which faces, since the sides are not yet known.", first.at)
        elif meaning in UNIQUES:
            self._unique(first, values)
        elif meaning in ADD_ONCE or meaning is Meaning.REROLL_ONCE:
            self._once(first, choices, at_once)
        elif meaning is Meaning.REROLL and plain:
            self._again(values)
        elif meaning is Meaning.EXPLODE:
            self._explode(first, values)
        elif meaning is Meaning.PENETRATE:
            self._penetrate(first, values)
        else:
            raise self._clash(first)

    def _clash(self, modifier: Modifier) -> DicewrightError:
        message = f"'{modifier.word}' cannot go with the other modifiers."
        return self.draft.error(message, modifier.at)

    def _choice(self, modifier: Modifier) -> Choice:
        draft, meaning, faces = self.draft, modifier.meaning, self._kind.shows
        if modifier.test is None and meaning in UNIQUES:
            return Choice(ALL, "a face")
        if not (modifier.test or self.die) and meaning in EXPLOSIONS:
            return Choice(Values(), "its highest face")
        choice = self.choice(modifier, highest=meaning not in REROLLS)
        if modifier.word == "r" and not draft.dialect.chosen:
            once = draft.respelt(modifier.at, modifier.at + 1, "ro")
            draft.warn(
                f"'r' re-rolls again and again, though Foundry's is once. For once, write {once}"
            )
        shows = self.dice.shows if self._in_turn else faces
        if modifier.test and not choice.end and not choice.values & shows:
            advice = self._to_count(modifier.test.at) if meaning in EXPLOSIONS else ""
            self.idle(modifier, f"shows {choice.words}", advice)
        return choice

    def _to_count(self, at: int) -> str:
        dialect, dice = self.draft.dialect, self.draft.text[self.start : at].strip()
        word = dialect.spelling(Meaning.COUNT)
        if word is None or self.draft.text[at] not in "<>=" or dialect.has(Trait.FIXED_ORDER):
            return ""
        closed = f"{{{dice}}}" if dialect.has(Trait.COUNTS_IN_GROUP) else f"({dice})"
        other = self.draft.respelt(self.start, at, dice + word if word else closed)
        return f" To explode on the highest face and then test the dice, write {other}"

    def _trigger(self, modifier: Modifier, values: Values) -> None:
        dice, meaning = self.dice, modifier.meaning
        key = _TRIGGERS[meaning]
        faces = "top" if modifier.test is None and meaning in EXPLOSIONS else str(values)
        self._group[key] = f"{self._group[key]}, {faces}" if key in self._group else faces
        self._triggers[meaning] = self._triggers.get(meaning, Values()) | values
        if meaning is Meaning.REROLL:
            dice.shows &= ~values
        elif meaning is Meaning.EXPLODE:
            dice.most = inf
        elif meaning is Meaning.PENETRATE:
            dice.most, dice.shows = inf, dice.shows | dice.shows.shifted(-1)
        elif meaning in _COMPOUNDS and (self.die is None or values & dice.shows):
            dice.shows = between(dice.shows.low, inf)

    def _more(self, count: Whole, less: int = 0, **triggers: Values) -> Thrown:
        """More of these dice. Unless modifiers act in turn, they share the first re-rolls."""
        kind = self._kind
        if not self._in_turn:
            triggers |= {_TRIGGERS[one]: self._triggers[one] for one in REROLLS & {*self._triggers}}
        if less and kind.die:
            die = standard(kind.die.sides, -less)
            kind = DieKind({"die": die.name}, die, kind.shows.shifted(-less), kind.words)
        keys = {key: str(values.shifted(-less)) for key, values in triggers.items()}
        more = self.draft.throw(kind, count, keys)
        more.most = inf if "explode" in triggers else more.most
        return more

    def _once(self, modifier: Modifier, choices: Sequence[Choice], at_once: bool) -> None:
        adds = modifier.meaning in ADD_ONCE
        most = 1 if modifier.meaning is Meaning.ADD_ONE else modifier.limit
        choose, rest = self.split(choices)
        chosen, dice = choose(), self.dice
        if most is not None and not adds and chosen.shows.low < chosen.shows.high:
            raise self.draft.error("A limited re-roll is for one face, as in r1=1.", modifier.at)
        if at_once and isinstance(chosen, Thrown) and not chosen.later:
            entry = {"dice": chosen.text, "keep_old": adds, "why": "added" if adds else "re-rolled"}
            self.draft.add(
                "rerolls", f"again_{modifier.at}", entry | ({} if most is None else {"count": most})
            )
            dice.most += min(chosen.most, inf if most is None else most) if adds else 0
            return
        count = chosen.count() if most is None else extreme("min", [chosen.count(), whole(most)])
        if most is not None and not adds:
            rest = together(rest, chosen.ranked(most, keep=False, highest=True))
        self.dice = together(dice if adds else rest, self._more(count))
        self.dice.most = self.dice.most if adds else dice.most

    def _again(self, values: Values) -> None:
        dice = self.dice
        self.dice = together(dice.only(~values), self._more(dice.count(values), reroll=values))
        self.dice.least, self.dice.most = dice.least, dice.most

    def _explode(self, modifier: Modifier, values: Values) -> None:
        waiting = self.dice.count(values)
        if modifier.limit is None:
            self.dice = together(self.dice, self._more(waiting, explode=values))
        for _ in self._turns(modifier.limit or 0, modifier):
            more = self._more(extreme("min", [waiting, ONE]))
            self.dice = together(self.dice, more)
            waiting = waiting - more.count(~values)
            waiting.low = 0

    def _penetrate(self, modifier: Modifier, values: Values) -> None:
        if self._triggers.keys() & (EXPLOSIONS - {Meaning.PENETRATE}):
            raise self.draft.error("A die can explode or penetrate, but not both.", modifier.at)
        if not self.die or self.die != standard(self.die.sides):
            raise self.draft.error("Only an ordinary die penetrates here.", modifier.at)
        self.dice = together(self.dice, self._more(self.dice.count(values), less=1, explode=values))

    def _turns(self, number: int, modifier: Modifier) -> range:
        if number > _MOST_IN_TURN:
            message = (
                f"'{modifier.word}' goes die by die, so it takes at most {_MOST_IN_TURN} dice."
            )
            raise self.draft.error(message, modifier.at)
        return range(number)

    def _unique(self, modifier: Modifier, values: Values) -> None:
        faces, size, dice = self._kind.shows, self._count.value, self._first
        assert isinstance(dice, Thrown)
        until, every_face = modifier.meaning is Meaning.UNIQUE, not faces & ~values
        if size is None or self.die is None:
            message = f"'{modifier.word}' needs a fixed number of plain dice, as in 3d8u."
            raise self.draft.error(message, modifier.at)
        # Two re-rolls that both go on until they pass are one, of the faces that either bars.
        joins = until and not self._in_turn and self._acted == {Meaning.REROLL}
        if self._acted and not joins:
            raise self._clash(modifier)
        if size == 1:
            self.idle(modifier, "has another to repeat")
        possible = {face for face in self.die.faces if face.value in dice.shows}
        if until and every_face and size > len(possible):
            message = f"{size} dice cannot all differ: the die has too few faces."
            raise self.draft.error(message, modifier.at)
        if until and every_face and not joins:
            self.draft.deal_instead(dice)
            self.dice = copy(dice)
            return
        # Each die after the first is re-rolled on the faces of those before it.
        self._group["count"] = dice.least = dice.most = min(size, 1)
        barred, last, no_face = f"shown_since_{dice.text}", dice.text, int(faces.low) - 1
        also = [self._group["reroll"]] if joins else []
        for before in self._turns(size, modifier)[1:]:
            self.draft.set(
                barred, f"unique({last})" if every_face else f"unique(only({last}, {values}))"
            )
            places = range(1, min(before, len(self.die.faces)) + 1)
            taken = [f"nth_highest({barred}, {place})" for place in places]
            if no_face < 0:  # A rank that has no die reads as 0, which here could be a face.
                taken = [
                    f"if count({barred}) >= {place} then {face} else {no_face}"
                    for place, face in enumerate(taken, 1)
                ]
            trigger = {"reroll" if until else "reroll_once": ", ".join([*taken, *also])}
            more = self.draft.throw(self._kind, ONE, trigger, later=True)
            self.dice = together(self.dice, more)
            last = f"{barred} + {more.text}"
