"""`odds` with several rolls named, which is a comparison."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any

import click

from dicewright.cli.parameters import dialect_given
from dicewright.dice.written import begins_with_dice
from dicewright.errors import DicewrightError
from dicewright.support.names import plain

if TYPE_CHECKING:
    from dicewright.ruleset import Ruleset


_SETTINGS = re.compile(r":(?![\\/])")  # Not the colon of a Windows drive.
_POOL = re.compile(r" (?=d?[0-9])(?!.*\.toml)")


def several_rolls(words: Sequence[str]) -> list[str]:
    """The rolls in `2d6 1d12` or `blades 2 shadowrun 7`. Empty if the words make one."""
    named = list(takewhile(lambda word: not word.startswith("--"), words))
    if not named[1:] or (len(named) == 2 and named[1].isdecimal()):
        return []
    first = _ruleset(named[0])
    if first and first.pool_spec and _is_pool(first, " ".join(named[1:])):
        return []  # A file's own dice may have a game's name, as in `4 fate`.
    if (first and not first.pool_spec and _is_dice(named[1])) or any(map(_ruleset, named[1:])):
        rolls: list[str] = []
        for word in named:
            if rolls and not _ruleset(word) and _wants_pool(rolls[-1]):
                name, *settings = _SETTINGS.split(rolls.pop(), maxsplit=1)
                word = ":".join([f"{name} {word}", *settings])
            rolls.append(word)
        return rolls
    if any(plain(word).startswith(("+", "-")) for word in named[1:]):
        return []
    # If one roll cannot be read, its own fault is the one to report.
    alike = all(map(begins_with_dice, named)) and not _is_dice(" ".join(named))
    return named if alike or all(map(_is_dice, named)) else []


def _ruleset(word: str) -> "Ruleset | None":
    from dicewright.language.rulefile.document import builtin_name
    from dicewright.ruleset import load

    name = _POOL.split(_SETTINGS.split(word)[0])[0]
    return load(name) if builtin_name(name) or name.lower().endswith(".toml") else None


def _wants_pool(roll: str) -> bool:
    found = not _POOL.search(roll) and _ruleset(roll)
    return bool(found and found.pool_spec)


def _is_pool(ruleset: "Ruleset", text: str) -> bool:
    from dicewright.dice.pool import parse_pool

    try:
        return bool(parse_pool(ruleset.pools(text)[0], ruleset.die, ruleset.rules.dice))
    except DicewrightError:
        return False


def _is_dice(text: str) -> bool:
    from dicewright.ruleset import is_notation, notation

    try:
        return (
            "d" in text.lower() and is_notation(text) and bool(notation(text, dialect_given()[0]))
        )
    except DicewrightError:
        return False


def compare_rolls(rolls: Sequence[str], rest: Sequence[str], options: dict[str, Any]) -> None:
    """Hand the question to `lab compare`, in its own spelling."""
    from dicewright.cli.lab.group import compare

    for name in ("fractions", "explain"):
        if options[name]:
            raise DicewrightError(f"--{name} is for one roll. --json and --csv have the fractions.")
    if options["best_play"]:
        raise DicewrightError("--best-play is for one ruleset. Ask about each by itself.")
    words = [*rest, f"--{(options['view'] or 'exactly').replace(' ', '-')}"]
    words += [f"--{name}" for name in ("json", "csv", "markdown") if options[f"as_{name}"]]
    for name in ("versus", "sample", "seed", "plot", "across"):
        words += [] if options[name] is None else [f"--{name}={options[name]}"]
    words += [f"--dialect={dialect}"] if (dialect := dialect_given()[0]) else []
    spellings = {"tally": "--measure=E[{}]", "where": "--measure={}", "given": "--given={}"}
    for name, spelling in (spellings | {"sets": "--set={}"}).items():
        words += map(spelling.format, options[name])
    parent = click.get_current_context()
    with compare.make_context("odds", [*words, "--", *rolls], parent) as context:
        context.params["without_optional_pools"] = True  # As `odds` has it for one rule.
        compare.invoke(context)
