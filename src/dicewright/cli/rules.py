"""`dicewright rules`."""

from pathlib import Path
from typing import Any

import click

from dicewright.cli.common import examples, json_option, print_grid, print_json, say, warn, working
from dicewright.cli.parameters import complete_ruleset
from dicewright.support.grid import Grid
from dicewright.support.names import counted, printable

_ruleset = click.argument("ruleset", shell_complete=complete_ruleset)


@click.group("rules", epilog=examples("rules list", "rules new my-game.toml"))
def command() -> None:
    """List, read, start and check rule files."""


@command.command("list", epilog=examples("rules list"))
@json_option
def list_(as_json: bool) -> None:
    """List the built-in rulesets."""
    from dicewright.ruleset import builtin_names, load_builtin

    found = [load_builtin(name) for name in builtin_names()]
    rows = [[one.id, one.name, one.rules.description] for one in found]
    if as_json:
        entries = [dict(zip(("id", "name", "description"), row, strict=True)) for row in rows]
        print_json({"format": 1, "rulesets": entries})
    else:
        print_grid(Grid(["Ruleset", "Game", "Dice"], rows))


@command.command(epilog=examples("rules show blades", "rules show house.toml --whole"))
@_ruleset
@click.option("--whole", is_flag=True, help="Write out what it inherits, too.")
@json_option
def show(ruleset: str, whole: bool, as_json: bool) -> None:
    """Print a rule file."""
    from dicewright.ruleset import load

    found = load(ruleset)
    if as_json:
        data: dict[str, Any] = {"format": 1, "ruleset": found.id, "rules": found.data}
        print_json(data)
    else:
        print(printable(found.standalone_text() if whole else found.text).rstrip("\n"))


@command.command(epilog=examples("rules new my-game.toml", "rules new house --extends blades"))
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--extends", metavar="RULESET", help="Start a house rule for this ruleset.")
def new(file: Path, extends: str | None) -> None:
    """Write a commented starter file."""
    from dicewright.ruleset.starter import starter
    from dicewright.support.files import write_file

    path = file if file.suffix or not file.name else file.with_suffix(".toml")
    write_file(path, starter(path, extends), overwrite=False)
    word = f'"{path}"' if " " in str(path) else path
    warn(f"Wrote {path}. Edit it, then try: dicewright rules check {word}")


@command.command(epilog=examples("rules check my-game.toml"))
@_ruleset
@json_option
def check(ruleset: str, as_json: bool) -> None:
    """Look for faults in a rule file.

    It is solved for its usual pools, with each choice and flag in turn. For faults of design
    rather than of writing, see `lab check`.
    """
    from dicewright.ruleset import load
    from dicewright.ruleset.proofing import proof

    found = load(ruleset)
    with working():
        solved, skipped, doubts = proof(found)
    if as_json:
        about = {"solved": solved, "skipped": skipped, "warnings": doubts}
        print_json({"format": 1, "ruleset": found.id, **about})
        return
    verdict = f"{counted(len(doubts), 'warning')}, and no other" if doubts else "no"
    say(f"{found.name}: {verdict} fault found in {counted(solved, 'case')} of pool and parameters.")
    for line in doubts:
        say(f"Warning: {line}")
    for line in skipped:
        say(f"Not tried: {line}")
