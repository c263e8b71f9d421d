"""What the `character` commands share: opening a file, reading options, printing a verdict."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from dicewright.cli.common import say
from dicewright.cli.parameters import read_parameters, set_option
from dicewright.errors import DicewrightError
from dicewright.games.registry import GAMES
from dicewright.support.names import counted, listed, plain

if TYPE_CHECKING:
    from dicewright.games.contract.character import Character
    from dicewright.games.contract.report import Report
    from dicewright.ruleset import Ruleset

_F = TypeVar("_F", bound=Callable[..., Any])
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")

force_option = click.option("--force", is_flag=True, help="Replace a file that is there already.")
waive_option = click.option(
    "--waive", metavar="REASON", help="The GM's leave to play what breaks the rules."
)


def rules_options(function: _F) -> _F:
    rules = click.option(
        "--rules", type=click.Path(), metavar="FILE", help="A house rule that extends the game."
    )
    return rules(set_option(function))


def open_character(file: str) -> "Character":
    """A file, or where there is none of that name, a sample."""
    from dicewright.games.shared import files

    if file.startswith("--"):
        raise DicewrightError(f"Name the character's file before {file}.")
    return files.sample(file) if files.is_sample(file) else files.load(file)


def refuse_sample(file: str) -> None:
    from dicewright.games.shared.files import is_sample

    if is_sample(file):
        raise DicewrightError(
            f"'{file}' is a sample, which cannot be changed. "
            f"Make your own copy: dicewright character new --from {file}"
        )


def rules_and_parameters(
    character: "Character", file: str | None, sets: Sequence[str]
) -> tuple["Ruleset", dict[str, Any]]:
    from dicewright.ruleset import load

    rules = GAMES[character.game].rules_for(character.name, None if file is None else load(file))
    given = read_parameters(rules, click.get_current_context().args, sets)
    return rules, {name: rules.parameters[name].accept(text) for name, text in given.items()}


def file_stem(name: str) -> str:
    """A character's name as a file name that every system allows."""
    bare = unicodedata.normalize("NFC", plain(name)).lower().replace("'", "")
    stem = "-".join(re.findall(r"[^\W_]+", bare))[:50].strip("-") or "character"
    return f"{stem}-character" if _WINDOWS_DEVICES.fullmatch(stem) else stem


def refuse_overwrite(files: Iterable[str], force: bool) -> None:
    if not force and (there := [file for file in files if os.path.lexists(file)]):
        raise DicewrightError(
            f"{listed(there)} {'is' if len(there) == 1 else 'are'} there already, so nothing was "
            "written. Choose another place, or give --force to replace."
        )


def print_report(report: "Report") -> None:
    if report.legal:
        waived = any(problem.waived for problem in report.problems)
        verdict = "legal by the GM's waiver" if waived else "legal"
    else:
        verdict = f"not legal: {counted(len(report.errors), 'error')}"
    say(f"{report.name} is {verdict}. {report.summary}".rstrip(), "bold")
    for problem in report.problems:
        label = "Waived" if problem.waived else problem.severity.title()
        colour = "red" if problem.severity == "error" else "yellow"
        say(f"{label} ({problem.rule}): {problem.message}", colour)
        if not problem.waived:
            say(f"  {problem.mend}")
