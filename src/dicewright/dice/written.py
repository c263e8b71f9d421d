"""What can be known of dice notation without reading it: its look, and its dialects' names."""

import re
from typing import Literal

from dicewright.support.names import plain

DialectName = Literal["none", "roll20", "foundry", "avrae", "rpg-dice-roller"]

CHAT_PREFIX = r"[/!.](?:[a-z]{0,7}roll|[bgps]?r|gmr)(?![a-ce-z])"
"""`/r`, `/gmroll`, `!roll` and their like, which begin a roll in a chat."""
# Such as house.toml, rules/d6, my_d6 and d20-check.
_NAME_OR_PATH = (
    r"\.toml$|^[^\s@\[#]*([\\_]|\.[a-z]+$|[a-z]{3}/[a-z]{2})|^[.~]*/|^d[0-9]+-[a-z-]{4,}$"
)


def begins_with_dice(text: str) -> bool:
    """As `2d6+`, `(dF` and `5k3` do, whatever follows."""
    return bool(re.match(r"(?i)[0-9({]*(d[0-9%f]|[0-9]k[0-9])", text))


def looks_like_dice(text: str) -> bool:
    text = plain(text).strip().lower()
    if re.match(rf"({CHAT_PREFIX}|output)(\s|$)", text):
        return True
    if re.search(_NAME_OR_PATH, text):
        return False
    die = r"[0-9]*d\s*([0-9%({\[]|c$|f(?![a-z]{2})|f[kdr]|fmin|fmax)"
    # W6 and T6 are a d6 in German and in Swedish.
    start = r"[-+\s]*[0-9({\[]|[wt][0-9]+(?![-\w])"
    # A hyphen joins the words of a name, but in a function it is a minus: max(7-d6, 2).
    return bool(re.match(start, text) or re.search(rf"(^-*|[^-\w]|\w\(.*-){die}", text))


def has_a_die(text: str) -> bool:
    """As `2d6`, `d(size)` and `3d size` have, and `held` and `d` have not."""
    return bool(re.search(r"(?i)(?<![^\W\d])d\s*([0-9%({\[]|f\b|f[^a-z])|[\s)0-9]d\s+[a-z]", text))
