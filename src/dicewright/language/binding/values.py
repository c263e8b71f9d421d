"""The kinds of thing that an expression can be, and the advice for using one as another."""

from functools import lru_cache

from dicewright.dice.die import Die, Face
from dicewright.dice.faces import NONE, Faces
from dicewright.errors import DicewrightError
from dicewright.language.arithmetic import bounded
from dicewright.language.nodes import Const, Fault, Node, View
from dicewright.support.records import quick_record


@quick_record
class Number:
    node: Node
    is_truth: bool = False


@lru_cache(maxsize=256)
def literal(value: int, is_truth: bool = False) -> Number:
    return Number(Const(bounded(value)), is_truth)


@quick_record
class Word:
    """`choices` is what a parameter could have been, so that a misspelt choice is caught."""

    text: str
    choices: tuple[str, ...] = ()


@quick_record
class Words:
    """A word that the dice decide. `node` gives its place among the `words` that it can be."""

    node: Node
    words: tuple[str, ...]
    is_held: bool = False
    """Whether a name holds it. To compare that with any other word is then a slip."""


@quick_record
class FaceChoice:
    """`top` is each die's own highest face."""

    faces: Faces = NONE
    top: bool = False

    def on(self, die: Die) -> frozenset[Face]:
        if self == NO_FACES:
            return frozenset()
        if die.endless:
            raise DicewrightError(
                f"The {die.label} has no last face, so its faces cannot set off a re-roll or an "
                "explosion. Write that within its own roll, or under [rerolls]."
            )
        top = [die.top] if self.top else []
        return frozenset([*filter(self.faces.times, die.faces), *top])


NO_FACES = FaceChoice()

Bound = Number | Word | Words | FaceChoice | View | Fault

TAKING_AWAY = " To take some dice out of others, write cancel(hand, kept)."
KNOWN_CARD = " To add or take out a known card, list it under [decks] as a deck of its own."
CHOOSING_WORDS = " Choose faces as in count(roll, 'hit', 'crit'), or dice(without(roll, 'miss'))."
_FOR_A_WORD = {
    "a number": " Compare it with another word, or look up a number for it in [tables].",
    "a condition": CHOOSING_WORDS,
}


def mismatch(value: Bound, wanted: str) -> str:
    if isinstance(value, Number):
        found = "a condition" if value.is_truth else "a number"
        advice = " Compare it with something, as in >= 1." if wanted == "a condition" else ""
    elif isinstance(value, Word):
        found, advice = "a word", "" if value.choices else _FOR_A_WORD.get(wanted, "")
    elif isinstance(value, Words):
        found = "a word"
        advice = f" Ask which it is, as in == '{value.words[0]}'."
        advice += " For the chance of each word, give each an outcome." * (wanted == "a number")
    elif isinstance(value, FaceChoice):
        found, advice = "a choice of faces", " Count them with count(...)."
        advice += " Between two faces is 2..4." if wanted == "a condition" else ""
    elif wanted == "a face":
        found, advice = "dice", " Name the dice first, as in count(pool, 6)."
        advice += " To leave out the faces that other dice show, write cancel_all(ours, theirs)."
    else:
        found, advice = "dice", " Read them with sum(...), count(...) or highest(...)."
    return f"This is {found}, where {wanted} is needed.{advice}"
