"""The faces that a rule file lists, for a die of its own or a deck, with their weights."""

import re
from collections.abc import Iterable
from itertools import pairwise
from math import inf

from dicewright.dice.die import MAX_SIDES, Die, Face, custom
from dicewright.dice.pool import parse_range
from dicewright.language.rulefile import model
from dicewright.language.rulefile.entry import Entry
from dicewright.support.names import fold, plain, shorten

_COURT_CARDS = {*"tjqka", "ten", "jack", "knave", "knight", "page", "queen", "king", "ace"}


def deck_of(entry: Entry) -> model.Deck:
    if "faces" not in entry.data and {type(one) for one in entry.data.values()} == {int}:
        raise entry.error(f"A deck is written as {_as_deck(entry.data.items())}.")
    entry.allow("faces suits copies weights die")
    what, written = f"the deck '{entry.name}'", entry.data.get("faces")
    computed = isinstance(written, str) and re.search(
        r"[^\W\d]\w*\.\.|\.\.\s*([^\W\d]|\()", written
    )
    span = entry.required("faces", what) if computed else None
    faces = () if span else faces_of(entry).faces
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
    weights, suits = weights_of(entry, len(faces)), _suits(entry, faces)
    return model.Deck(entry.mark("", what), faces, span, tuple(copies), weights, suits=suits)


def _counted_words(faces: tuple[Face, ...]) -> list[tuple[str, int]]:
    """A list such as "24 land 36 spell" or "land x24 spell x36", as each word with its number."""
    times = [re.fullmatch(r"[xX]([0-9]+)", str(face)) for face in faces]
    each = zip(faces, times, [*times[1:], None], strict=True) if faces else ()
    cards = [(face, int(after[1]) if after else 1) for face, own, after in each if not own]
    counts = [int(found[1]) for found in times if found]
    # Some games have cards called x2 and x0, but those do not each follow a card of their own.
    follow = sum(bool(after) and not own for own, after in pairwise(times))
    if counts and all(counts) and follow == len(counts) and (follow > 1 or len(cards) == 1):
        return [(str(face), count) for face, count in cards]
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
    suits = tuple(map(plain, _words(entry, "suits")))
    if not suits or not all(re.fullmatch(r"[^\W\d]\w{0,39}", suit) for suit in suits):
        raise entry.error('Name each suit with a word, as in suits = "hearts spades".', "suits")
    taken = [*suits, *{symbol for face in faces for symbol in face.symbols}]
    for suit in suits:
        if list(map(fold, taken)).count(fold(suit)) > 1:
            raise entry.error(f"'{suit}' is given twice, as a suit or among the faces.", "suits")
    if court_cards(faces) or (faces and all(face.is_word for face in faces)):
        raise entry.error(
            'Only numbered cards have suits. Write "2..14", with 11 to 14 for the jack, queen, '
            'king and ace, or "1..13" if the ace is low.',
            "faces",
        )
    return suits


def _words(entry: Entry, key: str) -> tuple[str, ...]:
    written = entry.data.get(key)
    return tuple(re.findall(r"[^\s,]+", written)) if isinstance(written, str) else entry.words(key)


def faces_of(entry: Entry) -> Die:
    words = _words(entry, "faces")
    with entry.at():
        faces: list[int | str] = []
        for word in words:
            span = parse_range(word) if ".." in word and len(faces) <= MAX_SIDES else None
            faces += span[: MAX_SIDES + 1] if span else [word]
        return custom(entry.name, faces, limited=entry.is_limited)


def weights_of(entry: Entry, faces: int) -> tuple[int, ...]:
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
