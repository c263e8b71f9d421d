"""Ordinary dice notation, turned into a rule like any other, and into words."""

import re

from dicewright.dice.written import CHAT_PREFIX
from dicewright.errors import DicewrightError, LimitError
from dicewright.language.notation.advice import commented, equivalent, explained
from dicewright.language.notation.dialects import Dialect, Trait, dialect_named
from dicewright.language.notation.draft import Draft
from dicewright.language.notation.grammar import ForeignWordError, Parsed, has_dice, parse
from dicewright.language.notation.translator import Translator
from dicewright.language.parsing.syntax import MAX_CHARACTERS, MAX_LEVELS
from dicewright.language.rulefile.document import Document, from_data
from dicewright.support.budget import budget
from dicewright.support.descent import UnexpectedError, bracket_depth
from dicewright.support.names import plain, shorten
from dicewright.support.toml import caret

_SECONDS = 2


def translate(written: str, dialect: str | None = None) -> Document:
    """The rule that the notation stands for. Its description is how it was read, in words."""
    reader, text = dialect_named(dialect), plain(written).strip()
    tree, name = _parsed(text, reader)
    if not has_dice(tree) and not reader.has(Trait.LENIENT):
        raise DicewrightError(f"'{shorten(text)}' has no dice in it. Write something like 2d6+3.")
    draft = Draft(text, reader)
    with budget(_SECONDS):
        total, words = Translator(draft).total(tree)
    words += f" (as in {reader.title})" if reader.chosen else ""
    data = draft.data(total) | {"name": name, "description": words}
    return from_data(data, name, draft.warnings)


def _parsed(text: str, dialect: Dialect) -> Parsed:
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"The notation is over the limit of {MAX_CHARACTERS:,} characters.")
    signs = re.search(rf"(-[\s+]*){{{MAX_LEVELS + 1}}}", text)
    nested = bracket_depth(text) + text.count("[[") + text.count("^") + text.count("**")
    if signs or nested > MAX_LEVELS:
        raise LimitError(f"The notation is over the limit of {MAX_LEVELS} levels.")
    try:
        parsed = parse(text, dialect)
        if parsed.tree.kind == "commented" and equivalent(text, dialect):
            raise UnexpectedError(parsed.tree.at, parsed.tree.text)
    except (UnexpectedError, ForeignWordError) as error:
        # The rollers that take a chat command all let words follow the roll.
        in_chat = re.match(CHAT_PREFIX, text.lower()) and not equivalent(text, dialect)
        if in_chat and (with_comment := commented(text, error.at, dialect)):
            return with_comment
        message = explained(text, error, dialect)
        raise DicewrightError(
            f"Cannot read this notation: {message}{caret(text, error.at)}"
        ) from None
    return parsed
