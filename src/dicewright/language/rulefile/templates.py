"""Dice text with expressions in it, such as `(hits)d6 + bonus`, as a rule's model holds it."""

import re

from dicewright.dice.written import has_a_die
from dicewright.errors import LimitError
from dicewright.language.parsing.dice_text import pieces, terms
from dicewright.language.parsing.syntax import MAX_CHARACTERS
from dicewright.language.rulefile import model
from dicewright.language.rulefile.entry import Entry
from dicewright.support.names import plain


def lowered(text: str) -> str:
    return plain(text).strip().lower()


def pool_template(entry: Entry, text: str, what: str, rules: model.RuleFile) -> model.Template:
    words = re.findall(r"[^\W\d]\w*", lowered(text))
    own = {word for word in words if not terms(word, ())}
    if words == ["pool"] or (own and own <= rules.dice.keys()):
        return model.Template(entry.mark(text, what, "pool"), (lowered(text),))
    if has_a_die(text):
        return template_of(entry, "pool", text, what)
    return model.Template(entry.mark(text, what, "pool"), (entry.written(text, "pool", what),))


def template_of(entry: Entry, key: str, text: str, what: str) -> model.Template:
    written, text = entry.mark(text, what, key), plain(text).strip()
    if len(text) > MAX_CHARACTERS:
        raise written.error(
            f"This is over the limit of {MAX_CHARACTERS:,} characters.", None, LimitError
        )
    parts = (entry.written(p.text, key, what) if p.is_expression else p.text for p in pieces(text))
    return model.Template(written, tuple(parts))
