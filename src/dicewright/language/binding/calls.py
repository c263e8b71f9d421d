"""Binding a call: a function over dice or numbers, a score or a table, and its choice of faces."""

import re
from collections.abc import Sequence
from copy import copy
from functools import partial

from dicewright.dice.die import Face
from dicewright.dice.faces import Faces, card_named
from dicewright.errors import DicewrightError, LimitError
from dicewright.language.arithmetic import add, apply
from dicewright.language.binding.context import Context
from dicewright.language.binding.functions import (
    ABSENT,
    FUNCTIONS,
    IN_ONE_SUIT,
    MIX_UPS,
    READINGS,
    count,
)
from dicewright.language.binding.lookup import look_up
from dicewright.language.binding.values import Bound, FaceChoice, Number, Word, Words
from dicewright.language.binding.words import decided
from dicewright.language.nodes import Fault, Only, View, is_whole, sources
from dicewright.language.parsing.grammar import Syntax, is_dashed
from dicewright.language.rulefile.model import MAX_PARAMETER
from dicewright.support.names import hint

_NUMBERS = {"min": (2, 99), "max": (2, 99), "abs": (1, 1)}
_FACES = ("number", "word", "span", "bound")


def call(binder: Context, tree: Syntax) -> Bound:
    name, args, rules = tree.text, tree.args, binder.scope.rules
    if (held := binder.scope.held(tree, binder.stage, binder.formula)) is not None:
        return held
    if name in rules.tables:
        width = len(next(iter(rules.tables[name].cells)))
        takes = f"{'one key' if width == 1 else 'two keys'}, and perhaps a value for any other"
        _expect(binder, tree, args, width, width + 1, takes)
        return look_up(binder, tree, width)
    if name in rules.scores:
        _expect(binder, tree, args, 0, 1, "only the dice to score")
        dice = binder.dice(args[0]) if args else _all_dice(binder, tree)
        scores = (
            (points, count(dice, _faces(binder.reading(faces), faces.items)))
            for faces, points in rules.scores[name]
        )
        return Number(add(scores))
    if name in ("first", "thrown"):
        _expect(binder, tree, args, 1, 1, "one expression")
        return binder.at_stage("first" if name == "first" else "thrown").dice_or_other(args[0])
    if name in _NUMBERS:
        _expect(binder, tree, args, *_NUMBERS[name], "one number" if name == "abs" else "numbers")
        return Number(apply(name, *map(binder.number, args)))
    if name in FUNCTIONS:
        return _read_dice(binder, tree)
    if name in IN_ONE_SUIT:
        return _in_one_suit(binder, tree)
    known = [*FUNCTIONS, *IN_ONE_SUIT, *_NUMBERS, "first", "thrown", *rules.scores, *rules.tables]
    advice = ABSENT.get(name) or hint(name, known)
    raise binder.formula.error(f"Unknown function '{name}'. {advice}", tree.at)


def _expect(
    binder: Context, tree: Syntax, args: Sequence[Syntax], least: int, most: int, what: str
) -> None:
    if not least <= len(args) <= most:
        advice = MIX_UPS.get(tree.text, "")
        raise binder.formula.error(f"{tree.text}(...) takes {what}.{advice}", tree.at)


def _read_dice(binder: Context, tree: Syntax) -> Bound:
    function, args = FUNCTIONS[tree.text], tree.args
    if function.takes == "faces" and args and args[0].kind == "compare":
        message = f"Put a comma after the dice, as in {tree.text}(pool, >= 5)."
        raise binder.formula.error(message, args[0].args[1].at)
    faces_first = function.takes == "faces" and args and args[0].kind in _FACES
    dice = binder.dice_or_other(args[0]) if args and not faces_first else None
    # In best(keep), a name that is both a parameter and a group is the number.
    alone = len(args) == 1 and function.takes == "number" and not function.optional
    if isinstance(dice, View) and not (alone and args[0].text in binder.scope.rules.parameters):
        args = args[1:]
    elif function.takes == "dice":
        _expect(binder, tree, args, 2, 2, "two groups of dice")
        dice = binder.dice(args[0])
    else:
        dice = _all_dice(binder, tree)
    _expect(binder, tree, args, function.least, function.most, function.what)
    if tree.text == "with_sides":
        _expect_groups(binder, tree, dice)
    if not args:
        built = function.build(_numbered(binder, dice) if tree.text == "straight" else dice)
    elif function.takes == "faces":
        built = function.build(dice, _faces(binder, args))
    elif function.takes == "dice":
        built = function.build(dice, binder.dice(args[0]))
    else:
        if (number := binder.known(binder.number(args[0]))) > MAX_PARAMETER:
            message = f"This is over the limit of {MAX_PARAMETER:,}."
            raise binder.formula.error(message, args[0].at, LimitError)
        built = function.build(dice, number)
    value: Bound = Number(built) if tree.text in READINGS else built
    return value


def _numbered(binder: Context, cards: View) -> View:
    """A card that is only a word, such as a joker, counts as 0 but has no place in a run."""
    faces = (face for deck in binder.scope.decks for face in deck.faces)
    words = frozenset(face for face in faces if face.is_word)
    return Only(cards, Faces(exactly=words), keep=False) if words else cards


def _in_one_suit(binder: Context, tree: Syntax) -> Bound:
    if not (suits := binder.scope.suits):
        message = f'{tree.text}(...) needs a deck with suits, as in suits = "hearts spades".'
        raise binder.formula.error(message, tree.at)
    _expect(binder, tree, tree.args, 1, 1, "only the cards")
    cards, read = binder.dice(tree.args[0]), IN_ONE_SUIT[tree.text].build
    each = [read(Only(cards, Faces(symbols=(suit,)))) for suit in suits]
    return Number(apply("max", *each) if len(each) > 1 else each[0])


def _expect_groups(binder: Context, tree: Syntax, dice: View) -> None:
    """Only a group still knows its dice's sizes: any choice from it holds faces."""
    if binder.scope.rules.procedure:
        message = "Steps keep no die's size. Read it in a rule of one throw, and throw that rule."
        raise binder.formula.error(message, tree.at)
    if not is_whole(dice) or any(group.sides for group in sources(dice)):
        message = "with_sides takes whole groups. Put it first, as in best(with_sides(pool, 8), 2)."
        raise binder.formula.error(message, tree.at)


def _all_dice(binder: Context, tree: Syntax) -> View:
    """The dice that a function reads when it names none."""
    rules = binder.scope.rules
    first = tree.args[0] if tree.args else tree
    takes_a_number = tree.text in FUNCTIONS and FUNCTIONS[tree.text].takes and len(tree.args) == 1
    held = rules.procedure and first.kind == "name" and first.text in rules.procedure.names
    if held and isinstance(binder.scope.held(first, binder.stage, binder.formula), Words):
        held = False  # It chooses the faces.
    if held and not (takes_a_number and rules.groups):
        raise binder.formula.error(
            f"'{first.text}' is a number here, not dice. A name holds dice if it is only ever "
            'given plain dice, such as "4d6" or { die = "d6", count = 4, explode = 6 }, or if it '
            'starts in [state] as "none".'
            + " To compare numbers, use max or min."
            * (tree.text in ("highest", "lowest")),
            first.at,
        )
    if rules.procedure and not rules.groups and not rules.from_notation:
        message = f"Say which dice, as in {tree.text}(hand), with a name that a step throws."
        if first.kind == "sum":
            message += f" Add any bonus afterwards.{binder.how_to_give_dice(first)}"
        message += f" Put an 'if' outside {tree.text}(...)." * (first.kind == "choice")
        raise binder.formula.error(message, tree.at)
    return binder.scope.all_dice(binder.stage)


def face_choice(binder: Context, trees: Sequence[Syntax]) -> FaceChoice:
    spans: list[tuple[float, float]] = []
    symbols: list[str] = []
    exactly: set[Face] = set()
    top = False
    for tree in trees:
        if tree.kind == "sum" and is_dashed(tree):
            raise binder.formula.error("Write a range of faces lowest first, as 5..6.", tree.at)
        if isinstance(value := binder.bind(tree), Words):
            value = _decided_symbol(binder, value, tree)
        if isinstance(value, FaceChoice):
            spans += value.faces.spans
            symbols += value.faces.symbols
            exactly |= value.faces.exactly
            top |= value.top
        elif isinstance(value, Word) and (cards := binder.scope.cards_named(value.text)):
            exactly.update(cards)
        elif isinstance(value, Word) and (card := card_named(value.text, binder.scope.suits)):
            raise binder.formula.error(f"No deck has the card '{card}'.", tree.at)
        elif isinstance(value, Word) and binder.scope.names_the_blank(value.text):
            exactly.add(Face(0))
        elif isinstance(value, Word):
            symbols.append(_symbol(binder, value.text, tree))
        elif isinstance(value, Number) and value.is_truth:
            raise binder.formula.error("Write faces as 5, 1..4 or >= 5.", tree.at)
        else:
            face = binder.known(binder.as_number(value, tree, "a face"))
            spans.append((face, face))
    return FaceChoice(Faces(tuple(spans), tuple(symbols), frozenset(exactly)), top)


def _decided_symbol(binder: Context, words: Words, tree: Syntax) -> Word:
    """One that no face has is a fault only in the throws that come to it."""
    word, scope = decided(words, binder.branch_on), binder.scope
    if not (scope.cards_named(word.text) or scope.names_the_blank(word.text)):
        try:
            _symbol(binder, word.text, tree)
        except DicewrightError as error:
            binder.known(Fault(partial(copy, error)))
    return word


def _faces(binder: Context, trees: Sequence[Syntax]) -> Faces:
    choice = face_choice(binder, trees)
    if choice.top:
        message = "'top' is only for a group's explosions and re-rolls."
        raise binder.formula.error(message, trees[0].at)
    return choice.faces


def _symbol(binder: Context, text: str, tree: Syntax) -> str:
    symbols = binder.scope.symbols
    if text not in symbols:
        advice = hint(text, symbols)
        if len(parts := re.split(r"\W+", text)) > 1 and set(parts) <= set(symbols):
            advice = f"For any of them, quote each by itself: {', '.join(map(repr, parts))}."
        elif text.isupper() and set(text) <= set(symbols):
            advice = (
                "Each capital letter is a symbol. To count this face by itself, change it in "
                f"[dice]. Add a word, as in {text}+big, or spell the face '{text.capitalize()}'."
            )
        raise binder.formula.error(f"No die has the symbol '{text}'. {advice}", tree.at)
    return text
