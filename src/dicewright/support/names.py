"""Names as people type them, and text from users on its way to a terminal."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from dicewright.errors import DicewrightError

_TYPOGRAPHY = str.maketrans(
    {"−": "-", "–": "-", "—": "-", "‑": "-", "’": "'", "‘": "'", "“": '"', "”": '"', "×": "*"}
    | {"÷": "/", "≥": ">=", "≤": "<=", "≠": "!=", "…": "..", "\u00a0": " ", "\u202f": " "}
    | {"\u200b": "", "\ufeff": ""}
)
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
# Marks that people leave out as they type. Any other mark makes another letter, as in かぎ or й.
_OPTIONAL_MARKS = (
    "(?<![\u0400-\u052f])[\u0300-\u036f]+"  # Accents, except on Cyrillic letters
    "|(?<=\u0435)\u0308"  # The dots of ё
    "|[\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u0652]"  # Hebrew and Arabic vowel points
)
# Only these are joined. NFC would also respell letters, such as Hangul, in a file's own names.
_LOOSE_ACCENTS = ".[\u0300-\u036f\u3099\u309a]+"
_MOST_LISTED = 20


def plain(text: str) -> str:
    """Undo typography: curly quotes, dashes, special spaces, loose accents."""
    if text.isascii():
        return text
    joined = re.sub(_LOOSE_ACCENTS, lambda found: unicodedata.normalize("NFC", found[0]), text)
    return joined.translate(_TYPOGRAPHY)


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """The form in which names are compared: no case, accents, apostrophes or separators."""
    letters = unicodedata.normalize("NFKD", spelling(name))
    bare = letters if letters.isascii() else re.sub(_OPTIONAL_MARKS, "", letters)
    return re.sub(r"[\s_'-]+", "", bare).replace("armour", "armor")


def spelling(word: str) -> str:
    """Without its case and typography, but with its separators."""
    return plain(word).casefold()


def gist(word: str) -> str:
    """Words are the same whatever their case and separators. The minus of A- or -1 is neither."""
    word = plain(word).strip()
    return "-" * word.startswith("-") + fold(word) + "-" * word.endswith("-")


def near_miss(name: str, known: Iterable[str], likeness: float = 0.8) -> str | None:
    from difflib import get_close_matches

    options = {fold(option): option for option in known}
    near = get_close_matches(fold(name)[:100], options, n=1, cutoff=likeness)
    return options[near[0]] if near else None


def hint(name: str, known: Iterable[str]) -> str:
    """A sentence to follow an unknown name: the near miss, or else what there is."""
    options = {fold(option): option for option in known}
    if near := near_miss(name, options.values(), 0.6):
        return f"Did you mean '{near}'?"
    if not options:
        return "There are none."
    more = ", ..." if len(options) > _MOST_LISTED else "."
    return f"Choose from: {', '.join(list(options.values())[:_MOST_LISTED])}{more}"


def find_name(name: str, known: Iterable[str]) -> str | None:
    """The known name that the user meant, however they spelt its case and separators."""
    wanted, typed = fold(name), spelling(name)
    alike = [option for option in known if fold(option) == wanted]
    return min(alike, key=lambda option: spelling(option) != typed, default=None)


def choose(name: str, known: Iterable[str], what: str) -> str:
    """As `find_name`, but an unknown name is an error."""
    options = list(known)
    if (found := name if name in options else find_name(name, options)) is None:
        raise DicewrightError(f"Unknown {what} '{shorten(name)}'. {hint(name, options)}")
    return found


def option(name: str) -> str:
    """A name as the command line spells it."""
    return name.replace("_", "-")


def spoken(name: str) -> str:
    """A name as a sentence spells it. Two letters are taken for initials, as in DV."""
    return name.upper() if len(name) <= 2 else name.replace("_", " ")


def shorten(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters are shown, not sent."""
    if text.isprintable():
        return text
    return re.sub(_CONTROLS, lambda found: ascii(found[0])[1:-1], text)


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def listed(items: Iterable[object], word: str = "and") -> str:
    *head, last = [str(item) for item in items] or [""]
    return f"{', '.join(head)} {word} {last}" if head else last
