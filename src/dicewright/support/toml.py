"""TOML text to data, with errors at their line, and the line of any key in it."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

from dicewright.errors import DicewrightError, LimitError
from dicewright.support.files import clean_text
from dicewright.support.names import fold

# tomllib's time and memory grow with the square of a dotted key's length.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}""")
_ADVICE = {
    "[“”‘’]": " Use straight quotes.",
    "[\u00a0\u202f\u200b]": " It has a special space, as a word processor leaves: retype it.",
    r"^\s*```": " Take out the lines with ```, which mark code in a chat.",
}


def parse_toml(text: str, file: str | None = None) -> dict[str, Any]:
    text = clean_text(text)
    if long := _LONG_KEY.search(text):
        line = text.count("\n", 0, long.start()) + 1
        raise LimitError("A key is over the limit of 32 parts.", file=file, line=line)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = re.fullmatch(r"(.*) \(at (?:line (\d+), column (\d+)|end of .*)\)", str(error))
        lines = text.rstrip("\n").split("\n")
        line = min(int(found[2]), len(lines)) if found and found[2] else len(lines)
        shown = lines[line - 1]
        advice = next((text for sign, text in _ADVICE.items() if re.search(sign, shown)), "")
        reason = found[1] if found else str(error)
        column = int(found[3]) - 1 if found and found[3] else len(shown)
        message = f"This is not valid TOML: {reason}.{advice}{caret(shown, column)}"
        raise DicewrightError(message, file=file, line=line) from None
    except (RecursionError, ValueError):
        raise DicewrightError("A value is too long or too deeply nested.", file=file) from None


def caret(text: str, position: int) -> str:
    """Two lines to end a message: the text near a position, and a caret under it."""
    start = max(0, position - 50)
    shown = re.sub(r"\s", " ", text[start : start + 70])
    return f"\n  {shown}\n  {' ' * (position - start)}^"


def check_format(data: Mapping[str, Any], newest: int, file: str | None = None) -> None:
    """Refuse a file with no format version, or one that a later release wrote."""
    version = data.get("format")
    if isinstance(version, bool) or not isinstance(version, int) or version < 1:
        advice = " (with no quotes)" if isinstance(version, str) else ""
        raise DicewrightError(f"The file needs the line: format = {newest}{advice}", file=file)
    if version > newest:
        raise DicewrightError(
            f"This is format {version}, and this dicewright reads up to format {newest}. "
            "Upgrade dicewright to open it.",
            file=file,
        )


def line_of(text: str, path: Sequence[str | int]) -> int | None:
    """The line that sets a key, or its nearest parent. tomllib keeps no positions."""
    wanted = [fold(str(part)) for part in path]
    table: list[str] = []
    seen: dict[tuple[str, ...], int] = {}
    best, depth = None, 0
    for number, line in enumerate(clean_text(text).split("\n"), 1):
        if header := re.match(r"\s*(\[\[?)([^\]]+)\]\]?\s*(#|$)", line):
            keys = table = _keys(header[2])
            if header[1] == "[[":
                index = seen[tuple(table)] = seen.get(tuple(table), -1) + 1
                keys = table = [*table, str(index)]
        elif "=" in line and not line.lstrip().startswith("#"):
            keys = table + _keys(line.partition("=")[0])
        else:
            continue
        shared = min(len(keys), len(wanted))
        if keys[:shared] == wanted[:shared] and shared > depth:
            best, depth = number, shared
    return best


def _keys(dotted: str) -> list[str]:
    return [fold(key.strip('"')) for key in re.findall(r'"[^"]*"|[^.\s]+', dotted)]
